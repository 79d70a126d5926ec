"""The scenario's JSON Schema, for completion in editors."""

import copy
from typing import Any

from bayesdesign.scenario.scenario import Scenario

_RANGE = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
_FREE = [{"const": "free"}, {"type": "object", "properties": {"free": _RANGE}, "required": ["free"]}]
_DESIGN_PARTS = ("Design", "Stage", "Reversal")


def json_schema() -> dict[str, Any]:
    """Pydantic's schema, plus the search's design, in which numbers may be free."""
    schema = Scenario.model_json_schema()
    parts = schema["$defs"]
    parts |= {f"Free{name}": _freed(copy.deepcopy(parts[name])) for name in _DESIGN_PARTS}
    about = parts["Search"]["properties"]["design"]["description"]
    parts["Search"]["properties"]["design"] = {"$ref": "#/$defs/FreeDesign", "description": about}
    parts["Marker"]["properties"]["values"]["items"] = {"type": ["string", "number", "boolean", "null"]}
    lists = [*parts["Missing"]["properties"].values(), parts["Data"]["properties"]["missing"]["anyOf"][0]]
    for codes in lists:
        codes["items"] = {"type": ["string", "number"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _freed(part: Any) -> Any:
    if isinstance(part, list):
        return [_freed(item) for item in part]
    if not isinstance(part, dict):
        return part
    if (name := str(part.get("$ref")).rpartition("/")[2]) in _DESIGN_PARTS:
        return part | {"$ref": f"#/$defs/Free{name}"}
    if part.get("type") in ("number", "integer"):
        return {"anyOf": [part, *_FREE]}
    return {key: _freed(value) for key, value in part.items()}
