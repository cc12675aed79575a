//! Names each type, constant, variable and field, and declares them in Lean.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::names::{Names, quoted};
use crate::theory::Theory;
use crate::translate::Constant;
use crate::types::{Type, TypeId, Types};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    /// As TLA+ has it.
    pub key: String,
    pub name: String,
    pub ty: String,
    /// The structure then has `name?`, and `name` is a function.
    pub is_optional: bool,
}

pub struct Notation<'a> {
    theory: &'a Theory<'a>,
    pub names: Names,
    abstract_types: IndexMap<TypeId, String>,
    /// Each comes after those that its fields use.
    structures: IndexMap<Vec<Field>, String>,
    spelt: HashMap<TypeId, String>,
    pub constants: Vec<String>,
    pub variables: Vec<String>,
}

impl<'a> Notation<'a> {
    pub fn new(theory: &'a Theory<'a>) -> Self {
        let (translator, program) = (&theory.translator, theory.translator.spec.program);
        let (mut names, mut fields) = (Names::default(), Names::default());
        let constants = translator.constants.keys();
        let variables = program.variables[..program.root_variables].iter();
        let mut notation = Self {
            theory,
            constants: Vec::from_iter(
                constants.map(|&id| names.claim(&program.definition(id).name)),
            ),
            variables: variables.map(|it| fields.claim(&it.name)).collect(),
            names,
            abstract_types: IndexMap::new(),
            structures: IndexMap::new(),
            spelt: HashMap::new(),
        };
        notation.name_abstract_types();
        notation
    }

    fn types(&self) -> &'a Types {
        &self.theory.translator.inference.types
    }

    /// Each is named after a set of its values, if there is one.
    fn name_abstract_types(&mut self) {
        let (translator, types) = (&self.theory.translator, self.types());
        let constants = self.constants.iter().zip(translator.constants.values());
        let constants = constants.flat_map(|(name, it)| {
            (it.parameters.iter().chain([&it.ty])).map(move |&ty| (name, ty))
        });
        let owners = constants.chain(self.variables.iter().zip(translator.variables.clone()));
        let is_abstract = |ty: &TypeId| *types.get(*ty) == Type::Unknown;
        let is_set = |ty| matches!(types.get(ty), Type::Set(element) if is_abstract(element));
        for (owner, ty) in owners.sorted_by_key(|&(_, ty)| !is_set(ty)) {
            let wanted = format!("{owner}{}", if is_set(ty) { "Element" } else { "Value" });
            for part in types.reachable(ty).into_iter().filter(is_abstract) {
                (self.abstract_types.entry(part)).or_insert_with(|| self.names.claim(&wanted));
            }
        }
    }

    pub fn ty(&mut self, id: TypeId) -> String {
        let id = self.types().root(id);
        if let Some(known) = self.spelt.get(&id) {
            return known.clone();
        }
        let spelt = match self.types().get(id) {
            Type::Unknown if let Some(name) = self.abstract_types.get(&id) => name.clone(),
            // No value of such a type is ever made, so any will do.
            Type::Unknown | Type::Integer => "Int".to_owned(),
            Type::Boolean => "Prop".to_owned(),
            Type::Text => "String".to_owned(),
            Type::Set(element) => format!("Set {}", self.operand(*element)),
            Type::Function(key, entry) => {
                format!("Fn {} {}", self.operand(*key), self.operand(*entry))
            }
            Type::Tuple(components) => components.iter().map(|&it| self.operand(it)).join(" × "),
            Type::Record(_) => {
                let fields = self.fields(id);
                let name = || self.names.claim("Record");
                self.structures.entry(fields).or_insert_with(name).clone()
            }
        };
        self.spelt.insert(id, spelt.clone());
        spelt
    }

    fn operand(&mut self, id: TypeId) -> String {
        let spelt = self.ty(id);
        if spelt.contains(' ') {
            format!("({spelt})")
        } else {
            spelt
        }
    }

    /// Empty unless it is a record.
    pub fn fields(&mut self, record: TypeId) -> Vec<Field> {
        let (Type::Record(fields), mut names) = (self.types().get(record), Names::default()) else {
            return Vec::new();
        };
        let field = |(key, &ty): (&String, &TypeId)| Field {
            key: key.clone(),
            name: names.claim(key),
            ty: self.ty(ty),
            is_optional: self.theory.is_optional(record, key),
        };
        fields.iter().map(field).collect()
    }

    /// Each constant with its type.
    pub fn signature(&mut self) -> Vec<String> {
        let (names, constants) = (self.constants.clone(), &self.theory.translator.constants);
        let declare = |(name, constant): (String, &Constant)| {
            let types = constant.parameters.iter().chain([&constant.ty]);
            format!("{name} : {}", types.map(|&ty| self.ty(ty)).join(" → "))
        };
        names
            .into_iter()
            .zip(constants.values())
            .map(declare)
            .collect()
    }

    /// To be called once every type has been spelt.
    pub fn declarations(&mut self) -> String {
        let constants = self.signature();
        let variables = self
            .variables
            .clone()
            .into_iter()
            .zip(&self.theory.translator.variables);
        let variables =
            Vec::from_iter(variables.map(|(it, &ty)| format!("{it} : {}", self.ty(ty))));
        let mut text = "/-- Their values are only compared. -/\nclass Types where\n".to_owned();
        for name in self.abstract_types.values() {
            text += &format!("  {name} : Type\n  {name}' : Nonempty {name}\n");
        }
        text += "\nvariable [Types]\n\n";
        for name in self.abstract_types.values() {
            text += &format!("export Types ({name})\n");
            text += &format!("instance : Nonempty {name} := Types.{name}'\n\n");
        }
        for (fields, name) in &self.structures {
            text += &structure(name, fields);
        }
        text += &format!("class Constants where\n{}\n", indented(&constants));
        if !constants.is_empty() {
            text += &format!("export Constants ({})\n", self.constants.join(" "));
        }
        text + &format!(
            "variable [Constants]\n\nstructure State where\n{}\n",
            indented(&variables)
        )
    }
}

fn indented(lines: &[String]) -> String {
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn structure(record: &str, fields: &[Field]) -> String {
    let mut text = format!("@[ext, grind ext] structure {record} where\n");
    for Field {
        name,
        ty,
        is_optional,
        ..
    } in fields
    {
        text += &match is_optional {
            true => format!("  {name}? : Option ({ty}) := none\n"),
            false => format!("  {name} : {ty}\n"),
        };
    }
    let entries = vec!["Classical.ofNonempty"; fields.len()].join(", ");
    text += &format!("\ninstance : Nonempty {record} := ⟨⟨{entries}⟩⟩\n\n");
    for Field { key, name, ty, .. } in fields.iter().filter(|it| it.is_optional) {
        text += &format!(
            "@[simp, grind] def {record}.{name} (h : {record}) : {ty} :=\n  \
             Tla.field h.{name}? ({}, h)\n\n",
            quoted(key)
        );
    }
    text
}
