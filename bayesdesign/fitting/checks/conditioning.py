"""Check fitted conditioning models against the data, by a parametric bootstrap.

Each person is simulated from their own estimates and fitted again, so the simulated residuals have been through the
same fitting as the real ones. A summary is then tested over people, which needs few simulations of each.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from bayesdesign.engine.compiled import Compiled, compile_model
from bayesdesign.fitting.checks.misfit import WHOLE, Compared, Points, condition_masks, group_masks, known_mean
from bayesdesign.fitting.checks.records import Adequacy, Histogram, ModelCheck, ResidualCurve
from bayesdesign.fitting.checks.residuals import SUMMARIES, Residuals
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.estimation import point_fits
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.model import Model
from bayesdesign.model.scale import Scale
from bayesdesign.model.trials import RATING, Array, Task, Trials
from bayesdesign.simulation.context import RunContext
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.spec.models import Analysis

MOST_PEOPLE, MOST_TRIALS = 200, 50_000  # real ones. The trials are over all people.
SIMULATED_PEOPLE, FEWEST_REPLICATES, MOST_REPLICATES = 600, 4, 50
BARS = 24
RESPONSES = "responses"  # the mean responses by cue, which are drawn. What is tested is their residuals.


def check_conditioning(setup: StudySetup, dataset: Dataset, context: RunContext) -> Adequacy | None:
    """Compare each model's residuals with those of its own simulations, for each measure."""
    seed = setup.scenario.seed
    if not len(people := _checked_people(dataset.trials, seed)):
        return None
    trials, groups = dataset.trials[people], group_masks(dataset.groups, people)
    conditions = condition_masks(dataset.task, trials, {name: own[people] for name, own in dataset.sessions.items()})
    replicates = int(np.clip(SIMULATED_PEOPLE // len(trials), FEWEST_REPLICATES, MOST_REPLICATES))
    checks = {}
    for name, model in setup.models.items():
        observed, simulated = _bootstrap(name, model, dataset.task, trials, replicates, seed, context)
        check, *second = (
            _compared(real, replace(made, piles=real.piles), groups, conditions, scale)
            for real, made, scale in zip(observed, simulated, (dataset.responses, dataset.ratings))
        )
        if check:
            checks[name] = check.model_copy(update={"ratings": second[0]}) if second else check
    return Adequacy(people=len(trials), replicates=replicates, models=checks) if checks else None


def _checked_people(trials: Trials, seed: int) -> Array:
    """Those whose responses vary, or a random sample of them if the data are large."""
    varying = np.flatnonzero([len(np.unique(own[np.isfinite(own)])) > 1 for own in trials.responses()])
    most = int(np.clip(MOST_TRIALS // trials.type.shape[1], 1, MOST_PEOPLE))
    return np.sort(np.random.default_rng(seed_for(seed, "checked people")).permutation(varying)[:most])


def _bootstrap(
    name: str, model: Model, task: Task, trials: Trials, replicates: int, seed: int, context: RunContext
) -> tuple[list[Residuals], list[Residuals]]:
    """The real people's residuals, and those of one simulation of them all after another, by maximum likelihood."""
    compiled, who = compile_model(model, task), np.tile(np.arange(len(trials)), replicates)
    estimates = point_fits(model, task, trials, Analysis(), context, f"Checking {name}", quick=True).estimates
    draws = Draws(seed_for(seed, "adequacy", name), 0, len(who))
    copies, _ = compiled.simulator(None)(estimates[who, : len(model.names)], trials[who], draws)
    refitted = point_fits(model, task, copies, Analysis(), context, f"Simulating {name}", quick=True).estimates
    return _residuals(compiled, estimates, trials), _residuals(compiled, refitted, copies)


def _residuals(compiled: Compiled, estimates: Array, trials: Trials) -> list[Residuals]:
    """Of the response, and of any ratings beside it. Those are taken from each person's line on the prediction."""
    latents = compiled.follow(estimates, trials)
    measures = [(np.where(trials.scored, trials.response, np.nan), latents.means[0])]
    if compiled.equations.response.has_ratings:
        ratings = np.where(trials.measured(RATING), trials.columns[RATING], np.nan)
        prediction = np.where(np.isnan(ratings), np.nan, latents.predictions[0])
        prediction -= known_mean(prediction)[:, None]
        slope = known_mean(prediction * ratings) / np.maximum(known_mean(prediction**2), 1e-12)
        measures.append((ratings, known_mean(ratings)[:, None] + slope[:, None] * prediction))
    return [Residuals.of(compiled.task, trials, *measure) for measure in measures]


def _compared(
    observed: Residuals,
    simulated: Residuals,
    groups: Mapping[str, Array],
    conditions: Mapping[str, Array],
    scale: Scale,
) -> ModelCheck | None:
    if not (np.isfinite(observed.values).any() and np.isfinite(simulated.values).any()):
        return None
    replicates = len(simulated.values) // len(observed.values)
    real = {name: observed.within(mask) for name, mask in conditions.items()}
    made = {name: simulated.within(np.tile(mask, (replicates, 1))) for name, mask in conditions.items()}

    def compare(summary: Callable[[Residuals], Points | None]) -> Compared:
        points = ({name: found for name in each if (found := summary(each[name]))} for each in (real, made))
        return Compared.of(next(points), next(points), groups)

    compared = {aspect: compare(summary.function) for aspect, summary in SUMMARIES.items()}
    found = {aspect: compared[aspect].discrepancy(each.smallest, each.point) for aspect, each in SUMMARIES.items()}
    responses = compare(lambda each: each.by_cue(scale.to_file(each.responses)))
    return ModelCheck(
        aspects={aspect: each for aspect, each in found.items() if each},
        comparisons=list(responses.comparisons(RESPONSES)),
        curves=_curves(compared["curves"]),
        histogram=_histogram(
            *(scale.to_file(each.responses[np.isfinite(each.values)]) for each in (observed, simulated))
        ),
    )


def _curves(compared: Compared) -> dict[str, ResidualCurve]:
    """Everyone's. The band is centred on what fitting alone leaves in the residuals."""
    means, curves = compared.means[WHOLE], {}
    for cue, observed, centre, margin in zip(compared.series, means.observed, means.simulated, means.margin):
        if len(parts := np.flatnonzero(np.isfinite(margin))):
            low, high = (centre - margin)[parts].tolist(), (centre + margin)[parts].tolist()
            curves[cue] = ResidualCurve(
                part=(parts + 1).tolist(), observed=observed[parts].tolist(), low=low, high=high
            )
    return curves


def _histogram(observed: Array, simulated: Array) -> Histogram:
    """The outer bars also hold whatever lies beyond them."""
    edges = np.histogram_bin_edges(np.quantile(np.concatenate([observed, simulated]), [0.002, 0.998]), BARS)
    real, made = (np.histogram(each.clip(edges[0], edges[-1]), edges)[0] / len(each) for each in (observed, simulated))
    return Histogram(edges=edges.tolist(), observed=real.tolist(), simulated=made.tolist())
