"""The record of a COMPASS input file's run."""

from bayesdesign.records.header import Header
from bayesdesign.scoring.scores import PowerScore
from bayesdesign.simulation.context import Document


class CompassRow(PowerScore):
    """One row's power, with what it asked for."""

    criterion: str
    input: Document
    goal: Document
    scenario: Document


class CompassRecord(Header):
    """Every row."""

    rows: list[CompassRow]
    notes: list[str]
