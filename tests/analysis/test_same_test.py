"""A plan's simulated study, written to a file and given to `fit`, gets the plan's own statistic and decision."""

import numpy as np
import pandas as pd
import pytest

import bayesdesign as bd
from bayesdesign.goals.base.goal import Goal
from bayesdesign.model.draws import seed_for
from bayesdesign.model.table import data_columns
from bayesdesign.scenario.goals import GOALS
from bayesdesign.simulation.people import CohortSimulator
from tests.helpers import SINGLE_CUES, normal, one_model, save, setup_of

STUDIES = 2
TASK = {"reversal": {"trials": 60, "reverse_every": 15, "reward_probability": 0.8}}
CHOICES = one_model("rw_softmax", TASK, sampling={"alpha": normal(0.4, 0.12), "beta": normal(5, 1.5)})
CONDITIONING = one_model("rw", SINGLE_CUES, sampling={"alpha": normal(0.3, 0.1)})
A_OVER_B = {"plus": {"cue": "A"}, "minus": {"cue": "B"}}
LOSSY = {"dropout": 0.15, "non_learners": 0.2, "missed": 0.05}
SCREENED_CHOICES = CHOICES | {"measurement": LOSSY | {"exclude": {"of": "correct", "above": 0.52}}}
SCREENED_CONDITIONING = CONDITIONING | {"measurement": LOSSY | {"exclude": A_OVER_B | {"above": -0.05}}}

GROUPS = {"fast": {"participants": 12, "sampling": {"alpha": normal(0.6, 0.1)}}, "slow": {"participants": 12}}
GUESSING = {"fast": {"participants": 14, "non_learners": 0.5}, "slow": {"participants": 10}}
DIFFERENCE = {"type": "group_difference", "parameter": "alpha", "groups": GROUPS}
PAIRED = DIFFERENCE | {"paired": {"correlation": 0.5}}
TRAIT = {"type": "external_correlation", "parameter": "alpha", "participants": 20, "correlation": 0.7}
MEAN = {"type": "mean_effect", "parameter": "alpha", "participants": 12, "against": 0.3}
CONTRAST = {"type": "response_contrast", "plus": {"cue": "A", "stage": 1}, "minus": {"cue": "B", "stage": 1}}
SEPARATE, RANKS = {"test": "separate"}, {"test": "separate", "ranks": True}

CASES = {
    "groups": (CHOICES, DIFFERENCE),
    "groups, screened": (SCREENED_CHOICES, DIFFERENCE),
    "groups, conditioning": (SCREENED_CONDITIONING, DIFFERENCE),
    "groups, separate": (SCREENED_CHOICES, DIFFERENCE | SEPARATE),
    "groups, ranks": (SCREENED_CHOICES, DIFFERENCE | RANKS),
    "groups, the wrong side": (CHOICES, DIFFERENCE | {"alternative": "less"}),
    "groups, another level": (CHOICES, DIFFERENCE | {"parameter": "log(beta)", "level": 0.45}),
    "groups, non-learners": (CHOICES, DIFFERENCE | {"parameter": "non_learners", "groups": GUESSING}),
    "paired": (SCREENED_CHOICES, PAIRED),
    "paired, separate": (SCREENED_CHOICES, PAIRED | SEPARATE | {"alternative": "greater"}),
    "paired, ranks": (CHOICES, PAIRED | RANKS),
    "trait": (SCREENED_CHOICES, TRAIT | {"also": {"non_learners": 0.3}}),
    "trait, separate": (SCREENED_CHOICES, TRAIT | SEPARATE | {"covariate": "trait"}),
    "trait, ranks": (CHOICES, TRAIT | RANKS),
    "mean": (SCREENED_CHOICES, MEAN),
    "mean, separate": (CHOICES, MEAN | SEPARATE | {"level": 0.2}),
    "mean, ranks": (SCREENED_CHOICES, MEAN | RANKS),
    "responses": (SCREENED_CONDITIONING, CONTRAST | {"participants": 12, "against": 0.1, "alternative": "greater"}),
    "responses, groups": (SCREENED_CONDITIONING, CONTRAST | {"groups": GROUPS}),
}


def test_every_goal_with_a_test_has_a_case():
    testing = {name for name, goal in GOALS.items() if goal.hypothesis is not Goal.hypothesis}
    assert {goal["type"] for _, goal in CASES.values()} == testing


def planned(scenario, monkeypatch):
    """The plan's result, and the evaluator that gave it."""
    kind, made = GOALS[scenario["goals"]["g"]["type"]], []
    evaluator = kind.evaluator
    with monkeypatch.context() as patch:
        patch.setattr(kind, "evaluator", lambda *given: made.append(evaluator(*given)) or made[-1])
        return bd.evaluate(scenario, workers=1).designs["d"]["g"], made[-1]


def lab_file(scenario, evaluator, study):
    """One of the plan's studies as a lab has it: without those who dropped out, but with those whom it will exclude."""
    setup, goal = setup_of(scenario), scenario["goals"]["g"]
    schedule, tables = setup.schedule(setup.scenario.designs["d"]), []
    for name, (cohort, size) in zip(goal.get("groups", [""]), evaluator.study.cells, strict=True):
        part = CohortSimulator.of(setup, schedule, cohort, seed_for(setup.scenario.seed, "report"))(study * size, size)
        ids = np.array([f"{'p' if 'paired' in goal else name}{i}" for i in range(size)])
        came = part.stayed | part.excluded
        table = pd.DataFrame(data_columns(schedule.task, part.trials[came], tuple(ids[came].tolist()), ()))
        table.loc[~part.trials.scored[came].ravel(), "choice" if schedule.task.options else "response"] = np.nan
        if name:
            table["session" if "paired" in goal else "group"] = name
        if "correlation" in goal:
            ((_, (measure,)),) = evaluator.study.covariates
            trait = 50 + 10 * measure(part.start, [part.truth], part.non_learner)
            table["trait"] = table["participant"].map(dict(zip(ids, trait)))
        tables.append(table)
    return save(f"study{study}.csv", pd.concat(tables).to_csv(index=False))


@pytest.mark.parametrize("case", CASES)
def test_the_statistic_and_the_decision_are_the_plans(case, monkeypatch):
    scenario, goal = CASES[case]
    data = {"columns": {"session": "session"}} if "paired" in goal else {}
    data |= {"covariates": ["trait"]} if "correlation" in goal else {}
    scenario = scenario | {"goals": {"g": goal}, "simulations": STUDIES, "analysis": {"check_fit": False}, "data": data}
    plan, evaluator = planned(scenario, monkeypatch)
    files = [lab_file(scenario, evaluator, study) for study in range(STUDIES)]
    found = [bd.fit(scenario, file, workers=1)["hypotheses"]["g"] for file in files]

    assert [each.get("problem") for each in found] == [None] * STUDIES
    statistics = np.array([each["t"] for each in found])
    if plan["statistic"]["name"] == "r":
        statistics /= np.sqrt(statistics**2 + [each["df"] for each in found])
    assert statistics == pytest.approx(plan["_samples"], rel=1e-4, abs=1e-4)  # which has five digits
    assert sum(each["decision"] == "effect" for each in found) == plan["successes"]
