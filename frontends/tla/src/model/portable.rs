//! What a checkpoint or a peer needs of a search beside its states. The types that are written
//! are part of the format of a checkpoint.

use std::sync::atomic::{AtomicU64, Ordering};

use lasso_diagnostics::{FileId, Span};
use lasso_engine::base::encoding::{DecodeError, from_bytes, to_bytes};
use lasso_engine::base::identity::Identity;
use lasso_engine::base::words::Word;
use lasso_engine::model::portable::{Codebook, Portable};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::codebook::SharedLayout;
use super::{Coverage, Model, Pass, Worker};
use crate::code::{Effect, is_built_in};
use crate::eval::{Evaluator, Input, Properties};
use crate::value::{Permanent, TableBuilder, ValueTable};

#[derive(Serialize, Deserialize)]
struct Notes {
    /// By an action's name and the offset of its text.
    coverage: Vec<(String, u32, Coverage)>,
    has_cut: bool,
    witnessed: Vec<u64>,
    inputs: Vec<(Input, u64)>,
    /// Of a specification whose steps can change it.
    memory: Option<Memory>,
}

/// Follows the [`Notes`]. A checkpoint without it comes from a search that inspected no state
/// before expanding it.
#[derive(Serialize, Deserialize)]
struct Appendix {
    uninspected: u64,
    properties: Properties,
    /// Each by the name of its module and its offsets there.
    idle_updates: Vec<(String, u32, u32)>,
}

#[derive(Serialize, Deserialize)]
struct Memory {
    random: Xoshiro256PlusPlus,
    values: ValueTable,
    registers: Vec<(Saved, Saved)>,
}

#[derive(Serialize, Deserialize)]
enum Saved {
    Listed(u32),
    /// As it is shown. It can be restored only where the registers have it already.
    Unlisted(String),
}

impl Model {
    /// What another run must have in common with this one to continue its searches.
    pub fn identity(&self) -> Identity {
        let mut identity = Identity::default();
        for (name, text) in self
            .runtime
            .sources
            .texts()
            .filter(|(name, _)| !is_built_in(name))
        {
            identity.add(format!("the text of `{name}`"), text);
        }
        identity.add(
            "the check for deadlock",
            [self.settings.check_deadlock.into()],
        );
        identity.add("`--coverage`", [self.settings.counts_coverage.into()]);
        identity.add("the seed", self.runtime.host.seed.to_le_bytes());
        let mut builder = TableBuilder::new(&self.runtime.symbols);
        let first = Vec::from_iter(self.first_state.iter().map(|&value| builder.add(value)));
        identity.add(
            "the first initial state",
            to_bytes(&(builder.finish(), first)),
        );
        self.settings.string_order.add_to(&mut identity);
        identity
    }

    fn memory(&self) -> Memory {
        let (registers, random) = {
            let now = self.runtime.host.mutable();
            (now.registers.clone(), now.random.clone())
        };
        let mut evaluator = Evaluator::new(self.runtime, self.layout);
        let mut builder = TableBuilder::new(&self.runtime.symbols);
        let mut save = |value: Permanent| match evaluator.constant(|ev| ev.storable(value.get())) {
            Ok(listed) => Saved::Listed(builder.add(listed)),
            Err(_) => Saved::Unlisted(self.runtime.show(value.get()).to_string()),
        };
        let registers = registers
            .iter()
            .map(|(&key, &value)| (save(key), save(value)));
        Memory {
            random,
            registers: registers.collect(),
            values: builder.finish(),
        }
    }

    fn restore(&self, memory: Memory) -> Option<()> {
        let values = memory
            .values
            .values(&self.runtime.symbols, self.runtime.pool)?;
        let shown = |value: Permanent| self.runtime.show(value.get()).to_string();
        let present = self.runtime.host.mutable().registers.clone();
        let value = |saved: &Saved| -> Option<Permanent> {
            let mut present = present.keys().chain(present.values()).copied();
            match saved {
                Saved::Listed(index) => values.get(*index as usize).copied(),
                Saved::Unlisted(text) => present.find(|&it| shown(it) == *text),
            }
        };
        let pairs = memory
            .registers
            .iter()
            .map(|(key, held)| value(key).zip(value(held)));
        let registers = pairs.collect::<Option<_>>()?;
        let mut now = self.runtime.host.mutable();
        (now.registers, now.random) = (registers, memory.random);
        Some(())
    }

    fn appendix(&self) -> Appendix {
        let now = self.runtime.host.mutable();
        let place = |span: &Span| (self.module_at(span.file).to_owned(), span.start, span.end);
        Appendix {
            uninspected: self.uninspected.load(Ordering::Relaxed),
            properties: now.properties.clone(),
            idle_updates: now.idle_updates.iter().map(place).collect(),
        }
    }

    fn module_at(&self, file: FileId) -> &str {
        let mut definitions = self.runtime.program.definitions.iter();
        let first = definitions.find(|definition| definition.name_span.file == file);
        first.map_or("", |definition| &definition.module)
    }

    fn add_appendix(&self, appendix: Option<Appendix>) {
        let host = &self.runtime.host;
        let Some(appendix) = appendix else {
            let queued = host.progress.status().counts.queued;
            return self.uninspected.store(queued, Ordering::Relaxed);
        };
        self.uninspected
            .store(appendix.uninspected, Ordering::Relaxed);
        let mut now = host.mutable();
        now.properties.extend(appendix.properties);
        for (module, start, end) in appendix.idle_updates {
            let mut bodies = (self.runtime.program.definitions.iter())
                .filter(|definition| definition.module == module)
                .map(|definition| definition.body.span);
            let span = bodies.next().map(|body| Span { start, end, ..body });
            now.idle_updates.extend(span);
        }
    }
}

impl Portable for Pass<'_> {
    fn variant(&self) -> Vec<u8> {
        let waived = (&self.waived.names, self.waived.deadlock);
        let mut variant = to_bytes(&(self.symmetry.is_some(), self.is_temporal, waived));
        if let Some(symmetry) = self.symmetry.filter(|_| !self.continues_trusting) {
            let name = |point: &Permanent| self.model.runtime.show(point.get()).to_string();
            let names = Vec::from_iter(symmetry.group.points().iter().map(name));
            variant.extend(to_bytes(&(names, symmetry.group.generators())));
        }
        variant
    }

    fn codebook(&self) -> Option<Box<dyn Codebook + '_>> {
        let model = self.model;
        let picks_variables = model.viewed_variables.is_some() && self.symmetry.is_none();
        let has_handles_in_keys = model.checks.view.is_some() && !picks_variables;
        Some(Box::new(SharedLayout::new(model, has_handles_in_keys)))
    }

    fn key_of(&self, worker: &mut Worker, state: &[Word], level: u32) -> Option<Vec<Word>> {
        worker.key_of(self, state, level)
    }

    fn take_metadata(&self) -> Vec<u8> {
        let model = self.model;
        let coverage = model.actions.take_coverage().into_iter();
        let take = |count: &AtomicU64| count.swap(0, Ordering::Relaxed);
        let notes = Notes {
            coverage: coverage
                .map(|(action, it)| (action.name, action.span.start, it))
                .collect(),
            has_cut: model.actions.has_cut(),
            witnessed: model.witnessed.iter().map(take).collect(),
            inputs: model.runtime.host.inputs.all(),
            memory: model.is_stateful().then(|| model.memory()),
        };
        to_bytes(&(notes, model.appendix()))
    }

    fn add_metadata(&self, notes: &[u8], _: u32) -> Result<(), DecodeError> {
        let model = self.model;
        let (notes, appendix) = match from_bytes::<(Notes, Appendix)>(notes) {
            Ok((notes, appendix)) => (notes, Some(appendix)),
            Err(_) => (from_bytes::<Notes>(notes)?, None),
        };
        model.add_appendix(appendix);
        for (input, digest) in notes.inputs {
            model
                .runtime
                .host
                .inputs
                .confirm(input, digest, &model.runtime.symbols)?;
        }
        for (name, start, coverage) in notes.coverage {
            model.actions.add_coverage(&name, start, coverage);
        }
        if notes.has_cut {
            model.actions.note_cut();
        }
        for (count, more) in model.witnessed.iter().zip(notes.witnessed) {
            count.fetch_add(more, Ordering::Relaxed);
        }
        let restored = notes
            .memory
            .map_or(Some(()), |memory| model.restore(memory));
        restored.ok_or_else(|| DecodeError::Input("a register that cannot be listed".to_owned()))
    }

    fn recall_parents(&self, pairs: &mut dyn Iterator<Item = (&[Word], Option<&[Word]>)>) {
        if self.model.checks.effect == Effect::Historic {
            pairs.for_each(|(state, parent)| self.model.note_parent(state, parent));
        }
    }
}
