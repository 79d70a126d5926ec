"""The installed package, the manual's examples, the notebooks, and the report in a browser."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import bayesdesign as bd
from bayesdesign.report.html import as_report
from bayesdesign.report.page import Page, Section, Table
from tests.examples import HOSTILE, everything
from tests.helpers import ROOT, command, save
from tests.manual import BLOCK, run_examples

pytestmark = pytest.mark.slow
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page):
    run_examples(page)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with reticulate")
def test_the_page_on_r_runs_and_gives_ordinary_data_frames():
    blocks = [text for language, _, text in BLOCK.findall((ROOT / "docs/r.md").read_text()) if language == "r"]
    checks = """
        stopifnot(is.character(plan$table$goal), is.character(trials$group), is.character(estimates$participant))
        stopifnot(fit$tables$hypotheses$estimate < 0, nrow(estimates) == length(unique(trials$participant)))
        rows <- data.frame(participant = factor("a"), choice = c(0L, NA, 1L, 1L), outcome = c(TRUE, NA, FALSE, TRUE))
        read <- bd$fit(list(models = list(rw = list(use = "rw_softmax"))), rows, workers = 1)$trials
        stopifnot(identical(is.na(read$choice), c(FALSE, TRUE, FALSE, FALSE)))
    """
    script = "".join(blocks).replace("~/bayesdesign/.venv", sys.prefix) + checks
    subprocess.run(["Rscript", save("page.R", script)], check=True)
    assert Path("plan/report.html").exists() and Path("fitted/report.html").exists()


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
@pytest.mark.core_cases("1_confusion_matrices", "5_own_model")
def test_a_notebook_is_stored_with_output_and_runs(path):
    notebook = nbformat.read(path, 4)
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ()))
    NotebookClient(notebook, timeout=900).execute()


@pytest.mark.parametrize("template", ["compare", "power", "own_model", "pilot"])
@pytest.mark.core_cases("compare", "power", "own_model")
def test_a_template_runs_to_a_report_and_lists(template):
    command("new", template)
    command("run", f"{template}.yaml", "--out", "out")
    command("export", "out", "--out", "lists")
    assert (
        "could not be drawn" not in Path("out/report.html").read_text() and Path("lists/psychopy/sub-001.csv").exists()
    )


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.core_cases("wheel")
def test_an_installed_copy_runs_outside_the_checkout(source):
    """Only the package is installed afresh. Its dependencies are this environment's."""
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--wheel", "--outdir", "dist", ROOT], check=True, capture_output=True
        )
    target = next(Path("dist").glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", target],
        check=True,
        capture_output=True,
    )
    environment = os.environ | {"PYTHONPATH": str(Path("site").absolute())}
    for arguments in (
        ["run", "rw_vs_krw", "--set", "search.iterations=12"],
        ["new", "own_model"],
        ["check", "own_model.yaml"],
    ):
        subprocess.run(["site/bin/bayesdesign", *arguments], check=True, env=environment, capture_output=True)
    assert list(Path("site/bayesdesign").rglob("*.kernel")) and list(Path("results").glob("rw_vs_krw-*/report.html"))


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.core_cases("375")
def test_the_report_fits_the_window_and_runs_no_script(browser, width):
    report = bd.run(everything(HOSTILE[0], HOSTILE), out="out").folder.absolute() / "report.html"
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert page.inner_text("h1") == HOSTILE[0]
    assert page.evaluate("document.scripts.length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("document.images.length > 9 && [...document.images].every(image => image.naturalWidth > 0)")
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]


@pytest.mark.parametrize("width", [1000, 375])
def test_a_table_of_prose_breaks_no_word(browser, width):
    row = {f"column_{k}": "counterbalanced" for k in range(10)}
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.set_content(as_report(Page("Title", [], [Section("Design", [Table("design", "", [row], prose=True)])]), {}))
    lines = "cell => { const text = new Range(); text.selectNodeContents(cell); return text.getClientRects().length }"
    assert [cell.evaluate(lines) for cell in page.locator("td").all()] == [1] * 10
    assert page.evaluate("document.documentElement.scrollWidth") <= width
