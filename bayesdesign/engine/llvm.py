"""Write a loop over trials as LLVM IR, in which every value is a vector of independent parameter sets (lanes).

The kernel is ``void kernel(parameters, fields, trials, results, records)``. Parameters and results are laid out as
[index][lane], fields as [field][trial] and records as [record][trial][lane]. No fast-math flag is set, and lanes never
mix, so a lane's results do not depend on how many the processor holds at once.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bayesdesign.engine.alike import Alike, apart, together
from bayesdesign.engine.instructions import Instructions, constant
from bayesdesign.engine.symbols import Node, Value, in_order
from bayesdesign.errors import InputError
from bayesdesign.spec import limits

Assignments = Mapping[str, Value]


@dataclass(frozen=True)
class Switch:
    """One step of a trial: make the assignments of the selected case together, or none if it is out of range.

    A selector is a whole number, and never -0.
    """

    selector: Value
    cases: Sequence[Assignments]


@dataclass(frozen=True)
class Loop:
    """Variables, the steps of each trial, what is recorded after each trial and what is returned at the end.

    A variable starts at 0 unless ``initial`` says otherwise. A ``rough`` loop only ranks or weighs parameter sets, so
    its exp and log need be right to no more than about four digits. With ``few_passes`` over each person's trials, the
    processor has no time to learn their branches, so cases that are alike share their code.
    """

    initial: Assignments
    steps: Sequence[Switch]
    records: Sequence[Value] = ()
    results: Sequence[Value] = ()
    rough: bool = False
    few_passes: bool = False

    def values(self) -> list[Value]:
        """Every expression in it."""
        assigned = [value for step in self.steps for case in step.cases for value in case.values()]
        return [*(step.selector for step in self.steps), *assigned, *self.records, *self.results]


def write(loop: Loop, fields: Sequence[str], lanes: int, width: int) -> str:
    """The text of the kernel, for an array with these fields.

    It sweeps through the trials with ``width`` lanes at a time. If that takes several sweeps, one whose first
    parameter is NaN throughout is left out, and its results stay as they were.
    """
    writer = _Writer(fields, lanes, width, loop.rough)
    lines = writer.function(loop, "kernel" if width == lanes else "sweep")
    if width < lanes:
        lines += _sweeps(lanes, width)
    return "\n".join([*lines, *writer.declarations()])


def _head(name: str) -> str:
    """Unless the stack is aligned, vectors that do not fit in registers straddle cache lines."""
    arguments = "ptr noalias %x, ptr noalias %fields, i64 %n, ptr noalias %results, ptr %records"
    return f"define void @{name}({arguments}) noinline alignstack(64) {{"


def _sweeps(lanes: int, width: int) -> list[str]:
    """The kernel that calls ``sweep`` for each block of lanes."""
    lines = [_head("kernel")]
    for i in range(0, lanes, width):
        lines += [f"%{name}{i} = getelementptr double, ptr %{name}, i64 {i}" for name in ("x", "results", "records")]
        lines += [
            f"%first{i} = load <{width} x double>, ptr %x{i}, align 8",
            f"%numbers{i} = fcmp ord <{width} x double> %first{i}, %first{i}",
            f"%bits{i} = bitcast <{width} x i1> %numbers{i} to i{width}",
            f"%busy{i} = icmp ne i{width} %bits{i}, 0",
            f"br i1 %busy{i}, label %run{i}, label %after{i}",
            f"run{i}:",
            f"call void @sweep(ptr %x{i}, ptr %fields, i64 %n, ptr %results{i}, ptr %records{i})",
            f"br label %after{i}",
            f"after{i}:",
        ]
    return [*lines, "ret void", "}"]


class _Writer:
    def __init__(self, fields: Sequence[str], lanes: int, width: int, rough: bool) -> None:
        self.fields, self.width = fields, width
        self.row, self.vector = f"[{lanes} x double]", f"<{width} x double>"
        self.before = Instructions("before", width)  # what depends on parameters alone is hoisted to here
        self.trial = Instructions("trial", width, repeated=True, rough=rough)
        self.after = Instructions("after", width)
        self.hoisted: dict[bytes, str] = {}
        self.slots: dict[str, str] = {}  # each variable's address
        self.looked_up: list[str] = []  # the variables that some case finds through a table
        self.tables: list[str] = []
        self.operations = 0

    def function(self, loop: Loop, name: str) -> list[str]:
        assigned = [variable for step in loop.steps for case in step.cases for variable in case]
        initial = dict.fromkeys(assigned, 0.0) | dict(loop.initial)
        steps = [together(step.cases) if loop.few_passes else apart(step.cases) for step in loop.steps]
        self.allocate(initial, [group for groups in steps for group in groups])
        self.assign(self.before, initial)
        for number, (step, groups) in enumerate(zip(loop.steps, steps)):
            self.switch(number, self.case_of(step), groups)
        for i, value in enumerate(self.values(self.trial, loop.records)):
            self.store(self.trial, value, "%records", self.at_trial(i))
        for i, value in enumerate(self.values(self.after, loop.results)):
            self.store(self.after, value, "%results", str(i))
        return [
            _head(name), "entry:", *self.before.lines, "br label %head",
            "head:", "%t = phi i64 [0, %entry], [%next, %tail]", "%more = icmp slt i64 %t, %n",
            "br i1 %more, label %body, label %end",
            "body:", *self.trial.lines, "br label %tail",
            "tail:", "%next = add i64 %t, 1", "br label %head",
            "end:", *self.after.lines, "ret void", "}",
        ]  # fmt: skip

    def declarations(self) -> list[str]:
        return self.tables + sorted(self.before.declarations | self.trial.declarations | self.after.declarations)

    def allocate(self, variables: Iterable[str], groups: Sequence[Alike]) -> None:
        """Variables that are looked up share one array. The others can live in registers."""
        choices = [set(by_case.values()) for group in groups for by_case in group.stand_ins().values()]
        self.looked_up = sorted({name for names in choices if len(names) > 1 for name in names})
        self.before.lines.append(f"%state = alloca [{len(self.looked_up)} x {self.vector}]")
        for name in variables:
            if name in self.looked_up:
                place = f"getelementptr {self.vector}, ptr %state, i64 {self.looked_up.index(name)}"
                self.slots[name] = self.before.add(place)
            else:
                self.slots[name] = self.before.add(f"alloca {self.vector}")

    def switch(self, number: int, case: str, groups: Sequence[Alike]) -> None:
        lines = self.trial.lines
        targets = [f"i64 {k}, label %case{number}.{i}" for i, group in enumerate(groups) for k in group.variables]
        lines.append(f"switch i64 {case}, label %done{number} [{' '.join(targets)}]")
        for i, group in enumerate(groups):
            lines.append(f"case{number}.{i}:")
            self.slots |= {name: self.slot_in(case, by_case) for name, by_case in group.stand_ins().items()}
            self.assign(self.trial, group.assignments)
            lines.append(f"br label %done{number}")
        lines.append(f"done{number}:")

    def case_of(self, step: Switch) -> str:
        """The selector as an integer. A field's is read from its bits, which need not queue behind the arithmetic."""
        add = self.trial.add
        match step.selector:
            case Node(op="lt", args=(Node(op="field", args=(name,)), 0)):
                return add(f"lshr i64 {add(f'load i64, ptr {self.address(name)}')}, 63")
            case Node(op="field", args=(name,)) if len(step.cases) == 1:  # only 0 has no bit set
                return add(f"load i64, ptr {self.address(name)}")
            case Node(op="field", args=(name,)):  # a whole number, and -1 if it is negative
                bits = add(f"load i64, ptr {self.address(name)}")
                digits = add(f"or i64 {add(f'and i64 {bits}, {2**52 - 1}')}, {2**52}")
                shift = self.trial.call("umin.i64", "i64", add(f"sub i64 1075, {add(f'lshr i64 {bits}, 52')}"), "63")
                return add(f"or i64 {add(f'lshr i64 {digits}, {shift}')}, {add(f'ashr i64 {bits}, 63')}")
        return self.whole(self.values(self.trial, [step.selector])[0])

    def slot_in(self, case: str, by_case: dict[int, str]) -> str:
        """The address of whichever variable the case names."""
        first, *others = set(by_case.values())
        if not others:
            return self.slots[first]
        places = [self.looked_up.index(by_case[k]) if k in by_case else 0 for k in range(max(by_case) + 1)]
        table, entries = f"@table{len(self.tables)}", ", ".join(f"i64 {8 * self.width * place}" for place in places)
        self.tables.append(f"{table} = private constant [{len(places)} x i64] [{entries}]")
        entry = self.trial.add(f"getelementptr i64, ptr {table}, i64 {case}")
        return self.trial.add(f"getelementptr i8, ptr %state, i64 {self.trial.add(f'load i64, ptr {entry}')}")

    def whole(self, value: str) -> str:
        """The first lane as an integer. For NaN, as from a learner that blew up, it is arbitrary but defined."""
        lane = self.trial.add(f"extractelement {self.vector} {value}, i32 0")
        return self.trial.add(f"freeze i64 {self.trial.add(f'fptosi double {lane} to i64')}")

    def at_trial(self, row: int, trial: str = "%t") -> str:
        return self.trial.add(f"add i64 {self.trial.add(f'mul i64 %n, {row}')}, {trial}")

    def address(self, field: str, trial: str = "%t") -> str:
        return self.trial.add(
            f"getelementptr double, ptr %fields, i64 {self.at_trial(self.fields.index(field), trial)}"
        )

    def read(self, field: str, trial: str = "%t") -> str:
        number = self.trial.add(f"load double, ptr {self.address(field, trial)}")
        first = self.trial.add(f"insertelement {self.vector} poison, double {number}, i32 0")
        everywhere = f"<{self.width} x i32> zeroinitializer"
        return self.trial.add(f"shufflevector {self.vector} {first}, {self.vector} poison, {everywhere}")

    def look_up(self, field: str, row: str) -> str:
        """A field on another trial, which is kept within the list."""
        trial = self.trial.call("smax.i64", "i64", self.whole(row), "0")
        return self.read(field, self.trial.call("smin.i64", "i64", trial, self.trial.add("sub i64 %n, 1")))

    def store(self, code: Instructions, value: str, base: str, index: str) -> None:
        place = code.add(f"getelementptr {self.row}, ptr {base}, i64 {index}")
        code.lines.append(f"store {self.vector} {value}, ptr {place}, align 8")

    def assign(self, code: Instructions, assignments: Assignments) -> None:
        for name, value in zip(assignments, self.values(code, assignments.values())):
            code.lines.append(f"store {self.vector} {value}, ptr {self.slots[name]}")

    def values(self, code: Instructions, wanted: Iterable[Value]) -> list[str]:
        wanted = list(wanted)
        local: dict[bytes, str] = {}

        def name(value: Value) -> str:
            if not isinstance(value, Node):
                return constant(value)
            return (local if value.varying else self.hoisted)[value.digest]

        for node in in_order(wanted):
            known, place = (local, code) if node.varying else (self.hoisted, self.before)
            if node.digest not in known and node.op == "lookup":
                known[node.digest] = self.look_up(node.args[0].args[0], name(node.args[1]))
            elif node.digest not in known:
                known[node.digest] = self.leaf(place, node) or place.operation(node.op, *map(name, node.args))
        self.operations += len(local)
        if self.operations > limits.OPERATIONS:
            problem = f"a model needs more than {limits.OPERATIONS:,} operations on this task."
            raise InputError(problem, "Use fewer cues or trial types, or fix some of its parameters.")
        return [name(value) for value in wanted]

    def leaf(self, code: Instructions, node: Node) -> str | None:
        if node.op == "variable":
            return code.add(f"load {self.vector}, ptr {self.slots[node.args[0]]}")
        if node.op == "parameter":
            place = code.add(f"getelementptr {self.row}, ptr %x, i64 {node.args[0]}")
            return code.add(f"load {self.vector}, ptr {place}, align 8")
        if node.op == "field":
            return self.read(node.args[0])
        return None
