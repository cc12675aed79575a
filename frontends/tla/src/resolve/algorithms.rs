//! What reading the modules has shown about their PlusCal algorithms.

use lasso_diagnostics::{FileId, Problem, Sources};
use lasso_pluscal::{Outline, Settings};
use lasso_tla_syntax::ast::File;

#[derive(Default)]
pub struct Algorithms {
    pub(crate) settings: Settings,
    pub outlines: Vec<Outline>,
    /// The modules whose translation was made in this run.
    pub translated: Vec<String>,
    /// Some file stores a translation with another meaning, which is still to be checked.
    pub have_other_translation: bool,
    pub(crate) warnings: Vec<Problem>,
    corrections: Vec<(String, String)>,
}

impl Algorithms {
    pub(super) fn read(&mut self, sources: &mut Sources, file: FileId) -> Result<File, Problem> {
        let module = lasso_pluscal::read(sources, file, &self.settings)?;
        if module.is_fresh {
            let name = &module.tree.modules[0].name;
            self.translated.push(name.text.clone());
        }
        self.outlines.extend(module.outline);
        self.have_other_translation |= module.has_other;
        self.warnings.extend(module.warnings);
        self.corrections.extend(module.corrections);
        Ok(module.tree)
    }

    /// A stored translation says where an `assert` stood when it was translated.
    pub(crate) fn correct(&self, message: &mut String) {
        let mut corrections = self.corrections.iter();
        if let Some((stale, fresh)) = corrections.find(|(stale, _)| message.ends_with(stale)) {
            *message = message.replace(stale, fresh);
        }
    }
}
