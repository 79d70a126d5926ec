"""What every goal must do. A new file in goals/ is tested here on its own example."""

import json
import subprocess
import sys

import pytest

import bayesdesign as bd
from bayesdesign.engine.workers import open_workers
from bayesdesign.scenario.goals import GOALS, read_goals, read_result
from bayesdesign.simulation.objectives import Request, surrogate_objective
from tests.helpers import save, setup_of, two_models

every_goal = pytest.mark.parametrize("name", GOALS)


def scenario_with(name, **parts):
    goal = {"type": name, **GOALS[name].example}
    return two_models(goals={"g": goal}, study=GOALS[name].example_study, simulations=20, **parts)


@every_goal
def test_a_goal_is_scored_stored_and_worded(name):
    result = bd.evaluate(scenario_with(name))
    stored, goal = result.designs["d"]["g"], read_goals(result["scenario"])["g"]
    score = read_result(stored)
    assert type(score) is goal.result_class and score.document() == stored
    assert score.estimate.low <= score.value <= score.estimate.high
    assert score.people.recruited <= goal.headcount()
    assert bool(score.error_rates) == (goal.nominal_rate() is not None)
    assert goal.measure() in result.answer.replace("learning rate", "alpha")
    assert any(each.startswith("The goal g was ") for each in result.page.supplement or result.page.methods)
    assert "<svg" in result.report() or "<img" in result.report()


@every_goal
def test_a_sweep_resizes_a_goal(name):
    result = bd.run(scenario_with(name, sweep={"grid": {"participants": [6, 10]}, "target": 0.5}))
    resizes = GOALS[name].example_study or read_goals(result["scenario"])["g"].resized(6)
    assert [cell["people"]["recruited"] for cell in result["sweep"]["cells"]] == ([6, 10] if resizes else [1, 1])
    assert "in the sweep" in result.answer or "The cheapest study" in result.answer
    assert any("every point of a grid" in paragraph for paragraph in result.page.supplement or result.page.methods)


@every_goal
def test_a_search_can_steer_by_a_goal(name):
    setup = setup_of(scenario_with(name))
    with open_workers(1, None, print) as workers:
        seen = next(surrogate_objective([Request(setup, setup.scenario.designs["d"], 20, 0)], ["g"], workers))["g"]
    assert abs(seen.value) + abs(seen.smoothed) + seen.spread < float("inf")


@every_goal
def test_a_goal_is_listed_and_in_the_schema(name):
    assert {"type": name, "description": GOALS[name].__doc__} in bd.available()["goals"]
    assert GOALS[name].__doc__ and GOALS[name].__name__ in bd.schema()["$defs"]


NEW_GOAL = '''
from typing import Literal

from bayesdesign.analysis import intervals
from bayesdesign.goals.base.evaluator import SurrogateObjective
from bayesdesign.goals.base.parameter import Target
from bayesdesign.goals.base.parameter_goal import OneQuantity
from bayesdesign.goals.base.power import OneSample
from bayesdesign.goals.base.results import ParameterResult


class HighestResult(ParameterResult):
    record: float


class Highest(OneQuantity):
    """The highest estimate in a study."""

    result_class = HighestResult
    type: Literal["highest"]
    participants: int

    def evaluator(self, setting):
        return Evaluator(Target(self, setting), self.participants)

    def measure(self):
        return f"highest {self.parameter}"

    def methods(self, account):
        yield f"{account.subject} was the highest estimate, which reached {account.result.record:.1f}."


class Evaluator(OneSample):
    def result(self, samples):
        measured = self.measure(samples)
        highest = measured.estimated.max(axis=1)
        details = self.target.details([measured.sample])
        return HighestResult(estimate=intervals.mean(highest), record=highest.max(), **details)

    def surrogate_objective(self, samples):
        return SurrogateObjective.of_mean(self.measure(samples).estimated.max(axis=1))
'''
WITH_NEW_GOAL = """
import json
import bayesdesign as bd
from bayesdesign import goals

goals.__path__.append("more_goals")
result = bd.run("scenario.json", progress=False)
print(json.dumps([result.answer, " ".join(result.page.methods), result["sweep"]["cells"]]))
"""


def test_a_goal_is_added_by_one_file():
    save("more_goals/highest.py", NEW_GOAL)
    goal = {"type": "highest", "model": "rw", "parameter": "alpha", "participants": 3}
    save("scenario.json", two_models(goals={"g": goal}, sweep={"grid": {"participants": [2, 5]}}))
    done = subprocess.run([sys.executable, "-c", WITH_NEW_GOAL], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    answer, methods, cells = json.loads(done.stdout)
    assert "the highest alpha is" in answer and "The goal g was the highest estimate, which reached" in methods
    assert [cell["people"]["recruited"] for cell in cells] == [2, 5]
