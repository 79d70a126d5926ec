"""A run's output folder: claimed before the work starts, and holding its checkpoints."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from bayesdesign.errors import InputError
from bayesdesign.files.disk import file_name, write
from bayesdesign.planning.context import Checkpoints

T = TypeVar("T")

FORMAT = 1  # of results.json, run.json and the checkpoints
MARKER, CHECKPOINTS, RESULTS = "run.json", "checkpoints.jsonl", "results.json"
_ALWAYS = (MARKER, CHECKPOINTS, RESULTS, "results.csv", "resolved.yaml", "report.html", "figures", "tables", "inputs")


def identity_of(*parts: Any) -> str:
    """Text that is the same exactly when these plain data are."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def folder_under(parent: Path, name: str, identity: str) -> Path:
    """A folder of its own for each distinct run."""
    return parent / f"{file_name(name)}-{identity[:8]}"


def require_format(document: Any, path: Path) -> None:
    """Refuse a stored file that this version cannot read."""
    found = document.get("format") if isinstance(document, dict) else None
    if found != FORMAT:
        remedy = "Upgrade bayesdesign." if isinstance(found, int) else "Check that bayesdesign wrote it."
        raise InputError(f"its format is {found}, and this version reads {FORMAT}.", remedy, source=str(path))


def claim(folder: Path, identity: str, names: Iterable[str] = ()) -> None:
    """Make the folder this run's, or refuse it. ``names`` are patterns of what the run writes besides the usual."""
    remedy = "Choose another --out, or leave it out to get a new folder under results/."
    try:
        try:
            marker = json.loads((folder / MARKER).read_bytes())
        except (FileNotFoundError, ValueError):
            marker = None
        if isinstance(marker, dict) and "identity" in marker:
            require_format(marker, folder / MARKER)
            if marker["identity"] != identity:
                problem = "it holds a different run: the scenario, seed, a model or the data differ."
                raise InputError(problem, remedy, source=str(folder))
        elif taken := [path.name for name in (*_ALWAYS, *names) for path in folder.glob(name)]:
            raise InputError(f"it already has {taken[0]}, which this run would write.", remedy, source=str(folder))
        write(folder / MARKER, json.dumps({"format": FORMAT, "identity": identity}))
    except OSError as error:
        raise InputError(f"it cannot be written to ({error.strerror}).", remedy, source=str(folder)) from None


class Journal(Checkpoints):
    """One line of JSON per finished step. A line that a crash cut short is ignored."""

    def __init__(self, folder: Path, note: Callable[[str], None]) -> None:
        self.path, self.note, self.warned = folder / CHECKPOINTS, note, False
        self.steps: dict[str, str] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            try:
                self.steps[json.loads(line)["key"]] = line.decode()
            except (ValueError, KeyError, TypeError):
                continue
        if self.steps:
            note(f"Carrying on from {len(self.steps)} finished steps in {folder}.")

    def remember(self, key: str, compute: Callable[[], T]) -> T:
        if key not in self.steps:
            self.steps[key] = json.dumps({"key": key, "value": compute()})
            try:
                with self.path.open("a", encoding="utf-8") as file:
                    file.write(f"\n{self.steps[key]}")
            except OSError as error:
                if not self.warned:
                    self.note(f"Checkpoints cannot be saved ({error.strerror}). The run goes on without them.")
                self.warned = True
        return json.loads(self.steps[key])["value"]
