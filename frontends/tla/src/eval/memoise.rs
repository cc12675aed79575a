//! Computes a value while noting what it depends on, so that a memo can stand in for it later.

use super::memos::{Dependence, Subject};
use super::{Eval, Evaluation};
use crate::code::Memo;
use crate::value::Value;

impl<'a> Evaluation<'a> {
    /// The subject's value if a memo of it is valid. The caller then depends on what that did.
    #[inline(always)]
    pub(super) fn recall(&mut self, subject: Subject<'a>) -> Option<Value<'a>> {
        let primed = self.variables.is_primed();
        self.memos.recall(subject, primed, &mut self.reader)
    }

    /// On the current state or, under a prime, on the next.
    #[inline]
    pub(super) fn depend_on_variables(&mut self) {
        let primed = self.variables.is_primed();
        self.memos.depend_on(Dependence::of(primed));
    }

    #[inline]
    pub(super) fn memoise(
        &mut self,
        work: impl FnOnce(&mut Self) -> Eval<Value<'a>>,
    ) -> Eval<Memo<'a>> {
        let outer_dependence = self.memos.replace_dependence(Dependence::Nothing);
        let outer_depth = std::mem::take(&mut self.reader.depth);
        let memo = Memo {
            value: work(self)?,
            stamp: self.memos.stamp_of_result(self.variables.is_primed()),
            depth: self.reader.depth,
        };
        self.memos.depend_on(outer_dependence);
        self.reader.depth = self.reader.depth.max(outer_depth);
        Ok(memo)
    }

    #[inline(always)]
    pub(super) fn memoise_as(
        &mut self,
        subject: Subject<'a>,
        work: impl FnOnce(&mut Self) -> Eval<Value<'a>>,
    ) -> Eval<Value<'a>> {
        let memo = self.memoise(work)?;
        self.memos.store(subject, memo, &mut self.heap);
        Ok(memo.value)
    }

    /// Remembers a result under an object and an argument, both of which it keeps alive.
    pub fn memoise_for(
        &mut self,
        (object, argument): (Value<'a>, Value<'a>),
        work: impl FnOnce(&mut Self) -> Eval<Value<'a>>,
    ) -> Eval<Value<'a>> {
        let subject = Subject::Object(object, argument);
        match self.recall(subject) {
            Some(value) => Ok(value),
            None => self.memoise_as(subject, work),
        }
    }
}
