//! CTL against the labelling of a graph.

use std::sync::Arc;

use lasso_symbolic::{Bit, Circuit, Ctl, CtlChecker, Machine, Space, System, order_of_bits};
use rand::Rng;

use crate::explicit::Graph;
use crate::random::Generator;
use crate::{limits, seeds};

fn formula(generator: &mut Generator, bits: &[Bit], depth: usize) -> Arc<Ctl> {
    let choice = generator
        .random
        .random_range(0..if depth == 0 { 1 } else { 8 });
    let literal = generator.predicate(bits);
    let mut part = || formula(generator, bits, depth - 1);
    Arc::new(match choice {
        0 => Ctl::Atom(literal),
        1 => Ctl::And(part(), part()),
        2 => Ctl::ExistsNext(part()),
        3 => Ctl::ExistsUntil(part(), part()),
        4 => Ctl::ExistsAlways(part()),
        _ => Ctl::Not(part()),
    })
}

fn labels(circuit: &Circuit, graph: &Graph, fair: &[bool], formula: &Ctl) -> Vec<bool> {
    let of = |part| labels(circuit, graph, fair, part);
    let each = |test: &dyn Fn(usize) -> bool| Vec::from_iter((0..fair.len()).map(test));
    let before =
        |goal: &[bool], at: usize| graph.successors[at].iter().any(|&it| goal[it] && fair[it]);
    match formula {
        Ctl::Atom(literal) => each(&|at| circuit.value(*literal, &graph.states[at], &[])),
        Ctl::Not(part) => of(part).iter().map(|it| !it).collect(),
        Ctl::And(one, other) => of(one).iter().zip(of(other)).map(|(a, b)| a & b).collect(),
        Ctl::ExistsNext(goal) => {
            let goal = of(goal);
            each(&|at| before(&goal, at))
        }
        Ctl::ExistsUntil(meanwhile, goal) => {
            let (meanwhile, goal) = (of(meanwhile), of(goal));
            let grow =
                |known: Vec<bool>, _| each(&|at| known[at] || meanwhile[at] && before(&known, at));
            (0..fair.len()).fold(each(&|at| goal[at] && fair[at]), grow)
        }
        Ctl::ExistsAlways(kept) => graph.fair_within(&of(kept)),
    }
}

#[test]
fn ctl_agrees_with_labelling_and_its_counterexamples_are_runs() {
    let mut violations = 0;
    for seed in seeds() {
        let mut generator = Generator::new(seed);
        let mut system = generator.system(4);
        let formula = formula(&mut generator, &system.bits, 4);
        let circuit = &generator.circuit;
        let graph = Graph::new(circuit, &system);
        let fair = graph.fair_within(&vec![true; graph.states.len()]);
        let truths = labels(circuit, &graph, &fair, &formula);
        let is_refuting = |at: usize| graph.is_initial[at] && fair[at] && !truths[at];

        let order = order_of_bits(circuit, &system.constraints());
        let space = Space::new(circuit, &order, &limits()).unwrap();
        let fairness = System {
            justice: std::mem::take(&mut system.justice),
            ..System::default()
        };
        let mut model = Machine::new(&space, &system).unwrap();
        let reachable = model.reachable().unwrap();
        model.confine_to(&reachable);
        let fair_model = model.with(&fairness).unwrap();
        let checker = CtlChecker::new([&model, &fair_model], &reachable, &system.bits).unwrap();
        let refuting = checker.refuting(&formula).unwrap();
        for (at, state) in graph.states.iter().enumerate() {
            let is_found = refuting.meets(&model.only(state).unwrap()).unwrap();
            assert_eq!(is_found, is_refuting(at), "seed {seed}");
        }
        if !refuting.is_false() {
            let run = checker.counterexample(&formula, &refuting).unwrap();
            assert!(
                System::product([&system, &fairness]).accepts(circuit, &run),
                "seed {seed}"
            );
            violations += 1;
        }
    }
    assert!(violations > seeds().count() / 5);
}
