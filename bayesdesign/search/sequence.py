"""Search the order of the trials itself, by hill climbing from the best staged design.

A change is compared with the current sequence on the same simulated people, so that most of the noise cancels. The
people are replaced every epoch, so that the sequence is not tuned to them.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from bayesdesign.designs.build import STAGE_BREAK
from bayesdesign.designs.design import Design
from bayesdesign.designs.limits import breaches
from bayesdesign.designs.schedule import EVENT_SIGNS, PROBE, conditioning_trials
from bayesdesign.designs.space import Space
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.trials import Array, Task, Trials
from bayesdesign.search.aim import Aim, Glances, values_of
from bayesdesign.search.records import Step
from bayesdesign.simulation.context import Context, Document
from bayesdesign.spec.designs import Limits

EPOCH = 50
STARTS = 16
BATCHES = (0.25, 0.25, 0.5, 1, 2)  # in units of the sequence search's simulations


def _codes(trials: Trials) -> Array:
    """Each trial as 3 x its type + its event."""
    return 3 * trials.type + np.where(trials.learns, trials.outcome != 0, PROBE)


def _places(task: Task, codes: Array) -> list[str | None]:
    """Each trial's context."""
    contexts = task.context_of
    return [contexts[code // 3] for code in codes]


@dataclass(frozen=True)
class _Climber:
    """``stage`` is each trial's stage in the sequence. ``places`` is its context, which stays as the stages had it."""

    aim: Aim
    task: Task
    staged: Design
    stage: Array
    places: list[str | None]
    alphabet: Array
    context: Context

    def design(self, codes: Array) -> Design:
        labels = self.task.labels
        items = [labels[code // 3] + EVENT_SIGNS[code % 3] for code in codes]
        for start in np.flatnonzero(np.diff(self.stage))[::-1] + 1:
            items.insert(start, STAGE_BREAK)
        return Design(
            cues=self.task.cue_names,
            contexts=self.task.contexts or None,
            similarity=self.staged.similarity,
            sequence=tuple(items),
            limits=self.staged.limits,
        )

    def _allowed(self, codes: Array) -> bool:
        if self.task.contexts and _places(self.task, codes) != self.places:
            return False
        trials = conditioning_trials(codes[None] // 3, codes[None] % 3, self.stage)
        return not any(breaches(self.staged.limits or Limits(), self.task, trials, self.aim.setup.scenario.measurement))

    def _change(self, codes: Array, random: np.random.Generator) -> Array:
        """Rewrite, copy, move, swap or reverse a stretch, whose length is log-uniform."""
        size, new = len(codes), codes.copy()
        span = int(np.exp(random.uniform(0, np.log(size / 3 + 1))))
        here, there = (slice(start, start + span) for start in random.integers(0, size - span + 1, 2))
        match random.integers(7):
            case 0:
                new[here] = random.choice(self.alphabet)
            case 1:
                new[here] = np.resize(random.choice(self.alphabet, random.integers(2, 5)), span)
            case 2:
                new[here] = codes[there]
            case 3:
                new = np.insert(np.delete(codes, here), there.start, codes[here])
            case 4:
                new = np.insert(np.delete(codes, here), there.start, np.full(span, random.choice(self.alphabet)))
            case 5:
                wide = slice(min(here.start, there.start), max(here.stop, there.stop))
                new[wide][codes[wide] == random.choice(codes[wide])] = random.choice(self.alphabet)
            case _:
                new[[here.start, there.start]] = codes[[there.start, here.start]]
        return new

    def epoch(self, current: list[int], changes: int, simulations: int, seed: int, progress: float) -> Document:
        """Try some changes. One is kept if it stays ahead through batches of people that double in size.

        As the search goes on, real gains get smaller, so there are more batches and the goal itself counts for more.
        """
        codes, random = np.array(current), np.random.default_rng(seed)
        sizes = np.maximum(simulations * np.array(BATCHES[: 3 + (progress > 0.15) + (progress > 0.5)]), 2).astype(int)

        def look(candidate: Array, batch: int) -> Glances | None:
            return self.aim.look(self.design(candidate), int(sizes[batch]), seed_for(seed, batch), self.context)

        seen = [look(codes, batch) for batch in range(len(sizes))]
        losses = [self.aim.loss(each, progress / 2) for each in seen]
        for _ in range(changes):
            proposals = (self._change(codes, random) for _ in range(200))
            new = next((each for each in proposals if (each != codes).any() and self._allowed(each)), None)
            if new is None:
                break
            found, lead = [], 0.0
            for batch, size in enumerate(sizes):
                found.append(self.aim.loss(look(new, batch), progress / 2))
                if not (lead := lead + size * (losses[batch] - found[-1])) > 0:
                    break
            if lead > 0:
                codes, losses = new, found
        return {"codes": codes.tolist(), "goals": values_of(seen[-1])}


def search_sequence(aim: Aim, space: Space, staged: Design, context: Context) -> tuple[Design, list[Step]]:
    """The best design, which is still the staged one if no sequence beats it, and each epoch's starting score."""
    settings, seed = aim.search.sequence, seed_for(aim.setup.scenario.seed, "sequence")
    assert settings is not None
    schedule = aim.setup.schedule(staged)
    trials = schedule.draw(Draws(seed, 0, STARTS))
    drawn, limits = _codes(trials), staged.limits or Limits()
    by_stage = limits.first_reinforced or limits.max_outcome_run  # these mean nothing without the stages
    stage = trials.stage[0] if by_stage else np.zeros(schedule.length, int)
    # Only what the search's design could produce is used, so a cue that it never reinforces stays unreinforced.
    others = [space.design(point) for point in np.random.default_rng(0).random((16, space.dimensions))]
    alphabet = np.union1d(
        drawn, np.concatenate([_codes(aim.setup.schedule(d).draw(Draws(0, 0, 8))).ravel() for d in others])
    )
    climber = _Climber(aim, schedule.task, staged, stage, _places(schedule.task, drawn[0]), alphabet, context)
    starts = [climber.design(codes) for codes in drawn]
    first = aim.race(starts, max(settings.simulations // 4, 2), seed_for(seed, "starts"), context, "Choosing a start")
    codes, epochs = drawn[starts.index(first)].tolist(), []
    with context.progress.task("Searching sequences", settings.iterations) as advance:
        for number in range(math.ceil(settings.iterations / EPOCH)):
            changes = min(EPOCH, settings.iterations - number * EPOCH)
            progress = number * EPOCH / settings.iterations
            climb = partial(climber.epoch, codes, changes, settings.simulations, seed_for(seed, number), progress)
            epochs.append(context.checkpoints.remember(f"sequence/{number}", climb))
            codes = epochs[-1]["codes"]
            advance(changes)
    late = [climber.design(np.array(epoch["codes"])) for epoch in epochs[:: -max(len(epochs) // 16, 1)][:7]]
    winner = aim.race([staged, *late], 2 * settings.simulations, seed_for(seed, "race"), context, "Racing sequences")
    return winner, [Step(iteration=number * EPOCH, goals=epoch["goals"]) for number, epoch in enumerate(epochs)]
