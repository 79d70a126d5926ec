"""The result of check."""

from bayesdesign.records.check import CheckRecord
from bayesdesign.report.pages import check
from bayesdesign.results.base import Result


class Check(Result[CheckRecord]):
    """What `check` found."""

    record_class = CheckRecord
    make_page = check.page
    has_report = False
