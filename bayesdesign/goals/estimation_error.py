"""The mean error of one person's estimate."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from bayesdesign.model.trials import Array
from bayesdesign.scoring import intervals
from bayesdesign.scoring.goal import Account
from bayesdesign.scoring.parameter import Target
from bayesdesign.scoring.parameter_goal import OneQuantity
from bayesdesign.scoring.power import SampleSize
from bayesdesign.scoring.scorer import Glance, Need, Samples, Scorer, Setting, require_analysable
from bayesdesign.scoring.scores import ParameterScore

POOL = 40
_LOSSES: dict[str, Callable[[Array], Array]] = {"absolute": np.abs, "squared": np.square, "signed": np.positive}
_WORDS = {
    "absolute": "the mean absolute difference between",
    "squared": "the mean squared difference between",
    "signed": "the bias, or the mean signed difference between",
}


class EstimationError(OneQuantity):
    """How far one person's estimate lies from the truth."""

    example: ClassVar = {"model": "rw", "parameter": "alpha"}
    score_class: ClassVar = ParameterScore
    position: ClassVar = 2

    type: Literal["estimation_error"]
    loss: Literal["absolute", "squared", "signed"] = "absolute"
    """signed gives the bias."""
    participants: SampleSize | None = None
    """Under hierarchical pooling, how many people are estimated together. By default 40."""

    def headcount(self) -> int:
        return 1

    def resized(self, people: int) -> dict[str, Any]:
        return {"participants": people} if self.participants else {}

    def scorer(self, setting: Setting) -> Scorer:
        return _Scorer(self, setting)

    def measure(self) -> str:
        what = "bias" if self.loss == "signed" else f"mean {self.loss} error"
        return f"{what} of {self.parameter}"

    def methods(self, account: Account[ParameterScore]) -> Iterator[str]:
        yield f"{account.subject} was {_WORDS[self.loss]} a person's estimated and true {self.parameter}."
        yield from self.simulation_sentences(account, ("person", "people"))
        yield from self.pooling_sentences(account, self.participants or POOL)


class _Scorer:
    """The mean of loss(estimate - truth) over simulated people."""

    def __init__(self, spec: EstimationError, setting: Setting) -> None:
        self.spec, self.target = spec, Target(spec, setting, pool=spec.participants or POOL)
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
        return Glance.of_mean(self._losses(samples))

    def score(self, samples: Samples) -> ParameterScore:
        measured = self.target.measure(samples, self.target.cohort, 1)
        estimate = intervals.mean(self._losses(samples), self._loss_range())
        return ParameterScore(estimate=estimate, drawn=measured.drawn, **self.target.details([measured.sample]))
