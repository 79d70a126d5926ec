"""``solve`` gives the textbook's sizes under near-perfect measurement, and says why when there is no answer."""

import math

import pytest
from scipy import optimize, stats

import bayesdesign as bd
from bayesdesign.designs.resize import with_trials
from bayesdesign.search.solve import powers
from tests.helpers import normal, one_model, prose, save, score, two_models

CLEAR = one_model(  # fits are near perfect
    "rw",
    {"notation": "6A+/6A-"},
    sampling={"alpha": normal(0.5, 0.08), "sd": 0.004},
    fitting={"w0": 0, "intercept": 0, "slope": 1},
)
NOISY = one_model(
    "rw",
    {"notation": "6A+/6A-"},
    sampling={"alpha": normal(0.5, 0.08), "sd": 0.12},
    fitting={"w0": 0, "intercept": 0, "slope": 1},
)


def two_groups(d, sizes=(20, 20)):
    first = {"participants": sizes[0], "sampling": {"alpha": normal(0.5 + 0.08 * d, 0.08)}}
    groups = {"a": first, "b": {"participants": sizes[1]}}
    return {"type": "group_difference", "parameter": "alpha", "groups": groups, "test": "separate"}


def t_power(d, first, second):
    df = first + second - 2
    return stats.nct.sf(stats.t.isf(0.025, df), df, d / math.sqrt(1 / first + 1 / second))


def solved(scenario, goals, simulations=300, out=None, **solve):
    solve = {"for": "participants", "power": 0.9} | solve
    return bd.run(scenario | {"goals": goals, "simulations": simulations, "solve": solve}, out=out)


def test_the_sample_size_is_the_textbooks_and_is_what_gets_reported_saved_and_exported():
    error = {"type": "estimation_error", "parameter": "alpha"}
    result = solved(CLEAR, {"g": two_groups(1, (20, 10)), "error": error}, out="out")
    solution, exact = result["solution"], 3 * optimize.brentq(lambda n: t_power(1, 2 * n, n) - 0.9, 5, 50)
    people = solution["participants"]
    assert people % 3 == 0 and exact * 0.88 < people < exact * 1.12 + 3
    assert solution["interval"][0] <= people <= solution["interval"][1] and solution["solved_goals"] == ["g"]
    reported = result.designs["d"]["g"]
    assert reported["people"]["recruited"] == people
    assert solution["goals"]["g"]["value"] == solution["joint"]["value"] == reported["value"]
    assert result.answer.startswith(f"Recruit {people} people, {2 * people // 3} in a and {people // 3} in b.")
    assert f"The answer was {people} people" in prose(result.page.methods)
    assert bd.load("out").answer == result.answer
    assert bd.evaluate("out/solved.yaml").designs["d"]["g"]["value"] == reported["value"]
    assert [len(bd.export(source)["lists"]) for source in (result, "out")] == [people, people]


def test_evaluate_ignores_solve():
    found = bd.evaluate(CLEAR | {"goals": {"g": two_groups(1)}, "simulations": 10, "solve": {"for": "participants"}})
    assert "solution" not in found.document and found.designs["d"]["g"]["people"]["recruited"] == 40


def test_the_goal_that_needs_most_sets_the_size_and_separate_goals_chances_multiply():
    link = {"type": "external_correlation", "parameter": "alpha", "participants": 10, "correlation": 0.5}
    solution = solved(CLEAR, {"easy": two_groups(2), "link": link | {"test": "separate"}})["solution"]
    by_fisher = (sum(stats.norm.ppf([0.975, 0.9])) / math.atanh(0.5)) ** 2 + 3
    assert solution["binding"] == "link" and solution["participants"] == pytest.approx(by_fisher, rel=0.15)
    assert solution["joint"]["value"] == math.prod(each["value"] for each in solution["goals"].values())


def test_solved_trials_hold_for_the_weakest_model_and_are_exported():
    result = solved(two_models(), {"g": {"type": "model_selection"}}, 200, power=0.8, **{"for": "trials"})
    trials, by_model = result["solution"]["trials"], result.designs["d"]["g"]["by_model"]
    weakest = min(each["value"] for each in by_model.values())
    assert result["solution"]["goals"]["g"]["value"] == weakest == pytest.approx(0.8, abs=0.1)
    assert result.answer.startswith(f"Give each person {trials} trials.")
    assert bd.export(result)["lists"][0]["trials"] == trials


def study(d, **parts):
    groups = {"patients": {"participants": 20}, "controls": {"participants": 20}}
    effects = [{"parameter": "alpha", "group": "patients", "d": d}]
    return CLEAR | {"study": {"groups": groups, "effects": effects, **parts}}


H1 = {"type": "hypothesis", "parameter": "alpha", "effect": "patients - controls", "test": "separate"}
MEAN = {"type": "mean_effect", "parameter": "alpha", "participants": 20, "against": 0.48, "test": "separate"}
LINK = {"type": "external_correlation", "parameter": "alpha", "participants": 40, "correlation": 0.3}
CONTRAST = {"type": "response_contrast", "plus": {"cue": "A"}, "against": 0.1, "participants": 20}
D_BETWEEN = optimize.brentq(lambda d: t_power(d, 20, 20) - 0.9, 0.1, 2)
D_WITHIN = optimize.brentq(lambda d: stats.nct.sf(stats.t.isf(0.025, 19), 19, d * 20**0.5) - 0.9, 0.1, 2)
R_BY_FISHER = math.tanh(sum(stats.norm.ppf([0.975, 0.9])) / 37**0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "goal", "declared", "smallest"),
    [
        (study(0.5), H1, 0.5, D_BETWEEN),
        (study(0, covariates={"age": {"alpha": 0.3}}), H1 | {"effect": "age"}, 0.3, R_BY_FISHER),
        (CLEAR, two_groups(0.5), 0.5, D_BETWEEN),
        (CLEAR, MEAN, 0.25, D_WITHIN),
        (CLEAR, LINK | {"test": "separate"}, 0.3, R_BY_FISHER),
        (CLEAR, CONTRAST, None, D_WITHIN),
    ],
)
def test_the_smallest_effect_is_the_textbooks(scenario, goal, declared, smallest):
    result = solved(scenario, {"g": goal}, 1000, **{"for": "effect"})
    factor, reported = result["solution"]["effect"], result.designs["d"]["g"]
    found = factor * declared if declared else abs(reported["effect_size"]["value"])
    assert found == pytest.approx(smallest, rel=0.05) and reported["value"] == pytest.approx(0.9, abs=0.04)
    assert result.answer.startswith(f"The smallest effect that this study can detect is {factor:g} times")
    prose(result.page.methods)


@pytest.mark.parametrize(("goal", "d"), [(two_groups(0.5), 1.5), (MEAN, 0.75)])
def test_a_factor_multiplies_the_true_effect(goal, d):
    drawn = score(CLEAR, goal | {"effect_factor": 3}, simulations=100)["effect_size"]
    assert drawn["value"] == pytest.approx(d, abs=0.1)


def test_a_studys_hypotheses_are_solved_together_and_saved_with_the_study():
    same = H1 | {"equivalence": {"d": 2.5}}
    result = solved(study(1.2), {"H1": H1, "H2": same}, 100)
    people = result["solution"]["participants"]
    assert result.answer.startswith(f"Recruit {people} people, {people // 2} a group.")
    assert result.scenario["study"]["groups"]["patients"]["participants"] == people / 2
    assert result["solution"]["joint"]["value"] == result.designs["d"]["H1"]["joint"]["value"]


def test_notation_is_resized_in_proportion():
    design = {"notation": "X: 4A+/2(CS 2)- | gap 24 | Y: B?/US"}
    assert with_trials(design, 24) == {"notation": "X: 12A+/6(CS 2)- | gap 24 | Y: 3B?/3US"}


@pytest.mark.slow
@pytest.mark.parametrize("misleading_d", [0.65, 1.0])
def test_a_size_that_new_simulations_contradict_is_corrected_in_either_direction(monkeypatch, misleading_d):
    def misleading(self, size, at, studies):
        power = powers.Power(counted=t_power(misleading_d, at / 2, at / 2))
        return powers.Point(at=at, studies=studies // 4, goals={"g": power})

    monkeypatch.setattr(powers.PowerSimulator, "point", misleading)
    result = solved(CLEAR, {"g": two_groups(0.8)}, 400)
    exact = 2 * optimize.brentq(lambda n: t_power(0.8, n, n) - 0.9, 5, 100)
    first, last = result["solution"]["corrected_from"]["participants"], result["solution"]["participants"]
    assert abs(last - exact) < abs(first - exact) / 2 and result.designs["d"]["g"]["people"]["recruited"] == last
    assert f"A first answer of {first} people" in prose(result.page.methods)


def test_no_size_finds_an_effect_that_is_not_there():
    result = solved(CLEAR, {"g": two_groups(0)}, 50, out="out")
    assert result["solution"]["participants"] is None and result["solution"]["failures"][0]["reason"] == "effect"
    assert "does not reach 90% with 5,000 people" in result.answer and "is absent" in result.answer
    prose(result.page.methods)
    for source in (result, "out"):
        with pytest.raises(bd.InputError, match="--design"):
            bd.export(source)


@pytest.mark.slow
def test_more_people_do_not_make_up_for_poor_measurement():
    goal = {"type": "internal_correlation", "parameter": "alpha", "participants": 2000, "threshold": 0.9}
    result = solved(NOISY, {"g": goal}, 4)
    assert result["solution"]["participants"] is None and "measured too poorly. Add trials." in result.answer


def test_nothing_is_recommended_with_too_many_false_positives():
    first, second = {"alpha": normal(0.7, 0.05), "beta": 0.5}, {"alpha": normal(0.8, 0.05), "beta": 8}
    groups = {"a": {"participants": 60, "sampling": first}, "b": {"participants": 60, "sampling": second}}
    confounded = one_model("rw_softmax", {"reversal": {"trials": 30, "reverse_every": 10, "reward_probability": 0.8}})
    result = solved(confounded, {"g": two_groups(0) | {"groups": groups}}, 100)
    assert result["solution"]["participants"] is None and "false positives" in result.page.answer[1]


@pytest.mark.slow
def test_the_cheapest_mix_costs_no_more_than_half_or_twice_the_trials():
    cost, goals = {"participant": 1, "trial": 0.02}, {"g": two_groups(1)}
    result = solved(NOISY, goals, 500, cost=cost)
    best = result["solution"]
    assert best["cost"] == best["participants"] * (1 + 0.02 * best["trials"])
    assert f"give each person {best['trials']} trials" in result.answer and prose(result.page.methods)
    for trials in (best["trials"] // 2, best["trials"] * 2):
        other = solved(NOISY | {"designs": {"d": with_trials(NOISY["designs"]["d"], trials)}}, goals, 500)
        assert other["solution"]["participants"] * (1 + 0.02 * trials) > 0.93 * best["cost"]


@pytest.mark.slow
def test_with_a_search_it_solves_for_the_winner():
    design = {"cues": ["A"], "stages": [{"trials": 20, "p_cs": {"A": 1}, "p_us": {"A": "free"}}]}
    search = {"maximize": "g", "iterations": 8, "simulations": 16, "design": design}
    result = solved(NOISY | {"search": search}, {"g": two_groups(1)}, 100, out="out")
    people = result["solution"]["participants"]
    assert result["solution"]["design"] == "optimized" and len(bd.export("out")["lists"]) == people
    assert [goals["g"]["people"]["recruited"] for goals in result.designs.values()] == [people, people]


SEQUENCE = {"designs": {"d": {"cues": ["A"], "sequence": ["A+", "A-"] * 4}}}


@pytest.mark.parametrize(
    ("solve", "parts", "message"),
    [
        ({"for": "people"}, {}, "solve.for: 'people' is not allowed"),
        ({"for": "participants", "power": 90}, {}, "solve.power: 90 is not allowed"),
        ({"for": "participants", "design": "e"}, {}, "solve.design: unknown design 'e'"),
        ({"for": "effect", "cost": {"trial": 1}}, {}, "solve.cost: an effect has no cost"),
        ({"for": "trials", "cost": {"participant": 1}}, {}, "solve.cost: if trials cost nothing"),
        ({"for": "trials"}, SEQUENCE, "designs.d: this kind of design has a fixed number of trials"),
        ({"for": "trials"}, {"goals": {"g": {"type": "estimation_error", "parameter": "alpha"}}}, "no goal is a power"),
        ({"for": "participants"}, two_models(), "solve.for: no goal .* has a sample size"),
        ({"for": "effect"}, two_models(), "solve.for: no effect is declared"),
    ],
)
def test_an_impossible_request_gets_its_line_and_a_remedy(solve, parts, message):
    path = save("s.yaml", CLEAR | {"goals": {"g": two_groups(1)}} | parts | {"solve": solve})
    with pytest.raises(bd.InputError, match=message) as refusal:
        bd.run(path)
    assert "s.yaml" in refusal.value.source and refusal.value.remedy
