//! CTL over fair runs, with a counterexample as far as one run can show it.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::circuit::{Bit, Lit};
use crate::limits::Work;
use crate::machine::Machine;
use crate::space::Bdd;
use crate::system::Run;

pub enum Ctl {
    Atom(Lit),
    Not(Arc<Ctl>),
    And(Arc<Ctl>, Arc<Ctl>),
    ExistsNext(Arc<Ctl>),
    ExistsUntil(Arc<Ctl>, Arc<Ctl>),
    ExistsAlways(Arc<Ctl>),
}

pub struct CtlChecker<'a> {
    model: &'a Machine<'a>,
    /// The model with its fairness, which may have further bits.
    fair_model: &'a Machine<'a>,
    reachable: &'a Bdd,
    /// The bits that tell two states apart. The others are chosen anew by each quantifier.
    visible: &'a [Bit],
    /// The reachable states at which a fair run starts.
    pub fair: Bdd,
    /// The formulas are kept, since their addresses are the keys.
    known: RefCell<FxHashMap<*const Ctl, (Bdd, Arc<Ctl>)>>,
}

impl<'a> CtlChecker<'a> {
    pub fn new(
        [model, fair_model]: [&'a Machine<'a>; 2],
        reachable: &'a Bdd,
        visible: &'a [Bit],
    ) -> Work<Self> {
        Ok(Self {
            fair: fair_model.projected(&fair_model.fair_within(reachable)?, visible)?,
            model,
            fair_model,
            reachable,
            visible,
            known: RefCell::default(),
        })
    }

    /// The initial states with a fair run in which the formula is false.
    pub fn refuting(&self, formula: &Arc<Ctl>) -> Work<Bdd> {
        let start = self.model.init().and(&self.fair)?;
        start.without(&self.states(formula)?)
    }

    /// Right for the reachable states, and arbitrary for the others.
    fn states(&self, formula: &Arc<Ctl>) -> Work<Bdd> {
        if let Some((states, _)) = self.known.borrow().get(&Arc::as_ptr(formula)) {
            return Ok(states.clone());
        }
        let states = match &**formula {
            Ctl::Atom(literal) => self.model.space.bdd(*literal)?,
            Ctl::Not(operand) => self.states(operand)?.negation()?,
            Ctl::And(one, other) => self.states(one)?.and(&self.states(other)?)?,
            Ctl::ExistsNext(goal) => {
                let sources = self.model.predecessors(&self.fair_states(goal)?)?;
                sources.and(self.reachable)?
            }
            Ctl::ExistsUntil(meanwhile, goal) => {
                let (within, goal) = (self.fair_states(meanwhile)?, self.fair_states(goal)?);
                self.model.leading_to(&goal, &within)?
            }
            Ctl::ExistsAlways(kept) => self.fair_model.fair_within(&self.fair_states(kept)?)?,
        };
        let states = self.fair_model.projected(&states, self.visible)?;
        let entry = (states.clone(), formula.clone());
        self.known.borrow_mut().insert(Arc::as_ptr(formula), entry);
        Ok(states)
    }

    fn fair_states(&self, formula: &Arc<Ctl>) -> Work<Bdd> {
        self.states(formula)?.and(&self.fair)?.and(self.reachable)
    }

    /// `start` holds only states in which the formula is false.
    pub fn counterexample(&self, formula: &Arc<Ctl>, start: &Bdd) -> Work<Run> {
        match self.evidence(formula, false, start)? {
            Some(run) => Ok(run),
            None => Ok(Run::finite(vec![self.model.space.pick(start, None)?])),
        }
    }

    /// A run that shows why the formula has this truth in one of the states, if that takes a run.
    fn evidence(&self, formula: &Arc<Ctl>, truth: bool, start: &Bdd) -> Work<Option<Run>> {
        let (model, space) = (self.model, self.model.space);
        let (mut states, goal) = match (&**formula, truth) {
            (Ctl::Not(operand), _) => return self.evidence(operand, !truth, start),
            (Ctl::And(one, other), _) => {
                for operand in [one, other] {
                    let fitting = match truth {
                        true => start.clone(),
                        false => start.without(&self.states(operand)?)?,
                    };
                    if !fitting.is_false()
                        && let Some(run) = self.evidence(operand, truth, &fitting)?
                    {
                        return Ok(Some(run));
                    }
                }
                return Ok(None);
            }
            (Ctl::Atom(_), _) | (_, false) => return Ok(None),
            (Ctl::ExistsAlways(kept), _) => {
                let fair = self.fair_model.fair_within(&self.fair_states(kept)?)?;
                return self.fair_model.lasso(start, &fair, &fair).map(Some);
            }
            (Ctl::ExistsNext(goal), _) => {
                let sets = [start.clone(), model.successors(start)?];
                (model.through(&sets, &self.fair_states(goal)?)?, goal)
            }
            (Ctl::ExistsUntil(meanwhile, goal), _) => {
                let end = self.fair_states(goal)?;
                let within = self.fair_states(meanwhile)?.or(&end)?;
                let onward = model.leading_to(&end, &self.fair_states(meanwhile)?)?;
                (model.path(start, &end, &within.and(&onward)?)?, goal)
            }
        };
        let last = space.like(&states[states.len() - 1], self.visible)?;
        let Some(mut rest) = self.evidence(goal, true, &last.and(self.reachable)?)? else {
            return Ok(Some(Run::finite(states)));
        };
        states.pop();
        let loop_start = rest.loop_start.map(|it| it + states.len());
        states.append(&mut rest.states);
        Ok(Some(Run { states, loop_start }))
    }
}
