"""Designs in words. One with fixed counts is given as counts, and one with coin flips as probabilities."""

from collections.abc import Iterator
from itertools import groupby

from bayesdesign.designs.build import Materials, build, stage_lengths
from bayesdesign.designs.cues import split_label
from bayesdesign.designs.design import Design
from bayesdesign.designs.exact import Exact
from bayesdesign.designs.schedule import PROBE, REINFORCED, UNREINFORCED
from bayesdesign.model.trials import Array
from bayesdesign.report.numbers import number
from bayesdesign.simulation.context import Document
from bayesdesign.spec.base import validate
from bayesdesign.spec.designs import Measurement, Stage
from bayesdesign.words import clauses, counted, exact, listed, share, span

_PROBES = "On a probe trial the response was scored, no outcome was given and nothing was learned."


def _counts(labels: list[str], counts: Array) -> str:
    """One stage, from its trial types x events."""
    parts = []
    for label, row in zip(labels, counts.tolist()):
        if taught := row[REINFORCED] + row[UNREINFORCED]:
            if row[REINFORCED] and row[UNREINFORCED]:
                parts.append(f"{taught:,} trials of {label} ({row[REINFORCED]:,} of them reinforced)")
            else:
                parts.append(
                    f"{counted(taught, 'reinforced trial' if row[REINFORCED] else 'unreinforced trial')} of {label}"
                )
        if row[PROBE]:
            parts.append(f"{counted(row[PROBE], 'probe trial')} of {label}")
    return listed(parts)


def _chances(stage: Stage, trials: int, cues: tuple[str, ...]) -> str:
    rates = {split_label(label, cues): rate for label, rate in stage.p_us.items()}
    shown = {label: p for label, p in stage.p_cs.items() if p}
    parts = []
    for label, p in shown.items():
        text = label if len(shown) == 1 else f"{label} with probability {exact(p)}"
        if not stage.probe:
            rate = rates[split_label(label, cues)]
            words = {0.0: "never reinforced", 1.0: "always reinforced"}
            text += f" ({words.get(rate, f'reinforced with probability {exact(rate)}')})"
        parts.append(text)
    return f"{counted(trials, 'probe trial' if stage.probe else 'trial')}, showing {listed(parts)}"


def _staged(written: Document) -> Iterator[str]:
    design = validate(Design, {key: value for key, value in written.items() if key != "limits"})
    if design.stages and design.draw != "exact":
        stages = [_chances(design.stages[s], trials, design.cues or ()) for s, trials in zip(*stage_lengths(design))]
        yield "Each trial and its outcome were drawn at random, anew for each person."
    else:
        schedule = build(design, Measurement(), Materials())
        assert isinstance(schedule, Exact)
        stages = [_counts(schedule.task.labels, counts) for counts in schedule.counts]
        if ((schedule.counts > 0).sum(axis=(1, 2)) > 1).any():
            yield "The counts were fixed, and the order within a stage was shuffled for each person."
    cycle = stages[: len(design.stages)] if design.stages else stages
    for s, text in enumerate(cycle, 1):
        yield f"Stage {s} had {text}." if len(stages) > 1 else f"There was one stage, with {text}."
    if len(stages) > len(cycle):
        repeated = "This stage was repeated" if len(cycle) == 1 else "These stages were repeated in order"
        yield f"{repeated}, for {len(stages):,} stages in all."
        if stages[-1] != cycle[(len(stages) - 1) % len(cycle)]:
            yield f"The last was cut short, and had {stages[-1]}."


def _reversal(task: Document) -> Iterator[str]:
    trials, stimuli = task["trials"], task["stimuli"]
    shown = "one stimulus"
    if stimuli > 1:
        shown = (
            f"{stimuli} stimuli, each shown {span(trials // stimuli, -(-trials // stimuli))} times in shuffled order"
        )
    yield f"It was a probabilistic choice task with {task['options']} options and {shown}."
    rewarded = round(trials * task["reward_probability"])
    if rewarded == trials:
        yield "The correct option was always rewarded, and no other was."
    else:
        other = "the other option" if task["options"] == 2 else "one of the other options"
        yield f"The correct option was rewarded on {rewarded:,} randomly placed trials, and {other} on the rest."
    every = task.get("reverse_every")
    reversals = (trials - 1) // every if every else task["reversals"]
    if not reversals:
        yield "The correct option never changed."
    else:
        when = f"after every {counted(every, 'trial')}" if every else "at even intervals"
        if reversals == 1:
            yield f"The correct option changed once, after {counted(every or -(-trials // 2), 'trial')}."
        else:
            yield f"The correct option changed {reversals:,} times, {when}."


def _sequence(items: list[str]) -> Iterator[str]:
    runs = [(item, len(list(run))) for item, run in groupby(items)]
    order = ", ".join(item if count == 1 else f"{item} ({count} times)" for item, count in runs)
    yield (
        "Everyone had the same order, in which a plus marks a reinforced trial, a minus an unreinforced one and a "
        f"question mark a probe trial: {order}."
    )


def _listed_type(label: str, counts: Document) -> str:
    ends = {key: span(each["min"], each["max"]) for key, each in counts.items()}
    among = []
    if "reinforced" in ends:
        among.append("none reinforced" if ends["reinforced"] == "0" else f"{ends['reinforced']} reinforced")
    if counts["probes"]["max"]:
        among.append(f"{ends['probes']} as probe trials")
    text = f"{ends['trials']} {'trial' if ends['trials'] == '1' else 'trials'} of {label}"
    return f"{text} ({listed(among)})" if among else text


def _lists(about: Document) -> Iterator[str]:
    labels = {label: f"stimulus {label}" if about["options"] else label for label in about["types"]}
    if about["options"]:
        yield f"It was a choice task with {about['options']} options."
    if not (lists := about.get("lists")):
        means = {label: sum(s["trials"] * s["p_cs"].get(label, 0) for s in about["stages"]) for label in labels}
        parts = listed(f"{number(mean)} trials of {labels[label]}" for label, mean in means.items())
        yield f"People were given fixed trial lists in turn, which had on average {parts}."
        return
    parts = listed(_listed_type(labels[label], counts) for label, counts in lists["types"].items())
    if lists["count"] == 1:
        yield f"Everyone was given the same fixed list, with {parts}."
    else:
        yield f"People were given {lists['count']:,} fixed lists in turn, each with {parts}."
    if lists["outcomes"] and not set(lists["outcomes"]) <= {0, 1}:
        yield f"Outcomes ran from {span(*lists['outcomes'])}."
    zero, one = lists["scale"]
    if (zero, one) != (0, 1):
        yield f"The models met them on a scale on which {exact(zero)} counted as 0 and {exact(one)} as 1."


def _limits(limits: Document) -> str:
    parts = []
    if "max_us" in limits:
        parts.append(f"at most {counted(limits['max_us'], 'reinforced trial')}")
    if "max_run" in limits:
        parts.append(f"at most {counted(limits['max_run'], 'trial')} of one type in a row")
    for cue, (low, high) in limits.get("reinforcement", {}).items():
        parts.append(f"{share(low)} to {share(high)} of the trials with {cue} reinforced")
    fewest = limits.get("min_scored", {})
    for cue, count in fewest.items() if isinstance(fewest, dict) else [("each cue", fewest)]:
        parts.append(f"at least {counted(count, 'scored trial')} of {cue}")
    return clauses(parts)


def design(name: str, about: Document) -> list[str]:
    """What one person was given."""
    written, length = about["design"], counted(about["trials"], "trial")
    if (lists := about.get("lists")) and lists["trials"]["min"] < about["trials"]:
        length = f"{lists['trials']['min']:,} to {length}"
    elif "trial_list" in written and not lists:
        length = f"up to {length}"
    paradigm = f", a {written['paradigm'].replace('_', ' ')} paradigm," if "paradigm" in written else ""
    if paradigm.startswith((", a e", ", a o")):
        paradigm = paradigm.replace(", a ", ", an ", 1)
    sentences = [f"The design {name}{paradigm} had {length}."]
    if "reversal" in written:
        sentences += _reversal(written["reversal"])
    elif "sequence" in written:
        sentences += _sequence(written["sequence"])
    elif "trial_list" in written:
        sentences += _lists(about)
    else:
        sentences += _staged(written)
    if limits := _limits(written.get("limits", {})):
        if "stages" in written and written.get("draw") != "exact":
            sentences.append(f"The draws were conditional on each person having {limits}, which can shift these rates.")
        else:
            sentences.append(f"Each person had {limits}.")
    return sentences


def paragraphs(descriptions: Document) -> list[str]:
    """One for each design. The first that has probes says what they are."""
    found, explained = [], False
    for name, about in descriptions.items():
        sentences = design(name, about)
        if not explained and _has_probes(about):
            sentences.append(_PROBES)
            explained = True
        found.append(" ".join(sentences))
    return found


def _has_probes(about: Document) -> bool:
    if about["options"]:
        return any(each["probes"]["max"] for each in (about.get("lists") or {}).get("types", {}).values())
    return -1 in about["_samples"]["outcome"]
