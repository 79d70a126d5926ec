"""Whatever happens to Numba's cache, it costs only the time to compile again."""

import runpy
import shutil
import sys
import types
from pathlib import Path

import pytest

from tests.helpers import save

SOURCE = """\
from bayesdesign.jit import compiled

@compiled
def double(x):
    return 2 * x
"""


@pytest.fixture
def afresh(monkeypatch):
    """Gives the function as a new process would have it, with the cache in this test's folder."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(Path("cache").resolve()))
    monkeypatch.setitem(sys.modules, "doubling", types.ModuleType("doubling"))
    path = Path(save("doubling.py", SOURCE)).resolve()
    return lambda: runpy.run_path(str(path), run_name="doubling")["double"]


def is_from_the_cache(function):
    assert function(21) == 42
    return bool(function.stats.cache_hits)


@pytest.mark.parametrize(
    "damage",
    [lambda content: b"", lambda content: content[:-50], lambda content: content[:500] + bytes(200) + content[700:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_compiled_again_and_mended(afresh, damage):
    assert not is_from_the_cache(afresh())
    for path in Path("cache").rglob("*.*"):
        if path.is_file():
            path.write_bytes(damage(path.read_bytes()))
    assert not is_from_the_cache(afresh())
    assert is_from_the_cache(afresh())


def test_a_folder_that_can_no_longer_be_written_is_done_without(afresh):
    function = afresh()
    shutil.rmtree("cache")
    save("cache", "a file is in the way")
    assert not is_from_the_cache(function)


def test_other_types_and_changed_source_get_their_own_code(afresh):
    assert afresh()(21) == 42 and afresh()(0.25) == 0.5
    save("doubling.py", SOURCE.replace("2 * x", "20 * x"))
    assert afresh()(21) == 420


def test_a_change_in_an_imported_compiled_function_is_noticed(afresh, monkeypatch):
    calling = SOURCE.replace("2 * x", "double(x) + 1").replace("def double", "def odd")
    path = str(Path(save("odd.py", calling)).resolve())
    monkeypatch.setitem(sys.modules, "odd", types.ModuleType("odd"))
    assert runpy.run_path(path, {"double": afresh()}, "odd")["odd"](21) == 43
    save("doubling.py", SOURCE.replace("2 * x", "20 * x"))
    assert runpy.run_path(path, {"double": afresh()}, "odd")["odd"](21) == 421
