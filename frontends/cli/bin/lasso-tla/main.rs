//! `lasso-tla`: checks a TLA+ specification.

mod flags;
mod report;

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Arc;

use lasso_cli::{Exit, explain_plan, parse_flags, print_line, run_main, watch};
use lasso_engine::check::{Outcome, Task, Verdict, check};
use lasso_engine::explore::{Counts, Progress};
use lasso_tla::{Loaded, Model, Options, Reason, Refusal};

use crate::flags::Flags;

fn main() -> ExitCode {
    run_main(|| match parse_flags::<Flags>(std::env::args_os()) {
        Ok(flags) => run(&flags).unwrap_or_else(report::refusal),
        Err(exit) => exit,
    })
}

fn run(flags: &Flags) -> Result<Exit, Box<Refusal>> {
    if flags.parse_only {
        lasso_tla::parse_only(&flags.specification())?;
        print_line("No syntax error has been found.");
        return Ok(Exit::Success);
    }
    let progress = Arc::new(Progress::default());
    let loaded = lasso_tla::load(Options {
        specification: flags.specification(),
        config: flags.config(),
        libraries: flags.library.clone(),
        check_deadlock: !flags.no_deadlock,
        is_caching: !flags.no_cache,
        seed: flags.seed as u64,
        printer: Box::new(|line| print_line(line)),
        progress: progress.clone(),
    })?;
    let model = watch(&progress, || {
        loaded.check_assumptions().and_then(|()| loaded.model())
    })?;
    let Some(model) = model else {
        loaded.check_postconditions()?;
        return Ok(report::success(Counts::default()));
    };
    let Outcome { verdict, counts } = search(flags, &loaded, &model, &progress);
    if let Verdict::Holds = verdict {
        loaded.check_afterwards(&model)?;
    }
    Ok(report::verdict(verdict, counts, &loaded, &model))
}

/// Runs the model's passes until one finds something.
fn search(flags: &Flags, loaded: &Loaded, model: &Model, progress: &Progress) -> Outcome<Reason> {
    let mut outcome = Outcome {
        verdict: Verdict::Holds,
        counts: Counts::default(),
    };
    for (index, pass) in model.passes().into_iter().enumerate() {
        let properties = loaded
            .temporal_properties()
            .iter()
            .filter(|_| pass.is_temporal);
        let task = Task {
            assumption: loaded.assumption(),
            properties: properties.map(|(_, formula)| formula.clone()).collect(),
            route: flags.search.plan.route,
            workers: if model.is_sequential() {
                NonZeroUsize::MIN
            } else {
                flags.search.workers
            },
        };
        if flags.search.plan.explain_plan && pass.is_temporal {
            explain_plan(&task, &|atom| model.atom_name(atom));
        }
        let Outcome { verdict, counts } = watch(progress, || check(&pass, &task, progress));
        if index == 0 {
            outcome.counts = counts;
        } else {
            report::second_search(counts);
        }
        if !matches!(verdict, Verdict::Holds) {
            return Outcome { verdict, ..outcome };
        }
    }
    outcome
}
