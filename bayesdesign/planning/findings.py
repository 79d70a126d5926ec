"""What running a plan finds."""

from bayesdesign.scenario.goals import AnyScore
from bayesdesign.scoring.record import Record
from bayesdesign.search.records import SearchRecord
from bayesdesign.simulation.description import Description
from bayesdesign.sweep.records import SweepRecord

Scores = dict[str, dict[str, AnyScore]]  # design -> goal -> its score


class Findings(Record):
    """The designs' scores and descriptions, and whatever else the scenario asked for."""

    designs: Scores
    descriptions: dict[str, Description]
    robustness: dict[str, Scores] | None = None  # by truth
    search: SearchRecord | None = None
    sweep: SweepRecord | None = None
