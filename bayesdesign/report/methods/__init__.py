"""The methods paragraphs: what a run did, in whole sentences that can go into a preregistration."""

from bayesdesign.report.methods.data import fitting
from bayesdesign.report.methods.plans import compass, planning
from bayesdesign.report.methods.sources import references

__all__ = ["compass", "fitting", "planning", "references"]
