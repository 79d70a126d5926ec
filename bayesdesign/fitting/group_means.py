"""Each parameter's mean in each group."""

from collections.abc import Sequence

import numpy as np

from bayesdesign.analysis import intervals
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.estimates import Mean
from bayesdesign.analysis.hierarchical import SMALLEST_GROUP, HierarchicalAnalysis
from bayesdesign.fitting.analyses import Analyses
from bayesdesign.fitting.effect_records import EffectFound, GroupMeans
from bayesdesign.fitting.effects import Effects
from bayesdesign.fitting.group_populations import mean_in
from bayesdesign.model.trials import Array


def group_means(analyses: Analyses, populations: dict[str, HierarchicalAnalysis], effects: Effects) -> list[GroupMeans]:
    """The learners' means in the fitted population, beside the test of the groups and in that test's order.

    Where there is no population, or a group is too small to have one, they are the means of people's estimates.
    """
    groups, rows = np.array(analyses.dataset.study.groups), []
    names = tuple(dict.fromkeys(groups.tolist()))
    names = next((test.effect.groups for test in effects.tests if set(test.effect.groups) == set(names)), names)
    for model, fits in analyses.fits.items():
        population = populations.get(model)
        for parameter in fits.estimated:
            estimates = np.where(fits.ok, fits.estimates[:, fits.names.index(parameter)], np.nan)
            known, prior = np.isfinite(estimates), analyses.setup.models[model].free.get(parameter)
            within = (prior.lower, prior.upper) if prior else intervals.apparent_range(estimates[known])
            means: dict[str, Mean | float | None] = {}
            for group in names:
                if population and population.design.groups.get(group, 0) >= SMALLEST_GROUP:
                    means[group] = mean_in(population, Effect((parameter,), (group,)), within)
                else:
                    means[group] = _mean_of(estimates[known & (groups == group)], within)
            own = [each for each in effects.effects if (each.model, each.parameter) == (model, parameter)]
            test = _test_of_all(names, own)
            rows.append(GroupMeans(model=model, parameter=parameter, means=means, **test))
    return rows


def _mean_of(estimates: Array, within: intervals.Range) -> Mean | None:
    if len(estimates) > 1:
        return intervals.mean(estimates, within)
    return Mean(value=float(estimates[0]), interval=None) if len(estimates) else None


def _test_of_all(groups: Sequence[str], effects: list[EffectFound]) -> dict[str, float | None]:
    """The first test of the groups that takes them all in: a pair's, or an omnibus test."""
    for each in effects:
        tests_a_difference = each.p is not None and each.margin is None
        if each.kinds == ["group"] and tests_a_difference and (len(groups) == 2 or each.f is not None):
            return {"t": each.t, "df": each.df, "p": each.p}
    return {}
