"""A result as it is shown, whether in a terminal, a browser or a notebook."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bayesdesign.report.methods.sources import references
from bayesdesign.report.numbers import flattened, shown

WIDE = 7  # columns
INDENT = 2  # spaces before a detail
Row = dict[str, Any]
Panel = Callable[[Any], object]


def columns(record: object, *names: str) -> Row:
    """Fields of a record, as cells under their own names."""
    return {name: getattr(record, name) for name in names}


class Detail(str):
    """A line of an answer that is set under the finding before it: its interval, a condition or an explanation."""

    __slots__ = ()


@dataclass(frozen=True)
class Table:
    """A cell is text, a number, or an estimate with its interval. The terminal shows only the ``brief`` tables.

    The ``unshown`` columns say nothing about this result, and are only in its files. A table that would repeat
    another is ``files_only``. One of ``prose`` is for pasting into a manuscript, so it is always shown whole.
    """

    name: str
    caption: str
    rows: Sequence[Row]
    brief: bool = False
    unshown: Sequence[str] = ()
    files_only: bool = False
    prose: bool = False

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        keys = dict.fromkeys(key for row in self.rows for key in row if key not in self.unshown)
        texts = {key: [shown(row.get(key)) for row in self.rows] for key in keys}
        return {key: cells for key, cells in texts.items() if any(cells)}

    @cached_property
    def header(self) -> list[str]:
        """The columns that are shown. In a wide table, those that never change move to the title."""
        varying = [key for key, cells in self._columns.items() if len(set(cells)) > 1]
        return varying if len(self._columns) > WIDE and len(varying) > 1 and not self.prose else list(self._columns)

    @property
    def title(self) -> str:
        """The caption, and what all rows have in common."""
        common = [f"{key} {cells[0]}" for key, cells in self._columns.items() if key not in self.header]
        return self.caption + (f" In every row: {', '.join(common)}." if common else "")

    def cells(self, most: int) -> list[tuple[str, ...]]:
        """The first rows, as text."""
        return list(zip(*(self._columns[key][:most] for key in self.header)))

    def records(self) -> list[Row]:
        """The rows with every estimate spread over three numeric columns."""
        return [flattened(row) for row in self.rows]


@dataclass(frozen=True)
class Figure:
    """Panels that each draw on one set of axes. ``size`` is one panel's in inches, which grows to fit its text."""

    name: str
    caption: str
    panels: Sequence[Panel]
    size: tuple[float, float] = (4.6, 3.0)
    columns: int = 1
    shared: bool = False  # only the outer panels have tick labels


@dataclass(frozen=True)
class Section:
    """A heading with its tables and figures."""

    title: str
    items: Sequence[Table | Figure]
    text: str = ""

    @property
    def shown(self) -> list[Table | Figure]:
        """The items that have something to show on the page."""
        return [
            item
            for item in self.items
            if (item.rows and not item.files_only if isinstance(item, Table) else item.panels)
        ]


@dataclass(frozen=True)
class Page:
    """``answer``, ``notes`` and the ``reading`` of data files are sentences, and the methods paragraphs.

    The answer is a list of findings, each followed by any of its ``Detail`` lines.
    """

    title: str
    answer: list[str]
    sections: list[Section]
    notes: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    command: str = ""
    reading: list[str] = field(default_factory=list)
    supplement: list[str] = field(default_factory=list)  # the full methods, where ``methods`` is a summary

    @property
    def answer_text(self) -> str:
        """The answer with a line for each finding, and its details indented under it."""
        return "\n".join(" " * INDENT + line if isinstance(line, Detail) else line for line in self.answer)

    @property
    def references(self) -> list[str]:
        """The works that the full methods cite."""
        return references(self.supplement or self.methods)

    @property
    def methods_files(self) -> dict[str, str]:
        """File name -> text, with each paragraph on one line so that it pastes into a word processor."""
        cited = ["References", *self.references] if self.references else []
        files = {"methods.txt": [*self.methods, *cited]}
        if self.supplement:
            files = {"methods.txt": self.methods, "supplement.txt": [*self.supplement, *cited]}
        return {name: "\n\n".join(paragraphs) + "\n" for name, paragraphs in files.items()}

    @property
    def tables(self) -> list[Table]:
        """Those that have rows."""
        return [item for section in self.sections for item in section.items if isinstance(item, Table) and item.rows]

    @property
    def figures(self) -> list[Figure]:
        """Those that have panels."""
        return [item for section in self.sections for item in section.items if isinstance(item, Figure) and item.panels]
