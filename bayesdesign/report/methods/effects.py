"""The methods of a fit's hierarchical analysis of groups, covariates, sessions and conditions."""

from collections.abc import Iterator

from bayesdesign.fitting.effect_records import EffectFound, Hierarchy, HypothesisResult, Stopping
from bayesdesign.goals.base.goal import Goal
from bayesdesign.goals.base.power import sidedness
from bayesdesign.goals.hypothesis import HypothesisGoal
from bayesdesign.report.numbers import number, shown
from bayesdesign.report.study import SPENDING, WordedStudy, hypotheses_among
from bayesdesign.results.fit import FitRecord
from bayesdesign.scenario.goals import read_goals
from bayesdesign.words import counted, exact, listed, people, share

MOST_STATED = 6  # effects; more are left to the table


def _predictors(hierarchy: Hierarchy) -> list[str]:
    names = ["group"] if len(hierarchy.groups) > 1 else []
    return names + [f"{covariate.name} (SD {number(covariate.sd)})" for covariate in hierarchy.covariates]


def pooling(result: FitRecord) -> Iterator[str]:
    """What pooled estimates were drawn towards."""
    hierarchy = next(iter(result.hierarchies.values()), None)
    analysis = result.scenario["analysis"]
    if analysis["pooling"] != "hierarchical" or hierarchy is None or not (predictors := _predictors(hierarchy)):
        return
    yield f"Every parameter's mean in the population depended on {listed(predictors)}."
    if result.analysis.uses_mcmc:
        yield "On the transformed scale, those effects had normal priors around 0, twice as wide as the fitting priors."
    if "a missing covariate" in hierarchy.left_out:
        yield "In that fit, a missing covariate stood at its mean."


def tests(result: FitRecord) -> Iterator[str]:
    """The hierarchical model, the planned and the exploratory tests, who was left out, and what was found."""
    hierarchies, effects = result.hierarchies, result.effects or []
    if result.computed_in_format < 3:
        hierarchies = {name: hierarchy for name, hierarchy in hierarchies.items() if result.effects_of(name)}
        yield from _earlier_test(hierarchies, result)
    elif hierarchies:
        yield from _model(next(iter(hierarchies.values())))
    goals = read_goals(result.scenario) if result.hypotheses else {}
    if hypotheses := hypotheses_among(goals):
        yield from _study(WordedStudy(result.scenario, hypotheses), result.stopping)
    for name, found in (result.hypotheses or {}).items():
        yield from _planned(name, found, goals[name])
    if explored := sum(each.p_adjusted is not None and not each.planned for each in effects):
        how = "Welch's tests of people's separate estimates" if result.analysis.test == "separate" else "two-sided"
        yield (
            f"We made {counted(explored, 'exploratory test')} ({how}), and claimed an effect only if its p was at most "
            "0.05 after Holm's correction for all of them."
        )
    if any(each.f is not None for each in effects):
        yield "Three or more levels also had an omnibus test (Johansen, 1980)."
    if any(each.posterior for each in effects):
        yield "An effect's posterior mean and 95% credible interval came from the hierarchical model in PyMC."
    for name, hierarchy in hierarchies.items():
        yield from _outcome(name, hierarchy, result.effects_of(name), state=len(effects) <= MOST_STATED)


def _depending(hierarchy: Hierarchy) -> str:
    return listed(_predictors(hierarchy) + (["session"] if len(hierarchy.sessions) > 1 else []))


def _model(hierarchy: Hierarchy) -> Iterator[str]:
    yield (
        "Means and effects were estimated in one hierarchical model of everyone, fitted by marginal likelihood, in "
        "which people's parameters were jointly normal on the probit or log scale, and a share of people did not learn."
    )
    if depending := _depending(hierarchy):
        yield f"Every parameter's mean, and that share, could depend on {depending}."
    if len(hierarchy.groups) > 1:
        yield "Each group had its own spreads, which were shrunk towards those of the others."
    yield "The fitting priors gave that scale, and the population had weak priors."
    if len(hierarchy.sessions) > 1:
        yield "People had their own parameters in each session, and those who missed a session were kept."
    for name, reason in hierarchy.dropped.items():
        yield f"The covariate {name} was not in the model, since {reason}."
    yield (
        "Means were those of the learners, in each parameter's own units. Their t tests and intervals allowed for "
        "unequal spreads and for the uncertainty of each person's value (Mislevy, 1991)."
    )


def _earlier_test(hierarchies: dict[str, Hierarchy], result: FitRecord) -> Iterator[str]:
    """What gave the figures of a result that was stored in format 2."""
    if hierarchies:
        depending = _depending(next(iter(hierarchies.values())))
        yield (
            "Effects were taken at the median parameters of one normal population"
            f"{f', whose means could depend on {depending}' if depending else ''}, and tested by a score test against "
            "random signs of people's contributions, two-sided and without a correction for multiple tests."
        )
    elif any(row.p is not None for row in result.groups):
        yield "The two groups' estimates were compared by Welch's t test, two-sided and without a correction."


def _study(worded: WordedStudy, stopping: Stopping | None) -> Iterator[str]:
    """What the study's hypotheses share: the predictors, the correction and the looks."""
    study, with_p = worded.study, worded.with_p
    if predictors := worded.predictors():
        yield f"The study's hypotheses were all tested with the planned predictors: {listed(predictors)}."
    if len(with_p) > 1:
        how = "corrected for each other by Holm's method" if worded.corrected else "not corrected for each other"
        yield f"The p values of {listed(with_p)} were {how}."
    if not stopping:
        return
    yield f"We planned to analyse the data {worded.looks()}, and to stop once every hypothesis was decided."
    if with_p:
        spending = SPENDING[study.spending]
        yield f"Adjusted p values allowed for the looks by {spending}-type alpha spending, and intervals did not."
    yield (
        f"These results are from look {stopping.look} of {stopping.looks}."
        if stopping.look
        else "The first look was not yet reached."
    )


def _rule(found: HypothesisResult, goal: Goal) -> str:
    level = exact(found.level)
    if found.rule == "equivalence":
        return f"by two one-sided tests at the {level} level, for equivalence within {shown(found.margin)}"
    if found.rule == "precision":
        return f"for a {share(1 - found.level)} interval with a half-width of at most {shown(found.margin)}"
    if isinstance(goal, HypothesisGoal) and goal.bayes_factor:
        side = {"two-sided": "", "greater": " positive", "less": " negative"}[found.alternative]
        return (
            f"by a Bayes factor with a threshold of {exact(goal.bayes_factor)} either way, and a Cauchy prior of "
            f"scale {exact(goal.prior_scale)} on a{side} standardised true effect"
        )
    if found.f is not None:
        return f"by an omnibus test at the {level} level"
    return sidedness(found.level, found.alternative, "a positive effect", "a negative effect")


def evidence(found: HypothesisResult) -> str:
    """What a planned test's rule decides by, as in "p = 0.01, adjusted p = 0.03"."""
    if found.rule == "bayes_factor":
        return f"BF10 = {shown(found.bayes_factor)}"
    if found.rule == "precision":
        low, high = found.interval or (None, None)
        return "no interval" if low is None or high is None else f"half-width = {number((high - low) / 2)}"
    adjusted = "" if found.p_adjusted in (None, found.p) else f", adjusted p = {shown(found.p_adjusted)}"
    return f"p = {shown(found.p)}{adjusted}"


def _planned(name: str, found: HypothesisResult, goal: Goal) -> Iterator[str]:
    if found.problem:
        yield f"The planned test {name} could not be run."
        return
    if found.test == "hierarchical":
        how = "in a hierarchical model with only the planned predictors"
    else:
        how = f"on {'the ranks of ' if found.ranks else ''}each person's {'own estimate' if found.model else 'value'}"
    yield f"The planned test {name} was of {found.parameter} ({found.effect}), {how}, {_rule(found, goal)}."
    parts = [] if found.estimate is None else [shown(found.with_interval)]
    if found.f is not None:
        parts.append(f"F({found.terms}, {shown(found.df)}) = {shown(found.f)}")
    elif found.rule == "test":
        statistic = "z" if found.ranks and found.estimate is None else f"t({shown(found.df)})"
        parts.append(f"{statistic} = {shown(found.t)}")
    yield f"It gave {', '.join([*parts, evidence(found)])}."


def _outcome(name: str, hierarchy: Hierarchy, effects: list[EffectFound], state: bool) -> Iterator[str]:
    if not hierarchy.converged:
        yield f"The hierarchical fit of {name} failed, so no effect was explored under it."
        return
    reasons = listed(f"{len(ids)} with {reason}" for reason, ids in hierarchy.left_out.items())
    left_out = f", and left out {reasons}" if hierarchy.left_out else ""
    yield f"The hierarchical fit of {name} held {people(hierarchy.people)}{left_out}."
    if untested := sum(each.problem is not None for each in effects):
        yield f"Of its {counted(len(effects), 'effect')}, {untested} could not be tested."
    for each in effects:
        if state and each.t is not None and not each.planned:
            test = f"t({shown(each.df)}) = {shown(each.t)}, p = {shown(each.p)}"
            test += "" if each.p_adjusted is None else f", adjusted p = {shown(each.p_adjusted)}"
            yield f"The estimate for {each.parameter} ({each.effect}) was {shown(each.estimate)}, {test}."
