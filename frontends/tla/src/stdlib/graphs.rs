//! The native operators behind Relation, Graphs, UndirectedGraphs, GraphViz and VectorClocks.

use super::{higher_order, native};
use crate::eval::{Eval, Evaluation, Native, check_length};
use crate::value::{Kind, Value, position_in};

/// Of an internal module, which the public ones instantiate locally.
pub static GRAPH_SEARCH: &[Native] = &[
    native("Reached", 2, reached),
    native("PathsWithoutRepeats", 1, simple_paths),
];

pub static VECTOR_CLOCKS: &[Native] = &[higher_order("CausalOrder", &[0, 1, 1, 1], causal_order)];

pub static GRAPH_VIZ: &[Native] = &[higher_order("DotDiGraph", &[0, 1, 1], dot_text)];

/// A function from each node to the set of its successors, as lists of indices.
fn adjacency<'a>(
    ev: &mut Evaluation<'a>,
    successors: Value<'a>,
) -> Eval<(&'a [Value<'a>], Vec<Vec<usize>>)> {
    let function = ev.listed_function(successors)?;
    let domain = ev.domain(function)?;
    let nodes = ev.elements(domain)?;
    let index = |&node: &Value<'a>| position_in(nodes, node).ok()?.ok();
    let lists = function
        .entries()
        .iter()
        .map(|&set| Ok(ev.elements(set)?.iter().filter_map(index).collect()));
    Ok((nodes, lists.collect::<Eval<_>>()?))
}

/// The nodes that a path of at least one edge leads to from a node.
fn reached<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (nodes, edges) = adjacency(ev, args[0])?;
    let start = ev.settle(args[1])?;
    let mut pending = Vec::from_iter(position_in(nodes, start).ok().and_then(Result::ok));
    let mut is_reached = vec![false; nodes.len()];
    while let Some(node) = pending.pop() {
        pending.extend(
            edges[node]
                .iter()
                .filter(|&&next| !std::mem::replace(&mut is_reached[next], true)),
        );
    }
    let found: Vec<_> = nodes
        .iter()
        .zip(is_reached)
        .filter_map(|(&node, yes)| yes.then_some(node))
        .collect();
    Ok(ev.heap.object(Kind::Set, &found))
}

fn simple_paths<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (nodes, edges) = adjacency(ev, args[0])?;
    let mut pending: Vec<Vec<usize>> = (0..nodes.len()).map(|node| vec![node]).collect();
    let mut paths = Vec::new();
    while let Some(path) = pending.pop() {
        let unvisited = edges[path[path.len() - 1]]
            .iter()
            .filter(|next| !path.contains(next));
        pending.extend(unvisited.map(|&next| [&path[..], &[next]].concat()));
        let entries = Vec::from_iter(path.iter().map(|&node| nodes[node]));
        paths.push(ev.heap.tuple(&entries));
        check_length(paths.len())?;
    }
    ev.listed_set(paths)
}

/// An event's clock sums to more than that of any event before it, so the sums give an order.
fn causal_order<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let mut events = Vec::new();
    for &event in ev.sequence(args[0])? {
        let clock = ev.invoke(args[1], &[event])?;
        let processes = ev.invoke(args[3], &[clock])?;
        let mut sum = 0;
        for &process in ev.elements(processes)? {
            let time = ev.apply(clock, process)?;
            sum += i128::from(ev.integer_of(time)?);
        }
        events.push((sum, event));
    }
    events.sort_by_key(|&(sum, _)| sum);
    Ok(ev
        .heap
        .tuple(&Vec::from_iter(events.into_iter().map(|(_, event)| event))))
}

/// Nodes are numbered in order, where TLC names them by their fingerprints.
fn dot_text<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let mut part = |name| {
        let key = ev.string(name);
        ev.apply(args[0], key).and_then(|set| ev.elements(set))
    };
    let (nodes, edges) = (part("node")?, part("edge")?);
    let label = |ev: &mut Evaluation<'a>, labeller, item| {
        let value = ev.invoke(labeller, &[item])?;
        ev.printed(value).map(|text| format!("[label={text}];"))
    };
    let mut text = "digraph MyGraph {".to_owned();
    for (number, &node) in nodes.iter().enumerate() {
        text += &format!("{number}{}", label(ev, args[1], node)?);
    }
    for &edge in edges {
        let number = |&end: &Value<'a>| position_in(nodes, end).ok()?.ok();
        let ends: Vec<_> = ev.sequence(edge)?.iter().map(number).collect();
        let [Some(from), Some(to), ..] = ends[..] else {
            return Err(ev.expected("a pair of the graph's nodes", edge));
        };
        text += &format!("{from}->{to}{}", label(ev, args[2], edge)?);
    }
    Ok(ev.string(&(text + "}")))
}
