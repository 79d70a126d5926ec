"""Which effects a data set lets a fit explore: of groups, covariates, sessions and conditions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.hierarchical import SMALLEST_GROUP
from bayesdesign.engine.compiled import compile_model
from bayesdesign.engine.fields import fields_read
from bayesdesign.model.model import Model
from bayesdesign.model.scale import in_outcome_units
from bayesdesign.model.trials import Task

ALL_PAIRS_UP_TO = 5  # with more levels, each is compared with the first

Levels = tuple[str, ...]


def _comparisons(levels: Sequence[str], in_omnibus: Sequence[str] | None = None) -> list[Levels]:
    """An omnibus test where there are three or more levels, and then pairs."""
    together = tuple(levels if in_omnibus is None else in_omnibus)
    pairs = combinations(levels, 2) if len(levels) <= ALL_PAIRS_UP_TO else product(levels[:1], levels[1:])
    return [*([together] if len(together) > 2 else []), *pairs]


def between_conditions(model: Model) -> list[Levels]:
    """The comparisons among the values that a parameter has in different conditions."""
    found = (levels for base, _ in model.structure.vary for levels in _comparisons(model.structure.of_base(base)))
    return [levels for levels in found if model.free.keys() & set(levels)]


def learns_from_outcomes(model: Model, task: Task) -> bool:
    """Whether outcomes reach its predictions. If they do not, a share of non-learners means nothing."""
    return any(map(in_outcome_units, fields_read(compile_model(model, task).equations.learning())))


def effects_on(
    parameters: Sequence[Levels], groups: dict[str, int], covariates: Sequence[str] = (), sessions: Sequence[str] = ()
) -> list[Effect]:
    """Every effect, with the interactions of what differs between people and what differs within them.

    ``groups`` has each one's size.
    """
    large = [name for name, size in groups.items() if size >= SMALLEST_GROUP]
    between: list[tuple[Levels, str | None]] = [(levels, None) for levels in [(), *_comparisons(list(groups), large)]]
    between += [((), name) for name in covariates]
    return [
        Effect(compared, of_groups, of_sessions, covariate)
        for compared, (of_groups, covariate), of_sessions in product(parameters, between, [(), *_comparisons(sessions)])
        if of_groups or covariate or of_sessions or len(compared) > 1
    ]


def unplanned(effects: Sequence[Effect], planned: Sequence[Effect], answered: Sequence[Effect]) -> list[Effect]:
    """Each effect once, with the signs of the ``planned`` ones, and none that a planned test has ``answered``."""

    def question(effect: Effect) -> tuple[object, ...]:
        levels = frozenset(effect.groups), frozenset(effect.sessions)
        return _difference(effect.parameters), *levels, effect.covariate, effect.null

    distinct = {question(each): each for each in (_in_planned_order(effect, planned) for effect in effects)}
    return [effect for key, effect in distinct.items() if key not in map(question, answered)]


def _in_planned_order(effect: Effect, planned: Sequence[Effect]) -> Effect:
    """With its conditions, groups and sessions subtracted as in the first planned effect that compares the same."""

    def ordered(levels: Levels, stated: list[Levels]) -> Levels:
        orders = {_difference(each): each for each in (levels, levels[::-1])}
        return next((orders[key] for key in map(_difference, stated) if key in orders), levels)

    return replace(
        effect,
        parameters=ordered(effect.parameters, [each.parameters for each in planned]),
        groups=ordered(effect.groups, [each.groups for each in planned]),
        sessions=ordered(effect.sessions, [each.sessions for each in planned]),
    )


def _difference(levels: Levels) -> str:
    """The same for two parameters as for a goal's arithmetic that subtracts them."""
    return "-".join(levels).replace(" ", "")
