//! Orders the bits for a BDD, so that variables that depend on each other are close.
//!
//! Variables attract each other if their values meet, and less so if a constraint mentions both.
//! The two groups with the greatest mean attraction are joined until no two attract.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::circuit::{Bit, Circuit, Lit, Role};

/// A constraint on more variables says nothing about their order.
const MAX_CONSTRAINT_SIZE: usize = 100;
/// Linked variables of this many bits have their bits interleaved, as adders need.
const WIDE: usize = 5;
const MONITOR_WEIGHT: f64 = 0.01;

/// For each variable or group, how much the others attract it.
type Attractions = Vec<BTreeMap<usize, f64>>;

/// All bits of the circuit, from the root of a BDD to its leaves.
pub fn order_of_bits(circuit: &Circuit, constraints: &[Lit]) -> Vec<Bit> {
    let is_control = |it: &usize| circuit.variables[*it].role == Role::Control;
    // Counters are added last, and belong at the root.
    let controls = (0..circuit.variables.len()).rev().filter(is_control);
    let others = arrangement(&attractions(circuit, constraints)).into_iter();
    interleaved(circuit, controls.chain(others.filter(|it| !is_control(it))))
}

fn attractions(circuit: &Circuit, constraints: &[Lit]) -> Attractions {
    let mut attractions = vec![BTreeMap::new(); circuit.variables.len()];
    let mut add = |one: usize, other: usize, weight: f64| {
        let roles = [one, other].map(|it| circuit.variables[it].role);
        let factor = match roles.contains(&Role::Monitor) {
            true => MONITOR_WEIGHT,
            false => 1.0,
        };
        if !roles.contains(&Role::Control) {
            *attractions[one].entry(other).or_default() += weight * factor;
            *attractions[other].entry(one).or_default() += weight * factor;
        }
    };
    for &(one, other) in &circuit.links {
        let widths = [one, other].map(|it| circuit.variables[it].bits.len());
        add(one, other, widths[0].min(widths[1]) as f64);
    }
    let conjuncts = constraints.iter().flat_map(|&it| circuit.conjuncts(it));
    let supports = BTreeSet::from_iter(conjuncts.map(|conjunct| {
        let leaves = circuit.support(&[conjunct]).into_iter();
        let variables = leaves.map(|leaf| circuit.owners[leaf.bit]);
        BTreeSet::from_iter(variables.filter(|&it| circuit.variables[it].role != Role::Control))
    }));
    for support in supports.iter().filter(|it| it.len() <= MAX_CONSTRAINT_SIZE) {
        for &one in support {
            for &other in support.range(..one) {
                add(one, other, 1.0 / (support.len() - 1) as f64);
            }
        }
    }
    attractions
}

fn arrangement(attractions: &Attractions) -> Vec<usize> {
    let mut groups = Vec::from_iter((0..attractions.len()).map(|it| vec![it]));
    let mut between = attractions.clone();
    // Floats that are not negative are ordered as their bits are. Ties go to the first declared.
    let entry = |weight: f64, one: usize, other: usize, groups: &[Vec<usize>]| {
        let sizes = [one, other].map(|it| groups[it].len());
        let mean = weight / (sizes[0] * sizes[1]) as f64;
        (mean.to_bits(), std::cmp::Reverse((one, other)), sizes)
    };
    let mut queue = BinaryHeap::new();
    for (one, others) in between.iter().enumerate() {
        let later = others.range(one..);
        queue.extend(later.map(|(&other, &weight)| entry(weight, one, other, &groups)));
    }
    while let Some((_, std::cmp::Reverse((one, other)), sizes)) = queue.pop() {
        if sizes != [one, other].map(|it| groups[it].len()) {
            continue;
        }
        let pair = [one, other].map(|it| std::mem::take(&mut groups[it]));
        groups[one] = joined(pair, attractions);
        for (third, weight) in std::mem::take(&mut between[other]) {
            between[third].remove(&other);
            if third != one {
                *between[one].entry(third).or_default() += weight;
                *between[third].entry(one).or_default() += weight;
            }
        }
        let neighbours = between[one].iter();
        let pairs = neighbours.map(|(&third, &weight)| (weight, one.min(third), one.max(third)));
        queue.extend(pairs.map(|(weight, one, other)| entry(weight, one, other, &groups)));
    }
    groups.concat()
}

/// Turns each group so that what the other attracts is at the seam.
fn joined([mut first, mut second]: [Vec<usize>; 2], attractions: &Attractions) -> Vec<usize> {
    let leaning = |group: &[usize], other: &[usize]| {
        let other = BTreeSet::from_iter(other);
        let middle = (group.len() - 1) as f64 / 2.0;
        let moment = |(place, &variable): (usize, &usize)| {
            let pulls = attractions[variable]
                .iter()
                .filter(|it| other.contains(it.0));
            pulls.map(|it| it.1).sum::<f64>() * (place as f64 - middle)
        };
        group.iter().enumerate().map(moment).sum::<f64>()
    };
    if leaning(&first, &second) < 0.0 {
        first.reverse();
    }
    if leaning(&second, &first) > 0.0 {
        second.reverse();
    }
    first.append(&mut second);
    first
}

/// Each variable's bits, the most significant first.
fn interleaved(circuit: &Circuit, variables: impl Iterator<Item = usize>) -> Vec<Bit> {
    let bits_of = |variable: usize| circuit.variables[variable].bits.clone();
    let mut partners = vec![Vec::new(); circuit.variables.len()];
    for &(one, other) in &circuit.links {
        if bits_of(one).len() >= WIDE && bits_of(other).len() >= WIDE {
            partners[one].push(other);
            partners[other].push(one);
        }
    }
    let (mut order, mut is_placed) = (Vec::new(), vec![false; partners.len()]);
    for variable in variables {
        let (mut pending, mut bits) = (vec![variable], Vec::new());
        while let Some(member) = pending.pop() {
            if !std::mem::replace(&mut is_placed[member], true) {
                bits.extend(bits_of(member).enumerate());
                pending.extend(&partners[member]);
            }
        }
        bits.sort_by_key(|&(significance, _)| std::cmp::Reverse(significance));
        order.extend(bits.into_iter().map(|(_, bit)| bit));
    }
    order
}
