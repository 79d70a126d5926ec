"""The scenario's JSON Schema, for completion in editors."""

import copy
import json
import re
from typing import Any

from bayesdesign.scenario.scenario import Scenario

_RANGE = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
_FREE = [{"const": "free"}, {"type": "object", "properties": {"free": _RANGE}, "required": ["free"]}]


def json_schema() -> dict[str, Any]:
    """Pydantic's schema, plus the search's design, in which numbers may be free."""
    schema = Scenario.model_json_schema()
    parts = schema["$defs"]
    parts |= {f"Free{name}": _freed(copy.deepcopy(parts[name])) for name in _parts_of("Design", parts)}
    about = parts["Search"]["properties"]["design"]["description"]
    parts["Search"]["properties"]["design"] = {"$ref": "#/$defs/FreeDesign", "description": about}
    parts["Marker"]["properties"]["values"]["items"] = {"type": ["string", "number", "boolean", "null"]}
    lists = [*parts["Missing"]["properties"].values(), parts["Data"]["properties"]["missing"]["anyOf"][0]]
    for codes in lists:
        codes["items"] = {"type": ["string", "number"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _parts_of(name: str, parts: dict[str, Any]) -> list[str]:
    """A definition, and all that it refers to."""
    inner = re.findall(r"#/\$defs/(\w+)", json.dumps(parts[name]))
    return list(dict.fromkeys([name, *(part for each in inner for part in _parts_of(each, parts))]))


def _freed(part: Any) -> Any:
    if isinstance(part, list):
        return [_freed(item) for item in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        return part | {"$ref": part["$ref"].replace("#/$defs/", "#/$defs/Free")}
    if part.get("type") in ("number", "integer"):
        return {"anyOf": [part, *_FREE]}
    return {key: _freed(value) for key, value in part.items()}
