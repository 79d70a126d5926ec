"""Statistics over simulated studies, and estimates of simulated or real people."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesdesign.fitting.records import GroupSelection, PersonFit
from bayesdesign.goals.base.results import GoalResult, PowerResult, RecoveredParameter
from bayesdesign.report.numbers import number, percent
from bayesdesign.report.plots import style
from bayesdesign.report.plots.style import BLUE, GREY, RED, Axes, colour, floats, label, plain
from bayesdesign.simulation.context import Document

_STATISTICS = {"r": "Correlation (r)", "t": "t statistic", "z": "z statistic", "F": "F statistic"}


def _histogram(ax: Axes, values: np.ndarray, shade: str = BLUE) -> None:
    values = values[np.isfinite(values)]
    ax.stairs(*np.histogram(values, int(np.clip(np.sqrt(len(values)), 8, 40))), fill=True, color=shade, alpha=0.8)
    ax.locator_params(axis="y", integer=True, nbins=4)


def statistic(ax: Axes, result: GoalResult, name: str) -> None:
    """The statistic over simulated studies, against its cut-off."""
    _histogram(ax, floats(result.samples or []))
    if isinstance(result, PowerResult):
        for i, cutoff in enumerate(result.statistic.cutoffs):
            ax.axvline(cutoff, color=RED, ls="--", label="" if i else "cut-off")
        label(ax, f"{name}: power {percent(result.value)}", _STATISTICS[result.statistic.name], "Simulated studies")
    else:
        label(ax, name, "Value of the goal's function", "Simulated studies")
    style.legend(ax)


def recovery(ax: Axes, row: RecoveredParameter, parameter: str) -> None:
    """True against estimated values, or the estimates alone if the truth does not vary."""
    estimated, true = floats(row.samples.estimated), floats(row.samples.true or [])
    if len(set(true)) < 2:
        _histogram(ax, estimated)
        ax.locator_params(axis="x", nbins=3)
        for value in true[:1]:
            ax.axvline(value, color=RED, ls="--")
        label(ax, f"True value {number(true[0])}" if len(true) else "", f"Estimated {parameter}", "Participants")
        return
    low, high = np.nanquantile(estimated, [0.05, 0.95])
    inside = np.clip(estimated, min(2 * low - high, np.nanmin(true)), max(2 * high - low, np.nanmax(true)))
    ax.plot(true[inside == estimated], estimated[inside == estimated], ".", color=BLUE, ms=3, alpha=0.6)
    ax.plot(true[inside != estimated], inside[inside != estimated], "x", color=RED, ms=4)
    ax.plot(*[[np.nanmin(true), np.nanmax(true)]] * 2, color="black", lw=1)
    ax.locator_params(nbins=4)
    r = row.correlation.value if row.correlation else None
    label(ax, "" if r is None else f"r = {r:.2f}", f"True {parameter}", f"Estimated {parameter}")


def _credible(fit: PersonFit, parameter: str) -> list[float | None]:
    if fit.posterior and parameter in fit.posterior:
        return fit.posterior[parameter].interval
    return [None, None]


def people(ax: Axes, fits: Sequence[PersonFit], parameter: str) -> None:
    """Everyone's estimate by group and in order of size, with its 95% credible interval if there is one."""
    fits = sorted(
        (fit for fit in fits if fit.parameters[parameter] is not None), key=lambda f: f.parameters[parameter] or 0
    )
    groups = sorted({fit.group or "" for fit in fits})
    for i, group in enumerate(groups):
        own = [fit for fit in fits if (fit.group or "") == group]
        heights = i + 0.4 - 0.8 * (np.arange(len(own)) + 0.5) / len(own)
        ax.hlines(heights, *floats([_credible(fit, parameter) for fit in own]).T, color=BLUE, lw=1, alpha=0.45)
        ax.plot([fit.parameters[parameter] for fit in own], heights, "o", color=BLUE, ms=3)
        if i:
            ax.axhline(i - 0.5, color=GREY, lw=0.4)
    style.name_rows(ax, groups)
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=4)
    label(ax, x=f"Estimated {parameter}", y="" if any(groups) else "Participants, in order")


def density(ax: Axes, values: Any, title: str) -> None:
    """A posterior's draws, with its mean and 95% interval."""
    _histogram(ax, draws := floats(values).ravel())
    ax.locator_params(axis="x", nbins=4)
    ax.axvline(draws.mean(), color=RED)
    for end in np.quantile(draws, [0.025, 0.975]):
        ax.axvline(end, color=RED, ls=":")
    label(ax, x=style.capitalised(title), y="Posterior draws")


def predictive(ax: Axes, check: Document, model: str, choice: bool) -> None:
    """The data's mean on each trial against the fitted model's 95% band, for each cue or stimulus.

    A result in format 1 holds one curve, pooled over them. Formats 1 and 2 name no ``measure``.
    """
    curves, name = check.get("curves", {"all pooled": check}), ""
    for i, (kind, curve) in enumerate(curves.items()):
        trial, low, high = floats(curve["trial"]), floats(curve["low"]), floats(curve["high"])
        name = f"stimulus {kind}" if choice and kind.isdecimal() and "curves" in check else kind
        if len(trial) == 1:
            ax.vlines(trial, low, high, color=colour(i), alpha=0.25, lw=4)
        ax.fill_between(trial, low, high, color=colour(i), alpha=0.25, lw=0)
        ax.plot(trial, floats(curve["middle"]), color=colour(i), lw=0.8)
        ax.plot(trial, floats(curve["observed"]), style.marker(i), color=colour(i), ms=2.5, label=plain(name, 14))
    if choice:
        ax.set_ylim(-0.03, 1.03)
        style.as_percent(ax.yaxis)
    x = f"Trial (in bins of {check['bin']})" if check.get("bin", 1) > 1 else "Trial"
    title = f"{model}: {name}" if len(curves) == 1 and name else model
    label(ax, title, x, check.get("measure", "Share choosing option 0" if choice else "Mean response"))
    if len(curves) > 1:
        style.legend(ax, 16)


def mean_responses(ax: Axes, means: Document, title: str, measure: str) -> None:
    """Each trial type's mean response by trial, given as pandas Series."""
    for i, (kind, series) in enumerate(means.items()):
        ax.plot(series.index, series.to_numpy(), style.marker(i), color=colour(i), ms=2.5, label=plain(kind))
    label(ax, title, "Trial", measure)
    style.legend(ax)


def group_selection(ax: Axes, selection: GroupSelection) -> None:
    """Each model's probability, against the threshold for naming a winner."""
    models = selection.models
    ax.barh(range(len(models)), [each.probability for each in models.values()], 0.6, color=BLUE)
    ax.axvline(selection.threshold, color=GREY, ls="--")
    style.name_rows(ax, models)
    ax.set_xlim(0, 1)
    random = selection.rule == "random_effects"
    label(ax, x="Protected exceedance probability" if random else "Posterior probability")


def frequencies(ax: Axes, selection: GroupSelection) -> None:
    """Each model's estimated share of the population, with its interval."""
    values, errors = style.whiskers([each.estimated_frequency for each in selection.models.values()])
    ax.errorbar(values, range(len(values)), xerr=errors, fmt="o", color=BLUE, ms=4)
    ax.axvline(1 / len(values), color=GREY, ls=":")
    style.name_rows(ax, selection.models)
    ax.set_xlim(0, 1)
    style.as_percent(ax.xaxis)
    label(ax, x="Estimated frequency")
