"""One table's columns as trials, by the scenario's ``data`` block. No coding is ever guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from bayesdesign.designs.cues import Present
from bayesdesign.errors import InputError, shorten
from bayesdesign.files.cells import TextTable, column_key, meaning, number_in
from bayesdesign.files.column import is_missing
from bayesdesign.files.data.computed import coded_rows, operand
from bayesdesign.files.data.rows import AT_SECOND_STEP
from bayesdesign.files.further_columns import one_per_option
from bayesdesign.files.labels import cues_in
from bayesdesign.files.outliers import IF_REAL
from bayesdesign.model.table import FORCED, PROBE, RESET, RT, SECOND, STATE, with_first_step
from bayesdesign.model.trials import Array, Trials
from bayesdesign.spec import limits
from bayesdesign.spec.data import Data, Marker, Missing

T = TypeVar("T")

LONGEST_RT, SHORTEST_USUAL_RT = 60, 0.02  # seconds


@dataclass(frozen=True)
class RoleReader:
    """Reads a table's columns by their roles."""

    table: TextTable
    spec: Data
    participants: list[str]  # whose each row is

    def name(self, role: str) -> str:
        """The column that has a role."""
        if getattr(self.spec.columns, role, None) is False:
            raise InputError("it is turned off, and is needed.", "Name its column.", ("data", "columns", role))
        key = role if role in type(self.spec.columns).model_fields else f"further.{role}"
        remedy = f"Give its name under data.columns.{key}. {self.table.column_list}"
        self.table.require(name := self.further(role), remedy)
        return name

    def further(self, role: str) -> str:
        """The name that a role's column would have, whether or not it is there."""
        if shared := self.spec.columns.of_both_steps().get(role):
            return shared + AT_SECOND_STEP
        named = dict(self.spec.columns).get(role)
        return named if isinstance(named, str) else (self.spec.columns.further or {}).get(role, role)

    def has(self, role: str) -> bool:
        """Whether an optional column is named, or is present and has not been given another role."""
        if (named := getattr(self.spec.columns, role, None)) is not None:
            return named is not False
        taken = [*self.spec.columns.named(), *(self.spec.cue_columns or ())]
        if role == RESET and self.spec.reset:
            taken.append(self.spec.reset)
        return role in self.table and column_key(role) not in map(column_key, taken)

    def per_option(self, stem: str, options: int) -> list[str]:
        """The columns with a value for each option, if there are any."""
        if (named := getattr(self.spec.columns, stem)) is None:
            remedy = f"Or list them in order under data.columns.{stem}, where [] leaves them out."
            return one_per_option(self.table, stem, options, remedy)
        if len(named) not in (0, options):
            problem = f"it names {len(named)} columns for {options} options."
            raise InputError(problem, "Name one for each, or set data.options.", ("data", "columns", stem))
        return list(named)

    def _flagged(self, role: str, marker: Marker | None) -> Array:
        """The rows that a marker picks out, or without one those with 1 in the role's column."""
        return self.table.flags(self.name(role)) if marker is None and self.has(role) else self.marked(marker)

    def marked(self, marker: Marker | None) -> Array:
        """The rows that a marker picks out."""
        if marker is None:
            return np.zeros(len(self.table), bool)
        return self.table.marked(marker.column, marker.values)

    def decoded(self, role: str, codes: Mapping[str, T], text: str) -> T:
        """What a cell means."""
        matches = [code for code in codes if code == text] or [c for c in codes if meaning(c) == meaning(text)]
        if len(matches) != 1:
            remedy = f"Say what it means under data.codes.{role}, which has: {', '.join(codes)}."
            raise InputError(f"{shorten(text)} has no code.", remedy)
        return codes[matches[0]]

    def numbers(self, role: str, rows: Array | None = None, column: str | None = None) -> Array:
        """A column's numbers, through its role's codes if it has any. NaN where missing, and outside ``rows``."""
        column = column or self.name(role)
        if (codes := getattr(self.spec.codes, role, None)) is None:
            try:
                return self.table.numbers(column, "Empty the cell, or list it under data.missing.", rows)
            except InputError as error:
                if role in dict(self.spec.codes) and "is not a number" in error.problem:
                    error.remedy = self._how_to_code(role, column, rows)
                raise

        def convert(text: str) -> float:
            return np.nan if is_missing(text) and text not in codes else self.decoded(role, codes, text)

        return self.table.mapped(column, convert, float, rows)

    def _how_to_code(self, role: str, column: str, rows: Array | None, count: int | None = None) -> str:
        """The line to paste, with the column's own values, if there are no more than ``count`` to tell apart."""
        cells = [text or "" for text in self.table.converted(column, str, rows)]
        texts = {text for text in cells if not is_missing(text)}
        sets = [texts]
        if role == SECOND + "choice" and self.further(STATE) in self.table:
            pairs = {
                pair for pair in zip(self.table.converted(self.further(STATE), meaning), cells) if pair[1] in texts
            }
            if len(pairs) == len(texts):  # each state has options of its own
                sets = [{text for own, text in pairs if own == state} for state in {own for own, _ in pairs}]
        remedy = f"Say what each value means under data.codes.{role}."
        if max(map(len, sets), default=0) <= (count or limits.OPTIONS) and role != "outcome":
            ranks = [enumerate(sorted(own, key=lambda text: (number_in(text) or 0, text))) for own in sets]
            codes = sorted(f"{text if text.isdecimal() else repr(text)}: {k}" for own in ranks for k, text in own)
            remedy = (
                f"Say what each value means, as in `data.codes.{role}: {{{', '.join(codes)}}}`, and check the order."
            )
        if role == "stimulus":
            remedy += " If this column is not what is learned about, set `data.columns.stimulus: null`."
        if role.endswith("choice"):
            remedy += " List a code for no choice under data.missing."
        return remedy

    def sides(self, options: int | None) -> tuple[Array, Array]:
        """The options on the left and on the right. A side may be empty."""
        left, right = (self.indices("choice", options, column=self.name(side)) for side in ("left", "right"))
        return left, right

    def choices(self, role: str, options: int | None, rows: Array) -> Array:
        """The options chosen, whether the file has them or their sides."""
        if not (self.spec.choice_is == "side" or self.spec.codes.side):
            return self.indices(role, options, rows)
        codes: Mapping[str, str] = self.spec.codes.side or {"left": "left", "right": "right"}
        column, (left, right) = self.name(role), self.sides(options)

        def side_in(text: str) -> str:
            return "" if is_missing(text) else self.decoded("side", codes, text)

        side = self.table.mapped(column, side_in, object, rows)
        chosen = np.select([side == "left", side == "right"], [left, right], np.nan)
        remedy = "Correct it, or fill in that side's column."
        self.table.refuse(side.astype(bool) & np.isnan(chosen), column, "is a side with no option on it", remedy)
        return chosen

    def indices(self, role: str, count: int | None, rows: Array | None = None, column: str | None = None) -> Array:
        """Choices, stimuli or states, which count from 0."""
        column = column or self.name(role)
        values = self.numbers(role, rows, column)
        count = count or (limits.OPTIONS if role.endswith("choice") else limits.CUES - (role == STATE))
        may_lack = role.endswith("choice") | (False if rows is None else ~rows)
        bad = ~np.isin(values, range(count)) & ~(np.isnan(values) & may_lack)
        if bad.any():
            remedy = self._how_to_code(role, column, rows, min(count, limits.OPTIONS))
            self.table.refuse(bad, column, f"is not a {role} from 0 to {count - 1}", remedy)
        return values

    def labels(self) -> list[str]:
        """The cue column, through its codes."""
        if (codes := self.spec.codes.cue) is None:
            return self.table.texts(self.name("cue"))
        return [str(each) for each in self.table.converted(self.name("cue"), lambda t: self.decoded("cue", codes, t))]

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

    def coded_missing(self, role: str, column: str | None = None) -> Array:
        """The rows on which a column has a code that ``data.missing`` declares for its role."""
        return coded_rows(self.table, column or self.name(role), self.spec, role)

    def trial_numbers(self) -> Array | None:
        """The trial column, if there is one. It must hold numbers only if the scenario names it."""
        if self.spec.columns.trial:
            return self.numbers("trial")
        if "trial" not in self.table:
            return None
        numbers = self.table.mapped("trial", number_in, float)
        return None if np.isnan(numbers).all() else numbers

    def trials(self, role: str, types: Array, options: int | None, measures: Sequence[str]) -> Trials:
        """One choice or response a row. ``stage`` numbers the values of the column that resets learning."""
        trials = self._step(role, ~self.marked(self.spec.missed), options, measures)
        return self._taught(replace(trials, type=types), role)

    def two_step_trials(self, options: int | None, states: int | None, measures: Sequence[str]) -> Trials:
        """The same with two choices a row. A trial without a first choice is missed as a whole."""
        first = self._step("choice", ~self.marked(self.spec.missed), options, measures)
        second = self._step(SECOND + "choice", ~np.isnan(first.response), options, measures)
        state = self.indices(STATE, states, ~np.isnan(second.response))
        second = replace(second, type=1 + np.nan_to_num(state).astype(np.int64))
        return with_first_step(self._taught(second, SECOND + "choice"), first)

    def _step(self, role: str, given: Array, options: int | None, measures: Sequence[str]) -> Trials:
        """One response a row, with no outcomes yet. One that lacks a measure teaches, and is not scored."""
        table, given = self.table, given & ~self.coded_missing(role)
        response = self.numbers(role, given) if role == "response" else self.choices(role, options, given)
        table.refuse_too_large(response, self.name(role))
        answered, forced = ~np.isnan(response), self._flagged(FORCED, self.spec.forced)
        learns = ~self._flagged(PROBE, self.spec.probe) & (answered | (role == "response"))
        scored, columns = answered & ~forced, {FORCED: forced}
        for name in measures:
            values = self._measure(name, SECOND + name if role.startswith(SECOND) else name, scored)
            scored, columns[name] = scored & ~np.isnan(values), np.nan_to_num(values)
        none = np.zeros(len(table), np.int64)
        return Trials(none, none, response, scored, learns, self._flagged(RESET, None), none, columns)

    def _measure(self, name: str, role: str, rows: Array) -> Array:
        column = self.name(role)
        values = self.numbers(role, rows & ~self.coded_missing(name, column))
        self.table.refuse_too_large(values, column)
        return self._in_seconds(values, column) if name == RT and not np.isnan(values).all() else values

    def _in_seconds(self, values: Array, column: str) -> Array:
        table, unit = self.table, self.spec.rt_unit
        code = "Empty the cell, or list it under data.missing."
        table.refuse(values <= 0, column, "is no reaction time", code)
        seconds = values / 1000 if unit == "ms" else values
        usual, long = np.nanmedian(seconds), seconds > LONGEST_RT
        if usual > LONGEST_RT and unit is None:
            table.refuse(long, column, "is too long for seconds", "If these are milliseconds, set `data.rt_unit: ms`.")
        if usual < SHORTEST_USUAL_RT and unit == "ms":
            remedy = "If these are seconds, remove data.rt_unit. Give every file the same unit."
            table.refuse(seconds <= usual, column, "is too short for milliseconds", remedy)
        if usual <= LONGEST_RT and not self.spec.allow_extremes:
            remedy = f"Give every row the same unit. {code} {IF_REAL}"
            table.refuse(long, column, f"is over {LONGEST_RT} seconds, far beyond the other times", remedy)
        return seconds

    def _taught(self, trials: Trials, role: str) -> Trials:
        outcome, learns = self._outcomes(trials.learns, role)
        return replace(trials, outcome=outcome, learns=learns, stage=self._blocks(trials.scored | learns))

    def _outcomes(self, expected: Array, role: str) -> tuple[Array, Array]:
        """The outcomes, and the rows that teach. One that is declared missing teaches nothing."""
        table, column = self.table, self.name("outcome")
        coded = expected & self.coded_missing("outcome")
        learns = expected & ~coded
        outcome = self.numbers("outcome", learns)
        if (empty := learns & np.isnan(outcome)).any():
            table.refuse(empty, column, "is no outcome", self._for_empty_outcomes(column, empty.sum() / learns.sum()))
        table.refuse_too_large(outcome, column)
        outcome = np.nan_to_num(outcome)
        if coded.any() and not isinstance(self.spec.missing, Missing) and self.coded_missing(role).any():
            codes = table.mapped(column, number_in, float, coded)
            remedy = f"Give the codes by column, as in `data.missing: {{{role}: [-1], outcome: [-99]}}`."
            table.refuse(abs(codes) <= abs(outcome).max(), column, "could be an outcome or a code for none", remedy)
        return outcome, learns

    def _for_empty_outcomes(self, column: str, share: float) -> str:
        if self.spec.keep and self.table.mapped(column, is_missing, bool).all():
            return "No row that is kept has one. If it is on another row, use data.gather in place of data.keep."
        if column in self.table.computed:
            return "If an empty cell counts as 0, write zero_if_empty(COLUMN) for that column."
        name = operand(column)
        remedy = (
            f"If that means that none was given, set `data.columns.outcome: zero_if_empty({name})`, "
            f"or `data.columns.outcome: filled({name})` if any entry counts as 1."
        )
        if share < 0.5:
            remedy += f" If feedback was withheld, `data.probe: {{column: {column}, values: [null]}}` stops learning"
            remedy += f" on those trials, which are {share:.0%}."
        return remedy

    def _blocks(self, counted: Array) -> Array:
        """A number for each value of the column that resets learning. A row that does not count may have none: -1."""
        if not (column := self.spec.reset):
            return np.zeros(len(self.table), np.int64)
        unnamed = self.table.unnamed(column)
        remedy = "Fill it in on every trial, or drop such rows with data.keep."
        self.table.refuse(unnamed & counted, column, "does not say whether learning starts again", remedy)
        blocks = [str(meaning(text)) for text in self.table.texts(column)]
        return np.where(unnamed, -1, np.unique(blocks, return_inverse=True)[1])
