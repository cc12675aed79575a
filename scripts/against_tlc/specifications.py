"""Random specifications: a module `Base`, and a model `M` of it with a configuration."""

from dataclasses import dataclass, replace
from random import Random

from expressions import TYPES, Scope, action, assignment, integer, truth


@dataclass
class Specification:
    files: dict[str, str]
    checks_deadlock: bool
    # Whether it reads registers or counts, so that "states generated" must be TLC's too.
    is_sequential: bool


class Builder:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        variables = ["x", *(it for it in "yfs" if self.chance(0.6))]
        risk = self.random.choice([0, 0.02, 0.05, 0.15, 0.4])
        self.scope = Scope(self.random, variables, risk, has_registers=self.chance(0.12))
        # Errors in temporal formulas are met in states where TLC may not look.
        self.total = Scope(self.random, variables, risk=0, depth=1)
        self.lines: list[str] = []
        self.config = ["SPECIFICATION Whole", f"CONSTANT N = {self.random.randint(1, 2)}"]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def define(self, kind: str, name: str) -> None:
        """Adds a definition of one of the three kinds that others can use."""
        with_parameter = replace(self.scope, integers=("p",), depth=2)
        if kind == "Int":
            self.lines.append(f"{name}(p) == {integer(with_parameter)}")
        elif kind == "Is":
            self.lines.append(f"{name} == {truth(replace(self.scope, depth=2))}")
        else:
            self.lines.append(f"{name}(p) == {action(with_parameter, self.scope.variables)}")

    def initial(self) -> str:
        conjuncts, known = [], replace(self.scope, definitions={}, has_registers=False, depth=1)
        for index, variable in enumerate(self.scope.variables):
            before = replace(known, variables=self.scope.variables[:index], risk=known.risk / 3)
            is_free = self.chance(0.2)
            conjuncts.append(
                f"{variable} \\in {TYPES[variable]}"
                if is_free
                else assignment(before, variable, "")
            )
            if self.chance(0.15):
                after = replace(before, variables=self.scope.variables[: index + 1])
                conjuncts.append(f"(TRUE \\/ {truth(after)})")
        return " /\\ ".join(conjuncts)

    def base(self) -> str:
        variables = ", ".join(self.scope.variables)
        self.lines = [
            "EXTENDS Integers, Sequences, FiniteSets, TLC",
            "CONSTANT N",
            f"VARIABLES {variables}",
            f"vars == <<{variables}>>",
            "Either(a, b) == a \\/ b",
            f"Init == {self.initial()}",
        ]
        for kind in ["Int", "Is", "Int", "Is", "Step", "Step", "Step"]:
            known = self.scope.definitions.setdefault(kind, [])
            name = f"{kind}{len(known)}"
            self.define(kind, name)
            known.append(name)
        others = action(self.scope, self.scope.variables)
        self.lines.append(f"Next == Step2(1) \\/ (\\E k \\in 0..N : Step1(k)) \\/ {others}")
        self.lines.append("Spec == Init /\\ [][Next]_vars")
        return self.module("Base")

    def module(self, name: str) -> str:
        return "\n".join([f"---- MODULE {name} ----", *self.lines, "====", ""])

    def instances(self) -> list[str]:
        mappings = ["N <- 3 - N"]
        if "y" in self.scope.variables:
            mappings += ["x <- y, y <- x", "y <- x", "x <- (x + y) % 3"]
        mapping = self.random.choice(mappings)
        self.lines += ["Same == INSTANCE Base", f"Other == INSTANCE Base WITH {mapping}"]
        return ["Same", "Other"]

    def override(self) -> None:
        """Replaces a definition by one that uses only earlier ones, and perhaps the original."""
        kind = self.random.choice(["Int", "Is", "Step"])
        index = self.random.randrange(len(self.scope.definitions[kind]))
        name, is_of_text = f"{kind}{index}", self.chance(0.2)
        usable = {kind: [] if is_of_text else [f"Same!{name}"]}
        whole, self.scope = self.scope, replace(self.scope, definitions=usable)
        self.define(kind, f"My{name}")
        self.scope = whole
        self.config.append(f"CONSTANT {name} <- {'[Base] ' * is_of_text}My{name}")

    def check(self, keyword: str, name: str, formula: str) -> None:
        self.lines.append(f"{name} == {formula}")
        self.config.append(f"{keyword} {name}")

    def likely(self, scope: Scope) -> str:
        """A formula that mostly holds, so that the search gets somewhere."""
        return " \\/ ".join(truth(replace(scope, depth=2)) for _ in range(3))

    def safety(self, instances: list[str]) -> None:
        primed = tuple(f"{it}'" for it in self.scope.variables if it in "xy")
        step = replace(self.scope, integers=primed)
        instance = self.random.choice(instances)
        subscript = self.random.choice(["vars", "x"])
        enabled = f"ENABLED {self.scope.defined('Step')}({self.random.randint(0, 2)})"
        for probability, keyword, name, formula in [
            (0.5, "INVARIANT", "Safe", self.likely(self.scope)),
            (0.15, "INVARIANT", "Able", f"({enabled}) \\/ {self.likely(self.scope)}"),
            (0.3, "CONSTRAINT", "Bounded", self.likely(self.scope)),
            (0.3, "ACTION_CONSTRAINT", "Restrained", self.likely(step)),
            (0.2, "PROPERTY", "Steady", f"[][{self.likely(step)}]_{subscript}"),
            (0.25, "PROPERTY", "Refines", f"[][{instance}!Next]_({instance}!vars)"),
            (0.1, "PROPERTY", "Follows", f"[][{instance}!Step2(1) \\/ x' # x]_{subscript}"),
        ]:
            if self.chance(probability):
                self.check(keyword, name, formula)

    def temporal(self) -> str:
        def predicate() -> str:
            return f"(x = {self.random.randint(0, 2)} \\/ {truth(self.total)})"

        forms = ["<>{}", "[]<>{}", "<>[]{}", "({} ~> {})", "[]({} => []{})", "([]<>{} => []<>{})"]
        return self.random.choice(forms).format(predicate(), predicate())

    def liveness(self) -> list[str]:
        """Adds a property, and returns the fairness conditions."""
        conjuncts = [self.temporal() for _ in range(self.random.randint(1, 3))]
        self.check("PROPERTY", "Live", " /\\ ".join(conjuncts))
        actions = ["Next", "Next", "Step2(1)", "Step1(0)", "Step0(2)"]
        return [
            f"{self.random.choice(['WF', 'SF'])}_vars({action})"
            for action in self.random.sample(actions, self.random.randint(0, 3))
        ]

    def model(self) -> str:
        self.lines = ["EXTENDS Base", "ASSUME TLCSet(1, 0)"]
        instances = self.instances()
        if self.chance(0.4):
            self.override()
        self.safety(instances)
        fairness = []
        if self.chance(0.15):
            viewed = self.random.sample(self.scope.variables, len(self.scope.variables) - 1)
            self.check("VIEW", "Seen", f"<<{', '.join(['x % 2', *viewed])}>>")
        elif not self.scope.has_registers and self.chance(0.4):
            fairness = self.liveness()
        self.lines.append("Whole == " + " /\\ ".join(["Spec", *fairness]))
        return self.module("M")


def generate(seed: int) -> Specification:
    builder = Builder(seed)
    files = {"Base.tla": builder.base(), "M.tla": builder.model()}
    files["M.cfg"] = "\n".join([*builder.config, ""])
    is_sequential = "TLCGet(1)" in files["Base.tla"].split("Next ==")[1]
    return Specification(files, builder.chance(0.3), is_sequential)
