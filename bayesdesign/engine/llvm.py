"""Write a loop over trials as LLVM IR, in which every value is a vector of independent parameter sets (lanes).

The kernel is ``void kernel(parameters, fields, trials, results, records)``. Parameters and results are laid out as
[index][lane], fields as [field][trial] and records as [record][trial][lane]. No fast-math flag is set.
"""

import math
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bayesdesign.engine.symbols import Node, Value, in_order
from bayesdesign.errors import InputError
from bayesdesign.spec import limits

Assignments = Mapping[str, Value]


@dataclass(frozen=True)
class Switch:
    """One step of a trial: make the assignments of the selected case together, or none if it is out of range."""

    selector: Value
    cases: Sequence[Assignments]


@dataclass(frozen=True)
class Loop:
    """Variables, the steps of each trial, what is recorded after each trial and what is returned at the end."""

    initial: Assignments
    steps: Sequence[Switch]
    records: Sequence[Value] = ()
    results: Sequence[Value] = ()


_ARITHMETIC = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_COMPARISONS = {"lt": "olt", "le": "ole", "eq": "oeq"}
_ROUNDER = 1.5 * 2**52  # adding it leaves the nearest whole number in the low bits
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10


def write(loop: Loop, lanes: int) -> str:
    """The text of the kernel."""
    return _Writer(lanes).kernel(loop)


class _Writer:
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.vector = f"<{lanes} x double>"
        self.entry: list[str] = []  # what depends on parameters alone is hoisted to here
        self.body: list[str] = []
        self.hoisted: dict[bytes, str] = {}
        self.slots: dict[str, str] = {}
        self.declared: dict[str, None] = {}
        self.count = 0
        self.operations = 0

    def kernel(self, loop: Loop) -> str:
        assigned = [name for step in loop.steps for case in step.cases for name in case]
        initial = dict.fromkeys(assigned, 0.0) | dict(loop.initial)
        self.slots = {name: self.add(self.entry, f"alloca {self.vector}") for name in initial}
        self.assign(initial)
        self.body += ["br label %head", "head:", "%t = phi i64 [0, %begin], [%next, %tail]"]
        self.body += ["%more = icmp slt i64 %t, %n", "br i1 %more, label %step0, label %end"]
        for i, step in enumerate(loop.steps):
            self.body.append(f"step{i}:")
            lane = self.add(self.body, f"extractelement {self.vector} {self.values([step.selector])[0]}, i32 0")
            case = self.add(self.body, f"fptosi double {lane} to i32")
            targets = " ".join(f"i32 {k}, label %case{i}.{k}" for k in range(len(step.cases)))
            self.body.append(f"switch i32 {case}, label %step{i + 1} [{targets}]")
            for k, assignments in enumerate(step.cases):
                self.body.append(f"case{i}.{k}:")
                self.assign(assignments)
                self.body.append(f"br label %step{i + 1}")
        self.body.append(f"step{len(loop.steps)}:")
        for i, value in enumerate(self.values(loop.records)):
            self.store(value, "%records", f"{self.at_trial(i)}")
        self.body += ["br label %tail", "tail:", "%next = add i64 %t, 1", "br label %head", "end:"]
        for i, value in enumerate(self.values(loop.results)):
            self.store(value, "%results", str(i))
        head = "define void @kernel(ptr noalias %x, ptr noalias %fields, i64 %n, ptr noalias %results, ptr %records) {"
        lines = [head, "entry:", *self.entry, "br label %begin", "begin:", *self.body, "ret void", "}"]
        return "\n".join([*lines, *self.declared])

    def add(self, block: list[str], instruction: str) -> str:
        self.count += 1
        block.append(f"%v{self.count} = {instruction}")
        return f"%v{self.count}"

    def at_trial(self, row: int) -> str:
        return self.add(self.body, f"add i64 {self.add(self.body, f'mul i64 %n, {row}')}, %t")

    def store(self, value: str, base: str, index: str) -> None:
        place = self.add(self.body, f"getelementptr [{self.lanes} x double], ptr {base}, i64 {index}")
        self.body.append(f"store {self.vector} {value}, ptr {place}, align 8")

    def assign(self, assignments: Assignments) -> None:
        for name, value in zip(assignments, self.values(assignments.values())):
            self.body.append(f"store {self.vector} {value}, ptr {self.slots[name]}")

    def constant(self, number: float) -> str:
        return f"splat (double 0x{struct.pack('>d', number).hex()})"

    def values(self, wanted: Iterable[Value]) -> list[str]:
        wanted = list(wanted)
        local: dict[bytes, str] = {}

        def name(value: Value) -> str:
            if not isinstance(value, Node):
                return self.constant(value)
            return (local if value.varying else self.hoisted)[value.digest]

        for node in in_order(wanted):
            known, block = (local, self.body) if node.varying else (self.hoisted, self.entry)
            if node.digest not in known:
                known[node.digest] = self.leaf(block, node) or self.operation(block, node.op, *map(name, node.args))
        self.operations += len(local)
        if self.operations > limits.OPERATIONS:
            problem = f"a model needs more than {limits.OPERATIONS:,} operations on this task."
            raise InputError(problem, "Use fewer cues or trial types, or fix some of its parameters.")
        return [name(value) for value in wanted]

    def leaf(self, block: list[str], node: Node) -> str | None:
        if node.op == "variable":
            return self.add(block, f"load {self.vector}, ptr {self.slots[node.args[0]]}")
        if node.op == "parameter":
            place = self.add(block, f"getelementptr [{self.lanes} x double], ptr %x, i64 {node.args[0]}")
            return self.add(block, f"load {self.vector}, ptr {place}, align 8")
        if node.op == "field":
            place = self.add(block, f"getelementptr double, ptr %fields, i64 {self.at_trial(node.args[0])}")
            number = self.add(block, f"load double, ptr {place}")
            first = self.add(block, f"insertelement {self.vector} poison, double {number}, i32 0")
            everywhere = f"<{self.lanes} x i32> zeroinitializer"
            return self.add(block, f"shufflevector {self.vector} {first}, {self.vector} poison, {everywhere}")
        return None

    def operation(self, block: list[str], op: str, *args: str) -> str:
        if op in _ARITHMETIC:
            return self.add(block, f"{_ARITHMETIC[op]} {self.vector} {args[0]}, {args[1]}")
        if op in _COMPARISONS:
            return self.choose(block, _COMPARISONS[op], args[0], args[1], self.constant(1), self.constant(0))
        if op == "select":
            return self.choose(block, "une", args[0], self.constant(0), args[1], args[2])
        if op == "exp":
            return self.exp(block, args[0])
        function = f"{self.vector} @llvm.{op}.v{self.lanes}f64"
        self.declared[f"declare {function}({', '.join([self.vector] * len(args))})"] = None
        return self.add(block, f"call {function}({', '.join(f'{self.vector} {arg}' for arg in args)})")

    def choose(self, block: list[str], test: str, left: str, right: str, yes: str, no: str) -> str:
        mask = self.add(block, f"fcmp {test} {self.vector} {left}, {right}")
        return self.add(block, f"select <{self.lanes} x i1> {mask}, {self.vector} {yes}, {self.vector} {no}")

    def exp(self, block: list[str], x: str) -> str:
        """2^k times a Taylor polynomial of the remainder, good to a few ulp. The C library's exp has no lanes."""
        c, whole = self.constant, f"<{self.lanes} x i64>"

        def fused(a: str, b: str, addend: str) -> str:
            return self.operation(block, "fmuladd", a, b, addend)

        shifted = fused(x, c(1 / math.log(2)), c(_ROUNDER))
        k = self.operation(block, "sub", shifted, c(_ROUNDER))
        power = fused(k, c(-_LN2_LOW), fused(k, c(-_LN2_HIGH), x))
        terms = [c(1 / math.factorial(i)) for i in range(13)]
        while len(terms) > 1:  # Estrin's scheme, whose products do not wait for one another
            pairs = [terms[i : i + 2] for i in range(0, len(terms), 2)]
            terms = [fused(pair[1], power, pair[0]) if len(pair) == 2 else pair[0] for pair in pairs]
            power = self.operation(block, "mul", power, power)
        bits = self.add(block, f"bitcast {self.vector} {shifted} to {whole}")
        bits = self.add(
            block, f"shl {whole} {self.add(block, f'add {whole} {bits}, splat (i64 1023)')}, splat (i64 52)"
        )
        result = self.operation(block, "mul", terms[0], self.add(block, f"bitcast {whole} {bits} to {self.vector}"))
        result = self.choose(block, "olt", x, c(-708), c(0), result)
        return self.choose(block, "ogt", x, c(709), c(math.inf), result)
