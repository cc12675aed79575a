//! The canonical form of a value under a group that is too large to list.
//!
//! Points are sorted by the part that they play. Where that leaves a tie, each tied point is put
//! first in turn, and the least image at the leaves of this search is the form. Every decision
//! rests only on what permutations preserve, and images are compared whole, so the form is exact.
//! Automorphisms prune the search: McKay and Piperno, "Practical Graph Isomorphism, II", 2014.

use std::cmp::Ordering;

use lasso_engine::base::partition::Partition;
use lasso_engine::model::symmetry::{Permutation, Point};

use super::group::PermutationGroup;
use super::skeleton::{Colours, Skeleton, is_discrete, split};
use crate::eval::{Eval, Evaluation};
use crate::value::{Value, is_identical};

/// A permutation, and the image that it gives, which is the same for the value's whole orbit.
pub fn canonical_form<'a>(
    group: &PermutationGroup,
    ev: &mut Evaluation<'a>,
    value: Value<'a>,
) -> Eval<(Permutation, Value<'a>)> {
    let mut search = Search {
        group,
        value,
        skeleton: Skeleton::of(group, value),
        places: group.blocks.concat(),
        path: Vec::new(),
        leaves: Vec::new(),
        automorphisms: Vec::new(),
    };
    let mut first_place = vec![0; group.points.len()];
    let mut start = 0;
    for block in &group.blocks {
        (block.iter()).for_each(|&point| first_place[point as usize] = start);
        start += block.len() as u32;
    }
    let mut least: Option<Leaf> = None;
    for coset in &group.cosets {
        let colours = coset.images().iter().map(|&it| first_place[it as usize]);
        search.descend(ev, colours.collect())?;
        let leaves = search.leaves.drain(..).chain(least);
        least = leaves.min_by(|one, other| order(one.image, other.image));
    }
    let least = least.expect("a group has a coset");
    Ok((least.permutation, least.image))
}

struct Leaf<'a> {
    path: Vec<Point>,
    permutation: Permutation,
    image: Value<'a>,
}

struct Search<'g, 'a> {
    group: &'g PermutationGroup,
    value: Value<'a>,
    skeleton: Skeleton,
    /// What becomes of the point with each colour, once all colours differ.
    places: Vec<Point>,
    /// The points that have been put first.
    path: Vec<Point>,
    /// The first, and each that was less than all before it.
    leaves: Vec<Leaf<'a>>,
    automorphisms: Vec<Permutation>,
}

impl<'a> Search<'_, 'a> {
    /// Returns the length of the path at which the search goes on.
    fn descend(&mut self, ev: &mut Evaluation<'a>, mut colours: Colours) -> Eval<usize> {
        let cell = loop {
            self.skeleton.refine(&mut colours);
            let Some(cell) = self.least_real_tie(ev, &mut colours)? else {
                return self.leaf(ev, &colours);
            };
            if !self.split_by_trial(&mut colours, &cell) {
                break cell;
            }
        };
        let depth = self.path.len();
        for &point in &cell {
            if self.orbits(&colours).least_of(point) != point {
                continue;
            }
            self.path.push(point);
            let resume_at = ev.nested(|ev| self.descend(ev, put_first(&colours, point)))?;
            self.path.pop();
            if resume_at < depth {
                return Ok(resume_at);
            }
        }
        Ok(depth)
    }

    /// Orders the cells in which any order gives the same image. Returns the smallest other one.
    fn least_real_tie(
        &self,
        ev: &mut Evaluation<'a>,
        colours: &mut Colours,
    ) -> Eval<Option<Vec<Point>>> {
        if is_discrete(colours) {
            return Ok(None);
        }
        let mut cells = vec![Vec::new(); colours.len()];
        for (&colour, point) in colours.iter().zip(0..) {
            cells[colour as usize].push(point);
        }
        let mut ties = Vec::new();
        for cell in cells.into_iter().filter(|cell| cell.len() > 1) {
            // A swap and a rotation generate all permutations of the cell.
            let is_free = self.is_fixed_by(ev, &cell[..2])?
                && (cell.len() == 2 || self.is_fixed_by(ev, &cell)?);
            match is_free {
                true => (cell.iter().zip(0..)).for_each(|(&it, nth)| colours[it as usize] += nth),
                false => ties.push(cell),
            }
        }
        Ok(ties.into_iter().min_by_key(Vec::len))
    }

    fn is_fixed_by(&self, ev: &mut Evaluation<'a>, rotated: &[Point]) -> Eval<bool> {
        let rotation = Permutation::rotation(self.places.len(), rotated);
        let image = self.group.permute(&rotation, ev, self.value)?;
        Ok(is_identical(image, self.value))
    }

    /// Tells the points of a cell apart by what comes of putting each first. Otherwise points that
    /// only look alike, such as those on cycles of different lengths, would be tried in all orders.
    fn split_by_trial(&mut self, colours: &mut Colours, cell: &[Point]) -> bool {
        let (mut signatures, mut orbits) = (vec![0; colours.len()], self.orbits(colours));
        for &point in cell {
            signatures[point as usize] = match orbits.least_of(point) {
                least if least < point => signatures[least as usize],
                _ => self.skeleton.refine(&mut put_first(colours, point)),
            };
        }
        split(colours, &signatures)
    }

    /// Under the known automorphisms that keep the colours.
    fn orbits(&self, colours: &Colours) -> Partition {
        let mut orbits = Partition::new(colours.len());
        for automorphism in &self.automorphisms {
            let pairs = || automorphism.images().iter().zip(0..);
            if pairs().all(|(&image, point)| colours[image as usize] == colours[point as usize]) {
                pairs().for_each(|(&image, point)| orbits.join(image, point));
            }
        }
        orbits
    }

    fn leaf(&mut self, ev: &mut Evaluation<'a>, colours: &Colours) -> Eval<usize> {
        let permutation: Permutation = colours.iter().map(|&it| self.places[it as usize]).collect();
        let image = self.group.permute(&permutation, ev, self.value)?;
        if let Some(twin) = self.leaves.iter().find(|it| is_identical(it.image, image)) {
            let automorphism = permutation.then(&twin.permutation.inverse());
            self.automorphisms.push(automorphism);
            // It maps the branch that this leaf is in to the one that the twin was found in.
            let shared = self.path.iter().zip(&twin.path);
            return Ok(shared.take_while(|(one, other)| one == other).count());
        }
        if (self.leaves.last()).is_none_or(|least| order(image, least.image).is_lt()) {
            self.leaves.push(Leaf {
                path: self.path.clone(),
                permutation,
                image,
            });
        }
        Ok(self.path.len())
    }
}

/// Gives the point a cell of its own, before the rest of its cell.
fn put_first(colours: &Colours, point: Point) -> Colours {
    let own = colours[point as usize];
    let others = colours.iter().zip(0..);
    Vec::from_iter(others.map(|(&colour, it)| colour + u32::from(colour == own && it != point)))
}

/// A total order of listed values, which is the same in every process.
fn order<'a>(left: Value<'a>, right: Value<'a>) -> Ordering {
    match (left.is_object(), right.is_object()) {
        _ if left == right => Ordering::Equal,
        (true, true) => {
            let outline = |value: Value| (value.kind(), value.items().len());
            let pairs = left.items().iter().zip(right.items());
            let mut orders = pairs.map(|(&left, &right)| order(left, right));
            let by_items = || orders.find(|it| it.is_ne()).unwrap_or(Ordering::Equal);
            outline(left).cmp(&outline(right)).then_with(by_items)
        }
        (false, false) => left.bits().cmp(&right.bits()),
        (left, right) => left.cmp(&right),
    }
}
