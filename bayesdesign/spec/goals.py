"""The goals that a design is scored on."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bayesdesign.errors import InputError
from bayesdesign.spec.base import Correlation, Level, Name, People, Probability, Spec
from bayesdesign.spec.designs import require_sum_of_one
from bayesdesign.spec.models import Priors

Alternative = Literal["two-sided", "greater", "less"]
Sample = Annotated[People, Field(ge=3)]


class ModelSelection(Spec):
    """How often the analysis picks the model that made the data."""

    type: Literal["model_selection"]
    models: Annotated[tuple[Name, ...], Field(min_length=2)] | None = None
    """The candidates. By default, all models."""
    participants: People | None = None
    """Select one model for a group of this size, and not one per person."""
    population: dict[Name, Probability] | None = None
    """Model -> its share of the population. By default each study's people all follow one model."""
    rule: Literal["random_effects", "fixed_effects"] = "random_effects"
    threshold: Annotated[Level, Field(ge=0.5)] = 0.95
    """A group's winner needs a probability above this."""
    calibrate: bool | None = None
    """Learn by simulation what the evidence means on this design. By default, for a group and not for one person."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.population is not None:
            require_sum_of_one(self.population, "population")
        if self.models and len(set(self.models)) < len(self.models):
            raise InputError("a model is listed twice.", "Name each candidate once.", ["models"])
        return self


class OneModel(Spec):
    """A goal about one model's parameters."""

    model: Name | None = None
    """The model that makes the data. It may be left out if there is only one."""
    fit_with: Name | None = None
    """The model that is fitted, if it is another."""
    sampling: Priors = Field(default_factory=dict)
    """Changes to the model's sampling prior, for this goal alone."""


class OneQuantity(OneModel):
    """A goal about one parameter, or a contrast of several."""

    parameter: Name
    """A parameter of the fitted model, or arithmetic such as alpha_pos - alpha_neg."""
    truth: Name | None = None
    """Its true value in the terms of the model that makes the data, if that is written differently."""


class EstimationError(OneQuantity):
    """How far one person's estimate lies from the truth."""

    type: Literal["estimation_error"]
    loss: Literal["absolute", "squared", "signed"] = "absolute"
    """signed gives the bias."""


class InternalCorrelation(OneQuantity):
    """How often true and estimated values correlate at least as highly as the threshold."""

    type: Literal["internal_correlation"]
    participants: Sample
    threshold: Correlation


class ExternalCorrelation(OneQuantity):
    """How often the estimates correlate significantly with an outside measure."""

    type: Literal["external_correlation"]
    participants: Sample
    correlation: Correlation
    """The outside measure's correlation with the true values."""
    level: Level = 0.05
    alternative: Alternative = "two-sided"


class Group(Spec):
    """One group, or one condition of a paired study."""

    participants: Annotated[People, Field(ge=2)]
    sampling: Priors = Field(default_factory=dict)


class Pairing(Spec):
    """The same people take part in both conditions."""

    correlation: Correlation
    """How each parameter correlates between the conditions, on the normal scale."""


class GroupDifference(OneQuantity):
    """How often two groups' estimates differ significantly."""

    type: Literal["group_difference"]
    groups: Annotated[dict[Name, Group], Field(min_length=2, max_length=2)]
    paired: Pairing | None = None
    level: Level = 0.05
    alternative: Alternative = "two-sided"
    """greater means that the first group's mean is the larger."""

    @model_validator(mode="after")
    def _same_people(self) -> Self:
        sizes = [group.participants for group in self.groups.values()]
        if self.paired and sizes[0] != sizes[1]:
            problem = f"paired conditions have {sizes[0]} and {sizes[1]} participants."
            raise InputError(problem, "Give both the same number, since they are the same people.", ["groups"])
        return self


class Custom(OneModel):
    """The mean of the user's own function of one study's true and estimated values."""

    type: Literal["custom"]
    function: str
    """file.py:name, or in Python the function itself."""
    participants: People = 1
    better: Literal["higher", "lower"] = "higher"


Goal = Annotated[
    ModelSelection | EstimationError | InternalCorrelation | ExternalCorrelation | GroupDifference | Custom,
    Field(discriminator="type"),
]
