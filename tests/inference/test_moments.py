"""Sites against closed forms, and the algebra of small matrices against NumPy's."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesdesign.inference.population.moments import Tilted
from bayesdesign.inference.population.nodes import PlacedNodes, nodes, rotations
from bayesdesign.inference.population.sites import Sites
from bayesdesign.inference.population.small_matrices import concave, inverted, standardised


def likelihood_from(function):
    """``function`` takes data sets x nodes x z values."""
    return SimpleNamespace(around=lambda _, means, roots, points: function(means[:, None] + (roots @ points).mT))


def standard_posteriors(people, size):
    return np.zeros((people, size)), np.tile(np.eye(size), (people, 1, 1))


def placed_under_the_standard_normal(likelihood, people, size, count):
    normal = standard_posteriors(people, size)
    return PlacedNodes.under(likelihood, np.zeros(people), *normal, nodes(size, count), rotations(size, people))


def test_a_gaussian_likelihood_keeps_its_site_on_nodes_that_were_placed_for_another_posterior():
    precision, natural = np.array([[2.0, 0.6], [0.6, 0.5]]), np.array([0.7, -0.2])
    likelihood = likelihood_from(lambda z: 3 + z @ natural - ((z @ precision) * z).sum(axis=2) / 2)
    exact = Sites(precision[None], natural[None], np.array([3.0]))
    placed = placed_under_the_standard_normal(likelihood, 1, 2, 32)
    tilted = Tilted.of(placed, exact, np.array([[0.3, -0.2]]), np.array([[[0.4, 0.1], [0.1, 0.8]]]))
    for found, expected in zip(tilted.matching_sites(np.zeros((1, 2, 2)), share=1), exact):
        assert found == pytest.approx(expected)


def test_only_those_whose_posterior_has_moved_away_get_new_nodes():
    likelihood = likelihood_from(lambda z: z.sum(axis=2))
    placed, (means, covariances) = placed_under_the_standard_normal(likelihood, 3, 2, 32), standard_posteriors(3, 2)
    means[0], means[1], covariances[2] = 0.1, 2, 0.1 * np.eye(2)
    followed = placed.following(likelihood, np.zeros(3), means, covariances)
    assert followed.means.tolist() == [[0, 0], [2, 2], [0, 0]]
    assert followed.roots @ followed.roots.mT == pytest.approx(covariances)
    assert followed.log_likelihoods == pytest.approx(followed.points().sum(axis=2))


def test_the_nodes_errors_do_not_add_up_over_people():
    """The likelihood is a curved ridge in two of six parameters, so nobody's data say anything about the other four."""
    people, size = 1000, 6
    likelihood = likelihood_from(lambda z: -((z[..., 0] - z[..., 1] ** 2 / 2) ** 2))
    flat = Sites(np.zeros((people, size, size)), np.zeros((people, size)), np.zeros(people))
    placed = placed_under_the_standard_normal(likelihood, people, size, 512)
    normal = standard_posteriors(people, size)
    sites = Tilted.of(placed, flat, *normal).matching_sites(slack=normal[1], share=1)
    information, slopes = sites.precision[:, 2:, 2:], sites.natural[:, 2:]
    assert np.abs(information.mean(axis=0)).max() < information.std(axis=0).min() / 4
    assert np.abs(slopes.mean(axis=0)).max() < slopes.std(axis=0).min() / 4


@given(st.integers(1, 8), st.integers(0, 1000))
def test_inverses_and_determinants_are_numpys(size, seed):
    roots = np.random.default_rng(seed).normal(size=(3, 2, size, size + 1))
    matrices = roots @ roots.mT
    inverses, log_determinants = inverted(matrices.mT)
    assert inverses == pytest.approx(np.linalg.inv(matrices.mT), rel=1e-6, abs=1e-9)
    assert log_determinants == pytest.approx(np.linalg.slogdet(matrices)[1], abs=1e-8)


@given(st.integers(1, 6), st.integers(0, 1000))
def test_a_concave_matrix_loses_only_its_negative_eigenvalues(size, seed):
    random = np.random.default_rng(seed)
    axes, values = np.linalg.qr(random.normal(size=(5, 2, size, size)))[0], random.normal(1, 1, (5, 2, 1, size))
    assert concave((axes * values) @ axes.mT) == pytest.approx((axes * np.maximum(values, 0)) @ axes.mT, abs=1e-9)


@given(st.integers(1, 6), st.integers(0, 1000))
def test_a_substituted_site_has_the_same_value_at_the_same_point(size, seed):
    random = np.random.default_rng(seed)
    (half, matrix), (natural, origin, u) = random.normal(size=(2, 4, size, size)), random.normal(size=(3, 4, size))
    sites = Sites(half + half.mT, natural, random.normal(size=4))

    def value(own, z):
        return own.constant + np.vecdot(own.natural - np.matvec(own.precision, z) / 2, z)

    assert value(sites.substituted(origin, matrix), u) == pytest.approx(value(sites, origin + np.matvec(matrix, u)))


@given(st.integers(1, 6), st.integers(0, 1000))
def test_standardised_normals_are_numpys(size, seed):
    random = np.random.default_rng(seed)
    means, roots = random.normal(size=(4, 3, size)), random.normal(size=(4, 3, size, size))
    origins, matrices = random.normal(size=(4, 1, size)), random.normal(size=(4, 1, size, size))
    centres, spreads = standardised(means, roots @ roots.mT, origins[:, 0], matrices[:, 0])
    assert centres == pytest.approx(np.matvec(matrices, means - origins))
    assert spreads == pytest.approx(matrices @ roots @ roots.mT @ matrices.mT)
