"""The mean error of one person's estimate, and the mean of a user's own statistic."""

import numbers
from collections.abc import Callable

import numpy as np

from bayesdesign.engine.blame import blamed
from bayesdesign.errors import InputError, shorten
from bayesdesign.model.trials import Array
from bayesdesign.scoring import intervals
from bayesdesign.scoring.parameter import Subject, Target
from bayesdesign.scoring.scorer import Glance, Need, Samples, Score, Setting, require_analysable, rounded
from bayesdesign.spec import goals

_LOSSES: dict[str, Callable[[Array], Array]] = {"absolute": np.abs, "squared": np.square, "signed": np.positive}


def _glance(values: Array) -> Glance:
    return Glance(float(values.mean()), float(values.mean()), float(values.std()))


class EstimationError:
    """The mean of loss(estimate - truth) over simulated people."""

    def __init__(self, spec: goals.EstimationError, setting: Setting) -> None:
        self.spec, self.target = spec, Target(spec, setting)
        self.direction = 0 if spec.loss == "signed" else -1
        self.best = 0.0 if self.direction else None

    def needs(self, full: bool) -> list[Need]:
        return [self.target.need(self.target.cohort, 1)]

    def _losses(self, samples: Samples) -> Array:
        measured = self.target.measure(samples, self.target.cohort, 1)
        require_analysable(int(measured.analysed.sum()), 2)
        return _LOSSES[self.spec.loss]((measured.estimated - measured.true)[measured.analysed])

    def _loss_range(self) -> intervals.Range:
        errors = self.target.error_range(self.target.estimate.text, self.target.truth.text)
        if self.spec.loss == "signed":
            return errors
        return 0.0, float(_LOSSES[self.spec.loss](np.array(errors)).max())

    def glance(self, samples: Samples) -> Glance:
        return _glance(self._losses(samples))

    def score(self, samples: Samples) -> Score:
        measured = self.target.measure(samples, self.target.cohort, 1)
        estimate = intervals.mean(self._losses(samples), self._loss_range())
        return estimate | {"drawn": measured.drawn} | self.target.details([measured.sample])


class Custom:
    """``function(true, estimated)`` gets one study's people as two DataFrames, and returns a number or a bool."""

    best = None

    def __init__(self, spec: goals.Custom, setting: Setting) -> None:
        self.spec, self.subject, self.function = spec, Subject(spec, setting), setting.functions[spec.function]
        self.direction = 1 if spec.better == "higher" else -1

    def needs(self, full: bool) -> list[Need]:
        return [self.subject.need(self.subject.cohort, self.spec.participants)]

    def _values(self, samples: Samples) -> Array:
        """The statistic of every study that has one."""
        import pandas as pd

        sample = samples[self.subject.cohort].first(self.needs(False)[0].people)
        fits, values = sample.fits[self.subject.fitted], []
        for study, analysed in enumerate((sample.stayed & fits.ok).reshape(-1, self.spec.participants)):
            if len(rows := np.flatnonzero(analysed) + study * self.spec.participants):
                true = pd.DataFrame(sample.truth[rows], columns=sample.names)
                with blamed(self.function, "Correct that line. The function gets two DataFrames: true and estimated."):
                    value = self.function(true, pd.DataFrame(fits.estimates[rows], columns=fits.names))
                    if not isinstance(value, numbers.Real | np.bool_):
                        raise InputError(f"it returns {shorten(value)}.", "Return one number, or True or False.")
                values.append(value)
        finite = np.array(values)[np.isfinite(np.array(values))]
        if len(finite) < 2:
            raise InputError(
                f"the function gave a finite value for {len(finite)} studies.", "Check it, or raise simulations."
            )
        return finite

    def glance(self, samples: Samples) -> Glance:
        return _glance(self._values(samples))

    def score(self, samples: Samples) -> Score:
        values, studies = self._values(samples), self.subject.setting.simulations
        if values.dtype == bool:
            estimate = intervals.proportion(values.sum(), studies)
        else:
            estimate = intervals.mean(values, intervals.apparent_range(values))
        details = self.subject.details([samples[self.subject.cohort].first(self.needs(True)[0].people)])
        return estimate | {"undefined": studies - len(values), "_samples": rounded(values.astype(float))} | details
