//! The list of built-in modules.

use std::sync::LazyLock;

use super::files::unsupported;
use super::library::Library;
use super::{
    bags, cbor, collections, csv, folds, graphs, io_utils, json, native, numbers, random,
    sequences, statistics, svg, tlc, tlc_ext,
};
use crate::code::{NativeCall, Op};
use crate::eval::Native;

/// A module whose text is in the file of its name.
macro_rules! module {
    ($name:literal) => {
        module!($name, &[])
    };
    ($name:literal, $natives:expr) => {
        Library::new(
            $name,
            $natives,
            include_str!(concat!("modules/", $name, ".tla")),
        )
    };
}

/// The module that holds the proofs of a library of theorems.
macro_rules! proofs {
    ($name:literal) => {
        Library::new(
            concat!($name, "_proofs"),
            &[],
            concat!("EXTENDS TLAPS, ", $name),
        )
    };
}

static STANDARD: &[Library] = &[
    Library::new("Naturals", numbers::NATURALS, "")
        .standard()
        .overriding(r"Nat + - * ^ < > <= >= .. % \div"),
    Library::new("Integers", numbers::INTEGERS, "EXTENDS Naturals")
        .standard()
        .overriding(r"Int -. Nat + - * ^ < > <= >= .. % \div"),
    Library::new("Reals", numbers::REALS, "EXTENDS Integers").standard(),
    Library::new("Sequences", sequences::SEQUENCES, "")
        .standard()
        .overriding(r"Seq Len \o Append Head Tail SubSeq SelectSeq"),
    Library::new("FiniteSets", numbers::FINITE_SETS, "")
        .standard()
        .overriding("IsFiniteSet Cardinality"),
    module!("Bags", bags::BAGS).standard().overriding(
        r"IsABag BagToSet SetToBag BagIn EmptyBag (+) (-) BagUnion \sqsubseteq BagOfAll
        BagCardinality CopiesIn",
    ),
    Library::new("TLC", tlc::TLC, "").standard().overriding(
        "Print PrintT Assert JavaTime TLCGet TLCSet :> @@ Permutations SortSeq RandomElement Any
        ToString TLCEval",
    ),
];

static FROM_TLC: &[Library] = &[
    module!("TLCExt", tlc_ext::TLC_EXT).overriding(
        "AssertError PickSuccessor ToTrace CounterExample Trace TLCDefer TLCNoOp TLCModelValue
        TLCCache TLCFP TLCGetOrDefault TLCEvalDefinition",
    ),
    module!("Randomization", random::RANDOMIZATION).overriding("RandomSubset RandomSetOfSubsets"),
    Library::new("Json", json::JSON, "").overriding(
        "ToJson ToJsonArray ToJsonObject JsonSerialize JsonDeserialize ndJsonSerialize
        ndJsonDeserialize",
    ),
    module!("RealTime"),
    module!("Toolbox"),
    Library::new(
        "_Possible",
        &[],
        "LOCAL INSTANCE TLCExt\n_Counts == TLCGetOrDefault(\"s:_possible\", <<>>)",
    )
    .overriding("_Counts"),
];

static DIFFERENTIAL_EQUATIONS: &[Native] = &[native("Integrate", 4, |_, _| {
    unsupported("solving a differential equation")
})];

static COMMUNITY: &[Library] = &[
    Library::new("Folds", folds::FOLDS, ""),
    module!("Functions", folds::FUNCTIONS)
        .overriding("IsInjective AntiFunction FoldFunction FoldFunctionOnSet"),
    module!("FiniteSetsExt", collections::FINITE_SETS_EXT).overriding("FoldSet Quantify kSubset"),
    module!("SequencesExt", collections::SEQUENCES_EXT).overriding(
        "SetToSeq SetToSeqs Contains LongestCommonPrefix FoldSeq FoldLeft FoldRight FoldLeftDomain
        FoldRightDomain ReplaceFirstSubSeq ReplaceAllSubSeqs IsPrefix SelectInSeq SelectInSubSeq
        SelectLastInSeq SelectLastInSubSeq RemoveFirst RemoveFirstMatch Suffixes AllSubSeqs",
    ),
    module!("BagsExt").overriding("FoldBag"),
    module!("Bitwise", numbers::BITWISE).overriding("And Or Xor shiftR"),
    Library::new("CBOR", cbor::CBOR, "")
        .overriding("ToCBOR FromCBOR CBORSerialize CBORDeserialize"),
    module!("Combinatorics").overriding("choose"),
    Library::new("CSV", csv::CSV, "").overriding("CSVWrite CSVWriteRecord CSVRead CSVRecords"),
    Library::new("DifferentialEquations", DIFFERENTIAL_EQUATIONS, ""),
    module!("DyadicRationals").overriding("Reduce"),
    module!("Relation"),
    module!("Graphs").overriding("SimplePath AreConnectedIn IsStronglyConnected"),
    module!("UndirectedGraphs").overriding("SimplePath AreConnectedIn ConnectedComponents"),
    Library::new("_GraphSearch", graphs::GRAPH_SEARCH, ""),
    Library::new("GraphViz", graphs::GRAPH_VIZ, "").overriding("DotDiGraph"),
    module!("HTML"),
    module!("IOUtils", io_utils::IO_UTILS).overriding(
        "IOSerialize IODeserialize Serialize Deserialize IOExec IOEnvExec IOExecTemplate
        IOEnvExecTemplate IOEnv atoi",
    ),
    module!("Quorum"),
    module!("ShiViz"),
    Library::new("Statistics", statistics::STATISTICS, "EXTENDS Naturals").overriding("ChiSquare"),
    module!("SVG", svg::SVG)
        .overriding("SVGElemToString NodeOfRingNetwork NodesOfDirectedMultiGraph PointOnLine"),
    module!("VectorClocks", graphs::VECTOR_CLOCKS).overriding("CausalOrder"),
];

static GENERATOR: &[Native] = &[native("Gen", 1, |_, _| {
    unsupported("generating the values of an Apalache type")
})];

static APALACHE: &[Library] = &[
    module!("Apalache", GENERATOR),
    module!("Variants"),
    module!("Option"),
];

/// The names of their theorems are in `theorems.txt`.
static PROOF_SYSTEM: &[Library] = &[
    module!("TLAPS"),
    module!("NaturalsInduction"),
    module!("WellFoundedInduction"),
    module!("BagsTheorems"),
    module!("FiniteSetTheorems"),
    module!("SequencesExtTheorems"),
    extending("FiniteSetsExtTheorems", "EXTENDS FiniteSetsExt"),
    extending("FoldsTheorems", "EXTENDS Folds, FiniteSets"),
    extending("FunctionTheorems", "EXTENDS Functions, FiniteSets"),
    extending("GraphTheorems", "EXTENDS Graphs"),
    extending("QuorumTheorems", "EXTENDS Quorum, Integers, FiniteSets"),
    extending(
        "SequenceTheorems",
        "EXTENDS Sequences, Functions, WellFoundedInduction",
    ),
    proofs!("NaturalsInduction"),
    proofs!("WellFoundedInduction"),
    proofs!("BagsTheorems"),
    proofs!("FiniteSetTheorems"),
    proofs!("SequencesExtTheorems"),
    proofs!("FiniteSetsExtTheorems"),
    proofs!("FoldsTheorems"),
    proofs!("FunctionTheorems"),
    proofs!("GraphTheorems"),
    proofs!("QuorumTheorems"),
    proofs!("SequenceTheorems"),
    // The names under which releases of TLAPS ship parts of the CommunityModules.
    extending("FunctionsFork", "EXTENDS Functions"),
    extending("FunctionForkTheorems", "EXTENDS FunctionTheorems"),
    extending("SequenceOps", "EXTENDS SequencesExt"),
    extending("SequenceOpTheorems", "EXTENDS SequencesExtTheorems"),
    extending("SequencesExtFork", "EXTENDS SequencesExt"),
    extending("SequencesExtForkTheorems", "EXTENDS SequencesExtTheorems"),
    proofs!("FunctionForkTheorems"),
    proofs!("SequenceOpTheorems"),
    proofs!("SequencesExtForkTheorems"),
];

const fn extending(name: &'static str, units: &'static str) -> Library {
    Library::new(name, &[], units)
}

fn libraries() -> impl Iterator<Item = &'static Library> {
    [STANDARD, FROM_TLC, COMMUNITY, APALACHE, PROOF_SYSTEM]
        .into_iter()
        .flatten()
}

pub fn library(name: &str) -> Option<&'static Library> {
    libraries().find(|library| library.name == name)
}

pub fn library_names<'a>() -> impl Iterator<Item = &'a str> {
    libraries().map(|library| library.name)
}

pub fn module_defining(name: &str) -> Option<&'static str> {
    let mut libraries = libraries();
    libraries.find(|it| it.defines(name)).map(|it| it.name)
}

/// Every native operator. Code refers to one by its place here.
pub fn natives() -> &'static [&'static Native] {
    static NATIVES: LazyLock<Vec<&Native>> = LazyLock::new(|| {
        let named = libraries().flat_map(|library| library.natives);
        named.chain([&tlc::LEVEL]).collect()
    });
    &NATIVES
}

/// The node that calls one of [`natives`].
pub fn op_of(native: &'static Native) -> Op {
    let place = natives().iter().position(|&it| std::ptr::eq(it, native));
    Op::Native(NativeCall {
        number: place.expect("every native operator is in the catalog") as u32,
        level: native.level,
        effect: native.effect,
    })
}
