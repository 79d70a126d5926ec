"""The tables of a run or an evaluation."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from bayesdesign.analysis.intervals import proportion
from bayesdesign.goals.base.goal import Goal
from bayesdesign.goals.base.hypothesis_results import HypothesisPower
from bayesdesign.goals.base.results import (
    ERROR_RATES,
    ConfusionResult,
    Counts,
    Drawn,
    FlagCounts,
    GoalResult,
    ParameterResult,
    PowerResult,
)
from bayesdesign.goals.base.validity import inflated_rates, weakest_case
from bayesdesign.report.numbers import percent
from bayesdesign.report.page import Row, Table, columns
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.results.findings import DesignResults
from bayesdesign.search.sweep.records import ScoredCell
from bayesdesign.words import people

PLANNED = "as planned"
RECOVERY = ("correlation", "bias", "rmse", "at_bound")  # the columns of a recovered parameter, in a plan or in a fit
S = TypeVar("S", bound=GoalResult)


def each_result(result: EvaluationRecord, kind: type[S]) -> Iterator[tuple[Row, S]]:
    """Every design's results of this kind, with the columns that name them."""
    for goal in result.goals:
        for design, goal_results in result.designs.items():
            if isinstance(goal_result := goal_results[goal], kind):
                yield {"design": design, "goal": goal}, goal_result


def outsiders_of(goal_result: GoalResult) -> Counts:
    """What was selected for each true model that is not fitted."""
    return (goal_result.outsiders or {}) if isinstance(goal_result, ConfusionResult) else {}


def goal_values(result: EvaluationRecord) -> Table:
    rows = [
        names
        | {"value": goal_result.estimate}
        | columns(goal_result.people, "recruited", "analysed", "excluded")
        | columns(goal_result, *ERROR_RATES)
        | {"inconclusive": goal_result.inconclusive if isinstance(goal_result, ConfusionResult) else None}
        for names, goal_result in each_result(result, GoalResult)
    ]
    unshown = []
    if all(row["analysed"] == row["recruited"] for row in rows):
        unshown = ["analysed", "recruited"] if all(row["recruited"] == 1 for row in rows) else ["analysed"]
    caption = "Each goal on each design, with its 95% Monte Carlo interval"
    caption += "." if "recruited" in unshown else ", and the people in one study."
    only_power = all(isinstance(goal_result, PowerResult) for _, goal_result in each_result(result, GoalResult))
    in_power_table = only_power and "analysed" in unshown and len({row["recruited"] for row in rows}) == 1
    repeats = all(isinstance(goal_result, HypothesisPower) for _, goal_result in each_result(result, GoalResult))
    return Table("scores", caption, rows, brief=not (in_power_table or repeats), unshown=unshown, files_only=repeats)


def comparisons(result: EvaluationRecord) -> Table:
    rows = [
        {"against": row.design, "goal": row.goal, "measure": row.measure.replace("_", " ")}
        | {"value": row, "optimized is": row.verdict}
        for row in (result.search.comparisons if result.search else ())
    ]
    return Table("comparisons", "The optimised design against each named design, on new simulations.", rows, brief=True)


def confusion(result: EvaluationRecord) -> Table:
    rows = [
        names
        | {"true": true, "selected": selected, "count": count, "of": sum(counts.values())}
        | {"true given selected": goal_result.inverse.get(selected, {}).get(true)}
        for names, goal_result in each_result(result, ConfusionResult)
        for true, counts in goal_result.confusion.items()
        for selected, count in counts.items()
    ]
    return Table("confusion", "The confusion matrices as counts, and their inverse.", rows)


def belief(result: EvaluationRecord) -> Table:
    rows = [
        names | {"model": model, "selected when true": hit, "true when selected": goal_result.inverse[model][model]}
        for names, goal_result in each_result(result, ConfusionResult)
        for model, hit in (goal_result.by_model or {}).items()
    ]
    caption = "How often each model is found, and how far to believe it when it wins (all models being equally likely)."
    return Table("models", caption, rows, brief=len(rows) <= 8)


def outsiders(result: EvaluationRecord) -> Table:
    rows = [
        {"truth": truth, "design": design, "goal": goal, "generator": generator, "selected": selected}
        | {"share": proportion(count, sum(counts.values()))}
        for truth, designs in (result.robustness or {}).items()
        for design, goals in designs.items()
        for goal, goal_result in goals.items()
        for generator, counts in outsiders_of(goal_result).items()
        for selected, count in counts.items()
    ]
    return Table("outsiders", "What is selected when the data come from outside the fitted set.", rows)


def power_cells(found: PowerResult) -> Row:
    """A power and what it is read against, in a plan or in a row of COMPASS's."""
    row: Row = {"power": found.estimate, "perfect measurement": found.perfect_measurement}
    row |= {"false positives": found.false_positive_rate, "effect drawn": found.effect_size}
    return row | ({"pilot's effect": found.pilot_effect} if found.pilot_effect else {})


def power(result: EvaluationRecord) -> Table:
    """A study's hypotheses have a table of their own."""
    found = [each for each in each_result(result, PowerResult) if not isinstance(each[1], HypothesisPower)]
    rows = [names | power_cells(goal_result) for names, goal_result in found]
    sizes = {goal_result.people.recruited for _, goal_result in found}
    power = f"Power with {people(sizes.pop())}" if len(sizes) == 1 else "Power"
    caption = (
        f"{power}, beside the power with perfect measurement and the rate of false positives with the effect removed. "
        "Brackets hold 95% Monte Carlo intervals."
    )
    if any("pilot's effect" in row for row in rows):
        caption += " A pilot's effect is in the parameter's own units, with its 95% credible interval."
    return Table("power", caption, rows, brief=True)


def drawn(result: EvaluationRecord) -> Table:
    rows = []
    for names, goal_result in each_result(result, ParameterResult):
        groups: Mapping[Any, Drawn] = (
            {None: goal_result.drawn} if isinstance(goal_result.drawn, Drawn) else goal_result.drawn or {}
        )
        extra = {
            "mean statistic": goal_result.statistic.mean if isinstance(goal_result, PowerResult) else None,
            "studies without one": goal_result.undefined,
        }
        rows += [names | {"group": group, "true mean": v.mean, "true SD": v.sd} | extra for group, v in groups.items()]
    return Table("drawn", "The true values as they were really drawn, after truncation to the parameter's range.", rows)


def recovery(result: EvaluationRecord) -> Table:
    rows = [
        names | {"parameter": name} | columns(row, *RECOVERY)
        for names, goal_result in each_result(result, ParameterResult)
        if goal_result.recovery
        for name, row in goal_result.recovery.parameters.items()
    ]
    return Table("recovery", "Recovery of every fitted parameter, and the share of its fits at a bound.", rows)


def trade_offs(result: EvaluationRecord) -> Table:
    rows = [
        names | {"parameter": first, "with": second, "correlation of errors": r}
        for names, goal_result in each_result(result, ParameterResult)
        if goal_result.recovery
        for first, others in goal_result.recovery.trade_offs.items()
        for second, r in others.items()
        if first < second
    ]
    return Table("trade_offs", "Parameters trade off where their estimation errors correlate.", rows)


def flag_counts(counts: FlagCounts) -> Row:
    """The usual flags always, and the rest where they occur."""
    return {flag: n for flag, n in counts.items() if n or flag in ("total", "failed", "degenerate", "at_bound")}


def fit_counts(result: EvaluationRecord) -> Table:
    rows = [
        names | {"fitted": model} | flag_counts(counts)
        for names, goal_result in each_result(result, GoalResult)
        for model, counts in goal_result.fits.items()
    ]
    return Table(
        "fits", "Fits that failed, were degenerate or ended at a bound. Only failed fits give no estimate.", rows
    )


def truths(result: EvaluationRecord) -> dict[str, DesignResults]:
    """Each truth's results by design, the planned one first. One that only adds outside generators changes none."""
    scenario, found = result.scenario, {PLANNED: result.designs}
    for name, goal_results in (result.robustness or {}).items():
        truth = scenario["robustness"][name]
        if truth["models"].keys() & scenario["models"].keys() or truth["noise"] != 1 or "measurement" in truth:
            found[name] = goal_results
    return found


def robustness(result: EvaluationRecord) -> Table:
    rows = []
    for names, _ in each_result(result, GoalResult) if result.robustness else ():
        design, goal = names.values()
        rows.append(
            names | {truth: goal_results[design][goal].estimate for truth, goal_results in truths(result).items()}
        )
        for truth, goal_results in truths(result).items():
            goal_result = goal_results[design][goal]
            for words, rate in inflated_rates(goal_result, result.goals[goal]).items():
                rows[-1][f"{truth}: {words}"] = rate
        for truth, goal_results in (result.robustness or {}).items():
            for generator, counts in outsiders_of(goal_results[design][goal]).items():
                usual = max(counts, key=counts.__getitem__)
                rows[-1][f"{truth}: {generator}"] = f"{percent(counts[usual] / sum(counts.values()))} as {usual}"
    return Table("robustness", "Every design under each truth. The analysis stays as planned.", rows, brief=True)


def of_designs(result: EvaluationRecord) -> Iterator[Table]:
    """What one person gets: in all, in each stage, and of each cue."""
    rows = [
        {"design": name, "trials": about.trials, "scored": about.scored_trials.mean}
        | {f"outcomes ({key})": value for key, value in (about.outcomes.stored() if about.outcomes else {}).items()}
        | {"longest run": about.longest_run if len(about.types) > 1 and about.steps == 1 else None}
        for name, about in result.descriptions.items()
    ]
    worth_comparing = bool(result.search) or len({row["trials"] for row in rows}) > 1
    yield Table("designs", "What one participant gets, over many drawn sequences.", rows, brief=worth_comparing)
    stages, scored = [], []
    for name, about in result.descriptions.items():
        for s, stage in enumerate(about.stages, 1):
            at: Row = {"design": name, "stage": s}
            if not (about.options or about.continuous):
                stages.append(at | {"trials": stage.trials, "P(CS)": stage.p_cs, "P(US|CS)": stage.p_us})
            scored += [at | {"cue": cue, "scored trials": count} for cue, count in stage.scored.items()]
    yield Table("stages", "Each stage's probabilities, as they come out in the drawn sequences.", stages)
    yield Table("scored_trials", "Mean scored trials per cue and stage. A cue's trials include its compounds.", scored)


def history(result: EvaluationRecord) -> Table:
    steps = result.search.history if result.search else []
    rows = [
        {"iteration": i} | {f"goal {k}": v for k, v in (step.goals or {}).items()} for i, step in enumerate(steps, 1)
    ]
    return Table("search", "The search's rough value of each design that it tried.", rows)


def sweep_row(cell: ScoredCell, goal: Goal) -> Row:
    """One cell of a sweep."""
    row = {"design": cell.design, "goal": cell.goal, **cell.at, "value": cell.estimate}
    if weakest := goal.weakest_model(cell):
        row |= {"weakest model": weakest, "found": weakest_case(cell, goal)}
    row |= {"analysed": cell.people.analysed, "cost": cell.cost}
    row |= {words: getattr(cell, key) for key, words in ERROR_RATES.items()}
    counts = cell.fits.values()
    return row | {flag: sum(each[flag] for each in counts) for flag in ("failed", "degenerate", "at_bound")}


def sweep(result: EvaluationRecord) -> Table:
    cells = result.sweep.cells if result.sweep else []
    rows = [sweep_row(cell, result.goal_in(cell)) for cell in cells]
    return Table("sweep", "Every cell of the sweep, with the number of its fits that were flagged.", rows, brief=True)
