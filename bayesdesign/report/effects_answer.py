"""What a fit's answer says of effects: whether to stop, the planned tests, the exploratory ones, and non-learners."""

from collections import Counter
from collections.abc import Iterator

from bayesdesign.analysis.data import EVERYONE
from bayesdesign.fitting.effect_records import EffectFound, HypothesisResult
from bayesdesign.report.methods.effects import evidence
from bayesdesign.report.numbers import point, shown, whole_percent
from bayesdesign.report.page import Detail
from bayesdesign.report.pages import challenge
from bayesdesign.report.qualifiers import CONFIDENCE, interval_line, with_interval
from bayesdesign.results.fit import FitRecord
from bayesdesign.words import counted, listed, people, share, were

LEVEL = 0.05
MOST_SHARES = 4  # of non-learners


def stopping(result: FitRecord) -> Iterator[str]:
    """Whether a study with several looks stops or goes on."""
    if not (now := result.stopping):
        return
    where = f"This is look {now.look} of {now.looks}, with data from {people(now.participants)}"
    if now.look == now.looks or now.stop:
        yield "Stop: this is the last look." if now.look == now.looks else "Stop: every hypothesis is decided."
        yield Detail(f"{where}.")
    elif any(each.problem for each in of_the_study(result).values()) and now.look:
        yield "This look cannot say whether to stop until every hypothesis can be tested."
        yield Detail(f"{where}.")
    else:
        yield f"Go on until {people(now.next_participants or 0)} are recruited in all."
        if now.look:
            yield Detail(f"{where}, and it leaves a hypothesis undecided.")
        else:
            yield Detail(
                f"The data from {people(now.participants)} do not reach the first look, so nothing is decided."
            )
    if 0 < now.look < now.looks and now.participants > now.sizes[now.look - 1]:
        yield f"Beware: this look was planned at {people(now.sizes[now.look - 1])}."
        yield Detail("The planned error rates hold only if you look once at each planned size.")


def of_the_study(result: FitRecord) -> dict[str, HypothesisResult]:
    """The planned tests that are hypotheses of the scenario's study."""
    goals = result.scenario["goals"]
    return {name: found for name, found in (result.hypotheses or {}).items() if goals[name]["type"] == "hypothesis"}


def awaiting_a_look(result: FitRecord) -> list[str]:
    """The hypotheses that are not judged, since the data do not reach the first look."""
    return list(of_the_study(result)) if result.stopping and not result.stopping.look else []


def planned(result: FitRecord) -> Iterator[str]:
    """What each planned test found. Those that share a reason for not being run are named together."""
    not_run: dict[str, list[str]] = {}
    for name, found in (result.hypotheses or {}).items():
        if found.problem:
            not_run.setdefault(found.problem, []).append(name)
        elif name not in awaiting_a_look(result):
            yield f"The planned test {name} {verdict(found)}."
            yield from _figures(found)
            yield from challenged(name, found, result)
    for problem, names in not_run.items():
        yield f"The planned test{'s' * (len(names) > 1)} {were(names)} not run: {problem}."


def verdict(found: HypothesisResult) -> str:
    """What a planned test decided, as the words that follow its name."""
    if found.rule == "precision":
        return f"{'reaches' if found.settled else 'does not reach'} its precision of {shown(found.margin)}"
    if found.rule == "equivalence":
        return f"{'shows' if found.settled else 'does not show'} equivalence within {shown(found.margin)}"
    if found.decision == "inconclusive":
        return "is not significant" if found.rule == "test" else "is inconclusive"
    return "finds its effect" if found.decision == "effect" else "finds evidence for no effect"


def _figures(found: HypothesisResult) -> Iterator[Detail]:
    """A planned test's estimate, with the interval at that test's level and sides."""
    subject = f"{found.parameter} ({found.effect})"
    if not (estimate := found.with_interval):
        yield Detail(f"The test of {subject} gives {evidence(found)}.")
        return
    yield Detail(f"The effect on {subject} is {point(estimate)}, with {evidence(found)}.")
    coverage = 1 - found.level * (2 if found.rule == "equivalence" else 1)
    sides = "one-sided " if estimate.interval and None in estimate.interval else ""
    yield from interval_line(estimate, f"{sides}{share(coverage)} confidence interval")


def challenged(name: str, found: HypothesisResult, result: FitRecord) -> Iterator[str]:
    """What became of a planned test under its model's adopted extensions, and on the other scale."""
    if (again := found.challenged) and result.challenge and found.model:
        outcome = f"could not be run: {again.problem}" if again.problem else verdict(again)
        allowing = f"When the model allows for {listed(result.challenge[found.model].adopted)}, {name} {outcome}."
        if found.decision == "inconclusive":
            yield Detail(allowing) if again.decision == found.decision else allowing
        elif again.decision == found.decision:
            yield Detail(f"That survives the challenge by rival explanations. {allowing}")
        else:
            yield f"Beware: the result of {name} does not survive the challenge by rival explanations."
            yield Detail(allowing)
        if not again.problem:
            yield from _figures(again)
    for row in result.effects or ():
        if row.planned == name:
            yield from challenge.of_scale(row)


def explored(result: FitRecord) -> Iterator[str]:
    """The exploratory effects that are claimed, and what could not be fitted or tested."""
    effects = [each for each in result.effects or () if not each.planned]
    if tested := [each for each in effects if each.p is not None]:
        yield from _claims(result, tested)
    for name, model in result.models.items():
        if model.hierarchy and not model.hierarchy.converged:
            yield f"The hierarchical fit of {name} failed."
            yield Detail("Try fewer free parameters, groups or covariates.")
            continue
        for problem, count in Counter(each.problem for each in effects if each.model == name and each.problem).items():
            yield f"Under {name}, {counted(count, 'effect')} could not be tested: {problem}."


def _claims(result: FitRecord, tested: list[EffectFound]) -> Iterator[str]:
    """Each effect is one finding, however many models show it. What only a beaten model shows is a detail."""
    corrected = result.computed_in_format >= 3
    told = [each for each in tested if (each.claimed if corrected else each.p is not None and each.p < LEVEL)]
    alike: dict[tuple[str, str], list[EffectFound]] = {}
    for each in sorted(told, key=lambda each: each.model != result.leader):
        alike.setdefault((each.parameter, each.effect), []).append(each.challenged or each)
    winner = result.selection.winner if result.selection else None
    only_in_beaten: list[EffectFound] = []
    for first, *others in alike.values():
        if winner in result.models and first.model != winner:
            only_in_beaten += [first, *others]
            continue
        size = "significant" if first.estimate.value is None else point(first.estimate)
        yield f"Under {_model(first)}, the effect on {first.parameter} ({first.effect}) is {size}."
        yield from interval_line(first.estimate, CONFIDENCE)
        yield Detail(f"The test was exploratory, and gives {_p(first, corrected)}.")
        yield from (Detail(f"{_model(each)} shows it too: {_result(each, corrected)}.") for each in others)
    yield _tally(tested, len(told), corrected)
    for each in only_in_beaten:
        effect = f"an effect on {each.parameter} ({each.effect})"
        yield Detail(f"{_model(each)}, which is not the best model, shows {effect}: {_result(each, corrected)}.")
    yield from map(Detail, challenge.of_effects(tested))


def _tally(tested: list[EffectFound], told: int, corrected: bool) -> str:
    tests = counted(len(tested), "exploratory test")
    if not corrected:
        return f"Of {tests}, p is below {LEVEL} for {told or 'none'}, without a correction."
    hurdles = "Holm's correction"
    if any(each.challenged or each.other_scale for each in tested):
        hurdles += " and the challenge by rival explanations"
    return f"Of {tests}, {told or 'none'} {'survive' if told > 1 else 'survives'} {hurdles}."


def _model(found: EffectFound) -> str:
    return f"{found.model} with {listed(found.extensions)}" if found.extensions else found.model


def _p(found: EffectFound, corrected: bool) -> str:
    return f"adjusted p = {shown(found.p_adjusted)}" if corrected else f"uncorrected p = {shown(found.p)}"


def _result(found: EffectFound, corrected: bool) -> str:
    if found.estimate.value is None:
        return f"its test gives {_p(found, corrected)}"
    return f"it is {with_interval(found.estimate, CONFIDENCE)}, with {_p(found, corrected)}"


def no_learning(result: FitRecord) -> Iterator[str]:
    """If no model finds any, as when a wrong column was read."""
    verdicts = {model.hierarchy.shows_learning for model in result.models.values() if model.hierarchy}
    if verdicts - {None} == {False}:
        yield "The data show no clear sign of learning, so the estimates of how people learn mean little."
        if result.options:
            yield Detail("Check the outcomes, and that a choice is the option that was chosen and not its key or side.")
        else:
            yield Detail("Check that each response is on the same row as its cue and its outcome.")


def non_learners(result: FitRecord) -> Iterator[str]:
    """Their share under the leading model, if it has one."""
    name = result.leader or next(iter(result.models))
    hierarchy = result.models[name].hierarchy
    if not hierarchy or hierarchy.shows_learning is False:  # they cannot be told from very slow learners then
        return
    if not (rows := [row for row in hierarchy.non_learners or () if row.share.value is not None]):
        return
    most = whole_percent(max(row.share.number for row in rows))
    if len(rows) == 1:
        yield f"Under {name}, {most} of people show no learning."
        yield from interval_line(rows[0].share, CONFIDENCE, whole_percent)
    else:
        unit = "a group" if len({row.group for row in rows}) > 1 else "a session"
        yield f"Under {name}, the share of people in {unit} who show no learning is {most} at its highest."
        for row in rows if len(rows) <= MOST_SHARES else ():  # the table has them all
            places = [f"the group {row.group}"] if row.group != EVERYONE else []
            places += [f"session {row.session}"] if row.session else []
            yield Detail(f"In {listed(places)}, the share is {with_interval(row.share, CONFIDENCE, whole_percent)}.")
    yield Detail("Means and effects are those of the people who learn.")
