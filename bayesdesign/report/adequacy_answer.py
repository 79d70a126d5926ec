"""What a fit's answer says about whether the models describe the data, and what to try if they do not."""

from collections.abc import Iterator

import numpy as np

from bayesdesign.fitting.checks.adequacy import SUMMARIES
from bayesdesign.fitting.checks.behaviour import OUTCOMES, SMALLEST_SHARE
from bayesdesign.fitting.checks.records import Comparison, Discrepancy, ModelCheck
from bayesdesign.model.two_measures import measures_in
from bayesdesign.report.methods.adequacy import is_split, misfitted, named
from bayesdesign.report.page import Detail
from bayesdesign.results.fit import FitRecord
from bayesdesign.words import listed

_AR1 = "_ar1"  # ends the name of a stock response with autocorrelated noise
MOST_DESCRIBED = 2  # of the other models' misfits. More are only named.
NEXT_TO_NOTHING = 0.2  # of the effect that a win has on people's next choice


def outcomes_with_wrong_sign(result: FitRecord) -> Iterator[str]:
    """As when a shock is coded as 1. The models then take it for a reward, and can learn nothing."""
    checks = result.adequacy.models.values() if result.adequacy else ()
    if staying := next((found for check in checks if len(found := _staying(check, None)) == 2), None):
        win, loss = (each.observed[0] for each in staying)
        if loss - win > 2 * SMALLEST_SHARE:
            yield "The outcomes seem to have the wrong sign, which would make every result here wrong."
            yield Detail(f"People repeat {loss:.0%} of choices after a low outcome, but {win:.0%} after a high one.")
            yield Detail("If a high one is a shock or a loss, put a minus before its column under `data.columns`.")


def answer(result: FitRecord) -> Iterator[str]:
    """In full for the leading model, or for each if they were not compared. The others' misfits are named."""
    if not (adequacy := result.adequacy):
        return
    checks = adequacy.models
    leading = [name for name in checks if result.leader in (None, name)]
    on = f" on {adequacy.played}" if adequacy.played else ""
    blind = {name: _staying(check, None) for name, check in checks.items() if _ignores_rewards(check)}
    for name in leading:
        check = checks[name]
        if misfitted(check):
            extended = bool(result.challenge and name in result.challenge and result.challenge[name].adopted)
            yield f"The data differ from simulations of {name}{on}{', before it is extended' * extended}."
            findings = _findings(check, "responses") + (_findings(check.ratings, "ratings") if check.ratings else [])
            yield from (Detail(f"{finding[0].upper()}{finding[1:]}.") for finding in findings)
            if not extended:  # otherwise the challenge says what to add
                yield from map(Detail, (_choice_advice if adequacy.played else _advice)(check, result, name))
        else:
            ratings = f", and in the ratings {named(check.ratings.aspects)}" if check.ratings else ""
            split = ", also by group or condition" if is_split(adequacy) else ""
            yield f"Simulations of {name} match the data in what was checked{split}: {named(check.aspects)}{ratings}."
    if blind:
        fails = "fails its check, since it does" if len(blind) == 1 else "fail their checks, since they do"
        verdict = f"{listed(blind)} {fails} not respond to rewards as people do."
        yield verdict if blind.keys() & leading else Detail(verdict)
        yield from map(Detail, _repeats(blind))
    others = [name for name, check in checks.items() if misfitted(check) and name not in (*leading, *blind)]
    if len(others) > MOST_DESCRIBED:
        yield Detail(f"Simulations of {listed(others)} do not match the data.")
    else:
        yield from (Detail(f"Simulations of {name} do not match {misfitted(checks[name])}.") for name in others)


def _findings(check: ModelCheck, measure: str) -> list[str]:
    findings = []
    for aspect in check.misfits:
        found = check.aspects[aspect]
        findings.append((f"in {found.among}, " if found.among else "") + _finding(aspect, found, measure))
    return findings


def _finding(aspect: str, found: Discrepancy, measure: str) -> str:
    size, residuals = f"{abs(found.difference):.2f} SD", "the residuals" + (" of ratings" * (measure == "ratings"))
    if aspect == "drift":
        cue = f" {found.where}" if found.where else ""
        return f"{residuals}{cue} drift {'down' if found.difference < 0 else 'up'} by {size} over the experiment"
    if aspect == "curves":
        return f"{measure} to {found.where} lie {size} {'below' if found.difference < 0 else 'above'} its curve"
    if aspect == "outcome":
        return f"{measure} are {size} {'lower' if found.difference < 0 else 'higher'} if their own trial is reinforced"
    unit = SUMMARIES[aspect].unit
    real, made = (f"{x:.0%}" if unit == "%" else f"{x:.2f} {unit}".strip() for x in (found.observed, found.simulated))
    if aspect in ("floor", "ceiling"):
        end = "lowest" if aspect == "floor" else "highest"
        return f"{real} of {measure} have the {end} value, against {made} in the simulations"
    return f"{found.where or f'the {aspect} of {residuals}'} is {real}, against {made} in the simulations"


def _staying(check: ModelCheck, among: str | None) -> list[Comparison]:
    """After a win and after a loss, if a model misfits them."""
    own = [each for each in check.comparisons if each.aspect in check.misfits and each.among == among]
    return [each for each in own if each.series in OUTCOMES]


def _ignores_rewards(check: ModelCheck) -> bool:
    """Whether a win makes people repeat their last choice, and the model hardly at all."""
    if "staying" not in check.misfits or len(staying := _staying(check, None)) < 2:
        return False
    win, loss = staying
    effect = win.observed[0] - loss.observed[0]
    return effect > 2 * SMALLEST_SHARE and abs(win.simulated[0] - loss.simulated[0]) < NEXT_TO_NOTHING * effect


def _repeats(staying: dict[str, list[Comparison]]) -> Iterator[str]:
    win, loss = next(iter(staying.values()))
    shares = (f"{name} repeats {a.simulated[0]:.0%} and {b.simulated[0]:.0%}" for name, (a, b) in staying.items())
    yield f"People repeat {win.observed[0]:.0%} of choices that won and {loss.observed[0]:.0%} of those that lost."
    yield f"In simulations, {'; '.join(shares)}."


def _has(result: FitRecord, name: str, part: str) -> bool:
    """Whether a model already has a free parameter of this kind."""
    return any(part in parameter for parameter in result.models[name].free)


def _choice_advice(check: ModelCheck, result: FitRecord, name: str) -> Iterator[str]:
    if "reaction times" in check.misfits and not _has(result, name, "contaminants"):
        yield f"Even a few fast guesses distort a fit of reaction times. Try {name} with `with: [contaminants]`."
    if _ignores_rewards(check) or check.misfits == ["reaction times"]:
        return
    worst = [found.among for aspect, found in check.aspects.items() if aspect.endswith("staying")]
    staying = _staying(check, worst[0]) if worst else []
    excess = [np.mean(np.subtract(each.observed, each.simulated)) for each in staying]
    if excess and np.mean(excess) > SMALLEST_SHARE / 2 and not _has(result, name, "kernel"):
        yield f"People repeat their choices more than {name} does. Fit it again with `with: [kernel]`."
    elif untried := [f"`with: [{each}]`" for each in ("kernel", "forgetting", "lapse") if not _has(result, name, each)]:
        yield f"Try another learner, or {name} with {listed(untried, 'or')}."


def _advice(check: ModelCheck, result: FitRecord, name: str) -> Iterator[str]:
    in_use, ratings = measures_in(result.scenario["models"][name]["response"])
    beside = f"+{ratings}" if ratings else ""
    plain, suffix = in_use.removesuffix(_AR1), _AR1 if in_use.endswith(_AR1) else ""
    falls = "drift" in check.misfits and check.aspects["drift"].difference < 0
    if "outcome" in check.misfits and check.aspects["outcome"].difference > 0:
        yield "They seem to include the response to the US. If so, write `measurement: {score: unreinforced}`."
    if "ceiling" in check.piled and plain != "rating":
        line, purpose = f"response: rating{suffix}{beside}", "responses that pile up at the ends of a scale"
    elif check.piled and plain not in ("scr", "rating"):
        line, purpose = f"response: scr{suffix}{beside}", "habituation and a floor at zero"
    elif falls and plain != "scr" and not _has(result, name, "habituation"):
        line, purpose = "with: [habituation]", "responses that fade over trials"
    elif "autocorrelation" in check.misfits and in_use in ("gaussian", "scr", "rating"):
        line, purpose = f"response: {in_use}{_AR1}{beside}", "autocorrelated noise"
    elif check.ratings and check.ratings.misfits == ["autocorrelation"] and ratings == "rating":
        line, purpose = f"response: {in_use}{beside}{_AR1}", "autocorrelated noise in the ratings"
    else:
        return
    yield f"Fit again with `{line}` in each model, which allows for {purpose}."
