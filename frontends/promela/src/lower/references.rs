//! Resolves `a[i].b` to the variables that it stands for.

use lasso_diagnostics::{Problem, Span};

use super::declarations::{Member, Symbol, Type};
use super::{Lowering, problem};
use crate::program::{Expr, Meaning, Place, Site, VariableId};
use crate::syntax::ast::{self, Name, Reference};

/// A scalar or a whole structure.
pub struct Selection {
    /// For a structure, the place of its first field, less that field's own indices.
    place: Place,
    pub element: Type,
    /// The last name is an array of this length, and has no index.
    unindexed: Option<u32>,
}

impl Symbol {
    pub fn whole(&self, span: Span) -> Selection {
        let place = Place {
            variable: self.first,
            indices: Vec::new(),
            site: Site(span),
        };
        Selection {
            place,
            element: self.member.element.clone(),
            unindexed: None,
        }
    }
}

impl Selection {
    /// Its scalars, in the order that they have in a message.
    pub fn places(self) -> Vec<Place> {
        let Type::Structure(structure) = &self.element else {
            return vec![self.place];
        };
        let mut places = Vec::new();
        let mut field = self.place;
        for member in &structure.members {
            for index in 0..member.length.unwrap_or(1) {
                let mut place = field.clone();
                place
                    .indices
                    .extend(member.length.map(|_| Expr::Constant(index.cast_signed())));
                let element = member.element.clone();
                places.extend(
                    Selection {
                        place,
                        element,
                        unindexed: None,
                    }
                    .places(),
                );
            }
            field.variable = VariableId(field.variable.0 + member.element.variables());
        }
        places
    }

    pub fn indexed(self) -> Result<Self, Problem> {
        match self.unindexed {
            None => Ok(self),
            Some(length) => Err(problem(
                "an array needs an index",
                self.place.site.0,
                "this is an array",
            )
            .help(format!(
                "name one of its elements, from `[0]` to `[{}]`",
                length - 1
            ))),
        }
    }

    pub fn scalar(self) -> Result<Place, Problem> {
        match &self.element {
            Type::Scalar(_) => Ok(self.place),
            Type::Structure(structure) => {
                let field = &structure.members[0].name.text;
                Err(problem(
                    "a structure is not a value",
                    self.place.site.0,
                    "this is a structure",
                )
                .help(format!("name one of its fields, such as `.{field}`")))
            }
        }
    }
}

impl Lowering {
    pub(super) fn symbol(&self, name: &Name) -> Option<&Symbol> {
        self.scopes
            .iter()
            .rev()
            .find_map(|scope| scope.get(&name.text))
    }

    pub(super) fn select(&mut self, reference: &Reference) -> Result<Selection, Problem> {
        self.select_any(reference)?.indexed()
    }

    /// `None` unless the reference is to a whole array.
    pub(super) fn array_length(&mut self, reference: &Reference) -> Result<Option<u32>, Problem> {
        Ok(self.select_any(reference)?.unindexed)
    }

    fn select_any(&mut self, reference: &Reference) -> Result<Selection, Problem> {
        let name = &reference.parts[0].0;
        match self.symbol(name).cloned() {
            Some(symbol) => self.select_from(&symbol, reference),
            None if self.constants.contains_key(&name.text) || self.builtin(name)?.is_some() => {
                Err(problem(
                    format!("`{}` is not a variable", name.text),
                    name.span,
                    "only a value",
                ))
            }
            None => {
                let variables = self.scopes.iter().flat_map(|scope| scope.keys());
                let known = variables.chain(self.constants.keys()).map(String::as_str);
                Err(problem(
                    format!("`{}` is not declared", name.text),
                    name.span,
                    "unknown",
                )
                .help("a variable is declared before its use, and ends with its block")
                .suggest(
                    &name.text,
                    known.chain(["skip", "else", "break", "timeout"]),
                ))
            }
        }
    }

    pub(super) fn select_from(
        &mut self,
        symbol: &Symbol,
        reference: &Reference,
    ) -> Result<Selection, Problem> {
        let mut selection = symbol.whole(reference.span);
        self.index(
            &mut selection,
            &symbol.member,
            reference.parts[0].1.as_ref(),
        )?;
        for (name, index) in &reference.parts[1..] {
            selection = selection.indexed()?;
            let element = selection.element.clone();
            let members = match &element {
                Type::Structure(structure) => structure.members.as_slice(),
                Type::Scalar(_) => &[],
            };
            let Some(position) = members.iter().position(|it| it.name.text == name.text) else {
                let fields = members.iter().map(|member| member.name.text.as_str());
                return Err(problem(
                    format!("there is no field `{}`", name.text),
                    name.span,
                    "unknown",
                )
                .suggest(&name.text, fields));
            };
            let skipped: u32 = members[..position]
                .iter()
                .map(|it| it.element.variables())
                .sum();
            selection.place.variable.0 += skipped;
            self.index(&mut selection, &members[position], index.as_ref())?;
        }
        Ok(selection)
    }

    fn index(
        &mut self,
        selection: &mut Selection,
        member: &Member,
        index: Option<&ast::Expr>,
    ) -> Result<(), Problem> {
        selection.element = member.element.clone();
        selection.unindexed = member.length.filter(|_| index.is_none());
        // As in Spin, a scalar has an element 0.
        let value = index.map_or(Ok(Expr::Constant(0)), |index| self.expr(index))?;
        if member.length.is_some() {
            selection.place.indices.push(value);
        } else if value != Expr::Constant(0) {
            let message = format!("`{}` is not an array", member.name.text);
            return Err(problem(message, selection.place.site.0, "indexed here"));
        }
        Ok(())
    }

    pub(super) fn place(&mut self, reference: &Reference) -> Result<Place, Problem> {
        self.select(reference)?.scalar()
    }

    /// The scalars of a variable or a structure.
    pub(super) fn places(&mut self, reference: &Reference) -> Result<Vec<Place>, Problem> {
        let places = self.select(reference)?.places();
        self.spend(places.len(), reference.span)?;
        Ok(places)
    }

    pub(super) fn channel(&mut self, reference: &Reference) -> Result<Place, Problem> {
        let place = self.place(reference)?;
        match self.program.variables[place.variable].scalar.meaning {
            Meaning::Channel => Ok(place),
            _ => Err(problem(
                "expected a channel",
                reference.span,
                "this is not a `chan`",
            )),
        }
    }
}

impl Reference {
    /// Its name, if that is all there is to it.
    pub(super) fn lone_name(&self) -> Option<&Name> {
        match self.parts.as_slice() {
            [(name, None)] => Some(name),
            _ => None,
        }
    }

    pub(super) fn is(&self, name: &str) -> bool {
        self.lone_name().is_some_and(|lone| lone.text == name)
    }
}
