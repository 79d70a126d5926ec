"""Count how often simulated people, or simulated groups, are given their true model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
from scipy.special import expit, logit

from bayesdesign.analysis import hierarchical_evidence, intervals
from bayesdesign.analysis.estimates import Share
from bayesdesign.analysis.evidence import Calibrated, best_models, require_same_measures
from bayesdesign.analysis.selection import (
    INCONCLUSIVE,
    EvidenceIn,
    Selection,
    SelectionRule,
    SeparateEvidence,
    draw_models,
)
from bayesdesign.errors import InputError, require_known
from bayesdesign.goals.base import calibration, validity
from bayesdesign.goals.base.evaluator import (
    Cohort,
    Evaluator,
    GoalInputs,
    Need,
    Samples,
    Studies,
    SurrogateObjective,
    bookkeeping,
    excluded_of,
    require_analysable,
)
from bayesdesign.goals.base.mixed_studies import mixed_studies
from bayesdesign.goals.base.results import ConfusionResult, Counts, FlagCounts, Headcount
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.trials import Array

FAILED = "failed"
MOST_HIERARCHICAL_STUDIES = 200  # of each kind, since every one fits all candidates' populations
SOFTNESS = 1.5  # in log evidence: how gradually the surrogate objective passes from wrong to right


class SelectionResult(ConfusionResult):
    """How often the right model is named."""

    calibration: Calibrated | None = None
    hierarchical_studies: int | None = None  # how many of each kind, if models were compared under fitted populations
    ties: int | None = None  # among single people
    right_answer: str | None = None  # for a group from a mixed population
    outcomes: dict[str, Share] | None = None  # and how often it reaches each conclusion


class _Shared(TypedDict):
    """The fields of the score that a person's and a group's selection fill in alike."""

    confusion: Counts
    by_model: dict[str, Share]
    inverse: dict[str, dict[str, Share]]
    outsiders: Counts | None
    fits: dict[str, FlagCounts]
    people: Headcount
    calibration: Calibrated | None


@dataclass(frozen=True)
class _People:
    """One true model's people."""

    evidence: Array  # people x candidates
    stayed: Array

    @classmethod
    def by_study(cls, cohorts: Sequence["_People"], studies: int) -> "_People":
        """Study after study, each of which takes the next few people from every cohort."""
        evidence = np.hstack([each.evidence.reshape(studies, -1, each.evidence.shape[1]) for each in cohorts])
        return cls(
            evidence.reshape(-1, evidence.shape[2]),
            np.hstack([each.stayed.reshape(studies, -1) for each in cohorts]).ravel(),
        )


def selected_by_lot(evidence: Array, seed: int) -> Array:
    """The index of each person's best model, with ties broken by lot. It is past the last if every fit failed."""
    best = best_models(evidence)
    lot = (Draws(seed, 0, len(best)).uniform("luck", 1)[:, 0] * best.sum(axis=1)).astype(int)
    return np.where(best.any(axis=1), (best.cumsum(axis=1) > lot[:, None]).argmax(axis=1), best.shape[1])


def tally(selected: Mapping[str, Array], outcomes: Sequence[str]) -> Counts:
    """From the indices of the outcomes under each true model."""
    return {
        name: dict(zip(outcomes, np.bincount(row, minlength=len(outcomes)).tolist())) for name, row in selected.items()
    }


def inverse_of(confusion: Counts) -> dict[str, dict[str, Share]]:
    """Selected model -> true model -> its share of those selections."""
    totals = {winner: sum(row[winner] for row in confusion.values()) for winner in confusion}
    return {
        winner: {name: intervals.proportion(row[winner], total) for name, row in confusion.items()}
        for winner, total in totals.items()
    }


class _SelectionEvaluator(Evaluator):
    """Simulates people from each model, and gives their evidence for every candidate."""

    def __init__(
        self,
        rule: SelectionRule,
        size: int,
        shares: Mapping[str, float] | None,
        calibrate: bool | None,
        inputs: GoalInputs,
    ) -> None:
        self.rule, self.candidates, self.size, self.inputs = rule, rule.models, size, inputs
        self.shares = shares or {}  # of the models in a mixed population
        self.calibrate = calibrate  # as the goal says
        for name in self.candidates:
            if name in (FAILED, INCONCLUSIVE):
                raise InputError(f"{name!r} names an outcome of model selection.", "Rename that model.")
        if len(self.candidates) < 2:
            raise InputError("there is only one model to select from.", "Add another under models.")
        require_same_measures({name: inputs.fitted[name] for name in self.candidates})
        for name in self.shares:
            require_known("candidate", name, self.candidates, ("population", name))
        self.outsiders = tuple(name for name in inputs.generators if name not in inputs.fitted)

    def _cohorts(self, name: str) -> Sequence[tuple[Cohort, int]]:
        """Who is in one study when this model is true."""
        return [(Cohort(name, self.inputs.generators[name]), self.size)]

    def _scored(self, full: bool) -> list[Need]:
        names = self.candidates + self.outsiders if full else self.candidates
        cohorts = [each for name in names for each in self._cohorts(name)]
        return [Need(cohort, size * self.inputs.simulations, self.candidates) for cohort, size in cohorts]

    def _calibrating(self, full: bool) -> list[Need]:
        """They follow the planned models under any truth, since calibrating is part of the analysis."""
        if not calibration.is_wanted(self.calibrate, self.inputs.analysis.calibrate, self.size):
            return []
        return calibration.needs({name: self.inputs.fitted[name] for name in self.candidates}, self.size, full)

    def needs(self, full: bool) -> list[Need]:
        return self._scored(full) + self._calibrating(full)

    def _people(self, samples: Samples, full: bool) -> dict[str, _People]:
        calibrate = calibration.learn(needs, samples) if (needs := self._calibrating(full)) else None
        people: dict[str, list[_People]] = {}
        for need in self._scored(full):
            sample = samples.of(need)
            fits = [sample.fits[name] for name in self.candidates]
            found = _People(calibration.evidence(fits, calibrate), sample.stayed)
            people.setdefault(need.cohort.name, []).append(found)
        return {name: _People.by_study(cohorts, self.inputs.simulations) for name, cohorts in people.items()}

    def _shared(
        self, selected: dict[str, Array], outcomes: tuple[str, ...], samples: Samples, analysed: list[Array]
    ) -> _Shared:
        """The inverse is for equally likely models. ``analysed`` has a mask of people for each true model."""
        counts = tally(selected, outcomes)
        confusion = {name: row for name, row in counts.items() if name not in self.outsiders}
        rows = {
            name: intervals.proportion(row[name], sum(row.values())) for name, row in confusion.items() if name in row
        }
        sizes = [float(mask.mean() * self.size) for mask in analysed]
        scored = [samples.of(need) for need in self._scored(False)]
        excluded = excluded_of(scored, self.size)
        return _Shared(
            confusion=confusion,
            by_model=rows,
            inverse=inverse_of(confusion),
            outsiders={name: counts[name] for name in self.outsiders} or None,
            fits=bookkeeping(scored, self.candidates),
            people=Headcount(
                recruited=self.size, analysed=float(np.mean(sizes)), fewest_analysed=min(sizes), excluded=excluded
            ),
            calibration=calibration.described(calibrating) if (calibrating := self._calibrating(True)) else None,
        )


def _objective(right: list[Array], soft: list[Array], excess_error: float = 0.0) -> SurrogateObjective:
    """From who was right under each truth, and by how much."""
    value = float(np.concatenate(right).mean())
    weakest = tuple(min(float(each.mean()) for each in rows if len(each)) for rows in (right, soft))
    smoothed = float(np.concatenate(soft).mean())
    return SurrogateObjective(value, smoothed, math.sqrt(value * (1 - value)), (weakest[0], weakest[1]), excess_error)


class PersonEvaluator(_SelectionEvaluator):
    """Each person's best model wins, and ties are broken by lot. If every fit fails, the person counts as wrong."""

    def _selected(self, name: str, people: _People) -> Array:
        chosen = selected_by_lot(people.evidence, seed_for(self.inputs.seed, "ties", name))[people.stayed]
        require_analysable(int((chosen < len(self.candidates)).sum()))
        return chosen

    def _correct(self, people: dict[str, _People]) -> tuple[list[Array], list[Array]]:
        """By true model, who is classed rightly and by what margin. In a mixed population each gives its share."""
        shares = [self.shares.get(name, 0) for name in self.candidates]
        true_model = draw_models(shares, self.inputs.simulations, self.inputs.seed)
        right, margins = [], []
        for k, name in enumerate(self.candidates):
            own, counted = people[name], (true_model == k) | (not self.shares)
            evidence = np.nan_to_num(own.evidence, nan=-1e9)[own.stayed & counted]
            right.append(self._selected(name, own)[counted[own.stayed]] == k)
            margin = evidence[:, k] - np.delete(evidence, k, axis=1).max(axis=1)
            margins.append(np.where(evidence[:, k] > -1e9, margin, -1e9))
        require_analysable(sum(map(len, right)))
        return right, margins

    def surrogate_objective(self, samples: Samples) -> SurrogateObjective:
        right, margins = self._correct(self._people(samples, False))
        return _objective(right, [expit(each / SOFTNESS) for each in margins])

    def result(self, samples: Samples) -> SelectionResult:
        people = self._people(samples, True)
        selected = {name: self._selected(name, own) for name, own in people.items()}
        outcomes = self.candidates
        if any((row == len(self.candidates)).any() for row in selected.values()):
            outcomes += (FAILED,)
        inside = [people[name] for name in self.candidates]
        ties = sum(int((best_models(own.evidence[own.stayed]).sum(axis=1) > 1).sum()) for own in inside)
        analysed = [own.stayed & np.isfinite(own.evidence).any(axis=1) for own in inside]
        accuracy = intervals.share(np.concatenate(self._correct(people)[0]))
        return SelectionResult(estimate=accuracy, ties=ties, **self._shared(selected, outcomes, samples, analysed))


@dataclass(frozen=True)
class _Groups:
    """What the rule makes of the simulated studies."""

    by_model: dict[str, Selection]  # when everyone follows that model
    counted: list[tuple[int, Selection]]  # those that the goal counts, each kind after its right answer
    false_winners: Array  # when the models are equally common
    wrong_winners: Array  # under the true model that has most


class GroupEvaluator(_SelectionEvaluator):
    """In a mixed population the right answer is its most common model, or "inconclusive" if there is none."""

    @cached_property
    def hierarchical(self) -> bool:
        """Whether models are compared under fitted populations. That is too slow to steer a search."""
        models = [self.inputs.fitted[name] for name in self.candidates]
        return hierarchical_evidence.is_applicable(models, self.size, self.rule, self.inputs.analysis, self.calibrate)

    def studies(self, full: bool) -> list[Studies]:
        if not (full and self.hierarchical):
            return []
        populations = [*({name: 1.0} for name in self.candidates + self.outsiders), self.rule.equal_shares, self.shares]
        return [self._mixed_studies(shares) for shares in populations if shares]

    @cached_property
    def _likelihoods(self) -> list[Likelihood]:
        return [Likelihood.of(self.inputs.fitted[name], self.inputs.task) for name in self.candidates]

    def _mixed_studies(self, shares: Mapping[str, float]) -> Studies:
        count = min(self.inputs.simulations, MOST_HIERARCHICAL_STUDIES)
        cells = {name: self._cohorts(name) for name in shares}
        return mixed_studies(self._likelihoods, cells, shares, count, self.inputs.seed)

    def _calibrating(self, full: bool) -> list[Need]:
        return [] if full and self.hierarchical else super()._calibrating(full)

    def _evidence_in(self, samples: Samples, full: bool) -> EvidenceIn:
        def under_populations(shares: Mapping[str, float]) -> Array:
            return np.array(samples.studies[self._mixed_studies(shares)])

        if full and self.hierarchical:
            return under_populations
        people = self._people(samples, full)

        def evidence_of(name: str, places: Array) -> Array:
            return np.where(people[name].stayed[places, None], people[name].evidence[places], np.nan)

        return SeparateEvidence(evidence_of, self.inputs.simulations, self.size, self.inputs.seed)

    def _groups(self, samples: Samples, full: bool) -> _Groups:
        evidence_in = self._evidence_in(samples, full)
        names = self.candidates + self.outsiders if full else self.candidates
        by_model, none = {name: self.rule(evidence_in({name: 1})) for name in names}, len(self.candidates)
        require_analysable(min(int(each.included.sum()) for each in by_model.values()))
        counted = [(k, by_model[name]) for k, name in enumerate(self.candidates)]
        wrong = max((~np.isin(each.decisions, (k, none)) for k, each in counted), key=np.count_nonzero)
        if self.shares:
            shares = np.array([self.shares.get(name, 0) for name in self.candidates])
            alone = np.count_nonzero(shares > shares.max() - 0.002) == 1
            counted = [(int(shares.argmax()) if alone else none, self.rule(evidence_in(self.shares)))]
        false_winners = self.rule.names_a_winner(evidence_in(self.rule.equal_shares))
        require_analysable(len(false_winners))
        return _Groups(by_model, counted, false_winners, wrong)

    def surrogate_objective(self, samples: Samples) -> SurrogateObjective:
        groups, right, soft = self._groups(samples, False), [], []
        for answer, found in groups.counted:
            right.append(found.decisions == answer)
            margins = logit(np.clip(found.probabilities, 1e-9, 1 - 1e-9)) - logit(self.rule.threshold)
            soft.append(expit(margins[:, answer] if answer < len(self.candidates) else -margins.max(axis=1)))
        errors = (groups.false_winners, groups.wrong_winners)
        return _objective(right, soft, max(validity.excess(each, 1 - self.rule.threshold) for each in errors))

    def result(self, samples: Samples) -> SelectionResult:
        groups, outcomes = self._groups(samples, True), self.rule.outcomes
        named = np.concatenate([found.decisions for _, found in groups.counted])
        selected = {name: found.decisions for name, found in groups.by_model.items()}
        analysed = [groups.by_model[name].included for name in self.candidates]
        return SelectionResult(
            estimate=intervals.share(np.concatenate([found.decisions == answer for answer, found in groups.counted])),
            false_winner_rate=intervals.share(groups.false_winners),
            wrong_winner_rate=intervals.share(groups.wrong_winners),
            inconclusive=intervals.share(named == len(self.candidates)),
            hierarchical_studies=len(groups.false_winners) if self.hierarchical else None,
            right_answer=outcomes[groups.counted[0][0]] if self.shares else None,
            outcomes={name: intervals.share(named == k) for k, name in enumerate(outcomes)} if self.shares else None,
            **self._shared(selected, outcomes, samples, analysed),
        )


class StudySelectionEvaluator(GroupEvaluator):
    """Selects a model for the people of a scenario's study, on whom its hypotheses are decided too.

    ``cells`` has the cohort and size of each group that takes part. They follow the study's model, which is the right
    answer. For the error rates, the other models' people have the same groups' shares of non-learners.
    """

    def __init__(
        self,
        rule: SelectionRule,
        cells: Sequence[tuple[Cohort, int]],
        recruited: int,
        calibrate: bool | None,
        inputs: GoalInputs,
    ) -> None:
        self.cells, self.recruited, self.model = cells, recruited, cells[0][0].name
        if self.model not in rule.models:
            raise InputError(f"the study's model, {self.model}, is no candidate.", "List it too.", ["models"])
        super().__init__(rule, sum(size for _, size in cells), {self.model: 1.0}, calibrate, inputs)

    def _cohorts(self, name: str) -> Sequence[tuple[Cohort, int]]:
        if name == self.model:
            return self.cells
        generator, share = self.inputs.generators[name], self.inputs.share_of_non_learners
        return [
            (Cohort(name, generator.with_non_learners(share(cohort.generator)), group=cohort.group), size)
            for cohort, size in self.cells
        ]

    def result(self, samples: Samples) -> SelectionResult:
        """The whole study is recruited and paid for, whichever group is analysed."""
        found = super().result(samples)
        sizes = {"recruited": self.recruited, "in_group": self.size if self.size < self.recruited else None}
        return found.model_copy(update={"people": found.people.model_copy(update=sizes)})

    def successes(self, samples: Samples) -> Array:
        """Whether each simulated study names its model."""
        evidence_in = self._evidence_in(samples, True)
        found = self.rule(evidence_in(self.shares))
        return np.asarray(found.decisions == self.candidates.index(self.model))
