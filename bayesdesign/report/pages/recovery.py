"""How far a fit's estimates and its choice of model can be trusted: recovery, reliability and confusion."""

from collections.abc import Iterator
from functools import partial

from bayesdesign.analysis.intervals import proportion
from bayesdesign.report.page import Figure, Section, Table, columns
from bayesdesign.report.plots import estimates, performance
from bayesdesign.report.tables import RECOVERY
from bayesdesign.results.fit import FitRecord
from bayesdesign.words import listed


def section(result: FitRecord) -> Section:
    """It is empty if the checks were not run."""
    items = [_recovery(result), *_scatter(result), _reliability(result), *_confusion(result)]
    lacking = [name for name in result.split_half or () if name not in (result.recovery or ())]
    text = f"No population could be fitted and simulated for {listed(lacking)}." if lacking else ""
    return Section("Recovery and reliability", items, text)


def _recovery(result: FitRecord) -> Table:
    rows = [
        {"model": model, "parameter": name}
        | columns(row, *RECOVERY)
        | {"simulated": found.fits["total"], "failed": found.fits["failed"]}
        for model, found in (result.recovery or {}).items()
        for name, row in found.parameters.items()
    ]
    caption = (
        "Parameter recovery, in people simulated from each model's fitted population. The correlation is of true and "
        "estimated values, and brackets are 95% Monte Carlo intervals."
    )
    return Table("recovery", caption, rows)


def _scatter(result: FitRecord) -> Iterator[Figure]:
    """The leading model's, or every model's if none were compared."""
    for model, found in (result.recovery or {}).items():
        if result.leader in (None, model):
            panels = [partial(estimates.recovery, row=row, parameter=name) for name, row in found.parameters.items()]
            caption = f"{model}: parameter recovery, simulated on {found.simulated_on}. Crosses lie beyond the plot."
            yield Figure(f"recovery\n{model}", caption, panels, (1.9, 2.0), 5)


def _reliability(result: FitRecord) -> Table:
    rows = [
        {"model": model, "parameter": name, "reliability": row.reliability, "correlation of halves": row.correlation}
        | {"at_bound": row.at_bound, "failed": found.fits["failed"]}
        for model, found in (result.split_half or {}).items()
        for name, row in found.parameters.items()
    ]
    caption = (
        "Split-half reliability of people's separate estimates, with the Spearman-Brown correction and 95% confidence "
        "intervals. at_bound and failed count the fits to halves."
    )
    return Table("reliability", caption, rows)


def _confusion(result: FitRecord) -> Iterator[Figure | Table]:
    if not result.selection or not (found := result.selection.confusion):
        return
    caption = (
        "Model recovery: how often each model is the best for one person, who was simulated from a model's fitted "
        "population. A model whose fitted population mimics a simpler one is taken for that one."
    )
    side = max(0.45 * len(found.counts), 1.6)
    panel = partial(performance.confusion, confusion=found.counts, name="")
    yield Figure("confusion", caption, [panel], (1.6 + side, 1.2 + 0.8 * side))
    rows = [
        {"true": true, "selected": selected, "count": count, "share": proportion(count, sum(row.values()))}
        | {"true when selected": found.inverse[selected][true], "left out": found.left_out[true]}
        for true, row in found.counts.items()
        for selected, count in row.items()
    ]
    caption = (
        "The confusion matrix and its inverse, with 95% Monte Carlo intervals. A simulated person is left out if they "
        "could not be fitted, or were excluded or taken for a non-learner."
    )
    yield Table("confusion", caption, rows)
