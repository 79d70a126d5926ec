"""The answer of a run or an evaluation, in plain words."""

from collections.abc import Iterable

from bayesdesign.goals.validity import ERROR_RATES, inflated_rates, nominal_rate, weakest_case, weakest_model
from bayesdesign.planning.context import Document
from bayesdesign.report.numbers import counted, listed, number, percent, shown
from bayesdesign.report.tables import each_score, estimate, truths
from bayesdesign.spec.scenario import OPTIMIZED

MANY_LOST = 0.05  # the share of recruited people past which a result says how many were analysed


def measure(goal: Document) -> str:
    """What a goal's value is."""
    people = counted(goal.get("participants", 1), "person", "people")
    match goal["type"]:
        case "model_selection" if goal.get("participants", 1) > 1:
            return f"chance of the right conclusion about the model from {people}"
        case "model_selection":
            return "chance of selecting a person's true model"
        case "estimation_error":
            return f"{'bias' if goal['loss'] == 'signed' else 'mean ' + goal['loss'] + ' error'} of {goal['parameter']}"
        case "internal_correlation":
            return f"power to recover {goal['parameter']} at r \u2265 {goal['threshold']:g} in {people}"
        case "external_correlation":
            return f"power to detect a correlation of {goal['correlation']:g} with {goal['parameter']} in {people}"
        case "group_difference":
            groups = listed(f"{name} ({group['participants']})" for name, group in goal["groups"].items())
            return f"power to detect a difference in {goal['parameter']} between {groups}"
    return f"mean of {goal['function'].rpartition(':')[2]}"


def _goal_sentence(document: Document, name: str, goal: Document) -> str:
    scores = {design: goals[name] for design, goals in document["designs"].items()}
    ranked = sorted(scores, key=lambda d: (d != OPTIMIZED, -scores[d]["direction"] * scores[d]["value"]))
    first = "the optimised design" if ranked[0] == OPTIMIZED else ranked[0]
    others = listed(f"{shown(estimate(scores[design]))} with {design}" for design in ranked[1:5])
    sentence = f"With {first}, the {measure(goal)} is {shown(estimate(scores[ranked[0]]))}."
    sentence += f" It is {others}." if others else ""
    _, *otherwise = ((truth, each[ranked[0]][name]) for truth, each in truths(document).items())
    if otherwise:
        truth, worst = min(
            otherwise, key=lambda item: item[1]["direction"] * item[1]["value"] or -abs(item[1]["value"])
        )
        sentence += f" Under the least favourable other truth, {truth}, {first} gives {shown(estimate(worst))}."
    return sentence


def _search_sentences(document: Document) -> Iterable[str]:
    search, settings = document["search"], document["scenario"]["search"]
    aims = [settings.get(key) or {} for key in ("maximize", "minimize")]
    aimed = [goal for aim in aims for goal in ([aim] if isinstance(aim, str) else aim)]
    for goal in aimed:
        rows = [row for row in search["comparisons"] if row["goal"] == goal]
        for beaten, words in ((True, "The search beat"), (False, "The search did not beat")):
            parts = [
                f"{row['design']} ({row['measure'].replace('_', ' ')} {shown(estimate(row))})"
                for row in rows
                if (row["verdict"] == "better") == beaten
            ]
            if parts:
                yield f"{words} {listed(parts, 'and' if beaten else 'or')}{f' on {goal}' * (len(aimed) > 1)}."
        if ahead := [row["design"] for row in rows if row["verdict"] == "worse"]:
            yield f"For {goal}, you are better off with {listed(ahead, 'or')} than with the optimised design."
    for goal, need in search["requirements"].items():
        limits = listed(f"at {word} {need[key]:g}" for key, word in (("min", "least"), ("max", "most")) if key in need)
        value = shown(estimate(document["designs"][OPTIMIZED][goal]))
        if not need["met"]:
            yield f"No design was found that meets the requirement that {goal} be {limits}: the best gives {value}."
        else:
            doubt = "" if need["beyond_doubt"] else ", though its interval reaches past the limit"
            yield f"The requirement that {goal} be {limits} is met on new simulations{doubt}: {value}."


def _cell(cell: Document, assumed: Document) -> str:
    chosen = {
        axis: value
        for axis, value in cell["at"].items()
        if axis not in assumed and axis not in ("participants", "trials")
    }
    chosen = {axis.rpartition("groups.")[2].removesuffix(".participants"): value for axis, value in chosen.items()}
    size = f"{counted(cell['people']['recruited'], 'person', 'people')} and {counted(cell['trials'], 'trial')}"
    return f"{cell['design']} with {size}" + (f" ({shown(chosen)})" if chosen else "")


def sweep_sentences(document: Document) -> Iterable[str]:
    """The cheapest study for each goal and set of assumptions, if a sweep has a target."""
    for answer in document.get("sweep", {}).get("cheapest", ()):
        best, target = answer["study"] or answer["closest"], document["scenario"]["sweep"]["target"]
        aim = f"{f'{100 * target:g}%' if 'successes' in best else number(target)} on {answer['goal']}"
        aim += f", assuming {shown(answer['assuming'])}," if answer["assuming"] else ""
        study, value = _cell(best, answer["assuming"]), shown(estimate(best))
        if answer["study"]:
            cost = number(best["cost"])
            yield f"The cheapest study that reaches {aim} is {study}: {value} on new simulations, at a cost of {cost}."
            for cheaper in answer["passed_over"][:3]:
                again = shown(estimate(cheaper))
                yield f"{_cell(cheaper, answer['assuming'])} is cheaper, but fell short on new simulations: {again}."
        elif answer["passed_over"]:
            yield f"No study in the sweep reaches {aim} on new simulations. The closest is {study}, at first {value}."
        else:
            yield f"No study in the sweep reaches {aim.rstrip(',')}. The closest is {study}: {value}."
        yield from _errors(best, document["scenario"]["goals"][answer["goal"]], "that study")


def _errors(score: Document, goal: Document, where: str) -> Iterable[str]:
    if "false_winner_rate" in score:
        rate = shown(score["false_winner_rate"])
        yield f"With {where}, a winner is named falsely in {rate} of studies in which all models are equally common."
    if "false_positive_rate" in score and score["false_positive_rate"]["interval"][0] > INFLATED * goal["level"]:
        rate = shown(score["false_positive_rate"])
        yield f"Beware: with {where}, the test of {goal['parameter']} rejects in {rate} of studies without the effect."


def answer(document: Document) -> list[str]:
    """The sentences that open the report."""
    goals = document["scenario"]["goals"]
    sentences = list(sweep_sentences(document))
    sentences += [_goal_sentence(document, name, goal) for name, goal in goals.items()]
    sentences += _search_sentences(document) if "search" in document else []
    return sentences + [
        s for at, score in each_score(document) for s in _errors(score, goals[at["goal"]], at["design"])
    ]


def flag_note(counts: Iterable[Document]) -> list[str]:
    """One sentence on how the fits went."""
    counts = list(counts)
    total = {flag: sum(each[flag] for each in counts) for flag in counts[0]}
    parts = [
        f"{total[flag]:,} {words}"
        for flag, words in _FLAGS.items()
        if total[flag] or flag in ("failed", "degenerate", "at_bound")
    ]
    return [f"Of {total['total']:,} fits, {listed(parts)}."]


_FLAGS = {
    "failed": "failed",
    "diverged": "of those because the simulated learner diverged",
    "degenerate": "were degenerate",
    "at_bound": "ended at a bound",
    "unidentified": "left a parameter undetermined",
    "unconverged": "did not converge",
    "high_rhat": "had an R-hat over 1.01",
    "low_ess": "had a low effective sample size",
    "divergences": "had divergent transitions",
    "high_pareto_k": "had a Pareto k over 0.7",
}
