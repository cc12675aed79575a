//! Early removal and the cut of settled formulas save states, and change no verdict.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use lasso_engine::base::progress::Progress;
use lasso_engine::check::{Order, Resources};
use lasso_engine::verdict::Verdict;
use lasso_promela::{Goal, Question, Reduction, System};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{ASSERTIONS, Answer, COUNT, END_STATES, answer, ask, load, seeds, sizing};

fn reduced(question: Question) -> Question {
    Question {
        reduction: Reduction::Full,
        ..question
    }
}

#[test]
fn helpers_that_are_started_in_a_loop_do_not_pile_up() {
    let text = "proctype one(chan c) { c!0 } proctype two(chan c) { c!0 }
        init { chan c = [1] of { bit }; byte i;
               for (i : 1 .. 40) { if :: run one(c) :: run two(c) fi; c?0 } }";
    let (answer, states) = ask(&load(text).unwrap(), reduced(END_STATES));
    assert!(answer == Answer::Holds && states < 1_000, "{states}");
}

#[test]
fn a_buried_process_is_kept_where_its_pid_can_be_seen() {
    for (helper, second) in [
        ("assert(_pid == 1);", "run helper()"),
        ("", "pid p; p = run helper(); assert(p == 1)"),
        ("", "atomic { run helper(); assert(_nr_pr == 2) }"),
    ] {
        let text = format!(
            "bit done; proctype helper() {{ atomic {{ {helper} done = 1 }} }}
             init {{ run helper(); done; {second} }}"
        );
        assert_eq!(answer(&text, Goal::Safety), Answer::Assertion, "{text}");
    }
}

/// The first helper's send looks private if the second always gets its pid.
#[test]
fn two_senders_under_one_pid_still_take_turns() {
    let text = "chan c = [2] of { byte }; proctype send(byte v) { c!v }
        init { byte first; run send(1); run send(2); c?first; assert(first == 1) }";
    assert_eq!(answer(text, Goal::Safety), Answer::Assertion);
}

fn model_with_helpers(seed: u64) -> String {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut body = |choices: &[&str]| {
        let count = random.random_range(1..=4);
        let statements = (0..count).map(|_| *choices.choose(&mut random).unwrap());
        Vec::from_iter(statements).join("; ")
    };
    let plain = [
        "c!v",
        "c!v",
        "d!v",
        "x = v",
        "x == v",
        "skip",
        "d?v",
        "assert(x != 2)",
    ];
    let starts = [
        "run a(1)",
        "run a(2)",
        "run b(2)",
        "atomic { run b(1); x = 0 }",
        "c?v",
        "timeout",
    ];
    let (a, b) = (body(&plain), body(&[&plain[..], &["run a(2)"]].concat()));
    let (first, later) = (
        body(&starts),
        body(&[&starts[3..], &plain[3..], &["assert(v != 2)"]].concat()),
    );
    let formula = ["<> (x == 1)", "(x == 0) U (x == 2)", "[] (x < 2)"][seed as usize % 3];
    format!(
        "byte x; chan c = [2] of {{ byte }}; chan d = [1] of {{ byte }};
         proctype a(byte v) {{ {a} }} proctype b(byte v) {{ {b} }}
         init {{ byte v; {first}; {later} }} ltl {{ {formula} }}"
    )
}

#[test]
fn models_with_helpers_keep_their_verdicts() {
    let mut answers = BTreeSet::new();
    for seed in seeds(120) {
        let text = model_with_helpers(seed);
        let program = load(&text).unwrap();
        let formula = Question {
            goal: Goal::Formula(0),
            ..COUNT
        };
        for question in [ASSERTIONS, END_STATES, formula] {
            let plain = ask(&program, question).0;
            assert_eq!(
                ask(&program, reduced(question)).0,
                plain,
                "seed {seed}\n{text}"
            );
            answers.insert(plain);
        }
    }
    assert_eq!(answers.len(), 4);
}

#[test]
fn a_settled_formula_cuts_the_search_unless_an_assertion_is_checked() {
    let text =
        "bit ready; byte n; init { ready = 1; do :: n++; assert(n < 200) od } ltl { <> ready }";
    let program = load(text).unwrap();
    let [without, with] = [COUNT, ASSERTIONS].map(|question| {
        let goal = Goal::Formula(0);
        ask(&program, reduced(Question { goal, ..question }))
    });
    assert_eq!((without, with.0), ((Answer::Holds, 2), Answer::Assertion));
}

#[test]
fn a_settled_formula_hides_no_error_from_a_search_with_assertions() {
    let text =
        "bit ready, a[3]; byte n; init { ready = 1; do :: a[n] = 1; n++ od } ltl { <> ready }";
    let goal = Goal::Formula(0);
    let question = reduced(Question { goal, ..ASSERTIONS });
    assert_eq!(ask(&load(text).unwrap(), question).0, Answer::Error);
}

#[test]
fn a_reduced_search_has_the_same_verdicts_depth_first() {
    let resources = Resources {
        order: Order::Depth,
        ..Resources::default()
    };
    for seed in seeds(80) {
        let (text, program) = sizing::small_model(seed, 2_000);
        let temporal = [Goal::Formula(0), Goal::NonProgress].map(|goal| Question { goal, ..COUNT });
        for question in [ASSERTIONS, END_STATES].into_iter().chain(temporal) {
            let mut system = System::new(&program, reduced(question));
            let task = system.task(NonZeroUsize::MIN);
            let verdict = system
                .check(&resources, &task, &Progress::default())
                .verdict;
            assert!(
                !matches!(verdict, Verdict::Undecided(_)),
                "seed {seed}: {verdict:?}"
            );
            let holds = ask(&program, question).0 == Answer::Holds;
            assert_eq!(
                matches!(verdict, Verdict::Holds),
                holds,
                "seed {seed}\n{text}"
            );
        }
    }
}
