"""Plants deep bugs in public specifications, and times the ways to find them.

    scripts/planted_bugs.py ../shared/corpus /tmp/planted --tlc tla2tools.jar

Each is found or not by `--hunt` with a few seeds, by breadth-first search, and by TLC's
`-simulate`. All have one worker, and the times are CPU seconds.
"""

import argparse
import re
import resource
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from clock import children_seconds

VIOLATED = 12
RAFT = "tla-industry/Vanlightly-raft-tlaplus/specifications/standard-raft"
FLEXIBLE_RAFT = "tla-industry/Vanlightly-raft-tlaplus/specifications/flexible-raft"
PAXOS = "tla-examples/Paxos"


@dataclass(frozen=True)
class Bug:
    name: str
    folder: str
    module: str
    # A regular expression that the module matches once, and what takes its place.
    edit: tuple[str, str]
    # The text of a root module that extends it, and the configuration.
    definitions: str
    config: str


def model_values(names: str) -> str:
    return " ".join(f"{name} = {name}" for name in names.split())


def raft_config(servers: int, elections: int, restarts: int) -> str:
    names = ", ".join(f"n{number}" for number in range(1, servers + 1))
    constants = model_values(
        "Follower Candidate Leader Nil EqualTerm LessOrEqualTerm RequestVoteRequest "
        "RequestVoteResponse AppendEntriesRequest AppendEntriesResponse"
    )
    return (
        f"INIT Init NEXT Next INVARIANTS LeaderHasAllAckedValues NoLogDivergence\n"
        f"CONSTANTS Server = {{{names}}} Value = {{v1, v2, v3}} {constants}\n"
        f"MaxElections = {elections} MaxRestarts = {restarts}"
    )


PAXOS_DEFINITIONS = (
    "Majorities == {Q \\in SUBSET Acceptor : Cardinality(Q) = 3}\n"
    "Ballots == 0..4\n"
    "Chosen(v) == \\E b \\in Ballots, Q \\in Quorum : \\A a \\in Q :\n"
    '               [type |-> "2b", acc |-> a, bal |-> b, val |-> v] \\in msgs\n'
    "Agreement == \\A v, w \\in Value : Chosen(v) /\\ Chosen(w) => v = w"
)
PAXOS_CONFIG = (
    "SPECIFICATION Spec INVARIANT Agreement\n"
    "CONSTANTS Acceptor = {a1, a2, a3, a4, a5} Value = {v1, v2} None = None\n"
    "Quorum <- Majorities Ballot <- Ballots"
)

BUGS = [
    Bug(
        "raft-commits-old-term",
        RAFT,
        "Raft",
        (r"log\[i\]\[Max\(agreeIndexes\)\]\.term = currentTerm\[i\]", "TRUE"),
        "",
        raft_config(servers=3, elections=5, restarts=0),
    ),
    Bug(
        "raft-votes-by-length",
        RAFT,
        "Raft",
        (r"m\.mlastLogTerm > LastTerm\(log\[i\]\)", r"\g<0> \\/ m.mlastLogIndex > Len(log[i])"),
        "",
        raft_config(servers=3, elections=4, restarts=0),
    ),
    Bug(
        "raft-forgets-vote",
        RAFT,
        "Raft",
        (
            r"(UNCHANGED <<messages, currentTerm,) votedFor,( log, acked, electionCtr>>)",
            r"\1\2 /\\ votedFor' = [votedFor EXCEPT ![i] = Nil]",
        ),
        "",
        raft_config(servers=3, elections=4, restarts=2),
    ),
    Bug(
        "flexible-short-quorum",
        FLEXIBLE_RAFT,
        "FlexibleRaft",
        (r">= ElectionQuorumSize", ">= ElectionQuorumSize - 1"),
        "",
        raft_config(servers=5, elections=3, restarts=1)
        + " ElectionQuorumSize = 4 ReplicationQuorumSize = 2",
    ),
    Bug(
        "paxos-takes-any-vote",
        PAXOS,
        "Paxos",
        (r"\\A mm \\in Q1bv : m\.mbal \\geq mm\.mbal", "TRUE"),
        PAXOS_DEFINITIONS,
        PAXOS_CONFIG,
    ),
    Bug(
        "paxos-vote-is-no-promise",
        PAXOS,
        "Paxos",
        (r"(m\.bal \\geq maxBal\[a\]\s+/\\ maxBal' =) \[maxBal EXCEPT .*", r"\1 maxBal"),
        PAXOS_DEFINITIONS,
        PAXOS_CONFIG,
    ),
]


def plant(bug: Bug, corpus: Path, folder: Path) -> None:
    shutil.copytree(corpus / bug.folder, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    module = folder / f"{bug.module}.tla"
    text, count = re.subn(*bug.edit, module.read_text())
    if count != 1:
        raise SystemExit(f"{bug.name}: the text to change occurs {count} times")
    # What follows in Paxos imports modules of the proof system, which TLC lacks.
    module.write_text(re.sub(r"^votes ==.*", "====\\n", text, flags=re.MULTILINE | re.DOTALL))
    root = f"---- MODULE Planted ----\nEXTENDS {bug.module}, FiniteSets\n{bug.definitions}\n====\n"
    (folder / "Planted.tla").write_text(root)
    (folder / "Planted.cfg").write_text(bug.config + "\n")


def attempt(command: list[str], folder: Path, seconds: int) -> str:
    """The time to a violation and the length of its trace, or that none was found."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    before = children_seconds()
    run = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, preexec_fn=limit, check=False
    )
    spent = children_seconds() - before
    if run.returncode == VIOLATED or "is violated" in run.stdout:
        states = len(re.findall(r"^State \d+:", run.stdout, re.MULTILINE))
        return f"{spent:.1f} s ({states} states)"
    progress = [line for line in (run.stdout + run.stderr).splitlines() if "Progress" in line]
    return f"none in {spent:.0f} s ({progress[-1] if progress else f'exit {run.returncode}'})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path, help="for the changed specifications")
    parser.add_argument("--bin", type=Path, default=Path("target/release"))
    parser.add_argument("--tlc", type=Path, help="the jar")
    parser.add_argument("--only", default="", help="a part of a bug's name")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-breadth", action="store_true")
    flags = parser.parse_args()
    shared = ["Planted", "-deadlock", "-workers", "1"]
    lasso = [str(flags.bin.resolve() / "lasso-tla"), *shared]
    seeds = [str(1000 * number) for number in range(1, flags.seeds + 1)]
    commands = {f"hunt {seed}": [*lasso, "--hunt", "--seed", seed] for seed in seeds}
    if not flags.no_breadth:
        commands["breadth first"] = [*lasso, "--search", "breadth", "--symmetry", "auto"]
    if flags.tlc:
        java = ["java", "-XX:+UseSerialGC", "-cp", str(flags.tlc.resolve()), "tlc2.TLC"]
        commands["TLC -simulate"] = [*java, "-simulate", "-seed", "1", *shared]
    for bug in (bug for bug in BUGS if flags.only in bug.name):
        folder = flags.folder / bug.name
        plant(bug, flags.corpus, folder)
        for name, command in commands.items():
            print(f"{bug.name:26}{name:16}{attempt(command, folder, flags.seconds)}", flush=True)


if __name__ == "__main__":
    main()
