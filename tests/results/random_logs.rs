//! `--validate` against a naive search, on logs of simulated behaviours.

use std::collections::BTreeSet;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Map, Value, json};

use crate::support::{Folder, column};

const NODES: [&str; 2] = ["a", "b"];
const NAMES: [&str; 3] = ["Put", "Mix", "Flip"];

/// Ways to write one `Next`.
const NEXTS: [&str; 4] = [
    "\\E p \\in Nodes, v \\in 0..2 : Put(p, v) \\/ Mix(p, v) \\/ Flip(p, v)",
    "\\/ \\E v \\in 0..2 : \\E p \\in Nodes : Either(v, p)
     \\/ \\E q \\in Nodes \\X (0..2) : Flip(q[1], q[2])",
    "/\\ x < 3
     /\\ \\E p \\in Nodes, w \\in 1..3 :
          LET act == Mix(p, w - 1) IN Guarded(Put(p, w - 1)) \\/ act \\/ Flip(p, w - 1)
     /\\ x' < 3",
    "\\E p \\in Nodes, v \\in 0..2, k \\in 0..2 :
        IF k = 0 THEN Put(p, v) ELSE CASE k = 1 -> Mix(p, v) [] OTHER -> Flip(p, v)",
];

/// `x`, and `f` for each node.
type State = (i64, [i64; 2]);
/// The indices of an action and a node, and a number.
type Call = (usize, usize, i64);

/// The actions, in TLA+ and in Rust. Its number changes their guards and their effects.
#[derive(Clone, Copy)]
struct System(i64);

impl System {
    fn module(self, next: &str) -> String {
        let k = self.0;
        format!(
            "CONSTANT Nodes
VARIABLES x, f
Init == x \\in 0..1 /\\ f = [p \\in Nodes |-> 0]
Put(p, v) == (x + v + {k}) % 3 # 0 /\\ f' = [f EXCEPT ![p] = v] /\\ UNCHANGED x
Mix(p, v) == f[p] # v /\\ x' = (x + f[p] + {k}) % 3 /\\ UNCHANGED f
Flip(p, v) == x = v /\\ x' \\in {{0, 2}} /\\ f' = [f EXCEPT ![p] = (@ + 1) % 3]
Either(v, p) == Put(p, v) \\/ Mix(p, v)
Guarded(A) == x >= 0 /\\ A
Next ==
     {next}"
        )
    }

    fn steps(self, (x, f): State) -> Vec<(Call, State)> {
        let mut steps = Vec::new();
        for (p, v) in (0..2).flat_map(|p| (0..3).map(move |v| (p, v))) {
            let with = |value| if p == 0 { [value, f[1]] } else { [f[0], value] };
            if (x + v + self.0) % 3 != 0 {
                steps.push(((0, p, v), (x, with(v))));
            }
            if f[p] != v {
                steps.push(((1, p, v), ((x + f[p] + self.0) % 3, f)));
            }
            if x == v {
                steps.extend([0, 2].map(|next| ((2, p, v), (next, with((f[p] + 1) % 3)))));
            }
        }
        steps
    }

    /// The number of the first line that no behaviour reaches.
    fn first_unreached(self, log: &[Line], most_unlogged: usize) -> Option<usize> {
        let mut states = BTreeSet::from([(0, [0, 0]), (1, [0, 0])]);
        for (line, number) in log.iter().zip(1..) {
            for _ in 0..most_unlogged {
                let steps = Vec::from_iter(states.iter().flat_map(|&it| self.steps(it)));
                states.extend(steps.into_iter().map(|(_, target)| target));
            }
            let steps = states.iter().flat_map(|&it| self.steps(it));
            let targets = steps
                .filter(|&(call, _)| line.allows(call))
                .map(|(_, target)| target);
            let stuttering = states.iter().copied().filter(|_| line.action.is_none());
            states = targets
                .chain(stuttering)
                .filter(|&it| line.fits(it))
                .collect();
            if states.is_empty() {
                return Some(number);
            }
        }
        None
    }

    fn simulated_log(self, most_unlogged: usize, random: &mut SmallRng) -> Vec<Line> {
        let mut state = (random.random_range(0..2), [0, 0]);
        let line = |_| {
            let mut call = (0, 0, 0);
            for _ in 0..=random.random_range(0..=most_unlogged) {
                (call, state) = *self.steps(state).choose(random).unwrap();
            }
            let mut kept = |value: i64| random.random_bool(0.7).then_some(value);
            Line {
                action: kept(call.0 as i64),
                numbers: [call.1 as i64, call.2, state.0, state.1[0], state.1[1]].map(kept),
            }
        };
        (0..10).map(line).collect()
    }
}

#[derive(Clone, Copy)]
struct Line {
    action: Option<i64>,
    /// The two arguments, `x`, and the entries of `f`.
    numbers: [Option<i64>; 5],
}

impl Line {
    fn agrees(logged: &[Option<i64>], values: &[i64]) -> bool {
        logged
            .iter()
            .zip(values)
            .all(|(logged, value)| logged.is_none_or(|it| it == *value))
    }

    fn allows(&self, (action, p, v): Call) -> bool {
        let is_it = |own| own == action as i64 && Self::agrees(&self.numbers[..2], &[p as i64, v]);
        self.action.is_none_or(is_it)
    }

    fn fits(&self, (x, f): State) -> bool {
        Self::agrees(&self.numbers[2..], &[x, f[0], f[1]])
    }

    fn json(&self, is_by_name: bool) -> Value {
        let [p, v, x, a, b] = self.numbers;
        let p = p.map(|p| NODES[p as usize % 2]);
        let (args, state) = match is_by_name {
            true => (
                json!({ "p": p, "v": v }),
                json!({ "x": x, "f[a]": a, "f.b": b }),
            ),
            false => (json!([p, v]), json!({ "x": x, "f": { "a": a, "b": b } })),
        };
        let action = self.action.map(|it| NAMES[it as usize]);
        json!({ "action": action, "args": action.map(|_| args), "state": state })
    }

    fn change(&mut self, random: &mut SmallRng) {
        match random.random_range(0..6) {
            0 => self.numbers[0] = Some(random.random_range(0..2)),
            5 => self.action = Some(random.random_range(0..3)),
            place => self.numbers[place] = Some(random.random_range(0..3)),
        }
    }
}

#[test]
fn a_log_is_accepted_exactly_when_a_naive_search_accepts_it() {
    let mut rejected = 0;
    for seed in 0..12 {
        let (system, most_unlogged) = (System(seed as i64), [0, 0, 1][seed % 3]);
        let config = "INIT Init NEXT Next CONSTANT Nodes = {a, b}";
        let folder = Folder::with_module(&system.module(NEXTS[seed % 4]), config);
        std::fs::create_dir(folder.path("logs")).unwrap();
        let (mut random, mut expected) = (SmallRng::seed_from_u64(seed as u64), Vec::new());
        for number in 100..140 {
            let mut log = system.simulated_log(most_unlogged, &mut random);
            assert_eq!(system.first_unreached(&log, most_unlogged), None);
            for _ in 0..number % 4 {
                log[random.random_range(0..10)].change(&mut random);
            }
            let lines = log
                .iter()
                .map(|line| line.json(random.random()).to_string() + "\n");
            let name = format!("logs/{number}.ndjson");
            folder.write(&name, &String::from_iter(lines));
            let unreached = system.first_unreached(&log, most_unlogged);
            expected.extend(
                unreached.map(|line| format!("No behavior reaches line {line} of `{name}`.")),
            );
        }
        let document = folder.json(&format!("M --validate logs --unlogged {most_unlogged}"));
        assert_eq!(
            column(&document["counterexamples"], "summary"),
            expected,
            "seed {seed}"
        );
        let verdicts = column(&document["verdicts"], "verdict");
        assert_eq!(
            verdicts.iter().filter(|it| **it == "holds").count(),
            40 - expected.len()
        );
        let found = document["counterexamples"].as_array().unwrap();
        assert!(
            found.iter().all(|it| it["cause"]["location"].is_object()),
            "seed {seed}"
        );
        rejected += expected.len();
    }
    assert!((100..380).contains(&rejected), "{rejected}");
}

/// Leaves out some of a state's variables, and some of a record's fields.
fn thinned(fields: &Map<String, Value>, random: &mut SmallRng) -> Value {
    let mut kept = Map::new();
    for (name, value) in fields {
        let is_record = |it: &&Map<_, _>| it.keys().all(|key: &String| !key.starts_with('#'));
        if name != "#meta" && random.random_bool(0.7) {
            let part = value
                .as_object()
                .filter(is_record)
                .map(|it| thinned(it, random));
            kept.insert(name.clone(), part.unwrap_or_else(|| value.clone()));
        }
    }
    kept.into()
}

#[test]
fn simulated_behaviours_of_real_specifications_are_accepted_with_gaps() {
    let folder = Folder::new();
    for (seed, model) in (0..8).zip(
        ["Commit", "LeaseElection", "Retransmit", "SpinLock"]
            .iter()
            .cycle(),
    ) {
        let stop = "-invlevel 12 --no-deadlock --trace-out run.itf.json";
        let simulated = folder.run(&format!("{model} --simulate --seed {seed} {stop}"));
        assert_eq!(simulated.exit, 12, "{simulated:?}");
        assert_eq!(
            folder.run(&format!("{model} --validate run.itf.json")).exit,
            0,
            "{model}"
        );
        let trace: Value = serde_json::from_str(&folder.read("run.itf.json")).unwrap();
        let (mut random, mut log, mut gap) = (SmallRng::seed_from_u64(seed), String::new(), 0);
        for state in &trace["states"].as_array().unwrap()[1..] {
            gap = if gap < 2 && random.random_bool(0.3) {
                gap + 1
            } else {
                0
            };
            let action = state["#meta"]["action"].as_str().unwrap().split('(').next();
            let action = action.filter(|_| random.random());
            let state = thinned(state.as_object().unwrap(), &mut random);
            let line = json!({ "action": action, "state": state });
            if gap == 0 {
                log += &format!("{line}\n");
            }
        }
        folder.write("run.ndjson", &log);
        let run = folder.run(&format!("{model} --validate run.ndjson --unlogged 2"));
        assert_eq!(run.exit, 0, "{model}, seed {seed}: {run:?}");
    }
}
