"""What the answer says of a sweep: the cheapest study that reaches its target, or why there is none."""

from collections.abc import Iterator

from bayesdesign.goals.base.validity import inflated_rates, rests_on_unclear_pilot
from bayesdesign.report.numbers import number, percent, point, shown
from bayesdesign.report.page import Detail
from bayesdesign.report.qualifiers import CREDIBLE, aside, details, with_interval
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.scenario.cost import TRIALS_RUN, Cost
from bayesdesign.search.sweep.records import Cheapest, Recommendation, ScoredCell, SweepRecord
from bayesdesign.simulation.context import Document
from bayesdesign.words import counted, listed, people

MOST_PASSED_OVER = 3


def sentences(result: EvaluationRecord, sweep: SweepRecord) -> Iterator[str]:
    """The cheapest study for all goals and then for each, under each set of assumptions."""
    if not sweep.cheapest:
        for name in dict.fromkeys(cell.goal for cell in sweep.cells):
            yield from _without_target([cell for cell in sweep.cells if cell.goal == name], result)
    for together in sweep.recommended or ():
        yield from _for_all_goals(together, sweep, result)
    for cheapest in sweep.cheapest:
        yield from _for_one_goal(cheapest, sweep, result)


def _cell(cell: ScoredCell, assumed: Document) -> str:
    chosen = {
        axis: value for axis, value in cell.at.items() if axis not in assumed and axis not in ("participants", "trials")
    }
    chosen = {axis.rpartition("groups.")[2].removesuffix(".participants"): value for axis, value in chosen.items()}
    size = f"{people(cell.people.recruited)} and {counted(cell.trials, 'trial')}"
    if cell.sessions and cell.sessions > 1:
        size += f" in each of {cell.sessions} conditions"
    return f"{cell.design} with {size}" + (f" ({shown(chosen)})" if chosen else "")


def _cost(cell: ScoredCell, result: EvaluationRecord) -> Detail:
    if Cost.model_validate(result.scenario["sweep"].get("cost") or TRIALS_RUN) == TRIALS_RUN:
        return Detail(f"The cost of that study, counted as the trials of all people together, is {number(cell.cost)}.")
    return Detail(f"The cost of that study is {number(cell.cost)}.")


def _without_target(cells: list[ScoredCell], result: EvaluationRecord) -> Iterator[str]:
    """One goal's best cell, and under it the worst. A cell that errs too often is worse than any other."""
    *others, best = sorted(cells, key=lambda cell: (cell.valid, cell.merit(result.goal_in(cell)), -cell.cost))
    goal, opening = result.goal_in(best), f"For {best.goal}, the" if len(result.goals) > 1 else "The"
    yield f"{opening} {goal.quantity()} is {point(best.estimate)} in the sweep's best study."
    yield Detail(f"That study is {_cell(best, {})}.")
    yield from details(best, goal)
    for worst in others[:1]:
        yield aside(f"The worst study, {_cell(worst, {})}, gives", worst, result.goal_in(worst))
    yield Detail("Set sweep.target to find the cheapest study that is good enough.")


def _for_all_goals(found: Recommendation, sweep: SweepRecord, result: EvaluationRecord) -> Iterator[str]:
    assuming = f", assuming {shown(found.assuming)}," if found.assuming else ""
    if found.study:
        dearest = max(found.study, key=lambda cell: cell.cost)
        yield f"The cheapest study that meets every goal{assuming} is {_cell(dearest, found.assuming)}."
        for cell in found.study:
            yield aside(f"On new simulations of it, {cell.goal} reaches", cell, result.goal_in(cell))
        yield _cost(dearest, result)
        return
    never = [each.goal for each in sweep.cheapest if each.assuming == found.assuming and not each.study]
    why = f"none reaches the target on {listed(never, 'or')}" if never else "each is met, but in different studies"
    yield f"No study in the sweep meets every goal{assuming.rstrip(',')}, so none is recommended: {why}."


def _for_one_goal(found: Cheapest, sweep: SweepRecord, result: EvaluationRecord) -> Iterator[str]:
    best, target = found.study or found.closest, result.scenario["sweep"]["target"]
    goal, study = result.goal_in(best), _cell(best, found.assuming)
    aim = f"{f'{100 * target:g}%' if best.is_share else number(target)} on {found.goal}"
    aim += " alone" if sweep.recommended and found.study else ""
    aim += " for each true model" if goal.weakest_model(best) else ""
    aim += f", assuming {shown(found.assuming)}," if found.assuming else ""
    if not found.study and rests_on_unclear_pilot(best):
        assert best.pilot_effect is not None
        yield f"The sweep recommends no study for {aim.rstrip(',')}, since the pilot's effect may be 0."
        yield Detail(f"That effect is {with_interval(best.pilot_effect, CREDIBLE)}.")
        return
    value = f"the {goal.quantity()} is {point(best.estimate)}"
    closest = f"The closest is {study}, where {value}"
    if inflated_rates(best, goal):
        nominal = percent(goal.nominal_rate() or 0)
        yield f"No study in the sweep reaches {aim} with an error rate near {nominal}, so none is recommended."
        yield Detail(f"{closest}.")
        yield from details(best, goal)
        return
    if found.study:
        yield f"The cheapest study that reaches {aim} is {study}."
        yield Detail(f"On new simulations of it, {value}.")
    elif found.passed_over:
        yield f"No study in the sweep reaches {aim} on new simulations."
        yield Detail(f"{closest} on the first simulations.")
    else:
        yield f"No study in the sweep reaches {aim.rstrip(',')}."
        yield Detail(f"{closest}.")
    yield from details(best, goal)
    if found.study:
        yield _cost(best, result)
        for cheaper in found.passed_over[:MOST_PASSED_OVER]:
            opening = f"A cheaper study, {_cell(cheaper, found.assuming)}, fell short on new simulations, at"
            yield aside(opening, cheaper, goal, brief=not goal.weakest_model(cheaper))
    if found.invalid:
        yield Detail(f"The sweep leaves out {counted(found.invalid, 'study', 'studies')} for too high an error rate.")
