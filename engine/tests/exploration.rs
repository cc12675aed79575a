//! Compares the batched, sharded search with a queue and a map, on random graphs.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use lasso_engine::base::progress::Progress;
use lasso_engine::base::words::Word;
use lasso_engine::check::check;
use lasso_engine::liveness::Route;
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, Fault, Model, Sink, Step};
use lasso_engine::verdict::replay::Ending;
use lasso_engine::verdict::{Outcome, Task, Verdict};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

#[derive(Debug, PartialEq)]
enum Reason {
    Bad(u64),
    Stuck(u64),
}

struct RandomGraph {
    successors: Vec<Vec<u64>>,
    bad: Option<u64>,
    stuck: Option<u64>,
}

/// Encodings of different lengths make the store widen during a search.
fn encode(node: u64) -> Vec<Word> {
    let mut words = vec![0; (node / 3000) as usize];
    words.push(node);
    words
}

fn decode(words: &[Word]) -> u64 {
    words.iter().sum()
}

fn send(sink: &mut impl Sink, target: &[Word], key: Option<&[Word]>) {
    sink.step(Step {
        target,
        key,
        action: ActionId(0),
        atoms: &AtomSet::new(),
    });
}

impl RandomGraph {
    fn new(seed: u64) -> Self {
        let mut random = SmallRng::seed_from_u64(seed);
        let size = [5, 200, 20_000][seed as usize % 3];
        let mut node = || random.random_range(0..size);
        let successors = (0..size)
            .map(|_| (0..=node() % 6).map(|_| node()).collect())
            .collect();
        let (bad, stuck) = (node(), node());
        Self {
            successors,
            bad: (seed % 4 >= 1).then_some(bad),
            stuck: (seed % 4 >= 2).then_some(stuck),
        }
    }

    /// The number of states, or the first fault with the path to it.
    fn search_plainly(&self) -> Result<usize, (Reason, Vec<u64>)> {
        let mut paths = HashMap::from([(0, vec![0])]);
        let mut queue = std::collections::VecDeque::from([0]);
        if self.bad == Some(0) {
            return Err((Reason::Bad(0), vec![0]));
        }
        while let Some(node) = queue.pop_front() {
            for &target in &self.successors[node as usize] {
                if !paths.contains_key(&target) {
                    let path = [&paths[&node][..], &[target]].concat();
                    if self.bad == Some(target) {
                        return Err((Reason::Bad(target), path));
                    }
                    paths.insert(target, path);
                    queue.push_back(target);
                }
            }
            if self.stuck == Some(node) {
                return Err((Reason::Stuck(node), paths[&node].clone()));
            }
        }
        Ok(paths.len())
    }
}

impl Model for RandomGraph {
    type Worker = ();
    type Reason = Reason;

    fn worker(&self) {}

    fn initial(&self, (): &mut (), sink: &mut impl Sink) -> Result<(), Fault<Reason>> {
        send(sink, &encode(0), None);
        Ok(())
    }

    fn inspect(&self, (): &mut (), state: &[Word], _: u32) -> Result<(), Reason> {
        let node = decode(state);
        if self.bad == Some(node) {
            Err(Reason::Bad(node))
        } else {
            Ok(())
        }
    }

    fn expand(
        &self,
        (): &mut (),
        state: &[Word],
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        let node = decode(state);
        for &target in &self.successors[node as usize] {
            send(sink, &encode(target), None);
        }
        if self.stuck == Some(node) {
            Err(Reason::Stuck(node).into())
        } else {
            Ok(())
        }
    }
}

fn run<M: Model>(model: &M, properties: Vec<Formula>, workers: usize) -> Outcome<M::Reason> {
    let workers = NonZeroUsize::new(workers).unwrap();
    let assumption = Formula::constant(true);
    check(
        model,
        &Task {
            assumption,
            properties,
            route: Route::Fair,
            workers,
            state_limit: None,
        },
        &Progress::default(),
    )
}

#[test]
fn any_number_of_workers_agrees_with_a_plain_search() {
    for seed in 0..48 {
        let graph = RandomGraph::new(seed);
        let expected = graph.search_plainly();
        let outcomes = [1, 2, 5].map(|workers| run(&graph, Vec::new(), workers));
        let counts = outcomes[0].counts;
        for outcome in outcomes {
            assert_eq!(outcome.counts, counts, "seed {seed}");
            let found = match outcome.verdict {
                Verdict::Holds => Ok(counts.distinct as usize),
                Verdict::Fault { reason, trace } => Err((
                    reason,
                    trace
                        .states
                        .iter()
                        .map(|state| decode(&state.words))
                        .collect(),
                )),
                other => panic!("seed {seed}: {other:?}"),
            };
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}

/// Counts up modulo `period`, and shows the search only the count's parity if `has_keys`.
struct Counter {
    period: u64,
    has_keys: bool,
}

impl Counter {
    fn send(&self, sink: &mut impl Sink, count: u64) {
        send(sink, &[count], self.has_keys.then_some(&[count % 2]));
    }
}

impl Model for Counter {
    type Worker = ();
    type Reason = ();

    fn worker(&self) {}

    fn has_keys(&self) -> bool {
        self.has_keys
    }

    fn initial(&self, (): &mut (), sink: &mut impl Sink) -> Result<(), Fault<()>> {
        self.send(sink, 0);
        Ok(())
    }

    fn expand(&self, (): &mut (), state: &[Word], sink: &mut impl Sink) -> Result<(), Fault<()>> {
        self.send(sink, (state[0] + 1) % self.period);
        if !self.has_keys && state[0] == 2 {
            sink.stutter();
        }
        Ok(())
    }
}

fn lasso_of(counter: Counter) -> (usize, Ending) {
    match run(
        &counter,
        vec![Formula::eventually(Formula::atom(Atom(0)))],
        2,
    )
    .verdict
    {
        Verdict::Violated { trace, .. } => (trace.states.len(), trace.ending),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_lasso_is_found_in_an_infinite_space() {
    assert_eq!(
        lasso_of(Counter {
            period: u64::MAX,
            has_keys: false
        }),
        (3, Ending::Stutters)
    );
}

#[test]
fn a_loop_under_keys_is_unrolled_until_it_closes_or_else_marked() {
    let loops = |is_exact| Ending::Loops {
        index: 0,
        action: Some(ActionId(0)),
        is_exact,
    };
    assert_eq!(
        lasso_of(Counter {
            period: 6,
            has_keys: true
        }),
        (6, loops(true))
    );
    assert_eq!(
        lasso_of(Counter {
            period: u64::MAX,
            has_keys: true
        }),
        (2, loops(false))
    );
}
