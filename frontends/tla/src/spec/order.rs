//! Decides whether a search with effects can tell in what order its states are evaluated.
//!
//! It cannot if it only reads what stays the same, or only writes what is never read.

use rustc_hash::FxHashSet;

use super::Checks;
use crate::code::{Code, Effect, Env, Op};
use crate::eval::Evaluation;

/// Keys of `TLCGet` that have one value for the whole run.
const FIXED_KEYS: [&str; 3] = ["config", "revision", "spec"];

#[derive(Default)]
struct Uses {
    reads_level: bool,
    reads_registers: bool,
    writes_registers: bool,
    has_other_effects: bool,
}

/// `formulas` are all that the search evaluates. The evaluation must be a trial.
pub fn needs_order(checks: &Checks, formulas: &[&'static Code], ev: &mut Evaluation) -> bool {
    if checks.effect < Effect::Random {
        return false;
    }
    let within = Uses::of(formulas.iter().copied(), ev);
    let postconditions = checks.postconditions.iter().map(|named| named.formula);
    let later = Uses::of(postconditions.chain(checks.alias).map(|it| it.code), ev);
    let may_read = within.reads_registers || later.reads_registers || later.has_other_effects;
    // A lasso comes back to a state at another level, and so does a view that reads the level.
    let may_revisit = !checks.properties.is_empty()
        || (checks.view).is_some_and(|view| view.code.facts.effect != Effect::None);
    within.has_other_effects
        || checks.periodic.is_some()
        || within.writes_registers && may_read
        || within.reads_level && may_revisit
}

impl Uses {
    fn of(formulas: impl Iterator<Item = &'static Code>, ev: &mut Evaluation) -> Self {
        let (mut uses, mut seen) = (Self::default(), FxHashSet::default());
        let mut pending = Vec::from_iter(formulas);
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
            ("TLCGet", Some("level")) => self.reads_level = true,
            ("TLCGet", Some(key)) if FIXED_KEYS.contains(&key) => {}
            _ => self.has_other_effects = true,
        }
    }
}
