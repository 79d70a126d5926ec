"""fit runs the goals' tests first and as they are stated, and claims anything else only after Holm's correction."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesdesign as bd
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.rules import holm
from bayesdesign.fitting.exploratory import effects_on, unplanned
from tests.examples import HOSTILE
from tests.studies import choice_table, choosing
from tests.textbook.simulators import beta_distributed

RW = {"models": {"rw": {"use": "rw_softmax"}}, "analysis": {"check_fit": False, "calibrate": False}}
MEAN = {"type": "mean_effect", "parameter": "alpha", "against": 0.2, "participants": 20}
TRAIT = {"type": "external_correlation", "parameter": "alpha", "correlation": 0.3, "participants": 20}


def difference(*names, **settings):
    groups = {name: {"participants": 15} for name in names}
    return {"type": "group_difference", "parameter": "alpha", "groups": groups, **settings}


def fit(data, scenario=RW, **goals):
    task = {"reversal": {"trials": 140, "reverse_every": 20, "reward_probability": 0.8}}
    return bd.fit(scenario | {"designs": {"task": task}, "goals": goals}, data, workers=1)


@pytest.fixture(scope="module")
def data():
    random, means = np.random.default_rng(0), {"Fast": 0.6, "Slow": 0.3, "Other": 0.3}
    trials = {name: choosing(random, beta_distributed(random, mean, 0.1, 15)) for name, mean in means.items()}
    return pd.concat([choice_table(own, name, group=name) for name, own in trials.items()], ignore_index=True)


@pytest.fixture(scope="module")
def result(data):
    return fit(data, slower=difference("slow", "FAST", alternative="less", level=0.01), above=MEAN)


def test_planned_tests_come_first_and_uncorrected_whatever_the_letter_case(result):
    slower, above, *explored = result["effects"]
    assert [(each["planned"], each["effect"]) for each in (slower, above)] == [
        ("slower", "Slow - Fast"),
        ("above", "against 0.2"),
    ]
    assert slower["p_adjusted"] == slower["p"] == pytest.approx(stats.t.cdf(slower["t"], slower["df"]))
    assert slower["estimate"]["interval"][0] is None and -0.3 < slower["estimate"]["interval"][1] < 0
    assert above["estimate"]["interval"][0] < 0.4 < above["estimate"]["interval"][1]
    assert [each["decision"] for each in result["hypotheses"].values()] == ["effect", "effect"]
    assert result.answer.index("planned test slower") < result.answer.index("exploratory")
    assert not any("planned" in each for each in explored) and "could not be drawn" not in result.report()


def test_all_else_is_one_family_with_an_omnibus_test(result):
    explored = result["effects"][2:]
    of_alpha = {each["effect"]: each for each in explored if each["parameter"] == "alpha"}
    assert list(of_alpha) == ["any group", "Fast - Other", "Slow - Other"] and len(explored) == 11
    assert [each["p_adjusted"] for each in explored] == pytest.approx(holm([each["p"] for each in explored]))
    assert [each for each in explored if each["claimed"]] == [of_alpha["any group"], of_alpha["Fast - Other"]]
    omnibus = of_alpha["any group"]
    assert result["groups"][0]["p"] == omnibus["p"] == pytest.approx(stats.f.sf(omnibus["f"], 2, omnibus["df"]))


def test_an_exploratory_difference_has_the_sign_of_the_planned_one(data):
    two = data[data["group"] != "Other"]
    scenario = RW | {"models": RW["models"] | {"other": {"use": "rw_softmax"}}}
    result = fit(two, scenario, slower=difference("slow", "fast", model="rw"))
    assert {each["effect"] for each in result["effects"]} == {"Slow - Fast"}
    of_alpha = [each["estimate"]["value"] for each in result["effects"] if each["parameter"] == "alpha"]
    assert of_alpha == pytest.approx([0.3 - 0.6] * 2, abs=0.12)
    assert all(list(row["means"]) == ["Slow", "Fast"] for row in result["groups"])


def test_sessions_and_conditions_are_subtracted_as_planned_too():
    explored = effects_on([("beta",), ("alpha_a", "alpha_b")], {"all": 20}, sessions=["drug", "placebo"])
    planned = [Effect(("alpha_b-alpha_a",)), Effect(("other",), sessions=("placebo", "drug"))]
    assert unplanned(explored, planned, answered=planned[:1]) == [
        Effect(("beta",), sessions=("placebo", "drug")),
        Effect(("alpha_b", "alpha_a"), sessions=("placebo", "drug")),
    ]


@pytest.mark.parametrize(
    ("analysis", "test", "how"),
    [
        ({}, "hierarchical", "the fast hierarchical fit for the tests, and by maximum likelihood for each person's"),
        ({"test": "separate"}, "separate", "maximum likelihood."),
        ({"test": "separate"}, "hierarchical", "the fast hierarchical fit for some tests, and by maximum likelihood"),
        ({"pooling": "hierarchical"}, "separate", "maximum likelihood for some tests, and by the fast hierarchical"),
    ],
)
def test_the_answer_names_the_method_behind_the_tests(data, analysis, test, how):
    scenario = RW | {"analysis": RW["analysis"] | analysis}
    result = fit(data[data["group"] != "Other"], scenario, slower=difference("slow", "fast", test=test))
    assert f"fitted to 30 people by {how}" in result.answer


def test_a_group_outside_the_plan_does_not_move_its_test(data, result):
    alone = fit(data[data["group"] != "Other"], slower=difference("slow", "FAST", alternative="less", level=0.01))
    assert alone["hypotheses"]["slower"]["t"] == pytest.approx(result["hypotheses"]["slower"]["t"])


def test_a_test_that_the_data_do_not_allow_is_reported_with_its_remedy(data):
    goals = {"a": difference("fast", "patients"), "b": difference("x", "y", paired={"correlation": 0.5}), "c": TRAIT}
    result = fit(data, **goals)
    answer = " ".join(result.answer.split())
    assert "a was not run: the data have no group for patients: theirs are Fast, Slow and Other. Give the" in answer
    assert "data.columns.session" in answer and "data.covariates" in answer
    assert [(each["p"], each["decision"]) for each in result["hypotheses"].values()] == [(None, "inconclusive")] * 3
    assert not any("planned" in each for each in result["effects"])


@pytest.mark.parametrize("test", ["hierarchical", "separate"])
def test_a_parameter_that_is_not_estimated_is_not_tested(data, test):
    scenario = RW | {"models": {"rw": {"use": "rw_softmax", "fitting": {"alpha": 0.3}}}}
    found = fit(data, scenario, g=MEAN | {"test": test}, typo=MEAN | {"parameter": "alpah", "test": test})["hypotheses"]
    assert found["g"]["p"] is None and "alpha is not estimated by rw" in found["g"]["problem"]
    assert "Did you mean 'alpha'" in found["typo"]["problem"]


def test_a_goal_must_say_which_of_several_models_it_is_about(data):
    scenario = RW | {"models": RW["models"] | {"guess": {"use": "baseline_softmax"}}}
    found = fit(data[data["group"] == "Fast"], scenario, vague=MEAN, named=MEAN | {"model": "rw"})["hypotheses"]
    assert "Add one of: rw, guess" in found["vague"]["problem"] and found["named"]["decision"] == "effect"


def test_names_stay_text(data):
    first, goal, _ = HOSTILE
    result = fit(data.replace({"group": {"Fast": first, "Slow": "everyone"}}), **{goal: difference(first, "everyone")})
    folder = result.save("fit")
    assert result["hypotheses"][goal]["decision"] == "effect"
    assert bd.load(folder)["effects"] == result["effects"] and bd.load(folder)["hypotheses"] == result["hypotheses"]
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<script>alert" not in page and "&lt;script&gt;alert" in page and "could not be drawn" not in page
    for file in (folder / "tables").glob("*.csv"):
        cells = pd.read_csv(file, header=None, dtype=str).stack().dropna()
        assert not cells.str.startswith(("=", "@")).any(), file
