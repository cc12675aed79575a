//! Processes that share a semaphore: one may starve under weak fairness, but not under strong.

use lasso_mc::{Error, Formula, System, Verdict};

const PROCESSES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Idle,
    Waiting,
    Critical,
}

type State = [Phase; PROCESSES];

fn semaphore(fairness: fn(&str) -> Formula) -> System<'static, State> {
    let mut system = System::new([[Phase::Idle; PROCESSES]], |state: &State, steps| {
        for (process, phase) in state.iter().enumerate() {
            let moved_to = |phase| {
                let mut next = *state;
                next[process] = phase;
                next
            };
            match phase {
                Phase::Idle => steps.push(moved_to(Phase::Waiting)),
                Phase::Waiting if state.contains(&Phase::Critical) => {}
                Phase::Waiting => {
                    steps.push_action(format!("enter{process}"), moved_to(Phase::Critical));
                }
                Phase::Critical => {
                    steps.push_action(format!("leave{process}"), moved_to(Phase::Idle));
                }
            }
        }
    });
    for process in 0..PROCESSES {
        let (enter, leave) = (format!("enter{process}"), format!("leave{process}"));
        system = system
            .assume(fairness(&enter) & Formula::weakly_fair(&leave))
            .actions([enter, leave])
            .proposition(format!("waiting{process}"), move |state| {
                state[process] == Phase::Waiting
            });
    }
    system
}

fn main() -> Result<(), Error> {
    let no_starvation: Formula = "G(waiting0 -> F enter0)".parse()?;
    let systems = [
        ("weak", semaphore(Formula::weakly_fair)),
        ("strong", semaphore(Formula::strongly_fair)),
    ];
    for (fairness, system) in systems {
        match system.check(&no_starvation)? {
            Verdict::Violated(lasso) => println!("Under {fairness} fairness, 0 starves:\n{lasso}"),
            _ => println!("Under {fairness} fairness, {no_starvation} holds."),
        }
    }
    Ok(())
}
