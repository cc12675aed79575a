//! Which native operators can tell model values apart. One that is not named here is taken to.

use crate::eval::Native;

/// These commute with every permutation of model values.
const BLIND: &str = r"Nat Int Real Infinity + - -. * / ^ % \div < > <= >= .. & | ^^ shiftR Not atoi
    Cardinality IsFiniteSet kSubset Max Min Any Permutations
    Seq Len \o Append Head Tail SubSeq SelectSeq SortSeq ToSet SetToSeqs Contains Last IsPrefix
    IsSuffix FlattenSeq ReplaceFirstSubSeq ReplaceAllSubSeqs SelectInSubSeq SelectLastInSubSeq
    :> @@ Range IsInjective (+) (-) BagUnion BagCardinality IsABag Reached PathsWithoutRepeats
    Print PrintT Assert AssertEq TLCEval TLCDefer TLCCache TLCSet
    CSVWrite CSVWriteRecord JsonSerialize ndJsonSerialize IOSerialize CBORSerialize";

/// These go by the order of a set, and see to it themselves that a watch learns of that.
const SELF_WATCHING: &str =
    "SetToSeq FoldSet FoldLeft FoldRight FoldFunction FoldFunctionOnSet MapThenFoldSet";

fn is_among(names: &str, native: &Native) -> bool {
    names.split_whitespace().any(|name| name == native.name)
}

pub fn is_blind_to_order(native: &Native) -> bool {
    is_among(BLIND, native)
}

pub fn watches_the_order(native: &Native) -> bool {
    is_among(SELF_WATCHING, native)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_that_of_an_operator() {
        let natives = crate::stdlib::natives();
        for name in [BLIND, SELF_WATCHING].join(" ").split_whitespace() {
            assert!(natives.iter().any(|it| it.name == name), "{name}");
        }
    }
}
