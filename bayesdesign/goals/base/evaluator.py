"""What a goal asks the pipeline for, what it gets back, and what it must answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from bayesdesign.analysis.estimates import Estimate
from bayesdesign.errors import InputError
from bayesdesign.goals.base.results import FlagCounts, GoalResult
from bayesdesign.inference.fits import Fits, count_flags
from bayesdesign.inference.information import Observer
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Task, Trials
from bayesdesign.spec.models import Analysis


@dataclass(frozen=True)
class Cohort:
    """Who is simulated: an endless line of people. Goals that ask for the same cohort share its first people."""

    name: str
    generator: Model
    _: KW_ONLY
    group: int = 0  # cohorts with the same name and group use the same random numbers
    pairing: float | None = None  # if they have been in earlier sessions, how much their parameters correlate with each
    earlier: tuple[int, ...] = (0,)  # the groups of those sessions' cohorts
    study: int = 1  # how many in a row form one study, where that matters
    assured: bool = False  # whether each study has its own version of an uncertain population
    with_accuracy: bool = False  # whether their choices are marked as correct or not

    def in_studies_of(self, people: int) -> "Cohort":
        """If its population is uncertain, each study gets its own version. One that is pooled keeps its size."""
        if not self.generator.sampling.versions:
            return self
        return replace(self, study=self.study if self.study > 1 else people, assured=True)


@dataclass(frozen=True, kw_only=True)
class Fitting:
    """How simulated people are fitted. By default it is one by one, by the scenario's analysis."""

    pooled: bool = False  # whether a study's people are estimated together
    by_likelihood: bool = False  # by maximum likelihood, whatever the analysis
    observer: Observer | None = None  # by one who knows the sampling priors


@dataclass(frozen=True, kw_only=True)
class Kept:
    """What a sample holds besides the truth and the estimates."""

    errors: bool = False  # the standard errors of point fits. Posteriors always have theirs.
    trials: bool = False


SampleKey = tuple[Cohort, Fitting, Kept]


@dataclass(frozen=True)
class Need:
    """The first ``people`` of a cohort, fitted with these models."""

    cohort: Cohort
    people: int
    fitted: tuple[str, ...]
    _: KW_ONLY
    fitting: Fitting = Fitting()
    kept: Kept = Kept()

    @property
    def key(self) -> SampleKey:
        """Needs with the same key are met from one sample."""
        return self.cohort, self.fitting, self.kept


@dataclass(frozen=True)
class Sample:
    """Simulated and fitted people."""

    names: tuple[str, ...]
    truth: Array  # people x the generator's quantities
    stayed: Array  # who neither dropped out nor was excluded
    fits: dict[str, Fits]
    excluded: Array  # who came, and was left out by the lab's rule
    non_learner: Array  # who does not learn
    trials: dict[str, Array]  # people x trials by column, if they are kept

    def mapped(self, function: Callable[[Array], Array]) -> "Sample":
        """The same sample with a function applied to every array."""
        truth, stayed, excluded, non_learner = map(function, (self.truth, self.stayed, self.excluded, self.non_learner))
        fits = {name: each.mapped(function) for name, each in self.fits.items()}
        trials = {name: function(column) for name, column in self.trials.items()}
        return Sample(self.names, truth, stayed, fits, excluded, non_learner, trials)

    def arrays(self) -> list[Array]:
        """All that has a row per person."""
        fitted = [array for fits in self.fits.values() for array in fits.arrays().values()]
        return [self.truth, self.stayed, self.excluded, self.non_learner, *fitted, *self.trials.values()]

    def first(self, people: int) -> "Sample":
        """The first people."""
        return self.mapped(lambda array: array[:people])


@dataclass(frozen=True)
class Part:
    """One cohort's people in one simulated study, before any fit."""

    start: int  # the first one's place in the cohort
    truth: Array  # people x the generator's quantities
    trials: Trials  # none is scored for a person whose learner diverged
    stayed: Array
    excluded: Array
    non_learner: Array  # who does not learn

    def some(self, first: int, count: int) -> "Part":
        """``count`` of these people, from the ``first`` of them on."""
        rows = slice(first, first + count)
        flags = (self.stayed, self.excluded, self.non_learner)
        return Part(self.start + first, self.truth[rows], self.trials[rows], *(each[rows] for each in flags))


@dataclass(frozen=True)
class Studies:
    """Simulated studies that are each analysed whole. Each takes the next few people from every cohort.

    ``analysis`` is sent to workers, and gets one study's parts. Goals that ask for equal studies share them.
    """

    sizes: tuple[tuple[Cohort, int], ...]
    count: int
    analysis: Callable[[Sequence[Part]], Any]

    @property
    def people(self) -> int:
        """In all of them."""
        return self.count * sum(size for _, size in self.sizes)


class Samples(dict[SampleKey, Sample]):
    """The fitted people, and in ``studies`` what was found in each study that was analysed whole."""

    def __init__(self, people: Mapping[SampleKey, Sample] | None = None) -> None:
        super().__init__(people or {})
        self.studies: dict[Studies, list[Any]] = {}

    def of(self, need: Need) -> Sample:
        """The people who meet a need."""
        return self[need.key].first(need.people)


@dataclass(frozen=True)
class GoalInputs:
    """All that a goal may depend on besides its own settings."""

    fitted: Mapping[str, Model]
    generators: Mapping[str, Model]
    functions: Mapping[str, Callable[..., Any]]
    task: Task
    simulations: int
    seed: int
    summary_only: bool = False  # whether only a result's ``Summary`` is kept, as in a sweep
    non_learners: float = 0.0  # their share in a population that states none
    with_null: bool = True  # whether a goal with a test also simulates its null hypothesis, for its error rate
    analysis: Analysis = field(default_factory=Analysis)
    approximate: bool = False  # whether a hierarchical test may be replaced by its ``Approximation``, to rank designs

    @property
    def pooled(self) -> bool:
        """Whether the analysis estimates a study's people together."""
        return self.analysis.pooling == "hierarchical"

    def share_of_non_learners(self, generator: Model) -> float:
        """Among the people whom a model makes."""
        return generator.sampling.share_of_non_learners(self.non_learners)


@dataclass(frozen=True)
class SurrogateObjective:
    """A goal's value for a search, with a smooth stand-in for it and the SD of one simulation's contribution."""

    value: float
    smoothed: float
    spread: float
    weakest: tuple[float, float] | None = None  # the value and its stand-in under the hardest true model
    excess_error: float = 0.0  # see validity.excess

    @classmethod
    def of_mean(cls, values: Array) -> "SurrogateObjective":
        """For a goal that is a mean, and so is smooth already."""
        return cls(float(values.mean()), float(values.mean()), float(values.std()))


class Evaluator(ABC):
    """Computes one goal on one task, from the people and the whole studies that it asks for. Building one checks it."""

    direction = 1  # 1 if higher is better, -1 if lower is, and 0 if neither
    best: float | None = 1.0  # the best possible value, if there is one
    is_approximate = False  # whether an ``Approximation`` takes the place of its test
    pilot_effect: Estimate | None = None  # with its credible interval, if the effect that it tests is a pilot's

    @abstractmethod
    def needs(self, full: bool) -> list[Need]:
        """The people whom ``result`` needs if ``full``, and otherwise those whom ``surrogate_objective`` does."""

    def studies(self, full: bool) -> list[Studies]:
        """Likewise the studies that must be analysed whole."""
        return []

    @abstractmethod
    def result(self, samples: Samples) -> GoalResult:
        """The reported result."""

    @abstractmethod
    def surrogate_objective(self, samples: Samples) -> SurrogateObjective:
        """What a search steers by."""

    def controlled_power(self, samples: Samples) -> tuple[float, float] | None:
        """A more precise smoothed power, if a control variate gives one, with the share of variance it explains."""
        return None


def studies_of(evaluators: Iterable[Evaluator], full: bool = True) -> list[Studies]:
    """All their ``studies``, each once."""
    return list(dict.fromkeys(each for evaluator in evaluators for each in evaluator.studies(full)))


def bookkeeping(samples: Iterable[Sample], fitted: Iterable[str]) -> dict[str, FlagCounts]:
    """The fits' flags, over everyone who stayed."""
    samples = list(samples)
    return {name: count_flags([sample.fits[name].flags[sample.stayed] for sample in samples]) for name in fitted}


def excluded_of(samples: Iterable[Sample], recruited: int) -> float | None:
    """How many of a study's people the lab's rule leaves out on average, if it leaves out any."""
    return float(np.concatenate([sample.excluded for sample in samples]).mean()) * recruited or None


def require_analysable(usable: int, needed: int = 1) -> None:
    """Refuse to report a figure that rests on nobody."""
    if usable < needed:
        raise InputError(
            f"only {usable} simulated people could be analysed: the rest dropped out, were excluded, had no "
            "scored trial or diverged.",
            "Raise simulations, score more trials, check any rule under measurement.exclude, or narrow the sampling "
            "prior to where the learner is stable.",
        )


def rounded(values: Array, most: int = 5000) -> list[Any]:
    """Values for a plot, at a size that suits a results file. NaN becomes None."""
    return [float(f"{value:.5g}") if np.isfinite(value) else None for value in values[:most]]
