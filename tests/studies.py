"""The textbook simulators' people, in the forms that the hierarchical analysis and `fit` take."""

import numpy as np
import pandas as pd

from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.model.trials import Task, Trials
from tests.helpers import STOCK
from tests.textbook import simulators

ONE_STIMULUS, TWO_CUES = Task.choice(1, 2), Task(("A", "B"), ((0,), (1,)))


def likelihood_of(model, task):
    return Likelihood.of(STOCK[model].settled(task.facts), task)


def as_trials(types, outcomes, responses):
    every = np.ones(types.shape, bool)
    return Trials(types, outcomes, responses, every, every, ~every, np.zeros(types.shape, int))


def choosing(random, alpha, guesses=False, trials=140):
    """Reversal learning, with beta from Normal(5, 1.5)."""
    beta = np.abs(random.normal(5, 1.5, len(alpha)))
    choices, rewards = simulators.reversal(random, alpha, beta, guesses, trials)
    return as_trials(np.zeros(choices.shape, int), rewards, choices)


def choice_table(trials, prefix="p", **columns):
    people, length = trials.type.shape
    ids = np.repeat([f"{prefix}{i}" for i in range(people)], length)
    own = {"participant": ids, "choice": trials.response.ravel().astype(int), "outcome": trials.outcome.ravel()}
    return pd.DataFrame(own | columns)


def careless_raters(random, alpha, count, level=0.7, noise=0.3):
    """Conditioning, in which the first people rate at random around a level of their own."""
    cues, outcomes, responses = simulators.conditioning(random, alpha, np.zeros(len(alpha), bool))
    responses[:count] = random.normal(random.normal(level, 0.1, (count, 1)), noise, responses[:count].shape)
    return as_trials(cues, outcomes, responses)


def key_pressers(random, alpha, count, share=0.75):
    """Reversal learning, in which the first people press their favourite key on that share of the trials."""
    trials = choosing(random, alpha)
    shape, better = trials.response[:count].shape, np.arange(trials.response.shape[1]) // 20 % 2
    trials.response[:count] = (random.random(shape) < share) == random.integers(2, size=(count, 1))
    trials.outcome[:count] = random.random(shape) < np.where(trials.response[:count] == better, 0.8, 0.2)
    return trials
