//! The searches of a specification, and what follows the last: dumps, postconditions and figures.

use std::cell::LazyCell;
use std::path::Path;

use lasso_driver::{Checker, Finished, Job, Searcher};
use lasso_engine::base::progress::Counts;
use lasso_engine::model::listing::Node;
use lasso_engine::verdict::Verdict;
use lasso_report::console::write_file;
use lasso_report::{Exit, Language, Results, SavedTrace, state_graph};
use lasso_tla::Waived;

use crate::coverage;
use crate::fault::DEADLOCK;
use crate::flags::Flags;
use crate::job::{Search, properties};
use crate::language::Tla;
use crate::messages::Code;
use crate::observe::Observation;
use crate::trace::{BULLET, bullet};

pub struct Specification<'a> {
    pub flags: &'a Flags,
    pub tla: &'a Tla<'a>,
    pub observation: Option<&'a Observation<'a>>,
}

impl<'a> Checker for Specification<'a> {
    type Job = Search<'a>;

    fn properties(&self) -> Vec<String> {
        let own = properties(self.tla).map(str::to_owned);
        own.chain(self.observation.map(Observation::title))
            .collect()
    }

    /// With `--continue`, each violation is followed by a search that leaves its property out.
    fn next_job(
        &mut self,
        previous: Option<&Finished<Search<'a>>>,
        searcher: &Searcher<'_>,
    ) -> Option<Search<'a>> {
        let waived = match previous {
            None => Waived::default(),
            Some(_) if !self.flags.results.continues => return None,
            Some(previous) => also_waiving(previous.job.waived, previous.violated.as_ref()?),
        };
        self.tla.model.restart();
        Some(Search::new(self.flags, self.tla, waived, searcher))
    }

    fn replay_job(&mut self, _: &SavedTrace, searcher: &Searcher<'_>) -> Search<'a> {
        let job = Search::for_replay(self.flags, self.tla, searcher);
        searcher.explain_plan(job.subject());
        job
    }

    fn finish(
        &self,
        last: &Finished<Search<'a>>,
        exit: Exit,
        results: &mut Results,
    ) -> Result<Exit, Exit> {
        // Postconditions and `_POSSIBLE` are about a whole search.
        if self.flags.strategy.hunt {
            return Ok(exit);
        }
        let (tla, counts) = (self.tla, last.outcome.counts);
        let written = last
            .job
            .lost_output
            .map_or_else(|| self.dump(counts, results), Err);
        let exit = exit.or_failure_of(written);
        if exit == Exit::Success {
            let checked = tla.loaded.check_afterwards(tla.model, counts);
            checked.map_err(|refusal| tla.messages.refuse(*refusal))?;
        } else if let Err(refusal) = tla.loaded.check_postconditions(counts) {
            tla.messages.problem(refusal.report);
        }
        let observation = self.observation.filter(|_| last.outcome.is_exhaustive);
        Ok(exit.or_failure_of(observation.map_or(Ok(()), |it| it.check(tla, results))))
    }

    fn summarise(&self, last: &Finished<Search<'a>>, exit: Exit, results: &mut Results) {
        let counts = last.outcome.counts;
        if self.flags.coverage {
            coverage::print(
                self.tla,
                &last.job.coverage,
                last.job.unreached.get(),
                counts,
            );
        }
        if self.flags.simulate {
            self.print_simulation_counts(counts, exit);
            let (behaviors, states) = (counts.distinct, counts.generated);
            results.note(&format!(
                "{behaviors} random behaviors were tried, with {states} states."
            ));
        } else if !self.flags.strategy.hunt {
            self.tla.messages.counts(counts);
            results.count("all", counts);
        }
        if last.violated.is_some() {
            results.leave_undecided("the search stopped early; --continue goes on");
        } else if let Verdict::Fault { .. } = last.outcome.verdict {
            results.leave_undecided("an error stopped the search");
        }
    }
}

fn also_waiving(waived: &Waived, property: &str) -> Waived {
    let (mut names, mut deadlock) = (waived.names.clone(), waived.deadlock);
    match property {
        DEADLOCK => deadlock = true,
        name => names.push(name.to_owned()),
    }
    Waived { names, deadlock }
}

impl Specification<'_> {
    fn dump(&self, counts: Counts, results: &Results) -> Result<(), Exit> {
        let tla = self.tla;
        // Listing the states is a search of its own, so it is done at most once.
        let nodes = LazyCell::new(|| tla.model.graph(counts.distinct as usize));
        if let Some(path) = &self.flags.dump {
            self.write_states(path, &nodes)?;
        }
        results.write_graph(|| state_graph(tla, &nodes, |state| tla.variables(state), BULLET))
    }

    fn write_states(&self, path: &Path, nodes: &[Node]) -> Result<(), Exit> {
        write_file(path, |output| {
            for (node, number) in nodes.iter().zip(1..) {
                writeln!(output, "State {number}:")?;
                let fields = self.tla.variables(&node.words);
                for (name, value) in &fields {
                    writeln!(output, "{}{name} = {value}", bullet(&fields))?;
                }
                writeln!(output)?;
            }
            Ok(())
        })
    }

    fn print_simulation_counts(&self, counts: Counts, exit: Exit) {
        let mut text = format!("The number of states generated: {}\n", counts.generated);
        text += &format!("Simulation using seed {} and aril 0", self.flags.seed());
        if exit == Exit::Success {
            let tried = counts.distinct;
            text += &format!("\nNone of {tried} random behaviors failed. Others may.");
        }
        self.tla.messages.say(Code::SimulationCounts, text);
    }
}
