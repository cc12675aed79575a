//! From the file to a program, and the searches to do of it.

use lasso_diagnostics::{Problem, Sources, read_text};
use lasso_driver::{Run, Setup};
use lasso_engine::base::identity::Identity;
use lasso_promela::Program;
use lasso_report::Exit;
use lasso_report::console::show_report;

use crate::checker::Verifier;
use crate::flags::Flags;
use crate::job::Inputs;
use crate::queries::Query;
use crate::simulate::simulate;

pub fn load_and_check(flags: &Flags, run: &mut Run<'_>) -> Result<Exit, Exit> {
    let mut sources = Sources::default();
    let loaded = load(flags, &mut sources);
    let refuse = |problem: Problem, exit| {
        show_report(problem.report(&sources));
        exit
    };
    let (program, warnings) = loaded.map_err(|problem| refuse(problem, Exit::BadModel))?;
    run.results.check_outputs(&[])?;
    for warning in warnings {
        show_report(warning.report(&sources).into_warning());
    }
    if flags.simulate {
        return Ok(simulate(flags, &program, &sources));
    }
    if flags.termination.terminates {
        return crate::termination::decide(flags, program, &sources, run);
    }
    let queries = flags.queries(&program);
    let queries = queries.map_err(|problem| refuse(problem, Exit::BadConfig))?;
    let setup = setup(flags, &program, &sources, &queries);
    let inputs = Inputs {
        flags,
        program: &program,
        sources: &sources,
    };
    run.check(setup, Verifier::new(inputs, queries))
}

/// Also gives the warnings.
fn load(flags: &Flags, sources: &mut Sources) -> Result<(Program, Vec<Problem>), Problem> {
    let name = flags.model.display().to_string();
    let text = read_text(&flags.model).map_err(|error| {
        let message = format!("cannot read `{name}`: {error}");
        Problem::new("lasso::promela::file", message)
    })?;
    let file = sources.add(name, text);
    lasso_promela::load(sources, file, &flags.input())
}

fn setup(flags: &Flags, program: &Program, sources: &Sources, queries: &[Query]) -> Setup {
    let mut identity = Identity::default();
    for (name, text) in sources.texts() {
        identity.add(format!("the text of `{name}`"), text);
    }
    let settings = (
        queries,
        &flags.fair,
        flags.results.continues,
        flags.checks_everything(),
        (program.counts_claim, program.stores_hidden),
    );
    Setup {
        identity,
        settings: format!("{settings:?}"),
        hunt: flags.strategy.hunt_seed(flags.seed),
        order: flags.strategy.order(),
        ..Setup::default()
    }
}
