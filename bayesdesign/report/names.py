"""The names that psychologists use for stock models and their parameters."""

from functools import cache
from pathlib import Path

from bayesdesign.designs.design import STOCK_TASKS
from bayesdesign.files.inputs import Inputs
from bayesdesign.files.models import FoundModel, find_model, stock_models
from bayesdesign.model.add_ons import ADD_ONS
from bayesdesign.simulation.context import Document
from bayesdesign.simulation.description import Description
from bayesdesign.words import listed

_OF_LEARNERS = {
    "alpha": "learning rate",
    "alpha_pos": "learning rate for positive prediction errors",
    "alpha_neg": "learning rate for negative prediction errors",
    "alpha_acquisition": "acquisition rate",
    "alpha_extinction": "extinction rate",
    "alpha_unchosen": "learning rate for unchosen options",
    "alpha0": "initial associability",
    "go_bias": "go bias",
    "pavlovian": "Pavlovian bias",
    "weight": "model-based weight",
    "reliance": "reliance on working memory",
    "capacity": "working-memory capacity",
    "reversal": "expected reversal rate",
    "bonus": "uncertainty bonus",
    "hazard": "subjective hazard rate",
}
_TASKS = {"reversal": "reversal-learning", "go_no_go": "go/no-go", "iowa": "Iowa gambling"}
_OF_RESPONSES = {
    "softmax": {"beta": "inverse temperature"},
    "softmax_lapse": {"beta": "inverse temperature", "lapse": "lapse rate"},
    "diffusion": {"boundary": "boundary separation", "non_decision": "non-decision time"},
    "gaussian": {"sd": "response noise"},
}
_OF_ADD_ONS = {
    "forgetting": {"forgetting": "forgetting rate"},
    "lapse": {"lapse": "lapse rate"},
    "contaminants": {"contaminants": "share of contaminant responses"},
    "loss_aversion": {"loss_aversion": "loss aversion"},
    "habituation": {"habituation": "habituation rate"},
}


@cache
def stock(use: str) -> FoundModel | None:
    """A stock model. A user's files are never opened for a report."""
    return find_model(use, Path(), Inputs()) if use in stock_models() else None


def parameter_name(parameter: str, entry: Document, learner: str | None) -> str:
    """As in "learning rate", given a model's entry and any stock learner. A user's parameters keep their names."""
    names = {"non_learners": "the share of non-learners"} | _OF_RESPONSES.get(entry["response"], {})
    for add_on in entry.get("with", ()):
        names |= _OF_ADD_ONS.get(add_on, {})
    return (names | (_OF_LEARNERS if learner else {})).get(parameter, parameter)


def task_name(about: Description) -> str:
    """As in "the reversal-learning task"."""
    for kind in STOCK_TASKS.keys() & about.design.keys():
        return f"the {_TASKS.get(kind, kind.replace('_', '-'))} task"
    if about.continuous:
        return "a task with a continuous response"
    return "a choice task" if about.options else "a conditioning task"


def model_name(name: str, entry: Document, learner: str | None) -> str:
    """As in "a Rescorla-Wagner model with softmax choice"."""
    habits = [ADD_ONS[add_on].noun for add_on in entry.get("with", ())]
    if (learner, entry["response"]) == ("q", "softmax"):
        return f"a Rescorla-Wagner model with {listed(['softmax choice', *habits])}"
    if learner == "rw":
        return "a Rescorla-Wagner model" + (f" with {listed(habits)}" if habits else "")
    found = stock(entry["use"])
    if found is None or not found.layers[1:]:
        return f"the model {name}"
    return f"the model {name} ({found.description.replace('Delta rule', 'Rescorla-Wagner rule')})"
