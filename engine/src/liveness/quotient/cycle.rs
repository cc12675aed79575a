//! Finds a cycle of a fair component that meets every condition within one round.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::threads::Threads;
use crate::graph::condition::Condition;
use crate::graph::fair_cycle::Accepting;
use crate::graph::marks::{MarkedGraph, add_marks, share_a_mark};
use crate::graph::paths::Hop;
use crate::model::symmetry::Permutation;

/// A node, and the fairness condition that is sought from there, if any.
type Quest = (u32, Option<u32>);

/// From the component's entry. It heads for the nearest edge that helps, and then for home.
pub fn fair_round(threads: &Threads<'_>, component: &Accepting, condition: &Condition) -> Vec<Hop> {
    let (graph, start, count) = (threads.graph, component.entry(), threads.count());
    let (mut round, mut seen) = (Vec::<Hop>::new(), vec![0; graph.width()]);
    // These go by the conditions' numbers at the start, and `names` has their numbers here.
    let mut is_due = Vec::from_iter((0..count).map(|it| !threads.is_strong(it)));
    let (mut is_met, mut names) = (vec![false; count], Permutation::identity(count));
    loop {
        let here = round.last().map_or(start, |hop| graph.target(hop.edge));
        let unmet = (0..count).filter(|&it| is_due[it] && !is_met[it]);
        let mut quests = Vec::from_iter(unmet.map(|it| (here, Some(names.of(it as u32)))));
        let leg = if !condition.is_met_by(&seen) {
            let wanted = condition.wanted(&component.marks, &seen);
            quests.push((here, None));
            let helps = |hop: Hop| share_a_mark(graph.marks(hop.source, hop.edge), &wanted);
            shortest(threads, component, quests, &helps)
        } else if !quests.is_empty() {
            shortest(threads, component, quests, &|_| false)
        } else if here != start || round.is_empty() {
            let is_home = |hop: Hop| graph.target(hop.edge) == start;
            shortest(threads, component, vec![(here, None)], &is_home)
        } else {
            return round;
        };
        for hop in leg {
            add_marks(&mut seen, graph.marks(hop.source, hop.edge));
            for (thread, &name) in names.images().iter().enumerate() {
                is_due[thread] |= threads.is_enabled(hop.source, name as usize);
                is_met[thread] |= threads.meets(hop, name as usize);
            }
            names = names.then(threads.renaming(hop.edge));
            round.push(hop);
        }
    }
}

/// A shortest path within the component that ends a quest. One without a condition ends at a goal.
fn shortest(
    threads: &Threads<'_>,
    component: &Accepting,
    quests: Vec<Quest>,
    is_goal: &dyn Fn(Hop) -> bool,
) -> Vec<Hop> {
    let graph = threads.graph;
    let is_usable = |hop: &Hop| {
        let is_inside = component.nodes.binary_search(&graph.target(hop.edge));
        is_inside.is_ok() && !share_a_mark(graph.marks(hop.source, hop.edge), &component.avoided)
    };
    // Each with the index of the one before it, and the edge between them.
    let mut visits: IndexMap<Quest, Option<(usize, Hop)>, FxBuildHasher> =
        quests.into_iter().map(|quest| (quest, None)).collect();
    let mut head = 0;
    while let Some((&(source, sought), _)) = visits.get_index(head) {
        let hops = graph.edges(source).map(|edge| Hop { source, edge });
        for hop in hops.filter(is_usable) {
            if sought.map_or_else(|| is_goal(hop), |it| threads.meets(hop, it as usize)) {
                let back = std::iter::successors(Some((head, hop)), |&(index, _)| visits[index]);
                let mut path = Vec::from_iter(back.map(|(_, hop)| hop));
                path.reverse();
                return path;
            }
            let renamed = sought.map(|it| threads.renaming(hop.edge).of(it));
            let next = visits.entry((graph.target(hop.edge), renamed));
            next.or_insert(Some((head, hop)));
        }
        head += 1;
    }
    unreachable!("a fair component is connected, and meets each condition that it enables")
}
