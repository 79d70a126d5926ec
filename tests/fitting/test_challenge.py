"""A fit judges its claims under the extensions that fit clearly better. The rates are in tests/science."""

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from scipy import stats

import bayesdesign as bd
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.extensions import Varying, in_extended_model
from bayesdesign.analysis.other_scale import on_other_scale
from tests import artefacts
from tests.helpers import STOCK

GROUPS = {"a": {"participants": 40}, "b": {"participants": 40}}
PLANNED = {"goals": {"g": {"type": "group_difference", "parameter": "alpha", "groups": GROUPS}}}
UNCALIBRATED = {"analysis": {"calibrate": False}}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def claimed(fit):
    return {(each.parameter, each.effect) for each in fit.record.effects if each.claimed}


def test_perseveration_in_one_group_is_no_difference_in_learning(random):
    data = artefacts.two_groups(random, habit=(2, 0), people=160)
    fit = bd.fit({"models": artefacts.RW} | PLANNED, data, out="fitted")
    own = fit.record.hypotheses["g"]
    assert (own.decision, own.challenged.decision) == ("effect", "inconclusive")
    assert claimed(fit) == {("beta_kernel", "a - b")}
    answer = " ".join(fit.page.answer)
    assert "finds its effect" in answer and "does not survive" in answer and "`with: [kernel]`" in answer
    assert not pd.read_csv("fitted/tables/effects.csv").query("parameter == 'alpha'")["claimed"].item()
    assert bd.load("fitted").record == fit.record

    unchecked = bd.fit({"models": artefacts.RW, "analysis": {"check_fit": False}} | PLANNED, data)
    assert unchecked.record.challenge is None and ("alpha", "a - b") in claimed(unchecked)
    assert unchecked.record.hypotheses["g"].p == own.p


@pytest.mark.parametrize(
    ("models", "study"),
    [
        (artefacts.RW, lambda random: artefacts.two_groups(random, decay=0.4, habit=(1, 1))),
        (artefacts.BY_DRUG, lambda random: artefacts.crossover(random, beta_factor=0.5)),
        (artefacts.CONDITIONING, lambda random: artefacts.conditioned(random, ("slow", "slow"))),
    ],
    ids=["forgetting and perseveration", "a drug on beta", "habituation"],
)
def test_the_lines_that_it_gives_declare_the_model_that_it_judged_by(models, study, random):
    data = study(random)
    fit = bd.fit({"models": models}, data)
    (advice,) = (line for line in fit.page.answer if line.startswith("To fit the extended model"))
    lines = YAML(typ="safe").load("\n".join(advice.split("`")[1::2]))
    by_hand = bd.fit({"models": {"rw": models["rw"] | lines}, "analysis": {"check_fit": False}}, data)
    expected = {(each.parameter, each.effect): each.t for each in by_hand.record.effects}
    for each in fit.record.effects:
        assert (each.challenged or each).t == pytest.approx(expected[each.parameter, each.effect])


def test_a_drug_that_lowers_beta_does_not_change_alpha(random):
    fit = bd.fit({"models": artefacts.BY_DRUG}, artefacts.crossover(random, beta_factor=0.5))
    assert fit.record.effects[0].claimed_unchallenged
    assert claimed(fit) == {("beta_placebo - beta_drug", "against 0")}


def test_true_effects_are_claimed_and_nothing_is_adopted_without_a_habit(random):
    fit = bd.fit({"models": artefacts.RW}, artefacts.two_groups(random, alpha=(0.55, 0.3)))
    tried = fit.record.challenge["rw"].tried
    assert claimed(fit) == {("alpha", "a - b")} and "none fits clearly better" in str(fit)
    rejected = [each.extension for each in tried if not each.adopted]
    assert rejected == ["perseveration", "forgetting", "lapses", "option preferences"]
    means, covariances = np.array([2, 1, 1, 1]), np.array([7, 3, 3, 3])  # that each adds, in each of two groups
    assert np.all(np.array([each.needed for each in tried]) < stats.chi2.isf(0.05, 2 * (means + covariances)) / 2)
    assert tried[0].needed > stats.chi2.isf(0.05, 2) / 2  # the data do measure both groups' beta_kernel


def test_perseveration_is_no_second_learning_rate(random):
    fit = bd.fit({"models": artefacts.RATES} | UNCALIBRATED, artefacts.one_sample(random, habit=4, habit_rate=0.1))
    selection = fit.record.selection
    assert selection.winner == "one_rate" and selection.challenged.extensions == ["perseveration"]
    assert "when the models allow for perseveration" in fit.page.answer[0]
    assert selection.challenged.false_winner_rate is None and selection.challenged.confusion is None
    assert any(each.startswith("When the models as declared are equally common") for each in fit.page.answer)


@pytest.mark.slow
def test_extended_models_are_compared_under_their_populations_too(random):
    scenario = {"models": artefacts.RATES, "analysis": {"pooling": "hierarchical"}}
    selection = bd.fit(scenario, artefacts.one_sample(random, habit=4, habit_rate=0.1)).record.selection
    assert selection.evidence == selection.challenged.evidence == "hierarchical"
    assert selection.winner != "two_rates"


def test_a_candidates_own_habit_is_not_given_to_its_rivals(random):
    models = artefacts.RW | {"kernel": {"use": "rw_choice_kernel"}}
    selection = bd.fit({"models": models} | UNCALIBRATED, artefacts.one_sample(random, habit=3)).record.selection
    assert selection.winner == "kernel" and selection.challenged is None


@pytest.mark.parametrize(("logit_change", "holds"), [((1.2, 1.2), False), ((0, 1.2), True)])
def test_an_interaction_must_show_on_both_scales(logit_change, holds, random):
    data = artefacts.crossover(random, logit_change=logit_change, alpha=(0.08, 0.35), people=80, grouped=True)
    (found,) = (each for each in bd.fit({"models": artefacts.BY_DRUG}, data).record.effects if len(each.kinds) > 1)
    assert found.p_adjusted < 0.05 and found.claimed == found.other_scale.holds == holds


@pytest.mark.parametrize(
    ("effect", "expected"),
    [
        (Effect(("alpha",), ("a", "b")), None),
        (Effect(("alpha",), ("a", "b"), ("drug", "placebo")), ("logit(alpha)",)),
        (Effect(("log(beta)",), (), ("drug", "placebo"), "age"), ("beta",)),
        (Effect(("alpha - beta",), ("a", "b")), ("logit(alpha) - log(beta)",)),
        (Effect(("q0",), ("a", "b"), ("drug", "placebo")), None),
        (Effect(("alpha * beta",), ("a", "b"), ("drug", "placebo")), None),
    ],
)
def test_the_other_scale(effect, expected):
    other = on_other_scale(effect, STOCK["rw_softmax"].domains)
    assert (other and other.parameters) == expected


def test_a_parameter_that_comes_to_vary_is_tested_by_its_mean():
    effect = in_extended_model(Effect(("beta / beta_kernel",)), (Varying("beta", ("a", "b")),))
    assert effect.parameters == ("((beta_a + beta_b) / 2) / beta_kernel",)


def test_favourite_options_in_one_group_are_not_claimed_as_another_inverse_temperature(random):
    data = artefacts.with_favourites(random, options=3, sds=(1.5, 0))
    fit = bd.fit({"models": artefacts.RW}, data)
    adopted = [each.extension for each in fit.record.challenge["rw"].tried if each.adopted]
    (beta,) = [each for each in fit["effects"] if each["parameter"] == "beta"]
    assert "option preferences" in adopted and "[preference, preference_1]" in " ".join(str(fit).split())
    assert beta["claimed_unchallenged"] and not beta["claimed"]
