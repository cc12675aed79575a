//! What a certificate says. The order of fields and variants is the file format.
//!
//! A polynomial that stands for a condition means that it is not negative.

use serde::{Deserialize, Serialize};

use crate::polynomial::{Polynomial, Variable};
use crate::system::Location;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument<P = Polynomial> {
    Terminates(Termination<P>),
    /// Every state of a region leads to a region. The first is at the start, with no constraint.
    Diverges(Vec<Region<P>>),
}

/// That a goal follows from a list of facts. A new fact goes to the end of the list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Proof<P = Polynomial> {
    /// The goal is a fact, or a constant that is not negative.
    Evident,
    /// These facts, each times a constant that is not negative, add up to a negative constant.
    Sum(Vec<(u32, P)>),
    /// Where the polynomial is at least 0, and where it is at most -1.
    Split(P, Box<Self>, Box<Self>),
    Product(u32, u32, Box<Self>),
    Square(P, Box<Self>),
}

/// Each step passes a simpler system on, which has an infinite run if this one has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Termination<P = Polynomial> {
    /// No rule leads to a higher level, and the rules within each level terminate.
    Components {
        levels: Vec<u32>,
        parts: Vec<(u32, Self)>,
    },
    Rank(Rank<P>, Box<Self>),
    Dominance(Dominance<P>, Box<Self>),
    Cover(Cover<P>, Box<Self>),
}

/// A function for each location that no rule increases, and what each rule does to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rank<P = Polynomial> {
    pub functions: Vec<P>,
    pub effects: Vec<Effect<P>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Effect<P = Polynomial> {
    Keeps(Proof<P>),
    /// So in the end the rule is taken only where the function is negative: a phase is over.
    Lowers(Proof<P>),
    /// It lowers the function, and applies only where that is not negative.
    Ends(Proof<P>, Proof<P>),
}

/// In each step `faster ≥ 1`, `faster' ≥ factor·faster` and `slower' ≤ factor·slower - faster`,
/// with `factor ≥ 1`. So in the end `slower` stays negative.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dominance<P = Polynomial> {
    pub factor: u32,
    pub faster: P,
    pub slower: P,
    /// Of those three, for each rule.
    pub proofs: Vec<Vec<Proof<P>>>,
}

/// A new system, whose locations are the nodes and whose rules are the leaves of their trees.
/// This one form justifies substitution, slicing, chaining, invariants and refinement.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cover<P = Polynomial> {
    /// The two systems agree on the variables below this.
    pub arity: u32,
    /// In a tree, variable `v` of the state after `d` steps is called `d·width + v`.
    pub width: u32,
    /// For each start. The nodes that these trees enter are the new starts.
    pub entries: Vec<(Location, Tree<P>)>,
    pub nodes: Vec<Node<P>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node<P = Polynomial> {
    pub location: Location,
    pub invariant: Vec<P>,
    pub tree: Tree<P>,
}

/// All ways in which a run can go on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Tree<P = Polynomial> {
    Absurd(Proof<P>),
    Split(P, Box<Self>, Box<Self>),
    /// One tree for each rule that leaves the location, in order.
    Unfold(Vec<Self>),
    Enter(Leaf<P>),
}

/// A rule of the new system, which allows all that the path to this leaf does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leaf<P = Polynomial> {
    pub node: u32,
    pub guard: Vec<P>,
    pub update: Vec<Option<P>>,
    /// The values of the rule's variables from `arity` on.
    pub witnesses: Vec<P>,
    /// Of the node's invariant, the guard, and both halves of each equation of the update.
    pub proofs: Vec<Proof<P>>,
}

/// The states that `state` yields, for all values of its parameters that meet the constraints.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region<P = Polynomial> {
    pub location: Location,
    pub constraints: Vec<P>,
    pub state: Vec<P>,
    pub plan: Plan<P>,
}

/// One way in which a run can go on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Plan<P = Polynomial> {
    Absurd(Proof<P>),
    Split(P, Box<Self>, Box<Self>),
    /// With no steps, it may enter only a later region.
    Run {
        steps: Vec<Step<P>>,
        region: u32,
        /// Any other parameter keeps its value.
        arguments: Vec<(Variable, P)>,
        /// Of the region's constraints, and both halves of each equation between the states.
        proofs: Vec<Proof<P>>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step<P = Polynomial> {
    pub rule: u32,
    /// The values of the variables after those of the state. Any others are 0.
    pub choices: Vec<P>,
    /// Of the guard.
    pub proofs: Vec<Proof<P>>,
}
