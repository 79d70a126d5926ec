"""Map the unit cube onto a design's free values, so that every point is a valid design within its limits."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.stats import qmc

from bayesdesign.designs.build import Materials, build
from bayesdesign.designs.design import Design
from bayesdesign.designs.free import Free, free_values
from bayesdesign.errors import InputError, Key
from bayesdesign.model.trials import Array
from bayesdesign.spec import limits
from bayesdesign.spec.base import validate
from bayesdesign.spec.designs import Measurement

DECIMALS = 4


class Space:
    """The designs that a search may propose.

    A stage's free P(CS) share what its fixed ones leave, by stick-breaking. A point that breaks a limit is pulled
    towards one that keeps them: first the trial counts, as little as possible, and then the outcome rates.
    """

    def __init__(self, template: Mapping[str, Any], measurement: Measurement, materials: Materials) -> None:
        self.template, self.measurement, self.materials = template, measurement, materials
        self.free = free_values(template, materials)
        if not 0 < len(self.free) <= limits.FREE_VALUES:
            remedy = f"Write `free` in place of 1 to {limits.FREE_VALUES} of its numbers."
            raise InputError(f"the design has {len(self.free)} free values.", remedy)
        self.sticks: dict[tuple[Key, ...], list[int]] = {}
        for i, free in enumerate(self.free):
            if free.key == "p_cs":
                self.sticks.setdefault(free.path[:-1], []).append(i)
        last = {members[-1] for members in self.sticks.values()}
        self.axes = [i for i in range(len(self.free)) if i not in last]
        self.rates = np.array([free.key == "p_us" for free in self.free])
        self.anchor = self._find_anchor()
        self._check_ends()

    @property
    def dimensions(self) -> int:
        """The cube's dimensions."""
        return len(self.axes)

    def design(self, point: Array) -> Design:
        """The design at a point of the cube."""
        values = self._values(point)
        if self._fault(values):
            counts = self._furthest(self.anchor, np.where(self.rates, self.anchor, values))
            values = self._furthest(counts, np.where(self.rates, values, counts), self._by_powers)
        return self._design(values)

    def _values(self, point: Array) -> Array:
        u = np.zeros(len(self.free))
        u[self.axes] = point
        low, high = np.array([(free.low, free.high) for free in self.free], float).T
        whole = np.array([free.whole for free in self.free])
        values = np.where(whole, np.minimum(np.floor(low + u * (high - low + 1)), high), low + u * (high - low))
        for path, members in self.sticks.items():
            left = self._unassigned(path)
            if not low[members].sum() - 1e-9 <= left <= high[members].sum() + 1e-9:
                raise InputError(
                    "no values in these ranges sum to 1.", "Widen the ranges, or change the fixed ones.", path
                )
            for position, i in enumerate(members):
                later = members[position + 1 :]
                least, most = max(low[i], left - high[later].sum()), min(high[i], left - low[later].sum())
                share = 1 - (1 - u[i]) ** (1 / len(later)) if later else 0  # uniform over the simplex
                values[i] = least + share * (most - least)
                left -= values[i]
        return values

    def _unassigned(self, path: tuple[Key, ...]) -> float:
        return 1 - sum(value for value in _at(self.template, path).values() if isinstance(value, int | float))

    def _design(self, values: Array) -> Design:
        values = np.maximum(np.round(values, DECIMALS), [min(free.low, 0) for free in self.free])
        for path, members in self.sticks.items():
            largest = members[int(values[members].argmax())]
            values[largest] = round(values[largest] + self._unassigned(path) - values[members].sum(), 9)
        document = copy.deepcopy(self.template)
        for free, value in zip(self.free, values):
            _at(document, free.path[:-1])[free.path[-1]] = round(value) if free.whole else float(value)
        return validate(Design, document)

    def _fault(self, values: Array) -> InputError | None:
        try:
            design = self._design(values)
            if design.stages and design.limits and design.draw != "exact":  # coin flips must not need luck to keep them
                build(design.model_copy(update={"draw": "exact"}), self.measurement, self.materials)
            build(design, self.measurement, self.materials)
        except InputError as error:
            if error.source:  # a fault in the user's own code
                raise
            return error
        return None

    @staticmethod
    def _by_powers(gaps: Array, share: float) -> Array:
        """Small rates give way first. A budget of outcomes usually does most where it is concentrated."""
        return gaps * abs(gaps) ** (12 * (1 - share) ** 2) * min(2 * share, 1)

    def _furthest(self, good: Array, wanted: Array, path: Callable[[Array, float], Array] = np.multiply) -> Array:
        """The valid design nearest to ``wanted`` that bisection finds on a path from ``good``."""
        if not self._fault(wanted):
            return wanted
        low, high = 0.0, 1.0
        for _ in range(8):
            middle = (low + high) / 2
            low, high = (low, middle) if self._fault(good + path(wanted - good, middle)) else (middle, high)
        return good + path(wanted - good, low)

    def _check_ends(self) -> None:
        """Refuse a range with an end that its setting can never take, such as a probability of 2."""
        for free in self.free:
            for end in (free.low, free.high) if free.key not in ("p_cs", "p_us") else ():
                document = self._design(self.anchor).document()
                _at(document, free.path[:-1])[free.path[-1]] = round(end) if free.whole else end
                try:
                    validate(Design, document)
                except InputError as error:
                    if error.at == free.path and "is not allowed here" in error.problem:
                        raise

    def _find_anchor(self) -> Array:
        """A valid design with even counts and as few outcomes as possible, or else any valid design."""
        centre = np.full(len(self.free), 0.5)
        for members in self.sticks.values():
            for position, i in enumerate(members[:-1]):
                later = len(members) - position - 1
                centre[i] = 1 - (1 - 1 / (later + 1)) ** later
        sobol = qmc.Sobol(max(self.dimensions, 1), scramble=False).random(128)[:, : self.dimensions]
        points = [self._values(point) for point in (centre[self.axes], *sobol)]
        first = self._fault(points[0])
        if first and first.at[:1] in (("stages",), ("cues",), ()):
            raise first
        ranges = getattr(self._design(points[0]).limits, "reinforcement", None) or {} if self.rates.any() else {}
        low, high = np.array([(free.low, free.high) for free in self.free], float).T
        allowed = np.array([_allowed_rate(free, ranges) for free in self.free]).T
        allowed = np.clip(allowed, low, high)
        for row, values in enumerate(points):
            for share in np.linspace(0, 1, 5 if row else 21):
                candidate = np.where(self.rates, allowed[0] + share * (allowed[1] - allowed[0]), values)
                if not self._fault(candidate):
                    return candidate
            if not self._fault(values):
                return values
        fault = self._fault(np.where(self.rates, allowed[0], points[0]))
        assert fault is not None
        raise InputError(
            f"no design in these ranges was found that keeps the limits: {fault.problem}", fault.remedy, fault.at
        )


def _allowed_rate(free: Free, ranges: Mapping[str, tuple[float, float]]) -> tuple[float, float]:
    """The reinforcement range of a cue in this trial type, if one is set."""
    label = str(free.path[-1])
    return ranges.get(label) or next((ends for cue, ends in ranges.items() if cue in label), (0, 1))


def _at(document: Any, path: tuple[Key, ...]) -> Any:
    for key in path:
        document = document[key]
    return document
