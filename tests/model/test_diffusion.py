"""The diffusion under a response deadline, and between two of several options."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, special

import bayesdesign as bd
from bayesdesign.api.fitting import dataset_of
from bayesdesign.errors import InputError
from bayesdesign.files.scenarios import Loaded, read_scenario
from bayesdesign.fitting.replay import replayed
from bayesdesign.model.draws import Draws
from bayesdesign.responses import diffusion
from tests.helpers import REFERENCE, prose

TRUTH = {"alpha": 0.3, "beta": 3, "boundary": 1.8, "non_decision": 0.3}
MODEL = {"use": "rw_diffusion", "sampling": TRUTH}
KNOWN = MODEL | {"fitting": TRUTH}
TWO_ARMS = {"bandit": {"stages": [{"trials": 200, "p_reward": [0.8, 0.2], "reverse_every": 25}]}}
TIMED = REFERENCE / "response_deadline" / "data.csv"  # made with a boundary of 1.8 and a deadline of 1.3


def of_three(**stage):
    return {"bandit": {"stages": [{"trials": 200, "p_reward": [0.8, 0.5, 0.2], **stage}]}}


def study(design=TWO_ARMS, model=MODEL, **measurement):
    return {"models": {"m": model}, "designs": {"d": design}, "measurement": measurement}


def survival(drift, boundary, time, points):
    """The backward Kolmogorov equation, by finite differences."""
    h = boundary / (points + 1)
    up, down = (np.eye(points, k=k) * (0.5 / h**2 + k * drift / (2 * h)) for k in (1, -1))
    return linalg.expm(time * (up + down - np.eye(points) / h**2))[points // 2].sum()


def log_density(towards, boundary, time):
    k = np.arange(1, 400)
    series = (k * np.sin(k * np.pi / 2) * np.exp(-((k * np.pi / boundary) ** 2) * time / 2)).sum()
    return np.log(np.pi / boundary**2 * series) + towards * boundary / 2 - towards**2 * time / 2


@pytest.mark.parametrize(
    ("drift", "boundary", "time"),
    [(0, 1.8, 1), (-2, 1.8, 1), (1, 1, 3), (3, 4, 0.79), (3, 4, 0.81), (-4, 5, 0.7), (0.5, 6, 1), (1, 2, 0)],
)
def test_the_chance_of_no_response_solves_the_diffusion_equation(drift, boundary, time):
    p, trial = SimpleNamespace(beta=1, boundary=boundary, non_decision=0.3), SimpleNamespace(offered=np.ones(2))
    found = diffusion.log_survival(p, np.array([0, drift]), time + 0.3, np.zeros(2), trial)
    fine, coarse = (survival(drift, boundary, time, points) for points in (199, 99))
    assert found == pytest.approx(np.log((4 * fine - coarse) / 3), rel=1e-4, abs=1e-8)  # Richardson extrapolation


def test_timeouts_are_refused_until_the_deadline_is_given_and_then_the_boundary_is_right():
    scenario = {"models": {"m": {"use": "rw_diffusion"}}, "analysis": {"method": "mle"}}
    with pytest.raises(InputError, match=r"133 of 800.*`measurement.deadline: 1.3`.*`measurement.missed: 0.166`"):
        bd.fit(scenario, TIMED)
    timed, lost = (bd.fit(scenario | {"measurement": each}, TIMED) for each in ({"deadline": 1.3}, {"missed": 0.166}))
    with_them, without = (np.mean([fit.parameters["boundary"] for fit in each.record.fits]) for each in (timed, lost))
    assert with_them == pytest.approx(1.8, abs=0.1) and without < 1.6
    assert [fit.scored for fit in timed.record.fits] == [200] * 4
    assert (timed.record.special_trials.timed_out, timed.record.special_trials.missed) == (133, 0)


def test_two_of_three_options_under_a_deadline_have_the_likelihood_of_plain_numpy():
    scenario = study(of_three(offer=2, trials=60), KNOWN, deadline=1.2, missed=0.1)
    data = bd.simulate(scenario, participants=1).data
    q, expected = np.full(3, 0.5), []
    for _, row in data.iterrows():
        pair = [k for k in range(3) if row[f"offered_{k}"]]
        if np.isnan(row["choice"]):
            drift = 3 * (q[pair[1]] - q[pair[0]])
            expected.append(np.log(survival(drift, 1.8, 0.9, points=101)) if row["timed_out"] else np.nan)
            continue
        chosen = int(row["choice"])
        expected.append(log_density(3 * (q[chosen] - q[sum(pair) - chosen]), 1.8, row["rt"] - 0.3))
        q[chosen] += 0.3 * (row["outcome"] - q[chosen])
    assert 0 < data["timed_out"].sum() < data["choice"].isna().sum() and data["rt"].max() <= 1.2
    np.testing.assert_allclose(bd.fit(scenario, data).trials["loglik"], expected, atol=2e-3)


def test_simulated_people_choose_and_time_out_as_their_values_say():
    scenario = study(of_three(offer=2), KNOWN, deadline=1.2)
    data = bd.simulate(scenario, participants=60).data
    drifts, took_upper = [], []
    for _, own in data.groupby("participant"):
        q = np.full(3, 0.5)
        for choice, outcome, *offered in own[["choice", "outcome", "offered_0", "offered_1", "offered_2"]].to_numpy():
            lower, upper = np.flatnonzero(offered)
            drifts.append(3 * (q[upper] - q[lower]))
            took_upper.append({lower: 0, upper: 1}[choice] if choice == choice else np.nan)
            if choice == choice:
                q[int(choice)] += 0.3 * (outcome - q[int(choice)])
    grid = np.linspace(0, 3, 13)
    late = np.interp(np.abs(drifts), grid, [survival(drift, 1.8, 0.9, points=51) for drift in grid])
    took_upper = np.array(took_upper)
    for surprise in (np.isnan(took_upper) - late, np.nan_to_num(took_upper - special.expit(1.8 * np.array(drifts)))):
        assert abs(surprise.sum()) < 4 * np.sqrt((surprise**2).sum())
    assert data.loc[data["timed_out"] == 1, ["choice", "rt", "outcome"]].isna().all(axis=None)


def contaminated(share):
    values = TRUTH | {"alpha": 0, "contaminants": share}
    return MODEL | {"with": ["contaminants"], "sampling": values}, values


def test_contaminants_are_mixed_into_the_density_and_into_the_chance_of_a_timeout():
    model, values = contaminated(0.3)
    scenario = study(model=model | {"fitting": values}, deadline=1.2) | {"analysis": {"check_fit": False}}
    data = bd.simulate(scenario, participants=1).data
    timed = [np.exp(log_density(0, 1.8, rt - 0.3)) if rt > 0.31 else 0 for rt in data["rt"]]
    late = 0.7 * survival(0, 1.8, 0.9, points=101) + 0.3 * np.exp(-1.2)
    expected = np.where(data["timed_out"], late, 0.7 * np.array(timed) + 0.3 * np.exp(-data["rt"]) / 2)
    assert data["rt"].min() < 0.3 and data["timed_out"].any()
    np.testing.assert_allclose(bd.fit(scenario, data).trials["loglik"], np.log(expected), atol=2e-3)


def test_simulated_contaminants_have_exponential_times():
    times = bd.simulate(study(model=contaminated(0.3)[0]), participants=100).data["rt"]
    assert (times < 0.3).mean() == pytest.approx(0.3 * (1 - np.exp(-0.3)), abs=0.008)


def with_fast_guesses(people, among):
    """2% of the first people's responses come too fast to be decisions."""
    data, random = bd.simulate(study(), participants=people).data, np.random.default_rng(0)
    is_first = pd.factorize(data["participant"])[0] < among
    guessed = is_first & (random.random(len(data)) < 0.02)
    return data.assign(rt=data["rt"].mask(guessed, random.uniform(0.02, 0.2, len(data)))), is_first


def test_fast_guesses_are_named_as_the_cause_of_a_misfit_and_the_add_on_mends_the_estimates():
    data, _ = with_fast_guesses(12, among=12)
    plain, mended = (bd.fit({"models": {"m": MODEL | entry}}, data) for entry in ({}, {"with": ["contaminants"]}))
    assert "[contaminants]" in str(plain) and plain.table["non_decision"].median() < 0.1
    assert mended.table["non_decision"].median() == pytest.approx(0.3, abs=0.03)
    assert mended.table["boundary"].median() == pytest.approx(1.8, abs=0.1)


@pytest.mark.slow
def test_fast_guesses_in_one_group_are_not_claimed_as_caution_or_as_motor_speed():
    data, is_first = with_fast_guesses(40, among=20)
    effects = bd.fit({"models": {"m": MODEL}}, data.assign(group=np.where(is_first, "a", "b"))).record.effects
    assert {"boundary", "non_decision"} <= {each.parameter for each in effects if each.claimed_unchallenged}
    assert {each.parameter for each in effects if each.claimed} == {"contaminants"}


def test_a_plan_recovers_the_boundary_under_a_deadline():
    sampling = TRUTH | {"boundary": {"dist": "Uniform", "lower": 1.7, "upper": 1.9}}
    plan = study(model=MODEL | {"sampling": sampling}, deadline=1.3) | {"analysis": {"method": "mle"}}
    result = bd.evaluate(
        plan | {"goals": {"g": {"type": "estimation_error", "parameter": "boundary"}}, "simulations": 40}
    )
    assert result.designs["d"]["g"]["value"] < 0.12  # leaving the timeouts out gives about 0.3
    assert "deadline was 1.3 s" in prose(result.page.methods)


def test_replayed_trials_keep_the_deadline_and_can_all_be_answered():
    scenario = {"models": {"m": MODEL}, "measurement": {"deadline": 1.3}}
    dataset = dataset_of(Loaded(read_scenario(scenario, None, None)), [TIMED])
    lists = replayed(dataset.task, dataset.trials, 0)[0].draw(Draws(0, 0, 4))
    assert lists.scored.all() and lists.learns.all() and (lists.columns["response deadline"] == 1.3).all()


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (study(model={"use": "rw_softmax", "with": ["contaminants"]}), "choice and its reaction time"),
        (study(deadline=1300), "in seconds.*1.3"),
        (study(model={"use": "rw_softmax"}, deadline=1), "no model has reaction times"),
        (study({"two_step": {"trials": 20}}, {"use": "two_step_hybrid"}, deadline=1), "two-step"),
        (study(of_three()), "two on offer at a time"),
        (
            study({"bandit": {"stages": [{"trials": 9, "p_reward": [0.5] * 4, "offer": 3}]}}),
            "needs 2 options.*has 3",
        ),
    ],
)
def test_plans_that_a_diffusion_cannot_describe_are_refused(scenario, message):
    with pytest.raises(InputError, match=message):
        bd.simulate(scenario, participants=1)


def test_data_that_contradict_the_deadline_or_the_two_bounds_are_refused():
    with pytest.raises(InputError, match=r"responded after 1\.298"):
        bd.fit({"models": {"m": MODEL}, "measurement": {"deadline": 1}}, TIMED)
    data = pd.DataFrame({"choice": [0, 2], "rt": 0.6, "outcome": [0, 1], "offered_0": 1, "offered_1": [0, 1]})
    with pytest.raises(InputError, match=r"needs 2 options on offer.*trial 2.*has 3"):
        bd.fit({"models": {"m": MODEL}}, data.assign(participant=1, offered_2=1))
