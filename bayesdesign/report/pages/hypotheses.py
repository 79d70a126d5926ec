"""The sections of a plan's page that show a study's hypotheses."""

from collections.abc import Iterator
from functools import partial

from bayesdesign.analysis.estimates import Estimate
from bayesdesign.goals.base.hypothesis_results import HypothesisPower, Outcomes
from bayesdesign.report import design_table, tables
from bayesdesign.report.page import Figure, Panel, Row, Section, Table
from bayesdesign.report.plots import power
from bayesdesign.report.study import PlannedStudy
from bayesdesign.scenario.cost import TRIALS_RUN, Cost
from bayesdesign.words import exact, listed, people, share


def sections(plan: PlannedStudy) -> list[Section]:
    """The power, any stopping early, and the design table."""
    return [
        Section("Power of each hypothesis", [*_curves(plan), _power(plan), _detectable(plan)]),
        Section("Decisions", [_decisions(plan), _nominal_levels(plan)]),
        Section("The final size", [*_final_size_figure(plan), _expected(plan), _final_sizes(plan)]),
        Section("Design table", [design_table.table(design_table.rows(plan.scenario, plan.record))]),
    ]


def notes(plan: PlannedStudy) -> list[str]:
    """That the text to be pasted is not about a sweep's recommendation."""
    if not (plan.record.sweep and plan.record.sweep.scenarios) or plan.record.solution:
        return []
    return [
        "The design table and the methods are for the study as declared. Run the cheapest study's file for its own."
    ]


def curve_panel(plan: PlannedStudy, name: str, design: str) -> Panel:
    """One hypothesis's power curve."""
    measure = f"Power to {plan.aim(name)}"
    return partial(power.curve, result=plan.on(design)[name], name=name, measure=measure, target=plan.target)


def _with_design(plan: PlannedStudy) -> str:
    return f" with the design {plan.design}" if len(plan.record.designs) > 1 else ""


def _curves(plan: PlannedStudy) -> Iterator[Figure]:
    for name in plan.goals:
        caption = (
            f"{name}: the power to {plan.aim(name)}{_with_design(plan)}. The point, with its 95% interval, was "
            f"simulated. The curves are extrapolated from those {people(plan.study.headcount)}, and are less sure far "
            "from there."
        )
        yield Figure(f"power\n{name}", caption, [curve_panel(plan, name, plan.design)], (4.0, 3.0))


def _power(plan: PlannedStudy) -> Table:
    rows = [
        names
        | {"true d": found.effect_size and found.effect_size.value, "power": found.estimate}
        | {"perfect measurement": found.perfect_measurement, "false positives": found.false_positive_rate}
        | {"true effect": found.true_effect, "all succeed": found.joint}
        | {"recruited": found.people.recruited, "analysed": found.people.analysed}
        for names, found in tables.each_result(plan.record, HypothesisPower)
    ]
    caption = (
        f"Power with {plan.total()}, with 95% Monte Carlo intervals. False "
        "positives are counted under each hypothesis's own null: without its effect"
        f"{', or for equivalence at its margin' * any(goal.equivalence for goal in plan.goals.values())}."
    )
    if omnibus := [name for name, goal in plan.goals.items() if goal.tested_effect().terms > 1]:
        caption += f" For {listed(omnibus)}, d is the largest contrast with the first level."
    unshown = ["true effect", "all succeed", "recruited", "analysed", *["design"] * (len(plan.record.designs) == 1)]
    return Table("hypotheses", caption, rows, brief=True, unshown=unshown)


def _detectable(plan: PlannedStudy) -> Table:
    rows: list[Row] = []
    for name, found in plan.results.items():
        for label, unit in (("d", found.sd), ("its own units", 1.0)):
            if found.detectable and unit:
                sizes = {f"{share(each.power)} power": each.in_units_of(unit) for each in found.detectable}
                rows.append({"goal": name, "in": label} | {at: size or "out of reach" for at, size in sizes.items()})
    caption = f"The smallest true effects that this study detects{_with_design(plan)}, with 95% Monte Carlo intervals."
    return Table("detectable", caption, rows, brief=True)


def _null_name(plan: PlannedStudy, name: str) -> str:
    return "at the margin" if plan.goals[name].equivalence else "without the effect"


def _stated_cost(plan: PlannedStudy) -> Cost | None:
    asked = (plan.record.scenario.get(key) or {} for key in ("solve", "sweep"))
    return next((Cost.model_validate(each["cost"]) for each in asked if each.get("cost")), None)


def _expected_cost(plan: PlannedStudy, outcomes: Outcomes) -> Estimate:
    trials = plan.record.descriptions[plan.design].trials * (len(plan.study.sessions) or 1)
    each, expected = (_stated_cost(plan) or TRIALS_RUN).of(1, trials), outcomes.expected_participants
    ends = expected.interval and [None if end is None else each * end for end in expected.interval]
    return Estimate(value=each * expected.number, interval=ends)


def _decisions(plan: PlannedStudy) -> Table:
    """Only where they say more than the power does."""
    rows = [
        {"goal": name, "truth": truth}
        | {key.replace("_", " "): outcomes.decisions[key] for key in ("effect", "no_effect", "inconclusive")}
        for name, found in plan.results.items()
        for truth, outcomes in (("as declared", found), (_null_name(plan, name), found.under_null))
        if outcomes and (plan.has_looks or plan.goals[name].bayes_factor)
    ]
    return Table("decisions", f"The chance of each decision{_with_design(plan)}.", rows, brief=True)


def _expected(plan: PlannedStudy) -> Table:
    cost = _stated_cost(plan)
    rows = [
        {"truth": truth, "people": each.expected_participants, "cost" if cost else "trials": _expected_cost(plan, each)}
        for truth, each in _truths(plan).items()
        if plan.has_looks
    ]
    caption = "The expected number of people, and of trials run in all."
    if cost:
        caption = f"The expected number of people, and the cost at {exact(cost.participant)} a person and "
        caption += f"{exact(cost.trial)} a trial."
    return Table("expected_size", caption, rows, brief=True)


def _truths(plan: PlannedStudy) -> dict[str, Outcomes]:
    """All hypotheses share the declared studies, and each has a null of its own."""
    nulls = {f"{name} {_null_name(plan, name)}": found.under_null for name, found in plan.results.items()}
    return {"as declared": plan.shared} | {key: each for key, each in nulls.items() if each}


def _final_size_figure(plan: PlannedStudy) -> Iterator[Figure]:
    if plan.has_looks:
        caption = (
            f"The final sample size{_with_design(plan)}. The last look also holds the studies that stay undecided."
        )
        yield Figure("final size", caption, [partial(power.final_sizes, truths=_truths(plan))], (4.6, 2.7))


def _final_sizes(plan: PlannedStudy) -> Table:
    truths = _truths(plan)
    rows = [
        {"look": look + 1, "people": size} | {truth: each.final_sizes[look].share for truth, each in truths.items()}
        for look, size in enumerate(plan.study.look_sizes if plan.has_looks else ())
    ]
    return Table("final_sizes", "The share of studies that end at each look.", rows)


def _nominal_levels(plan: PlannedStudy) -> Table:
    by_test = {name: plan.nominal_levels(name) for name in plan.with_p if plan.has_looks}
    rows = [
        {"goal": name, "look": look + 1, "people": size}
        | {f"level with {count} undecided" if plan.corrected else "level": each[look] for count, each in steps.items()}
        for name, steps in by_test.items()
        for look, size in enumerate(plan.study.look_sizes)
    ]
    caption = "The nominal levels: a test is significant at a look if its p is at most this."
    if count := len(plan.corrected):
        caption += (
            f" Under Holm's correction a test's level is divided by the number of tests that are still undecided, from "
            f"{count} down to 1."
        )
    return Table("nominal_levels", caption, rows, brief=True)
