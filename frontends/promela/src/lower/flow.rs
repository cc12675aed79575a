//! The control-flow graph as it is written, with a node for each statement and each joint.
//!
//! Which nodes become places where a process rests decides the state count, and what a remote
//! reference sees. So the nodes are those that Spin makes, in its order; `automaton` removes the
//! jumps that it removes.

use lasso_diagnostics::{Problem, Span};
use rustc_hash::FxHashMap;

use super::{declared_twice, problem};
use crate::program::{Marks, ProctypeId, StatementId};
use crate::syntax::ast::{BlockKind, Name};

pub type NodeId = usize;

#[derive(Debug)]
pub enum Kind {
    Step(StatementId),
    /// A `goto`, a `break`, or the point where options meet. It mostly costs no step.
    Jump(StatementId),
    Choice(Vec<NodeId>),
    Block(NodeId),
    Unless {
        main: NodeId,
    },
    /// Just after the last statement of a `d_step`.
    Leave,
    Final,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomicity {
    Outside,
    Inside,
    /// The last node of an `atomic`: it is reached atomically, and gives up control.
    Last,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub next: NodeId,
    pub proctype: ProctypeId,
    pub number: u32,
    pub span: Span,
    pub marks: Marks,
    pub atomicity: Atomicity,
    /// The first node made for the outermost `d_step` around this one.
    pub d_step: Option<NodeId>,
    /// The entries of the escapes that apply here, innermost first.
    pub escapes: Vec<NodeId>,
}

/// A piece of the graph whose `exit` has yet to get its `next`.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub entry: NodeId,
    pub exit: NodeId,
}

pub struct Label {
    pub span: Span,
    pub node: NodeId,
    block: usize,
}

/// An inline that is used twice has each of its labels twice.
pub type Labels = FxHashMap<String, Vec<Label>>;

#[derive(Default)]
pub struct Flow {
    pub nodes: Vec<Node>,
    /// Each body's proctype, entry and labels.
    pub bodies: Vec<(ProctypeId, NodeId, Labels)>,
    proctype: ProctypeId,
    first_node: NodeId,
    numbered: u32,
    labels: Labels,
    /// Each with the blocks around it.
    gotos: Vec<(NodeId, Name, Vec<usize>)>,
    open_blocks: Vec<usize>,
    blocks_seen: usize,
    /// The `break`s of each open loop.
    pub breaks: Vec<Vec<NodeId>>,
}

impl Flow {
    pub fn begin_body(&mut self, proctype: ProctypeId) {
        self.proctype = proctype;
        self.first_node = self.nodes.len();
        self.numbered = 0;
        self.open_block();
    }

    pub fn end_body(&mut self, body: Option<Fragment>, closing_brace: Span) -> Result<(), Problem> {
        let end = self.add(Kind::Final, closing_brace);
        let entry = self.append(body, end).entry;
        for (goto, name, blocks) in std::mem::take(&mut self.gotos) {
            let candidates = self.labels.get(&name.text).into_iter().flatten();
            // Of several with this name, the nearest is meant.
            let label =
                candidates.max_by_key(|label| blocks.iter().position(|&it| it == label.block));
            let target = label
                .ok_or_else(|| no_such_label(&name, &self.labels))?
                .node;
            let d_step = self.nodes[target].d_step;
            if d_step.is_some() && d_step != self.nodes[goto].d_step {
                return Err(problem(
                    "a jump cannot enter a `d_step`",
                    name.span,
                    "this one does",
                ));
            }
            self.nodes[goto].next = target;
        }
        // A jump keeps control exactly when it leads from an `atomic` into one.
        for id in self.first_node..self.nodes.len() {
            let Node {
                kind: Kind::Jump(_),
                atomicity,
                next,
                ..
            } = self.nodes[id]
            else {
                continue;
            };
            self.nodes[id].atomicity = match (atomicity, self.nodes[next].atomicity) {
                (Atomicity::Outside, _) => Atomicity::Outside,
                (_, Atomicity::Outside) => Atomicity::Last,
                _ => Atomicity::Inside,
            };
        }
        self.close_block();
        self.bodies
            .push((self.proctype, entry, std::mem::take(&mut self.labels)));
        Ok(())
    }

    pub fn add(&mut self, kind: Kind, span: Span) -> Fragment {
        self.numbered += u32::from(!matches!(kind, Kind::Leave));
        let id = self.nodes.len();
        self.nodes.push(Node {
            kind,
            next: id,
            proctype: self.proctype,
            number: self.numbered,
            span,
            marks: Marks::default(),
            atomicity: Atomicity::Outside,
            d_step: None,
            escapes: Vec::new(),
        });
        Fragment {
            entry: id,
            exit: id,
        }
    }

    pub fn append(&mut self, first: Option<Fragment>, second: Fragment) -> Fragment {
        let Some(first) = first else { return second };
        self.nodes[first.exit].next = second.entry;
        Fragment {
            entry: first.entry,
            exit: second.exit,
        }
    }

    pub fn open_block(&mut self) {
        self.blocks_seen += 1;
        self.open_blocks.push(self.blocks_seen);
    }

    pub fn close_block(&mut self) {
        self.open_blocks.pop();
    }

    pub fn label(&mut self, name: &Name, node: NodeId) -> Result<(), Problem> {
        let block = self.open_blocks.last().copied().unwrap_or_default();
        let namesakes = self.labels.entry(name.text.clone()).or_default();
        if let Some(first) = namesakes.iter().find(|it| it.block == block) {
            return Err(declared_twice(name).at(first.span, "first here"));
        }
        let span = name.span;
        namesakes.push(Label { span, node, block });
        self.nodes[node].marks |= Marks {
            end: name.text.starts_with("end"),
            accept: name.text.starts_with("accept"),
            progress: name.text.starts_with("progress"),
        };
        Ok(())
    }

    /// Leads a jump to the label, once the whole body is known.
    pub fn aim(&mut self, jump: NodeId, label: &Name) {
        self.gotos
            .push((jump, label.clone(), self.open_blocks.clone()));
    }

    /// An `if`. Its options meet at a jump with this statement.
    pub fn selection(&mut self, options: &[Fragment], joint: StatementId, span: Span) -> Fragment {
        let choice = self.add(
            Kind::Choice(options.iter().map(|it| it.entry).collect()),
            span,
        );
        let joint = self.add(Kind::Jump(joint), span);
        for &option in options {
            self.append(Some(option), joint);
        }
        Fragment {
            entry: choice.entry,
            exit: joint.exit,
        }
    }

    /// A `do`, which closes the innermost list of `breaks`.
    pub fn repetition(&mut self, options: &[Fragment], joint: StatementId, span: Span) -> Fragment {
        let body = self.selection(options, joint, span);
        self.nodes[body.exit].next = body.entry;
        let after = self.add(Kind::Jump(joint), span);
        for jump in self.breaks.pop().unwrap_or_default() {
            self.nodes[jump].next = after.entry;
        }
        Fragment {
            entry: body.entry,
            exit: after.exit,
        }
    }

    /// Encloses the nodes from `first` on, which make up `body`.
    pub fn block(
        &mut self,
        kind: BlockKind,
        first: NodeId,
        mut body: Fragment,
        span: Span,
    ) -> Fragment {
        match kind {
            BlockKind::Plain => {}
            BlockKind::Atomic => {
                self.nodes[first..]
                    .iter_mut()
                    .for_each(|node| node.atomicity = Atomicity::Inside);
                self.nodes[body.exit].atomicity = Atomicity::Last;
            }
            BlockKind::DStep => {
                self.nodes[first..]
                    .iter_mut()
                    .for_each(|node| node.d_step = Some(first));
                let leave = self.add(Kind::Leave, span);
                body = self.append(Some(body), leave);
            }
        }
        let entry = self.add(Kind::Block(body.entry), span).entry;
        Fragment {
            entry,
            exit: body.exit,
        }
    }

    /// `guarded` are the nodes of `main`.
    pub fn unless(
        &mut self,
        [main, escape]: [Fragment; 2],
        guarded: std::ops::Range<NodeId>,
        joint: StatementId,
        span: Span,
    ) -> Fragment {
        self.nodes[guarded]
            .iter_mut()
            .for_each(|node| node.escapes.push(escape.entry));
        let entry = self.add(Kind::Unless { main: main.entry }, span).entry;
        let joint = self.add(Kind::Jump(joint), span);
        self.append(Some(main), joint);
        self.append(Some(escape), joint);
        Fragment {
            entry,
            exit: joint.exit,
        }
    }
}

pub fn no_such_label(name: &Name, labels: &Labels) -> Problem {
    problem(
        format!("there is no label `{}`", name.text),
        name.span,
        "unknown",
    )
    .suggest(&name.text, labels.keys().map(String::as_str))
}
