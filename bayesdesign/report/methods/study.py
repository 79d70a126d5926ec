"""The full methods of a study: its people, its true effects, its analysis, and what was extrapolated."""

from collections.abc import Iterator

from bayesdesign.goals.base.effect_words import cells, size_words
from bayesdesign.goals.base.groups import populations_in_words
from bayesdesign.report.methods import pilots
from bayesdesign.report.methods.priors import Wording
from bayesdesign.report.numbers import number, percent, shown
from bayesdesign.report.study import SPENDING, PlannedStudy
from bayesdesign.words import exact, listed


def before_goals(plan: PlannedStudy, wording: Wording) -> list[list[str]]:
    """The paragraphs on what all hypotheses share."""
    return [[*_people(plan, wording), *_sessions(plan), *_covariates(plan), *_effects(plan)], list(_analysis(plan))]


def _people(plan: PlannedStudy, wording: Wording) -> Iterator[str]:
    yield f"We simulated {plan.simulations()} from {plan.model}, each of {plan.sample()}."
    if len(plan.goals) > 1:
        yield "All hypotheses were decided on the same simulated people."
    yield from populations_in_words(plan.study.groups, plan.entry.sampling, wording.drawn)
    yield from pilots.assurance(next(iter(plan.goals.values())), plan.scenario)


def _sessions(plan: PlannedStudy) -> Iterator[str]:
    if len(names := plan.study.sessions) > 1:
        yield (
            f"Everyone did the whole design once in each of the sessions {listed(names)}. A group's people took turns "
            "to start with each session, and went on in that order."
        )
        yield (
            f"Each parameter that varied had a correlation of {exact(plan.study.stability or 0)} between a person's "
            "sessions, on the normal scale."
        )


def _covariates(plan: PlannedStudy) -> Iterator[str]:
    for name, correlations in plan.study.covariates.items():
        pairs = listed(f"{exact(r)} with {parameter}" for parameter, r in correlations.items())
        related = f"had a correlation of {pairs}" if pairs else "was unrelated to the parameters"
        yield f"Within each group, the covariate {name} {related}."


def _effects(plan: PlannedStudy) -> Iterator[str]:
    if effects := plan.study.effects:
        for each in effects:
            yield f"In {cells(each)}, the true mean of {each.parameter} was moved by {size_words(each)}."
        yield "Effects on one parameter added up, and kept its standard deviation as far as its range allowed."
    yield (
        "Throughout, d is in standard deviations of learners' true values within a group and session, so it is free of "
        "measurement error."
    )


def _analysis(plan: PlannedStudy) -> Iterator[str]:
    if any(goal.is_hierarchical for goal in plan.goals.values()):
        yield (
            "Each study was analysed by one hierarchical model, fitted by marginal likelihood, in which people's "
            "parameters were jointly normal on the probit or log scale, and a share of people did not learn. Its tests "
            "allowed for unequal spreads and for the uncertainty of each person's value (Mislevy, 1991)."
        )
    if predictors := plan.predictors():
        yield f"Means could depend on {listed(predictors)}."
    if plan.corrected:
        yield f"The p values of {listed(plan.corrected)} were corrected by the method of Holm (1979)."
    elif len(plan.with_p) > 1:
        yield "The p values were not corrected for the number of hypotheses."
    if plan.has_looks:
        yield from _looks(plan)


def _looks(plan: PlannedStudy) -> Iterator[str]:
    yield (
        f"The data were analysed {plan.looks()}, counted as recruited and with any groups kept in their ratio. "
        "A decision stood once it was made, and a study stopped when no hypothesis was undecided."
    )
    if plan.with_p:
        yield f"Each level was spent by the {SPENDING[plan.study.spending]}-type function of Lan and DeMets (1983)."
    if plan.corrected:
        yield "Holm's method was applied to the sequential p values (Maurer & Bretz, 2013)."
    for name in plan.with_p:
        levels = listed(map(number, plan.nominal_levels(name)[1]))
        yield f"For {name}, the nominal levels{' before that correction' if plan.corrected else ''} were {levels}."


def after_goals(plan: PlannedStudy) -> Iterator[str]:
    """How the studies ended, and which figures were not counted but extrapolated."""
    if len(plan.record.designs) > 1:
        yield f"The following figures are for the design {plan.design}."
    if len(plan.goals) > 1:
        yield f"All hypotheses succeeded together in {shown(plan.shared.joint)} of studies."
    if plan.has_looks:
        yield f"The mean number of people recruited was {shown(plan.shared.expected_participants)}."
        for name, found in plan.results.items():
            if found.under_null:
                yield f"Under the null of {name}, it was {shown(found.under_null.expected_participants)}."
    perfect = {name: found.perfect_measurement for name, found in plan.results.items()}
    if known := [f"{percent(each.number)} for {name}" for name, each in perfect.items() if each]:
        yield f"With perfect measurement, which tested the learners' true values, the power was {listed(known)}."
    if any(found.curve for found in plan.results.values()):
        yield (
            "The power curves were not simulated but extrapolated. We fitted a normal distribution to the simulated "
            "test statistics, let its mean grow with the square root of the sample size, and applied the planned rules "
            "to draws from it."
        )
    if any(found.detectable for found in plan.results.values()):
        yield "The smallest detectable effects were extrapolated likewise, from studies with a similar true effect."
