//! Seeded random protocols, on which the short cuts must agree with plain evaluation.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::{PLAIN, Run, check};

const PRELUDE: &str = r#"
EXTENDS Naturals, Sequences, FiniteSets, TLC
CONSTANTS Nodes, None
VARIABLES pc, owner, sent, log
vars == <<pc, owner, sent, log>>
Init == pc = [n \in Nodes |-> 0] /\ owner = None /\ sent = {} /\ log = <<>>
Note(n, k) == [from |-> n, kind |-> k]
Senders(k) == {m.from : m \in {m \in sent : m.kind = k}}
Swaps == Permutations(Nodes)
Image(p) ==
    << [n \in Nodes |-> pc[CHOOSE m \in Nodes : p[m] = n]],
       IF owner = None THEN None ELSE p[owner],
       {Note(p[m.from], m.kind) : m \in sent},
       [i \in DOMAIN log |-> p[log[i]]] >>
Orbit == {Image(p) : p \in Swaps}
"#;
const CONSTANTS: &str = "CONSTANTS Nodes = {a, b, c} None = None CHECK_DEADLOCK FALSE";

/// In these, `#K` stands for a small number that is drawn afresh each time.
const GUARDS: &[&str] = &[
    "pc[n] = #K",
    "pc[n] # #K",
    "owner = None",
    "owner # n",
    r"owner \in Nodes /\ pc[owner] >= pc[n]",
    r"Note(n, #K) \notin sent",
    r"\E m \in sent : m.kind = #K /\ m.from # n",
    r"\A m \in sent : m.from = n => pc[n] >= m.kind",
    "Cardinality(Senders(#K)) < 2",
    r"Senders(#K) \subseteq {n}",
    r"log # <<>> => Head(log) = n",
    r"\A m \in Nodes \ {n} : pc[m] <= pc[n]",
    r"ENABLED (owner = None /\ owner' = n)",
];
const SETS: &[&str] = &["Senders(#K)", r"{m \in Nodes : pc[m] # #K}"];
const UPDATES: [(&str, &[&str]); 4] = [
    (
        "pc",
        &[
            "pc' = [pc EXCEPT ![n] = (@ + 1) % 3]",
            "pc' = [pc EXCEPT ![n] = #K]",
            r"\E m \in sent : pc' = [pc EXCEPT ![m.from] = m.kind]",
            r"pc' = [m \in Nodes |-> IF m \in Senders(#K) THEN 0 ELSE pc[m]]",
        ],
    ),
    (
        "owner",
        &["owner' = n", "owner' = None", r"owner' \in Senders(#K)"],
    ),
    (
        "sent",
        &[
            r"sent' = sent \cup {Note(n, #K)}",
            r"sent' = sent \cup {Note(n, pc'[n])}",
            r"sent' = sent \ {Note(n, #K)}",
            r"sent' = {m \in sent : m.from # n}",
            r"\E m \in sent : sent' = (sent \ {m}) \cup {Note(n, m.kind)}",
        ],
    ),
    (
        "log",
        &[
            "log' = IF Len(log) < 1 THEN Append(log, n) ELSE <<>>",
            "log # <<>> /\\ log' = Tail(log)",
        ],
    ),
];

struct Writer(SmallRng);

impl Writer {
    fn pick(&mut self, templates: &[&str]) -> String {
        let number = self.0.random_range(0..2).to_string();
        format!(
            "({})",
            templates
                .choose(&mut self.0)
                .unwrap()
                .replace("#K", &number)
        )
    }

    fn action(&mut self) -> String {
        let mut conjuncts = Vec::from_iter(self.0.random_bool(0.8).then(|| self.pick(GUARDS)));
        for (variable, updates) in UPDATES {
            conjuncts.push(match self.0.random_bool(0.45) {
                true => self.pick(updates),
                false => format!("UNCHANGED {variable}"),
            });
        }
        if self.0.random_bool(0.3) {
            let set = self.pick(SETS);
            return format!(
                r"\E o \in {set} : o # n /\ {}",
                conjuncts.join(r" /\ ").replace("[n]", "[o]")
            );
        }
        conjuncts.join(r" /\ ")
    }

    fn module(&mut self) -> String {
        let mut text = PRELUDE.to_owned();
        for name in ["A", "B", "C", "D"] {
            text += &format!("{name}(n) == {}\n", self.action());
        }
        let [p, q, r, s] = [(); 4].map(|()| self.pick(GUARDS));
        let fair = ["WF", "SF"].choose(&mut self.0).unwrap();
        text + &format!(
            r"Next == \E n \in Nodes : A(n) \/ B(n) \/ C(n) \/ D(n)
Spec == Init /\ [][Next]_vars /\ \A n \in Nodes : {fair}_vars(A(n)) /\ WF_pc(B(n) \/ C(n))
Inv == \E n \in Nodes : {p} \/ {q} \/ {r}
Steps == [][\E n \in Nodes : A(n) \/ B(n) \/ {p}' \/ {s} \/ UNCHANGED sent]_vars
Live == \A n \in Nodes : {r} ~> {s}"
        )
    }
}

fn figures(run: &Run) -> (i32, Option<u64>, Option<usize>) {
    let is_liveness = run.stdout.contains("Temporal property");
    (
        run.exit,
        run.distinct(),
        (!is_liveness).then(|| run.trace_length()),
    )
}

fn modules(count: u64) -> impl Iterator<Item = (u64, String)> {
    (0..count).map(|seed| (seed, Writer(SmallRng::seed_from_u64(seed)).module()))
}

#[test]
fn caches_and_workers_change_no_result() {
    let mut exits = std::collections::BTreeSet::new();
    for (seed, module) in modules(60) {
        let checks = ["INVARIANT Inv", "PROPERTY Steps", "PROPERTY Live"][seed as usize % 3];
        let config = format!("{CONSTANTS} SPECIFICATION Spec {checks}");
        let plain = check(&module, &config, PLAIN);
        let fast = check(&module, &config, &["--workers", "3"]);
        assert_eq!(figures(&fast), figures(&plain), "seed {seed}\n{module}");
        exits.insert(plain.exit);
    }
    assert_eq!(Vec::from_iter(exits), [0, 12, 13]);
}

/// The view `Orbit` spells out, with no cleverness, what symmetry reduces by.
#[test]
fn symmetry_keeps_one_state_of_each_orbit() {
    for (seed, module) in modules(25) {
        let run = |reduction| {
            check(
                &module,
                &format!("{CONSTANTS} INIT Init NEXT Next {reduction}"),
                &[],
            )
        };
        let (reduced, spelt_out) = (run("SYMMETRY Swaps"), run("VIEW Orbit"));
        assert_eq!(reduced.exit, 0, "seed {seed}\n{}", reduced.stderr);
        assert_eq!(
            figures(&reduced),
            figures(&spelt_out),
            "seed {seed}\n{module}"
        );
    }
}
