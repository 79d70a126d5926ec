"""A fit checks its models against the data."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import bayesdesign as bd
from bayesdesign.fitting.checks.residuals import Residuals
from bayesdesign.model.trials import Task, Trials
from tests.artefacts import one_sample

RW = {"models": {"rw": {"use": "rw"}}}
RIVALS = {"rw": {"use": "rw"}, "hybrid": {"use": "rwph_va"}}
ACQUISITION, EXTINCTION = [(40, 1.0)], [(40, 0.75), (40, 0.0)]


def learners(people, stages, sd, half_life=np.inf, ends=(-np.inf, np.inf), carry=0.0, intercept=0.3, slope=1.0, seed=0):
    """Rescorla-Wagner learners in plain NumPy. A stage is its trials and the CS+'s rate of reinforcement."""
    random, rows = np.random.default_rng(seed), []
    trials = [(cue, rate * (cue == 0)) for length, rate in stages for cue in [0, 1] * (length // 2)]
    for person in range(people):
        alpha, value, noise = random.uniform(0.1, 0.5), np.zeros(2), random.normal()
        for t, (cue, rate) in enumerate(trials):
            noise = carry * noise + np.sqrt(1 - carry**2) * random.normal()
            response = (intercept + slope * value[cue]) * 0.5 ** (t / half_life) + sd * noise
            outcome = int(random.random() < rate)
            rows.append((person, "AB"[cue], outcome, np.clip(response, *ends)))
            value[cue] += alpha * (outcome - value[cue])
    return pd.DataFrame(rows, columns=["participant", "cue", "outcome", "response"])


def winner(data):
    return bd.fit({"models": RIVALS}, data).record.selection.winner


def habituating(people, stages, sd):
    return learners(people, stages, sd, half_life=40, ends=(0, np.inf))


def test_the_summaries_are_the_textbook_ones_over_the_scored_trials():
    random = np.random.default_rng(0)
    kinds, responses = random.integers(2, size=(1, 60)), random.normal(np.linspace(1, 0, 60))[None]
    scored, nothing = random.random((1, 60)) < 0.7, np.zeros((1, 60))
    trials = Trials(kinds, nothing, responses, scored, scored, nothing, nothing)
    residuals = Residuals.of(Task(("A", "B"), ((0,), (1,))), trials, np.where(scored, responses, np.nan), nothing)
    values, time = responses[scored] / np.sqrt(np.mean(responses[scored] ** 2)), np.flatnonzero(scored)
    assert residuals.drift().values[0, 0] == pytest.approx(60 * stats.linregress(time, values).slope)
    of_b = kinds[scored] == 1
    assert residuals.drift().values[0, 2] == pytest.approx(60 * stats.linregress(time[of_b], values[of_b]).slope)
    assert residuals.autocorrelation().values[0, 0] == pytest.approx(np.mean(values[1:] * values[:-1]))
    means = pd.Series(values).groupby([kinds[scored], time // 10]).mean()
    for (kind, part), mean in means.items():
        assert residuals.curves().values[0, kind, part] == pytest.approx(mean)


def test_the_effect_of_an_outcome_is_its_coefficient_beside_each_cues_parts():
    random = np.random.default_rng(0)
    (kinds, outcomes), every = random.integers(2, size=(2, 1, 120)), np.ones((1, 120), bool)
    responses = random.normal(kinds + outcomes)
    trials = Trials(kinds, outcomes, responses, every, every, ~every, 0 * kinds)
    residuals = Residuals.of(Task(("A", "B"), ((0,), (1,))), trials, responses, 0 * responses)
    predictors = np.column_stack([outcomes[0], np.eye(12)[6 * kinds[0] + np.arange(120) // 20]])
    assert residuals.outcome().values[0, 0, 0] == pytest.approx(np.linalg.lstsq(predictors, residuals.values[0])[0][0])


def test_responses_to_the_shock_are_found_and_the_remedy_removes_them():
    data = learners(30, EXTINCTION, 0.3)
    data["response"] += 0.4 * data["outcome"]
    fit, mended = (bd.fit(RW | each, data) for each in ({}, {"measurement": {"score": "unreinforced"}}))
    assert "outcome" in fit.record.adequacy.models["rw"].misfits and "unreinforced}" in str(fit)
    assert not mended.record.adequacy.models["rw"].misfits


def test_shocks_that_are_coded_as_rewards_are_found_and_the_remedy_finds_the_learning_rate():
    data = one_sample(np.random.default_rng(0), people=20)
    data["outcome"], scenario = 1 - data["outcome"], {"models": {"rw": {"use": "rw_softmax"}}}
    fit, mended = (bd.fit(scenario | each, data) for each in ({}, {"data": {"columns": {"outcome": "-outcome"}}}))
    assert "wrong sign" in str(fit) and "wrong sign" not in str(mended)
    assert mended.table["alpha"].median() == pytest.approx(0.4, abs=0.1)


def test_a_fit_says_so_if_nobody_learns_and_gives_no_share_of_non_learners():
    random = np.random.default_rng(0)
    options = one_sample(random, people=20)
    keys = options.assign(choice=options["choice"] ^ random.integers(2, size=len(options)))
    weak, flat = (learners(20, EXTINCTION, 0.3, slope=slope) for slope in (0.3, 0))
    for model, learning, none in [("rw_softmax", options, keys), ("rw", weak, flat)]:
        with_it, without = (str(bd.fit({"models": {"m": {"use": model}}}, data)) for data in (learning, none))
        assert "no clear sign of learning" in without and "show no learning" not in without
        assert "no clear sign of learning" not in with_it and "show no learning" in with_it


def test_habituation_is_found_and_shown():
    data = habituating(30, EXTINCTION, 0.2)
    fit = bd.fit(RW, data)
    check = fit.record.adequacy.models["rw"]
    assert {"drift", "floor"} <= set(check.misfits) and check.aspects["drift"].difference < 0
    assert check.aspects["floor"].observed == pytest.approx((data.response == 0).mean())
    assert "drift down" in str(fit) and "response: scr" in str(fit)
    assert "parametric bootstrap on 30 people" in " ".join(fit.page.methods)
    assert [line.get_label() for line in fit.plot_residuals().lines[1:]] == ["A", "B"]


def test_autocorrelation_is_measured_and_is_not_taken_for_drift():
    fit = bd.fit(RW, learners(40, EXTINCTION, 0.3, carry=0.4))
    check = fit.record.adequacy.models["rw"]
    assert check.misfits == ["autocorrelation"] and "response: gaussian_ar1" in str(fit)
    assert check.aspects["autocorrelation"].difference == pytest.approx(0.4, abs=0.07)


def test_piling_at_both_ends_calls_for_ratings():
    assert "response: rating" in str(bd.fit(RW, learners(20, EXTINCTION, 0.4, ends=(0, 1))))


@pytest.mark.parametrize(
    ("response", "nuisance"),
    [("scr", {"half_life": 40, "ends": (0, np.inf)}), ("rating", {"ends": (0, 1)}), ("gaussian_ar1", {"carry": 0.4})],
)
def test_the_response_that_is_advised_leaves_no_misfit(response, nuisance):
    fit = bd.fit({"models": {"rw": {"use": "rw", "response": response}}}, learners(20, ACQUISITION, 0.3, **nuisance))
    assert fit.record.adequacy.models["rw"].misfits == []


def test_clean_data_pass_and_large_data_are_sampled():
    adequacy = bd.fit(RW, learners(260, ACQUISITION, 0.3)).record.adequacy
    assert adequacy.people == 200 and adequacy.models["rw"].misfits == []


def test_missed_trials_unequal_lengths_and_constant_people():
    data = learners(6, ACQUISITION, 0.3).iloc[:-35]
    data.loc[data.index % 7 == 0, "response"] = np.nan
    data.loc[data.participant == 0, "response"] = 0.5
    adequacy = bd.fit(RW, data).record.adequacy
    assert adequacy.people == 5 and all(0 <= each.p <= 1 for each in adequacy.models["rw"].aspects.values())


def test_the_check_can_be_turned_off():
    for unchecked in ({"format": 1}, {"analysis": {"check_fit": False}}):
        assert bd.fit(RW | unchecked, habituating(5, ACQUISITION, 0.1)).record.adequacy is None


def test_one_habituating_group_is_named_and_drawn():
    steady, fading = learners(20, EXTINCTION, 0.2), learners(10, EXTINCTION, 0.2, half_life=50)
    fading["participant"] += 100
    data = pd.concat([steady.assign(group="controls"), fading.assign(group="patients")])
    fit = bd.fit(RW | {"analysis": {"test": "separate"}}, data)
    assert "In group patients, the residuals drift down" in " ".join(fit.page.answer)
    assert "`with: [habituation]`" in " ".join(fit.page.answer)
    drawn = {(each.among, each.series): each for each in fit.record.adequacy.models["rw"].comparisons}
    first_part = fading[(fading.cue == "B") & (fading.groupby("participant").cumcount() < 13)]
    assert drawn["group patients", "B"].observed[0] == pytest.approx(first_part.response.mean(), abs=1e-3)


def test_ratings_beside_a_response_are_checked_by_themselves():
    scenario = {"models": {"rw": {"use": "rw", "response": "gaussian+rating"}}, "analysis": {"test": "separate"}}
    data = learners(15, EXTINCTION, 0.3)
    rating = learners(15, EXTINCTION, 0.1, slope=0.5).response  # the same people and outcomes
    data["rating"] = (rating - 0.3 * data.groupby("participant").cumcount() / 80).clip(0, 1)
    fit = bd.fit(scenario, data)
    assert "drift" in fit.record.adequacy.models["rw"].ratings.misfits
    assert any("ratings" in line and "drift down" in line for line in fit.page.answer)
    next(each for each in fit.page.figures if each.name == "adequacy").panels[-1](ax := Figure().add_subplot())
    assert ax.get_xlabel() == "Rating"


@pytest.mark.slow
@pytest.mark.further
def test_the_right_model_is_rarely_flagged_in_two_groups():
    studies = (learners(30, EXTINCTION, 0.3, seed=seed) for seed in range(60))
    scenario = RW | {"analysis": {"test": "separate"}}
    fits = (bd.fit(scenario, data.assign(group=data.participant % 2)) for data in studies)
    assert np.mean([bool(fit.record.adequacy.models["rw"].misfits) for fit in fits]) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    "nuisance",
    [
        {"sd": 0.2, "half_life": 40, "ends": (0, np.inf)},
        {"sd": 0.3, "carry": 0.6},
        {"sd": 0.1, "ends": (0, 1), "intercept": -0.1, "slope": 1.5},
        {"sd": 0.15, "ends": (0, np.inf), "intercept": -0.3, "slope": 1.5},
    ],
    ids=["habituation", "autocorrelation", "bounds", "deep floor"],
)
@pytest.mark.core_cases("autocorrelation")
def test_a_misfit_of_the_response_makes_no_wrong_winner(nuisance):
    assert winner(learners(60, EXTINCTION, **nuisance)) in ("rw", "inconclusive")


@pytest.mark.slow
def test_a_true_hybrid_keeps_its_win():
    scenario = {"models": RIVALS, "designs": {"d": {"notation": "15A+/5A-/20B- | 20A-/20B-"}}}
    assert winner(bd.simulate(scenario, model="hybrid", participants=90)) == "hybrid"
