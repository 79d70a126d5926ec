"""One table's columns as trials, by the scenario's ``data`` block. No coding is ever guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from bayesdesign.designs.cues import Present
from bayesdesign.errors import InputError, shorten
from bayesdesign.files.cells import TextTable, is_missing, is_unnamed, meaning, number_in
from bayesdesign.files.labels import cues_in
from bayesdesign.model.trials import Array, Trials
from bayesdesign.spec import limits
from bayesdesign.spec.data import Data, Marker, Missing

T = TypeVar("T")


@dataclass(frozen=True)
class RoleReader:
    """Reads a table's columns by their roles."""

    table: TextTable
    spec: Data

    def name(self, role: str) -> str:
        """The column that has a role."""
        name = getattr(self.spec.columns, role) or role
        remedy = f"Give its name under data.columns.{role}. The columns are: {', '.join(self.table.header)}."
        self.table.require(name, remedy)
        return name

    def has(self, role: str) -> bool:
        """Whether an optional column is named or present."""
        return getattr(self.spec.columns, role) is not None or role in self.table

    def marked(self, marker: Marker | None) -> Array:
        """The rows that a marker picks out."""
        if marker is None:
            return np.zeros(len(self.table), bool)
        return self.table.marked(marker.column, marker.values)

    def _decoded(self, role: str, codes: Mapping[str, T], text: str) -> T:
        matches = [code for code in codes if code == text] or [c for c in codes if meaning(c) == meaning(text)]
        if len(matches) != 1:
            remedy = f"Say what it means under data.codes.{role}, which has: {', '.join(codes)}."
            raise InputError(f"{shorten(text)} has no code.", remedy)
        return codes[matches[0]]

    def numbers(self, role: str, rows: Array | None = None) -> Array:
        """A column's numbers, through its codes if it has any. NaN where missing, and outside ``rows``."""
        if (codes := getattr(self.spec.codes, role, None)) is None:
            coded = f"Say what each value means under data.codes.{role}."
            remedy = "Empty the cell, or list it under data.missing." if role == "response" else coded
            return self.table.numbers(self.name(role), remedy, rows)

        def convert(text: str) -> float:
            return np.nan if is_missing(text) and text not in codes else self._decoded(role, codes, text)

        return np.array(self.table.converted(self.name(role), convert, rows), float)

    def indices(self, role: str, count: int | None, rows: Array | None = None) -> Array:
        """Choices or stimuli, which count from 0."""
        values = self.numbers(role, rows)
        count = count or (limits.OPTIONS if role == "choice" else limits.CUES)
        bad = ~np.isin(values, range(count)) & (~np.isnan(values) | (role == "stimulus"))
        remedy = f"Say what each value means under data.codes.{role}, as in {{1: 0, 2: 1}}."
        if role == "choice":
            remedy += " List a code for no choice under data.missing."
        self.table.refuse(bad, self.name(role), f"is not a {role} from 0 to {count - 1}", remedy)
        return values

    def labels(self) -> list[str]:
        """The cue column, through its codes."""
        if (codes := self.spec.codes.cue) is None:
            return self.table.texts(self.name("cue"))
        return [str(each) for each in self.table.converted(self.name("cue"), lambda t: self._decoded("cue", codes, t))]

    def present(self, cues: Sequence[str]) -> list[Present]:
        """The cues on each row."""
        if self.spec.cue_columns:
            if len({self.table.require(cue) for cue in cues}) < len(cues):
                raise InputError(f"two of {list(cues)} name one column.", "Check their case.", source=self.table.name)
            flags = np.column_stack([self.table.flags(cue) for cue in cues])
            remedy = "Give every row a cue, such as a column of 1 for the context."
            self.table.refuse(flags.sum(axis=1) == 0, cues[0], "and the other cue columns show no cue", remedy)
            return [tuple(np.flatnonzero(row).tolist()) for row in flags]
        decoded = dict(zip(self.table.texts(self.name("cue")), self.labels()))
        return [each or () for each in self.table.converted(self.name("cue"), lambda t: cues_in(decoded[t], cues))]

    def _coded_missing(self, role: str) -> Array:
        """The rows on which a column has a code that ``data.missing`` declares."""
        missing = self.spec.missing or ()
        if isinstance(missing, Missing):
            return self.table.marked(self.name(role), getattr(missing, role))
        return self.table.marked(self.name(role), [c for c in missing if role != "outcome" or meaning(c) != 0])

    def trial_numbers(self) -> Array | None:
        """The trial column, if there is one. It must hold numbers only if the scenario names it."""
        if self.spec.columns.trial:
            return self.numbers("trial")
        if "trial" not in self.table:
            return None
        numbers = np.array(self.table.converted("trial", number_in), float)
        return None if np.isnan(numbers).all() else numbers

    def trials(self, types: Array, options: int | None, choice: bool) -> Trials:
        """One trial per row. ``stage`` numbers the values of the column that resets learning."""
        table, spec, role = self.table, self.spec, "choice" if choice else "response"
        given = ~self.marked(spec.missed) & ~self._coded_missing(role)
        probe = table.flags("probe") if spec.probe is None and "probe" in table else self.marked(spec.probe)
        response = self.indices(role, options, given) if choice else self.numbers(role, given)
        table.refuse(abs(response) > 1e12, self.name(role), "is too large", "Correct or rescale it.")
        answered = ~np.isnan(response)
        outcome, learns = self._outcomes(~probe & answered if choice else ~probe, role)
        scored = answered & ~self.marked(spec.forced)
        return Trials(
            types, outcome, response, scored, learns, np.zeros(len(table), bool), self._blocks(scored | learns)
        )

    def _outcomes(self, expected: Array, role: str) -> tuple[Array, Array]:
        """The outcomes, and the rows that teach. One that is declared missing teaches nothing."""
        table, column = self.table, self.name("outcome")
        coded = expected & self._coded_missing("outcome")
        learns = expected & ~coded
        outcome = self.numbers("outcome", learns)
        remedy = "Write 0 for no outcome, or mark the row under data.probe or data.missed."
        table.refuse(learns & np.isnan(outcome), column, "is no outcome", remedy)
        table.refuse(abs(outcome) > 1e12, column, "is too large", "Correct or rescale it.")
        outcome = np.nan_to_num(outcome)
        if coded.any() and not isinstance(self.spec.missing, Missing) and self._coded_missing(role).any():
            codes = np.array(table.converted(column, number_in, coded), float)
            remedy = f"Give the codes by column, as in `data.missing: {{{role}: [-1], outcome: [-99]}}`."
            table.refuse(abs(codes) <= abs(outcome).max(), column, "could be an outcome or a code for none", remedy)
        return outcome, learns

    def _blocks(self, counted: Array) -> Array:
        """A number for each value of the column that resets learning. A row that does not count may have none: -1."""
        if not (column := self.spec.reset):
            return np.zeros(len(self.table), np.int64)
        unnamed = np.array(self.table.converted(column, is_unnamed))
        remedy = "Fill it in on every trial, or drop such rows with data.keep."
        self.table.refuse(unnamed & counted, column, "does not say whether learning starts again", remedy)
        blocks = [str(meaning(text)) for text in self.table.texts(column)]
        return np.where(unnamed, -1, np.unique(blocks, return_inverse=True)[1])
