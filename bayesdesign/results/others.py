"""The results of compass, simulate, export, check and list."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from bayesdesign.files.exports import FORMATS
from bayesdesign.files.spreadsheets import to_csv
from bayesdesign.report.pages import others
from bayesdesign.report.plots import estimates
from bayesdesign.report.plots.style import Axes
from bayesdesign.results.base import Files, Result, drawn_on, pick
from bayesdesign.results.fit import frame_to_csv

if TYPE_CHECKING:
    import pandas as pd


class CompassPower(Result):
    """The rows of a COMPASS input file."""

    make_page = others.compass

    def _own_files(self) -> Files:
        for i, row in enumerate(self["rows"], 1):
            yield f"tables/row-{i}.csv", to_csv(("repetition", row["statistic"]["name"]), enumerate(row["_samples"], 1))

    def plot_statistic(self, row: int = 1, ax: Axes | None = None) -> Axes:
        """A row's statistic against its cut-off. Rows count from 1."""
        row = pick("row", row, range(1, len(self["rows"]) + 1))
        return drawn_on(ax, partial(estimates.statistic, score=self["rows"][row - 1], name=f"Row {row}"))


class Simulation(Result):
    """A simulated data table, which ``fit`` accepts as it is."""

    make_page, has_report = others.simulation, False

    @cached_property
    def data(self) -> "pd.DataFrame":
        """One row per trial, under the default column names."""
        import pandas as pd

        frame = pd.DataFrame(self["data"])
        return frame.astype(dict.fromkeys(frame.columns.intersection(["choice", "outcome", "response"]), float))

    @property
    def parameters(self) -> "pd.DataFrame":
        """Everyone's true parameters."""
        return self.tables["parameters"]

    def to_csv(self) -> str:
        """The data table as text."""
        return frame_to_csv(self.data)

    def _own_files(self) -> Files:
        yield "data.csv", self.to_csv()

    def plot_responses(self, ax: Axes | None = None) -> Axes:
        """The mean response, or the share who chose option 0, by trial and cue."""
        data = self.data.assign(trial=self.data.groupby("participant").cumcount() + 1)
        choice = "choice" in data
        data["y"] = (data["choice"] == 0).where(data["choice"].notna()).astype(float) if choice else data["response"]
        means = {kind: own.groupby("trial")["y"].mean() for kind, own in data.groupby("stimulus" if choice else "cue")}
        return drawn_on(ax, partial(estimates.mean_responses, means=means, title=self["model"], choice=choice))


class Export(Result):
    """Trial lists for the lab."""

    make_page, has_report = others.export, False

    @property
    def trials(self) -> "pd.DataFrame":
        """Every list, one row per trial."""
        import pandas as pd

        return pd.DataFrame(
            [{"participant": person, **trial} for person, own in self["_trials"].items() for trial in own]
        )

    def _own_files(self) -> Files:
        for name in self["formats"]:
            yield from ((f"{name}/{path}", text) for path, text in FORMATS[name](self["_trials"], self["name"]).items())


class Check(Result):
    """What `check` found."""

    make_page, has_report = others.check, False


class Listing(Result):
    """What comes with bayesdesign."""

    make_page, has_report = others.listing, False
