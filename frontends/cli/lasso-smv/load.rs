//! From the files to a model or a formula, and from there to the exit code.

use std::path::Path;

use lasso_diagnostics::{FileId, Problem, Sources, read_text};
use lasso_driver::Run;
use lasso_engine::base::progress::Phase;
use lasso_report::console::show_report;
use lasso_report::{Exit, SavedTrace, TraceStyle};
use lasso_smv::{Hyper, Plain, load_hyper, load_model};
use lasso_symbolic::Limits;

use crate::flags::Flags;
use crate::hyper::{self, Deciding};
use crate::language::{Shown, Smv};
use crate::plain::{self, Checking};
use crate::replay::{self, Replay};
use crate::verdicts::show_halt;

struct Inputs<'a> {
    flags: &'a Flags,
    sources: &'a Sources,
    saved: Option<SavedTrace>,
    limits: Limits,
}

pub fn load_and_check(flags: &Flags, run: &mut Run<'_>) -> Result<Exit, Exit> {
    let mut sources = Sources::default();
    let models = flags.models().map(|path| read(path, &mut sources));
    let models = models.collect::<Result<Vec<_>, _>>()?;
    let formula = flags
        .formula
        .as_ref()
        .map(|path| read(path, &mut sources))
        .transpose()?;
    let progress = run.start_limits();
    progress.enter(Phase::Symbolic);
    let inputs = Inputs {
        flags,
        sources: &sources,
        saved: flags
            .results
            .replay
            .as_deref()
            .map(SavedTrace::read)
            .transpose()?,
        limits: Limits::new(progress),
    };
    let refuse = |problem: Box<Problem>| {
        show_report(problem.report(&sources));
        Exit::BadModel
    };
    let exit = match formula {
        None => inputs.check_model(load_model(&sources, models[0]).map_err(refuse)?, run)?,
        Some(file) => {
            let hyper = load_hyper(&sources, &models, file).map_err(refuse)?;
            inputs.check_formula(hyper, sources.name(file), run)?
        }
    };
    Ok(if inputs.saved.is_some() {
        exit
    } else {
        run.conclude(exit)
    })
}

fn read(path: &Path, sources: &mut Sources) -> Result<FileId, Exit> {
    let name = path.display().to_string();
    let text = read_text(path).map_err(|error| {
        let problem = Problem::new("lasso::io", format!("cannot read `{name}`: {error}"));
        show_report(problem.report(sources));
        Exit::BadModel
    })?;
    Ok(sources.add(name, text))
}

impl Inputs<'_> {
    fn is_full(&self) -> bool {
        self.flags.results.trace_style() == TraceStyle::Full
    }

    fn check_model(&self, mut plain: Plain, driver: &mut Run<'_>) -> Result<Exit, Exit> {
        driver.results.check_outputs(&[])?;
        let (tableaux, counter) = (plain::add_tableaux(&mut plain), plain.circuit.add_counter());
        let mut checking = Checking {
            driver,
            smv: Smv {
                sources: self.sources,
                circuit: &plain.circuit,
                quotes: &plain.quotes,
                shown: Shown::One(&plain.model),
                is_full: self.is_full(),
            },
            warns: !self.flags.results.no_warnings,
            exit: Exit::Success,
        };
        let checked = match &self.saved {
            None => checking.check(&plain, &tableaux, &self.limits),
            Some(saved) => {
                let replay = Replay {
                    plain: &plain,
                    run: &replay::fitted(&checking.smv, saved)?,
                    title: saved.property.as_deref(),
                    counter: &counter,
                };
                replay.check(&mut checking, &tableaux, &self.limits)
            }
        };
        Ok(checking.exit.or_failure_of(checked.map_err(show_halt)))
    }

    fn check_formula(
        &self,
        mut hyper: Hyper,
        title: &str,
        driver: &mut Run<'_>,
    ) -> Result<Exit, Exit> {
        let systems = hyper::systems(&mut hyper);
        let (outer, _) = hyper::blocks(&hyper.traces);
        let written = outer.iter().filter(|_| self.flags.witness);
        let paths = Vec::from_iter(written.map(hyper::witness_path));
        driver
            .results
            .check_outputs(&Vec::from_iter(paths.iter().map(AsRef::as_ref)))?;
        let smv = Smv {
            sources: self.sources,
            circuit: &hyper.circuit,
            quotes: &hyper.quotes,
            shown: Shown::Traces(outer),
            is_full: self.is_full(),
        };
        let saved = self
            .saved
            .as_ref()
            .map(|it| replay::fitted(&smv, it))
            .transpose()?;
        let mut deciding = Deciding {
            driver,
            smv,
            hyper: &hyper,
            systems: &systems,
            title,
            limits: &self.limits,
            cores: self.flags.search.workers().get(),
            warns: !self.flags.results.no_warnings,
            writes_witnesses: self.flags.witness,
        };
        Ok(deciding.decide(saved.as_ref()).unwrap_or_else(show_halt))
    }
}
