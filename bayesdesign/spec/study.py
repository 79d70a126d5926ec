"""A whole study: who takes part, in which sessions, what is truly the case, and when the data are looked at."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from bayesdesign.errors import InputError, require_known
from bayesdesign.spec import limits
from bayesdesign.spec.base import Correlation, Name, Number, People, Spec, Whole, validate
from bayesdesign.spec.models import PopulationSettings

FEWEST_IN_A_GROUP = 3
RESERVED = ("group", "session")  # in a hypothesis's effect
Spending = Literal["obrien_fleming", "pocock"]


class Group(PopulationSettings):
    """A group may differ from the model's population."""

    participants: Annotated[People, Field(ge=2)]
    """The number of people who are recruited."""
    use: str | None = None
    """A declaration file, such as a pilot's, that gives the group its population."""


class Size(Spec):
    """The size of an effect, in one of two units."""

    d: Number | None = None
    """The size in SDs of people's true values."""
    by: Number | None = None
    """The size in the parameter's own units, in place of `d`."""

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        if (self.d is None) == (self.by is None):
            raise InputError("it needs exactly one size.", "Give d, in SDs, or by, in the parameter's own units.")
        return self

    @property
    def key(self) -> str:
        """The one that is given."""
        return "by" if self.d is None else "d"

    @property
    def number(self) -> float:
        """As it is given."""
        return float(getattr(self, self.key))

    def in_own_units(self, sd: float) -> float:
        """Given the SD of people's true values."""
        if self.d is not None and not sd:
            raise InputError("d needs true values that differ between people.", "Give the size as `by`.", ["d"])
        return self.number if self.d is None else self.d * sd


class TrueEffect(Size):
    """An effect moves a parameter's mean and keeps its SD, unless a bound is very near. Effects add up."""

    parameter: Name
    """The parameter that moves."""
    group: Name | None = None
    """The group in which it moves. By default, all."""
    session: Name | None = None
    """The session in which it moves. By default, all."""
    position: Annotated[Whole, Field(ge=1)] | None = None
    """For an order effect, 2 means whichever session a person does second. The analysis then allows for order."""


class Steps(Spec):
    """Looks at regular intervals, counted in recruited people in all."""

    first: Annotated[People, Field(alias="from")]
    every: People


def _looks_form(value: Any) -> str:
    return "<steps>" if isinstance(value, dict | Steps) else "<number>"


Looks = Annotated[
    Annotated[Whole, Field(ge=1, le=limits.LOOKS), Tag("<number>")] | Annotated[Steps, Tag("<steps>")],
    Discriminator(_looks_form),
]


class Study(Spec):
    """All `hypothesis` goals are decided on the people of this one study."""

    model: Name | None = None
    """The model that makes the data and is fitted, if there are several."""
    groups: Annotated[dict[Name, Group], Field(max_length=limits.GROUPS)] = Field(default_factory=dict)
    """The groups, by name."""
    participants: Annotated[People, Field(ge=FEWEST_IN_A_GROUP)] | None = None
    """The number of people, if there are no groups."""
    sessions: Annotated[tuple[Name, ...], Field(max_length=limits.SESSIONS)] = ()
    """The sessions' names. Everyone does the design afresh in each, in counterbalanced order."""
    stability: Annotated[Number, Field(ge=0, lt=1)] | None = None
    """Each parameter's correlation between a person's sessions, on the normal scale."""
    covariates: Annotated[dict[Name, dict[Name, Correlation]], Field(max_length=limits.GROUPS)] = Field(
        default_factory=dict
    )
    """Each covariate's correlations within a group, with parameters or `non_learners`, as in `{age: {beta: -0.3}}`."""
    effects: Annotated[tuple[TrueEffect, ...], Field(max_length=100)] = ()
    """A list of the true effects."""
    correction: Literal["holm", "none"] = "holm"
    """The correction over all hypotheses that have a p value: `holm` or `none`."""
    looks: Looks = 1
    """The number of evenly spaced analyses, or steps in people, as in `{from: 40, every: 20}`."""
    spending: Spending = "obrien_fleming"
    """How the level is spread over the looks: `obrien_fleming` or `pocock`."""

    @model_validator(mode="after")
    def _people(self) -> Self:
        if bool(self.groups) == bool(self.participants):
            raise InputError("it needs either groups or participants.", "Give one of them.")
        for name, group in self.groups.items():
            if group.participants < FEWEST_IN_A_GROUP:
                remedy = f"A test needs {FEWEST_IN_A_GROUP}."
                raise InputError(f"it has {group.participants} people.", remedy, ["groups", name, "participants"])
        if self.headcount > limits.PARTICIPANTS:
            raise InputError(f"it has {self.headcount:,} people.", f"The limit is {limits.PARTICIPANTS:,}.", ["groups"])
        return self

    @model_validator(mode="after")
    def _names(self) -> Self:
        taken = list(RESERVED)
        for key in ("groups", "sessions", "covariates"):
            for name in getattr(self, key):
                if name.casefold() in taken:
                    remedy = "Give every group, session and covariate its own name, other than group and session."
                    raise InputError(f"the name {name!r} is taken.", remedy, [key])
                taken.append(name.casefold())
        if len(self.sessions) > 1 and self.stability is None:
            remedy = "Add `stability`, the correlation of a person's true parameters between sessions, such as 0.6."
            raise InputError("sessions need a stability.", remedy, ["sessions"])
        for number, effect in enumerate(self.effects):
            for key, known in (("group", self.groups), ("session", self.sessions)):
                if (name := getattr(effect, key)) is not None:
                    require_known(key, name, known, ["effects", number, key])
            if effect.position and not effect.position <= len(self.sessions) > 1:
                problem = f"there is no position {effect.position} among {len(self.sessions)} sessions."
                raise InputError(
                    problem, "List two or more sessions, and count from 1.", ["effects", number, "position"]
                )
        return self

    @model_validator(mode="after")
    def _possible_looks(self) -> Self:
        if isinstance(self.looks, Steps) and self.looks.first > self.headcount:
            problem = f"the first look is at {self.looks.first:,} people, and the study has {self.headcount:,}."
            raise InputError(problem, "Look earlier, or recruit more people.", ["looks", "from"])
        if len(sizes := self.look_sizes) > limits.LOOKS:
            raise InputError(f"that makes {len(sizes):,} looks.", f"Keep to {limits.LOOKS}.", ["looks"])
        fewest = sizes[0] * min(self.group_sizes) // self.headcount
        if fewest < FEWEST_IN_A_GROUP:
            problem = f"the first look, at {sizes[0]:,} people, has {fewest} in the smallest group."
            raise InputError(problem, f"A test needs {FEWEST_IN_A_GROUP}. Look later, or less often.", ["looks"])
        return self

    @property
    def group_sizes(self) -> list[int]:
        """The recruited people in each group, or in the only one."""
        return [group.participants for group in self.groups.values()] or [self.participants or 0]

    @property
    def headcount(self) -> int:
        """The most people who are recruited."""
        return sum(self.group_sizes)

    @property
    def look_sizes(self) -> tuple[int, ...]:
        """The recruited people at each look. The last is at everyone."""
        if isinstance(self.looks, Steps):
            return (*range(self.looks.first, self.headcount, self.looks.every), self.headcount)
        return tuple(dict.fromkeys(round(self.headcount * look / self.looks) for look in range(1, self.looks + 1)))

    @property
    def has_order_effect(self) -> bool:
        """Whether one is declared."""
        return any(effect.position for effect in self.effects)

    def resized(self, people: int) -> "Study":
        """The study with so many people in all, whom the groups share in their declared ratio."""
        if not self.groups:
            return validate(Study, self.document() | {"participants": people})
        sizes = np.bincount(recruitment_order(self.group_sizes, people), minlength=len(self.groups)).tolist()
        groups = {name: each.document() | {"participants": n} for (name, each), n in zip(self.groups.items(), sizes)}
        return validate(Study, self.document() | {"groups": groups})

    def with_effects_times(self, factor: float) -> "Study":
        """The study with its declared effects multiplied. Order effects are a nuisance, and stay as they are."""
        effects = [
            each if each.position else each.model_copy(update={each.key: each.number * factor}) for each in self.effects
        ]
        return self.model_copy(update={"effects": tuple(effects)})


def recruitment_order(sizes: list[int], people: int) -> "np.ndarray[Any, Any]":
    """The group of each of the first people, so that groups of these sizes keep their ratio at every point."""
    turns = [(np.arange(people * size // sum(sizes) + len(sizes) + 1) + 0.5) / size for size in sizes]
    groups = np.repeat(np.arange(len(sizes)), [len(each) for each in turns])
    return groups[np.argsort(np.concatenate(turns), kind="stable")[:people]]
