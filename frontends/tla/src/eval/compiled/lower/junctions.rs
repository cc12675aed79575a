//! Conjunctions, disjunctions and negations, as flat as they can be.

use super::Lowering;
use crate::eval::compiled::node::{Junction, NodeRef, Operation};
use crate::value::Permanent;

impl Lowering<'_, '_> {
    /// Leaves out the parts that are known not to matter.
    pub(super) fn junction(
        &mut self,
        decisive: bool,
        is_exhaustive: bool,
        parts: Vec<NodeRef>,
    ) -> NodeRef {
        let mut kept = Vec::new();
        for part in parts {
            let known = part.as_constant();
            match part.operation {
                Operation::Junction(it)
                    if (it.decisive, it.is_exhaustive) == (decisive, is_exhaustive) =>
                {
                    kept.extend(self.parts(part, it));
                }
                _ if known == Some(Permanent::boolean(!decisive)) => {}
                _ => kept.push(part),
            }
            if known == Some(Permanent::boolean(decisive)) && !is_exhaustive {
                break;
            }
        }
        match kept[..] {
            [] => return self.boolean(!decisive),
            [only] if only.is_boolean() => return only,
            _ => {}
        }
        let mut negated = 0;
        for (bit, part) in (0..u32::BITS).zip(&mut kept) {
            if part.operation == Operation::Not {
                (negated, *part) = (negated | 1 << bit, part.children[0]);
            }
        }
        let junction = Junction {
            decisive,
            is_exhaustive,
            negated,
        };
        self.add(Operation::Junction(junction), &kept)
    }

    fn parts(&mut self, node: NodeRef, junction: Junction) -> Vec<NodeRef> {
        let part = |(index, &child)| match junction.negated.unbounded_shr(index) & 1 {
            1 => self.add(Operation::Not, &[child]),
            _ => child,
        };
        (0..).zip(node.children).map(part).collect()
    }

    /// The parts that are evaluated in turn until one has the `decisive` value.
    pub(super) fn parts_until(&mut self, node: NodeRef, decisive: bool) -> Vec<NodeRef> {
        match node.operation {
            Operation::Junction(it) if it.decisive == decisive && !it.is_exhaustive => {
                self.parts(node, it)
            }
            // Its parts may have better caches of their own, or need none.
            Operation::Site | Operation::Keyed { .. } => {
                match self.parts_until(node.children[0], decisive) {
                    parts if parts.len() > 1 => parts,
                    _ => vec![node],
                }
            }
            _ => vec![node],
        }
    }

    pub(super) fn negation(&mut self, node: NodeRef) -> NodeRef {
        match node.operation {
            Operation::Not if node.children[0].is_boolean() => node.children[0],
            Operation::Junction(junction) => {
                let parts = self.parts(node, junction).into_iter();
                let negate = |part: NodeRef| match part.operation {
                    Operation::Not => part.children[0],
                    _ => self.add(Operation::Not, &[part]),
                };
                let parts = parts.map(negate).collect();
                self.junction(!junction.decisive, junction.is_exhaustive, parts)
            }
            _ => self.add(Operation::Not, &[node]),
        }
    }
}
