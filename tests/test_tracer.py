"""A user's own model: what can be traced gives NumPy's numbers, and what cannot is refused with its line."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import bayesdesign as bd
from bayesdesign.engine.compiled import compile_model
from bayesdesign.engine.programs import pack
from bayesdesign.inference.posterior import gradient_kernel
from tests.helpers import COMPOUNDS, drawn, normal, one_model, save, score, setup_of

LEARNER = """\
import math, random
import numpy as np
response = "gaussian"
parameters = {{"alpha": (0, 1)}}
calls = []
def initial(p, task):
    return np.zeros(task.cues)
def predict(p, w, cues):
    return cues @ w
def update(p, w, cues, choice, us):
    delta = us - cues @ w
    {}
"""
UNARY = [np.tanh, np.abs, np.sin, np.cos, np.square, np.negative, special.expit, special.ndtr, np.expm1]
UNARY += [
    lambda x: np.sqrt(1 + x * x),
    lambda x: np.log1p(x * x),
    lambda x: np.clip(x, -0.3, 0.6),
    lambda x: (2 + np.sin(x)) ** 0.7,
]
BINARY = [np.add, np.subtract, np.multiply, np.maximum, np.minimum, np.logaddexp, lambda a, b: a / (1 + b * b)]
BINARY += [lambda a, b: np.where((a > 0.123) & ~(b > 0.456), a, b), lambda a, b: np.mean(a) + np.sum(b)]
TREES = st.recursive(
    st.sampled_from(["a", "b", "w", "cues", "us", *np.array([0.0, 1.0, -0.5])]),
    lambda tree: st.tuples(st.sampled_from(UNARY), tree) | st.tuples(st.sampled_from(BINARY), tree, tree),
    max_leaves=10,
)


def evaluate(tree, values):
    return (
        tree[0](*(evaluate(part, values) for part in tree[1:])) if isinstance(tree, tuple) else values.get(tree, tree)
    )


@settings(max_examples=60)
@given(TREES)
def test_random_equations_give_numpys_likelihood_and_gradient(tree):
    def step(a, b, w, cues, us):
        return 0.5 * w + 0.1 * a * us + 0.4 * np.tanh(evaluate(tree, {"a": a, "b": b, "w": w, "cues": cues, "us": us}))

    class Learner:
        response, parameters = "gaussian", dict.fromkeys("ab", (0, 1))
        initial = staticmethod(lambda p, task: np.array([0.21, 0.37]) * p.b)
        predict = staticmethod(lambda p, w, cues: cues @ w)
        update = staticmethod(lambda p, w, cues, choice, us: step(p.a, p.b, w, cues, us))

    task, trials = drawn({"notation": "4A+/4B-/4AB+"}, 1)

    def plain(a, b):
        w, total = np.array([0.21, 0.37]) * b, 0.0
        for cues, us in zip(task.presence[trials.type[0]], trials.outcome[0]):
            total, w = total + 0.5 * (cues @ w) ** 2 + 0.5 * math.log(2 * math.pi), step(a, b, w, cues, us)
        return total

    model = setup_of(one_model(Learner, COMPOUNDS, fitting={"intercept": 0, "slope": 1, "sd": 1})).models["m"]
    found = gradient_kernel(compile_model(model, task), model.fitting).run(np.array([[0.31, 0.67]]), pack(trials, 0))[
        0
    ][0]
    slopes = [(plain(0.31 + da, 0.67 + db) - plain(0.31 - da, 0.67 - db)) / 2e-6 for da, db in 1e-6 * np.eye(2)]
    assert found == pytest.approx([plain(0.31, 0.67), *slopes], rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    "line",
    [
        "return w + p.alpha * delta * cues",
        "w[cues > 0] += p.alpha * delta; return w",
        "return np.array([w[i] + p.alpha * delta if cues[i] else w[i] for i in range(len(w))])",
        "new = np.zeros_like(w); new[:] = w + np.dot(np.diag(cues), np.full(len(w), p.alpha * delta)); return new",
        "return np.where(cues == 1, w + p.alpha * (us - (w * cues).sum()), w)",
    ],
)
def test_a_users_file_gives_the_stock_models_results(line):
    goal = {"type": "estimation_error", "parameter": "alpha"}
    own = score(one_model(save("mine.py", LEARNER.format(line))), goal, simulations=30)
    assert own["value"] == pytest.approx(
        score(one_model("rw", fitting={"w0": 0}), goal, simulations=30)["value"], abs=1e-4
    )


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("return w + (p.alpha if delta > 0 else 0) * cues", "np.where"),
        ("return w + min(p.alpha, delta) * cues", "np.minimum"),
        ("return w + math.exp(p.alpha) * cues", "np.exp"),
        ("return w + np.random.normal() * cues", "random"),
        ("return w + ((delta > 0) + (p.alpha > 0.5)) * cues", "count"),
        ("return w + p.alhpa * delta * cues", "Did you mean 'alpha'"),
        ("return w + undefined", "NameError"),
    ],
)
def test_code_that_cannot_be_traced_gets_its_line_and_what_to_write(line, advice):
    with pytest.raises(bd.InputError, match=rf"mine\.py, line 12.*{advice}"):
        bd.check(one_model(save("mine.py", LEARNER.format(line))))


@pytest.mark.parametrize(
    "line",
    [
        "return w + random.random() * delta * cues",
        "calls.append(1); return w + delta * cues / len(calls)",
        "w += delta",
    ],
)
def test_code_that_would_trace_wrongly_is_refused(line):
    with pytest.raises(bd.InputError, match=r"mine\.py, line 10"):
        bd.simulate(one_model(save("mine.py", LEARNER.format(line))))


def test_a_syntax_error_gets_its_line():
    with pytest.raises(bd.InputError, match=r"mine\.py, line 12: SyntaxError"):
        bd.check(one_model(save("mine.py", LEARNER.format("return (w +"))))


def test_check_names_what_a_design_cannot_identify():
    scenario = one_model("krw", fitting={"log_outcome_var": normal(0, 3)})
    (row,) = bd.check(scenario)["models"]
    assert row["agrees"] is True
    assert row["unidentified"] == ["log_prior_var", "log_diffusion_var", "log_outcome_var"]
    assert bd.check(one_model("rw"))["models"][0]["unidentified"] == []


def test_a_model_with_a_helper_file_runs_again_from_its_output_folder():
    save("lab/rule.py", "def step(alpha, delta):\n    return alpha * delta\n")
    save("lab/mine.py", "from rule import step\n" + LEARNER.format("return w + step(p.alpha, delta) * cues"))
    save("lab/mine.yaml", {"learner": "mine.py", "sampling": {"sd": 0.1}})
    goals = {"g": {"type": "estimation_error", "parameter": "alpha"}}
    first = bd.evaluate(save("lab/s.yaml", one_model("mine.yaml") | {"goals": goals, "simulations": 20}), out="out")
    save("lab/rule.py", "def step(alpha, delta):\n    return alpha * delta / 2\n")
    assert bd.evaluate("out/resolved.yaml").designs == first.designs != bd.evaluate("lab/s.yaml").designs
    with pytest.raises(bd.InputError, match="different run"):
        bd.evaluate("lab/s.yaml", out="out")
