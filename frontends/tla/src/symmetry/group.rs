//! A group of permutations of model values, which is not listed.
//!
//! It consists of all permutations within some blocks of points, and perhaps of further ones that
//! map blocks to blocks. Only those further ones are listed, one for each coset.

use indexmap::IndexSet;
use itertools::Itertools;
use lasso_engine::base::partition::Partition;
use lasso_engine::model::symmetry::{Permutation, Point};
use rustc_hash::FxBuildHasher;

use crate::value::{Permanent, Value};

pub const MAX_COSETS: usize = 100_000;
/// A subgroup is found exactly in a group of up to this order, and otherwise from transpositions.
const MAX_FILTERED: u64 = 5_040;

/// Up to this many points, looking at each is quicker than hashing.
const MAX_SCANNED: usize = 8;

pub type PointSet = IndexSet<Permanent, FxBuildHasher>;

#[derive(Clone, Debug)]
pub struct PermutationGroup {
    /// The model values that move.
    pub(super) points: PointSet,
    /// Each point is in one. Each is in ascending order.
    pub(super) blocks: Vec<Vec<Point>>,
    /// Each keeps the order within every block. The identity is first.
    pub(super) cosets: Vec<Permutation>,
    generators: Vec<Permutation>,
}

impl PermutationGroup {
    /// The least group with these permutations, and all those within each of the sets. `None` if
    /// it has too many cosets.
    pub fn generated(
        points: &PointSet,
        sets: &[Vec<Point>],
        given: &[Permutation],
    ) -> Option<Self> {
        let in_sets = sets.iter().filter(|set| set.len() > 1).flatten().copied();
        let moving: IndexSet<Point> = in_sets.chain(given.iter().flat_map(moved_by)).collect();
        let moving: IndexSet<Point> = moving.into_iter().sorted().collect();
        let renumber = |point: Point| moving.get_index_of(&point).map(|it| it as Point);
        let restricted = |it: &Permutation| {
            let images = moving.iter().filter_map(|&point| renumber(it.of(point)));
            images.collect()
        };
        let given: Vec<Permutation> = given.iter().map(restricted).collect();
        let sets = (sets.iter()).map(|set| set.iter().copied().filter_map(renumber).collect());
        let mut group = Self {
            points: moving.iter().map(|&it| points[it as usize]).collect(),
            blocks: blocks(moving.len(), sets.collect(), &given),
            cosets: Vec::new(),
            generators: Vec::new(),
        };
        group.close(&given)?;
        for block in group.blocks.iter().filter(|block| block.len() > 1) {
            let size = group.points.len();
            let rotations = [&block[..2], block].map(|it| Permutation::rotation(size, it));
            group.generators.extend(rotations.into_iter().dedup());
        }
        Some(group)
    }

    /// Lists the cosets, and keeps those of the permutations that it needs for that.
    fn close(&mut self, given: &[Permutation]) -> Option<()> {
        let mut cosets = IndexSet::from([self.identity()]);
        for permutation in given {
            if cosets.contains(&self.coset_of(permutation)) {
                continue;
            }
            self.generators.push(permutation.clone());
            let mut next = 0;
            while let Some(coset) = cosets.get_index(next).cloned() {
                let products = self.generators.iter().map(|it| coset.then(it));
                cosets.extend(products.map(|product| self.coset_of(&product)));
                next += 1;
                if cosets.len() > MAX_COSETS {
                    return None;
                }
            }
        }
        self.cosets = cosets.into_iter().collect();
        Some(())
    }

    fn coset_of(&self, permutation: &Permutation) -> Permutation {
        let mut images = permutation.images().to_vec();
        for block in &self.blocks {
            for (&point, image) in block.iter().zip(permutation.of_all(block).iter().sorted()) {
                images[point as usize] = *image;
            }
        }
        images.into_iter().collect()
    }

    pub fn points(&self) -> &PointSet {
        &self.points
    }

    pub fn generators(&self) -> &[Permutation] {
        &self.generators
    }

    pub fn identity(&self) -> Permutation {
        Permutation::identity(self.points.len())
    }

    pub fn is_trivial(&self) -> bool {
        self.points.is_empty()
    }

    /// Saturates.
    pub fn order(&self) -> u64 {
        let factors = self.blocks.iter().flat_map(|block| 1..=block.len() as u64);
        factors.fold(self.cosets.len() as u64, u64::saturating_mul)
    }

    /// For one of its own subgroups.
    pub fn is_same_as(&self, subgroup: &Self) -> bool {
        let outline = |it: &Self| (it.points.len(), it.blocks.len(), it.order());
        outline(self) == outline(subgroup)
    }

    pub(super) fn elements(&self) -> Vec<Permutation> {
        let mut elements = self.cosets.clone();
        for block in &self.blocks {
            for (index, &point) in block.iter().enumerate().skip(1) {
                let swaps = block[..=index].iter();
                let swaps =
                    swaps.map(|&it| Permutation::transposition(self.points.len(), point, it));
                let products = swaps.cartesian_product(&elements);
                elements = products.map(|(swap, it)| it.then(&swap)).collect();
            }
        }
        elements
    }

    /// The sets of points that the group maps to each other.
    pub fn orbits(&self) -> Vec<Vec<Permanent>> {
        let mut orbits = Partition::new(self.points.len());
        for generator in &self.generators {
            moved_by(generator).for_each(|point| orbits.join(point, generator.of(point)));
        }
        let values = |set: Vec<Point>| set.iter().map(|&it| self.points[it as usize]).collect();
        orbits.into_sets().into_iter().map(values).collect()
    }

    /// Whether it has every permutation of each orbit.
    pub fn is_full(&self) -> bool {
        self.cosets.len() == 1
    }

    /// The permutations that are wanted, which must form a group, or at least most of them. `None`
    /// if that is all.
    pub fn subgroup(&self, is_wanted: &mut dyn FnMut(&Permutation) -> bool) -> Option<Self> {
        if self.generators.iter().all(&mut *is_wanted) {
            return None;
        }
        let mut sets: Vec<Vec<Point>> = Vec::new();
        for block in &self.blocks {
            let first = sets.len();
            for &point in block {
                let swap =
                    |set: &[Point]| Permutation::transposition(self.points.len(), set[0], point);
                match sets[first..].iter_mut().find(|set| is_wanted(&swap(set))) {
                    Some(set) => set.push(point),
                    None => sets.push(vec![point]),
                }
            }
        }
        let mut others = match self.order() <= MAX_FILTERED {
            true => self.elements(),
            false => self.cosets.clone(),
        };
        others.retain(is_wanted);
        let whole = Self::generated(&self.points, &sets, &others);
        whole.or_else(|| Self::generated(&self.points, &sets, &[]))
    }

    /// The subgroup that fixes each value which can be mapped to one of these.
    pub fn without(&self, values: &[Permanent]) -> Self {
        let mut orbits = self.orbits();
        orbits.retain(|orbit| orbit.iter().any(|it| values.contains(it)));
        let fixed = orbits.concat().into_iter();
        let fixed = Vec::from_iter(fixed.filter_map(|it| self.point(it.get())));
        let subgroup = self.subgroup(&mut |it| fixed.iter().all(|&point| it.of(point) == point));
        subgroup.unwrap_or_default()
    }

    /// The number of a model value that moves.
    #[inline]
    pub fn point(&self, value: Value) -> Option<Point> {
        let model = Permanent::of(value).filter(|_| value.is_model())?;
        let index = match self.points.len() {
            ..=MAX_SCANNED => self.points.iter().position(|&point| point == model),
            _ => self.points.get_index_of(&model),
        };
        index.map(|index| index as Point)
    }

    /// Adds the points that a value holds, from left to right.
    pub fn add_points_in(&self, value: Value, found: &mut IndexSet<Point>) {
        match value.is_object() {
            true => (value.items().iter()).for_each(|&it| self.add_points_in(it, found)),
            false => found.extend(self.point(value)),
        }
    }
}

/// The trivial group.
impl Default for PermutationGroup {
    fn default() -> Self {
        Self {
            points: PointSet::default(),
            blocks: Vec::new(),
            cosets: vec![Permutation::default()],
            generators: Vec::new(),
        }
    }
}

fn moved_by(permutation: &Permutation) -> impl Iterator<Item = Point> {
    (0..permutation.images().len() as Point).filter(|&point| permutation.of(point) != point)
}

/// Joins the sets and the pairs that a permutation swaps, and then their images.
fn blocks(size: usize, mut sets: Vec<Vec<Point>>, given: &[Permutation]) -> Vec<Vec<Point>> {
    let moved = given.iter().map(|it| Vec::from_iter(moved_by(it)));
    sets.extend(moved.filter(|points| points.len() == 2));
    let mut pending = Vec::from_iter(
        sets.into_iter()
            .flat_map(|it| it.into_iter().tuple_windows()),
    );
    let mut blocks = Partition::new(size);
    while let Some((one, other)) = pending.pop() {
        if blocks.least_of(one) != blocks.least_of(other) {
            blocks.join(one, other);
            pending.extend(given.iter().map(|it| (it.of(one), it.of(other))));
        }
    }
    blocks.into_sets()
}
