"""Print each figure beside its baseline, as rows of a Markdown table."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import bayesdesign as bd
from bayesdesign.designs.schedule import measured
from bayesdesign.engine.workers import open_workers
from bayesdesign.model.draws import Draws
from benchmarks import baseline
from benchmarks.bayes import bayes, bayes_accuracy, information
from benchmarks.engine import censored, compiling, map_fits, without_avx512
from benchmarks.hierarchy import hierarchical_scaling, hierarchical_study, sample_size
from benchmarks.measure import Rows, command, pipeline_of, ratio, seconds
from benchmarks.release import against_release
from benchmarks.search import hierarchical_search, search
from benchmarks.tasks import tasks

SOURCES = {"rw": "rw_vs_krw", "krw": "rw_vs_krw", "rwph_va": "rw_vs_rwph"}


@cache
def plain_fit(model: str) -> float:
    """The baseline's seconds per fit."""
    made, random = pipeline_of(SOURCES[model], "published_point", model), np.random.default_rng(0)
    trials, x = made.people.simulate(0, 4)[1], made.people.schedule.task.presence
    people = zip(trials.type, trials.outcome, trials.response)
    return seconds(lambda: [baseline.fit_conditioning(model, x[kinds], us, y, random) for kinds, us, y in people]) / 4


@cache
def plain_softmax() -> float:
    """The baseline's seconds per participant at 450 trials."""
    random = np.random.default_rng(0)
    return seconds(lambda: [baseline.softmax_participant(450, random) for _ in range(30)]) / 30


def fits() -> Rows:
    for model, scenario in SOURCES.items():
        made = pipeline_of(scenario, "published_point", model)
        ours = seconds(lambda made=made: made(0, 1000), 3) / 1000  # type: ignore[misc]
        yield (
            f"`{model}` fits per core-second",
            f"{1 / ours:,.0f}",
            f"{1 / plain_fit(model):.2f}",
            ratio(plain_fit(model), ours),
        )


def softmax() -> Rows:
    made, draws = pipeline_of("compass_application", "five_times_longer", "rw"), Draws(1, 0, 200)
    parameters, trials, _ = made.people.simulate(0, 200)
    planned, fields = (
        measured(made.people.schedule, made.people.attrition.measurement, draws),
        made.fitters["rw"].layout.pack(trials),
    )
    steps: dict[str, Callable[[], object]] = {
        "all": lambda: made(0, 200),
        "drawing trials": lambda: measured(made.people.schedule, made.people.attrition.measurement, draws),
        "simulating": lambda: made.people.simulator(parameters, planned, draws),
        "packing": lambda: made.fitters["rw"].layout.pack(trials),
        "fitting": lambda: made.fitters["rw"](trials, fields, draws),
    }
    with open_workers(1, None, print):  # as in a run; steps take turns, so that a busy moment hits them all alike
        rounds = [{name: seconds(step) / 200 for name, step in steps.items()} for _ in range(40)]
    times = {name: min(each[name] for each in rounds) for name in steps}
    ours = times.pop("all")
    yield (
        "Softmax RW, 450 trials, per person",
        f"{1e3 * ours:.3f} ms",
        f"{1e3 * plain_softmax():.0f} ms",
        ratio(plain_softmax(), ours),
    )
    yield from ((f"... of which {name}", f"{1e3 * time:.3f} ms", "", "") for name, time in times.items())


def power_study(*arguments: str, studies: int = 250, people: int = 150, trials: int = 450) -> Any:
    goal = {"type": "internal_correlation", "parameter": "alpha", "participants": people, "threshold": 0.5}
    task = {"reversal": {"trials": trials, "reversals": trials // 18, "reward_probability": 0.9, "stimuli": 2}}
    return command(
        "evaluate", "compass_application", *arguments, simulations=studies, goals={"g": goal}, designs={"d": task}
    )


def power() -> Rows:
    power_study(studies=2)
    usual, plain = power_study("--workers=2"), 37_500 * plain_softmax() / 2
    yield "250 studies x 150 people x 450 trials", str(usual), f"{plain:,.0f} s", ratio(plain, usual.seconds)
    for key, value in (("studies", 2500), ("people", 1500), ("trials", 4500)):
        larger = power_study("--workers=2", **{key: value})
        yield (
            f"... with ten times the {key}",
            str(larger),
            str(usual),
            f"{larger.seconds / usual.seconds:.1f}x the time",
        )


def cores() -> Rows:
    """The faster of two runs each."""
    runs = [[power_study(f"--workers={count}", studies=2500).seconds for count in (1, 2)] for _ in range(2)]
    one, two = np.min(runs, axis=0)
    yield "2,500 studies on two cores against one", f"{two:.3g} s", f"{one:.3g} s", ratio(one, two)


def start() -> Rows:
    bare = seconds(
        lambda: subprocess.run([sys.executable, "-c", "import numpy, scipy.stats, numba, matplotlib.figure"]), 3
    )
    for name, arguments in (
        ("`--help`", ["--help"]),
        ("Small warm `evaluate`, with its report", ["evaluate", "rw_vs_krw", "--set=simulations=50"]),
    ):
        ours = min(command(*arguments).seconds for _ in range(3))
        yield name, f"{ours:.2f} s", f"{bare:.2f} s to import the libraries", f"{ours / bare:.2f}x the time"


def runs() -> Rows:
    """The baseline is for the fits that the paper's procedure needs: 285 x 32 and 4 x 256 data sets per model."""
    for scenario, models in (("rw_vs_krw", ["rw", "krw"]), ("rw_vs_rwph", ["rw", *["rwph_va"] * 3])):
        done = command("run", scenario, "--workers=2")
        plain = (285 * 32 + 4 * 256) * len(models) * sum(map(plain_fit, models)) / 2
        yield f"`run {scenario}`", str(done), f"{plain / 3600:.1f} h", ratio(plain, done.seconds)


def fitting() -> Rows:
    task = {"reversal": {"trials": 200, "reversals": 4, "reward_probability": 0.8}}
    scenario = {"models": {"rw": {"use": "rw_softmax"}}, "designs": {"d": task}}
    data = bd.simulate(scenario, participants=1000).data
    ours = seconds(lambda: bd.fit(scenario, data, workers=1, progress=False), 3)
    plain = 1000 * plain_softmax() * 200 / 450
    yield "`fit` in Python, 1,000 people x 200 trials", f"{ours:.2f} s", f"{plain:.0f} s", ratio(plain, ours)


def heat_maps() -> Rows:
    done = command("run", "compass_heat_maps", "--workers=2", "--json")
    cells = done.document["sweep"]["cells"]
    plain = sum(1000 * cell["people"]["recruited"] * cell["trials"] for cell in cells) * plain_softmax() / 450 / 2
    yield f"The heat maps, {len(cells)} cells", str(done), f"{plain / 3600:,.0f} h", ratio(plain, done.seconds)


def hierarchical() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        scenario, data = bd.new("pilot", folder)[0], Path(folder, "data.csv")
        data.write_text(
            bd.simulate(scenario, participants=40, set={"designs.reversal_task.reversal.trials": 128}).to_csv()
        )
        done = command("pilot", str(scenario), str(data), "--workers=2", "--json", "--set=analysis.method=pymc")
        fast = command("pilot", str(scenario), str(data), "--workers=2")
        apart = command("fit", str(scenario), str(data), "--workers=2", "--set=analysis.method=pymc")
    rhat = done.document["models"]["rw"]["population"]["diagnostics"]["rhat"]
    yield (
        "`pilot`, 40 people x 128 trials",
        str(fast),
        f"{done.seconds:.3g} s in PyMC",
        ratio(done.seconds, fast.seconds),
    )
    yield (
        "... in PyMC",
        f"{done}, R-hat {rhat:.3f}",
        f"{apart.seconds:.3g} s separately",
        f"{done.seconds / apart.seconds:.1f}x the time",
    )


def pymc_goal() -> Rows:
    done = command("evaluate", "pymc_selection", "--workers=2")
    point = command("evaluate", "pymc_selection", "--workers=2", analysis={})
    yield (
        "`evaluate pymc_selection`",
        str(done),
        f"{point.seconds:.3g} s by mle",
        f"{done.seconds / point.seconds:.0f}x the time",
    )


BENCHMARKS = {
    each.__name__: each
    for each in (
        start,
        fits,
        softmax,
        tasks,
        censored,
        map_fits,
        compiling,
        without_avx512,
        bayes,
        bayes_accuracy,
        information,
        power,
        cores,
        runs,
        search,
        hierarchical_search,
        fitting,
        against_release,
        hierarchical_study,
        hierarchical_scaling,
        sample_size,
        hierarchical,
        pymc_goal,
        heat_maps,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"Unknown benchmark {unknown.pop()!r}. Choose from: {', '.join(BENCHMARKS)}.")
    if len(sys.argv) == 2:
        threadpool_limits(1)  # an idle BLAS thread spins, which would double a baseline's CPU time
        for row in BENCHMARKS[sys.argv[1]]():
            print("|", " | ".join(row), "|", flush=True)
    else:
        print("| Measure | bayesdesign | Baseline | Ratio |\n|---|---|---|---|", flush=True)
        for chosen in sys.argv[1:] or BENCHMARKS:  # a command's peak memory starts from that of its parent
            subprocess.run([sys.executable, "-m", "benchmarks", chosen], check=True)
