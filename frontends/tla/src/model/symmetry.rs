//! Picks one state from each orbit of a group of permutations of model values.
//!
//! The pick is the image that is least in its codes. Slot after slot, the permutations that do not
//! give the least code drop out, so usually only one image is ever built.

use indexmap::IndexSet;
use lasso_engine::model::{Word, trimmed};

use crate::eval::{Closure, Eval, Failure, Machine, Mode};
use crate::state::{Form, Patch, Shape, Slot, apply_patches};
use crate::value::{Kind, Value, compare};

const MAX_PERMUTATIONS: usize = 100_000;
const UNKNOWN: u32 = u32::MAX;

pub struct Symmetry {
    /// The model values that move.
    points: IndexSet<Value, rustc_hash::FxBuildHasher>,
    /// For each permutation, the identity first: the index of each point's image.
    permutations: Vec<Vec<usize>>,
    /// For each permutation and slot: the slot whose image it gets. `None` if the first state's
    /// shape is not symmetric itself, so that states must be permuted as whole values.
    sources: Option<Vec<Vec<Slot>>>,
    plain_slots: Vec<Slot>,
    function_slots: Vec<Slot>,
}

impl Symmetry {
    pub fn new(machine: &mut Machine, set: Closure) -> Eval<Self> {
        machine.begin_constant();
        let shape = &machine.state.layout.shape;
        let slots = |is_wanted: fn(&Form) -> bool| {
            (0..shape.len() as Slot)
                .filter(|&slot| is_wanted(shape.form(slot)))
                .collect()
        };
        let mut symmetry = Self {
            points: IndexSet::default(),
            permutations: Vec::new(),
            sources: None,
            plain_slots: slots(|form| matches!(form, Form::Plain(_))),
            function_slots: slots(|form| matches!(form, Form::Entries { .. })),
        };
        symmetry
            .generate(machine, set)
            .map_err(|failure| failure.at(set.code.span))?;
        let all = 0..symmetry.permutations.len();
        symmetry.sources = all
            .map(|permutation| symmetry.sources_under(permutation, machine, shape))
            .collect();
        Ok(symmetry)
    }

    pub fn is_trivial(&self) -> bool {
        self.permutations.len() == 1
    }

    #[inline]
    fn sources_of(&self, permutation: usize) -> &[Slot] {
        self.sources
            .as_ref()
            .map_or(&[], |sources| &sources[permutation])
    }

    /// Closes the given permutations under composition.
    fn generate(&mut self, machine: &mut Machine, set: Closure) -> Eval<()> {
        let set = machine.eval(set.code, set.env)?;
        let functions = machine.elements(set)?;
        for &function in functions {
            let entries = machine.listed_function(function)?.entries();
            let (domain, range) = (
                machine.domain(function)?,
                machine.listed_set(entries.iter().copied())?,
            );
            if entries.iter().any(|entry| entry.kind() != Kind::Model)
                || !machine.equal(domain, range)?
            {
                return Err(machine.expected("a permutation of model values", function));
            }
            self.points.extend(entries);
        }
        let image = |function, point| {
            self.points
                .get_index_of(&Machine::lookup(function, point).unwrap_or(point))
        };
        let generators: Vec<Vec<usize>> = (functions.iter())
            .map(|&function| {
                self.points
                    .iter()
                    .filter_map(|&point| image(function, point))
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
        self.permutations = group.into_iter().collect();
        Ok(())
    }

    fn sources_under(
        &self,
        permutation: usize,
        machine: &mut Machine,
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
                    let numbered = machine.arena.joined(Kind::Function, [*domain], &numbered);
                    let image = self.permute(permutation, machine, numbered).ok()?;
                    if slots.len() != targets.len() || compare(image.item(0), *goal).ok()?.is_ne() {
                        return None;
                    }
                    for (target, source) in targets.clone().zip(image.entries()) {
                        sources[target as usize] = source.as_count() as Slot;
                    }
                }
                _ => return None,
            }
        }
        Some(sources)
    }

    fn permute(&self, permutation: usize, machine: &mut Machine, value: Value) -> Eval<Value> {
        let mut permute = |&part: &Value| self.permute(permutation, machine, part);
        match value.kind() {
            Kind::Model => {
                let point = self.points.get_index_of(&value);
                Ok(point.map_or(value, |point| {
                    self.points[self.permutations[permutation][point]]
                }))
            }
            Kind::Set => {
                let elements: Vec<_> = value.items().iter().map(permute).collect::<Eval<_>>()?;
                machine.listed_set(elements)
            }
            Kind::Function => {
                let pair = |(index, entry)| Ok((permute(&value.key(index))?, permute(entry)?));
                let pairs: Vec<_> = value
                    .entries()
                    .iter()
                    .enumerate()
                    .map(pair)
                    .collect::<Eval<_>>()?;
                machine.function_from(&pairs)
            }
            _ => Ok(value),
        }
    }

    /// The variables' values in the least image of the machine's state, in TLC's order.
    pub fn least_values(&self, machine: &mut Machine) -> Eval<Vec<Value>> {
        let variables = 0..machine.runtime.program.root_variables as Slot;
        let values: Vec<_> = variables
            .map(|slot| machine.force(Value::view(slot, false)))
            .collect::<Eval<_>>()?;
        let state = machine.arena.tuple(&values);
        let mut least = state;
        for permutation in 1..self.permutations.len() {
            let image = self.permute(permutation, machine, state)?;
            if compare(image, least)
                .map_err(|pair| machine.incomparable(pair))?
                .is_lt()
            {
                least = image;
            }
        }
        Ok(least.entries().to_vec())
    }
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

/// One worker's tables of images, filled as they are needed.
#[derive(Default)]
pub struct Images {
    /// By permutation and target slot: the image of each code, or of each member's bit.
    tables: Vec<Vec<u32>>,
    candidates: Vec<(usize, u32)>,
    members: Vec<u32>,
    patches: Vec<Patch>,
    image: Vec<Word>,
}

impl Images {
    pub fn least(
        &mut self,
        symmetry: &Symmetry,
        machine: &mut Machine,
        state: &[Word],
        key: &mut Vec<Word>,
    ) -> Eval<()> {
        machine.begin(Mode::State, [state, &[]], false);
        let Some(sources) = &symmetry.sources else {
            for (slot, value) in (0..).zip(symmetry.least_values(machine)?) {
                machine.write(slot, value)?;
            }
            self.finish_image(machine);
            key.clone_from(&self.image);
            return Ok(());
        };
        self.tables
            .resize(sources.len() * sources[0].len(), Vec::new());
        self.candidates.clear();
        self.candidates
            .extend((0..sources.len()).map(|permutation| (permutation, 0)));
        // Below a function that is stored whole, the codes mean nothing.
        if symmetry
            .function_slots
            .iter()
            .all(|&slot| machine.state.packing.code(slot, state) == 0)
        {
            self.narrow(symmetry, machine, state)?;
        }
        for index in 0..self.candidates.len() {
            let (permutation, _) = self.candidates[index];
            if permutation == 0 {
                self.image.clear();
                self.image.extend_from_slice(trimmed(state));
            } else {
                for variable in 0..machine.runtime.program.root_variables as Slot {
                    self.write_image(symmetry, permutation, variable, machine, state)?;
                }
                self.finish_image(machine);
            }
            if index == 0 || self.image < *key {
                key.clone_from(&self.image);
            }
        }
        Ok(())
    }

    fn finish_image(&mut self, machine: &mut Machine) {
        self.patches.clear();
        self.image.clear();
        machine.state.finish_step(&mut self.patches);
        apply_patches(&mut self.image, &self.patches);
        self.image.truncate(trimmed(&self.image).len());
    }

    fn narrow(&mut self, symmetry: &Symmetry, machine: &mut Machine, state: &[Word]) -> Eval<()> {
        for &target in &symmetry.plain_slots {
            if self.candidates.len() == 1 {
                break;
            }
            let mut least = u32::MAX;
            for index in 0..self.candidates.len() {
                let code =
                    self.image_code(symmetry, self.candidates[index].0, target, machine, state)?;
                self.candidates[index].1 = code;
                least = least.min(code);
            }
            self.candidates.retain(|&(_, code)| code == least);
        }
        Ok(())
    }

    #[inline]
    fn entry(
        &mut self,
        slot_count: usize,
        permutation: usize,
        target: Slot,
        index: u32,
    ) -> &mut u32 {
        let table = &mut self.tables[permutation * slot_count + target as usize];
        if table.len() <= index as usize {
            table.resize(index as usize + 1, UNKNOWN);
        }
        &mut table[index as usize]
    }

    #[inline]
    fn image_code(
        &mut self,
        symmetry: &Symmetry,
        permutation: usize,
        target: Slot,
        machine: &mut Machine,
        state: &[Word],
    ) -> Eval<u32> {
        let sources = symmetry.sources_of(permutation);
        let source = sources[target as usize];
        let entry = self.entry(
            sources.len(),
            permutation,
            target,
            machine.state.packing.code(source, state),
        );
        if *entry == UNKNOWN {
            let value = machine.force(Value::view(source, false))?;
            let image = symmetry.permute(permutation, machine, value)?;
            *entry = machine
                .state
                .code_for(target, machine.runtime.pool.intern(image));
        }
        Ok(*entry)
    }

    fn write_image(
        &mut self,
        symmetry: &Symmetry,
        permutation: usize,
        target: Slot,
        machine: &mut Machine,
        state: &[Word],
    ) -> Eval<()> {
        let source = symmetry.sources_of(permutation)[target as usize];
        let is_usual = machine.state.packing.code(source, state) == 0;
        match machine.state.form(target) {
            Form::Plain(_) => {
                let code = self.image_code(symmetry, permutation, target, machine, state)?;
                machine.state.write_code(target, code);
                Ok(())
            }
            Form::Entries { slots, .. } if is_usual => slots
                .clone()
                .try_for_each(|slot| self.write_image(symmetry, permutation, slot, machine, state)),
            Form::Set
                if is_usual
                    && self.write_members(symmetry, permutation, target, machine, state)? =>
            {
                Ok(())
            }
            _ => {
                let value = machine.force(Value::view(source, false))?;
                let image = symmetry.permute(permutation, machine, value)?;
                machine.write(target, image)
            }
        }
    }

    /// False if some member's image has no bit.
    fn write_members(
        &mut self,
        symmetry: &Symmetry,
        permutation: usize,
        target: Slot,
        machine: &mut Machine,
        state: &[Word],
    ) -> Eval<bool> {
        let sources = symmetry.sources_of(permutation);
        let source = sources[target as usize];
        self.members.clear();
        machine
            .state
            .packing
            .members(source, state, |index| self.members.push(index));
        for position in 0..self.members.len() {
            let index = self.members[position];
            let entry = self.entry(sources.len(), permutation, target, index);
            if *entry == UNKNOWN {
                let universe = &machine.state.packing.slot(source).universe;
                let member = universe.sorted[universe.rank_of_index[index as usize] as usize];
                let image = symmetry.permute(permutation, machine, member)?;
                let Some(bit) = machine.state.bit_for(target, image, machine.runtime.pool) else {
                    return Ok(false);
                };
                *entry = bit;
            }
            machine.state.write_member(*entry, true);
        }
        Ok(true)
    }
}
