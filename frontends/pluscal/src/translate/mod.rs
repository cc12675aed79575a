//! From an algorithm to TLA+ text, with a map back to the algorithm.
//!
//! `macros`, `labels` and `names` rewrite the tree. `shape` decides what the translation consists
//! of, and `steps` cuts the bodies at their labels. `actions`, `fairness` and `module` then write.

mod actions;
mod fairness;
mod labels;
mod macros;
mod module;
mod names;
mod shape;
mod steps;
mod writer;

use lasso_diagnostics::Problem;

use self::shape::Shape;
pub use self::writer::Text;
use crate::options::Options;
use crate::outline::{self, Outline, RoutineKind};
use crate::syntax::ast::{Algorithm, Kind, Name};

/// A process is at this label when it has ended, and at the other when a procedure has ended
/// without a `return`.
pub const DONE: &str = "Done";
const ERROR: &str = "Error";
pub const PC: &str = "pc";
const STACK: &str = "stack";
pub const DEFAULT_VALUE: &str = "defaultInitValue";
pub const ASSERTION_FAILURE: &str = "Failure of assertion at ";

pub struct Translation {
    pub text: Text,
    pub outline: Outline,
    pub added_labels: Vec<Name>,
}

/// `source` is the text of the algorithm's file.
pub fn translate(
    written: &Algorithm,
    options: &Options,
    source: &str,
) -> Result<Translation, Problem> {
    let mut algorithm = written.clone();
    macros::expand(&mut algorithm)?;
    let added_labels = labels::add(&mut algorithm, options)?;
    let renamings = names::resolve(&mut algorithm)?;
    let shape = Shape::new(written, &algorithm, options);
    let steps = steps::of(&algorithm);
    let text = module::write(&shape, &steps, &renamings, source)?;
    let as_written = |routine: usize, name: &str| {
        let mut labels = renamings.iter().filter(|it| it.label_of == Some(routine));
        let renaming = labels.find(|it| it.new == name);
        renaming.map_or(name, |it| &it.old.text).to_owned()
    };
    let steps = steps.iter().map(|step| outline::Step {
        label: as_written(step.routine, &step.label.name.text),
        value: step.label.name.text.clone(),
        action: shape.action_name(step).to_owned(),
        routine: step.routine,
        modifier: step.label.modifier,
        span: step.label.span,
        parts: step.parts.clone(),
    });
    let routines = (algorithm.routines.iter().enumerate()).map(|(index, it)| outline::Routine {
        kind: match it.kind {
            Kind::Procedure => RoutineKind::Procedure,
            Kind::Main => RoutineKind::Main,
            Kind::Process { is_set: false, .. } => RoutineKind::Process,
            Kind::Process { is_set: true, .. } => RoutineKind::ProcessSet,
        },
        name: written.routines[index].name.text.clone(),
        action: it.name.text.clone(),
        header: it.header,
        end: it.end,
        entry: steps::entry(it).to_owned(),
        fairness: shape.fairness_of(it),
        calls: shape.calls[index].clone(),
    });
    let outline = Outline {
        header: algorithm.header,
        has_default_value: algorithm.bindings().any(|it| it.value.is_none()),
        routines: routines.collect(),
        steps: steps.collect(),
    };
    Ok(Translation {
        text,
        outline,
        added_labels,
    })
}
