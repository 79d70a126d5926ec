"""What all results have in common."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from bayesdesign.errors import InputError, require_known
from bayesdesign.files import disk, folder
from bayesdesign.files.disk import Content
from bayesdesign.files.documents import to_yaml
from bayesdesign.files.spreadsheets import records_to_csv
from bayesdesign.files.written import UNEDITED, WrittenFiles
from bayesdesign.record import Record
from bayesdesign.report import figures, html
from bayesdesign.report.page import Page, Panel
from bayesdesign.report.plots import layout
from bayesdesign.report.plots.style import Axes
from bayesdesign.report.progress import Notes
from bayesdesign.results.header import Header
from bayesdesign.simulation.context import Document

if TYPE_CHECKING:
    import pandas as pd

R = TypeVar("R", bound=Header)
Files = Iterator[tuple[str, Content]]
_READY = {str, int, bool, type(None)}  # most values, which are spared a call


def json_ready(part: Any, without: tuple[str, ...] = ()) -> Any:
    """Plain data in which NaN is None, without some keys at any depth."""
    if isinstance(part, float):
        return part if math.isfinite(part) else None
    if isinstance(part, dict):
        kept = {key: value for key, value in part.items() if key not in without} if without else part
        return {key: value if type(value) in _READY else json_ready(value, without) for key, value in kept.items()}
    if isinstance(part, list | tuple):
        return [item if type(item) in _READY else json_ready(item, without) for item in part]
    return json_ready(part.stored(), without) if isinstance(part, Record) else part


def portable(frame: "pd.DataFrame") -> "pd.DataFrame":
    """With its text as Python's strings. R's reticulate cannot convert the text columns that pandas 3 makes."""
    return frame.astype({name: object for name, dtype in frame.dtypes.items() if dtype == "str"})


class Result(Generic[R]):
    """``document`` is the plain data of results.json, ``result[key]`` reads it, and ``record`` is its typed form."""

    record_class: type[R]
    make_page: ClassVar[Callable[[Any], Page]]
    has_report: ClassVar[bool] = True

    def __init__(self, document: R | Document, inputs: dict[str, bytes] | None = None) -> None:
        self.document: Document = json_ready(document)
        self.inputs = inputs or {}
        self.folder: Path | None = None
        self.unsaved: OSError | None = None

    def __getitem__(self, key: str) -> Any:
        return self.document[key]

    @cached_property
    def record(self) -> R:
        """The result as it is stored, so that a new one and a loaded one read alike."""
        return self.record_class.model_validate(self.document)

    @cached_property
    def page(self) -> Page:
        """The result as it is shown."""
        return type(self).make_page(self.record)

    @property
    def answer(self) -> str:
        """The conclusion in plain words: a line for each finding, with its interval and conditions under it."""
        return self.page.answer_text

    @cached_property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Every table by name. An estimate ``x`` has its interval in the columns x_low and x_high."""
        import pandas as pd

        frames = {table.name: pd.DataFrame(table.records()) for table in self.page.tables}
        return {name: portable(frame.dropna(axis=1, how="all")) for name, frame in frames.items()}

    @property
    def table(self) -> "pd.DataFrame":
        """The main table."""
        return next(iter(self.tables.values()))

    def to_json(self) -> str:
        """The results without the bulky data behind plots and lists."""
        where = {"folder": str(self.folder)} if self.folder else {}
        return json.dumps(json_ready(self.document, ("_samples", "_curves", "_trials")) | where, indent=1)

    def report(self) -> str:
        """The self-contained HTML report."""
        return html.as_report(self.page, figures.draw_all(self.page, Notes().note))

    def __repr__(self) -> str:
        from bayesdesign.report.terminal import as_text

        return as_text(self.page)

    def _repr_html_(self) -> str:
        return html.as_summary(self.page)

    def save(self, out: str | PathLike[str]) -> Path:
        """Write everything into a folder that holds no other run."""
        out, marker = Path(out).expanduser(), folder.FolderMarker(self["identity"], self["made_by"])
        kept = folder.claim(out, marker, {name.split("/")[0] for name, _ in self._own_files()})
        if kept:
            Notes().note(f"The results that another version stored in {out} are kept in {kept}.")
            if self.folder and self.folder.samefile(out):  # bulky parts are read only when they are needed
                self.folder = kept
        self.write(out)
        return out

    def write(self, out: Path, cores: int = 1) -> None:
        """Write into a folder that has been claimed. The numbers go first, and the plots last."""
        written = WrittenFiles(out)
        written.write(folder.RESULTS, json.dumps(self.document))
        for name, content in self._files(cores):
            written.write(name, content)
        if left := written.left:
            names = ", ".join(left[:3]) + (f" and {len(left) - 3} more" if len(left) > 3 else "")
            found = f"Files in {out} that may hold your edits were left as they are: {names}."
            Notes().note(f"{found} This run's versions are in {out / UNEDITED}.")
        self.folder = out

    def _own_files(self) -> Files:
        """The files of this kind of result."""
        return iter(())

    def _files(self, cores: int) -> Files:
        yield from self._own_files()
        yield from self.inputs.items()
        if "scenario" in self.document:
            yield (
                folder.RESOLVED,
                to_yaml(self["scenario"], "The scenario as it was run, with every default written out."),
            )
        for i, table in enumerate(self.page.tables):
            yield f"tables/{table.name}.csv" if i else "results.csv", records_to_csv(table.records())
        if self.page.methods:
            yield from self.page.methods_files.items()
        if self.has_report:
            drawn = figures.draw_all(self.page, Notes().note, cores)
            for name, figure in zip(disk.distinct_file_names(list(drawn)), drawn.values()):
                yield f"figures/{name}.svg", figure.svg
                yield f"figures/{name}.png", figure.png
            yield "report.html", html.as_report(self.page, drawn)


def pick(what: str, name: Any, known: Iterable[Any]) -> Any:
    """The named item, or by default the first."""
    if not (known := list(known)):
        raise InputError(f"this result has no {what}.", "See its tables for what it holds.")
    if name is not None:
        require_known(what, name, known)
    return known[0] if name is None else name


def drawn_on(ax: Axes | None, panel: Panel, size: tuple[float, float] = (5.5, 3.2)) -> Axes:
    """Draw on the given axes, or on new ones."""
    if ax is not None:
        panel(ax)
        layout.fit_on(ax)
        return ax
    from matplotlib import pyplot

    (ax,) = layout.arrange(canvas := pyplot.figure(), [panel], size)
    canvas.set_layout_engine("constrained")  # which follows the user's later changes
    return ax
