"""Rewrite a scenario of an earlier format in the present one, so that it keeps its meaning."""

from collections.abc import Mapping
from typing import Any


def migrated(document: Any) -> Any:
    """The document in format 2. Whatever is malformed is left for validation to name."""
    if not isinstance(document, Mapping) or document.get("format") not in (1, "1"):
        return document
    changed = {"scale": "as_written", **document, "format": 2}
    changed["analysis"] = _uncalibrated(document.get("analysis", {}))
    if isinstance(goals := document.get("goals"), Mapping):
        changed["goals"] = {name: _uncalibrated(goal) if _selects(goal) else goal for name, goal in goals.items()}
    return changed


def _selects(goal: Any) -> bool:
    return isinstance(goal, Mapping) and goal.get("type") == "model_selection"


def _uncalibrated(part: Any) -> Any:
    return {"calibrate": False, **part} if isinstance(part, Mapping) else part
