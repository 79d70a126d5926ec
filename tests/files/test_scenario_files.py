"""A scenario is checked before any work starts, and a fault gets its line and its remedy."""

import json
import re
from typing import Annotated

import jsonschema
import pytest
from pydantic import Field
from ruamel.yaml import YAML

import bayesdesign as bd
from bayesdesign.api.plan import Plan
from bayesdesign.api.starting import TEMPLATES
from bayesdesign.files.scenarios import bundled_scenarios, read_scenario
from bayesdesign.spec.base import Count, Name, Number, Spec, validate
from tests.helpers import ROOT, save, setup_of

GOOD = """\
title: Café
models:
  rw:
    use: rw
    sampling:
      alpha: {dist: Normal, mu: 0.3, sigma: 0.1}
simulations: 20
goals:
  error: {type: estimation_error, parameter: alpha}
designs:
  d:
    cues: [A, B]
    stages:
      - trials: 20
        p_cs: {A: 0.5, B: 0.5}
        p_us: {A: 1, B: 0}
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("simulations:", "simulatoins:", 7, "Did you mean 'simulations'"),
        ("simulations: 20", "simulations: 20\nsimulations: 30", 8, "twice, first on line 7"),
        ("simulations: 20", "simulations: 0", 7, "greater than or equal to 1"),
        ("simulations: 20", "simulations: 1000000000", 7, "1000000"),
        ("simulations: 20", "format: 4", 7, "It should be 1, 2 or 3"),
        ("use: rw", "use: rww", 4, "Did you mean 'rw'"),
        ("      alpha:", "      alpah:", 6, "Did you mean 'alpha'"),
        ("sigma: 0.1", "sigma: -1", 6, "above 0"),
        ("mu: 0.3", "mu: 30", 6, "impossible values"),
        ("mu: 0.3", "mu: .nan", 6, "finite"),
        ("Normal", "Gauss", 6, "unknown distribution"),
        ("parameter: alpha", "parameter: beta", 9, "unknown parameter"),
        ("type: estimation_error", "type: error", 9, "unknown type"),
        ("B: 0.5", "B: 0.4", 15, "sum to 0.9"),
        ("B: 0.5", "C: 0.5", 15, "unknown cue"),
        ("A: 1, B: 0}", "A: 1}", 16, "has no P"),
        ("A: 1,", "A: 1.5,", 16, "less than or equal to 1"),
        ("trials: 20", "trials: 2000000", 14, "20000"),
        ("trials: 20", "trials: true", 14, "not a number"),
        ("    use: rw", "\tuse: rw", 4, "Indent with spaces"),
        ("use: rw", "use: !!python/name:os.system", 4, "tag"),
    ],
)
def test_a_fault_gets_its_line_and_remedy(old, new, line, words, tmp_path):
    with pytest.raises(bd.InputError, match=rf"s\.yaml, line {line}: .*{re.escape(words)}"):
        bd.run(save("s.yaml", GOOD.replace(old, new)), out="out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "text",
    [
        GOOD.replace("\n", "\r\n").encode("utf-8-sig"),
        GOOD.encode("utf-16"),
        f"---\n{GOOD}...\n",
        GOOD.replace("0.1}", "1e-1}").replace("20\n", "20  # a comment\n\n"),
        GOOD.replace("{A: 1, B: 0}", "{<<: *even, A: 1, B: 0}").replace("p_cs:", "p_cs: &even"),
    ],
)
def test_a_file_as_editors_save_it_is_the_same_scenario(text):
    assert setup_of(save("a.yaml", text)).scenario == setup_of(save("b.yaml", GOOD)).scenario


@pytest.mark.parametrize(
    "text",
    [
        "a: &a [x, x, x, x, x, x, x, x, x]\n"
        + "".join(f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefghij", "bcdefghijk")),
        "a: " + "[" * 100_000,
        "a: &a [*a]",
        "a0: &a0 []\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(200)),
        "#" * 600_000,
        "a: &a {<<: *a}",
        "a: &a {}\n" + "".join(f"{b}: &{b} {{<<: [{f'*{a}, ' * 9}]}}\n" for a, b in zip("abcdefghij", "bcdefghijk")),
    ],
    ids=["aliases", "nesting", "loop", "nested aliases", "size", "merged loop", "merges"],
)
def test_yaml_past_the_limits_is_refused(text):
    with pytest.raises(bd.InputError, match="limit"):
        bd.check(save("s.yaml", text))


def test_nesting_is_refused_where_it_passes_the_limit():
    with pytest.raises(bd.InputError, match=r"line 2.*too deep"):
        bd.check(save("s.yaml", "seed: 1\na: " + "[" * 30))


def test_a_fault_in_a_set_value_is_blamed_on_it():
    with pytest.raises(bd.InputError, match=r"^--set designs\.d\.stages\.0\.trials"):
        bd.evaluate(save("s.yaml", GOOD), set={"designs.d.stages.0.trials": -1})


def test_a_fault_in_a_declaration_is_blamed_on_its_file():
    save("mine.yaml", "learner: rw\nsampling:\n  alpha: 7\n")
    with pytest.raises(bd.InputError, match=r"mine\.yaml, line 3: .*impossible"):
        bd.check(save("s.yaml", GOOD.replace("use: rw", "use: mine.yaml")))


@pytest.fixture(scope="module")
def validator():
    """Checking the schema itself takes far longer than checking a scenario against it."""
    schema = bd.schema()
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


@pytest.mark.parametrize("name", [*bundled_scenarios(), *TEMPLATES])
def test_bundled_scenarios_and_templates_are_valid_and_match_the_schema(name, validator):
    path = bd.new(name)[0] if name in TEMPLATES else bundled_scenarios()[name]
    validator.validate(json.loads(json.dumps(YAML(typ="safe").load(path))))
    Plan.of(setup_of(path)).require_runnable()


def test_the_published_schema_is_current_and_catches_an_unknown_key():
    published = json.loads((ROOT / "docs/scenario.schema.json").read_text())
    assert {name: set(part["properties"]) for name, part in published["$defs"].items()} == {
        name: set(part["properties"]) for name, part in bd.schema()["$defs"].items()
    }
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"models": {"rw": {"use": "rw"}}, "simulatoins": 1}, published)


def test_new_overwrites_nothing():
    save("my_model.py", "mine")
    with pytest.raises(bd.InputError, match="exists already"):
        bd.new("own_model")
    assert [path.name for path in bd.new("own_model", "other")] == [
        "own_model.yaml",
        "my_model.py",
        "scenario.schema.json",
    ]


def test_format_1_is_migrated_and_keeps_its_analysis():
    goals = {"old": {"type": "model_selection"}, "stated": {"type": "model_selection", "calibrate": True}}
    written = {"models": {"rw": {"use": "rw"}, "krw": {"use": "krw"}}, "goals": goals}
    old, new = (read_scenario(written | part).scenario for part in ({"format": 1}, {}))
    assert (old.format, old.analysis.calibrate, old.scale) == (3, False, "as_written")
    assert (new.format, new.analysis.calibrate, new.scale) == (3, None, "auto")
    assert [goal.calibrate for goal in (*old.goals.values(), *new.goals.values())] == [False, True, None, True]
    assert read_scenario(old.document()).scenario == old


class Settings(Spec):
    pair: tuple[Number, Number] = (0, 1)
    groups: Annotated[dict[str, Number], Field(min_length=1, max_length=2)] | None = None
    count: Count = 1
    name: Name = "a"
    flag: bool = True


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ({"groups": {"a": 1, "b": 2, "c": 3}}, "Give at most 2 keys."),
        ({"groups": {}}, "Give at least 1 key."),
        ({"groups": [1]}, "Write `key: value` pairs."),
        ({"pair": [1, 2, 3]}, "Give at most 2 items."),
        ({"pair": [1]}, "Add item 2 of the list."),
        ({"pair": 1}, "Write a list, such as [a, b]."),
        ({"pair": [1, "x"]}, "Write a number."),
        ({"count": 1.5}, "Write a whole number."),
        ({"count": -1}, "It should be greater than or equal to 0."),
        ({"name": " "}, "Write at least one character."),
        ({"name": "a" * 201}, "Keep it to 200 characters."),
        ({"name": ["a"]}, "Write one piece of text."),
        ({"flag": "perhaps"}, "Write true or false."),
    ],
)
def test_a_wrong_value_is_explained_without_pythons_types(given, remedy):
    with pytest.raises(bd.InputError) as caught:
        validate(Settings, given)
    assert caught.value.remedy == remedy and caught.value.at[0] in given
