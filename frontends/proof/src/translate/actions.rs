//! Primes, and the operators that are defined by them.

use lasso_tla::{Code, Op};

use super::{Env, Translator, unsupported};
use crate::inference::Checked;
use crate::operators::EQUAL;
use crate::term::{Head, Term};
use crate::types::BOOLEAN;

impl Translator<'_> {
    pub(super) fn primed(&mut self, code: &'static Code, env: &Env) -> Checked<Term> {
        if std::mem::replace(&mut self.is_primed, true) {
            return unsupported("a second prime", code.span);
        }
        let term = self.term(code, env);
        self.is_primed = false;
        term
    }

    /// A tuple is taken apart, since its entries need not have one type.
    pub fn unchanged(&mut self, code: &'static Code, env: &Env) -> Checked<Term> {
        self.nested(code.span, |this| match code.op {
            Op::Entries(_) => {
                let entries = code.args.iter().map(|entry| this.unchanged(entry, env));
                let entries = entries.collect::<Checked<_>>()?;
                this.conjunction(entries, code.span)
            }
            _ if let Some((body, env)) = this.unfold(code, env) => this.unchanged(body, &env),
            _ => {
                let operands = vec![this.primed(code, env)?, this.term(code, env)?];
                this.inference.apply((EQUAL, "aaB"), operands, code.span)
            }
        })
    }

    pub(super) fn subscripted(&mut self, code: &'static Code, env: &Env) -> Checked<Term> {
        let action = self.formula(&code.args[0], env)?;
        let (stutters, span) = (self.unchanged(&code.args[1], env)?, code.span);
        if let Op::Square = code.op {
            return (self.inference).term(Head::Or, vec![action, stutters], BOOLEAN, span);
        }
        let changes = self
            .inference
            .term(Head::Not, vec![stutters], BOOLEAN, span)?;
        self.conjunction(vec![action, changes], span)
    }
}
