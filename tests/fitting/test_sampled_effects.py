"""An effect's posterior, from a trace whose population is known."""

from types import SimpleNamespace

import numpy as np
import pytest
import xarray as xr
from scipy import special, stats

from bayesdesign.analysis.data import StudyData
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.fitting.sampled_effects import posterior_of
from tests.studies import ONE_STIMULUS, choosing, likelihood_of


def known(population):
    """A trace without any uncertainty."""
    return SimpleNamespace(posterior={name: xr.DataArray([[value] * 1000]) for name, value in population.items()})


def test_it_is_the_contrast_of_means_in_the_parameters_own_units():
    random, in_a = np.random.default_rng(0), np.arange(12) < 4
    trait = stats.zscore(random.normal(size=12), ddof=1)
    data = StudyData({"": choosing(random, np.full(12, 0.4))}, ("a",) * 4 + ("b",) * 8, {"trait": trait})
    fast = HierarchicalAnalysis.of(likelihood_of("rw_softmax", ONE_STIMULUS), data)
    draw = {"alpha_median": 0.2, "beta_median": 5, "spread": [0.8, 0.3], "correlation": [[1, 0.5], [0.5, 1]]}
    draw["shift"] = [[0.5, 0.1], [-0.5, -0.1], [0.3, 0]]
    trace = known(draw)

    logits = special.logit(0.2) + in_a - in_a.mean() + 0.3 * trait
    means = [stats.norm(each, 0.8).expect(special.expit, lb=-9, ub=9) for each in logits]
    _, difference, slope = np.linalg.lstsq(np.column_stack([np.ones(12), in_a, trait]), means)[0]
    effects = Effect(("alpha",), groups=("a", "b")), Effect(("alpha",), covariate="trait")
    assert [posterior_of(each, fast, trace).value for each in effects] == pytest.approx([difference, slope], rel=0.01)


def test_a_mean_is_as_uncertain_as_the_average_of_its_covariate():
    random, people = np.random.default_rng(0), 60
    trait = stats.zscore(random.normal(size=people), ddof=1)
    data = StudyData({"": choosing(random, np.full(people, 0.4))}, ("all",) * people, {"trait": trait})
    fast = HierarchicalAnalysis.of(likelihood_of("rw_softmax", ONE_STIMULUS), data)
    draw = {"alpha_median": 0.5, "beta_median": 5, "spread": [0.01, 0.01], "correlation": np.eye(2)}
    found = posterior_of(Effect(("alpha",)), fast, known(draw | {"shift": [[0, 0], [0.2, 0]]}))

    error = stats.sem(special.expit(0.2 * trait))
    assert np.ptp(found.interval) == pytest.approx(2 * 1.96 * error, rel=0.1)
