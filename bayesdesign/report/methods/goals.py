"""Goals in words: who was simulated, what was tested, and what counted as a success."""

from collections.abc import Iterator

from bayesdesign.report.methods import inference, models
from bayesdesign.report.methods.priors import Wording
from bayesdesign.simulation.context import Document
from bayesdesign.words import counted, exact, listed, share

_COMPASS = "(Beeckmans et al., 2023)"
_LOSSES = {
    "absolute": "the mean absolute difference between",
    "squared": "the mean squared difference between",
    "signed": "the bias, or the mean signed difference between",
}


def _people(count: int) -> str:
    return counted(count, "person", "people")


def _selection(subject: str, goal: Document, score: Document, scenario: Document) -> Iterator[str]:
    names, size, studies = models.candidates(scenario, goal), goal.get("participants", 1), scenario["simulations"]
    mix = listed(f"{name} ({share(p)})" for name, p in goal.get("population", {}).items() if p)
    if size == 1:
        yield f"{subject} was the chance of selecting a person's true model from among {listed(names)}."
        yield f"We simulated {_people(studies)} from each model."
        if mix:
            yield f"The overall figure was for a population that followed {mix}."
        yield from inference.evidence(scenario["analysis"], score.get("calibration"))
        yield "The model with the best evidence was selected, with ties broken at random."
        return
    yield f"{subject} was the chance that a study of {_people(size)} drew the right conclusion about {listed(names)}."
    count = counted(studies, "study", "studies")
    if mix:
        yield f"We simulated {count} in which each person's model was drawn at random from {mix}."
        right = score["right_answer"]
        yield f"The right conclusion was {f'that {right} won' if right in names else 'that no model won'}."
    else:
        yield f"For each model we simulated {count} in which everyone followed it, so that it should win."
    yield from inference.evidence(scenario["analysis"], score.get("calibration"))
    yield inference.group_rule(goal["rule"], goal["threshold"])
    yield "A false winner was any winner in studies in which all models were equally common."
    if "wrong_winner_rate" in score:
        yield "A wrong winner was a model that won when it should not have."


def _level(goal: Document, greater: str, less: str) -> str:
    level = f"at the {exact(goal['level'])} level"
    if goal["alternative"] == "two-sided":
        return f"two-sided {level}"
    return f"one-sided {level}, for {greater if goal['alternative'] == 'greater' else less}"


def _difference(subject: str, goal: Document) -> Iterator[str]:
    (first, a), (second, b) = goal["groups"].items()
    if "paired" in goal:
        between = f"the conditions {first} and {second}, in the same {_people(a['participants'])}"
    else:
        between = f"the groups {first} ({_people(a['participants'])}) and {second} ({_people(b['participants'])})"
    yield f"{subject} was the power to detect a difference in {goal['parameter']} between {between} {_COMPASS}."
    test = "a paired t test" if "paired" in goal else "Welch's t test"
    level = _level(goal, f"a higher mean in {first}", f"a lower mean in {first}")
    yield f"The estimates were compared by {test}, {level}."
    if "paired" in goal:
        yield (
            "Each person did the whole design once in each condition, and each parameter that varied had a correlation "
            f"of {exact(goal['paired']['correlation'])} between the conditions, on the normal scale."
        )
    yield (
        f"The false-positive rate came from studies in which {second} had the same distribution of "
        f"{goal.get('truth', goal['parameter'])} as {first}, and kept any other differences."
    )


def _aim(subject: str, goal: Document, score: Document) -> Iterator[str]:
    people = _people(goal.get("participants", 1))
    match goal["type"]:
        case "estimation_error":
            yield f"{subject} was {_LOSSES[goal['loss']]} a person's estimated and true {goal['parameter']}."
        case "internal_correlation":
            yield (
                f"{subject} was the chance that Pearson's correlation between the true and estimated "
                f"{goal['parameter']} was at least {exact(goal['threshold'])} in a study of {people} {_COMPASS}."
            )
        case "external_correlation":
            yield (
                f"{subject} was the power to detect, in {people}, a correlation between the estimated "
                f"{goal['parameter']} and an outside measure whose correlation with the true values was "
                f"{exact(goal['correlation'])} {_COMPASS}."
            )
            yield f"Pearson's correlation was tested {_level(goal, 'a positive value', 'a negative value')}."
            yield "The false-positive rate came from the same studies with an unrelated outside measure."
        case "group_difference":
            yield from _difference(subject, goal)
        case _:
            function = f"our own function {goal['function'].rpartition(':')[2]}"
            what = f"the share of studies that passed {function}" if "successes" in score else f"the mean of {function}"
            yield (
                f"{subject} was {what}, which took the true and estimated parameters of {people}. "
                f"{goal['better'].capitalize()} values were better."
            )


def goal(subject: str, spec: Document, score: Document, scenario: Document, words: dict[str, Wording]) -> list[str]:
    """One goal. ``subject`` opens its first sentence, and ``score`` is its result on any design."""
    if spec["type"] == "model_selection":
        return list(_selection(subject, spec, score, scenario))
    sentences = list(_aim(subject, spec, score))
    (model,), (fitted,) = models.candidates(scenario, spec), models.fitted_for(scenario, spec)
    count = scenario["simulations"]
    size = _people(count) if spec["type"] == "estimation_error" else counted(count, "study", "studies")
    with_model = "the same model" if fitted == model else fitted
    sentences.append(f"We simulated {size} from {model}, and fitted the data with {with_model}.")
    if "truth" in spec:
        sentences.append(f"The true value of {spec['parameter']} was taken to be {spec['truth']}.")
    groups = {name: group["sampling"] for name, group in spec.get("groups", {}).items()}
    if shared := models.still_used(spec["sampling"], list(groups.values()) or [{}]):
        sentences.append(f"For this goal, {words[model].drawn(shared)}.")
    kind = "condition" if "paired" in spec else "group"
    sentences += [f"In the {kind} {name}, {words[model].drawn(priors)}." for name, priors in groups.items() if priors]
    return sentences
