//! Has Lean close each goal, by the user's proof or by a ladder of tactics, and then the theorem.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use itertools::Itertools;
use lasso_lean::{Ended, Failure, Lean, Output};

use crate::export::{Export, GENERATED, Goal, PREAMBLE};
use crate::project::{Project, hash};

/// Each is tried after `unfold_spec`, and has the whole time limit.
const LADDER: [&str; 3] = [
    "grind (splits := 30)",
    // Spelt out as two bounds, a range would make every integer a trigger of its quantifier.
    "cases t?; simp_all [Set.range_short, Set.range_self, -Set.mem_range] <;> \
     grind (splits := 40) (ematch := 8) (gen := 10)",
    "grind (splits := 80) (ematch := 12) (gen := 16) (instances := 10000)",
];

const STANDARD_AXIOMS: [&str; 3] = ["propext", "Classical.choice", "Quot.sound"];

/// The folder of the user's modules.
const MANUAL: &str = "Manual/";

/// The user's module of lemmas, which each stub imports.
const LEMMAS: &str = "Manual/Lemmas";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Automatic,
    ByHand,
    /// With the file for a proof by hand, and what is wrong with the one that is there.
    Unresolved(PathBuf, Option<String>),
}

pub struct Prover<'a> {
    project: Project<'a>,
    export: &'a Export,
    /// For one tactic on one goal.
    time_limit: Duration,
    must_stop: &'a (dyn Fn() -> bool + Sync),
    /// The text of [`LEMMAS`], and what is wrong with it.
    lemmas: (String, Option<String>),
}

impl<'a> Prover<'a> {
    /// Writes the specification and its goals. That needs no Lean.
    pub fn write(folder: &Path, export: &Export) -> Result<(), Failure> {
        Project::write(folder, export)
    }

    pub fn new(
        lean: &'a Lean,
        folder: &Path,
        export: &'a Export,
        time_limit: Duration,
        must_stop: &'a (dyn Fn() -> bool + Sync),
    ) -> Result<Self, Failure> {
        let mut prover = Self {
            project: Project::open(lean, folder, export)?,
            export,
            time_limit,
            must_stop,
            lemmas: Default::default(),
        };
        for module in ["Tla", "Spec", "Goals"] {
            if let Some(errors) = prover.compile(module, "")? {
                return Err(Failure::Broken(format!(
                    "Lean refuses the export:\n{errors}"
                )));
            }
        }
        if let Ok(text) = fs::read_to_string(prover.project.source(LEMMAS)) {
            let errors = match foreign_import(&text) {
                None => prover.compile(LEMMAS, &hash(&[&text]))?,
                complaint => complaint,
            };
            prover.lemmas = (text, errors);
        }
        Ok(prover)
    }

    fn run(&self, module: &str, deadline: Option<Instant>) -> Result<Output, Failure> {
        let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
        let output = (self.project).compile(module, &|| (self.must_stop)() || is_late())?;
        match (self.must_stop)() {
            true => Err(Failure::Stopped),
            false => Ok(output),
        }
    }

    /// Gives Lean's errors, if it has any. Nothing is done twice for one key.
    fn compile(&self, module: &str, key: &str) -> Result<Option<String>, Failure> {
        if self.project.recall(module, key).is_some() {
            return Ok(None);
        }
        let mut output = self.run(module, None)?;
        if output.code() == Some(0) && module.starts_with(MANUAL) {
            output = self.project.replay(module, self.must_stop)?;
        }
        if output.code() != Some(0) {
            return Ok(Some(output.text.trim_end().to_owned()));
        }
        self.project.remember(module, key, "").map(|()| None)
    }

    pub fn prove(&self, goal: &Goal) -> Result<Status, Failure> {
        let manual = format!("{MANUAL}{}", goal.name);
        let text = fs::read_to_string(self.project.source(&manual)).ok();
        let complaint = match text.filter(|text| *text != stub(goal)) {
            Some(text) => match self.check_by_hand(goal, &manual, &text)? {
                None => return Ok(Status::ByHand),
                complaint => complaint,
            },
            None => None,
        };
        if self.climb_ladder(goal)? {
            return Ok(Status::Automatic);
        }
        self.project
            .start_module(LEMMAS, &user_module("Goals", "-- Lemmas for any proof.\n"))?;
        self.project.start_module(&manual, &stub(goal))?;
        Ok(Status::Unresolved(
            format!("{manual}.lean").into(),
            complaint,
        ))
    }

    /// Gives what is wrong with the proof.
    fn check_by_hand(
        &self,
        goal: &Goal,
        manual: &str,
        text: &str,
    ) -> Result<Option<String>, Failure> {
        if let Some(errors) = foreign_import(text).or_else(|| self.lemmas.1.clone()) {
            return Ok(Some(errors));
        }
        let key = hash(&[&self.lemmas.0, text]);
        if let Some(errors) = self.compile(manual, &key)? {
            return Ok(Some(errors));
        }
        let name = &goal.name;
        let (module, import) = (format!("Auto/{name}"), format!("Manual.{name}"));
        let proof = theorem(&[import], name, &format!("Manual.{name}"));
        self.project.write_module(&module, &proof)?;
        if self.project.recall(&module, &key).is_some() {
            return Ok(None);
        }
        let complaint = complaint(&self.run(&module, None)?, name);
        if complaint.is_none() {
            self.project.remember(&module, &key, "")?;
        }
        Ok(complaint)
    }

    /// Returns whether a tactic closes the goal.
    fn climb_ladder(&self, goal: &Goal) -> Result<bool, Failure> {
        let (module, key) = (
            format!("Auto/{}", goal.name),
            hash(&[PREAMBLE, &LADDER.concat()]),
        );
        let failure = format!("failed within {:?}", self.time_limit);
        match self.project.recall(&module, &key) {
            Some(note) if note == failure => return Ok(false),
            Some(proof) if proof.starts_with(GENERATED) => {
                return self.project.write_module(&module, &proof).map(|()| true);
            }
            _ => {}
        }
        for tactic in LADDER {
            let has_next = goal.introductions.starts_with("s t ");
            let tactic = tactic.replace("cases t?; ", if has_next { "cases t; " } else { "" });
            let proof = format!(
                "by\n  intro {}\n  unfold_spec\n  all_goals ({tactic})",
                goal.introductions
            );
            let proof = theorem(&[], &goal.name, &proof);
            self.project.write_module(&module, &proof)?;
            let output = self.run(&module, Instant::now().checked_add(self.time_limit))?;
            if complaint(&output, &goal.name).is_none() {
                return self.project.remember(&module, &key, &proof).map(|()| true);
            }
        }
        let _ = fs::remove_file(self.project.source(&module));
        self.project
            .remember(&module, &key, &failure)
            .map(|()| false)
    }

    /// To be called once every goal is closed. It is never answered from the cache.
    pub fn check_theorem(&self) -> Result<(), Failure> {
        let imports = Vec::from_iter(
            self.export
                .goals
                .iter()
                .map(|it| format!("Auto.{}", it.name)),
        );
        let main = theorem(&imports, "Main", self.export.main_proof.trim_end());
        self.project.write_module("Main", &main)?;
        match complaint(&self.run("Main", None)?, "Main") {
            Some(it) => Err(Failure::Broken(format!(
                "Lean refuses the final theorem:\n{it}"
            ))),
            None => Ok(()),
        }
    }
}

/// A module that proves a goal, and ends by printing what the proof rests on.
fn theorem(imports: &[String], name: &str, proof: &str) -> String {
    let imports = String::from_iter(imports.iter().map(|module| format!("import {module}\n")));
    format!(
        "{GENERATED}import Goals\n{imports}{PREAMBLE}set_option maxHeartbeats 0\n\n\
         namespace Spec\n\n\
         theorem Proof.{name} [Types] [Constants] : _root_.Spec.Goal.{name} := {proof}\n\n\
         end Spec\nend\n\nset_option pp.fullNames true in\n#print axioms Spec.Proof.{name}\n"
    )
}

/// Another goal's module could change after this one has been compiled against it.
fn foreign_import(text: &str) -> Option<String> {
    let imports = text.split_whitespace().tuple_windows();
    let mut modules = imports.filter_map(|(word, next)| (word == "import").then_some(next));
    let is_foreign = |module: &&str| {
        let is_local = ["Manual", "Auto", "Main"]
            .iter()
            .any(|it| module.contains(it));
        is_local && *module != LEMMAS.replace('/', ".")
    };
    let module = modules.find(is_foreign)?;
    Some(format!(
        "it imports `{module}`: move what proofs share to {LEMMAS}.lean"
    ))
}

fn user_module(import: &str, body: &str) -> String {
    format!("import {import}\n{PREAMBLE}\nnamespace Spec\nvariable [Types] [Constants]\n\n{body}")
}

fn stub(goal: &Goal) -> String {
    let Goal {
        name,
        introductions,
        ..
    } = goal;
    let proof = format!("by\n  intro {introductions}\n  unfold_spec\n  sorry\n");
    let body = format!("theorem Manual.{name} : Goal.{name} := {proof}");
    user_module(&LEMMAS.replace('/', "."), &body)
}

/// `None` only if Lean has accepted the module, and the theorem rests on standard axioms alone.
fn complaint(output: &Output, name: &str) -> Option<String> {
    let text = output.text.trim_end();
    if output.code() != Some(0) {
        let is_silent = text.is_empty() || output.ended == Ended::Stopped;
        return Some(
            if is_silent {
                "Lean did not finish"
            } else {
                text
            }
            .to_owned(),
        );
    }
    let report = text.rsplit_once(&format!("'Spec.Proof.{name}' "));
    let axioms = match report.map(|(_, rest)| rest) {
        Some("does not depend on any axioms") => return None,
        Some(rest) => rest
            .strip_prefix("depends on axioms: [")
            .and_then(|it| it.strip_suffix(']')),
        None => None,
    };
    let Some(axioms) = axioms else {
        return Some(format!("Lean has not listed the axioms: {text}"));
    };
    let mut axioms = axioms.split(',').map(str::trim);
    axioms
        .find(|it| !STANDARD_AXIOMS.contains(it))
        .map(|axiom| match axiom {
            "sorryAx" => "it uses `sorry`".to_owned(),
            _ => format!("it uses the axiom `{axiom}`"),
        })
}
