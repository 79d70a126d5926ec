"""COMPASS's third criterion: the power to find a difference between two groups, or two conditions."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from bayesdesign.errors import InputError, under
from bayesdesign.model.shares import apportion
from bayesdesign.model.trials import Array
from bayesdesign.scoring import intervals, power, statistics, validity
from bayesdesign.scoring.estimates import EffectSize
from bayesdesign.scoring.goal import Account
from bayesdesign.scoring.parameter import Measured, Target
from bayesdesign.scoring.parameter_goal import OneQuantity
from bayesdesign.scoring.scorer import (
    Glance,
    Need,
    Samples,
    Scorer,
    Setting,
    require_analysable,
)
from bayesdesign.scoring.scores import Headcount, PowerScore
from bayesdesign.spec.base import Correlation, Level, Name, People, Spec
from bayesdesign.spec.models import Priors
from bayesdesign.words import exact, listed, people


class Group(Spec):
    """One group, or one condition of a paired study."""

    participants: Annotated[People, Field(ge=2)]
    sampling: Priors = Field(default_factory=dict)


class Pairing(Spec):
    """The same people take part in both conditions."""

    correlation: Correlation
    """How each parameter correlates between the conditions, on the normal scale."""


class GroupDifference(OneQuantity):
    """How often two groups' estimates differ significantly."""

    example: ClassVar = {
        "model": "rw",
        "parameter": "alpha",
        "groups": {
            "patients": {"participants": 4, "sampling": {"alpha": {"dist": "Uniform", "lower": 0.6, "upper": 0.9}}},
            "controls": {"participants": 4},
        },
    }
    score_class: ClassVar = PowerScore
    position: ClassVar = 5

    type: Literal["group_difference"]
    groups: Annotated[dict[Name, Group], Field(min_length=2, max_length=2)]
    paired: Pairing | None = None
    level: Level = 0.05
    alternative: power.Alternative = "two-sided"
    """greater means that the first group's mean is the larger."""

    @model_validator(mode="after")
    def _same_people(self) -> Self:
        sizes = [group.participants for group in self.groups.values()]
        if self.paired and sizes[0] != sizes[1]:
            problem = f"paired conditions have {sizes[0]} and {sizes[1]} participants."
            raise InputError(problem, "Give both the same number, since they are the same people.", ["groups"])
        return self

    def scorer(self, setting: Setting) -> Scorer:
        return _Scorer(self, setting)

    def nominal_rate(self) -> float:
        return self.level

    def headcount(self) -> int:
        return sum(group.participants for group in self.groups.values())

    def resized(self, people: int) -> dict[str, Any]:
        """Groups share the people in their declared ratio. Paired conditions each have them all."""
        declared = np.array([group.participants for group in self.groups.values()])
        sizes = np.full(2, people) if self.paired else apportion(people, declared)
        groups = {}
        for (name, group), size in zip(self.groups.items(), sizes):
            groups[name] = group.document() | {"participants": int(size)}
        return {"groups": groups}

    def resizing_note(self) -> str | None:
        return None if self.paired else "The people were divided between the groups in the ratio given above."

    def populations(self) -> list[Priors]:
        return [self.sampling | group.sampling for group in self.groups.values()]

    def _shared_sampling(self) -> Priors:
        """Without the priors that both groups replace."""
        first, second = self.groups.values()
        replaced = first.sampling.keys() & second.sampling.keys()
        return {name: prior for name, prior in self.sampling.items() if name not in replaced}

    def measure(self) -> str:
        groups = listed(f"{name} ({group.participants})" for name, group in self.groups.items())
        return f"power to detect a difference in {self.parameter} between {groups}"

    def methods(self, account: Account[PowerScore]) -> Iterator[str]:
        (first, a), (second, b) = self.groups.items()
        if self.paired:
            between = f"the conditions {first} and {second}, in the same {people(a.participants)}"
        else:
            between = f"the groups {first} ({people(a.participants)}) and {second} ({people(b.participants)})"
        effect = f"a difference in {self.parameter} between {between}"
        yield f"{account.subject} was the power to detect {effect} {power.COMPASS}."
        test = "a paired t test" if self.paired else "Welch's t test"
        sides = power.sidedness(self.level, self.alternative, f"a higher mean in {first}", f"a lower mean in {first}")
        yield f"The estimates were compared by {test}, {sides}."
        if self.paired:
            yield (
                "Each person did the whole design once in each condition, and each parameter that varied had a "
                f"correlation of {exact(self.paired.correlation)} between the conditions, on the normal scale."
            )
        yield (
            f"The false-positive rate came from studies in which {second} had the same distribution of "
            f"{self.truth or self.parameter} as {first}, and kept any other differences."
        )
        yield from self.simulation_sentences(account)
        (model,) = self.simulated_models(account.models)
        kind = "condition" if self.paired else "group"
        for name, group in self.groups.items():
            if group.sampling:
                yield f"In the {kind} {name}, {account.drawn(model, group.sampling)}."


class _Scorer:
    """Two groups' estimates differ by Welch's test, or two conditions' by the paired t test.

    For the false-positive rate, the second group takes the first's prior for the tested parameters and keeps the rest.
    """

    direction, best = 1, 1.0

    def __init__(self, spec: GroupDifference, setting: Setting) -> None:
        self.spec, self.target = spec, Target(spec, setting)
        self.sizes = [group.participants for group in spec.groups.values()]
        generators = []
        for name, group in spec.groups.items():
            with under("groups", name):
                generators.append(self.target.cohort.generator.resampled(group.sampling))
        first, second = generators
        tested = self.target.truth.depends_on(first.names, self.target.world.derive)
        null = replace(second, sampling=second.sampling.with_marginals({name: first.sampling[name] for name in tested}))
        pairing = spec.paired.correlation if spec.paired else None
        self.first = replace(self.target.cohort, generator=first)
        self.second, self.null = (replace(self.first, generator=g, group=1, pairing=pairing) for g in (second, null))

    def needs(self, full: bool) -> list[Need]:
        cohorts = [self.first, self.second, self.null]
        return [self.target.need(cohort, self.sizes[cohort.group]) for cohort in cohorts]

    def _measure(self, samples: Samples) -> list[Measured]:
        groups = [self.target.measure(samples, n.cohort, self.sizes[n.cohort.group]) for n in self.needs(True)]
        require_analysable(min(int(group.analysed.sum()) for group in groups[:2]))
        return groups

    def _test(self, x: Array, y: Array, mask_x: Array, mask_y: Array) -> tuple[Array, Array]:
        return statistics.paired(x, y, mask_x & mask_y) if self.spec.paired else statistics.welch(x, y, mask_x, mask_y)

    def glance(self, samples: Samples) -> Glance:
        a, b, null = self._measure(samples)
        t, df = self._test(a.estimated, b.estimated, a.analysed, b.analysed)
        found = power.glance_at_test(t, df, self.spec.level, self.spec.alternative)
        return replace(found, excess_error=validity.excess(self._false_positives(a, null), self.spec.level))

    def _false_positives(self, a: Measured, null: Measured) -> Array:
        t, df = self._test(a.estimated, null.estimated, a.analysed, null.analysed)
        return statistics.significant(t, df, self.spec.level, self.spec.alternative)

    def score(self, samples: Samples) -> PowerScore:
        spec = self.spec
        a, b, null = self._measure(samples)

        def passes(t: Array, df: Array) -> Array:
            return statistics.significant(t, df, spec.level, spec.alternative)

        t, df = self._test(a.estimated, b.estimated, a.analysed, b.analysed)
        if not np.isfinite(t).any():
            raise InputError("no simulated study had enough people, or estimates that vary.", "Add trials or people.")
        critical = float(statistics.critical_t(np.median(df[np.isfinite(t)]), spec.level, spec.alternative))
        effect_size, closed_form = self._theory(a, b)
        cutoffs = [sign * critical for sign in statistics.signs(spec.alternative)]
        perfect = None
        if closed_form is not None:
            perfect = power.perfect(passes(*self._test(a.true, b.true, a.stayed, b.stayed)), closed_form)
        details = self.target.details([a.sample, b.sample])
        if spec.paired:
            in_both = float((a.analysed & b.analysed).sum(axis=1).mean())
            details["people"] = Headcount(recruited=self.sizes[0], analysed=in_both)
        return PowerScore(
            **power.passes(passes(t, df), "t", t, cutoffs),
            false_positive_rate=intervals.share(self._false_positives(a, null)),
            effect_size=effect_size,
            drawn={name: group.drawn for name, group in zip(spec.groups, (a, b))},
            perfect_measurement=perfect,
            sessions=2 if spec.paired else None,
            **details,
        )

    def _theory(self, a: Measured, b: Measured) -> tuple[EffectSize, float | None]:
        """Cohen's d (d_z if paired) as drawn, and the noncentral t power. Neither exists if true values do not vary."""
        (mean_a, sd_a), (mean_b, sd_b) = (self.target.moments(cohort.generator) for cohort in (self.first, self.second))
        n_a, n_b = (max(float(group.stayed.sum(axis=1).mean()), 2.0) for group in (a, b))
        name, gap = "d_z" if self.spec.paired else "d", float(a.true.mean() - b.true.mean())
        spread = float((a.true - b.true).std() if self.spec.paired else np.sqrt((a.true.var() + b.true.var()) / 2))
        if sd_a + sd_b == 0 or spread < 1e-9 * (sd_a + sd_b):
            return EffectSize(name=name, value=None, interval=None), None
        d = gap / spread
        if self.spec.paired:
            error, df, draws = spread / math.sqrt(n_a), n_a - 1, a.true.size
            half = intervals.Z * math.sqrt((1 + d * d / 2) / draws)
        else:
            u, v = sd_a**2 / n_a, sd_b**2 / n_b
            error, df = math.sqrt(u + v), (u + v) ** 2 / (u * u / (n_a - 1) + v * v / (n_b - 1))
            mean_error = (a.true.var() / a.true.size + b.true.var() / b.true.size) / spread**2
            half = intervals.Z * math.sqrt(mean_error + d * d / (2 * (a.true.size + b.true.size)))
        closed_form = statistics.t_power((mean_a - mean_b) / error, df, self.spec.level, self.spec.alternative)
        return EffectSize(name=name, value=d, interval=[d - half, d + half]), closed_form
