//! What a certificate needs of a specification, and what it says of it.

use lasso_diagnostics::Problem;
use lasso_driver::{Evidence, Witness};
use lasso_report::Exit;
use lasso_tla::{Loaded, Model};

use crate::fault::DEADLOCK;
use crate::flags::Flags;
use crate::language::Tla;
use crate::messages::{Code, Messages};
use crate::symmetry::SymmetryFlag;

/// The model to search: if a certificate is wanted, one without `SYMMETRY` and `VIEW`.
pub fn fit_model(
    flags: &Flags,
    messages: &Messages,
    loaded: &Loaded,
    model: Option<Model>,
) -> Result<Option<Model>, Exit> {
    if !flags.results.certificates.is_wanted() {
        return Ok(model);
    }
    let refuse = |problem, exit| {
        messages.problem(loaded.report(problem));
        exit
    };
    let Some(model) = model else {
        let message = "the configuration names no behavior to certify";
        return Err(refuse(
            Problem::new("lasso::certificate", message),
            Exit::BadConfig,
        ));
    };
    if model.has_reductions() || flags.symmetry == Some(SymmetryFlag::Auto) {
        messages.say(
            Code::General,
            "SYMMETRY and VIEW are ignored for a certificate.",
        );
    }
    let model = model.for_certificate();
    model.map(Some).map_err(|it| refuse(*it, Exit::BadModel))
}

pub fn certify(flags: &Flags, tla: &Tla<'_>, witness: Witness<'_>) -> Result<(), Exit> {
    let (model, explainer) = (tla.model, &tla.explainer);
    let temporal = tla.loaded.temporal_properties();
    let names = explainer.property_names().iter();
    let names = names.filter(|&name| temporal.iter().all(|(other, _)| other != name));
    let deadlock = explainer.checks_deadlock().then(|| DEADLOCK.to_owned());
    let mut notes = Vec::new();
    let constraints = model.constraint_names();
    if !constraints.is_empty() {
        notes.push(format!(
            "Only within the constraints: {}.",
            constraints.join(", ")
        ));
    }
    let most = flags.evaluate_states;
    let is_small = witness.space.state_count() <= most;
    let specification = match is_small.then(|| model.as_data(witness.space)) {
        Some(specification) => specification,
        None => Err(format!("`--evaluate-states` is {most}")),
    };
    if let Err(obstacle) = &specification {
        notes.push(format!(
            "Not checked against the specification: {obstacle}."
        ));
    }
    model.revisit(|pass| {
        witness.certify(Evidence {
            model: pass,
            safety: deadlock.into_iter().chain(names.cloned()).collect(),
            notes,
            specification: specification.ok(),
        })
    })
}
