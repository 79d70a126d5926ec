"""The part of a fit's page that is about effects, and the population in each group."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from bayesdesign.analysis.data import EVERYONE
from bayesdesign.analysis.estimates import Estimate
from bayesdesign.fitting.effect_records import EffectFound, Hierarchy, HypothesisResult
from bayesdesign.report import design_table
from bayesdesign.report.effects_answer import awaiting_a_look, challenged, of_the_study, verdict
from bayesdesign.report.methods.effects import evidence
from bayesdesign.report.numbers import number
from bayesdesign.report.page import Figure, Row, Table, columns
from bayesdesign.report.plots.effects import forest
from bayesdesign.results.fit import FitRecord
from bayesdesign.words import listed, people

MOST_NAMED = 10  # people
FEW_PEOPLE = 10
ENTANGLED = 0.5  # the share of a covariate's variance


def design(result: FitRecord) -> Table:
    """The Registered Report's design table, with what was found about each hypothesis."""
    hypotheses, too_early = of_the_study(result), awaiting_a_look(result)
    rows = design_table.rows(result.scenario) if hypotheses else {}
    for name, found in hypotheses.items():
        if found.problem:
            outcome = f"It was not run: {found.problem}."
        elif name in too_early:
            outcome = "The data do not reach the first look."
        else:
            outcome = " ".join([f"It {verdict(found)}, with {evidence(found)}.", *challenged(name, found, result)])
        rows[name] |= {"Result": outcome, "Decision": found.decision, "Estimate": found.with_interval}
    return design_table.table(rows)


def notes(result: FitRecord) -> list[str]:
    """Who and what is not in the hierarchical model, and what to beware of. What models share is said once."""
    hierarchies = result.hierarchies
    models: dict[str, list[str]] = {}
    for name, hierarchy in hierarchies.items():
        for note in _notes(hierarchy, bool(result.effects)):
            models.setdefault(note, []).append(name)
    found = [note if len(names) == len(hierarchies) else f"{listed(names)}: {note}" for note, names in models.items()]
    if any(model.population and model.hierarchy and result.effects_of(name) for name, model in result.models.items()):
        found.append("The population's SDs are those among people of one group with the same covariates.")
    found += _outside_the_study(result)
    data = result.scenario.get("data") or {}
    if result.scenario["analysis"].get("test") == "separate" and (
        data.get("covariates") or data.get("columns", {}).get("session")
    ):
        found.append("Covariates and sessions are not explored under `test: separate`. Use `test: hierarchical`.")
    return found


def _outside_the_study(result: FitRecord) -> Iterator[str]:
    planned = {name.casefold() for name in (result.scenario.get("study") or {}).get("groups") or ()}
    if planned and any(not each.problem for each in of_the_study(result).values()):
        for group, count in Counter(fit.group for fit in result.fits_of(next(iter(result.models)))).items():
            if group and group.casefold() not in planned:
                yield f"The study has no group {group}, so its hypotheses leave out {people(count)}."


def _notes(hierarchy: Hierarchy, has_effects: bool) -> Iterator[str]:
    for reason, ids in hierarchy.left_out.items():
        named = ", ".join(ids[:MOST_NAMED]) + (", ..." if len(ids) > MOST_NAMED else "")
        yield f"The effects and the population leave out {people(len(ids))} with {reason}: {named}."
    for name, reason in hierarchy.dropped.items():
        yield f"The covariate {name} is neither tested nor adjusted for, since {reason}."
    for covariate in hierarchy.covariates:
        if covariate.explained > ENTANGLED:
            yield (
                f"The other predictors account for {covariate.explained:.0%} of the variance of {covariate.name}. "
                "Each effect holds the others constant, so theirs and its own are uncertain."
            )
    if has_effects and (fewest := min([*hierarchy.groups.values(), *hierarchy.sessions.values()])) < FEW_PEOPLE:
        yield f"The smallest group or session has {people(fewest)}. With fewer than {FEW_PEOPLE}, take p as rough."


def items(result: FitRecord) -> Iterator[Table | Figure]:
    """The table of effects, and a figure for each model."""
    effects = result.effects or []
    caption = "Effects on the mean, with 95% confidence intervals before any correction."
    if result.computed_in_format < 3:
        caption = "Effects at the population's median parameters, with 95% confidence intervals."
    if any(each.planned for each in effects):
        caption += " A planned test's interval has that test's level and sides."
    covariates = {each.name: each.sd for hierarchy in result.hierarchies.values() for each in hierarchy.covariates}
    caption += "".join(f" One SD of {name} is {number(sd)}." for name, sd in covariates.items())
    if any(each.posterior for each in effects):
        caption += " posterior is PyMC's mean, with its 95% credible interval."
    if any(each.extensions or each.challenged for each in effects):
        caption += " challenged is the effect under the adopted extensions, by which it is claimed or not."
    rows = [_planned_row(name, found) for name, found in (result.hypotheses or {}).items()]
    yield Table(
        "hypotheses", "The planned tests. An interval has its test's level and sides, before any correction.", rows
    )
    yield Table("effects", caption, [_row(each) for each in effects], brief=True)
    for name in result.models:
        by_parameter: dict[str, list[EffectFound]] = {}
        for each in result.effects_of(name):
            if each.estimate.value is not None:
                by_parameter.setdefault(each.parameter, []).append(each)
        panels = [partial(forest, effects=own, parameter=parameter) for parameter, own in by_parameter.items()]
        height = 0.9 + 0.25 * max(map(len, by_parameter.values()), default=0)
        yield Figure(f"effects\n{name}", f"{name}: effects with 95% confidence intervals.", panels, (2.4, height), 3)


def _row(found: EffectFound) -> Row:
    row: Row = {"model": found.model, "parameter": found.parameter, "effect": found.effect}
    row |= {"estimate": _known(found.estimate)} | columns(found, "t", "df", "p", "p_adjusted", "claimed", "planned")
    row |= {"F": found.f} | columns(found, "terms", "posterior", "problem", "bayes_factor", "margin")
    if found.extensions:
        row |= {"extensions": found.extensions}
    if again := found.challenged:
        row |= {"extensions": again.extensions, "challenged": _known(again.estimate)}
        row |= {"challenged_p_adjusted": again.p_adjusted}
    return row | ({"other_scale_p": found.other_scale.p} if found.other_scale else {})


def _known(estimate: Estimate) -> Estimate | None:
    return None if estimate.value is None else estimate


def _planned_row(goal: str, found: HypothesisResult) -> Row:
    row: Row = {"goal": goal, "model": found.model, "parameter": found.parameter, "effect": found.effect}
    row |= {"estimate": found.with_interval, "t": found.t, "F": found.f, "terms": found.terms}
    row |= columns(found, "df", "p", "p_adjusted", "bayes_factor", "rule", "margin", "settled", "decision", "problem")
    if again := found.challenged:
        row |= {"challenged": again.with_interval, "challenged_p": again.p, "challenged_decision": again.decision}
    return row


def populations(result: FitRecord) -> Iterator[Table]:
    """The fast hierarchical fit's learners and non-learners, by group and session."""

    def rows(part: str) -> list[Row]:
        return [
            {"model": name} | row.stored() | {"group": None if row.group == EVERYONE else row.group}
            for name, hierarchy in result.hierarchies.items()
            for row in getattr(hierarchy, part) or ()
        ]

    caption = "The population by the fast hierarchical fit. Brackets are 95% confidence intervals."
    yield Table("groups", caption, rows("population"), brief=result.analysis.pools_by_likelihood)
    caption = "The share of people who show no learning, with its 95% confidence interval."
    yield Table("non_learners", caption, rows("non_learners"))
