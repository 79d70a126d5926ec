"""Every work that a report can cite has its entry in the list of references."""

import ast
import re

from bayesdesign.report.methods.sources import references
from tests.helpers import ROOT

NAME = r"[A-Z][\w'-]+"
CITATION = re.compile(rf"({NAME})(?:(?:, {NAME})*,? (?:and|&) {NAME}| et al\.)?(?:, | \()((?:19|20)\d\d)[);]")


def texts_for_users():
    """The package's strings, without its docstrings."""
    for path in (ROOT / "bayesdesign").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield node.value


def test_every_citation_has_a_reference_with_its_first_author_and_year():
    cited = [(text, *found) for text in texts_for_users() for found in CITATION.findall(text)]
    assert {("Wilson", "2019"), ("Holm", "1979"), ("Lan", "1983"), ("Daw", "2011")} <= {each[1:] for each in cited}
    missing = [
        (author, year)
        for text, author, year in cited
        if not any(entry.startswith(f"{author},") and f"({year})" in entry for entry in references([text]))
    ]
    assert not missing
