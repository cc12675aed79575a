//! Depth-first search and hunts against the naive check, and good prefixes against the semantics.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use lasso_engine::base::budget::Pressure;
use lasso_engine::base::progress::Progress;
use lasso_engine::base::words::Word;
use lasso_engine::check::{check, check_depth_first};
use lasso_engine::graph::{Graph, StateId};
use lasso_engine::liveness::Route;
use lasso_engine::ltl::{GoodPrefixes, holds_on};
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::{ActionId, Fault, Model, Sink, Step};
use lasso_engine::search::hunt::{Hunt, hunt};
use lasso_engine::verdict::{Task, Verdict};

use crate::random::Random;

/// A graph as a model. One of its states may be faulty.
struct Walked(Graph, Option<Word>);

fn number(state: &[Word]) -> Word {
    state.first().copied().unwrap_or(0)
}

fn send(sink: &mut impl Sink, target: StateId, atoms: &AtomSet) {
    sink.step(Step {
        target: &[target.0.into()],
        key: None,
        action: ActionId(0),
        atoms,
    });
}

impl Model for Walked {
    type Worker = ();
    type Reason = Word;

    fn worker(&self) {}

    fn probe_worker(&self) -> Option<()> {
        Some(())
    }

    fn initial(&self, (): &mut (), sink: &mut impl Sink) -> Result<(), Fault<Word>> {
        for &state in &self.0.initial {
            send(sink, state, &AtomSet::new());
        }
        Ok(())
    }

    fn inspect(&self, (): &mut (), state: &[Word], _: u32) -> Result<(), Word> {
        self.1.filter(|&it| it == number(state)).map_or(Ok(()), Err)
    }

    fn expand(&self, (): &mut (), state: &[Word], sink: &mut impl Sink) -> Result<(), Fault<Word>> {
        let (graph, state) = (&self.0, StateId(number(state) as u32));
        if graph.contains(state) {
            sink.label(graph.state_labels.get(graph.label(state)));
            for edge in graph.edges(state) {
                send(sink, edge.target, graph.edge_labels.get(edge.label));
            }
        }
        Ok(())
    }
}

fn case(seed: u64, workers: usize) -> (Walked, Task) {
    let mut random = Random::new(seed);
    let model = Walked(
        random.graph(12),
        seed.is_multiple_of(3).then_some(seed % 11),
    );
    let task = Task {
        assumption: random.fairness().formula(),
        properties: vec![random.formula(3)],
        route: Route::default(),
        workers: NonZeroUsize::new(workers).unwrap(),
        state_limit: None,
    };
    (model, task)
}

fn kind(verdict: &Verdict<Word>) -> &'static str {
    match verdict {
        Verdict::Holds => "holds",
        Verdict::Fault { .. } => "fault",
        Verdict::Violated { .. } => "violated",
        Verdict::Undecided(why) => panic!("{why}"),
    }
}

#[test]
fn depth_first_gives_the_verdicts_and_counts_of_breadth_first() {
    let mut kinds = std::collections::BTreeSet::new();
    for seed in 0..400 {
        let ((model, task), progress) = (case(seed, 1), Progress::default());
        let [wide, deep] =
            [check, check_depth_first].map(|search| search(&model, &task, &progress));
        assert_eq!(kind(&deep.verdict), kind(&wide.verdict), "seed {seed}");
        kinds.insert(kind(&deep.verdict));
        if wide.is_exhaustive {
            let figures = [wide, deep].map(|it| (it.counts.distinct, it.counts.generated));
            assert_eq!(figures[0], figures[1], "seed {seed}");
        }
    }
    assert_eq!(kinds.len(), 3);
}

#[test]
fn a_hunt_finds_just_what_a_search_does_with_any_number_of_workers() {
    for seed in 0..40 {
        let [alone, shared] = [1, 3].map(|workers| {
            let (model, task) = case(seed, workers);
            let settings = Hunt {
                seed,
                trials: 0..3,
                coverage: &Mutex::default(),
                pressure: &|| Pressure::Low,
            };
            let outcome = hunt(&model, &task, &settings, &Progress::default());
            assert!(!outcome.is_exhaustive);
            outcome.verdict
        });
        assert_eq!(format!("{alone:?}"), format!("{shared:?}"), "seed {seed}");
        let (model, task) = case(seed, 1);
        let searched = check(&model, &task, &Progress::default()).verdict;
        assert_eq!(
            kind(&alone) == "holds",
            kind(&searched) == "holds",
            "seed {seed}"
        );
    }
}

#[test]
fn a_prefix_is_called_good_only_if_the_formula_holds_after_it() {
    let mut recognised = 0;
    for seed in 0..1_500 {
        let mut random = Random::new(seed);
        let formula = random.formula(3);
        let Some(prefixes) = GoodPrefixes::of(&formula, 8) else {
            continue;
        };
        let mut word = Vec::from_iter((0..3).map(|_| random.letter()));
        if word
            .iter()
            .try_fold(0, |state, letter| prefixes.after(state, letter))
            .is_some()
        {
            continue;
        }
        recognised += 1;
        for _ in 0..8 {
            word.truncate(3);
            word.extend((0..=random.below(4)).map(|_| random.letter()));
            let loop_start = random.below(word.len() as u32) as usize;
            assert!(
                holds_on(&formula, &word, loop_start),
                "seed {seed}: {formula:?}"
            );
        }
    }
    assert!(recognised > 200, "{recognised}");
}
