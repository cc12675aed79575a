//! Types and declarations. A variable of a structure type becomes one variable for each field.

use std::ops::RangeInclusive;
use std::rc::Rc;

use lasso_diagnostics::{Problem, Span};

use super::{Lowering, declared_twice, problem};
use crate::program::{
    Action, ChannelType, Expr, Initial, Initializer, Meaning, ProctypeId, Scalar, Variable,
    VariableId,
};
use crate::syntax::ast::{self, Declaration, Declarator, Name, Role, TypeName};

/// No one variable, message or channel may hold more scalars.
const MAX_SCALARS: u32 = 1 << 16;
/// For the globals and one instance of each proctype together.
const MAX_STATE_BYTES: u64 = 1 << 20;
const MAX_MTYPE_NAMES: usize = 255;
const MAX_TYPEDEFS: usize = 1_000;

#[derive(Clone)]
pub enum Type {
    Scalar(Scalar),
    Structure(Rc<Structure>),
}

pub struct Structure {
    pub members: Vec<Member>,
    variables: u32,
    scalars: u32,
}

/// A declared name: a variable, a parameter or a field.
#[derive(Clone)]
pub struct Member {
    pub name: Name,
    pub length: Option<u32>,
    pub element: Type,
    initial: Option<Initial>,
}

#[derive(Clone)]
pub struct Symbol {
    pub member: Member,
    /// Its variables are consecutive from here.
    pub first: VariableId,
}

impl Type {
    pub fn variables(&self) -> u32 {
        match self {
            Self::Scalar(_) => 1,
            Self::Structure(structure) => structure.variables,
        }
    }

    fn scalars(&self) -> u32 {
        match self {
            Self::Scalar(_) => 1,
            Self::Structure(structure) => structure.scalars,
        }
    }

    /// Appends its scalars in the order that they have in a message.
    fn flatten(&self, fields: &mut Vec<Scalar>) {
        match self {
            Self::Scalar(scalar) => fields.push(*scalar),
            Self::Structure(structure) => {
                for member in &structure.members {
                    (0..member.length.unwrap_or(1)).for_each(|_| member.element.flatten(fields));
                }
            }
        }
    }
}

impl Member {
    fn scalars(&self) -> u64 {
        u64::from(self.length.unwrap_or(1)) * u64::from(self.element.scalars())
    }
}

fn within_limit(scalars: u64, span: Span) -> Result<u32, Problem> {
    u32::try_from(scalars)
        .ok()
        .filter(|&scalars| scalars <= MAX_SCALARS)
        .ok_or_else(|| {
            problem(
                format!("this is over the limit of {MAX_SCALARS} values"),
                span,
                "too large",
            )
        })
}

impl Lowering {
    pub(super) fn declare_mtype(
        &mut self,
        subtype: Option<&Name>,
        names: &[Name],
    ) -> Result<(), Problem> {
        let mtype = self.mtype(subtype);
        for name in names.iter().rev() {
            let known = &mut self.program.mtypes[mtype];
            known.push(name.text.clone());
            if known.len() > MAX_MTYPE_NAMES {
                let message = format!("an mtype is over the limit of {MAX_MTYPE_NAMES} names");
                return Err(problem(message, name.span, "one too many"));
            }
            let is_variable = self.scopes[0].contains_key(&name.text);
            if self
                .constants
                .insert(name.text.clone(), known.len() as i32)
                .is_some()
                || is_variable
            {
                return Err(declared_twice(name));
            }
        }
        Ok(())
    }

    fn mtype(&mut self, subtype: Option<&Name>) -> usize {
        let name = subtype.map_or("", |subtype| &subtype.text);
        self.mtype_names
            .iter()
            .position(|known| known == name)
            .unwrap_or_else(|| {
                self.mtype_names.push(name.to_owned());
                self.program.mtypes.push(Vec::new());
                self.mtype_names.len() - 1
            })
    }

    pub(super) fn declare_typedef(
        &mut self,
        name: &Name,
        fields: &[Declaration],
    ) -> Result<(), Problem> {
        let mut members: Vec<Member> = Vec::new();
        for declaration in fields {
            for field in &declaration.variables {
                if members
                    .iter()
                    .any(|member| member.name.text == field.name.text)
                {
                    return Err(declared_twice(&field.name));
                }
                members.push(self.member(&declaration.type_name, field)?);
            }
        }
        let scalars = within_limit(members.iter().map(Member::scalars).sum(), name.span)?;
        let variables = members
            .iter()
            .map(|member| member.element.variables())
            .sum();
        let structure = Type::Structure(Rc::new(Structure {
            members,
            variables,
            scalars,
        }));
        if self.typedefs.insert(name.text.clone(), structure).is_some() {
            return Err(declared_twice(name));
        }
        if self.typedefs.len() > MAX_TYPEDEFS {
            let message = format!("the model is over the limit of {MAX_TYPEDEFS} typedefs");
            return Err(problem(message, name.span, "one too many"));
        }
        Ok(())
    }

    fn resolve_type(
        &mut self,
        written: &TypeName,
        width: Option<&ast::Expr>,
    ) -> Result<Type, Problem> {
        let Name { text, span } = &written.name;
        let (bits, meaning) = match (text.as_str(), width) {
            ("unsigned", Some(width)) => (self.size(width, 1..=32, "bits")?, Meaning::Unsigned),
            ("unsigned", None) => {
                return Err(
                    problem("`unsigned` needs a width", *span, "of how many bits?")
                        .help("write `unsigned name : 3`; a message field cannot be `unsigned`"),
                );
            }
            (_, Some(width)) => {
                return Err(problem("only `unsigned` has a width", width.span, "here"));
            }
            ("bit" | "bool", _) => (1, Meaning::Unsigned),
            ("byte" | "pid", _) => (8, Meaning::Unsigned),
            ("short", _) => (16, Meaning::Signed),
            ("int", _) => (32, Meaning::Signed),
            ("chan", _) => (8, Meaning::Channel),
            ("mtype", _) => (8, Meaning::Mtype(self.mtype(written.subtype.as_ref()))),
            _ => {
                let basic = [
                    "bit", "bool", "byte", "short", "int", "chan", "mtype", "unsigned",
                ];
                let known = self.typedefs.keys().map(String::as_str).chain(basic);
                return self.typedefs.get(text).cloned().ok_or_else(|| {
                    problem(format!("there is no type `{text}`"), *span, "unknown")
                        .help("if these are two statements, put `;` between them")
                        .suggest(text, known)
                });
            }
        };
        Ok(Type::Scalar(Scalar { bits, meaning }))
    }

    /// The value of a constant expression that counts something.
    pub(super) fn size(
        &mut self,
        written: &ast::Expr,
        range: RangeInclusive<u32>,
        unit: &str,
    ) -> Result<u32, Problem> {
        let value = match self.expr(written)? {
            Expr::Constant(value) => Some(value),
            // Spin lets a variable stand for its initial value here.
            Expr::Load(place) => {
                self.program
                    .initializers
                    .iter()
                    .find_map(|it| match &it.initial {
                        Initial::Values(values) if it.variable == place.variable => {
                            match values[..] {
                                [Expr::Constant(value)] => Some(value),
                                _ => None,
                            }
                        }
                        _ => None,
                    })
            }
            _ => None,
        };
        let value =
            value.ok_or_else(|| problem("expected a constant", written.span, "this varies"))?;
        u32::try_from(value)
            .ok()
            .filter(|value| range.contains(value))
            .ok_or_else(|| {
                let message = format!("expected from {} to {} {unit}", range.start(), range.end());
                problem(message, written.span, format!("this is {value}"))
            })
    }

    fn member(&mut self, type_name: &TypeName, declarator: &Declarator) -> Result<Member, Problem> {
        let Declarator {
            name,
            length,
            width,
            initial,
            ..
        } = declarator;
        let length = length
            .as_ref()
            .map(|it| self.size(it, 1..=MAX_SCALARS, "elements"))
            .transpose()?;
        let element = match self.resolve_type(type_name, width.as_ref())? {
            // Spin keeps a whole byte for each element of a bit array.
            Type::Scalar(Scalar { bits: 1, .. }) if length.is_some() => Type::Scalar(Scalar::BYTE),
            element => element,
        };
        let is_channel = matches!(
            element,
            Type::Scalar(Scalar {
                meaning: Meaning::Channel,
                ..
            })
        );
        let initial = match initial {
            None => None,
            Some(ast::Initial::Values(values)) => {
                if let Some(excess) = values.get(length.unwrap_or(1) as usize) {
                    let message = format!("`{}` has more values than elements", name.text);
                    return Err(problem(message, excess.span, "one too many"));
                }
                let values = values.iter().map(|value| self.expr(value));
                Some(Initial::Values(values.collect::<Result<_, _>>()?))
            }
            Some(ast::Initial::Channel { capacity, fields }) if is_channel => {
                Some(Initial::Channel(self.channel_type(capacity, fields)?))
            }
            Some(ast::Initial::Channel { .. }) => {
                let message = format!("`{}` is given a buffer, but is not a `chan`", name.text);
                return Err(problem(message, name.span, "declared here"));
            }
        };
        let member = Member {
            name: name.clone(),
            length,
            element,
            initial,
        };
        within_limit(member.scalars(), name.span)?;
        Ok(member)
    }

    fn channel_type(&mut self, capacity: &ast::Expr, types: &[TypeName]) -> Result<usize, Problem> {
        let span = capacity.span;
        let capacity = self.size(capacity, 0..=MAX_SCALARS / 2, "messages")?;
        let mut fields = Vec::new();
        for written in types {
            self.resolve_type(written, None)?.flatten(&mut fields);
            within_limit(fields.len() as u64 * u64::from(capacity.max(1)), span)?;
        }
        // Spin keeps a whole byte for a message that is one bit.
        if let [only @ Scalar { bits: 1, .. }] = fields.as_mut_slice() {
            *only = Scalar::BYTE;
        }
        self.program
            .channel_types
            .push(ChannelType { capacity, fields });
        Ok(self.program.channel_types.len() - 1)
    }

    pub(super) fn declare_globals(&mut self, declaration: &Declaration) -> Result<(), Problem> {
        for declarator in &declaration.variables {
            let member = self.member(&declaration.type_name, declarator)?;
            self.declare(member, declaration.is_hidden)?;
        }
        Ok(())
    }

    pub(super) fn declare_parameters(
        &mut self,
        id: ProctypeId,
        declaration: &Declaration,
    ) -> Result<(), Problem> {
        for declarator in &declaration.variables {
            let name = &declarator.name;
            if declarator.initial.is_some() || declarator.length.is_some() {
                let message = "a parameter cannot be an array or have an initial value";
                return Err(problem(message, name.span, "declared here"));
            }
            let member = self.member(&declaration.type_name, declarator)?;
            let symbol = self.declare(member, false)?;
            let proctype = &mut self.program.proctypes[id];
            proctype.initializers.clear();
            proctype.parameters.extend(symbol.whole(name.span).places());
        }
        Ok(())
    }

    /// Declares a local. After the first statement of the body this is a step, with this action.
    pub(super) fn declare_local(
        &mut self,
        declaration: &Declaration,
        declarator: &Declarator,
    ) -> Result<Option<Action>, Problem> {
        let mut member = self.member(&declaration.type_name, declarator)?;
        if self.is_leading || matches!(member.initial, Some(Initial::Channel(_))) {
            self.declare(member, declaration.is_hidden)?;
            return Ok(None);
        }
        let values = match member.initial.take() {
            Some(Initial::Values(values)) => values,
            _ => vec![Expr::Constant(0)],
        };
        let symbol = self.declare(member, declaration.is_hidden)?;
        Ok(Some(match symbol.member.element {
            Type::Scalar(_) => Action::Reset(symbol.first, values),
            // As in Spin, a structure is set only when its process is created.
            Type::Structure(_) => Action::Condition(Expr::Constant(1)),
        }))
    }

    /// A variable that the user cannot name.
    pub(super) fn declare_counter(&mut self, span: Span) -> Result<Symbol, Problem> {
        let name = Name {
            text: format!("(counter {})", self.program.variables.len()),
            span,
        };
        let element = Type::Scalar(Scalar::unsigned(16));
        self.declare(
            Member {
                name,
                length: None,
                element,
                initial: None,
            },
            false,
        )
    }

    fn declare(&mut self, member: Member, is_hidden: bool) -> Result<Symbol, Problem> {
        let name = member.name.clone();
        let symbol = Symbol {
            member,
            first: VariableId(self.program.variables.len() as u32),
        };
        let scope = self
            .scopes
            .last_mut()
            .expect("the global scope is always open");
        if let Some(first) = scope.insert(name.text.clone(), symbol.clone()) {
            return Err(declared_twice(&name).at(first.member.name.span, "first here"));
        }
        if self.constants.contains_key(&name.text) {
            return Err(declared_twice(&name).help("an mtype has this name"));
        }
        if let Some(id) = self.current {
            self.locals[id.index()]
                .entry(name.text)
                .or_insert_with(|| symbol.clone());
        }
        self.split(&symbol.member, &mut Vec::new(), is_hidden);
        if self.state_bits > MAX_STATE_BYTES * 8 {
            let message = format!("a state is over the limit of {MAX_STATE_BYTES} bytes");
            return Err(problem(message, name.span, "the limit is reached here"));
        }
        Ok(symbol)
    }

    fn split(&mut self, member: &Member, path: &mut Vec<(String, Option<u32>)>, is_hidden: bool) {
        path.push((member.name.text.clone(), member.length));
        match &member.element {
            Type::Structure(structure) => {
                structure
                    .members
                    .iter()
                    .for_each(|field| self.split(field, path, is_hidden));
            }
            &Type::Scalar(scalar) => {
                // A claim has one instance, so its locals can be globals.
                let owner = self.current.filter(|_| self.role() == Some(Role::Process));
                let is_hidden = is_hidden && owner.is_none();
                self.add_variable(
                    Variable {
                        path: path.clone(),
                        scalar,
                        owner,
                        is_hidden,
                    },
                    member,
                );
            }
        }
        path.pop();
    }

    fn add_variable(&mut self, variable: Variable, member: &Member) {
        let mut bits = u64::from(variable.scalar.bits);
        if let Some(Initial::Channel(index)) = member.initial {
            let ChannelType { capacity, fields } = &self.program.channel_types[index];
            let message: u32 = fields.iter().map(|field| field.bits).sum();
            bits += u64::from(message * capacity.max(&1));
        }
        self.state_bits += bits * u64::from(variable.elements());
        let id = VariableId(self.program.variables.len() as u32);
        let initializers = match variable.owner {
            Some(owner) => &mut self.program.proctypes[owner].initializers,
            None => &mut self.program.initializers,
        };
        let span = member.name.span;
        initializers.extend(member.initial.clone().map(|initial| Initializer {
            variable: id,
            initial,
            span,
        }));
        self.program.variables.push(variable);
    }
}
