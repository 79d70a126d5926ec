"""The root finder behind ``solve``, on power curves that are known exactly."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from bayesdesign.analysis.statistics import Statistics
from bayesdesign.goals.base.control_variates import controlled
from bayesdesign.goals.base.power import surrogate_objective
from bayesdesign.search.solve.cheapest import cheapest_trials
from bayesdesign.search.solve.records import Mix, Point, Power
from bayesdesign.search.solve.root import SCOUT_STUDIES, Axis, find_root


def whole(value):
    return math.ceil(value - 1e-9)


def t_tests(d, random):
    """Simulates two equal groups' t tests."""

    def measure(people, studies):
        t = stats.nct.rvs(people - 2, d * math.sqrt(people / 4), size=studies, random_state=random)
        critical = stats.t.isf(0.025, people - 2)
        found = surrogate_objective(np.abs(t) > critical, t - critical, -t - critical)
        return Point(at=people, studies=studies, goals={"g": Power(counted=found.value, smoothed=found.smoothed)})

    return measure


@pytest.mark.parametrize("start", [20, 1000])
def test_85_people_a_group_are_found_to_5_percent_and_the_interval_covers_them(start):
    measure = t_tests(0.5, np.random.default_rng(0))
    roots = [find_root(Axis(start, 8, 5000, whole), measure, 0.9, 1000) for _ in range(12)]
    assert np.mean([abs(root.value / 170.06 - 1) < 0.05 for root in roots]) >= 0.8
    assert np.mean([root.interval[0] < 170.06 < root.interval[1] for root in roots]) >= 0.8
    assert all(root.interval[1] / root.interval[0] < 1.05**2 for root in roots)
    assert np.mean([sum(point.studies for point in root.points) for root in roots]) < 1700


def test_an_imprecise_answer_gets_at_most_twice_the_studies():
    root = find_root(Axis(170, 8, 5000, whole), t_tests(0.5, np.random.default_rng(0)), 0.9, 200)
    assert not root.is_precise and sum(point.studies for point in root.points if point.studies > SCOUT_STUDIES) == 400


def test_a_control_variate_keeps_the_statistics_moments_and_takes_the_stated_share_off_their_variance():
    """Estimates have a reliability of 0.75, and 50 people a group differ by 0.7."""
    random, found = np.random.default_rng(0), []

    def t_test(values):
        estimate, error = values[0].mean(axis=1) - values[1].mean(axis=1), np.sqrt(values.var(2, ddof=1).sum(0) / 50)
        return Statistics(estimate[None], error[None], (estimate / error)[None], np.full((1, 60), 98))

    for _ in range(300):
        truth = random.normal([[[0.7]], [[0]]], 1, (2, 60, 50))
        moved, explained = controlled(t_test(random.normal(truth, 3**-0.5)), t_test(truth), 0.7)
        found.append([moved.statistic.mean(), moved.statistic.std(ddof=1), explained])
    means, sds, explained = np.transpose(found)
    exact = stats.nct(98, 0.7 * 0.75**0.5 * 5)
    assert means.mean() == pytest.approx(exact.mean(), abs=0.015) and sds.mean() == pytest.approx(exact.std(), abs=0.02)
    assert means.var() == pytest.approx((1 - explained.mean()) * exact.var() / 60, rel=0.25)
    assert sds.var() == pytest.approx((1 - explained.mean() ** 2) * exact.var() / 120, rel=0.25)


def test_a_smoothed_power_that_the_counts_refute_is_not_believed():
    random = np.random.default_rng(0)

    def power(people):
        return stats.norm.cdf(math.sqrt(people) / 4 - 1.96)

    def measure(people, studies):
        found = Power(counted=random.binomial(studies, power(people)) / studies, smoothed=power(1.5 * people))
        return Point(at=people, studies=studies, goals={"g": found})

    exact = optimize.brentq(lambda people: power(people) - 0.9, 8, 5000)
    assert find_root(Axis(50, 8, 5000, whole), measure, 0.9, 2000).value == pytest.approx(exact, rel=0.08)


@pytest.mark.parametrize(("d", "answer"), [(0, None), (8, 8)])
def test_a_root_beyond_a_limit_takes_few_studies(d, answer):
    root = find_root(Axis(80, 8, 5000, whole), t_tests(d, np.random.default_rng(0)), 0.9, 1000)
    assert root.value == answer and sum(point.studies for point in root.points) < 250


@pytest.mark.parametrize("start", [10, 150, 1500])
def test_the_cheapest_number_of_trials_is_that_of_classical_test_theory(start):
    def mix_at(trials, guess):
        people = round(1000 * (1 + 60 / trials))
        return Mix(trials=trials, participants=people, cost=people * (8 + 0.02 * trials))

    trials, _ = cheapest_trials(Axis(start, 4, 2000, whole, "trials"), mix_at)
    assert trials == pytest.approx(math.sqrt(8 * 60 / 0.02), rel=0.03)
