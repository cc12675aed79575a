//! Says which labels a process stands at, when it stands at a node.
//!
//! A process never comes to the first statement of a block or an option by itself: it waits at the
//! node around it. So a label there, often put by an inline, has to be read from that node.

use itertools::Itertools;
use lasso_diagnostics::Problem;

use super::flow::{Flow, Kind, Label, Node, NodeId};
use super::problem;
use crate::program::Marks;

/// The nodes that stand at the start of this one, escapes apart.
fn inner(node: &Node) -> &[NodeId] {
    match &node.kind {
        Kind::Block(first) | Kind::Unless { main: first } => std::slice::from_ref(first),
        Kind::Choice(options) => options,
        Kind::Step(_) | Kind::Jump(_) | Kind::Leave | Kind::Final => &[],
    }
}

/// The first node that is wanted, among this one and all that stand at its start.
fn find_opening(nodes: &[Node], id: NodeId, is_wanted: &impl Fn(NodeId) -> bool) -> Option<NodeId> {
    if is_wanted(id) {
        return Some(id);
    }
    let mut inner = inner(&nodes[id]).iter();
    inner.find_map(|&first| find_opening(nodes, first, is_wanted))
}

/// A process that waits at a choice waits at each option, so any of them may make that a valid
/// end. `progress` and `accept` count only once their option is taken.
pub fn marks_at(nodes: &[Node], id: NodeId) -> Marks {
    let mut marks = nodes[id].marks;
    match nodes[id].kind {
        Kind::Block(first) | Kind::Unless { main: first } => marks |= marks_at(nodes, first),
        _ => marks.end = find_opening(nodes, id, &|it| nodes[it].marks.end).is_some(),
    }
    marks
}

/// Whether a process at this node stands at one of these labels, which have one name.
pub fn stands_at(nodes: &[Node], id: NodeId, labels: &[Label]) -> Result<bool, Problem> {
    let label_of = |id| labels.iter().find(|label| label.node == id);
    let is_labelled = |id| label_of(id).is_some();
    match find_opening(nodes, id, &is_labelled).and_then(label_of) {
        None => Ok(false),
        Some(_) if opens_only_with(nodes, id, &is_labelled) => Ok(true),
        Some(label) => Err(problem(
            "a remote reference names a label that opens one option among several",
            label.span,
            "no process stands here and nowhere else",
        )
        .at(nodes[id].span, "it waits at this choice")
        .help("put the label before the `if` or `do`, or a statement before the label")),
    }
}

fn opens_only_with(nodes: &[Node], id: NodeId, is_wanted: &impl Fn(NodeId) -> bool) -> bool {
    let inner = inner(&nodes[id]);
    let is_covered = |&first: &NodeId| opens_only_with(nodes, first, is_wanted);
    is_wanted(id) || (!inner.is_empty() && inner.iter().all(is_covered))
}

/// Refuses a label that says where a process waits, if it opens an escape.
pub fn check_escapes(flow: &Flow, is_watched: impl Fn(NodeId) -> bool) -> Result<(), Problem> {
    let nodes = &flow.nodes;
    let is_place = |id: NodeId| nodes[id].marks.end || is_watched(id);
    let mut escapes = nodes.iter().flat_map(|node| &node.escapes).unique();
    let Some(id) = escapes.find_map(|&escape| find_opening(nodes, escape, &is_place)) else {
        return Ok(());
    };
    let message = "no process stands at a label that opens an escape";
    Err(
        problem(message, nodes[id].span, "this statement has the label")
            .help("put the label after the escape's first statement"),
    )
}
