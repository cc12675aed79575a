//! The state graph for Graphviz, laid out as TLC's is.

use indexmap::IndexSet;
use lasso_diagnostics::Fields;
use lasso_engine::base::words::Word;
use lasso_engine::model::listing::Node;

use crate::language::Language;

/// Graphviz gives a meaning to backslashes and to entities, even in a quoted label.
fn quoted(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '\\' | '"' => escaped.extend(['\\', character]),
            '&' => escaped.push_str("&amp;"),
            '\n' => escaped.push_str("\\n"),
            _ => escaped.push(character),
        }
    }
    format!("\"{escaped}\"")
}

/// Each line of a state with several starts with the `bullet`.
pub fn state_graph(
    language: &dyn Language,
    nodes: &[Node],
    fields: impl Fn(&[Word]) -> Fields,
    bullet: &str,
) -> String {
    let mut lines = vec!["strict digraph DiskGraph {\nnode [shape=box,style=rounded]".to_owned()];
    for (node, number) in nodes.iter().zip(1..) {
        let fields = fields(&node.words);
        let bullet = if fields.len() > 1 { bullet } else { "" };
        let text = fields
            .iter()
            .map(|(name, value)| format!("{bullet}{name} = {value}"));
        let label = quoted(&Vec::from_iter(text).join("\n"));
        let style = if node.level == 1 {
            ",style = filled"
        } else {
            ""
        };
        lines.push(format!("{number} [label={label}{style}];"));
        let edges = node.edges.iter().map(|&(action, target)| {
            let label = quoted(&language.step(&node.words, action).name);
            format!("{number} -> {} [label={label}];", target + 1)
        });
        lines.extend(IndexSet::<_>::from_iter(edges));
    }
    let mut numbers = 1..;
    for level in nodes.chunk_by(|one, other| one.level == other.level) {
        let members = numbers.by_ref().take(level.len());
        let members: String = members.map(|number| format!("{number};")).collect();
        lines.push(format!("{{rank = same; {members}}}"));
    }
    lines.join("\n") + "\n}\n"
}
