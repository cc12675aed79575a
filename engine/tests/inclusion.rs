//! The subset construction against trying every short path.

use lasso_engine::base::budget::Budget;
use lasso_engine::graph::{Edge, Graph, LabelId, StateId};
use lasso_engine::inclusion::{Observed, find_unmatched, is_matched};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const STATES: u32 = 4;
const LONGEST: usize = 7;

fn random_graph(random: &mut SmallRng, density: f64) -> (Graph, Vec<u32>) {
    let mut graph = Graph::default();
    for _ in 0..STATES {
        let targets = (0..STATES).filter(|_| random.random_bool(density));
        let label = LabelId(0);
        graph.push_state(
            label,
            targets.map(|it| Edge {
                target: StateId(it),
                label,
            }),
        );
    }
    graph.initial = vec![StateId(0)];
    let views = (0..STATES).map(|it| random.random_range(0..3) * u32::from(it > 0));
    (graph, views.collect())
}

#[test]
fn the_first_unmatched_path_is_a_shortest_one() {
    let mut tally = [0; 2];
    for seed in 0..1000 {
        let mut random = SmallRng::seed_from_u64(seed);
        let graphs = [0.35, 0.6].map(|density| random_graph(&mut random, density));
        let sides = graphs
            .each_ref()
            .map(|(graph, views)| Observed { graph, views });
        let starts = [vec![StateId(0)], vec![StateId(0), StateId(1)]];
        let (mut paths, mut shortest) = (vec![vec![StateId(0)]], None);
        for length in 1..=LONGEST {
            if paths
                .iter()
                .any(|path| starts.iter().any(|it| !is_matched(sides, path, it)))
            {
                shortest = Some(length);
                break;
            }
            let longer = |path: &Vec<StateId>| {
                let edges = sides[0].graph.edges(path[path.len() - 1]);
                Vec::from_iter(edges.map(|edge| [path, &[edge.target][..]].concat()))
            };
            paths = paths.iter().flat_map(longer).collect();
        }
        let found = find_unmatched(sides, &starts, &Budget::default()).unwrap();
        assert!(
            found
                .iter()
                .all(|it| !is_matched(sides, &it.path, &starts[it.start]))
        );
        let length = found.map(|it| it.path.len()).filter(|&it| it <= LONGEST);
        assert_eq!(length, shortest, "seed {seed}");
        tally[usize::from(length.is_some())] += 1;
    }
    assert!(tally.iter().all(|&count| count > 200), "{tally:?}");
}
