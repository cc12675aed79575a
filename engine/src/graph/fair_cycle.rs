//! Decides a condition component by component.
//!
//! A component that fails as a whole loses the edges that no accepted cycle can use, and is split
//! again (Emerson and Lei, 1987; Sun et al., CAV 2009). That settles any number of weak and strong
//! fairness conditions in polynomial time. Only a choice between two regions makes the search
//! branch (Baier et al., ATVA 2019).

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::condition::{Condition, Verdict};
use super::marks::{MarkedGraph, add_marks};
use super::scc::SccFinder;
use crate::base::limits::{Limit, TooLarge};

const MAX_REMEMBERED_VERDICTS: usize = 1 << 16;

/// Strongly connected nodes whose edges together meet the condition.
#[derive(Clone, Debug)]
pub struct Accepting {
    pub nodes: Rc<[u32]>,
    /// Edges with one of these marks are left out.
    pub avoided: Vec<u64>,
    /// The marks of the other edges between the nodes.
    pub marks: Vec<u64>,
}

impl Accepting {
    /// Its node nearest to the start, if nodes are numbered breadth first.
    pub fn entry(&self) -> u32 {
        *self.nodes.iter().min().expect("a component has a node")
    }
}

/// A component that has not been rejected.
#[derive(Clone)]
struct Candidate {
    /// In ascending order.
    nodes: Rc<[u32]>,
    avoided: Vec<u64>,
    marks: Vec<u64>,
    /// The operands of disjunctions to which this branch of the search is committed.
    chosen: Vec<usize>,
}

/// Finds an accepting component among `nodes`, preferring one with a low number.
pub fn find_accepting(
    graph: &impl MarkedGraph,
    nodes: &[u32],
    condition: &Condition,
) -> Result<Option<Accepting>, TooLarge> {
    find(Search::new(graph, condition), nodes, &mut |_| None)
}

/// Gives `None` for a component that will do, and otherwise fewer nodes to look among.
pub type Narrow<'a> = dyn FnMut(&Accepting) -> Option<Vec<u32>> + 'a;

/// The same, with a further demand that marks cannot express.
pub fn find_accepting_where(
    graph: &impl MarkedGraph,
    nodes: &[u32],
    condition: &Condition,
    narrow: &mut Narrow<'_>,
) -> Result<Option<Accepting>, TooLarge> {
    let mut search = Search::new(graph, condition);
    search.keeps_all_accepting = true;
    find(search, nodes, narrow)
}

fn find<G: MarkedGraph>(
    mut search: Search<'_, G>,
    nodes: &[u32],
    narrow: &mut Narrow<'_>,
) -> Result<Option<Accepting>, TooLarge> {
    let condition = search.judge.condition;
    search.split(nodes, vec![0; search.judge.required.len()], &[], None);
    let mut branches: usize = 0;
    let mut last_branched: FxHashMap<usize, usize> = FxHashMap::default();
    while let Some(candidate) = search.pending.pop() {
        // Many components that each need a few branches are no sign of an explosion.
        if candidate.chosen.is_empty() {
            branches = 0;
        }
        match search
            .judge
            .verdict(&candidate.marks, &candidate.chosen)
            .clone()
        {
            Verdict::Accept => {
                let accepting = Accepting {
                    nodes: candidate.nodes,
                    avoided: candidate.avoided,
                    marks: candidate.marks,
                };
                let Some(rest) = narrow(&accepting) else {
                    return Ok(Some(accepting));
                };
                search.split(&rest, accepting.avoided, &candidate.chosen, None);
            }
            Verdict::Reject => {}
            Verdict::Avoid(marks) => search.shrink(candidate, &marks, None),
            Verdict::Choose(open) => {
                branches += 1;
                Limit::Branches.admit(branches)?;
                // The latest choice led to a dead end. Making it first shows soon whether the
                // earlier ones mattered at all.
                let latest = open
                    .into_iter()
                    .max_by_key(|gate| last_branched.get(gate).copied());
                let gate = latest.expect("an unmet condition has an unmet part");
                last_branched.insert(gate, branches);
                for &option in condition.operands(gate).iter().rev() {
                    let mut branch = candidate.clone();
                    branch.chosen.push(option);
                    search.pending.push(branch);
                }
            }
        }
    }
    Ok(None)
}

/// Those of `nodes` that may lie on an accepted cycle, in ascending order. This never branches,
/// so it may keep too many; for weak and strong fairness it is exact.
pub fn fair_cores(graph: &impl MarkedGraph, nodes: &[u32], condition: &Condition) -> Vec<u32> {
    let mut cores = Vec::new();
    let mut search = Search::new(graph, condition);
    search.split(nodes, vec![0; graph.width()], &[], Some(&mut cores));
    while let Some(candidate) = search.pending.pop() {
        match search.judge.verdict(&candidate.marks, &[]).clone() {
            Verdict::Avoid(marks) => search.shrink(candidate, &marks, Some(&mut cores)),
            _ => cores.extend_from_slice(&candidate.nodes),
        }
    }
    cores.sort_unstable();
    cores
}

struct Search<'a, G> {
    finder: SccFinder<'a, G>,
    judge: VerdictCache<'a>,
    pending: Vec<Candidate>,
    keeps_all_accepting: bool,
}

impl<'a, G: MarkedGraph> Search<'a, G> {
    fn new(graph: &'a G, condition: &'a Condition) -> Self {
        Self {
            finder: SccFinder::new(graph),
            judge: VerdictCache::new(condition, graph.width()),
            pending: Vec::new(),
            keeps_all_accepting: false,
        }
    }

    fn shrink(&mut self, candidate: Candidate, marks: &[u64], accepted: Option<&mut Vec<u32>>) {
        let Candidate {
            nodes,
            mut avoided,
            chosen,
            ..
        } = candidate;
        add_marks(&mut avoided, marks);
        self.split(&nodes, avoided, &chosen, accepted);
    }

    /// Queues the components that are not rejected, the lowest on top. The accepting ones go to
    /// `accepted`; without it, only the lowest of them matters.
    fn split(
        &mut self,
        nodes: &[u32],
        avoided: Vec<u64>,
        chosen: &[usize],
        mut accepted: Option<&mut Vec<u32>>,
    ) {
        let first_new = self.pending.len();
        let mut lowest_accepting: Option<Candidate> = None;
        self.finder.split(nodes, &avoided, |component| {
            let candidate = || {
                let mut nodes = component.nodes.to_vec();
                nodes.sort_unstable();
                let (avoided, marks) = (avoided.clone(), component.marks.to_vec());
                Candidate {
                    nodes: nodes.into(),
                    avoided,
                    marks,
                    chosen: chosen.to_vec(),
                }
            };
            match (self.judge.verdict(component.marks, chosen), &mut accepted) {
                (Verdict::Accept, Some(accepted)) => accepted.extend_from_slice(component.nodes),
                (Verdict::Accept, None) if self.keeps_all_accepting => {
                    self.pending.push(candidate());
                }
                (Verdict::Accept, None) => {
                    let lowest = lowest_accepting
                        .as_ref()
                        .map_or(u32::MAX, |best| best.nodes[0]);
                    if component.nodes.iter().any(|&node| node < lowest) {
                        lowest_accepting = Some(candidate());
                    }
                }
                (Verdict::Reject, _) => {}
                _ if component.is_single_loop => {}
                _ => self.pending.push(candidate()),
            }
        });
        self.pending.extend(lowest_accepting);
        self.pending[first_new..].sort_by_key(|candidate| Reverse(candidate.nodes[0]));
    }
}

/// Remembers verdicts, since millions of small components share a few sets of marks.
pub struct VerdictCache<'a> {
    condition: &'a Condition,
    required: Vec<u64>,
    chosen: Vec<usize>,
    verdicts: hashbrown::HashMap<Vec<u64>, Verdict, rustc_hash::FxBuildHasher>,
}

impl<'a> VerdictCache<'a> {
    pub fn new(condition: &'a Condition, width: usize) -> Self {
        Self {
            condition,
            required: condition.required(width),
            chosen: Vec::new(),
            verdicts: Default::default(),
        }
    }

    #[inline]
    pub fn verdict(&mut self, marks: &[u64], chosen: &[usize]) -> &Verdict {
        // Most components are one stuttering state that some weak fairness rules out.
        if self
            .required
            .iter()
            .zip(marks)
            .any(|(required, marks)| required & !marks != 0)
        {
            return &Verdict::Reject;
        }
        if !self.chosen.iter().eq(chosen) || self.verdicts.len() >= MAX_REMEMBERED_VERDICTS {
            self.chosen = chosen.to_vec();
            self.verdicts = Default::default();
        }
        self.verdicts
            .entry_ref(marks)
            .or_insert_with(|| self.condition.judge(marks, chosen))
    }
}
