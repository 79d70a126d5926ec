"""A hierarchical study by the fast fit, against the same study in PyMC, and the search for a sample size."""

import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import bayesdesign as bd
from bayesdesign.files.scenarios import read_scenario
from benchmarks.measure import Finished, Rows, command, ratio, seconds

STUDIES = 300


def hierarchical_study() -> Rows:
    """Each simulated study is tested twice, with and without its effect, and its people are also fitted alone."""
    goal = read_scenario("group_power").scenario.goals["hierarchical"].document()
    only: dict[str, Any] = {"goals": {"hierarchical": goal}}

    def plan(studies: int) -> object:
        return bd.evaluate("group_power", set=only | {"simulations": studies}, workers=1, progress=False)

    plan(2)
    ours = seconds(lambda: plan(STUDIES), 2) / STUDIES
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        data.write_text(bd.simulate("group_power", participants=120).to_csv())
        exact = command(
            "fit", "group_power", str(data), "--workers=1", analysis={"method": "pymc", "pooling": "hierarchical"}
        )
    yield (
        "A hierarchical study of 120 people x 100 trials, with its null simulation",
        f"{1e3 * ours:.0f} ms",
        f"{exact.seconds:.0f} s for one fit in PyMC",
        ratio(exact.seconds, ours),
    )


def hierarchical_scaling() -> Rows:
    """The bundled plan on two cores, against one core and against larger plans."""
    goal = read_scenario("group_power").scenario.goals["hierarchical"].document()
    crowd = {name: group | {"participants": 10 * group["participants"]} for name, group in goal["groups"].items()}

    def plan(workers: int = 2, studies: int = 1000, **changes: Any) -> Finished:
        goals = {"hierarchical": goal | changes}
        return command("evaluate", "group_power", f"--workers={workers}", simulations=studies, goals=goals)

    usual, alone = plan(), plan(workers=1)
    yield (
        "1,000 hierarchical studies on two cores against one",
        str(usual),
        str(alone),
        ratio(alone.seconds, usual.seconds),
    )
    for more, larger in (("studies", plan(studies=10_000)), ("people", plan(groups=crowd))):
        yield (
            f"... with ten times the {more}",
            str(larger),
            str(usual),
            f"{larger.seconds / usual.seconds:.1f}x the time",
        )


def sample_size() -> Rows:
    """The template for two groups, solved, against one evaluation at its answer."""
    with tempfile.TemporaryDirectory() as folder:
        template = files("bayesdesign.api").joinpath("templates/power.yaml")
        solving = command("run", str(template), "--workers=2", f"--out={folder}/out")
        once = command("evaluate", f"{folder}/out/solved.yaml", "--workers=2")
    ratio_of_times = f"{solving.seconds / once.seconds:.1f}x the time"
    yield (
        "`solve` for two groups",
        f"{solving.seconds:.0f} s",
        f"{once.seconds:.0f} s to evaluate its answer",
        ratio_of_times,
    )
