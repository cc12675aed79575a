//! A definition in which two translations differ, and the messages that name such.

use itertools::Itertools;
use lasso_diagnostics::Problem;
use lasso_tla_syntax::ast::Name;

use crate::error::CODE;

const MAX_NAMED: usize = 8;

pub struct Difference {
    pub name: Name,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Changed,
    OnlyStored,
    OnlyFresh,
    /// Someone put it into the stored translation, which does not use it.
    Addition,
}

impl Difference {
    pub fn is_addition(&self) -> bool {
        self.kind == Kind::Addition
    }
}

pub fn stale(differences: &[Difference]) -> Problem {
    let names = names(differences);
    let message = format!("the stored translation differs from the algorithm in {names}");
    labelled(message, differences)
}

/// The differences are all additions.
pub fn misplaced(differences: &[Difference]) -> Problem {
    let message = format!("a new translation would overwrite {}", names(differences));
    labelled(message, differences).help("move this below `\\* END TRANSLATION`")
}

fn names(differences: &[Difference]) -> String {
    let quoted = differences.iter().map(|it| format!("`{}`", it.name.text));
    let names = quoted.take(MAX_NAMED).join(", ");
    match differences.len().saturating_sub(MAX_NAMED) {
        0 => names,
        rest => format!("{names} and {rest} more"),
    }
}

fn labelled(message: String, differences: &[Difference]) -> Problem {
    let label = |difference: &Difference| {
        let text = match difference.kind {
            Kind::Changed => "the algorithm means something else",
            Kind::OnlyStored | Kind::Addition => "not in the algorithm",
            Kind::OnlyFresh => "not in the stored translation",
        };
        (difference.name.span, text.to_owned())
    };
    Problem {
        labels: differences.iter().take(MAX_NAMED).map(label).collect(),
        ..Problem::new(CODE, message)
    }
}
