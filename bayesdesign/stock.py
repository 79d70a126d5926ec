"""The stock responses, found in their folder."""

from bayesdesign import responses
from bayesdesign.model import two_measures
from bayesdesign.model.discovery import modules_in
from bayesdesign.model.response import Response

STOCK_RESPONSES = {name: Response.of(module, name) for name, module in modules_in(responses).items()}


def stock_response(name: str) -> Response | None:
    """The response of this name, with or without ratings beside it, if it needs no file of a user's."""
    first = STOCK_RESPONSES.get(name.removesuffix(two_measures.SUFFIX))
    if first is None or first.name == name:
        return first
    return two_measures.with_ratings(first, STOCK_RESPONSES["rating"])
