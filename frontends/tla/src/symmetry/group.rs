//! A group of permutations of model values, and what they do to values and slots.

use indexmap::IndexSet;

use crate::code::SharedClosure;
use crate::eval::{Eval, Evaluation, Failure, lookup};
use crate::state::{Form, Shape, Slot};
use crate::value::{Kind, Permanent, Value, compare};

const MAX_PERMUTATIONS: usize = 100_000;

#[derive(Default)]
pub struct Symmetry {
    /// The model values that move.
    pub(super) points: IndexSet<Permanent, rustc_hash::FxBuildHasher>,
    /// For each permutation: the index of each point's image.
    permutations: Vec<Vec<usize>>,
    /// Their inverses. Both are in the order of these, so the identity is first.
    pub(super) inverses: Vec<Vec<usize>>,
    /// For each point: the length of the runs of inverses that agree up to and at that point.
    pub(super) run_lengths: Vec<usize>,
    /// For each permutation and slot: the slot that gets its image. `None` if the first state's
    /// shape is not symmetric itself, so that states must be permuted as whole values.
    pub(super) targets: Option<Vec<Vec<Slot>>>,
}

impl Symmetry {
    /// The evaluation must be that of a constant.
    pub fn new(ev: &mut Evaluation, set: SharedClosure) -> Eval<Self> {
        let shape = &ev.reader.layout.shape;
        let mut symmetry = Self::default();
        symmetry
            .generate(ev, set)
            .map_err(|failure| failure.at(set.code.span))?;
        let all = 0..symmetry.permutations.len();
        symmetry.targets = all
            .map(|permutation| symmetry.targets_under(permutation, ev, shape))
            .collect();
        Ok(symmetry)
    }

    pub fn is_trivial(&self) -> bool {
        self.permutations.len() == 1
    }

    /// The index of a model value that moves.
    #[inline]
    pub(super) fn point(&self, value: Value) -> Option<usize> {
        self.points.get_index_of(&Permanent::of(value)?)
    }

    /// Closes the given permutations under composition.
    fn generate(&mut self, ev: &mut Evaluation, set: SharedClosure) -> Eval<()> {
        let set = ev.eval(set.code, set.env())?;
        let functions = ev.elements(set)?;
        for &function in functions {
            let entries = ev.listed_function(function)?.entries();
            let (domain, range) = (
                ev.domain(function)?,
                ev.listed_set(entries.iter().copied())?,
            );
            if entries.iter().any(|entry| entry.kind() != Kind::Model)
                || !ev.equal(domain, range)?
            {
                return Err(ev.expected("a permutation of model values", function));
            }
            self.points
                .extend(entries.iter().copied().filter_map(Permanent::of));
        }
        let image = |function, point| self.point(lookup(function, point).unwrap_or(point));
        let generators: Vec<Vec<usize>> = (functions.iter())
            .map(|&function| {
                self.points
                    .iter()
                    .filter_map(|&point| image(function, point.get()))
                    .collect()
            })
            .collect();
        let mut group = IndexSet::from([Vec::from_iter(0..self.points.len())]);
        let mut needed: Vec<&[usize]> = Vec::new();
        for generator in &generators {
            if !group.contains(generator) {
                needed.push(generator);
                close(&mut group, &needed)?;
            }
        }
        self.inverses = group.into_iter().collect();
        self.inverses.sort_unstable();
        self.permutations = self
            .inverses
            .iter()
            .map(|inverse| inverted(inverse))
            .collect();
        let run_length = |point| {
            let agrees = |inverse: &Vec<usize>| inverse[..=point] == self.inverses[0][..=point];
            self.inverses.partition_point(agrees)
        };
        self.run_lengths = (0..self.points.len()).map(run_length).collect();
        Ok(())
    }

    fn targets_under(
        &self,
        permutation: usize,
        ev: &mut Evaluation,
        shape: &Shape,
    ) -> Option<Vec<Slot>> {
        let mut sources: Vec<Slot> = (0..shape.len() as Slot).collect();
        for target in 0..shape.len() as Slot {
            match (shape.form(sources[target as usize]), shape.form(target)) {
                (Form::Plain(_), Form::Plain(_)) | (Form::Set, Form::Set) => {}
                (
                    Form::Entries { domain, slots },
                    Form::Entries {
                        domain: goal,
                        slots: targets,
                    },
                ) => {
                    let numbered: Vec<_> = slots
                        .clone()
                        .map(|slot| Value::count(slot as usize))
                        .collect();
                    let numbered = ev.heap.joined(Kind::Function, [domain.get()], &numbered);
                    let image = self.permute(permutation, ev, numbered).ok()?;
                    if slots.len() != targets.len()
                        || compare(image.item(0), goal.get()).ok()?.is_ne()
                    {
                        return None;
                    }
                    for (target, source) in targets.clone().zip(image.entries()) {
                        sources[target as usize] = source.as_count() as Slot;
                    }
                }
                _ => return None,
            }
        }
        let sources: Vec<usize> = sources.into_iter().map(|slot| slot as usize).collect();
        Some(
            inverted(&sources)
                .into_iter()
                .map(|slot| slot as Slot)
                .collect(),
        )
    }

    pub(super) fn permute<'a>(
        &self,
        permutation: usize,
        ev: &mut Evaluation<'a>,
        value: Value<'a>,
    ) -> Eval<Value<'a>> {
        let mut permute = |&part: &Value<'a>| self.permute(permutation, ev, part);
        match value.kind() {
            _ if permutation == 0 => Ok(value),
            Kind::Model => {
                let point = self.point(value);
                Ok(point.map_or(value, |point| {
                    self.points[self.permutations[permutation][point]].get()
                }))
            }
            Kind::Set => {
                let elements: Vec<_> = value.items().iter().map(permute).collect::<Eval<_>>()?;
                ev.listed_set(elements)
            }
            Kind::Function => {
                let pair = |(index, entry)| Ok((permute(&value.key(index))?, permute(entry)?));
                let pairs: Vec<_> = value
                    .entries()
                    .iter()
                    .enumerate()
                    .map(pair)
                    .collect::<Eval<_>>()?;
                ev.function_from(&pairs)
            }
            _ => Ok(value),
        }
    }

    /// The variables' values in the least image of the evaluation's state, in TLC's order: the
    /// variable that is declared last counts most.
    pub fn least_values<'a>(&self, ev: &mut Evaluation<'a>) -> Eval<Vec<Value<'a>>> {
        let mut candidates = Vec::from_iter(0..self.permutations.len());
        let mut values = Vec::new();
        for variable in (0..ev.runtime.program.root_variables as Slot).rev() {
            let value = ev.force(Value::view(variable, false))?;
            let mut least = None;
            for permutation in std::mem::take(&mut candidates) {
                let image = self.permute(permutation, ev, value)?;
                let order = compare(image, *least.get_or_insert(image));
                let order = order.map_err(|pair| ev.incomparable(pair))?;
                if order.is_lt() {
                    least = Some(image);
                    candidates.clear();
                }
                candidates.extend(order.is_le().then_some(permutation));
            }
            values.extend(least);
        }
        values.reverse();
        Ok(values)
    }
}

fn inverted(permutation: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; permutation.len()];
    for (point, &image) in permutation.iter().enumerate() {
        inverse[image] = point;
    }
    inverse
}

fn close(group: &mut IndexSet<Vec<usize>>, generators: &[&[usize]]) -> Eval<()> {
    let mut next = 0;
    while let Some(element) = group.get_index(next).cloned() {
        group.extend(
            generators
                .iter()
                .map(|generator| element.iter().map(|&i| generator[i]).collect::<Vec<_>>()),
        );
        next += 1;
        if group.len() > MAX_PERMUTATIONS {
            let message = format!("this generates more than {MAX_PERMUTATIONS} permutations");
            return Err(Failure::limit(
                message,
                "leave one of the sets out of the symmetry",
            ));
        }
    }
    Ok(())
}
