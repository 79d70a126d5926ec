"""Output folders, saved results, the report and the plots."""

import csv
import errno
import json
import xml.etree.ElementTree as ET
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot
from typer.testing import CliRunner

import bayesdesign as bd
from bayesdesign import cli
from bayesdesign.files import disk, spreadsheets
from bayesdesign.report import figures
from tests.examples import HOSTILE, everything
from tests.helpers import one_model, save, two_models


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    scenario = everything(HOSTILE[0], HOSTILE)
    scenario["goals"][HOSTILE[1]]["test"] = "separate"  # the same outputs, without a population to fit in each study
    return bd.run(scenario, out=tmp_path_factory.mktemp("saved"))


def test_the_folder_has_the_results_with_their_scenario_seed_and_versions(saved):
    document = json.loads((saved.folder / "results.json").read_text())
    assert (document["format"], document["seed"]) == (3, 1) and "numpy" in document["versions"]
    assert document["scenario"]["models"][HOSTILE[0]]["fitting"]["alpha"] == {"dist": "Uniform", "lower": 0, "upper": 1}
    assert pd.read_csv(saved.folder / "results.csv")["value"].tolist() == pytest.approx(saved.table["value"].tolist())
    kinds = {path.name.split("-")[0] for path in (saved.folder / "figures").glob("*.png")}
    assert kinds == {
        "climb",
        "scores",
        "sweep",
        "confusion",
        "design",
        "responses",
        "statistic",
        "recovery",
        "robustness",
        "search",
        "trade",
    }
    assert len(list((saved.folder / "figures").glob("*.svg"))) == len(saved.page.figures)


def test_the_reports_command_reproduces_the_run(saved):
    assert saved["command"] == "bayesdesign run resolved.yaml"
    assert bd.run(saved.folder / "resolved.yaml").document | {"name": saved["name"]} == saved.document


def test_users_text_stays_text_in_every_output(saved):
    class Page(HTMLParser):
        tags, text = set(), []

        def handle_starttag(self, tag, attrs):
            self.tags.add(tag)
            assert all(value.startswith(("data:", "#")) for key, value in attrs if key in ("src", "href"))

        def handle_data(self, data):
            self.text.append(data)

    Page().feed((saved.folder / "report.html").read_text() + saved._repr_html_())
    assert "script" not in Page.tags and HOSTILE[0] in Page.text and "could not be drawn" not in "".join(Page.text)
    assert "[red]" in repr(saved)
    for svg in (saved.folder / "figures").glob("*.svg"):
        assert not any(element.tag.endswith("script") for element in ET.parse(svg).iter())
    simulation = bd.simulate(saved.folder / "optimized.yaml", "optimized", HOSTILE[0], 3, out="simulated")
    fit = bd.fit(saved.folder / "optimized.yaml", "simulated/data.csv", out="fitted")
    bd.export(saved, out="lists")
    assert fit["fits"] == bd.fit(saved.scenario, simulation)["fits"]
    for path in (*saved.folder.rglob("*.csv"), *Path().rglob("*.?sv")):
        for row in csv.reader(path.read_text().splitlines(), delimiter="," if path.suffix == ".csv" else "\t"):
            assert not any(cell.startswith(("=", "@", "[red]")) and cell in HOSTILE for cell in row), path
            assert not any(cell.startswith(("=", "@", "+")) for cell in row), path


@given(st.text("'=+-@[] a\t", max_size=6))
def test_the_formula_guard_can_be_undone(text):
    cell = spreadsheets.guarded(text)
    assert spreadsheets.unguarded(cell) == text and not cell.startswith(tuple("=+-@\t"))


@pytest.mark.parametrize(
    "plot",
    [
        "scores",
        "confusion",
        "design",
        "responses",
        "statistic",
        "recovery",
        "search",
        "trade_off",
        "sweep",
        "robustness",
    ],
)
def test_a_loaded_run_draws_on_given_axes(plot, saved):
    figure, ax = pyplot.subplots()
    assert getattr(bd.load(saved.folder), f"plot_{plot}")(ax=ax) is ax and ax.has_data()
    figure.canvas.draw()
    pyplot.close(figure)


def test_saved_results_load_whole(saved):
    assert bd.load(saved.folder).document == saved.document
    scenario = one_model("rw_softmax")
    fit = bd.fit(scenario, bd.simulate(scenario, participants=2, out="simulated"), out="fitted")
    assert bd.load("simulated").data.equals(bd.simulate(scenario, participants=2).data)
    pd.testing.assert_frame_equal(bd.load("fitted").trials, fit.trials, check_dtype=False)
    pd.testing.assert_frame_equal(bd.load(bd.load("fitted").save("copy")).trials, fit.trials, check_dtype=False)


def test_a_newer_format_is_refused(saved):
    with pytest.raises(bd.InputError, match="Upgrade"):
        bd.load(save("results.json", saved.document | {"format": 4}))


def test_a_run_never_overwrites_anothers_results_or_a_users_file():
    scenario = one_model("rw")
    first = bd.simulate(scenario, out="out")
    with pytest.raises(bd.InputError, match="different run"):
        bd.simulate(scenario, seed=2, out="out")
    assert bd.load("out").document == first.document
    assert len({bd.simulate(scenario, seed=seed, out=True).folder for seed in (1, 2, 1)}) == 2
    save("mine/data.csv", "precious")
    with pytest.raises(bd.InputError, match=r"already has data\.csv"):
        bd.simulate(scenario, out="mine")
    assert Path("mine/data.csv").read_text() == "precious"


def test_python_writes_nothing_unless_asked():
    bd.evaluate(two_models())
    assert list(Path().iterdir()) == []


def test_an_unwritable_folder_is_found_before_the_work_starts(monkeypatch):
    monkeypatch.setattr("bayesdesign.api.plan.Plan.run", lambda *_: pytest.fail("the work started"))
    with pytest.raises(bd.InputError, match="cannot be written"):
        bd.evaluate(two_models(), out=f"{save('file', '')}/out")


def test_a_failing_plot_costs_nothing_else(monkeypatch, capsys):
    monkeypatch.setattr(figures, "draw", lambda figure: 1 / 0)
    result = bd.evaluate(two_models(), out="out")
    assert bd.load("out").designs == result.designs
    assert (
        "could not be drawn" in Path("out/report.html").read_text() and "ZeroDivisionError" in capsys.readouterr().err
    )


def test_a_full_disk_leaves_the_results_in_hand_and_no_half_file(monkeypatch):
    def full(path, content):
        if len(content) > 200:
            original(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return original(path, content)

    original = Path.write_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        result = bd.evaluate(two_models(), out="out")
    assert result.unsaved.errno == errno.ENOSPC
    assert {path.name for path in Path("out").iterdir()} == {"run.json", "checkpoints.jsonl"}
    assert bd.evaluate(two_models(), out="out").designs == result.designs == bd.load("out").designs


def test_names_that_differ_only_in_unsafe_characters_get_their_own_files():
    names = disk.distinct_file_names(["../a", "a", "A", "a?", "."])
    assert len({name.lower() for name in names}) == 5 and not any("/" in name or "." in name for name in names)


def test_a_run_leads_with_its_answer_and_notes_only_what_happened():
    goals = {"g": {"type": "estimation_error", "parameter": "alpha"}}
    clean = bd.evaluate(one_model("rw", sampling={"alpha": 0.3, "sd": 0.05}) | {"goals": goals, "simulations": 20})
    printed = " ".join(repr(clean).split())
    assert printed.startswith(f"{clean.page.title} {' '.join(clean.page.answer)}") and "Monte Carlo interval" in printed
    assert "Note" not in printed and "recruited" not in printed and "recruited" in clean.table

    bounded = bd.evaluate(one_model("rw", sampling={"alpha": 1.0, "sd": 0.05}) | {"goals": goals, "simulations": 20})
    count = bounded.designs["d"]["g"]["fits"]["m"]["at_bound"]
    assert count and f"Note: Of 20 fits, {count} ended at a bound." in repr(bounded)


@pytest.mark.parametrize("model", ["rw", "rw_softmax"])
def test_simulate_shares_its_people_among_the_workers_with_the_same_result(model, monkeypatch):
    def pool(threads):
        sizes.append(threads)
        return ThreadPoolExecutor(threads)

    scenario, sizes = one_model(model) | {"measurement": {"missed": 0.1, "non_learners": 0.3}}, []
    whole = bd.simulate(scenario, participants=7).to_csv()
    monkeypatch.setattr("bayesdesign.simulation.data_table.TRIALS_PER_JOB", 200)
    monkeypatch.setattr("bayesdesign.engine.workers.ThreadPoolExecutor", pool)
    monkeypatch.setattr(cli, "_verb", lambda name: getattr(bd, name))  # which leaves the garbage collector alone
    printed = CliRunner().invoke(
        cli.app, ["simulate", str(save("s.yaml", scenario)), "--participants=7", "--workers=3"]
    )
    assert printed.stdout == whole and sizes == [3, 3]  # the second pool serves processes
