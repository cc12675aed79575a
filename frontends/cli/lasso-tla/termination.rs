//! `--terminates`: reads the specification with its integer constants left open, and has the model
//! checker confirm an infinite run.

use std::num::NonZeroUsize;

use lasso_diagnostics::Problem;
use lasso_driver::{Confirmation, Constants, Run, TERMINATION};
use lasso_engine::check::{Resources, check_with};
use lasso_engine::liveness::Route;
use lasso_engine::verdict::Task;
use lasso_report::console::show_report;
use lasso_report::{Exit, Subject};
use lasso_tla::{Loaded, Options, Parametric, Waived};

use crate::algorithm::Algorithms;
use crate::flags::Flags;
use crate::language::Tla;
use crate::messages::Messages;

/// `options` are those that `loaded` was loaded with.
pub fn decide(
    flags: &Flags,
    messages: &Messages,
    loaded: &Loaded,
    mut options: Options,
    run: &mut Run<'_>,
) -> Result<Exit, Exit> {
    let spec = parametric(flags, messages, loaded)?;
    run.results.check_outputs(&flags.outputs())?;
    let fixed = flags
        .constants
        .iter()
        .filter_map(|it| Some(it.split_once('=')?.0.trim()));
    let is_algorithm = !loaded.algorithms.outlines.is_empty();
    let extracted = lasso_extract::from_tla(&spec, &Vec::from_iter(fixed), is_algorithm);
    let (extraction, formula) = extracted.map_err(|problem| {
        let exit = if problem.code == "lasso::limit" {
            Exit::Limit
        } else {
            Exit::BadModel
        };
        show_report(problem.report(&spec.sources));
        exit
    })?;
    options.properties = vec![formula];
    let confirm = |constants: &Constants, run: &mut Run<'_>| {
        options.constants.extend(
            constants
                .iter()
                .map(|(name, value)| format!("{name}={value}")),
        );
        match lasso_tla::load(options) {
            Ok(loaded) => search(flags, messages, &loaded, run),
            Err(_) => Ok(Confirmation::Failed),
        }
    };
    flags
        .termination
        .decide(&extraction, &flags.results.certificates, run, confirm)
}

fn parametric(flags: &Flags, messages: &Messages, loaded: &Loaded) -> Result<Parametric, Exit> {
    let refuse = |problem, exit| {
        messages.problem(loaded.report(problem));
        exit
    };
    if !flags.results.no_warnings {
        loaded.warnings().for_each(show_report);
    }
    if loaded.algorithms.have_other_translation {
        let problem = Problem::new(
            "lasso::pluscal",
            "an algorithm and its stored translation differ",
        );
        let help = "choose one with `--pluscal`, or run `--translate`";
        return Err(refuse(problem.help(help), Exit::BadModel));
    }
    // Assumptions that nothing meets would make any specification terminate.
    let model = loaded
        .check_assumptions(false)
        .and_then(|()| loaded.model());
    let model = model
        .map_err(|refusal| messages.refuse(*refusal))?
        .ok_or_else(|| {
            let message = "the configuration names no behavior whose termination could be proved";
            refuse(Problem::new("lasso::tla::config", message), Exit::BadConfig)
        })?;
    let modules = flags.modules()?;
    model.parametric_behaviours(modules).map_err(|report| {
        show_report(*report);
        Exit::BadModel
    })
}

/// For a violation of the last property, under the specification's fairness, and for nothing else.
fn search(
    flags: &Flags,
    messages: &Messages,
    loaded: &Loaded,
    run: &mut Run<'_>,
) -> Result<Confirmation, Exit> {
    let model = loaded.check_assumptions(true).and_then(|()| loaded.model());
    let (Ok(Some(model)), Some((name, property))) = (&model, loaded.temporal_properties().last())
    else {
        return Ok(Confirmation::Failed);
    };
    let explainer = model.explainer();
    let others = explainer.property_names().iter().filter(|it| *it != name);
    let waived = Waived {
        names: others.cloned().collect(),
        deadlock: true,
    };
    let task = Task {
        assumption: loaded.assumption(),
        properties: vec![property.clone()],
        route: Route::default(),
        workers: NonZeroUsize::MIN,
        state_limit: Some(Confirmation::MAX_STATES),
    };
    let (pass, progress) = (model.whole_pass(&waived), run.start_limits());
    let outcome = run.watch(|| check_with(&Resources::default(), &pass, &task, &progress));
    let subject = Subject {
        language: &Tla {
            loaded,
            model,
            algorithms: Algorithms::new(&loaded.algorithms.outlines, loaded.sources(), &explainer),
            explainer,
            messages,
            style: flags.trace_style(),
        },
        task: &task,
        names: &[TERMINATION.to_owned()],
    };
    Confirmation::of(outcome.verdict, subject, run)
}
