//! Seeded random protocols, which must get the same verdict with and without symmetry.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::nodes;
use crate::support::{Run, check};

const NODES: [&str; 4] = ["n1", "n2", "n3", "n4"];

const PRELUDE: &str = r#"
EXTENDS Naturals, Sequences, FiniteSets, FiniteSetsExt, SequencesExt, TLC
CONSTANTS Nodes, None
VARIABLES pc, owner, peer
vars == <<pc, owner, peer>>
Swaps == Permutations(Nodes)
Primary == CHOOSE n \in Nodes : TRUE
At(k) == {n \in Nodes : pc[n] = k}
RECURSIVE Sum(_), Most(_)
Sum(S) == IF S = {} THEN 0 ELSE LET n == CHOOSE n \in S : TRUE IN pc[n] + Sum(S \ {n})
Most(S) == IF S = {} THEN 0
           ELSE LET n == CHOOSE n \in S : TRUE IN Max({pc[n], Most(S \ {n})})
Set(n, k) == pc' = [pc EXCEPT ![n] = k]
"#;

// In these, `#K` stands for a small number that is drawn afresh each time.
const STARTS: &[&str] = &[
    r"pc = [n \in Nodes |-> 0] /\ owner = None",
    r"pc = [n \in Nodes |-> 0] /\ owner \in Nodes",
    r"pc = [n \in Nodes |-> IF n = Primary THEN 1 ELSE 0] /\ owner = Primary",
];
const GUARDS: &[&str] = &[
    "pc[n] = #K",
    "pc[n] # #K",
    "owner = None",
    "owner = n",
    "owner # n",
    "peer = n",
    r"At(#K) \subseteq {n}",
    r"\E m \in Nodes \ {n} : pc[m] = pc[n]",
    r"Sum(Nodes \ {n}) > #K",
    r"Most(Nodes) = pc[n]",
    r"FoldSet(LAMBDA m, most : Max({pc[m], most}), 0, Nodes) > #K",
    r"Len(SetToSeq(At(#K))) # 1",
    r"At(#K) = {n} /\ owner # (CHOOSE m \in Nodes : \A o \in Nodes : m = n)",
    r"pc[CHOOSE m \in Nodes : \A o \in Nodes : pc[o] <= pc[m]] = #K",
];
const ASYMMETRIC_GUARDS: &[&str] = &[
    "n # Primary",
    "owner # Primary",
    r"n = CHOOSE m \in At(pc[n]) : TRUE",
    r"pc[CHOOSE m \in Nodes \ {n} : TRUE] # #K",
    r"Head(SetToSeq(At(pc[n]))) = n",
    r"FoldSet(LAMBDA m, last : pc[m], 0, Nodes) # #K",
    r#"ToString(n) # "n2""#,
];
const STEPS: &[&str] = &[
    "Set(n, (pc[n] + 1) % 3)",
    "Set(n, #K)",
    "Set(n, IF pc[n] = 0 THEN 1 ELSE 0)",
    "UNCHANGED pc",
];
const HANDOVERS: &[&str] = &[
    "UNCHANGED <<owner, peer>>",
    "UNCHANGED <<owner, peer>>",
    r"owner' = n /\ UNCHANGED peer",
    r"owner' = None /\ UNCHANGED peer",
    r"owner' = n /\ peer' = owner",
    r"owner' = peer /\ peer' = owner",
];
/// Each gives the actions `A` and `B`: a lock, a token that anyone may take, and one that must
/// go to a third node.
const PROTOCOLS: &[[&str; 2]] = &[
    [
        r"owner = None /\ owner' = n /\ UNCHANGED <<pc, peer>>",
        r"owner = n /\ owner' = None /\ UNCHANGED <<pc, peer>>",
    ],
    [
        r"owner # n /\ owner' = n /\ UNCHANGED <<pc, peer>>",
        r"owner = n /\ Set(n, (pc[n] + 1) % 2) /\ UNCHANGED <<owner, peer>>",
    ],
    [
        r"n \notin {owner, peer} /\ owner' = n /\ peer' = owner /\ UNCHANGED pc",
        r"peer = n /\ peer' = None /\ UNCHANGED <<pc, owner>>",
    ],
];
/// `#F` is `WF` or `SF`, and `#A` an action.
const FAIRNESS: &[&str] = &[
    r"\A n \in Nodes : #F_vars(#A(n))",
    r"\A n \in Nodes : #F_vars(#A(n))",
    r"\A n \in Nodes : #F_vars(#A(n))",
    r"\A n \in Nodes : #F_owner(#A(n))",
    r"#F_vars(\E n \in Nodes : #A(n))",
    r"\A n, m \in Nodes : #F_vars(owner = m /\ #A(n))",
];
const ASYMMETRIC_FAIRNESS: &[&str] = &[
    r"\A n \in Nodes \ {Primary} : #F_vars(#A(n))",
    r"#F_vars(#A(Primary))",
];
/// `#P` is a guard.
const PROPERTIES: &[&str] = &[
    r"\A n \in Nodes : #P ~> #P",
    r"\A n \in Nodes : #P ~> owner = n",
    r"\A n \in Nodes : []<>(owner = n)",
    r"\A n \in Nodes : <>[]#P \/ []<>#P",
    r"\A n \in Nodes : <>#P",
    r"\A n \in Nodes : #F_vars(#A(n))",
    r"\A n, m \in Nodes : (#P /\ owner = m) ~> (pc[m] = #K \/ owner = n)",
    r"\E n \in Nodes : []<>#P",
    r"<>[](\E n \in Nodes : #P /\ #P)",
    r"<>[][\A n \in Nodes : ~#A(n)]_vars",
    r"(\A n \in Nodes : #F_vars(#A(n))) => \A n \in Nodes : []<>#P",
];
const ASYMMETRIC_PROPERTIES: &[&str] = &[
    r"LET n == Primary IN []<>#P",
    r"\A n \in Nodes \ {Primary} : #P ~> owner = n",
];

/// The one part of a specification that singles out a node.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flaw {
    Action,
    Invariant,
    Fairness,
    Property,
}

struct Writer {
    random: SmallRng,
    flaw: Option<Flaw>,
}

impl Writer {
    fn pick(&mut self, templates: &[&str]) -> String {
        let mut text = format!("({})", templates.choose(&mut self.random).unwrap());
        let holes: [(&str, &[&str]); 4] = [
            ("#P", GUARDS),
            ("#F", &["WF", "SF"]),
            ("#A", &["A", "B", "C"]),
            ("#K", &["0", "1", "2"]),
        ];
        for (hole, options) in holes {
            while text.contains(hole) {
                let option = match hole {
                    "#P" => self.guard(),
                    _ => options.choose(&mut self.random).unwrap().to_string(),
                };
                text = text.replacen(hole, &option, 1);
            }
        }
        text
    }

    /// Its bound variables have names that no property uses.
    fn guard(&mut self) -> String {
        let guard = self.pick(GUARDS);
        let words = guard.split_inclusive(|it: char| !it.is_alphabetic());
        let renamed = |word: &str| match word.trim_end_matches(|it: char| !it.is_alphabetic()) {
            "m" => word.replace('m', "x"),
            _ => word.to_owned(),
        };
        words.map(renamed).collect()
    }

    fn pick_for(&mut self, part: Flaw, usual: &[&str], flawed: &[&str]) -> String {
        self.pick(if self.flaw == Some(part) {
            flawed
        } else {
            usual
        })
    }

    fn action(&mut self) -> String {
        let guard = self.pick(&["#P", "#P", "TRUE"]);
        [guard, self.pick(STEPS), self.pick(HANDOVERS)].join(r" /\ ")
    }

    fn module(&mut self) -> String {
        let [a, b] = match self.random.random_bool(0.6) {
            true => PROTOCOLS
                .choose(&mut self.random)
                .unwrap()
                .map(String::from),
            false => [self.action(), self.action()],
        };
        let (c, start) = (self.action(), self.pick(STARTS));
        let extra = self.pick_for(Flaw::Action, &["TRUE"], ASYMMETRIC_GUARDS);
        let excuse = self.pick_for(Flaw::Invariant, &["TRUE"], ASYMMETRIC_GUARDS);
        let mut fairness = vec![self.pick_for(Flaw::Fairness, FAIRNESS, ASYMMETRIC_FAIRNESS)];
        for action in ["A", "B", "C"] {
            if self.random.random_bool(0.7) {
                fairness.push(self.pick(&[&FAIRNESS[0].replace("#A", action)]));
            }
        }
        let live = self.pick_for(Flaw::Property, PROPERTIES, ASYMMETRIC_PROPERTIES);
        let rare = self.pick(&[r"owner = n /\ pc[n] = #K /\ #P"]);
        let fairness = fairness.join(r" /\ ");
        format!(
            r"{PRELUDE}A(n) == {extra} /\ {a}
B(n) == {b}
C(n) == {c}
Next == \E n \in Nodes : A(n) \/ B(n) \/ C(n)
Spec == {start} /\ peer = None /\ [][Next]_vars /\ {fairness}
Safe == \A n \in Nodes : {rare} => {excuse}
Live == {live}"
        )
    }
}

/// The states of a counterexample's loop, each with the header that names the step to it.
fn loop_of(run: &Run) -> Vec<(&str, &str)> {
    let Some((trace, back)) = run.stdout.split_once("Back to state ") else {
        return Vec::new();
    };
    let (number, closing) = back.lines().next().unwrap().split_once(':').unwrap();
    let states = trace.split("State ").skip(number.parse().unwrap());
    let mut states = Vec::from_iter(states.map(|it| it.trim().split_once('\n').unwrap()));
    states[0].0 = closing;
    states
}

/// Whether the loop has two states of one orbit, so that it goes round the quotient more than once.
fn takes_several_rounds(run: &Run) -> bool {
    let orbit = |state: &str| {
        let image = |names: Vec<&&str>| {
            let pairs = NODES.iter().zip(names);
            let image = pairs.fold(state.to_owned(), |text, (old, new)| {
                text.replace(old, &new.to_uppercase())
            });
            let parts = image.split(['\n', '(', ')', '@']).map(str::trim);
            parts.sorted().join(" ")
        };
        NODES.iter().permutations(NODES.len()).map(image).min()
    };
    let states = loop_of(run).into_iter().map(|(_, state)| state).unique();
    !states.map(orbit).all_unique()
}

/// Whether some nodes take steps in the loop, and another takes none.
fn starves_a_node(run: &Run, node_count: usize) -> bool {
    let steps = loop_of(run);
    let acts = |node: &&&str| steps.iter().any(|(header, _)| header.contains(**node));
    (1..node_count).contains(&NODES.iter().filter(acts).count())
}

/// Returns how many specifications there were of each kind.
fn compare(seeds: std::ops::Range<u64>, sizes: &[usize]) -> BTreeMap<&'static str, usize> {
    let mut kinds = BTreeMap::new();
    for seed in seeds {
        let flaws = [
            Flaw::Action,
            Flaw::Invariant,
            Flaw::Fairness,
            Flaw::Property,
        ];
        let flaw = (seed % 4 == 3).then(|| flaws[seed as usize / 4 % flaws.len()]);
        let random = SmallRng::seed_from_u64(seed);
        let (module, node_count) = (
            Writer { random, flaw }.module(),
            sizes[seed as usize % sizes.len()],
        );
        let config = format!(
            "{} CHECK_DEADLOCK FALSE
             SPECIFICATION Spec INVARIANT Safe PROPERTY Live SYMMETRY Swaps",
            nodes(node_count)
        );
        let reduced = check(&module, &config, &["--workers", "1"]);
        let whole = check(&module, &config, &["--workers", "1", "--symmetry", "off"]);
        let context = format!("seed {seed}\n{module}\n{config}\n{reduced:#?}");
        assert!([0, 12, 13].contains(&whole.exit), "{context}");
        assert_eq!(reduced.exit, whole.exit, "{context}");
        if whole.exit == 12 {
            assert_eq!(reduced.trace_length(), whole.trace_length(), "{context}");
        }
        assert!(!format!("{reduced:?}").contains("survive"), "{context}");
        let warns = reduced.stderr.contains("lasso::tla::symmetry");
        let searches_twice = reduced.stdout.contains("Temporal properties were checked");
        let is_on_quotient = !warns && !searches_twice;
        if flaw.is_none() {
            let names_all = reduced.stdout.contains("too many of the symmetric values");
            let has_many_orders = node_count > 5 && module.contains("SetToSeq");
            assert!(
                is_on_quotient || (names_all || has_many_orders) && !warns,
                "{context}"
            );
            let codes = |run: &Run| {
                let lines = run
                    .stderr
                    .lines()
                    .filter(|it| it.contains("lasso::vacuous"));
                Vec::from_iter(lines.map(String::from))
            };
            // A search that a lasso ends early is not reviewed.
            if whole.exit == 0 {
                assert_eq!(codes(&reduced), codes(&whole), "{context}");
            }
        }
        for (kind, applies) in [
            ("asymmetric", flaw.is_some()),
            ("found asymmetric", flaw.is_some() && !is_on_quotient),
            ("invariant fails", whole.exit == 12),
            ("holds on the quotient", whole.exit == 0 && is_on_quotient),
            ("fails on the quotient", whole.exit == 13 && is_on_quotient),
            (
                "several rounds",
                is_on_quotient && takes_several_rounds(&reduced),
            ),
            (
                "starves a node",
                is_on_quotient && starves_a_node(&reduced, node_count),
            ),
        ] {
            *kinds.entry(kind).or_default() += usize::from(applies);
        }
    }
    kinds
}

#[test]
fn symmetry_changes_no_verdict() {
    let kinds = compare(0..120, &[2, 3, 4]);
    assert!(kinds.values().all(|&count| count > 0), "{kinds:?}");
}

#[test]
#[ignore = "takes a few minutes"]
fn symmetry_changes_no_verdict_of_2000() {
    println!("{:?}", compare(0..2_000, &[2, 3, 4]));
}

/// Seven nodes are the fewest whose states are made canonical by refinement.
#[test]
#[ignore = "takes a few minutes"]
fn a_large_symmetry_changes_no_verdict() {
    println!("{:?}", compare(0..200, &[7]));
}
