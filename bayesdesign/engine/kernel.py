"""A kernel is its text, which any process can compile. It needs no user file, so it can travel to a worker."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from bayesdesign.engine.llvm import Loop, write
from bayesdesign.engine.native import run_each
from bayesdesign.model.trials import Array

_REGISTER_VARIABLES = 100  # past this, promoting variables to registers costs much compile time and gains nothing
_compiled: dict[str, tuple[int, Any]] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class Kernel:
    """LLVM IR, and how many numbers it reads on each trial, returns at the end and records on each trial."""

    text: str
    fields: int
    results: int
    records: int

    @classmethod
    def of(cls, loop: Loop, fields: Sequence[str], lanes: int = 1) -> "Kernel":
        """The kernel that runs ``loop`` on an array with these fields."""
        return cls(write(loop, fields, lanes), len(fields), len(loop.results), len(loop.records))

    @property
    def address(self) -> int:
        """The machine code's address in this process, compiled on first use."""
        with _lock:
            if self.text not in _compiled:
                _compiled[self.text] = _compile(self.text)
            return _compiled[self.text][0]

    def run(self, parameters: Array, fields: Array | None = None, people: Array | None = None) -> tuple[Array, Array]:
        """Run a one-lane kernel on each row of ``parameters``, and return its results and records.

        Row i uses ``fields[people[i]]``, or ``fields[i]`` by default. Without fields there are no trials.
        """
        count = len(parameters)
        if fields is None:
            fields, people = np.empty((1, 0, 0)), np.zeros(count, np.int64)
        results, records = np.empty((count, self.results)), np.empty((count, self.records, fields.shape[2]))
        people = np.arange(count) if people is None else people
        run_each(self.address, np.array(parameters, float, order="C"), fields, people, results, records)
        return results, records


def _compile(text: str) -> tuple[int, Any]:
    """The address, and the engine that owns the code."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=2, jit=True
    )
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    if text.count("alloca") <= _REGISTER_VARIABLES:
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
        builder.getModulePassManager().run(module, builder)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine.get_function_address("kernel"), engine
