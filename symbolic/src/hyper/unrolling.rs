//! The fair outer lassos of one length, as a SAT problem.

use batsat::{BasicCallbacks, BasicSolver, SolverInterface, SolverOpts, lbool};

use super::inclusion::Inclusion;
use crate::circuit::{Circuit, Cone, Leaf, Lit, Node, Role};
use crate::limits::{Halt, Limits, Work};
use crate::system::{Run, System};

/// A system's constraints, ready to be copied for each position.
pub struct Template([Cone; 4]);

impl Template {
    pub fn new(circuit: &Circuit, system: &System) -> Self {
        let all = [&system.init, &system.invar, &system.trans, &system.justice];
        Self(all.map(|it| circuit.cone(it)))
    }
}

/// For each bit of the inclusion, its value at one position.
type Frame = Vec<Lit>;

pub struct Unrolling<'a> {
    inclusion: &'a Inclusion,
    limits: &'a Limits,
    circuit: Circuit,
    /// The last is the one that the loop returns to.
    frames: Vec<Frame>,
    /// For each position, whether the loop starts there.
    loops: Vec<Lit>,
    solver: BasicSolver,
    /// For each node that has its clauses, its variable.
    variables: Vec<batsat::Var>,
}

impl<'a> Unrolling<'a> {
    pub fn new(
        inclusion: &'a Inclusion,
        outer: &Template,
        length: usize,
        limits: &'a Limits,
    ) -> Self {
        // Random phases give unlike candidates.
        let options = SolverOpts {
            rnd_pol: true,
            ..SolverOpts::default()
        };
        let (mut callbacks, watched) = (BasicCallbacks::new(), limits.clone());
        callbacks.set_stop(move || watched.check().is_err());
        let mut unrolling = Self {
            inclusion,
            limits,
            circuit: Circuit::default(),
            frames: Vec::new(),
            loops: Vec::new(),
            solver: BasicSolver::new(options, callbacks),
            variables: Vec::new(),
        };
        (0..=length).for_each(|_| unrolling.add_frame());
        let in_loop = unrolling.close_loop();
        let frames = unrolling.frames.clone();
        let is_run = unrolling.is_fair_run(outer, &frames, &in_loop);
        unrolling.assert(is_run);
        unrolling
    }

    fn new_literal(&mut self) -> Lit {
        let bit = self.circuit.add_variable(1, Role::Data).start;
        self.circuit.leaf(bit, false)
    }

    fn add_frame(&mut self) {
        let Inclusion { circuit, outer, .. } = self.inclusion;
        let mut frame = vec![Lit::FALSE; circuit.bit_count()];
        for &bit in &outer.bits {
            frame[bit] = match self.frames.first() {
                Some(first) if circuit.is_frozen(bit) => first[bit],
                _ => self.new_literal(),
            };
        }
        self.frames.push(frame);
    }

    /// Gives, for each position, whether it lies in the loop.
    fn close_loop(&mut self) -> Vec<Lit> {
        let length = self.frames.len() - 1;
        let (mut in_loop, mut has_started) = (Vec::new(), Lit::FALSE);
        for position in 0..length {
            let starts = self.new_literal();
            let pairs = self.frames[position].iter().zip(&self.frames[length]);
            let equal = Vec::from_iter(pairs.map(|(&one, &other)| self.circuit.iff(one, other)));
            let returns = self.circuit.all(equal);
            let closes = self.circuit.implies(starts, returns);
            self.assert(closes);
            has_started = self.circuit.or(has_started, starts);
            in_loop.push(has_started);
            self.loops.push(starts);
        }
        self.assert(has_started);
        in_loop
    }

    /// The last frame repeats an earlier one.
    fn is_fair_run(&mut self, template: &Template, frames: &[Frame], in_loop: &[Lit]) -> Lit {
        let [init, invar, trans, justice] = &template.0;
        let circuit = &mut self.circuit;
        let mut copy = |cone: &Cone, at: usize| {
            circuit.copy(cone, |_, Leaf { bit, is_next }| {
                frames[at + usize::from(is_next)][bit]
            })
        };
        let (mut conjuncts, mut visits) = (copy(init, 0), Vec::new());
        for at in 0..in_loop.len() {
            conjuncts.extend([copy(invar, at), copy(trans, at)].concat());
            visits.push(copy(justice, at));
        }
        for index in 0..visits[0].len() {
            let visits = visits.iter().zip(in_loop);
            let in_loop = Vec::from_iter(visits.map(|(it, &at)| circuit.and(it[index], at)));
            conjuncts.push(circuit.any(in_loop));
        }
        circuit.all(conjuncts)
    }

    /// Rules out each lasso with this start of its loop that the inner run matches too.
    pub fn exclude(&mut self, inner: &Template, loop_start: usize, partner: &(Run, Vec<usize>)) {
        let (run, positions) = partner;
        let frame = |at: usize| {
            let mut frame = self.frames[positions[at]].clone();
            for &bit in &self.inclusion.inner.bits {
                frame[bit] = Lit::constant(run.states[at][bit]);
            }
            frame
        };
        let length = run.states.len();
        let frames = Vec::from_iter((0..length).chain(run.loop_start).map(frame));
        let in_loop =
            Vec::from_iter((0..length).map(|at| Lit::constant(Some(at) >= run.loop_start)));
        let matches = self.is_fair_run(inner, &frames, &in_loop);
        let excluded = self.circuit.and(self.loops[loop_start], matches);
        self.assert(!excluded);
    }

    fn assert(&mut self, literal: Lit) {
        for index in self.variables.len()..self.circuit.node_count() {
            self.variables.push(self.solver.new_var_default());
            let whole = batsat::Lit::new(self.variables[index], true);
            let clauses = match self.circuit.node(index) {
                Node::False => vec![vec![!whole]],
                Node::Leaf(_) => Vec::new(),
                Node::And(one, other) => {
                    let [one, other] = [one, other].map(|it| self.encoded(it));
                    vec![
                        vec![!whole, one],
                        vec![!whole, other],
                        vec![whole, !one, !other],
                    ]
                }
            };
            for mut clause in clauses {
                self.solver.add_clause_reuse(&mut clause);
            }
        }
        self.solver
            .add_clause_reuse(&mut vec![self.encoded(literal)]);
    }

    fn encoded(&self, literal: Lit) -> batsat::Lit {
        batsat::Lit::new(self.variables[literal.node()], !literal.is_negated())
    }

    /// A lasso that has not been ruled out.
    pub fn candidate(&mut self) -> Work<Option<Run>> {
        let outcome = self.solver.solve_limited(&[]);
        self.limits.check()?;
        if outcome == lbool::FALSE {
            return Ok(None);
        } else if outcome != lbool::TRUE {
            return Err(Halt::Internal("the SAT solver gave up"));
        }
        let value = |&literal: &Lit| self.solver.value_lit(self.encoded(literal)) == lbool::TRUE;
        let frames = self.frames[..self.loops.len()].iter();
        Ok(Some(Run {
            states: frames.map(|it| it.iter().map(value).collect()).collect(),
            loop_start: self.loops.iter().position(value),
        }))
    }
}
