//! The classic searches on random directed graphs, against the `pathfinding` crate.

use fastrand::Rng;
use pathfinding::prelude::{bfs, dijkstra};
use wideberth_search::queue::Entry;
use wideberth_search::visited::Record;
use wideberth_search::{Classic, Graph, Limit, Method, Progress, Strategy, Ties};

const METHODS: [Method; 7] = [
    Method::DepthFirst,
    Method::BreadthFirst,
    Method::Dijkstra,
    Method::Greedy,
    Method::AStar,
    Method::WeightedAStar { percent: 150 },
    Method::BranchStar,
];

/// Nodes on a line, where an edge costs at least the distance that it spans.
struct Line(Vec<Vec<(u8, u16)>>);

impl Line {
    fn random(rng: &mut Rng) -> Self {
        let count = rng.u8(1..40);
        let edges = |from: u8| {
            let mut targets: Vec<u8> = (0..rng.usize(..5)).map(|_| rng.u8(..count)).collect();
            targets.sort_unstable();
            targets.dedup();
            targets
                .into_iter()
                .map(|to| (to, u16::from(to.abs_diff(from)) + rng.u16(..9)))
                .collect()
        };
        Self((0..count).map(edges).collect())
    }

    fn from(&self, node: u8) -> Vec<(u8, u16)> {
        self.0[usize::from(node)].clone()
    }
}

impl Graph for Line {
    type Node = u8;
    type Cost = u16;

    fn successors(&self, node: u8, _: Option<u8>, mut edge: impl FnMut(u8, u16)) {
        self.from(node).into_iter().for_each(|(to, cost)| edge(to, cost));
    }
}

#[test]
fn every_method_is_complete_and_keeps_what_it_promises() {
    let mut found = 0;
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let graph = Line::random(&mut rng);
        let [start, goal] = [0; 2].map(|_| rng.u8(..graph.0.len() as u8));
        let best = dijkstra(&start, |&node| graph.from(node), |&node| node == goal);
        let estimate = |node: u8| u16::from(node.abs_diff(goal));
        for method in METHODS {
            let mut strategy = Strategy::new(method);
            strategy.ties = [Ties::First, Ties::Last][rng.usize(..2)];
            let mut search = Classic::new(strategy, &graph, estimate, [start, goal]);
            let mut progress = Progress::Paused;
            while progress == Progress::Paused {
                progress = search.run(&mut (), 3).unwrap();
            }
            let path: Vec<u8> = search.way_back().collect();

            let (mut records, mut open) = ([Record::UNSEEN; 40], [Entry::default(); 40]);
            let mut small =
                Classic::within(strategy, &graph, estimate, [start, goal], &mut records, &mut open);
            assert_eq!(small.run(&mut (), usize::MAX), Ok(progress), "seed {seed}, {method:?}");
            assert!(small.way_back().eq(path.clone()), "seed {seed}, {method:?}");

            let Some((_, least)) = best else {
                assert!(progress == Progress::Exhausted && path.is_empty(), "seed {seed}");
                continue;
            };
            let step =
                |pair: &[u8]| graph.from(pair[1]).iter().find(|edge| edge.0 == pair[0]).unwrap().1;
            let cost: u16 = path.windows(2).map(step).sum();
            assert_eq!((progress, path.last()), (Progress::Found(goal, cost), Some(&start)));
            match method {
                Method::Dijkstra | Method::AStar => assert_eq!(cost, least, "seed {seed}"),
                Method::WeightedAStar { .. } => assert!(2 * cost <= 3 * least, "seed {seed}"),
                Method::BreadthFirst => {
                    let next = |&node: &u8| graph.from(node).into_iter().map(|edge| edge.0);
                    assert_eq!(path.len(), bfs(&start, next, |&node| node == goal).unwrap().len());
                }
                _ => {}
            }
            found += 1;
        }
    }
    assert!(found > 3000, "only {found} searches had a path");
}

#[test]
fn a_limit_is_never_taken_for_no_path() {
    let star = Line(vec![vec![(1, 1), (2, 1), (3, 65_535)], vec![], vec![], vec![(4, 1)], vec![]]);
    let run = |records: usize, open: usize| {
        let (mut records, mut open) = (vec![Record::UNSEEN; records], vec![Entry::default(); open]);
        Classic::within(
            Strategy::new(Method::Dijkstra),
            &star,
            |_| 0,
            [0, 4],
            &mut records,
            &mut open,
        )
        .run(&mut (), 99)
    };
    assert_eq!(run(3, 5), Err(Limit::Nodes));
    assert_eq!(run(5, 2), Err(Limit::Queue));
    assert_eq!(run(5, 5), Err(Limit::Cost));
}
