"""Random PlusCal algorithms with few states: a module `M` and its configuration."""

from dataclasses import dataclass, field, replace
from random import Random

from algorithm_syntax import Statement, Syntax, hang
from specifications import Specification

MODULE = """\
---- MODULE M ----
EXTENDS Integers, Sequences, TLC
{options}
(* {algorithm} *)
\\* BEGIN TRANSLATION
\\* END TRANSLATION
{properties}
====
"""
# Bodies share these, so that the translator must rename.
LABELS = ["a", "b", "c", "e", "g", "h", "i", "j", "k", "l"]
LOCALS = ["u", "v", "w"]


@dataclass(frozen=True)
class Scope:
    # Integers from 0 to 2.
    readable: tuple[str, ...]
    writable: tuple[str, ...]
    depth: int = 2
    # In a macro or a `with`, where there may be no label.
    is_one_step: bool = False
    in_procedure: bool = False
    in_macro: bool = False
    # Those of the body so far.
    labels: list[str] = field(default_factory=list)

    def with_variables(self, names: list[str]) -> "Scope":
        return replace(self, readable=(*self.readable, *names), writable=(*self.writable, *names))


class Builder:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.syntax = Syntax(has_braces=self.chance(0.5))
        self.has_processes = self.chance(0.7)
        self.adds_labels = self.chance(0.6)
        self.label_density = self.random.choice([0, 0.2, 0.5] if self.adds_labels else [0.9, 1])
        self.is_endless = self.chance(0.15)
        self.procedures = [] if self.is_endless else ["Up", "Down"][: self.random.randint(0, 2)]
        self.macros: list[str] = []
        self.operators: list[str] = []
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def new_name(self, root: str) -> str:
        self.names += 1
        return f"{root}{self.names}"

    def integer(self, scope: Scope, depth: int = 1) -> str:
        choice = self.random.randrange(9 if depth else 3)
        if choice == 0:
            return str(self.random.randint(0, 2))
        if choice < 3:
            return self.random.choice(scope.readable)
        one, other = self.integer(scope, depth - 1), self.integer(scope, 0)
        if choice == 3:
            return f"f[{one} % 2]"
        if choice == 4 and self.operators:
            return f"{self.random.choice(self.operators)}({one})"
        if choice == 5:
            return f"(IF {one} = {other} THEN r.x ELSE [x |-> {other}].x)"
        return f"({one} + {other} + 1) % 3"

    def test(self, scope: Scope) -> str:
        def comparison() -> str:
            relation = self.random.choice(["=", "#", "#", "<", "<="])
            return f"{self.integer(scope)} {relation} {self.integer(scope, 0)}"

        choice = self.random.randrange(8)
        if choice == 0:
            inner = hang("\\/ ", f"/\\ {comparison()}\n/\\ {comparison()}")
            return f"{inner}\n\\/ {comparison()}"
        if choice == 1:
            inner = f"\\/ {comparison()}\n\\/ {comparison()}"
            return hang(f"{self.integer(scope, 0)} < 3 /\\ ", inner)
        if choice == 2:
            return f"\\E m, n \\in 0..1 : f[m] + n = {self.integer(scope, 0)}"
        return comparison()

    def target(self, scope: Scope) -> str:
        part = self.random.choice([f"f[{self.integer(scope, 0)} % 2]", "r.x"])
        return part if self.chance(0.2) else self.random.choice(scope.writable)

    def assignment(self, scope: Scope) -> str:
        targets = [self.target(scope)]
        if self.chance(0.2) and not scope.in_macro:
            targets = self.random.choice([["f[0]", "f[1]"], ["y", "x"], ["x", "f[y % 2]"]])
        return " || ".join(f"{it} := {self.integer(scope)}" for it in targets)

    def simple(self, scope: Scope) -> str:
        choice = self.random.randrange(20)
        if choice < 2:
            return hang(self.random.choice(["await ", "when "]), self.test(scope))
        if choice == 2:
            return "skip"
        if choice == 3:
            return f"assert {self.integer(scope)} < {self.random.choice([2, 3, 3, 3])}"
        if choice < 8 and self.macros:
            name = self.random.choice(self.macros)
            return f"{name}({self.target(scope)}, {self.integer(scope)})"
        return self.assignment(scope)

    def jump(self, scope: Scope) -> list[Statement]:
        """Calls end, since each one in a procedure lowers the parameter `d`."""
        # After a `call`, the standard translator forgets to rename the target of a `goto`.
        targets = [it for it in scope.labels if it not in LABELS or not self.procedures]
        jumps = [f"goto {label}" for label in targets]
        jumps += ["return"] * 2 if scope.in_procedure else ["goto Done"]
        jump = Statement("", self.random.choice(jumps))
        if not self.procedures or self.chance(0.3):
            return [jump]
        depth = "d - 1" if scope.in_procedure else str(self.random.randint(0, 1))
        callee = self.random.choice(self.procedures)
        calls = [Statement("", f"call {callee}({depth}, {self.integer(scope)})")]
        calls += [jump] if self.chance(0.4) else []
        return [Statement("if", "d > 0", [calls])] if scope.in_procedure else calls

    def compound(self, scope: Scope) -> Statement:
        inner = replace(scope, depth=scope.depth - 1)
        choice = self.random.randrange(6 if scope.is_one_step else 7)
        if choice < 4:
            keyword, text = ("if", self.test(scope)) if choice < 3 else ("either", "")
            count = self.random.randint(1, 2) + (keyword == "either")
            return Statement(keyword, text, [self.block(inner) for _ in range(count)])
        if choice == 6:
            return Statement("while", self.test(scope), [self.block(inner)])
        bindings = []
        for _ in range(self.random.randint(1, 2)):
            name, value = self.new_name("t"), self.integer(inner)
            bindings.append(self.random.choice([f"{name} = {value}", f"{name} \\in 0..({value})"]))
            inner = replace(inner, readable=(*inner.readable, name), is_one_step=True)
        return Statement("with", ", ".join(bindings), [self.block(inner)])

    def label(self, scope: Scope) -> str:
        unused = [it for it in LABELS if it not in scope.labels]
        if scope.is_one_step or not self.chance(self.label_density):
            return ""
        is_shared = unused and self.chance(0.6)
        scope.labels.append(self.random.choice(unused) if is_shared else self.new_name("z"))
        modifier = "" if self.is_endless else self.random.choice(["+", "-", *[""] * 6])
        return f"{scope.labels[-1]}:{modifier}"

    def block(self, scope: Scope) -> list[Statement]:
        statements: list[Statement] = []
        count = 1 if scope.is_one_step and self.chance(0.8) else self.random.randint(1, 3)
        for index in range(count):
            label = self.label(scope)
            may_jump = not scope.in_macro and not self.is_endless
            if may_jump and (index + 1 == count or not scope.is_one_step) and self.chance(0.2):
                new = self.jump(scope)
            elif scope.depth and self.chance(0.35):
                new = [self.compound(scope)]
            else:
                new = [Statement("", self.simple(scope))]
            new[0].label = label
            statements += new
        return statements

    def variables(self, scope: Scope, names: list[str], may_choose: bool) -> str:
        entries = []
        for name in names:
            is_chosen = may_choose and self.chance(0.2)
            value = self.integer(scope, 0)
            entries.append(f"{name} \\in {{0, {value}}}" if is_chosen else f"{name} = {value}")
            scope = scope.with_variables([name])
        return f"\nvariables {', '.join(entries)};" if entries else ""

    def body(self, scope: Scope) -> list[Statement]:
        if not self.is_endless and self.chance(0.75):
            return self.block(scope)
        label = self.label(scope)
        inner = replace(scope, depth=1, is_one_step=self.is_endless and self.chance(0.9))
        return [Statement("while", "TRUE", [self.block(inner)], label)]

    def macro(self, name: str, scope: Scope) -> str:
        inner = replace(scope, readable=(*scope.readable, "p", "q"), writable=("p",), depth=1)
        body = self.block(replace(inner, is_one_step=True, in_macro=True))
        self.macros.append(name)
        return self.syntax.unit("macro", f"macro {name}(p, q)", body)

    def procedure(self, name: str, scope: Scope) -> str:
        parameter, *names = self.random.sample(LOCALS, self.random.randint(1, 2))
        scope = replace(scope, labels=[], in_procedure=True, depth=1).with_variables([parameter])
        first = self.random.choice(["", " = 0"])
        head = f"procedure {name}(d{first}, {parameter} = 0)"
        head += self.variables(scope, names, may_choose=False)
        body = self.block(scope.with_variables(names))
        if self.chance(0.95):
            body.append(Statement("", "return", label=self.label(scope)))
        return self.syntax.unit("procedure", head, body)

    def process(self, name: str, number: int, scope: Scope) -> str:
        ids = self.random.choice([f"= {number}", f"\\in {{{number}}}", f"\\in {number}..{number}"])
        if number == 1 and self.chance(0.4):
            ids = "\\in {0, 1}"
        if ids.startswith("\\in"):
            scope = replace(scope, readable=(*scope.readable, "self"))
        names = self.random.sample(LOCALS, self.random.randint(0, 2))
        head = self.random.choice(["", "fair ", "fair ", "fair+ "])
        head += self.syntax.process(f"{name} {ids}") + self.variables(scope, names, may_choose=True)
        scope = replace(scope, labels=[], depth=1 + self.chance(0.4)).with_variables(names)
        return self.syntax.unit("process", head, self.body(scope))

    def algorithm(self) -> str:
        scope = Scope(readable=("x", "y"), writable=("x", "y"))
        start = self.random.choice(["= 0", "= 1", "\\in 0..1"])
        parts = [f"variables x = 0, y {start}, f = [m \\in 0..1 |-> m], r = [x |-> 0];"]
        if self.chance(0.4):
            parts.append(self.syntax.definitions("Shifted(m) == (m + x) % 3"))
            self.operators.append("Shifted")
        parts += [self.macro(it, scope) for it in ["Set", "Mix"][: self.random.randint(0, 2)]]
        parts += [self.procedure(name, scope) for name in self.procedures]
        if self.has_processes:
            names = ["P", "Q"][: self.random.randint(1, 2)]
            parts += [self.process(name, index + 1, scope) for index, name in enumerate(names)]
        else:
            parts.append(self.syntax.unit("", "", self.body(replace(scope, labels=[]))))
        opening = self.random.choice(["--algorithm", "--algorithm", "--fair algorithm"])
        return self.syntax.algorithm(f"{opening} M", parts)

    def specification(self) -> Specification:
        options = ["label"] * self.adds_labels
        options += self.random.choice([["wf"], ["sf"], ["wfNext"], ["nof"], *[[]] * 8])
        options += self.random.choice([["termination"], ["noDoneDisjunct"], *[[]] * 10])
        algorithm = self.algorithm()
        value = self.random.randint(0, 2)
        section, formula = self.random.choice(
            [
                ("INVARIANT", "x \\in 0..2"),
                ("INVARIANT", f"x + y + f[0] + r.x # {value + 5}"),
                ("PROPERTY", f"<>(x = {value} \\/ y = 2)"),
                ("PROPERTY", f"(x = {value}) ~> (x # {value} \\/ y # 0)"),
                ("PROPERTY", "[]<><<Next>>_vars \\/ <>[](x = y)"),
            ]
        )
        module = MODULE.format(
            options=f"(* PlusCal options ({', '.join(options)}) *)" if options else "",
            algorithm=algorithm,
            properties=f"Goal == {formula}",
        )
        config = f"SPECIFICATION Spec\n{section} Goal\n"
        if "(d, " in algorithm:
            config += "CONSTANT defaultInitValue = defaultInitValue\n"
        files = {"M.tla": module, "M.cfg": config}
        # Of a deadlock and a lasso, either may be found first.
        checks_deadlock = section == "INVARIANT" and self.chance(0.6)
        return Specification(files, checks_deadlock, is_sequential=False)


def generate(seed: int) -> Specification:
    return Builder(seed).specification()
