//! The state graph as text and as DOT.

use lasso_engine::listing::Node;
use lasso_tla::Model;

use crate::report::conjunction;

fn texts(model: &Model, nodes: &[Node]) -> impl Iterator<Item = String> {
    let mut describe = model.describer();
    nodes.iter().map(move |node| {
        let fields = describe(&node.words);
        conjunction(&fields, fields.len() > 1)
    })
}

pub fn states(model: &Model, nodes: &[Node]) -> String {
    texts(model, nodes)
        .zip(1..)
        .map(|(text, number)| format!("State {number}:\n{text}\n"))
        .collect()
}

fn quoted(text: &str) -> String {
    let escaped = text
        .trim_end()
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;");
    format!("\"{}\"", escaped.replace('\n', "\\n"))
}

pub fn dot(model: &Model, nodes: &[Node]) -> String {
    let mut lines = vec!["strict digraph DiskGraph {\nnode [shape=box,style=rounded]".to_owned()];
    for ((node, text), number) in nodes.iter().zip(texts(model, nodes)).zip(1..) {
        let style = if node.level == 1 {
            ",style = filled"
        } else {
            ""
        };
        lines.push(format!("{number} [label={}{style}];", quoted(&text)));
        for &(action, target) in &node.edges {
            let name = model
                .action(action)
                .map(|action| model.action_name(&action))
                .unwrap_or_default();
            lines.push(format!(
                "{number} -> {} [label={}];",
                target + 1,
                quoted(&name)
            ));
        }
    }
    let mut numbers = 1..;
    for level in nodes.chunk_by(|one, other| one.level == other.level) {
        let members: String = numbers
            .by_ref()
            .take(level.len())
            .map(|number| format!("{number};"))
            .collect();
        lines.push(format!("{{rank = same; {members}}}"));
    }
    lines.join("\n") + "\n}\n"
}
