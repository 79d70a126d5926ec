"""The one bridge from PyTensor to a kernel. The Op stores the kernel's text, so it can be pickled."""

import hashlib
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numpy as np
import pytensor.tensor as pt
from numba import types
from pytensor.gradient import DisconnectedType, disconnected_grad, disconnected_type
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_and_cache_key

from bayesdesign.engine.kernel import Kernel
from bayesdesign.model.trials import Array

STEP = 1e-5  # of the differences that give second derivatives, as a share of the parameter
SMALL = 1e-3  # a parameter nearer to 0 than this takes the step of one this large


class LogLikelihood(Op):
    """From people x free parameters and the packed trials, to each person's log-likelihood and its gradient."""

    __props__ = ("kernel",)

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def __str__(self) -> str:
        return "LogLikelihood"

    def make_node(self, parameters: Any, fields: Any) -> Any:
        inputs = [pt.as_tensor(parameters).astype("float64"), pt.as_tensor(fields)]
        return Apply(self, inputs, [pt.dvector(), pt.dmatrix()])

    def perform(self, node: Any, inputs: list[Array], outputs: list[list[Any]]) -> None:
        parameters, fields = inputs
        results = -self.kernel.run(parameters, np.array(fields, float, order="C"))[0]
        outputs[0][0], outputs[1][0] = np.where(np.isnan(results[:, 0]), -np.inf, results[:, 0]), results[:, 1:]

    def connection_pattern(self, node: Any) -> list[list[bool]]:
        return [[True, True], [False, False]]

    def pullback(self, inputs: list[Any], outputs: list[Any], cotangents: list[Any]) -> list[Any]:
        of_loglik, of_gradient = cotangents
        terms = []
        if not isinstance(of_loglik.type, DisconnectedType):
            terms.append(of_loglik[:, None] * outputs[1])
        if not isinstance(of_gradient.type, DisconnectedType):
            rows = [self._hessian_row(j, inputs[0], inputs[1], outputs[1]) for j in range(self.kernel.results - 1)]
            terms.append(pt.stack([(of_gradient * row).sum(axis=1) for row in rows], axis=1))
        return [sum(terms[1:], terms[0]), disconnected_type()]

    def _hessian_row(self, j: int, parameters: Any, fields: Any, gradient: Any) -> Any:
        """Each person's gradient differenced along parameter j: centrally, or on the one side where it exists."""
        step = disconnected_grad(STEP * pt.maximum(abs(parameters[:, j]), SMALL))[:, None]
        shift = step * np.eye(self.kernel.results - 1)[j]
        above = (self(parameters + shift, fields)[1] - gradient) / step
        below = (gradient - self(parameters - shift, fields)[1]) / step
        return pt.switch(pt.isnan(above), below, pt.switch(pt.isnan(below), above, (above + below) / 2))

    if not hasattr(Op, "pullback"):  # its name in PyTensor 2, which Python 3.11 resolves
        L_op = pullback


@register_funcify_and_cache_key(LogLikelihood)
def _for_numba(op: LogLikelihood, **_: Any) -> tuple[Callable[..., Any], str]:
    """Link the kernel by name, not by address, so that PyTensor can cache the compiled graph on disk."""
    name = f"bayesdesign_{hashlib.sha256(op.kernel.text.encode()).hexdigest()}"
    llvm.add_symbol(name, op.kernel.address)
    kernel, size = types.ExternalFunction(name, types.void(*[types.int64] * 5)), op.kernel.results

    @numba_njit
    def run(parameters: Array, fields: Array) -> tuple[Array, Array]:
        data, x, results = np.ascontiguousarray(fields), np.empty(size), np.empty(size)
        loglik, gradient = np.empty(len(parameters)), np.empty((len(parameters), size - 1))
        for person in range(len(parameters)):
            for j in range(size - 1):
                x[j] = parameters[person, j]
            kernel(x.ctypes.data, data[person].ctypes.data, data.shape[2], results.ctypes.data, 0)
            x[-1] = data[person, 0, 0]  # Numba would otherwise free these two before the kernel has read them
            loglik[person] = -np.inf if np.isnan(results[0]) else -results[0]
            for j in range(size - 1):
                gradient[person, j] = -results[j + 1]
        return loglik, gradient

    return run, name
