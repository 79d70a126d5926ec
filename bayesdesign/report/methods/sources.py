"""The works and the software that the methods cite."""

from bayesdesign.records.header import Header
from bayesdesign.words import listed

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


def references(paragraphs: list[str]) -> list[str]:
    """The works that the paragraphs cite."""
    return [entry for author, entry in _REFERENCES.items() if any(author in paragraph for paragraph in paragraphs)]


def software(result: Header) -> str:
    """The seed and the versions."""
    versions = listed(f"{name} {version}" for name, version in result.versions.items())
    return f"The random seed was {result.seed}, and the software was {versions}."
