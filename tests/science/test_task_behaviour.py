"""Simulated behaviour on the stock tasks, against figures from separate simulations and against plain NumPy."""

import numpy as np
import pytest
from scipy.special import expit

import bayesdesign as bd
from tests.helpers import ROOT

TASKS = ROOT / "tests" / "science" / "tasks.yaml"
TOLERANCE = 0.015


def data_of(design, model, participants=1500, **options):
    return bd.simulate(TASKS, design=design, model=model, participants=participants, **options).data


def test_shares_of_go():
    shares = data_of("go_no_go", "pavlovian").groupby("stimulus")["choice"].mean()
    np.testing.assert_allclose(shares, [0.939, 0.781, 0.357, 0.202], atol=TOLERANCE)


@pytest.mark.parametrize(("weight", "expected"), [(1, [0.652, 0.446, 0.443, 0.652]), (0, [0.901, 0.895, 0.550, 0.560])])
def test_two_step_stay_probabilities(weight, expected):
    data = data_of("two_step", "hybrid", set={"models.hybrid.sampling.weight": weight})
    choice, state, outcome = (data[name].to_numpy().reshape(-1, 200) for name in ("choice", "state", "outcome"))
    stayed, kind = choice[:, 1:] == choice[:, :-1], (2 * (outcome == 0) + (choice != state))[:, :-1]
    np.testing.assert_allclose([stayed[kind == k].mean() for k in range(4)], expected, atol=TOLERANCE)


def earnings_at_a_criterion(people):
    random, everyone = np.random.default_rng(0), np.arange(people)
    q, correct, run, earned = np.full((people, 2), 0.5), np.zeros(people, int), np.zeros(people), np.zeros(people)
    for as_usual in random.permuted(np.tile(np.arange(160) < 128, (people, 1)), axis=1).T:
        choice = 1 * (random.random(people) < expit(6 * (q[:, 1] - q[:, 0])))
        reward = (choice == correct) == as_usual
        q[everyone, choice] += 0.4 * (reward - q[everyone, choice])
        run = np.where(choice == correct, run + 1, 0)
        correct, run, earned = correct ^ (run == 8), run % 8, earned + reward
    return earned / 160


def test_earnings_with_reversal_at_a_criterion():
    ours, plain = data_of("criterion", "rw").groupby("participant")["outcome"].mean(), earnings_at_a_criterion(1500)
    assert abs(ours.mean() - 0.597) < TOLERANCE
    assert abs(ours.mean() - plain.mean()) < 4 * np.sqrt((ours.var() + plain.var()) / 1500)
