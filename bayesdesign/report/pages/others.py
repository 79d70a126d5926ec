"""The pages of the smaller verbs: compass, check, simulate, export and list."""

from collections.abc import Iterator
from functools import partial

from bayesdesign.report import answer, methods
from bayesdesign.report.numbers import duration, number
from bayesdesign.report.page import Figure, Page, Section, Table
from bayesdesign.report.plots import estimates
from bayesdesign.report.tables import estimate, flag_counts
from bayesdesign.simulation.context import Document
from bayesdesign.words import counted, listed

MOST_STATED = 10  # rows that the answer of compass spells out


def compass(document: Document) -> Page:
    """Each row's power and its statistic's distribution."""
    rows = dict(enumerate(document["rows"], 1))
    powers = [
        {
            "row": i,
            "criterion": row["criterion"],
            "trials": row["input"]["ntrials"],
            "people": row["people"]["recruited"],
        }
        | {"power": estimate(row), "perfect measurement": row.get("perfect_measurement")}
        | {"false positives": row.get("false_positive_rate"), "effect drawn": row.get("effect_size")}
        for i, row in rows.items()
    ]
    details = [
        {"row": i, **row["input"], "drawn": row["drawn"], "mean statistic": row["statistic"]["mean"]}
        | flag_counts(row["fits"][row["model"]])
        for i, row in rows.items()
    ]
    figures = [
        Figure(
            f"row\n{i}",
            f"Row {i}: the statistic in each study.",
            [partial(estimates.statistic, score=row, name=f"Row {i}")],
            (4.6, 2.4),
        )
        for i, row in rows.items()
    ]
    sections = [
        Section(
            "Power",
            [Table("rows", "Each row's power, with its 95% Monte Carlo interval.", powers, brief=True), *figures],
        ),
        Section(
            "Details", [Table("details", "Each row's input, what was really drawn, and its flagged fits.", details)]
        ),
    ]
    sentences = [
        f"Row {i}: the {answer.measure(row['goal'])} is {answer.stated(row, row['goal'])}."
        for i, row in list(rows.items())[:MOST_STATED]
    ]
    if len(rows) > MOST_STATED:
        sentences.append(f"The table has all {len(rows)} rows.")
    notes = [*answer.flag_note(row["fits"][row["model"]] for row in rows.values()), *document["notes"]]
    paragraphs = methods.compass(document)
    return Page(
        document["name"], sentences, sections, notes, paragraphs, methods.references(paragraphs), document["command"]
    )


def check(document: Document) -> Page:
    """Whether the scenario can run, how long it takes, and how each model behaves on each design."""
    rows = [
        {
            "design": row["design"],
            "model": row["model"],
            "free": row.get("free"),
            "agrees": row["agrees"],
            "unidentified": row["unidentified"] or "none",
        }
        | {
            "recovery (r)": {
                name: round(r["value"], 2) for name, r in row["recovery"].items() if r["value"] is not None
            }
            or None
        }
        for row in document["models"]
    ]
    caption = (
        "The free parameters, whether simulator and likelihood agree, what the design cannot identify, and a rough "
        "look at recovery."
    )
    sentences = ["The scenario is valid.", *_findings(document["models"]), *_handicaps(document["models"])]
    if document["seconds"] is not None:
        sentences.append(
            f"A run will take about {duration(document['seconds'])} on {counted(document['workers'], 'worker')}."
        )
    sections = [Section("Models", [Table("models", caption, rows, brief=True)])]
    return Page(
        document["scenario"]["title"] or document["name"],
        sentences,
        sections,
        [*document["reading"], *document["notes"]],
    )


def _findings(rows: list[Document]) -> Iterator[str]:
    if rows and all(row["agrees"] for row in rows):
        yield "Every model's simulator and likelihood agree."
    alike: dict[str, list[Document]] = {}
    for row in rows:
        findings = [row[key] for key in ("model", "agrees", "diverged", "unidentified", "outside_fitting")]
        alike.setdefault(repr(findings), []).append(row)
    for row, *others in alike.values():
        where = f"{row['model']} on {listed(each['design'] for each in (row, *others))}"
        if row["agrees"] is False:
            yield f"{where}: the simulator and the likelihood disagree."
        if row["diverged"]:
            yield f"{where}: {row['diverged']} of {row['people']} learners diverged. Narrow the sampling prior."
        if row["unidentified"]:
            yield f"{where}: the design cannot identify {listed(row['unidentified'])}. Fix one, or change the design."
        if row["outside_fitting"]:
            yield f"{where}: {listed(row['outside_fitting'])} is sampled outside what its fitting prior allows."


def _handicaps(rows: list[Document]) -> list[str]:
    sentences = [
        f"{row['model']} pays for fitting {each['parameter']}, which is {number(each['value'])} in all its simulated "
        f"people, while {listed(each['rivals'])} {'gets' if len(each['rivals']) == 1 else 'get'} that value free. "
        f"This tilts model selection against {row['model']}: fix {each['parameter']} under its fitting, or fit it in "
        "every candidate."
        for row in rows
        for each in row.get("pays_alone", ())
    ]
    return list(dict.fromkeys(sentences))


def simulation(document: Document) -> Page:
    """The true parameters behind a simulated table."""
    people = document["participants"]
    lost = sum(person["dropped_out"] for person in people)
    sentence = f"Simulated {counted(len(people), 'person', 'people')} from {document['model']} on {document['design']}."
    if lost:
        sentence += f" {lost} dropped out, and have no rows."
    table = Table("parameters", "The true parameters.", people, brief=True)
    return Page(
        document["name"],
        [sentence],
        [Section("People", [table])],
    )


def export(document: Document) -> Page:
    """What was written, and how it is counterbalanced."""
    trials = f"with {counted(max(each['trials'] for each in document['lists']), 'trial')}"
    formats = listed(document["formats"])
    sentences = [
        f"Made {counted(len(document['lists']), 'list')} of {document['design']}, {trials}, for {formats}.",
        "Run each list's rows in order. The shown columns say which physical stimulus stands for each cue.",
    ]
    cycle = document["balanced_every"]
    notes = []
    if len(document["lists"]) % cycle:
        notes.append(f"The counterbalancing is complete with a multiple of {cycle} participants.")
    return Page(
        document["name"], sentences, [Section("Lists", [Table("lists", "The lists.", document["lists"])])], notes
    )


def listing(document: Document) -> Page:
    """Everything that comes with bayesdesign."""
    kinds = ("scenarios", "models", "paradigms", "goals", "templates")
    tables = [Table(kind, kind.capitalize(), document[kind], brief=True) for kind in kinds]
    return Page("Bundled with bayesdesign", [], [Section("Available", tables)])
