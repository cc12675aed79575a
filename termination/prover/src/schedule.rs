//! Takes turns between the two searches, with more work for each turn, and has the result checked.

use lasso_its_checker::{Argument, Certificate, Rejection, System, check, write};

use crate::budget::{Budget, Work};
use crate::divergence::{self, Witness};
use crate::graph::Graph;
use crate::poly::Poly;
use crate::termination::Preparation::{
    self, ByConstants, ByLastRule, ByPredicates, Chain, ChainLightly, FewInvariants, Intervals,
    ManyInvariants, Simplify,
};
use crate::termination::Prover;

pub enum Verdict {
    Terminates(Certificate),
    Diverges(Certificate, Witness),
    /// No method has found a proof with the work that it may do.
    Unknown,
    /// The caller has asked for that.
    Stopped,
    /// The checker does not accept what the search has found, which is a bug.
    Rejected(Rejection),
}

enum Turn {
    /// With this many refinements of a loop, one inside the other.
    Terminate(&'static [Preparation], u32),
    Diverge,
}

use Turn::{Diverge, Terminate};

const MILLION: Work = 1_000_000;

const PLAIN: &[Preparation] = &[Simplify, Chain];
const INTERVALS: &[Preparation] = &[Simplify, Chain, Intervals];
const FEW: &[Preparation] = &[Simplify, Chain, FewInvariants];
const MANY: &[Preparation] = &[Simplify, Chain, ManyInvariants];
const UNCHAINED: &[Preparation] = &[Simplify, ChainLightly, FewInvariants];
const LAST_RULE: &[Preparation] = &[Simplify, Chain, ByLastRule, ManyInvariants];
const PREDICATES: &[Preparation] = &[Simplify, Chain, FewInvariants, ByPredicates, FewInvariants];
const FLAGS: &[Preparation] = &[Simplify, Chain, ByConstants(8), FewInvariants];
const COUNTERS: &[Preparation] = &[Simplify, Chain, ByConstants(1200)];

/// Each with the most work that it may do, in millions. A turn that is repeated costs nothing
/// unless its work had run out, and then goes on from the loops that it has settled.
const TURNS: &[(Turn, Work)] = &[
    (Terminate(PLAIN, 0), 80),
    (Diverge, 2),
    (Terminate(INTERVALS, 0), 60),
    (Terminate(FEW, 0), 60),
    (Diverge, 15),
    (Terminate(INTERVALS, 0), 200),
    (Terminate(FEW, 0), 250),
    (Terminate(MANY, 0), 80),
    (Terminate(MANY, 1), 40),
    (Terminate(LAST_RULE, 0), 40),
    (Terminate(UNCHAINED, 0), 60),
    (Diverge, 80),
    (Terminate(PREDICATES, 0), 60),
    (Terminate(FLAGS, 0), 60),
    (Terminate(COUNTERS, 0), 60),
    (Terminate(LAST_RULE, 1), 100),
    (Diverge, 200),
    (Terminate(MANY, 2), 150),
];

/// Each turn may do `effort` times its usual work.
pub fn decide(system: &System, effort: u32, must_stop: &dyn Fn() -> bool) -> Verdict {
    decide_by(system, TURNS, effort, must_stop)
}

/// Seeks only invariants and ranks for the system's own locations, as other checkers can take them.
pub fn decide_plainly(system: &System, effort: u32, must_stop: &dyn Fn() -> bool) -> Verdict {
    let turns = [
        (Terminate(&[Simplify], 0), 200),
        (Terminate(&[Simplify, FewInvariants], 0), 200),
        (Terminate(&[Simplify, ManyInvariants], 0), 200),
    ];
    decide_by(system, &turns, effort, must_stop)
}

fn decide_by(
    system: &System,
    turns: &[(Turn, Work)],
    effort: u32,
    must_stop: &dyn Fn() -> bool,
) -> Verdict {
    let (graph, budget) = (Graph::new(system), Budget::new(must_stop));
    let mut prover = Prover::new(&graph, &budget);
    // Merely to read a large system takes work.
    let overhead = 20 * graph.size() as Work;
    for (seed, (turn, work)) in (0..).zip(turns) {
        let found = budget.within(
            (work * MILLION + overhead) * Work::from(effort),
            || match turn {
                Terminate(preparations, refinements) => {
                    let argument = prover.attempt(preparations, *refinements)?;
                    Some((Argument::Terminates(argument), None))
                }
                Diverge => {
                    let (regions, witness) =
                        divergence::search(&graph, &prover.suspects, seed, &budget)?;
                    Some((Argument::Diverges(regions), Some(witness)))
                }
            },
        );
        if let Some((argument, witness)) = found {
            return checked(system, &argument, witness);
        }
        if budget.is_stopped() {
            return Verdict::Stopped;
        }
    }
    Verdict::Unknown
}

fn checked(system: &System, argument: &Argument<Poly>, witness: Option<Witness>) -> Verdict {
    match (check(system, write(system, argument)), witness) {
        (Ok(certificate), None) => Verdict::Terminates(certificate),
        (Ok(certificate), Some(witness)) => Verdict::Diverges(certificate, witness),
        (Err(rejection), _) => Verdict::Rejected(rejection),
    }
}
