"""The user's own files that a scenario refers to: run or read once, and copied into the output folder."""

import sys
import traceback
import types
from pathlib import Path

import cloudpickle

from bayesdesign.errors import InputError
from bayesdesign.files.disk import read_bytes
from bayesdesign.spec import limits

FOLDER = "inputs"


class Inputs:
    """``files`` maps each one's path in the output folder to its content."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._folders: list[Path] = []
        self._modules: dict[Path, types.ModuleType] = {}

    def keep(self, path: Path, folder: Path | None = None) -> str:
        """Remember a file, and return its path in the output folder. Neighbours stay neighbours."""
        path = path.absolute()
        folder = folder or path.parent
        if folder not in self._folders:
            self._folders.append(folder)
        number = self._folders.index(folder)
        name = Path(FOLDER, f"folder-{number + 1}" if number else "", path.relative_to(folder)).as_posix()
        self.files[name] = read_bytes(path, limits.TABLE_BYTES)
        return name

    def module(self, path: Path) -> types.ModuleType:
        """Run a Python file afresh. It may import its neighbours, which are kept too."""
        if (path := path.absolute()) in self._modules:
            return self._modules[path]
        source = read_bytes(path, limits.YAML_BYTES)
        module = self._modules[path] = types.ModuleType(f"bayesdesign_user_{path.stem}")
        module.__file__ = str(path)
        before, cached = set(sys.modules), sys.dont_write_bytecode
        sys.modules[module.__name__], sys.dont_write_bytecode = module, True
        cloudpickle.register_pickle_by_value(module)  # a worker has no copy of it
        sys.path.insert(0, str(path.parent))
        try:
            exec(compile(source, path, "exec"), module.__dict__)
        except (Exception, SystemExit) as error:
            lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
            place = f"{path.name}, line {lines[-1] if lines else getattr(error, 'lineno', 1)}"
            raise InputError(f"{type(error).__name__}: {error}.", "Correct that line.", source=place) from error
        finally:
            sys.path.remove(str(path.parent))
            sys.dont_write_bytecode = cached
            for name in sorted(sys.modules.keys() - before):
                file, top = Path(getattr(sys.modules[name], "__file__", None) or ""), name.split(".")[0]
                beside = file == path.with_name(f"{top}.py") or file.is_relative_to(path.with_name(top))
                if beside and top != __name__.split(".")[0]:
                    self.keep(file, path.parent)
                    del sys.modules[name]
        return module
