//! Checks a model's own specifications.

use lasso_diagnostics::Problem;
use lasso_driver::Run as Driver;
use lasso_engine::base::progress::Counts;
use lasso_engine::ltl::holds_on;
use lasso_report::console::print_line;
use lasso_report::{Exit, Finding};
use lasso_smv::{Model, Plain, Property, Specification};
use lasso_symbolic::{
    Bdd, Bit, CtlChecker, Delay, Halt, Limits, Machine, Run, Space, System, Tableau, Work,
    longest_delay, order_of_bits, shortest_delay,
};

use crate::faults;
use crate::language::Smv;
use crate::verdicts::{Cause, add_violation, warn};

pub enum Outcome {
    Holds,
    Violated(Run),
    Delay(Delay),
}

/// For each specification, the system whose fair runs beside the model's violate it, if it is LTL.
pub fn add_tableaux(plain: &mut Plain) -> Vec<System> {
    let tableau = |specification: &Specification| {
        let Property::Ltl(formula, monitors) = &specification.property else {
            return System::default();
        };
        let mut tableau = Tableau::default();
        tableau.require(&mut plain.circuit, formula, false);
        System::product([monitors, &tableau.system])
    };
    plain.model.specifications.iter().map(tableau).collect()
}

pub fn space<'a>(plain: &'a Plain, tableaux: &[System], limits: &Limits) -> Work<Space<'a>> {
    let whole = System::product([&plain.model.fair_system()].into_iter().chain(tableaux));
    Space::new(
        &plain.circuit,
        &order_of_bits(&plain.circuit, &whole.constraints()),
        limits,
    )
}

/// A model whose reachable states are known.
pub struct Explored<'a> {
    model: &'a Model,
    machine: Machine<'a>,
    fair_machine: Machine<'a>,
    reachable: Bdd,
    depth: u32,
    state_bits: Vec<Bit>,
}

impl<'a> Explored<'a> {
    pub fn new(space: &'a Space<'a>, model: &'a Model) -> Work<Self> {
        let mut machine = Machine::new(space, &model.system)?;
        let (reachable, depth) = machine.explore(&model.state_bits())?;
        machine.confine_to(&reachable);
        Ok(Self {
            fair_machine: machine.with(&model.fairness)?,
            state_bits: model.state_bits(),
            model,
            machine,
            reachable,
            depth,
        })
    }

    pub fn ctl(&self) -> Work<CtlChecker<'_>> {
        let machines = [&self.machine, &self.fair_machine];
        CtlChecker::new(machines, &self.reachable, &self.state_bits)
    }

    fn check(
        &self,
        property: &Property,
        tableau: &System,
        ctl: Option<&CtlChecker<'_>>,
    ) -> Work<Outcome> {
        let (machine, space) = (&self.machine, self.machine.space);
        let run = match (property, ctl) {
            (Property::Invariant(literal), _) => {
                let bad = self.reachable.without(&space.bdd(*literal)?)?;
                let path =
                    (!bad.is_false()).then(|| machine.path(machine.init(), &bad, &self.reachable));
                path.transpose()?.map(Run::finite)
            }
            (Property::Ltl(..), _) => {
                let product = self.fair_machine.with(tableau)?;
                product.fair_run(product.init())?
            }
            (Property::Ctl(formula), Some(ctl)) => {
                let start = ctl.refuting(formula)?;
                (!start.is_false())
                    .then(|| ctl.counterexample(formula, &start))
                    .transpose()?
            }
            (
                &Property::Delay {
                    is_longest,
                    from,
                    to,
                },
                Some(ctl),
            ) => {
                let delay = if is_longest {
                    longest_delay
                } else {
                    shortest_delay
                };
                let within = ctl.fair.and(&self.reachable)?;
                return delay(machine, &space.bdd(from)?, &space.bdd(to)?, &within)
                    .map(Outcome::Delay);
            }
            _ => unreachable!("there is a checker for all but invariants"),
        };
        run.map_or(Ok(Outcome::Holds), |run| self.confirmed(property, run))
    }

    /// Evaluates the model and the property on the run, without BDDs.
    fn confirmed(&self, property: &Property, run: Run) -> Work<Outcome> {
        let (circuit, last) = (
            self.machine.space.circuit,
            &run.states[run.states.len() - 1],
        );
        let is_counterexample = match (property, run.loop_start) {
            (Property::Invariant(literal), _) => !circuit.value(*literal, last, last),
            (Property::Ltl(formula, monitors), Some(start)) => {
                System::product([&self.model.fairness, monitors]).accepts(circuit, &run)
                    && !holds_on(formula, &run.letters(circuit), start)
            }
            _ => matches!(property, Property::Ctl(_)),
        };
        match is_counterexample && self.model.system.accepts(circuit, &run) {
            true => Ok(Outcome::Violated(run)),
            false => Err(Halt::Internal(
                "a counterexample did not survive its replay",
            )),
        }
    }

    /// Why a pass may mean little. With `true`, it means nothing.
    fn weakness(&self, ctl: Option<&CtlChecker<'_>>) -> Work<Option<(&'static str, bool)>> {
        let machine = &self.machine;
        if machine.init().is_false() {
            return Ok(Some(("the model has no initial state", true)));
        }
        let Some(ctl) = ctl else {
            return Ok(None);
        };
        if !machine.init().meets(&ctl.fair)? {
            return Ok(Some((
                "the model has no fair run, so all of LTL and CTL holds",
                true,
            )));
        }
        let going_on = machine.projected(
            &machine
                .predecessors(&self.reachable)?
                .and(&self.reachable)?,
            &self.state_bits,
        )?;
        let message = "some reachable state has no successor, and LTL and CTL do not see it";
        Ok((!self.reachable.without(&going_on)?.is_false()).then_some((message, false)))
    }
}

pub fn cause_of(specification: &Specification) -> Cause<'_> {
    match &specification.property {
        Property::Invariant(_) => Cause::LastState(specification.span),
        Property::Ltl(formula, _) => Cause::Formula(formula),
        _ => Cause::Unknown,
    }
}

pub struct Checking<'a, 'r> {
    pub driver: &'a mut Driver<'r>,
    pub smv: Smv<'a>,
    pub warns: bool,
    /// That of the first failure.
    pub exit: Exit,
}

impl Checking<'_, '_> {
    pub fn check(&mut self, plain: &Plain, tableaux: &[System], limits: &Limits) -> Work<()> {
        let specifications = &plain.model.specifications;
        let is_claim = |it: &&Specification| !matches!(it.property, Property::Delay { .. });
        for specification in specifications.iter().filter(is_claim) {
            self.driver.results.expect(&specification.title);
        }
        let space = space(plain, tableaux, limits)?;
        let explored = self.driver.watch(|| Explored::new(&space, &plain.model))?;
        let Explored {
            machine, reachable, ..
        } = &explored;
        let possible = self
            .driver
            .watch(|| faults::possible(machine, &plain.model.faults))?;
        if let Some(fault) = self
            .driver
            .watch(|| faults::first(machine, &possible, reachable))?
        {
            self.exit = faults::report(self.driver.results, &self.smv, &fault);
            return Ok(());
        }
        let is_temporal = |it: &Specification| !matches!(it.property, Property::Invariant(_));
        let needs_runs = specifications.iter().any(is_temporal);
        let ctl = self
            .driver
            .watch(|| needs_runs.then(|| explored.ctl()))
            .transpose()?;
        for (specification, tableau) in specifications.iter().zip(tableaux) {
            let check = || explored.check(&specification.property, tableau, ctl.as_ref());
            let outcome = self.driver.watch(check)?;
            self.report(specification, outcome);
        }
        if self.warns {
            self.warn(specifications, explored.weakness(ctl.as_ref())?);
        }
        self.print_counts(&explored)
    }

    pub fn report(&mut self, specification: &Specification, outcome: Outcome) {
        let (title, results) = (&specification.title, &mut *self.driver.results);
        match outcome {
            Outcome::Holds => results.decide(title, Finding::Holds),
            Outcome::Violated(run) => {
                add_violation(results, &self.smv, title, &run, cause_of(specification));
                self.exit = self.exit.or(Exit::Property);
            }
            Outcome::Delay(Delay::Steps(steps)) => print_line(format_args!("{title} is {steps}.")),
            Outcome::Delay(Delay::Infinite) => print_line(format_args!("{title} is infinite.")),
            Outcome::Delay(Delay::Undefined) => print_line(format_args!("{title} is undefined.")),
        }
    }

    fn warn(&mut self, specifications: &[Specification], weakness: Option<(&str, bool)>) {
        let unspecified = specifications
            .is_empty()
            .then_some(("the model has no specification", false));
        for (message, is_vacuous) in weakness.into_iter().chain(unspecified) {
            warn(
                Problem::new("lasso::vacuous::smv", message),
                self.smv.sources,
            );
            let affected = specifications.iter().filter(|_| is_vacuous);
            affected.for_each(|it| self.driver.results.qualify(&it.title));
        }
    }

    /// An image finds each state once, so as many are generated as are distinct.
    fn print_counts(&mut self, explored: &Explored<'_>) -> Work<()> {
        let count = explored
            .machine
            .count(&explored.reachable, &explored.state_bits)?;
        let (distinct, depth) = (count.parse().unwrap_or(u64::MAX), explored.depth);
        print_line(format_args!(
            "{count} states generated, {count} distinct states found, 0 states left on queue.\n\
             The depth of the complete state graph search is {depth}."
        ));
        let counts = Counts {
            generated: distinct,
            distinct,
            depth,
            ..Counts::default()
        };
        self.driver.results.count("all", counts);
        Ok(())
    }
}
