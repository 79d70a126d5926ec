"""A hypothesis about the scenario's study, which is decided on the same people as all the others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from bayesdesign.analysis.effects import NON_LEARNERS, Effect, parsed_effect
from bayesdesign.analysis.hypothesis import Hypothesis, StudyLayout
from bayesdesign.analysis.looks import Looks
from bayesdesign.analysis.mean_responses import Contrasts, described
from bayesdesign.analysis.plan import AnalysisPlan
from bayesdesign.analysis.rules import BayesFactor, DecisionRule, Equivalence, Precision, SignificanceTest
from bayesdesign.errors import InputError, under
from bayesdesign.goals.base.declared import DeclaredStudy
from bayesdesign.goals.base.effect_goal import Signed
from bayesdesign.goals.base.effect_words import effect_phrase, size_words
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs
from bayesdesign.goals.base.goal import Account, Goal
from bayesdesign.goals.base.hypothesis_evaluator import HypothesisEvaluator
from bayesdesign.goals.base.hypothesis_results import HypothesisPower
from bayesdesign.goals.base.parameter import estimated_quantity, model_named
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Task
from bayesdesign.spec.base import Name, Number, Positive
from bayesdesign.spec.contrasts import Contrast
from bayesdesign.spec.models import Priors, Test
from bayesdesign.spec.study import Group, Size, Study
from bayesdesign.words import exact, share

Words = Annotated[str, Field(max_length=2000)]
RULES = ("equivalence", "bayes_factor", "precision")


class HypothesisGoal(Signed):
    """How often a hypothesis about the scenario's study succeeds."""

    example: ClassVar = {"parameter": "alpha", "effect": "patients - controls"}
    example_study: ClassVar = {
        "model": "rw",
        "groups": {"patients": {"participants": 5}, "controls": {"participants": 5}},
        "effects": [{"parameter": "alpha", "group": "patients", "d": 0.5}],
    }
    result_class: ClassVar = HypothesisPower
    position: ClassVar = 0

    type: Literal["hypothesis"]
    parameter: Name | None = None
    """A parameter, arithmetic on parameters, or `non_learners` for their share."""
    responses: Contrast | None = None
    """A contrast of mean responses, in place of `parameter`."""
    effect: Name | None = None
    """What is compared, as in `patients - controls`. By default, everyone's mean is tested."""
    against: Number = 0.0
    """The value under the null hypothesis."""
    test: Test = "hierarchical"
    """`hierarchical` fits everyone in one model. `separate` fits each person alone, and tests the estimates."""
    equivalence: Size | None = None
    """The margin of an equivalence test, as in `{d: 0.5}` or `{by: 0.1}`."""
    bayes_factor: Annotated[Number, Field(gt=1)] | None = None
    """The Bayes factor that decides for an effect. Its inverse decides for none."""
    prior_scale: Positive = 0.707
    """The scale of the Bayes factor's Cauchy prior on the standardised true effect."""
    precision: Size | None = None
    """The largest half-width that the confidence interval may have, as `d` or `by`."""
    question: Words | None = None
    """Your research question. It and the next four texts go into the report's design table."""
    statement: Words | None = None
    """The hypothesis in your own words."""
    rationale: Words | None = None
    """Why the declared effect is the smallest that would matter."""
    interpretation: Words | None = None
    """What each outcome would mean."""
    theory: Words | None = None
    """The theory that could be shown wrong."""
    _hypotheses: "dict[str, HypothesisGoal]" = PrivateAttr(default_factory=dict)  # all of the study's
    _number: int = PrivateAttr(0)  # its own place among them

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.parameter is None) == (self.responses is None):
            raise InputError("it needs either a parameter or responses.", "Give one of them.")
        if len(rules := [key for key in RULES if getattr(self, key)]) > 1:
            raise InputError(f"it has both {rules[0]} and {rules[1]}.", "Make a hypothesis for each.", [rules[1]])
        if self.parameter == NON_LEARNERS and self.test != "hierarchical":
            raise InputError("separate fits do not tell who learns.", "Remove this key.", ["test"])
        for key in ("equivalence", "precision"):
            if (size := getattr(self, key)) and size.number <= 0:
                raise InputError(f"{size.number:g} is no margin.", "Give a size above 0.", [key, size.key])
            if size and (self.sign or self.alternative != "two-sided"):
                raise InputError(f"{key} has no side.", "Remove this key.", ["sign" if self.sign else "alternative"])
        return self

    @property
    def lacks_sign(self) -> bool:
        can_be_reversed = self.responses and not (self.equivalence or self.precision)
        return super().lacks_sign and bool(can_be_reversed) and self.tested_effect().terms == 1

    @property
    def is_hierarchical(self) -> bool:
        return self.test == "hierarchical" and not self.responses

    @property
    def uses_study(self) -> bool:
        return True

    def among(self, study: Study | None, goals: Mapping[str, Goal]) -> Self:
        if study is None:
            raise InputError("a hypothesis needs a study.", "Add one, as in `study: {participants: 40}`.")
        bound = self.in_study(study)
        bound._hypotheses = {name: goal for name, goal in goals.items() if isinstance(goal, HypothesisGoal)}
        bound._number = [goal is self for goal in bound._hypotheses.values()].index(True)
        if bound.tested_effect().terms > 1:
            for key in (*RULES, "against", "sign"):
                if getattr(self, key):
                    remedy = "Name two levels under effect, as in `patients - controls`."
                    raise InputError(f"{self.effect} has over two levels, so it has no one size.", remedy, [key])
            if self.alternative != "two-sided":
                raise InputError(
                    "an omnibus test has no side.", "Remove this key, or name two levels.", ["alternative"]
                )
        return bound

    @property
    def family(self) -> "Family":
        """The study, with all its hypotheses."""
        assert self._study is not None
        return Family(self._study, self._hypotheses)

    def tested_effect(self, study: Study | None = None) -> Effect:
        """What it tests."""
        study = study or self.family.study
        what = described(self.responses) if self.responses else str(self.parameter)
        with under("effect"):
            return parsed_effect(
                what, self.effect, self.against, list(study.groups), study.sessions, [*study.covariates]
            )

    def rule(self, sd: float) -> DecisionRule:
        """Its rule, given the SD of people's true values."""
        if self.equivalence:
            with under("equivalence"):
                return Equivalence(self.equivalence.in_own_units(sd), self.level, self.against)
        if self.precision:
            with under("precision"):
                return Precision(self.precision.in_own_units(sd), self.level)
        if self.bayes_factor:
            return BayesFactor(self.bayes_factor, self.prior_scale, self.alternative)
        return SignificanceTest(self.level, self.alternative)

    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        plan = self.family.analysis_plan(inputs.fitted, inputs.task, inputs.non_learners)
        generator = inputs.generators[plan.hypotheses[0].model]
        declared = DeclaredStudy.of(self.family.study, generator, inputs.task, inputs.non_learners)
        signs = [each.sign for each in self._hypotheses.values()]
        return HypothesisEvaluator(declared, plan, self._number, signs, inputs)

    def nominal_rate(self) -> float | None:
        has_null = not (self.responses and (self.equivalence or self.against))
        return self.level if has_null and not (self.bayes_factor or self.precision) else None

    def simulated_models(self, models: Sequence[str]) -> list[str]:
        return [self.family.study.model or models[0]]

    def group_settings(self) -> Mapping[str, Group]:
        return self.family.study.groups

    def populations(self) -> list[Priors]:
        return [group.sampling for group in self.family.study.groups.values()] or [{}]

    def effect_words(self, name: str | None = None) -> str:
        """What is tested, with its article and any side. ``name`` is what to call the parameter."""
        effect = self.tested_effect()
        return effect_phrase(effect, name or effect.parameter, self.alternative, self.family.study)

    def aim(self, name: str | None = None, is_absent: bool = False) -> str:
        """What success is, after "to". ``is_absent`` says that no such effect is declared."""
        effect = self.effect_words(name)
        definite = f"the {effect.partition(' ')[2]}"
        if self.equivalence:
            return f"show that {definite} is within {size_words(self.equivalence)}"
        if self.precision:
            return f"estimate {definite} to within {size_words(self.precision)}"
        if self.bayes_factor:
            return f"reach a Bayes factor of {exact(self.bayes_factor)} {'against' if is_absent else 'for'} {effect}"
        return f"detect {effect}"

    def rule_words(self, brief: bool = False) -> str:
        """How it is decided, after "by". A ``brief`` one is for brackets."""
        sides, level = "two-sided" if self.alternative == "two-sided" else "one-sided", exact(self.level)
        if self.precision:
            interval = f"{share(1 - self.level)} confidence interval"
            return interval if brief else f"the half-width of its {interval}"
        if self.bayes_factor:
            prior = f"Cauchy prior of scale {exact(self.prior_scale)}"
            return f"{sides} {prior}" if brief else f"a {sides} Bayes factor with a {prior}"
        if self.equivalence:
            article, test = "", "two one-sided tests"
        elif self.tested_effect().terms > 1:
            article, test = "an ", "omnibus F test"
        else:
            article, test = "a ", f"{sides} t test"
        return f"{test} at {level}" if brief else f"{article}{test} at the {level} level"

    def measure(self) -> str:
        if self.bayes_factor:
            return f"chance of a Bayes factor of {exact(self.bayes_factor)} for the truth about {self.effect_words()}"
        return f"power to {self.aim()}"

    def methods(self, account: Account[HypothesisPower]) -> Iterator[str]:
        found = account.result
        aim = self.aim(is_absent=found.success == "no_effect")
        yield f"{account.subject} was to {aim}, by {self.rule_words()}."
        if self.sign:
            yield f"An effect counted only if it was {self.sign}."
        if self.responses:
            yield "The test was on each person's mean responses, and used no model of learning."
        elif self.test == "separate":
            yield "The test was on estimates from fitting each person separately."
        if found.true_effect is not None:
            which = "largest true contrast with the first level" if self.tested_effect().terms > 1 else "true effect"
            d = f", or d = {found.true_effect / found.sd:z.2f}" if found.sd else ""
            yield f"The {which} was {found.true_effect:z.3g} in the parameter's own units{d}."
        if found.margin is not None:
            yield f"The margin was {found.margin:.3g} in the units of the estimate."
        if self.equivalence:
            yield "Equivalence was concluded if both tests rejected (Schuirmann, 1987)."
        if self.bayes_factor:
            yield (
                "The prior was on the standardised true effect, which extends the default Bayes factor of Rouder et "
                f"al. (2009) to noisy measurement. A factor of {exact(self.bayes_factor)} decided for an effect, its "
                "inverse decided for none, and anything between was inconclusive."
            )
        if errors := found.false_positive_rate:
            yield f"Its false positives were counted in {errors.total:,} studies in which {self.null_words()}."

    def null_words(self) -> str:
        """How its null simulations differ from the declared study."""
        if self.responses:
            effect = self.tested_effect()
            compares = effect.groups or effect.sessions or effect.covariate
            return "all groups and sessions were alike, and no covariate mattered" if compares else "nobody learned"
        return f"this effect {'lay at the margin' if self.equivalence else 'was removed'}, and any others were kept"


@dataclass(frozen=True, eq=False)
class Family:
    """A study with its hypotheses."""

    study: Study
    goals: Mapping[str, HypothesisGoal]

    @property
    def looks(self) -> Looks:
        """The study's."""
        return Looks(tuple(size / self.study.headcount for size in self.study.look_sizes), self.study.spending)

    def analysis_plan(self, models: Mapping[str, Model], task: Task, non_learners: float) -> AnalysisPlan:
        """A margin that is given as d is in SDs of the declared population, so it is the same for any data."""
        study, hypotheses = self.study, []
        with under("study", from_top=True):
            model = model_named(study.model, models)
        declared = DeclaredStudy.of(study, models[model], task, non_learners)
        layout = StudyLayout(tuple(study.groups), study.sessions, tuple(study.covariates), study.has_order_effect)
        for name, goal in self.goals.items():
            with under("goals", name, from_top=True):
                effect = goal.tested_effect(study)
                with under("responses" if goal.responses else "parameter"):
                    if goal.responses:
                        Contrasts.of(goal.responses, task, models[model])
                    elif goal.parameter != NON_LEARNERS:
                        estimated_quantity(effect.parameter, model, models[model], task)
                rule = goal.rule(0.0 if goal.responses else declared.sd(effect))
            test: Test = "separate" if goal.responses else goal.test
            hypotheses.append(
                Hypothesis(model=model, effect=effect, rule=rule, test=test, responses=goal.responses, layout=layout)
            )
        return AnalysisPlan(tuple(hypotheses), study.correction == "holm", self.looks)
