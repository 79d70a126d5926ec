"""Studies in which a left-out habit can pass for a finding, and studies with true findings, as tables for `fit`."""

import numpy as np
from scipy import special

from tests.textbook import habits
from tests.textbook.simulators import beta_distributed

TRIALS = 160
RW = {"rw": {"use": "rw_softmax"}}
RATES = {"one_rate": {"use": "rw_softmax"}, "two_rates": {"use": "rw_softmax_dual"}}
BY_DRUG = {"rw": {"use": "rw_softmax", "vary": {"alpha": ["placebo", "drug"]}}}
CONDITIONING = {"rw": {"use": "rw"}}
FADING = {
    "exponential": lambda t: 0.5 ** (t / 40),
    "slow": lambda t: 0.5 ** (t / 150),
    "linear": lambda t: 1 - t / 100,
    "to a floor": lambda t: 0.5 + 0.5 * np.exp(-t / 8),
    "power law": lambda t: (t + 1) ** -0.25,
    "none": lambda t: np.ones(len(t)),
}


def _rates(random, means, sd=0.12):
    return np.array([beta_distributed(random, mean, sd, None) for mean in means])


def _throughout(values):
    return np.repeat(values[:, None], TRIALS, axis=1)


def _betas(random, people):
    return np.abs(random.normal(5, 1.5, (people, 1)))


def _groups(people):
    return np.repeat(["a", "b"], people // 2)[:, None]


def one_sample(random, habit=0.0, asymmetry=0.0, people=40, **form):
    """The rate after losses is lower by `asymmetry`."""
    alpha = _throughout(_rates(random, [0.4 + asymmetry / 2] * people))
    after_loss = _throughout(_rates(random, [0.4 - asymmetry / 2] * people)) if asymmetry else None
    weights = habit * random.uniform(0.5, 1.5, people)
    return habits.choices(random, alpha, _betas(random, people), alpha_neg=after_loss, habit=weights, **form)


def two_groups(random, habit=(0, 0), alpha=(0.4, 0.4), people=80, **form):
    rates = _throughout(_rates(random, np.repeat(alpha, people // 2)))
    weights = np.repeat(habit, people // 2) * random.uniform(0.5, 1.5, people)
    return habits.choices(random, rates, _betas(random, people), habit=weights, group=_groups(people), **form)


def crossover(random, beta_factor=1.0, logit_change=(0, 0), alpha=(0.4, 0.4), people=40, grouped=False):
    """The drug acts in the second half of the trials, or for every second person in the first."""
    on_drug = (np.arange(TRIALS) >= TRIALS // 2) ^ (np.arange(people)[:, None] % 2 == 1)
    logits = random.normal(special.logit(np.repeat(alpha, people // 2)), 0.4)[:, None]
    rates = special.expit(logits + on_drug * np.repeat(logit_change, people // 2)[:, None])
    beta = _betas(random, people) * np.where(on_drug, beta_factor, 1)
    columns = {"group": _groups(people)} if grouped else {}
    return habits.choices(random, rates, beta, condition=np.where(on_drug, "drug", "placebo"), **columns)


def conditioned(random, fading=("none", "none"), alpha=(0.3, 0.3), people=40):
    gain = np.repeat([FADING[name](np.arange(64)) for name in fading], people // 2, axis=0)
    gain = gain ** random.uniform(0.6, 1.4, (people, 1))
    return habits.responses(random, _rates(random, np.repeat(alpha, people // 2), 0.1), gain, group=_groups(people))


def with_favourites(random, options, sds=(0.85, 0), people=80):
    """Each person has favourites of their own, so that a group as a whole prefers no option."""
    bonuses = np.repeat(sds, people // 2)[:, None] * random.normal(size=(people, options))
    rates, betas = _rates(random, [0.4] * people), _betas(random, people)
    return habits.choices_with_favourites(random, rates, betas, bonuses, TRIALS, group=_groups(people))
