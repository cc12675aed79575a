//! What this process generated for one slice of a round, in the words that the cluster shares.

use std::ops::Range;

use super::inbox::{Header, Parcel, home_of};
use crate::atoms::AtomSet;
use crate::explore::{LocalLabels, Records};
use crate::graph::LabelId;
use crate::model::{ActionId, Sink, Step, Word};
use crate::portable::{Lexicon, Translator};

/// One state of this process, or a batch of initial states.
#[derive(Clone, Default)]
pub struct Source {
    /// Its place among the round's states: those of all processes, and those of this one.
    pub offset: u32,
    pub own_offset: u32,
    pub steps: Range<u32>,
    pub label: LabelId,
    pub stutters: bool,
    pub withheld: u64,
    /// Its steps are an ample subset, which may close a cycle.
    pub is_tentative: bool,
}

impl Source {
    pub fn at(offset: u32, own_offset: u32, first_step: u32) -> Self {
        Self {
            offset,
            own_offset,
            steps: first_step..first_step,
            ..Self::default()
        }
    }
}

/// A step that waits for the lexicon to learn something, in the model's own words.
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
    pub homes: Vec<u8>,
    pub state_labels: LocalLabels,
    pub edge_labels: LocalLabels,
    parked: Vec<Parked>,
    pub translator: Option<Box<dyn Translator>>,
}

impl Slice {
    pub fn new(lexicon: Option<&dyn Lexicon>) -> Self {
        Self {
            translator: lexicon.map(Lexicon::translator),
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
        let Some(translator) = &mut self.translator else {
            self.targets.push(target);
            return key.into_iter().for_each(|key| self.keys.push(key));
        };
        let exported = translator.export(target);
        let mut is_known = exported.is_some();
        self.targets.push(exported.unwrap_or_default());
        if let Some(exported) = key.map(|key| translator.export_key(key)) {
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
    pub fn take_lesson(&mut self) -> Option<Vec<u8>> {
        let translator = self.translator.as_mut().filter(|_| !self.parked.is_empty());
        translator.map(|translator| translator.take_lesson())
    }

    pub fn translate_parked(&mut self) {
        let Some(translator) = &mut self.translator else {
            return;
        };
        let mut translate = |Parked { step, target, key }: &Parked| {
            self.targets.set(*step, translator.export(target)?);
            if let Some(key) = key {
                self.keys.set(*step, translator.export_key(key)?);
            }
            Some(())
        };
        self.parked.retain(|parked| translate(parked).is_none());
    }

    /// The steps of the chosen sources, in one parcel for each process.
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
        let mut parcels = Vec::from_iter((0..processes).map(|_| Parcel::start(widths, expected)));
        self.homes.clear();
        for source in self.sources.iter().filter(|source| is_chosen(source)) {
            for (step, ordinal) in source.steps.clone().zip(0..) {
                let key = keys.get(step as usize);
                let home = home_of(key, processes);
                let parcel = &mut parcels[home];
                parcel.push(Header::new(source, ordinal).0);
                parcel.extend(key.iter().copied());
                if let Some(targets) = targets {
                    parcel.extend_from_slice(targets.get(step as usize));
                }
                self.homes.push(home as u8);
            }
        }
        parcels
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
        self.source.label = self.slice.state_labels.local.intern(atoms);
    }

    #[inline(always)]
    fn step(&mut self, step: Step<'_>) {
        self.slice.push(step);
        self.slice.actions.push(step.action);
        self.source.steps.end += 1;
        if self.keeps_edges {
            let label = self.slice.edge_labels.local.intern(step.atoms);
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
