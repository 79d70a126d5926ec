"""YAML to plain data and back, keeping each value's line for error messages."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, nodes
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import YAMLError

from bayesdesign.errors import InputError, Key, shorten
from bayesdesign.files.disk import read_text
from bayesdesign.record import plain
from bayesdesign.spec import limits

_TYPED = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")}
_PLAIN = {f"tag:yaml.org,2002:{name}" for name in ("str", "timestamp", "value", "map", "seq")}
_SYNTAX = "Indent with spaces, close every bracket, and put quotes around text that holds : # [ { or *."


@dataclass
class Places:
    """Where each part of a document came from, by its path of keys."""

    sources: dict[tuple[str, ...], str] = field(default_factory=dict)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give any error from this block the place of its key, or of the nearest key above it."""
        try:
            yield
        except InputError as error:
            at = tuple(map(str, error.at))
            nearest = (self.sources[at[:n]] for n in range(len(at), -1, -1) if at[:n] in self.sources)
            error.source = error.source or next(nearest, "")
            raise


def read_yaml(path: Path) -> tuple[Any, Places]:
    """A file's data, and where each part of it stands."""
    return parse_yaml(read_text(path, limits.YAML_BYTES), str(path))


def parse_yaml(text: str, name: str) -> tuple[Any, Places]:
    """Keys are always text, as are dates."""
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = limits.YAML_DEPTH + 1  # it counts the document itself
    try:
        with warnings.catch_warnings(action="ignore"):  # of an anchor that is defined again, which YAML allows
            roots = [root for root in yaml.compose_all(text) if root.value != "" or root.style]
    except MaxDepthExceededError as error:
        raise _too_large(f"{name}, line {error.problem_mark.line + 1}") from None
    except (YAMLError, AssertionError) as error:
        marks = [mark for key in ("problem_mark", "context_mark") if (mark := getattr(error, key, None))]
        line = marks[0].line + 1 if marks else text.count("\n", 0, getattr(error, "position", 0)) + 1
        since = f", in what starts on line {marks[1].line + 1}" if marks[1:] and marks[1].line + 1 != line else ""
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(f"this is not YAML: {problem}{since}.", _SYNTAX, source=f"{name}, line {line}") from None
    if len(roots) != 1:
        remedy = "Remove the --- between them." if roots else "Start one with `bayesdesign new`."
        raise InputError(f"it holds {len(roots) or 'no'} YAML documents.", remedy, source=name)
    reader = _Reader(name)
    return reader.value(roots[0], ()), reader.places


def parse_setting(text: str) -> tuple[str, Any]:
    """The key and value of ``dotted.key=value``."""
    key, equals, value = text.partition("=")
    if not (key and equals and value.strip()):
        raise InputError(f"--set {shorten(text)} sets nothing.", "Write dotted.key=value, as in simulations=200.")
    return key.strip(), None if value.strip() == "null" else parse_yaml(value, f"--set {key}")[0]


def _too_large(source: str) -> InputError:
    remedy = f"The limits are {limits.YAML_VALUES:,} values, aliases included, and {limits.YAML_DEPTH} levels."
    return InputError("it is too large or too deep.", remedy, source=source)


class _Reader:
    """Writes out aliases as it goes, and stops at the limits."""

    def __init__(self, name: str) -> None:
        self.name, self.places, self.size = name, Places({(): name}), 0
        self.constructor = YAML(typ="safe", pure=True).constructor

    def place(self, node: nodes.Node) -> str:
        return f"{self.name}, line {node.start_mark.line + 1}"

    def value(self, node: nodes.Node, at: tuple[Key, ...], depth: int = 0) -> Any:
        self.size += 1 + len(node.value) // 100
        if self.size > limits.YAML_VALUES or depth > limits.YAML_DEPTH:
            raise _too_large(self.place(node))
        self.places.sources.setdefault(tuple(map(str, at)), self.place(node))
        if node.tag in _TYPED:
            try:
                return self.constructor.construct_object(node)
            except (YAMLError, ValueError, KeyError, IndexError):
                problem = f"{shorten(node.value)} cannot be read."
                raise InputError(problem, "Correct it.", at, self.place(node)) from None
        if node.tag not in _PLAIN:
            raise InputError(f"the tag {node.tag} is not allowed.", "Remove it, or add quotes.", at, self.place(node))
        if isinstance(node, nodes.SequenceNode):
            return [self.value(item, (*at, i), depth + 1) for i, item in enumerate(node.value)]
        return self.mapping(node, at, depth) if isinstance(node, nodes.MappingNode) else node.value

    def mapping(self, node: nodes.MappingNode, at: tuple[Key, ...], depth: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key, item in node.value:
            if not isinstance(key, nodes.ScalarNode):
                raise InputError("a list or mapping is used as a key.", _SYNTAX, at, self.place(key))
            if (name := key.value.strip()) in lines:
                problem = f"the key {shorten(name)} is given twice, first on line {lines[name]}."
                raise InputError(problem, "Remove or rename one.", at, self.place(key))
            lines[name] = key.start_mark.line + 1
            self.size += 1 + len(name) // 100
            if key.tag == "tag:yaml.org,2002:merge":
                for part in item.value if isinstance(item, nodes.SequenceNode) else [item]:
                    if not isinstance(part, nodes.MappingNode):
                        raise InputError("<< merges only mappings.", "Give it an alias of one.", at, self.place(key))
                    found |= {k: value for k, value in self.value(part, at, depth + 1).items() if k not in found}
            else:
                self.places.sources[(*map(str, at), name)] = self.place(key)
                found[name] = self.value(item, (*at, name), depth + 1)
        return found


def to_yaml(document: Any, comment: str = "") -> str:
    """Plain data as YAML, with the innermost collections on one line."""
    yaml, stream = YAML(), io.StringIO()
    yaml.default_flow_style, yaml.width = None, 120
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(plain(document), stream)  # a copy, in which no part comes twice and so gets an alias
    return "".join(f"# {line}\n" for line in comment.splitlines()) + stream.getvalue()


def on_one_line(document: Any) -> str:
    """Plain data as YAML that a message can offer for pasting."""
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = True, 10_000
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(document, stream)
    return stream.getvalue().strip()
