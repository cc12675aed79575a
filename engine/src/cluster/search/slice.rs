//! What this process generated for one slice of a round, in the words that the cluster shares.

use super::shuffle::{Header, Packet, owner_of};
use super::source::Source;
use crate::base::words::{Word, with_width};
use crate::graph::LabelId;
use crate::model::atoms::AtomSet;
use crate::model::batch::States;
use crate::model::portable::{Codebook, Codec};
use crate::model::{ActionId, Sink, Step};
use crate::search::bfs::{LocalLabels, Records};

/// A step that waits for the codebook to be extended, in the model's own words.
struct Parked {
    step: usize,
    target: Vec<Word>,
    key: Option<Vec<Word>>,
}

#[derive(Default)]
#[repr(align(128))]
pub struct Slice {
    pub sources: Vec<Source>,
    targets: Records,
    /// Empty unless the model has keys.
    keys: Records,
    pub labels: Vec<LabelId>,
    pub actions: Vec<ActionId>,
    /// For each step that has been packed, in that order, where it went.
    pub owners: Vec<u8>,
    pub state_labels: LocalLabels,
    pub edge_labels: LocalLabels,
    parked: Vec<Parked>,
    pub codec: Option<Box<dyn Codec>>,
}

impl Slice {
    pub fn new(codebook: Option<&dyn Codebook>) -> Self {
        Self {
            codec: codebook.map(Codebook::codec),
            ..Self::default()
        }
    }

    pub fn clear(&mut self) {
        self.parked.clear();
        self.sources.clear();
        self.targets.clear();
        self.keys.clear();
        self.labels.clear();
        self.actions.clear();
    }

    pub fn step_count(&self) -> u32 {
        self.targets.len() as u32
    }

    #[inline(always)]
    fn push(&mut self, Step { target, key, .. }: Step<'_>) {
        let Some(codec) = &mut self.codec else {
            self.targets.push(target);
            return key.into_iter().for_each(|key| self.keys.push(key));
        };
        let exported = codec.export(target);
        let mut is_known = exported.is_some();
        self.targets.push(exported.unwrap_or_default());
        if let Some(exported) = key.map(|key| codec.export_key(key)) {
            is_known &= exported.is_some();
            self.keys.push(exported.unwrap_or_default());
        }
        if !is_known {
            self.parked.push(Parked {
                step: self.targets.len() - 1,
                target: target.to_vec(),
                key: key.map(<[Word]>::to_vec),
            });
        }
    }

    /// `None` once every step has been translated.
    pub fn take_delta(&mut self) -> Option<Vec<u8>> {
        let codec = self.codec.as_mut().filter(|_| !self.parked.is_empty());
        codec.map(|codec| codec.take_delta())
    }

    pub fn translate_parked(&mut self) {
        let Some(codec) = &mut self.codec else {
            return;
        };
        let mut translate = |Parked { step, target, key }: &Parked| {
            self.targets.set(*step, codec.export(target)?);
            if let Some(key) = key {
                self.keys.set(*step, codec.export_key(key)?);
            }
            Some(())
        };
        self.parked.retain(|parked| translate(parked).is_none());
    }

    /// The steps of the chosen sources, in one packet for each process.
    pub fn pack(
        &mut self,
        processes: usize,
        is_chosen: impl Fn(&Source) -> bool,
    ) -> Vec<Vec<Word>> {
        debug_assert!(self.parked.is_empty());
        let (keys, targets) = match self.keys.len() {
            0 => (&self.targets, None),
            _ => (&self.keys, Some(&self.targets)),
        };
        let widths = [keys.stride(), targets.map_or(0, Records::stride)];
        let expected = keys.len() / processes * 5 / 4;
        let mut packets = Vec::from_iter((0..processes).map(|_| Packet::start(widths, expected)));
        self.owners.clear();
        let (owners, keys) = (&mut self.owners, keys.states(0..keys.len()));
        with_width(
            keys.width,
            #[inline(always)]
            |width| {
                for source in self.sources.iter().filter(|source| is_chosen(source)) {
                    for (step, ordinal) in source.steps.clone().zip(0..) {
                        let key = States { width, ..keys }.get(step as usize);
                        let (owner, header) =
                            (owner_of(key, processes), Header::new(source, ordinal));
                        let packet = &mut packets[owner];
                        packet.extend(std::iter::once(header.0).chain(key.iter().copied()));
                        if let Some(targets) = targets {
                            packet.extend_from_slice(targets.get(step as usize));
                        }
                        owners.push(owner as u8);
                    }
                }
            },
        );
        packets
    }
}

pub struct SliceSink<'a> {
    pub slice: &'a mut Slice,
    pub source: &'a mut Source,
    pub level: u32,
    pub keeps_edges: bool,
    /// Until the other processes have been asked, the ample steps are taken to be enough.
    pub needs_all_steps: bool,
}

impl Sink for SliceSink<'_> {
    #[inline]
    fn label(&mut self, atoms: &AtomSet) {
        self.source.label = self.slice.state_labels.intern(atoms);
    }

    #[inline(always)]
    fn step(&mut self, step: Step<'_>) {
        self.slice.push(step);
        self.slice.actions.push(step.action);
        self.source.steps.end += 1;
        if self.keeps_edges {
            let label = self.slice.edge_labels.intern(step.atoms);
            self.slice.labels.push(label);
        }
    }

    fn stutter(&mut self) {
        self.source.stutters = true;
    }

    fn withheld(&mut self, count: u64) {
        self.source.withheld += count;
    }

    fn needs_all_steps(&mut self) -> bool {
        self.source.is_tentative = !self.needs_all_steps;
        self.needs_all_steps
    }

    fn level(&self) -> u32 {
        self.level
    }
}
