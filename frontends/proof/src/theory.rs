//! What a proof is about: the assumptions, the behaviours and the invariants, with their types.

use std::rc::Rc;

use lasso_diagnostics::{Datum, Problem, Span};
use lasso_tla::{Behaviour, Code, DefinitionId, Level, Op, Parametric};

use crate::inference::Checked;
use crate::operators::EQUAL;
use crate::term::{Head, Term};
use crate::translate::{Env, Translator};
use crate::types::{Type, TypeId, Types};

/// Of definitions that only lead to others, in the temporal formula.
const MAX_UNFOLDINGS: usize = 10_000;

pub struct Theory<'a> {
    pub translator: Translator<'a>,
    pub assumptions: Vec<Term>,
    pub init: Term,
    pub next: Term,
    pub invariant: Term,
    pub consequences: Vec<Term>,
    /// Why each assumption that is left out could not be used.
    pub warnings: Vec<Problem>,
}

impl<'a> Theory<'a> {
    pub fn of(spec: &'a Parametric) -> Checked<Self> {
        let mut translator = Translator::new(spec);
        let (init, next) = match spec.behaviour {
            Behaviour::Specification(id) => behaviour(&mut translator, id)?,
            Behaviour::InitAndNext(init, next) => (
                translator.named_formula(init)?,
                translator.named_formula(next)?,
            ),
        };
        let invariant = translator.named_formula(spec.invariant)?;
        let consequences = spec
            .consequences
            .iter()
            .map(|&id| translator.named_formula(id));
        let mut theory = Self {
            consequences: consequences.collect::<Checked<_>>()?,
            translator,
            assumptions: Vec::new(),
            init,
            next,
            invariant,
            warnings: Vec::new(),
        };
        theory.translator.clone().inference.settle()?;
        spec.assumptions.iter().for_each(|&id| theory.assume(id));
        theory.translator.inference.settle()?;
        let constants = theory.translator.constants.values();
        (theory.assumptions).extend(constants.filter_map(|it| it.exclusion.clone()));
        theory.check_constants()?;
        Ok(theory)
    }

    /// A proof that does without an assumption holds all the more with it.
    fn assume(&mut self, id: DefinitionId) {
        let mut translator = self.translator.clone();
        let assumption = translator.formula(&translator.definition(id).body, &Rc::default());
        match assumption.and_then(|it| translator.inference.clone().settle().map(|()| it)) {
            Ok(assumption) => {
                self.translator = translator;
                self.assumptions.push(assumption);
            }
            Err(problem) => {
                (self.warnings).push(problem.help("the proof does without this assumption"))
            }
        }
    }

    /// The theorem is about constants of the inferred types. It must cover those that the user has
    /// in mind, or an assumption such as `None \notin Int` would make it say nothing.
    fn check_constants(&self) -> Checked<()> {
        let (spec, types) = (self.translator.spec, &self.translator.inference.types);
        for (&id, constant) in &self.translator.constants {
            let definition = spec.program.definition(id);
            let is_abstract = *types.get(constant.ty) == Type::Unknown;
            let value = match spec.configured.get(&definition.name) {
                _ if is_abstract => continue,
                _ if constant.exclusion.is_some() => "chosen from all values".to_owned(),
                Some(value) if !self.fits(value, constant.ty) => format!("configured as {value}"),
                _ => continue,
            };
            let (name, ty) = (&definition.name, types.describe(constant.ty));
            let message = format!("`{name}` is used with the type {ty}, but is {value}");
            let problem = Problem::new("lasso::tla::type", message)
                .at(definition.name_span, "declared here")
                .help("a proof would not cover that value; give it one of that type");
            return Err(problem.into());
        }
        Ok(())
    }

    fn fits(&self, value: &Datum, ty: TypeId) -> bool {
        let types = &self.translator.inference.types;
        let all_fit = |values: &[Datum], ty| values.iter().all(|it| self.fits(it, ty));
        match (value, types.get(ty)) {
            (_, Type::Unknown)
            | (Datum::Boolean(_), Type::Boolean)
            | (Datum::Integer(_), Type::Integer)
            | (Datum::Text(_), Type::Text) => true,
            (Datum::Opaque(name), &Type::Set(element)) => fits_infinite_set(name, element, types),
            (Datum::Set(elements), &Type::Set(element)) => all_fit(elements, element),
            (Datum::Sequence(entries), Type::Tuple(components)) => {
                entries.len() == components.len()
                    && entries
                        .iter()
                        .zip(components)
                        .all(|(it, &ty)| self.fits(it, ty))
            }
            (Datum::Sequence(entries), &Type::Function(key, entry)) => {
                all_fit(entries, entry)
                    && (entries.is_empty() || self.fits(&Datum::Integer(1), key))
            }
            (Datum::Map(pairs), &Type::Function(key, entry)) => {
                (pairs.iter()).all(|pair| self.fits(&pair.0, key) && self.fits(&pair.1, entry))
            }
            (Datum::Record(fields), &Type::Function(key, entry)) => {
                self.fits(&Datum::Text(String::new()), key)
                    && fields.iter().all(|(_, it)| self.fits(it, entry))
            }
            (Datum::Record(fields), Type::Record(wanted)) => {
                let is_present = |name: &String| fields.iter().any(|(own, _)| own == name);
                let field_fits = |(name, it): &(String, Datum)| {
                    wanted.get(name).is_some_and(|&ty| self.fits(it, ty))
                };
                fields.iter().all(field_fits)
                    && wanted
                        .keys()
                        .all(|it| is_present(it) || self.is_optional(ty, it))
            }
            _ => false,
        }
    }

    /// Whether some record of this type is built without the field.
    pub fn is_optional(&self, record: TypeId, field: &str) -> bool {
        let (inference, types) = (&self.translator.inference, &self.translator.inference.types);
        let mut shapes = inference.shapes.iter();
        shapes.any(|(ty, names)| {
            types.root(*ty) == types.root(record) && names.iter().all(|name| name != field)
        })
    }
}

fn fits_infinite_set(name: &str, element: TypeId, types: &Types) -> bool {
    matches!(
        (name, types.get(element)),
        (_, Type::Unknown) | ("Nat" | "Int", Type::Integer) | ("STRING", Type::Text)
    )
}

/// The initial predicate and the next-state action. To ignore the other conjuncts, such as
/// fairness, only adds behaviours.
fn behaviour(translator: &mut Translator, id: DefinitionId) -> Checked<(Term, Term)> {
    let whole = &translator.definition(id).body;
    let (mut init, mut next) = (Vec::new(), None);
    let mut pending: Vec<(&'static Code, Env, bool)> = vec![(whole, Rc::default(), false)];
    for _ in 0..MAX_UNFOLDINGS {
        let Some((code, env, is_always)) = pending.pop() else {
            break;
        };
        match code.op {
            _ if code.facts.level <= Level::State && code.facts.free.is_empty() => {
                init.extend(
                    (!is_always)
                        .then(|| translator.formula(code, &env))
                        .transpose()?,
                );
            }
            Op::And => pending.extend(
                code.args
                    .iter()
                    .rev()
                    .map(|it| (it, env.clone(), is_always)),
            ),
            Op::Always => pending.push((&code.args[0], env, true)),
            Op::Square
                if is_always && next.is_none() && has_all(translator, &code.args[1], &env)? =>
            {
                next = Some(translator.formula(&code.args[0], &env)?);
            }
            _ if let Some((body, env)) = translator.unfold(code, &env) => {
                pending.push((body, env, is_always));
            }
            _ if code.facts.level <= Level::State && !is_always => {
                init.push(translator.formula(code, &env)?);
            }
            _ => {}
        }
    }
    let next = next.ok_or_else(|| lacks_next(whole.span))?;
    Ok((translator.conjunction(init, whole.span)?, next))
}

/// Whether a step that leaves the subscript unchanged leaves every variable so.
fn has_all(translator: &Translator, subscript: &'static Code, env: &Env) -> Checked<bool> {
    let mut pending = vec![translator.clone().unchanged(subscript, env)?];
    let mut is_named = vec![false; translator.variables.len()];
    while let Some(term) = pending.pop() {
        match (&term.head, term.operands.first().map(|it| &it.head)) {
            (Head::And, _) => pending.extend(term.operands.iter().cloned()),
            (Head::Simple(EQUAL), Some(Head::Variable { index, .. })) => is_named[*index] = true,
            _ => {}
        }
    }
    Ok(!is_named.contains(&false))
}

fn lacks_next(span: Span) -> Problem {
    let what = "in a proof, a specification with no `[][Next]_vars` that names every variable";
    Problem::unsupported(what, span)
}
