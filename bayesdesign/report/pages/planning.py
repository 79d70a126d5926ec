"""The page of a run or an evaluation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, product

from bayesdesign.report import answer, methods, tables
from bayesdesign.report.numbers import shown
from bayesdesign.report.page import Figure, Page, Panel, Section
from bayesdesign.report.plots import designs, estimates, scores
from bayesdesign.scenario.goals import read_goal
from bayesdesign.scenario.scenario import OPTIMIZED
from bayesdesign.simulation.context import Document
from bayesdesign.words import listed

MOST_DESIGNS = 12  # that get figures of their own, the optimised one included
MOST_HEAT_MAPS = 36
MOST_TRADED = 4  # goals that are drawn against one another
MODELS_PER_FIGURE, TYPES_PER_FIGURE = 8, 6


def page(document: Document) -> Page:
    """The answer, then the evidence for it, then the methods."""
    names = list(document["designs"])
    pictured = names if len(names) <= MOST_DESIGNS else [*names[: MOST_DESIGNS - 1], names[-1]]
    results = [
        (at["design"], at["goal"], score) for at, score in tables.each_score(document) if at["design"] in pictured
    ]
    cap = ""
    if left_out := [name for name in names if name not in pictured]:
        cap = f" Only {len(pictured)} of {len(names)} designs are drawn. The tables also hold {listed(left_out)}."

    def capped(figures: Iterator[Figure]) -> list[Figure]:
        return [replace(figure, caption=figure.caption + cap) for figure in figures]

    sections = [
        Section("Results", [*_by_design(document), tables.scores(document), tables.comparisons(document)]),
        Section("Sample size", [*_sweeps(document), tables.sweep(document)]),
        Section(
            "Model selection", [*capped(_confusions(results)), tables.belief(document), tables.confusion(document)]
        ),
        Section(
            "Designs",
            [
                *capped(_designs(document, pictured)),
                *(f(document) for f in (tables.designs, tables.stages, tables.scored_trials)),
            ],
        ),
        Section("What the models do", capped(_responses(document, pictured)), _RESPONSES),
        Section("Power", [*capped(_statistics(results)), tables.power(document), tables.drawn(document)]),
        Section(
            "Recovery",
            [*capped(_recoveries(document, results)), tables.recovery(document), tables.trade_offs(document)],
        ),
        Section("Robustness", [*_robustness(document), tables.robustness(document), tables.outsiders(document)]),
        Section("The search", [*_search(document), tables.history(document)]),
        Section("Fit diagnostics", [tables.fit_counts(document)]),
    ]
    counts = [each for _, score in tables.each_score(document) for each in score["fits"].values()]
    undefined = [
        f"On {at['design']}, {score['undefined']:,} simulated studies of {at['goal']} had no statistic."
        + (" They count as not passing." if "successes" in score else "")
        for at, score in tables.each_score(document)
        if score.get("undefined")
    ]
    notes = ["Brackets hold 95% Monte Carlo intervals.", *answer.flag_note(counts), *undefined, *document["notes"]]
    notes += _without_curves(document)
    paragraphs = methods.planning(document)
    title = document["scenario"]["title"] or document["name"]
    return Page(
        title, answer.answer(document), sections, notes, paragraphs, methods.references(paragraphs), document["command"]
    )


_RESPONSES = (
    "The mean response that each trial type would get on every trial. The grey band is the model that made the data, "
    "and the lines are the models fitted to them. Trials tell models apart where a wrong model cannot follow the band."
)
Results = list[tuple[str, str, Document]]


def goal_scores(designs: Document, goal: str) -> Document:
    """Design -> its score on one goal."""
    return {design: each[goal] for design, each in designs.items()}


def axis_label(document: Document, goal: str) -> str:
    """A goal's measure, as an axis is labelled."""
    text = answer.measure(document["scenario"]["goals"][goal])
    return text[0].upper() + text[1:]


def _by_design(document: Document) -> Iterator[Figure]:
    size = (4.6, 1.1 + 0.32 * min(len(document["designs"]), 60))
    for goal in document["scenario"]["goals"]:
        panel = partial(
            scores.by_design,
            scores=goal_scores(document["designs"], goal),
            goal=goal,
            measure=axis_label(document, goal),
        )
        yield Figure(f"scores\n{goal}", f"{goal} on each design, with 95% intervals.", [panel], size)


def _confusions(results: Results) -> Iterator[Figure]:
    for design, goal, score in results:
        if "confusion" in score:
            side = max(min(len(score["confusion"]), 14) * 0.45, len(score["confusion"]) * 0.3)
            panel = partial(scores.confusion, score=score, name=design)
            yield Figure(
                f"confusion\n{design}\n{goal}", f"{goal} on {design}.", [panel], (2.0 + side, 1.4 + 0.8 * side)
            )


def _designs(document: Document, pictured: list[str]) -> Iterator[Figure]:
    for name in pictured:
        about = document["descriptions"][name]
        panels: list[Panel] = [
            partial(designs.stages, about=about, name=title, key=key) for title, key in ((name, "p_cs"), ("", "p_us"))
        ]
        if "sequence" in about["design"]:
            panels = []
        panels.append(partial(designs.sequence, about=about, name="" if panels else name))
        height = max(1.15, 0.17 * len(about["types"])) + (0.8 if len(panels) == 1 else 0)
        caption = (
            f"{name}: the probabilities by stage, and one sample sequence."
            if len(panels) > 1
            else f"{name}: its sequence."
        )
        if len(panels) > 1 and not all(stage["p_us"] for stage in about["stages"]):
            caption += " Shaded stages have only probes."
        width = 4.6 + 0.9 * ((len(about["types"]) - 1) // designs.legend_rows(about))
        yield Figure(f"design\n{name}", caption, panels, (width, height), shared=True)


def _chunks(items: list[str], size: int) -> list[list[str]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _without_curves(document: Document) -> list[str]:
    return [
        f"On {name}, no responses are drawn for {listed(models)}: none of the people simulated could be fitted."
        for name, about in document["descriptions"].items()
        if (models := about["_curves"].get("left_out"))
    ]


def _responses(document: Document, pictured: list[str]) -> Iterator[Figure]:
    for name in pictured:
        about = document["descriptions"][name]
        if not (curves := about["_curves"]["models"]):
            continue
        drawn = list(next(iter(curves.values()))["true"])
        caption = f"{name}: means over {about['_curves']['people']} simulated people per true model."
        if len(drawn) < len(about["types"]):
            caption += f" Only the first {len(drawn)} of {len(about['types'])} trial types are drawn."
        height = max(1.7, 0.8 + 0.15 * max(len(each["fitted"]) for each in curves.values()))
        parts = list(product(_chunks(list(curves), MODELS_PER_FIGURE), _chunks(drawn, TYPES_PER_FIGURE)))
        for i, (models, kinds) in enumerate(parts, 1):
            panels = [
                partial(designs.responses, about=about, model=model, kind=kind, with_legend=kind == kinds[-1])
                for model, kind in product(models, kinds)
            ]
            key, text = f"responses\n{name}", caption
            if len(parts) > 1:
                key, text = f"{key}\n{i}", f"{caption} Part {i} of {len(parts)}."
            yield Figure(key, text, panels, (4.6 if len(kinds) == 1 else 3.0, height), len(kinds), shared=True)


def _statistics(results: Results) -> Iterator[Figure]:
    for design, goal, score in results:
        if "_samples" in score:
            panel = partial(estimates.statistic, score=score, name=design)
            yield Figure(
                f"statistic\n{design}\n{goal}", f"{goal} on {design}: the statistic in each study.", [panel], (4.6, 2.4)
            )


def _recoveries(document: Document, results: Results) -> Iterator[Figure]:
    """Goals that draw from one population and fit one model share a figure."""
    alike: dict[str, list[tuple[str, str, Document]]] = {}
    for design, goal, score in results:
        if "recovery" in score:
            population = read_goal(document["scenario"]["goals"][goal]).populations()
            alike.setdefault(repr((design, score["model"], score["fit_with"], population)), []).append(
                (design, goal, score)
            )
    for sharing in alike.values():
        design, goal, score = sharing[0]
        panels = [
            partial(estimates.recovery, row=row, parameter=name)
            for name, row in score["recovery"]["parameters"].items()
        ]
        goals = listed(each for _, each, _ in sharing)
        caption = f"{design}: {score['model']} fitted with {score['fit_with']}, for {goals}."
        for row in list(score["recovery"]["parameters"].values())[:1]:
            if (count := len(row["_samples"]["estimated"])) < row["estimate"]["total"]:
                caption += f" {count:,} of {row['estimate']['total']:,} people are drawn."
        caption += " Crosses lie beyond the plot."
        yield Figure(f"recovery\n{design}\n{goal}", caption, panels, (1.9, 2.0), 5)


def robustness_panel(document: Document, goal: str) -> Panel:
    """One goal under every truth."""
    truths = {truth: goal_scores(each, goal) for truth, each in tables.truths(document).items()}
    return partial(scores.robustness, truths=truths, goal=goal, measure=axis_label(document, goal))


def _robustness(document: Document) -> Iterator[Figure]:
    for goal in document["scenario"]["goals"] if "robustness" in document else ():
        size = (6.0, 1.4 + 0.5 * min(len(document["designs"]), 30))
        yield Figure(f"robustness\n{goal}", f"{goal} under each truth.", [robustness_panel(document, goal)], size)


def searched_goals(document: Document) -> list[str]:
    """The goals that the search scored."""
    return next(list(step["goals"]) for step in document["search"]["history"] if step["goals"])


def _search(document: Document) -> Iterator[Figure]:
    if not (search := document.get("search")):
        return
    won, goals = document["designs"][OPTIMIZED], searched_goals(document)
    for key, name, words in (("history", "search", "designs"), ("sequence_history", "sequence search", "sequences")):
        for goal in goals if key in search else ():
            panel = partial(scores.search, history=search[key], goal=goal, final=won[goal])
            yield Figure(f"{name}\n{goal}", f"{goal} over the {words} tried.", [panel], (4.6, 2.6))
    cap = f" Only the first {MOST_TRADED} of {len(goals)} goals are paired." if len(goals) > MOST_TRADED else ""
    for x, y in combinations(goals[:MOST_TRADED], 2):
        panel = partial(scores.trade_off, history=search["history"], x=x, y=y, won=won, required=search["requirements"])
        yield Figure(f"trade-off\n{x}\n{y}", f"The trade-off between {x} and {y}.{cap}", [panel])


def sweep_panels(document: Document) -> dict[str, Panel]:
    """One panel for each goal, design and value of the axes that are not drawn, by its title."""
    settings = document["scenario"]["sweep"]
    varied = [axis for axis, values in settings["grid"].items() if len(values) > 1] or list(settings["grid"])
    axes = sorted(varied, key=lambda axis: (axis != "trials", axis != "participants"))[:2]
    several = len({cell["design"] for cell in document["sweep"]["cells"]}) > 1
    groups: dict[str, list[Document]] = {}
    for cell in document["sweep"]["cells"]:
        rest = [f"{axis.rpartition('sampling.')[2]} {shown(cell['at'][axis])}" for axis in varied if axis not in axes]
        names = [cell["goal"], cell["design"]] if several else [cell["goal"]]
        groups.setdefault(", ".join([*names, *rest]), []).append(cell)
    return {
        title: partial(scores.sweep, cells=cells, axes=axes, title=title, target=settings.get("target"))
        for title, cells in groups.items()
    }


def _sweeps(document: Document) -> Iterator[Figure]:
    if "sweep" in document:
        panels, remarks = list(sweep_panels(document).items()), ""
        if "target" in document["scenario"]["sweep"]:
            remarks += " A star or a dashed line marks the target."
        if len(panels) > MOST_HEAT_MAPS:
            remarks += f" Only {MOST_HEAT_MAPS} of the sweep's {len(panels)} panels are drawn. Its table has them all."
        for title, panel in panels[:MOST_HEAT_MAPS]:
            yield Figure(f"sweep\n{title}", f"{title}.{remarks}", [panel], (4.6, 3.2))
