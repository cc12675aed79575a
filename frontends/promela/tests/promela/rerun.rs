//! A trace that is run again with its dead values kept is still the same trace.

use std::num::NonZeroUsize;

use lasso_engine::base::progress::Progress;
use lasso_engine::verdict::Verdict;
use lasso_promela::{Goal, Question, Reduction, System};

use crate::{ASSERTIONS, claim, seeds, sizing};

#[test]
fn a_rerun_adds_only_values_that_were_cleared() {
    let mut restored = 0;
    for seed in seeds(150) {
        let (text, program) = sizing::small_model(seed, 2_000);
        for goal in [Goal::Safety, Goal::Formula(0), claim(&program)] {
            let question = Question {
                goal,
                checks_end_states: goal == Goal::Safety,
                reduction: Reduction::Full,
                ..ASSERTIONS
            };
            let mut system = System::new(&program, question);
            let task = system.task(NonZeroUsize::MIN);
            let outcome = system.check(&Default::default(), &task, &Progress::default());
            let (Verdict::Violated { trace, .. } | Verdict::Fault { trace, .. }) = outcome.verdict
            else {
                continue;
            };
            for (stored, visit) in trace.states.iter().zip(system.rerun(&trace)) {
                let words = Vec::from_iter(stored.words.iter().zip(&visit.state));
                assert!(
                    words.iter().all(|&(stored, kept)| stored & kept == *stored),
                    "seed {seed}\n{text}"
                );
                assert_eq!(
                    system.processes(&stored.words),
                    system.processes(&visit.state)
                );
                restored += usize::from(words.iter().any(|(stored, kept)| stored != kept));
            }
        }
    }
    assert!(restored > 0);
}
