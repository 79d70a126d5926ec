"""The answer of a run or an evaluation, in plain words."""

from collections.abc import Iterator

from bayesdesign.report import goal_answer, search_answer, solution, study_answer, sweep_answer
from bayesdesign.report.methods import pilots
from bayesdesign.report.study import PlannedStudy
from bayesdesign.results.evaluation import EvaluationRecord


def answer(result: EvaluationRecord) -> Iterator[str]:
    """The lines that open the report: what is recommended, then how well it does, then any warnings."""
    yield from pilots.unclear_effects(result)
    if result.solution:
        yield from solution.answer_sentences(result, result.solution)
    if result.sweep:
        yield from sweep_answer.sentences(result, result.sweep)
    if result.search:
        yield from search_answer.winner(result, result.search)
    if plan := PlannedStudy.of(result):
        if not (result.solution or result.search):
            yield study_answer.as_declared(plan)
        yield from study_answer.sentences(plan)
    for name in result.goals:
        if not (plan and name in plan.goals):
            yield from goal_answer.sentences(result, name)
    if result.search:
        yield from search_answer.comparisons(result, result.search)
        yield from search_answer.requirements(result, result.search)
    yield from goal_answer.warnings(result)
    yield from pilots.answer(result)
