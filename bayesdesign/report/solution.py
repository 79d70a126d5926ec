"""What ``solve`` found, in the sentences of the answer and of the methods."""

from collections.abc import Iterator

from bayesdesign.goals.base.validity import inflated_rates
from bayesdesign.report.numbers import number, percent
from bayesdesign.report.page import Detail
from bayesdesign.report.qualifiers import CREDIBLE, MONTE_CARLO, with_interval
from bayesdesign.report.study import hypotheses_among
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.scenario.scenario import OPTIMIZED
from bayesdesign.search.solve.records import Failure, Solution, StudySize
from bayesdesign.words import counted, exact, listed, people, share

_UNKNOWNS = {"participants": "sample size", "trials": "number of trials", "effect": "effect"}


def size_phrase(size: StudySize) -> str:
    """As in "186 people and 120 trials"."""
    parts = [people(size.participants)] if size.participants else []
    parts += [counted(size.trials, "trial")] if size.trials else []
    parts += [f"{exact(size.effect)} times the declared effect"] if size.effect else []
    return listed(parts)


def _design_phrase(result: EvaluationRecord, solution: Solution) -> str:
    if len(result.designs) == 1:
        return ""
    return " with the optimised design" if solution.design == OPTIMIZED else f" with the design {solution.design}"


def _groups_phrase(groups: dict[str, int] | None) -> str:
    if not groups or len(groups) == 1:
        return ""
    if len(set(groups.values())) == 1:
        return f", {max(groups.values()):,} a group"
    return f", {listed(f'{size:,} in {name}' for name, size in groups.items())}"


def _effect_sizes(result: EvaluationRecord, solution: Solution) -> str:
    """Each goal's true effect at the answer, as it was drawn."""
    sizes = {name: result.designs[solution.design][name].effect_size for name in solution.solved_goals}
    parts = [
        f"{size.name} = {size.value:.2f}" + (f" for {name}" if len(sizes) > 1 else "")
        for name, size in sizes.items()
        if size and size.value is not None
    ]
    return f", which is {listed(parts)}" if parts else ""


def headline(result: EvaluationRecord, solution: Solution) -> str:
    """The answer in one sentence."""
    if solution.failures:
        return f"No {'study' if solution.mixes else _UNKNOWNS[solution.unknown]} can be recommended."
    if solution.effect:
        found = f"{exact(solution.effect)} times the declared one{_effect_sizes(result, solution)}"
        return f"The smallest effect that this study can detect is {found}."
    if not solution.participants:
        return f"Give each person {size_phrase(solution)}."
    trials = f", and give each person {counted(solution.trials, 'trial')}" if solution.trials else ""
    return f"Recruit {people(solution.participants)}{_groups_phrase(solution.groups)}{trials}."


def _cause(failure: Failure, result: EvaluationRecord) -> str:
    """Why the largest study that was tried falls short."""
    perfect, effect = failure.perfect_measurement, failure.effect_size
    if perfect is None:
        return "Try another design, or a larger study in other respects."
    if failure.reason == "measurement":
        remedy = "Try another design." if failure.at.trials and not failure.at.participants else "Add trials."
        return f"Perfect measurement would give {percent(perfect.number)}, so people are measured too poorly. {remedy}"
    opening = f"Even perfect measurement would give only {percent(perfect.number)}"
    stated = f" ({effect.name} = {effect.value:z.2f})" if effect and effect.value is not None else ""
    if not failure.at.participants:
        return f"{opening}, so there are too few people for the true effect{stated}."
    if getattr(result.goals[failure.goal], "equivalence", None):
        return f"{opening}, so the true effect{stated} lies outside the margin, or too near it."
    return f"{opening}, so the true effect{stated} is absent, too small or in the other direction."


def _failure(failure: Failure, result: EvaluationRecord, solution: Solution) -> str:
    name, size, target = failure.goal, size_phrase(failure.at), share(solution.power)
    reported = result.designs[solution.design][name]
    if failure.reason == "pilot":
        remedy = "Plan for the smallest effect of interest."
        assert reported.pilot_effect is not None
        effect = with_interval(reported.pilot_effect, CREDIBLE)
        return f"The goal {name} rests on the pilot's effect of {effect}, which may be 0. {remedy}"
    if failure.reason == "error_rate":
        rates = listed(
            f"{words} in {with_interval(rate)}" for words, rate in inflated_rates(reported, result.goals[name]).items()
        )
        return f"The goal {name} gives {rates}{f' with {size}' if size else ''}, which is too many."
    if failure.reason == "unconfirmed":
        return (
            f"The goal {name} seemed to reach {target} with {size}, but gave {with_interval(failure.power)} on new "
            "simulations. Raise simulations, or use a sweep to see its curve."
        )
    return f"The goal {name} does not reach {target} with {size}, the most that was tried. {_cause(failure, result)}"


def _interval(solution: Solution) -> str:
    assert solution.interval is not None and solution.interval[0] is not None
    low, high = solution.interval[0], solution.interval[1]
    ends = f"{exact(low)} or more" if high is None else f"{exact(low)} to {exact(high)}"
    return f"{ends} {'people' if solution.participants else 'trials' if solution.trials else 'times'}"


def answer_sentences(result: EvaluationRecord, solution: Solution) -> Iterator[str]:
    """The headline, and how far it can be trusted."""
    yield headline(result, solution)
    if failures := solution.failures:
        yield from (Detail(_failure(failure, result, solution)) for failure in failures)
        if failures[0].reason not in ("error_rate", "unconfirmed"):
            yield Detail("The figures below are for the study as it was declared.")
    else:
        yield from map(Detail, _grounds(result, solution))


def _grounds(result: EvaluationRecord, solution: Solution) -> Iterator[str]:
    """What the recommended study achieves, and how exactly its size is known."""
    solved, several = solution.solved_goals, len(solution.solved_goals) > 1
    aim = f"{listed(solved)} {'each reach' if several else 'reaches'} {share(solution.power)}"
    aim += _design_phrase(result, solution)
    if solution.is_lowest:
        yield f"That is the least that could be tried, and {aim} even there."
    else:
        least = "cheapest study in" if solution.cost else f"smallest {_UNKNOWNS[solution.unknown]} at"
        yield f"That is the {least} which {aim}."
        yield f"Its {MONTE_CARLO}, which shows the error of simulation, is {_interval(solution)}."
    if solution.cost:
        yield f"The cost of that study is {number(solution.cost)}."
    if several:
        yield f"The hardest goal to reach is {solution.binding}."
        if set(solved) != set(hypotheses_among(result.goals)):  # otherwise the hypotheses' own lines say it
            yield f"The chance that all these goals succeed is {with_interval(solution.joint)}."
    if others := [name for name in result.goals if name not in solved]:
        yield f"The answer takes no account of {listed(others)}."


def methods_sentences(result: EvaluationRecord, solution: Solution) -> Iterator[str]:
    """How the answer was found and confirmed."""
    if not solution.points:
        return
    unknown = _UNKNOWNS["participants" if solution.mixes else solution.unknown]
    goals = f"the goal{'s' if len(solution.solved_goals) > 1 else ''} {listed(solution.solved_goals)}"
    design = _design_phrase(result, solution)
    yield f"We sought the smallest {unknown} at which {goals} reached {share(solution.power)}{design}."
    yield from dict.fromkeys(filter(None, (result.goals[name].target_note() for name in solution.solved_goals)))
    if solution.mixes:
        cost = result.scenario["solve"]["cost"]
        yield (
            f"A person cost {exact(cost['participant'])} and each of their trials {exact(cost['trial'])}. We chose the "
            f"number of trials from the costs of studies with {listed(exact(mix.trials) for mix in solution.mixes)}."
        )
    values, studies = [point.at for point in solution.points], sum(point.studies for point in solution.points)
    scale = "a factor on the declared effect" if solution.unknown == "effect" else f"the square root of the {unknown}"
    yield (
        f"We simulated {counted(studies, 'study', 'studies')} at values from {exact(min(values))} to "
        f"{exact(max(values))}, and regressed the probit of the power on {scale}."
    )
    if first := solution.corrected_from:
        yield f"A first answer of {size_phrase(first)} was contradicted by new simulations, and was corrected."
    if solution.failures:
        yield f"No {unknown} could be recommended, because of {listed(each.goal for each in solution.failures)}."
    else:
        yield f"The answer was {size_phrase(solution)} (95% Monte Carlo interval: {_interval(solution)})."
        yield "The reported figures come from new simulations of that study."
