"""A contrast of one person's mean responses, and the rule that excludes people by one."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from bayesdesign.errors import InputError
from bayesdesign.spec.base import Count, Name, Number, Spec, TrialCount


class Chosen(Spec):
    """The scored trials that a mean is taken over. What is left out chooses them all."""

    cue: Name | None = None
    """A trial type or stimulus. If no type has this name, it means every type that holds these cues."""
    stage: TrialCount | None = None
    """Counted from 1."""
    condition: Name | None = None
    first: TrialCount | None = None
    """Only the first so many of those trials."""
    last: TrialCount | None = None
    """Only the last so many."""

    @model_validator(mode="after")
    def _one_end(self) -> Self:
        if self.first and self.last:
            raise InputError("these trials cannot be both the first and the last.", "Remove one key.", ["last"])
        return self


def _as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


Means = Annotated[
    tuple[Chosen, ...], BeforeValidator(_as_list, json_schema_input_type=Chosen | list[Chosen]), Field(max_length=16)
]


class Contrast(Spec):
    """A sum of means, less another."""

    plus: Means = (Chosen(),)
    """The trials whose mean is added, as in {cue: A, stage: 1, last: 4}, or a list of such sets."""
    minus: Means = ()
    """Those whose mean is subtracted."""
    of: Name | None = None
    """What is averaged: response, outcome, a measured column such as rt, or correct for a choice of the best option."""
    option: Count | None = None
    """In place of `of`, the share of choices of this option."""

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if self.of and self.option is not None:
            raise InputError("`of` and `option` both say what is averaged.", "Remove one.", ["option"])
        if not self.plus:
            raise InputError("no trials are chosen.", "Name some, as in {cue: A}.", ["plus"])
        return self


class Exclusion(Contrast):
    """Leaves out whoever's contrast is too small, or cannot be computed."""

    above: Number = 0.0
    """What a person's contrast must exceed for them to be kept."""
