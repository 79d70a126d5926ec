"""The approximation of a hierarchical test, which steers a search."""

import math

import numpy as np
import pytest

import bayesdesign as bd
from bayesdesign.files.scenarios import Loaded, read_scenario
from bayesdesign.goals.base.study_analysis import by_test
from bayesdesign.search.run import Searcher
from bayesdesign.simulation.studies import StudyPipeline
from tests.examples import groups
from tests.helpers import normal, one_model
from tests.planned import groups_of, hypothesis, planned

NOISE, SPREAD, PEOPLE = 0.5, 0.1, 200
ONLY_INTERCEPT = {"alpha": 0.3, "w0": 0, "slope": 1, "sd": NOISE}
FREE_LENGTH = {"cues": ["A"], "stages": [{"trials": {"free": [4, 60]}, "p_cs": {"A": 1}, "p_us": {"A": 0.5}}]}


def intercepts(trials=8, **sampling):
    sampling = ONLY_INTERCEPT | {"intercept": normal(0, SPREAD)} | sampling
    model = one_model("rw", {"notation": f"{trials}A+"}, sampling=sampling, fitting=ONLY_INTERCEPT)
    study = groups_of(a=PEOPLE, b=PEOPLE) | {"effects": [{"parameter": "intercept", "group": "a", "d": 0.4}]}
    return planned(study, model, g=hypothesis("a - b", parameter="intercept", test="hierarchical"))


def approximated(scenario, **search):
    search = {"maximize": "g", "design": FREE_LENGTH} | search
    return Searcher.of(Loaded(read_scenario(scenario | {"search": search})).setup).aim.approximated


@pytest.mark.parametrize("trials", [8, 100])
def test_a_difference_of_intercepts_has_the_standard_error_of_a_linear_mixed_model(trials):
    setup = Loaded(read_scenario(intercepts(trials))).setup
    schedule = setup.schedule(setup.scenario.designs["d"])
    (studies,) = setup.evaluators(schedule.task, ["g"], 20, 0, approximate=["g"])["g"].studies(True)
    analysed = StudyPipeline.of(setup, schedule, studies, 0)(0, 20)
    (found,) = by_test(studies.analysis.tests, [each.statistics for each in analysed])
    assert np.mean(found.error) == pytest.approx(math.sqrt(2 * (SPREAD**2 + NOISE**2 / trials) / PEOPLE), rel=0.03)


def test_it_replaces_only_a_hierarchical_test_of_the_true_model_that_need_reach_no_value():
    assert approximated(intercepts()) == ["g"]
    assert not approximated(intercepts(), require={"g": {"min": 0.8}})
    assert not approximated(intercepts(alpha=normal(0.3, 0.1)))
    for other in ({"parameter": "intercept"}, {"parameter": "non_learners", "test": "hierarchical"}):
        assert not approximated(intercepts() | {"goals": {"g": hypothesis("a - b", **other)}})


def test_only_a_search_that_merely_ranks_by_a_hierarchical_test_has_fewer_simulations_by_default():
    search = {"maximize": "g", "design": FREE_LENGTH}
    searching = {key: value for key, value in intercepts().items() if key != "simulations"} | {"search": search}

    def simulations(**changes):
        return read_scenario(searching | changes).scenario.simulations

    assert simulations() == 200
    assert simulations(simulations=1000) == 1000
    assert simulations(search=None) == 1000
    assert simulations(search=search | {"require": {"g": {"min": 0.8}}}) == 1000
    assert simulations(solve={"for": "participants", "power": 0.8}) == 1000
    assert simulations(goals={"g": hypothesis("a - b", parameter="intercept", test="separate")}) == 1000


def test_a_search_that_it_steers_is_reported_by_the_test_itself():
    means = ({"intercept": normal(mean, SPREAD)} for mean in (0, 0.15))
    goal = groups(*means, sizes=(10, 10), parameter="intercept", test="hierarchical")
    search = {"maximize": "g", "design": FREE_LENGTH, "iterations": 8, "simulations": 6}
    scenario = intercepts() | {"study": None, "goals": {"g": goal}, "search": search, "simulations": 6}
    result = bd.run(scenario, out="out", workers=1)
    assert result["search"]["approximated"] == ["g"] and result.optimized["stages"][0]["trials"] > 30
    assert "Each design was scored on 6 simulated studies" in result.answer
    assert bd.evaluate("out/optimized.yaml", workers=1).designs == result.designs
