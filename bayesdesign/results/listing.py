"""The result of list."""

from bayesdesign.records.listing import ListingRecord
from bayesdesign.report.pages import listing
from bayesdesign.results.base import Result


class Listing(Result[ListingRecord]):
    """What comes with bayesdesign."""

    record_class = ListingRecord
    make_page = listing.page
    has_report = False
