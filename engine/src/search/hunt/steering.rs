//! Chooses among a state's steps, and tells which states show something new.
//!
//! Each descent makes some kinds of step rare, as in swarm testing (Groce et al., ISSTA 2012). In
//! most, a step keeps its random priority until it is taken, so some are delayed for long, as in
//! partial order sampling (Yuan, Yang and Gu, CAV 2018). A state is novel if it has a value, or a
//! pair of values, that none before it had, as in width-based search (Lipovetzky and Geffner, ECAI
//! 2012). Parts are only ever compared for equality, so what is chosen does not depend on how a
//! model happens to encode its values.

use rand::Rng;
use rand::rngs::SmallRng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::words::hash_state;
use crate::model::ActionId;
use crate::search::explorer::changes;

/// A part is a counter or a collection, whose every value is new, if it has had more values than
/// this and one more for each so many steps.
const FEW_VALUES: u32 = 24;
const STEPS_PER_VALUE: u32 = 32;
/// Beyond this many, values and pairs no longer count as new.
const MAX_REMEMBERED: usize = 1 << 19;
/// How many parts are paired with each one that a step changes.
const MAX_PAIRED: usize = 512;
const NOVELTY_BONUS: f64 = 4.0;

/// A step, as far as steering cares.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub index: usize,
    pub action: ActionId,
    /// The same for steps that change the same parts, which mostly means the same process.
    pub kind: u64,
    pub is_novel: bool,
    pub is_visited: bool,
}

/// How a descent weighs the steps.
#[derive(Default)]
struct Bias {
    seed: u64,
    keeps_priorities: bool,
    /// How much rarer than the commonest an action or a kind of step can be, as a power of two.
    action_spread: u32,
    kind_spread: u32,
}

impl Bias {
    fn draw(random: &mut SmallRng) -> Self {
        Self {
            seed: random.random(),
            keeps_priorities: random.random_ratio(7, 8),
            action_spread: [0, 0, 2, 8][random.random_range(0..4)],
            kind_spread: [0, 0, 0, 6][random.random_range(0..4)],
        }
    }

    fn weight(&self, subject: u64, spread: u32) -> f64 {
        let halvings = hash_state(&[subject, self.seed]) % u64::from(spread + 1);
        1.0 / f64::from(1 << halvings)
    }
}

#[derive(Default)]
pub struct Steering {
    /// The kinds of step, the values and the pairs of values that have been seen.
    seen: FxHashSet<u64>,
    /// For each part, how many values it has had.
    value_counts: Vec<u32>,
    paired: usize,
    steps: u32,
    bias: Bias,
    /// How often the current descent has taken each kind of step.
    taken: FxHashMap<u64, u64>,
    steps_of_action: FxHashMap<ActionId, u32>,
}

fn value_id(place: u32, value: u64) -> u64 {
    hash_state(&[value, u64::from(place), 1])
}

impl Steering {
    /// Pairs of values cost far more than single ones, and only tell where to go on from.
    pub fn new(notes_pairs: bool) -> Self {
        Self {
            paired: if notes_pairs { MAX_PAIRED } else { 0 },
            ..Self::default()
        }
    }

    pub fn begin_descent(&mut self, random: &mut SmallRng) {
        self.bias = Bias::draw(random);
        self.taken.clear();
    }

    fn has_few_values(&self, place: u32) -> bool {
        let count = self.value_counts.get(place as usize);
        count.is_none_or(|&count| count <= FEW_VALUES + self.steps / STEPS_PER_VALUE)
    }

    fn remember(&mut self, id: u64) -> bool {
        self.seen.len() < MAX_REMEMBERED && self.seen.insert(id)
    }

    /// The kind of a step between states with these parts, and whether it shows something new.
    pub fn classify(&self, action: ActionId, source: &[u64], target: &[u64]) -> (u64, bool) {
        let (mut kind, mut has_new_value) = (u64::from(action.0), false);
        for (place, value) in changes(source, target) {
            kind = hash_state(&[kind, u64::from(place), 2]);
            has_new_value |=
                self.has_few_values(place) && !self.seen.contains(&value_id(place, value));
        }
        (kind, has_new_value || !self.seen.contains(&kind))
    }

    /// Notes a step that has been taken, and says whether its target is novel.
    pub fn observe(&mut self, kind: u64, source: &[u64], target: &[u64]) -> bool {
        self.steps += 1;
        let mut is_novel = self.remember(kind);
        if self.value_counts.len() < source.len().max(target.len()) {
            self.value_counts.resize(source.len().max(target.len()), 0);
        }
        for (place, value) in changes(source, target) {
            let id = value_id(place, value);
            if !self.has_few_values(place) {
                continue;
            }
            if self.remember(id) {
                self.value_counts[place as usize] += 1;
            }
            for (other, &beside) in (0..).zip(target).take(self.paired) {
                if self.has_few_values(other) {
                    is_novel |= self.remember(id.wrapping_add(value_id(other, beside)));
                }
            }
        }
        is_novel
    }

    /// An action's weight does not grow with the number of its steps.
    fn weight(&self, candidate: &Candidate) -> f64 {
        let bias = &self.bias;
        let of_action = bias.weight(candidate.action.0.into(), bias.action_spread);
        let share = of_action / f64::from(self.steps_of_action[&candidate.action]);
        let bonus = match (candidate.is_novel, candidate.is_visited) {
            (true, _) => NOVELTY_BONUS,
            (false, true) => 1.0 / NOVELTY_BONUS,
            (false, false) => 1.0,
        };
        share * bias.weight(candidate.kind, bias.kind_spread) * bonus
    }

    /// How long the step waits in a race whose winner is taken. The mean is one over its weight.
    fn delay(&self, candidate: &Candidate, random: &mut SmallRng) -> f64 {
        let round = self.taken.get(&candidate.kind).copied().unwrap_or(0);
        let bits = match self.bias.keeps_priorities {
            true => hash_state(&[candidate.kind, round, self.bias.seed]),
            false => random.random(),
        };
        let uniform = (bits >> 11) as f64 / (1_u64 << 53) as f64;
        -uniform.ln() / self.weight(candidate)
    }

    pub fn choose(&mut self, candidates: &[Candidate], random: &mut SmallRng) -> Option<Candidate> {
        self.steps_of_action.clear();
        for candidate in candidates {
            *self.steps_of_action.entry(candidate.action).or_default() += 1;
        }
        // Steps of one kind may tie.
        let raced = candidates
            .iter()
            .map(|it| (self.delay(it, random), random.random::<u32>(), *it));
        let (.., winner) =
            raced.min_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)))?;
        *self.taken.entry(winner.kind).or_default() += 1;
        Some(winner)
    }
}
