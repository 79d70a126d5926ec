"""Model selection as a hypothesis of a scenario's study."""

import numpy as np
import pytest

import bayesdesign as bd
from bayesdesign.goals.base.selection import _People
from tests.helpers import setup_of, two_models

GROUPS = {"learners": {"participants": 12}, "guessers": {"participants": 8, "non_learners": 0.9}}
STUDY = {"model": "rw", "groups": GROUPS, "effects": [{"parameter": "sd", "group": "guessers", "d": 0.3}]}
H1 = {
    "type": "hypothesis",
    "responses": {"plus": {"cue": "A", "stage": 1}, "minus": {"cue": "B", "stage": 1}},
    "effect": "group",
}


def selection(**keys):
    return {"type": "model_selection", "calibrate": False} | keys


def scenario(study=STUDY, **goals):
    return two_models(
        study=study, goals=goals, simulations=20, models={name: {"use": name} for name in ("rw", "baseline_gaussian")}
    )


def test_each_group_is_judged_on_its_own_people_and_counts_in_the_joint():
    found = bd.evaluate(scenario(H1=H1, a=selection(group="learners"), b=selection(group="guessers")))
    h1, a, b = (found.designs["d"][name] for name in ("H1", "a", "b"))
    assert (a["people"]["recruited"], a["people"]["analysed"], b["people"]["analysed"]) == (20, 12, 8)
    assert a["value"] == a["by_model"]["rw"]["value"] > 0.7 and b["value"] < 0.3
    assert h1["joint"] == a["joint"] == b["joint"] and h1["joint"]["value"] <= b["value"] < h1["value"]
    alone = bd.evaluate(scenario(None, a=selection(participants=12))).designs["d"]["a"]
    assert (a["by_model"], a["false_winner_rate"]) == (alone["by_model"], alone["false_winner_rate"])
    assert "the best for the group learners" in " ".join(str(found).split())


def test_it_has_the_hypotheses_cohorts_at_any_size():
    setup = setup_of(scenario(H1=H1, a=selection(group="guessers"), b=selection(study=True))).with_participants(40)
    evaluators = setup.evaluators(setup.schedule(setup.scenario.designs["d"]).task, ["H1", "a", "b"], 5, 1)
    cells = list(evaluators["H1"].studies(True)[0].sizes)
    assert [size for _, size in cells] == [24, 16]
    for name, wanted in (("a", cells[1:]), ("b", cells)):
        needs = [need for need in evaluators[name].needs(True) if need.cohort.name == "rw"]
        assert [(need.cohort, need.people // 5) for need in needs] == wanted


def test_it_needs_no_other_hypothesis_and_follows_a_sweep():
    found = bd.run(
        scenario(a=selection(group="learners")) | {"sweep": {"grid": {"participants": [10, 20]}, "target": 0.7}}
    )
    cells = found.tables["sweep"][["participants", "analysed", "cost"]]
    assert cells.to_numpy().tolist() == [[10, 6, 10 * 48], [20, 12, 20 * 48]]
    assert "d with 20 people" in str(found) and "only" not in str(found)


def test_a_study_takes_the_next_people_of_every_cohort():
    cohorts = [_People(np.array(ids)[:, None], np.array(ids) > 1) for ids in ([0, 1, 2, 3], [10, 11])]
    people = _People.by_study(cohorts, 2)
    assert people.evidence[:, 0].tolist() == [0, 1, 10, 2, 3, 11]
    assert people.stayed.tolist() == [False, False, True, True, True, True]


def test_fit_selects_within_the_group(monkeypatch):
    monkeypatch.setattr("bayesdesign.fitting.comparison.FALSE_WINNER_PEOPLE", 100)
    given = scenario(a=selection(group="learners")) | {"analysis": {"check_fit": False, "test": "separate"}}
    data = bd.simulate(given).data
    within = bd.fit(given, data)
    alone = bd.fit(
        given | {"study": None, "goals": {"a": selection(participants=12)}}, data.query("group == 'learners'")
    )
    assert "12 people in the group learners" in str(within)
    for name, standing in alone.record.selection.models.items():
        assert within.record.selection.models[name].probability == pytest.approx(standing.probability, abs=1e-3)
    with pytest.raises(bd.InputError, match="nobody in the data is in it"):
        bd.fit(given, data.drop(columns="group"))


@pytest.mark.parametrize(
    ("study", "keys", "message"),
    [
        (None, {"study": True}, "has no study"),
        (STUDY, {"group": "other"}, "other"),
        (STUDY, {"study": True, "participants": 5}, "takes its people from the study"),
        (STUDY | {"looks": 2}, {"study": True}, "has looks"),
        (STUDY | {"sessions": ["a", "b"], "stability": 0.5}, {"study": True}, "several sessions"),
    ],
)
def test_what_cannot_be_planned_is_refused(study, keys, message):
    with pytest.raises(bd.InputError, match=message):
        setup_of(scenario(study, a=selection(**keys)))
