//! Syntactic implication: a quick test that may miss an implication, but never invents one.
//!
//! Somenzi and Bloem, CAV 2000; Babiak et al., TACAS 2012.

use rustc_hash::FxHashMap;

use super::{Node, Term, Terms, with_stack};

/// After this many pairs no further implication is found, which only costs a simplification.
const MAX_PAIRS: usize = 1 << 20;

#[derive(Default)]
pub struct Implications {
    known: FxHashMap<(Term, Term), bool>,
}

impl Implications {
    pub fn implies(&mut self, terms: &Terms, premise: Term, conclusion: Term) -> bool {
        if premise == conclusion || premise == Term::FALSE || conclusion == Term::TRUE {
            return true;
        }
        let pair = (premise, conclusion).min((!conclusion, !premise));
        if let Some(&known) = self.known.get(&pair) {
            return known;
        }
        if self.known.len() >= MAX_PAIRS {
            return false;
        }
        let implied = with_stack(|| {
            self.by_rule(terms, premise, conclusion) || self.by_rule(terms, !conclusion, !premise)
        });
        self.known.insert(pair, implied);
        implied
    }

    /// Half of the rules. The other half are these, applied to the contrapositive.
    fn by_rule(&mut self, terms: &Terms, premise: Term, conclusion: Term) -> bool {
        let mut implies = |premise, conclusion| self.implies(terms, premise, conclusion);
        let by_conclusion = match *terms.node(conclusion) {
            Node::And(ref operands) => operands.iter().all(|&operand| implies(premise, operand)),
            Node::Or(ref operands) => operands.iter().any(|&operand| implies(premise, operand)),
            Node::Until(_, goal) => implies(premise, goal),
            _ => false,
        };
        if by_conclusion {
            return true;
        }
        let lasts_backwards = terms.is_eventual(conclusion);
        match (terms.node(premise), terms.node(conclusion)) {
            (&Node::Next(later), &Node::Next(goal)) if implies(later, goal) => true,
            (&Node::Next(later), _) => lasts_backwards && implies(later, conclusion),
            (&Node::Until(left, right), goal) => {
                let waits_alike = matches!(*goal, Node::Until(wait, _) if implies(left, wait));
                implies(right, conclusion)
                    && (lasts_backwards || waits_alike || implies(left, conclusion))
            }
            _ => false,
        }
    }
}
