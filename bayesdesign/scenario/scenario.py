"""The whole scenario, with its search, sweep and robustness checks."""

import copy
import math
from collections.abc import Collection, Container, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bayesdesign.designs.design import Design
from bayesdesign.errors import InputError, Key, require_known, under
from bayesdesign.scenario.cost import Cost
from bayesdesign.scenario.goals import AnyGoal, in_scenario
from bayesdesign.scenario.migration import migrated
from bayesdesign.scenario.solve import Solve
from bayesdesign.spec import limits
from bayesdesign.spec.base import Count, Name, Number, People, Positive, Share, Simulations, Spec, Whole
from bayesdesign.spec.data import Data
from bayesdesign.spec.designs import Measurement
from bayesdesign.spec.models import Analysis, ModelSettings, ModelUse
from bayesdesign.spec.study import Study

OPTIMIZED = "optimized"
OPTIMIZED_STAGES = "optimized_stages"
USUAL_SIMULATIONS = 1000
SIMULATIONS_AFTER_SEARCH = 200  # for a hierarchical test, whose power is then known to 7 points or better
SIZES = ("trials", "outcomes", "cost")  # what a search can minimise besides goals


class Requirement(Spec):
    """A floor, a ceiling or both."""

    min: Number | None = None
    max: Number | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.min is None and self.max is None:
            raise InputError("it is empty.", "Give min or max.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError(f"min {self.min} is above max {self.max}.", "Swap them.")
        return self


class SequenceSearch(Spec):
    """Go on from the best staged design to one fixed order of trials."""

    iterations: Annotated[Whole, Field(ge=1, le=1_000_000)] = 2000
    """Changes to the sequence that are tried."""
    simulations: Simulations = 256


class FreePeople(Spec):
    """The range of a sample size that is searched."""

    free: tuple[People, People]

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.free[0] > self.free[1]:
            raise InputError(f"{list(self.free)} is empty.", "Write the lower number first.", ["free"])
        return self


class Search(Spec):
    """A search finds the best design, or the smallest study that meets some requirements."""

    design: dict[str, Any]
    """A design in which any number may be `free` or `{free: [low, high]}`."""
    maximize: Name | dict[Name, Number] | None = None
    """A goal, or weights for a sum of goals, as in `{selection: 2, recovery: 1}`."""
    minimize: Name | dict[Name, Number] | None = None
    """The same, or else `trials`, `outcomes` or `cost`."""
    require: dict[Name, Requirement] = Field(default_factory=dict)
    """A `min` or `max` for a goal, as in `{recovery: {min: 0.8}}`."""
    participants: FreePeople | None = None
    """With `minimize: cost`, the sample sizes to search, as in `{free: [20, 200]}`."""
    cost: Cost | None = None
    """The cost to minimise. By default, it is the sweep's."""
    iterations: Annotated[Whole, Field(ge=1, le=limits.ITERATIONS)] = 150
    """The number of designs that are tried before the best are refined."""
    simulations: Simulations = 64
    """The number of simulated studies behind each of them."""
    method: Literal["mle", "map", "bayes"] | None = None
    """A faster fitting method for the search alone."""
    sequence: SequenceSearch | None = None
    """Also searches the order of trials. Its defaults are `{iterations: 2000, simulations: 256}`."""

    @model_validator(mode="after")
    def _has_aim(self) -> Self:
        if not any(self.weights.values()):
            raise InputError("the search has no aim.", "Name a goal under maximize or minimize.")
        return self

    def aims(self, key: str) -> dict[str, float]:
        """Name -> weight as written under ``maximize`` or ``minimize``."""
        aims = getattr(self, key) or {}
        return {aims: 1.0} if isinstance(aims, str) else aims

    @property
    def weights(self) -> dict[str, float]:
        """Name -> weight in the sum that is maximised."""
        return self.aims("maximize") | {goal: -weight for goal, weight in self.aims("minimize").items()}

    @property
    def ranking_goals(self) -> frozenset[str]:
        """The goals that only rank designs, since they need reach no particular value."""
        return frozenset(self.weights.keys() - self.require.keys())

    def size(self, goals: Container[str]) -> str | None:
        """The measure of a study's size that is minimised, if any. A goal of the same name comes first."""
        return next((name for name in self.aims("minimize") if name in SIZES and name not in goals), None)

    def check(self, goals: Collection[str]) -> None:
        """Refuse unknown goals, and settings that do not suit the aim."""
        size = self.size(goals)
        for key, names in (("maximize", self.aims("maximize")), ("require", self.require)):
            for goal in names:
                require_known("goal", goal, goals, (key, goal))
        for name in self.aims("minimize"):
            require_known("goal", name, [*goals, *SIZES], ("minimize", name))
        for key in ("participants", "cost"):
            if getattr(self, key) and size != "cost":
                raise InputError(f"{key} is for the cheapest study.", "Write `minimize: cost`, or remove it.", [key])
        if size is None:
            return
        if len(self.weights) > 1 or self.weights[size] >= 0:
            remedy = f"Write `minimize: {size}` alone, and put the goals under require."
            raise InputError(f"{size} cannot be weighed against goals.", remedy, ["minimize"])
        if self.sequence:
            remedy = "Find the smallest staged study first. Then maximize the goal with sequences of that size."
            raise InputError(f"a sequence search cannot minimise {size}.", remedy, ["sequence"])
        if not self.require:
            remedy = "Say what it must achieve, as in `require: {selection: {min: 0.95}}`."
            raise InputError("the smallest study of all would tell you nothing.", remedy, ["minimize"])


class Sweep(Spec):
    """A sweep scores goals over a grid of values."""

    grid: Annotated[dict[Name, Annotated[tuple[Any, ...], Field(min_length=1)]], Field(min_length=1)]
    """The values to try for `participants`, `trials` or any dotted key, as with `--set`."""
    goals: tuple[Name, ...] | None = None
    """The goals to score. By default, all."""
    designs: tuple[Name, ...] | None = None
    """The named designs to score. By default, all."""
    target: Number | None = None
    """The sweep names the cheapest study that reaches this value."""
    cost: Cost | None = None
    """Prices per person and per trial, as in `{participant: 8, trial: 0.02}`. By default, only trials count."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (cells := math.prod(len(values) for values in self.grid.values())) > limits.SWEEP_CELLS:
            raise InputError(f"the grid has {cells:,} cells.", f"Keep it to {limits.SWEEP_CELLS:,}.", ["grid"])
        for axis, values in self.grid.items():
            if len({repr(value) for value in values}) < len(values):
                raise InputError(f"a value is listed twice in {list(values)}.", "List each once.", ["grid", axis])
        return self


class Generator(ModelSettings):
    """What really makes the data that stand under a model's name. It is never fitted."""

    use: str | None = None
    """Another model. By default, the scenario's model of this name."""


class OtherMeasurement(Measurement):
    """Which responses reach the analysis under another truth."""

    non_learners: Share | None = None  # type: ignore[assignment]
    """The share of people who follow no model, in place of any model's own. By default, the model's own or 0."""


class Truth(Spec):
    """Each entry is another way that the world could be. The analysis stays as planned."""

    models: dict[Name, Generator] = Field(default_factory=dict)
    """Changes to the models that make the data. A new name adds a model that is never fitted."""
    noise: Positive = 1
    """A factor that multiplies `sd` and divides `beta`."""
    measurement: OtherMeasurement | None = None
    """Replaces the scenario's. Its `non_learners` also replaces a model's own, but not a group's."""


class Scenario(Spec):
    """A bayesdesign scenario."""

    format: Literal[1, 2, 3] = 3
    """The version of the file format. Earlier ones are still read."""
    title: Annotated[str, Field(max_length=1000)] = ""
    """The report's title."""
    seed: Count = 1
    """One seed gives one answer, on any number of workers."""
    models: Annotated[dict[Name, ModelUse], Field(min_length=1, max_length=limits.MODELS)]
    analysis: Analysis = Analysis()
    measurement: Measurement = Measurement()
    scale: Literal["auto", "as_written"] = "auto"
    """`as_written` plans without rescaling. Outcomes from -1 to 1 and priors stay as they are, and `neutral` is 0.5."""
    simulations: Simulations = USUAL_SIMULATIONS
    """Studies per figure, and per true model in model selection. A search on a hierarchical test may default to 200."""
    study: Study | None = None
    goals: dict[Name, AnyGoal] = Field(default_factory=dict)
    designs: dict[Name, Design] = Field(default_factory=dict)
    search: Search | None = None
    sweep: Sweep | None = None
    solve: Solve | None = None
    robustness: dict[Name, Truth] = Field(default_factory=dict)
    data: Data | None = None

    @model_validator(mode="before")
    @classmethod
    def _in_present_format(cls, given: Any) -> Any:
        return migrated(given)

    @model_validator(mode="after")
    def _hypotheses_know_their_study(self) -> Self:
        self.goals.update(in_scenario(self.goals, self.study))
        return self

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if self.study and self.study.model:
            require_known("model", self.study.model, self.models, ("study", "model"))
        for name, spec in self.goals.items():
            for model in spec.compared_models(list(self.models)):
                require_known("model", model, self.models, ("goals", name, "models"))
        if self.search:
            with under("search"):
                self.search.check(self.goals)
            for name in self.designs.keys() & {OPTIMIZED, OPTIMIZED_STAGES}:
                raise InputError("the search's winner gets this name.", "Rename the design.", ("designs", name))
        if self.sweep:
            for goal in self.sweep.goals or ():
                require_known("goal", goal, self.goals, ("sweep", "goals"))
            for design in self.sweep.designs or ():
                require_known("design", design, self.designs, ("sweep", "designs"))
        return self

    @model_validator(mode="after")
    def _fewer_simulations_by_default(self) -> Self:
        """The test itself is far slower than what steers a search, so scoring the winner would be most of the run."""
        if "simulations" in self.model_fields_set or not self._only_ranks_by_hierarchical_test:
            return self
        return self.model_copy(update={"simulations": SIMULATIONS_AFTER_SEARCH})

    @property
    def _only_ranks_by_hierarchical_test(self) -> bool:
        """Whether a search aims at such a test, and no figure has to reach a stated value."""
        if not self.search or self.search.require or self.solve or self.sweep:
            return False
        return any(goal.is_hierarchical for name, goal in self.goals.items() if name in self.search.weights)

    @property
    def most_participants(self) -> int:
        """The largest study that a goal asks about."""
        return max([goal.headcount() for goal in self.goals.values()] + [self.study.headcount if self.study else 1])

    @property
    def counts_on_stages(self) -> bool:
        """Whether a goal or a measurement may refer to a stage by its number. A user's function may."""
        if any(goal.function_keys for goal in self.goals.values()):
            return True
        parts = [self.measurement, *self.goals.values(), *self.robustness.values()]
        return any(_names_a_stage(part.document()) for part in parts)


def _names_a_stage(part: Any) -> bool:
    if isinstance(part, Mapping):
        return bool(part.get("stage") or part.get("stages")) or _names_a_stage(list(part.values()))
    return isinstance(part, list | tuple) and any(map(_names_a_stage, part))


def with_value(document: Any, dotted: str, value: Any) -> Any:
    """A copy of ``document`` with one value set. List items count from 0, and names may hold dots."""
    steps = dotted.split(".")
    key: Key = steps[0]
    taken = 1
    if isinstance(document, list | tuple):
        require_known("list item", key, map(str, range(len(document))))
        key, changed = int(key), list(document)
    elif isinstance(document, Mapping) and all(steps):
        names = {str(name): name for name in document}
        taken = next((n for n in range(len(steps), 0, -1) if ".".join(steps[:n]) in names), 1)
        key, changed = names.get(".".join(steps[:taken]), key), dict(document)  # type: ignore[assignment]
    else:
        raise InputError(f"{dotted!r} cannot be set inside {document!r}.", "Check the dotted key.")
    rest = ".".join(steps[taken:])
    inner = document[key] if isinstance(document, list | tuple) or key in document else {}  # type: ignore[call-overload]
    changed[key] = with_value(inner, rest, value) if taken < len(steps) else copy.copy(value)  # type: ignore[index]
    return changed
