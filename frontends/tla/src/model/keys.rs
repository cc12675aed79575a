//! What the store compares in place of a state, under `VIEW` and `SYMMETRY`.

use lasso_engine::base::words::Word;

use super::Pass;

use crate::eval::{Closure, Eval, Machine, Mode};
use crate::symmetry::Images;
use crate::value::{Kind, Value};

#[derive(Default)]
pub struct Keys {
    key: Vec<Word>,
    images: Images,
}

impl Keys {
    #[inline(always)]
    pub fn key(
        &mut self,
        pass: &Pass<'_>,
        machine: &mut Machine,
        state: &[Word],
    ) -> Eval<Option<&[Word]>> {
        if pass.model.checks.view.is_none() && pass.symmetry.is_none() {
            return Ok(None);
        }
        self.compute(pass, machine, state)
            .map(|()| Some(&self.key[..]))
    }

    fn compute(&mut self, pass: &Pass<'_>, machine: &mut Machine, state: &[Word]) -> Eval<()> {
        match (pass.model.checks.view, pass.symmetry) {
            (None, None) => {}
            (None, Some(symmetry)) => self.images.least(symmetry, machine, state, &mut self.key)?,
            (Some(_), None) if let Some(variables) = &pass.model.viewed_variables => {
                self.key.clear();
                self.key.resize(state.len(), 0);
                for &variable in variables {
                    let parts = state.iter().zip(&machine.state.packing.slot(variable).mask);
                    let pairs = self.key.iter_mut().zip(parts);
                    pairs.for_each(|(key, (word, mask))| *key |= word & mask);
                }
            }
            (Some(view), symmetry) => {
                machine.begin(Mode::State, [state, &[]], false);
                if let Some(symmetry) = symmetry {
                    let least = symmetry.least_values(machine)?;
                    machine.set_variables(&least);
                }
                self.view(machine, view)?;
            }
        }
        Ok(())
    }

    /// The handles of the view's components: far fewer of those than of views need to be kept.
    fn view(&mut self, machine: &mut Machine, view: Closure) -> Eval<()> {
        let value = machine.eval_settled(view.code, view.env)?;
        let is_split = value.is(Kind::Function);
        self.key.clear();
        self.key.push(is_split.into());
        for &part in if is_split {
            value.items()
        } else {
            std::slice::from_ref(&value)
        } {
            let stored: Value = machine
                .storable(part)
                .map_err(|failure| failure.at(view.code.span))?;
            self.key.push(stored.bits());
        }
        Ok(())
    }
}
