"""A study's hypotheses, decided together: with a correction across them, and over any looks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.looks import Looks
from bayesdesign.analysis.rules import holm
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.model.trials import Array


class Decided(NamedTuple):
    """Each array is hypotheses x looks x studies. What is settled at one look stays so."""

    decisions: Array  # by their place in DECISIONS
    settled: Array
    p_adjusted: Array  # for the looks and the other hypotheses, and NaN under a rule without a p
    signs: Array  # of the statistic at the look that settled it

    @property
    def last_look(self) -> Array:
        """Each study's: the first at which every hypothesis is settled, or else the last of all."""
        done = np.asarray(self.settled.all(axis=0))
        return np.where(done.any(axis=0), done.argmax(axis=0), len(done) - 1)


@dataclass(frozen=True)
class AnalysisPlan:
    """What a plan counts over simulated studies, and ``fit`` applies once."""

    hypotheses: tuple[Hypothesis, ...]
    corrected: bool = True  # by Holm's method
    looks: Looks = field(default_factory=Looks)

    def decide(self, found: Sequence[Statistics]) -> Decided:
        """From each hypothesis's statistics, whose arrays are looks x studies.

        Holm's method is applied to sequential p values, which keeps the familywise level (Maurer and Bretz, 2013).
        """
        rules = [each.rule for each in self.hypotheses]
        adjusted = np.full((len(rules), *found[0].statistic.shape), np.nan)
        with_p = [k for k, rule in enumerate(rules) if rule.sides]
        for k in with_p:
            adjusted[k] = self.looks.sequential_p(rules[k].p(found[k]), rules[k].sides)
        if self.corrected and with_p:
            adjusted[with_p] = np.moveaxis(holm(np.moveaxis(adjusted[with_p], 0, -1)), -1, 0)
        verdicts = [rule.decide(own, p) for rule, own, p in zip(rules, found, adjusted)]
        decisions, settled = (np.array(each) for each in zip(*verdicts))
        signs = np.sign([each.statistic for each in found])
        for look in range(1, settled.shape[1]):
            for kept in (decisions, signs):
                kept[:, look] = np.where(settled[:, look - 1], kept[:, look - 1], kept[:, look])
            settled[:, look] |= settled[:, look - 1]
        return Decided(decisions, settled, adjusted, signs)

    def decide_at(self, look: int, found: Sequence[Statistics]) -> Decided:
        """From one study's statistics at one look, counted from 1. At look 0 there are none to decide by."""
        is_now = np.arange(1, len(self.looks.fractions) + 1)[:, None] == look
        return self.decide([each.mapped(lambda values: np.where(is_now, values, np.nan)) for each in found])
