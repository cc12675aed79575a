//! Brings the states of a counterexample together. Every process then replays it for itself.

use indexmap::IndexSet;

use super::round::Culprit;
use super::search::SharedSearch;
use super::{Place, Trouble};
use crate::atoms::{Atom, AtomSet};
use crate::check::{Undecided, Verdict};
use crate::explore::Site;
use crate::graph::{Edge, Graph, Lasso, StateId};
use crate::liveness::{Link, SharedLasso};
use crate::ltl::Formula;
use crate::model::Word;
use crate::portable::{Portable, imported};
use crate::replay::{Replay, Trace, Visited};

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

impl<M: Portable> SharedSearch<'_, M> {
    pub(super) fn replay_fault(&self, culprit: Culprit) -> Result<Verdict<M::Reason>, Undecided> {
        let path = match culprit {
            Culprit::Initial => Vec::new(),
            Culprit::Inspecting(place) | Culprit::Expanding(place) => self.path_to(place)?,
        };
        let last = StateId(path.len().saturating_sub(1) as u32);
        let site = match culprit {
            Culprit::Initial => Site::Initial,
            Culprit::Inspecting(_) => Site::Inspecting(last),
            Culprit::Expanding(_) => Site::Expanding(last),
        };
        let excerpt = self.excerpt(&path)?;
        let (reason, trace) = Replay::new(self.model, &excerpt).fault(site, None)?;
        Ok(Verdict::Fault { reason, trace })
    }

    pub(super) fn replay_lasso(
        &self,
        graph: &Graph,
        SharedLasso { stem, cycle }: &SharedLasso,
        violation: &Formula,
    ) -> Result<Trace, Undecided> {
        let links = [&stem[..], cycle].concat();
        let places = IndexSet::<Place>::from_iter(links.iter().map(|link| link.source));
        let id = |link: &Link| StateId(places.get_index_of(&link.source).unwrap_or(0) as u32);
        let letters = self.cluster.collect(
            &links,
            |link| link.source,
            |link| {
                let state = StateId(link.source.index);
                let label = graph.edges(state)[link.nth as usize].label;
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

    fn path_to(&self, last: Place) -> Result<Vec<Place>, Trouble> {
        let (mut path, mut next) = (Vec::new(), Some(last));
        while let Some(Place { home, index }) = next {
            path.extend(next);
            next = self.cluster.hear(home.into(), || {
                Some(Place {
                    index: self.store.parent(StateId(index))?.0,
                    home: self.parent_homes[index as usize],
                })
            })?;
        }
        path.reverse();
        Ok(path)
    }

    fn excerpt(&self, places: &[Place]) -> Result<Excerpt, Trouble> {
        let words = |place: &Place| self.store.state(StateId(place.index)).to_vec();
        let shared = self.cluster.collect(places, |&place| place, words)?;
        let mut translator = self.lexicon.as_ref().map(|lexicon| lexicon.translator());
        let states = Vec::from_iter(
            shared
                .iter()
                .map(|it| imported(&mut translator, it).to_vec()),
        );
        let mut worker = self.model.has_keys().then(|| self.model.plain_worker());
        let key =
            |(state, level): (&Vec<Word>, u32)| self.model.key_of(worker.as_mut()?, state, level);
        let keys = states.iter().zip(1..).map(key).collect();
        Ok(Excerpt { states, keys })
    }
}
