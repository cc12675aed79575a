#!/usr/bin/env python3
"""Certifies the passing cases of a `cases.jsonl`, and says how far Lean has checked each.

Run it from the project's root, after `cargo build --release`. It fails if a case is not certified.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

Case = dict[str, Any]


def is_wanted(case: Case, options: argparse.Namespace) -> bool:
    expected = case["expect"]
    if options.tag and options.tag not in case["tags"]:
        return False
    if options.only and not any(word in case["id"] for word in options.only):
        return False
    if case["tool"] == "ltl":
        return "1" in expected.get("stdout", "")
    is_small: bool = 0 < expected.get("distinct", 0) <= options.states
    return is_small and expected.get("verdict") == "ok"


def certify(case: Case, options: argparse.Namespace) -> tuple[str, str]:
    """Gives `specification`, `graph`, `slow` or `failed`, and the reason if there is one."""
    program = options.binaries.resolve() / f"lasso-{case['tool']}"
    command = [str(program), *case["args"], "--certify"]
    if case["tool"] != "ltl":
        command += ["--no-warnings", "--timeout", str(options.timeout), *options.flag]
    folder = options.cases.parent / case["dir"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if "the time ran out" in run.stderr:
        return "slow", ""
    if run.returncode != 0 or "Certified" not in run.stdout:
        return "failed", " ".join(run.stderr.split())[:300]
    if "Of a graph" not in run.stdout:
        return "specification", ""
    obstacles = [line for line in run.stdout.splitlines() if "Not checked" in line]
    return "graph", "".join(obstacles).partition(": ")[2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("only", nargs="*", help="take the cases with one of these in their ids")
    parser.add_argument("--tag", help="take the cases with this tag")
    parser.add_argument("--states", type=int, default=sys.maxsize, help="and at most this many")
    parser.add_argument("--timeout", type=int, default=600, help="seconds for each case")
    parser.add_argument("--flag", action="append", default=[], help="for each run")
    parser.add_argument("--binaries", type=Path, default=Path("target/release"))
    options = parser.parse_args()

    tally: Counter[str] = Counter()
    for line in options.cases.read_text().splitlines():
        case = json.loads(line)
        if not is_wanted(case, options):
            continue
        started = time.monotonic()
        extent, reason = certify(case, options)
        seconds = time.monotonic() - started
        kind = " with liveness" if "liveness" in case["tags"] else ""
        tally[extent + kind] += 1
        print(f"{extent:13} {seconds:6.1f} s  {case['id']}{kind}  {reason}", flush=True)
    for extent, count in sorted(tally.items()):
        print(f"{count} {extent}")
    return int(not tally or any(key.startswith(("failed", "slow")) for key in tally))


if __name__ == "__main__":
    sys.exit(main())
