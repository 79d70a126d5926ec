"""The methods text says what the run did, in sentences that can be pasted."""

import copy
import re

import numpy as np
import pytest
from scipy import special, stats

import bayesdesign as bd
from bayesdesign.report import qualifiers
from bayesdesign.report.methods import designs
from bayesdesign.report.methods.data import fitting
from bayesdesign.report.methods.plans import planning
from bayesdesign.report.methods.priors import Wording
from bayesdesign.results.evaluation import EvaluationRecord
from bayesdesign.results.fit import FitRecord
from bayesdesign.simulation.describe import describe
from tests.examples import ERROR, OWN
from tests.helpers import (
    COMPOUNDS,
    REVERSAL,
    ROOT,
    normal,
    one_model,
    prose,
    save,
    setup_of,
    two_models,
    uniform,
)

NEUTRAL_START = {"use": "rw_softmax", "sampling": {"q0": "neutral"}, "fitting": {"q0": "neutral"}}


def text_of(scenario, **parts):
    return prose(bd.run({"simulations": 12, "goals": {"g": ERROR}} | scenario | parts).page.methods)


def design_text(design, use="rw"):
    study = setup_of(one_model(use, design))
    written = study.scenario.designs["d"]
    return prose(designs.paragraphs({"d": describe(study, written, study.schedule(written))}, 3))


def quantiles(text):
    median, low, high = re.search(r"median (\S+), 95% range (\S+) to (\S+)\)", text).groups()
    return [float(low), float(median), float(high)]


def test_a_prior_is_the_median_and_range_of_what_was_drawn():
    scenario = one_model(save("own.py", OWN), sampling={"rate": normal(0.45, 0.2)})
    text = text_of(scenario, goals={"g": ERROR | {"parameter": "rate"}})
    assert "rate was normal, truncated to lie between 0 and 0.5" in text
    assert quantiles(text) == pytest.approx(stats.truncnorm.ppf([0.025, 0.5, 0.975], -2.25, 0.25, 0.45, 0.2), rel=5e-3)


def test_a_pilots_prior_is_given_on_the_parameters_own_scale():
    words = Wording.of(setup_of(one_model("rw")).scenario.document()["models"]["m"], {})
    text = words.drawn({"slope": {"dist": "LogitNormal", "mu": 0.405, "sigma": 0.19, "lower": -10, "upper": 10}})
    expected = 20 * special.expit(stats.norm.ppf([0.025, 0.5, 0.975], 0.405, 0.19)) - 10
    assert quantiles(text) == pytest.approx(expected, rel=5e-3)


def test_only_priors_that_were_drawn_from_and_models_that_were_fitted_are_given():
    models = {"maker": {"use": "rw_softmax", "sampling": {"alpha": 0.123}}, "idle": {"use": "rw_softmax_sticky"}}
    models["fitter"] = {"use": "rw_softmax", "sampling": {"beta": 7.77}, "fitting": {"alpha": uniform(-1, 0.9)}}
    groups = {
        name: {"participants": 5, "sampling": {"alpha": normal(mu, 0.05)}} for name, mu in (("a", 0.3), ("b", 0.6))
    }
    goal = ERROR | {"type": "group_difference", "model": "maker", "fit_with": "fitter", "groups": groups}
    text = text_of({"models": models, "designs": {"d": REVERSAL}}, goals={"g": goal | {"sampling": {"alpha": 0.456}}})
    assert not re.search(r"idle|was 0\.123|was 0\.456|was 7\.77|For maker", text)
    assert "from maker, and fitted the data with fitter" in text and "alpha between 0 and 0.9," in text
    assert re.search(r"In the group b, alpha was normal[^.]*median 0\.6,", text)
    assert "false positives" in text and "q0 at 0.5" in text


def test_the_only_model_is_named_when_a_goal_leaves_it_out():
    assert "people from m, and fitted" in text_of(one_model("rw_softmax"), goals={"g": ERROR | {"fit_with": "m"}})


def test_maximum_likelihood_is_given_bounds_and_map_its_priors():
    scenario = one_model("rw_softmax", fitting={"alpha": normal(0.2, 0.1)})
    assert "we estimated alpha between 0 and 1, and beta between 0 and 100." in text_of(scenario)
    text = text_of(scenario, analysis={"method": "map"}).partition("priors for fitting")[2]
    assert quantiles(text) == pytest.approx(stats.truncnorm.ppf([0.025, 0.5, 0.975], -2, 8, 0.2, 0.1), rel=5e-3)


def test_bounds_are_given_as_they_were_rescaled():
    result = bd.run(one_model("rw", sampling={"slope": 100, "sd": 10}) | {"simulations": 12, "goals": {"g": ERROR}})
    assert "intercept and slope between -1,000 and 1,000" in prose(result.page.methods)


def test_a_group_selection_states_its_calibration_error_rates_and_lost_people():
    goal = {"type": "model_selection", "participants": 6}
    result = bd.run(two_models(goals={"g": goal}, simulations=10, measurement={"dropout": 0.3}))
    text, score = prose(result.page.methods), result.designs["d"]["g"]
    assert qualifiers.stated(result.record.designs["d"]["g"], result.record.goals["g"]) in text
    assert "false winners" in text and "people analysed" in text and "30% chance of dropping out" in text
    assert f"we simulated {score['calibration']['people']:,} people from each model" in text
    assert len(result.page.references) == 3
    del score["calibration"]
    assert "calibrat" not in prose(planning(EvaluationRecord.model_validate(result.document)))


def test_an_exact_design_is_given_as_the_counts_that_it_contains():
    stage = {"trials": 10, "p_cs": {"A": 0.5, "B": 0.48, "AB": 0.02}, "p_us": {"A": 0.75, "B": 0.05, "AB": 1}}
    text = design_text({"cues": ["A", "B"], "draw": "exact", "total_trials": 25, "stages": [stage]})
    assert "5 trials of A (4 of them reinforced) and 5 unreinforced trials of B." in text and "AB" not in text
    assert "cut short, and had 3 trials of A (2 of them reinforced) and 2 unreinforced trials of B" in text


@pytest.mark.parametrize("draw", ["exact", "independent"])
def test_a_conditioning_stages_condition_and_reset_are_stated(draw):
    stage = {"trials": 10, "p_cs": {"A": 1}, "p_us": {"A": 0.5}}
    stages = [stage | {"condition": "safe"}, stage | {"condition": "threat", "reset": True}]
    text = design_text({"cues": ["A"], "draw": draw, "stages": stages})
    assert "It was in the condition threat and began with a reset" in text
    assert "safe (10 trials) and threat (10 trials)" in text and "reset once" in text


def test_probes_limits_and_stages_that_never_run():
    stages = [
        {"trials": 20, "p_cs": {"A": 0.5, "BA": 0.5, "B": 0}, "p_us": {"A": 0.8, "AB": 0}},
        {"trials": 4, "p_cs": {"B": 1}, "probe": True},
        {"trials": 9, "p_cs": {"A": 1}, "p_us": {"A": 0.33}},
    ]
    text = design_text({"cues": ["A", "B"], "stages": stages, "total_trials": 24, "limits": {"max_us": 12}})
    assert "Stage 2 had 4 probe trials, showing B." in text and "nothing was learned" in text
    assert "at most 12 reinforced trials" in text and "Stage 3" not in text and "probability 0 " not in text


@pytest.mark.parametrize(
    ("design", "use", "expected"),
    [
        ({"paradigm": "extinction"}, "rw", "Stage 2 had 20 unreinforced trials of A. Stage 3 had 2 probe trials of A."),
        (COMPOUNDS, "rw", "12 trials of A (8 of them reinforced)"),
        ({"cues": ["A"], "sequence": ["A+", "A+", "A?"]}, "rw", "A+ (2 times), A?."),
        (REVERSAL, "rw_softmax", "rewarded on 64 randomly placed trials"),
        ({"reversal": {"trials": 40, "reverse_every": 40, "reward_probability": 1}}, "rw_softmax", "never changed"),
    ],
)
def test_each_kind_of_design(design, use, expected):
    assert expected in design_text(design, use)


def test_trial_lists_are_counted():
    files = [save(f"{n}.csv", "cue,outcome\n" + "A,5\nA,0\nB,0\n" * n) for n in (3, 4)]
    text = design_text({"trial_list": files})
    assert "9 to 12 trials" in text and "2 fixed lists" in text and "6 to 8 trials of A (3 to 4 reinforced)" in text
    assert "5 as 1" in text


def test_a_search_a_sweep_and_other_truths_are_worded():
    template = {"reversal": REVERSAL["reversal"] | {"reversals": {"free": [1, 5]}}}
    grid = {"designs.d.reversal.reward_probability": [0.7, 0.9], "models.m.sampling.beta": [3, normal(6, 1)]}
    text = text_of(
        one_model("rw_softmax"),
        search={"design": template, "minimize": "g", "iterations": 3, "simulations": 4},
        sweep={"grid": grid, "target": 0.9},
        robustness={"noisy": {"noise": 2, "models": {"m": {"sampling": {"alpha": 0.1}}}}},
    )
    assert "varied the number of reversals (from 1 to 5)" in text and "refined" not in text
    assert "The reward probability in the design d was 0.7 or 0.9." in text and "the cheapest such study" in text
    assert "alpha was 0.1 for everyone" in text and "beta was divided by 2" in text


def test_a_fit_gives_its_people_and_the_priors_that_it_used():
    scenario = one_model("rw")
    document = copy.deepcopy(bd.fit(scenario, bd.simulate(scenario, participants=3)).document)
    text = prose(fitting(FitRecord.model_validate(document)))
    assert "3 people on a conditioning task, with 48 scored trials each" in text and "12 probe trials" in text
    assert "simulated from" not in text and "evidence" not in text
    document["models"]["m"] |= {"fitting": {"alpha": uniform(0.1, 0.7), "w0": 0.25}, "bounds": {"alpha": [0.1, 0.7]}}
    assert "alpha between 0.1 and 0.7. We fixed w0 at 0.25." in prose(fitting(FitRecord.model_validate(document)))


def test_a_fit_gives_its_scale_its_neutral_start_and_its_forced_choices():
    rows = [f"{p},{t % 2},{50 if t % 3 else -50},{int(t < 2)}" for p in (1, 2) for t in range(30)]
    file = save("data.csv", "\n".join(["participant,choice,outcome,forced", *rows]))
    scenario = {"models": {"m": NEUTRAL_START}, "data": {"forced": {"column": "forced", "values": [1]}}}
    text = prose(fitting(bd.fit(scenario, file).record))
    assert "Outcomes were divided by 50" in text and "We fixed q0 at 0. " in text and "held 4 forced choices" in text


def test_a_neutral_start_is_given_as_each_design_has_it():
    losses = {"trial_list": save("losses.csv", "outcome_0,outcome_1\n" + "10,-10\n-10,10\n" * 10)}
    alone = text_of({"models": {"m": NEUTRAL_START}, "designs": {"d": losses}})
    assert "q0 was 0 for everyone" in alone and "We fixed q0 at 0. " in alone
    both = text_of({"models": {"m": NEUTRAL_START}, "designs": {"d": losses, "e": REVERSAL}})
    assert "We fixed q0 at 0.5 (0 in designs with losses)." in both


def test_a_sweep_that_nothing_qualifies_in_says_so_once():
    sweep = {"grid": {"trials": [20], "measurement.missed": [0, 0.1]}, "target": 0.0001}
    assert text_of(one_model("rw_softmax"), sweep=sweep).count("no study in the grid qualified") == 1


def test_compass_follows_the_settings_that_were_run():
    header = (
        "ntrials,nreversals,npp,meanLR,sdLR,meanInverseTemperature,sdInverseTemperature,reward_probability,tau,nreps"
    )
    file = save("ic.csv", f"{header}\n40,1,8,0.9,0.3,1.5,0,0.8,0.6,5\n")
    text = prose(bd.compass(file, set={"analysis.method": "map"}).page.methods)
    assert "maximum a posteriori" in text and "maximum likelihood" not in text and "Welch" not in text
    drawn = quantiles(text.partition("Among people")[2])
    assert drawn == pytest.approx(stats.truncnorm.ppf(np.array([0.025, 0.5, 0.975]), -3, 1 / 3, 0.9, 0.3), rel=5e-3)


@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "stored").rglob("results.json")), ids=lambda p: p.parent.name)
def test_a_stored_result_has_its_methods(path):
    if paragraphs := bd.load(path).page.methods:
        assert "random seed" in prose(paragraphs)
