//! `--terminates`: reads the model with its constants left open, and has the model checker confirm
//! an infinite run.

use std::num::NonZeroUsize;

use lasso_diagnostics::Sources;
use lasso_driver::{Confirmation, Constants, Run, TERMINATION};
use lasso_engine::check::Resources;
use lasso_promela::{Goal, Program, Question};
use lasso_report::console::show_report;
use lasso_report::{Exit, Subject};

use crate::fairness;
use crate::flags::Flags;
use crate::job::Inputs;

pub fn decide(
    flags: &Flags,
    mut program: Program,
    sources: &Sources,
    run: &mut Run<'_>,
) -> Result<Exit, Exit> {
    let extraction = lasso_extract::from_promela(&program, sources).map_err(|problem| {
        show_report(problem.report(sources));
        Exit::Limit
    })?;
    let confirm = |constants: &Constants, run: &mut Run<'_>| {
        lasso_extract::fix_constants(&mut program, constants);
        // With no progress label, every endless run is one without progress.
        program
            .locations
            .iter_mut()
            .for_each(|it| it.marks.progress = false);
        let program = &program;
        search(
            Inputs {
                flags,
                program,
                sources,
            },
            run,
        )
    };
    flags
        .termination
        .decide(&extraction, &flags.results.certificates, run, confirm)
}

fn search(inputs: Inputs<'_>, run: &mut Run<'_>) -> Result<Confirmation, Exit> {
    let mut promela = inputs.compile(Question {
        checks_assertions: false,
        ..inputs.flags.question(Goal::NonProgress)
    });
    let (mut task, progress) = (promela.system.task(NonZeroUsize::MIN), run.start_limits());
    task.assumption = fairness::assumption(&inputs.flags.fair, &promela.system.actors());
    task.state_limit = Some(Confirmation::MAX_STATES);
    let outcome = run.watch(|| {
        promela
            .system
            .check(&Resources::default(), &task, &progress)
    });
    let subject = Subject {
        language: &promela,
        task: &task,
        names: &[TERMINATION.to_owned()],
    };
    Confirmation::of(outcome.verdict, subject, run)
}
