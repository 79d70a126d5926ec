"""The search's cost as it grows, on more cores, and for a hierarchical test."""

from importlib.resources import files
from pathlib import Path

from benchmarks.measure import Rows, command, ratio


def search() -> Rows:
    usual, longer = (command("run", "shortest", "--workers=1", **{"search.iterations": n}) for n in (50, 500))
    yield (
        "`run shortest` with ten times the iterations",
        str(longer),
        str(usual),
        f"{longer.seconds / usual.seconds:.1f}x the time",
    )
    one, two = (command("run", "rw_vs_rwph", f"--workers={count}").seconds for count in (1, 2))
    yield "`run rw_vs_rwph` on two cores against one", f"{two:.3g} s", f"{one:.3g} s", ratio(one, two)


def hierarchical_search() -> Rows:
    """On one core, with its report."""
    scenario = str(Path(__file__).with_name("scr_search.yaml"))
    searching = command("run", scenario, "--workers=1")
    scoring = command("evaluate", scenario, "--workers=1")
    yield (
        "A default search on a hierarchical hypothesis with `scr`",
        str(searching),
        f"{scoring.seconds:.0f} s to evaluate one design",
        f"{searching.seconds / scoring.seconds:.1f}x the time",
    )
    solving = command("run", str(files("bayesdesign.api").joinpath("templates/power.yaml")), "--workers=1")
    yield "A sample size for two groups, as in `new power`, on one core", str(solving), "", ""
