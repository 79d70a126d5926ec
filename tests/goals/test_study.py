"""A declared study has the populations that it states, and each null study lacks only its own effect."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import bayesdesign as bd
from bayesdesign.analysis.effects import Effect, parsed_effect
from bayesdesign.analysis.quantity import everyone
from bayesdesign.errors import InputError
from bayesdesign.goals.base.hypothesis_evaluator import null_study
from bayesdesign.simulation.people import CohortSimulator
from bayesdesign.spec.base import validate
from bayesdesign.spec.study import Study, recruitment_order
from tests.helpers import normal, one_model, prose, save, score, setup_of
from tests.planned import CLEAR, groups_of, hypothesis, planned

SIZES = st.lists(st.integers(3, 60), min_size=1, max_size=5)


@given(SIZES, st.integers(1, 400))
def test_recruitment_keeps_the_ratio_and_never_takes_anyone_back(sizes, people):
    order = recruitment_order(sizes, people)
    assert len(order) == people and list(order) == list(recruitment_order(sizes, people + 7)[:people])
    shares = people * np.array(sizes) / sum(sizes)
    assert np.abs(np.bincount(order, minlength=len(sizes)) - shares).max() <= len(sizes) / 2
    assert list(np.bincount(recruitment_order(sizes, sum(sizes)))) == sizes


@given(SIZES, st.integers(1, 4), st.integers(0, 9))
def test_a_resized_study_changes_only_its_sizes(sizes, times, more):
    groups = {f"g{k}": {"participants": size, "non_learners": k / 10} for k, size in enumerate(sizes)}
    study = validate(Study, {"groups": groups, "effects": [{"parameter": "alpha", "d": 1}], "spending": "pocock"})
    assert study.resized(times * sum(sizes)).group_sizes == [times * size for size in sizes]
    assert study.resized(times * sum(sizes)).resized(sum(sizes)) == study
    assert study.resized(sum(sizes) + more).headcount == sum(sizes) + more


@pytest.mark.parametrize(
    ("text", "parts", "terms"),
    [
        (None, {}, 1),
        ("group", {"groups": ("a", "b", "low mood")}, 2),
        ("session", {"sessions": ("pre", "post-drug")}, 1),
        ("group:session", {"groups": ("a", "b", "low mood"), "sessions": ("pre", "post-drug")}, 2),
        ("session : group", {"groups": ("a", "b", "low mood"), "sessions": ("pre", "post-drug")}, 2),
        ("b - a", {"groups": ("b", "a")}, 1),
        ("low mood-a", {"groups": ("low mood", "a")}, 1),
        ("post-drug - pre", {"sessions": ("post-drug", "pre")}, 1),
        ("b", {"groups": ("b",)}, 1),
        ("a - b:pre", {"groups": ("a", "b"), "sessions": ("pre",)}, 1),
        ("a - b : post-drug - pre", {"groups": ("a", "b"), "sessions": ("post-drug", "pre")}, 1),
        ("age", {"covariate": "age"}, 1),
        ("age:session", {"covariate": "age", "sessions": ("pre", "post-drug")}, 1),
    ],
)
def test_the_spellings_of_an_effect(text, parts, terms):
    found = parsed_effect("alpha", text, 0, ["a", "b", "low mood"], ["pre", "post-drug"], ["age"])
    assert found == Effect(("alpha",), **parts) and found.terms == terms


def evaluators(scenario):
    setup = setup_of(scenario)
    schedule = setup.schedule(setup.scenario.designs["d"])
    return setup, schedule, setup.evaluators(schedule.task, list(setup.scenario.goals), 1, 0)


def people_of(scenario, goal="g", null=False):
    """One simulated study's layout, its cells' people, and a function that gives a parameter as people x sessions."""
    setup, schedule, found = evaluators(scenario)
    study = found[goal].studies(True)[null].analysis.study
    simulators = [CohortSimulator.of(setup, schedule, cohort, 0) for cohort, _ in study.cells]
    parts = [simulator(0, size) for simulator, (_, size) in zip(simulators, study.cells)]
    names = simulators[0].names
    return study, parts, lambda name: study.by_session([part.truth[:, names.index(name)] for part in parts])


SKEWED = one_model(
    "rw",
    CLEAR["designs"]["d"],
    sampling={"alpha": {"dist": "Beta", "mu": 0.3, "sigma": 0.1}, "slope": normal(1, 0.2), "sd": 0.004},
)


def test_cells_have_their_means_sds_stability_and_covariates():
    study = groups_of(a=3000, b=3000) | {"sessions": ["x", "y", "z"], "stability": 0.6}
    study["covariates"] = {"age": {"alpha": 0.4, "slope": -0.3}}
    study["effects"] = [
        {"parameter": "alpha", "group": "b", "d": 0.5},
        {"parameter": "alpha", "group": "b", "session": "z", "by": 0.1},
        {"parameter": "slope", "session": "y", "d": -1},
    ]
    study, parts, values = people_of(planned(study, SKEWED, g=hypothesis("group")))
    age = study.everyone(parts).covariates["age"]
    for group, alphas in (("a", [0.3, 0.3, 0.3]), ("b", [0.35, 0.35, 0.45])):
        own = np.array(study.members) == group
        for name, means, sd, with_age in (("alpha", alphas, 0.1, 0.4), ("slope", [1, 0.8, 1], 0.2, -0.3)):
            drawn = values(name)[own]
            assert drawn.mean(axis=0) == pytest.approx(means, abs=0.07 * sd)
            assert drawn.std(axis=0) == pytest.approx([sd] * 3, rel=0.05)
            among = np.corrcoef(drawn.T, age[own])
            assert among[[0, 0, 1], [1, 2, 2]] == pytest.approx([0.6] * 3, abs=0.045)
            assert among[3, :3] == pytest.approx([with_age] * 3, abs=0.06)
        assert (age[own].mean(), age[own].std()) == pytest.approx((0, 1), abs=0.07)


def cell_means(scenario, goal, null, parameter="alpha"):
    cells = evaluators(scenario)[2][goal].studies(True)[null].sizes
    populations = [cohort.generator.sampling for cohort, _ in cells]
    return np.array([everyone(each)[:, each.names.index(parameter)].mean() for each in populations])


def test_an_order_effect_falls_on_the_session_that_each_person_does_second():
    study = {"participants": 10, "sessions": ["x", "y", "z"], "stability": 0.5}
    study["effects"] = [{"parameter": "alpha", "position": 2, "by": 0.1}]
    scenario = planned(study, g=hypothesis("y - x"))
    assert cell_means(scenario, "g", False).reshape(3, 3) == pytest.approx(0.5 + 0.1 * np.eye(3)[[1, 2, 0]], abs=1e-4)
    evaluator = evaluators(scenario)[2]["g"]
    layout = evaluator.studies(True)[0].analysis.study
    assert layout.sizes == [4, 3, 3] and np.flatnonzero(layout.recruited(4)).tolist() == [0, 1, 4, 7]
    assert evaluator.declared.true_effect(evaluator.hypothesis.effect) == 0


@pytest.mark.parametrize(
    ("goal", "expected"),
    [  # a's mean is 0.5 in both sessions, and b's is 0.54 and 0.62
        (hypothesis("group"), [0.54, 0.54, 0.5, 0.58]),
        (hypothesis("session"), [0.52, 0.48, 0.56, 0.6]),
        (hypothesis("group:session"), [0.48, 0.52, 0.56, 0.6]),
        (hypothesis("a - b:x"), [0.52, 0.5, 0.52, 0.62]),
        (hypothesis(None, against=0.5), [0.46, 0.46, 0.5, 0.58]),
        (hypothesis("b - a", equivalence={"d": 1.5}), [0.48, 0.48, 0.56, 0.64]),
        (hypothesis("group", parameter="slope"), [0.5, 0.5, 0.54, 0.62]),
    ],
)
def test_a_null_study_lacks_only_its_own_effect(goal, expected):
    study = groups_of(a=5, b=9) | {"sessions": ["x", "y"], "stability": 0.5}
    study["effects"] = [
        {"parameter": "alpha", "group": "b", "d": 0.5},
        {"parameter": "alpha", "group": "b", "session": "y", "d": 1},
        {"parameter": "slope", "group": "b", "by": 0.2},
    ]
    model = one_model("rw", CLEAR["designs"]["d"], sampling={"alpha": normal(0.5, 0.08), "slope": normal(1, 0.1)})
    scenario, slopes = planned(study, model, g=goal), [1.1] * 4 if goal["parameter"] == "slope" else [1, 1, 1.2, 1.2]
    assert cell_means(scenario, "g", True) == pytest.approx(expected, abs=2e-4)
    assert cell_means(scenario, "g", True, "slope") == pytest.approx(slopes, abs=2e-4)


@pytest.mark.parametrize(
    ("goal", "true", "under_null"),
    [
        (hypothesis("age"), 0.04, {"alpha": 0}),
        (hypothesis("age:x"), 0.04, {"alpha": 0}),
        (hypothesis("age", against=0.01), 0.03, {"alpha": 0.1}),
        (hypothesis("age", equivalence={"d": 0.6}), 0.04, {"alpha": 0.6}),
        (hypothesis("age", parameter="slope"), 0, {"alpha": 0.4}),
        (hypothesis("age", parameter="2 * alpha"), 0.08, {"2 * alpha": 0}),
        (hypothesis("age:session"), 0, {"alpha": 0.4}),
        (hypothesis("age:session", equivalence={"d": 0.3}), 0, None),
    ],
)
def test_a_covariates_true_slope_and_its_null(goal, true, under_null):
    study = {"participants": 9, "sessions": ["x", "y"], "stability": 0.5, "covariates": {"age": {"alpha": 0.4}}}
    evaluator = evaluators(planned(study, SKEWED, g=goal))[2]["g"]
    assert evaluator.declared.true_effect(evaluator.hypothesis.effect) == pytest.approx(true, rel=0.01)
    if under_null is None:
        assert len(evaluator.studies(True)) == 1
    else:
        assert null_study(evaluator.declared, evaluator.hypothesis).covariates["age"] == pytest.approx(
            under_null, rel=0.01
        )


def test_nobody_learns_under_the_null_of_one_groups_mean_response():
    goal = {"type": "hypothesis", "responses": {"plus": {"cue": "A"}, "minus": {"cue": "B"}}, "effect": "a"}
    scenario = planned(groups_of(a=5, b=5), CLEAR | {"designs": {"d": {"notation": "6A+/6B-"}}}, g=goal)
    assert all(part.non_learner.all() for part in people_of(scenario, null=True)[1])


def pilot_of(name, mu):
    """A declaration whose pilot leaves these mean logits of alpha open."""
    alpha = {"estimate": [0, 0.3], "mu": mu, "sigma": [0.3] * len(mu)}
    model = {key: CLEAR["models"]["m"][key] for key in ("sampling", "fitting")} | {"learner": "rw"}
    model["sampling"] = model["sampling"] | {"alpha": {"dist": "LogitNormal", "mu": 0, "sigma": 0.3}}
    return save(name, model | {"pilot": {"source": "x.csv", "participants": 9, "parameters": {"alpha": alpha}}})


def from_pilots(first, **goal):
    files = {"a": pilot_of("a.yaml", first), "b": pilot_of("b.yaml", [0] * len(first))}
    study = {"groups": {name: {"participants": 8, "use": file} for name, file in files.items()}}
    return planned(study, g=hypothesis("a - b", **goal)) | {"simulations": 8}


@pytest.mark.parametrize(
    ("goal", "power"), [({}, 0.75), ({"alternative": "greater"}, 0.25), ({"bayes_factor": 6}, 0.75)]
)
def test_assurance_counts_one_sign_and_shows_the_pilots_effect(goal, power):
    result = bd.evaluate(from_pilots([-2, -2, -2, 2], **goal), workers=1)
    found, gap = result.designs["d"]["g"], 0.5 - stats.norm(-2, 0.3).expect(special.expit)
    assert found["value"] == found["joint"]["value"] == found["perfect_measurement"]["value"] == power
    assert found["pilot_effect"]["value"] == pytest.approx(-gap / 2, abs=0.002)
    assert "no sample size is recommended" in result.answer and "assurance" in result.answer
    assert "does not justify a sample size" in prose(result.page.methods)


def test_no_size_is_solved_for_from_an_unclear_pilot():
    result = bd.run(from_pilots([-2, -2, -2, 2]) | {"solve": {"for": "participants", "power": 0.6}}, workers=1)
    assert result["solution"]["participants"] is None


def test_the_null_holds_in_every_version_of_a_pilot():
    cells = evaluators(from_pilots([-1, 0.5, 2]))[2]["g"].studies(True)[1].sizes
    for version, mu in enumerate([-1, 0.5, 2]):
        populations = [cohort.generator.sampling.in_study(version) for cohort, _ in cells]
        means = [everyone(each)[:, each.names.index("alpha")].mean() for each in populations]
        assert means == pytest.approx([(0.5 + stats.norm(mu, 0.3).expect(special.expit)) / 2] * 2, abs=1e-3)


def test_the_methods_name_the_learner_behind_a_pilots_file():
    model = one_model(pilot_of("p.yaml", [0, 1]), CLEAR["designs"]["d"])
    result = bd.evaluate(planned(groups_of(a=5, b=5), model, g=hypothesis("a - b")) | {"simulations": 4}, workers=1)
    assert "m (bayesdesign's learner rw, as defined in p.yaml)" in " ".join(result.page.supplement)


def test_a_pilots_draw_that_cannot_move_as_far_as_the_effect_ends_at_the_bound():
    study = groups_of(a=5, b=5) | {"effects": [{"parameter": "alpha", "group": "a", "by": -0.2}]}
    scenario = planned(study, one_model(pilot_of("p.yaml", [0, -3]), CLEAR["designs"]["d"]), g=hypothesis("a - b"))
    moved = evaluators(scenario)[2]["g"].studies(True)[0].sizes[0][0].generator.sampling
    means = [everyone(moved.in_study(version))[:, moved.names.index("alpha")].mean() for version in (0, 1)]
    assert means == pytest.approx([0.3, 0], abs=1e-3)


@pytest.mark.parametrize("assurance", [True, False])
def test_an_effect_that_is_declared_on_one_pilots_population_is_not_the_pilots(assurance):
    study = groups_of(a=5, b=5) | {"effects": [{"parameter": "alpha", "group": "a", "by": 0.05}]}
    model = one_model(pilot_of("p.yaml", [-1, 1]), CLEAR["designs"]["d"], assurance=assurance)
    found = evaluators(planned(study, model, g=hypothesis("a - b"), mean=hypothesis("a", against=0.1)))[2]
    assert found["g"].pilot_effect is None
    assert found["mean"].pilot_effect.value == pytest.approx(0.45, abs=1e-3)


FILE = """\
models:
  m: {use: rw, sampling: {alpha: {dist: Normal, mu: 0.5, sigma: 0.08}}}
designs: {d: {notation: 6A+/6A-}}
simulations: 10
study:
  model: m
  groups: {a: {participants: 20}, b: {participants: 20}, c: {participants: 20}}
  sessions: [x, y]
  stability: 0.5
  covariates:
    age: {alpha: 0.3}
  effects:
    - {parameter: alpha, group: a, session: x, d: 0.5}
  looks: 2
goals:
  first: {type: hypothesis, parameter: alpha, effect: group}
  second:
    type: hypothesis
    parameter: alpha
    effect: a - b
    equivalence: {d: 0.4}
"""
STUDY, GOALS = FILE[FILE.index("study:") : FILE.index("goals:")], FILE[FILE.index("  first:") :]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("looks: 2", "looks: {from: 80, every: 10}", 14, "Look earlier"),
        ("looks: 2", "looks: 20", 14, "Look later"),
        ("d: 0.5", "d: 7", 13, "between 0 and 1"),
        ("d: 0.5", "by: -0.6", 13, "between 0 and 1"),
        ("group: a,", "group: z,", 13, "Choose from: a, b, c"),
        ("session: x,", "session: z,", 13, "Choose from: x, y"),
        ("{parameter: alpha", "{parameter: alpah", 13, "Did you mean 'alpha'"),
        ("    parameter: alpha", "    parameter: alpah", 19, "Did you mean 'alpha'"),
        ("a - b", "a - z", 20, "Choose from: group, session"),
        ("a - b", "group", 21, "Name two levels"),
        ("{d: 0.4}", "{by: 1.5}", 21, "inside its range"),
        ("a - b\n    equivalence: {d: 0.4}", "age\n    equivalence: {d: 1.2}", 21, "smaller value"),
        ("a - b\n    equivalence: {d: 0.4}", "age\n    equivalence: {d: 0.95}", 21, "smaller value"),
        (STUDY, "", 6, "Add one"),
        ("model: m", "model: q", 6, "Choose from: m"),
        (GOALS, "  g: {type: estimation_error, parameter: alpha}", 5, "remove the study"),
        ("{alpha: 0.3}", "{alpha: 0.8, sd: 0.8}", 11, "Weaken some"),
        ("{alpha: 0.3}", "{alpah: 0.3}", 11, "Did you mean 'alpha'"),
        ("simulations: 10", "simulations: 1000000", 16, "Lower simulations"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_impossible_request_gets_its_line_and_a_remedy(old, new, line, words):
    with pytest.raises(InputError) as caught:
        bd.run(save("s.yaml", FILE.replace(old, new)), workers=1)
    assert caught.value.source.endswith(f"line {line}") and words in caught.value.remedy, str(caught.value)


TWO = groups_of(a=8, b=8) | {"effects": [{"parameter": "alpha", "group": "a", "d": 3}]}


def test_results_do_not_depend_on_workers_and_are_loaded_as_they_were_saved():
    study = TWO | {"looks": 2, "covariates": {"age": {"alpha": 0.3}}}
    goals = {"g": hypothesis("a - b"), "h": hypothesis("age", test="hierarchical", bayes_factor=3)}
    scenario = planned(study, **goals) | {"simulations": 6}
    result = bd.evaluate(scenario, workers=1, out="out")
    assert bd.evaluate("out/resolved.yaml", workers=2).designs == result.designs == bd.load("out").designs
    assert bd.load("out").answer == result.answer


def test_another_truth_changes_the_people_and_leaves_the_margin():
    wider = {"models": {"m": {"sampling": {"alpha": normal(0.5, 0.16)}}}}
    scenario = planned(groups_of(a=20, b=20), g=hypothesis("a - b", equivalence={"d": 1.5}))
    result = bd.evaluate(scenario | {"robustness": {"wider": wider}, "simulations": 12}, workers=1)
    usual, other = result.designs["d"]["g"], result["robustness"]["wider"]["d"]["g"]
    assert usual["margin"] == other["margin"] == pytest.approx(0.12, rel=0.01)
    assert other["sd"] == pytest.approx(0.16, rel=0.02) and other["value"] < usual["value"]


def test_a_sweep_changes_the_studys_size_and_effect():
    sweep = {"grid": {"participants": [12, 20], "study.effects.0.d": [0, 4]}, "target": 0.6}
    result = bd.run(planned(TWO, g=hypothesis("a - b")) | {"sweep": sweep, "simulations": 12}, workers=1)
    rows = result["sweep"]["cells"]
    assert sorted(row["people"]["recruited"] for row in rows) == [12, 12, 20, 20]
    assert [row["value"] > 0.5 for row in rows] == [False, True] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "aim",
    [{"maximize": "g"}, {"minimize": "cost", "participants": {"free": [8, 20]}, "require": {"g": {"min": 0.6}}}],
)
def test_a_search_takes_a_hypothesis_as_its_aim(aim):
    search = {"design": {"reversal": {"trials": {"free": [40, 80]}, "reversals": 2, "reward_probability": 0.8}}}
    model = {"models": one_model("rw_softmax", sampling={"alpha": normal(0.2, 0.05), "beta": 8})["models"]}
    study = groups_of(a=8, b=8) | {"effects": [{"parameter": "alpha", "group": "a", "by": 0.5}]}
    scenario = planned(study, model, g=hypothesis("a - b")) | {"simulations": 10}
    result = bd.run(scenario | {"search": search | aim | {"iterations": 3, "simulations": 6}}, workers=1)
    assert result.designs["optimized"]["g"]["value"] >= 0.6


@pytest.mark.parametrize("has_its_own_effect", [True, False])
def test_a_pilots_detectable_effects_are_those_of_studies_whose_effect_is_known(has_its_own_effect):
    first = pilot_of("a.yaml", [-0.1, -0.3] if has_its_own_effect else [-0.1, 0.1])
    second = pilot_of("b.yaml", [0, 0]) if has_its_own_effect else first
    study = {"groups": {name: {"participants": 30, "use": str(file)} for name, file in (("a", first), ("b", second))}}
    smallest = score(planned(study, g=hypothesis("a - b")), simulations=400)["detectable"][0]
    assert smallest["d"] == pytest.approx(0.736, rel=0.05)  # of a t test with 80% power
