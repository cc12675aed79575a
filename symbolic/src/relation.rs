//! A transition relation as a conjunction of clusters, with early quantification.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::circuit::{Leaf, Lit};
use crate::limits::Work;
use crate::space::{Bdd, Space};

const MAX_CLUSTER_NODES: usize = 2_000;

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
    let mut clusters: Vec<Cluster> = Vec::new();
    for mut part in parts {
        space.pause()?;
        if let Some(last) = clusters.last_mut()
            && let sizes = [last.bdd.size(), part.bdd.size()]
            && sizes[0].min(sizes[1]) <= MAX_CLUSTER_NODES
            && let both = last.bdd.and(&part.bdd)?
            && both.size() <= MAX_CLUSTER_NODES.max(sizes[0]).max(sizes[1])
        {
            last.bdd = both;
            last.support.append(&mut part.support);
        } else {
            clusters.push(part);
        }
    }
    Ok(clusters)
}

/// Each cluster, with the variables that no later one mentions.
pub struct Schedule(Vec<(Bdd, Bdd)>);

impl Schedule {
    pub fn new(space: &Space<'_>, clusters: &[Cluster], quantified: &[Leaf]) -> Work<Self> {
        let mut uses = FxHashMap::from_iter(quantified.iter().map(|&leaf| (leaf, 0)));
        for leaf in clusters.iter().flat_map(|it| &it.support) {
            uses.entry(*leaf).and_modify(|count| *count += 1);
        }
        let unused = uses.iter().filter(|it| *it.1 == 0).map(|it| (*it.0, true));
        let mut steps = vec![(space.everything.clone(), space.cube(unused)?)];
        let mut pending = Vec::from_iter(clusters);
        while !pending.is_empty() {
            // The one that brings its variables nearest to being quantified.
            let gain = |cluster: &Cluster| {
                let counts = cluster.support.iter().filter_map(|it| uses.get(it));
                counts
                    .map(|&count| 1.0 / f64::from(count * count))
                    .sum::<f64>()
            };
            let gains = pending.iter().map(|it| gain(it)).enumerate().rev();
            let best = gains.max_by(|one, other| one.1.total_cmp(&other.1));
            let cluster = pending.remove(best.map_or(0, |it| it.0));
            let mut finished = Vec::new();
            for leaf in &cluster.support {
                if let Some(count) = uses.get_mut(leaf) {
                    *count -= 1;
                    finished.extend((*count == 0).then_some((*leaf, true)));
                }
            }
            steps.push((cluster.bdd.clone(), space.cube(finished)?));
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
