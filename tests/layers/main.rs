//! Holds the crates and their modules to the layers of `docs/architecture.md`.

mod imports;
mod rules;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use self::imports::Crate;
use self::rules::{cyclic_imports, foreign_reexports, upward_imports};

/// Each crate and binary, with its top modules, lowest first.
const MODULES: [(&str, &str); 24] = [
    (
        "engine/src",
        "base model ltl graph inclusion automata liveness checkpoint verdict search cluster check \
         explain",
    ),
    (
        "symbolic/src",
        "circuit system tableau order limits space relation machine paths ctl delay hyper",
    ),
    ("frontends/smv/src", "error syntax word value model lower"),
    (
        "frontends/cli/lasso-smv",
        "flags side_by_side language verdicts faults plain replay hyper load",
    ),
    (
        "frontends/diagnostics/src",
        "inputs span source_map sources problem datum",
    ),
    (
        "frontends/certificate/src",
        "limits threads bytes formulas terms letters cases automaton ranks safety \
         specification part",
    ),
    (
        "termination/checker/src",
        "polynomial system certificate implication cover termination recurrence file",
    ),
    (
        "termination/prover/src",
        "budget integer poly simplex solver graph elimination cover invariants ranking \
         refinement cases closed_form loops termination divergence schedule",
    ),
    (
        "frontends/its/src",
        "syntax condition notation program koat ari read outline explanation cpf",
    ),
    ("frontends/extract/src", "path assembly tla promela"),
    ("frontends/cli/lasso-its", "flags report answer"),
    ("lean/src", "package child toolchain checker"),
    (
        "frontends/ltl/src",
        "names lines parse formats system queries answer",
    ),
    (
        "frontends/promela/src",
        "arithmetic syntax program visit question hidden lower reduce machine model",
    ),
    (
        "frontends/tla-syntax/src",
        "error ast operators tokens terminals layout explain tree precedence expressions proofs \
         units config file tests",
    ),
    (
        "frontends/pluscal/src",
        "error options sections syntax outline translate stored reader read rewrite",
    ),
    (
        "frontends/tla/src",
        "value code state cache eval stdlib resolve tasks symmetry spec export model load",
    ),
    (
        "frontends/proof/src",
        "types term operators inference translate theory names notation print goals export \
         project prover",
    ),
    (
        "frontends/report/src",
        "exit console language diff explain findings formats replay results",
    ),
    (
        "frontends/driver/src",
        "restart limits checkpoints hosts certifier strategy flags manual command_line \
         process_group process monitor jobs run termination frontend",
    ),
    (
        "frontends/api",
        "error formula automaton verdict system search",
    ),
    ("frontends/cli/lasso-ltl", "flags certificate commands"),
    (
        "frontends/cli/lasso-pml",
        "fairness flags queries language trace fault unreached simulate hunt job checker \
         termination load",
    ),
    (
        "frontends/cli/lasso-tla",
        "pluscal_flags prove_flags observe_flags speed_flags validate_flags symmetry flags \
         tlc_flags user_file messages algorithm language trace log_report validate behaviors \
         profile coverage fault certificate observe job checker induction prove checking \
         translate termination load",
    ),
];

/// Each crate below the root package, with those of ours that it may use.
const CRATES: [(&str, &str); 18] = [
    ("engine", ""),
    ("symbolic", "engine"),
    ("frontends/smv", "engine diagnostics symbolic"),
    ("frontends/diagnostics", ""),
    ("frontends/certificate", "engine"),
    ("termination/checker", ""),
    ("termination/prover", "its-checker"),
    ("frontends/its", "diagnostics its-checker its-prover"),
    (
        "frontends/extract",
        "diagnostics its its-checker tla promela",
    ),
    ("lean", ""),
    ("frontends/ltl", "engine diagnostics"),
    ("frontends/promela", "engine diagnostics"),
    ("frontends/tla-syntax", "diagnostics"),
    ("frontends/pluscal", "diagnostics tla-syntax"),
    (
        "frontends/tla",
        "engine diagnostics tla-syntax pluscal certificate",
    ),
    ("frontends/proof", "diagnostics tla lean"),
    ("frontends/report", "engine diagnostics"),
    (
        "frontends/driver",
        "engine diagnostics report certificate lean its its-prover",
    ),
];

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn violations(folder: &Path, layers: &str) -> [Vec<String>; 3] {
    let (modules, layers) = (Crate::read(folder), Vec::from_iter(layers.split(' ')));
    [
        upward_imports(&modules, &layers),
        cyclic_imports(&modules),
        foreign_reexports(&modules),
    ]
}

#[test]
fn modules_use_only_lower_layers_and_form_no_cycle() {
    let mut broken = Vec::new();
    for (folder, layers) in MODULES {
        let rules = ["upward import", "cycle", "foreign re-export"];
        for (rule, imports) in rules.iter().zip(violations(&project(folder), layers)) {
            broken.extend(imports.iter().map(|it| format!("{folder}: {rule}: {it}")));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn crates_use_only_lower_crates() {
    for (folder, allowed) in CRATES {
        let manifest = fs::read_to_string(project(folder).join("Cargo.toml")).unwrap();
        for entry in manifest.lines().filter_map(|it| it.strip_prefix("lasso-")) {
            let used = entry.split(['.', ' ']).next().unwrap();
            assert!(allowed.split(' ').any(|it| it == used), "{folder}: {used}");
        }
    }
}

#[test]
fn every_crate_and_binary_has_its_layers() {
    let listed = BTreeSet::from_iter(MODULES.map(|(it, _)| project(it.trim_end_matches("/src"))));
    let crates = CRATES.map(|(folder, _)| project(folder));
    for parent in ["frontends", "frontends/cli"] {
        for folder in fs::read_dir(project(parent)).unwrap() {
            let folder = folder.unwrap().path();
            let is_listed = listed.contains(&folder) || folder == project("frontends/cli");
            let is_crate = folder.join("Cargo.toml").exists();
            assert!(is_listed || !folder.is_dir(), "{}", folder.display());
            assert_eq!(crates.contains(&folder), is_crate, "{}", folder.display());
        }
    }
}

#[test]
fn each_rule_sees_through_reexports_macros_and_function_bodies() {
    let folder = tempfile::tempdir().unwrap();
    let text = "
        mod low { fn f() { dbg!(crate::high::Left); } pub struct Base; }
        mod high {
            pub use crate::low::Base;
            pub use self::left::Left;
            mod left { pub struct Left; fn f() { use super::right::{Right}; } }
            mod right { use super::Left; pub struct Right; }
        }";
    fs::write(folder.path().join("lib.rs"), text).unwrap();
    let [upward, cyclic, reexported] = violations(folder.path(), "low high");
    assert_eq!(upward, ["low -> high::left"]);
    let on_cycles = [
        "high -> low",
        "high::left -> high::right",
        "high::right -> high::left",
        "low -> high::left",
    ];
    assert_eq!(cyclic, on_cycles);
    assert_eq!(reexported, ["high -> low"]);
}
