"""Draft a scenario for a data file. Only a column's default name counts as certain, and any other is a suggestion."""

import json
import re
import shlex
from pathlib import Path

from bayesdesign.files.cells import TextTable, number_in
from bayesdesign.files.column import is_missing
from bayesdesign.files.tables import read_table
from bayesdesign.spec import limits
from bayesdesign.spec.data import Columns, TableFile

SHOWN_VALUES, SHOWN_LENGTH = 8, 40
_ROLES = {
    "rw_softmax": ("choice", "outcome"),
    "rw": ("cue", "response", "outcome"),
    "two_step_hybrid": ("choice", "state", "second_choice", "outcome"),
}
_SECOND_STEP = re.compile(
    r"(second|(level|stage|step)_?2)_?(choice|resp|key|action|state)|(choice|action)_?s?2$|^transition"
)
_SKIN = re.compile(r"(?<![a-z])(scr|gsr|eda)s?(?![a-z])|conductance")
_RATING = re.compile(r"rating|expect")
_SUGGESTING = {
    "participant": re.compile(r"subj|particip|^(p?id|ppt?|sub)$"),
    "cue": re.compile(r"^(cs|stim|stimulus)(_?(type|name))?$"),
    "choice": re.compile(r"choice|chosen|^resp(onse)?$|resp_keys$"),
    "response": re.compile(f"{_SKIN.pattern}|{_RATING.pattern}"),
    "outcome": re.compile(r"^(us|shock|reinforced|reward|feedback)$"),
}


def drafted(data: Path, target: Path, spec: TableFile) -> str:
    """The scenario's text, in which DECIDE marks what is left to the user."""
    table = read_table(data, Columns.model_fields, spec, "--")
    columns = [(name, column.texts) for name, column in zip(table.header, table.columns) if name]
    model, response = _likely_model(table)
    lists_outcomes = "outcome_0" in table and "outcome" not in table  # as an exported list does
    roles = tuple(
        role for role in _ROLES[model] if not (role == "outcome" and lists_outcomes and model == "rw_softmax")
    )
    notes = [
        "A draft. Settle each line marked DECIDE, and remove the # before any setting that you need. Then run:",
        f"  bayesdesign check {shlex.join([str(target), str(data)])}",
        f"  bayesdesign fit {shlex.join([str(target), str(data)])}",
        f"The file has {len(table):,} rows, and these columns:",
        *(f"  {name!r}: {_described(values)}" for name, values in columns),
    ]
    lines = [
        *map(_comment, notes),
        "models:  # DECIDE: the models to fit. `bayesdesign list` shows them all.",
        f"  {model}: {{use: {model}{f', response: {response}' if response else ''}}}",
        "data:",
        *(f"  {key}: {json.dumps(value)}" for key, value in spec if value),
        *_columns(table, ("participant", *roles)),
        *_codes(table, roles),
        *_further(table, data, response),
    ]
    return "\n".join(lines) + "\n"


def _plain(name: str) -> str:
    """A column's name in lower case, with underscores between its words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name).lower()


def _likely_model(table: TextTable) -> tuple[str, str | None]:
    """The model that the columns' names suggest, and its response if that is not the model's own."""
    names = list(map(_plain, table.header))
    one_per_trial = any(re.search(r"(choice|action)_?3$", name) for name in names)
    if any(map(_SECOND_STEP.search, names)) and not one_per_trial:
        return "two_step_hybrid", None
    if "choice" not in table and any(map(_SKIN.search, names)):
        return "rw", "scr"
    if "choice" not in table and any(name in table for name in ("cue", "cs", "us")):
        return "rw", "rating" if any(map(_RATING.search, names)) else None
    return "rw_softmax", None


def _suggested(table: TextTable, role: str) -> str:
    """The one column whose name suggests a role, or else a placeholder."""
    found = [name for name in table.header if role in _SUGGESTING and _SUGGESTING[role].search(_plain(name))]
    return _quoted(found[0]) if len(found) == 1 else "COLUMN"


def _comment(text: str) -> str:
    """One line of comment, whatever the text holds."""
    return "# " + "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def _quoted(text: str) -> str:
    """Text as a YAML string."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _described(values: list[str]) -> str:
    filled = [value for value in values if not is_missing(value)]
    numbers = [number for value in filled if (number := number_in(value)) is not None]
    if len(filled) > SHOWN_VALUES and len(numbers) == len(filled):
        text = f"{len(filled):,} numbers from {min(numbers):g} to {max(numbers):g}"
    else:
        text = ", ".join(repr(value[:SHOWN_LENGTH]) for value in filled[:SHOWN_VALUES]) or "nothing"
        text += f" and {len(filled) - SHOWN_VALUES:,} more" if len(filled) > SHOWN_VALUES else ""
    return text + ("; empty on some rows" if 0 < len(filled) < len(values) else "")


def _columns(table: TextTable, roles: tuple[str, ...]) -> list[str]:
    lines = ["  columns:" if any(role in table for role in roles) else "  # columns:"]
    for role in roles:
        if role not in table:
            lines.append(f"    # {role}: {_suggested(table, role)}  # DECIDE: which column holds the {role}?")
        elif (name := table.header[table.require(role)]).isprintable():
            lines.append(f"    {role}: {_quoted(name)}")
        else:
            lines.append(f"    {role}: {role}")
    if "day" in table:
        lines.append("    # day: day  # DECIDE: does learning go on overnight? To compare days, write `session: day`.")
    return lines


def _codes(table: TextTable, roles: tuple[str, ...]) -> list[str]:
    """A line for each column whose values cannot be read as they are."""
    lines = []
    for role in (*roles, "stimulus"):
        if role in ("cue", "response") or role not in table:
            continue
        values = sorted(value for value in set(table.texts(role)) if not is_missing(value))
        numbers = {number_in(value) for value in values}
        plain = None not in numbers if role == "outcome" else numbers == set(range(len(numbers)))
        if not plain:
            pairs = ", ".join(f"{_quoted(value)}: NUMBER" for value in values[: limits.CUES])
            question = "what is each worth?" if role == "outcome" else "number them from 0."
            lines.append(f"    # {role}: {{{pairs}}}  # DECIDE: {question} A code for no value goes under missing.")
    return ["  # codes:", *lines] if lines else []


def _further(table: TextTable, data: Path, response: str | None) -> list[str]:
    """Settings that this table may need."""
    lines = []
    if response == "rating":
        lines.append("  # response_range: [LOWEST, HIGHEST]  # DECIDE: what are the ends of the rating scale?")
    if "participant" not in table:
        lines.append(f"  # file_name: {_quoted('{id}' + data.suffix)}  # DECIDE: or is the id in each file's name?")
    if "outcome" not in table and sum(bool(re.search("[0-9]", name)) for name in table.header) > SHOWN_VALUES:
        lines.append('  # wide: {choice: "choice_{trial}", outcome: "outcome_{trial}"}  # DECIDE: a column per trial?')
    if "session" in table:
        lines.append("  # DECIDE: to compare the sessions, add `session: session` under columns.")
    return [
        *lines,
        "  # keep: {column: COLUMN, values: [VALUE]}  # DECIDE: are only some rows trials?",
        "  # reset: COLUMN  # DECIDE: does learning start again where a column changes, as with new stimuli?",
        "  # missing: [-1]  # DECIDE: does a code stand for no value?",
    ]
