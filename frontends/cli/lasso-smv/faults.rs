//! Finds the expressions that fail in a reachable state, such as a `case` with no true guard.

use lasso_report::console::{print_line, show_report};
use lasso_report::{Exit, Results};
use lasso_smv::{Fault, Moment};
use lasso_symbolic::{Bdd, Machine, Run, Work};

use crate::language::Smv;
use crate::verdicts::{Cause, add_run};

/// Those that some state meets, reachable or not, each with those states.
pub fn possible<'f>(machine: &Machine<'_>, faults: &'f [Fault]) -> Work<Vec<(&'f Fault, Bdd)>> {
    let conditions = machine
        .space
        .bdds(&Vec::from_iter(faults.iter().map(|it| it.when)))?;
    let mut possible = Vec::new();
    for (fault, condition) in faults.iter().zip(conditions) {
        let states = match fault.moment {
            Moment::Start => condition.and(machine.init())?,
            Moment::AnyState => condition.and(machine.states())?,
            Moment::Step if !condition.meets(machine.states())? => continue,
            Moment::Step => machine.sources(&condition)?.and(machine.states())?,
        };
        possible.extend((!states.is_false()).then_some((fault, states)));
    }
    Ok(possible)
}

/// One that a shortest path leads to.
pub fn first<'f>(
    machine: &Machine<'_>,
    possible: &[(&'f Fault, Bdd)],
    reachable: &Bdd,
) -> Work<Option<(&'f Fault, Run)>> {
    let faulty = machine.space.any(possible.iter().map(|it| &it.1))?;
    if !faulty.meets(reachable)? {
        return Ok(None);
    }
    let path = machine.path(machine.init(), &faulty, reachable)?;
    let last = machine.only(&path[path.len() - 1])?;
    for (fault, states) in possible {
        if states.meets(&last)? {
            return Ok(Some((fault, Run::finite(path))));
        }
    }
    unreachable!("the path ends in a faulty state")
}

pub fn report(results: &mut Results, smv: &Smv<'_>, (fault, run): &(&Fault, Run)) -> Exit {
    show_report(fault.problem().report(smv.sources));
    let headline = "Evaluating the model failed.";
    print_line(format_args!("Error: {headline}"));
    add_run(results, smv, ["evaluation", headline], run, Cause::Unknown);
    results.leave_undecided("an error stopped the search");
    Exit::StepEvaluation
}
