#!/usr/bin/env python3
"""Prints each route's time and product size as the number of strong fairness conditions grows.

The system is a ladder. From each rung one can climb, fall to the ground, or turn a dial that
only makes the system larger. Climbing is strongly fair on each rung, so the top is reached.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from clock import children_seconds

ROUTES = ["fair", "prune", "cross", "direct", "dijkstra", "ndfs"]
CONDITION_COUNTS = [1, 2, 4, 6, 8, 12, 25, 100]
DIAL = 50
EXIT_LIMIT = 152


def ladder(conditions: int) -> str:
    """Proposition `at3` holds on rung 3, and `up3` just after a climb from it."""
    places = [(rung, False) for rung in range(conditions + 1)]
    places += [(rung + 1, True) for rung in range(conditions)]
    states = [(rung, climbed, dial) for rung, climbed in places for dial in range(DIAL)]
    number = {state: index for index, state in enumerate(states)}
    names = [f"{kind}{rung}" for rung in range(conditions + 1) for kind in ("at", "up")]
    transitions, labels = [], []
    for source, (rung, climbed, dial) in enumerate(states):
        targets = [(0, False, dial), (rung, False, (dial + 1) % DIAL), (rung + 1, True, dial)]
        transitions += [f"{source} 0 {number[target]}" for target in targets if target in number]
        true_names = [f"at{rung}", f"up{rung - 1}"] if climbed else [f"at{rung}"]
        labels.append(" ".join(str(names.index(name)) for name in true_names))
    header = [f"{len(states)} {len(transitions)}", "0", "move", " ".join(names)]
    return "\n".join(header + transitions + labels)


def formulas(conditions: int) -> str:
    fairness = " & ".join(f"(G F at{rung} -> G F up{rung})" for rung in range(conditions))
    return f"1 0\n{fairness} -> G(at0 -> F at{conditions})"


def cell(lasso: Path, directory: Path, route: str) -> str:
    files = [str(directory / "system.txt"), str(directory / "formulas.txt")]
    command = [str(lasso), "check", *files, "--route", route, "--explain-plan"]
    start = children_seconds()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    milliseconds = 1000 * (children_seconds() - start)
    if result.returncode == EXIT_LIMIT:
        return f"{milliseconds:,.0f} ms, refused"
    size = re.search(r"(\d+) product states", result.stderr)
    if result.stdout != "1\n" or size is None:
        raise SystemExit(f"route {route} should have found that the top is reached: {result}")
    return f"{milliseconds:,.0f} ms, {int(size[1]):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lasso", type=Path, default=Path("target/release/lasso-ltl"))
    lasso = parser.parse_args().lasso
    print("| SF | States | " + " | ".join(f"`{route}`" for route in ROUTES) + " |")
    print("|--:" * (len(ROUTES) + 2) + "|")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for conditions in CONDITION_COUNTS:
            (directory / "system.txt").write_text(ladder(conditions))
            (directory / "formulas.txt").write_text(formulas(conditions))
            cells = " | ".join(cell(lasso, directory, route) for route in ROUTES)
            print(f"| {conditions} | {(2 * conditions + 1) * DIAL:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
