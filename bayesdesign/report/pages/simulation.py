"""The page of a simulated data table."""

from bayesdesign.records.simulation import SimulationRecord
from bayesdesign.report.page import Page, Section, Table
from bayesdesign.words import counted


def page(result: SimulationRecord) -> Page:
    """The true parameters behind a simulated table."""
    people = result.participants
    lost = sum(person["dropped_out"] for person in people)
    sentence = f"Simulated {counted(len(people), 'person', 'people')} from {result.model} on {result.design}."
    if lost:
        sentence += f" {lost} dropped out, and have no rows."
    table = Table("parameters", "The true parameters.", people, brief=True)
    return Page(
        result.name,
        [sentence],
        [Section("People", [table])],
    )
