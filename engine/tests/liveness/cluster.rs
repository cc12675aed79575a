//! A cluster gives the verdict of the naive check and the counts of one process. Its members are
//! threads here, connected on loopback.

use std::net::TcpListener;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use lasso_engine::base::encoding::DecodeError;
use lasso_engine::base::progress::{Counts, Progress};
use lasso_engine::base::words::Word;
use lasso_engine::check::{Resources, check_with};
use lasso_engine::cluster::{Cluster, Endpoint};
use lasso_engine::graph::{Graph, StateId};
use lasso_engine::liveness::Route;
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::portable::Portable;
use lasso_engine::model::{ActionId, Fault, Model, Sink, Step};
use lasso_engine::verdict::{Task, Verdict};

use crate::naive::{has_fair_path, temporal_subformulas};
use crate::random::{Fairness, Random};
use crate::routes::{awkward_conjunct, seeds};
use crate::systems::{leads_to, not};

struct Walker {
    graph: Graph,
    /// The states that fail when they are inspected, and when they are expanded.
    faulty: [Option<Word>; 2],
    /// Whether a state's first step is offered as an ample subset.
    is_reduced: bool,
}

impl Walker {
    fn of(graph: Graph) -> Self {
        Self {
            graph,
            faulty: [None; 2],
            is_reduced: false,
        }
    }
}

fn send(sink: &mut impl Sink, target: StateId, atoms: &AtomSet) {
    sink.step(Step {
        target: &[target.0.into()],
        key: None,
        action: ActionId(0),
        atoms,
    });
}

impl Model for Walker {
    type Worker = ();
    type Reason = Word;

    fn worker(&self) {}

    fn may_offer_ample_steps(&self) -> bool {
        self.is_reduced
    }

    fn initial(&self, (): &mut (), sink: &mut impl Sink) -> Result<(), Fault<Word>> {
        self.graph
            .initial
            .iter()
            .for_each(|&state| send(sink, state, &AtomSet::new()));
        Ok(())
    }

    fn inspect(&self, (): &mut (), state: &[Word], _: u32) -> Result<(), Word> {
        self.faulty[0]
            .filter(|&it| it == state[0])
            .map_or(Ok(()), Err)
    }

    fn expand(&self, (): &mut (), words: &[Word], sink: &mut impl Sink) -> Result<(), Fault<Word>> {
        let (graph, state) = (&self.graph, StateId(words[0] as u32));
        if !graph.contains(state) {
            return Ok(());
        }
        sink.label(graph.state_labels.get(graph.label(state)));
        for (index, edge) in graph.edges(state).enumerate() {
            if self.is_reduced && index == 1 && !sink.needs_all_steps() {
                break;
            }
            send(sink, edge.target, graph.edge_labels.get(edge.label));
        }
        self.faulty[1]
            .filter(|&it| it == words[0])
            .map_or(Ok(()), |it| Err(it.into()))
    }
}

impl Portable for Walker {
    fn variant(&self) -> Vec<u8> {
        Vec::new()
    }

    fn key_of(&self, (): &mut (), _: &[Word], _: u32) -> Option<Vec<Word>> {
        None
    }

    fn take_metadata(&self) -> Vec<u8> {
        Vec::new()
    }

    fn add_metadata(&self, _: &[u8], _: u32) -> Result<(), DecodeError> {
        Ok(())
    }
}

/// Runs `work` in each member of a new cluster.
fn in_cluster(size: usize, work: impl Fn(&Resources) + Sync) {
    let listeners = Vec::from_iter((0..size).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
    let addresses = Vec::from_iter(
        listeners
            .iter()
            .map(|it| it.local_addr().unwrap().to_string()),
    );
    std::thread::scope(|scope| {
        for (rank, listener) in listeners.into_iter().enumerate() {
            let (earlier, timeout, work) =
                (addresses[..rank].to_vec(), Duration::from_secs(60), &work);
            scope.spawn(move || {
                let endpoint = Endpoint {
                    listener,
                    earlier,
                    size,
                    timeout,
                };
                let cluster = Arc::new(Cluster::join(endpoint, drop).unwrap());
                work(&Resources {
                    cluster: Some(cluster.clone()),
                    ..Resources::default()
                });
                assert_eq!(cluster.leave(rank as u8 + 7).unwrap(), 7);
            });
        }
    });
}

#[derive(Debug, PartialEq)]
enum Answer {
    Holds,
    Fault(Word, Vec<Word>),
    Violated(usize),
}

fn answer(
    resources: &Resources,
    model: &Walker,
    assumption: &Formula,
    properties: &[Formula],
) -> (Answer, Counts) {
    let rank = resources.cluster.as_ref().map_or(0, |cluster| cluster.rank);
    let task = Task {
        assumption: assumption.clone(),
        properties: properties.to_vec(),
        route: Route::Fair,
        workers: NonZeroUsize::MIN.saturating_add(rank % 2),
        state_limit: None,
    };
    let outcome = check_with(resources, model, &task, &Progress::default());
    let answer = match outcome.verdict {
        Verdict::Holds => Answer::Holds,
        Verdict::Fault { reason, trace } => {
            Answer::Fault(reason, trace.states.iter().map(|it| it.words[0]).collect())
        }
        Verdict::Violated { property, .. } => Answer::Violated(property),
        Verdict::Undecided(undecided) => panic!("{undecided}"),
    };
    (answer, outcome.counts)
}

#[test]
fn elimination_agrees_with_the_naive_check() {
    in_cluster(2, |resources| {
        let mut verdicts = [0; 2];
        for seed in seeds(400) {
            let mut random = Random::new(seed);
            let model = Walker::of(random.graph(8));
            let fairness = Vec::from_iter((0..random.below(4)).map(|_| random.fairness()));
            let property = random.formula(3);
            let violation = not(property.clone());
            if temporal_subformulas(&violation).len() > 7 {
                continue;
            }
            let is_violated = has_fair_path(&model.graph, &fairness, &violation);
            verdicts[usize::from(is_violated)] += 1;
            let assumption = Formula::and(fairness.iter().map(Fairness::formula));
            let (found, _) = answer(resources, &model, &assumption, &[property]);
            assert_eq!(found != Answer::Holds, is_violated, "seed {seed}");
        }
        assert!(verdicts.iter().all(|&count| count > 80), "{verdicts:?}");
    });
}

#[test]
fn elimination_agrees_with_one_process_on_larger_graphs_and_awkward_formulas() {
    in_cluster(3, |resources| {
        for seed in seeds(200) {
            let mut random = Random::new(seed);
            let model = Walker::of(random.graph(40));
            let conjuncts = (0..=random.below(4)).map(|_| {
                let kind = random.below(8);
                awkward_conjunct(&mut random, kind)
            });
            let assumption = Formula::and(Vec::from_iter(conjuncts));
            let response = leads_to(random.proposition(), random.proposition());
            let properties = [response, random.formula(2)];
            let [shared, alone] = [resources, &Resources::default()]
                .map(|it| answer(it, &model, &assumption, &properties));
            assert_eq!(shared, alone, "seed {seed}");
        }
    });
}

#[test]
fn faults_traces_counts_and_reductions_are_those_of_one_process() {
    in_cluster(3, |resources| {
        for seed in seeds(60) {
            let mut random = Random::new(seed);
            let graph = random.graph([20, 3000][seed as usize % 2]);
            let range = 2 * graph.state_count() as u32;
            let model = Walker {
                graph,
                faulty: [(); 2].map(|()| Some(random.below(range).into())),
                is_reduced: seed % 3 == 0,
            };
            let anything = Formula::constant(true);
            let [shared, alone] =
                [resources, &Resources::default()].map(|it| answer(it, &model, &anything, &[]));
            assert_eq!(shared, alone, "seed {seed}");
        }
    });
}
