"""A pilot's posterior, its declarations, and the plans that carry its uncertainty."""

import html
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import bayesdesign as bd
from bayesdesign.analysis.estimates import Estimate
from bayesdesign.errors import InputError
from bayesdesign.files.documents import read_yaml
from bayesdesign.fitting.records import Convergence, PopulationParameter, SampledPopulation
from bayesdesign.goals.base.evaluator import Cohort
from bayesdesign.inference.convergence import convergence
from bayesdesign.inference.links import Link
from bayesdesign.inference.population.fit import fit_population
from bayesdesign.inference.population.gibbs import FREEDOM, Chains
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.inference.population.mixture import Predictors
from bayesdesign.inference.population.study import StudySites
from bayesdesign.model.draws import Draws
from bayesdesign.report.pages.population import caption
from bayesdesign.simulation.people import CohortSimulator
from tests.helpers import normal, one_model, prose, save, score, setup_of, within

TASK = {"reversal": {"trials": 80, "reversals": 3, "reward_probability": 0.8}}
MARKUP = "<i>old</i>"


def methods(result):
    return " ".join(result.page.methods)


def simulated_pilot(setup, people):
    """The trials, their sites, and eight chains that have not yet run."""
    schedule, model = setup.schedule(setup.scenario.designs["d"]), setup.models["m"]
    trials = CohortSimulator.of(setup, schedule, Cohort("m", model), 0).simulate(0, people)[1]
    likelihood = Likelihood.of(model, schedule.task, Link)
    study = StudySites.of(likelihood, [trials], np.ones((1, people), bool))
    return trials, study, Chains(fit_population(study, Predictors.one_group(people)), 8, seed=0)


def test_the_gibbs_sampler_agrees_with_quadrature_where_likelihoods_are_far_from_bells():
    short = {"reversal": {"trials": 24, "reversals": 1, "reward_probability": 0.8}}
    setup = setup_of(one_model("rw_softmax", short, sampling={"beta": 4}, fitting={"beta": 4}, non_learners=0.3))
    trials, study, chains = simulated_pilot(setup, 8)
    chains.run(1, 100)
    found = chains.run(1000)

    nodes = special.ndtri((np.arange(256) + 0.5) / 256)[None]
    share_nodes = stats.beta.ppf((np.arange(100) + 0.5) / 100, 0.5, 4.5)
    means, sds, shares = np.meshgrid(np.linspace(-6, 6, 37), np.geomspace(0.01, 100, 50), share_nodes)
    logs = stats.t.logpdf(means, FREEDOM) + stats.t.logpdf(sds, FREEDOM) + np.log(sds)  # the cells widen with the SD
    seconds = trials.response.sum(axis=1)
    favouring = special.beta(seconds + 0.5, 24.5 - seconds) / np.pi  # under Jeffreys's prior
    outlying = stats.beta.ppf((np.arange(20) + 0.5) / 20, 0.1, 0.4)[:, None, None]  # as a share of the non-learners
    guessing = share_nodes[:, None] * ((1 - outlying) * 0.5**24 + outlying * favouring)
    chances = np.empty((*logs.shape, 8))
    for at in np.ndindex(logs.shape[:2]):
        z = means[at][0] + sds[at][0] * nodes.T
        each = study.likelihood.at(study.fields, np.tile(z[:, None], (1, 8, 1))).T
        either = guessing + (1 - share_nodes[:, None]) * np.exp(each).mean(axis=1)
        likelihood = either.prod(axis=2, keepdims=True) + 1e-300
        logs[at] += np.log(likelihood.sum(axis=0)[:, 0])
        chances[at] = (likelihood * guessing / either).sum(axis=0) / likelihood.sum(axis=0)
    weights = special.softmax(logs)
    for draws, grid in (
        (found.means, means),
        (np.log(found.sds), np.log(sds)),
        (found.share, shares),
    ):  # an SD has a heavy tail
        mean = (weights * grid).sum()
        sd = np.sqrt((weights * (grid - mean) ** 2).sum())
        assert (draws.mean(), draws.std()) == pytest.approx((mean, sd), abs=0.1 * sd)
    assert found.not_learning.mean(axis=(0, 1)) == pytest.approx(np.tensordot(weights, chances, 3), abs=0.03)


def test_the_spread_of_a_small_pilots_noise_does_not_depend_on_the_unit():
    """Responses of about 17 get the priors for 100, whose median sd is over 1,000 times these people's."""
    fixed = {"alpha": 0.3, "w0": 0, "slope": 0, "intercept": 17}
    setup = setup_of(one_model("rw", sampling=fixed | {"sd": normal(0.05, 0.01)}, fitting=fixed))
    trials, study, chains = simulated_pilot(setup, 6)
    chains.run(1, 50)
    sigmas = study.likelihood.scales["sd"].width * chains.run(400).sds
    # Flat priors know no unit, and give the logs' sum of squares over a chi-square. The half-t can only lower that.
    logs = np.log(np.sqrt(((trials.response - 17) ** 2).mean(axis=1)))
    assert np.quantile(sigmas, 0.9) < np.sqrt(6 * logs.var() / stats.chi2.ppf(0.1, 4))


def test_rhat_sees_chains_that_differ_only_in_spread():
    chains = np.random.default_rng(0).normal(size=(4, 1000, 1))
    assert convergence(chains)[0] < 1.01
    chains[0] *= 5
    assert convergence(chains)[0] > 1.1


def with_guessers(seed=0):
    """16 learners on a reversal task, and then 4 people who guess."""
    random, rows = np.random.default_rng(seed), []
    for person, alpha in enumerate(special.expit(random.normal(-0.4, 0.5, 20))):
        values = np.full(2, 0.5)
        for trial in range(140):
            choice = int(random.random() < special.expit(5 * (person < 16) * (values[1] - values[0])))
            outcome = int(random.random() < (0.8 if choice == trial // 20 % 2 else 0.2))
            values[choice] += alpha * (outcome - values[choice])
            rows.append((f"p{person}", choice, outcome))
    return pd.DataFrame(rows, columns=["participant", "choice", "outcome"])


@pytest.mark.parametrize("method", ["mle", pytest.param("pymc", marks=pytest.mark.slow)])
def test_guessers_become_a_share_and_leave_the_learners_spread_alone(method):
    scenario = {"models": {"m": {"use": "rw_softmax"}}, "analysis": {"method": method}}
    result = bd.pilot(scenario, with_guessers(), out="out")
    population = result.record.models["m"].population
    assert population.parameters["alpha"].sd.value == pytest.approx(0.115, abs=0.06)
    assert population.non_learners.value == pytest.approx(4.5 / 25, abs=0.03)
    assert [fit.non_learner > 0.5 for fit in result.record.fits] == [False] * 16 + [True] * 4
    assert "of people do not learn" in result.answer and "Beta(0.5, 4.5)" in methods(result)
    assert result.posterior().posterior["alpha"].shape[2] == (16 if method == "pymc" else 20)
    planned = setup_of(one_model("out/m_pilot.yaml", TASK)).models["m"].sampling
    assert planned.shares_by_study(0).std() == pytest.approx(stats.beta(4.5, 20.5).std(), rel=0.25)


@pytest.mark.slow
def test_separate_pilots_have_independent_draws():
    pilots = (bd.pilot({"models": {"m": {"use": "rw_softmax"}}}, with_guessers(seed)) for seed in (0, 1))
    draws = [each.record.models["m"].declaration["pilot"]["parameters"]["alpha"]["mu"] for each in pilots]
    assert abs(np.corrcoef(draws)[0, 1]) < 0.2


@pytest.mark.slow
@pytest.mark.further
def test_a_pilot_converges_on_noisy_skin_conductance():
    random, rows = np.random.default_rng(0), []
    for person in range(38):
        alpha, slope = random.beta(1.5, 4), random.lognormal(-0.7, 0.7) * (person >= 8)
        level, sd, weights = random.normal(0.3, 0.15), random.uniform(0.2, 0.8), np.zeros(2)
        for cue in random.permutation([0, 1] * 20):
            outcome = int(cue == 0 and random.random() < 0.5)
            rows.append((person, "AB"[cue], outcome, max(0, random.normal(level + slope * weights[cue], sd))))
            weights[cue] += alpha * (outcome - weights[cue])
    data = pd.DataFrame(rows, columns=["participant", "cue", "outcome", "response"])
    found = bd.pilot({"models": {"m": {"use": "rw", "response": "scr"}}}, data).record.models["m"].population
    assert found.diagnostics.rhat <= 1.01 and found.diagnostics.warning is None


@pytest.fixture(scope="module")
def piloted(tmp_path_factory):
    """Two groups of 20, and one of a single person."""
    folder, frames = tmp_path_factory.mktemp("pilot"), []
    for seed, (group, alpha, size) in enumerate([("young", 0.25, 20), (MARKUP, 0.65, 20), ("alone", 0.5, 1)]):
        scenario = one_model("rw_softmax", TASK, sampling={"alpha": normal(alpha, 0.08), "beta": normal(4, 0.8)})
        data = bd.simulate(scenario, participants=size, seed=seed).data
        frames.append(data.assign(group=group, participant=f"{seed}-" + data.participant.astype(str)))
    pd.concat(frames).to_csv(folder / "people.csv", index=False)
    return bd.pilot(one_model("rw_softmax", TASK), folder / "people.csv", out=folder / "out")


def test_a_pilot_declares_each_group_with_its_source_and_no_absolute_path(piloted):
    groups = piloted.record.models["m"].pilot_groups
    assert list(groups) == ["young", MARKUP]
    for (name, group), alpha in zip(groups.items(), (0.25, 0.65)):
        declared = read_yaml(piloted.folder / group.file)[0]
        assert special.expit(declared["sampling"]["alpha"]["mu"]) == pytest.approx(alpha, abs=0.1)
        assert [declared["pilot"][key] for key in ("source", "group", "participants")] == ["people.csv", name, 20]
        assert str(piloted.folder.parent) not in (piloted.folder / group.file).read_text()
    assert any("No population is written for alone" in note for note in piloted.record.notes)
    page = (piloted.folder / "report.html").read_text()
    assert MARKUP not in page and html.escape(MARKUP) in page


def test_a_fast_pilot_has_a_posterior_for_arviz(piloted):
    posterior = bd.load(piloted.folder).posterior().posterior
    assert posterior["spread"].shape == (4, 1000, 2)
    assert posterior["alpha"].sel(participant="0-1").shape == (4, 1000)
    median = piloted.record.models["m"].population.parameters["alpha"].median
    assert float(posterior["alpha_median"].mean()) == pytest.approx(median.value)


def test_a_plan_uses_the_groups_states_their_pilot_and_repeats_from_its_own_folder(piloted):
    shutil.copytree(piloted.folder, "pilot")
    files = [f"pilot/{group.file}" for group in piloted.record.models["m"].pilot_groups.values()]
    groups = {name: {"participants": size, "use": file} for name, size, file in zip("ab", (8, 11), files)}
    goal = {"type": "group_difference", "parameter": "alpha", "groups": groups}
    result = bd.evaluate(
        one_model("rw_softmax", TASK) | {"goals": {"g": goal}, "simulations": 12}, out="plan", workers=1
    )
    found = result.designs["d"]["g"]
    assert [found["drawn"][name]["mean"] for name in "ab"] == pytest.approx([0.25, 0.65], abs=0.1)
    assert "power is assurance" in result.answer
    assert "a pilot of 20 people in the group young (from people.csv)" in methods(result)
    assert "the correlation in a was" in methods(result)
    shutil.rmtree("pilot")
    assert bd.evaluate("plan/resolved.yaml", workers=2).designs["d"]["g"] == found


def declared(name="p.yaml", mu=(-1.5, 1.5), sigma=(0.3, 0.6), correlation=(-0.8, 0.8), **pilot):
    """A declaration whose pilot leaves two populations open, on either side of its estimate."""
    alpha = {"estimate": [0, 0.5], "mu": list(mu), "sigma": list(sigma)}
    pair = {"between": ["alpha", "beta"], "estimate": 0, "values": list(correlation)}
    pilot = {"source": "x.csv", "participants": 9, "parameters": {"alpha": alpha}, "correlations": [pair]} | pilot
    sampling = {"alpha": {"dist": "LogitNormal", "mu": 0, "sigma": 0.5}, "q0": 0.5}
    sampling["beta"] = {"dist": "LogNormal", "mu": 1.6, "sigma": 0.2}
    model = {"learner": "q", "response": "softmax", "sampling": sampling, "fitting": {"q0": 0.5}}
    if "non_learners" in pilot:
        model["non_learners"] = pilot["non_learners"]["estimate"]
    return save(name, model | {"correlations": {"alpha": {"beta": 0}}, "pilot": pilot})


def test_each_study_has_one_posterior_draw_however_people_are_split():
    population = setup_of(one_model(declared(), TASK)).models["m"].sampling
    scores = population.scores(Draws(0, 0, 12_000))
    values = population.values_by_study(scores, 0, 4000)
    for study, expected in zip(np.split(values, 3), [(-1.5, 0.3, -0.8), (1.5, 0.6, 0.8), (-1.5, 0.3, -0.8)]):
        alpha, beta = special.logit(study[:, 0]), np.log(study[:, population.names.index("beta")])
        assert (alpha.mean(), alpha.std(), np.corrcoef(alpha, beta)[0, 1]) == pytest.approx(expected, abs=0.04)
    np.testing.assert_array_equal(population.values_by_study(scores[3000:9000], 3000, 4000), values[3000:9000])


@pytest.mark.parametrize(
    ("entry", "goal", "assured"),
    [
        ({}, {}, True),
        ({"sampling": {"beta": 3}}, {}, True),
        ({"assurance": False}, {}, False),
        ({"sampling": {"alpha": normal(0.5, 0.1)}}, {}, False),
        ({}, {"sampling": {"alpha": normal(0.5, 0.1)}}, False),
    ],
)
def test_what_a_scenario_overrides_is_not_drawn_and_the_text_says_which(entry, goal, assured):
    goal = {"type": "external_correlation", "parameter": "alpha", "correlation": 0.5, "participants": 30} | goal
    use = declared(warning="its largest R-hat was 1.2", scale={"outcomes": [0, 25]})
    result = bd.evaluate(
        one_model(use, TASK, **entry) | {"goals": {"g": goal | {"test": "separate"}}, "simulations": 4}
    )
    assert (result.designs["d"]["g"]["drawn"]["sd"] > 0.22) == assured
    assert ("assurance" in result.answer) == ("assurance" in methods(result)) == assured
    assert "R-hat was 1.2" in result.answer and "R-hat was 1.2" in methods(result)
    assert "outcomes of 0 and 25 counted as 0 and 1" in methods(result)


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"mu": [0]}, "lists of draws have 1 and 2 values"), ({"sigma": [1, -1]}, "-1 is not allowed")],
)
def test_damaged_draws_are_refused_with_their_file(changes, words):
    with pytest.raises(InputError, match=rf"(?s)p\.yaml.*pilot.*{words}"):
        setup_of(one_model(declared(**changes), TASK))


def test_assurance_is_the_mean_of_the_textbook_powers():
    use = declared(mu=(0.0, 0.3), sigma=(0.3, 0.3))
    goal = {"type": "mean_effect", "parameter": "logit(alpha)", "participants": 10, "test": "separate"}
    found = score(one_model(use, TASK), goal, simulations=1500)
    critical, shift = stats.t.isf(0.025, 9), np.sqrt(10)
    assert within(found["perfect_measurement"], (0.025 + stats.nct.sf(critical, 9, shift)) / 2)


@pytest.mark.parametrize(
    ("entry", "planned", "shares"),
    [
        ({}, 0, [0.1, 0.5]),
        ({}, 0.2, [0.2, 0.5]),
        ({"assurance": False}, 0, [0.3, 0.3]),
        ({"assurance": False}, 0.4, [0.4, 0.4]),
        ({"non_learners": 0.05}, 0.2, [0.05, 0.05]),
    ],
)
def test_each_study_draws_its_share_of_non_learners(entry, planned, shares):
    use = declared(non_learners={"estimate": 0.3, "values": [0.1, 0.5]})
    setup = setup_of(one_model(use, TASK, **entry) | {"measurement": {"non_learners": planned}})
    cohort = Cohort("m", setup.models["m"], study=2000, assured=True)
    people = CohortSimulator.of(setup, setup.schedule(setup.scenario.designs["d"]), cohort, 0)(0, 4000)
    assert people.non_learner.reshape(2, -1).mean(axis=1) == pytest.approx(shares, abs=0.04)


def from_two_pilots(first, **group):
    """A plan whose first group's mean logit is one of these, and whose second's is 0."""
    same = {"sigma": [0.3] * len(first), "correlation": [0] * len(first)}
    files = {"a": declared("a.yaml", mu=first, **same), "b": declared("b.yaml", mu=[0] * len(first), **same)}
    groups = {name: {"participants": 15, "use": file} | group for name, file in files.items()}
    goal = {"type": "group_difference", "parameter": "alpha", "groups": groups, "test": "separate"}
    return one_model("rw_softmax", TASK) | {"goals": {"g": goal}, "simulations": 40}


@pytest.mark.parametrize(("alternative", "power"), [("two-sided", 0.75), ("less", 0.75), ("greater", 0.25)])
def test_power_from_pilots_counts_one_sign(alternative, power):
    scenario = from_two_pilots([-2, -2, -2, 2])
    scenario["goals"]["g"]["alternative"] = alternative
    found = score(scenario)
    assert found["perfect_measurement"]["value"] == power
    assert found["value"] == pytest.approx(power, abs=0.1)
    gap = 0.5 - stats.norm(-2, 0.3).expect(special.expit)
    assert found["pilot_effect"]["value"] == pytest.approx(-gap / 2, abs=0.002)


@pytest.mark.parametrize("group", [{}, {"assurance": False}])
def test_no_sample_size_is_recommended_from_a_pilot_that_leaves_the_sign_open(group):
    sweep = {"sweep": {"grid": {"participants": [20]}, "target": 0.01}}
    result = bd.run(from_two_pilots([2, 2, 2, -2], **group) | sweep)
    assert result.answer.startswith("The pilot puts the difference in the mean of alpha (a less b) at 0.18")
    assert "The sweep recommends no study" in result.answer and not result.cheapest
    assert "does not justify a sample size" in prose(result.page.methods)
    with pytest.raises(InputError, match="recommends no study: the pilot's effect"):
        result.require_recommendation()


def test_a_clear_pilot_gives_a_sample_size():
    result = bd.run(from_two_pilots([2, 1.5]) | {"sweep": {"grid": {"participants": [30]}, "target": 0.5}})
    assert result.answer.startswith("The cheapest study") and result.cheapest


def test_a_search_names_no_size_for_a_mean_that_the_pilot_cannot_tell_from_its_null():
    goal = {"type": "mean_effect", "parameter": "alpha", "against": 0.45, "participants": 10, "test": "separate"}
    design = {"reversal": TASK["reversal"] | {"trials": {"free": [40, 60]}}}
    search = {"design": design, "minimize": "trials", "require": {"g": {"min": 0.2}}, "iterations": 4}
    result = bd.run(one_model(declared(), TASK) | {"goals": {"g": goal}, "simulations": 10, "search": search})
    assert result.answer.startswith("The pilot puts the mean of alpha less 0.45")
    assert "names no smallest study" in result.answer and not result.record.search.requirements["g"].met


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["mean_effect", "external_correlation", "group_difference", "paired"])
@pytest.mark.core_cases("group_difference")
def test_the_null_holds_within_every_study(kind):
    use, other = (
        declared(mu=(-0.8, 0.8)),
        declared("other.yaml", mu=(0.9, -0.9, 0), sigma=[0.4] * 3, correlation=[0] * 3),
    )
    groups = {"a": {"participants": 20}, "b": {"participants": 30, "use": other}}
    goal = {
        "mean_effect": {"participants": 30, "against": 0.45},
        "external_correlation": {"participants": 40, "correlation": 0.2, "also": {"beta": 0.5}},
        "group_difference": {"groups": groups},
        "paired": {"type": "group_difference", "groups": groups | {"a": {"participants": 30}}},
    }[kind]
    goal |= {"paired": {"correlation": 0.5}} if kind == "paired" else {}
    found = score(one_model(use, TASK), {"type": kind, "parameter": "alpha"} | goal, simulations=800)
    print(kind, found["value"], found["false_positive_rate"])
    assert 0.03 <= found["false_positive_rate"]["value"] <= 0.075


def test_the_caption_says_of_separate_fits_only_what_the_numbers_show():
    def population(**separate):
        sd = Estimate(value=0.2, interval=[0.1, 0.3])
        rows = {
            name: PopulationParameter(median=sd, mean=sd, sd=sd, sd_of_separate_fits=v) for name, v in separate.items()
        }
        return SampledPopulation(
            parameters=rows, samples={}, correlations={}, diagnostics=Convergence(rhat=1, ess=900), prior={}
        )

    assert "Separate" not in caption([population(a=0.15, b=0.25)])
    both = caption([population(a=0.4, b=0.05, c=0.2)])
    assert both.endswith("Separate fits overstate the SD of a. Separate fits understate the SD of b.")


def test_chains_that_are_too_short_leave_a_warning_in_the_declaration():
    scenario = one_model("rw_softmax", TASK) | {"analysis": {"draws": 20, "chains": 2}}
    result = bd.pilot(scenario, bd.simulate(scenario, participants=5), out="out")
    assert "effective sample size" in read_yaml(Path("out/m_pilot.yaml"))[0]["pilot"]["warning"]
    assert "Do not rely on it yet" in result.answer


def test_each_doubling_of_the_chains_says_how_much_of_it_is_left(monkeypatch, capsys):
    monkeypatch.setattr("bayesdesign.report.progress.LINE_EVERY", -1)
    monkeypatch.setattr("bayesdesign.fitting.population.MOST_THINNING", 4)
    scenario = one_model("rw_softmax", TASK) | {"analysis": {"draws": 20, "chains": 2}}
    bd.pilot(scenario, bd.simulate(scenario, participants=5), progress=True)
    said = capsys.readouterr().err
    assert said.count("Sampling m: 50%, about") == 1 and said.count("Sampling m for longer, to converge: 50%") == 2
