"""The page of a run or an evaluation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, product

from bayesdesign.goals.base.hypothesis_results import HypothesisPower
from bayesdesign.goals.base.results import ConfusionResult, GoalResult, ParameterResult, Recovery
from bayesdesign.goals.hypothesis import HypothesisGoal
from bayesdesign.report import tables
from bayesdesign.report.answer import answer
from bayesdesign.report.flags import flag_note
from bayesdesign.report.methods import plans, summary
from bayesdesign.report.methods.variations import setting_words
from bayesdesign.report.numbers import shown
from bayesdesign.report.page import Figure, Page, Panel, Section
from bayesdesign.report.pages import hypotheses
from bayesdesign.report.plots import behaviour, choices, designs, estimates, performance
from bayesdesign.report.plots.style import capitalised
from bayesdesign.report.study import PlannedStudy
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.results.findings import DesignResults
from bayesdesign.scenario.scenario import OPTIMIZED
from bayesdesign.search.records import SearchRecord, Step
from bayesdesign.search.sweep.records import ScoredCell
from bayesdesign.simulation.description import Curves, Description, Payoffs
from bayesdesign.words import listed

MOST_DESIGNS = 12  # that get figures of their own, the optimised one included
MOST_HEAT_MAPS = 36
MOST_TRADED = 4  # goals that are drawn against one another
MODELS_PER_FIGURE, TYPES_PER_FIGURE = 5, 4  # about a page


def page(result: EvaluationRecord) -> Page:
    """The answer, then the evidence for it, then the methods."""
    names = list(result.designs)
    pictured = names if len(names) <= MOST_DESIGNS else [*names[: MOST_DESIGNS - 1], names[-1]]
    drawn = result.model_copy(update={"designs": {name: result.designs[name] for name in pictured}})
    cap = ""
    if left_out := [name for name in names if name not in pictured]:
        cap = f" Only {len(pictured)} of {len(names)} designs are drawn. The tables also hold {listed(left_out)}."

    def capped(figures: Iterator[Figure]) -> list[Figure]:
        return [replace(figure, caption=figure.caption + cap) for figure in figures]

    plan = PlannedStudy.of(result)
    sections = [
        Section("Results", [*_by_design(result), tables.goal_values(result), tables.comparisons(result)]),
        *(hypotheses.sections(plan) if plan else ()),
        Section("Sample size", [*_sweeps(result), tables.sweep(result)]),
        Section("Model selection", [*capped(_confusions(drawn)), tables.belief(result), tables.confusion(result)]),
        Section("Designs", [*capped(_designs(drawn)), *tables.of_designs(result)]),
        Section("What the models do", capped(_responses(drawn)), _RESPONSES),
        Section("Power", [*capped(_statistics(drawn)), tables.power(result), tables.drawn(result)]),
        Section("Recovery", [*capped(_recoveries(drawn)), tables.recovery(result), tables.trade_offs(result)]),
        Section("Robustness", [*_robustness(result), tables.robustness(result), tables.outsiders(result)]),
        Section("The search", [*_search(result), tables.history(result)]),
        Section("Fit diagnostics", [tables.fit_counts(result)]),
    ]
    counts = [each for _, goal_result in tables.each_result(result, GoalResult) for each in goal_result.fits.values()]
    undefined = [
        f"On {at['design']}, {goal_result.undefined:,} simulated studies of {at['goal']} had no statistic."
        + (" They count as not passing." if goal_result.is_share else "")
        for at, goal_result in tables.each_result(result, GoalResult)
        if goal_result.undefined
    ]
    notes = [*flag_note(counts), *undefined, *result.notes]
    notes += _without_curves(result) + (hypotheses.notes(plan) if plan else [])
    methods, supplement = ([summary.paragraph(plan)], plans.planning(result)) if plan else (plans.planning(result), [])
    return Page(result.title, list(answer(result)), sections, notes, methods, result.command, supplement=supplement)


_RESPONSES = (
    "The mean response that each trial type would get on every trial. The broad band is the model that made the data, "
    "and the lines are the models fitted to them. Trials tell models apart where a wrong model cannot follow the band."
)


def results_on(designs: DesignResults, goal: str) -> dict[str, GoalResult]:
    """Design -> its result on one goal."""
    return {design: each[goal] for design, each in designs.items()}


def axis_label(result: EvaluationRecord, goal: str, sizes_vary: bool = False) -> str:
    """What a goal measures, as an axis is labelled."""
    if (plan := PlannedStudy.of(result)) and goal in plan.goals:
        return f"Power to {plan.aim(goal)}"
    return capitalised(result.goals[goal].quantity() if sizes_vary else result.goals[goal].measure())


def scores_panel(result: EvaluationRecord, goal: str) -> Panel:
    """One goal on every design."""
    return partial(performance.by_design, results=results_on(result.designs, goal), measure=axis_label(result, goal))


def _by_design(result: EvaluationRecord) -> Iterator[Figure]:
    size = (4.2, 0.9 + 0.32 * min(len(result.designs), 60))
    for goal, settings in result.goals.items():
        if isinstance(settings, HypothesisGoal) and len(result.designs) == 1:  # its power curve shows as much
            continue
        caption = f"{goal} on each design, with 95% intervals."
        yield Figure(f"scores\n{goal}", caption, [scores_panel(result, goal)], size)


def _confusions(result: EvaluationRecord) -> Iterator[Figure]:
    for at, found in tables.each_result(result, ConfusionResult):
        design, goal = at.values()
        side = max(min(len(found.confusion), 14) * 0.45, len(found.confusion) * 0.3)
        panel = partial(performance.confusion, confusion=found.confusion, name=design)
        yield Figure(f"confusion\n{design}\n{goal}", f"{goal} on {design}.", [panel], (1.6 + side, 1.2 + 0.8 * side))


def _choice_task(name: str, about: Description, payoffs: Payoffs) -> Iterator[Figure]:
    what = "the outcomes" if about.continuous else "what each option pays"
    caption = f"{name}: {what}, as a mean over {about.sequences:,} lists and in one person's list."
    if about.choice and about.choice.player:
        caption = (
            f"{name} reacts to choices, so this is what each option paid when it was chosen, as a mean over "
            f"{about.sequences:,} people simulated from {about.choice.player} and for one of them."
        )
    caption += f" That person's lines are running means of {choices.WINDOW} outcomes."
    if 0 < len(payoffs.stage_starts) <= choices.MOST_STAGE_LINES:
        caption += " Dotted lines part the stages."
    if "limited offer" in payoffs.marks:
        caption += " An option is drawn only where it is on offer and has feedback."
    if len(payoffs.stimuli) < len(about.types):
        caption += f" Only the first {len(payoffs.stimuli)} of {len(about.types)} stimuli are drawn."
    drawn = choices.paying(payoffs)
    if unpaid := [designs.stimulus_name(about, each) for each in payoffs.stimuli if each not in drawn]:
        caption += f" Nothing is paid at {listed(unpaid)}."
    panels: list[Panel] = []
    for stimulus in drawn:
        panels.append(partial(choices.means, about=about, payoffs=payoffs, stimulus=stimulus))
        panels.append(partial(choices.sample, about=about, payoffs=payoffs, stimulus=stimulus))
    yield Figure(f"design\n{name}", caption, panels, (3.3, 2.1 if len(drawn) == 1 else 1.7), 2)
    if payoffs.marks:
        caption = f"{name}: its conditions and special trials. A mark is darker where more people have it."
        panel = partial(choices.marks, about=about, payoffs=payoffs)
        yield Figure(f"trials\n{name}", caption, [panel], (4.6, 0.7 + 0.22 * len(payoffs.marks)))


def _designs(result: EvaluationRecord) -> Iterator[Figure]:
    for name in result.designs:
        about = result.descriptions[name]
        if about.payoffs:
            yield from _choice_task(name, about, about.payoffs)
            continue
        key = f"design\n{name}"
        if "sequence" in about.design:
            panel = partial(designs.sequence, about=about, name=name)
            yield Figure(key, f"{name}: its sequence.", [panel], (4.6, 1.9), shared=True)
            continue
        panels = [partial(designs.stages, about=about, name=t, key=k) for t, k in ((name, "p_cs"), ("", "p_us"))]
        caption = f"{name}: the probabilities by stage, and one sample sequence."
        if not all(stage.p_us for stage in about.stages):
            caption += " Shaded stages have only probes."
        yield Figure(key, caption, [*panels, partial(designs.sequence, about=about, name="")], (4.6, 1.6), shared=True)


def _chunks(items: list[str], size: int) -> list[list[str]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _without_curves(result: EvaluationRecord) -> list[str]:
    return [
        f"On {name}, no responses are drawn for {listed(models)}: none of the people simulated could be fitted."
        for name, about in result.descriptions.items()
        if about.curves and (models := about.curves.left_out)
    ]


def response_label(result: EvaluationRecord, model: str) -> str:
    """What is recorded from a conditioning model, as an axis is labelled."""
    return behaviour.mean_of(result.scenario["models"].get(model, {}).get("response", ""))


def _curve_figures(
    result: EvaluationRecord, key: str, caption: str, about: Description, curves: Curves
) -> Iterator[Figure]:
    if not curves.models:
        return
    drawn = list(next(iter(curves.models.values())).true)
    if len(drawn) < len(about.types):
        caption += f" Only the first {len(drawn)} of {len(about.types)} trial types are drawn."
    if about.payoffs and "limited offer" in about.payoffs.marks:
        caption += " An option's probability is over the trials that offer it."
    parts = list(product(_chunks(list(curves.models), MODELS_PER_FIGURE), _chunks(drawn, TYPES_PER_FIGURE)))
    draw = partial(behaviour.responses, about=about, curves=curves)
    for i, (models, kinds) in enumerate(parts, 1):
        panels = [
            partial(draw, model=model, kind=kind, measure=response_label(result, model))
            for model, kind in product(models, kinds)
        ]
        name, text = (f"{key}\n{i}", f"{caption} Part {i} of {len(parts)}.") if len(parts) > 1 else (key, caption)
        yield Figure(name, text, panels, (4.2 if len(kinds) == 1 else 2.4, 1.9), len(kinds), shared=True)


def _responses(result: EvaluationRecord) -> Iterator[Figure]:
    for name in result.designs:
        about = result.descriptions[name]
        if not (curves := about.curves):
            continue
        caption = f"{name}: means over {curves.people} simulated people per true model."
        yield from _curve_figures(result, f"responses\n{name}", caption, about, curves)
        alone = {model: each.one_person for model, each in curves.models.items() if each.one_person}
        caption = f"{name}: one simulated person, since people's curves differ so much that their mean hides them."
        yield from _curve_figures(
            result, f"person\n{name}", caption, about, curves.model_copy(update={"models": alone})
        )
        for model, each in curves.models.items():
            if each.measured:
                draw = partial(behaviour.measured, curves=curves, model=model)
                panels = [partial(draw, column=column) for column in each.measured.true]
                caption = f"{name}: what else is measured, when {model} and the models fitted to its data do the task."
                yield Figure(f"measured\n{name}\n{model}", caption, panels, (4.2, 2.2))


def statistic_figure(name: str, subject: str, found: GoalResult, title: str) -> Figure:
    """A goal's statistic over the simulated studies."""
    panel = partial(estimates.statistic, result=found, name=title)
    return Figure(name, f"{subject}: the statistic in each study.", [panel], (4.6, 2.4))


def _statistics(result: EvaluationRecord) -> Iterator[Figure]:
    for at, found in tables.each_result(result, GoalResult):
        design, goal = at.values()
        if found.samples is not None and not isinstance(found, HypothesisPower):
            yield statistic_figure(f"statistic\n{design}\n{goal}", f"{goal} on {design}", found, design)


def _recoveries(result: EvaluationRecord) -> Iterator[Figure]:
    """Goals that draw from one population and fit one model share a figure."""
    alike: dict[tuple[str, ...], dict[str, Recovery]] = {}
    for at, found in tables.each_result(result, ParameterResult):
        if found.recovery:
            key = at["design"], found.model, found.fit_with, repr(result.goals[at["goal"]].populations())
            alike.setdefault(key, {})[at["goal"]] = found.recovery
    for (design, model, fit_with, _), by_goal in alike.items():
        parameters = by_goal[goal := next(iter(by_goal))].parameters
        panels = [partial(estimates.recovery, row=row, parameter=name) for name, row in parameters.items()]
        caption = f"{design}: {model} fitted with {fit_with}, for {listed(by_goal)}."
        for row in list(parameters.values())[:1]:
            if (count := len(row.samples.estimated)) < (row.estimate.total or 0):
                caption += f" {count:,} of {row.estimate.total:,} people are drawn."
        caption += " Crosses lie beyond the plot."
        yield Figure(f"recovery\n{design}\n{goal}", caption, panels, (2.1, 2.1), 3)


def robustness_panel(result: EvaluationRecord, goal: str) -> Panel:
    """One goal under every truth."""
    truths = {truth: results_on(each, goal) for truth, each in tables.truths(result).items()}
    return partial(performance.robustness, truths=truths, measure=axis_label(result, goal))


def _robustness(result: EvaluationRecord) -> Iterator[Figure]:
    for goal in result.goals if result.robustness else ():
        size = (4.2, 1.2 + 0.5 * min(len(result.designs), 30))
        yield Figure(f"robustness\n{goal}", f"{goal} under each truth.", [robustness_panel(result, goal)], size)


def search_panel(result: EvaluationRecord, search: SearchRecord, goal: str, steps: list[Step] | None = None) -> Panel:
    """One goal by size in a search for the smallest study, and otherwise along the ``steps`` of one of its phases."""
    final, measure = result.designs[OPTIMIZED][goal], axis_label(result, goal, bool(search.smallest))
    if search.smallest:
        return partial(performance.by_size, record=search, goal=goal, measure=measure, final=final)
    history = search.history if steps is None else steps
    return partial(performance.search, history=history, goal=goal, measure=measure, final=final)


def trade_off_panel(result: EvaluationRecord, search: SearchRecord, x: str, y: str) -> Panel:
    """Two goals against each other."""
    measures = {goal: axis_label(result, goal, bool(search.smallest)) for goal in (x, y)}
    if measures[x] == measures[y]:
        measures = {goal: f"{measure} ({goal})" for goal, measure in measures.items()}
    draw = partial(performance.trade_off, history=search.history, required=search.requirements)
    return partial(draw, x=x, y=y, won=result.designs[OPTIMIZED], measures=measures)


def _search(result: EvaluationRecord) -> Iterator[Figure]:
    if not (search := result.search):
        return
    goals = search.goals
    histories = {
        ("search", "designs"): search.history,
        ("climb", "changes"): search.climb_history,
        ("sequence search", "sequences"): search.sequence_history,
    }
    for (name, words), history in histories.items():
        if history is None or (search.smallest and name != "search"):  # whose one figure has all the studies
            continue
        for goal in goals:
            caption = f"{goal} {'by the size of the studies' if search.smallest else f'over the {words}'} tried."
            if goal in (search.approximated or ()):
                caption += " The points are an optimistic approximation, which served only to rank them."
            yield Figure(f"{name}\n{goal}", caption, [search_panel(result, search, goal, history)], (4.0, 2.8))
    cap = f" Only the first {MOST_TRADED} of {len(goals)} goals are paired." if len(goals) > MOST_TRADED else ""
    for x, y in combinations(goals[:MOST_TRADED], 2):
        yield Figure(
            f"trade-off\n{x}\n{y}",
            f"The trade-off between {x} and {y}.{cap}",
            [trade_off_panel(result, search, x, y)],
            (4.0, 3.0),
        )


def sweep_panels(result: EvaluationRecord) -> dict[str, Panel]:
    """One panel for each goal, design and value of the axes that are not drawn, by its name."""
    if not result.sweep:
        return {}
    settings, scored = result.scenario["sweep"], result.sweep.cells
    varied = [axis for axis, values in settings["grid"].items() if len(values) > 1] or list(settings["grid"])
    axes = sorted(varied, key=lambda axis: (axis != "trials", axis != "participants"))[:2]
    several = len({cell.design for cell in scored}) > 1
    groups: dict[str, list[ScoredCell]] = {}
    for cell in scored:
        rest = [f"{axis.rpartition('sampling.')[2]} {shown(cell.at[axis])}" for axis in varied if axis not in axes]
        names = [cell.goal, cell.design] if several else [cell.goal]
        groups.setdefault(", ".join([*names, *rest]), []).append(cell)
    labels = {axis: _setting_label(axis) for axis in axes}
    panels: dict[str, Panel] = {}
    for name, cells in groups.items():
        first = cells[0]
        measure = _swept_label(result, cells)
        held = [f"Design: {first.design}"] if several else []
        held += [f"{_setting_label(axis)}: {shown(first.at[axis])}" for axis in varied if axis not in axes]
        if len(axes) == 1:
            draw = partial(
                performance.sweep_curve, title=". ".join(held), measure=measure, target=settings.get("target")
            )
        else:
            draw = partial(performance.sweep_map, title=". ".join([measure, *held]))
        panels[name] = partial(draw, cells=cells, axes=labels)
    return panels


def _swept_label(result: EvaluationRecord, cells: list[ScoredCell]) -> str:
    """What the cells of one goal measure. The sweep may change the goal itself."""
    quantities = {result.goal_in(cell).quantity() for cell in cells}
    if quantities == {result.goals[cells[0].goal].quantity()}:
        return axis_label(result, cells[0].goal, sizes_vary=True)
    if len(quantities) == 1:
        return capitalised(*quantities)
    return "Chance of success" if cells[0].is_share else "Value of the goal"


def _setting_label(axis: str) -> str:
    return "Participants" if axis == "participants" else capitalised(setting_words(axis.split(".")))


def _sweeps(result: EvaluationRecord) -> Iterator[Figure]:
    if result.sweep:
        panels, remarks = list(sweep_panels(result).items()), ""
        if "target" in result.scenario["sweep"]:
            remarks += " A star or a dashed line marks the target."
        if len(panels) > MOST_HEAT_MAPS:
            remarks += f" Only {MOST_HEAT_MAPS} of the sweep's {len(panels)} panels are drawn. Its table has them all."
        for title, panel in panels[:MOST_HEAT_MAPS]:
            yield Figure(f"sweep\n{title}", f"{title}.{remarks}", [panel], (4.2, 3.2))
