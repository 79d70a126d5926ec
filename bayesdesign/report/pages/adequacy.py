"""The tables and figures on whether a fit's models describe the data."""

from collections.abc import Iterator, Mapping
from functools import partial

from bayesdesign.fitting.checks.adequacy import SUMMARIES
from bayesdesign.fitting.checks.conditioning import RESPONSES
from bayesdesign.fitting.checks.records import ModelCheck
from bayesdesign.report.methods.adequacy import is_split
from bayesdesign.report.page import Figure, Panel, Section, Table
from bayesdesign.report.plots import adequacy as plots
from bayesdesign.results.fit import FitRecord

MOST_SUBSETS, MOST_SERIES = 4, 5  # in one figure: groups or conditions, and cues or set sizes
_IN_THE_TABLE = {
    "drift": "drift of the residuals",
    "curves": "worst point of a cue's curve",
    "autocorrelation": "autocorrelation of the residuals",
    "floor": "share at the lowest response",
    "ceiling": "share at the highest response",
    "outcome": "rise of the residuals on reinforced trials, in SDs",
    "skew": "skew of the residuals",
}
_BARS = "Where a model is right, its line passes through about 95% of the bars."


def section(result: FitRecord) -> Section:
    """Every check of every model, as figures and as a table."""
    title = "Do the models describe the data?"
    if not (adequacy := result.adequacy):
        return Section(title, [])
    checks, leader = adequacy.models, result.leader or ""
    ratings = {name: check.ratings for name, check in checks.items() if check.ratings}
    figures = []
    if adequacy.played:
        for aspect in dict.fromkeys(aspect for check in checks.values() for aspect in check.aspects):
            summary = SUMMARIES[aspect]
            caption = f"The {summary.name}: the data (dots), and each model doing the task on its own (lines)."
            figures.append(_compared(aspect, aspect, caption, checks, leader, (summary.x_label, summary.y_label)))
    else:
        figures.append(_residuals(checks))
        for measure, each in (("response", checks if is_split(adequacy) else {}), ("rating", ratings)):
            caption = f"The mean {measure} to each cue: the data (dots), and each model's simulations (lines)."
            axes = "Part of the experiment", f"Mean {measure}"
            figures.append(_compared(f"{measure}s", RESPONSES, caption, each, leader, axes))
    caption = "The data against simulations from each fitted model, at the point where they differ most clearly. "
    if not adequacy.played:
        caption += "Drift, from the first trial to the last, and curves are in residual SDs. "
    caption += "A misfit is both beyond chance and large enough to matter."
    return Section(title, [*figures, Table("adequacy", caption, [*_rows(checks, ""), *_rows(ratings, "ratings: ")])])


def _rows(checks: Mapping[str, ModelCheck], prefix: str) -> Iterator[dict[str, object]]:
    for name, check in checks.items():
        for aspect, found in check.aspects.items():
            label = prefix + _IN_THE_TABLE.get(aspect, SUMMARIES[aspect].name)
            place = {"model": name, "check": label, "where": found.where}
            numbers = {"data": found.observed, "simulated": found.simulated, "p": found.p, "misfit": found.misfit}
            yield {**place, "among": found.among, **numbers}


def _residuals(checks: Mapping[str, ModelCheck]) -> Figure:
    panels: list[Panel] = []
    for name, both in checks.items():
        for measure, check in (("response", both), ("rating", both.ratings)):
            if check and check.histogram:
                panels.append(partial(plots.residual_curves, check=check, model=name, measure=measure))
                panels.append(partial(plots.distribution, histogram=check.histogram, model=name, measure=measure))
    caption = (
        "Left: each cue's mean residual, with the 95% band that the fitted model allows. A slope that all cues share "
        "is drift. Right: the responses, and those simulated from the model."
    )
    return Figure("adequacy", caption, panels, (4.2, 2.3), 2)


def _compared(
    name: str, aspect: str, caption: str, checks: Mapping[str, ModelCheck], leader: str, axes: tuple[str, str]
) -> Figure:
    """A panel for each series in each group or condition. Of many, those where the leader is furthest off are shown."""
    by_model = {
        model: {(each.among, each.series): each for each in check.comparisons if each.aspect == aspect}
        for model, check in checks.items()
    }
    if not (first := by_model.get(leader) or next(filter(None, by_model.values()), None)):
        return Figure(f"adequacy\n{name}", caption, [])
    furthest = sorted(first, key=lambda place: -first[place].distance)
    subsets = list(dict.fromkeys(among for among, _ in furthest if among))
    series = list(dict.fromkeys(series for _, series in furthest))
    if len(subsets) > MOST_SUBSETS or len(series) > MOST_SERIES:
        caption += f" Not all are drawn, but those where {leader or 'the first model'} is furthest off."
    shown = subsets if 0 < len(subsets) <= MOST_SUBSETS else [None, *subsets[: MOST_SUBSETS - 1]]  # None is all
    series = series[:MOST_SERIES]
    places = [place for place in first if place[0] in shown and place[1] in series]
    drawn = [own[place] for own in by_model.values() for place in places if place in own]
    ends = [y + side * margin for each in drawn for y, margin in zip(each.observed, each.margin) for side in (-1, 1)]
    ends += [y for each in drawn for y in each.simulated]
    room = 0.05 * (max(ends) - min(ends)) + 0.001
    columns = min(len(places), len(series) if len(series) > 1 else 2)
    whole, cue = "all the data" if subsets else "", "cue " if aspect == RESPONSES else ""
    panels = [
        partial(
            plots.comparison,
            by_model={model: own.get(place) for model, own in by_model.items()},
            leader=leader,
            points=first[None, place[1]].x,  # a group or condition may have too few trials at some
            labels=(": ".join(filter(None, (place[0] or whole, cue + place[1]))), *axes),
            limits=(min(ends) - room, max(ends) + room),
            joined=aspect != "go rates",
            with_legend=k == columns - 1,
        )
        for k, place in enumerate(places)
    ]
    return Figure(f"adequacy\n{name}", f"{caption} {_BARS}", panels, (2.9 + 1.7 / columns, 2.6), columns)
