"""From a model's ``use`` to its learner and declaration. Stock models come in by the same door as a user's."""

import importlib
import pkgutil
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bayesdesign import learners
from bayesdesign.errors import InputError, require_known, suggest, under
from bayesdesign.files.disk import BUNDLED
from bayesdesign.files.documents import read_yaml
from bayesdesign.files.inputs import Inputs
from bayesdesign.model.learner import Learner
from bayesdesign.model.model import check_priors
from bayesdesign.spec.base import validate
from bayesdesign.spec.models import Declaration, ModelSettings

IN_MEMORY = "python:"


@dataclass(frozen=True)
class Found:
    """From the output folder, ``use`` finds the learner again in a scenario, and ``source`` in a declaration."""

    use: str
    source: str
    learner: Learner
    settings: ModelSettings


def stock_models() -> dict[str, Path]:
    """Name -> file."""
    paths = sorted((BUNDLED / "models").iterdir())
    return {path.stem: path for path in paths if path.suffix in (".yaml", ".py")}


def find_model(use: str, folder: Path, inputs: Inputs) -> Found:
    """Load a stock model, or a file relative to ``folder``."""
    stock, path = stock_models(), folder / Path(use).expanduser()
    if use in stock:
        return replace(_from_file(stock[use], inputs if stock[use].suffix == ".py" else Inputs()), use=use)
    if use.startswith(IN_MEMORY):
        remedy = "Save its functions in a .py file, and write that file's path here."
        raise InputError(f"{use.removeprefix(IN_MEMORY)} was defined in a Python session.", remedy)
    for candidate in (path, *(path.with_name(path.name + suffix) for suffix in (".yaml", ".py") if path.name)):
        if candidate.is_file():
            return _from_file(candidate, inputs)
    raise InputError(f"{use!r} is no stock model, and there is no file {str(path)!r}.", suggest(use, stock))


def _from_file(path: Path, inputs: Inputs) -> Found:
    if path.suffix.lower() == ".py":
        module = inputs.module(path)
        return Found(kept := inputs.keep(path), kept, Learner.of(module, path.name), ModelSettings())
    document, places = read_yaml(path)
    with places.blamed():
        declaration = validate(Declaration, document)
        with under("learner"):
            if declaration.learner.lower().endswith(".py"):
                found = replace(_from_file(path.parent / declaration.learner, inputs), settings=declaration)
            else:
                found = Found(inputs.keep(path), declaration.learner, _stock_learner(declaration.learner), declaration)
        check_priors(found.learner, declaration)
    return found


@cache
def _stock_learner(name: str) -> Learner:
    require_known("learner", name, [module.name for module in pkgutil.iter_modules(learners.__path__)])
    return Learner.of(importlib.import_module(f"{learners.__name__}.{name}"), name)
