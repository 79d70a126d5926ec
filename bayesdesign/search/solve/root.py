"""Stochastic root finding: the smallest value of one unknown at which every goal reaches the power.

A few small simulations find the neighbourhood. Larger batches then go to points on either side of the latest
estimate, so that the answer depends little on the curve's shape, until it is precise enough.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bayesdesign.scenario.solve import Unknown
from bayesdesign.search.solve.curve import Crossing, crossing
from bayesdesign.search.solve.records import Point

SCOUT_STUDIES, MOST_SCOUTS = 24, 10
# These three are factors on x, the effect or the root of the size.
LONGEST_STEP = 2.5
NEAR = 1.3  # scouting ends when the next step would be shorter
WIDEST_SIDE = 1.15
SIDE = 0.25  # how far from the target the later points aim, in probits
FEWEST_BATCHES, MOST_BATCHES = 5, 10
PRECISION = 0.05  # the half-width of a size's 95% interval at which no more batches are needed, as a share of that size

Measure = Callable[[float, int], Point]  # a value of the unknown and a number of studies -> the goals' powers


@dataclass(frozen=True)
class Axis:
    """The values that an unknown can take."""

    start: float
    lowest: float
    highest: float
    rounded_up: Callable[[float], float]  # to a value that a study can have
    unknown: Unknown = "participants"

    @property
    def is_size(self) -> bool:
        """A statistic grows with the root of a size, and in proportion to an effect."""
        return self.unknown != "effect"

    def x(self, value: float) -> float:
        """The value on the scale on which a statistic grows evenly."""
        return math.sqrt(value) if self.is_size else value

    def value(self, x: float) -> float:
        """The inverse of ``x``."""
        return x * x if self.is_size else x

    def usable(self, value: float) -> float:
        """The next value that a study can have, within the limits."""
        return min(self.rounded_up(min(max(value, self.lowest), self.highest)), self.highest)


class Root(NamedTuple):
    """The estimate from some points."""

    axis: Axis
    points: list[Point]
    crossings: dict[str, Crossing]  # by goal

    @classmethod
    def of(cls, axis: Axis, points: Sequence[Point], target: float) -> "Root":
        """Fit each goal's curve."""
        x, studies = [axis.x(point.at) for point in points], [point.studies for point in points]
        limits = axis.x(axis.lowest), axis.x(axis.highest)
        crossings = {
            goal: crossing(
                x, [point.goals[goal] for point in points], studies, target, limits, axis.unknown == "trials"
            )
            for goal in points[0].goals
        }
        return cls(axis, list(points), crossings)

    @property
    def binding(self) -> str:
        """The goal that needs most."""
        return max(self.crossings, key=lambda goal: self.crossings[goal].x)

    @property
    def out_of_reach(self) -> list[str]:
        """The goals that need more than the highest value."""
        return [goal for goal, each in self.crossings.items() if self.axis.value(each.x) > self.axis.highest]

    @property
    def value(self) -> float | None:
        """The answer, rounded up, if there is one."""
        return None if self.out_of_reach else self.axis.usable(self.axis.value(self.crossings[self.binding].x))

    @property
    def interval(self) -> tuple[float, float]:
        """The answer's 95% Monte Carlo interval, before any rounding."""
        found = self.crossings.values()
        return self.axis.value(max(each.low for each in found)), self.axis.value(max(each.high for each in found))

    @property
    def is_precise(self) -> bool:
        """Whether the interval is narrow enough. An effect's must be as narrow as that of the size which detects it."""
        low, high = map(self.axis.x, self.interval)
        return high / low <= 1 + PRECISION

    @property
    def is_past_a_limit(self) -> bool:
        """Whether a limit has been tried, and the root clearly lies beyond it."""
        (low, high), axis, tried = self.interval, self.axis, [point.at for point in self.points]
        return (axis.highest in tried and low > axis.highest) or (axis.lowest in tried and high < axis.lowest)

    def next_value(self, side: int = 0) -> float:
        """The estimate, or a value a little below or above it. It is never far from the last one tried."""
        found, last = self.crossings[self.binding], self.axis.x(self.points[-1].at)
        x = found.x * min(1 + SIDE / found.slope, WIDEST_SIDE) ** side
        return self.axis.usable(self.axis.value(min(max(x, last / LONGEST_STEP), last * LONGEST_STEP)))


def find_root(axis: Axis, measure: Measure, target: float, studies: float) -> Root:
    """After scouting it simulates at least so many studies, and up to twice as many while the answer is imprecise."""
    root = Root.of(axis, [measure(axis.usable(axis.start), SCOUT_STUDIES)], target)

    def after_trying(value: float, count: int) -> Root:
        return Root.of(axis, [*root.points, measure(value, count)], target)

    while len(root.points) < MOST_SCOUTS and not root.is_past_a_limit:
        value, last = root.next_value(), root.points[-1].at
        if value == last or (1 / NEAR < axis.x(value) / axis.x(last) < NEAR and value < axis.highest):
            break
        root = after_trying(value, SCOUT_STUDIES)
    for batch in range(MOST_BATCHES):
        if root.is_past_a_limit or (batch >= FEWEST_BATCHES and root.is_precise):
            break
        side = (-1) ** batch if batch else 0
        root = after_trying(root.next_value(side), max(round(studies / FEWEST_BATCHES), SCOUT_STUDIES))
    return root
