//! `--prove`: looks for a counterexample on the configuration's constants, and then for a proof.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use lasso_diagnostics::Sources;
use lasso_driver::{Run, show_lean_failure};
use lasso_lean::{Failure, Lean};
use lasso_proof::{Export, Goal, Prover, Status, export};
use lasso_report::console::{print_line, show_report};
use lasso_report::{Exit, Finding};
use lasso_tla::{Loaded, Model};

use crate::flags::Flags;
use crate::induction::Induction;
use crate::messages::Messages;

const TRUSTED: &str = "  Trusted: Lasso's parser and its export, with the typed reading of TLA+; \
                       the definitions of the prelude; Lean's kernel.";

pub struct Proving<'a, 'r> {
    pub flags: &'a Flags,
    pub messages: &'a Messages,
    pub loaded: &'a Loaded,
    pub run: &'a mut Run<'r>,
    pub invariant: &'a str,
    pub folder: &'a Path,
}

impl Proving<'_, '_> {
    pub fn prove(self, model: Option<&Model>) -> Result<Exit, Exit> {
        let mut induction = Induction {
            flags: self.flags,
            messages: self.messages,
            loaded: self.loaded,
            run: self.run,
            invariant: self.invariant,
        };
        let model = induction.subject(model)?;
        induction.look_for_counterexample(model)?;
        let modules = self.flags.modules()?;
        let spec = model
            .parametric(modules, self.invariant)
            .map_err(|report| {
                show_report(*report);
                Exit::BadModel
            })?;
        let export = export(&spec).map_err(|problem| {
            let exit = if problem.code == "lasso::limit" {
                Exit::Limit
            } else {
                Exit::BadModel
            };
            show_report(problem.report(&spec.sources));
            exit
        })?;
        for warning in export
            .warnings
            .iter()
            .filter(|_| !self.flags.results.no_warnings)
        {
            show_report(warning.clone().report(&spec.sources).into_warning());
        }
        export
            .proved
            .iter()
            .for_each(|name| self.run.results.expect(name));
        let progress = self.run.start_limits();
        let must_stop = || progress.budget().cause_to_stop().is_some();
        let unresolved = self.close_goals(&export, &spec.sources, &must_stop);
        let unresolved = unresolved.map_err(|it| show_lean_failure(&it, progress.budget()))?;
        Ok(self.conclude(&export, unresolved))
    }

    /// Gives the number of goals that stay open. If it is 0, the theorem has been checked.
    fn close_goals(
        &self,
        export: &Export,
        sources: &Sources,
        must_stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<usize, Failure> {
        Prover::write(self.folder, export)?;
        let (lean, goals) = (Lean::find()?, &export.goals);
        let prover = Prover::new(
            &lean,
            self.folder,
            export,
            self.flags.proof.tactic_timeout,
            must_stop,
        )?;
        let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
        let mut unresolved = 0;
        std::thread::scope(|scope| {
            for _ in 0..self.flags.search.workers().get().min(goals.len()) {
                let (sender, prover, next) = (sender.clone(), &prover, &next);
                scope.spawn(move || {
                    let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    let mut indices = indices.take_while(|&index| index < goals.len());
                    indices.try_for_each(|index| sender.send((index, prover.prove(&goals[index]))))
                });
            }
            drop(sender);
            // The goals are shown in their own order, whichever is finished first.
            let (mut statuses, mut shown) = (vec![None; goals.len()], 0);
            for (index, status) in receiver {
                statuses[index] = Some(status?);
                while let Some(Some(status)) = statuses.get(shown) {
                    unresolved += usize::from(matches!(status, Status::Unresolved(..)));
                    self.print_goal(&goals[shown], status, export, sources);
                    shown += 1;
                }
            }
            Ok::<(), Failure>(())
        })?;
        if unresolved == 0 {
            prover.check_theorem()?;
        }
        Ok(unresolved)
    }

    fn print_goal(&self, goal: &Goal, status: &Status, export: &Export, sources: &Sources) {
        let width = export
            .goals
            .iter()
            .map(|it| it.name.len())
            .max()
            .unwrap_or(0);
        let (verdict, manner) = match status {
            Status::Automatic => ("Certified", ""),
            Status::ByHand => ("Certified", "  by hand"),
            Status::Unresolved(..) => ("Unresolved", ""),
        };
        let places = goal.action.iter().chain([&goal.conjunct]);
        let places = Vec::from_iter(places.map(|&span| sources.position(span))).join("  ");
        print_line(format_args!(
            "  {verdict:10}  {:width$}  {places}{manner}",
            goal.name
        ));
        if let Status::Unresolved(file, complaint) = status {
            print_line(format_args!(
                "{:14}Prove it in {}",
                "",
                self.folder.join(file).display()
            ));
            for line in complaint.iter().flat_map(|text| text.lines()).take(20) {
                print_line(format_args!("{:16}{line}", ""));
            }
        }
    }

    fn conclude(self, export: &Export, unresolved: usize) -> Exit {
        let results = &mut *self.run.results;
        if unresolved > 0 {
            let count = export.goals.len();
            results.leave_undecided(&format!("{unresolved} of {count} goals are unresolved"));
            results.print_verdicts();
            return Exit::Limit;
        }
        export
            .proved
            .iter()
            .for_each(|name| results.decide(name, Finding::Holds));
        results.print_verdicts();
        let scope = match &export.constants[..] {
            [] => "Of every behavior".to_owned(),
            all => format!(
                "For all constants that meet the assumptions: {}",
                all.join(", ")
            ),
        };
        results.add_certified(&format!(
            "Certified: {}\n  {scope}.\n{TRUSTED}",
            export.proved.join(", ")
        ));
        results.certified().iter().for_each(print_line);
        results.deny_warnings(Exit::Success)
    }
}
