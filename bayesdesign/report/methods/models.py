"""The models, and the populations that simulated people were drawn from."""

from collections.abc import Iterable, Iterator, Mapping

from bayesdesign.goals.base.goal import Goal
from bayesdesign.model.add_ons import ADD_ONS
from bayesdesign.model.add_ons.add_on import PREFIX
from bayesdesign.report.methods.priors import Wording, written
from bayesdesign.report.names import stock
from bayesdesign.responses import scr
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.scenario.goals import read_goals
from bayesdesign.simulation.context import Document
from bayesdesign.stock import stock_response
from bayesdesign.words import correlation_phrases, listed, own_non_learners


def _response(name: str, stored: str | None) -> str:
    """Results of format 1 store no description."""
    text = stored or (found.description if (found := stock_response(name)) else "")
    if not text:
        return f"Responses were as defined in {name.rpartition('/')[2].removeprefix('python:')}."
    return text if text.endswith((".", "!", "?")) else f"{text}."


def other_response(
    name: str, planned: Document, generator: Document, computed_in_format: int
) -> tuple[list[str], Document]:
    """The sentence on a response that a truth puts in place of the planned one, and the sampling priors it brings."""
    response = generator.get("response")
    if response in (None, planned.get("response")):
        return [], {}
    sentence = f"The data that stood for {name} were made as follows. {_response(response, None)}"
    unknown = () if computed_in_format >= 3 else ("habituation_recovery",)
    if unknown:
        sentence = sentence.replace(scr.RECOVERY, "")
    new, old = stock_response(response), stock_response(planned.get("response", ""))
    if new is None or old is None or "use" in generator:
        return [sentence], {}
    stated = {key for key, prior in planned["sampling"].items() if prior != old.sampling.get(key)}
    return [sentence], {key: prior for key, prior in new.sampling.items() if key not in (*stated, *unknown)}


def _extended(subject: str, add_ons: Iterable[str], entry: Document) -> Iterator[str]:
    """A sentence for each add-on, in which its parameters have the names that they have in this model."""
    for add_on in (ADD_ONS[name] for name in add_ons):
        text = add_on.description
        for parameter in add_on.domains:
            if PREFIX + parameter in entry["sampling"]:
                text = text.replace(parameter, PREFIX + parameter)
        yield f"In {subject}, {text}."


def other_add_ons(name: str, planned: Document, generator: Document) -> tuple[list[str], Document]:
    """The sentences on the add-ons that a truth gives a model, and the sampling priors that they bring."""
    had = () if "use" in generator else planned.get("with", ())
    new = [add_on for add_on in generator.get("with", ()) if add_on not in had]
    brought = {parameter: prior for add_on in new for parameter, prior in ADD_ONS[add_on].sampling.items()}
    return list(_extended(f"the people simulated as {name}", new, generator)), {} if "use" in generator else brought


def fitted(scenario: Document) -> list[str]:
    """The models that any goal fits."""
    names = list(scenario["models"])
    used = {name for goal in read_goals(scenario).values() for name in goal.fitted_models(names)}
    return [name for name in names if name in used]


def _simulating(scenario: Document, model: str) -> list[Goal]:
    return [goal for goal in read_goals(scenario).values() if model in goal.simulated_models(list(scenario["models"]))]


def changes(scenario: Document, model: str) -> list[Document]:
    """For each population that is drawn from a model, the priors that its goal or group puts in place."""
    return [written(priors) for goal in _simulating(scenario, model) for priors in goal.populations()]


def still_used(priors: Document, changed: list[Document]) -> Document:
    """The priors that at least one of these populations keeps."""
    return {name: spec for name, spec in priors.items() if any(name not in each for each in changed)}


def settled(result: EvaluationRecord) -> dict[str, Document]:
    """What a run stored about each model."""
    return {name: model.stored() for name, model in next(iter(result.descriptions.values())).models.items()}


def wordings(result: EvaluationRecord) -> dict[str, Wording]:
    """Each model's, for a run or an evaluation."""
    descriptions = list(result.descriptions.values())
    losses = frozenset(about.losses for about in descriptions)
    stored = settled(result)
    models = result.scenario["models"]
    return {name: Wording.of(entry, stored.get(name, {}), losses) for name, entry in models.items()}


def named(name: str, entry: Document, stock_learner: str | None = None) -> str:
    """A model's name, with what it is. A user's file, such as a pilot's, may only give priors to a stock learner."""
    found = stock(entry["use"])
    if found is None:
        file = entry["use"].rpartition("/")[2].removeprefix("python:")
        learner = f"bayesdesign's learner {stock_learner}, as " if stock_learner else ""
        return f"{name} ({learner}defined in {file})"
    description = found.description if found.layers[1:] else ""
    if description.startswith(("Delta", "No ")):
        description = description[0].lower() + description[1:]
    return f"{name} ({description})" if description else name


def _varied(name: str, entry: Document) -> Iterator[str]:
    for parameter, conditions in (entry.get("vary") or {}).items():
        each = listed(f"{parameter}_{condition} in {condition}" for condition in conditions)
        yield f"In {name}, {parameter} had a value of its own in each condition: {each}."


def introduced(entries: Document, stored: Mapping[str, Document]) -> list[str]:
    """What the models are, how they respond, what extends them, and what varies by condition."""
    verb = "The model was" if len(entries) == 1 else "The models were"
    names = [named(name, entry, stored.get(name, {}).get("stock_learner")) for name, entry in entries.items()]
    sentences = [f"{verb} {listed(names)}."]
    users: dict[str, list[str]] = {}
    for name, entry in entries.items():
        text = _response(entry["response"], stored.get(name, {}).get("response_description"))
        users.setdefault(text, []).append(name)
    for text, names in users.items():
        sentences.append(text if len(users) == 1 else f"For {listed(names)}: {text}")
    for name, entry in entries.items():
        sentences += [*_extended(name, entry.get("with", ()), entry), *_varied(name, entry)]
    return sentences


def correlations(entry: Document, changed: list[Document]) -> list[str]:
    """The correlations between parameters that both vary in some population."""
    populations = [entry["sampling"] | each for each in changed]
    fixed = [{name for name, prior in each.items() if not isinstance(prior, dict)} for each in populations]
    pairs = correlation_phrases(entry.get("correlations") or {}, fixed)
    return [f"On the normal scale, the correlation was {listed(pairs)}."] if pairs else []


def _keeps_correlations(scenario: Document, model: str) -> bool:
    """Whether anyone is drawn with the model's own, and not with their group's."""
    by_goal = (goal.group_settings().values() for goal in _simulating(scenario, model))
    return any(not groups or any(group.correlations is None for group in groups) for groups in by_goal)


def used(scenario: Document) -> Document:
    """The entries of the models that were simulated or fitted."""
    names = fitted(scenario)
    return {name: entry for name, entry in scenario["models"].items() if name in names or changes(scenario, name)}


def drawn(scenario: Document, words: dict[str, Wording]) -> list[str]:
    """The models' own priors that someone was drawn from."""
    sentences = []
    for name, entry in scenario["models"].items():
        changed = changes(scenario, name)
        if kept := still_used(entry["sampling"], changed):
            unless = ", unless stated otherwise below" if any(kept.keys() & each.keys() for each in changed) else ""
            sentences.append(f"Among people simulated from {name}{unless}, {words[name].drawn(kept)}.")
        if changed:
            sentences += own_non_learners(f"Among people simulated from {name}", entry.get("non_learners"))
        if _keeps_correlations(scenario, name):
            sentences += correlations(entry, changed)
    return sentences
