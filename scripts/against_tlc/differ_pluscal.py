#!/usr/bin/env python3
"""Compares lasso-tla with the standard PlusCal translator and TLC on generated algorithms.

Needs a JDK, and the tla2tools.jar of TLC 2.15. Both must refuse an algorithm, or give it the same
verdict and counts. Lasso must also find that the standard translation means what its own does.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from algorithms import generate
from differ import SPECIFICATIONS_PER_JVM, difference, read_tlc, run_tlc, save
from specifications import Specification

REFUSED, LARGE = "refused by both", "too large"
MAX_STATES = 5000
BAD_MODEL = 150


def run(lasso: Path, folder: Path, *flags: str) -> subprocess.CompletedProcess[str]:
    command = [str(lasso.resolve()), "M.tla", "--no-warnings", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def is_large(lasso: Path, folder: Path) -> bool:
    output = run(lasso, folder, "--no-deadlock", "--workers=1", "--timeout=1s").stdout
    return any(int(it) > MAX_STATES for it in re.findall(r"(\d+) distinct", output))


def judge(specification: Specification, folder: Path, output: str, lasso: Path) -> tuple[str, bool]:
    """Returns the kind of verdict and true, or else what differs."""
    if "@@@ not translated" in output:
        ours = run(lasso, folder)
        if ours.returncode == BAD_MODEL and "lasso::pluscal" in ours.stderr:
            return REFUSED, True
        # It forgets at a `with` what the step has assigned, and then fails for want of a label.
        if "Labels added" in output and "Multiple assignment" in output:
            return "labelled only by Lasso", True
        return "only the standard translator refuses it", False
    tlc = read_tlc(output)
    if tlc.kind == "rejected" and run(lasso, folder).returncode == BAD_MODEL:
        return REFUSED, True
    if found := difference(specification, folder, tlc, lasso):
        return found, False
    if run(lasso, folder / "standard", "--translate", "--check").returncode:
        return "the translations differ in meaning", False
    return tlc.kind, True


def compare(seeds: range, arguments: argparse.Namespace, tally: Counter[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cases = []
        for seed in seeds:
            specification, folder = generate(seed), Path(scratch, str(seed))
            save(specification, folder)
            if is_large(arguments.lasso, folder):
                tally[LARGE] += 1
                continue
            save(specification, folder / "standard")
            (folder / "standard" / "translate").touch()
            cases.append((specification, folder))
        outputs = run_tlc(arguments.jar, [folder / "standard" for _, folder in cases])
        for (specification, folder), output in zip(cases, outputs, strict=True):
            found, agrees = judge(specification, folder, output, arguments.lasso)
            tally[found if agrees else "different"] += 1
            if not agrees:
                print(f"seed {folder.name}: {found}", flush=True)
                (folder / "tlc.out").write_text(output)
                shutil.copytree(folder, arguments.keep / folder.name, dirs_exist_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jar", type=Path)
    parser.add_argument("--lasso", type=Path, default=Path("target/release/lasso-tla"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=2000)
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
