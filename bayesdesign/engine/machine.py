"""Turn a kernel's text into machine code for this processor, once."""

import threading
from functools import cache
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm
import numba

from bayesdesign import code_cache

_REGISTER_VARIABLES = 100  # past this, promoting variables to registers costs much compile time and gains nothing
_loaded: dict[str, tuple[int, Any]] = {}  # by text: the address, and the engine that owns the code
_lock = threading.Lock()


class Processor(NamedTuple):
    """What code is compiled for."""

    name: str
    features: str

    @property
    def width(self) -> int:
        """How many lanes of a kernel with derivatives suit its registers."""
        return 8 if "+avx512f" in self.features.split(",") else 4


@cache
def processor() -> Processor:
    """This one, unless NUMBA_CPU_NAME and NUMBA_CPU_FEATURES name another, as they do for Numba's code."""
    name, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    return Processor(
        llvm.get_host_cpu_name() if name is None else name,
        llvm.get_host_cpu_features().flatten() if features is None else features,
    )


def address_of(text: str) -> int:
    """The address of a kernel's machine code in this process."""
    with _lock:
        if text not in _loaded:
            _loaded[text] = _load(text)
        return _loaded[text][0]


def _load(text: str) -> tuple[int, Any]:
    """Compile a kernel. Its code is kept on disk, and taken from there the next time."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor()
    machine = llvm.Target.from_default_triple().create_target_machine(cpu=name, features=features, opt=2, jit=True)
    key = f"{llvmlite.__version__} {llvm.llvm_version_info} {machine.triple} {name} {features}\n{text}"
    code = code_cache.read(key)
    engine = llvm.create_mcjit_compiler(_module("" if code else text, machine), machine)
    if code:
        engine.set_object_cache(getbuffer_func=lambda module: code)
    else:
        engine.set_object_cache(notify_func=lambda module, made: code_cache.write(key, made))
    engine.finalize_object()
    return engine.get_function_address("kernel"), engine


def _module(text: str, machine: Any) -> Any:
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    if text.count("alloca") <= _REGISTER_VARIABLES:
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
        builder.getModulePassManager().run(module, builder)
    return module
