//! Searches or simulates a model, and reports what comes of it.

use std::num::NonZeroUsize;
use std::path::Path;

use lasso_cli::{Exit, explain_plan};
use lasso_diagnostics::Problem;
use lasso_engine::check::{Outcome, Task, Verdict, check};
use lasso_engine::explore::{Counts, Progress};
use lasso_engine::simulate::simulate;
use lasso_tla::{Action, Blame, Coverage, Pass, Reason, Refusal, Waived};

use crate::dump;
use crate::flags::Flags;
use crate::messages::{Code, now};
use crate::report::Reporter;

pub struct Search<'a> {
    pub flags: &'a Flags,
    pub progress: &'a Progress,
    pub reporter: Reporter<'a>,
}

/// What one run through the model's passes found.
struct Round<'a> {
    outcome: Outcome<Reason>,
    /// The names that go with a violated property's index.
    properties: Vec<&'a str>,
    coverage: Vec<(Action, Coverage)>,
}

impl<'a> Search<'a> {
    pub fn run(&self) -> Result<Exit, Box<Refusal>> {
        let Reporter {
            messages,
            loaded,
            model,
            ..
        } = self.reporter;
        messages.tell_tool(Code::ComputingInitial, "Computing initial states...");
        let mut waived = Waived::default();
        let mut exit = Exit::Success;
        let last = loop {
            let round = self.round(&waived);
            let own_exit = self.report(&round, exit == Exit::Success)?;
            exit = if exit == Exit::Success {
                own_exit
            } else {
                exit
            };
            if !self.flags.continues || !waive(&round, &mut waived) {
                break round;
            }
        };
        let counts = last.outcome.counts;
        self.dump(counts)?;
        if exit == Exit::Success {
            loaded.check_afterwards(model, self.flags.simulate)?;
        } else if let Err(refusal) = loaded.check_postconditions() {
            messages.problem(refusal.report);
        }
        if exit == Exit::Success && !self.flags.simulate {
            messages.say(
                Code::Success,
                "Model checking completed. No error has been found.",
            );
        }
        if self.flags.coverage {
            self.reporter.coverage(&last.coverage, counts);
        }
        if self.flags.simulate {
            self.simulation_counts(counts, exit);
        } else {
            messages.counts(counts);
        }
        Ok(exit)
    }

    fn task(&self, pass: &Pass<'_>, waived: &Waived) -> (Task, Vec<&'a str>) {
        let Reporter { loaded, model, .. } = self.reporter;
        let is_checked = |name: &String| pass.is_temporal && !waived.names.contains(name);
        let checked = loaded
            .temporal_properties()
            .iter()
            .filter(|(name, _)| is_checked(name));
        let (names, properties) = checked
            .map(|(name, formula)| (name.as_str(), formula.clone()))
            .unzip();
        let search = &self.flags.search;
        let workers = if model.is_sequential() {
            NonZeroUsize::MIN
        } else {
            search.workers
        };
        let task = Task {
            assumption: loaded.assumption(),
            properties,
            route: search.plan.route,
            workers,
        };
        if search.plan.explain_plan && pass.is_temporal {
            explain_plan(&task, &|atom| model.atom_name(atom));
        }
        (task, names)
    }

    fn round(&self, waived: &Waived) -> Round<'a> {
        let Reporter {
            messages, model, ..
        } = self.reporter;
        let simulation = self.flags.simulation();
        let run = |pass: &Pass<'_>| {
            let (task, properties) = self.task(pass, waived);
            let outcome = messages.watch(self.progress, || match simulation {
                Some(simulation) => simulate(pass, &task, simulation, self.progress),
                None => check(pass, &task, self.progress),
            });
            Round {
                outcome,
                properties,
                coverage: model.take_coverage(),
            }
        };
        let passes = if simulation.is_some() {
            vec![model.whole_pass(waived)]
        } else {
            model.passes(waived)
        };
        let first = run(&passes[0]);
        messages.initial_states(first.outcome.counts);
        let (Verdict::Holds, Some(unreduced)) = (&first.outcome.verdict, passes.get(1)) else {
            return first;
        };
        let Round {
            outcome: Outcome { verdict, counts },
            properties,
            ..
        } = run(unreduced);
        let states = counts.distinct;
        let note = format!(
            "Temporal properties were checked without SYMMETRY, on {states} distinct states."
        );
        messages.say(Code::General, note);
        Round {
            outcome: Outcome {
                verdict,
                ..first.outcome
            },
            properties,
            ..first
        }
    }

    fn report(&self, round: &Round<'_>, is_first: bool) -> Result<Exit, Box<Refusal>> {
        let Reporter {
            messages, model, ..
        } = self.reporter;
        let Outcome { verdict, counts } = &round.outcome;
        let is_temporal = !round.properties.is_empty()
            && !self.flags.simulate
            && matches!(verdict, Verdict::Holds | Verdict::Violated { .. });
        if is_temporal {
            let space = if counts.queued == 0 {
                "complete"
            } else {
                "current"
            };
            let size = format!("{} total distinct states at ({})", counts.distinct, now());
            messages.progress(*counts);
            messages.tell_tool(
                Code::CheckingTemporal,
                format!("Checking temporal properties for the {space} state space with {size}"),
            );
        }
        let exit = self.reporter.verdict(verdict, &round.properties);
        if is_temporal {
            messages.tell_tool(
                Code::CheckedTemporal,
                format!("Finished checking temporal properties at {}", now()),
            );
        }
        if let (true, Verdict::Fault { trace, .. } | Verdict::Violated { trace, .. }) =
            (is_first, verdict)
        {
            let json = model.publish_counterexample(trace);
            self.flags
                .dump_trace
                .iter()
                .try_for_each(|path| self.write(path, &json))?;
        }
        Ok(exit)
    }

    fn dump(&self, counts: Counts) -> Result<(), Box<Refusal>> {
        let Flags { dump, dump_dot, .. } = self.flags;
        if dump.is_none() && dump_dot.is_none() {
            return Ok(());
        }
        let model = self.reporter.model;
        let nodes = model.graph(counts.distinct as usize);
        dump.iter()
            .try_for_each(|path| self.write(path, &dump::states(model, &nodes)))?;
        dump_dot
            .iter()
            .try_for_each(|path| self.write(path, &dump::dot(model, &nodes)))
    }

    fn write(&self, path: &Path, text: &str) -> Result<(), Box<Refusal>> {
        std::fs::write(path, text).map_err(|error| {
            let problem = Problem::new(
                "lasso::io",
                format!("cannot write `{}`: {error}", path.display()),
            );
            Box::new(Refusal {
                blame: Blame::System,
                report: self.reporter.loaded.report(problem),
            })
        })
    }

    fn simulation_counts(
        &self,
        Counts {
            generated,
            distinct: walks,
            ..
        }: Counts,
        exit: Exit,
    ) {
        let mut text = format!("The number of states generated: {generated}\n");
        text += &format!("Simulation using seed {} and aril 0", self.flags.seed());
        if exit == Exit::Success {
            text += &format!("\nNone of {walks} random behaviors failed. Others may.");
        }
        self.reporter.messages.say(Code::SimulationCounts, text);
    }
}

/// Takes what was violated out of the next round. False if that cannot let the search go further.
fn waive(round: &Round<'_>, waived: &mut Waived) -> bool {
    match &round.outcome.verdict {
        Verdict::Violated { property, .. } => {
            waived.names.push(round.properties[*property].to_owned())
        }
        Verdict::Fault { reason, .. } => match reason {
            Reason::Deadlock => waived.deadlock = true,
            Reason::Invariant(name)
            | Reason::InitialProperty(name)
            | Reason::ActionProperty(name) => waived.names.push(name.clone()),
            _ => return false,
        },
        _ => return false,
    }
    true
}
