//! `--simulate`: shows one random run as it happens, as Spin does. It decides no property.

use std::hash::{BuildHasher, RandomState};

use lasso_diagnostics::Sources;
use lasso_promela::{Goal, Program, Simulation, System};
use lasso_report::Exit;
use lasso_report::console::{print_line, print_running};

use crate::fault;
use crate::flags::Flags;
use crate::language::Promela;
use crate::trace::heading;

pub fn simulate(flags: &Flags, program: &Program, sources: &Sources) -> Exit {
    let seed = flags
        .seed
        .unwrap_or_else(|| RandomState::new().hash_one(()));
    print_line(format_args!("Simulating with seed {seed}."));
    let system = System::new(program, flags.question(Goal::Safety));
    let promela = Promela {
        system,
        sources,
        is_full: false,
    };
    let mut simulation = match Simulation::new(&promela.system, seed) {
        Ok(simulation) => simulation,
        Err(reason) => return fault::announce(&reason, sources).0,
    };
    promela.initial_state(&simulation.state);
    for number in (2..).take(flags.depth) {
        match simulation.advance() {
            Ok(Some(events)) => {
                print_running(heading(&format!("State {number}"), &events));
                promela.events(&events);
            }
            Ok(None) => {
                print_line("The run has ended. One run verifies nothing.");
                return Exit::Success;
            }
            Err(reason) => {
                let events = promela.system.events(&simulation.state, None);
                promela.print_ending(&simulation.state, &events, number);
                return fault::announce(&reason, sources).0;
            }
        }
    }
    print_line(format_args!(
        "The run was stopped after {} steps. One run verifies nothing.",
        flags.depth
    ));
    Exit::Success
}
