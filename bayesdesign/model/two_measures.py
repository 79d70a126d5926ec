"""A response with ratings beside it, as in ``scr+rating``. One prediction drives both, and their noise is unrelated."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bayesdesign.errors import InputError
from bayesdesign.model.functions import Function, Parameters
from bayesdesign.model.response import OPTIONAL_ARGUMENTS, Response
from bayesdesign.model.trials import RATING

SUFFIX = f"+{RATING}"
DESCRIPTION = (
    "Ratings were a second measure of the same prediction. They were normally distributed around a linear function of "
    "it (rating_intercept and rating_slope), with the standard deviation rating_sd and noise of their own, and were "
    "censored at the ends of the scale, which counted as 0 and 1."
)


def _prefixed(by_parameter: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{RATING}_{name}": value for name, value in by_parameter.items()}


def with_ratings(first: Response, rating: Response) -> Response:
    """One response that has the parameters of both, and the ratings as a further column."""
    if first.choices or first.columns:
        remedy = f"Add them to a conditioning response that measures one thing, as in scr{SUFFIX}."
        raise InputError(f"ratings cannot be added to the response {first.name}.", remedy)

    def own(p: Parameters) -> Parameters:
        return Parameters({name: getattr(p, f"{RATING}_{name}") for name in rating.domains})

    def sample(p: Parameters, prediction: Any, noise: Any, **optional: Any) -> tuple[Any, Any]:
        return first.sample(p, prediction, noise, **optional), rating.sample(own(p), prediction, noise)

    def log_probability(p: Parameters, prediction: Any, rated: Any) -> Any:
        return rating.log_probability(own(p), prediction, rated)

    return replace(
        first,
        name=first.name + SUFFIX,
        description=f"{first.description} {DESCRIPTION}".strip(),
        domains=first.domains | _prefixed(rating.domains),
        sampling=first.sampling | _prefixed(rating.sampling),
        fitting=first.fitting | _prefixed(rating.fitting),
        noise=first.noise | _prefixed(rating.noise),
        columns=(RATING,),
        fast_path=None,
        sample=Function(sample, OPTIONAL_ARGUMENTS),
        score_rating=Function(log_probability, ()),
        parts=(first, rating),
    )
