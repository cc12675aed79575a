//! From LTL to constraints, with one bit for each temporal operator.
//!
//! After Clarke, Grumberg and Hamaguchi, "Another look at LTL model checking". The usual forms of
//! a conjunct, such as `G p` and `G F p`, need no bit.

use lasso_engine::ltl::{Formula, Operator};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Bit, Circuit, Lit};
use crate::system::System;

/// A formula, or with `false` its negation.
pub(crate) type Signed = (Formula, bool);

/// The operands if it is a conjunction, or with `is_conjunction` false a disjunction, at any depth.
pub(crate) fn operands(whole: Signed, is_conjunction: bool) -> Vec<Signed> {
    let (mut pending, mut found) = (vec![whole], Vec::new());
    let mut seen = FxHashSet::default();
    while let Some((formula, sign)) = pending.pop() {
        if !seen.insert((formula.identity(), sign)) {
            continue;
        }
        let parts = formula.operands().iter().rev().cloned();
        match (formula.operator(), sign == is_conjunction) {
            (Operator::Not, _) => pending.extend(parts.map(|it| (it, !sign))),
            (Operator::And, true) | (Operator::Or, false) => {
                pending.extend(parts.map(|it| (it, sign)));
            }
            (Operator::Implies, false) => pending.extend(parts.zip([sign, !sign])),
            _ => found.push((formula, sign)),
        }
    }
    found
}

/// The operand, if the formula is `G` of it, or with `is_always` false `F` of it.
fn operand_of((formula, sign): &Signed, is_always: bool) -> Option<Signed> {
    let operand = formula.operands().first()?.clone();
    match (formula.operator(), *sign == is_always) {
        (Operator::Not, _) => operand_of(&(operand, !sign), is_always),
        (Operator::Always, true) | (Operator::Eventually, false) => Some((operand, *sign)),
        _ => None,
    }
}

pub(crate) fn bits_of(circuit: &Circuit, formula: &Formula) -> Vec<Bit> {
    let literals = (formula.subformulas().into_iter()).filter_map(|it| match it.operator() {
        Operator::Atom(atom) => Some(circuit.literal_of(atom)),
        _ => None,
    });
    let support = circuit.support(&Vec::from_iter(literals));
    support.iter().map(|leaf| leaf.bit).collect()
}

#[derive(Default)]
pub struct Tableau {
    pub system: System,
    /// Whether a literal is true whenever its formula is, and not only the other way round.
    is_exact: bool,
    /// The formulas are kept, since their addresses are the keys.
    known: FxHashMap<(usize, bool), (Lit, Formula)>,
    /// Bits of another system. A step may depend on their next values only, unless they are frozen.
    foreign: FxHashSet<Bit>,
}

impl Tableau {
    /// Every run of a model has exactly one fair run of such a tableau beside it.
    pub fn exact() -> Self {
        Self {
            is_exact: true,
            ..Self::default()
        }
    }

    pub(crate) fn reading(foreign: FxHashSet<Bit>) -> Self {
        Self {
            foreign,
            ..Self::default()
        }
    }

    /// Only the runs on which the formula has this truth remain fair.
    pub fn require(&mut self, circuit: &mut Circuit, formula: &Formula, truth: bool) {
        for conjunct in operands((formula.clone(), truth), true) {
            if let Some(operand) = operand_of(&conjunct, true) {
                self.require_always(circuit, operand);
            } else {
                let literal = self.literal(circuit, &conjunct.0, conjunct.1);
                self.system.init.push(literal);
            }
        }
    }

    fn require_always(&mut self, circuit: &mut Circuit, operand: Signed) {
        for conjunct in operands(operand, true) {
            if let Some(operand) = operand_of(&conjunct, true) {
                self.require_always(circuit, operand);
            } else if let Some((goal, sign)) = operand_of(&conjunct, false) {
                let literal = self.literal(circuit, &goal, sign);
                self.system.justice.push(literal);
            } else if let Some(step) = self.as_step(circuit, &conjunct.0) {
                self.system.trans.push(step.signed(conjunct.1));
            } else {
                let literal = self.literal(circuit, &conjunct.0, conjunct.1);
                self.system.invar.push(literal);
            }
        }
    }

    /// For a formula with `X`, but none inside another, and with no other temporal operator.
    fn as_step(&self, circuit: &mut Circuit, formula: &Formula) -> Option<Lit> {
        let subformulas = formula.subformulas();
        let is_next = |it: &&Formula| it.operator() == Operator::Next;
        let is_simple = |it: &&Formula| match it.operator() {
            Operator::Next => it.operands()[0].subformulas().iter().all(is_boolean),
            _ => is_boolean(it),
        };
        if !subformulas.iter().any(is_next) || !subformulas.iter().all(is_simple) {
            return None;
        }
        let step = step_literal(circuit, formula, &mut FxHashMap::default());
        let mut current = circuit
            .support(&[step])
            .into_iter()
            .filter(|it| !it.is_next);
        let is_allowed = |bit| circuit.is_frozen(bit) || !self.foreign.contains(&bit);
        current.all(|it| is_allowed(it.bit)).then_some(step)
    }

    /// On a fair run, it is true only where the formula has this truth.
    pub fn literal(&mut self, circuit: &mut Circuit, formula: &Formula, truth: bool) -> Lit {
        if self.is_exact && !truth {
            return !self.literal(circuit, formula, true);
        }
        if let Some(&(literal, _)) = self.known.get(&(formula.identity(), truth)) {
            return literal;
        }
        let literal = self.encode(circuit, formula, truth);
        self.define(formula, truth, literal);
        literal
    }

    /// From now on the literal stands for the formula having this truth.
    pub(crate) fn define(&mut self, formula: &Formula, truth: bool, literal: Lit) {
        let key = (formula.identity(), truth);
        self.known.insert(key, (literal, formula.clone()));
    }

    fn encode(&mut self, circuit: &mut Circuit, formula: &Formula, truth: bool) -> Lit {
        let operator = formula.operator();
        let mut each = |truth_of: &dyn Fn(usize) -> bool| {
            let operands = formula.operands().iter().enumerate();
            Vec::from_iter(operands.map(|(at, it)| self.literal(circuit, it, truth_of(at))))
        };
        let parts = match operator {
            Operator::Not => each(&|_| !truth),
            Operator::Implies => each(&|at| truth == (at == 1)),
            Operator::Iff => [each(&|at| truth || at == 0), each(&|at| !truth && at == 1)].concat(),
            _ => each(&|_| truth),
        };
        match (operator, truth) {
            (Operator::Constant(value), _) => Lit::constant(value == truth),
            (Operator::Atom(atom), _) => circuit.literal_of(atom).signed(truth),
            (Operator::Not, _) => parts[0],
            (Operator::And, true) | (Operator::Or | Operator::Implies, false) => circuit.all(parts),
            (Operator::And, false) | (Operator::Or | Operator::Implies, true) => circuit.any(parts),
            (Operator::Iff, _) => {
                let cases = [&parts[..2], &parts[2..]].map(|it| circuit.and(it[0], it[1]));
                circuit.any(cases)
            }
            (Operator::Next, _) => {
                let [promise, _] = self.system.add_monitor(circuit);
                self.promise(circuit, promise, parts[0]);
                promise
            }
            (Operator::Eventually, true) | (Operator::Always, false) => {
                self.until(circuit, Lit::TRUE, parts[0])
            }
            (Operator::Always, true) | (Operator::Eventually, false) => {
                self.release(circuit, Lit::FALSE, parts[0])
            }
            (Operator::Until, true) | (Operator::Release, false) => {
                self.until(circuit, parts[0], parts[1])
            }
            (Operator::Release, true) | (Operator::Until, false) => {
                self.release(circuit, parts[0], parts[1])
            }
            _ => unreachable!("no front end gives a circuit the operator {operator:?}"),
        }
    }

    fn promise(&mut self, circuit: &mut Circuit, promise: Lit, promised: Lit) {
        let next = circuit.shifted(promised);
        self.system.trans.push(match self.is_exact {
            true => circuit.iff(promise, next),
            false => circuit.implies(promise, next),
        });
    }

    fn until(&mut self, circuit: &mut Circuit, meanwhile: Lit, goal: Lit) -> Lit {
        let [promise, _] = self.system.add_monitor(circuit);
        let waits = circuit.and(meanwhile, promise);
        let literal = circuit.or(goal, waits);
        self.promise(circuit, promise, literal);
        self.system.justice.push(circuit.or(!waits, goal));
        literal
    }

    fn release(&mut self, circuit: &mut Circuit, end: Lit, kept: Lit) -> Lit {
        if self.is_exact {
            return !self.until(circuit, !end, !kept);
        }
        let [promise, _] = self.system.add_monitor(circuit);
        let goes_on = circuit.or(end, promise);
        let literal = circuit.and(kept, goes_on);
        self.promise(circuit, promise, literal);
        literal
    }
}

pub(crate) fn is_boolean(formula: &&Formula) -> bool {
    use Operator::*;
    matches!(
        formula.operator(),
        Constant(_) | Atom(_) | Not | And | Or | Implies | Iff
    )
}

fn step_literal(
    circuit: &mut Circuit,
    formula: &Formula,
    known: &mut FxHashMap<usize, Lit>,
) -> Lit {
    if let Some(&literal) = known.get(&formula.identity()) {
        return literal;
    }
    let operands = formula.operands().iter();
    let parts = Vec::from_iter(operands.map(|it| step_literal(circuit, it, known)));
    let literal = match formula.operator() {
        Operator::Constant(value) => Lit::constant(value),
        Operator::Atom(atom) => circuit.literal_of(atom),
        Operator::Not => !parts[0],
        Operator::And => circuit.all(parts),
        Operator::Or => circuit.any(parts),
        Operator::Implies => circuit.implies(parts[0], parts[1]),
        Operator::Iff => circuit.iff(parts[0], parts[1]),
        _ => circuit.shifted(parts[0]),
    };
    known.insert(formula.identity(), literal);
    literal
}
