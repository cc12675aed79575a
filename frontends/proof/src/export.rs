//! The specification, its goals and the final theorem, as Lean modules.

use std::collections::HashMap;

use itertools::Itertools;
use lasso_diagnostics::{Problem, Span};
use lasso_tla::Parametric;

use crate::goals::{Piece, Shape, Splitter};
use crate::names::Names;
use crate::print::{Defined, Printer, followed};
use crate::term::{Head, Term};
use crate::theory::Theory;

pub const GENERATED: &str = "-- Written by `lasso-tla --prove`, which overwrites it.\n";

/// What each module that speaks of the specification has after its imports.
pub const PREAMBLE: &str = "
set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option linter.unusedVariables false
noncomputable section
open Classical Tla Tla.Fn
";

pub struct Goal {
    /// Fit to be a module's.
    pub name: String,
    /// Of the conjunct that is to be shown.
    pub conjunct: Span,
    /// Of the action or the initial predicate.
    pub action: Option<Span>,
    pub(crate) statement: String,
    /// The names for its variables and its premises.
    pub(crate) introductions: String,
}

pub struct Export {
    pub goals: Vec<Goal>,
    /// The invariants that the theorem is about.
    pub proved: Vec<String>,
    /// Each constant with its type.
    pub constants: Vec<String>,
    /// About the assumptions that are left out.
    pub warnings: Vec<Problem>,
    pub(crate) spec_module: String,
    pub(crate) goals_module: String,
    /// Of `Goal.Main`, from a theorem `Proof.Name` for each goal.
    pub(crate) main_proof: String,
}

pub fn export(spec: &Parametric) -> Result<Export, Box<Problem>> {
    let theory = Theory::of(spec)?;
    let mut writer = Writer {
        theory: &theory,
        printer: Printer::new(&theory),
        goals: Vec::new(),
        goal_names: Names::default(),
    };
    let (definitions, main_statement) = (writer.definitions(), writer.main_statement());
    let main_proof = writer.goals_and_main_proof();
    let declarations = writer.printer.notation.declarations();
    let define = |name: &str, statement: &str| {
        followed(
            &format!("def {name} [Types] [Constants] : Prop :="),
            statement,
        ) + "\n\n"
    };
    let goals = writer
        .goals
        .iter()
        .map(|it| define(&format!("Goal.{}", it.name), &it.statement));
    let goals = String::from_iter(goals) + &define("Goal.Main", &main_statement);
    let invariants = [&spec.invariant].into_iter().chain(&spec.consequences);
    Ok(Export {
        proved: Vec::from_iter(invariants.map(|&id| spec.program.definition(id).name.clone())),
        constants: writer.printer.notation.signature(),
        spec_module: format!(
            "{GENERATED}import Tla\n{PREAMBLE}\nnamespace Spec\n\n{declarations}{definitions}"
        ),
        goals_module: format!("{GENERATED}import Spec\n{PREAMBLE}\nnamespace Spec\n\n{goals}"),
        main_proof,
        goals: writer.goals,
        warnings: theory.warnings.clone(),
    })
}

struct Writer<'a> {
    theory: &'a Theory<'a>,
    printer: Printer<'a>,
    goals: Vec<Goal>,
    goal_names: Names,
}

impl Writer<'_> {
    /// Instances of a definition that come out alike are one definition in Lean.
    fn definitions(&mut self) -> String {
        let (theory, mut text) = (self.theory, String::new());
        let (mut known, mut names) = (HashMap::new(), vec!["Assume".to_owned()]);
        // All are named first, so that no bound variable takes the name of a later one.
        let mut first_names = HashMap::new();
        for instance in &theory.translator.instances {
            let name = &theory.translator.definition(instance.definition).name;
            let claim = || self.printer.notation.names.claim(name);
            first_names.entry(instance.definition).or_insert_with(claim);
        }
        for instance in &theory.translator.instances {
            let (defined, signature, body) = self.definition(&instance.parameters, &instance.body);
            let key = (instance.definition, signature.clone(), body.clone());
            let name = known.entry(key).or_insert_with(|| {
                let wanted = &theory.translator.definition(instance.definition).name;
                let name = first_names.remove(&instance.definition);
                let name = name.unwrap_or_else(|| self.printer.notation.names.claim(wanted));
                text += &(followed(&format!("def {name}{signature} :="), &body) + "\n\n");
                names.push(name.clone());
                name
            });
            let name = name.clone();
            self.printer.defined.push(Defined { name, ..defined });
        }
        let assumptions = theory
            .assumptions
            .iter()
            .map(|it| self.printer.conjunct(it));
        let assumptions = assumptions.chain(["True".to_owned()]).join(" ∧\n");
        let assumptions = assumptions.strip_suffix(" ∧\nTrue").unwrap_or(&assumptions);
        text += &followed("def Assume : Prop :=", assumptions);
        let [init, next] = [&theory.init, &theory.next].map(|it| self.printer.premise(it));
        let [init, next] = [init, next].map(|it| it.replace('\n', "\n    "));
        let names = names.chunks(6).map(|line| line.join(", ")).join(",\n    ");
        text + &format!(
            "

/-- The states of the specification's behaviors. -/
inductive Reach : State → Prop
  | init {{s : State}} : {init} → Reach s
  | step {{s t : State}} : Reach s → {next} → Reach t

set_option hygiene false in
/-- Replaces every name of the specification by its definition. -/
macro \"unfold_spec\" : tactic => `(tactic| try simp only [
    {names}] at *)
"
        )
    }

    /// Gives its parameters with its type, and its body.
    fn definition(&mut self, parameters: &[Term], body: &Term) -> (Defined, String, String) {
        let callees = &self.printer.defined;
        let reads = |wanted: bool| {
            body.has(&|head| match *head {
                Head::Variable { is_primed, .. } => is_primed == wanted,
                Head::Call {
                    instance,
                    is_primed,
                } => {
                    let callee = &callees[instance];
                    callee.reads_state && is_primed == wanted || callee.reads_next && wanted
                }
                _ => false,
            })
        };
        let defined = Defined {
            name: String::new(),
            reads_state: reads(false),
            reads_next: reads(true),
        };
        let mut signature = match (defined.reads_state, defined.reads_next) {
            (true, true) => " (s t : State)",
            (true, false) => " (s : State)",
            (false, true) => " (t : State)",
            (false, false) => "",
        }
        .to_owned();
        let parameters = parameters.iter().filter_map(|it| match it.head {
            Head::Bound(id) => Some((id, it.ty)),
            _ => None,
        });
        for (id, ty) in parameters.clone() {
            signature += &format!(
                " ({} : {})",
                self.printer.bind(id),
                self.printer.notation.ty(ty)
            );
        }
        signature += &format!(" : {}", self.printer.notation.ty(body.ty));
        let body = self.printer.text(body);
        parameters.for_each(|(id, _)| self.printer.unbind(id));
        (defined, signature, body)
    }

    fn main_statement(&mut self) -> String {
        let theory = self.theory;
        let claims = [&theory.invariant].into_iter().chain(&theory.consequences);
        let claims = claims.map(|it| self.printer.conjunct(it)).join(" ∧ ");
        format!("Assume → ∀ s : State, Reach s → {claims}")
    }

    fn split(&mut self, term: &Term, connective: Head, name: &str) -> (Vec<Piece>, Shape) {
        let mut splitter = Splitter::new(&self.theory.translator, connective);
        let shape = splitter.split(term, name);
        self.printer.arguments.extend(splitter.arguments);
        (splitter.pieces, shape)
    }

    /// Gives the term that proves it, where its variables and premises have their usual names.
    fn add_goal(&mut self, name: &str, goal: Goal) -> String {
        let name = self.goal_names.claim_ignoring_case(name);
        let proof = format!("Proof.{name} {}", goal.introductions);
        self.goals.push(Goal { name, ..goal });
        proof
    }

    fn goals_and_main_proof(&mut self) -> String {
        let theory = self.theory;
        let (conjuncts, conjunction) = self.split(&theory.invariant, Head::And, "Inv");
        let (actions, disjunction) = self.split(&theory.next, Head::Or, "Next");
        let [invariant, init] =
            [&theory.invariant, &theory.init].map(|it| self.printer.premise(it));
        let state_goal = |premise: &str, conclusion: String, conjunct, action| Goal {
            name: String::new(),
            conjunct,
            action,
            statement: followed(&format!("∀ s : State, Assume → {premise} →"), &conclusion),
            introductions: "s assumed h".to_owned(),
        };
        let mut initially = Vec::new();
        for Piece {
            name, term, span, ..
        } in &conjuncts
        {
            let goal = state_goal(
                &init,
                self.printer.text(term),
                *span,
                Some(theory.init.span),
            );
            initially.push(self.add_goal(&format!("Init_{name}"), goal));
        }
        let mut cases = String::new();
        for action in &actions {
            let proofs = self.step_goals(action, &conjuncts, &invariant);
            cases += &format!("      · exact {}\n", assembled(&conjunction, &proofs));
        }
        let mut consequences = vec!["h".to_owned()];
        for (term, &id) in theory
            .consequences
            .iter()
            .zip(&theory.translator.spec.consequences)
        {
            let goal = state_goal(&invariant, self.printer.text(term), term.span, None);
            let name = &theory.translator.definition(id).name;
            consequences.push(self.add_goal(&format!("Implies_{name}"), goal));
        }
        let all = match &consequences[..] {
            [only] => only.clone(),
            _ => format!("⟨{}⟩", consequences.join(", ")),
        };
        format!(
            "by
  intro assumed s reached
  have h : {invariant} := by
    induction reached with
    | @init s h => exact {}
    | @step s t _ h holds =>
      obtain {} := h
{cases}  exact {all}
",
            assembled(&conjunction, &initially),
            self.pattern(&disjunction),
        )
    }

    fn step_goals(&mut self, action: &Piece, conjuncts: &[Piece], invariant: &str) -> Vec<String> {
        let mut premises = vec![format!("∀ s t : State, Assume → {invariant} →")];
        let mut introductions = "s t assumed holds".to_owned();
        for (id, set) in &action.witnesses {
            let set = self.printer.set(set);
            let name = self.printer.bind(*id);
            premises.push(format!("∀ {name} ∈ {set},"));
            introductions += &format!(" {name} {name}'");
        }
        premises.push(format!("{} →", self.printer.premise(&action.term)));
        introductions += " h";
        self.printer.is_primed = true;
        let mut proofs = Vec::new();
        for conjunct in conjuncts {
            let goal = Goal {
                name: String::new(),
                conjunct: conjunct.span,
                action: Some(action.span),
                statement: followed(&premises.join(" "), &self.printer.text(&conjunct.term)),
                introductions: introductions.clone(),
            };
            proofs.push(self.add_goal(&format!("{}_{}", action.name, conjunct.name), goal));
        }
        self.printer.is_primed = false;
        (action.witnesses.iter()).for_each(|(id, _)| self.printer.unbind(*id));
        proofs
    }

    /// Takes a proof of the next-state action apart, into one case for each action.
    fn pattern(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::Piece(_) => "h".to_owned(),
            Shape::Junction(cases) => {
                format!("({})", cases.iter().map(|it| self.pattern(it)).join(" | "))
            }
            Shape::Witness(id, inner) => {
                let (name, inner) = (self.printer.bind(*id), self.pattern(inner));
                self.printer.unbind(*id);
                format!("⟨{name}, {name}', {inner}⟩")
            }
        }
    }
}

/// A proof of the whole invariant, from one for each conjunct.
fn assembled(shape: &Shape, proofs: &[String]) -> String {
    match shape {
        Shape::Piece(index) => proofs[*index].clone(),
        Shape::Junction(parts) => {
            format!(
                "⟨{}⟩",
                parts
                    .iter()
                    .map(|it| assembled(it, proofs))
                    .join(",\n          ")
            )
        }
        Shape::Witness(_, inner) => assembled(inner, proofs),
    }
}
