"""The compiled code that calls kernels by address: a plain runner, and the one generic minimiser."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from bayesdesign.engine.lanes import LANES, ROUGH_LANES, anywhere, everywhere, magnitude, rows, sqrt, where
from bayesdesign.engine.starts import Starts
from bayesdesign.jit import compiled
from bayesdesign.model.trials import Array

MAX_STEPS = 300
TOLERANCE = 1e-6  # a descent ends when it expects to gain less log-likelihood than this
PATIENCE = 1e-3  # or less than this share of what it lacks to the leader
SAME_HILL = 0.1  # or when it heads for a point this close to the leader, in units of reach
LOWER, UPPER, TYPICAL, ORIGIN = range(4)  # the rows of a box


@intrinsic
def call_kernel(context: Any, address: Any, x: Any, fields: Any, trials: Any, results: Any, records: Any) -> Any:
    """Call the kernel at ``address``. Arrays are passed by their addresses."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = ir.DoubleType().as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, pointer, ir.IntType(64), pointer, pointer])
        values = [arg if i == 2 else builder.inttoptr(arg, pointer) for i, arg in enumerate(args[1:])]
        builder.call(builder.inttoptr(args[0], kind.as_pointer()), values)

    return types.void(*[types.int64] * 6), generate


@compiled
def run_each(kernel: int, parameters: Array, fields: Array, people: Array, results: Array, records: Array) -> None:
    """Run a one-lane kernel on each row of parameters."""
    for i in range(len(parameters)):
        own = fields[people[i]].ctypes.data
        call_kernel(
            kernel, parameters[i].ctypes.data, own, fields.shape[2], results[i].ctypes.data, records[i].ctypes.data
        )


class _Descents(NamedTuple):
    """Levenberg-Marquardt descents, one in each lane. The last axis of every array is the lanes."""

    here: Array  # by input: the best point so far
    now: Array  # the kernel's results there: the value, the gradient, the curvature's lower triangle and any more
    there: Array  # the point to try next, whose first input is NaN in an idle lane
    tried: Array  # the kernel's results there
    reach: Array  # by input: the size of a large step
    gain: Array  # the fall from here to there that the quadratic model predicts
    damping: Array
    growth: Array  # of the damping, at the next step that fails
    slow: Array  # how many steps in a row gained next to nothing
    steps: Array  # -1 in an idle lane


class _StepWorkspace(NamedTuple):
    """Room to work out the next step. All but the factor have a row for each input."""

    change: Array
    least: Array
    most: Array
    held: Array  # 1 where the change is settled, because it meets a bound
    solution: Array
    pivot: Array
    factor: Array


@compiled
def minimise(
    screen: int, descent: int, fields: Array, starts: Starts, own_starts: Array, box: Array, best_x: Array, best: Array
) -> Array:
    """Minimise each person's objective, filling ``best_x`` and ``best`` (the kernel's results). Says who converged.

    The best start of each region starts a descent, the most promising first and after the person's ``own_starts``.
    ``box`` is described in ``starts.box``.
    """
    size, extra = box.shape[1], own_starts.shape[1]
    count = extra + starts.regions
    queue, values, screened = np.empty((count, size)), np.empty(count), np.empty((1 + size, ROUGH_LANES))
    x, results, each = np.zeros((9, size, LANES)), np.zeros((2, best.shape[1], LANES)), np.zeros((5, LANES))
    descents = _Descents(x[0], results[0], x[1], results[1], x[2], each[0], each[1], each[2], each[3], each[4])
    step = _StepWorkspace(x[3], x[4], x[5], x[6], x[7], x[8], np.zeros((size, size, LANES)))
    converged = np.empty(len(fields), np.bool_)
    for person in range(len(fields)):
        for i in range(extra):
            values[i] = -np.inf
            for j in range(size):
                queue[i, j] = own_starts[person, i, j]
        _screen(screen, fields[person], starts.points, screened, queue[extra:], values[extra:])
        converged[person] = _descend_all(
            descent, fields[person], queue, values, box, descents, step, best_x[person], best[person]
        )
    return converged


@compiled
def _screen(kernel: int, data: Array, starts: Array, screened: Array, points: Array, values: Array) -> None:
    """Fill in each region's best start and its value. The kernel returns a value, and the start or a better one."""
    per_region = len(starts) * ROUGH_LANES // len(values)
    values[:] = np.inf
    for i in range(len(starts)):
        call_kernel(kernel, starts[i].ctypes.data, data.ctypes.data, data.shape[1], screened.ctypes.data, 0)
        for lane in range(ROUGH_LANES):
            region = (i * ROUGH_LANES + lane) // per_region
            if screened[0, lane] < values[region]:
                values[region] = screened[0, lane]
                for j in range(points.shape[1]):
                    points[region, j] = screened[1 + j, lane]


@compiled
def _descend_all(
    kernel: int,
    data: Array,
    queue: Array,
    values: Array,
    box: Array,
    descents: _Descents,
    step: _StepWorkspace,
    best_x: Array,
    best: Array,
) -> bool:
    """Descend from every start in the queue, and say whether the best converged. An idle lane takes the next start."""
    here, now, there, tried, reach, gain, damping, _, slow, steps = descents
    size, converged, leader, ahead = len(best_x), False, np.inf, 0
    order, started = _lowest_first(values), 0
    best[0] = np.inf
    steps[:] = -1
    while True:
        busy = False
        for lane in range(LANES):
            if steps[lane] < 0 and started < len(order):
                steps[lane], slow[lane], damping[lane], now[0, lane] = 0, 0, 1.0, np.inf
                for j in range(size):
                    there[j, lane] = queue[order[started], j]
                started += 1
            elif steps[lane] < 0 and size:
                there[0, lane] = np.nan
            busy |= steps[lane] >= 0
        if not busy:
            return converged
        call_kernel(kernel, there.ctypes.data, data.ctypes.data, data.shape[1], tried.ctypes.data, 0)
        for lane in range(LANES):
            if size and np.isnan(there[0, lane]):  # the kernel may or may not have left it out
                tried[0, lane] = np.nan
            fall = now[0, lane] - tried[0, lane]
            if steps[lane] >= 0 and fall > 0:
                if tried[0, lane] < leader:
                    leader, ahead = tried[0, lane], lane
                slow[lane] = slow[lane] + 1 if fall < 10 * TOLERANCE + PATIENCE * (tried[0, lane] - leader) else 0
        _accept_if_better(descents)
        _propose_step(descents, step, box)
        for lane in range(LANES):
            if steps[lane] < 0:
                continue
            steps[lane] += 1
            behind = now[0, lane] - leader
            follows = behind > 0 and now[0, ahead] == leader and _apart(there, here, reach, lane, ahead) < SAME_HILL
            settled = slow[lane] >= 2 or abs(gain[lane]) < TOLERANCE + PATIENCE * behind or damping[lane] > 1e12
            if not (settled or follows or steps[lane] >= MAX_STEPS or not now[0, lane] < np.inf):
                continue
            if now[0, lane] < best[0]:
                converged = settled and np.isfinite(gain[lane])
                for row in range(len(now)):
                    best[row] = now[row, lane]
                for j in range(size):
                    best_x[j] = here[j, lane]
            steps[lane] = -1


@compiled
def _lowest_first(values: Array) -> Array:
    """The indices of the values below infinity, in order. Of equal values, the earlier comes first."""
    order, count = np.empty(len(values), np.int64), 0
    for i in range(len(values)):
        place = 0
        for other in range(len(values)):
            place += (values[other] < values[i]) | ((values[other] == values[i]) & (other < i))
        order[place] = i
        count += values[i] < np.inf
    return order[:count]


@compiled
def _apart(there: Array, here: Array, reach: Array, lane: int, other: int) -> float:
    """How far a lane's next point is from another lane's present one, in units of reach."""
    apart = 0.0
    for j in range(len(here)):
        apart = max(apart, abs(there[j, lane] - here[j, other]) / reach[j, other])
    return apart


@compiled
def _accept_if_better(descents: _Descents) -> None:
    """Move to the points that were tried, where they are better, and set the damping by Nielsen's rule.

    The rule trusts the quadratic model as far as it proved right.
    """
    here, now, there, tried = rows(descents.here), rows(descents.now), rows(descents.there), rows(descents.tried)
    damping, growth = rows(descents.damping), rows(descents.growth)
    fall = now[0] - tried[0]
    better = fall > 0
    for row in range(len(descents.now)):
        now[row] = where(better, tried[row], now[row])
    for j in range(len(descents.here)):
        here[j] = where(better, there[j], here[j])
    agreement = 2 * min(fall / rows(descents.gain)[0], 1.0) - 1
    eased = max(damping[0] * max(0.3, 1 - agreement * agreement * agreement), 1e-9)
    eased = where(rows(descents.steps)[0] > 0, eased, damping[0])
    damping[0] = where(better, eased, max(damping[0] * growth[0], 1e-3))
    growth[0] = where(better, 4.0, 2 * growth[0])


@compiled
def _entry(size: int, i: int, j: int) -> int:
    """The row of a kernel's results that holds the curvature by inputs i and j."""
    return 1 + size + max(i, j) * (max(i, j) + 1) // 2 + min(i, j)


@compiled
def _propose_step(descents: _Descents, step: _StepWorkspace, box: Array) -> None:
    """Set each lane's next point, and the fall that the quadratic model predicts.

    An input with an origin steps by factors of its distance from it, which straightens valleys such as
    rate x gain = constant. 1 + u + u^2 / 2 stands in for exp(u), since it is cheap and has an inverse.
    """
    here, now, there, reach = rows(descents.here), rows(descents.now), rows(descents.there), rows(descents.reach)
    change, least, most, size = rows(step.change), rows(step.least), rows(step.most), len(descents.here)
    for i in range(size):
        lower, upper, origin = box[LOWER, i], box[UPPER, i], box[ORIGIN, i]
        if np.isnan(origin):
            reach[i] = max(box[TYPICAL, i], magnitude(here[i]) * 0.5)
            least[i], most[i] = lower - here[i], upper - here[i]
        else:
            reach[i] = here[i] - origin
            least[i] = reach[i] * (1 - sqrt(2 * reach[i] / (lower - origin) - 1))
            most[i] = reach[i] * (sqrt(2 * (upper - origin) / reach[i] - 1) - 1)
    _solve_within_box(descents, step)
    gain = everywhere(0.0)
    for i in range(size):
        lower, upper, moved = box[LOWER, i], box[UPPER, i], change[i]
        if not np.isnan(box[ORIGIN, i]):
            u = magnitude(change[i]) / reach[i]
            grown = 1 + u * (1 + u / 2)
            moved = reach[i] * (where(change[i] > 0, grown, 1 / grown) - 1)
        inside = min(max(here[i] + moved, lower), upper)
        there[i] = where(change[i] <= least[i], lower, where(change[i] >= most[i], upper, inside))
        slope = now[1 + i] + 0.5 * now[_entry(size, i, i)] * change[i]
        for j in range(i):
            slope = slope + now[_entry(size, i, j)] * change[j]
        gain = gain - change[i] * slope
    rows(descents.gain)[0] = gain


@compiled
def _solve_within_box(descents: _Descents, step: _StepWorkspace) -> None:
    """Set the damped Gauss-Newton change, between its least and its most.

    An input stays on a bound that the gradient pushes it against. One whose step would cross a bound is held on it,
    and the others are solved again.
    """
    now, size, busy = rows(descents.now), len(descents.here), rows(descents.steps)[0] >= 0
    change, least, most, held = rows(step.change), rows(step.least), rows(step.most), rows(step.held)
    solution, pivot, factor = rows(step.solution), rows(step.pivot), rows(step.factor)
    for i in range(size):
        held[i] = where(((least[i] >= 0) & (now[1 + i] > 0)) | ((most[i] <= 0) & (now[1 + i] < 0)), 1.0, 0.0)
        change[i] = 0.0
    for _ in range(3):
        _solve_by_elimination(descents, step)
        crossed = False
        for i in range(size - 1, -1, -1):
            free = solution[i] * pivot[i]
            for j in range(i + 1, size):
                free = free - factor[j * size + i] * solution[j]
            solution[i] = free
            wanted = free + change[i] * held[i]
            change[i] = min(max(wanted, least[i]), most[i])
            held[i] = where(change[i] != wanted, 1.0, held[i])
            crossed |= anywhere(busy & (change[i] != wanted))
        if not crossed:
            break


@compiled
def _solve_by_elimination(descents: _Descents, step: _StepWorkspace) -> None:
    """Factor the damped curvature as L D L', with held inputs cut out, and substitute forwards.

    The factor has L below its diagonal and L D mirrored above it. The pivots are one over D.
    """
    now, reach, damping, size = rows(descents.now), rows(descents.reach), rows(descents.damping)[0], len(descents.here)
    change, held = rows(step.change), rows(step.held)
    solution, pivot, factor = rows(step.solution), rows(step.pivot), rows(step.factor)
    for i in range(size):
        bend = max(now[_entry(size, i, i)], 0.0)
        diagonal = bend + damping * (2e-4 * bend + 1 / (reach[i] * reach[i]))
        natural = 0 - now[1 + i]
        for j in range(size):
            natural = natural - now[_entry(size, i, j)] * change[j] * held[j]
        for j in range(i):
            entry = now[_entry(size, i, j)]
            for m in range(j):
                entry = entry - factor[m * size + i] * factor[j * size + m]
            factor[j * size + i], factor[i * size + j] = entry, entry * pivot[j]
            diagonal = diagonal - factor[i * size + j] * entry
            natural = natural - factor[i * size + j] * solution[j]
        solution[i], pivot[i] = natural, (1 - held[i]) / max(diagonal, 1e-12)
