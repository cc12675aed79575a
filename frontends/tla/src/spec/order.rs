//! Decides whether a search with effects can tell in what order its states are evaluated.
//!
//! It cannot if it only reads what stays the same, or only writes what is never read.

use rustc_hash::FxHashSet;

use crate::code::{Code, Effect, Env, Op};
use crate::eval::Evaluation;

/// Keys of `TLCGet` that have one value for the whole run.
const FIXED_KEYS: [&str; 3] = ["config", "revision", "spec"];

#[derive(Default)]
struct Uses {
    reads_registers: bool,
    writes_registers: bool,
    has_other_effects: bool,
}

/// `within` is all that the search evaluates, and `later` what is evaluated on its results.
/// The evaluation must be a trial.
pub fn needs_order(
    within: Vec<&'static Code>,
    later: Vec<&'static Code>,
    ev: &mut Evaluation,
) -> bool {
    let (within, later) = (Uses::of(within, ev), Uses::of(later, ev));
    let may_read = within.reads_registers || later.reads_registers || later.has_other_effects;
    within.has_other_effects || within.writes_registers && may_read
}

impl Uses {
    fn of(mut pending: Vec<&'static Code>, ev: &mut Evaluation) -> Self {
        let (mut uses, mut seen) = (Self::default(), FxHashSet::default());
        while let Some(code) = pending.pop() {
            match code.op {
                // It is evaluated once, whoever comes first.
                Op::Folded(_) => continue,
                Op::Call { callee: id, .. } | Op::Let(id) | Op::Named(_, id) if seen.insert(id) => {
                    pending.push(&ev.runtime.program.definition(id).body);
                }
                Op::Native(call) if call.effect >= Effect::Random => {
                    uses.note(ev.runtime.natives[call.index()].name, &code.args, ev);
                }
                _ => {}
            }
            pending.extend(&code.args);
        }
        uses
    }

    fn note(&mut self, name: &str, args: &'static [Code], ev: &mut Evaluation) {
        let key = args.first().filter(|key| key.facts.free.is_empty());
        let key = key.and_then(|key| ev.tentatively(|ev| ev.eval(key, Env::EMPTY)).ok());
        let text = key.and_then(|key| ev.text_of(key).ok());
        let is_register = key.is_some_and(|key| key.as_integer().is_some())
            || text.as_ref().is_some_and(|text| text.starts_with("s:"));
        match (name, text.as_deref()) {
            ("TLCGet", _) if is_register => self.reads_registers = true,
            ("TLCSet", _) if is_register => self.writes_registers = true,
            ("TLCGet", Some(key)) if FIXED_KEYS.contains(&key) => {}
            _ => self.has_other_effects = true,
        }
    }
}
