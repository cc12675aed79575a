//! Translates a temporal formula to LTL. Its largest state-level parts become atoms.

use indexmap::IndexSet;
use lasso_diagnostics::Problem;
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::Atom;
use rustc_hash::FxHashMap;

use super::conjuncts::{Conjunct, MAX_INSTANCES, conjuncts, constant, subscripted};
use crate::code::{Closure, Level, Op, SharedClosure};
use crate::eval::{Eval, Evaluation, Failure};
use crate::resolve::bare_action;

/// Ends a temporal recursion that branches without end.
const MAX_NODES: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Proposition {
    State(SharedClosure),
    /// `<<A>>_v`
    Taken(SharedClosure),
    /// The negation of `[A]_v`. Like `<<A>>_v`, it is false of a stuttering step.
    Breached(SharedClosure),
}

/// The two atoms of a `WF` or an `SF`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fairness {
    /// `ENABLED <<A>>_v`
    pub condition: SharedClosure,
    pub enabled: Atom,
    pub taken: Atom,
}

#[derive(Clone, Default)]
pub struct Atoms {
    /// In the order of their numbers.
    pub propositions: IndexSet<Proposition>,
    pub fairness: IndexSet<Fairness>,
    /// Each `CASE` without `OTHER`. It is an error if in some state none of its guards holds.
    pub cases: IndexSet<SharedClosure>,
    /// By identity, which stays unique since the formula is kept.
    origins: FxHashMap<usize, (Formula, SharedClosure)>,
}

impl Atoms {
    /// The text that a formula was translated from.
    pub fn origin(&self, formula: &Formula) -> Option<SharedClosure> {
        Some(self.origins.get(&formula.identity())?.1)
    }
}

pub struct LtlBuilder<'e, 'a> {
    ev: &'e mut Evaluation<'a>,
    atoms: &'e mut Atoms,
    nodes: usize,
}

impl<'e, 'a> LtlBuilder<'e, 'a> {
    pub fn new(ev: &'e mut Evaluation<'a>, atoms: &'e mut Atoms) -> Self {
        Self {
            ev,
            atoms,
            nodes: 0,
        }
    }

    pub fn formula(&mut self, formula: Closure<'a>) -> Eval<Formula> {
        let Self { ev, atoms, nodes } = self;
        *nodes += 1;
        let result = if *nodes > MAX_NODES {
            let message = format!("this formula expands to more than {MAX_NODES} parts");
            Err(Failure::limit(
                message,
                "check that its recursion ends, or use smaller constants",
            ))
        } else {
            ev.nested(|ev| {
                let mut inner = LtlBuilder {
                    ev,
                    atoms,
                    nodes: *nodes,
                };
                let result = inner.translate(formula);
                *nodes = inner.nodes;
                result
            })
        };
        let translation = result.map_err(|failure| failure.at(formula.code.span))?;
        // A call is known by its name, and anything else that only passes a formula on is not.
        if matches!(formula.code.op, Op::Call { .. }) || atoms.origin(&translation).is_none() {
            let origin = (translation.clone(), ev.share(formula));
            atoms.origins.insert(translation.identity(), origin);
        }
        Ok(translation)
    }

    fn atom(&mut self, proposition: Proposition) -> Atom {
        Atom(self.atoms.propositions.insert_full(proposition).0 as u32)
    }

    fn translate(&mut self, formula: Closure<'a>) -> Eval<Formula> {
        if let Some(truth) = constant(self.ev, formula) {
            return Ok(Formula::constant(truth));
        }
        let code = formula.code;
        match formula.level() {
            // Seeing through these lets all uses of `P` and `~P` share an atom.
            Level::State if matches!(code.op, Op::Not | Op::Call { .. }) => {}
            Level::Constant | Level::State => {
                let shared = self.ev.share(formula);
                return Ok(Formula::atom(self.atom(Proposition::State(shared))));
            }
            Level::Action => return Err(Failure::of(bare_action(code.span))),
            Level::Temporal => {}
        }
        Ok(match code.op {
            Op::Not => Formula::negation(self.formula(formula.arg(0))?),
            Op::And => Formula::and(self.until_decided(formula.args(), false)?),
            Op::Or => Formula::or(self.until_decided(formula.args(), true)?),
            Op::ForAll | Op::Exists => self.quantified(formula)?,
            Op::Implies if constant(self.ev, formula.arg(0)) == Some(false) => {
                Formula::constant(true)
            }
            Op::Implies => {
                Formula::implies(self.formula(formula.arg(0))?, self.formula(formula.arg(1))?)
            }
            Op::Equivalent => {
                Formula::iff(self.formula(formula.arg(0))?, self.formula(formula.arg(1))?)
            }
            Op::If | Op::Case => self.cases(formula, 0)?,
            Op::Always if formula.arg(0).level() == Level::Action => {
                Formula::always(self.square(formula.arg(0))?)
            }
            Op::Always => Formula::always(self.formula(formula.arg(0))?),
            Op::Eventually if formula.arg(0).level() == Level::Action => {
                let angle = subscripted(self.ev, formula.arg(0), |op| matches!(op, Op::Angle))?;
                Formula::eventually(Formula::atom(self.atom(Proposition::Taken(angle))))
            }
            Op::Eventually => Formula::eventually(self.formula(formula.arg(0))?),
            Op::LeadsTo => {
                let (cause, effect) =
                    (self.formula(formula.arg(0))?, self.formula(formula.arg(1))?);
                Formula::always(Formula::implies(cause, Formula::eventually(effect)))
            }
            Op::WhilePlus => self.while_plus(formula)?,
            Op::Fair { is_strong } => self.fairness(formula.arg(0), is_strong),
            Op::Hiding => return Err(unsupported("checking `\\EE` or `\\AA`", formula)),
            _ => match self.ev.unfold(code, formula.env) {
                Some(body) => self.formula(body)?,
                None => return Err(unsupported("this operator on a temporal formula", formula)),
            },
        })
    }

    fn square(&mut self, action: Closure<'a>) -> Eval<Formula> {
        let square = subscripted(self.ev, action, |op| matches!(op, Op::Square))?;
        Ok(Formula::negation(Formula::atom(
            self.atom(Proposition::Breached(square)),
        )))
    }

    /// Stops after a constant that decides the whole, since it may be guarding what follows.
    fn until_decided(
        &mut self,
        parts: impl Iterator<Item = Closure<'a>>,
        decisive: bool,
    ) -> Eval<Vec<Formula>> {
        let mut formulas = Vec::new();
        for part in parts {
            formulas.push(self.formula(part)?);
            if formulas.last() == Some(&Formula::constant(decisive)) {
                break;
            }
        }
        Ok(formulas)
    }

    fn quantified(&mut self, formula: Closure<'a>) -> Eval<Formula> {
        if formula.arg(0).level() > Level::Constant {
            let what = "a temporal quantifier over a set that depends on the state";
            return Err(unsupported(what, formula.arg(0)));
        }
        let instances = self.ev.instantiate(formula, MAX_INSTANCES)?.into_iter();
        Ok(match formula.code.op {
            Op::ForAll => Formula::and(self.until_decided(instances, false)?),
            _ => Formula::or(self.until_decided(instances, true)?),
        })
    }

    /// An `IF` or a `CASE` from the guard at `index` on.
    fn cases(&mut self, formula: Closure<'a>, index: usize) -> Eval<Formula> {
        match formula.code.args.len() - index {
            0 => return self.no_arm(formula),
            1 => return self.formula(formula.arg(index)),
            _ => {}
        }
        Ok(match constant(self.ev, formula.arg(index)) {
            Some(true) => self.formula(formula.arg(index + 1))?,
            Some(false) => self.cases(formula, index + 2)?,
            None => {
                let guard = self.formula(formula.arg(index))?;
                let arm = Formula::and([guard.clone(), self.formula(formula.arg(index + 1))?]);
                let others = self.cases(formula, index + 2)?;
                Formula::or([arm, Formula::and([Formula::negation(guard), others])])
            }
        })
    }

    /// A `CASE` has no meaning where no guard holds, so the search must rule out such states.
    fn no_arm(&mut self, case: Closure<'a>) -> Eval<Formula> {
        if case
            .args()
            .step_by(2)
            .any(|guard| guard.level() > Level::State)
        {
            return Err(unsupported(
                "a `CASE` with temporal guards and no `OTHER`",
                case,
            ));
        }
        let case = self.ev.share(case);
        self.atoms.cases.insert(case);
        Ok(Formula::constant(false))
    }

    fn fairness(&mut self, condition: Closure<'a>, is_strong: bool) -> Formula {
        let condition = self.ev.share(condition);
        let enabled = self.atom(Proposition::State(condition));
        let taken = self.atom(Proposition::Taken(condition.arg(0)));
        self.atoms.fairness.insert(Fairness {
            condition,
            enabled,
            taken,
        });
        let fairness = if is_strong {
            Formula::strong_fairness
        } else {
            Formula::weak_fairness
        };
        fairness(Formula::atom(enabled), Formula::atom(taken))
    }

    /// `E -+-> M`: `M` holds for at least one step longer than `E` does. For safety formulas,
    /// that is: `M` holds at first, and no step breaks it while `E` has held so far.
    fn while_plus(&mut self, formula: Closure<'a>) -> Eval<Formula> {
        let [assumed_first, assumed_state, assumed_step] = self.safety(formula.arg(0))?;
        let [first, state, step] = self.safety(formula.arg(1))?;
        let keeps = Formula::and([step, Formula::next(state.clone())]);
        let breaks = Formula::and([assumed_state.clone(), Formula::negation(keeps)]);
        let breach = Formula::until(Formula::and([assumed_state, assumed_step]), breaks);
        Ok(Formula::and([
            first,
            state,
            Formula::implies(assumed_first, Formula::negation(breach)),
        ]))
    }

    /// What a safety formula asks of the first state, of every state, and of every step.
    fn safety(&mut self, formula: Closure<'a>) -> Eval<[Formula; 3]> {
        let mut found = Vec::new();
        conjuncts(self.ev, formula, &mut found)?;
        let mut parts: [Vec<Formula>; 3] = Default::default();
        for conjunct in found {
            match conjunct {
                Conjunct::Initially(predicate) => parts[0].push(self.formula(predicate.get())?),
                Conjunct::Always(predicate) => parts[1].push(self.formula(predicate.get())?),
                Conjunct::EveryStep(square) => parts[2].push(self.square(square.get())?),
                Conjunct::Other(other) => {
                    let what = "`-+->` on anything but conjunctions of `P`, `[]P` and `[][A]_v`";
                    return Err(unsupported(what, other.get()));
                }
            }
        }
        Ok(parts.map(Formula::and))
    }
}

fn unsupported(what: &str, formula: Closure) -> Box<Failure> {
    Failure::of(Problem::unsupported(what, formula.code.span))
}
