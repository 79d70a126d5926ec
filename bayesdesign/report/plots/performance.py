"""Goals' values: by design, by true model, along a search, and over a sweep."""

from collections.abc import Mapping, Sequence

import numpy as np

from bayesdesign.goals.base.results import Counts, GoalResult, Summary
from bayesdesign.report.numbers import number, percent, shown
from bayesdesign.report.plots import style
from bayesdesign.report.plots.style import BLUE, GREY, RED, Axes, colour, floats, label, plain
from bayesdesign.scenario.scenario import OPTIMIZED
from bayesdesign.search.records import RequirementCheck, SearchRecord, Step
from bayesdesign.search.sweep.records import ScoredCell

_SIZES = {
    "trials": "Trials per participant",
    "outcomes": "Reinforced trials per participant",
    "cost": "Cost of the study",
}


def _value_axis(axis: object, example: Summary) -> None:
    if example.is_share:
        style.as_percent(axis)


def _error_note(result: Summary) -> str:
    """The worst of a result's error rates, without which its power says little."""
    rates = [rate.number for rate in result.error_rates.values()]
    return f"\nerror rate {100 * max(rates):.0f}%" if rates else ""


def by_design(ax: Axes, results: Mapping[str, GoalResult], measure: str) -> None:
    """A goal's value on each design, with its 95% interval."""
    values, spans = style.whiskers([result.estimate for result in results.values()])
    share = next(iter(results.values())).is_share
    shades = [RED if name == OPTIMIZED else BLUE for name in results]
    ax.barh(range(len(results)), values, 0.6, xerr=spans, color=shades, error_kw={"lw": 1.2, "capsize": 3})
    for i, (value, above) in enumerate(zip(values, spans[1])):
        text = percent(value) if share else number(value)
        text += _error_note(list(results.values())[i])
        ax.annotate(
            text, (max(value + above, 0), i), (5, 0), textcoords="offset points", va="center", annotation_clip=False
        )
    style.name_rows(ax, results)
    if share:
        ax.set(xlim=(0, 1), xticks=np.linspace(0, 1, 5))
        style.as_percent(ax.xaxis)
    label(ax, x=measure)


def robustness(ax: Axes, truths: Mapping[str, Mapping[str, GoalResult]], measure: str) -> None:
    """A goal's value on each design under each truth."""
    designs = list(next(iter(truths.values())))
    for i, (truth, results) in enumerate(truths.items()):
        values, spans = style.whiskers([result.estimate for result in results.values()])
        rows = np.arange(len(designs)) + 0.7 * ((i + 0.5) / len(truths) - 0.5)
        ax.errorbar(values, rows, xerr=spans, fmt=style.marker(i), color=colour(i), ms=4, label=plain(truth))
    _value_axis(ax.xaxis, results[designs[0]])
    style.name_rows(ax, designs)
    label(ax, x=measure)
    style.legend(ax)


def confusion(ax: Axes, confusion: Counts, name: str) -> None:
    """The share of each true model's data sets on which each model is selected."""
    counts = np.array([list(row.values()) for row in confusion.values()])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    texts = [[percent(share) for share in row] for row in shares]
    style.grid(ax, shares, texts, list(confusion), list(next(iter(confusion.values()))))
    ax.invert_yaxis()
    label(ax, name, "Selected model", "True model")


def _tried(history: Sequence[Step], goal: str) -> np.ndarray:
    return floats([step.goals and step.goals[goal] for step in history])


def search(ax: Axes, history: Sequence[Step], goal: str, measure: str, final: GoalResult) -> None:
    """A goal's noisy value on each design tried, and the winner's value on new simulations."""
    steps = np.array([i + 1 if step.iteration is None else step.iteration for i, step in enumerate(history)])
    values, window = _tried(history, goal), max(len(history) // 12, 1)
    ax.plot(steps, values, ".", color=GREY, ms=4, label="tried")
    known = np.isfinite(values)
    medians = [np.median(values[known][max(i - window, 0) : i + window + 1]) for i in range(known.sum())]
    ax.plot(steps[known], medians, color=BLUE, label="running median")
    ax.axhline(final.value, color=RED, ls="--", label="winner, new simulations")
    _value_axis(ax.yaxis, final)
    ax.locator_params(axis="x", integer=True)
    label(ax, x="Iteration of the search", y=measure)
    style.legend(ax)


def by_size(ax: Axes, record: SearchRecord, goal: str, measure: str, final: GoalResult) -> None:
    """A goal's noisy value against the size of each study tried, and the smallest that met the requirements."""
    assert record.smallest is not None
    for steps, ink, name in ((record.history, GREY, "explored"), (record.climb_history or [], BLUE, "local search")):
        ax.plot([step.size for step in steps], _tried(steps, goal), ".", color=ink, ms=4, label=name)
    ax.plot(record.smallest.value, final.value, "*", color=RED, ms=13, label="winner, new simulations")
    for limit in record.requirements[goal].limits.values():
        ax.axhline(limit, color="black", ls="--", lw=1, label="required")
    _value_axis(ax.yaxis, final)
    label(ax, x=_SIZES[record.smallest.measure], y=measure)
    style.legend(ax)


def trade_off(
    ax: Axes,
    history: Sequence[Step],
    x: str,
    y: str,
    won: Mapping[str, GoalResult],
    required: Mapping[str, RequirementCheck],
    measures: Mapping[str, str],
) -> None:
    """Two goals against each other over the designs tried, with any floors and ceilings."""
    ax.plot(_tried(history, x), _tried(history, y), ".", color=GREY, ms=5, label="tried")
    ax.plot(won[x].value, won[y].value, "*", color=RED, ms=13, label="winner")
    for goal, line, axis in ((x, ax.axvline, ax.xaxis), (y, ax.axhline, ax.yaxis)):
        _value_axis(axis, won[goal])
        for limit in required[goal].limits.values() if goal in required else ():
            line(limit, color=BLUE, ls="--", lw=1, label="required")
    label(ax, x=measures[x], y=measures[y])
    style.legend(ax)


def sweep_curve(
    ax: Axes, cells: Sequence[ScoredCell], axes: Mapping[str, str], title: str, measure: str, target: float | None
) -> None:
    """A goal's value along the one axis of a sweep. ``axes`` maps its key to its label."""
    ((axis, name),) = axes.items()
    places = [cell.at[axis] for cell in cells]
    if is_numeric := all(type(place) in (int, float) for place in places):
        cells, places = sorted(cells, key=lambda cell: cell.at[axis]), sorted(places)
        ax.locator_params(axis="x", integer=all(isinstance(place, int) for place in places))
    else:
        ax.set_xticks(range(len(cells)), [plain(shown(place)) for place in places])
        ax.set_xlim(-0.5, len(cells) - 0.5)
        places = list(range(len(cells)))
    values, spans = style.whiskers([cell.estimate for cell in cells])
    ax.errorbar(places, values, spans, fmt="o-" if is_numeric else "o", color=BLUE, ms=4, capsize=3)
    if invalid := [i for i, cell in enumerate(cells) if not cell.valid]:
        ax.plot(floats(places)[invalid], values[invalid], "x", color=RED, ms=9, zorder=3, label="error rate too high")
    if target is not None:
        ax.axhline(target, color=RED, ls="--", lw=1, label="target")
    _value_axis(ax.yaxis, cells[0])
    label(ax, title, name, measure)
    style.legend(ax)


def sweep_map(ax: Axes, cells: Sequence[ScoredCell], axes: Mapping[str, str], title: str) -> None:
    """A heat map over two axes, in which a star marks reaching the target. ``axes`` maps their keys to their labels."""
    levels = [list(dict.fromkeys(shown(cell.at[axis]) for cell in cells)) for axis in axes]
    values = floats([cell.estimate.value for cell in cells])
    share = cells[0].is_share
    shades, texts = np.full((len(levels[1]), len(levels[0])), np.nan), [[""] * len(levels[0]) for _ in levels[1]]
    for cell, value in zip(cells, values):
        column, row = (each.index(shown(cell.at[axis])) for each, axis in zip(levels, axes))
        shades[row, column] = value if share else abs(value) / (abs(values).max() or 1)
        texts[row][column] = f"{100 * value:.0f}%" if share else number(value)
        if cell.reaches_target:
            texts[row][column] += "*"
        if not cell.valid:
            texts[row][column] += _error_note(cell)
    style.grid(ax, shades, texts, levels[1], levels[0])
    label(ax, title, *axes.values())
