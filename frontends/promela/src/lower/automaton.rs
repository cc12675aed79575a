//! Turns the control-flow graph into locations and edges: follows the jumps that cost no step,
//! and gathers the first statements of nested options and escapes at the place where they compete.

use std::collections::BTreeMap;

use lasso_diagnostics::{Problem, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Atomicity, Flow, Kind, Label, Node, NodeId, no_such_label};
use super::{labels, problem};
use crate::program::{
    Continuation, Edge, Location, LocationId, Marks, ProctypeId, Program, StatementId,
};
use crate::syntax::ast::Name;

/// Edges, and the precedences between them, which grow as statements times escapes.
const MAX_EDGES: usize = 2_000_000;

const MAX_OPTIONS: usize = 10_000;

/// A node, and the `progress` and `accept` labels that the step to it has passed unseen, as when
/// they open an option. The node gets a location of its own for them, so that no other way to it
/// has their marks.
type Arrival = (NodeId, Marks);

struct Draft {
    statement: StatementId,
    source: NodeId,
    target: Arrival,
    then: Continuation,
    yields_to: Vec<u32>,
}

struct Builder<'a> {
    nodes: &'a [Node],
    /// The nodes whose labels remote references name.
    watched: FxHashSet<NodeId>,
}

pub fn build(
    flow: Flow,
    watched: &[(ProctypeId, Name)],
    program: &mut Program,
    warnings: &mut Vec<Problem>,
) -> Result<(), Problem> {
    let mut watches: Vec<(&Name, &[Label])> = Vec::new();
    for (proctype, name) in watched {
        for (_, _, labels) in flow.bodies.iter().filter(|(id, ..)| id == proctype) {
            let namesakes = labels.get(&name.text);
            watches.push((name, namesakes.ok_or_else(|| no_such_label(name, labels))?));
        }
    }
    let watched_labels = watches.iter().flat_map(|(_, labels)| *labels);
    let builder = Builder {
        nodes: &flow.nodes,
        watched: watched_labels.map(|label| label.node).collect(),
    };
    labels::check_escapes(&flow, |node| builder.watched.contains(&node))?;
    let starts = flow
        .bodies
        .iter()
        .map(|&(_, entry, _)| Ok((builder.land(entry, false)?, Marks::default())));
    let starts = starts.collect::<Result<Vec<_>, Problem>>()?;
    let reached = builder.explore(starts.clone())?;

    let mut order: Vec<Arrival> = reached.keys().copied().collect();
    order.sort_by_key(|&(node, _)| flow.nodes[node].d_step.is_some());
    let ids: FxHashMap<Arrival, LocationId> =
        order.iter().copied().zip((1..).map(LocationId)).collect();
    program.locations.push(Location::default());
    program
        .locations
        .extend(order.iter().map(|&arrival| location(&flow.nodes, arrival)));
    for (arrival, drafts) in reached {
        let edges = drafts.into_iter().map(|draft| Edge {
            statement: draft.statement,
            target: ids[&draft.target],
            then: draft.then,
            yields_to: draft.yields_to,
        });
        program.locations[ids[&arrival]].edges = edges.collect();
    }
    for (&(proctype, ..), start) in flow.bodies.iter().zip(starts) {
        program.proctypes[proctype].start = ids[&start];
    }
    for (name, namesakes) in watches {
        let mut locations = Vec::new();
        for arrival in &order {
            if labels::stands_at(&flow.nodes, arrival.0, namesakes)? {
                locations.push(ids[arrival]);
            }
        }
        let is_free = |&id: &LocationId| program.locations[id].within == Continuation::Free;
        let is_inside = |label: &Label| within(&flow.nodes[label.node]) != Continuation::Free;
        if !locations.iter().any(is_free) && namesakes.iter().any(is_inside) {
            warnings.push(unseen_label(name));
        }
        program.watches.push(locations);
    }
    Ok(())
}

fn unseen_label(name: &Name) -> Problem {
    let message = format!("`{}` is inside an `atomic` or a `d_step`", name.text);
    problem(
        message,
        name.span,
        "true only while an `atomic` blocks there",
    )
    .help("to see every visit, set a variable at the label")
}

fn within(node: &Node) -> Continuation {
    match (node.d_step, node.atomicity) {
        (Some(_), _) => Continuation::DStep,
        (None, Atomicity::Outside) => Continuation::Free,
        (None, _) => Continuation::Atomic,
    }
}

fn location(nodes: &[Node], (id, passed): Arrival) -> Location {
    let (node, mut marks) = (&nodes[id], labels::marks_at(nodes, id));
    marks |= passed;
    Location {
        proctype: node.proctype,
        number: node.number,
        span: node.span,
        marks,
        is_final: matches!(node.kind, Kind::Final),
        within: within(node),
        edges: Vec::new(),
    }
}

impl Builder<'_> {
    fn explore(&self, mut pending: Vec<Arrival>) -> Result<BTreeMap<Arrival, Vec<Draft>>, Problem> {
        let mut reached = BTreeMap::new();
        let mut size = 0;
        while let Some(arrival @ (node, passed)) = pending.pop() {
            if reached.contains_key(&arrival) {
                continue;
            }
            let mut gathering = Gathering {
                drafts: Vec::new(),
                escapes: FxHashSet::default(),
                in_d_step: self.nodes[node].d_step.is_some(),
                // Nothing sees inside an indivisible sequence, so the marks wait for its end.
                carried: match within(&self.nodes[node]) {
                    Continuation::Free => Marks::default(),
                    Continuation::Atomic | Continuation::DStep => passed,
                },
                size,
            };
            self.gather(node, false, &mut gathering)?;
            size = gathering.size;
            pending.extend(gathering.drafts.iter().map(|draft| draft.target));
            reached.insert(arrival, gathering.drafts);
        }
        Ok(reached)
    }

    /// The statements that can come first from this node on, each with the labels that taking it
    /// passes unseen. `is_unseen` says that the location does not show this node's own.
    fn openers(
        &self,
        id: NodeId,
        is_unseen: bool,
        mut passed: Marks,
        found: &mut Vec<(NodeId, StatementId, Marks)>,
    ) {
        let node = &self.nodes[id];
        passed.accept |= is_unseen && node.marks.accept;
        passed.progress |= is_unseen && node.marks.progress;
        match &node.kind {
            &(Kind::Step(statement) | Kind::Jump(statement)) => found.push((id, statement, passed)),
            Kind::Choice(options) => {
                for &option in options {
                    self.openers(option, true, passed, found);
                }
            }
            &(Kind::Block(first) | Kind::Unless { main: first }) => {
                self.openers(first, is_unseen, passed, found)
            }
            Kind::Leave | Kind::Final => {}
        }
    }

    /// Adds the node's edges, after those of the escapes that win over them. As in Spin, an escape
    /// of one option wins over all options, and over the escapes of earlier ones.
    fn gather(
        &self,
        node: NodeId,
        is_escape: bool,
        gathering: &mut Gathering,
    ) -> Result<(), Problem> {
        let mut openers = Vec::new();
        self.openers(node, is_escape, gathering.carried, &mut openers);
        for &(opener, ..) in openers.iter().rev() {
            for &escape in self.nodes[opener].escapes.iter().rev() {
                let is_tested = !gathering.in_d_step && self.nodes[escape].d_step.is_none();
                if is_tested && gathering.escapes.insert(escape) {
                    self.gather(escape, true, gathering)?;
                }
            }
        }
        let escapes = gathering.drafts.len() as u32;
        for (source, statement, mut passed) in openers {
            let mut yields_to: Vec<u32> = (0..escapes).collect();
            // Of the options that open a `d_step`, the first that can be taken is.
            let d_step = self.nodes[source].d_step;
            if d_step.is_some() && !gathering.in_d_step {
                let earlier = (0..).zip(&gathering.drafts).skip(escapes as usize);
                let rivals = earlier.filter(|(_, it)| self.nodes[it.source].d_step == d_step);
                yields_to.extend(rivals.map(|(position, _)| position));
            }
            gathering.count(&yields_to, self.nodes[source].span)?;
            let (target, then) = self.follow(source, &mut passed)?;
            gathering.drafts.push(Draft {
                statement,
                source,
                target: (target, passed),
                then,
                yields_to,
            });
        }
        Ok(())
    }

    /// Where the step of this node leads, and who moves next.
    fn follow(
        &self,
        source: NodeId,
        passed: &mut Marks,
    ) -> Result<(NodeId, Continuation), Problem> {
        let mut last = source;
        if let Some(d_step) = self.nodes[source].d_step {
            // Jumps inside a `d_step` are all free.
            for hops in 0.. {
                let next = self.nodes[last].next;
                match &self.nodes[next] {
                    Node {
                        kind: Kind::Leave,
                        d_step: None,
                        ..
                    } => {
                        last = next;
                        break;
                    }
                    node if node.d_step != Some(d_step) => break,
                    _ if hops > self.nodes.len() => return Err(self.endless(source)),
                    Node {
                        kind: Kind::Jump(_) | Kind::Leave,
                        marks,
                        ..
                    } => {
                        passed.accept |= marks.accept;
                        last = next;
                    }
                    _ => return Ok((next, Continuation::DStep)),
                }
            }
        }
        let is_atomic = self.nodes[last].atomicity == Atomicity::Inside;
        let target = self.land(self.nodes[last].next, is_atomic)?;
        let stays_atomic = is_atomic && self.nodes[target].atomicity != Atomicity::Outside;
        Ok((
            target,
            if stays_atomic {
                Continuation::Atomic
            } else {
                Continuation::Free
            },
        ))
    }

    /// Skips the jumps from `start` on. From inside an `atomic`, it stops at one that leaves it.
    fn land(&self, start: NodeId, is_atomic: bool) -> Result<NodeId, Problem> {
        let mut current = start;
        for _ in 0..=self.nodes.len() {
            let node = &self.nodes[current];
            let is_seen = node.marks != Marks::default() || self.watched.contains(&current);
            let next = match node.kind {
                Kind::Jump(_) if !is_seen => node.next,
                Kind::Unless { main } => main,
                _ => return Ok(current),
            };
            if is_atomic && self.nodes[next].atomicity != Atomicity::Inside {
                return Ok(current);
            }
            current = next;
        }
        Err(self.endless(current))
    }

    fn endless(&self, node: NodeId) -> Problem {
        problem(
            "these jumps go round with no statement between them",
            self.nodes[node].span,
            "here",
        )
        .help("put a `skip` in the loop")
    }
}

/// The edges of one location so far.
struct Gathering {
    drafts: Vec<Draft>,
    /// The entries of the escapes among them.
    escapes: FxHashSet<NodeId>,
    in_d_step: bool,
    /// The marks that each of them takes along.
    carried: Marks,
    /// Of the whole program so far.
    size: usize,
}

impl Gathering {
    /// Counts one more edge against the limits.
    fn count(&mut self, yields_to: &[u32], span: Span) -> Result<(), Problem> {
        self.size += 1 + yields_to.len();
        let message = if self.drafts.len() == MAX_OPTIONS {
            format!("a choice is over the limit of {MAX_OPTIONS} options")
        } else if self.size > MAX_EDGES {
            format!("the model is over the limit of {MAX_EDGES} transitions")
        } else {
            return Ok(());
        };
        Err(problem(message, span, "the limit is reached here"))
    }
}
