//! Decides a HyperLTL formula, and explains the answer.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use lasso_diagnostics::Problem;
use lasso_driver::Run as Driver;
use lasso_engine::ltl::Formula;
use lasso_report::console::{print_line, show_report, write_file};
use lasso_report::{Exit, Finding};
use lasso_smv::{Hyper, Model, Property, Quantified};
use lasso_symbolic::hyper::{Closest, Inclusion, Method, Refutation, decide};
use lasso_symbolic::{Limits, Machine, Run, Space, System, Tableau, Work, order_of_bits};

use crate::language::{LOOP_START, Shown, Smv};
use crate::replay::print_harmless;
use crate::verdicts::{Cause, add_run, add_violation, warn};
use crate::{faults, side_by_side};

const MAX_NAMED: usize = 6;

/// The traces of the first block of quantifiers, and the others.
pub fn blocks(traces: &[Quantified]) -> (&[Quantified], &[Quantified]) {
    let is_outer = |it: &&Quantified| it.is_universal == traces[0].is_universal;
    traces.split_at(traces.iter().take_while(is_outer).count())
}

pub fn witness_path(trace: &Quantified) -> PathBuf {
    format!("{}.witness", trace.name).into()
}

/// Each trace's system. As in HyperLasso, a model's `LTLSPEC`s are assumptions.
pub fn systems(hyper: &mut Hyper) -> Vec<System> {
    let system = |trace: &Quantified| {
        let (mut parts, mut tableau) = (vec![trace.model.fair_system()], Tableau::default());
        for specification in &trace.model.specifications {
            if let Property::Ltl(formula, monitors) = &specification.property {
                tableau.require(&mut hyper.circuit, formula, true);
                parts.push(monitors.clone());
            }
        }
        System::product(parts.iter().chain([&tableau.system]))
    };
    hyper.traces.iter().map(system).collect()
}

pub struct Deciding<'a, 'r> {
    pub driver: &'a mut Driver<'r>,
    /// It shows the outer traces.
    pub smv: Smv<'a>,
    pub hyper: &'a Hyper,
    pub systems: &'a [System],
    pub title: &'a str,
    pub limits: &'a Limits,
    pub cores: usize,
    pub warns: bool,
    pub writes_witnesses: bool,
}

fn names(traces: &[Quantified]) -> String {
    Vec::from_iter(traces.iter().map(|it| it.name.as_str())).join(", ")
}

impl Deciding<'_, '_> {
    fn is_universal(&self) -> bool {
        self.hyper.traces[0].is_universal
    }

    /// With a saved run, only that is tried.
    pub fn decide(&mut self, saved: Option<&Run>) -> Work<Exit> {
        self.driver.results.expect(self.title);
        let has_runs = match self.check_models()? {
            Ok(has_runs) => has_runs,
            Err(exit) => return Ok(exit),
        };
        let (outer, inner) = self.systems.split_at(blocks(&self.hyper.traces).0.len());
        // `exists … forall …` is false if `forall … exists …` of the negation is true.
        let body = match (
            has_runs[outer.len()..].contains(&false),
            self.is_universal(),
        ) {
            (true, _) => Formula::constant(false),
            (false, true) => self.hyper.body.clone(),
            (false, false) => Formula::negation(self.hyper.body.clone()),
        };
        let inclusion = Arc::new(Inclusion::new(
            self.hyper.circuit.clone(),
            [outer, inner],
            &body,
        ));
        let refutation = match saved {
            Some(run) => {
                let outer = blocks(&self.hyper.traces).0.iter();
                let bits = Vec::from_iter(outer.flat_map(|it| it.model.system.bits.clone()));
                inclusion.replay(run, &bits, self.limits)?
            }
            None => {
                let (method, refutation) = self
                    .driver
                    .watch(|| decide(&inclusion, self.cores, self.limits))?;
                if refutation.is_none() {
                    return Ok(self.report_proof(method, has_runs.contains(&false)));
                }
                refutation
            }
        };
        let Some(refutation) = refutation else {
            print_harmless();
            return Ok(Exit::Success);
        };
        Ok(self.report_run(&refutation))
    }

    /// Says whether each has a fair run, unless an expression fails.
    fn check_models(&mut self) -> Work<Result<Vec<bool>, Exit>> {
        let Hyper {
            circuit, traces, ..
        } = self.hyper;
        let whole = System::product(self.systems);
        let space = Space::new(
            circuit,
            &order_of_bits(circuit, &whole.constraints()),
            self.limits,
        )?;
        let mut has_runs = Vec::new();
        for (trace, system) in traces.iter().zip(self.systems) {
            if let Some(exit) = self.check_faults(&space, &trace.model)? {
                return Ok(Err(exit));
            }
            let has_run = self
                .driver
                .watch(|| Machine::new(&space, system)?.has_fair_run())?;
            has_runs.push(has_run);
            self.warn_of(trace, has_run);
        }
        let states = space.all(&space.bdds(&whole.invar)?)?;
        for fault in &self.hyper.faults {
            if space.bdd(fault.when)?.meets(&states)? {
                show_report(fault.problem().report(self.smv.sources));
                return Ok(Err(Exit::PropertyEvaluation));
            }
        }
        Ok(Ok(has_runs))
    }

    fn check_faults(&mut self, space: &Space<'_>, model: &Model) -> Work<Option<Exit>> {
        let fault = self.driver.watch(|| {
            let machine = Machine::new(space, &model.system)?;
            match faults::possible(&machine, &model.faults)? {
                possible if possible.is_empty() => Ok(None),
                possible => faults::first(&machine, &possible, &machine.reachable()?),
            }
        })?;
        let shown = Shown::One(model);
        Ok(fault.map(|it| faults::report(self.driver.results, &Smv { shown, ..self.smv }, &it)))
    }

    fn warn_of(&self, trace: &Quantified, has_run: bool) {
        let name = &trace.name;
        if self.warns && !has_run {
            let message = format!("the model of `{name}` has no fair run");
            warn(
                Problem::new("lasso::vacuous::smv", message),
                self.smv.sources,
            );
        }
        for specification in &trace.model.specifications {
            let role = match specification.property {
                Property::Ltl(..) => "assumed",
                _ => "not checked",
            };
            print_line(format_args!("{} is {role} of {name}.", specification.title));
        }
    }

    fn report_proof(&mut self, method: Method, is_vacuous: bool) -> Exit {
        let (outer, inner) = blocks(&self.hyper.traces);
        let how = match method {
            Method::EachSideAlone if inner.is_empty() => "a search of the product of the traces",
            Method::EachSideAlone => "searching each block of traces alone",
            Method::Game => "a game in which the inner traces answer each step of the outer ones",
            Method::Determinisation => "following all runs of the inner traces at once",
            Method::Candidates(_) => {
                "a SAT solver, which ruled out every value of the outer traces"
            }
        };
        let (title, results) = (self.title, &mut *self.driver.results);
        if !self.hyper.traces[0].is_universal {
            let outer = names(outer);
            print_line(format_args!(
                "Error: {title} is violated: no choice of {outer} will do."
            ));
            print_line(format_args!("That was proved by {how}."));
            results.decide(title, Finding::Violated);
            return Exit::Property;
        }
        print_line(format_args!("{title} was proved by {how}."));
        results.decide(title, Finding::Holds);
        if is_vacuous && self.warns {
            results.qualify(title);
        }
        Exit::Success
    }

    fn report_run(&mut self, Refutation { run, closest }: &Refutation) -> Exit {
        let ((outer, inner), title) = (blocks(&self.hyper.traces), self.title);
        let exit = if self.is_universal() {
            let cause = match inner {
                [] => Cause::Formula(&self.hyper.body),
                _ => Cause::Unknown,
            };
            add_violation(self.driver.results, &self.smv, title, run, cause);
            Exit::Property
        } else {
            let headline = format!("{title} holds, with this witness.");
            print_line(&headline);
            add_run(
                self.driver.results,
                &self.smv,
                [title, &headline],
                run,
                Cause::Unknown,
            );
            self.driver.results.decide(title, Finding::Holds);
            Exit::Success
        };
        if let Some((position, variables)) = side_by_side::parting(outer, &run.states) {
            let more = if variables.len() > MAX_NAMED {
                ", and more"
            } else {
                ""
            };
            let variables = variables[..variables.len().min(MAX_NAMED)].join(", ");
            let (outer, number) = (names(outer), position + 1);
            print_line(format_args!(
                "{outer} first differ in state {number}: {variables}{more}."
            ));
        }
        if !inner.is_empty() {
            self.explain_inner(closest.as_ref().filter(|_| self.is_universal()), run);
        }
        let mut written = outer.iter().filter(|_| self.writes_witnesses);
        exit.or_failure_of(written.try_for_each(|trace| {
            write_file(&witness_path(trace), |output| {
                write_witness(&trace.model, run, output)
            })
        }))
    }

    fn explain_inner(&self, closest: Option<&Closest>, run: &Run) {
        let inner = names(blocks(&self.hyper.traces).1);
        let truth = if self.is_universal() { "true" } else { "false" };
        print_line(format_args!(
            "An exact check of this lasso found no choice of {inner} that makes the body {truth}."
        ));
        match closest {
            None => {}
            Some(Closest::Unfair) => print_line(format_args!(
                "{inner} can keep up for ever, but not do all that must happen eventually."
            )),
            Some(Closest::Stuck(states)) => {
                let last = states.last();
                let positions = std::iter::successors(Some(0), |&it| run.successor(it));
                let number = positions.take(states.len() + 1).last().unwrap_or(0) + 1;
                let round = if number <= states.len() {
                    ", in a later round of the loop"
                } else {
                    ""
                };
                print_line(format_args!("{inner} cannot match state {number}{round}."));
                if let Some(last) = last {
                    print_line("The attempt that gets furthest has this just before:");
                    let lines = side_by_side::lines(&self.hyper.traces, None, last);
                    lines.into_iter().for_each(print_line);
                }
            }
        }
        print_line("");
    }
}

fn write_witness(model: &Model, run: &Run, output: &mut dyn Write) -> io::Result<()> {
    for (position, state) in run.states.iter().enumerate() {
        if run.loop_start == Some(position) {
            writeln!(output, "  {LOOP_START}")?;
        }
        write_state(model, position, state, output)?;
    }
    let repeated = &run.states[run.loop_start.unwrap_or(0)];
    write_state(model, run.states.len(), repeated, output)
}

fn write_state(
    model: &Model,
    position: usize,
    state: &[bool],
    output: &mut dyn Write,
) -> io::Result<()> {
    writeln!(output, "  -> State: 1.{} <-", position + 1)?;
    let mut fields = model.fields(state).into_iter();
    fields.try_for_each(|(name, value)| writeln!(output, "    {name} = {value}"))
}
