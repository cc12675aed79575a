//! A transition relation as a conjunction of clusters, with early quantification.
//!
//! After Ranjan, Aziz, Brayton, Plessier and Pixley, "Efficient BDD algorithms for FSM synthesis
//! and verification": the conjuncts are ordered, neighbours are merged, and the clusters are
//! ordered again for each direction.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::{Leaf, Lit};
use crate::limits::Work;
use crate::space::{Bdd, Space};

const MAX_CLUSTER_NODES: usize = 10_000;
/// Of the clusters that wait, only so many are weighed for each place.
const MAX_WEIGHED: usize = 500;

#[derive(Clone)]
pub struct Cluster {
    pub bdd: Bdd,
    /// It may have more than the BDD depends on.
    pub support: BTreeSet<Leaf>,
}

pub fn clusters(space: &Space<'_>, constraints: &[Lit]) -> Work<Vec<Cluster>> {
    let conjuncts = constraints
        .iter()
        .flat_map(|&it| space.circuit.conjuncts(it));
    let conjuncts = Vec::from_iter(conjuncts);
    let supports = conjuncts.iter().map(|&it| space.circuit.support(&[it]));
    let parts = space.bdds(&conjuncts)?.into_iter().zip(supports);
    let mut parts = Vec::from_iter(parts.map(|(bdd, support)| Cluster {
        bdd,
        support: support.into_iter().collect(),
    }));
    // By the variable that each constrains, from the leaves up.
    parts.sort_by_cached_key(|part| {
        let leaves = part.support.iter();
        std::cmp::Reverse(leaves.map(|&it| (it.is_next, space.level(it))).max())
    });
    let next = parts
        .iter()
        .flat_map(|it| &it.support)
        .filter(|it| it.is_next);
    let mut clusters: Vec<Cluster> = Vec::new();
    for (part, _) in ordered(&parts, &Vec::from_iter(next.copied()), true) {
        space.pause()?;
        if let Some(last) = clusters.last_mut()
            && let Some(both) = merged(&last.bdd, &part.bdd)?
        {
            last.bdd = both;
            last.support.extend(&part.support);
        } else {
            clusters.push(part.clone());
        }
    }
    Ok(clusters)
}

fn merged(one: &Bdd, other: &Bdd) -> Work<Option<Bdd>> {
    let sizes = [one.size(), other.size()];
    if sizes[0].min(sizes[1]) > MAX_CLUSTER_NODES {
        return Ok(None);
    }
    let limit = MAX_CLUSTER_NODES.max(sizes[0]).max(sizes[1]);
    Ok(Some(one.and(other)?).filter(|both| both.size() <= limit))
}

/// Each cluster, with the quantified variables that no later one mentions. The next is always the
/// one that brings its variables nearest to being quantified, and brings in the fewest others.
fn ordered<'a>(
    clusters: &'a [Cluster],
    quantified: &[Leaf],
    is_backward: bool,
) -> Vec<(&'a Cluster, Vec<Leaf>)> {
    let mut uses = FxHashMap::from_iter(quantified.iter().map(|&leaf| (leaf, 0_u32)));
    for leaf in clusters.iter().flat_map(|it| &it.support) {
        uses.entry(*leaf).and_modify(|count| *count += 1);
    }
    let (mut pending, mut order) = (Vec::from_iter(clusters), Vec::new());
    let mut present = FxHashSet::<Leaf>::default();
    while !pending.is_empty() {
        let worth = |leaf: &Leaf| {
            let gain = uses
                .get(leaf)
                .map_or(0.0, |&count| f64::from(count).powi(-2));
            let is_new = leaf.is_next != is_backward && !present.contains(leaf);
            gain - f64::from(is_new)
        };
        let scores = pending
            .iter()
            .map(|it| it.support.iter().map(worth).sum::<f64>());
        let best = scores
            .take(MAX_WEIGHED)
            .enumerate()
            .rev()
            .max_by(|one, other| one.1.total_cmp(&other.1));
        let cluster = pending.remove(best.map_or(0, |it| it.0));
        present.extend(&cluster.support);
        let is_finished = |leaf: &Leaf| {
            uses.get_mut(leaf).is_some_and(|count| {
                *count -= 1;
                *count == 0
            })
        };
        order.push((
            cluster,
            cluster
                .support
                .iter()
                .copied()
                .filter(is_finished)
                .collect(),
        ));
    }
    order
}

/// Each cluster, with the variables that are quantified with it.
pub struct Schedule(Vec<(Bdd, Bdd)>);

impl Schedule {
    pub fn new(
        space: &Space<'_>,
        clusters: &[Cluster],
        quantified: &[Leaf],
        is_backward: bool,
    ) -> Work<Self> {
        let mentioned = FxHashSet::from_iter(clusters.iter().flat_map(|it| &it.support));
        let unused = quantified.iter().filter(|it| !mentioned.contains(it));
        let mut steps = vec![(
            space.everything.clone(),
            space.cube(unused.map(|&it| (it, true)))?,
        )];
        for (cluster, finished) in ordered(clusters, quantified, is_backward) {
            let finished = space.cube(finished.into_iter().map(|it| (it, true)))?;
            steps.push((cluster.bdd.clone(), finished));
        }
        Ok(Self(steps))
    }

    /// The conjunction of the clusters and `start`, without the quantified variables.
    pub fn apply(&self, space: &Space<'_>, start: &Bdd) -> Work<Bdd> {
        let mut product = start.clone();
        for (cluster, finished) in &self.0 {
            space.pause()?;
            product = product.and_exists(cluster, finished)?;
        }
        Ok(product)
    }
}
