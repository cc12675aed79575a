//! Arguments for false claims, each of which would pass but for one rule of the checker.

use lasso_its_checker::{
    Argument, Cover, Dominance, Effect, Leaf, Node, Plan, Polynomial, Proof, Rank, Region, Step,
    System, Termination, Tree, check, write,
};

use crate::support::{ask_lean, program};

/// A system, an argument, and what the checker is to say of it.
type Forgery = (System, Argument, &'static str);

fn number(value: i32) -> Polynomial {
    Polynomial::constant(value)
}

fn x() -> Polynomial {
    Polynomial::variable(0)
}

fn acyclic(levels: &[u32]) -> Termination {
    Termination::Components {
        levels: levels.to_vec(),
        parts: Vec::new(),
    }
}

fn ranked(function: Polynomial, effects: Vec<Effect>) -> Termination {
    let functions = vec![function];
    Termination::Rank(Rank { functions, effects }, Box::new(acyclic(&[])))
}

fn enter(node: u32) -> Tree {
    Tree::Enter(Leaf {
        node,
        guard: Vec::new(),
        update: Vec::new(),
        witnesses: Vec::new(),
        proofs: Vec::new(),
    })
}

/// With one node, which the start enters.
fn covered(location: u32, tree: Tree, change: fn(&mut Cover)) -> Termination {
    let mut cover = Cover {
        arity: 0,
        width: 1,
        entries: vec![(0, enter(0))],
        nodes: vec![Node {
            location,
            invariant: Vec::new(),
            tree,
        }],
    };
    change(&mut cover);
    Termination::Cover(cover, Box::new(acyclic(&[])))
}

fn of_termination() -> Vec<Forgery> {
    let sum =
        |terms: &[(u32, i32)]| Proof::Sum(terms.iter().map(|(it, k)| (*it, number(*k))).collect());
    let absurd = |proof: Proof| vec![Effect::Ends(proof.clone(), proof)];
    let twice = |last| Tree::Unfold(vec![Tree::Unfold(vec![last])]);
    let zero_factor = Dominance {
        factor: 0,
        faster: number(1),
        slower: number(-1),
        proofs: vec![vec![Proof::Evident; 3]],
    };
    let (spin, unfolded) = ("s(x) -> s(x) :|: x >= 0", || Tree::Unfold(Vec::new()));
    let cases = [
        (spin, acyclic(&[]), "a loop remains"),
        ("s -> a  a -> s", acyclic(&[1, 0]), "a rule leads upwards"),
        (spin, ranked(x(), Vec::new()), "a rule is not ranked"),
        (
            spin,
            ranked(x(), absurd(Proof::Evident)),
            "a goal is not among the facts",
        ),
        (
            "s(x) -> s(x-1)",
            ranked(x(), absurd(Proof::Evident)),
            "a goal is not among the facts",
        ),
        (
            spin,
            ranked(x(), absurd(sum(&[]))),
            "a sum is no contradiction",
        ),
        (
            "s(x) -> s(x) :|: 1 >= 0",
            ranked(x(), absurd(sum(&[(0, -1)]))),
            "a multiplier is no natural number",
        ),
        (
            "s(x) -> s(x) :|: y >= 1 && y >= 0",
            ranked(Polynomial::variable(1), absurd(Proof::Evident)),
            "a function reads a variable that is arbitrary",
        ),
        (
            spin,
            Termination::Dominance(zero_factor, Box::new(acyclic(&[]))),
            "a factor is zero",
        ),
        (
            spin,
            covered(0, unfolded(), |_| {}),
            "a rule is not unfolded",
        ),
        (spin, covered(1, unfolded(), |_| {}), "a node is elsewhere"),
        (
            spin,
            covered(1, unfolded(), |it| it.entries.clear()),
            "a start is not covered",
        ),
        (
            spin,
            covered(0, Tree::Absurd(Proof::Evident), |it| {
                it.nodes[0].invariant.push(number(-1))
            }),
            "goals and proofs differ",
        ),
        // With no room for it, the fresh variables of two steps would be one.
        (
            "s(x) -> s(y) :|: y > x",
            covered(0, twice(Tree::Absurd(sum(&[(1, 1)]))), |it| it.width = 0),
            "a cover is too narrow",
        ),
    ];
    Vec::from(cases.map(|(rules, it, why)| (program(rules).system, Argument::Terminates(it), why)))
}

fn of_divergence() -> Vec<Forgery> {
    let region = |location, rules: &[u32], constraints: Vec<Polynomial>, guards| Region {
        location,
        state: vec![x()],
        plan: Plan::Run {
            steps: Vec::from_iter(rules.iter().map(|&rule| Step {
                rule,
                choices: Vec::new(),
                proofs: vec![Proof::Evident; guards],
            })),
            region: 0,
            arguments: Vec::new(),
            proofs: vec![Proof::Evident; constraints.len() + 2],
        },
        constraints,
    };
    let (elsewhere, never) = ("the run does not begin at the start", vec![number(-1)]);
    let cases = [
        (
            "s(x) -> a(x)",
            region(0, &[], Vec::new(), 0),
            "a run stands still",
        ),
        (
            "s(x) -> a(x)",
            region(0, &[0], Vec::new(), 0),
            "a region is elsewhere",
        ),
        (
            "a(x) -> s(x)",
            region(1, &[0], Vec::new(), 0),
            "a rule starts elsewhere",
        ),
        (
            "s(x) -> b(x)  a(x) -> a(x)",
            region(2, &[1], Vec::new(), 0),
            elsewhere,
        ),
        (
            "s(x) -> s(x) :|: 0 > 0",
            region(0, &[0], never, 1),
            elsewhere,
        ),
        (
            "s(x) -> s(x) :|: 0 > 0",
            region(0, &[0], Vec::new(), 1),
            "a goal is not among the facts",
        ),
    ];
    Vec::from(
        cases.map(|(rules, it, why)| (program(rules).system, Argument::Diverges(vec![it]), why)),
    )
}

fn forgeries() -> impl Iterator<Item = Forgery> {
    of_termination().into_iter().chain(of_divergence())
}

#[test]
fn each_forgery_is_rejected_for_its_own_flaw() {
    for (system, argument, flaw) in forgeries() {
        assert_eq!(check(&system, write(&system, &argument)).err(), Some(flaw));
    }
}

#[test]
#[ignore = "needs Lean"]
fn lean_rejects_each_forgery() {
    let all = Vec::from_iter(forgeries().map(|(system, argument, _)| write(&system, &argument)));
    assert_eq!(ask_lean(&all), vec![None; all.len()]);
}
