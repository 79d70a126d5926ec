"""The compiled code that calls kernels by address: a plain runner, and the one generic minimiser."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from bayesdesign.jit import compiled
from bayesdesign.model.trials import Array

LANES = 8
MAX_STEPS = 300
TOLERANCE = 1e-6  # a climb ends when it expects to gain less log-likelihood than this
PATIENCE = 1e-3  # or less than this share of what it lacks to the leader
SAME_HILL = 0.1  # or when it heads for a point this close to the leader, in units of reach


@intrinsic
def _call(context: Any, address: Any, x: Any, fields: Any, trials: Any, results: Any, records: Any) -> Any:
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
        _call(kernel, parameters[i].ctypes.data, own, fields.shape[2], results[i].ctypes.data, records[i].ctypes.data)


@compiled
def minimise(
    screen: int, climb: int, fields: Array, starts: Array, own_starts: Array, box: Array, best_x: Array, best: Array
) -> Array:
    """Minimise each person's objective, filling ``best_x`` and ``best`` (the kernel's results). Says who converged.

    ``starts`` is regions x batches x inputs x lanes. The best start of each region is climbed, the most promising
    first and after the person's ``own_starts``. ``box`` is described in ``starts.box``.
    """
    regions, batches, size, _ = starts.shape
    extra = own_starts.shape[1]
    queue, values, screened = np.empty((extra + regions, size)), np.empty(extra + regions), np.empty(LANES)
    converged = np.empty(len(fields), np.bool_)
    for person in range(len(fields)):
        data = fields[person]
        for i in range(extra):
            values[i] = -np.inf
            for j in range(size):
                queue[i, j] = own_starts[person, i, j]
        for region in range(regions):
            values[extra + region] = np.inf
            for batch in range(batches):
                _call(
                    screen, starts[region, batch].ctypes.data, data.ctypes.data, data.shape[1], screened.ctypes.data, 0
                )
                for lane in range(LANES):
                    if screened[lane] < values[extra + region]:
                        values[extra + region] = screened[lane]
                        for j in range(size):
                            queue[extra + region, j] = starts[region, batch, j, lane]
        converged[person] = _climb_all(climb, data, queue, values, box, best_x[person], best[person])
    return converged


@compiled
def _climb_all(kernel: int, data: Array, queue: Array, values: Array, box: Array, best_x: Array, best: Array) -> bool:
    """Levenberg-Marquardt from every start in the queue, one per lane. A lane that finishes takes the next start."""
    size = len(best_x)
    here, there = np.zeros((size, LANES)), np.zeros((size, LANES))
    now, tried = np.zeros((len(best), LANES)), np.zeros((len(best), LANES))
    reach, work, factor = np.ones((size, LANES)), np.zeros((6, size, LANES)), np.zeros((size, size, LANES))
    damping, growth, gain, slow, steps = np.ones(LANES), np.ones(LANES), np.ones(LANES), np.ones(LANES), np.ones(LANES)
    for lane in range(LANES):
        steps[lane] = -1  # idle
    best[0], converged, leader, ahead = np.inf, False, np.inf, 0
    while True:
        busy = False
        for lane in range(LANES):
            start = _take_lowest(values) if steps[lane] < 0 else -1
            if start >= 0:
                steps[lane], slow[lane], damping[lane], now[0, lane] = 0, 0, 1.0, np.inf
                for j in range(size):
                    there[j, lane] = queue[start, j]
            busy |= steps[lane] >= 0
        if not busy:
            return converged
        _call(kernel, there.ctypes.data, data.ctypes.data, data.shape[1], tried.ctypes.data, 0)
        for lane in range(LANES):
            fall = now[0, lane] - tried[0, lane]
            if steps[lane] >= 0 and fall > 0:
                if steps[lane] > 0:  # Nielsen's rule: trust the quadratic model as far as it proved right
                    damping[lane] = max(damping[lane] * max(0.3, 1 - (2 * min(fall / gain[lane], 1.0) - 1) ** 3), 1e-9)
                growth[lane] = 4.0
                for r in range(len(now)):
                    now[r, lane] = tried[r, lane]
                for j in range(size):
                    here[j, lane] = there[j, lane]
                if now[0, lane] < leader:
                    leader, ahead = now[0, lane], lane
                slow[lane] = slow[lane] + 1 if fall < 10 * TOLERANCE + PATIENCE * (now[0, lane] - leader) else 0
            elif steps[lane] >= 0:
                damping[lane] = max(damping[lane] * growth[lane], 1e-3)
                growth[lane] *= 2
        _propose(here, now, damping, box, reach, work, factor, there, gain)
        for lane in range(LANES):
            if steps[lane] < 0:
                continue
            steps[lane] += 1
            behind, apart = now[0, lane] - leader, 0.0
            for j in range(size):
                apart = max(apart, abs(there[j, lane] - here[j, ahead]) / reach[j, ahead])
            follows = behind > 0 and apart < SAME_HILL and now[0, ahead] == leader
            settled = slow[lane] >= 2 or abs(gain[lane]) < TOLERANCE + PATIENCE * behind or damping[lane] > 1e12
            if settled or follows or steps[lane] >= MAX_STEPS or not now[0, lane] < np.inf:
                steps[lane] = -1
                if now[0, lane] < best[0]:
                    converged = settled and np.isfinite(gain[lane])
                    for r in range(len(now)):
                        best[r] = now[r, lane]
                    for j in range(size):
                        best_x[j] = here[j, lane]


@compiled
def _take_lowest(values: Array) -> int:
    """The index of the lowest value, which is then marked as taken, or -1 if all are infinite."""
    lowest = -1
    for i in range(len(values)):
        if values[i] < (np.inf if lowest < 0 else values[lowest]):
            lowest = i
    if lowest >= 0:
        values[lowest] = np.inf
    return lowest


@compiled
def _propose(
    here: Array,
    now: Array,
    damping: Array,
    box: Array,
    reach: Array,
    work: Array,
    factor: Array,
    there: Array,
    gain: Array,
) -> None:
    """Each lane's next point, and the fall that the quadratic model predicts.

    An input with an origin steps by factors of its distance from it, which straightens valleys such as
    rate x gain = constant. 1 + u + u^2 / 2 stands in for exp(u), since it has lanes and an inverse.
    """
    size = len(here)
    step, least, most = work[0], work[1], work[2]
    for i in range(size):
        lower, upper, origin = box[0, i], box[1, i], box[3, i]
        for k in range(LANES):
            if origin == origin:
                reach[i, k] = here[i, k] - origin
                least[i, k] = reach[i, k] * (1 - np.sqrt(2 * reach[i, k] / (lower - origin) - 1))
                most[i, k] = reach[i, k] * (np.sqrt(2 * (upper - origin) / reach[i, k] - 1) - 1)
            else:
                reach[i, k] = max(box[2, i], abs(here[i, k]) * 0.5)
                least[i, k], most[i, k] = lower - here[i, k], upper - here[i, k]
    _solve_in_box(now, damping, reach, work, factor)
    for k in range(LANES):
        gain[k] = 0.0
    for i in range(size):
        lower, upper, origin, row = box[0, i], box[1, i], box[3, i], 1 + size + i * (i + 1) // 2
        for k in range(LANES):
            u = abs(step[i, k]) / reach[i, k]
            grown = 1 + u * (1 + u / 2)
            curved = reach[i, k] * ((grown if step[i, k] > 0 else 1 / grown) - 1)
            moved = min(max(here[i, k] + (curved if origin == origin else step[i, k]), lower), upper)
            there[i, k] = lower if step[i, k] <= least[i, k] else upper if step[i, k] >= most[i, k] else moved
            gain[k] -= step[i, k] * (now[1 + i, k] + 0.5 * now[row + i, k] * step[i, k])
        for j in range(i):
            for k in range(LANES):
                gain[k] -= step[i, k] * now[row + j, k] * step[j, k]


@compiled
def _solve_in_box(now: Array, damping: Array, reach: Array, work: Array, factor: Array) -> None:
    """The damped Gauss-Newton step (work[0]) between the limits work[1] and work[2].

    An input stays on a bound that the gradient pushes it against. One whose step would cross a bound is held on it,
    and the others are solved again.
    """
    size = len(reach)
    step, least, most, held, solution, pivot = work[0], work[1], work[2], work[3], work[4], work[5]
    for i in range(size):
        for k in range(LANES):
            held[i, k] = ((least[i, k] >= 0) & (now[1 + i, k] > 0)) | ((most[i, k] <= 0) & (now[1 + i, k] < 0))
            step[i, k] = 0.0
    for _ in range(3):
        for i in range(size):  # factor as L D L', with held inputs cut out, and substitute forwards
            row = 1 + size + i * (i + 1) // 2
            for k in range(LANES):
                solution[i, k] = -now[1 + i, k]
                bend = max(now[row + i, k], 0.0)
                factor[i, i, k] = bend + damping[k] * (2e-4 * bend + 1 / (reach[i, k] * reach[i, k]))
            for j in range(size):
                entry = row + j if j <= i else 1 + size + j * (j + 1) // 2 + i
                for k in range(LANES):
                    solution[i, k] -= now[entry, k] * step[j, k] * held[j, k]
            for j in range(i):
                for k in range(LANES):
                    factor[j, i, k] = now[row + j, k]
                for m in range(j):
                    for k in range(LANES):
                        factor[j, i, k] -= factor[m, i, k] * factor[j, m, k]
                for k in range(LANES):
                    factor[i, j, k] = factor[j, i, k] * pivot[j, k]
                    factor[i, i, k] -= factor[i, j, k] * factor[j, i, k]
                    solution[i, k] -= factor[i, j, k] * solution[j, k]
            for k in range(LANES):
                pivot[i, k] = (1 - held[i, k]) / max(factor[i, i, k], 1e-12)
        crossed = False
        for i in range(size - 1, -1, -1):
            for k in range(LANES):
                solution[i, k] *= pivot[i, k]
            for j in range(i + 1, size):
                for k in range(LANES):
                    solution[i, k] -= factor[j, i, k] * solution[j, k]
            for k in range(LANES):
                wanted = solution[i, k] + step[i, k] * held[i, k]
                step[i, k] = min(max(wanted, least[i, k]), most[i, k])
                crossing = step[i, k] != wanted
                held[i, k] += crossing
                crossed |= crossing
        if not crossed:
            break
