"""How people were measured and fitted, and how a model was selected."""

from bayesdesign.report.methods.priors import Wording
from bayesdesign.simulation.context import Document
from bayesdesign.words import exact, share

EVIDENCE = {
    "bic": "the Bayesian information criterion (BIC)",
    "aic": "Akaike's information criterion (AIC)",
    "loo": "Pareto-smoothed importance-sampling leave-one-out cross-validation",
    "smc": "the marginal likelihood from sequential Monte Carlo",
}
METHODS = {"mle": "maximum likelihood", "map": "maximum a posteriori estimation", "pymc": "posterior sampling"}
UNSCORED = (
    "Responses on reinforced trials were left out of the likelihood, though those trials still taught the learner."
)


def measurement(settings: Document, choice: bool) -> list[str]:
    """The simulated responses and people that did not reach the analysis."""
    sentences = []
    if settings["score"] == "unreinforced":
        sentences.append(UNSCORED)
    if settings["missed"] and choice:
        sentences.append(
            f"Each choice had a {share(settings['missed'])} chance of being missed, and then had no outcome."
        )
    elif settings["missed"]:
        sentences.append(f"Each response had a {share(settings['missed'])} chance of being missing.")
    if settings["dropout"]:
        sentences.append(f"Each recruited person had a {share(settings['dropout'])} chance of dropping out.")
    return sentences


def estimation(settings: Document, words: dict[str, Wording]) -> list[str]:
    """How these models were fitted."""
    sampler = (
        f"in PyMC, with {settings['chains']} chains of the No-U-Turn sampler, each of {settings['draws']:,} draws "
        f"after {settings['tune']:,} tuning steps, at a target acceptance rate of {exact(settings['target_accept'])}"
    )
    if settings["pooling"] == "hierarchical":
        sentences = [
            f"Everyone was fitted together in a hierarchical model {sampler}.",
            "People's parameters were multivariate normal after a logit or log transformation of the bounded ones.",
            "The priors below were those of the population's medians. Its standard deviations had half-normal priors "
            "as wide as those on the transformed scale, and its correlations an LKJ prior with shape 2.",
            "Estimates were posterior means.",
        ]
    elif settings["method"] == "pymc":
        sentences = [
            f"Each person was fitted separately {sampler}.",
            "A run that mixed poorly or diverged was repeated with smaller steps or longer chains.",
            "Estimates were posterior means.",
        ]
    else:
        sentences = [f"Each person was fitted separately by {METHODS[settings['method']]}, from many starting points."]
    for name, wording in words.items():
        sentences += wording.fitted(name, with_priors=settings["method"] != "mle")
    return sentences


def trials(simulation: Document) -> str:
    """What a calibration or an error rate was simulated on."""
    source = simulation.get("simulated_on", "each design")
    return "the real participants' own trials" if source.startswith("these people") else source


def evidence(settings: Document, calibration: Document | None) -> list[str]:
    """What models were compared by."""
    if not calibration:
        return [f"Each person's evidence for a model was measured by {EVIDENCE[settings['evidence']]}."]
    return [
        f"Each person's evidence for a model was measured by {EVIDENCE[calibration['evidence']]} and then calibrated.",
        f"To calibrate it, we simulated {calibration['people']:,} people from each model on {trials(calibration)}, "
        "with broad ranges of parameters, and fitted them by maximum likelihood.",
        "We regressed the true model on the differences in evidence (multinomial logistic regression on splines), and "
        "used the regression's log-probabilities in place of the evidence.",
        "The people calibrated on were not those who were scored.",
    ]


def group_rule(rule: str, threshold: float) -> str:
    """How a group's model is named."""
    if rule == "fixed_effects":
        how = "The evidence was summed over people, and a model won if its posterior probability"
    else:
        how = (
            "The group's model was chosen by random-effects selection (Stephan et al., 2009), in which a model won if "
            "its protected exceedance probability (Rigoux et al., 2014)"
        )
    return f"{how} was above {exact(threshold)}. Otherwise the comparison was inconclusive."
