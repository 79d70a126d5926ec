"""Columns of labels: who a row belongs to, and which cues it shows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from bayesdesign.designs.cues import Present, in_context, split_label, task_of
from bayesdesign.errors import InputError, require_known, shorten
from bayesdesign.files.cells import TextTable, number_in, require_visible
from bayesdesign.files.column import is_missing
from bayesdesign.model.trials import CONTEXT, Array, Task
from bayesdesign.spec import limits


def identifiers(table: TextTable, column: str) -> list[str]:
    """Ids as they are written, except that 7.0 is 7. Whatever could split one person or merge two is refused."""
    seen: dict[str, str] = {}

    def convert(text: str) -> str:
        require_visible(text)
        if is_missing(text) or len(text) > limits.NAME_LENGTH or re.match(r"#\S+[!?]$", text):
            raise InputError(f"{shorten(text)} is not an id.", "Give every row one, and delete notes and totals.")
        if re.fullmatch(r"[0-9]+[.,]0|[0-9]([.,][0-9]+)?[eE]\+[0-9]+", text):
            if (number := number_in(text)) is None or ("+" in text and number >= 1e5):
                raise InputError(f"{text!r} is an id that a spreadsheet has rounded.", "Save the column as text.")
            text = str(round(number)) if "+" in text else text[:-2]
        if seen.setdefault(id_key(text), text) != text:
            raise _doubt(text, seen[id_key(text)])
        return text

    ids = table.mapped(column, convert, object).tolist()
    _refuse_outliers(table, column, ids)
    return ids


def _refuse_outliers(table: TextTable, column: str, ids: list[str]) -> None:
    """Refuse an id on a single row if it looks like a slip or a note, and not like someone who left at once.

    It does if it holds its neighbour's id, interrupts someone's otherwise unbroken rows, or is a word among numbers.
    """
    counts = Counter(ids)
    if 1 not in counts.values():
        return
    runs = Counter(person for person, _ in groupby(each for each in ids if counts[each] > 1))
    numbered = all(re.search(r"\d", person) for person in runs)
    for row in (row for row, own in enumerate(ids) if counts[own] == 1):
        own, others = ids[row], [other for other in ids[max(row - 1, 0) : row + 2] if counts[other] > 1]
        with table.blamed(row, column):
            for other in others:
                if re.search(rf"(?<![^\W_]){re.escape(other)}(?![^\W_])", own):
                    raise _doubt(own, other)
            if len(others) == 2 and others[0] == others[1] and runs[others[0]] == 1:
                problem = f"{own!r} has this one row, in the middle of those of {others[0]!r}."
                raise InputError(problem, "Correct the id, or move the row if it is another person's.")
            if others and numbered and not re.search(r"\d", own):
                problem = f"{own!r} has this one row, and the other ids are numbered."
                raise InputError(problem, "Correct the id, or delete the row if it is a note or a total.")


def _doubt(first: str, second: str) -> InputError:
    return InputError(f"{first!r} and {second!r} could be one person or two.", "Spell them the same, or clearly apart.")


def id_key(text: str) -> str:
    """What an id is matched by, since spreadsheets drop leading zeros and BIDS adds a prefix."""
    return unicodedata.normalize("NFKC", text).casefold().removeprefix("sub-").lstrip("0")


def cues_in(label: str, cues: Sequence[str]) -> Present:
    """A label's cues. Letter case is ignored where that helps, unless two cues differ by it alone."""
    if not 0 < len(label) <= limits.NAME_LENGTH:
        raise InputError(f"{shorten(label)} is not a cue.", "Give every row one, and delete notes and totals.")
    try:
        return split_label(label, cues)
    except InputError as error:
        folded = [cue.casefold() for cue in cues]
        if len(set(folded)) < len(folded):
            raise
        try:
            return split_label(label.casefold(), folded)
        except InputError:
            raise error from None


def trial_types(
    tables: Sequence[TextTable], written: Sequence[Sequence[Present]], cues: Sequence[str], contexts: Sequence[str]
) -> tuple[Task, list[Array]]:
    """The task and each table's trial types, from each row's cues and any declared context that its column names."""

    def known(text: str) -> str | None:
        if text:
            require_known("context", text, contexts)
        return text or None

    present = []
    for table, rows in zip(tables, written):
        if contexts and CONTEXT in table:
            rows = [in_context(row, context, cues) for row, context in zip(rows, table.converted(CONTEXT, known))]
        present.append(rows)
    task = task_of(cues, (row for rows in present for row in rows), contexts)
    index = {row: i for i, row in enumerate(task.types)}
    return task, [np.array([index[row] for row in rows]) for rows in present]


def evident_cues(labels: Iterable[str], key: str, source: str) -> tuple[str, ...]:
    """The cues that undeclared labels are made of, if there is only one sensible reading."""
    words = sorted({word for label in labels for word in label.split()}, key=lambda word: (len(word), word))
    cues: list[str] = []
    for word in words[: limits.TRIAL_TYPES]:
        try:
            split_label(word, cues)
        except InputError:
            like = any(cue.casefold() in word.casefold() for cue in cues if not (cue + word)[-1].isdigit())
            if like or (word.isalpha() and 1 < len(word) <= 3 and not word.islower()):
                problem = f"{shorten(word)} could be one cue or several together."
                raise InputError(problem, f"List the cues under {key}, as in [A, B].", source=source) from None
            cues.append(word)
    return tuple(sorted(cues))


def counted_from_zero(labels: Iterable[object]) -> str:
    """Codes to paste into a scenario, as in {3: 0, 4: 1}."""
    return "{" + ", ".join(f"{label}: {number}" for number, label in enumerate(labels)) + "}"


def spelling_key(label: str) -> str:
    """What two spellings of one label have in common."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")
