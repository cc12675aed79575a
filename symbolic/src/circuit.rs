//! An and-inverter graph over the bits of a state and those of its successor.

use std::convert::Infallible;
use std::ops::{Not, Range};

use indexmap::IndexSet;
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::Atom;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

const COUNTER_BITS: usize = 24;

pub type Bit = usize;

/// A node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    /// Itself if `is_positive`, and else its negation.
    pub fn signed(self, is_positive: bool) -> Self {
        if is_positive { self } else { !self }
    }

    pub(crate) fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    fn of_node(node: usize) -> Self {
        Self(2 * node as u32)
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Leaf {
    pub bit: Bit,
    pub is_next: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    False,
    Leaf(Leaf),
    And(Lit, Lit),
}

/// What a variable is for. It guides the order of the bits in a BDD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Data,
    /// It selects among many things, as a scheduler does.
    Control,
    /// It follows a formula, and nothing else depends on it.
    Monitor,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// The least significant first.
    pub bits: Range<Bit>,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Circuit {
    nodes: IndexSet<Node, FxBuildHasher>,
    pub(crate) variables: Vec<Variable>,
    /// For each bit, its variable.
    pub(crate) owners: Vec<usize>,
    frozen: Vec<bool>,
    /// Pairs of variables whose values are compared, or flow from one to the other.
    pub(crate) links: IndexSet<(usize, usize), FxBuildHasher>,
    atoms: IndexSet<Lit, FxBuildHasher>,
}

impl Default for Circuit {
    fn default() -> Self {
        Self {
            nodes: IndexSet::from_iter([Node::False]),
            variables: Vec::new(),
            owners: Vec::new(),
            frozen: Vec::new(),
            links: IndexSet::default(),
            atoms: IndexSet::default(),
        }
    }
}

impl Circuit {
    pub fn add_variable(&mut self, width: usize, role: Role) -> Range<Bit> {
        let bits = self.bit_count()..self.bit_count() + width;
        self.owners.resize(bits.end, self.variables.len());
        self.frozen.resize(bits.end, false);
        let variable = Variable {
            bits: bits.clone(),
            role,
        };
        self.variables.push(variable);
        bits
    }

    /// Bits that number the positions of a lasso, or the states of a deterministic automaton.
    pub fn add_counter(&mut self) -> Vec<Bit> {
        self.add_variable(COUNTER_BITS, Role::Control).collect()
    }

    pub fn bit_count(&self) -> usize {
        self.owners.len()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn set_role(&mut self, bit: Bit, role: Role) {
        self.variables[self.owners[bit]].role = role;
    }

    /// The bit keeps its first value. This must come before anything mentions its next one.
    pub fn freeze(&mut self, bit: Bit) {
        self.frozen[bit] = true;
    }

    pub fn is_frozen(&self, bit: Bit) -> bool {
        self.frozen[bit]
    }

    /// Asks that the variables of these two bits be close in a BDD.
    pub fn link(&mut self, one: Bit, other: Bit) {
        let (one, other) = (self.owners[one], self.owners[other]);
        if one != other {
            self.links.insert((one.min(other), one.max(other)));
        }
    }

    /// A bit of each variable that is linked to another.
    pub fn linked(&self) -> impl Iterator<Item = Bit> {
        let variables = self.links.iter().flat_map(|&(one, other)| [one, other]);
        variables.map(|it| self.variables[it].bits.start)
    }

    pub fn leaf(&mut self, bit: Bit, is_next: bool) -> Lit {
        let is_next = is_next && !self.frozen[bit];
        self.add(Node::Leaf(Leaf { bit, is_next }))
    }

    fn add(&mut self, node: Node) -> Lit {
        Lit::of_node(self.nodes.insert_full(node).0)
    }

    pub(crate) fn node(&self, index: usize) -> Node {
        self.nodes[index]
    }

    pub fn and(&mut self, one: Lit, other: Lit) -> Lit {
        match (one.min(other), one.max(other)) {
            (Lit::FALSE, _) => Lit::FALSE,
            (Lit::TRUE, high) => high,
            (low, high) if low == high => low,
            (low, high) if low == !high => Lit::FALSE,
            (low, high) => self.add(Node::And(low, high)),
        }
    }

    pub fn or(&mut self, one: Lit, other: Lit) -> Lit {
        !self.and(!one, !other)
    }

    pub fn implies(&mut self, premise: Lit, conclusion: Lit) -> Lit {
        self.or(!premise, conclusion)
    }

    pub fn iff(&mut self, one: Lit, other: Lit) -> Lit {
        self.ite(one, other, !other)
    }

    pub fn ite(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        }
        let (first, second) = (self.and(test, then), self.and(!test, otherwise));
        self.or(first, second)
    }

    pub fn all(&mut self, operands: impl IntoIterator<Item = Lit>) -> Lit {
        (operands.into_iter()).fold(Lit::TRUE, |all, it| self.and(all, it))
    }

    pub fn any(&mut self, operands: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(operands.into_iter().map(Lit::not))
    }

    /// The formula that holds where the literal does. It must be about one state.
    pub fn atom(&mut self, literal: Lit) -> Formula {
        Formula::atom(Atom(self.atoms.insert_full(literal).0 as u32))
    }

    pub fn literal_of(&self, atom: Atom) -> Lit {
        self.atoms[atom.0 as usize]
    }

    pub(crate) fn atoms(&self) -> Vec<Lit> {
        self.atoms.iter().copied().collect()
    }

    /// The same of the next state. The literal must be about one state.
    pub fn shifted(&mut self, literal: Lit) -> Lit {
        let cone = self.cone(&[literal]);
        self.copy(&cone, |circuit, leaf| circuit.leaf(leaf.bit, true))[0]
    }

    /// Builds the roots of a cone, of any circuit, from other leaves.
    pub(crate) fn copy(
        &mut self,
        cone: &Cone,
        mut replace: impl FnMut(&mut Self, Leaf) -> Lit,
    ) -> Vec<Lit> {
        let gate = |gate: Gate<'_, Lit>| {
            Ok::<_, Infallible>(match gate {
                Gate::False => Lit::FALSE,
                Gate::Leaf(leaf) => replace(self, leaf),
                Gate::Not(&operand) => !operand,
                Gate::And(&one, &other) => self.and(one, other),
            })
        };
        let Ok(roots) = cone.interpret(gate);
        roots
    }

    pub fn conjuncts(&self, literal: Lit) -> Vec<Lit> {
        let (mut pending, mut seen) = (vec![literal], FxHashSet::from_iter([Lit::TRUE]));
        let mut conjuncts = Vec::new();
        while let Some(literal) = pending.pop() {
            match self.nodes[literal.node()] {
                _ if !seen.insert(literal) => {}
                Node::And(one, other) if !literal.is_negated() => pending.extend([other, one]),
                _ => conjuncts.push(literal),
            }
        }
        conjuncts
    }

    pub fn support(&self, roots: &[Lit]) -> Vec<Leaf> {
        self.cone(roots).leaves().collect()
    }

    pub fn value(&self, literal: Lit, current: &[bool], next: &[bool]) -> bool {
        self.cone(&[literal]).values(current, next)[0]
    }

    pub fn cone(&self, roots: &[Lit]) -> Cone {
        let mut pending = Vec::from_iter(roots.iter().map(|it| it.node()));
        let mut reached = FxHashSet::default();
        while let Some(index) = pending.pop() {
            if let (true, Node::And(one, other)) = (reached.insert(index), self.nodes[index]) {
                pending.extend([one.node(), other.node()]);
            }
        }
        let mut indices = Vec::from_iter(reached);
        indices.sort_unstable();
        let places = FxHashMap::from_iter(indices.iter().copied().zip(0..));
        let moved = |it: Lit| Lit::of_node(places[&it.node()]).signed(!it.is_negated());
        let nodes = indices.iter().map(|&index| match self.nodes[index] {
            Node::And(one, other) => Node::And(moved(one), moved(other)),
            other => other,
        });
        Cone {
            nodes: nodes.collect(),
            roots: roots.iter().map(|&it| moved(it)).collect(),
        }
    }
}

/// Some literals, with a copy of the nodes that they depend on.
pub struct Cone {
    /// Operands come first.
    nodes: Vec<Node>,
    roots: Vec<Lit>,
}

pub(crate) enum Gate<'a, T> {
    False,
    Leaf(Leaf),
    Not(&'a T),
    And(&'a T, &'a T),
}

impl Cone {
    pub fn leaves(&self) -> impl Iterator<Item = Leaf> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Leaf(leaf) => Some(*leaf),
            _ => None,
        })
    }

    /// Of the roots.
    pub fn values(&self, current: &[bool], next: &[bool]) -> Vec<bool> {
        let Ok(values) = self.interpret(|gate: Gate<'_, bool>| {
            Ok::<_, Infallible>(match gate {
                Gate::False => false,
                Gate::Leaf(Leaf { bit, is_next }) => [current, next][usize::from(is_next)][bit],
                Gate::Not(operand) => !operand,
                Gate::And(one, other) => *one && *other,
            })
        });
        values
    }

    /// Computes the roots in any Boolean algebra.
    pub(crate) fn interpret<T: Clone, E>(
        &self,
        mut apply: impl FnMut(Gate<'_, T>) -> Result<T, E>,
    ) -> Result<Vec<T>, E> {
        // Indexed by literal.
        let mut values: Vec<T> = Vec::with_capacity(2 * self.nodes.len());
        for &node in &self.nodes {
            let value = apply(match node {
                Node::False => Gate::False,
                Node::Leaf(leaf) => Gate::Leaf(leaf),
                Node::And(one, other) => {
                    Gate::And(&values[one.0 as usize], &values[other.0 as usize])
                }
            })?;
            let negation = apply(Gate::Not(&value))?;
            values.extend([value, negation]);
        }
        let roots = self.roots.iter();
        Ok(roots.map(|it| values[it.0 as usize].clone()).collect())
    }
}
