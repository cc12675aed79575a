//! The configuration file: which definitions to check, and the values of the constants.

mod blank;
mod block;
mod explain;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use lasso_diagnostics::{FileId, Problem, Span};
use pest::Parser;

use crate::ast::Name;
use crate::tokens::string_value;

pub use self::block::has_block;

const CONFIG: &str = "lasso::tla::config";

#[derive(Debug, Default)]
pub struct Config {
    pub specification: Option<Name>,
    pub init: Option<Name>,
    pub next: Option<Name>,
    pub symmetry: Option<Name>,
    pub view: Option<Name>,
    pub alias: Option<Name>,
    pub periodic: Option<Name>,
    pub reward: Option<Name>,
    pub invariants: Vec<Name>,
    pub properties: Vec<Name>,
    pub constraints: Vec<Name>,
    pub action_constraints: Vec<Name>,
    pub postconditions: Vec<Name>,
    pub possible: Vec<Name>,
    pub check_deadlock: Option<bool>,
    pub constants: Vec<Assignment>,
    /// The model values and the contents of the strings, in order of first appearance.
    pub words: Vec<String>,
    /// The same, with the names of constants and definitions among them.
    pub words_and_names: Vec<String>,
}

/// `C = value`, `Op(a, b) = value` or `C <- [Module] Definition`.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// `I!C` has the text "I!C".
    pub name: Name,
    pub arguments: Vec<Literal>,
    pub module: Option<Name>,
    pub value: Assigned,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    File,
    /// It is an error if the specification has no such name.
    CommandLine,
    /// It has no effect unless the specification declares such a constant.
    Default,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Assigned {
    Literal(Literal),
    Definition(Name),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Integer(i64),
    Boolean(bool),
    String(String),
    ModelValue(String),
    Set(Vec<Literal>),
    Tuple(Vec<Literal>),
    Range(i64, i64),
}

#[derive(pest_derive::Parser)]
#[grammar = "config/config.pest"]
struct Grammar;

type Node<'a> = pest::iterators::Pair<'a, Rule>;

pub fn parse(file: FileId, text: &str) -> Result<Config, Problem> {
    parse_from(file, text, None)
}

/// Parses the `---- CONFIG Name ----` block of a module's file.
pub fn parse_block(file: FileId, text: &str, name: &str) -> Result<Config, Problem> {
    parse_from(file, text, Some(block::start_of(file, text, name)?))
}

fn parse_from(file: FileId, text: &str, block: Option<usize>) -> Result<Config, Problem> {
    let text = blank::all_but_settings(file, text, block)?;
    let sections = Grammar::parse(Rule::file, &text)
        .map_err(|error| explain::mismatch(file, &text, &error))?;
    let reader = Reader { file };
    let nodes = sections.clone().flatten();
    let mut config = Config {
        words: words(nodes.clone().filter(|node| node.as_rule() != Rule::name)),
        words_and_names: words(nodes),
        ..Config::default()
    };
    for section in sections {
        reader.section(section, &mut config)?;
    }
    Ok(config)
}

fn words<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Vec<String> {
    let words = nodes.filter_map(|node| match node.as_rule() {
        Rule::name | Rule::model_value => Some(node.as_str().to_owned()),
        Rule::string => Some(string_value(node.as_str())),
        _ => None,
    });
    words.collect::<IndexSet<_>>().into_iter().collect()
}

struct Reader {
    file: FileId,
}

impl Reader {
    fn span(&self, node: &Node) -> Span {
        Span::new(self.file, node.as_span().start(), node.as_span().end())
    }

    fn name(&self, node: &Node) -> Name {
        Name {
            text: node.as_str().replace(' ', ""),
            span: self.span(node),
        }
    }

    fn section(&self, section: Node, config: &mut Config) -> Result<(), Problem> {
        let rule = section.as_rule();
        let mut children = section.into_inner();
        let keyword = children.next().map_or("", |keyword| keyword.as_str());
        for child in children {
            match rule {
                Rule::constants => config.constants.push(self.assignment(child)?),
                Rule::list => config.list(keyword).push(self.name(&child)),
                Rule::check_deadlock => {
                    if config
                        .check_deadlock
                        .replace(child.as_str() == "TRUE")
                        .is_some()
                    {
                        return Err(self.repeated(keyword, &child));
                    }
                }
                _ => {
                    if let Some(first) = config.single(keyword).replace(self.name(&child)) {
                        return Err(self.repeated(keyword, &child).at(first.span, "first here"));
                    }
                }
            }
        }
        Ok(())
    }

    fn repeated(&self, keyword: &str, value: &Node) -> Problem {
        Problem::new(CONFIG, format!("`{keyword}` is given twice"))
            .at(self.span(value), "again here")
            .help("keep one of them")
    }

    fn assignment(&self, node: Node) -> Result<Assignment, Problem> {
        let parts: Vec<Node> = node.into_inner().collect();
        let [name, middle @ .., value] = parts.as_slice() else {
            unreachable!("an assignment has a name and a value");
        };
        let part = |rule| middle.iter().find(|part| part.as_rule() == rule).cloned();
        let module = part(Rule::scope).and_then(|scope| scope.into_inner().next());
        Ok(Assignment {
            source: Source::File,
            name: self.name(name),
            arguments: part(Rule::arguments).map_or(Ok(Vec::new()), |it| self.literals(it))?,
            module: module.map(|module| self.name(&module)),
            value: match value.as_rule() {
                Rule::name => Assigned::Definition(self.name(value)),
                _ => Assigned::Literal(self.literal(value.clone())?),
            },
        })
    }

    /// The values of a list, which alternate with its commas and its closing bracket.
    fn literals(&self, list: Node) -> Result<Vec<Literal>, Problem> {
        let parts = list.into_inner();
        let count = parts.len() / 2;
        parts
            .step_by(2)
            .take(count)
            .map(|value| self.literal(value))
            .collect()
    }

    fn literal(&self, node: Node) -> Result<Literal, Problem> {
        Ok(match node.as_rule() {
            Rule::integer => Literal::Integer(self.integer(node)?),
            Rule::boolean => Literal::Boolean(node.as_str() == "TRUE"),
            Rule::string => Literal::String(string_value(node.as_str())),
            Rule::set => Literal::Set(self.literals(node)?),
            Rule::tuple => Literal::Tuple(self.literals(node)?),
            Rule::range => {
                let ends = node.into_inner().map(|end| self.integer(end));
                let ends = ends.collect::<Result<Vec<_>, _>>()?;
                Literal::Range(ends[0], ends[1])
            }
            _ => Literal::ModelValue(node.as_str().to_owned()),
        })
    }

    fn integer(&self, node: Node) -> Result<i64, Problem> {
        node.as_str().parse().map_err(|_| {
            Problem::new(CONFIG, "this number does not fit 64 bits")
                .at(self.span(&node), "too large")
        })
    }
}

impl Config {
    fn single(&mut self, keyword: &str) -> &mut Option<Name> {
        match keyword {
            "SPECIFICATION" => &mut self.specification,
            "INIT" => &mut self.init,
            "NEXT" => &mut self.next,
            "SYMMETRY" => &mut self.symmetry,
            "VIEW" => &mut self.view,
            "ALIAS" => &mut self.alias,
            "_PERIODIC" => &mut self.periodic,
            "_RL_REWARD" => &mut self.reward,
            _ => unreachable!("the grammar has no keyword {keyword}"),
        }
    }

    fn list(&mut self, keyword: &str) -> &mut Vec<Name> {
        match keyword.trim_end_matches('S') {
            "INVARIANT" => &mut self.invariants,
            "PROPERTY" | "PROPERTIE" => &mut self.properties,
            "CONSTRAINT" => &mut self.constraints,
            "ACTION_CONSTRAINT" => &mut self.action_constraints,
            "POSTCONDITION" => &mut self.postconditions,
            "_POSSIBLE" => &mut self.possible,
            _ => unreachable!("the grammar has no keyword {keyword}"),
        }
    }
}
