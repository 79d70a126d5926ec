"""A scenario's study as populations and hypotheses, and as it would be if one hypothesis's null were true."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdesign.analysis.data import EVERYONE, ONLY_SESSION
from bayesdesign.analysis.effects import NON_LEARNERS, Effect
from bayesdesign.analysis.estimates import Estimate
from bayesdesign.analysis.quantity import Quantity, everyone
from bayesdesign.engine.compiled import Compiled, compile_model
from bayesdesign.errors import InputError, require_known, under
from bayesdesign.goals.base.evaluator import Cohort
from bayesdesign.goals.base.outside import OutsideMeasure
from bayesdesign.goals.base.study import SimulatedStudy
from bayesdesign.goals.base.true_values import NotLearning, ParameterValues, TrueValues
from bayesdesign.model.draws import seed_for
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Task
from bayesdesign.spec import limits
from bayesdesign.spec.study import Study, TrueEffect

NO_CORRELATION = 0.005  # a smaller one is an error of the quasi-Monte Carlo


@dataclass(frozen=True)
class Arm:
    """The people of one group who do the sessions in one order. Without an order effect, a group is one arm."""

    group: str
    first_session: int
    size: int
    generators: tuple[Model, ...]  # for each session
    base: Model  # before the declared effects


@dataclass(frozen=True)
class DeclaredStudy:
    """Every cell's population, with the true effects in it."""

    settings: Study
    world: Compiled
    arms: tuple[Arm, ...]
    covariates: Mapping[str, Mapping[str, float]]
    non_learners: float  # their share in a population that states none

    @classmethod
    def of(cls, settings: Study, model: Model, task: Task, non_learners: float) -> "DeclaredStudy":
        """Errors are blamed on the study's keys."""
        with under("study", from_top=True):
            world = compile_model(model, task)
            declared = cls(settings, world, tuple(_arms(settings, model, world)), settings.covariates, non_learners)
            declared.simulated("", 0)  # which checks the covariates
        return declared

    @cached_property
    def groups(self) -> list[str]:
        """Their names."""
        return list(dict.fromkeys(arm.group for arm in self.arms))

    @property
    def sessions(self) -> tuple[str, ...]:
        """Their names."""
        return self.settings.sessions or (ONLY_SESSION,)

    def simulated(self, name: str, seed: int, with_accuracy: bool = False) -> SimulatedStudy:
        """Its cohorts and covariates. ``name`` is the model's."""
        cells, measures = [], {covariate: list[OutsideMeasure]() for covariate in self.covariates}
        for number, arm in enumerate(self.arms):
            streams = tuple(range(number * limits.SESSIONS, number * limits.SESSIONS + len(self.sessions)))
            for session, generator in enumerate(arm.generators):
                cohort = Cohort(name, generator, group=streams[session], with_accuracy=with_accuracy)
                if session:
                    cohort = replace(cohort, pairing=self.settings.stability, earlier=streams[:session])
                cells.append((cohort.in_studies_of(arm.size), arm.size))
            for covariate, correlations in self.covariates.items():
                with under("covariates", covariate):
                    measures[covariate].append(self._measure(arm, correlations, seed_for(seed, covariate, number)))
        return SimulatedStudy(
            tuple(cells),
            tuple(arm.group for arm in self.arms),
            self.sessions,
            tuple((covariate, tuple(each)) for covariate, each in measures.items()),
            tuple(arm.first_session for arm in self.arms) if self.settings.has_order_effect else (),
        )

    def _measure(self, arm: Arm, correlations: Mapping[str, float], seed: int) -> OutsideMeasure:
        populations, stability = [each.sampling for each in arm.generators], self.settings.stability or 0.0
        share = populations[0].share_of_non_learners(self.non_learners)
        return OutsideMeasure.of(correlations, populations, self.world, share, arm.size, seed, stability)

    def _values(self, effect: Effect) -> TrueValues:
        if effect.parameter == NON_LEARNERS:
            return NotLearning(self.non_learners)
        return _values_of(effect.parameter, self.world)

    def sd(self, effect: Effect) -> float:
        """The SD of people's true values, pooled over the groups in an effect. It is the unit of d."""
        arms = [arm for arm in self.arms if arm.group in (effect.groups or self.groups)]
        variances = [self._values(effect).moments(each)[1] ** 2 for arm in arms for each in arm.generators]
        return float(np.sqrt(np.mean(variances)))

    def _contrasts(self, effect: Effect) -> Array:
        """Contrasts x cells."""
        of_arms = np.array([[arm.group == name for arm in self.arms] for name in self.groups], float)
        between = effect.between_people(self.groups, [], self.groups) @ (of_arms / of_arms.sum(axis=1, keepdims=True))
        return np.kron(between, effect.within_people(self.sessions))

    @property
    def _generators(self) -> list[Model]:
        return [generator for arm in self.arms for generator in arm.generators]

    def true_effect(self, effect: Effect) -> float:
        """Less its null value, in the parameter's own units. An omnibus test's is its largest contrast.

        A covariate's is the change over one SD of it, which is the same in every session.
        """
        sd = self.sd(effect)
        if effect.covariate:
            slope = 0.0 if len(effect.sessions) > 1 else self._correlation(effect.covariate, effect.parameter) * sd
            return slope - effect.null
        largest = float(self._largest_contrast(effect) @ self._means(effect, self._generators) - effect.null)
        return largest if abs(largest) > 1e-4 * sd + 1e-12 else 0.0

    def _means(self, effect: Effect, models: list[Model]) -> Array:
        return np.array([self._values(effect).moments(each)[0] for each in models])

    def _largest_contrast(self, effect: Effect) -> Array:
        contrasts = self._contrasts(effect)
        return contrasts[np.abs(contrasts @ self._means(effect, self._generators)).argmax()]

    def _correlation(self, covariate: str, parameter: str) -> float:
        """As it is declared, or else as it follows from the quantities with which the covariate does correlate."""
        declared = self.covariates[covariate]
        others = {name: value for name, value in declared.items() if name != NON_LEARNERS}
        if parameter in (*declared, NON_LEARNERS) or not others:
            return declared.get(parameter, 0.0)
        table = self.world.derive(everyone(self._generators[0].sampling))
        values = [Quantity(name, self.world.quantities)(table) for name in (parameter, *others)]
        if not np.ptp(values[0]) > 0:
            return 0.0
        among = np.corrcoef(values)
        implied = float(among[0, 1:] @ np.linalg.lstsq(among[1:, 1:], [*others.values()])[0])
        return implied if abs(implied) > NO_CORRELATION else 0.0

    def pilot_effect(self, effect: Effect) -> Estimate | None:
        """The same effect with its 95% interval, if a pilot leaves it uncertain."""
        if effect.covariate:
            return None
        bases, weights = [arm.base for arm in self.arms for _ in self.sessions], self._largest_contrast(effect)
        declared = weights @ (self._means(effect, self._generators) - self._means(effect, bases))
        return self._values(effect).pilot_effect(weights, bases, float(declared) - effect.null)

    def with_effect(self, effect: Effect, value: float) -> "DeclaredStudy | None":
        """The nearest study in which an effect, less its null value, is this. Means move by least squares.

        There is none in which a covariate's slope differs between sessions.
        """
        if self.true_effect(effect) == value and not self.pilot_effect(effect):
            return self
        if effect.covariate and len(effect.sessions) > 1:
            return None
        if effect.covariate:
            return self._with_slope(effect.covariate, effect.parameter, effect.null + value, self.sd(effect))
        return self._with_contrasts(effect, np.full(effect.terms, value), np.ones(len(self._generators), bool))

    def with_effect_scaled(self, effect: Effect, value: float) -> "DeclaredStudy | None":
        """The same, but only the cells that the declared effects name are moved, if that is enough.

        An omnibus test's contrasts keep their proportions.
        """
        if effect.covariate:
            return self.with_effect(effect, value)
        contrasts = self._contrasts(effect)
        now = contrasts @ self._means(effect, self._generators) - effect.null
        wanted = now * abs(value) / np.abs(now).max() if effect.terms > 1 else np.array([value])
        named = np.array([each is not arm.base for arm in self.arms for each in arm.generators])
        reached = contrasts[:, named] @ np.linalg.pinv(contrasts[:, named]) @ (wanted - now)
        is_enough = np.allclose(now + reached, wanted, atol=0.01 * abs(value))
        return self._with_contrasts(effect, wanted, named if is_enough else np.ones_like(named))

    def _with_contrasts(self, effect: Effect, wanted: Array, movable: Array) -> "DeclaredStudy":
        contrasts, values = self._contrasts(effect), self._values(effect)
        means = values.means_by_version(self._generators)
        means = means - np.linalg.pinv(contrasts * movable) @ (contrasts @ means - effect.null - wanted[:, None])
        return self._with_generators([values.centred(each, own) for each, own in zip(self._generators, means)])

    def _with_slope(self, covariate: str, parameter: str, slope: float, sd: float) -> "DeclaredStudy":
        behind = {parameter}
        if parameter != NON_LEARNERS:
            behind |= set(Quantity(parameter, self.world.quantities).depends_on(self.world.names, self.world.derive))
        kept = {name: value for name, value in self.covariates[covariate].items() if name not in behind}
        correlations = kept | {parameter: slope / sd if sd else 0.0}
        try:
            self._measure(self.arms[0], correlations, 0)
        except InputError:
            problem = f"{parameter}, whose SD is {sd:.3g}, cannot change by {slope:.3g} per SD of {covariate}."
            raise InputError(problem, "Give a smaller value.") from None
        return replace(self, covariates={**self.covariates, covariate: correlations})

    def without_differences(self, effect: Effect) -> "DeclaredStudy":
        """The null of a mean response: all cells are like the first. For its mere level, nobody learns."""
        first = self._generators[0]
        if not (len(effect.groups) > 1 or len(effect.sessions) > 1 or effect.covariate):
            first = first.with_non_learners(1.0)
        alike = self._with_generators([first] * len(self._generators))
        return replace(alike, covariates={name: {} for name in self.covariates})

    def _with_generators(self, generators: list[Model]) -> "DeclaredStudy":
        count = len(self.sessions)
        arms = [replace(arm, generators=tuple(generators[k * count :][:count])) for k, arm in enumerate(self.arms)]
        return replace(self, arms=tuple(arms))


def _arms(settings: Study, model: Model, world: Compiled) -> Iterator[Arm]:
    count = len(settings.sessions) or 1
    orders = count if settings.has_order_effect else 1
    for name, size in zip(settings.groups or [EVERYONE], settings.group_sizes):
        with under("groups", name):
            base = model.with_population(settings.groups[name]) if settings.groups else model
        for first in range(min(orders, size)):
            generators = tuple(_in_cell(settings, base, world, name, first, each) for each in range(count))
            yield Arm(name, first, len(range(first, size, orders)), generators, base)


def _in_cell(settings: Study, base: Model, world: Compiled, group: str, first: int, session: int) -> Model:
    """A group's population, after the effects that name this cell. Effects on one parameter add up."""
    name, position = (settings.sessions or (None,))[session], (session - first) % (len(settings.sessions) or 1) + 1
    moves: dict[str, tuple[float, int]] = {}
    for number, effect in enumerate(settings.effects):
        if effect.group in (None, group) and effect.session in (None, name) and effect.position in (None, position):
            with under("effects", number):
                moves[effect.parameter] = moves.get(effect.parameter, (0.0, 0))[0] + _move(effect, base, world), number
    model = base
    for parameter, (by, number) in moves.items():
        values, (low, high) = _values_of(parameter, world), base.domains[parameter]
        (means,) = values.means_by_version([base]) + by
        with under("effects", number, settings.effects[number].key):
            if by and not low < means[0] < high:
                problem = f"it moves the mean of {parameter} from {means[0] - by:.3g} to {means[0]:.3g}."
                raise InputError(
                    problem, f"{parameter} lies between {low:g} and {high:g}, so declare a smaller effect."
                )
            model = values.centred(model, means)
    return model


def _move(effect: TrueEffect, base: Model, world: Compiled) -> float:
    require_known("parameter", effect.parameter, base.names, ["parameter"])
    return effect.in_own_units(_values_of(effect.parameter, world).moments(base)[1])


def _values_of(parameter: str, world: Compiled) -> ParameterValues:
    return ParameterValues(Quantity(parameter, world.quantities), world.derive)
