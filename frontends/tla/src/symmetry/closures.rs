//! What a permutation does to formulas such as the instances of `\A p \in S : WF_v(A(p))`.
//!
//! If the constants in its code are fixed, the image of a closure is the same code with the
//! images of the locals that it uses. So a closure is described by a value, which can be permuted.

use indexmap::IndexSet;
use lasso_engine::model::atoms::Atom;
use lasso_engine::model::symmetry::{AtomImages, Permutation};
use rustc_hash::FxHashMap;

use super::group::PermutationGroup;
use crate::code::{Closure, Code, Lambda, SharedClosure, Thunk};
use crate::eval::Evaluation;
use crate::value::{Permanent, Value};

/// How many closures one description may hold.
const FUEL: usize = 10_000;

/// Of a list of closures, each with a number for what it is used as.
pub struct Descriptions {
    all: Vec<Permanent>,
    /// The index of the first closure with each description.
    first: FxHashMap<Permanent, u32>,
    /// The code of the closures, and of the arguments that they hold.
    pub code: Vec<&'static Code>,
}

impl Descriptions {
    /// Fails with a closure that holds too much, or a set that cannot be listed.
    pub fn new(
        ev: &mut Evaluation,
        closures: &[(usize, SharedClosure)],
    ) -> Result<Self, SharedClosure> {
        let (mut all, mut first, mut code) = (Vec::new(), FxHashMap::default(), Vec::new());
        for &(purpose, closure) in closures {
            let mut own = Vec::new();
            let description = describe(ev, closure.get(), &mut own).ok_or(closure)?;
            let description = ev.heap.tuple(&[Value::count(purpose), description]);
            let description = ev.runtime.pool.intern(description);
            first.entry(description).or_insert(all.len() as u32);
            all.push(description);
            code.append(&mut own);
        }
        Ok(Self { all, first, code })
    }

    /// The index of the image of each closure, or else that of a closure whose image is missing.
    pub fn images(
        &self,
        group: &PermutationGroup,
        permutation: &Permutation,
        ev: &mut Evaluation,
    ) -> Result<Vec<u32>, usize> {
        let mut image = |description: Permanent| {
            let image = ev.attempt(|ev| group.permute(permutation, ev, description.get()));
            self.first
                .get(&ev.runtime.pool.intern(image.ok()?))
                .copied()
        };
        let all = self.all.iter().enumerate();
        all.map(|(index, &it)| image(it).ok_or(index)).collect()
    }

    /// For closures that are a model's atoms. `None` if some image is missing.
    pub fn as_atoms(
        &self,
        group: &PermutationGroup,
        ev: &mut Evaluation,
    ) -> Option<Vec<AtomImages>> {
        let images = (group.generators().iter()).map(|it| self.images(group, it, ev).ok());
        let images: Vec<_> = images.collect::<Option<_>>()?;
        let atom = |(index, description): (usize, &Permanent)| {
            let mut points = IndexSet::new();
            group.add_points_in(description.get(), &mut points);
            AtomImages {
                representative: Atom(self.first[description]),
                points: points.into_iter().collect(),
                images: images.iter().map(|all| Atom(all[index])).collect(),
            }
        };
        Some(self.all.iter().enumerate().map(atom).collect())
    }
}

/// A tuple of the code's identity and of the locals that it uses.
fn describe<'a>(
    ev: &mut Evaluation<'a>,
    closure: Closure<'a>,
    code: &mut Vec<&'static Code>,
) -> Option<Value<'a>> {
    code.push(closure.code);
    let mut parts = vec![closure.code.identity().get()];
    let locals = std::iter::successors(closure.env.split(), |(_, outer)| outer.split());
    for ((local, _), index) in locals.zip(0..) {
        let thunk = Thunk::of(local).map(Closure::of_thunk);
        match thunk.or(Lambda::of(local).map(Closure::of_lambda)) {
            _ if !closure.code.facts.free.contains(index) => {}
            Some(_) if code.len() > FUEL => return None,
            Some(inner) => parts.push(ev.nested(|ev| Ok(describe(ev, inner, code))).ok()??),
            None if holds_code(local) => return None,
            None => parts.push(local),
        }
    }
    Some(ev.heap.tuple(&parts))
}

/// Whether some part of it is a filter or a function that is evaluated only when it is used.
pub fn holds_code(value: Value) -> bool {
    let has_items = value.is_object() && !value.is_listed();
    has_items && (value.kind().has_typed_items() || value.items().iter().any(|&it| holds_code(it)))
}
