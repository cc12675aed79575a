//! Lowers a model's specifications, and gives each a title.

use lasso_diagnostics::Sources;
use lasso_symbolic::Tableau;
use rustc_hash::FxHashMap;

use super::constraints::listed;
use super::instances::{Declared, shown};
use super::temporal::Context;
use super::{Lowerer, Scope};
use crate::error::Lowered;
use crate::model::{Model, Moment, Property, Specification};
use crate::syntax::ast::{self, Item, Logic};
use crate::value::Faults;

const MAX_TITLE: usize = 60;

impl<'a> Lowerer<'a> {
    pub(super) fn specify(
        &mut self,
        declared: &Declared<'a>,
        model: &mut Model,
        sources: &Sources,
    ) -> Lowered<()> {
        let mut uses = FxHashMap::<String, usize>::default();
        for &(instance, item) in &declared.items {
            let Item::Specification(written) = item else {
                continue;
            };
            let mut title = title(written, sources);
            if self.instances[instance].place.contains('.') {
                title += &format!(" in {}", shown(&self.instances[instance].place));
            }
            let count = uses.entry(title.clone()).or_default();
            *count += 1;
            if *count > 1 {
                title += &format!(" (#{count})");
            }
            let mut faults = Faults::default();
            model.specifications.push(Specification {
                property: self.property(written, Scope::of(instance), &mut faults)?,
                span: written.span,
                title,
            });
            model.faults.extend(listed(faults, Moment::AnyState));
        }
        Ok(())
    }

    fn property(
        &mut self,
        written: &'a ast::Specification,
        scope: Scope,
        faults: &mut Faults,
    ) -> Lowered<Property> {
        let first = &written.formulas[0];
        Ok(match written.logic {
            Logic::Invariant => Property::Invariant(self.in_one_state(first, scope, faults)?),
            Logic::Ctl => Property::Ctl(self.ctl(first, scope, faults)?),
            Logic::Ltl => {
                let mut monitors = Tableau::exact();
                let past = Some(&mut monitors);
                let formula = self.ltl(
                    first,
                    &mut Context {
                        scope,
                        faults,
                        past,
                    },
                )?;
                Property::Ltl(formula, monitors.system)
            }
            Logic::Delay { is_longest } => Property::Delay {
                is_longest,
                from: self.state_predicate(first, scope, faults)?,
                to: self.state_predicate(&written.formulas[1], scope, faults)?,
            },
        })
    }
}

fn title(written: &ast::Specification, sources: &Sources) -> String {
    if let Some(name) = &written.name {
        return name.text.clone();
    }
    let lines = sources.snippet(written.span).lines();
    let code = lines.flat_map(|line| line.split("--").next());
    let mut text = Vec::from_iter(code.flat_map(str::split_whitespace)).join(" ");
    if let Some((cut, _)) = text.char_indices().nth(MAX_TITLE) {
        text = format!(
            "{}… (line {})",
            &text[..cut],
            sources.start_of(written.span).line
        );
    }
    match written.logic {
        Logic::Delay { is_longest: true } => format!("MAX[{text}]"),
        Logic::Delay { is_longest: false } => format!("MIN[{text}]"),
        _ => format!("{} {text}", written.keyword.text),
    }
}
