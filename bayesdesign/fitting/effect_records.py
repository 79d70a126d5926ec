"""What a fit to real data finds about groups, covariates, sessions and conditions."""

import math
from typing import Literal

from bayesdesign.analysis.design_matrix import Covariate
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.estimates import Estimate, Mean
from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.analysis.rules import Alternative, BayesFactor, Decision, DecisionRule, Equivalence, Precision
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.record import Record

EffectKind = Literal["group", "covariate", "session", "condition"]
RuleName = Literal["test", "equivalence", "bayes_factor", "precision"]
_RULE_NAMES: dict[type, RuleName] = {Equivalence: "equivalence", BayesFactor: "bayes_factor", Precision: "precision"}
_LARGEST_LOG = 700.0  # of a Bayes factor that is still a finite number
_ROUNDING = 1e-9  # standard errors. A smaller estimate is what rounding leaves of 0.
NO_STATISTIC = "too few people count in it, or their values do not vary"


class GroupMeans(Record):
    """One parameter's mean by group, with the test of the groups that is also among the effects."""

    model: str
    parameter: str
    means: dict[str, Mean | float | None]
    t: float | None = None
    df: float | None = None
    p: float | None = None


class OtherScale(Record):
    """An interaction's test on the other scale of its parameter."""

    parameter: str
    p: float | None  # one-sided, in the direction that was found
    holds: bool


class Figures(Record):
    """What a test of one effect gave. With a ``problem`` it could not be run."""

    parameter: str
    effect: str  # in words, such as "young - old"
    t: float | None = None  # or a rank test's z
    f: float | None = None  # of an omnibus test, which has no estimate
    terms: int | None = None  # its first degrees of freedom
    df: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    bayes_factor: float | None = None  # for an effect over none, if that is the planned rule
    margin: float | None = None  # of a planned equivalence, whose p is that of two one-sided tests, or of a precision
    problem: str | None = None


class EffectFound(Figures):
    """One effect on the mean of one quantity. Its figures are the declared model's, unless it names ``extensions``."""

    model: str
    kinds: list[EffectKind]  # several for an interaction
    estimate: Estimate  # with the interval of null values that the test does not reject
    claimed: bool | None = None  # whether the answer reports it as found
    planned: str | None = None  # the goal that it answers, unless it is exploratory
    posterior: Estimate | None = None  # from PyMC's hierarchical fit, with its 95% credible interval
    extensions: list[str] | None = None  # in words
    challenged: "EffectFound | None" = None  # the same test under the adopted extensions, by which it is claimed
    claimed_unchallenged: bool | None = None  # whether it would have been claimed without that test
    other_scale: OtherScale | None = None

    @classmethod
    def of(
        cls, model: str, effect: Effect, found: Statistics, rule: DecisionRule, problem: str | None = None
    ) -> "EffectFound":
        """From one study's statistics."""
        estimate, error, statistic, df = found.numbers()[0].tolist()
        if abs(estimate) < _ROUNDING * error:
            estimate = 0.0
        if abs(statistic) < _ROUNDING:
            statistic = 0.0
        ends = [float(end[0]) if math.isfinite(end[0]) else None for end in rule.interval(found)]
        factors: dict[EffectKind, object] = {
            "condition": len(effect.parameters) > 1,
            "group": len(effect.groups) > 1,
            "covariate": effect.covariate,
            "session": effect.sessions,
        }
        untested = cls(
            model=model,
            parameter=effect.parameter,
            effect=effect.label,
            kinds=[kind for kind, present in factors.items() if present],
            estimate=Estimate(value=None, interval=None),
            margin=rule.margin if isinstance(rule, Equivalence | Precision) else None,
        )
        if math.isnan(statistic):
            return untested.model_copy(update={"problem": problem or NO_STATISTIC})
        numbers: dict[str, object] = {"df": df, "p": float(rule.p(found)[0]) if rule.sides else None}
        if isinstance(rule, BayesFactor):
            numbers["bayes_factor"] = math.exp(min(float(rule.log_factor(found)[0]), _LARGEST_LOG))
        numbers |= {"f": statistic, "terms": found.terms} if found.terms > 1 else {"t": statistic}
        if not math.isnan(estimate):
            numbers["estimate"] = Estimate(value=estimate, interval=None if math.isnan(error) else ends)
        return untested.model_copy(update=numbers)


class HypothesisResult(Figures):
    """A goal's planned test, on the real data."""

    estimate: float | None
    interval: list[float | None] | None
    p: float | None  # these three are stored even if they are None
    p_adjusted: float | None
    bayes_factor: float | None
    decision: Decision
    settled: bool = False  # whether its rule needs no more people. For a precision, whether it is reached.
    rule: RuleName = "test"
    model: str | None = None  # the one that was fitted, if any
    test: Literal["hierarchical", "separate"]
    ranks: bool
    level: float
    alternative: Alternative
    challenged: "HypothesisResult | None" = None  # the same test under the model's adopted extensions

    @property
    def with_interval(self) -> Estimate | None:
        """The estimate, if there is one."""
        return None if self.estimate is None else Estimate(value=self.estimate, interval=self.interval)

    @classmethod
    def of(cls, hypothesis: Hypothesis, found: EffectFound, decision: Decision, settled: bool) -> "HypothesisResult":
        """From its row among the effects, and the plan's verdict."""
        rule = hypothesis.rule
        return cls(
            **{name: getattr(found, name) for name in Figures.model_fields},
            estimate=found.estimate.value,
            interval=found.estimate.interval,
            decision=decision,
            settled=settled,
            rule=_RULE_NAMES.get(type(rule), "test"),
            model=None if hypothesis.responses else found.model,
            test=hypothesis.test,
            ranks=hypothesis.ranks,
            level=rule.level,
            alternative=getattr(rule, "alternative", "two-sided"),
        )


class Stopping(Record):
    """Where a study with several looks stands."""

    participants: int  # in the data, with those who were excluded
    look: int  # from 1, and 0 before the first
    looks: int
    sizes: list[int]  # the recruited people at each look
    stop: bool
    next_participants: int | None  # to recruit in all, unless it stops

    @classmethod
    def of(cls, sizes: list[int], participants: int, look: int, settled: bool) -> "Stopping":
        """It stops once every hypothesis is ``settled``, and at the last look in any case."""
        stop = settled or look == len(sizes)
        following = None if stop else sizes[look]
        return cls(
            participants=participants, look=look, looks=len(sizes), sizes=sizes, stop=stop, next_participants=following
        )


class GroupPopulation(Record):
    """How one parameter is distributed among the learners of one group and session."""

    parameter: str
    group: str
    session: str | None = None
    people: int
    median: Estimate
    mean: float | None
    sd: float | None


class NonLearners(Record):
    """The share of non-learners in one group and session."""

    group: str
    session: str | None = None
    people: int
    share: Mean


class Hierarchy(Record):
    """The fast hierarchical fit behind a model's effects."""

    converged: bool
    people: int
    left_out: dict[str, list[str]]  # reason -> people
    groups: dict[str, int]  # the people in each
    sessions: dict[str, int]
    covariates: list[Covariate]
    dropped: dict[str, str]  # covariate -> why it is not in the model
    intervals: Literal["inverted", "interpolated"] | None = None  # how format 2 found them
    population: list[GroupPopulation]
    non_learners: list[NonLearners] | None = None  # none in format 2, or under a model that ignores outcomes
    shows_learning: bool | None = None  # likewise: whether it fits clearly better than if nobody learned
