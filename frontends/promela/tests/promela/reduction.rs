//! The reductions change no verdict.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use lasso_engine::base::progress::Progress;
use lasso_promela::{Fairness, Goal, Program, Question, Reduction, System};

use crate::{ASSERTIONS, Answer, COUNT, END_STATES, ask, claim, seeds, sizing};

fn questions(program: &Program) -> Vec<Question> {
    let mut questions = vec![ASSERTIONS, END_STATES];
    for goal in [
        Goal::Formula(0),
        claim(program),
        Goal::Accept,
        Goal::NonProgress,
    ] {
        let fairness = [None, Some(Fairness::Weak), Some(Fairness::Strong)];
        questions.extend(fairness.map(|fairness| Question {
            goal,
            fairness,
            ..COUNT
        }));
    }
    questions
}

#[test]
fn reduced_and_unreduced_verdicts_agree() {
    let mut answers = BTreeSet::new();
    let (mut all_states, mut reduced_states) = (0, 0);
    for seed in seeds(150) {
        let (text, program) = sizing::small_model(seed, 2_000);
        for (index, question) in questions(&program).into_iter().enumerate() {
            let (plain, states) = ask(&program, question);
            let (reduced, fewer) = ask(
                &program,
                Question {
                    reduction: [Reduction::Full, Reduction::Full, Reduction::Declared]
                        [seed as usize % 3],
                    ..question
                },
            );
            assert_eq!(reduced, plain, "seed {seed}, {question:?}\n{text}");
            assert_ne!(plain, Answer::Error, "seed {seed}\n{text}");
            answers.insert((index, plain));
            if plain == Answer::Holds {
                all_states += states;
                reduced_states += fewer;
            }
        }
    }
    assert_eq!(answers.len(), 2 * 14, "each question should go both ways");
    assert!(
        reduced_states < all_states * 3 / 4,
        "{reduced_states} of {all_states}"
    );
}

/// A verdict can hide a lost run behind another that fails too. This cannot.
#[test]
fn reduced_and_unreduced_searches_reach_the_same_statements() {
    for seed in seeds(400) {
        let (text, program) = sizing::small_model(seed, 2_000);
        let unreached = |reduction| {
            let mut system = System::new(&program, Question { reduction, ..COUNT });
            system.check(
                &Default::default(),
                &system.task(NonZeroUsize::MIN),
                &Progress::default(),
            );
            format!("{:?}", system.unreached())
        };
        assert_eq!(
            unreached(Reduction::Full),
            unreached(Reduction::None),
            "seed {seed}\n{text}"
        );
    }
}
