"""The regression's special cases against SciPy and textbook formulas, and the rules that decide by it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from bayesdesign.analysis import regression
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.rules import SignificanceTest, holm
from bayesdesign.analysis.separate import Observed
from bayesdesign.inference.population.imputation import Imputed

SEEDS, SIDES = st.integers(0, 10_000), st.sampled_from(["two-sided", "greater", "less"])
GROUPS = np.repeat(["a", "b", "c"], [8, 12, 20])
EFFECTS = {
    "groups": Effect(("x",), groups=("a", "b"), sessions=("pre",)),
    "sessions": Effect(("x",), sessions=("pre", "post")),
    "mean": Effect(("x",), sessions=("pre",), null=0.3),
    "covariate": Effect(("x",), sessions=("pre",), covariate="trait"),
    "interaction": Effect(("x",), groups=("a", "c"), sessions=("pre", "post")),
}


def drawn(seed):
    """Two sessions' values with unequal spreads and a few gaps, and a trait."""
    random = np.random.default_rng(seed)
    values = random.normal(0.4 * (GROUPS == "a"), np.repeat([2, 0.5, 1], [8, 12, 20]), (2, 40))
    values[random.integers(2, size=4), random.integers(40, size=4)] = np.nan
    return *values, random.normal(50, 10, 40)


def statistics(effect, pre, post, trait, ranks=False):
    groups = GROUPS.tolist() if effect.groups else ["everyone"] * len(pre)
    covariates = {"trait": trait[None]} if effect.covariate else {}
    observed = Observed(np.column_stack([pre, post])[None], tuple(groups), ("pre", "post"), covariates)
    return observed.statistics(effect, ranks)


@settings(max_examples=25)
@given(SEEDS, SIDES)
def test_the_t_tests_and_their_intervals_are_scipys(seed, side):
    pre, post, trait = drawn(seed)
    options, change = {"alternative": side, "nan_policy": "omit"}, pre - post
    expected = {
        "groups": stats.ttest_ind(pre[GROUPS == "a"], pre[GROUPS == "b"], equal_var=False, **options),
        "sessions": stats.ttest_rel(pre, post, **options),
        "mean": stats.ttest_1samp(pre, 0.3, **options),
        "interaction": stats.ttest_ind(change[GROUPS == "a"], change[GROUPS == "c"], equal_var=False, **options),
    }
    rule = SignificanceTest(0.1, side)
    for name, test in expected.items():
        found = statistics(EFFECTS[name], pre, post, trait)
        assert np.r_[found.statistic, found.df, rule.p(found)] == pytest.approx([test.statistic, test.df, test.pvalue])
        assert np.ravel(rule.interval(found)) == pytest.approx(list(test.confidence_interval(0.9)))


@settings(max_examples=25)
@given(SEEDS, SIDES)
def test_a_covariates_test_is_pearsons_and_its_estimate_the_slope_per_sd(seed, side):
    pre, post, trait = drawn(seed)
    x, y = trait[np.isfinite(pre)], pre[np.isfinite(pre)]
    found = statistics(EFFECTS["covariate"], pre, post, trait)
    assert SignificanceTest(0.05, side).p(found)[0] == pytest.approx(stats.pearsonr(x, y, alternative=side).pvalue)
    assert found.estimate[0] == pytest.approx(stats.linregress(x, y).slope * x.std(ddof=1))


@pytest.mark.parametrize(
    "effect",
    [
        Effect(("x",), sessions=("a",)),
        Effect(("x",), groups=("young",), sessions=("a",)),
        Effect(("x",), sessions=("a", "b")),
        Effect(("x",), sessions=("a", "b", "c")),
        Effect(("x",), groups=("young", "old"), sessions=("a", "b")),
    ],
    ids=lambda effect: effect.label,
)
def test_a_covariate_that_predicts_the_outcome_leaves_the_level_at_5_percent(effect):
    """Every mean is 0 in the population, but not at a sample's own average trait."""
    random, studies = np.random.default_rng(0), 4000
    trait = random.normal(size=(studies, 60))
    values = random.normal(trait[:, :, None] * [1.5, 0, -1])
    observed = Observed(values, ("young",) * 25 + ("old",) * 35, ("a", "b", "c"), {"trait": 50 + 10 * trait})
    assert SignificanceTest().rejects(observed.statistics(effect)).mean() == pytest.approx(0.05, abs=0.012)


@settings(max_examples=25)
@given(SEEDS)
def test_the_omnibus_test_is_welchs_anova(seed):
    pre, post, trait = drawn(seed)
    samples = [pre[(name == GROUPS) & np.isfinite(pre)] for name in "abc"]
    sizes, means = np.array([len(each) for each in samples]), np.array([each.mean() for each in samples])
    weights, k = sizes / np.array([each.var(ddof=1) for each in samples]), 3
    between = weights @ (means - weights @ means / weights.sum()) ** 2 / (k - 1)
    unsteadiness = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k * k - 1)
    f, df = between / (1 + 2 * (k - 2) * unsteadiness), 1 / (3 * unsteadiness)
    for order in (("a", "b", "c"), ("c", "a", "b")):
        found = statistics(Effect(("x",), groups=order, sessions=("pre",)), pre, post, trait)
        assert [found.statistic[0], found.terms, found.df[0]] == pytest.approx([f, k - 1, df])
        assert SignificanceTest().p(found)[0] == pytest.approx(stats.f.sf(f, k - 1, df))


@settings(max_examples=25)
@given(SEEDS, SIDES)
def test_the_rank_tests_are_scipys(seed, side):
    pre, post, trait = (np.round(2 * each) for each in drawn(seed))  # with ties
    options = {"alternative": side, "nan_policy": "omit"}
    a, b = pre[GROUPS == "a"], pre[GROUPS == "b"]
    expected = {
        "groups": stats.mannwhitneyu(a, b, use_continuity=False, method="asymptotic", **options),
        "sessions": stats.wilcoxon(pre, post, method="approx", **options),
        "mean": stats.wilcoxon(pre - 0.3, method="approx", **options),
        "covariate": stats.spearmanr(trait, pre, **options),
    }
    for name, test in expected.items():
        found = statistics(EFFECTS[name], pre, post, trait, ranks=True)
        assert SignificanceTest(0.05, side).p(found)[0] == pytest.approx(test.pvalue, rel=1e-4)


@given(SEEDS, SIDES, st.floats(0.001, 0.499), st.sampled_from(list(EFFECTS.values())))
def test_an_interval_excludes_the_null_exactly_when_the_test_rejects(seed, side, level, effect):
    found = statistics(effect, *drawn(seed))
    p = SignificanceTest(level, side).p(found)[0]
    for each in (level, p * (1 - 1e-5), min(p * (1 + 1e-5), 1)):
        rule = SignificanceTest(each, side)
        low, high = np.ravel(rule.interval(found))
        assert (not low < effect.null < high) == (p <= each) == rule.rejects(found)[0]


@pytest.mark.parametrize("values", [np.full(40, 0.1), np.r_[1, [np.nan] * 7, np.arange(32)], np.full(40, np.nan)])
def test_values_that_never_vary_and_a_group_of_one_have_no_test(values):
    found = statistics(EFFECTS["groups"], values, values, values)
    assert np.isnan(found.statistic[0]) and not SignificanceTest().rejects(found)[0]


@given(st.lists(st.floats(0, 1), max_size=8))
def test_holms_correction_is_the_step_down_procedure(p_values):
    expected, largest = [0.0] * len(p_values), 0.0
    for rank, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        expected[i] = largest = max(largest, min((len(p_values) - rank) * p_values[i], 1))
    assert holm(p_values).tolist() == pytest.approx(expected)


def test_a_missing_p_still_counts_as_a_test():
    found = holm([[0.01, np.nan, 0.04], [0.03, 0.02, 0.5]])
    np.testing.assert_allclose(found, [[0.03, np.nan, 0.08], [0.06, 0.06, 0.5]])


@settings(max_examples=25)
@given(SEEDS)
def test_known_values_have_welchs_standard_error_on_a_covariate_with_two_values(seed):
    has_it = np.arange(50) < 10
    values = np.random.default_rng(seed).normal(0, np.where(has_it, 3, 1))
    known = Imputed(np.ones(50), values[:, None], np.zeros((50, 1, 1)), np.zeros((50, 1, 1)), np.zeros((50, 1)))
    rows = np.column_stack([np.ones(50), has_it - 0.2])
    found = regression.of_imputed(rows, regression.Columns(1, [1]), known, np.array([[0.0, 1.0]]))
    welch = stats.ttest_ind(values[has_it], values[~has_it], equal_var=False)
    assert found.statistic[0] == pytest.approx(welch.statistic, rel=0.03)
