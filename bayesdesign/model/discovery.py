"""Find the stock items of a folder that has one file for each."""

import importlib
import pkgutil
from types import ModuleType


def modules_in(package: ModuleType) -> dict[str, ModuleType]:
    """Name -> module, in alphabetical order. A file that starts with an underscore is not an item."""
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    return {name: importlib.import_module(f"{package.__name__}.{name}") for name in names if not name.startswith("_")}
