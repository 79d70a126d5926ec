"""The page of a fit or a pilot."""

from collections.abc import Iterator
from functools import partial

from bayesdesign.inference.fits import RHAT
from bayesdesign.inference.group import INCONCLUSIVE
from bayesdesign.report import answer, methods
from bayesdesign.report.numbers import number, shown
from bayesdesign.report.page import Figure, Page, Row, Section, Table
from bayesdesign.report.plots import estimates
from bayesdesign.report.tables import flag_counts
from bayesdesign.scoring.validity import inflated_rates
from bayesdesign.simulation.context import Document
from bayesdesign.words import counted, listed

_OWN_COLUMNS = ("participant", "group", "model", "loglik", "bic", "aic", "log_evidence", "best", "scored")


def page(document: Document) -> Page:
    """The conclusion, how the data were read, and everyone's estimates."""
    models, selection = document["models"], document.get("selection")
    panels = [partial(estimates.group_selection, selection=selection)] if selection else []
    chosen = Figure("selection", "The models for the group.", panels, (4.6, 1 + 0.3 * len(models)))
    counts = [{"model": name} | flag_counts(model["fits"]) for name, model in models.items()]
    sections = [
        Section("Estimates", [_fits(document), *_people(document), _intervals(document), _groups(document)]),
        Section("Models", [chosen, _selection(document)]),
        Section("Population", list(_population(document))),
        Section("Predictions", list(_predictive(document))),
        Section("Fit diagnostics", [Table("flags", "Flagged fits. Only failed ones give no estimate.", counts)]),
    ]
    notes = [*document["reading"], *answer.flag_note(model["fits"] for model in models.values()), *document["notes"]]
    paragraphs = methods.fitting(document)
    title = document["scenario"]["title"] or document["name"]
    return Page(
        title, list(_answer(document)), sections, notes, paragraphs, methods.references(paragraphs), document["command"]
    )


def _answer(document: Document) -> Iterator[str]:
    models, people = document["models"], len(document["fits"]) // len(document["models"])
    if selection := document.get("selection"):
        best = max(selection["models"], key=lambda name: selection["models"][name]["probability"])
        kind = "protected exceedance" if selection["rule"] == "random_effects" else "posterior"
        probability = f"a {kind} probability of {selection['models'][best]['probability']:.3f}"
        if selection["winner"] == INCONCLUSIVE:
            yield f"The comparison of models is inconclusive: {best} leads, with {probability}."
        else:
            yield f"{best} is the best model for these {selection['people']} people, with {probability}."
        rate = selection["false_winner_rate"]
        if rate and inflated_rates(selection, selection):
            yield f"Beware: this rule names too many false winners here, so do not rely on {best}."
        if rate:
            evidence = ("calibrated " if "calibration" in selection else "") + rate["evidence"].upper()
            yield (
                f"When all models are equally common, this rule names a false winner in {shown(rate)} of studies "
                f"(simulated on {rate['simulated_on']}, by {evidence})."
            )
        if selection["left_out"]:
            yield f"Left out of the comparison, since a fit failed: {listed(selection['left_out'])}."
    method = document["scenario"]["analysis"]["method"]
    yield f"Fitted {listed(models)} to {counted(people, 'person', 'people')} by {method}."
    for name, model in models.items():
        if population := model.get("population"):
            spreads = listed(
                f"{p} {number(v['mean']['value'])} (SD {number(v['sd']['value'])})"
                for p, v in population["parameters"].items()
            )
            checks = population["diagnostics"]
            yield f"Under {name}, the population's means are {spreads}."
            doubtful = checks["rhat"] > RHAT or checks["divergences"] > 0
            doubt = " Do not rely on it yet: raise analysis.tune, draws or target_accept." * doubtful
            yield (
                f"Its largest R-hat is {checks['rhat']:.3f} and its smallest ESS {checks['ess']:.0f}, with "
                f"{counted(checks['divergences'], 'divergence')}.{doubt}"
            )
    for name, file in document.get("declarations", {}).items():
        yield f"To plan with the population of {name}, write `use:` with the path of {file} in the output folder."


def _fits(document: Document) -> Table:
    def row(fit: Document) -> Row:
        values = {
            f"parameter {name}" if name in _OWN_COLUMNS else name: value for name, value in fit["parameters"].items()
        }
        return (
            {key: fit[key] for key in _OWN_COLUMNS if key in fit}
            | {"flags": fit["flags"]}
            | fit.get("diagnostics", {})
            | values
        )

    return Table("fits", "Everyone's estimates and evidence.", [row(fit) for fit in document["fits"]])


def _intervals(document: Document) -> Table:
    rows = [
        {"participant": fit["participant"], "model": fit["model"], "parameter": name}
        | {"mean": {"value": fit["parameters"][name], "interval": about["interval"]}, "sd": about["sd"]}
        | {"monte_carlo_error": about["monte_carlo_error"]}
        for fit in document["fits"]
        for name, about in fit.get("posterior", {}).items()
    ]
    return Table("posteriors", "Posterior means with 95% credible intervals.", rows)


def _groups(document: Document) -> Table:
    rows = [
        {"model": row["model"], "parameter": row["parameter"]}
        | {f"mean of {group}": mean for group, mean in row["means"].items()}
        | {key: row.get(key) for key in ("t", "df", "p")}
        for row in document["groups"]
    ]
    caption = "Mean estimates." + " Brackets are 95% confidence intervals." * (
        document["scenario"]["analysis"]["pooling"] == "none"
    )
    caption += " The test is Welch's." * any("t" in row for row in document["groups"])
    return Table("means", caption, rows, brief=True)


def _selection(document: Document) -> Table:
    keys = ("best_for", "summed_log_evidence", "frequency", "exceedance", "protected_exceedance")
    models = document.get("selection", {}).get("models", {})
    rows = [{"model": name} | {key: each[key] for key in keys} for name, each in models.items()]
    return Table("selection", "The models for the group. best_for counts people.", rows, brief=True)


def _population(document: Document) -> Iterator[Table | Figure]:
    found = {name: model["population"] for name, model in document["models"].items() if "population" in model}
    rows = [
        {"model": m, "parameter": name} | row for m, each in found.items() for name, row in each["parameters"].items()
    ]
    caption = "The population, with 95% credible intervals. Separate fits overstate its SD."
    yield Table("population", caption, rows, brief=True)
    for model, each in found.items():
        panels = [partial(estimates.density, values=draws, title=title) for title, draws in each["_samples"].items()]
        yield Figure(f"population\n{model}", f"{model}: the population's posterior.", panels, (2.35, 1.9), 4)
    rows = [
        {"model": model, "parameter": first, "with": second, "correlation": r}
        for model, each in found.items()
        for first, others in each["correlations"].items()
        for second, r in others.items()
    ]
    yield Table("correlations", "The parameters' correlations in the population, on the normal scale.", rows)


def _people(document: Document) -> Iterator[Figure]:
    for name, model in document["models"].items():
        fits = [fit for fit in document["fits"] if fit["model"] == name]
        panels = [partial(estimates.people, fits=fits, parameter=each) for each in (*model["free"], *model["derived"])]
        bars = " Bars are 95% credible intervals." * any("posterior" in fit for fit in fits)
        yield Figure(f"estimates\n{name}", f"{name}: everyone's estimates.{bars}", panels, (3.1, 2.2), 3)


def _predictive(document: Document) -> Iterator[Figure]:
    kind = "posterior predictive" if document["scenario"]["analysis"]["method"] == "pymc" else "predictive"
    for name, model in document["models"].items():
        panel = partial(
            estimates.predictive, check=model["_samples"]["predictive"], model=name, choice=bool(document["options"])
        )
        caption = (
            f"{name}: the data (dots) against the 95% {kind} band for each cue or stimulus, each trial being "
            "predicted from the real earlier ones."
        )
        yield Figure(f"predictive\n{name}", caption, [panel], (4.6, 2.6))
