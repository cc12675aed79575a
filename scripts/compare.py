#!/usr/bin/env python3
"""Times Lasso beside TLC and Spin on the project's own models, with larger constants.

Each peer is optional: give `--tlc tla2tools.jar`, and have `spin` and `gcc` on PATH.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SPECS = Path(__file__).resolve().parent.parent / "specs"


def names(count: int) -> str:
    return "{" + ", ".join(f"n{number}" for number in range(count)) + "}"


def election(nodes: int, term: int, checks: str) -> str:
    constants = f"Nodes = {names(nodes)} Term = {term} Nobody = Nobody"
    return f"CONSTANTS {constants} SPECIFICATION Spec {checks}"


SAFETY, LIVENESS = "INVARIANTS TypeOK OneLeader", "PROPERTY Elected"
TLA_MODELS = [
    ("election, safety", "LeaseElection", election(12, 20, SAFETY)),
    ("election, liveness", "LeaseElection", election(7, 10, LIVENESS)),
    (
        "retransmission, liveness",
        "Retransmit",
        "CONSTANTS Count = 7 DropsRepeats = TRUE SPECIFICATION Spec PROPERTY AllDelivered",
    ),
    (
        "commit, refinement",
        "Commit",
        f"CONSTANTS Shards = {names(5)} Impatient = FALSE SPECIFICATION Spec PROPERTY Refines",
    ),
]
PROMELA_MODELS = [
    ("election, safety", "LeaseElection.pml", ["-DNODES=12", "-DTERM=40"]),
    ("retransmission, safety", "Retransmit.pml", ["-DCOUNT=10"]),
]
SCALING_TERMS = [26, 270]


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    mib: float

    def figure(self, pattern: str) -> int:
        return int(re.findall(pattern, self.output)[-1])

    @property
    def states(self) -> int:
        return self.figure(r"(\d+) distinct states found")


def run(command: list[str], folder: Path) -> Run:
    start = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert child.stdout is not None
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{output[-2000:]}")
    return Run(output, time.perf_counter() - start, usage.ru_maxrss / 1024)


def row(name: str, peer: Run, ours: Run) -> None:
    cells = [f"{ours.states:,}", f"{peer.seconds:.1f}", f"{peer.mib:,.0f}"]
    cells += [f"{ours.seconds:.2f}", f"{ours.mib:,.0f}", f"{peer.seconds / ours.seconds:.1f}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def header(peer: str) -> None:
    print(f"\n| Model | States | {peer} s | MiB | Lasso s | MiB | Ratio |\n|---" + "|--:" * 6 + "|")


def lasso_tla(binaries: Path, folder: Path, module: str, config: str) -> Run:
    (folder / "Large.cfg").write_text(config)
    return run([str(binaries / "lasso-tla"), module, "--config", "Large.cfg"], folder)


def beside_tlc(binaries: Path, folder: Path, jar: Path) -> None:
    header("TLC")
    java = ["java", "-XX:+UseParallelGC", "-cp", str(jar.resolve()), "tlc2.TLC"]
    flags = ["-workers", str(os.cpu_count()), "-lncheck", "final", "-config", "Large.cfg"]
    for name, module, config in TLA_MODELS:
        ours = lasso_tla(binaries, folder, module, config)
        peer = run([*java, *flags, module], folder)
        if peer.states != ours.states:
            raise SystemExit(f"{name}: TLC counts {peer.states} states, and Lasso {ours.states}")
        row(name, peer, ours)


def beside_spin(binaries: Path, folder: Path) -> None:
    header("Spin")
    for name, model, defines in PROMELA_MODELS:
        run(["spin", *defines, "-a", model], folder)
        run(["gcc", "-O2", "-w", "-DSAFETY", "-DNOCLAIM", "-o", "pan", "pan.c"], folder)
        peer = run(["./pan", "-m10000000"], folder)
        if "errors: 0" not in peer.output or "depth too small" in peer.output:
            raise SystemExit(f"{name}: Spin did not pass\n{peer.output[-2000:]}")
        row(name, peer, run([str(binaries / "lasso-pml"), model, *defines, "--safety"], folder))


def scaling(binaries: Path, folder: Path) -> None:
    print("\n| Check | States | Steps | ns a step | Bytes a state |\n|---" + "|--:" * 4 + "|")
    for name, checks in [("safety", SAFETY), ("liveness", LIVENESS)]:
        for term in SCALING_TERMS:
            ours = lasso_tla(binaries, folder, "LeaseElection", election(12, term, checks))
            steps = ours.figure(r"(\d+) states generated")
            costs = f"{ours.seconds / steps * 1e9:.0f} | {ours.mib * 2**20 / ours.states:.0f}"
            print(f"| {name} | {ours.states:,} | {steps:,} | {costs} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("target/release"), help="Lasso's folder")
    parser.add_argument("--tlc", type=Path, help="the path of tla2tools.jar")
    parser.add_argument("--scaling", action="store_true", help="time Lasso alone at two sizes")
    args = parser.parse_args()
    binaries = args.bin.resolve()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(SPECS, Path(temporary) / "specs"))
        if args.scaling:
            scaling(binaries, folder)
            return
        if not args.tlc and not shutil.which("spin"):
            parser.error("there is no peer to compare with: give --tlc, or install Spin")
        if args.tlc:
            beside_tlc(binaries, folder, args.tlc)
        if shutil.which("spin"):
            beside_spin(binaries, folder)


if __name__ == "__main__":
    main()
