//! The operator symbols: spellings, fixity and precedence.
//!
//! Lamport, "Specifying Systems", table 6. A precedence is a range, and two operators whose
//! ranges overlap need parentheses.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    Prefix,
    Infix,
    /// Infix, and may be chained without parentheses.
    Associative,
    Postfix,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Operator {
    /// Separated by spaces, the canonical one first.
    spellings: &'static str,
    pub fixity: Fixity,
    low: u8,
    high: u8,
}

impl Operator {
    pub fn name(&self) -> &'static str {
        self.spellings().next().unwrap_or_default()
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.spellings.split(' ')
    }

    /// Whether `x = a op b` means something else than `x = (a op b)`, or nothing.
    pub fn is_as_loose_as_equality(&self) -> bool {
        self.low <= 5 && self.fixity != Fixity::Prefix
    }

    pub fn binds_tighter_than(&self, other: &Operator) -> bool {
        self.low > other.high
    }
}

const fn operator(spellings: &'static str, fixity: Fixity, low: u8, high: u8) -> Operator {
    Operator {
        spellings,
        fixity,
        low,
        high,
    }
}

use Fixity::{Associative, Infix, Postfix, Prefix};

/// What `-` means where an operand is due.
pub const NEGATION: Operator = operator("-.", Prefix, 12, 12);

pub static OPERATORS: &[Operator] = &[
    operator(r"~ \lnot \neg ¬", Prefix, 4, 4),
    operator("[] □", Prefix, 4, 15),
    operator("<> ◇ ⋄", Prefix, 4, 15),
    operator("ENABLED", Prefix, 4, 15),
    operator("UNCHANGED", Prefix, 4, 15),
    operator("SUBSET", Prefix, 10, 13),
    operator("UNION", Prefix, 10, 13),
    operator("DOMAIN", Prefix, 10, 13),
    NEGATION,
    operator("=> ⇒ ⟹", Infix, 1, 1),
    operator(r"<=> \equiv ≡ ⇔ ⟺", Infix, 2, 2),
    operator("~> ↝ ⇝", Infix, 2, 2),
    operator("-+-> ⇸ ⥅", Infix, 2, 2),
    operator(r"/\ \land ∧", Associative, 3, 3),
    operator(r"\/ \lor ∨", Associative, 3, 3),
    operator("=", Infix, 5, 5),
    operator("# /= ≠", Infix, 5, 5),
    operator("<", Infix, 5, 5),
    operator(">", Infix, 5, 5),
    operator(r"<= =< \leq ≤", Infix, 5, 5),
    operator(r">= \geq ≥", Infix, 5, 5),
    operator(r"\in ∈", Infix, 5, 5),
    operator(r"\notin ∉", Infix, 5, 5),
    operator(r"\subset ⊂", Infix, 5, 5),
    operator(r"\subseteq ⊆", Infix, 5, 5),
    operator(r"\supset ⊃", Infix, 5, 5),
    operator(r"\supseteq ⊇", Infix, 5, 5),
    operator(r"\sqsubset ⊏", Infix, 5, 5),
    operator(r"\sqsubseteq ⊑", Infix, 5, 5),
    operator(r"\sqsupset ⊐", Infix, 5, 5),
    operator(r"\sqsupseteq ⊒", Infix, 5, 5),
    operator(r"\prec ≺", Infix, 5, 5),
    operator(r"\preceq ⪯ ≼", Infix, 5, 5),
    operator(r"\succ ≻", Infix, 5, 5),
    operator(r"\succeq ⪰ ≽", Infix, 5, 5),
    operator(r"\ll ≪", Infix, 5, 5),
    operator(r"\gg ≫", Infix, 5, 5),
    operator(r"\approx ≈", Infix, 5, 5),
    operator(r"\asymp ≍", Infix, 5, 5),
    operator(r"\cong ≅", Infix, 5, 5),
    operator(r"\doteq ≐", Infix, 5, 5),
    operator(r"\propto ∝", Infix, 5, 5),
    operator(r"\sim ∼", Infix, 5, 5),
    operator(r"\simeq ≃", Infix, 5, 5),
    operator(":= ≔", Infix, 5, 5),
    operator("::= ⩴", Infix, 5, 5),
    operator("-| ⊣", Infix, 5, 5),
    operator("|- ⊢", Infix, 5, 5),
    operator("=| ⫤", Infix, 5, 5),
    operator("|= ⊨", Infix, 5, 5),
    operator(r"\cdot ⋅", Associative, 5, 14),
    operator("@@", Associative, 6, 6),
    operator(":>", Infix, 7, 7),
    operator("<:", Infix, 7, 7),
    operator(r"\", Infix, 8, 8),
    operator(r"\cap \intersect ∩", Associative, 8, 8),
    operator(r"\cup \union ∪", Associative, 8, 8),
    operator(".. ‥", Infix, 9, 9),
    operator("... …", Infix, 9, 9),
    operator("!! ‼", Infix, 9, 13),
    operator("##", Associative, 9, 13),
    operator("$", Associative, 9, 13),
    operator("$$", Associative, 9, 13),
    operator("?? ⁇", Associative, 9, 13),
    operator(r"\sqcap ⊓", Associative, 9, 13),
    operator(r"\sqcup ⊔", Associative, 9, 13),
    operator(r"\uplus ⊎", Associative, 9, 13),
    operator(r"\wr ≀", Infix, 9, 14),
    operator("+", Associative, 10, 10),
    operator("++", Associative, 10, 10),
    operator(r"(+) \oplus ⊕", Associative, 10, 10),
    operator("%", Infix, 10, 11),
    operator("%%", Associative, 10, 11),
    operator("|", Associative, 10, 11),
    operator("|| ‖", Associative, 10, 11),
    operator(r"\X \times ×", Associative, 10, 13),
    operator("-", Associative, 11, 11),
    operator("--", Associative, 11, 11),
    operator(r"(-) \ominus ⊖", Associative, 11, 11),
    operator("*", Associative, 13, 13),
    operator("**", Associative, 13, 13),
    operator("/", Infix, 13, 13),
    operator("//", Infix, 13, 13),
    operator(r"\div ÷", Infix, 13, 13),
    operator("&", Associative, 13, 13),
    operator("&&", Associative, 13, 13),
    operator(r"(.) \odot ⊙", Associative, 13, 13),
    operator(r"(/) \oslash ⊘", Infix, 13, 13),
    operator(r"(\X) \otimes ⊗", Associative, 13, 13),
    operator(r"\o \circ ∘", Associative, 13, 13),
    operator(r"\bigcirc ◯", Associative, 13, 13),
    operator(r"\bullet ●", Associative, 13, 13),
    operator(r"\star ⋆", Associative, 13, 13),
    operator("^", Infix, 14, 14),
    operator("^^", Infix, 14, 14),
    operator("'", Postfix, 15, 15),
    operator("^+ ⁺", Postfix, 15, 15),
    operator("^*", Postfix, 15, 15),
    operator("^#", Postfix, 15, 15),
];
