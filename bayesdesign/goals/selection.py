"""Model selection: how often the analysis names the model that made the data, for a person or for a group."""

import math

import numpy as np
from scipy.special import expit, logit

from bayesdesign.errors import InputError, require_known
from bayesdesign.goals import intervals
from bayesdesign.goals.scorer import (
    Cohort,
    Glance,
    Need,
    Sample,
    Samples,
    Score,
    Setting,
    bookkeeping,
    require_analysable,
)
from bayesdesign.inference.group import INCONCLUSIVE, model_probabilities
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.trials import Array
from bayesdesign.spec import goals

FAILED = "failed"
TIE = 1e-4  # log evidence this close is a tie, since the fitter is no more exact
SOFTNESS = 1.5  # in log evidence: how gradually the search's stand-in passes from wrong to right


def best_models(evidence: Array) -> Array:
    """A mask of the models that have each person's highest evidence. It is empty if every fit failed."""
    known = np.nan_to_num(evidence, nan=-np.inf, neginf=-np.inf)
    return np.isfinite(known) & (known >= known.max(axis=-1, keepdims=True) - TIE)


class _Selection:
    direction, best = 1, 1.0

    def __init__(self, spec: goals.ModelSelection, setting: Setting) -> None:
        self.spec, self.setting = spec, setting
        self.candidates = spec.models or tuple(setting.fitted)
        for name in self.candidates:
            if name in (FAILED, INCONCLUSIVE):
                raise InputError(f"{name!r} names an outcome of model selection.", "Rename that model.")
        if len(self.candidates) < 2:
            raise InputError("there is only one model to select from.", "Add another under models.")
        for name in spec.population or ():
            require_known("candidate", name, self.candidates, ("population", name))
        self.outsiders = tuple(name for name in setting.generators if name not in setting.fitted)
        self.size = spec.participants or 1

    def _generators(self, full: bool) -> tuple[str, ...]:
        return self.candidates + self.outsiders * full

    def needs(self, full: bool) -> list[Need]:
        cohorts = [Cohort(name, self.setting.generators[name]) for name in self._generators(full)]
        return [Need(cohort, self.size * self.setting.simulations, self.candidates) for cohort in cohorts]

    def _samples(self, samples: Samples, full: bool) -> dict[str, Sample]:
        return {need.cohort.name: samples[need.cohort].first(need.people) for need in self.needs(full)}

    def _evidence(self, sample: Sample) -> Array:
        return np.column_stack([sample.fits[name].log_evidence for name in self.candidates])

    def _uniform(self, *labels: str) -> Array:
        return Draws(seed_for(self.setting.seed, *labels), 0, self.size * self.setting.simulations).uniform("luck", 1)[
            :, 0
        ]

    def _result(self, selected: dict[str, Array], outcomes: tuple[str, ...], samples: dict[str, Sample]) -> Score:
        """The confusion matrix, and its inverse for equally likely models."""
        counts = {
            name: dict(zip(outcomes, np.bincount(row, minlength=len(outcomes)).tolist()))
            for name, row in selected.items()
        }
        confusion = {name: row for name, row in counts.items() if name not in self.outsiders}
        rows = {
            name: intervals.proportion(row[name], sum(row.values())) for name, row in confusion.items() if name in row
        }
        inverse = {
            winner: {
                name: intervals.proportion(confusion[name][winner], sum(confusion[m][winner] for m in rows))
                for name in rows
            }
            for winner in self.candidates
        }
        inside = [samples[name] for name in self.candidates]
        analysed = np.mean(
            [(sample.stayed & np.isfinite(self._evidence(sample)).any(axis=1)).mean() for sample in inside]
        )
        result = {
            "confusion": confusion,
            "by_model": rows,
            "inverse": inverse,
            "fits": bookkeeping(inside, self.candidates),
        }
        result["people"] = {"recruited": self.size, "analysed": float(analysed * self.size)}
        return result | ({"outsiders": {name: counts[name] for name in self.outsiders}} if self.outsiders else {})


class PersonSelection(_Selection):
    """Each person's best model wins, and ties are broken by lot. If every fit fails, the person counts as wrong."""

    def _selected(self, name: str, sample: Sample) -> Array:
        best = best_models(self._evidence(sample))
        lot = (self._uniform("ties", name) * best.sum(axis=1)).astype(int)
        chosen = (best.cumsum(axis=1) > lot[:, None]).argmax(axis=1)
        require_analysable(int((sample.stayed & best.any(axis=1)).sum()))
        return np.where(best.any(axis=1), chosen, len(self.candidates))[sample.stayed]

    def _correct(self, people: dict[str, Sample]) -> tuple[Array, Array]:
        """Who is classed rightly, and by what margin. In a mixed population each model gives its share of people."""
        shares = self.spec.population or {}
        owner = _draw_models(self._uniform("population"), [shares.get(name, 0) for name in self.candidates])
        right, margins = [], []
        for k, name in enumerate(self.candidates):
            sample, counted = people[name], (owner == k) | (not shares)
            evidence = np.nan_to_num(self._evidence(sample), nan=-1e9)[sample.stayed & counted]
            right.append(self._selected(name, sample)[counted[sample.stayed]] == k)
            margin = evidence[:, k] - np.delete(evidence, k, axis=1).max(axis=1)
            margins.append(np.where(evidence[:, k] > -1e9, margin, -1e9))
        require_analysable(sum(map(len, right)))
        return np.concatenate(right), np.concatenate(margins)

    def glance(self, samples: Samples) -> Glance:
        right, margins = self._correct(self._samples(samples, False))
        return Glance(float(right.mean()), float(expit(margins / SOFTNESS).mean()), float(right.std()))

    def score(self, samples: Samples) -> Score:
        people = self._samples(samples, True)
        selected = {name: self._selected(name, sample) for name, sample in people.items()}
        failures = any((row == len(self.candidates)).any() for row in selected.values())
        ties = sum(
            int((best_models(self._evidence(people[name])).sum(axis=1) > 1)[people[name].stayed].sum())
            for name in self.candidates
        )
        result = self._result(selected, self.candidates + (FAILED,) * failures, people)
        return intervals.share(self._correct(people)[0]) | result | {"ties": ties}


class GroupSelection(_Selection):
    """A model wins a study if its probability passes the threshold. Otherwise the study is inconclusive.

    In a mixed population the right answer is its most common model, or "inconclusive" if there is none.
    """

    def _probabilities(self, people: dict[str, Sample], shares: dict[str, float]) -> Array:
        """Studies x models, when each person follows a model drawn with these shares."""
        owner = _draw_models(self._uniform("population"), list(shares.values()))
        evidence = np.empty((len(owner), len(self.candidates)))
        stayed = np.empty(len(owner), bool)
        for k, name in enumerate(shares):
            evidence[owner == k], stayed[owner == k] = (
                self._evidence(people[name])[owner == k],
                people[name].stayed[owner == k],
            )
        included = stayed & np.isfinite(evidence).all(axis=1)
        require_analysable(int(included.sum()))
        studies = (self.setting.simulations, self.size)
        return model_probabilities(evidence.reshape(*studies, -1), included.reshape(studies), self.spec.rule)

    def _winners(self, probabilities: Array) -> Array:
        return np.where(
            probabilities.max(axis=1) > self.spec.threshold, probabilities.argmax(axis=1), len(self.candidates)
        )

    def _cases(self, people: dict[str, Sample]) -> list[tuple[int, Array]]:
        """The studies that the goal is judged on, with the right answer to each kind."""
        if not self.spec.population:
            return [(k, self._probabilities(people, {name: 1})) for k, name in enumerate(self.candidates)]
        shares = np.array([self.spec.population.get(name, 0) for name in self.candidates])
        alone = np.count_nonzero(shares > shares.max() - 0.002) == 1
        return [(int(shares.argmax()) if alone else len(shares), self._probabilities(people, self.spec.population))]

    def glance(self, samples: Samples) -> Glance:
        right, soft = [], []
        for answer, probabilities in self._cases(self._samples(samples, False)):
            right.append(self._winners(probabilities) == answer)
            margins = logit(np.clip(probabilities, 1e-9, 1 - 1e-9)) - logit(self.spec.threshold)
            soft.append(expit(margins[:, answer] if answer < len(self.candidates) else -margins.max(axis=1)))
        value = float(np.mean(right))
        return Glance(value, float(np.mean(soft)), math.sqrt(value * (1 - value)))

    def score(self, samples: Samples) -> Score:
        people, outcomes = self._samples(samples, True), (*self.candidates, INCONCLUSIVE)
        cases = [(answer, self._winners(probabilities)) for answer, probabilities in self._cases(people)]
        selected = {name: self._winners(self._probabilities(people, {name: 1})) for name in people}
        even = self._winners(self._probabilities(people, dict.fromkeys(self.candidates, 1.0)))
        named = np.concatenate([winners for _, winners in cases])
        result = self._result(selected, outcomes, people) | {
            "inconclusive": intervals.share(named == len(self.candidates)),
            "false_winner_rate": intervals.share(even < len(self.candidates)),
        }
        if self.spec.population:
            result["right_answer"] = outcomes[cases[0][0]]
            result["outcomes"] = {name: intervals.share(named == k) for k, name in enumerate(outcomes)}
        return intervals.share(np.concatenate([winners == answer for answer, winners in cases])) | result


def _draw_models(uniform: Array, shares: list[float]) -> Array:
    return np.searchsorted(np.cumsum(shares)[:-1], uniform * sum(shares), side="right")
