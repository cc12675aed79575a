//! Turns assignments and constraints into a system.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use lasso_diagnostics::Span;
use lasso_symbolic::{Bit, Leaf, Lit, Role};

use super::dependencies::Dependencies;
use super::instances::Declared;
use super::{Lowerer, Scope, TYPE};
use crate::error::{Lowered, problem};
use crate::model::{Constraint, Fault, Model, Moment};
use crate::syntax::ast::{Assignment, Expr, Item, Section};
use crate::value::Faults;

/// For each variable, its assignments with their instances.
type Assignments<'a> = IndexMap<usize, Vec<(usize, &'a Assignment)>>;

pub fn listed(faults: Faults, moment: Moment) -> Vec<Fault> {
    let fault = |((span, message), when)| Fault {
        moment,
        when,
        span,
        message,
    };
    faults.0.into_iter().map(fault).collect()
}

impl<'a> Lowerer<'a> {
    pub(super) fn constrain(&mut self, declared: &Declared<'a>) -> Lowered<Model> {
        let variables = declared.variables.clone();
        let mut model = Model {
            variables: self.variables[variables.clone()].to_vec(),
            scheduler: declared.scheduler.map(|it| it - variables.start),
            ..Model::default()
        };
        model.system.bits = model
            .variables
            .iter()
            .flat_map(|it| it.bits.clone())
            .collect();
        let assignments = self.assignments(declared)?;
        self.freeze_constants(&assignments);
        model.system.invar = variables.map(|it| self.is_typed(it)).collect();
        let mut dependencies = [(); 2].map(|()| Dependencies::default());
        for (&variable, own) in &assignments {
            self.assign(variable, own, &mut model, &mut dependencies)?;
        }
        if let Some(span) = dependencies.iter().find_map(Dependencies::cycle) {
            return Err(problem(
                TYPE,
                "this assignment depends on itself",
                span,
                "here",
            ));
        }
        for &(instance, item) in &declared.items {
            let (scope, mut faults) = (Scope::of(instance), Faults::default());
            match item {
                Item::Constraint(Section::Justice, goal) => {
                    let literal = self.in_one_state(goal, scope, &mut faults)?;
                    model.fairness.justice.push(literal);
                }
                Item::Compassion(premise, response) => {
                    let premise = self.in_one_state(premise, scope, &mut faults)?;
                    let response = self.in_one_state(response, scope, &mut faults)?;
                    model
                        .fairness
                        .add_compassion(&mut self.circuit, premise, response);
                }
                Item::Constraint(section, body) => {
                    let literal = self.truth(body, scope, &mut faults)?;
                    let faults = std::mem::take(&mut faults);
                    self.add_constraint(&mut model, (*section, body.span), literal, faults)?;
                }
                _ => {}
            }
            model.faults.extend(listed(faults, Moment::AnyState));
        }
        self.mark_controls(&model);
        Ok(model)
    }

    fn assignments(&mut self, declared: &Declared<'a>) -> Lowered<Assignments<'a>> {
        let mut all = Assignments::new();
        for &(instance, item) in &declared.items {
            let Item::Assignment(assignment) = item else {
                continue;
            };
            let (target, section) = (&assignment.target, assignment.section);
            let refusal = |message| problem(TYPE, message, target.span, "assigned here");
            let variable = self.variable_at(target, Scope::of(instance))?;
            let variable = variable.ok_or_else(|| refusal("only a variable can be assigned"))?;
            if self.variables[variable].is_input {
                return Err(refusal("an input cannot be assigned"));
            }
            let mut bits = self.variables[variable].bits.clone();
            if section != Section::Init && bits.any(|bit| self.circuit.is_frozen(bit)) {
                return Err(refusal("a frozen variable has only an `init`"));
            }
            let process = |instance: usize| self.instances[instance].process;
            let clashes =
                |&&(other, earlier): &&(usize, &Assignment)| match (section, earlier.section) {
                    (Section::Trans, Section::Trans) => process(other) == process(instance),
                    (Section::Trans, Section::Init) | (Section::Init, Section::Trans) => false,
                    _ => true,
                };
            let own = all.entry(variable).or_default();
            if let Some((_, earlier)) = own.iter().find(clashes) {
                let problem = refusal("this variable is assigned twice");
                return Err(problem.at(earlier.target.span, "and here").into());
            }
            own.push((instance, assignment));
        }
        Ok(all)
    }

    /// A variable with `next(x) := x` needs no bits for its next value.
    fn freeze_constants(&mut self, assignments: &Assignments<'a>) {
        for (&variable, own) in assignments {
            let mut steps = own
                .iter()
                .filter(|it| it.1.section == Section::Trans)
                .peekable();
            let keeps = |&(instance, assignment): &(usize, &'a Assignment)| {
                let (value, depth) = (&assignment.value, self.depth);
                let named = value
                    .is_place()
                    .then(|| self.variable_at(value, Scope::of(instance)));
                self.depth = depth;
                matches!(named, Some(Ok(Some(named))) if named == variable)
            };
            if steps.peek().is_some() && steps.all(keeps) {
                let bits = self.variables[variable].bits.clone();
                bits.for_each(|bit| self.circuit.freeze(bit));
            }
        }
    }

    /// The dependencies are those in the first state, and those in a later one.
    fn assign(
        &mut self,
        variable: usize,
        assignments: &[(usize, &'a Assignment)],
        model: &mut Model,
        dependencies: &mut [Dependencies; 2],
    ) -> Lowered<()> {
        let (mut writers, mut last_step) = (Lit::FALSE, None);
        for &(instance, assignment) in assignments {
            let Assignment { section, span, .. } = *assignment;
            let is_next = section == Section::Trans;
            let value = self.value(&assignment.value, Scope::of(instance))?;
            let (target, allowed) = (self.read(variable, is_next), self.type_of(variable));
            self.check_alike(&target, &value, span)?;
            target.link(&value, &mut self.circuit);
            let needed = self.circuit.support(&value.literals()).into_iter();
            let needed = needed.filter(|it| it.is_next == is_next);
            let needed = BTreeSet::from_iter(needed.map(|it| self.owner_of(it.bit)));
            for (at, applies) in [!is_next, section != Section::Init].into_iter().enumerate() {
                dependencies[at].add(variable, needed.iter().copied().filter(|_| applies), span);
            }

            let runs = if is_next {
                self.runs(instance)
            } else {
                Lit::TRUE
            };
            let (circuit, mut own) = (&mut self.circuit, value.faults.clone());
            let parts = [!own.any(circuit), !value.is_subset(&allowed, circuit)];
            let is_outside = circuit.all(parts);
            own.add(
                circuit,
                span,
                "the value is outside the variable's type",
                is_outside,
            );
            let mut faults = Faults::default();
            faults.include(circuit, &own, runs);
            let is_assigned = target.is_subset(&value, circuit);
            let literal = circuit.implies(runs, is_assigned);
            if is_next {
                (writers, last_step) = (circuit.or(writers, runs), Some(span));
            }
            self.add_constraint(model, (section, span), literal, faults)?;
        }
        let Some(span) = last_step.filter(|_| writers != Lit::TRUE) else {
            return Ok(());
        };
        let stays =
            (self.read(variable, true)).is_subset(&self.read(variable, false), &mut self.circuit);
        let literal = self.circuit.or(writers, stays);
        self.add_constraint(model, (Section::Trans, span), literal, Faults::default())
    }

    fn owner_of(&self, bit: Bit) -> usize {
        self.variables.partition_point(|it| it.bits.end <= bit)
    }

    fn add_constraint(
        &mut self,
        model: &mut Model,
        (section, span): (Section, Span),
        literal: Lit,
        faults: Faults,
    ) -> Lowered<()> {
        let fails = faults.any(&mut self.circuit);
        let literal = self.circuit.or(fails, literal);
        let (moment, constraints) = match section {
            Section::Init => (Moment::Start, &mut model.system.init),
            Section::Trans => (Moment::Step, &mut model.system.trans),
            _ => (Moment::AnyState, &mut model.system.invar),
        };
        constraints.push(literal);
        let support = self.circuit.support(&[literal, fails]);
        if moment != Moment::Step {
            refuse_next(&support, span)?;
        }
        let mut others = support
            .into_iter()
            .filter(|it| it.is_next || moment != Moment::Step);
        self.refuse_inputs(&mut others, span)?;
        model.constraints.push(Constraint {
            moment,
            literal,
            span,
        });
        model.faults.extend(listed(faults, moment));
        Ok(())
    }

    pub(super) fn refuse_inputs(
        &self,
        leaves: &mut dyn Iterator<Item = Leaf>,
        span: Span,
    ) -> Lowered<()> {
        let mut variables = leaves.map(|it| &self.variables[self.owner_of(it.bit)]);
        variables.find(|it| it.is_input).map_or(Ok(()), |input| {
            let message = format!(
                "the input `{}` belongs to a step, not to a state",
                input.name
            );
            Err(problem(TYPE, message, span, "it is used here"))
        })
    }

    /// It may depend on the inputs for the next step.
    pub(super) fn in_one_state(
        &mut self,
        body: &'a Expr,
        scope: Scope,
        faults: &mut Faults,
    ) -> Lowered<Lit> {
        let mut own = Faults::default();
        let literals = [
            self.truth(body, scope, &mut own)?,
            own.any(&mut self.circuit),
        ];
        refuse_next(&self.circuit.support(&literals), body.span)?;
        faults.include(&mut self.circuit, &own, Lit::TRUE);
        Ok(literals[0])
    }

    /// Finds the variables that much of a step depends on, and that are chosen freely or are only
    /// compared with constants.
    fn mark_controls(&mut self, model: &Model) {
        let (mut readers, mut bound) = (vec![0; self.variables.len()], BTreeSet::new());
        let steps = Vec::from_iter(model.system.trans.iter().filter(|&&it| it != Lit::TRUE));
        for &&step in &steps {
            let support = self.circuit.support(&[step]).into_iter();
            let support =
                BTreeSet::from_iter(support.map(|it| (self.owner_of(it.bit), it.is_next)));
            for &(variable, is_next) in &support {
                readers[variable] += usize::from(!is_next);
                bound.extend((is_next && support.len() > 1).then_some(variable));
            }
        }
        let linked = BTreeSet::from_iter(self.circuit.linked());
        for (variable, &count) in readers.iter().enumerate() {
            let bit = self.variables[variable].bits.start;
            let is_widely_read = count >= 2 && 3 * count >= steps.len();
            let selects = !bound.contains(&variable) || !linked.contains(&bit);
            if is_widely_read && selects && !self.circuit.is_frozen(bit) {
                self.circuit.set_role(bit, Role::Control);
            }
        }
    }
}

fn refuse_next(support: &[Leaf], span: Span) -> Lowered<()> {
    let help = "only `TRANS` and `next(x) :=` may use it; in LTL, write `X`";
    match support.iter().any(|it| it.is_next) {
        true => Err(problem(
            TYPE,
            "`next` is not supported here",
            span,
            "it is used here",
        )
        .help(help)
        .into()),
        false => Ok(()),
    }
}
