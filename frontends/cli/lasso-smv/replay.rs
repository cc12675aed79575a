//! `--replay`: says whether a saved trace is still a run, and still a counterexample.

use lasso_diagnostics::{Datum, Fields, Problem};
use lasso_report::console::{print_line, show_report};
use lasso_report::{Exit, SavedTrace};
use lasso_smv::{Model, Moment, Plain, Property, Specification};
use lasso_symbolic::{Bit, Limits, Machine, Run, Space, State, System, Work};

use crate::faults;
use crate::language::{Shown, Smv};
use crate::plain::{Checking, Explored, Outcome, space};

const CODE: &str = "lasso::replay";

/// The saved trace as a run of the models that are shown, if it is one.
pub fn fitted(smv: &Smv<'_>, saved: &SavedTrace) -> Result<Run, Exit> {
    let fit = || {
        let states = saved.states.iter().zip(1..).map(|(fields, number)| {
            let mismatch = |reason| format!("state {number} of the trace does not fit: {reason}");
            encoded(smv, fields).map_err(|it| Problem::new(CODE, mismatch(it)))
        });
        let run = Run {
            states: states.collect::<Result<_, _>>()?,
            loop_start: saved.loop_start,
        };
        match smv.shown {
            Shown::One(model) => check_constraints(smv, model, &run)?,
            Shown::Traces(all) => all
                .iter()
                .try_for_each(|it| check_constraints(smv, &it.model, &run))?,
        }
        Ok(run)
    };
    fit().map_err(|problem: Problem| {
        show_report(problem.report(smv.sources));
        Exit::BadConfig
    })
}

fn encoded(smv: &Smv<'_>, fields: &Fields) -> Result<State, String> {
    let mut state = vec![false; smv.circuit.bit_count()];
    let find = |fields: &Fields, name: &str| {
        let field = fields.iter().find(|it| it.0 == name);
        field
            .map(|it| it.1.clone())
            .ok_or(format!("it lacks `{name}`"))
    };
    let mut fill = |model: &Model, fields: &Fields| {
        model.variables.iter().try_for_each(|variable| {
            let (name, value) = (&variable.name, find(fields, &variable.name)?);
            let fits = variable.set(&mut state, &value);
            fits.then_some(())
                .ok_or(format!("{value} is not of the type of `{name}`"))
        })
    };
    match smv.shown {
        Shown::One(model) => fill(model, fields)?,
        Shown::Traces(traces) => {
            for trace in traces {
                let Datum::Record(fields) = find(fields, &trace.name)? else {
                    return Err(format!("`{}` is no record", trace.name));
                };
                fill(&trace.model, &fields)?;
            }
        }
    }
    Ok(state)
}

fn check_constraints(smv: &Smv<'_>, model: &Model, run: &Run) -> Result<(), Problem> {
    let literals = Vec::from_iter(model.constraints.iter().map(|it| it.literal));
    let cone = smv.circuit.cone(&literals);
    for (position, state) in run.states.iter().enumerate() {
        let (number, successor) = (position + 1, run.successor(position));
        let next = successor.map_or(state, |it| &run.states[it]);
        let step = || {
            let to = successor.unwrap_or(0) + 1;
            format!("the step from state {number} to state {to} does not fit the model")
        };
        let values = model.constraints.iter().zip(cone.values(state, next));
        for (constraint, _) in values.filter(|it| !it.1) {
            let message = match constraint.moment {
                Moment::Start if position == 0 => {
                    "state 1 of the trace is not an initial state".to_owned()
                }
                Moment::AnyState => format!("state {number} of the trace is no state of the model"),
                Moment::Step if successor.is_some() => step(),
                _ => continue,
            };
            return Err(Problem::new(CODE, message).at(constraint.span, "this excludes it"));
        }
        let has_thawed = |bit: Bit| smv.circuit.is_frozen(bit) && state[bit] != next[bit];
        if let Some(variable) = model
            .variables
            .iter()
            .find(|it| it.bits.clone().any(has_thawed))
        {
            return Err(
                Problem::new(CODE, step()).help(format!("`{}` never changes", variable.name))
            );
        }
    }
    Ok(())
}

pub fn print_harmless() {
    print_line("Every step of the trace fits the model, but it is no counterexample.");
    print_line("Nothing else was checked.");
}

pub struct Replay<'a> {
    pub plain: &'a Plain,
    pub run: &'a Run,
    /// The specification that it was saved for.
    pub title: Option<&'a str>,
    pub counter: &'a [Bit],
}

impl Replay<'_> {
    pub fn check(
        &self,
        checking: &mut Checking<'_, '_>,
        tableaux: &[System],
        limits: &Limits,
    ) -> Work<()> {
        let (model, space) = (&self.plain.model, space(self.plain, tableaux, limits)?);
        let machine = Machine::new(&space, &model.system)?;
        let visited = self.run.states.iter().map(|it| machine.only(it));
        let visited = space.any(&visited.collect::<Work<Vec<_>>>()?)?;
        let possible = faults::possible(&machine, &model.faults)?;
        if let Some(fault) = faults::first(&machine, &possible, &visited)? {
            checking.exit = faults::report(checking.driver.results, &checking.smv, &fault);
            return Ok(());
        }
        let fair_machine = machine.with(&model.fairness)?;
        for (specification, tableau) in model.specifications.iter().zip(tableaux) {
            if let Some(run) =
                self.violation(specification, &fair_machine.with(tableau)?, &space)?
            {
                checking.driver.results.expect(&specification.title);
                checking.report(specification, Outcome::Violated(run));
            }
        }
        if checking.exit == Exit::Success {
            print_harmless();
        }
        Ok(())
    }

    /// One run cannot show a CTL formula false, so that is checked anew from the first state.
    fn violation(
        &self,
        specification: &Specification,
        product: &Machine<'_>,
        space: &Space<'_>,
    ) -> Work<Option<Run>> {
        let (Plain { circuit, model, .. }, states) = (self.plain, &self.run.states);
        Ok(match &specification.property {
            Property::Invariant(literal) => {
                let bad = states
                    .iter()
                    .position(|it| !circuit.value(*literal, it, it));
                bad.map(|last| Run::finite(states[..=last].to_vec()))
            }
            Property::Ltl(..) => product.completed(self.run, &model.system.bits, self.counter)?,
            Property::Ctl(formula) if self.title == Some(&specification.title) => {
                let explored = Explored::new(space, model)?;
                let ctl = explored.ctl()?;
                let start = ctl
                    .refuting(formula)?
                    .and(&space.like(&states[0], &model.state_bits())?)?;
                (!start.is_false())
                    .then(|| ctl.counterexample(formula, &start))
                    .transpose()?
            }
            _ => None,
        })
    }
}
