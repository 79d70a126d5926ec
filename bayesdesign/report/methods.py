"""The methods paragraphs, worded so that they can go into a preregistration."""

from bayesdesign.planning.context import Document
from bayesdesign.report.answer import measure, sweep_sentences
from bayesdesign.report.numbers import counted, listed, shown
from bayesdesign.report.tables import estimate
from bayesdesign.spec.scenario import OPTIMIZED

_REFERENCES = {
    "Beeckmans": "Beeckmans, M., Huycke, P., Verguts, T., & Verbeke, P. (2023). How much data do we need to "
    "estimate computational models of decision-making? The COMPASS toolbox. Behavior Research Methods, "
    "doi:10.3758/s13428-023-02165-7.",
    "Melinscak": "Melinscak, F., & Bach, D. R. (2020). Computational optimization of associative learning "
    "experiments. PLOS Computational Biology, e1007593.",
    "Rigoux": "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). Bayesian model selection for group "
    "studies - revisited. NeuroImage, 84, 971-985.",
    "Stephan": "Stephan, K. E., Penny, W. D., Daunizeau, J., Moran, R. J., & Friston, K. J. (2009). Bayesian model "
    "selection for group studies. NeuroImage, 46, 1004-1017.",
}
_EVIDENCE = {
    "bic": "BIC",
    "aic": "AIC",
    "loo": "PSIS leave-one-out cross-validation",
    "smc": "the SMC marginal likelihood",
}


def references(paragraphs: list[str]) -> list[str]:
    """The works that the paragraphs cite."""
    return [entry for author, entry in _REFERENCES.items() if any(author in paragraph for paragraph in paragraphs)]


def _priors(priors: Document) -> str:
    def exact(prior: Document | float) -> str:
        if not isinstance(prior, dict):
            return f"= {prior:g}"
        return f"~ {prior['dist']}({', '.join(f'{key} {value:g}' for key, value in prior.items() if key != 'dist')})"

    return ", ".join(f"{name} {exact(prior)}" for name, prior in priors.items())


def _fitting(name: str, model: Document, method: str) -> str:
    def bounded(parameter: str, prior: Document | float) -> str:
        if method == "mle" and isinstance(prior, dict) and {"lower", "upper"} <= prior.keys():
            return f"{parameter} in [{prior['lower']:g}, {prior['upper']:g}]"
        return _priors({parameter: prior})

    return f"{name}: {', '.join(bounded(*item) for item in model['fitting'].items())}"


def analysis(scenario: Document) -> str:
    """How each data set is fitted and compared."""
    settings, models = scenario["analysis"], scenario["models"]
    sampler = f"{settings['chains']} NUTS chains of {settings['draws']:,} draws after {settings['tune']:,} tuning steps"
    how = {
        "mle": "by maximum likelihood from many starting points, within these bounds",
        "map": "by maximum a posteriori estimation, with these priors",
        "pymc": f"in PyMC ({sampler}; estimates are posterior means), with these priors",
    }[settings["method"]]
    who = "Each person was fitted separately"
    if settings["pooling"] == "hierarchical":
        who = "People's parameters were taken to be multivariate normal on a logit or log scale, and fitted together"
    priors = "; ".join(_fitting(name, model, settings["method"]) for name, model in models.items())
    compared = f" Models were compared by {_EVIDENCE[settings['evidence']]}." if len(models) > 1 else ""
    scored = scenario["measurement"]["score"] == "unreinforced"
    return f"{who} {how} ({priors}).{compared}" + " Responses on reinforced trials were not scored." * scored


def group_rule(rule: str, threshold: float) -> str:
    """How a group's model is named."""
    if rule == "fixed_effects":
        return f"A model won if its posterior probability from the summed evidence was above {threshold:g}."
    return (
        "Models were selected for the group by random-effects selection (Stephan et al., 2009). A model won if its "
        f"protected exceedance probability (Rigoux et al., 2014) was above {threshold:g}."
    )


def software(document: Document) -> str:
    """The seed and the versions."""
    versions = listed(f"{name} {version}" for name, version in document["versions"].items())
    return f"The seed was {document['seed']}, and the software was {versions}."


def _goal(name: str, goal: Document) -> str:
    text = f"The goal {name} was the {measure(goal)}"
    if "level" in goal:
        test = "Pearson's r" if "correlation" in goal else "a paired t test" if "paired" in goal else "Welch's t test"
        sides = "two-sided" if goal["alternative"] == "two-sided" else f"one-sided ({goal['alternative']})"
        text += f", by {test}, {sides} at the {goal['level']:g} level"
    text += " (Beeckmans et al., 2023)." if goal["type"].endswith(("correlation", "difference")) else "."
    if goal.get("fit_with"):
        text += f" The data came from {goal.get('model')} and were fitted with {goal['fit_with']}."
    changes = {
        "everyone": goal.get("sampling"),
        **{name: group["sampling"] for name, group in goal.get("groups", {}).items()},
    }
    text += "".join(f" For {who}, {_priors(priors)}." for who, priors in changes.items() if priors)
    if "paired" in goal:
        text += f" Parameters correlated {goal['paired']['correlation']:g} between the conditions."
    if "population" in goal:
        text += f" The models' shares of the population were {shown(goal['population'])}."
    return text + (
        f" {group_rule(goal['rule'], goal['threshold'])}" if "rule" in goal and goal.get("participants", 1) > 1 else ""
    )


def _design(name: str, about: Document) -> str:
    design = about["design"]
    if "stages" in design:
        draw = "fixed counts in shuffled order" if design.get("draw") == "exact" else "trials drawn independently"
        stages = [
            f"{s['trials']} trials with P(CS) {shown(s['p_cs'])} and P(US|CS) {shown(s['p_us']) or 'none'}"
            for s in design["stages"]
        ]
        what = f"{draw}; " + "; then ".join(stages) + ("; repeating" if "total_trials" in design else "")
    elif "sequence" in design:
        what = "in the fixed order " + " ".join(design["sequence"])
    else:
        kind = next(key for key in ("reversal", "notation", "paradigm", "trial_list") if key in design)
        what = f"{kind}: {shown(design[kind])}".replace("_", " ", 1 if kind == "trial_list" else 0)
    limits = f", within the limits {shown(design['limits'])}" if design.get("limits") else ""
    return f"The design {name} had {counted(about['trials'], 'trial')} ({what}){limits}."


def _search(search: Document) -> str:
    fitted = f", fitted by {search['method']}" if "method" in search else ""
    last = "a hill climb over fixed sequences" if "sequence" in search else "a local refinement"
    return (
        f"The design {OPTIMIZED} came from {search['iterations']} iterations of Gaussian-process optimisation with "
        f"{search['simulations']} simulations each{fitted}, a race among the best designs, and {last}. "
        "It was then scored on simulations that the search never saw."
    )


def planning(document: Document) -> list[str]:
    """What was simulated, how it was analysed, what came out, and what it assumes."""
    scenario = document["scenario"]
    measurement, search = scenario["measurement"], scenario.get("search")
    models = "; ".join(
        f"{name}, with a {model['response']} response: {_priors(model['sampling'])}"
        + (f", correlated as {shown(model['correlations'])}" if model.get("correlations") else "")
        for name, model in scenario["models"].items()
    )
    sentences = [
        "We planned the study by simulation, following Melinscak and Bach (2020). Each simulated participant had "
        f"parameters drawn from a sampling prior, truncated to their valid range ({models}).",
        *([f"Each response was missing with probability {measurement['missed']:g}."] * bool(measurement["missed"])),
        *(
            [f"Each recruited person dropped out with probability {measurement['dropout']:g}."]
            * bool(measurement["dropout"])
        ),
        analysis(scenario),
        *(_goal(name, goal) for name, goal in scenario["goals"].items()),
    ]
    designs = [_design(name, about) for name, about in document["descriptions"].items()]
    if search:
        designs.append(_search(search))
    results = []
    for goal in scenario["goals"]:
        values = listed(f"{shown(estimate(scores[goal]))} for {name}" for name, scores in document["designs"].items())
        results.append(f"{goal} was {values}")
    closing = (
        f"In {scenario['simulations']:,} simulated studies per figure (for model selection, per true model), "
        f"{'; '.join(results)}. {' '.join([*sweep_sentences(document), ''])}Brackets are 95% Monte Carlo intervals: "
        "Clopper-Pearson for shares, and t for means. The figures assume that the models and sampling priors "
        "describe real participants, and the intervals do not cover doubt about that. "
    )
    return [" ".join(sentences), " ".join(designs), closing + software(document)]
