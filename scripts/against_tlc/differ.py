#!/usr/bin/env python3
"""Compares lasso-tla with TLC on generated specifications.

Needs a JDK, and the tla2tools.jar of TLC 2.15. Prints each seed on which the kind of verdict, the
counts or the length of the trace differ, and keeps those specifications.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from specifications import Specification, generate

# A JVM is replaced after this many, since TLC leaves threads behind.
SPECIFICATIONS_PER_JVM = 250

KIND_OF_EXIT = {0: "ok", 11: "deadlock", 12: "invariant", 13: "property", 14: "assertion"}
KIND_OF_EXIT |= dict.fromkeys([75, 76, 77], "error")
GENERAL, ACTION_PROPERTY, SUCCESS = 1000, 2112, 2193
TOO_SLOW = "too slow for TLC"
# By the code of TLC's first error. Any other is an error of evaluation.
KIND_OF_MESSAGE = {2114: "deadlock", 2107: "invariant", 2110: "invariant"}
KIND_OF_MESSAGE |= dict.fromkeys([2108, ACTION_PROPERTY, 2116], "property")


@dataclass(frozen=True)
class Result:
    kind: str
    # Of a finished search.
    distinct: int | None = None
    depth: int | None = None
    generated: int | None = None
    # Of a finite trace.
    length: int | None = None
    is_in_a_property: bool = field(default=False, compare=False)


def figures(kind: str, output: str, length: int) -> Result:
    if kind != "ok":
        is_lasso = "Temporal propert" in output
        return Result(kind, length=None if is_lasso else max(length, 1))
    generated, distinct = re.findall(
        r"^(\d+) states generated, (\d+) distinct", output, re.MULTILINE
    )[-1]
    depths = re.findall(r"state graph search is (\d+)", output)
    # With no state at all, TLC 2.15 gives a depth of 1 or none, and later releases 0.
    depth = int(depths[-1]) if int(distinct) else 0
    return Result(kind, int(distinct), depth, int(generated))


def run_lasso(program: Path, folder: Path, flags: list[str]) -> Result:
    command = [str(program.resolve()), "M.tla", "--no-warnings", *flags]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    kind = KIND_OF_EXIT.get(run.returncode, f"exit {run.returncode}")
    length = len(re.findall(r"^State \d+:", run.stdout, re.MULTILINE))
    is_in_a_property = "Evaluating a property failed" in run.stdout
    return replace(figures(kind, run.stdout, length), is_in_a_property=is_in_a_property)


def read_tlc(output: str) -> Result:
    if "@@@ too slow" in output:
        return Result(TOO_SLOW)
    errors = [int(code) for code in re.findall(r"STARTMSG (\d+):1", output)]
    kind = KIND_OF_MESSAGE.get(errors[0], "error") if errors else "ok"
    is_in_a_step = errors[:1] == [GENERAL] and "Finished computing initial states" in output
    if is_in_a_step and "first argument of Assert" in output:
        kind = "assertion"
    if "Parsing or semantic analysis failed" in output:
        kind = "rejected"
    if kind == "ok" and f"STARTMSG {SUCCESS}:" not in output:
        kind = "unfinished"
    length = len(re.findall(r"STARTMSG 221[67]:4", output))
    # TLC rebuilds a trace by evaluating `Next`, and prints none if that meets the error again.
    if length == 0 and kind in ("error", "assertion"):
        return Result(kind)
    # TLC 2.15 can leave out the step that violates an action property, if it is the first.
    if errors[:1] == [ACTION_PROPERTY]:
        length = max(length, 2)
    return figures(kind, output, length)


def run_tlc(jar: Path, folders: list[Path]) -> list[str]:
    source = Path(__file__).with_name("Batch.java")
    options = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", str(jar)]
    # TLC unpacks its standard modules there, under names that another run would use too.
    command = ["java", f"-Djava.io.tmpdir={folders[0]}", *options, str(source)]
    outputs: list[str] = []
    while len(outputs) < len(folders):
        names = "".join(f"{folder}\n" for folder in folders[len(outputs) :])
        run = subprocess.run(command, input=names, capture_output=True, text=True, check=False)
        *finished, rest = run.stdout.split("@@@\n")
        if not finished and not rest:
            sys.exit(f"TLC did not start:\n{run.stderr}")
        # Some errors make TLC end the JVM. It has said what it found by then.
        outputs += [*finished, rest] if run.returncode else finished
    return outputs


def save(specification: Specification, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in specification.files.items():
        (folder / name).write_text(text)
    if not specification.checks_deadlock:
        (folder / "no-deadlock").touch()


def difference(specification: Specification, folder: Path, tlc: Result, lasso: Path) -> str | None:
    if tlc.kind == TOO_SLOW:
        return None
    deadlock = [] if specification.checks_deadlock else ["--no-deadlock"]
    plain = ["--workers=1", "--no-cache", "--evaluator=plain"]
    for flags in [["--workers=2", "--evaluator=compiled"], plain]:
        ours = run_lasso(lasso, folder, flags + deadlock)
        if not specification.is_sequential:
            ours = replace(ours, generated=tlc.generated)
        if tlc.length is None:
            ours = replace(ours, length=None)
        # Lasso's trace includes the step on which an action of a temporal formula has no value.
        elif ours.is_in_a_property and ours.length == tlc.length + 1:
            ours = replace(ours, length=tlc.length)
        if ours != tlc:
            return f"TLC has {tlc}, and {' '.join(flags)} gives {ours}"
    return None


def compare(seeds: range, arguments: argparse.Namespace, tally: Counter[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        specifications = [generate(seed) for seed in seeds]
        folders = [Path(scratch, str(seed)) for seed in seeds]
        for specification, folder in zip(specifications, folders, strict=True):
            save(specification, folder)
        outputs = run_tlc(arguments.jar, folders)
        for specification, folder, output in zip(specifications, folders, outputs, strict=True):
            tlc = read_tlc(output)
            found = difference(specification, folder, tlc, arguments.lasso)
            tally["different" if found else tlc.kind] += 1
            if found:
                print(f"seed {folder.name}: {found}", flush=True)
                (folder / "tlc.out").write_text(output)
                shutil.copytree(folder, arguments.keep / folder.name, dirs_exist_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jar", type=Path)
    parser.add_argument("--lasso", type=Path, default=Path("target/release/lasso-tla"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--keep", type=Path, default=Path("target/differences"))
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    seeds = range(arguments.first, arguments.first + arguments.count)
    for start in range(0, len(seeds), SPECIFICATIONS_PER_JVM):
        compare(seeds[start : start + SPECIFICATIONS_PER_JVM], arguments, tally)
    print(", ".join(f"{count} {kind}" for kind, count in tally.most_common()))
    return int(tally["different"] > 0)


if __name__ == "__main__":
    sys.exit(main())
