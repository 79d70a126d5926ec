"""fit finds the effects that were put into simulated data, and says what it could not test."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import bayesdesign as bd
from bayesdesign.inference.population import fit as population
from tests.helpers import PUBLIC_DATA, needs_public_data

REVERSAL = {"reversal": {"trials": 120, "reversals": 5, "reward_probability": 0.8}}
RW = {"models": {"rw": {"use": "rw_softmax"}}}
LOWER = -0.8  # the logit of the lower median learning rate; the higher one's is 0
DIFFERENCE = 0.5 - stats.norm(LOWER, 0.4).expect(special.expit, lb=-9, ub=9)  # of the means


def simulated(logit, people, seed, prefix="", **columns):
    """People's trials, and their true parameters by id."""
    sampling = {
        "alpha": {"dist": "LogitNormal", "mu": logit, "sigma": 0.4},
        "beta": {"dist": "LogNormal", "mu": 1.4, "sigma": 0.3},
    }
    scenario = {"models": {"rw": {"use": "rw_softmax", "sampling": sampling}}, "designs": {"task": REVERSAL}}
    simulation = bd.simulate(scenario, participants=people, seed=seed)
    data = simulation.data.assign(participant=prefix + simulation.data["participant"].astype(str), **columns)
    return data, simulation.parameters.set_axis(list(data["participant"].unique()))


def effect(result, parameter, label):
    (found,) = (each for each in result["effects"] if (each["parameter"], each["effect"]) == (parameter, label))
    return found


def covers(found, truth):
    low, high = found["estimate"]["interval"]
    return low < truth < high


def text(result):
    return " ".join([*result.page.answer, *result.page.reading, *result.page.notes, *result.page.methods])


@pytest.fixture(scope="module")
def groups():
    high, low = simulated(0, 30, 1, "h", group="high"), simulated(LOWER, 30, 2, "l", group="low")
    return pd.concat([high[0], low[0]], ignore_index=True), pd.concat([high[1], low[1]])


@pytest.fixture(scope="module")
def by_default(groups):
    return bd.fit(RW, groups[0])


def test_a_group_difference_is_found_where_it_is_and_reported_everywhere(by_default):
    alpha, beta = (effect(by_default, name, "high - low") for name in ("alpha", "beta"))
    assert alpha["p"] < 0.001 and covers(alpha, DIFFERENCE)
    assert beta["p"] > 0.05 and covers(beta, 0)
    assert [row["p"] for row in by_default["groups"]] == [alpha["p"], beta["p"]]
    assert alpha["claimed"] and not beta["claimed"] and alpha["p_adjusted"] == pytest.approx(3 * alpha["p"])
    assert "alpha (high - low)" in repr(by_default) and "Holm's correction" in text(by_default)
    assert "Welch" not in text(by_default)


def test_the_effects_file_has_the_effects(by_default):
    table = pd.read_csv(by_default.save("fit") / "tables" / "effects.csv")
    columns = "model parameter effect estimate estimate_low estimate_high t df p p_adjusted claimed"
    assert list(table)[:11] == columns.split() and list(table["parameter"]) == ["alpha", "beta", "non_learners"]
    for row, found in zip(table.itertuples(), by_default["effects"], strict=True):
        assert [row.estimate_low, row.estimate_high] == pytest.approx(found["estimate"]["interval"])
        assert row.p_adjusted == pytest.approx(found["p_adjusted"]) and row.claimed == found["claimed"]


def test_the_separate_test_is_welchs(groups):
    result = bd.fit(RW | {"analysis": {"test": "separate"}}, groups[0])
    high, low = (own["alpha"] for _, own in result.table.groupby("group"))
    assert result["groups"][0]["p"] == pytest.approx(stats.ttest_ind(high, low, equal_var=False).pvalue)
    assert effect(result, "alpha", "high - low")["p"] == result["groups"][0]["p"] and "Welch" in text(result)


def test_fast_pooling_keeps_the_difference_and_lessens_the_error(groups, by_default):
    data, truth = groups
    result = bd.fit(RW | {"analysis": {"pooling": "hierarchical"}}, data)
    means, true = result["groups"][0]["means"], truth["alpha"].to_numpy()
    drawn = true[:30].mean() - true[30:].mean()
    assert means["high"]["value"] - means["low"]["value"] == pytest.approx(drawn, abs=0.04)
    assert np.std(result.table["alpha"] - true) < np.std(by_default.table["alpha"] - true)
    low, high = np.array([fit["posterior"]["alpha"]["interval"] for fit in result["fits"]]).T
    assert np.mean((low < true) & (true < high)) > 0.85
    medians = result.tables["groups"].set_index(["parameter", "group"])
    assert medians["median_low"]["alpha", "high"] < 0.5 < medians["median_high"]["alpha", "high"]
    assert "PyMC" not in text(result)


def test_a_covariate_is_found_and_those_without_it_are_counted(tmp_path):
    data, truth = simulated(0, 60, 3)
    trait = 50 + 25 * special.logit(truth["alpha"])
    trait.iloc[:2] = np.nan, -99
    trait.rename("trait").to_csv(tmp_path / "people.csv", index_label="participant")
    spec = {"covariates": ["trait"], "groups": {"file": tmp_path / "people.csv"}, "missing": {"covariates": [-99]}}
    result = bd.fit(RW | {"data": spec}, data)
    half = special.logit(truth["alpha"].iloc[2:]).std() / 2
    assert covers(effect(result, "alpha", "per SD of trait"), special.expit(half) - special.expit(-half))
    assert effect(result, "alpha", "per SD of trait")["p"] < 0.01 and covers(
        effect(result, "beta", "per SD of trait"), 0
    )
    assert result["models"]["rw"]["hierarchy"]["left_out"] == {"a missing covariate": ["1", "2"]}
    assert "2 people with a missing covariate" in text(result)


def test_a_covariate_that_only_follows_the_group_gets_none_of_its_effect(groups):
    data, truth = groups
    age = pd.Series(np.repeat([30, 42], 30) + 5 * np.random.default_rng(0).normal(size=60), truth.index)
    result = bd.fit(RW | {"data": {"covariates": ["age"]}}, data.assign(age=data["participant"].map(age)))
    assert covers(effect(result, "alpha", "per SD of age"), 0) and covers(
        effect(result, "alpha", "high - low"), DIFFERENCE
    )
    assert "of the variance of age" in text(result)


def test_covariates_that_say_nothing_new_are_left_out(groups, by_default):
    data = groups[0].assign(site=1, dose=(groups[0]["group"] == "low") * 5, empty=np.nan)
    result = bd.fit(RW | {"data": {"covariates": ["site", "dose", "empty"]}}, data)
    assert result["effects"] == by_default["effects"]
    assert "site is neither tested nor adjusted for, since it does not vary" in text(result)
    assert "dose is neither tested nor adjusted for, since it cannot be told apart" in text(result)


@pytest.mark.parametrize(
    ("values", "message"),
    [({"age": "old"}, "is not a number"), ({"age": np.arange(7200)}, "h1 has both 0 and 1"), ({}, "data.covariates")],
)
def test_a_bad_covariate_is_refused(groups, values, message):
    with pytest.raises(bd.InputError, match=message):
        bd.fit(RW | {"data": {"covariates": ["age"]}}, groups[0].assign(**values))


@pytest.mark.parametrize("size", [1, 2])
def test_a_tiny_group_is_not_tested_and_spoils_nothing(groups, size):
    result = bd.fit(RW, groups[0], simulated(0, size, 4, "t", group="tiny")[0])
    assert covers(effect(result, "alpha", "high - low"), DIFFERENCE)
    untested = effect(result, "alpha", "high - tiny")
    assert untested["estimate"]["value"] is None and "p" not in untested and "a test needs 3" in text(result)


def test_sessions_are_paired_and_a_missed_one_loses_nobody():
    before, after = simulated(0, 30, 5, visit="pre")[0], simulated(LOWER, 26, 6, visit="post")[0]
    scenario = RW | {"data": {"columns": {"session": "visit"}}}
    result = bd.fit(scenario, pd.concat([before, after]))
    found = effect(result, "alpha", "session pre - post")
    assert found["p"] < 0.01 and covers(found, DIFFERENCE) and covers(effect(result, "beta", "session pre - post"), 0)
    hierarchy = result["models"]["rw"]["hierarchy"]
    assert hierarchy["people"] == 30 and hierarchy["sessions"] == {"pre": 30, "post": 26}
    assert "Resets: 26" in text(result) and bd.fit(scenario, before, after)["effects"] == result["effects"]


def test_parameters_that_vary_by_condition_are_contrasted():
    first, second = simulated(0, 30, 7, condition="a")[0], simulated(LOWER, 30, 8, condition="b")[0]
    data = pd.concat([first, second]).drop(columns="trial", errors="ignore")
    scenario = {"models": {"rw": {"use": "rw_softmax", "vary": {"alpha": ["a", "b"]}}}, "data": {"reset": "condition"}}
    found, of_beta = bd.fit(scenario, data)["effects"]
    assert found["parameter"] == "alpha_a - alpha_b" and found["p"] < 0.01 and covers(found, DIFFERENCE)
    # Each condition has its own draw of beta too, from the same population, which the challenge finds.
    assert of_beta["parameter"] == "beta_a - beta_b" and covers(of_beta, 0) and not of_beta["claimed"]


@pytest.mark.parametrize("pools", ["none", "hierarchical"])
def test_a_failed_fit_gives_no_result(groups, monkeypatch, pools):
    monkeypatch.setattr(population, "MOST_ROUNDS", 1)
    result = bd.fit(RW | {"analysis": {"pooling": pools}}, groups[0])
    assert [each["estimate"]["value"] for each in result["effects"]] == [None] * 3
    assert not any("p" in each for each in [*result["effects"], *result["groups"]])
    assert "The hierarchical fit of rw failed" in repr(result) and "could not be drawn" not in result.report()
    assert result["models"]["rw"]["fits"]["failed"] == (60 if pools == "hierarchical" else 0)


@needs_public_data
def test_fitzgeralds_age_groups_differ_in_beta_and_not_in_alpha():
    folder = PUBLIC_DATA / "fitzgerald2017"
    spec = {
        "file_name": "{id}_task-reversal_events.tsv",
        "columns": {"choice": "condchosen"},
        "codes": {"choice": {1: 0, 2: 1}},
        "missed": {"column": "chose_old", "values": ["NaN"]},
        "groups": {"file": folder / "participants_groups.tsv", "participant": "participant_id"},
    }
    result = bd.fit(RW | {"data": spec}, folder)
    p = {row["parameter"]: row["p"] for row in result["groups"]}
    assert p["beta"] < 0.01 and p["alpha"] > 0.05
    assert covers(effect(result, "beta", "young - old"), 4.0 - 2.4)  # the medians of independent grid fits


@pytest.mark.slow
def test_pymc_keeps_the_effects_and_agrees_with_the_fast_fit(groups):
    """The models differ: PyMC's has the logit link, one covariance for all groups, and no non-learners."""
    data, truth = groups
    trait = pd.Series(np.log(truth["beta"]) + 0.2 * np.random.default_rng(0).normal(size=60), truth.index)
    analysis = {"method": "pymc", "pooling": "hierarchical", "chains": 2, "draws": 600, "tune": 400}
    scenario = RW | {"analysis": analysis, "data": {"covariates": ["trait"]}}
    result = bd.fit(scenario, data.assign(trait=data["participant"].map(trait)))
    means = result["groups"][0]["means"]
    assert means["high"]["value"] - means["low"]["value"] == pytest.approx(DIFFERENCE, abs=0.04)
    sampled = [each for each in result["effects"] if "posterior" in each]
    assert [each["parameter"] for each in sampled] == ["alpha", "alpha", "beta", "beta"]
    for found in sampled:
        fast, exact = found["estimate"], found["posterior"]
        width = np.ptp(exact["interval"])
        assert fast["value"] == pytest.approx(exact["value"], abs=width / 4)  # one posterior SD
        assert np.ptp(fast["interval"]) == pytest.approx(width, rel=0.3)


@pytest.mark.slow
def test_intervals_cover_the_true_difference_in_small_groups():
    covered = []
    for study in range(100):
        high, low = (
            simulated(0, 12, 2 * study, "h", group="high"),
            simulated(LOWER, 12, 2 * study + 1, "l", group="low"),
        )
        result = bd.fit(RW, high[0], low[0])
        covered += [
            covers(effect(result, "alpha", "high - low"), DIFFERENCE),
            covers(effect(result, "beta", "high - low"), 0),
        ]
    assert 0.91 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize(
    ("use", "learns"), [("biased_guess", False), ("choice_kernel", False), ("win_stay_lose_shift", True)]
)
def test_non_learners_are_counted_and_compared_only_under_a_model_that_learns_from_outcomes(use, learns):
    data = pd.concat([simulated(0, 4, seed, group, group=group)[0] for seed, group in enumerate("ab")])
    result = bd.fit({"models": {"m": {"use": use}}, "analysis": {"check_fit": False}}, data)
    parameters = [each["parameter"] for each in result["effects"]]
    assert parameters and ("non_learners" in parameters) is learns
    assert ("non_learners" in result.tables) is ("non_learner" in result.table) is learns
    assert ("show no learning" in result.answer) is learns
