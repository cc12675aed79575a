//! Random finite models: what the extraction leads to must be what the model checker finds.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::Folder;

/// Each symbol, with what may stand in its place. The first choice leads to no recursion.
type Grammar = &'static [(char, &'static [&'static str])];

const TLA: Grammar = &[
    (
        '①',
        &[
            "x",
            "y",
            "f[1]",
            "1",
            "2",
            "(① + ①)",
            "(① - ①)",
            "(① % 3)",
            "(① \\div 2)",
            "(IF ② THEN ① ELSE ①)",
            "f[(① % 2) + 1]",
            "Len(q)",
        ],
    ),
    (
        '②',
        &[
            "x < 2",
            "① < ①",
            "① = ①",
            "① >= ①",
            "p = \"a\"",
            "~(②)",
            "(② \\/ ②)",
            "(② => ②)",
            "① \\in {0, ①}",
            "① \\notin 0..①",
            "q # <<>>",
            "(\\A i \\in 1..2 : f[i] <= y)",
        ],
    ),
    (
        '③',
        &[
            "x' = x + 1 /\\ UNCHANGED <<y, p, f, q>>",
            "x' = ① /\\ y' = x /\\ UNCHANGED <<p, f, q>>",
            "x' = 1 - ① /\\ UNCHANGED <<y, p, f, q>>",
            "y' \\in ①..① /\\ UNCHANGED <<x, p, f, q>>",
            "x' = ① /\\ y' = y - 1 /\\ UNCHANGED <<p, f, q>>",
            "x' \\in (x + 1)..① /\\ p' \\in {\"a\", \"b\"} /\\ UNCHANGED <<y, f, q>>",
            "y' = ① /\\ p' = (IF ② THEN \"a\" ELSE \"b\") /\\ UNCHANGED <<x, f, q>>",
            "f' = [f EXCEPT ![(① % 2) + 1] = @ - ①] /\\ UNCHANGED <<x, y, p, q>>",
            "q' = Append(q, 0) /\\ y' = ① /\\ UNCHANGED <<x, p, f>>",
            "q # <<>> /\\ q' = Tail(q) /\\ UNCHANGED <<x, y, p, f>>",
        ],
    ),
];

const TLA_SPEC: &str = "VARIABLES x, y, p, f, q
Init == x \\in 0..1 /\\ y = 1 /\\ p = \"a\" /\\ f = [i \\in 1..2 |-> i] /\\ q = <<>>
A == ③
B == ② /\\ ③
C == ② /\\ ③
Next == (A \\/ B \\/ C) /\\ \\A v \\in {x', y', f'[1], f'[2], Len(q')} : v \\in -2..2
Spec == Init /\\ [][Next]_<<x, y, p, f, q>>
Rests == <>[][FALSE]_<<x, y, p, f, q>>";

const PROMELA: Grammar = &[
    (
        '①',
        &[
            "x",
            "y",
            "a[0]",
            "1",
            "2",
            "(① + ①)",
            "(① - ①)",
            "(① % 3)",
            "(① / 2)",
            "(② -> ① : ①)",
            "a[x % 2]",
            "len(c)",
        ],
    ),
    (
        '②',
        &[
            "x < 3",
            "① < ①",
            "① == ①",
            "① > ①",
            "!(②)",
            "(② || ②)",
            "(② && ②)",
        ],
    ),
    (
        '③',
        &[
            "x++",
            "y--",
            "x = ①",
            "y = ①",
            "a[y % 2] = ①",
            "c!①",
            "c?y",
            "r!①",
            "r?x",
            "break",
            "if :: ② -> ③ :: else -> ③ fi",
        ],
    ),
    (
        '④',
        &[
            "② -> ③",
            "atomic { ② -> ③; ③ }",
            "d_step { ② -> x++; y = ① }",
            "② -> ③; ③",
        ],
    ),
];

const PROMELA_MODEL: &str = "unsigned x : 2; unsigned y : 2 = 2; bit a[2];
chan c = [1] of { bit }; chan r = [0] of { byte };
active proctype P() { do :: ④ :: ④ od; y++ }
active proctype Q() { do :: ④ od; x++ }";

fn expand(text: &str, grammar: Grammar, depth: u32, random: &mut SmallRng) -> String {
    let piece = |symbol: char| match grammar.iter().find(|(it, _)| *it == symbol) {
        Some((_, choices)) if depth > random.random_range(1..4) => choices[0].to_owned(),
        Some((_, choices)) => expand(choices.choose(random).unwrap(), grammar, depth + 1, random),
        None => symbol.to_string(),
    };
    text.chars().map(piece).collect()
}

/// `check` gives the exits of the proof and of the search, which is 13 for an endless behaviour.
fn compare(template: &str, grammar: Grammar, check: impl Fn(&str) -> [i32; 2]) {
    let count = 20 * std::env::var("LASSO_ROUNDS").map_or(1, |it| it.parse().unwrap());
    let mut answers = Vec::new();
    for seed in 0..count {
        let text = expand(template, grammar, 0, &mut SmallRng::seed_from_u64(seed));
        let [proof, search] = check(&text);
        assert!(
            [0, 13].contains(&search),
            "exit {search} for seed {seed}:\n{text}"
        );
        assert!(
            [search, 152].contains(&proof),
            "exit {proof} for seed {seed}:\n{text}"
        );
        answers.push(proof);
    }
    let [ending, endless] = [0, 13].map(|exit| answers.iter().filter(|it| **it == exit).count());
    println!("Of {count}, {ending} end and {endless} do not");
    assert!(ending > 0 && endless > 0 && 2 * (ending + endless) > answers.len());
}

#[test]
fn tla_agrees_with_the_model_checker() {
    let folder = Folder::new();
    compare(TLA_SPEC, TLA, |text| {
        folder.module(text, "");
        let flags = ["--terminates", "--no-deadlock --property Rests"];
        flags.map(|it| folder.run(&format!("lasso-tla M {it}")).exit)
    });
}

#[test]
fn promela_agrees_with_the_model_checker() {
    let folder = Folder::new();
    compare(PROMELA_MODEL, PROMELA, |text| {
        folder.write("m.pml", text);
        let flags = ["--terminates", "--non-progress"];
        flags.map(|it| folder.run(&format!("lasso-pml m.pml {it}")).exit)
    });
}
