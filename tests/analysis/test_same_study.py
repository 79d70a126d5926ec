"""A plan's simulated study, written to a file and given to `fit`, gets the plan's own statistics and decisions."""

import numpy as np
import pandas as pd
import pytest

import bayesdesign as bd
from bayesdesign.analysis.rules import DECISIONS
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.engine.workers import open_workers
from bayesdesign.goals.base.study_analysis import by_test
from bayesdesign.model.table import data_columns
from bayesdesign.simulation.challenge import challenged_studies
from bayesdesign.simulation.people import CohortSimulator
from tests.helpers import normal, one_model, save, setup_of

TASK = {"reversal": {"trials": 80, "reverse_every": 20, "reward_probability": 0.8}}
STUDY = {
    "groups": {"controls": {"participants": 16}, "anxious": {"participants": 16}, "depressed": {"participants": 16}},
    "sessions": ["placebo", "drug"],
    "stability": 0.6,
    "covariates": {"age": {"beta": -0.5}},
    "effects": [
        {"parameter": "alpha", "group": "anxious", "d": 2.5},
        {"parameter": "alpha", "position": 2, "d": 0.5},
    ],
    "looks": 2,
    "spending": "pocock",
}
ANXIOUS = {"parameter": "alpha", "effect": "anxious - controls"}
HYPOTHESES = {
    "contrast": ANXIOUS | {"alternative": "greater"},
    "interaction": {"parameter": "alpha", "effect": "group:session"},
    "equivalence": {"parameter": "beta", "effect": "drug - placebo", "equivalence": {"d": 1.2}},
    "evidence": ANXIOUS | {"bayes_factor": 3},
    "precision": {"parameter": "beta", "effect": "age", "precision": {"by": 1.0}},
    "separate": ANXIOUS | {"test": "separate"},
    "accuracy": {"responses": {"of": "correct"}, "effect": "drug - placebo"},
}
SCENARIO = one_model("rw_softmax", TASK, sampling={"alpha": normal(0.35, 0.1), "beta": normal(5, 1.5)}) | {
    "measurement": {"dropout": 0.1, "non_learners": 0.05, "exclude": {"of": "correct", "above": 0.5}},
    "analysis": {"check_fit": False, "test": "separate"},
    "study": STUDY,
    "goals": {name: {"type": "hypothesis", **goal} for name, goal in HYPOTHESES.items()},
}


@pytest.fixture(scope="module")
def simulated():
    """The plan's analysis, one study's people, their task, and what the plan finds in them."""
    setup = setup_of(SCENARIO)
    schedule = setup.schedule(setup.scenario.designs["d"])
    analysis = setup.evaluators(schedule.task, ["contrast"], 1, 1)["contrast"].studies(True)[0].analysis
    parts = [CohortSimulator.of(setup, schedule, cohort, 1)(0, size) for cohort, size in analysis.study.cells]
    return analysis, parts, schedule.task, by_test(analysis.tests, [analysis(parts).statistics])


def lab_file(study, parts, task, recruited):
    """Without those who dropped out, with those who will be excluded, and with sessions in the order that they ran."""
    everyone, tables = study.everyone(parts), []
    came = study.by_session([part.stayed | part.excluded for part in parts]).all(axis=1) & study.recruited(recruited)
    first_sessions = np.repeat(study.first_sessions, study.sizes)
    for person in np.flatnonzero(came)[::-1]:
        for session in np.roll(study.sessions, -first_sessions[person]):
            trials = everyone.sessions[session][[person]]
            table = pd.DataFrame(data_columns(task, trials, (f"p{person}",)))
            age = 40 + 10 * everyone.covariates["age"][person]
            correct = trials.columns["correct"][0]
            tables.append(table.assign(group=everyone.groups[person], session=session, age=age, correct=correct))
    return save("study.csv", pd.concat(tables).to_csv(index=False))


@pytest.mark.parametrize("look", [0, 1])
def test_the_statistics_and_the_decisions_are_the_plans(simulated, look):
    analysis, parts, task, planned = simulated
    result = bd.fit(SCENARIO, lab_file(analysis.study, parts, task, analysis.look_sizes[look]), workers=1)
    assert result["stopping"]["look"] == look + 1

    only_now = np.where(np.arange(2)[:, None] == look, 1, np.nan)  # since fit does not know of earlier looks
    decided = analysis.sequential.decide(
        [Statistics(*(only_now * array for array in own[:4]), own.terms, only_now * own.spread) for own in planned]
    )
    for k, (name, own) in enumerate(zip(HYPOTHESES, planned)):
        found = result["hypotheses"][name]
        numbers = [found["estimate"], found.get("t", found.get("f")), found["df"], found["p_adjusted"]]
        expected = [own.estimate, own.statistic, own.df, decided.p_adjusted[k]]
        assert np.array(numbers, float) == pytest.approx(np.array(expected)[:, look, 0], 1e-3, 1e-4, nan_ok=True), name
        assert found["decision"] == DECISIONS[decided.decisions[k, look, 0]], name
        assert found["settled"] == decided.settled[k, look, 0], name
    evidence = analysis.sequential.hypotheses[3].rule.log_factor(planned[3])[look, 0]
    assert np.log(result["hypotheses"]["evidence"]["bayes_factor"]) == pytest.approx(evidence, abs=1e-2)
    assert result["stopping"]["stop"] == (decided.last_look[0] == look)
    claimed = {each["planned"]: each["claimed"] for each in result["effects"] if "planned" in each}
    assert claimed == {name: result["hypotheses"][name]["decision"] == "effect" for name in list(HYPOTHESES)[:-1]}
    assert any(claimed.values()) and not all(claimed.values())
    assert [each["test"] for each in result["hypotheses"].values()] == ["hierarchical"] * 5 + ["separate"] * 2


def test_the_challenge_adopts_and_decides_as_in_the_plan():
    """The people persevere, which the fitted model leaves out."""
    habit = {"with": ["kernel"], "fitting": {"beta_kernel": 0, "alpha_kernel": 1}}
    groups = {"controls": {"participants": 20}, "anxious": {"participants": 20, "sampling": {"beta_kernel": 3}}}
    sampling = {"alpha": normal(0.35, 0.05), "beta": normal(5, 1), "beta_kernel": 0, "alpha_kernel": 0.3}
    scenario = one_model("rw_softmax", TASK, sampling=sampling, **habit) | {
        "study": {"groups": groups, "covariates": {"age": {"beta": -0.8}}},
        "goals": {
            "group": {"type": "hypothesis", **ANXIOUS},
            "age": {"type": "hypothesis", "parameter": "beta", "effect": "age"},
        },
        "analysis": {"test": "separate"},
    }
    setup = setup_of(scenario)
    schedule = setup.schedule(setup.scenario.designs["d"])
    tests = setup.evaluators(schedule.task, ["group"], 1, 1)["group"].challenged_tests
    with open_workers(1, None, print) as workers:
        (planned,) = challenged_studies(setup, schedule, tests, 1, 1, workers)
    data = tests.study.data([CohortSimulator.of(setup, schedule, each, 1)(0, size) for each, size in tests.study.cells])
    (trials,) = data.sessions.values()
    table = pd.DataFrame(data_columns(schedule.task, trials, tuple(f"p{k}" for k in range(40))))
    table = table.assign(group=np.repeat(data.groups, 80), age=np.repeat(data.covariates["age"], 80))
    fit = bd.fit(scenario, save("study.csv", table.to_csv(index=False)), workers=1).record

    (challenge,) = fit.challenge.values()
    adopted = [each.extension for each in challenge.tried if each.adopted]
    assert adopted == [each.noun for each in planned.adopted] == ["perseveration"]
    for k, found in enumerate(fit.hypotheses.values()):
        for own, decided in ((found, planned.before), (found.challenged, planned.after)):
            assert own.decision == DECISIONS[decided.decisions[k, -1, 0]]
            assert own.p_adjusted == pytest.approx(decided.p_adjusted[k, -1, 0], rel=1e-2)
