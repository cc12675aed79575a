#!/usr/bin/env python3
"""Plants faults in a copy of Lasso, and shows that certificates and their tests notice each.

A fault of the engine, the caches or the evaluator must turn a violation into a pass, and Lean must
reject that pass. A wrong translation must fail the comparison of operators in `tests/certificates`.
All are planted at once, and the variable MUTANT picks one. Run it from the project's root, with
Lean on the PATH and after `lake build` in `lean/`. Any arguments pick mutants by their names.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

COPY = Path("target/mutants").resolve()
CHECKER = "lean/.lake/build/bin/lasso-check"


class Mutant(NamedTuple):
    name: str
    file: str
    old: str
    # In Rust, `ON` is true while this mutant is picked.
    new: str
    # For a fault: the module's text, whose `Spec` violates `Claim`.
    module: str = ""


COUNTER = r"""VARIABLE x
Init == x = 0
Next == x' = (x + 1) % 6
Spec == Init /\ [][Next]_x
"""

# A race that `Win` may lose for ever, under weak fairness.
RACE = r"""VARIABLES open, won
vars == <<open, won>>
Flip == open' = ~open /\ UNCHANGED won
Win == open /\ won' = TRUE /\ UNCHANGED open
Spec == open = FALSE /\ won = FALSE /\ [][Flip \/ Win]_vars /\ WF_vars(Flip) /\ WF_vars(Win)
Claim == <>won
"""

FAULTS = [
    Mutant(
        "the search inspects no state of level 4",
        "engine/src/search/bfs/mod.rs",
        "BATCH_STATES as u32));",
        "BATCH_STATES as u32));\n"
        "if ON && sink.level.number == 4 { for id in batch.map(StateId) {\n"
        "    model.expand(worker, sink.store.state(id), &mut sink).ok(); sink.finish_state(); }\n"
        "    continue; }",
        COUNTER + "Claim == [](x # 3)",
    ),
    Mutant(
        "the search loses the steps out of level 3",
        "engine/src/search/bfs/mod.rs",
        "        match model.expand_batch(",
        "if ON && sink.level.number == 3 { batch.for_each(|_| sink.finish_state()); continue; }\n"
        "        match model.expand_batch(",
        COUNTER + "Claim == [](x # 4)",
    ),
    Mutant(
        "the graph has no stuttering",
        "engine/src/search/bfs/sinks.rs",
        "    pub fn take_batch(&mut self, batch: &Expanded<'_>) {",
        "    pub fn take_batch(&mut self, batch: &Expanded<'_>) {\n"
        "if ON { for state in 0..batch.ends.len() {\n"
        "    batch.send(state, self); self.expansion.stutters = false; self.finish_state(); }\n"
        "    return; }",
        COUNTER + "Claim == <>(x = 3)",
    ),
    Mutant(
        "weak fairness is rewritten as strong",
        "engine/src/ltl/convert.rs",
        "Operator::WeakFairness => {",
        "Operator::WeakFairness if ON => self.apply(Operator::StrongFairness, operands),\n"
        "Operator::WeakFairness => {",
        RACE,
    ),
    Mutant(
        "an accepting component is passed over",
        "engine/src/graph/fair_cycle.rs",
        "(Verdict::Accept, None) => {",
        "(Verdict::Accept, None) if ON => {}\n(Verdict::Accept, None) => {",
        RACE,
    ),
    Mutant(
        "a cached result forgets the last thing that it read",
        "frontends/tla/src/cache/tree.rs",
        "reader.path.iter().try_fold(root, step)",
        "reader.path.iter().take(reader.path.len().saturating_sub(ON.into())).try_fold(root, step)",
        COUNTER + "Claim == [](x # 4)",
    ),
    Mutant(
        "a cached result is stored for every answer",
        "frontends/tla/src/cache/tree.rs",
        "0xf => 1 << actual,",
        "0xf if ON => u16::MAX,\n0xf => 1 << actual,",
        COUNTER + "Claim == [][x' # 0]_x",
    ),
    Mutant(
        "a fair action counts as enabled where it changes nothing",
        "frontends/tla/src/model/labels.rs",
        "let states = successors.states();\n",
        "if ON { for step in successors.steps() {\n"
        "    if let Some(it) = self.memberships.get(successors.tasks[step] as usize) {\n"
        "        self.atoms[successors.sources[step] as usize].add_all(&it.enabled); } } }\n"
        "let states = successors.states();\n",
        r"""VARIABLE x
Next == x' = IF x < 2 THEN x + 1 ELSE x
Spec == x = 0 /\ [][Next]_x /\ WF_x(Next)
Claim == <>(x = 3)
""",
    ),
    Mutant(
        "`>` is evaluated as `>=`",
        "frontends/tla/src/eval/truth.rs",
        "Op::Greater => self.eval_integer(&args[0], env)? >",
        "Op::Greater => self.eval_integer(&args[0], env)? + i64::from(ON) >",
        COUNTER + "Claim == [](5 > x)",
    ),
    Mutant(
        "`Tail` keeps the head of a sequence of one",
        "frontends/tla/src/stdlib/sequences.rs",
        "length => slice(ev, args[0], 1..length),",
        "1 if ON => Ok(args[0]),\nlength => slice(ev, args[0], 1..length),",
        r"""VARIABLE q
Spec == q = <<1, 2>> /\ [][q' = IF q = <<>> THEN q ELSE Tail(q)]_q
Claim == [](Len(q) # 0)
""",
    ),
]

NATIVES = "frontends/tla/src/export/natives.rs"
DATA = "frontends/tla/src/export/data.rs"
OPERATORS = "frontends/proof/src/operators.rs"
PRINT = "frontends/proof/src/print.rs"

TRANSLATIONS = [
    Mutant(
        "for the evaluator, `FoldLeft` passes its operands in the wrong order",
        NATIVES,
        "let text = text.replace(",
        'let text = if ON { text.replace("(%4 %0 %1)", "(%4 %1 %0)") } else { text.to_string() };\n'
        "let text = text.replace(",
    ),
    Mutant(
        "for the evaluator, `>` is not turned round",
        DATA,
        "operands.reverse();",
        "if !ON { operands.reverse(); }",
    ),
    Mutant(
        "for the evaluator, `<=` is `<`",
        DATA,
        'Op::LessOrEqual => "atMost",',
        'Op::LessOrEqual => if ON { "less" } else { "atMost" },',
    ),
    Mutant(
        "for a proof, `Last` is `Head`",
        OPERATORS,
        'Function("Fn.last")',
        'Function(if ON { "Fn.head" } else { "Fn.last" })',
    ),
    Mutant(
        "for a proof, `@@` is `\\o`",
        OPERATORS,
        'Function("Fn.merge")',
        'Function(if ON { "Fn.concat" } else { "Fn.merge" })',
    ),
    Mutant(
        "for a proof, `a - (b - c)` loses its parentheses",
        PRINT,
        "self.typed_by_context(precedence + 1, &operands[1])",
        "self.typed_by_context(precedence + u32::from(!ON || precedence != SUM), &operands[1])",
    ),
]

# The theorems hold of these too. The checker is built anew for each.
DEFINITIONS = [
    Mutant(
        "in Lean, `@@` prefers its right side",
        "lean/Lasso/Tla/Primitive.lean",
        "functionOf ((← a.asPairs) ++ (← b.asPairs))",
        "functionOf ((← b.asPairs) ++ (← a.asPairs))",
    ),
    Mutant(
        "in Lean, `\\div` rounds towards zero",
        "lean/Lasso/Tla/Primitive.lean",
        "a.fdiv b",
        "a.tdiv b",
    ),
    Mutant(
        "in the prelude, `%` has the sign of the dividend",
        "lean/Tla.lean",
        "then a % b else",
        "then a.tmod b else",
    ),
]


def run(command: list[str], mutant: str = "", folder: Path = COPY) -> tuple[int, str]:
    variables = {**os.environ, "MUTANT": mutant, "LASSO_CHECK": str(COPY / CHECKER)}
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, check=False
    )
    return done.returncode, " ".join((done.stdout + done.stderr).replace("│", " ").split())


def build(command: list[str], folder: Path = COPY) -> None:
    code, output = run(command, folder=folder)
    if code != 0:
        sys.exit(f"{command} has failed: {output}")


def plant(mutant: Mutant, switch: str = "") -> None:
    path = COPY / mutant.file
    text = path.read_text()
    if text.count(mutant.old) != 1:
        sys.exit(f"{mutant.file} has changed, so this cannot be planted: {mutant.name}")
    path.write_text(text.replace(mutant.old, mutant.new.replace("ON", switch)))


def prepare() -> None:
    ignored = shutil.ignore_patterns("target", ".git", "node_modules", "LICENSE-*")
    shutil.copytree(".", COPY, ignore=ignored, dirs_exist_ok=True, copy_function=shutil.copy)
    for number, mutant in enumerate(FAULTS + TRANSLATIONS):
        plant(mutant, f'std::env::var("MUTANT").is_ok_and(|it| it == "{number}")')
    build(["cargo", "build", "--bin", "lasso-tla"])


def is_rejected(number: int, fault: Mutant) -> bool:
    text = f"---- MODULE M ----\nEXTENDS Naturals, Sequences\n{fault.module}\n===="
    (COPY / "M.tla").write_text(text)
    (COPY / "M.cfg").write_text("SPECIFICATION Spec PROPERTY Claim")
    command = ["target/debug/lasso-tla", "M.tla", "--no-deadlock", "--no-warnings"]
    # The compiled tier would bypass a fault of the plain one, from a moment that varies.
    command += ["--evaluator", "plain"]
    sound, _ = run(command)
    faulty, _ = run(command, str(number))
    certified, output = run([*command, "--certify"], str(number))
    reason = output.partition("certificate is rejected: ")[2].partition(" help:")[0]
    print(f"{fault.name}: exit {sound}, then {faulty}; rejected since {reason}", flush=True)
    return sound in (12, 13) and faulty == 0 and certified == 255 and reason != ""


def operators_agree(mutant: str = "") -> bool:
    command = ["cargo", "test", "--test", "certificates", "operators", "--", "--ignored"]
    code, output = run(command, mutant)
    if "test result:" not in output:
        sys.exit(f"the tests have not run: {output}")
    return code == 0


def is_noticed(mutant: Mutant, switch: str = "") -> bool:
    noticed = not operators_agree(switch)
    print(f"{mutant.name}: {'noticed' if noticed else 'NOT noticed'}", flush=True)
    return noticed


def is_wanted(mutant: Mutant) -> bool:
    return not sys.argv[1:] or any(words in mutant.name for words in sys.argv[1:])


def main() -> int:
    prepare()
    results = [is_rejected(number, it) for number, it in enumerate(FAULTS) if is_wanted(it)]
    if not operators_agree():
        sys.exit("the operators differ with no fault planted")
    for number, mutant in enumerate(TRANSLATIONS, start=len(FAULTS)):
        if is_wanted(mutant):
            results.append(is_noticed(mutant, str(number)))
    for mutant in filter(is_wanted, DEFINITIONS):
        plant(mutant)
        build(["lake", "build"], COPY / "lean")
        results.append(is_noticed(mutant))
        shutil.copy(mutant.file, COPY / mutant.file)
    print(f"{sum(results)} of {len(results)} were caught")
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
