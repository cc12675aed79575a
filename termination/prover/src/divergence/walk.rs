//! Random depth-first walks with symbolic values, which look for a trap at each cycle they close.

use std::hash::BuildHasher;
use std::rc::Rc;

use lasso_its_checker::{Location, Variable};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cycle::{Cycle, Goal, Trap};
use super::moves::{Kind, Move, MoveId, Moves};
use super::regions::{self, Lasso, Region};
use super::witness::Witness;
use crate::budget::Budget;
use crate::graph::Graph;
use crate::integer::Int;
use crate::poly::Poly;
use crate::solver::{Context, Point};

/// A cycle may go back to this many earlier visits of its location.
const RECENT_VISITS: usize = 4;
const EARLY_VISITS: usize = 16;
const MAX_CYCLE: usize = 2000;
/// A path with more conditions than these is fixed to one of its solutions.
const MAX_FACTS: usize = 250;
const MAX_DEPTH: usize = 50_000;

pub type Found = (Vec<Region>, Witness);

/// Walks until the budget is spent. An infinite run must pass one of the suspects again and again.
pub fn search(graph: &Graph, suspects: &[bool], seed: u64, budget: &Budget) -> Option<Found> {
    let mut walker = Walker {
        graph,
        budget,
        suspects,
        heads: graph.loop_heads(),
        moves: Moves::new(graph, suspects, budget),
        cycles: FxHashMap::default(),
        accelerations: FxHashMap::default(),
        random: Xoshiro256PlusPlus::seed_from_u64(seed),
        frames: Vec::new(),
        visits: Vec::new(),
        seen: FxHashMap::default(),
        eagerness: 0.0,
    };
    for walk in 1_usize.. {
        budget.check()?;
        // Half of the walks are short, a quarter twice as long, and so on.
        let depth = (16 + graph.locations()) << walk.trailing_zeros();
        walker.eagerness = [1.0, 0.8, 0.0][walk % 3];
        let start = *graph.starts.get(walk % graph.starts.len().max(1))?;
        if let Some(found) = walker.walk(start, depth.min(MAX_DEPTH)) {
            return Some(found);
        }
    }
    None
}

struct Frame<'a> {
    location: Location,
    /// The move that has led here, if this is not the start.
    last: MoveId,
    state: Vec<Poly>,
    context: Context<'a>,
    /// The path's variables are the initial state and then its choices, up to this.
    unused: Variable,
    /// The values that were fixed here, of variables that the context no longer has.
    fixed: Option<Point>,
    untried: Vec<MoveId>,
}

struct Walker<'a> {
    graph: &'a Graph,
    budget: &'a Budget<'a>,
    suspects: &'a [bool],
    heads: Vec<bool>,
    moves: Moves,
    cycles: FxHashMap<Vec<MoveId>, Option<Rc<Cycle>>>,
    accelerations: FxHashMap<(Vec<MoveId>, Vec<Int>), MoveId>,
    random: Xoshiro256PlusPlus,
    frames: Vec<Frame<'a>>,
    /// For each location, the frames that are at it.
    visits: Vec<Vec<usize>>,
    /// By the hash of a location and a state, the last frame that had them.
    seen: FxHashMap<u64, usize>,
    /// How likely this walk is to skip laps where it can.
    eagerness: f64,
}

impl<'a> Walker<'a> {
    fn walk(&mut self, start: Location, depth: usize) -> Option<Found> {
        self.budget.spend(100 + 4 * self.graph.locations());
        self.frames.clear();
        self.seen.clear();
        self.visits = vec![Vec::new(); self.graph.locations()];
        self.push(Frame {
            location: start,
            last: 0,
            state: (0..self.graph.arity).map(Poly::variable).collect(),
            context: Context::new(self.budget),
            unused: self.graph.arity,
            fixed: None,
            untried: Vec::new(),
        });
        let mut steps = 0;
        while steps < 2 * depth && self.frames.len() <= depth {
            self.budget.check()?;
            let Some(next) = self.frames.last_mut()?.untried.pop() else {
                let location = self.frames.pop()?.location;
                self.visits[location as usize].pop();
                continue;
            };
            let Some(frame) = self.after(next) else {
                continue;
            };
            steps += 1;
            let is_rule = matches!(self.moves.all[next].kind, Kind::Rule(..));
            let closes_cycle = is_rule && self.heads[frame.location as usize];
            self.push(frame);
            if closes_cycle && let Some(found) = self.examine() {
                return Some(found);
            }
        }
        None
    }

    fn push(&mut self, mut frame: Frame<'a>) {
        frame.untried = self.moves.outgoing[frame.location as usize].clone();
        frame.untried.shuffle(&mut self.random);
        self.budget.spend(40 + frame.untried.len());
        self.visits[frame.location as usize].push(self.frames.len());
        self.frames.push(frame);
    }

    fn after(&self, next: MoveId) -> Option<Frame<'a>> {
        let (at, Move { to, transition, .. }) = (self.frames.last()?, &self.moves.all[next]);
        let (guard, mut state) = transition.taken(&at.state, at.unused, self.budget)?;
        let (is_free, mut fixed) = (guard.is_empty(), None);
        let mut context = at.context.with(guard);
        if !is_free {
            let solution = context.solve()?;
            if context.facts().len() > MAX_FACTS {
                state = state
                    .iter()
                    .map(|it| Poly::constant(solution.value(it)))
                    .collect();
                (context, fixed) = (Context::new(self.budget), Some(solution));
            }
        }
        Some(Frame {
            location: *to,
            last: next,
            state,
            context,
            unused: at.unused + transition.choices,
            fixed,
            untried: Vec::new(),
        })
    }

    /// The earlier frames from which the path to the last is a cycle worth a look.
    fn cycle_starts(&mut self) -> Option<Vec<usize>> {
        let (here, at) = (self.frames.len() - 1, self.frames.last()?);
        let earlier = self.visits[at.location as usize].iter().rev().skip(1);
        let mut starts = Vec::from_iter(earlier.clone().take(RECENT_VISITS).copied());
        let count = earlier.len().min(4 * RECENT_VISITS);
        if count > RECENT_VISITS && self.random.random_bool(0.2) {
            starts.extend(
                earlier
                    .clone()
                    .nth(self.random.random_range(RECENT_VISITS..count)),
            );
        }
        let same = self
            .seen
            .insert(FxBuildHasher.hash_one((at.location, &at.state)), here);
        starts.extend(same.filter(|it| *it < here && self.frames[*it].location == at.location));
        starts.retain(|start| here - start <= MAX_CYCLE);
        Some(starts)
    }

    /// Tries the traps of the cycles that end here, and else offers to skip laps of one.
    fn examine(&mut self) -> Option<Found> {
        let mut wants_laps = self.random.random_bool(self.eagerness);
        for start in self.cycle_starts()? {
            let path = Vec::from_iter(self.frames[start + 1..].iter().map(|frame| frame.last));
            self.budget.spend(20 + path.len());
            let Some(cycle) = self.cycle(&path) else {
                continue;
            };
            for trap in &cycle.traps {
                if let Some(found) = self.enter(&path, &cycle, trap) {
                    return Some(found);
                }
            }
            if wants_laps && let Some(laps) = self.acceleration(path, &cycle) {
                // One more lap after any number of them shows nothing new.
                let is_redundant = start > 0 && self.frames[start].last == laps;
                let untried = &mut self.frames.last_mut()?.untried;
                if is_redundant {
                    untried.clear();
                    return None;
                }
                untried.push(laps);
                wants_laps = false;
            }
        }
        None
    }

    fn cycle(&mut self, path: &[MoveId]) -> Option<Rc<Cycle>> {
        if let Some(known) = self.cycles.get(path) {
            return known.clone();
        }
        let mut sources = path.iter().map(|it| self.moves.all[*it].from as usize);
        let live = &self.moves.live[sources.clone().next()?];
        let is_suspect = sources.any(|it| self.suspects[it]);
        let lap = self.moves.composed(path, self.budget);
        let cycle = lap
            .and_then(|lap| Cycle::new(lap, live, is_suspect, self.budget))
            .map(Rc::new);
        self.cycles.insert(path.to_vec(), cycle.clone());
        cycle
    }

    /// A solution of the path that meets the goal, and the goal's variables in it.
    fn meet(&self, at: &Frame<'_>, goal: &Goal) -> Option<(Point, Vec<Poly>)> {
        let value = |variable: Variable| match at.state.get(variable as usize) {
            Some(value) => value.clone(),
            None => Poly::variable(at.unused + variable),
        };
        let mut conditions = Vec::new();
        for condition in &goal.conditions {
            let condition = Some(condition.substitute(value)).filter(|it| !it.is_false())?;
            self.budget.spend(2 * condition.size());
            conditions.extend((!condition.is_true()).then(|| condition.tightened()));
        }
        let point = at.context.with(conditions).solve()?;
        let variables = goal
            .conditions
            .iter()
            .chain(&goal.values)
            .flat_map(Poly::variables);
        let width = variables
            .max()
            .map_or(0, |last| last + 1)
            .max(self.graph.arity);
        self.budget.spend(20 * width as usize);
        let solution = (0..width).map(|it| Poly::constant(point.value(&value(it))));
        let solution = solution.collect();
        Some((point, solution))
    }

    fn acceleration(&mut self, path: Vec<MoveId>, cycle: &Cycle) -> Option<MoveId> {
        let goal = cycle.steady.as_ref()?;
        let (_, solution) = self.meet(self.frames.last()?, goal)?;
        let changes = &goal.values[cycle.lap.width() as usize..];
        let drift = Vec::from_iter(changes.iter().map(|it| it.at(&solution).constant));
        let (location, moves) = (self.frames.last()?.location, &mut self.moves);
        let entry = self.accelerations.entry((path, drift));
        Some(*entry.or_insert_with_key(|(path, drift)| {
            moves.all.push(Move {
                from: location,
                to: location,
                transition: cycle.accelerated(drift, &moves.live[location as usize]),
                kind: Kind::Laps(path.clone(), drift.clone()),
            });
            moves.all.len() - 1
        }))
    }

    fn enter(&self, path: &[MoveId], cycle: &Cycle, trap: &Trap) -> Option<Found> {
        let (Trap::Drift(goal) | Trap::Recurrent(goal)) = trap;
        let (here, at) = (self.frames.len() - 1, self.frames.last()?);
        let met = self.meet(at, goal)?;
        // The stem is shorter if the trap can be entered at an earlier visit.
        let mut visits = self.visits[at.location as usize].iter().take(EARLY_VISITS);
        let earlier = visits.find_map(|it| Some((*it, self.meet(&self.frames[*it], goal)?)));
        let (last, (point, solution)) = earlier.unwrap_or((here, met));
        let frames = &self.frames[..=last];
        let fixed = frames.iter().filter_map(|frame| frame.fixed.as_ref());
        let point = fixed.fold(point, |point, fixed| point.joined(fixed));
        let values = (0..frames[last].unused).map(|it| Poly::constant(point.numerator(it)));
        let mut start = Vec::from_iter(values);
        let lasso = Lasso {
            location: self.frames[0].location,
            choices: start.split_off(self.graph.arity as usize),
            start,
            stem: frames[1..].iter().map(|frame| frame.last).collect(),
            path,
            cycle,
            trap,
            solution,
        };
        regions::write(&lasso, self.graph, &self.moves, self.budget)
    }
}
