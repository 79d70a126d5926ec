"""The record of a check."""

from bayesdesign.records.header import ScenarioHeader
from bayesdesign.simulation.context import Document


class CheckRecord(ScenarioHeader):
    """How each model behaves on each design, and how long a run takes."""

    models: list[Document]
    seconds: float | None
    workers: int
    reading: list[str]
    notes: list[str]
