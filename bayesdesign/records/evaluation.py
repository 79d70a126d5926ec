"""The record of a run or an evaluation."""

from functools import cached_property

from bayesdesign.planning.findings import Findings
from bayesdesign.records.header import ScenarioHeader
from bayesdesign.scenario.goals import read_goal
from bayesdesign.scoring.goal import Goal
from bayesdesign.sweep.records import ScoredCell


class EvaluationRecord(Findings, ScenarioHeader):
    """Designs scored on goals."""

    notes: list[str]

    @cached_property
    def goals(self) -> dict[str, Goal]:
        """The scenario's goals."""
        return {name: read_goal(goal) for name, goal in self.scenario["goals"].items()}

    def goal_in(self, cell: ScoredCell) -> Goal:
        """The goal that a cell of the sweep was scored on."""
        return cell.varied(self.goals[cell.goal])
