"""The page of a COMPASS input file."""

from bayesdesign.record import plain
from bayesdesign.report.flags import flag_note
from bayesdesign.report.methods import plans
from bayesdesign.report.numbers import point
from bayesdesign.report.page import Page, Section, Table
from bayesdesign.report.pages.planning import statistic_figure
from bayesdesign.report.qualifiers import details
from bayesdesign.report.tables import flag_counts, power_cells
from bayesdesign.results.compass import CompassRecord
from bayesdesign.scenario.goals import read_goal

MOST_STATED = 10  # rows that the answer of compass spells out


def page(result: CompassRecord) -> Page:
    """Each row's power and its statistic's distribution."""
    rows = dict(enumerate(result.rows, 1))
    powers = [
        {"row": i, "criterion": row.criterion, "trials": row.input["ntrials"], "people": row.people.recruited}
        | power_cells(row)
        for i, row in rows.items()
    ]
    inputs = [
        {"row": i, **row.input, "drawn": plain(row.drawn), "mean statistic": row.statistic.mean}
        | flag_counts(row.fits[row.model])
        for i, row in rows.items()
    ]
    figures = [statistic_figure(f"row\n{i}", f"Row {i}", row, f"Row {i}") for i, row in rows.items()]
    sections = [
        Section(
            "Power",
            [Table("rows", "Each row's power, with its 95% Monte Carlo interval.", powers, brief=True), *figures],
        ),
        Section(
            "Details", [Table("details", "Each row's input, what was really drawn, and its flagged fits.", inputs)]
        ),
    ]
    sentences = []
    for i, row in list(rows.items())[:MOST_STATED]:
        goal = read_goal(row.goal)
        sentences += [f"Row {i}: the {goal.measure()} is {point(row.estimate)}.", *details(row, goal)]
    if len(rows) > MOST_STATED:
        sentences.append(f"The table has all {len(rows)} rows.")
    notes = [*flag_note(row.fits[row.model] for row in rows.values()), *result.notes]
    return Page(result.name, sentences, sections, notes, plans.compass(result), result.command)
