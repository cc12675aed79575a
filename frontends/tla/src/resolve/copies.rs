//! A user's copy of a built-in module. As in TLC, its text stands, except for the operators that
//! TLC implements in Java: those are often stubs there, and get the built-in implementation.

use super::scope::{Binding, Names};
use super::{Resolved, Resolver};
use crate::code::{Code, DefinitionId, Op};
use crate::stdlib;

impl Resolver<'_> {
    /// The implementations that replace definitions of the module that is being lowered.
    pub(super) fn overrides_in_copy(&mut self) -> Resolved<Names> {
        let module = self.open_modules.last().copied();
        let Some(library) = module.and_then(|module| self.loader.original_of(module)) else {
            return Ok(Names::new());
        };
        if !library.has_overrides() {
            return Ok(Names::new());
        }
        let original = self.loader.load_built_in(library)?;
        let names = self.parameterless_module(original, false)?.into_iter();
        Ok(names.filter(|(name, _)| library.overrides(name)).collect())
    }

    pub(super) fn apply_override(&mut self, id: DefinitionId, overrides: &Names) {
        let copy = self.program.definition(id);
        let binding = overrides.get(copy.name.as_str()).map(|it| &it.binding);
        let Some(&Binding::Operator { id: callee, .. }) = binding else {
            return;
        };
        let original = self.program.definition(callee);
        let [ours, theirs] = [original, copy].map(|it| it.parameters.iter().map(|each| each.1));
        if !ours.eq(theirs) {
            return;
        }
        let op = match original.body.op {
            // Later passes know a native operator by its body.
            Op::Native(native) if stdlib::natives()[native.index()].name == copy.name => {
                Op::Native(native)
            }
            _ => Op::Call {
                callee,
                outer: None,
            },
        };
        let args = Code::parameters(copy.parameters.len(), copy.name_span);
        self.set_body(id, Code::new(op, args, copy.name_span));
    }
}
