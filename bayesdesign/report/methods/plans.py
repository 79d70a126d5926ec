"""The methods of a run, an evaluation or a COMPASS file."""

from collections.abc import Iterator, Sequence

from bayesdesign.analysis.intervals import proportion
from bayesdesign.goals.base.goal import Account, Goal
from bayesdesign.goals.base.results import GoalResult, PowerResult
from bayesdesign.goals.hypothesis import HypothesisGoal
from bayesdesign.report.methods import designs, inference, models, pilots, study, variations
from bayesdesign.report.methods.priors import Wording
from bayesdesign.report.methods.sources import software
from bayesdesign.report.numbers import shown
from bayesdesign.report.qualifiers import points_of_power, stated
from bayesdesign.report.solution import methods_sentences
from bayesdesign.report.study import PlannedStudy
from bayesdesign.report.tables import outsiders_of, truths
from bayesdesign.results.compass import CompassRecord, CompassRow
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.results.header import Header
from bayesdesign.scenario.goals import read_goal
from bayesdesign.simulation.context import Document
from bayesdesign.spec.models import Analysis
from bayesdesign.words import counted, listed

_ASSUMED = (
    "The figures assume that the models and their parameters' distributions describe real participants, and the "
    "intervals do not cover doubt about that."
)


def _intervals(goal_results: Sequence[GoalResult]) -> str:
    kinds = {
        "Clopper-Pearson intervals for shares" if each.is_share else "t intervals for means" for each in goal_results
    }
    return f"Brackets hold the 95% Monte Carlo uncertainty, as {listed(sorted(kinds))}."


def _goal(
    subject: str, goal: Goal, goal_result: GoalResult, scenario: Document, words: dict[str, Wording], of: Header
) -> list[str]:
    """One goal, in its own words. ``goal_result`` is its result on any design."""
    account = Account(
        subject=subject,
        result=goal_result,
        models=list(scenario["models"]),
        simulations=scenario["simulations"],
        evidence=scenario["analysis"]["evidence"],
        pooled=scenario["analysis"].get("pooling") == "hierarchical",
        drawn=lambda model, priors: words[model].drawn(priors),
        computed_in_format=of.computed_in_format,
    )
    return list(goal.methods(account))


def _results(subject: str, goal: Goal, goal_results: dict[str, GoalResult]) -> Iterator[str]:
    for design, goal_result in goal_results.items():
        yield f"With the design {design}, {subject} was {stated(goal_result, goal)}."
        if isinstance(goal_result, PowerResult) and (cost := goal_result.challenge_cost):
            yield (
                f"We decided the first {cost.studies} of those studies again, with all their participants, after "
                "adopting any of the model's usual extensions that fitted clearly better and requiring any interaction "
                f"to show on both scales, which cost {points_of_power(cost)}."
            )
        if goal_result.undefined:
            fate = "counted as failing" if goal_result.is_share else "left out"
            yield f"There was no statistic in {counted(goal_result.undefined, 'study', 'studies')}, which we {fate}."


def _robustness(name: str, result: EvaluationRecord) -> Iterator[str]:
    yield from variations.truth(name, result)
    assert result.robustness is not None
    goal_results = result.robustness[name]
    for goal, spec in result.goals.items():
        if name in truths(result):
            yield from _results(
                f"the result for the goal {goal}", spec, {design: each[goal] for design, each in goal_results.items()}
            )
        for design, each in goal_results.items():
            for generator, counts in outsiders_of(each[goal]).items():
                usual = max(counts, key=counts.__getitem__)
                rate = shown(proportion(counts[usual], sum(counts.values())))
                yield (
                    f"With the design {design}, the goal {goal} most often classed data from {generator} as "
                    f"{usual}, in {rate} of cases."
                )


def _estimation(result: EvaluationRecord, fitted: dict[str, Wording]) -> list[str]:
    """A study's hierarchical tests fit nobody separately, so the scenario's analysis does not describe them."""
    goals = result.goals.values()
    if all(isinstance(goal, HypothesisGoal) and (goal.responses or goal.test == "hierarchical") for goal in goals):
        return [text for name, wording in fitted.items() for text in wording.fitted(name, with_priors=False)]
    return inference.estimation(result.analysis, fitted)


def planning(result: EvaluationRecord) -> list[str]:
    """What was simulated, how it was analysed, what came out, and what it assumes."""
    scenario, words = result.scenario, models.wordings(result)
    choice = any(about.options for about in result.descriptions.values())
    opening = "We planned the study by simulation, following Melinscak and Bach (2020)."
    paragraphs = [
        [opening, *models.introduced(models.used(scenario), models.settled(result)), *models.drawn(scenario, words)]
    ]
    paragraphs[0] += pilots.origins(result)
    paragraphs += [[text] for text in designs.paragraphs(result.descriptions, result.computed_in_format)]
    if result.search:
        paragraphs.append(list(variations.search(result, result.search)))
    fitted = {name: words[name] for name in models.fitted(scenario)}
    paragraphs.append(inference.measurement(scenario["measurement"], choice) + _estimation(result, fitted))
    if plan := PlannedStudy.of(result):
        paragraphs += study.before_goals(plan, words[plan.model])
    for name, spec in result.goals.items():
        goal_results = {design: each[name] for design, each in result.designs.items()}
        sentences = _goal(f"The goal {name}", spec, next(iter(goal_results.values())), scenario, words, result)
        if not isinstance(spec, HypothesisGoal):  # whose pilots are the study's
            sentences += [*pilots.assurance(spec, scenario), *pilots.effect(spec, next(iter(goal_results.values())))]
        paragraphs.append([*sentences, *_results("the result", spec, goal_results)])
    if plan:
        paragraphs.append(list(study.after_goals(plan)))
    paragraphs += [list(_robustness(name, result)) for name in result.robustness or ()]
    if result.solution:
        paragraphs.append(list(methods_sentences(result, result.solution)))
    if result.sweep:
        paragraphs.append(list(variations.sweep(result)))
    every = [goal_result for each in result.designs.values() for goal_result in each.values()]
    paragraphs.append([_intervals(every), _ASSUMED, software(result)])
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _row(number: int, row: CompassRow, result: CompassRecord) -> Iterator[str]:
    scenario, goal = row.scenario, read_goal(row.goal)
    words = {name: Wording.of(entry, {}) for name, entry in scenario["models"].items()}
    (written,) = scenario["designs"].values()
    yield from designs.as_written(f"of analysis {number}", written, result.computed_in_format)
    yield from models.drawn(scenario, words)
    yield from inference.measurement(scenario["measurement"], choice=True)
    yield from _goal("The criterion", goal, row, scenario, words, result)
    yield f"The result was {stated(row, goal)}."


def compass(result: CompassRecord) -> list[str]:
    """What all rows of a COMPASS file share, and then each row."""
    rows = result.rows
    scenario = rows[0].scenario
    fitted = {name: Wording.of(scenario["models"][name], {}) for name in models.fitted(scenario)}
    opening = [
        "We estimated power by simulation, with the criteria of Beeckmans et al. (2023).",
        *models.introduced(models.used(scenario), {}),
        *inference.estimation(Analysis.model_validate(scenario["analysis"]), fitted),
    ]
    closing = [_intervals(rows), _ASSUMED, software(result)]
    return [" ".join(each) for each in (opening, *(_row(i, row, result) for i, row in enumerate(rows, 1)), closing)]
