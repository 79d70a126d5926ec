"""Write keys.md from the settings classes and their docstrings: python docs/keys.py"""

import json
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from bayesdesign.designs.design import STOCK_TASKS, Design
from bayesdesign.goals.base.effect_goal import EffectGoal, Scalable
from bayesdesign.goals.base.groups import InGroups
from bayesdesign.scenario.goals import GOALS
from bayesdesign.scenario.scenario import Scenario, Search, Sweep, Truth
from bayesdesign.scenario.solve import Solve
from bayesdesign.spec.base import Spec
from bayesdesign.spec.contrasts import Chosen, Contrast
from bayesdesign.spec.data import Codes, Columns, Data, Gather, Groups, Lookup
from bayesdesign.spec.designs import Limits, Measurement, Stage
from bayesdesign.spec.models import Analysis, ModelUse
from bayesdesign.spec.study import Group, Study, TrueEffect
from bayesdesign.tasks._bandit_settings import BanditStage

OPENING = """<!-- Written by docs/keys.py -->
# All keys of a scenario"""
Row = tuple[str, str, str]  # a key, its default and its meaning


def one_line(text: str | None) -> str:
    """A docstring without its line breaks."""
    return " ".join((text or "").split())


def default(field: FieldInfo) -> str:
    """As a scenario would write it. It is empty where leaving the key out sets nothing."""
    value: Any = field.default
    if field.is_required():
        return "required"
    if isinstance(value, str):
        return f"`{value}`" if value else ""
    if isinstance(value, tuple) and value and not isinstance(value[0], Spec):
        return json.dumps(value)
    if isinstance(value, float):
        return f"{value:g}"
    return json.dumps(value) if isinstance(value, int) else ""


def rows(*kinds: type[Spec]) -> list[Row]:
    """The keys of these classes, with the required ones first. A goal's type is its heading."""
    fields = {field.alias or name: field for kind in kinds for name, field in kind.model_fields.items()}
    found = [
        (f"`{key}`", default(field), one_line(field.description)) for key, field in fields.items() if key != "type"
    ]
    return sorted(found, key=lambda row: row[1] != "required")


def table(keys: list[Row]) -> str:
    """It has a column of defaults only if a key has one."""
    cells = [["Key", "Default", "Meaning"], *([cell.replace("|", r"\|") for cell in row] for row in keys)]
    if not any(value for _, value, _ in keys):
        cells = [[key, meaning] for key, _, meaning in cells]
    header, *lines = ["| " + " | ".join(row) + " |" for row in cells]
    return "\n".join([header, "|---" * len(cells[0]) + "|", *lines])


def section(heading: str, about: str | None, keys: list[Row], shown: set[Row]) -> str:
    """A heading and its table. A key that is ``shown`` already, or has no docstring, is only named."""
    repeated = [row[0] for row in keys if row in shown]
    plain = [key for key, _, meaning in keys if not meaning]
    new = [row for row in keys if row[0] not in repeated + plain]
    shown.update(new)
    parts = [heading, one_line(about), table(new) if new else ""]
    if repeated:
        parts.append(f"As above: {', '.join(repeated)}.")
    if plain:
        parts.append(f"It also takes {', '.join(plain)}.")
    return "\n\n".join(filter(None, parts))


def task_section(name: str) -> str:
    """A stock task's keys, and the ranges that a search gives them."""
    task = STOCK_TASKS[name]
    parts = [section(f"### `{name}`", None, rows(task.settings), set())]
    if name == "bandit":
        parts.append(section("#### `bandit.stages`", BanditStage.__doc__, rows(BanditStage), set(rows(Stage))))
    ranges = ", ".join(f"`{key}` {low:g}-{high:g}" for key, (low, high) in task.ranges({}).items() if low < high)
    return "\n\n".join([*parts, f"`free` spans {ranges}."])


def page() -> str:
    """The text of keys.md."""
    shown: set[Row] = set()

    def of(heading: str, kind: type[Spec], introduced: bool = False) -> str:
        return section(heading, kind.__doc__ if introduced else None, rows(kind), shown)

    goals = "Each goal has a `type`, and several types share these keys."
    parts = [
        section(OPENING, "[Scenarios](scenarios.md) explains the file.", rows(Scenario), set()),
        of("## `models`", ModelUse),
        of("## `analysis`", Analysis),
        of("## `measurement`", Measurement),
        of("## `study`", Study),
        of("### `study.groups`", Group),
        of("### `study.effects`", TrueEffect, introduced=True),
        section("## `goals`", goals, rows(EffectGoal, InGroups, Scalable), shown),
        of("### Contrasts", Contrast),
        of("#### Trials of a contrast", Chosen, introduced=True),
        *(of(f"### `{name}`", goal) for name, goal in GOALS.items()),
        of("## `designs`", Design),
        of("### `stages`", Stage),
        of("### `limits`", Limits, introduced=True),
        *(task_section(name) for name in STOCK_TASKS),
        of("## `solve`", Solve),
        of("## `search`", Search),
        of("## `sweep`", Sweep),
        of("## `robustness`", Truth, introduced=True),
        of("## `data`", Data),
        of("### `data.columns`", Columns, introduced=True),
        of("### `data.codes`", Codes, introduced=True),
        of("### `data.gather`", Gather, introduced=True),
        of("### `data.groups`", Groups, introduced=True),
        of("### `data.lookup`", Lookup, introduced=True),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8", newline="\n")
