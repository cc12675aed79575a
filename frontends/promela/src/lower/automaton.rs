//! Turns the control-flow graph into locations and edges: follows the jumps that cost no step,
//! and gathers the first statements of nested options and escapes at the place where they compete.

use std::collections::BTreeMap;

use lasso_diagnostics::{Problem, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Atomicity, Flow, Kind, Node, NodeId, no_such_label};
use super::problem;
use crate::program::{
    Continuation, Edge, Location, LocationId, Marks, ProctypeId, Program, StatementId,
};
use crate::syntax::ast::Name;

/// Edges, and the precedences between them, which grow as statements times escapes.
const MAX_EDGES: usize = 2_000_000;

const MAX_OPTIONS: usize = 10_000;

struct Draft {
    statement: StatementId,
    source: NodeId,
    target: NodeId,
    then: Continuation,
    yields_to: Vec<u32>,
    /// A label on the first statement of an option marks the place after that statement.
    inherited: Marks,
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
) -> Result<(), Problem> {
    let mut watches = Vec::new();
    for (proctype, name) in watched {
        for (_, _, labels) in flow.bodies.iter().filter(|(id, ..)| id == proctype) {
            let matching = labels.get(&name.text).into_iter().flatten();
            let nodes: Vec<NodeId> = matching.map(|label| label.node).collect();
            if nodes.is_empty() {
                return Err(no_such_label(name, labels));
            }
            watches.push(nodes);
        }
    }
    let builder = Builder {
        nodes: &flow.nodes,
        watched: watches.iter().flatten().copied().collect(),
    };
    let starts = flow
        .bodies
        .iter()
        .map(|&(_, entry, _)| builder.land(entry, false));
    let starts = starts.collect::<Result<Vec<_>, _>>()?;
    let reached = builder.explore(starts.clone())?;

    let mut order: Vec<NodeId> = reached.keys().copied().collect();
    order.sort_by_key(|&node| flow.nodes[node].d_step.is_some());
    let ids: FxHashMap<NodeId, LocationId> =
        order.iter().copied().zip((1..).map(LocationId)).collect();
    program.locations.push(Location::default());
    program
        .locations
        .extend(order.iter().map(|&node| location(&flow.nodes[node])));
    for (node, drafts) in reached {
        for Draft {
            statement,
            target,
            then,
            yields_to,
            inherited,
            ..
        } in drafts
        {
            let target = ids[&target];
            program.locations[target].marks |= inherited;
            program.locations[ids[&node]].edges.push(Edge {
                statement,
                target,
                then,
                yields_to,
            });
        }
    }
    for (&(proctype, ..), start) in flow.bodies.iter().zip(starts) {
        program.proctypes[proctype].start = ids[&start];
    }
    for labelled in watches {
        let matching = order
            .iter()
            .filter(|&&node| builder.opens_with(node, &labelled));
        program
            .watches
            .push(matching.map(|node| ids[node]).collect());
    }
    Ok(())
}

fn location(node: &Node) -> Location {
    Location {
        proctype: node.proctype,
        number: node.number,
        span: node.span,
        marks: node.marks,
        is_final: matches!(node.kind, Kind::Final),
        within: match (node.d_step, node.atomicity) {
            (Some(_), _) => Continuation::DStep,
            (None, Atomicity::Outside) => Continuation::Free,
            (None, _) => Continuation::Atomic,
        },
        edges: Vec::new(),
    }
}

impl Builder<'_> {
    fn explore(&self, mut pending: Vec<NodeId>) -> Result<BTreeMap<NodeId, Vec<Draft>>, Problem> {
        let mut reached = BTreeMap::new();
        let mut size = 0;
        while let Some(node) = pending.pop() {
            if reached.contains_key(&node) {
                continue;
            }
            let in_d_step = self.nodes[node].d_step.is_some();
            let mut gathering = Gathering {
                drafts: Vec::new(),
                escapes: FxHashSet::default(),
                in_d_step,
                size,
            };
            self.gather(node, &mut gathering)?;
            size = gathering.size;
            pending.extend(gathering.drafts.iter().map(|draft| draft.target));
            reached.insert(node, gathering.drafts);
        }
        Ok(reached)
    }

    /// Whether the node is one of these, or a block that starts with one.
    fn opens_with(&self, node: NodeId, wanted: &[NodeId]) -> bool {
        wanted.contains(&node)
            || matches!(self.nodes[node].kind, Kind::Block(first) if self.opens_with(first, wanted))
    }

    /// The statements that can come first from this node on, each with the marks of its options.
    fn openers(
        &self,
        node: NodeId,
        inherited: Marks,
        found: &mut Vec<(NodeId, StatementId, Marks)>,
    ) {
        match &self.nodes[node].kind {
            &(Kind::Step(statement) | Kind::Jump(statement)) => {
                found.push((node, statement, inherited))
            }
            Kind::Choice(options) => {
                for &option in options {
                    let mut inherited = inherited;
                    inherited |= self.nodes[option].marks;
                    self.openers(option, inherited, found);
                }
            }
            &(Kind::Block(first) | Kind::Unless { main: first }) => {
                self.openers(first, inherited, found)
            }
            Kind::Leave | Kind::Final => {}
        }
    }

    /// Adds the node's edges, after those of the escapes that win over them. As in Spin, an escape
    /// of one option wins over all options, and over the escapes of earlier ones.
    fn gather(&self, node: NodeId, gathering: &mut Gathering) -> Result<(), Problem> {
        let mut openers = Vec::new();
        self.openers(node, Marks::default(), &mut openers);
        for &(opener, ..) in openers.iter().rev() {
            for &escape in self.nodes[opener].escapes.iter().rev() {
                let is_tested = !gathering.in_d_step && self.nodes[escape].d_step.is_none();
                if is_tested && gathering.escapes.insert(escape) {
                    self.gather(escape, gathering)?;
                }
            }
        }
        let escapes = gathering.drafts.len() as u32;
        for (source, statement, inherited) in openers {
            let mut yields_to: Vec<u32> = (0..escapes).collect();
            // Of the options that open a `d_step`, the first that can be taken is.
            let d_step = self.nodes[source].d_step;
            if d_step.is_some() && !gathering.in_d_step {
                let earlier = (0..).zip(&gathering.drafts).skip(escapes as usize);
                let rivals = earlier.filter(|(_, it)| self.nodes[it.source].d_step == d_step);
                yields_to.extend(rivals.map(|(position, _)| position));
            }
            gathering.count(&yields_to, self.nodes[source].span)?;
            let (target, then) = self.follow(source)?;
            gathering.drafts.push(Draft {
                statement,
                source,
                target,
                then,
                yields_to,
                inherited,
            });
        }
        Ok(())
    }

    /// Where the step of this node leads, and who moves next.
    fn follow(&self, source: NodeId) -> Result<(NodeId, Continuation), Problem> {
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
                        ..
                    } => last = next,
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
