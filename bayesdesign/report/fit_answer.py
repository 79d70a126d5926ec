"""The answer of a fit or a pilot, in plain words."""

from collections.abc import Iterator

from bayesdesign.analysis.evidence import substitution
from bayesdesign.analysis.selection import INCONCLUSIVE
from bayesdesign.fitting.records import GroupSelection
from bayesdesign.goals.base.validity import is_inflated
from bayesdesign.report import adequacy_answer, effects_answer
from bayesdesign.report.page import Detail
from bayesdesign.report.pages import challenge, exclusion, population
from bayesdesign.report.qualifiers import with_interval
from bayesdesign.results.fit import FitRecord
from bayesdesign.words import listed, people, were

_EVIDENCE = {"marginal": "marginal likelihood", "hierarchical": "the evidence under fitted populations"}
_METHODS = {
    "mle": "maximum likelihood",
    "map": "maximum a posteriori estimation",
    "bayes": "Bayesian estimation",
    "pymc": "Bayesian estimation in PyMC",
}


def answer(result: FitRecord) -> Iterator[str]:
    """What was planned, the winning model and the claimed effects, and then how far the models can be trusted."""
    yield from adequacy_answer.outcomes_with_wrong_sign(result)
    yield from effects_answer.no_learning(result)
    yield from effects_answer.stopping(result)
    yield from effects_answer.planned(result)
    if result.selection:
        yield from _comparison(result, result.selection)
    else:
        yield _fitted(result)
    yield from effects_answer.explored(result)
    yield from exclusion.answer(result.excluded)
    yield from adequacy_answer.answer(result)
    yield from challenge.extensions(result)
    yield from effects_answer.non_learners(result)
    yield from population.answer(result)


def _fitted(result: FitRecord) -> str:
    """A test has its own method, which need not be that of people's estimates."""
    models, analysis = list(result.models), result.analysis
    methods = {"hierarchical": "the fast hierarchical fit", "separate": _METHODS[analysis.method]}
    of_people = "hierarchical" if analysis.pools_by_likelihood else "separate"
    of_tests = {each.test for each in (result.hypotheses or {}).values() if each.model and not each.problem}
    of_tests |= {analysis.test for each in result.effects or () if not each.planned}
    how = methods[of_people]
    for other in of_tests - {of_people}:
        which = "some tests" if of_people in of_tests else "the tests"
        how = f"{methods[other]} for {which}, and by {how} for each person's estimates"
    fitted = people(len(result.fits) // len(models))
    return f"The model{'s' * (len(models) > 1)} {were(models)} fitted to {fitted} by {how}."


def _comparison(result: FitRecord, declared: GroupSelection) -> Iterator[str]:
    judged = declared.judged
    yield _verdict(judged)
    yield from map(Detail, _grounds(result, declared))
    rate = declared.false_winner_rate
    if rate and is_inflated(rate, 1 - judged.threshold):
        yield f"Beware: this comparison names too many false winners here, so do not rely on {judged.leader}."


def _verdict(selection: GroupSelection) -> str:
    best, where = selection.leader, f" in the group {selection.group}" if selection.group else ""
    if selection.withheld:
        return f"The comparison of models{where} is inconclusive: {best} leads, but a misfit could explain its lead."
    where += f" when the models allow for {listed(selection.extensions)}" if selection.extensions else ""
    if selection.winner == INCONCLUSIVE:
        return f"The comparison of models{where} is inconclusive, though {best} leads."
    return f"{best} is the best model for these {selection.people} people{where}."


def _grounds(result: FitRecord, declared: GroupSelection) -> Iterator[str]:
    """How strong the lead is, how often such a lead misleads, and who was compared."""
    judged = declared.judged
    probability = f"{judged.models[judged.leader].probability:.3f}"
    if judged.rule == "random_effects":
        yield f"The probability that it is the commonest model (its protected exceedance probability) is {probability}."
    else:
        yield f"Its posterior probability is {probability}."
    yield from challenge.of_winner(declared)
    if rate := declared.false_winner_rate:
        which = "the models as declared" if judged.extensions else "all models"
        evidence = "calibrated " * bool(declared.calibration) + _EVIDENCE.get(rate.evidence, rate.evidence.upper())
        yield f"When {which} are equally common, the rate of false winners is {with_interval(rate)}."
        yield f"That rate was simulated on {rate.simulated_on}, by {evidence}."
        yield from substitution(result.scenario["analysis"]["evidence"], rate.evidence, declared.calibration)
    yield _fitted(result)
    if judged.non_learners:
        yield f"The comparison leaves out {people(len(judged.non_learners))} who probably did not learn."
    if judged.left_out:
        yield f"The comparison leaves out {listed(judged.left_out)}, for whom a fit failed."
