"""Machine code gives NumPy's numbers, however it is laid out and wherever it comes from."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from bayesdesign import code_cache
from bayesdesign.designs.task_schedule import rule_of
from bayesdesign.engine import machine
from bayesdesign.engine.alike import together
from bayesdesign.engine.compiled import compile_model
from bayesdesign.engine.fields import field, variable
from bayesdesign.engine.kernel import Kernel
from bayesdesign.engine.lanes import LANES
from bayesdesign.engine.llvm import Loop, Switch
from bayesdesign.engine.objective import objective
from bayesdesign.engine.symbols import Node
from bayesdesign.engine.traced import Traced, value_of
from bayesdesign.inference.point import optimiser
from bayesdesign.model.draws import Draws
from tests.helpers import ROOT, one_model, setup_of

X, NO_PARAMETERS = Traced(field("x")), np.zeros((1, 1))


def recorded(steps, x, **options):
    """The variable y after each trial, with x as the only field."""
    kernel = Kernel.of(Loop({}, steps, [variable("y").node], **options), ["x"])
    return kernel.run(NO_PARAMETERS, np.array([[x]], float))[1][0, 0]


def applied(function, x, **options):
    return recorded([Switch(0.0, [{"y": value_of(function(X))}])], x, **options)


@pytest.mark.parametrize(("rough", "error"), [(False, 1e-15), (True, 1e-4)])
def test_exp_and_log_are_as_precise_as_they_claim(rough, error):
    x = np.concatenate([np.linspace(-708, 709, 5001), np.linspace(-1, 1, 2001)])
    np.testing.assert_allclose(applied(np.exp, x, rough=rough), np.exp(x), rtol=error)
    np.testing.assert_allclose(applied(np.log, np.exp(x), rough=rough), np.log(np.exp(x)), rtol=error)
    np.testing.assert_array_equal(
        applied(np.exp, [-np.inf, -1e300, -746, 0, 710, 1e300, np.inf, np.nan], rough=rough),
        [0, 0, 0, 1, np.inf, np.inf, np.inf, np.nan],
    )
    np.testing.assert_array_equal(
        applied(np.log, [-1, 0, 1, np.inf, np.nan], rough=rough), [np.nan, -np.inf, 0, np.inf, np.nan]
    )


@pytest.mark.parametrize("function", [special.log_ndtr, special.expit, special.erfc])
def test_a_compiled_special_function_is_scipys(function):
    x = np.linspace(-25, 25, 2001)
    np.testing.assert_allclose(applied(function, x), function(x), rtol=1e-11)


def test_a_field_selects_its_case_or_none():
    cases = [{"y": float(k)} for k in range(300)]
    steps = [Switch(0.0, [{"y": -1.0}]), Switch(field("x"), cases)]
    assert recorded(steps, [*range(-1, 300), 300, -7]).tolist() == [*range(-1, 300), -1, -1]


def test_only_cases_that_do_the_same_thing_share_code():
    a, b, c = map(variable, "abc")
    cases = [{"a": a + 2 * b}, {"b": 2 * c + b}, {"c": 2 * c + a}, {"a": a + 3 * b}, {"a": a + 2 * a}, {"c": c + 2 * a}]
    groups = together([{name: value_of(value) for name, value in case.items()} for case in cases])
    assert [list(group.variables) for group in groups] == [[0, 1, 5], [2], [3], [4]]


FOUR_ARMS = {"bandit": {"stages": [{"trials": 60, "p_reward": [0.2, 0.4, 0.6, 0.8]}]}}
SCENARIOS = {
    "rw_softmax": one_model("rw_softmax"),
    "sticky": one_model("rw_softmax_sticky", FOUR_ARMS),
    "two_step": one_model("two_step_hybrid", {"two_step": {"trials": 40}}),
    "rwph_va": one_model("rwph_va"),
    "scr": one_model("rw", response="scr"),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_fit_does_not_depend_on_the_lanes_the_branches_or_the_other_people(name):
    study = setup_of(SCENARIOS[name] | {"measurement": {"missed": 0.1}})
    schedule = study.schedule(study.scenario.designs["d"])
    model, draws = study.on(schedule.task).models["m"], Draws(0, 0, 30)
    compiled, truth = compile_model(model, schedule.task), model.sampling.values(model.sampling.scores(draws))
    trials = compiled.simulator(rule_of(schedule))(truth, schedule.draw(draws), draws)[0]
    fields, usual = compiled.layout.pack(trials), optimiser(compiled, model.fitting, with_priors=False)
    inputs = [compiled.names[j] for j in usual.inputs]
    loop = objective(compiled.equations, dict(zip(compiled.names, model.fitting)), inputs, derivatives=True).loop(2)
    wanted = usual(fields)
    for width, few_passes in ((2, False), (4, True), (8, False)):
        descent = Kernel.of(replace(loop, few_passes=few_passes), compiled.layout.names, LANES, width)
        backwards = replace(usual, descent=descent)(fields[::-1].copy())
        for found, expected in zip(backwards, wanted):
            np.testing.assert_array_equal(found[::-1], expected)


def long_sum(terms=3000):
    """A kernel for the logarithm of a parameter times 1 + 2 + ... + terms."""
    x = Traced(Node("parameter", (0,)))
    return Kernel.of(Loop({}, [], results=[value_of(np.log(sum(x * k for k in range(1, terms + 1))))]), ())


def run_afresh():
    """As a new process would."""
    machine._loaded.pop(long_sum().text, None)
    assert long_sum().run(np.array([[2.0]]))[0][0, 0] == pytest.approx(np.log(3000 * 3001))


@pytest.fixture
def compiled_texts(monkeypatch):
    """What LLVM is given to compile, with the cache in this test's folder."""
    Kernel.of(Loop({}, []), ()).run(NO_PARAMETERS)  # Numba's own code keeps its usual folder
    monkeypatch.setattr("numba.config.CACHE_DIR", str(Path("cache").resolve()))
    texts, original = [], machine._module

    def module(text, target):
        if text:
            texts.append(text)
        return original(text, target)

    monkeypatch.setattr(machine, "_module", module)
    return texts


def test_a_kernel_is_compiled_once(compiled_texts):
    run_afresh()
    run_afresh()
    assert len(compiled_texts) == len(list(code_cache.folder().iterdir())) == 1


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-100], lambda old: old[:99] + b"xx" + old[101:]])
def test_a_damaged_file_is_replaced(compiled_texts, damage):
    run_afresh()
    (path,) = code_cache.folder().iterdir()
    path.write_bytes(damage(path.read_bytes()))
    run_afresh()
    run_afresh()
    assert len(compiled_texts) == 2


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("bayesdesign.engine.machine.processor", lambda: machine.Processor("generic", "")),
        ("llvmlite.__version__", "0.0.0"),
    ],
)
def test_code_is_not_shared_between_processors_or_versions(compiled_texts, monkeypatch, name, other):
    run_afresh()
    monkeypatch.setattr(name, other)
    run_afresh()
    assert len(compiled_texts) == 2


def test_a_folder_that_cannot_be_written_only_costs_time(compiled_texts):
    Path("cache").write_text("a file is in the way")
    run_afresh()
    run_afresh()
    assert len(compiled_texts) == 2


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 2500), ("MOST_FILES", 2)])
def test_the_files_used_longest_ago_make_room(compiled_texts, monkeypatch, limit, value):
    monkeypatch.setattr(code_cache, limit, value)
    monkeypatch.setattr(code_cache, "WRITES_PER_PRUNING", 1)
    code_cache.write("used", bytes(1000))
    code_cache.write("unused", bytes(1000))
    for path in code_cache.folder().iterdir():
        os.utime(path, (0, 0))
    code_cache.read("used")
    code_cache.write("new", bytes(1000))
    assert [code_cache.read(key) for key in ("used", "unused", "new")] == [bytes(1000), None, bytes(1000)]


WRITER = """
from bayesdesign import code_cache
code = bytes(range(256)) * 2000
for _ in range(100):
    code_cache.write("key", code)
    assert code_cache.read("key") in (code, None)
"""


def test_processes_can_share_the_folder(compiled_texts):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(Path("cache").resolve())}

    def write(_):
        subprocess.run([sys.executable, "-c", WRITER], env=environment, cwd=ROOT, check=True, timeout=300)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, range(2)))
    assert code_cache.read("key") == bytes(range(256)) * 2000 and len(list(code_cache.folder().iterdir())) == 1
