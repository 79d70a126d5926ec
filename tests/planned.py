"""Scenarios with a study and its hypotheses."""

from tests.helpers import normal, one_model


def with_noise(sd):
    return one_model(
        "rw",
        {"notation": "6A+/6A-"},
        sampling={"alpha": normal(0.5, 0.08), "sd": sd},
        fitting={"w0": 0, "intercept": 0, "slope": 1},
    )


CLEAR = with_noise(0.004)  # fits are near perfect


def groups_of(**sizes):
    return {"groups": {name: {"participants": size} for name, size in sizes.items()}}


def hypothesis(effect, **settings):
    return {"type": "hypothesis", "parameter": "alpha", "effect": effect, "test": "separate"} | settings


def planned(study, rest=CLEAR, **goals):
    return rest | {"study": study, "goals": goals}
