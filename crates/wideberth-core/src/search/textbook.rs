//! The classic searches on a costmap's graph. Unlike the fast ones they run from the start.

use nalgebra::Point2;
use wideberth_search::{Classic, Graph, Guide, Observer, Progress};

use super::found::Found;
use super::graph::{STRAIGHT, WeightedGrid};
use super::interrupt::{Interrupt, NODES_BETWEEN_LOOKS, Stop};
use super::jps::{Jumps, bend};
use super::options::{Algorithm, Heuristic, Neighbours, SearchOptions, StepCosts};
use super::pick::SearchChoice;
use crate::Costmap;
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::{DIRECTIONS, Node, direction};

/// Something that a search did to a cell. Costs are as [`Plan::grid_cost`](crate::Plan::grid_cost).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The cell's centre, or in a tight place a point between centres.
    pub at: Point2<f64>,
    /// Whether the cell left the open set for the closed one. Otherwise it joined the open
    /// set, or was reached again by another way.
    pub closed: bool,
    /// Where an opened cell was reached from; `None` for the start, and when it is closed.
    pub parent: Option<Point2<f64>>,
    /// The cost from the start.
    pub g: f64,
    /// The estimate of the rest, with its weight; 0 for a search that makes none.
    pub h: f64,
}

pub(crate) type Watcher<'a> = Option<&'a mut dyn FnMut(Step)>;

/// A costmap under the textbook's rules.
#[derive(Clone, Copy)]
pub(super) struct Textbook<'a> {
    costmap: &'a Costmap,
    grid: WeightedGrid<'a>,
    algorithm: Algorithm,
    options: SearchOptions,
    unit: f64,
}

impl<'a> Textbook<'a> {
    pub(super) fn new(costmap: &'a Costmap, choice: &SearchChoice) -> Self {
        let SearchChoice { algorithm, options, .. } = *choice;
        Self {
            costmap,
            grid: WeightedGrid::new(costmap, Flow::Forward),
            algorithm,
            options,
            unit: choice.unit() * costmap.unit(),
        }
    }

    fn distance(&self, heuristic: Heuristic, a: Node, b: Node) -> u32 {
        let diagonal = if self.options.step_costs == StepCosts::Exact { 99.0 } else { 98.0 };
        heuristic.estimate((a.grid_point() - b.grid_point()).into(), STRAIGHT.into(), diagonal)
            as u32
    }

    pub(crate) fn find(
        &self,
        ends: [Node; 2],
        interrupt: Interrupt<'_>,
        watcher: &mut Watcher<'_>,
    ) -> Result<Option<Found>, Stop> {
        let jumps = (self.algorithm == Algorithm::Jps).then(|| Jumps::new(self.costmap, ends[1]));
        let graph = Moves { textbook: *self, jumps };
        let estimator = Estimator { textbook: *self, goal: ends[1] };
        let mut search =
            Classic::new(self.options.strategy(self.algorithm), &graph, estimator, ends);
        let mut reporter = Reporter { estimator, watcher };
        let cost = loop {
            match search.run(&mut reporter, NODES_BETWEEN_LOOKS)? {
                Progress::Found(_, cost) => break cost,
                Progress::Exhausted => return Ok(None),
                Progress::Paused => interrupt.check()?,
            }
        };
        let mut found = Found { corners: vec![ends[1]], cost, expanded: search.expanded() };
        for (node, parent) in search.way_back().zip(search.way_back().skip(1)) {
            found.extend_to(bend(parent, node));
            found.extend_to(parent);
        }
        found.corners.reverse();
        Ok(Some(found))
    }
}

struct Moves<'a> {
    textbook: Textbook<'a>,
    jumps: Option<Jumps<'a>>,
}

impl Graph for Moves<'_> {
    type Node = Node;
    type Cost = u32;

    fn successors(&self, node: Node, parent: Option<Node>, mut edge: impl FnMut(Node, u32)) {
        let Textbook { grid, options, .. } = &self.textbook;
        let mut step = |next: Node, cost: u32| {
            let (dx, dy) = direction(node, next);
            match (dx * dy != 0, options.neighbours, options.step_costs) {
                (true, Neighbours::Four, _) => {}
                (true, _, StepCosts::TenFourteen) => {
                    let open_floor = self.textbook.distance(Heuristic::Octile, node, next);
                    let weights = u64::from(grid.weight(node) + grid.weight(next));
                    edge(next, (u64::from(open_floor) * weights).div_ceil(STRAIGHT.into()) as u32);
                }
                _ => edge(next, cost),
            }
        };
        match &self.jumps {
            Some(jumps) => jumps.successors(node, parent, &mut step),
            None => grid.edges(node, options.corner_cutting, &mut step),
        }
    }
}

#[derive(Clone, Copy)]
struct Estimator<'a> {
    textbook: Textbook<'a>,
    goal: Node,
}

impl Guide<Node, u32> for Estimator<'_> {
    fn estimate(&self, node: Node) -> u32 {
        self.textbook.distance(self.textbook.options.heuristic, node, self.goal)
    }

    fn is_ahead(&self, node: Node, next: Node) -> bool {
        let way = (self.goal.grid_point() - node.grid_point()).abs();
        let (dx, dy) = direction(node, self.goal);
        direction(node, next)
            == match self.textbook.options.neighbours {
                Neighbours::Eight => (dx, dy),
                Neighbours::Four if way.x >= way.y => (dx, 0),
                Neighbours::Four => (0, dy),
            }
    }

    fn touches_obstacle(&self, node: Node) -> bool {
        let node_grid = self.textbook.costmap.node_grid();
        !node.is_centre() || (0..DIRECTIONS.len()).any(|way| !node_grid.has(node.step(way)))
    }
}

struct Reporter<'a, 'b> {
    estimator: Estimator<'a>,
    watcher: &'a mut Watcher<'b>,
}

impl Reporter<'_, '_> {
    fn report(&mut self, node: Node, closed: bool, parent: Option<Node>, cost: u32) {
        let (Some(watcher), textbook) = (&mut self.watcher, &self.estimator.textbook) else {
            return;
        };
        let place = |node: Node| textbook.costmap.geometry().world(node.grid_point());
        let shown = |cost: u32| f64::from(cost) * textbook.unit / f64::from(STRAIGHT);
        let weight = match textbook.algorithm {
            Algorithm::DepthFirst | Algorithm::BreadthFirst | Algorithm::Dijkstra => 0.0,
            Algorithm::WeightedAStar => textbook.options.heuristic_weight,
            _ => 1.0,
        };
        let h = weight * shown(self.estimator.estimate(node));
        watcher(Step { at: place(node), closed, parent: parent.map(place), g: shown(cost), h });
    }
}

impl Observer<Node, u32> for Reporter<'_, '_> {
    fn expanded(&mut self, node: Node, cost: u32) {
        self.report(node, true, None, cost);
    }

    fn opened(&mut self, node: Node, parent: Option<Node>, cost: u32, _key: u32) {
        self.report(node, false, parent, cost);
    }
}
