"""What the goals about a model's parameters have in common."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from bayesdesign.analysis import intervals
from bayesdesign.analysis.quantity import Quantity
from bayesdesign.engine.compiled import compile_model
from bayesdesign.errors import InputError, require_known, under
from bayesdesign.goals.base.evaluator import (
    Cohort,
    Fitting,
    GoalInputs,
    Need,
    Sample,
    Samples,
    bookkeeping,
    excluded_of,
    require_analysable,
    rounded,
)
from bayesdesign.goals.base.parameter_goal import OneModel, OneQuantity
from bayesdesign.goals.base.results import Drawn, FlagCounts, Headcount, PlottedPeople, RecoveredParameter, Recovery
from bayesdesign.goals.base.true_values import NotLearning, ParameterValues
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Task

PLOTTED_PEOPLE = 400


class Details(TypedDict):
    """The fields of a ``ParameterResult`` that do not depend on the goal."""

    model: str
    fit_with: str
    people: Headcount
    fits: dict[str, FlagCounts]
    recovery: Recovery | None


def model_named(name: str | None, models: Collection[str]) -> str:
    """The model that the key ``model`` of a goal or a study names, or the only one."""
    if name is None and len(models) > 1:
        raise InputError("the key 'model' is missing.", f"Add one of: {', '.join(models)}.")
    name = name or next(iter(models))
    require_known("model", name, models, ["model"])
    return name


def estimated_quantity(text: str, name: str, model: Model, task: Task) -> Quantity:
    """A quantity that depends on a free parameter of the model with this name. Any other is refused."""
    compiled = compile_model(model, task)
    quantity = Quantity(text, compiled.quantities)
    if not model.free.keys() & set(quantity.depends_on(model.names, compiled.derive)):
        remedy = "Give it a distribution under that model's fitting, or name another parameter."
        raise InputError(f"{text} is not estimated by {name}.", remedy)
    return quantity


class Subject:
    """The model that makes a goal's data, and the one that is fitted to them.

    A goal that can use pooled estimates gives the people in one study as ``pool``.
    """

    def __init__(self, spec: OneModel, inputs: GoalInputs, pool: int | None = None) -> None:
        self.inputs = inputs
        self.name = model_named(spec.model, inputs.fitted)
        self.fitted = spec.fit_with or self.name
        require_known("model", self.fitted, inputs.fitted, ["fit_with"])
        self.cohort = Cohort(self.name, inputs.generators[self.name].resampled(spec.sampling))
        self.fitting = Fitting(pooled=bool(pool) and inputs.pooled)
        if pool and inputs.pooled:
            self.cohort = replace(self.cohort, study=pool)

    def need(self, cohort: Cohort, people: int) -> Need:
        """Enough of a cohort for every simulated study to have this many people."""
        cohort = cohort.in_studies_of(people)
        whole_studies = math.ceil(people * self.inputs.simulations / cohort.study)
        return Need(cohort, whole_studies * cohort.study, (self.fitted,), fitting=self.fitting)

    def estimate_range(self, name: str, estimates: Array) -> intervals.Range:
        """Where the estimates of a parameter, or of something derived from parameters, can lie."""
        prior = self.inputs.fitted[self.fitted].free.get(name)
        return (prior.lower, prior.upper) if prior else intervals.apparent_range(estimates)

    def error_range(self, estimated: str, true: str) -> intervals.Range:
        """Where an estimate minus the truth can lie."""
        prior = self.inputs.fitted[self.fitted].free.get(estimated)
        low, high = self.cohort.generator.domains.get(true, intervals.ANY)
        return (prior.lower - high, prior.upper - low) if prior else intervals.ANY

    def details(self, samples: Sequence[Sample]) -> Details:
        """Who was analysed, how their fits went, and how well every fitted parameter was recovered."""
        studies = self.inputs.simulations
        analysed = sum(np.count_nonzero(sample.stayed & sample.fits[self.fitted].ok) for sample in samples)
        recruited = sum(len(sample.truth) for sample in samples) // studies
        return {
            "model": self.name,
            "fit_with": self.fitted,
            "people": Headcount(
                recruited=recruited, analysed=analysed / studies, excluded=excluded_of(samples, recruited)
            ),
            "fits": bookkeeping(samples, [self.fitted]),
            "recovery": None if self.inputs.summary_only else recovery(samples, self),
        }


@dataclass(frozen=True)
class Measured:
    """One quantity in studies x people."""

    sample: Sample
    true: Array
    estimated: Array
    stayed: Array
    analysed: Array
    counted: Array  # who belongs to the mean that an effect is about: for a parameter, the learners who stayed

    @property
    def drawn(self) -> Drawn:
        """The mean and SD of the true values."""
        return Drawn(mean=float(self.true.mean()), sd=float(self.true.std()))


def twice(first: Measured, second: Measured) -> Headcount:
    """The people of a study with two sessions."""
    size, analysed = first.analysed.shape[1], float((first.analysed & second.analysed).mean())
    return Headcount(
        recruited=size, analysed=analysed * size, excluded=excluded_of([first.sample, second.sample], size)
    )


class Target(Subject):
    """A subject with one quantity of interest."""

    def __init__(self, spec: OneQuantity, inputs: GoalInputs, pool: int | None = None) -> None:
        super().__init__(spec, inputs, pool)
        self.world = compile_model(self.cohort.generator, inputs.task)
        with under("parameter"):
            self.estimate = estimated_quantity(spec.parameter, self.fitted, inputs.fitted[self.fitted], inputs.task)
        try:
            self.truth = Quantity(spec.truth or spec.parameter, self.world.quantities)
        except InputError as error:
            remedy = f"{error.remedy} `truth` says what {spec.parameter} is in {self.name}, which makes the data."
            raise InputError(error.problem, remedy, ["truth" if spec.truth else "parameter"]) from None
        self.values = ParameterValues(self.truth, self.world.derive)

    def require_variation(self) -> None:
        """Refuse a correlation with something that is the same in everyone."""
        if self.values.moments(self.cohort.generator)[1] == 0:
            problem = f"{self.truth.text} is the same for everyone, so it cannot correlate with anything."
            raise InputError(problem, f"Give it a distribution under models.{self.name}.sampling.", ["parameter"])

    def measure(self, samples: Samples, cohort: Cohort, people: int) -> Measured:
        """Deal a cohort's people out to the simulated studies."""
        sample = samples[self.need(cohort, people).key].first(people * self.inputs.simulations)
        fits = sample.fits[self.fitted]
        estimated = self.estimate(fits.estimates)
        analysed = sample.stayed & fits.ok & np.isfinite(estimated)
        require_analysable(int(analysed.sum()))
        columns = (self.truth(sample.truth), estimated, sample.stayed, analysed, sample.stayed & ~sample.non_learner)
        return Measured(sample, *(column.reshape(-1, people) for column in columns))


class ShareTarget(Subject):
    """A subject whose quantity of interest is being a non-learner, which no separate fit estimates."""

    @property
    def values(self) -> NotLearning:
        """In a population."""
        return NotLearning(self.inputs.non_learners)

    def measure(self, samples: Samples, cohort: Cohort, people: int) -> Measured:
        """Deal a cohort's people out to the simulated studies."""
        sample = samples[self.need(cohort, people).key].first(people * self.inputs.simulations)
        true, stayed = sample.non_learner.reshape(-1, people) * 1.0, sample.stayed.reshape(-1, people)
        require_analysable(int(stayed.sum()))
        return Measured(sample, true, np.full(true.shape, np.nan), stayed, stayed, stayed)


def recovery(samples: Sequence[Sample], subject: Subject) -> Recovery:
    """True against estimated values of every free or derived quantity, and how their errors trade off."""
    fitted = subject.fitted
    fits = samples[0].fits[fitted]
    used = [sample.stayed & sample.fits[fitted].ok for sample in samples]

    def column(tables: list[Array], j: int) -> Array:
        return np.concatenate([table[keep, j] for table, keep in zip(tables, used)])

    rows, errors = {}, {}
    for name in fits.estimated:
        j = fits.names.index(name)
        estimated = column([sample.fits[fitted].estimates for sample in samples], j)
        finite = np.isfinite(estimated)
        shown = slice(None, None, max(1, len(estimated) // PLOTTED_PEOPLE))
        plotted_truth = bias = rmse = correlation = None
        if name in samples[0].names:
            true = column([sample.truth for sample in samples], samples[0].names.index(name))
            errors[name] = np.where(finite, estimated - true, 0).astype(np.float32)
            bias = intervals.mean((estimated - true)[finite], subject.error_range(name, name))
            rmse = intervals.root_mean_square((estimated - true)[finite], subject.error_range(name, name))
            correlation = intervals.correlation(true[finite], estimated[finite])
            plotted_truth = rounded(true[shown])
        rows[name] = RecoveredParameter(
            estimate=intervals.mean(estimated[finite], subject.estimate_range(name, estimated[finite])),
            samples=PlottedPeople(estimated=rounded(estimated[shown]), true=plotted_truth),
            at_bound=intervals.share(column([sample.fits[fitted].at_bound for sample in samples], j)),
            bias=bias,
            rmse=rmse,
            correlation=correlation,
        )
    trade_offs = {a: {b: intervals.correlation(errors[a], errors[b]) for b in errors if b != a} for a in errors}
    return Recovery(parameters=rows, trade_offs=trade_offs)
