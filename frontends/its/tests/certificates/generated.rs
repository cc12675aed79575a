//! Random systems with bounded variables, against a search of all their states.

use std::collections::{HashMap, HashSet};

use lasso_its_checker::{Argument, System, check, write};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::{ask_lean, read, verdict};

const BOUND: i64 = 3;
/// What a sum's coefficients multiply. `z` is fresh.
const KOAT_TERMS: [&str; 5] = ["1", "x", "y", "z", "x*y"];
const ARI_TERMS: [&str; 5] = ["1", "x", "y", "z", "(* x y)"];

type Sum = [i64; 5];
type State = (usize, i64, i64);

#[derive(Clone)]
struct Rule {
    from: usize,
    to: usize,
    guard: Vec<(Sum, &'static str)>,
    update: [Sum; 2],
}

fn random_sum(random: &mut SmallRng) -> Sum {
    [0.7, 0.5, 0.5, 0.15, 0.04]
        .map(|chance| i64::from(random.random_bool(chance)) * random.random_range(-2..=2))
}

fn random_rule(random: &mut SmallRng, locations: usize) -> Rule {
    let comparisons = 0..random.random_range(0..=2);
    let guard = comparisons.map(|_| {
        (
            random_sum(random),
            [">=", ">", "=", "!="][random.random_range(0..4)],
        )
    });
    Rule {
        guard: guard.collect(),
        from: random.random_range(0..locations),
        to: random.random_range(0..locations),
        update: [1, 2].map(|own| {
            let mut step = [random.random_range(-1..=1), 0, 0, 0, 0];
            step[own] = 1;
            if random.random_bool(0.6) {
                step
            } else {
                random_sum(random)
            }
        }),
    }
}

fn random_system(random: &mut SmallRng) -> Vec<Rule> {
    let (locations, count) = (random.random_range(1..=3), random.random_range(1..=5));
    let mut rules = Vec::from_iter((0..count).map(|_| random_rule(random, locations)));
    rules[0].from = 0;
    rules
}

fn successors(rules: &[Rule], (location, x, y): State) -> HashSet<State> {
    let mut found = HashSet::new();
    for rule in rules
        .iter()
        .filter(|it| it.from == location && x.abs().max(y.abs()) <= BOUND)
    {
        for z in -BOUND..=BOUND {
            let value = |it: &Sum| it[0] + it[1] * x + it[2] * y + it[3] * z + it[4] * x * y;
            let holds = |(sum, relation): &(Sum, &str)| match *relation {
                ">=" => value(sum) >= 0,
                ">" => value(sum) > 0,
                "=" => value(sum) == 0,
                _ => value(sum) != 0,
            };
            found.extend(
                rule.guard
                    .iter()
                    .all(holds)
                    .then(|| (rule.to, value(&rule.update[0]), value(&rule.update[1]))),
            );
        }
    }
    found
}

/// Removes the states that have no step, until no more go.
fn terminates(rules: &[Rule]) -> bool {
    let side = || -BOUND..=BOUND;
    let states = (0..3).flat_map(|at| side().flat_map(move |x| side().map(move |y| (at, x, y))));
    let mut endless = HashMap::<_, _>::from_iter(states.map(|it| (it, successors(rules, it))));
    loop {
        let before = HashSet::<State>::from_iter(endless.keys().copied());
        endless.retain(|_, next| !next.is_disjoint(&before));
        if endless.len() == before.len() {
            return endless.keys().all(|(location, ..)| *location != 0);
        }
    }
}

fn koat(rules: &[Rule]) -> String {
    let sum = |sum: &Sum| {
        Vec::from_iter(
            sum.iter()
                .zip(KOAT_TERMS)
                .map(|(k, it)| format!("{k}*{it}")),
        )
        .join(" + ")
    };
    let mut text = "(STARTTERM (FUNCTIONSYMBOLS l0)) (RULES\n".to_owned();
    for Rule {
        from,
        to,
        guard,
        update: [x, y],
    } in rules
    {
        let mut all = Vec::from_iter(
            ["x", "y", "z"].map(|it| format!("-{BOUND} <= {it} && {it} <= {BOUND}")),
        );
        all.extend(
            guard
                .iter()
                .map(|(it, relation)| format!("{} {relation} 0", sum(it))),
        );
        text += &format!(
            "l{from}(x,y) -> l{to}({},{}) :|: {}\n",
            sum(x),
            sum(y),
            all.join(" && ")
        );
    }
    text + ")"
}

fn ari(rules: &[Rule]) -> String {
    let sum = |sum: &Sum| {
        format!(
            "(+ {})",
            String::from_iter(
                sum.iter()
                    .zip(ARI_TERMS)
                    .map(|(k, it)| format!("(* {k} {it})"))
            )
        )
    };
    let mut text = String::from_iter((0..3).map(|it| format!("(fun l{it} (-> Int Int Int))\n")));
    for Rule {
        from,
        to,
        guard,
        update: [x, y],
    } in rules
    {
        let mut all =
            String::from_iter(["x", "y", "z"].map(|it| format!("(<= -{BOUND} {it} {BOUND})")));
        all.extend(guard.iter().map(|(it, relation)| {
            format!("({} {} 0)", relation.replace("!=", "distinct"), sum(it))
        }));
        let guard = format!(
            "(exists ((z Int)) (and {all} (= u {}) (= {} v)))",
            sum(x),
            sum(y)
        );
        text += &format!("(rule (l{from} x y) (l{to} u v) :guard {guard})\n");
    }
    text + "(entrypoint l0)"
}

#[derive(Default)]
struct Trial {
    /// With whether each proves termination.
    genuine: Vec<(bool, Vec<u8>)>,
    /// Each claims what is false of its system.
    damaged: Vec<(System, Vec<u8>)>,
}

/// One number of one rule is one more or less, or the rule leads elsewhere.
fn neighbour(rules: &[Rule], random: &mut SmallRng) -> Vec<Rule> {
    let mut changed = rules.to_vec();
    let rule = &mut changed[random.random_range(0..rules.len())];
    let mut sums = Vec::from_iter(
        rule.guard
            .iter_mut()
            .map(|it| &mut it.0)
            .chain(&mut rule.update),
    );
    let chosen = random.random_range(0..=sums.len());
    match sums.get_mut(chosen) {
        Some(sum) => sum[random.random_range(0..4)] += [-1, 1][random.random_range(0..2)],
        None => rule.to = rules[random.random_range(0..rules.len())].to,
    }
    changed
}

fn trial() -> Trial {
    let count = 200 * std::env::var("LASSO_ROUNDS").map_or(1, |it| it.parse().unwrap());
    let mut trial = Trial::default();
    for seed in 0..count {
        let random = &mut SmallRng::seed_from_u64(seed);
        let (rules, text) = (random_system(random), [koat, ari][seed as usize % 2]);
        let Some((answer, certificate)) = verdict(&read(&text(&rules)).system, 8) else {
            continue;
        };
        assert_eq!(answer, terminates(&rules), "seed {seed}: {}", text(&rules));
        trial.genuine.push((answer, certificate.bytes().to_vec()));
        let Some(opposite) = (0..6)
            .map(|_| neighbour(&rules, random))
            .find(|it| terminates(it) != answer)
        else {
            continue;
        };
        let system = read(&text(&opposite)).system;
        let forged = write(&system, certificate.argument());
        // The claim is the first byte of an argument, and an empty one has a second.
        let claim = write::<()>(&system, &Argument::Diverges(Vec::new())).len() - 2;
        for _ in 0..8 {
            let mut bytes = forged.clone();
            bytes[random.random_range(claim + 1..forged.len())] ^= 1 << random.random_range(0..3);
            trial.damaged.push((system.clone(), bytes));
        }
        trial.damaged.push((system, forged));
    }
    let ending = trial.genuine.iter().filter(|it| it.0).count();
    let (answered, damaged) = (trial.genuine.len(), trial.damaged.len());
    println!("{answered} of {count} answered, {ending} terminate, {damaged} damaged certificates");
    assert!(answered as u64 > count * 9 / 10 && ending > answered / 5 && ending < answered * 4 / 5);
    assert!(damaged > answered);
    trial
}

fn assert_rejected(damaged: &[(System, Vec<u8>)]) {
    for (system, bytes) in damaged {
        assert!(check(system, bytes.clone()).is_err(), "{system:?}");
    }
}

#[test]
fn answers_agree_with_exhaustive_search_and_false_claims_are_rejected() {
    assert_rejected(&trial().damaged);
}

#[test]
#[ignore = "needs Lean"]
fn lean_accepts_the_true_claims_and_rejects_the_false_ones() {
    let Trial { genuine, damaged } = trial();
    assert_rejected(&damaged);
    let (answers, genuine): (Vec<_>, Vec<_>) = genuine
        .into_iter()
        .map(|(it, bytes)| (Some(it), bytes))
        .unzip();
    assert_eq!(ask_lean(&genuine), answers);
    let damaged = Vec::from_iter(damaged.into_iter().map(|(_, bytes)| bytes));
    assert!(ask_lean(&damaged).iter().all(Option::is_none));
}
