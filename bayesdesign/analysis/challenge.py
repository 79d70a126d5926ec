"""The rule by which claims are challenged, in a plan and in a fit alike.

A habit that a model leaves out can pass for a second learning rate or for a group difference (Katahira, 2018). So the
model's usual extensions are tried by forward selection: the best is adopted if it fits clearly better, and the others
that did are tried again on top of it. Claims are then judged under the extended model.

"Clearly better" is a likelihood-ratio test of the whole study in its fitted population, which sees a small habit that
everyone shares as well as a large one in a few people.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesign.analysis.extensions import Extension, Extensions
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.errors import InputError

# From some extensions to the population of the model that has them, in one study.
Refit = Callable[[Extensions], HierarchicalAnalysis]

LEVEL = 0.05


class Attempt(NamedTuple):
    """One extension, tried on top of those that had been adopted."""

    extension: Extension
    gain: float  # in log marginal likelihood, or NaN if either population could not be fitted
    needed: float


class ExtendedFit(NamedTuple):
    """A model with the extensions that had been adopted so far."""

    extensions: Extensions
    population: HierarchicalAnalysis


@dataclass(frozen=True)
class Challenge:
    """What became of one model's extensions. ``attempts`` has the last attempt of each."""

    steps: tuple[ExtendedFit, ...]
    attempts: tuple[Attempt, ...]

    @property
    def adopted(self) -> Extensions:
        """Those of the last step."""
        return self.steps[-1].extensions

    @classmethod
    def of(cls, possible: Extensions, refit: Refit) -> "Challenge":
        """Adopt extensions for as long as one fits clearly better."""
        adopted = tuple(each for each in possible if each.is_evident)
        remaining, attempts = [each for each in possible if not each.is_evident], {}
        current = refit(adopted)
        steps = [ExtendedFit(adopted, current)]
        while remaining:
            fitted = {}
            for each in remaining:
                try:
                    fitted[each] = refit((*adopted, each))
                except InputError:  # the extended model is too large to compile
                    attempts[each] = Attempt(each, np.nan, np.nan)
                    continue
                gain = fitted[each].log_marginal_likelihood - current.log_marginal_likelihood
                further = fitted[each].effective_parameters - current.effective_parameters
                attempts[each] = Attempt(each, gain, needed_gain(further))
            remaining = [each for each in remaining if attempts[each].gain > attempts[each].needed]
            if remaining:
                best = max(remaining, key=lambda each: attempts[each].gain - attempts[each].needed)
                remaining.remove(best)
                adopted, current = (*adopted, best), fitted[best]
                steps.append(ExtendedFit(adopted, current))
        return cls(tuple(steps), tuple(attempts.values()))


def needed_gain(degrees_of_freedom: float) -> float:
    """The gain that is beyond chance. An extension that the data say next to nothing about still counts as one."""
    return float(special.chdtri(np.maximum(degrees_of_freedom, 1), LEVEL) / 2)


def for_comparison(challenges: Iterable[Challenge]) -> Extensions:
    """The extensions under which models are compared: the fewest with which some model is not clearly outfitted.

    So a habit that one of the candidates has of its own is not given to the others. A needless extension costs a test
    of an effect little, but can let a wrong model mimic the right one. So here every parameter counts in full.
    """
    steps = [step for each in challenges for step in each.steps if np.isfinite(step.population.log_marginal_likelihood)]
    steps.sort(key=lambda step: -step.population.log_marginal_likelihood)

    def is_outfitted(step: ExtendedFit) -> bool:
        best, own = steps[0].population, step.population
        gain = best.log_marginal_likelihood - own.log_marginal_likelihood
        return gain > needed_gain(best.parameters - own.parameters)

    return min((step.extensions for step in steps if not is_outfitted(step)), key=len, default=())
