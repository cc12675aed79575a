//! The native operators, in terms of those of the checker's evaluator.

use lasso_certificate::{Expressions, Id, Values};

/// Each as a body over its parameters, in prefix form. `%N` is the local with that index, where the
/// last parameter is 0, and it may be applied. A quantifier's body sees one more local, and that of
/// a fold two: an entry, and then the result so far.
const BODIES: &[(&str, &str)] = &[
    ("Nat", "(naturals)"),
    ("Int", "(integers)"),
    ("*", "(times %1 %0)"),
    ("^", "(power %1 %0)"),
    ("%", "(modulo %1 %0)"),
    ("\\div", "(divide %1 %0)"),
    ("-.", "(negate %0)"),
    ("Cardinality", "(cardinality %0)"),
    ("IsFiniteSet", "(isFiniteSet %0)"),
    ("Max", "(max %0)"),
    ("Min", "(min %0)"),
    (
        "kSubset",
        "(filter (powerset %0) (equal (cardinality %0) %2))",
    ),
    ("FoldSet", "(fold (setToSeq %0) %1 (%4 %1 %0))"),
    ("Seq", "(sequences %0)"),
    ("Len", "(length %0)"),
    ("\\o", "(concatenate %1 %0)"),
    ("Append", "(append %1 %0)"),
    ("Head", "(head %0)"),
    ("Tail", "(tail %0)"),
    ("Last", "(last %0)"),
    ("SubSeq", "(subsequence %2 %1 %0)"),
    ("SelectSeq", "(select %1 (%1 %0))"),
    ("Contains", "(contains %1 %0)"),
    ("ToSet", "(image %0)"),
    ("SetToSeq", "(setToSeq %0)"),
    (
        "SetToSeqs",
        "(map (permutations %0) (fold %0 (tuple) (append %0 %1)))",
    ),
    ("FlattenSeq", "(fold %0 (tuple) (concatenate %0 %1))"),
    ("FoldLeft", "(fold %0 %1 (%4 %0 %1))"),
    (
        "FoldRight",
        "(fold (fold %1 (tuple) (concatenate (tuple %1) %0)) %0 (%4 %1 %0))",
    ),
    (
        "IsPrefix",
        "(and (atMost (length %1) (length %0)) (equal %1 (subsequence %0 1 (length %1))))",
    ),
    (
        "IsSuffix",
        "(and (atMost (length %1) (length %0))
            (equal %1 (subsequence %0 (plus 1 (minus (length %0) (length %1))) (length %0))))",
    ),
    (":>", "(single %1 %0)"),
    ("@@", "(override %1 %0)"),
    ("Permutations", "(permutations %0)"),
    ("Range", "(image %0)"),
    ("IsInjective", "(isInjective %0)"),
    ("FoldFunction", "(fold %0 %1 (%4 %1 %0))"),
    (
        "FoldFunctionOnSet",
        "(fold (setToSeq %0) %2 (%5 (apply %3 %1) %0))",
    ),
    ("(+)", "(bagAdd %1 %0)"),
    ("(-)", "(bagSubtract %1 %0)"),
    ("BagUnion", "(bagUnion %0)"),
    ("BagCardinality", "(bagCardinality %0)"),
    ("IsABag", "(isABag %0)"),
    ("Assert", "(if %1 TRUE FAILED)"),
    ("Print", "%0"),
    ("PrintT", "TRUE"),
    ("TLCEval", "%0"),
];

/// `None` if the checker lacks the operator.
pub fn body_of(name: &str, expressions: &mut Expressions, values: &mut Values) -> Option<Id> {
    let (_, text) = BODIES.iter().find(|(known, _)| *known == name)?;
    let text = text.replace('(', " ( ").replace(')', " ) ");
    read(&mut text.split_whitespace(), expressions, values)
}

/// `None` at a closing parenthesis.
fn read<'t>(
    words: &mut impl Iterator<Item = &'t str>,
    expressions: &mut Expressions,
    values: &mut Values,
) -> Option<Id> {
    let (head, operands) = match words.next()? {
        ")" => return None,
        "(" => {
            let head = words.next()?;
            let operands = std::iter::from_fn(|| read(words, expressions, values));
            (head, Vec::from_iter(operands))
        }
        word => (word, Vec::new()),
    };
    Some(match (head, head.strip_prefix('%')) {
        ("TRUE", _) => expressions.literal(values.boolean(true)),
        ("1", _) => expressions.literal(values.integer(1)),
        ("FAILED", _) => expressions.undefined("an assertion fails"),
        (_, Some(index)) => expressions.numbered("local", index.parse().ok()?, &operands),
        (_, None) => expressions.apply(head, &operands),
    })
}
