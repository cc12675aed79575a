//! The operators that Lean or the prelude has, with their types.

use lasso_tla::Op;

use crate::term::Spelling::{self, Annotated, Function, Infix};
use crate::types::{BOOLEAN, INTEGER, TypeId, Types};

pub const IFF: u32 = 20;
pub const IMPLIES: u32 = 25;
pub const RELATION: u32 = 50;
pub const SUM: u32 = 65;
const PRODUCT: u32 = 70;

pub const EQUAL: Spelling = Infix("=", RELATION);
pub const NOT_IN: Spelling = Infix("∉", RELATION);

/// The types of the operands, and last that of the result. `a` and `b` stand for any type, `B` for
/// Boolean and `I` for integer. `{t` is a set, `<t` a sequence and `[kt` a function.
pub type Signature = &'static str;

pub type Operator = (Spelling, Signature);

pub fn of_op(op: &Op) -> Option<Operator> {
    Some(match op {
        Op::Implies => (Infix("→", IMPLIES), "BBB"),
        Op::Equivalent => (Infix("↔", IFF), "BBB"),
        Op::Equal => (EQUAL, "aaB"),
        Op::NotEqual => (Infix("≠", RELATION), "aaB"),
        Op::In => (Infix("∈", RELATION), "a{aB"),
        Op::NotIn => (NOT_IN, "a{aB"),
        Op::Subset => (Infix("⊆", RELATION), "{a{aB"),
        Op::Less => (Infix("<", RELATION), "IIB"),
        Op::LessOrEqual => (Infix("≤", RELATION), "IIB"),
        Op::Greater => (Infix(">", RELATION), "IIB"),
        Op::GreaterOrEqual => (Infix("≥", RELATION), "IIB"),
        Op::Add => (Infix("+", SUM), "III"),
        Op::Subtract => (Infix("-", SUM), "III"),
        Op::Range => (Function("Set.range"), "II{I"),
        Op::Union => (Infix("∪", SUM), "{a{a{a"),
        Op::Intersection => (Infix("∩", PRODUCT), "{a{a{a"),
        Op::Difference => (Infix("\\", PRODUCT), "{a{a{a"),
        Op::Powerset => (Function("Set.powerset"), "{a{{a"),
        Op::BigUnion => (Function("Set.bigUnion"), "{{a{a"),
        Op::FunctionSet => (Function("Fn.all"), "{a{b{[ab"),
        Op::Domain => (Function("Fn.dom"), "[ab{a"),
        _ => return None,
    })
}

/// Of the standard and the community modules.
pub fn of_name(name: &str) -> Option<Operator> {
    Some(match name {
        "Nat" => (Function("Set.nat"), "{I"),
        "Int" => (Annotated("Set.all _"), "{I"),
        "*" => (Infix("*", PRODUCT), "III"),
        "^" => (Function("Tla.pow"), "III"),
        "%" => (Function("Tla.mod"), "III"),
        "\\div" => (Function("Tla.div"), "III"),
        "-." => (Function("Neg.neg"), "II"),
        "Cardinality" => (Function("Set.card"), "{aI"),
        "IsFiniteSet" => (Function("Set.Finite"), "{aB"),
        "Max" => (Function("Set.max"), "{II"),
        "Min" => (Function("Set.min"), "{II"),
        ":>" => (Function("Fn.single"), "ab[ab"),
        "@@" => (Function("Fn.merge"), "[ab[ab[ab"),
        "Range" | "ToSet" => (Function("Fn.image"), "[ab{b"),
        "Seq" => (Function("Fn.sequences"), "{a{<a"),
        "Len" => (Function("Fn.len"), "<aI"),
        "\\o" => (Function("Fn.concat"), "<a<a<a"),
        "Append" => (Function("Fn.append"), "<aa<a"),
        "Head" => (Function("Fn.head"), "<aa"),
        "Last" => (Function("Fn.last"), "<aa"),
        "Tail" => (Function("Fn.tail"), "<a<a"),
        "SubSeq" => (Function("Fn.subSeq"), "<aII<a"),
        "IsPrefix" => (Function("Fn.IsPrefix"), "<a<aB"),
        "Contains" => (Function("Fn.Contains"), "<aaB"),
        "(+)" => (Function("Bag.add"), "[aI[aI[aI"),
        "(-)" => (Function("Bag.sub"), "[aI[aI[aI"),
        "IsABag" => (Function("Bag.IsBag"), "[aIB"),
        "CopiesIn" => (Function("Bag.copies"), "a[aII"),
        _ => return None,
    })
}

/// With new types for `a` and `b`.
pub fn instantiate(signature: Signature, types: &mut Types) -> Vec<TypeId> {
    let variables = [types.fresh(), types.fresh()];
    let mut letters = signature.chars();
    std::iter::from_fn(|| read(&mut letters, variables, types)).collect()
}

fn read(
    letters: &mut std::str::Chars,
    variables: [TypeId; 2],
    types: &mut Types,
) -> Option<TypeId> {
    Some(match letters.next()? {
        'a' => variables[0],
        'b' => variables[1],
        'B' => BOOLEAN,
        'I' => INTEGER,
        '{' => read(letters, variables, types).map(|element| types.set(element))?,
        '<' => read(letters, variables, types).map(|entry| types.function(INTEGER, entry))?,
        _ => {
            let key = read(letters, variables, types)?;
            read(letters, variables, types).map(|entry| types.function(key, entry))?
        }
    })
}
