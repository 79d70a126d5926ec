"""Left-out habits are rarely claimed as findings, and true ones are still claimed. Studies come from plain NumPy."""

from functools import partial

import numpy as np
import pytest

from bayesdesign.api.call import VerbCall
from bayesdesign.api.fitting import dataset_of
from bayesdesign.files.scenarios import Loaded, read_scenario
from bayesdesign.fitting import comparison
from bayesdesign.fitting.analyses import Analyses
from bayesdesign.fitting.challenge import challenge_claims
from bayesdesign.fitting.effects import Effects, find_effects
from bayesdesign.fitting.estimation import fit_separately
from tests.artefacts import (
    BY_DRUG,
    CONDITIONING,
    RATES,
    RW,
    conditioned,
    crossover,
    one_sample,
    two_groups,
    with_favourites,
)

pytestmark = pytest.mark.slow

STUDIES, MOST_FALSE, MOST_LOST = 100, 0.1, 0.1
ALPHA, BY_CONDITION = {("alpha", "a - b")}, {("alpha_placebo - alpha_drug", "against 0")}
LEARNING, INTERACTION = ALPHA | {("w0", "a - b")}, {("alpha_placebo - alpha_drug", "a - b")}
WITH_KERNEL = {"rw": RW["rw"] | {"with": ["kernel"]}}
WITH_HABITUATION = {"rw": CONDITIONING["rw"] | {"with": ["habituation"]}}
GROUPED = partial(crossover, people=80, grouped=True)


def studies(models, study, pooling="none"):
    """Each study's separate fits, as `fit` starts from them."""
    loaded = Loaded(read_scenario({"models": models, "analysis": {"pooling": pooling}}))
    random = np.random.default_rng(0)
    with VerbCall("fit", {"workers": 1}).working() as context:
        for _ in range(STUDIES):
            dataset = dataset_of(loaded, [study(random)])
            setup = dataset.settled(loaded.setup)
            fits = {name: fit_separately(setup, name, dataset, context).fits for name in models}
            yield Analyses(setup, dataset, fits, context)


def rates(models, study, effects, challenged=True):
    """How often any of the effects is claimed, before and after the challenge, by the steps of `fit` that decide it."""
    claims = []
    for analyses in studies(models, study):
        before = find_effects(analyses, None)
        after = challenge_claims(analyses, None, before, None, analyses.dataset).effects if challenged else before
        claimed = ({(row.parameter, row.effect) for row in each.effects if row.claimed} for each in (before, after))
        claims.append([bool(each & effects) for each in claimed])
    return np.mean(claims, axis=0)


def wins(models, study, winner, challenged=True, pooling="none"):
    """The same for a model that is named the winner."""
    named = []
    for analyses in studies(models, study, pooling):
        setup, dataset = analyses.setup, analyses.dataset
        before = comparison.select_for_group(setup, dataset, analyses.fits, analyses.context, with_false_winners=False)
        after = challenge_claims(analyses, None, Effects({}, []), before, dataset).selection if challenged else before
        named.append([each.winner == winner for each in (before, after)])
    return np.mean(named, axis=0)


@pytest.fixture
def calibrated_once(monkeypatch):
    """The studies share a design, so each set of models needs only one calibration."""
    calibrate, known = comparison._calibration, {}

    def remembered(replications, models, size):
        key = tuple(frozenset(model.free) for model in models.values())
        if key not in known:
            known[key] = calibrate(replications, models, size)
        return known[key]

    monkeypatch.setattr(comparison, "_calibration", remembered)


ARTEFACTS = {
    "one group perseverates": (RW, partial(two_groups, habit=(1.5, 0)), ALPHA),
    "one group repeats its last five choices": (RW, partial(two_groups, habit=(0.8, 0), lags=5), ALPHA),
    "one group favours a side": (RW, partial(with_favourites, options=2), ALPHA),
    "one group has favourites among four": (RW, partial(with_favourites, options=4), ALPHA),
    "a drug lowers beta by 40%": (BY_DRUG, partial(crossover, beta_factor=0.6), BY_CONDITION),
    "a drug lowers beta by 25%": (BY_DRUG, partial(crossover, beta_factor=0.75), BY_CONDITION),
    "one group habituates": (CONDITIONING, partial(conditioned, fading=("exponential", "none")), LEARNING),
    "one group habituates by a power law": (CONDITIONING, partial(conditioned, fading=("power law", "none")), LEARNING),
    "equal changes in logits": (BY_DRUG, partial(GROUPED, logit_change=(1.2, 1.2), alpha=(0.08, 0.35)), INTERACTION),
}
TRUE_EFFECTS = {
    "groups": (RW, RW, partial(two_groups, alpha=(0.45, 0.33)), ALPHA),
    "groups that perseverate": (RW, WITH_KERNEL, partial(two_groups, alpha=(0.45, 0.33), habit=(1.5, 0.5)), ALPHA),
    "a drug on alpha": (BY_DRUG, BY_DRUG, partial(crossover, logit_change=(0.45, 0.45)), BY_CONDITION),
    "an interaction": (BY_DRUG, BY_DRUG, partial(GROUPED, logit_change=(0.7, 0)), INTERACTION),
    "groups that habituate": (
        CONDITIONING,
        WITH_HABITUATION,
        partial(conditioned, alpha=(0.42, 0.22), fading=("exponential", "slow")),
        ALPHA,
    ),
}


@pytest.mark.parametrize("case", ARTEFACTS)
@pytest.mark.core_cases("one group perseverates", "a drug lowers beta by 40%", "one group habituates")
def test_an_artefact_is_rarely_claimed(case):
    before, after = rates(*ARTEFACTS[case])
    print(f"{case}: claimed in {before:.0%} before the challenge, and {after:.0%} after it")
    assert after <= MOST_FALSE < before


@pytest.mark.parametrize("case", TRUE_EFFECTS)
@pytest.mark.core_cases("groups")
def test_a_true_effect_is_claimed_nearly_as_often_as_under_the_right_model(case):
    declared, right, study, effects = TRUE_EFFECTS[case]
    (_, after), (possible, _) = rates(declared, study, effects), rates(right, study, effects, challenged=False)
    print(f"{case}: claimed in {after:.0%}, and under the right model in {possible:.0%}")
    assert after >= possible - MOST_LOST


@pytest.mark.parametrize("habit", [{"habit": 4, "habit_rate": 0.1}, {"habit": 3, "lags": 15}], ids=["trace", "window"])
@pytest.mark.further
def test_perseveration_is_rarely_claimed_as_a_second_rate(habit, calibrated_once):
    before, after = wins(RATES, partial(one_sample, **habit), "two_rates")
    print(f"{habit}: two rates won in {before:.0%} before the challenge, and {after:.0%} after it")
    assert after <= MOST_FALSE < before


@pytest.mark.parametrize(("habit", "pooling"), [(0, "none"), (1.5, "hierarchical")])
@pytest.mark.further
def test_two_true_rates_win_nearly_as_often_as_under_the_right_models(habit, pooling, calibrated_once):
    """Separate fits seldom tell two rates from one once there is a kernel, even when it is declared."""
    right = {name: model | {"with": ["kernel"]} for name, model in RATES.items()} if habit else RATES
    study = partial(one_sample, asymmetry=0.4, habit=habit)
    _, after = wins(RATES, study, "two_rates", pooling=pooling)
    possible, _ = wins(right, study, "two_rates", challenged=False, pooling=pooling)
    print(f"habit {habit}: two rates won in {after:.0%}, and under the right models in {possible:.0%}")
    assert after >= possible - MOST_LOST
