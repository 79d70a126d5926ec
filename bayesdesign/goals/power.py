"""The COMPASS criteria: the share of simulated studies whose statistic passes its cut-off.

A study whose statistic does not exist (too few people left, or identical estimates) does not pass, and is counted.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from bayesdesign.errors import InputError, under
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.trials import Array
from bayesdesign.scoring import intervals, statistics, validity
from bayesdesign.scoring.parameter import Measured, Target
from bayesdesign.scoring.scorer import Glance, Need, Samples, Score, Setting, require_analysable, rounded
from bayesdesign.spec import goals


def _glance(passed: Array, *margins: Array) -> Glance:
    """The stand-in is the power that a normal distribution with the margins' mean and SD would have."""
    guide = 0.0
    for margin in margins:
        if len(finite := margin[np.isfinite(margin)]) > 1:
            guide += ndtr(finite.mean() / max(finite.std(), 1e-9)) * len(finite) / len(margin)
    power = float(passed.mean())
    return Glance(power, min(float(guide), 1.0), math.sqrt(power * (1 - power)))


def _test_glance(t: Array, df: Array, spec: goals.ExternalCorrelation | goals.GroupDifference) -> Glance:
    critical = statistics.critical_t(df, spec.level, spec.alternative)
    margins = [sign * np.clip(t, -100, 100) - critical for sign in statistics.signs(spec.alternative)]
    return _glance(statistics.significant(t, df, spec.level, spec.alternative), *margins)


def _power(passed: Array, name: str, values: Array, cutoffs: list[float]) -> Score:
    defined = values[np.isfinite(values)]
    mean = intervals.mean(defined, (-1, 1) if name == "r" else intervals.ANY)
    statistic = {"name": name, "mean": mean, "cutoffs": cutoffs}
    samples = rounded(values, len(values))
    return intervals.share(passed) | {
        "statistic": statistic,
        "undefined": len(values) - len(defined),
        "_samples": samples,
    }


class _Correlation:
    direction, best = 1, 1.0

    def __init__(self, spec: goals.InternalCorrelation | goals.ExternalCorrelation, setting: Setting) -> None:
        self.people, self.target = spec.participants, Target(spec, setting)
        self.target.require_variation()

    def needs(self, full: bool) -> list[Need]:
        return [self.target.need(self.target.cohort, self.people)]

    def _measure(self, samples: Samples) -> Measured:
        measured = self.target.measure(samples, self.target.cohort, self.people)
        require_analysable(int(measured.analysed.sum()))
        return measured


class InternalCorrelation(_Correlation):
    """Pearson's r between true and estimated values reaches the threshold."""

    def __init__(self, spec: goals.InternalCorrelation, setting: Setting) -> None:
        super().__init__(spec, setting)
        self.threshold = spec.threshold

    def glance(self, samples: Samples) -> Glance:
        measured = self._measure(samples)
        r = statistics.pearson(measured.true, measured.estimated, measured.analysed)[0]
        fisher = np.arctanh(0.999999 * r) - np.arctanh(0.999999 * self.threshold)
        return _glance(r >= self.threshold, fisher)

    def score(self, samples: Samples) -> Score:
        measured = self._measure(samples)
        r = statistics.pearson(measured.true, measured.estimated, measured.analysed)[0]
        extras = {"perfect_measurement": intervals.share(measured.stayed.sum(axis=1) >= 3), "drawn": measured.drawn}
        return _power(r >= self.threshold, "r", r, [self.threshold]) | extras | self.target.details([measured.sample])


class ExternalCorrelation(_Correlation):
    """The estimates correlate significantly with rho * z + sqrt(1 - rho^2) * noise, z being the standardised truth."""

    def __init__(self, spec: goals.ExternalCorrelation, setting: Setting) -> None:
        super().__init__(spec, setting)
        self.spec = spec

    def _outside(self, measured: Measured, rho: float) -> Array:
        mean, sd = self.target.moments(self.target.cohort.generator)
        draws = Draws(seed_for(self.target.setting.seed, self.target.name), 0, measured.true.size)
        noise = draws.normal("outside measure", 1).reshape(measured.true.shape)
        return rho * (measured.true - mean) / sd + math.sqrt(1 - rho * rho) * noise

    def glance(self, samples: Samples) -> Glance:
        measured = self._measure(samples)
        outside = self._outside(measured, self.spec.correlation)
        return _test_glance(*statistics.pearson(outside, measured.estimated, measured.analysed)[1:], self.spec)

    def score(self, samples: Samples) -> Score:
        spec, measured = self.spec, self._measure(samples)
        outside = self._outside(measured, spec.correlation)

        def test(x: Array, y: Array, mask: Array) -> tuple[Array, Array]:
            r, t, df = statistics.pearson(x, y, mask)
            return statistics.significant(t, df, spec.level, spec.alternative), r

        passed, r = test(outside, measured.estimated, measured.analysed)
        people = max(round(measured.stayed.sum(axis=1).mean()), 3)
        t = float(statistics.critical_t(people - 2, spec.level, spec.alternative))
        cutoffs = [sign * t / math.sqrt(t * t + people - 2) for sign in statistics.signs(spec.alternative)]
        closed_form = statistics.correlation_power(spec.correlation, people, spec.level, spec.alternative)
        perfect = intervals.share(test(outside, measured.true, measured.stayed)[0]) | {"closed_form": closed_form}
        extras = {
            "perfect_measurement": perfect,
            "false_positive_rate": intervals.share(
                test(self._outside(measured, 0), measured.estimated, measured.analysed)[0]
            ),
            "effect_size": {"name": "r"} | intervals.correlation(outside.ravel(), measured.true.ravel()),
            "drawn": measured.drawn,
        }
        return _power(passed, "r", r, cutoffs) | extras | self.target.details([measured.sample])


class GroupDifference:
    """Two groups' estimates differ by Welch's test, or two conditions' by the paired t test.

    For the false-positive rate, the second group takes the first's prior for the tested parameters and keeps the rest.
    """

    direction, best = 1, 1.0

    def __init__(self, spec: goals.GroupDifference, setting: Setting) -> None:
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
        found = _test_glance(*self._test(a.estimated, b.estimated, a.analysed, b.analysed), self.spec)
        return replace(found, excess_error=validity.excess(self._false_positives(a, null), self.spec.level))

    def _false_positives(self, a: Measured, null: Measured) -> Array:
        t, df = self._test(a.estimated, null.estimated, a.analysed, null.analysed)
        return statistics.significant(t, df, self.spec.level, self.spec.alternative)

    def score(self, samples: Samples) -> Score:
        spec = self.spec
        a, b, null = self._measure(samples)

        def passes(t: Array, df: Array) -> Array:
            return statistics.significant(t, df, spec.level, spec.alternative)

        t, df = self._test(a.estimated, b.estimated, a.analysed, b.analysed)
        if not np.isfinite(t).any():
            raise InputError("no simulated study had enough people, or estimates that vary.", "Add trials or people.")
        critical = float(statistics.critical_t(np.median(df[np.isfinite(t)]), spec.level, spec.alternative))
        effect_size, closed_form = self._theory(a, b)
        extras = {
            "false_positive_rate": intervals.share(self._false_positives(a, null)),
            "effect_size": effect_size,
            "drawn": {name: group.drawn for name, group in zip(spec.groups, (a, b))},
        }
        if closed_form is not None:
            perfect = intervals.share(passes(*self._test(a.true, b.true, a.stayed, b.stayed)))
            extras["perfect_measurement"] = perfect | {"closed_form": closed_form}
        details = self.target.details([a.sample, b.sample])
        if spec.paired:
            details["sessions"] = 2
            details["people"] = {
                "recruited": self.sizes[0],
                "analysed": float((a.analysed & b.analysed).sum(axis=1).mean()),
            }
        return (
            _power(passes(t, df), "t", t, [sign * critical for sign in statistics.signs(spec.alternative)])
            | extras
            | details
        )

    def _theory(self, a: Measured, b: Measured) -> tuple[Score, float | None]:
        """Cohen's d (d_z if paired) as drawn, and the noncentral t power. Neither exists if true values do not vary."""
        (mean_a, sd_a), (mean_b, sd_b) = (self.target.moments(cohort.generator) for cohort in (self.first, self.second))
        n_a, n_b = (max(float(group.stayed.sum(axis=1).mean()), 2.0) for group in (a, b))
        name, gap = "d_z" if self.spec.paired else "d", float(a.true.mean() - b.true.mean())
        spread = float((a.true - b.true).std() if self.spec.paired else np.sqrt((a.true.var() + b.true.var()) / 2))
        if sd_a + sd_b == 0 or spread < 1e-9 * (sd_a + sd_b):
            return {"name": name, "value": None, "interval": None}, None
        d = gap / spread
        if self.spec.paired:
            error, df, draws = spread / math.sqrt(n_a), n_a - 1, a.true.size
            half = intervals.Z * math.sqrt((1 + d * d / 2) / draws)
        else:
            u, v = sd_a**2 / n_a, sd_b**2 / n_b
            error, df = math.sqrt(u + v), (u + v) ** 2 / (u * u / (n_a - 1) + v * v / (n_b - 1))
            mean_error = (a.true.var() / a.true.size + b.true.var() / b.true.size) / spread**2
            half = intervals.Z * math.sqrt(mean_error + d * d / (2 * (a.true.size + b.true.size)))
        power = statistics.t_power((mean_a - mean_b) / error, df, self.spec.level, self.spec.alternative)
        return {"name": name, "value": d, "interval": [d - half, d + half]}, power
