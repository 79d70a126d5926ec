"""Each person's rows, in the order of their trials, with the places where learning starts again."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bayesdesign.errors import InputError
from bayesdesign.files.data.repeats import refuse_repeats
from bayesdesign.files.data.roles import RoleReader
from bayesdesign.files.data.segments import Segment, are_copies, in_sequence
from bayesdesign.files.data.sessions import session_numbers
from bayesdesign.files.labels import id_key
from bayesdesign.files.row_order import all_differ, check_order, numbers_at, rows_by_person
from bayesdesign.model.trials import Array, Trials
from bayesdesign.spec import limits

_COUNTER = re.compile(r"(.*\.)?thisN|trial_index")  # PsychoPy's and jsPsych's count of what they have shown
_BY_COUNTER = "Trials are in the order in which the program showed them, which is not that of their numbers."


def by_person(
    tables: list[RoleReader], rows: list[Trials], named: Sequence[Path], reading: list[str]
) -> dict[str, list[Segment]]:
    """Everyone's segments, under the first spelling of their id. ``named`` are the paths as the user gave them."""
    people: dict[str, list[Segment]] = {}
    spellings: dict[str, str] = {}
    spec, copies = tables[0].spec, {}
    for reader, trials in zip(tables, rows):
        numbers = reader.trial_numbers()
        for written, own in rows_by_person(reader.participants).items():
            person = spellings.setdefault(id_key(written), written)
            order = np.concatenate(
                [_in_order(reader, each, trials[each], numbers, reading) for each in _by_session(own, trials)]
            )
            reset = _resets(trials.stage[order]) | trials.reset[order]
            in_order = replace(trials[order], reset=reset, stage=np.zeros(len(own), np.int64))
            segment = Segment(reader, order, in_order, None if numbers is None else numbers[order])
            earlier = people.setdefault(person, [])
            if (twin := next((k for k, each in enumerate(earlier) if are_copies(each, segment)), None)) is not None:
                pair = sorted([earlier[twin], segment], key=lambda each: (-len(each.rows), len(each.path.parts)))
                earlier[twin], copies[pair[1].path] = pair[0], pair[0].path
                continue
            if earlier and spec.several_files is None and not _is_new_session(trials[own], earlier):
                problem = f"{written} is in an earlier file too{'' if person == written else f', as {person}'}."
                remedy = "Set data.several_files to continue or reset, or give each file's people their own ids."
                raise InputError(problem, remedy, source=reader.table.place(own[0]))
            earlier.append(segment)
    if copies:
        copy, original = next(iter(copies.items()))
        reading.append(
            f"Files that repeat another's rows, which are read once: {len(copies)}, such as {copy} ({original})."
        )
    return {person: in_sequence(segments, spec, named) for person, segments in people.items()}


def _is_new_session(trials: Trials, earlier: list[Segment]) -> bool:
    return not any(np.isin(session_numbers(trials), session_numbers(segment.trials)).any() for segment in earlier)


def _by_session(rows: Array, trials: Trials) -> list[Array]:
    """One person's rows, session by session."""
    numbers = session_numbers(trials)[rows]
    return [rows[numbers == number] for number in dict.fromkeys(numbers.tolist())]


def _resets(blocks: Array) -> Array:
    """Where the block changes. A row in no block changes nothing."""
    reset, placed = np.zeros(len(blocks), bool), np.flatnonzero(blocks >= 0)
    reset[placed[1:]] = np.diff(blocks[placed]) != 0
    return reset


def _as_shown(reader: RoleReader, rows: Array) -> Array | None:
    """Each row's place by the program's own counter, if there is one. In a list's, it may start again in each block."""
    counters = [numbers_at(reader.table, name, rows) for name in reader.table.header if _COUNTER.fullmatch(name)]
    rising = not any(((np.diff(each) < 0) & (each[1:] > np.fmin.reduce(each))).any() for each in counters)
    as_written = np.arange(len(rows)) if counters and rising and "shown_1" in reader.table else None
    return next(filter(all_differ, counters), as_written)


def _in_order(reader: RoleReader, rows: Array, trials: Trials, numbers: Array | None, reading: list[str]) -> Array:
    """As a program showed them, or else by a named trial column: within each block, if the numbers start again."""
    own, shown = None if numbers is None else numbers[rows], _as_shown(reader, rows)
    by_list = shown is not None and "shown_1" in reader.table  # its rows are gathered, and may come twice running
    column = reader.further("trial")
    refuse_repeats(reader.table, rows, trials, shown if by_list else own, column, reader.further("outcome"))
    if shown is not None and own is not None and len(rows) <= limits.TRIALS:
        order = np.argsort(shown)
        if all_differ(own) and (np.diff(own[order]) < 0).any() and _BY_COUNTER not in reading:
            reading.append(_BY_COUNTER)
        return rows[order]
    if own is None or not reader.spec.columns.trial:
        remedy = (
            "If the trials were shown in the rows' order, as by a loop that shuffles a list, set "
            "`data.columns.trial: false`. If the rows were sorted afterwards, set `data.columns.trial: trial`."
        )
        check_order(reader.table, rows, remedy)
        return rows
    _, first, block = np.unique(trials.stage, return_index=True, return_inverse=True)
    turn = first[block] if len(np.unique(own)) < len(own) else np.zeros(len(own))
    order = np.lexsort((own, turn))
    shared = np.concatenate([[False], (np.diff(own[order]) == 0) & (np.diff(turn[order]) == 0)])
    remedy = (
        "Number each person's trials once, or remove data.columns.trial to keep the rows' order. "
        "If learning starts again with the numbers, name the block's column under data.reset."
    )
    reader.table.refuse(rows[order][np.isnan(own[order]) | shared], column, "does not place this trial", remedy)
    return rows[order]
