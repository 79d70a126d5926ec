"""The page of a fit or a pilot."""

from collections.abc import Iterator
from functools import partial

from bayesdesign.analysis.estimates import Estimate
from bayesdesign.fitting.records import PersonFit
from bayesdesign.report import fit_answer
from bayesdesign.report.flags import flag_note
from bayesdesign.report.methods import data
from bayesdesign.report.page import Figure, Page, Row, Section, Table
from bayesdesign.report.pages import adequacy, challenge, effects, exclusion, population, recovery
from bayesdesign.report.plots import estimates
from bayesdesign.report.tables import flag_counts
from bayesdesign.results.fit import FitRecord
from bayesdesign.words import listed

_OWN_COLUMNS = ("participant", "group", "model", "loglik", "bic", "aic", "log_evidence", "best", "scored")


def page(result: FitRecord) -> Page:
    """The conclusion, how the data were read, and everyone's estimates."""
    models = result.models
    counts = [{"model": name} | flag_counts(model.fits) for name, model in models.items()]
    sections = [
        Section("Estimates", [_fits(result), *_people(result), _intervals(result), _groups(result)]),
        Section("Design table", [effects.design(result)]),
        Section("Effects", [*effects.items(result), *effects.populations(result)]),
        Section("Models", [_selection_figure(result), _selection(result)]),
        challenge.section(result),
        adequacy.section(result),
        recovery.section(result),
        Section("Population", list(population.parts(result))),
        Section("Predictions", list(_predictive(result))),
        Section("Exclusions", [exclusion.table(result.excluded)]),
        Section("Fit diagnostics", [Table("flags", "Flagged fits. Only failed ones give no estimate.", counts)]),
    ]
    notes = [*flag_note(model.fits for model in models.values()), *result.notes]
    notes += [*exclusion.notes(result.excluded), *effects.notes(result)]
    sentences = list(fit_answer.answer(result))
    return Page(result.title, sentences, sections, notes, data.fitting(result), result.command, result.reading)


def _fits(result: FitRecord) -> Table:
    def row(fit: PersonFit) -> Row:
        values = {
            f"parameter {name}" if name in _OWN_COLUMNS else name: value for name, value in fit.parameters.items()
        }
        return (
            {key: getattr(fit, key) for key in _OWN_COLUMNS if key != "group" or fit.group is not None}
            | {"flags": fit.flags}
            | ({} if fit.non_learner is None else {"non_learner": fit.non_learner})
            | (fit.diagnostics or {})
            | values
        )

    return Table("fits", "Everyone's estimates and evidence.", [row(fit) for fit in result.fits])


def _intervals(result: FitRecord) -> Table:
    rows = [
        {"participant": fit.participant, "model": fit.model, "parameter": name}
        | {"mean": Estimate(value=fit.parameters[name], interval=about.interval), "sd": about.sd}
        | {"monte_carlo_error": about.monte_carlo_error}
        for fit in result.fits
        for name, about in (fit.posterior or {}).items()
    ]
    return Table("posteriors", "Posterior means with 95% credible intervals.", rows)


def _groups(result: FitRecord) -> Table:
    rows = [
        {"model": row.model, "parameter": row.parameter}
        | {f"mean of {group}": mean for group, mean in row.means.items()}
        | {"t": row.t, "df": row.df, "p": row.p}
        for row in result.groups
    ]
    caption = "Mean estimates."
    if result.computed_in_format >= 3 and result.hierarchies:
        caption = "The learners' means in the fitted population."
    caption += " Brackets are 95% confidence intervals."
    if any(row.p is not None for row in result.groups):
        caption += (
            " The test is that of the effects, before any correction." if result.effects else " The test is Welch's."
        )
    has_population = any(model.population for model in result.models.values())
    return Table("means", caption, rows, brief=not has_population or bool(result.effects))


def _selection_figure(result: FitRecord) -> Figure:
    caption, panels = "The models for the group.", []
    if result.selection:
        selection = result.selection.judged
        panels.append(partial(estimates.group_selection, selection=selection))
        if selection.models[selection.leader].frequency_interval:
            panels.append(partial(estimates.frequencies, selection=selection))
            caption += " The frequencies have 95% credible intervals, and the dotted line is for equally common models."
    return Figure("selection", caption, panels, (3.8, 1 + 0.3 * len(result.models)), 2)


def _selection(result: FitRecord) -> Table:
    rows = [
        {"model": name, "best_for": each.best_for, "summed_log_evidence": each.summed_log_evidence}
        | {"frequency": each.estimated_frequency if each.frequency_interval else each.frequency}
        | {"exceedance": each.exceedance, "protected_exceedance": each.protected_exceedance}
        for name, each in (result.selection.models if result.selection else {}).items()
    ]
    caption = "The models for the group. best_for counts people."
    if again := result.selection and result.selection.challenged:
        caption += f" challenged is each one's probability when all allow for {listed(again.extensions or ())}."
        rows = [row | {"challenged": each.probability} for row, each in zip(rows, again.models.values())]
    return Table("selection", caption, rows, brief=True)


def _people(result: FitRecord) -> Iterator[Figure]:
    for name, model in result.models.items():
        fits = result.fits_of(name)
        panels = [partial(estimates.people, fits=fits, parameter=each) for each in (*model.free, *model.derived)]
        bars = " Bars are 95% credible intervals." if any(fit.posterior is not None for fit in fits) else ""
        yield Figure(f"estimates\n{name}", f"{name}: everyone's estimates.{bars}", panels, (3.1, 2.2), 3)


def _predictive(result: FitRecord) -> Iterator[Figure]:
    kind = "posterior predictive" if result.analysis.gives_posterior else "predictive"
    for name, model in result.models.items():
        check = model.samples["predictive"]
        parts = [check]
        caption = (
            f"{name}: the data (dots) against the 95% {kind} band for each cue or stimulus, each trial being "
            "predicted from the real earlier ones."
        )
        if "measure" in check:
            caption = f"{name} does the task on its own (line, with its 95% band), against the data (dots)."
            parts = [check | {"curves": {key: curve}} for key, curve in check["curves"].items()]  # bands overlap
        panels = [partial(estimates.predictive, check=part, model=name, choice=bool(result.options)) for part in parts]
        yield Figure(f"predictive\n{name}", caption, panels, (4.6, 2.6) if len(panels) == 1 else (3.3, 2.3), 2)
