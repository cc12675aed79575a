//! What the store compares in place of a state, under `VIEW` and `SYMMETRY`.

use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::AtomSet;
use rustc_hash::FxHashMap;

use super::Pass;
use crate::code::{Effect, SharedClosure};
use crate::eval::{Eval, Evaluation, Evaluator, Mode};
use crate::symmetry::{LeastImages, Representatives, Symmetry, canonical_form};
use crate::value::{Kind, Value};

/// How many words of views one worker remembers.
const MAX_REMEMBERED: usize = 2 << 20;
/// What an entry of that table takes beside its contents.
const ENTRY_WORDS: usize = 8;

#[derive(Default)]
pub struct Keys {
    key: Vec<Word>,
    representatives: Representatives,
    least: LeastImages,
    /// Under both: the key of each orbit that has been met lately, by its representative.
    views: FxHashMap<Box<[Word]>, Box<[Word]>>,
    remembered: usize,
    representative: Vec<Word>,
}

impl Keys {
    /// On a quotient with cycles, this also tells the `label` how the state becomes its key.
    #[inline(always)]
    pub fn key(
        &mut self,
        pass: &Pass<'_>,
        evaluator: &mut Evaluator,
        state: &[Word],
        label: &mut AtomSet,
    ) -> Eval<Option<&[Word]>> {
        if pass.view.is_none() && pass.symmetry.is_none() {
            return Ok(None);
        }
        self.compute(pass, evaluator, state, label)
            .map(|()| Some(&self.key[..]))
    }

    fn compute(
        &mut self,
        pass: &Pass<'_>,
        evaluator: &mut Evaluator,
        state: &[Word],
        label: &mut AtomSet,
    ) -> Eval<()> {
        match (pass.view, pass.symmetry) {
            (None, None) => {}
            (None, Some(symmetry)) => {
                let to_key =
                    (self.representatives).pick(symmetry, evaluator, state, &mut self.key)?;
                if let Some(atoms) = pass.atoms {
                    atoms.annotate(label, to_key);
                }
            }
            (Some(_), None) if let Some(variables) = &pass.model.viewed_variables => {
                self.key.clear();
                self.key.resize(state.len(), 0);
                for &variable in variables {
                    let parts = state
                        .iter()
                        .zip(&evaluator.reader().packing.slot(variable).mask);
                    let pairs = self.key.iter_mut().zip(parts);
                    pairs.for_each(|(key, (word, mask))| *key |= word & mask);
                }
            }
            (Some(view), Some(symmetry)) if symmetry.is_listed() => {
                self.view_of_least(symmetry, view, evaluator, state)?;
            }
            (Some(view), symmetry) => evaluator.run(Mode::State, [state, &[]], |ev| {
                let mut value = ev.eval_settled(view.code, view.env())?;
                if let Some(symmetry) = symmetry.filter(|_| value.is_listed()) {
                    (_, value) = canonical_form(&symmetry.group, ev, value)?;
                }
                split(ev, view, value, &mut self.key)
            })?,
        }
        Ok(())
    }

    /// As in TLC, the view is that of the orbit's least state. What it hides may decide which one
    /// that is, so making the view's value canonical would give other counts.
    fn view_of_least(
        &mut self,
        symmetry: &Symmetry,
        view: SharedClosure,
        evaluator: &mut Evaluator,
        state: &[Word],
    ) -> Eval<()> {
        let representative = &mut self.representative;
        (self.representatives).pick(symmetry, evaluator, state, representative)?;
        if let Some(key) = self.views.get(&representative[..]) {
            key[..].clone_into(&mut self.key);
            return Ok(());
        }
        evaluator.run(Mode::State, [representative, &[]], |ev| {
            let least = self.least.values(symmetry, ev)?;
            ev.set_variables(least);
            ev.unwatched(|ev| {
                let value = ev.eval_settled(view.code, view.env())?;
                split(ev, view, value, &mut self.key)
            })
        })?;
        if self.remembered > MAX_REMEMBERED {
            self.views.clear();
            self.remembered = 0;
        }
        if view.code.facts.effect == Effect::None {
            self.remembered += representative.len() + self.key.len() + ENTRY_WORDS;
            (self.views).insert(representative[..].into(), self.key[..].into());
        }
        Ok(())
    }
}

/// The handles of a view's components: far fewer of those than of views need to be kept.
fn split<'a>(
    ev: &mut Evaluation<'a>,
    view: SharedClosure,
    value: Value<'a>,
    key: &mut Vec<Word>,
) -> Eval<()> {
    let is_split = value.is(Kind::Function);
    key.clear();
    key.push(is_split.into());
    let parts = match is_split {
        true => value.items(),
        false => std::slice::from_ref(&value),
    };
    for &part in parts {
        let stored = ev.storable(part);
        key.push(stored.map_err(|failure| failure.at(view.code.span))?.bits());
    }
    Ok(())
}
