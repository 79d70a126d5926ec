"""Populations whose mean is moved, to make an effect or a null hypothesis true, with all else as it was declared."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from scipy import optimize

from bayesdesign.analysis.quantity import FEW, MANY, Quantity, everyone
from bayesdesign.engine.compiled import Derived
from bayesdesign.errors import InputError
from bayesdesign.inference.population.likelihood import ZScale
from bayesdesign.model.model import Model
from bayesdesign.model.priors import Population, Prior, Shifts
from bayesdesign.model.trials import Array
from bayesdesign.spec.models import Distribution

FARTHEST = 8.0  # the largest z value
MOST_LOG_STRETCH = math.log(3)  # beyond which keeping the SD would pile people up at a bound
ANY_SHIFT = 8 * FARTHEST  # takes everyone to a bound, after any stretch
Centre = Literal["mean", "median", "pseudomedian"]  # a t test's, Mann and Whitney's, and Wilcoxon's


@dataclass(frozen=True)
class _Shift:
    """Moves everyone's value of a parameter by the same amount on its link scale, after any stretch there."""

    scale: ZScale
    by: float
    stretch: float = 1.0
    around: float = 0.0

    def __call__(self, values: Array) -> Array:
        return self.scale.value(self.around + self.stretch * (self.scale.z(values, FARTHEST) - self.around) + self.by)


@dataclass(frozen=True)
class Centring:
    """Shifts the parameters behind a quantity until its centre, less a reference's, is 0.

    The shift is on the probit or log scale where a parameter is bounded. A stretch there restores the
    parameter's SD, as far as a threefold one can. So a population keeps its spreads, its correlations and its other
    parameters, and changes smoothly with its mean.
    """

    quantity: Quantity
    derive: Derived
    centre: Centre = "mean"

    def __call__(self, model: Model, reference: Array | Model) -> Model:
        """The model whose people are centred on a row of ``population_means``, or on another's people."""
        moving = self.quantity.depends_on(model.names, self.derive)
        scales = tuple((name, _scale_of(model, name)) for name in moving)
        target = reference.sampling if isinstance(reference, Model) else tuple(reference.tolist())
        return replace(model, sampling=_centred(self, scales, model.sampling, target))

    def gap(self, table: Array, reference: Array | float) -> float:
        """The centre of the people's values less the reference."""
        random = np.random.default_rng(0)
        values = self.quantity(self.derive(table)) - random.permutation(np.broadcast_to(reference, len(table)))
        if self.centre == "pseudomedian":
            values = (values + random.permutation(values)) / 2
        return float(values.mean() if self.centre == "mean" else np.median(values))


def log_stretch(population: Population) -> float:
    """How far its parameters have been stretched in all, to keep their SDs. It grows fast near a bound."""
    return sum(math.log(shift.stretch) for _, shift in population.shifts if isinstance(shift, _Shift))


Scales = tuple[tuple[str, ZScale], ...]


def _scale_of(model: Model, name: str) -> ZScale:
    """One that covers all of the parameter's possible values, in steps of about their own size."""
    values = everyone(model.sampling)[:, model.names.index(name)]
    broad = Distribution.model_validate({"dist": "Normal", "mu": values.mean(), "sigma": np.abs(values).max() or 1})
    return ZScale.of(Prior.within(model.domains[name], broad))


@lru_cache(maxsize=256)
def population_means(quantity: Quantity, population: Population, derive: Derived) -> tuple[float, ...]:
    """The mean, and then that in each version if the population is uncertain."""
    tables = [everyone(population), *(everyone(population.in_study(k), FEW) for k in range(population.versions))]
    return tuple(float(quantity(derive(table)).mean()) for table in tables)


@lru_cache(maxsize=512)
def _centred(
    centring: Centring, scales: Scales, population: Population, reference: Population | tuple[float, ...]
) -> Population:
    """Every version of an uncertain population has a shift of its own, so that the mean is right in each study.

    A small pilot has some versions so near a bound that they cannot move as far. They end at the bound.
    """

    def moved(own: Population, study: int | None) -> Shifts:
        people = MANY if study is None else FEW
        if isinstance(reference, Population):
            other = reference if study is None else reference.in_study(study)
            target = centring.quantity(centring.derive(everyone(other, people)))
        else:
            target = np.array(reference[0 if study is None or not theirs else 1 + study % theirs])
        move = _move(centring, scales, own.names, everyone(own, people), target)
        if study is None and not move.arrives:
            wanted = f"{centring.quantity.text} centred on {target.mean():g}"
            remedy = "Test a value inside its range, or a contrast."
            raise InputError(f"no population has {wanted}, so there is nothing to test.", remedy)
        return (*own.shifts, *move.shifts)

    theirs = reference.versions if isinstance(reference, Population) else len(reference) - 1
    count = math.lcm(population.versions or 1, theirs or 1) if population.versions or theirs else 0
    versions = tuple(moved(population.in_study(study), study) for study in range(count))
    return replace(population, shifts=moved(population, None), shift_versions=versions)


class _Move(NamedTuple):
    shifts: Shifts
    arrives: bool = True  # or else it ends at a bound, short of the target


def _move(centring: Centring, scales: Scales, names: Sequence[str], table: Array, target: Array) -> _Move:
    """Each parameter moves equally far, in the direction that closes the gap."""
    columns = [names.index(name) for name, _ in scales]
    centres = [float(scale.z(table[:, column], FARTHEST).mean()) for (_, scale), column in zip(scales, columns)]
    sds, plain = table[:, columns].std(axis=0), np.zeros(len(scales))
    varies = np.ptp(table[:, columns], axis=0) > 0

    def shifts(amounts: Array, log_stretches: Array = plain) -> Shifts:
        settings = zip(scales, amounts.tolist(), np.exp(log_stretches).tolist(), centres)
        return tuple((name, _Shift(scale, *numbers)) for (name, scale), *numbers in settings)

    def after(moves: Shifts) -> Array:
        moved = table.copy()
        for column, (_, shift) in zip(columns, moves):
            moved[:, column] = shift(table[:, column])
        return moved

    def gap(amounts: Array, log_stretches: Array = plain) -> float:
        return centring.gap(after(shifts(amounts, log_stretches)), target)

    now = centring.gap(table, target)
    if abs(now) <= 1e-9 * np.abs(target).max():
        return _Move(())
    direction = -np.sign(now) * np.sign([gap(0.01 * step) - gap(-0.01 * step) for step in np.eye(len(scales))])
    farthest = next((each for each in (1, 4, 2 * FARTHEST) if now * gap(each * direction) < 0), None)
    if farthest is None:
        return _Move(shifts(FARTHEST * direction), arrives=False)
    distance = optimize.brentq(lambda by: gap(by * direction), 0, farthest, xtol=1e-9)

    def misfit(unknown: Array) -> list[float]:
        moved = after(shifts(unknown[0] * direction, unknown[1:]))
        of_spreads = np.where(varies, np.log(moved[:, columns].std(axis=0) / sds), unknown[1:])
        return [centring.gap(moved, target) / abs(now), *of_spreads]

    with np.errstate(all="ignore"):
        found = optimize.root(misfit, [distance, *plain], method="lm", options={"eps": 1e-10})
    distance, log_stretches = found.x[0], found.x[1:].clip(-MOST_LOG_STRETCH, MOST_LOG_STRETCH)
    if abs(gap(distance * direction, log_stretches)) > 1e-4 * abs(now):
        distance = optimize.brentq(lambda by: gap(by * direction, log_stretches), -ANY_SHIFT, ANY_SHIFT, xtol=1e-9)
    return _Move(shifts(distance * direction, log_stretches))
