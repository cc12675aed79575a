//! Picks the expressions that look costly enough for their values to be cached.

use crate::code::{Code, Effect, Level, Op, Program, SiteId};

/// A rough count of the nodes that are evaluated.
type Weight = u32;

const HEAVY: Weight = 16;
const ROUNDS_OF_A_LOOP: Weight = 6;
const NATIVE: Weight = 4;

struct Marker {
    /// Of each definition's body. One that has not been weighed yet may be a recursion.
    weights: Vec<Weight>,
    count: usize,
}

pub fn mark(program: &mut Program) {
    let mut marker = Marker {
        weights: vec![HEAVY; program.definitions.len()],
        count: 0,
    };
    // The second round knows the weights of definitions that come after their uses.
    for _ in 0..2 {
        marker.count = 0;
        for (index, definition) in program.definitions.iter_mut().enumerate() {
            let stands_for_its_uses = definition.parameters.is_empty();
            marker.weights[index] = marker.weigh(&mut definition.body, stands_for_its_uses);
        }
    }
    program.site_count = marker.count;
}

impl Marker {
    fn weigh(&mut self, code: &mut Code, is_candidate: bool) -> Weight {
        let weights = code.args.iter_mut().map(|arg| self.weigh(arg, false));
        let inside = weights.fold(1, Weight::saturating_add);
        let is_action = code.facts.level == Level::Action;
        let (weight, is_unit) = match code.op {
            Op::Folded(_) => (1, false),
            Op::ForAll | Op::Exists | Op::Choose | Op::Filter | Op::Map | Op::Function => {
                (inside.saturating_mul(ROUNDS_OF_A_LOOP), true)
            }
            Op::Lambda(_) => return inside.saturating_mul(ROUNDS_OF_A_LOOP),
            Op::Call { callee: id, .. } | Op::Named(_, id) => (
                inside.saturating_add(self.weights[id.0 as usize]),
                !code.args.is_empty(),
            ),
            Op::Native(_) => (inside.saturating_add(NATIVE), true),
            Op::Enabled(_) | Op::BigUnion => (inside.saturating_add(HEAVY), true),
            Op::Equal | Op::In | Op::Unchanged if is_action => (inside.saturating_mul(2), true),
            _ => (inside, false),
        };
        let facts = code.facts;
        let is_site = (is_unit || is_candidate)
            && weight >= HEAVY
            && facts.effect == Effect::None
            && facts.level < Level::Temporal
            && facts.free.is_exact();
        code.site = is_site.then(|| SiteId::new(self.count));
        self.count += usize::from(is_site);
        weight
    }
}
