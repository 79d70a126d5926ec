"""Give a two-sided contrast the sign that a search must keep. Otherwise swapping two cues would win as well."""

from bayesdesign.analysis import intervals
from bayesdesign.designs.design import Design
from bayesdesign.engine.workers import open_workers
from bayesdesign.goals.base.effect_goal import Signed
from bayesdesign.model.draws import seed_for
from bayesdesign.search.run import Searcher
from bayesdesign.simulation.objectives import Request, surrogate_objective
from bayesdesign.simulation.setup import StudySetup

STUDIES = 100


def with_signed_contrasts(setup: StudySetup, searcher: Searcher) -> StudySetup:
    """The setup in which each of the search's contrasts has a sign.

    It is that of the first named design to show one clearly, or else of the middle of the ranges, or else positive.
    """
    designs = [*setup.scenario.designs.values(), searcher.middle]
    for name in searcher.aim.goals:
        goal = setup.scenario.goals[name]
        if isinstance(goal, Signed) and goal.lacks_sign:
            signed = [_with_sign(setup, name, sign) for sign in ("positive", "negative")]
            shown = (each for design in designs for each in signed if _power(each, design, name) > goal.level)
            setup = next(shown, signed[0])
    return setup


def _with_sign(setup: StudySetup, name: str, sign: str) -> StudySetup:
    scenario = setup.scenario
    goals = scenario.goals | {name: scenario.goals[name].model_copy(update={"sign": sign})}
    return setup.changed(goals={key: goal.among(scenario.study, goals) for key, goal in goals.items()})


def _power(setup: StudySetup, design: Design, name: str) -> float:
    """The lower end of its interval, from a few studies."""
    request = Request(setup, design, STUDIES, seed_for(setup.scenario.seed, "sign"))
    with open_workers(1, None, print) as workers:
        (seen,) = surrogate_objective([request], [name], workers)
    return intervals.proportion(round(STUDIES * seen[name].value), STUDIES).low if seen else 0.0
