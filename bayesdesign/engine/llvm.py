"""Write a loop over trials as LLVM IR, in which every value is a vector of independent parameter sets (lanes).

The kernel is ``void kernel(parameters, fields, trials, results, records)``. Parameters and results are laid out as
[index][lane], fields as [field][trial] and records as [record][trial][lane]. No fast-math flag is set.
"""

import math
import struct
import sys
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
    """Variables, the steps of each trial, what is recorded after each trial and what is returned at the end.

    A variable starts at 0 unless ``initial`` says otherwise.
    """

    initial: Assignments
    steps: Sequence[Switch]
    records: Sequence[Value] = ()
    results: Sequence[Value] = ()

    def values(self) -> list[Value]:
        """Every expression in it."""
        assigned = [value for step in self.steps for case in step.cases for value in case.values()]
        return [*(step.selector for step in self.steps), *assigned, *self.records, *self.results]


_ARITHMETIC = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv"}
_COMPARISONS = {"lt": "olt", "le": "ole", "eq": "oeq"}
_ROUNDER = 1.5 * 2**52  # adding it leaves the nearest whole number in the low bits
_ONE_BITS, _ROOT_HALF_BITS = 0x3FF0000000000000, 0x3FE6A09E667F3BCD
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10


def write(loop: Loop, fields: Sequence[str], lanes: int) -> str:
    """The text of the kernel, for an array with these fields."""
    return _Writer(fields, lanes).kernel(loop)


class _Writer:
    def __init__(self, fields: Sequence[str], lanes: int) -> None:
        self.fields, self.lanes = fields, lanes
        self.vector = f"<{lanes} x double>"
        self.entry: list[str] = []  # what depends on parameters alone is hoisted to here
        self.body: list[str] = []
        self.hoisted: dict[bytes, str] = {}
        self.slots: dict[str, str] = {}
        self.declared: dict[str, None] = {}
        self.count = 0
        self.operations = 0
        self.looping = True

    def kernel(self, loop: Loop) -> str:
        assigned = [name for step in loop.steps for case in step.cases for name in case]
        initial = dict.fromkeys(assigned, 0.0) | dict(loop.initial)
        self.slots = {name: self.add(self.entry, f"alloca {self.vector}") for name in initial}
        self.assign(initial)
        self.body += ["br label %head", "head:", "%t = phi i64 [0, %begin], [%next, %tail]"]
        self.body += ["%more = icmp slt i64 %t, %n", "br i1 %more, label %step0, label %end"]
        for i, step in enumerate(loop.steps):
            self.body.append(f"step{i}:")
            case = self.whole(self.values([step.selector])[0], "i32")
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
        self.looping = False
        for i, value in enumerate(self.values(loop.results)):
            self.store(value, "%results", str(i))
        head = "define void @kernel(ptr noalias %x, ptr noalias %fields, i64 %n, ptr noalias %results, ptr %records) {"
        lines = [head, "entry:", *self.entry, "br label %begin", "begin:", *self.body, "ret void", "}"]
        return "\n".join([*lines, *self.declared])

    def add(self, block: list[str], instruction: str) -> str:
        self.count += 1
        block.append(f"%v{self.count} = {instruction}")
        return f"%v{self.count}"

    def whole(self, value: str, kind: str) -> str:
        """The first lane as an integer. For NaN, as from a learner that blew up, it is arbitrary but defined."""
        lane = self.add(self.body, f"extractelement {self.vector} {value}, i32 0")
        return self.add(self.body, f"freeze {kind} {self.add(self.body, f'fptosi double {lane} to {kind}')}")

    def at_trial(self, row: int, trial: str = "%t") -> str:
        return self.add(self.body, f"add i64 {self.add(self.body, f'mul i64 %n, {row}')}, {trial}")

    def read(self, field: str, trial: str = "%t") -> str:
        index = self.at_trial(self.fields.index(field), trial)
        number = self.add(
            self.body, f"load double, ptr {self.add(self.body, f'getelementptr double, ptr %fields, i64 {index}')}"
        )
        first = self.add(self.body, f"insertelement {self.vector} poison, double {number}, i32 0")
        everywhere = f"<{self.lanes} x i32> zeroinitializer"
        return self.add(self.body, f"shufflevector {self.vector} {first}, {self.vector} poison, {everywhere}")

    def look_up(self, field: str, row: str) -> str:
        """A field on another trial, which is kept within the list."""
        trial, last = self.whole(row, "i64"), self.add(self.body, "sub i64 %n, 1")
        for function, limit in (("smax", "0"), ("smin", last)):
            self.declared[f"declare i64 @llvm.{function}.i64(i64, i64)"] = None
            trial = self.add(self.body, f"call i64 @llvm.{function}.i64(i64 {trial}, i64 {limit})")
        return self.read(field, trial)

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
            if node.digest not in known and node.op == "lookup":
                known[node.digest] = self.look_up(node.args[0].args[0], name(node.args[1]))
            elif node.digest not in known:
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
            return self.read(node.args[0])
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
        if op == "log" and block is self.body and self.looping:  # elsewhere the C library's costs little
            return self.log(block, args[0])
        function = f"{self.vector} @llvm.{op}.v{self.lanes}f64"
        self.declared[f"declare {function}({', '.join([self.vector] * len(args))})"] = None
        return self.add(block, f"call {function}({', '.join(f'{self.vector} {arg}' for arg in args)})")

    def choose(self, block: list[str], test: str, left: str, right: str, yes: str, no: str) -> str:
        mask = self.add(block, f"fcmp {test} {self.vector} {left}, {right}")
        return self.add(block, f"select <{self.lanes} x i1> {mask}, {self.vector} {yes}, {self.vector} {no}")

    def polynomial(self, block: list[str], x: str, coefficients: Sequence[float]) -> str:
        """By Estrin's scheme, whose products do not wait for one another."""
        terms = list(map(self.constant, coefficients))
        while len(terms) > 1:
            pairs = [terms[i : i + 2] for i in range(0, len(terms), 2)]
            terms = [self.operation(block, "fmuladd", p[1], x, p[0]) if len(p) == 2 else p[0] for p in pairs]
            x = self.operation(block, "mul", x, x)
        return terms[0]

    def log(self, block: list[str], x: str) -> str:
        """With x = 2^k m and m near 1, k log 2 plus the series of 2 atanh((m - 1) / (m + 1)), good to a few ulp."""
        c, whole = self.constant, f"<{self.lanes} x i64>"

        def on_bits(op: str, bits: str, number: int) -> str:
            return self.add(block, f"{op} {whole} {bits}, splat (i64 {number})")

        def as_number(bits: str) -> str:
            return self.add(block, f"bitcast {whole} {bits} to {self.vector}")

        bits = on_bits("add", self.add(block, f"bitcast {self.vector} {x} to {whole}"), _ONE_BITS - _ROOT_HALF_BITS)
        k = self.operation(
            block, "sub", as_number(on_bits("or", on_bits("lshr", bits, 52), 0x433 << 52)), c(2**52 + 1023)
        )
        m = as_number(on_bits("add", on_bits("and", bits, (1 << 52) - 1), _ROOT_HALF_BITS))
        s = self.operation(block, "div", self.operation(block, "sub", m, c(1)), self.operation(block, "add", m, c(1)))
        series = self.polynomial(block, self.operation(block, "mul", s, s), [2 / (2 * i + 1) for i in range(10)])
        result = self.operation(block, "fmuladd", k, c(math.log(2)), self.operation(block, "mul", s, series))
        result = self.choose(block, "olt", x, c(math.inf), result, x)
        outside = self.choose(block, "oge", x, c(0), c(-math.inf), c(math.nan))
        return self.choose(block, "oge", x, c(sys.float_info.min), result, outside)

    def exp(self, block: list[str], x: str) -> str:
        """2^k times a Taylor polynomial of the remainder, good to a few ulp. The C library's exp has no lanes."""
        c, whole = self.constant, f"<{self.lanes} x i64>"

        def fused(a: str, b: str, addend: str) -> str:
            return self.operation(block, "fmuladd", a, b, addend)

        shifted = fused(x, c(1 / math.log(2)), c(_ROUNDER))
        k = self.operation(block, "sub", shifted, c(_ROUNDER))
        power = fused(k, c(-_LN2_LOW), fused(k, c(-_LN2_HIGH), x))
        series = self.polynomial(block, power, [1 / math.factorial(i) for i in range(13)])
        bits = self.add(block, f"bitcast {self.vector} {shifted} to {whole}")
        bits = self.add(
            block, f"shl {whole} {self.add(block, f'add {whole} {bits}, splat (i64 1023)')}, splat (i64 52)"
        )
        result = self.operation(block, "mul", series, self.add(block, f"bitcast {whole} {bits} to {self.vector}"))
        result = self.choose(block, "olt", x, c(-708), c(0), result)
        return self.choose(block, "ogt", x, c(709), c(math.inf), result)
