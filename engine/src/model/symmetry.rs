//! A group of permutations that a model respects, and what it does to the model's atoms.
//!
//! A model whose keys stand for orbits adds to the label of each state and of each step the
//! permutation that takes the state, or the step's target, to its key. That is written in the atoms
//! after the model's own, so graphs, checkpoints and clusters carry it like any label.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::atoms::{Atom, AtomSet};

/// Over all atoms: the ways to place the points that one is about.
const MAX_INSTANCES: usize = 1 << 20;

/// One of the things that are permuted, such as a process. They are numbered from 0.
pub type Point = u32;

pub type Points = SmallVec<[Point; 4]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Permutation(Vec<Point>);

impl Permutation {
    pub fn identity(size: usize) -> Self {
        (0..size as Point).collect()
    }

    pub fn transposition(size: usize, one: Point, other: Point) -> Self {
        let mut swap = Self::identity(size);
        swap.0.swap(one as usize, other as usize);
        swap
    }

    /// Takes each of the points to the next, and the last to the first.
    pub fn rotation(size: usize, points: &[Point]) -> Self {
        let mut rotation = Self::identity(size);
        for (&point, &next) in points.iter().zip(points.iter().cycle().skip(1)) {
            rotation.0[point as usize] = next;
        }
        rotation
    }

    #[inline]
    pub fn images(&self) -> &[Point] {
        &self.0
    }

    #[inline]
    pub fn of(&self, point: Point) -> Point {
        self.0[point as usize]
    }

    pub fn of_all(&self, points: &[Point]) -> Points {
        points.iter().map(|&point| self.of(point)).collect()
    }

    pub fn is_identity(&self) -> bool {
        self.0.iter().zip(0..).all(|(&image, point)| image == point)
    }

    pub fn inverse(&self) -> Self {
        let mut inverse = vec![0; self.0.len()];
        for (&image, point) in self.0.iter().zip(0..) {
            inverse[image as usize] = point;
        }
        Self(inverse)
    }

    /// This one first, and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        self.0.iter().map(|&image| next.of(image)).collect()
    }
}

/// From the images of 0, 1 and so on.
impl FromIterator<Point> for Permutation {
    fn from_iter<I: IntoIterator<Item = Point>>(images: I) -> Self {
        Self(images.into_iter().collect())
    }
}

/// How one atom depends on the points. A permutation's image of the atom is true of the image of
/// a state, or of a step, exactly if the atom is true of the original.
#[derive(Clone, Debug)]
pub struct AtomImages {
    /// The first atom that means the same as this one.
    pub representative: Atom,
    /// A permutation that fixes each of these fixes the atom.
    pub points: Points,
    /// The representative of its image under each generator.
    pub images: Vec<Atom>,
}

/// The first atom of an orbit, and where that atom's points have gone.
type Instance = (Atom, Points);

#[derive(Debug)]
pub struct Symmetry {
    point_count: usize,
    generators: Vec<Permutation>,
    instance_of_atom: Vec<Instance>,
    atom_of_instance: FxHashMap<Instance, Atom>,
}

impl Symmetry {
    /// `atoms` has all of the model's, in order. `None` if they are about too many points at once.
    pub fn new(
        point_count: usize,
        generators: Vec<Permutation>,
        atoms: &[AtomImages],
    ) -> Option<Self> {
        let mut instances: Vec<Option<Instance>> = vec![None; atoms.len()];
        let mut atom_of_instance = FxHashMap::default();
        for (index, atom) in atoms.iter().enumerate() {
            let first = atom.representative;
            let is_new = instances[first.0 as usize].is_none();
            let mut pending = Vec::from_iter(is_new.then(|| (first, atom.points.clone())));
            while let Some((image, points)) = pending.pop() {
                let instance = (first, points.clone());
                if atom_of_instance.insert(instance.clone(), image).is_some() {
                    continue;
                }
                if atom_of_instance.len() > MAX_INSTANCES {
                    return None;
                }
                instances[image.0 as usize].get_or_insert(instance);
                let images = atoms[image.0 as usize].images.iter().zip(&generators);
                pending.extend(images.map(|(&next, generator)| (next, generator.of_all(&points))));
            }
            instances[index] = instances[first.0 as usize].clone();
        }
        Some(Self {
            point_count,
            generators,
            instance_of_atom: instances.into_iter().collect::<Option<_>>()?,
            atom_of_instance,
        })
    }

    pub fn generators(&self) -> &[Permutation] {
        &self.generators
    }

    pub fn identity(&self) -> Permutation {
        Permutation::identity(self.point_count)
    }

    /// A permutation that fixes each of these fixes the atom.
    pub fn points_of(&self, atom: Atom) -> &[Point] {
        &self.instance_of_atom[atom.0 as usize].1
    }

    /// The permutation must be in the group. Atoms that mean the same have the same image.
    pub fn image(&self, atom: Atom, permutation: &Permutation) -> Atom {
        let (first, points) = &self.instance_of_atom[atom.0 as usize];
        self.atom_of_instance[&(*first, permutation.of_all(points))]
    }

    /// Says that a label has a permutation. The bits of the images follow it.
    fn marker(&self) -> Atom {
        Atom(self.instance_of_atom.len() as u32)
    }

    /// The bits of a point's image, each with its atom.
    fn bits_of(&self, point: Point) -> impl Iterator<Item = (u32, Atom)> {
        let width = self.point_count.next_power_of_two().ilog2();
        let first = self.marker().0 + 1 + point * width;
        (0..width).map(move |bit| (bit, Atom(first + bit)))
    }

    /// Adds the permutation that takes a state to its key.
    pub fn annotate(&self, label: &mut AtomSet, to_key: &Permutation) {
        label.insert(self.marker());
        for (&image, point) in to_key.images().iter().zip(0..) {
            let ones = self.bits_of(point).filter(|(bit, _)| image >> bit & 1 == 1);
            ones.for_each(|(_, atom)| label.insert(atom));
        }
    }

    fn annotation(&self, label: &AtomSet) -> Permutation {
        let image = |point| {
            let ones = self.bits_of(point).filter(|&(_, it)| label.contains(it));
            ones.map(|(bit, _)| 1 << bit).sum::<Point>()
        };
        (0..self.point_count as Point).map(image).collect()
    }

    pub(crate) fn without_annotation(&self, label: &AtomSet) -> AtomSet {
        label.iter().filter(|&atom| atom < self.marker()).collect()
    }

    /// What takes a step's target to the state that is stored for it, given the labels of both.
    pub(crate) fn across(&self, step: &AtomSet, stored: &AtomSet) -> Permutation {
        // Only stuttering has no annotation.
        if !step.contains(self.marker()) {
            return self.identity();
        }
        let from_key = self.annotation(stored).inverse();
        self.annotation(step).then(&from_key)
    }
}
