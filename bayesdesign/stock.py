"""The stock responses, found in their folder."""

from bayesdesign import responses
from bayesdesign.model.discovery import modules_in
from bayesdesign.model.response import Response

STOCK_RESPONSES = {name: Response.of(module, name) for name, module in modules_in(responses).items()}
