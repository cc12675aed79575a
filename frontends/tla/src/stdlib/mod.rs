//! The built-in modules. Each is a table of native operators, TLA+ text for the rest, or both.

mod bags;
mod collections;
mod files;
mod folds;
mod graphs;
mod host;
mod inputs;
mod json;
mod numbers;
mod random;
mod registers;
mod sequences;
mod svg;
mod tlc;
mod tlc_ext;

pub use self::host::{Host, Printer, Properties, Rewind};
pub use self::inputs::Input;
pub use self::json::to_json;
use crate::code::{Code, Effect, Level, Op};
use crate::eval::{Env, Eval, Machine};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Value;

const FILE_SUFFIX: &str = ".tla (built in)";

#[derive(Clone, Copy, Debug)]
pub enum Run {
    /// Takes the arguments' values. An operator comes as a value for [`Machine::invoke`].
    Strict(fn(&mut Machine, &[Value]) -> Eval<Value>),
    /// Evaluates its arguments itself.
    Lazy(fn(&mut Machine, &'static [Code], Env) -> Eval<Value>),
    /// Common enough to have a node of its own.
    Core(fn() -> Op),
}

#[derive(Debug)]
pub struct Native {
    pub name: &'static str,
    /// For each parameter, how many arguments it takes itself.
    pub arities: &'static [usize],
    pub run: Run,
    pub level: Level,
    pub effect: Effect,
}

impl Native {
    const fn new(name: &'static str, arities: &'static [usize], run: Run) -> Self {
        Self {
            name,
            arities,
            run,
            level: Level::Constant,
            effect: Effect::None,
        }
    }

    const fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }
}

/// An operator on `count` values.
const fn native(
    name: &'static str,
    count: usize,
    run: fn(&mut Machine, &[Value]) -> Eval<Value>,
) -> Native {
    const VALUES: &[usize] = &[0; 8];
    Native::new(name, VALUES.split_at(count).0, Run::Strict(run))
}

const fn higher_order(
    name: &'static str,
    arities: &'static [usize],
    run: fn(&mut Machine, &[Value]) -> Eval<Value>,
) -> Native {
    Native::new(name, arities, Run::Strict(run))
}

pub struct Library {
    pub name: &'static str,
    /// One of the modules of Specifying Systems, which a user's file cannot replace.
    pub is_standard: bool,
    /// Defined before `units`, which may use them.
    pub natives: &'static [Native],
    /// The module's text, without its first and last lines.
    units: &'static str,
}

impl Library {
    const fn new(name: &'static str, natives: &'static [Native], units: &'static str) -> Self {
        Self {
            name,
            is_standard: false,
            natives,
            units,
        }
    }

    const fn standard(self) -> Self {
        Self {
            is_standard: true,
            ..self
        }
    }

    pub fn file_name(&self) -> String {
        format!("{}{FILE_SUFFIX}", self.name)
    }

    pub fn text(&self) -> String {
        format!("---- MODULE {} ----\n{}\n====\n", self.name, self.units)
    }

    fn defines(&self, name: &str) -> bool {
        let is_its_definition = |line: &str| {
            line.strip_prefix(name)
                .is_some_and(|rest| rest.starts_with('(') || rest.starts_with(" =="))
        };
        self.natives.iter().any(|native| native.name == name)
            || self.units.lines().any(is_its_definition)
    }
}

static LIBRARIES: &[Library] = &[
    Library::new("Naturals", numbers::NATURALS, "").standard(),
    Library::new("Integers", numbers::INTEGERS, "EXTENDS Naturals").standard(),
    Library::new("Reals", numbers::REALS, "EXTENDS Integers").standard(),
    Library::new("Sequences", sequences::SEQUENCES, "").standard(),
    Library::new("FiniteSets", numbers::FINITE_SETS, "").standard(),
    Library::new("Bags", bags::BAGS, include_str!("modules/Bags.tla")).standard(),
    Library::new("TLC", tlc::TLC, "").standard(),
    Library::new(
        "TLCExt",
        tlc_ext::TLC_EXT,
        include_str!("modules/TLCExt.tla"),
    ),
    Library::new("TLAPS", &[], include_str!("modules/TLAPS.tla")),
    Library::new("Folds", folds::FOLDS, ""),
    Library::new(
        "Functions",
        folds::FUNCTIONS,
        include_str!("modules/Functions.tla"),
    ),
    Library::new("RealTime", &[], include_str!("modules/RealTime.tla")),
    Library::new(
        "Randomization",
        random::RANDOMIZATION,
        include_str!("modules/Randomization.tla"),
    ),
    Library::new("Toolbox", &[], include_str!("modules/Toolbox.tla")),
    Library::new(
        "FiniteSetsExt",
        collections::FINITE_SETS_EXT,
        include_str!("modules/FiniteSetsExt.tla"),
    ),
    Library::new(
        "SequencesExt",
        collections::SEQUENCES_EXT,
        include_str!("modules/SequencesExt.tla"),
    ),
    Library::new("BagsExt", &[], include_str!("modules/BagsExt.tla")),
    Library::new(
        "Combinatorics",
        &[],
        include_str!("modules/Combinatorics.tla"),
    ),
    Library::new(
        "DyadicRationals",
        &[],
        include_str!("modules/DyadicRationals.tla"),
    ),
    Library::new("Relation", &[], include_str!("modules/Relation.tla")),
    Library::new("Graphs", &[], include_str!("modules/Graphs.tla")),
    Library::new(
        "UndirectedGraphs",
        &[],
        include_str!("modules/UndirectedGraphs.tla"),
    ),
    Library::new(
        "VectorClocks",
        graphs::VECTOR_CLOCKS,
        include_str!("modules/VectorClocks.tla"),
    ),
    Library::new("SVG", svg::SVG, include_str!("modules/SVG.tla")),
    Library::new(
        "IOUtils",
        files::IO_UTILS,
        include_str!("modules/IOUtils.tla"),
    ),
    Library::new("Json", json::JSON, ""),
    Library::new("CSV", files::CSV, ""),
    Library::new("Bitwise", numbers::BITWISE, ""),
    Library::new("_GraphSearch", graphs::GRAPH_SEARCH, ""),
    Library::new(
        "_Possible",
        &[],
        "LOCAL INSTANCE TLCExt\n_Counts == TLCGetOrDefault(\"s:_possible\", <<>>)",
    ),
    // The proof system's libraries. Proofs are ignored, so only what they pass on matters.
    Library::new(
        "NaturalsInduction",
        &[],
        include_str!("modules/NaturalsInduction.tla"),
    ),
    Library::new(
        "WellFoundedInduction",
        &[],
        include_str!("modules/WellFoundedInduction.tla"),
    ),
    Library::new("FunctionTheorems", &[], "EXTENDS Functions, Integers"),
    Library::new(
        "FiniteSetTheorems",
        &[],
        "EXTENDS FiniteSets, Integers, Functions, Sequences, WellFoundedInduction",
    ),
    Library::new(
        "SequenceTheorems",
        &[],
        "EXTENDS Sequences, Integers, Functions, WellFoundedInduction",
    ),
    Library::new("BagsTheorems", &[], "EXTENDS Bags, FiniteSets, Integers"),
    Library::new("FoldsTheorems", &[], "EXTENDS Folds, FiniteSets"),
    Library::new("FiniteSetsExtTheorems", &[], "EXTENDS FiniteSetsExt"),
    Library::new(
        "SequencesExtTheorems",
        &[],
        "EXTENDS SequencesExt, WellFoundedInduction",
    ),
    Library::new("GraphTheorems", &[], "EXTENDS Graphs"),
];

pub fn library(name: &str) -> Option<&'static Library> {
    LIBRARIES.iter().find(|library| library.name == name)
}

pub fn library_names<'a>() -> impl Iterator<Item = &'a str> {
    LIBRARIES.iter().map(|library| library.name)
}

pub fn module_defining(name: &str) -> Option<&'static str> {
    LIBRARIES
        .iter()
        .find(|library| library.defines(name))
        .map(|library| library.name)
}

pub fn is_built_in(file_name: &str) -> bool {
    file_name.ends_with(FILE_SUFFIX)
}

/// `TLCGet("level")` is a function of the search's position, so unlike other uses of `TLCGet` it
/// does not confine the search to one worker.
pub fn specialised(body: &Op, args: &[Expr]) -> Option<&'static Native> {
    let is_get = matches!(body, Op::Native(native) if native.name == "TLCGet");
    let is_level = matches!(args, [Expr { kind: ExprKind::String(key), .. }] if key == "level");
    (is_get && is_level).then_some(&tlc::LEVEL)
}
