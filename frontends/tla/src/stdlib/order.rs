//! Which native operators can tell model values apart. One that is not named here is taken to.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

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

fn set_of(names: &'static str) -> FxHashSet<&'static str> {
    names.split_whitespace().collect()
}

pub fn is_blind_to_order(native: &Native) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| set_of(BLIND));
    NAMES.contains(native.name)
}

pub fn watches_the_order(native: &Native) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| set_of(SELF_WATCHING));
    NAMES.contains(native.name)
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
