//! Lean's names for the user's. None can be taken for a keyword, or for a name of the export's own.

use std::collections::HashSet;

/// The words that the export uses itself, and then those of Lean that could be TLA+ names.
const RESERVED: &str = "
    s t h Assume Bag Constants False Fn Goal Goals Int Manual Neg Nonempty Option Prop Reach Set
    Spec State String Tla True Types mk none rec some assumed holds reached rfl
    unfold_spec Main Proof
    Sort Type abbrev admit at attribute axiom break by by_elab calc catch class continue def
    deriving do else end example exists export extends finally for forall from fun generalizing
    grind_pattern have haveI hiding if import in include inductive infix infixl infixr initialize
    instance lemma let letI let_delayed let_expr let_fun local macro macro_rules match match_expr
    matches meta module mut mutual namespace nat_lit nofun nomatch noncomputable nonrec notation
    omit opaque open partial postfix prefix private protected public renaming repeat return scoped
    seal section set_option show sorry structure suffices syntax termination_by then theorem this
    try universe unless unsafe unseal until using variable where while with elab decreasing_by
    coinductive dbg_trace idbg leading_parser trailing_parser simproc dsimproc
    recOn casesOn noConfusion noConfusionType ctorIdx ext ext_iff";

/// Names that are in use.
#[derive(Clone, Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// The nearest name that is free, even where capitals count for nothing, as in a file's name.
    pub fn claim_ignoring_case(&mut self, wanted: &str) -> String {
        self.claim_by(wanted, str::to_lowercase)
    }

    pub fn claim(&mut self, wanted: &str) -> String {
        self.claim_by(wanted, str::to_owned)
    }

    pub fn release(&mut self, name: &str) {
        self.0.remove(name);
    }

    fn claim_by(&mut self, wanted: &str, key: fn(&str) -> String) -> String {
        let stem = identifier(wanted);
        let mut name = stem.clone();
        for number in 2.. {
            if self.0.insert(key(&name)) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        name
    }
}

fn identifier(text: &str) -> String {
    let is_plain = |character: &char| character.is_ascii_alphanumeric() || *character == '_';
    let kept: String = text.chars().filter(is_plain).collect();
    match kept.chars().next() {
        None => "op".to_owned(),
        Some(first) if !first.is_ascii_alphabetic() => format!("x{kept}"),
        Some(_) if RESERVED.split_whitespace().any(|it| it == kept) => kept + "_",
        Some(_) => kept,
    }
}

/// A string literal. It is on one line, whatever the text has.
pub fn quoted(text: &str) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' | '\u{10000}'.. => character.to_string(),
        _ => format!("\\u{:04x}", character as u32),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_names_are_the_same_or_are_reserved() {
        let mut names = Names::default();
        let claimed =
            ["at", "at_", "Set", "2pc", "\\prec", "++", "--", "s"].map(|it| names.claim(it));
        assert_eq!(
            claimed,
            ["at_", "at__2", "Set_", "x2pc", "prec", "op", "op_2", "s_"]
        );
    }

    #[test]
    fn text_cannot_leave_its_quotes() {
        assert_eq!(quoted("\" ∨ True\n\\"), r#""\" \u2228 True\u000a\\""#);
    }
}
