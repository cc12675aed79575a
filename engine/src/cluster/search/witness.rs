//! Brings the states of a counterexample together. Every process then replays it for itself.

use indexmap::IndexSet;

use super::DistributedSearch;
use crate::base::progress::Phase;
use crate::base::words::Word;
use crate::cluster::liveness::{DistributedLasso, Link};
use crate::cluster::net::GlobalId;
use crate::graph::{Edge, Graph, Lasso, StateId};
use crate::liveness::quotient::QuotientLasso;
use crate::ltl::Formula;
use crate::model::atoms::{Atom, AtomSet};
use crate::model::portable::{Portable, imported};
use crate::verdict::replay::{Replay, Site, Trace, Visited};
use crate::verdict::unfold::unfold;
use crate::verdict::{ClusterError, Task, Undecided, Verdict};

/// A few states in the model's own words. On a path, each is the parent of the next.
struct Excerpt {
    states: Vec<Vec<Word>>,
    keys: Vec<Option<Vec<Word>>>,
}

impl Visited for Excerpt {
    fn state(&self, state: StateId) -> &[Word] {
        &self.states[state.0 as usize]
    }

    fn key(&self, state: StateId) -> &[Word] {
        self.keys[state.0 as usize]
            .as_deref()
            .unwrap_or(self.state(state))
    }

    fn parent(&self, state: StateId) -> Option<StateId> {
        state.0.checked_sub(1).map(StateId)
    }
}

impl<M: Portable> DistributedSearch<'_, M> {
    pub(super) fn replay_fault(
        &self,
        site: Site<GlobalId>,
    ) -> Result<Verdict<M::Reason>, Undecided> {
        let path = match site {
            Site::Initial => Vec::new(),
            Site::Inspecting(place) | Site::Expanding(place) => self.path_to(place)?,
        };
        let last = StateId(path.len().saturating_sub(1) as u32);
        let site = match site {
            Site::Initial => Site::Initial,
            Site::Inspecting(_) => Site::Inspecting(last),
            Site::Expanding(_) => Site::Expanding(last),
        };
        let excerpt = self.excerpt(&path)?;
        let (reason, trace) = Replay::new(self.model, &excerpt).fault(site, None)?;
        Ok(Verdict::Fault { reason, trace })
    }

    pub(super) fn replay_lasso(
        &self,
        graph: &Graph,
        DistributedLasso { stem, cycle }: &DistributedLasso,
        violation: &Formula,
    ) -> Result<Trace, Undecided> {
        let links = [&stem[..], cycle].concat();
        let places = IndexSet::<GlobalId>::from_iter(links.iter().map(|link| link.source));
        let id = |link: &Link| StateId(places.get_index_of(&link.source).unwrap_or(0) as u32);
        let letters = self.cluster.collect(
            &links,
            |link| link.source,
            |link| {
                let state = StateId(link.source.index);
                let label = graph
                    .edge(graph.edge_range(state).start + link.nth as usize)
                    .label;
                let atoms = [
                    graph.state_labels.get(graph.label(state)),
                    graph.edge_labels.get(label),
                ];
                atoms.map(|atoms| Vec::from_iter(atoms.iter().map(|atom| atom.0)))
            },
        )?;
        let (mut part, mut edges) = (Graph::default(), Vec::new());
        let targets = links.iter().skip(1).chain(&cycle[..1]);
        for ((link, target), letter) in links.iter().zip(targets).zip(letters) {
            let [of_state, of_edge] = letter.map(|it| AtomSet::from_iter(it.into_iter().map(Atom)));
            if !part.contains(id(link)) {
                let label = part.state_labels.intern(&of_state);
                part.push_state(label, []);
            }
            edges.push(Edge {
                target: id(target),
                label: part.edge_labels.intern(&of_edge),
            });
        }
        let lasso = Lasso {
            start: StateId(0),
            cycle: edges.split_off(stem.len()),
            stem: edges,
        };
        let excerpt = self.excerpt(&Vec::from_iter(places))?;
        Ok(Replay::new(self.model, &excerpt).lasso(&part, &lasso, violation)?)
    }

    pub(super) fn unfold(
        &self,
        lasso: &QuotientLasso<GlobalId>,
        task: &Task,
        property: usize,
    ) -> Result<Verdict<M::Reason>, Undecided> {
        self.progress.enter(Phase::Replaying);
        let stored = self.excerpt(&lasso.states)?.states;
        let trace = unfold(self.model, lasso, &stored, task, property)?;
        Ok(Verdict::Violated { property, trace })
    }

    fn path_to(&self, last: GlobalId) -> Result<Vec<GlobalId>, ClusterError> {
        let (mut path, mut next) = (Vec::new(), Some(last));
        while let Some(GlobalId { owner, index }) = next {
            path.extend(next);
            next = self.cluster.broadcast(owner.into(), || {
                Some(GlobalId {
                    index: self.store.parent(StateId(index))?.0,
                    owner: self.parent_owners[index as usize],
                })
            })?;
        }
        path.reverse();
        Ok(path)
    }

    fn excerpt(&self, places: &[GlobalId]) -> Result<Excerpt, ClusterError> {
        let words = |place: &GlobalId| self.store.state(StateId(place.index)).to_vec();
        let shared = self.cluster.collect(places, |&place| place, words)?;
        let mut codec = self.codebook.as_ref().map(|codebook| codebook.codec());
        let states = Vec::from_iter(shared.iter().map(|it| imported(&mut codec, it).to_vec()));
        let mut worker = self.model.has_keys().then(|| self.model.plain_worker());
        let key =
            |(state, level): (&Vec<Word>, u32)| self.model.key_of(worker.as_mut()?, state, level);
        let keys = states.iter().zip(1..).map(key).collect();
        Ok(Excerpt { states, keys })
    }
}
