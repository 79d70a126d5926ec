"""What a fit to real data finds. A number that does not exist is NaN at first, and None once it is stored."""

from pydantic import Field

from bayesdesign.analysis.estimates import Estimate, Share
from bayesdesign.analysis.evidence import Calibrated
from bayesdesign.fitting.challenge_records import ModelChallenge
from bayesdesign.fitting.checks.records import Adequacy, Withheld
from bayesdesign.fitting.effect_records import EffectFound, GroupMeans, Hierarchy, HypothesisResult, Stopping
from bayesdesign.fitting.special_trials import SpecialTrials
from bayesdesign.goals.base.results import Counts, FlagCounts, Plotted, Recovery
from bayesdesign.inference.fits import RHAT
from bayesdesign.record import Record, stored_as
from bayesdesign.simulation.context import Document
from bayesdesign.words import counted, listed

LOW_ESS = 200  # of a population's posterior


class PersonPosterior(Record):
    """One person's posterior of one parameter."""

    sd: float | None
    interval: list[float | None]
    monte_carlo_error: float | None


class PersonFit(Record):
    """One model fitted to one person."""

    participant: str
    group: str | None = None
    model: str
    loglik: float | None
    bic: float | None
    aic: float | None
    log_evidence: float | None
    scored: int
    parameters: dict[str, float | None]
    flags: list[str]
    at_bound: list[str]
    diagnostics: dict[str, float | None] | None = None
    posterior: dict[str, PersonPosterior] | None = None
    non_learner: float | None = None  # the probability of being one, averaged over the person's sessions
    best: bool  # whether no model has more evidence for this person


class ModelStanding(Record):
    """One model in the comparison for the group."""

    best_for: int
    summed_log_evidence: float | None
    alpha: float
    frequency: float
    frequency_interval: list[float] | None = None  # its 95% credible interval, if the fit was checked
    exceedance: float
    protected_exceedance: float
    probability: float

    @property
    def estimated_frequency(self) -> Estimate:
        """The frequency with its interval."""
        return Estimate.model_validate({"value": self.frequency, "interval": self.frequency_interval})


class FalseWinnerRate(Share):
    """How often a study like this one names a winner when the models are equally common."""

    simulated_on: str
    evidence: str
    pool: int | None = None  # the simulated people, if they were shuffled into several studies each


class ModelRecovery(Record):
    """How often one person's true model is selected, among people simulated from the models' fitted populations."""

    counts: Counts
    inverse: dict[str, dict[str, Share]]  # selected model -> true model -> its share
    left_out: dict[str, int]  # by true model: those who were excluded, taken for non-learners, or could not be fitted
    simulated_on: str
    evidence: str


class GroupSelection(Record):
    """The group's model."""

    rule: str
    threshold: float
    group: str | None = None  # if it is for one of a study's groups, and not for everyone
    people: int
    left_out: list[str]
    winner: str
    omnibus_risk: float | None
    models: dict[str, ModelStanding]
    false_winner_rate: FalseWinnerRate | None
    calibration: Calibrated | None = None
    evidence: str | None = None  # "hierarchical" if the models were compared under their fitted populations
    non_learners: list[str] | None = None  # whom that comparison leaves out
    confusion: ModelRecovery | None = None
    withheld: Withheld | None = None  # why the winner is "inconclusive" although a model passed the threshold
    extensions: list[str] | None = None  # in words, if the models were given any
    challenged: "GroupSelection | None" = None  # the comparison under the adopted extensions, which gives the winner
    winner_unchallenged: str | None = None  # and then the winner without them

    @property
    def leader(self) -> str:
        """The most probable model, whether or not it is named the winner."""
        models = self.judged.models
        return max(models, key=lambda name: models[name].probability)

    @property
    def judged(self) -> "GroupSelection":
        """The comparison that gave the winner."""
        return self.challenged or self


class PopulationParameter(Record):
    """How one parameter is distributed over people."""

    median: Estimate
    mean: Estimate
    sd: Estimate
    sd_of_separate_fits: float | None


class Convergence(Record):
    """The sampler's worst diagnostics."""

    rhat: float
    ess: float
    divergences: int | None = None  # PyMC's

    def with_worst_of(self, other: "Convergence") -> "Convergence":
        """With another sampler's R-hat and ESS, where they are worse."""
        return self.model_copy(update={"rhat": max(self.rhat, other.rhat), "ess": min(self.ess, other.ess)})

    @property
    def warning(self) -> str | None:
        """Why the posterior cannot be relied on, if it cannot."""
        faults = []
        if not self.rhat <= RHAT:
            faults.append(f"its largest R-hat was {self.rhat:.3f}")
        if not self.ess >= LOW_ESS:
            faults.append(f"its smallest effective sample size was {self.ess:.0f}")
        if self.divergences:
            faults.append(f"it had {counted(self.divergences, 'divergent transition')}")
        return listed(faults) if faults else None


class SampledPopulation(Record):
    """What a hierarchical fit estimates."""

    people: int | None = None  # format 1 has none
    parameters: dict[str, PopulationParameter]
    samples: dict[str, Plotted] = stored_as("_samples")  # a plot's title -> its draws
    correlations: dict[str, dict[str, Estimate]]
    diagnostics: Convergence
    non_learners: Estimate | None = None  # their share, in a pilot. The rest describes the learners.
    prior: Document  # the same population, as a model's `sampling`, `correlations` and `non_learners`


class PilotGroup(Record):
    """One group's population in a pilot."""

    population: SampledPopulation
    declaration: Document
    file: str


class FittedModel(Record):
    """One model over everyone."""

    free: list[str]
    fits: FlagCounts
    ranges: Document | None = None  # format 1 has no ranges, fitting or bounds
    fitting: Document | None = None
    bounds: Document | None = None
    response_description: str | None = None
    derived: list[str]
    samples: Document = stored_as("_samples")  # the curves under "predictive"
    population: SampledPopulation | None = None
    hierarchy: Hierarchy | None = None
    declaration: Document | None = None  # a pilot's
    pilot_groups: dict[str, PilotGroup] | None = None


class FitRecovery(Recovery):
    """How one model's parameters are recovered in people who are simulated from its fitted population."""

    simulated_on: str
    method: str  # mle, map or hierarchical
    fits: FlagCounts


class ParameterReliability(Record):
    """How well one parameter's estimates agree between two halves of the trials."""

    reliability: Estimate  # of all trials, by the Spearman-Brown formula
    correlation: Estimate
    at_bound: Share


class SplitHalf(Record):
    """One model's split-half reliability."""

    splits: int
    method: str  # mle or map
    parameters: dict[str, ParameterReliability]
    fits: FlagCounts  # of all halves


class Scales(Record):
    """The values in the file that count as 0 and 1, and what follows for the priors."""

    outcomes: list[float]
    responses: list[float]
    losses: bool
    scale_factor: float | None = stored_as("stretch")
    undivided: list[str] = Field(default_factory=list)  # the models that met the outcomes as the file has them


class ExcludedPerson(Record):
    """Someone whom the scenario's rule leaves out."""

    participant: str
    group: str | None = None
    value: float | None  # of the rule's contrast, in their worst session


class Excluded(Record):
    """What `measurement.exclude` did. With a ``problem`` it could not be applied, and everyone was kept."""

    of: int  # the people in the data
    people: list[ExcludedPerson]
    taken_from_design: list[str] | None = None  # what the rule needs and the data do not say
    problem: str | None = None


class FitFindings(Record):
    """All models fitted to everyone, and compared."""

    reading: list[str]  # how the files were read
    special_trials: SpecialTrials | None = None  # formats 1 and 2 have them only in the reading's words
    excluded: Excluded | None = None
    options: int  # 0 for a continuous response
    continuous: bool | None = None  # True if that is no conditioned response
    models: dict[str, FittedModel]
    scale: Scales | None = None  # format 1 has none
    fits: list[PersonFit]
    selection: GroupSelection | None = None
    adequacy: Adequacy | None = None
    challenge: dict[str, ModelChallenge] | None = None  # by model
    recovery: dict[str, FitRecovery] | None = None  # by model
    split_half: dict[str, SplitHalf] | None = None
    groups: list[GroupMeans]
    effects: list[EffectFound] | None = None
    hypotheses: dict[str, HypothesisResult] | None = None  # by goal
    stopping: Stopping | None = None  # if the study has several looks

    @property
    def leader(self) -> str | None:
        """The most probable model, if they were compared."""
        return self.selection.leader if self.selection else None

    @property
    def hierarchies(self) -> dict[str, Hierarchy]:
        """The fast hierarchical fit of each model that has one."""
        return {name: model.hierarchy for name, model in self.models.items() if model.hierarchy}

    def fits_of(self, model: str) -> list[PersonFit]:
        """Everyone's fit of one model."""
        return [fit for fit in self.fits if fit.model == model]

    def effects_of(self, model: str) -> list[EffectFound]:
        """The effects under one model."""
        return [effect for effect in self.effects or () if effect.model == model]
