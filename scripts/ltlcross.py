#!/usr/bin/env python3
"""Cross-checks lasso-ltl against Spot, and compares the sizes of their automata.

Needs a release build of lasso-ltl, and Spot's command-line tools on PATH.
"""

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

from clock import children_seconds

PATTERNS = ["dac", "eh", "hkrss", "p", "sb"]
MAX_STATE_RATIO = 1.5


def output(command: list[str], stdin: str = "") -> str:
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def patterns(family: str) -> list[str]:
    return output(["genltl", f"--{family}-patterns"]).splitlines()


def random_formulas(count: int, seed: int) -> list[str]:
    options = [f"--formulas={count}", f"--seed={seed}", "--tree-size=10..25", "--simplify=0"]
    return output(["randltl", *options, "4"]).splitlines()


def cross_check(lasso: Path, title: str, formulas: list[str]) -> bool:
    """ltlcross translates each formula and its negation, and compares all the languages."""
    translate = f"{shlex.quote(str(lasso))} translate %f"
    tools = ["ltl2tgba --small %f >%O", f"{translate} >%O", f"{translate} --format never >%O"]
    command = ["ltlcross", "--quiet", "--fail-on-timeout", "--timeout=120", *tools]
    result = subprocess.run(command, input="\n".join(formulas), text=True, check=False)
    print(f"{len(formulas)} {title}: {'no error' if result.returncode == 0 else 'ERRORS'}")
    return result.returncode == 0


def measure(command: list[str], formulas: list[str]) -> tuple[int, float]:
    """The states of all the automata, and the CPU seconds taken, with one process per formula."""
    start = children_seconds()
    automata = "".join(output([*command, formula]) for formula in formulas)
    seconds = children_seconds() - start
    return sum(map(int, re.findall(r"^States: (\d+)", automata, re.MULTILINE))), seconds


def compare_sizes(lasso: Path) -> bool:
    print("| Patterns | Formulas | States | Spot's states | Time | Spot's time |")
    print("|---|--:|--:|--:|--:|--:|")
    families = {family: patterns(family) for family in PATTERNS}
    families["all"] = [formula for formulas in families.values() for formula in formulas]
    passed = False
    for family, formulas in families.items():
        states, seconds = measure([str(lasso), "translate"], formulas)
        spot_states, spot_seconds = measure(["ltl2tgba", "--small"], formulas)
        times = f"{seconds:.2f} s | {spot_seconds:.2f} s"
        print(f"| {family} | {len(formulas)} | {states} | {spot_states} | {times} |")
        passed = states <= MAX_STATE_RATIO * spot_states and seconds < spot_seconds
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lasso", type=Path, default=Path("target/release/lasso-ltl"))
    parser.add_argument("--random", type=int, default=5000, help="how many random formulas")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["sizes", "languages"])
    args = parser.parse_args()

    results = []
    if args.only != "languages":
        results.append(compare_sizes(args.lasso))
    if args.only != "sizes":
        literature = [formula for family in PATTERNS for formula in patterns(family)]
        results.append(cross_check(args.lasso, "patterns", literature))
        formulas = random_formulas(args.random, args.seed)
        results.append(cross_check(args.lasso, "random formulas", formulas))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
