"""Run a learner's functions on symbols, once for every trial type and choice, to get its equations."""

import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesdesign.engine.blame import blamed
from bayesdesign.engine.stand_in import tracing_numpy
from bayesdesign.engine.symbols import LEAVES, Node, Value, digest, in_order
from bayesdesign.engine.traced import Traced, symbolic, traced, value_of
from bayesdesign.errors import InputError
from bayesdesign.model.learner import SIGNATURES, Learner, Parameters
from bayesdesign.model.trials import Task
from bayesdesign.spec import limits

OUTCOME = Node("variable", ("outcome",))
Leaves = dict[tuple[Any, ...], Any]


@dataclass(frozen=True)
class Equations:
    """A learner on a task, as expressions over parameters, state variables and the outcome.

    A branch is a trial type with a choice, numbered ``type * options + choice``. In conditioning it is the type.
    """

    options: int
    initial: dict[str, Value]
    predictions: list[list[Value]]  # by trial type: one value, or one per option
    biases: list[list[Value]]
    updates: list[dict[str, Value]]  # by branch: the variables that change
    errors: list[Value]  # by branch
    state: dict[str, Value]  # every item of the state, under its name for the user
    derived: dict[str, Value]

    @property
    def fingerprint(self) -> str:
        """Text that changes whenever the equations do."""
        parts = [self.initial.values(), *self.predictions, *self.biases, self.errors, self.derived.values()]
        parts += [update.values() for update in self.updates]
        return hashlib.sha256(b"|".join(b"".join(map(digest, part)) for part in parts)).hexdigest()

    @property
    def parameters_read(self) -> set[int]:
        """The parameters, by number, that the learner's predictions can depend on."""
        parts = [self.initial.values(), *self.predictions, *self.biases, *(update.values() for update in self.updates)]
        nodes = in_order(value for part in parts for value in part)
        return {node.args[0] for node in nodes if node.op == "parameter"}


def branches(task: Task) -> list[tuple[int, int | None]]:
    """Each branch's trial type and choice."""
    return [(kind, choice) for kind in range(len(task.types)) for choice in range(task.options) or (None,)]


def trace(learner: Learner, names: tuple[str, ...], task: Task) -> Equations:
    """Trace a learner. Parameters are numbered as in ``names``."""
    p = Parameters({name: Traced(Node("parameter", (i,))) for i, name in enumerate(names)})
    presence = task.presence
    with tracing_numpy(getattr(learner, role) for role in SIGNATURES):
        with blamed(learner.initial):
            template = learner.initial(p, task)
            layout = {path: np.shape(leaf) for path, leaf in leaves(template).items()}
            start = _values(template, layout)
            if len(start) > (most := min(limits.STATE, limits.STATE_BY_BRANCHES // len(branches(task)))):
                remedy = f"The limit on this task is {most:,}. Use fewer cues, trial types or options."
                raise InputError(f"the state has {len(start):,} numbers on {task.cues} cues.", remedy)

        def call(function: Callable[..., Any], items: list[Value], kind: int, *more: Any) -> Any:
            return function(p, _rebuild(template, iter(items)), presence[kind].copy(), *more)

        def step(items: list[Value]) -> list[list[Value]]:
            with blamed(learner.update):
                after, operations = [], 0
                for branch in branches(task):
                    after.append(_values(call(learner.update, items, *branch, Traced(OUTCOME)), layout))
                    operations += sum(node.op not in LEAVES for node in in_order(after[-1]))
                    if operations > limits.UPDATE_OPERATIONS:
                        problem = (
                            f"it takes over {limits.UPDATE_OPERATIONS:,} operations across this task's trial types."
                        )
                        raise InputError(problem, "Use fewer cues or trial types.")
                return after

        items, after = _smallest_state(start, step)

        def by_type(function: Callable[..., Any]) -> list[list[Value]]:
            with blamed(function):
                return [_row(call(function, items, kind), task.options or 1) for kind in range(len(presence))]

        predictions = by_type(learner.predict)
        biases = by_type(learner.bias or (lambda *_: np.zeros(task.options or 1)))
        errors = [value_of(Traced(OUTCOME) - traced(predictions[k][choice or 0])) for k, choice in branches(task)]
        if learner.error:
            with blamed(learner.error):
                errors = [_row(call(learner.error, items, *b, Traced(OUTCOME)), 1)[0] for b in branches(task)]
        derived = {}
        if learner.derived:
            with blamed(learner.derived):
                derived = {str(name): _row(value, 1)[0] for name, value in learner.derived(p).items()}
                for name in derived.keys() & set(names):
                    raise InputError(f"derived() returns {name!r}, which is a parameter.", "Give it another name.")

    slots = {item.args[0]: i for i, item in enumerate(items) if isinstance(item, Node) and item.op == "variable"}
    updates = [{name: new[i] for name, i in slots.items() if digest(new[i]) != digest(items[i])} for new in after]
    state = dict(zip(_labels(layout, learner, task), items))
    initial = {name: start[i] for name, i in slots.items()}
    return Equations(task.options, initial, predictions, biases, updates, errors, state, derived)


def _smallest_state(
    start: list[Value], step: Callable[[list[Value]], list[list[Value]]]
) -> tuple[list[Value], list[list[Value]]]:
    """Give one variable to items that always agree, as in a symmetric matrix, and none to those that never change.

    It assumes that all items that start equal stay equal and constant, and splits them until the updates agree.
    """
    items = list(start)
    moving = [False] * len(start)
    while True:
        after = step(items)
        first: dict[tuple[bytes, ...], int] = {}
        refined: list[Value] = []
        for i, item in enumerate(items):
            history = (digest(item), *(digest(new[i]) for new in after))
            moving[i] = moving[i] or len(set(history)) > 1
            refined.append(Node("variable", (f"state{first.setdefault(history, i)}",)) if moving[i] else item)
        if list(map(digest, refined)) == list(map(digest, items)):
            return items, after
        items = refined


def leaves(state: Any, path: tuple[Any, ...] = ()) -> Leaves:
    """The numbers and arrays inside a state of dicts, tuples and lists, by path."""
    if isinstance(state, Mapping):
        parts = list(state.items())
    elif isinstance(state, tuple | list):
        parts = list(zip(getattr(state, "_fields", range(len(state))), state))
    elif isinstance(state, np.ndarray | Traced | float | int | np.number | np.bool_):
        return {path: state}
    else:
        found = "None, as when `return` is missing" if state is None else f"a {type(state).__name__}"
        raise InputError(f"the state holds {found}.", "Return a number, an array, or a dict or tuple of them.")
    return {inner: leaf for key, part in parts for inner, leaf in leaves(part, (*path, key)).items()}


def _values(state: Any, layout: Leaves) -> list[Value]:
    found = leaves(state)
    if (shapes := {path: np.shape(leaf) for path, leaf in found.items()}) != layout:
        problem = f"the state's parts have the shapes {shapes}, but initial() gave {layout}."
        raise InputError(problem, "Return the same parts with the same shapes.")
    return [value_of(item) for path in layout for item in symbolic(found[path]).flat]


def _rebuild(template: Any, items: Iterator[Value]) -> Any:
    if isinstance(template, Mapping):
        return {key: _rebuild(part, items) for key, part in template.items()}
    if isinstance(template, tuple | list):
        parts = [_rebuild(part, items) for part in template]
        return type(template)(*parts) if hasattr(template, "_fields") else type(template)(parts)
    if np.ndim(template) == 0:
        return traced(next(items))
    return symbolic([traced(next(items)) for _ in range(template.size)]).reshape(template.shape)


def _row(result: Any, size: int) -> list[Value]:
    if result is None or symbolic(result).size != size:
        found = "nothing" if result is None else f"{symbolic(result).size} numbers"
        wanted = "one number" if size == 1 else f"one number for each of the {size} options"
        raise InputError(f"it returns {found}.", f"Return {wanted}.")
    return [value_of(item) for item in symbolic(result).flat]


def _labels(layout: Leaves, learner: Learner, task: Task) -> list[str]:
    """Names such as w[A] and q[0,1]. A bare array takes the name of predict's argument."""
    bare = list(inspect.signature(learner.predict).parameters)[1]
    labels = []
    for path, shape in layout.items():
        name = ".".join(map(str, path if path and isinstance(path[0], str) else (bare, *path)))
        for index in np.ndindex(shape):
            place = [task.cue_names[i] if size == task.cues else str(i) for i, size in zip(index, shape)]
            labels.append(f"{name}[{','.join(place)}]" if place else name)
    return labels
