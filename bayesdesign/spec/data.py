"""How to read the user's data files."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from bayesdesign.errors import InputError
from bayesdesign.spec.base import Count, Name, Number, Spec
from bayesdesign.spec.designs import Cues, Options


class Columns(Spec):
    """The file's name for each column, where it is not the default."""

    participant: Name | None = None
    trial: Name | None = None
    """If given, each person's rows are put in this column's order."""
    cue: Name | None = None
    stimulus: Name | None = None
    choice: Name | None = None
    outcome: Name | None = None
    response: Name | None = None
    group: Name | None = None
    condition: Name | None = None
    session: Name | None = None
    """If given, learning starts again in each session, and fit compares the same people across sessions."""
    state: Name | None = None
    second_choice: Name | None = None
    rt: Name | None = None
    rating: Name | None = None
    """The second measure of a response such as scr+rating. It is empty where none was given."""
    forced: Name | None = None
    reset: Name | None = None
    """A column with 1 wherever learning starts again."""
    offered: tuple[Name, ...] | None = None
    """One column for each option, as with magnitude and feedback. An empty list leaves them out."""
    magnitude: tuple[Name, ...] | None = None
    feedback: tuple[Name, ...] | None = None
    further: dict[Name, Name] | None = None
    """Any other column that a model reads -> the file's name for it."""

    def named(self) -> list[str]:
        """Every name that is given."""
        single = [name for _, name in self if isinstance(name, str)]
        several = (self.offered, self.magnitude, self.feedback, (self.further or {}).values())
        return single + [name for names in several for name in names or ()]


class Codes(Spec):
    """What each value in the file means. Every value must be listed."""

    cue: dict[Name, Name] | None = None
    stimulus: dict[Name, Count] | None = None
    choice: dict[Name, Count] | None = None
    outcome: dict[Name, Number] | None = None
    condition: dict[Name, Name] | None = None
    state: dict[Name, Count] | None = None
    second_choice: dict[Name, Count] | None = None


class Marker(Spec):
    """The rows on which a column has one of these values. null stands for an empty cell, NA or NaN."""

    column: Name
    values: tuple[str | None, ...] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _booleans_as_text(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("values"), list):
            return {**given, "values": [str(v) if isinstance(v, bool) else v for v in given["values"]]}
        return given


class Missing(Spec):
    """Codes for no value, column by column."""

    response: tuple[str, ...] = ()
    choice: tuple[str, ...] = ()
    outcome: tuple[str, ...] = ()
    second_choice: tuple[str, ...] | None = None
    rt: tuple[str, ...] | None = None
    rating: tuple[str, ...] | None = None
    covariates: tuple[str, ...] | None = None


class Groups(Spec):
    """A second file with one row per person."""

    file: str
    participant: Name = "participant"
    group: Name = "group"
    """A file that is there only for covariates needs no such column."""


class Data(Spec):
    """Columns, codes and masks of the files given to fit and pilot."""

    columns: Columns = Columns()
    codes: Codes = Codes()
    cues: Cues | None = None
    """The cues that the labels in the cue column are made of."""
    cue_columns: Cues | None = None
    """Columns of 0 and 1, one per cue, in place of a cue column."""
    options: Options | None = None
    file_name: str | None = None
    """For one file per person: the file's name with {id} in place of the id, and * for anything."""
    sheet: Name | None = None
    """The Excel sheet, if more than one has the columns."""
    keep: Marker | None = None
    """The rows that are trials. All others are dropped."""
    missing: tuple[str, ...] | Missing | None = None
    """Codes for no value among responses, choices, times and outcomes. In a plain list, 0 is still an outcome."""
    rt_unit: Literal["s", "ms"] | None = None
    """The unit of reaction times in the files. By default, seconds."""
    allow_extremes: bool | None = None
    """Take every outcome and response as real, however far it lies from the rest."""
    missed: Marker | None = None
    forced: Marker | None = None
    """Rows that teach and are not scored."""
    probe: Marker | None = None
    """Rows that are scored and teach nothing."""
    reset: Name | None = None
    """Learning starts again wherever this column's value changes."""
    several_files: Literal["continue", "reset"] | None = None
    """What happens to learning when one person's trials go on in another file."""
    outcome_range: tuple[Number, Number] | None = None
    """The outcomes that count as 0 and 1. By default, 0 and the typical person's largest outcome."""
    response_range: tuple[Number, Number] | None = None
    """The responses that count as 0 and 1. By default, responses are used as they are."""
    rating_range: tuple[Number, Number] | None = None
    """The ends of the scale of a second measure, as under scr+rating. By default, 0 and 1."""
    groups: Groups | None = None
    covariates: tuple[Name, ...] | None = None
    """Columns with one number per person, in the groups' file or else in the data. fit tests their effects."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.cues and self.cue_columns:
            raise InputError("cues and cue_columns both name the cues.", "Keep one of them.", ["cue_columns"])
        if self.file_name is not None and self.file_name.count("{id}") != 1:
            raise InputError(f"{self.file_name!r} needs {{id}} once.", "Write, say, '{id}_task.csv'.", ["file_name"])
        if self.covariates and len(set(self.covariates)) < len(self.covariates):
            raise InputError(f"{list(self.covariates)} names a column twice.", "List each once.", ["covariates"])
        for key in ("outcome_range", "response_range", "rating_range"):
            if (ends := getattr(self, key)) and ends[0] >= ends[1]:
                raise InputError(f"{list(ends)} is empty.", "Write the lower end first.", [key])
        return self
