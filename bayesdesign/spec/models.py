"""Priors, model declarations and the analysis."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Discriminator, Field, Tag, model_validator

from bayesdesign.errors import InputError
from bayesdesign.spec.base import Correlation, Name, Number, Share, Spec, Whole
from bayesdesign.spec.pilots import Pilot

NEUTRAL = "neutral"  # in place of a prior: fixed at 0.5, or at 0 in a task with losses
AS_IN_TASK = "as_in_task"  # in place of a prior for ``common``: fixed at the two-step task's own


class Distribution(Spec):
    """A distribution, with PyMC's names for it and its arguments."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Number]

    dist: str
    """For example Normal, Uniform, Beta or Gamma."""


def _prior_form(value: Any) -> str:
    if isinstance(value, str) and value in (NEUTRAL, AS_IN_TASK):
        return "<word>"
    return "<distribution>" if isinstance(value, dict | Distribution) else "<number>"


PriorSpec = Annotated[
    Annotated[Number, Tag("<number>")]
    | Annotated[Distribution, Tag("<distribution>")]
    | Annotated[Literal["neutral", "as_in_task"], Tag("<word>")],
    Discriminator(_prior_form),
]
Priors = dict[Name, PriorSpec]
AddOnName = Literal[
    "kernel",
    "stickiness",
    "forgetting",
    "lapse",
    "contaminants",
    "preference",
    "preference_1",
    "preference_2",
    "loss_aversion",
    "habituation",
]
Test = Literal["hierarchical", "separate"]
Correlations = dict[Name, dict[Name, Correlation]]


class PopulationSettings(Spec):
    """Who is simulated."""

    sampling: Priors = Field(default_factory=dict)
    """The priors that simulated people are drawn from, as in `{alpha: {dist: Beta, mu: 0.3, sigma: 0.1}}`."""
    correlations: Correlations | None = None
    """Correlations between sampled parameters, on the normal scale, as in `{alpha: {beta: 0.3}}`."""
    non_learners: Share | None = None
    """The share of these people who follow no model. It replaces the share under `measurement`."""
    assurance: bool | None = None
    """`false` plans with a pilot's estimates and ignores their uncertainty."""
    pilot: Pilot | None = None
    """`bayesdesign pilot` writes its posterior here."""

    @property
    def has_pilots_share(self) -> bool:
        """Whether its share of non-learners is still the pilot's."""
        draws = self.pilot.non_learners if self.pilot else None
        return draws is not None and draws.estimate == self.non_learners

    def still_pilots(self) -> list[str]:
        """The parameters whose distribution is still the pilot's."""
        if self.pilot is None:
            return []
        names = []
        for name, draws in self.pilot.parameters.items():
            arguments = getattr(self.sampling.get(name), "model_extra", {})
            if (arguments.get("mu"), arguments.get("sigma")) == draws.estimate:
                names.append(name)
        return names


class ModelSettings(PopulationSettings):
    """What a declaration states and a scenario may override."""

    response: str | None = None
    """How a prediction becomes a response: a stock response's name, or a Python file."""
    add_ons: tuple[AddOnName, ...] | None = Field(default=None, alias="with")
    """Habits that extend the model, as in `[kernel, forgetting, lapse]`."""
    vary: dict[Name, Annotated[tuple[Name, ...], Field(min_length=2)]] | None = None
    """The conditions in which a parameter has values of its own, as in `{alpha: [stable, volatile]}`."""
    fitting: Priors = Field(default_factory=dict)
    """Each parameter's prior in the analysis. A number fixes it, and a distribution bounds it."""


class Declaration(ModelSettings):
    """A file in models/, or a user's file of the same form."""

    description: str = ""
    learner: str
    """A stock learner's name, or the path of a Python file."""


class ModelUse(ModelSettings):
    """Each entry is a candidate model."""

    use: str
    """A stock model's name, or the path of a declaration (`.yaml`) or a learner (`.py`)."""


class Analysis(Spec):
    """This says how each data set is fitted."""

    method: Literal["mle", "map", "bayes", "pymc"] = "mle"
    """`mle` uses only the bounds of the fitting priors. `map`, `bayes` and `pymc` use their shapes too."""
    evidence: Literal["bic", "aic", "marginal", "loo", "smc"] = "bic"
    """Models are compared by `bic` or `aic`. `bayes` also allows `marginal`, and `pymc` allows `loo` and `smc`."""
    pooling: Literal["none", "hierarchical"] = "none"
    """`hierarchical` estimates each person together with the rest of their study."""
    calibrate: bool | None = None
    """Whether model selection is calibrated, in `fit` and in goals that do not say."""
    test: Test = "hierarchical"
    """How `fit` explores effects. A planned test follows its goal's own `test`."""
    check_fit: bool = True
    """Whether `fit` checks the models against the data, and challenges its claims."""
    draws: Annotated[Whole, Field(ge=20, le=100_000)] = 1000
    """PyMC's draws per chain, or particles per SMC run."""
    tune: Annotated[Whole, Field(ge=20, le=100_000)] = 1000
    """PyMC's tuning steps per chain."""
    chains: Annotated[Whole, Field(ge=2, le=32)] = 4
    """The number of PyMC's chains."""
    target_accept: Annotated[Number, Field(gt=0.5, lt=1)] = 0.9
    """The acceptance rate that PyMC aims for."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.uses_mcmc and self.evidence in ("loo", "smc"):
            remedy = f"Set `method: pymc`, or use {'marginal' if self.method == 'bayes' else 'bic'}."
            raise InputError(f"{self.evidence} needs a posterior from PyMC.", remedy, ["evidence"])
        if self.method != "bayes" and self.evidence == "marginal":
            remedy = f"Set `method: bayes`, or use {'smc' if self.uses_mcmc else 'bic'}."
            raise InputError(f"marginal comes from the fast posterior, not from {self.method}.", remedy, ["evidence"])
        if self.pooling == "hierarchical" and self.evidence == "smc":
            raise InputError("smc gives evidence for people fitted separately.", "Use loo or bic.", ["evidence"])
        return self

    @property
    def uses_mcmc(self) -> bool:
        """Whether PyMC samples the posterior. That is slow, has the settings for chains, and leaves a trace."""
        return self.method == "pymc"

    @property
    def gives_posterior(self) -> bool:
        """Whether a person who is fitted alone gets a whole posterior, and not a point estimate."""
        return self.uses_mcmc or self.method == "bayes"

    @property
    def pools_by_mcmc(self) -> bool:
        """Whether PyMC samples one hierarchical model of everyone."""
        return self.pooling == "hierarchical" and self.uses_mcmc

    @property
    def pools_by_likelihood(self) -> bool:
        """Whether everyone is pooled by the fast fit, which maximises the population's marginal likelihood."""
        return self.pooling == "hierarchical" and not self.uses_mcmc

    @property
    def criterion(self) -> Literal["aic", "bic"]:
        """The information criterion of its point fits."""
        return "aic" if self.evidence == "aic" else "bic"

    def by_faster(self, method: Literal["mle", "map", "bayes"]) -> "Analysis":
        """The nearest analysis by a method that needs no PyMC."""
        if method != "bayes":
            return self.by_point(method)
        evidence = "marginal" if self.evidence in ("loo", "smc") else self.evidence
        return self.model_copy(update={"method": method, "evidence": evidence})

    def by_nearest_point(self) -> "Analysis":
        """The nearest analysis that fits each person alone, by a point estimate. MAP stands in for a posterior."""
        return self.by_point("mle" if self.method == "mle" else "map")

    def by_point(self, method: Literal["mle", "map"]) -> "Analysis":
        """The nearest analysis that needs no posterior."""
        return Analysis(method=method, evidence=self.criterion, calibrate=self.calibrate)
