"""What a run varied: the designs that a search tried, a sweep's grid, and other truths."""

from collections.abc import Iterable, Iterator
from typing import Any

from bayesdesign.analysis.evidence import EVIDENCE
from bayesdesign.designs.design import STOCK_TASKS
from bayesdesign.report.methods import inference, models
from bayesdesign.report.methods.priors import Wording
from bayesdesign.report.numbers import number
from bayesdesign.report.qualifiers import stated
from bayesdesign.report.search_answer import size_words
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.scenario.scenario import OPTIMIZED, OPTIMIZED_STAGES
from bayesdesign.search.records import SearchRecord
from bayesdesign.search.sweep.grid import is_choice
from bayesdesign.search.sweep.records import Cheapest, ScoredCell
from bayesdesign.simulation.context import Document
from bayesdesign.simulation.task_text import in_words
from bayesdesign.stock import STOCK_RESPONSES
from bayesdesign.words import clauses, counted, exact, listed, own_non_learners, people, share

_SETTINGS = {
    "trials": "the number of trials",
    "total_trials": "the total number of trials",
    "participants": "the number of people",
    "p_cs": "the probability of showing",
    "p_us": "the probability of reinforcing",
    "reward_probability": "the reward probability",
    "p_reward": "the reward probabilities",
    "reverse_after": "the run of correct choices that brings a reversal",
    "reversals": "the number of reversals",
    "reverse_every": "the number of trials between reversals",
    "stimuli": "the number of stimuli",
    "options": "the number of options",
    "deadline": "the response deadline in seconds",
    "missed": "the chance of a missing response",
    "non_learners": "the share of non-learners",
    "dropout": "the chance of dropping out",
    "score": "the trials that were scored",
    "level": "the significance level",
    "max_us": "the most reinforced trials",
    "max_run": "the longest run of one trial type",
    "min_scored": "the fewest scored trials",
    "method": "the method of fitting",
    "evidence": "the measure of evidence",
    "calibrate": "the calibration of the evidence",
}
_VALUES = inference.METHODS | EVIDENCE | {"random_effects": "random effects", "fixed_effects": "fixed effects"}


def _without_task(path: list[str]) -> list[str]:
    """Without the key that holds a task's settings."""
    at = 2 if path[0] == "designs" else 0
    holds_settings = len(path) > at + 1 and path[at] in (*STOCK_TASKS, "task")
    return path[:at] + path[at + 1 :] if holds_settings else list(path)


def setting_words(path: list[str]) -> str:
    """A place in a scenario, such as designs.d.stages.0.p_us.A, as a noun phrase."""
    owners, rest = [], _without_task(path)
    kinds = {"models": "the model", "goals": "the goal", "designs": "the design", "groups": "the group"}
    while len(rest) > 2 and rest[0] in (*kinds, "stages"):
        kind, name, *rest = rest
        owners.append(f"stage {int(name) + 1}" if kind == "stages" and name.isdigit() else f"{kinds.get(kind)} {name}")
    match [key for key in rest if key not in ("limits", "measurement", "analysis")] or rest:
        case ["sampling", name]:
            what = f"the true {name}"
        case ["fitting", name]:
            what = f"the fitting prior of {name}"
        case ["sampling" | "fitting" as key, name, argument]:
            prior = "distribution" if key == "sampling" else "fitting prior"
            what = f"the parameter {argument} of the {prior} of {name}"
        case ["p_cs" | "p_us" as key, *cue]:
            what = f"{_SETTINGS[key]} {'.'.join(cue) or 'each trial type'}"
        case ["correlations", first, second]:
            what = f"the correlation between {first} and {second}"
        case [key] if key in _SETTINGS:
            what = _SETTINGS[key]
        case [*keys, place] if keys and place.isdigit():
            what = f"value {int(place) + 1} of {setting_words(keys)}"
        case keys:
            what = "the " + " ".join(keys).replace("_", " ")
    return f"{what} in {' of '.join(reversed(owners))}" if owners else what


def _value(axis: str, value: Any, result: EvaluationRecord) -> str:
    if isinstance(value, dict) and "dist" in value:
        words = models.wordings(result)
        owners = {f"models.{name}.": name for name in words}
        for name, goal in result.goals.items():
            owners[f"goals.{name}."] = goal.simulated_models(list(words))[0]
        model = next(model for start, model in owners.items() if axis.startswith(start))
        return words[model].drawn_one(axis.rpartition(".")[2], value)
    if isinstance(value, dict):
        return listed(f"{key} at {_value(f'{axis}.{key}', each, result)}" for key, each in value.items())
    if isinstance(value, list):
        return listed(_value(axis, each, result) for each in value)
    return _VALUES.get(value) or in_words(value)


def _free(part: Any, path: list[str]) -> Iterator[str]:
    if part == "free":
        yield setting_words(path)
    elif isinstance(part, dict) and isinstance(part.get("free"), list):
        yield f"{setting_words(path)} (from {exact(part['free'][0])} to {exact(part['free'][1])})"
    elif isinstance(part, dict | list):
        for key, inner in part.items() if isinstance(part, dict) else enumerate(part):
            yield from _free(inner, [*path, str(key)])


def _search_aim(result: EvaluationRecord, record: SearchRecord) -> Iterator[str]:
    settings, aims = result.scenario["search"], []
    if record.smallest:
        size = "lowest cost" if record.smallest.measure == "cost" else f"fewest {record.smallest.measure}"
        yield f"The design {OPTIMIZED} came from a search for the study with the {size} that met our requirements."
        if record.smallest.measure == "cost":
            yield _cost(settings.get("cost") or result.scenario.get("sweep", {}).get("cost"))
        return
    for key, verb in (("maximize", "maximise"), ("minimize", "minimise")):
        goals = settings.get(key) or {}
        if isinstance(goals, str):
            aims.append(f"{verb} the goal {goals}")
        else:
            aims += [f"{verb} the goal {goal} (with weight {exact(weight)})" for goal, weight in goals.items()]
    name = OPTIMIZED_STAGES if "sequence" in settings else OPTIMIZED
    yield f"The design {name} came from a search to {listed(aims)}."


def _varied(design: Document) -> Iterator[str]:
    """What is free in every stage alike is said once."""
    first, *later = [list(_free(stage, [])) for stage in design.get("stages") or [None]]
    if first and later and all(free == first for free in later):
        yield f"In each of {len(later) + 1} stages, the search varied {clauses(first)}."
        design = design | {"stages": None}
    if free := list(_free(design, [])):
        yield f"The search varied {clauses(free)}."


def _cost(cost: Document | None) -> str:
    if cost:
        return f"The cost was {exact(cost['participant'])} per person, plus {exact(cost['trial'])} per trial run."
    return "The cost was the number of trials run over all people."


def search(result: EvaluationRecord, record: SearchRecord) -> Iterator[str]:
    """What was searched, for what, and how."""
    settings = result.scenario["search"]
    yield from _search_aim(result, record)
    for goal, need in record.requirements.items():
        ends = listed(f"at {word} {exact(limit)}" for word, limit in need.limits.items())
        has_floor_per_model = result.computed_in_format > 1 and need.min is not None
        if has_floor_per_model and result.goals[goal].weakest_model(result.designs[OPTIMIZED][goal]):
            ends += " for each true model"
        yield f"The goal {goal} was required to be {ends}."
    yield from _varied(settings["design"] | {"participants": settings.get("participants")})
    yield (
        f"Gaussian-process optimisation tried {counted(settings['iterations'], 'design')} with "
        f"{counted(settings['simulations'], 'simulation')} each, and the best were raced on more simulations."
    )
    if record.climb_history:
        yield (
            f"A local search then tried {counted(record.climb_history[-1].iteration or 0, 'change')} to them and to "
            "extreme designs, and the winner was simplified as far as that made no measurable difference."
        )
    if sequence := settings.get("sequence"):
        changes = counted(sequence["iterations"], "change")
        yield f"Then a local search tried {changes} to one fixed order of trials, and gave the design {OPTIMIZED}."
    if record.smallest:
        yield f"The chosen study had {size_words(result, record.smallest)}."
    if record.notation:
        yield f'In notation, the design {OPTIMIZED} was "{record.notation}".'
    if "method" in settings:
        yield f"During the search, people were fitted by {inference.METHODS[settings['method']]}."
    if record.approximated:
        yield (
            f"To rank designs, the search approximated the hierarchical test of {listed(record.approximated)} from the "
            "Fisher information in each simulated person's data. The figures that we report used the test itself."
        )
    yield "The figures that we report come from new simulations, which the search never saw."


def _at(values: Document, result: EvaluationRecord) -> str:
    return clauses(f"{setting_words(axis.split('.'))} was {_value(axis, v, result)}" for axis, v in values.items())


def _study(cell: ScoredCell, result: EvaluationRecord) -> str:
    size = f"{people(cell.people.recruited)} and {counted(cell.trials, 'trial')}"
    chosen = {axis: v for axis, v in cell.at.items() if is_choice(axis) and axis not in ("participants", "trials")}
    return f"the design {cell.design} with {size}" + (f", where {_at(chosen, result)}" if chosen else "")


def _cheapest(found: Cheapest, result: EvaluationRecord) -> Iterator[str]:
    cell = found.study
    opening = f"For the goal {found.goal}"
    if found.assuming:
        opening += f", when {_at(found.assuming, result)}"
    if not cell:
        yield f"{opening}, no study in the grid qualified."
        return
    yield f"{opening}, the cheapest such study was {_study(cell, result)}."
    yield f"It cost {number(cell.cost)}, and on the new simulations it gave {stated(cell, result.goal_in(cell))}."


def _distinct(notes: Iterable[str | None]) -> list[str]:
    return [note for note in dict.fromkeys(notes) if note]


def sweep(result: EvaluationRecord) -> Iterator[str]:
    """The grid, and the cheapest studies in it."""
    assert result.sweep is not None
    settings, cells = result.scenario["sweep"], result.sweep.cells
    goals = list(dict.fromkeys(cell.goal for cell in cells))
    designs = list(dict.fromkeys(cell.design for cell in cells))
    yield (
        f"We also scored the {'goal' if len(goals) == 1 else 'goals'} {listed(goals)} on the "
        f"{'design' if len(designs) == 1 else 'designs'} {listed(designs)} at every point of a grid."
    )
    for axis, values in settings["grid"].items():
        what = setting_words(axis.split("."))
        yield f"{what[0].upper()}{what[1:]} was {listed((_value(axis, each, result) for each in values), 'or')}."
    specs = [result.goals[goal] for goal in goals]
    if "participants" in settings["grid"]:
        yield from _distinct(spec.resizing_note() for spec in specs)
    if "target" not in settings:
        return
    target = share(settings["target"]) if all(cell.is_share for cell in cells) else exact(settings["target"])
    yield f"We sought the cheapest study that reached a target of {target}, both in the grid and on new simulations."
    if result.computed_in_format > 1:
        yield from _distinct(spec.target_note() for spec in specs)
        if any(spec.nominal_rate() is not None for spec in specs):
            yield "A study whose error rate was clearly above the nominal one did not qualify."
    yield _cost(settings.get("cost"))
    for goal in goals:
        cases = [found for found in result.sweep.cheapest if found.goal == goal]
        if not any(found.study for found in cases):
            yield f"For the goal {goal}, no study in the grid qualified."
            continue
        for found in cases:
            yield from _cheapest(found, result)
    for joint in result.sweep.recommended or ():
        when = f" when {_at(joint.assuming, result)}" if joint.assuming else ""
        if not joint.study:
            yield f"No study in the grid qualified on all goals at once{when}."
            continue
        cell = max(joint.study, key=lambda each: each.cost)
        yield f"On all goals at once{when}, the cheapest was {_study(cell, result)}."


def _generator(name: str, generator: Document, truth: str, result: EvaluationRecord) -> Iterator[str]:
    scenario, descriptions = result.scenario, list(result.descriptions.values())
    changed = models.changes(scenario, name)
    compares = any(goal.compared_models(list(scenario["models"])) for goal in result.goals.values())
    if name not in scenario["models"] and compares:
        changed = [{}]
    if not changed:
        return
    entry = scenario["models"].get(name, {}) | generator
    ranges = descriptions[0].truth_ranges.get(truth, {}).get(name)
    losses = frozenset(about.losses for about in descriptions)
    words = Wording.of(entry, {"ranges": ranges} if ranges else {}, losses)
    if name not in scenario["models"]:
        yield f"People were also simulated from {models.named(name, entry)}, which was not among the fitted models."
    elif "use" in generator:
        yield f"The data that stood for {name} came from {models.named('another model', entry)}."
    sentences, brought = models.other_response(
        name, scenario["models"].get(name, {}), generator, result.computed_in_format
    )
    on_add_ons, of_add_ons = models.other_add_ons(name, scenario["models"].get(name, {}), generator)
    yield from sentences + on_add_ons
    if kept := models.still_used(brought | of_add_ons | generator["sampling"], changed):
        yield f"Among people simulated as {name}, {words.drawn(kept)}."
    yield from own_non_learners(f"Among people simulated as {name}", generator.get("non_learners"))
    if "correlations" in generator:
        own = {} if "use" in generator else scenario["models"][name]["sampling"]
        found = models.correlations(entry | {"sampling": own | generator["sampling"]}, changed)
        yield from found or [f"The parameters of {name} were uncorrelated."]


def _noise(factor: float, result: EvaluationRecord) -> str:
    stored = models.settled(result)
    powers: dict[str, float] = {}
    for name, entry in models.used(result.scenario).items():
        if "noise" in stored.get(name, {}):
            powers |= stored[name]["noise"]
        elif entry["response"] in STOCK_RESPONSES:
            powers |= STOCK_RESPONSES[entry["response"]].noise
    changes = [
        f"{name} was {'multiplied' if power > 0 else 'divided'} by {exact(factor ** abs(power))}"
        for name, power in powers.items()
    ]
    return f"Each person's {listed(changes)}." if changes else "The responses had no noise to change."


def truth(name: str, result: EvaluationRecord) -> Iterator[str]:
    """How another truth differs from the planned one."""
    settings = result.scenario["robustness"][name]
    yield f"In the robustness check {name}, the analysis stayed as planned while the simulated truth changed."
    for model, generator in settings["models"].items():
        yield from _generator(model, generator, name, result)
    if settings["noise"] != 1:
        yield _noise(settings["noise"], result)
    if measured := settings.get("measurement"):
        yield from inference.occasions(measured)
        if seconds := measured.get("deadline"):
            yield inference.deadline(seconds)
        scored = "all trials" if measured["score"] == "all" else "unreinforced trials only"
        scored += " on which they were taken" if measured.get("responses") else ""
        yield (
            f"Responses were scored on {scored}, with a {share(measured['missed'])} chance that each was missing and "
            f"a {share(measured['dropout'])} chance that each person dropped out."
        )
        if measured.get("non_learners") == 0 and any(m.get("non_learners") for m in result.scenario["models"].values()):
            yield "The models' own shares of non-learners were set to 0."
        yield from inference.screening(measured, any(about.options for about in result.descriptions.values()))
