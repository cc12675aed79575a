//! Seeded random expressions and actions, on which compiled code must agree with the plain
//! evaluator: in values, in errors and in the number of steps.

use std::collections::BTreeSet;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::{Run, check};

/// A function that is defined as such is never compiled, and so neither is `Plain`'s argument.
const PRELUDE: &str = r#"
EXTENDS Integers, Sequences, FiniteSets
VARIABLES x, f, sent, q, out
vars == <<x, f, sent, q, out>>
Plain(e) == LET g[i \in {1}] == e IN g[1]
Twice(e) == e + e
Either(a, b, c) == IF a THEN b ELSE c
Some(S, P(_)) == \E e \in S : P(e)
RECURSIVE Sum(_), Ways(_)
Sum(S) == IF S = {} THEN 0 ELSE LET e == CHOOSE e \in S : TRUE IN e + Sum(S \ {e})
Ways(n) == IF n <= 1 THEN x ELSE LET a == Ways(n - 1)  b == Ways(n - 2) IN a + b - a + b
Note(a, b) == [kind |-> a % 3, to |-> b % 4]
Init == x = 0 /\ f = [i \in 1..2 |-> 0] /\ sent = {} /\ q = <<>> /\ out = 0
Move == \/ x' = (x + 1) % 3 /\ UNCHANGED <<f, sent, q>>
        \/ f' = [f EXCEPT ![1 + (x % 2)] = 1 - @] /\ UNCHANGED <<x, sent, q>>
        \/ \E k \in 0..3 : sent' = {m \in sent : m.to = 1 /\ x = 1} \cup {Note(x, k)}
                           /\ Cardinality(sent) < 3 /\ UNCHANGED <<x, f, q>>
        \/ q' = (IF q = <<>> THEN <<x + 1>> ELSE <<>>) /\ UNCHANGED <<x, f, sent>>
"#;

/// In a template, `%I`, `%B` and `%S` stand for an integer, a formula and a set of integers.
/// `$` is a new name. It is an integer in what follows `<`, and a message in what follows `>`.
const INTEGERS: &[&str] = &[
    "%I + %I",
    "%I - %I",
    "IF %B THEN %I ELSE %I",
    "CASE %B -> %I [] %B -> %I [] OTHER -> %I",
    "Cardinality(%S)",
    "Sum(%S)",
    "Ways(%I % 4)",
    "Twice(%I)",
    "Either(%B, %I, %I)",
    "f[1 + (%I % 2)]",
    "[f EXCEPT ![1 + (%I % 2)] = @ + %I][1]",
    "[a |-> %I, b |-> <<%I, x>>].b[1]",
    "LET $ == %I IN <$ + %I",
    "[$ \\in 1..2 |-> <%I][2]",
    "CHOOSE $ \\in %S \\cup {7} : <$ = 7 \\/ %B",
    "Len(SelectSeq(q \\o <<1, 2>>, LAMBDA $ : <%B))",
    "LET RECURSIVE F$(_) F$(n$) == IF n$ = 0 THEN %I ELSE 1 + F$(n$ - 1) IN F$(x)",
];
const PARTIAL: &[&str] = &["Head(q)", "q[%I]", "6 \\div %I", "CHOOSE $ \\in %S : <%B"];
const FORMULAS: &[&str] = &[
    "%B /\\ %B",
    "%B \\/ %B",
    "(%B /\\ %B) => %B",
    "~%B",
    "%B <=> %B",
    "%I < %I",
    "%I = %I",
    "%I \\in %S",
    "%S \\subseteq %S",
    "Note(%I, %I) \\in sent",
    "%I \\in {$ \\in %S : <%B}",
    "\\E $ \\in %S : <%B /\\ %B",
    "\\A $ \\in %S : <%B => %B",
    "\\A $ \\in %S, b$ \\in %S : <(%B /\\ b$ # %I) => %B",
    "\\E $ \\in sent : $.kind = 1 /\\ >%B",
    "\\A $ \\in sent : $.to # 2 \\/ >%B",
    "Some(%S, LAMBDA $ : <%B)",
    "ENABLED (%B /\\ x' = %I)",
];
const SETS: &[&str] = &[
    "{%I, %I}",
    "1..(%I % 4)",
    "%S \\cup %S",
    "%S \\ %S",
    "%S \\cap %S",
    "{$ \\in %S : <%B}",
    "{$ + %I : $ \\in %S}",
    "{$.to : $ \\in {$ \\in sent : $.kind < 2 /\\ >%B}}",
    "UNION {{$, 1} : $ \\in %S}",
];
/// Each gives `out'` a value.
const ACTIONS: &[&str] = &[
    "%B /\\ %A",
    "%A \\/ %A",
    "%A /\\ (out' > 1 \\/ %B)",
    "%A /\\ (out' = 1 \\/ out' \\in %S)",
    "IF %B THEN %A ELSE %A",
    "\\E $ \\in %S : <%B /\\ %A",
    "\\E $ \\in sent : $.to # 0 /\\ >%A",
    "LET $ == %I IN <%A",
    "Either(%B, %A, %A)",
    "out' \\in {0, 1, 2} \\cap %S",
    "\\A $ \\in {1, 2} : <%A",
];

struct Writer {
    random: SmallRng,
    /// The integers that are in scope.
    names: Vec<String>,
    count: usize,
}

impl Writer {
    fn write(&mut self, kind: char, depth: u32) -> String {
        let templates = match kind {
            'I' if depth == 0 => return self.names.choose(&mut self.random).unwrap().clone(),
            'B' if depth == 0 => &["%I = %I", "%I <= %I", "q = <<>>"],
            'S' if depth == 0 => &["0..2", "{1, 2}", "DOMAIN q", "DOMAIN f", "{%I}", "0..x"][..],
            'A' if depth == 0 => &["out' = %I % 3", "UNCHANGED out"],
            'I' if self.random.random_ratio(1, 25) => PARTIAL,
            'I' => INTEGERS,
            'B' => FORMULAS,
            'S' => SETS,
            _ => ACTIONS,
        };
        let template = templates.choose(&mut self.random).unwrap();
        self.fill(template, depth)
    }

    fn fill(&mut self, template: &str, depth: u32) -> String {
        self.count += 1;
        let (name, outer) = (format!("v{}", self.count), self.names.len());
        let (mut text, mut rest) = (String::from("("), template);
        while let Some(first) = rest.chars().next() {
            rest = &rest[1..];
            let opens_scope = text.ends_with(' ') && rest.starts_with(['%', '$', '(']);
            match (first, rest.chars().next()) {
                ('%', Some(kind @ ('I' | 'B' | 'S' | 'A'))) => {
                    let less = self.random.random_range(1..3);
                    text += &self.write(kind, depth.saturating_sub(less));
                    rest = &rest[1..];
                }
                ('<', _) if opens_scope => self.names.extend([name.clone(), name.clone()]),
                ('>', _) if opens_scope => self.names.push(format!("{name}.to")),
                ('$', _) => text += &name,
                _ => text.push(first),
            }
        }
        self.names.truncate(outer);
        text + ")"
    }
}

fn module(seed: u64) -> String {
    let mut writer = Writer {
        random: SmallRng::seed_from_u64(seed),
        names: ["0", "1", "2", "x", "f[1]", "Len(q)"]
            .map(String::from)
            .into(),
        count: 0,
    };
    let [value, formula, action] = ['I', 'B', 'A'].map(|kind| writer.write(kind, 4));
    format!(
        r"{PRELUDE}
Value == {value}
Formula == {formula}
Next == \/ Move /\ out' = Value % 2
        \/ UNCHANGED <<x, f, sent, q>> /\ {action}
Spec == Init /\ [][Next]_vars
Inv == Value = Plain({value}) /\ Formula = Plain({formula})
Steps == [][Value' - Value = Plain({value})' - Plain({value})]_vars"
    )
}

fn figures(run: &Run) -> (i32, Option<&str>, usize) {
    let counts = run
        .stdout
        .lines()
        .find(|line| line.contains("states generated"));
    (
        run.exit,
        counts.filter(|_| run.exit == 0),
        run.trace_length(),
    )
}

/// `LASSO_CASES` says how many seeds to try.
#[test]
fn compiled_code_agrees_with_the_plain_evaluator() {
    let count = std::env::var("LASSO_CASES").map_or(40, |it| it.parse().unwrap());
    let mut exits = BTreeSet::new();
    for seed in 0..count {
        let (module, config) = (
            module(seed),
            "SPECIFICATION Spec INVARIANT Inv PROPERTY Steps",
        );
        let run = |flags: &[&str]| check(&module, config, &[flags, &["--no-warnings"]].concat());
        let plain = run(&["--evaluator", "plain", "--no-cache"]);
        let mut flags = vec!["--evaluator", ["compiled", "auto"][seed as usize % 2]];
        flags.extend((seed % 4 == 0).then_some("--no-cache"));
        let compiled = run(&flags);
        let context = format!("seed {seed}\n{module}\n{}{}", plain.stderr, compiled.stderr);
        assert_eq!(figures(&compiled), figures(&plain), "{context}");
        assert!([0, 75, 76, 77].contains(&plain.exit), "{context}");
        exits.insert(plain.exit);
    }
    assert!(exits.contains(&0) && exits.len() > 1, "{exits:?}");
}

#[test]
fn a_profile_names_the_costly_action_and_definition_with_their_lines() {
    let module = r"EXTENDS Naturals, FiniteSets
VARIABLE x
Divisors(n) == {d \in 1..n : n % d = 0}
Count == x < 300 /\ x' = x + 1 /\ Cardinality(Divisors(x + 5000)) > 1
Stay == UNCHANGED x
Init == x = 0
Next == Count \/ Stay
Small == x < 999";
    let run = check(
        module,
        "INIT Init NEXT Next INVARIANT Small",
        &["--profile"],
    );
    let row = |subject: &str| {
        let line = run.stdout.lines().find(|line| line.ends_with(subject));
        let mut figures = line
            .unwrap_or_else(|| panic!("{subject}: {}", run.stdout))
            .split_whitespace();
        figures.nth(3).unwrap().parse::<u64>().unwrap()
    };
    assert_eq!(run.exit, 0);
    assert!(row("action Count at M.tla:5:1") >= 300);
    assert!(row("definition Divisors at M.tla:4:1") >= 300);
    assert!(row("invariant Small at M.tla:9:10") >= 300);
}
