"""The methods paragraphs: what a run did, in whole sentences that can go into a preregistration."""

from bayesdesign.planning.context import Document
from bayesdesign.report.methods import inference
from bayesdesign.report.methods.data import fitting
from bayesdesign.report.methods.inference import group_rule
from bayesdesign.report.methods.plans import compass, planning
from bayesdesign.report.methods.priors import Wording
from bayesdesign.report.methods.sources import references, software

__all__ = ["compass", "fitting", "group_rule", "planning", "references", "software"]


def analysis(scenario: Document) -> str:
    """How each data set is fitted."""
    words = {name: Wording.of(entry, {}) for name, entry in scenario["models"].items()}
    return " ".join(inference.estimation(scenario["analysis"], words))
