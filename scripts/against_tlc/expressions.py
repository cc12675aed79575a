"""Random TLA+ expressions and actions, well typed but now and then undefined or asserting."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

Choices = list[tuple[float, Callable[[], str]]]

# Each variable, with the values that it can have.
TYPES = {"x": "0..2", "y": "0..2", "f": "[1..2 -> 0..1]", "s": "SUBSET (0..2)"}


@dataclass(frozen=True)
class Scope:
    """What an expression may mention."""

    random: Random
    variables: list[str]
    # How much weight the forms have that can fail.
    risk: float
    # Whether `TLCGet` and `TLCSet` may be used.
    has_registers: bool = False
    depth: int = 3
    # Integers: bound variables, parameters, and primed variables that have a value.
    integers: tuple[str, ...] = ()
    # The definitions so far, by kind. Those of the kinds "Int" and "Step" take an integer.
    definitions: dict[str, list[str]] = field(default_factory=dict)

    def deeper(self, *integers: str) -> "Scope":
        return replace(self, depth=self.depth - 1, integers=self.integers + integers)

    def fresh(self) -> str:
        return f"i{len(self.integers)}"

    def pick(self, leaves: Choices, branches: Choices) -> str:
        choices = leaves + branches if self.depth > 0 else leaves
        weights = [weight for weight, _ in choices]
        return self.random.choices(choices, weights)[0][1]()

    def has(self, variable: str) -> float:
        return float(variable in self.variables)

    def count(self, kind: str) -> float:
        return float(bool(self.definitions.get(kind)))

    def defined(self, kind: str) -> str:
        return self.random.choice(self.definitions[kind])


def integer(scope: Scope) -> str:
    inner, name = scope.deeper(), scope.fresh()
    bound, apart = scope.deeper(name), scope.deeper("0")
    numbers = [it for it in scope.variables if it in "xy"]
    leaves: Choices = [
        (2, lambda: str(scope.random.randint(0, 2))),
        (0.5, lambda: "N"),
        (3 * bool(numbers), lambda: scope.random.choice(numbers)),
        (3 * bool(scope.integers), lambda: scope.random.choice(scope.integers)),
        (scope.has("f"), lambda: f"f[{scope.random.randint(1, 2)}]"),
    ]
    branches: Choices = [
        (1.5, lambda: f"(({integer(inner)} + {integer(inner)}) % 3)"),
        (0.5, lambda: f"(IF {truth(inner)} THEN {integer(inner)} ELSE {integer(inner)})"),
        (0.5, lambda: f"Cardinality({integers(inner)})"),
        (scope.count("Int"), lambda: f"{scope.defined('Int')}({integer(inner)})"),
        (0.3, lambda: f"(LET {name} == {integer(apart)} IN {integer(bound)})"),
        (scope.risk, lambda: f"(2 \\div {integer(inner)})"),
        (scope.risk, lambda: f"<<1, 2>>[{integer(inner)}]"),
        (scope.risk * scope.has("f"), lambda: f"f[{integer(inner)}]"),
        (scope.risk / 2, lambda: f"(CHOOSE {name} \\in {integers(inner)} : {truth(bound)})"),
        (scope.risk / 2, lambda: f"(CASE {truth(inner)} -> 0 [] {truth(inner)} -> 1)"),
        (scope.risk / 2, lambda: f"Head(SubSeq(<<1, 2>>, 1, {integer(inner)} % 3))"),
    ]
    return scope.pick(leaves, branches)


def integers(scope: Scope) -> str:
    inner, name = scope.deeper(), scope.fresh()
    bound = scope.deeper(name)
    operator = scope.random.choice(["\\cup", "\\cap", "\\"])
    leaves: Choices = [
        (2, lambda: scope.random.choice(["(0..2)", "{1, 2}", "{0, 2}", "(0..N)"])),
        (0.4, lambda: "{}"),
        (2 * scope.has("s"), lambda: "s"),
    ]
    branches: Choices = [
        (1, lambda: f"({integer(inner)}..2)"),
        (0.5, lambda: f"{{{integer(inner)}, {integer(inner)}}}"),
        (0.7, lambda: f"({integers(inner)} {operator} {integers(inner)})"),
        (0.7, lambda: f"{{{name} \\in {integers(inner)} : {truth(bound)}}}"),
        (0.3, lambda: f"{{{integer(bound)} : {name} \\in {integers(inner)}}}"),
    ]
    return scope.pick(leaves, branches)


def quantified(scope: Scope, quantifier: str, body: Callable[[Scope], str]) -> str:
    bound, bounds = scope.deeper(), []
    for _ in range(scope.random.choice([1, 1, 1, 2])):
        # No set may reuse a name of its own quantifier.
        apart = replace(scope.deeper(), integers=(*scope.integers, "0", "1"))
        bounds.append(f"{bound.fresh()} \\in {integers(apart)}")
        bound = replace(bound, integers=(*bound.integers, bound.fresh()))
    return f"({quantifier} {', '.join(bounds)} : {body(bound)})"


def register_test(scope: Scope) -> str:
    # Not "level": in a constraint or an invariant, TLC 2.15 gives one less than later releases.
    key = scope.random.choice(['"queue"', '"distinct"', '"queue"', '"diameter"', "1", "1"])
    if key == "1" and scope.random.random() < 0.6:
        return "TLCSet(1, (TLCGet(1) + 1) % 7)"
    return f"(TLCGet({key}) # {scope.random.randint(2, 6)})"


def truth(scope: Scope) -> str:
    inner = scope.deeper()
    relation = scope.random.choice(["=", "#", "#", "<", "<=", "<=", ">="])
    leaves: Choices = [
        (4, lambda: f"({integer(inner)} {relation} {integer(inner)})"),
        (1, lambda: f"({integer(inner)} \\in {integers(inner)})"),
        (0.3, lambda: "TRUE"),
        (scope.count("Is"), lambda: scope.defined("Is")),
        (scope.has_registers, lambda: register_test(scope)),
    ]
    branches: Choices = [
        (2.5, lambda: f"({truth(inner)} \\/ {truth(inner)})"),
        (1, lambda: f"({truth(inner)} /\\ {truth(inner)})"),
        (0.7, lambda: f"({truth(inner)} => {truth(inner)})"),
        (0.4, lambda: f"(~{truth(inner)})"),
        (1.5, lambda: quantified(scope, "\\E", truth)),
        (1, lambda: quantified(scope, "\\A", truth)),
        (0.4, lambda: f"(IF {truth(inner)} THEN {truth(inner)} ELSE {truth(inner)})"),
        (0.3, lambda: f"({integers(inner)} \\subseteq {integers(inner)})"),
        (0.3, lambda: f"Either({truth(inner)}, {truth(inner)})"),
        (2 * scope.risk, lambda: f'Assert({truth(inner)}, "asserted")'),
    ]
    return scope.pick(leaves, branches)


def assignment(scope: Scope, variable: str, prime: str) -> str:
    inner, name = scope.deeper(), f"{variable}{prime}"
    keeps: Choices = [(2.0 * bool(prime), lambda: f"UNCHANGED {variable}")]
    if variable == "f":
        key = f"1 + ({integer(inner)} % 2)"
        updates: Choices = [
            (3.0 * bool(prime), lambda: f"f' = [f EXCEPT ![{key}] = (@ + {integer(inner)}) % 2]"),
            (1, lambda: f"{name} = [key \\in 1..2 |-> {scope.random.randint(0, 1)}]"),
            (0.3, lambda: f"{name} \\in {TYPES['f']}"),
        ]
    elif variable == "s":
        updates = [
            (2.0 * bool(prime), lambda: f"s' = s \\cup {{{integer(inner)} % 3}}"),
            (2.0 * bool(prime), lambda: f"s' = s \\ {{{integer(inner)}}}"),
            (1, lambda: f"{name} = {integers(inner)} \\cap (0..2)"),
        ]
    else:
        updates = [
            (2.0 * bool(prime), lambda: f"{name} = ({variable} + 1) % 3"),
            (3, lambda: f"{name} = {integer(inner)} % 3"),
            (1, lambda: f"{name} \\in {integers(inner)} \\cap (0..2)"),
        ]
    return f"({scope.pick(keeps + updates, [])})"


def action(scope: Scope, unassigned: list[str]) -> str:
    """Gives each of `unassigned` a value on every branch."""
    inner = scope.deeper()

    def conjunction() -> str:
        conjuncts, at = [], inner
        for variable in scope.random.sample(unassigned, len(unassigned)):
            if scope.random.random() < 0.35:
                conjuncts.append(truth(replace(at, depth=2)))
            conjuncts.append(assignment(at, variable, "'"))
            if variable in "xy":
                at = replace(at, integers=(*at.integers, f"{variable}'"))
        if not conjuncts or scope.random.random() < 0.2:
            conjuncts.append(truth(replace(at, depth=2)))
        return "(" + " /\\ ".join(conjuncts) + ")"

    def halves() -> str:
        cut = scope.random.randint(0, len(unassigned))
        return f"({action(inner, unassigned[:cut])} /\\ {action(inner, unassigned[cut:])})"

    def branch() -> str:
        return action(inner, unassigned)

    def body(bound: Scope) -> str:
        return action(bound, unassigned)

    is_whole = float(len(unassigned) == len(scope.variables))
    leaves: Choices = [
        (3, conjunction),
        (2 * is_whole * scope.count("Step"), lambda: f"{scope.defined('Step')}({integer(inner)})"),
    ]
    branches: Choices = [
        (2, lambda: f"({branch()} \\/ {branch()})"),
        (2, lambda: f"({truth(replace(inner, depth=2))} /\\ {branch()})"),
        (1.5, lambda: quantified(scope, "\\E", body)),
        (1, halves),
        (0.7, lambda: f"(IF {truth(inner)} THEN {branch()} ELSE {branch()})"),
        (0.3, lambda: f"(CASE {truth(inner)} -> {branch()} [] OTHER -> {branch()})"),
    ]
    return scope.pick(leaves, branches)
