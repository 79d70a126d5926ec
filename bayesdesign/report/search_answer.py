"""What the answer says of a search: the design that won, whom it beat, and whether it meets the requirements."""

from collections.abc import Iterator

from bayesdesign.designs.design import STOCK_TASKS
from bayesdesign.designs.free import is_free
from bayesdesign.goals.base.validity import inflated_rates, rests_on_unclear_pilot
from bayesdesign.report.numbers import number, shown
from bayesdesign.report.page import Detail
from bayesdesign.report.qualifiers import aside, with_interval
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.scenario.scenario import OPTIMIZED, USUAL_SIMULATIONS
from bayesdesign.search.records import SearchRecord, Smallest
from bayesdesign.words import counted, listed

LONGEST_DESIGN = 120  # characters. A longer one is left to the report.


def size_words(result: EvaluationRecord, smallest: Smallest) -> str:
    """The size of a search's smallest study, as in "28 trials"."""
    about = result.descriptions[OPTIMIZED]
    trials = counted(about.trials, "trial")
    if smallest.measure == "cost":
        people = max(result.goals[name].attendance().people for name in result.scenario["search"]["require"])
        return f"{counted(people, 'person', 'people')} and {trials}, at a cost of {number(smallest.value)}"
    if about.outcomes and smallest.measure == "outcomes":
        varies = " on average" if about.outcomes.min < about.outcomes.max else ""
        noun = "outcome" if about.outcomes.mean == 1 else "outcomes"
        return f"{number(about.outcomes.mean)} {noun}{varies} in {trials}"
    return trials


def winner(result: EvaluationRecord, search: SearchRecord) -> Iterator[str]:
    """What the winner is, as far as a line can say."""
    unclear = any(rests_on_unclear_pilot(result.designs[OPTIMIZED][goal]) for goal in search.requirements)
    if search.smallest and unclear:
        yield "The search therefore names no smallest study."
        yield Detail("The figures below are those of the study where it stopped.")
        return
    if smallest := search.smallest:
        if all(need.met for need in search.requirements.values()):
            word = "cheapest" if smallest.measure == "cost" else "smallest"
            yield f"The {word} study that the search found has {size_words(result, smallest)}."
        else:
            yield "The search found no study that does what is required."
            yield Detail(f"Its best has {size_words(result, smallest)}.")
        if smallest.participants and len(result.designs) > 1:
            yield Detail("Every design is scored at that sample size.")
    design = result.descriptions[OPTIMIZED].design
    for kind in design.keys() & {*STOCK_TASKS, "task"}:
        written = result.scenario["search"]["design"][kind]
        free = {key: value for key, value in design[kind].items() if is_free(written.get(key))}
        if free and len(shown(free)) <= LONGEST_DESIGN:
            yield f"The optimised design has {shown(free)}."
    if search.notation and len(search.notation) <= LONGEST_DESIGN:
        limited = ", in any order that keeps its limits" if "limits" in design else ""
        yield f'The optimised design is "{search.notation}"{limited if "/" in search.notation else ""}.'


def comparisons(result: EvaluationRecord, search: SearchRecord) -> Iterator[str]:
    """Which of the declared designs the winner beats, on each goal that the search aimed at."""
    settings, goals = result.scenario["search"], result.goals
    aims = [settings.get(key) or {} for key in ("maximize", "minimize") if not search.smallest]
    aimed = [goal for aim in aims for goal in ([aim] if isinstance(aim, str) else aim)]
    for goal in aimed:
        if inflated_rates(result.designs[OPTIMIZED][goal], goals[goal]):
            yield f"The search found no design that keeps the error rate of {goal}, so it recommends none."
            continue
        rows = [row for row in search.comparisons if row.goal == goal]
        rows = [row for row in rows if not inflated_rates(result.designs[row.design][goal], goals[goal])]
        where = f" on {goal}" if len(aimed) > 1 else ""
        for beaten, words in ((True, "The search beat"), (False, "The search did not beat")):
            if alike := [row for row in rows if (row.verdict == "better") == beaten]:
                yield f"{words} {listed((row.design for row in alike), 'and' if beaten else 'or')}{where}."
            for row in alike:
                measure = row.measure.replace("_", " ")
                yield Detail(f"For the optimised design against {row.design}, the {measure} is {with_interval(row)}.")
        if ahead := [row.design for row in rows if row.verdict == "worse"]:
            yield f"For {goal}, you are better off with {listed(ahead, 'or')} than with the optimised design."
    if search.approximated and (simulations := result.scenario["simulations"]) < USUAL_SIMULATIONS:
        yield (
            f"Each design was scored on {counted(simulations, 'simulated study', 'simulated studies')}. For a figure "
            f"that you report, run optimized.yaml with simulations: {USUAL_SIMULATIONS}."
        )


def requirements(result: EvaluationRecord, search: SearchRecord) -> Iterator[str]:
    """Whether the winner meets each, on simulations that the search did not see."""
    won = result.designs[OPTIMIZED]
    for goal, need in search.requirements.items():
        limits = listed(f"at {word} {limit:g}" for word, limit in need.limits.items())
        if rests_on_unclear_pilot(won[goal]):
            yield f"The requirement that {goal} be {limits} does not count as met, since the pilot's effect may be 0."
        elif not need.met:
            yield f"No design was found that meets the requirement that {goal} be {limits}."
            yield aside("The best gives", won[goal], result.goals[goal])
        else:
            yield f"The requirement that {goal} be {limits} is met on new simulations."
            if not need.beyond_doubt:
                yield Detail("The Monte Carlo interval reaches past that limit, so more simulations could fall short.")
