//! The classic searches on a costmap's graph. Unlike the fast ones they run from the start.

use nalgebra::Point2;
use wideberth_search::{Classic, Graph, Guide, Observer, Progress};

use super::{Algorithm, Heuristic, Neighbours, SearchOptions, StepCosts};
use crate::costmap::lattice::{DIRECTIONS, Node};
use crate::search::graph::{STRAIGHT, WeightedGrid, direction};
use crate::search::jps::{Jumps, bend};
use crate::search::{Found, Interrupt, Stop};
use crate::{Costmap, PlanOptions};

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

/// A costmap under the textbook's rules, with nothing left on `Auto`.
#[derive(Clone, Copy)]
pub(crate) struct Exercise<'a> {
    costmap: &'a Costmap,
    grid: WeightedGrid<'a>,
    pub(crate) algorithm: Algorithm,
    pub(crate) options: SearchOptions,
    /// Whether a fast search does the very same job.
    pub(crate) is_routine: bool,
}

impl<'a> Exercise<'a> {
    pub(crate) fn new(costmap: &'a Costmap, asked: &PlanOptions) -> Self {
        let mut options = asked.search;
        let has_diagonals = options.neighbours == Neighbours::Eight;
        options.corner_cutting &= has_diagonals && costmap.options().radius == 0.0;
        let can_jump =
            has_diagonals && !options.corner_cutting && costmap.inflation().weights.is_uniform();
        let algorithm = match asked.algorithm {
            Algorithm::Auto | Algorithm::Jps if can_jump => Algorithm::Jps,
            Algorithm::Auto | Algorithm::Jps => Algorithm::AStar,
            other => other,
        };
        let is_routine = matches!(algorithm, Algorithm::Jps | Algorithm::AStar)
            && options == SearchOptions::default();
        if options.heuristic == Heuristic::Auto {
            options.heuristic =
                if has_diagonals { Heuristic::Octile } else { Heuristic::Manhattan };
        }
        Self { costmap, grid: WeightedGrid::new(costmap), algorithm, options, is_routine }
    }

    pub(crate) fn is_optimal(&self) -> bool {
        let SearchOptions { neighbours, heuristic, step_costs, .. } = self.options;
        let overestimates = neighbours == Neighbours::Eight
            && (heuristic == Heuristic::Manhattan
                || heuristic == Heuristic::Euclidean && step_costs == StepCosts::TenFourteen);
        // Above this threshold there may be steps of half a cell.
        let even = neighbours == Neighbours::Four
            && self.costmap.inflation().weights.is_uniform()
            && self.costmap.lattice().threshold == 1;
        self.options.is_optimal(self.algorithm, !overestimates, even)
    }

    /// What users see as the cost of a straight step across open floor.
    pub(crate) fn unit(&self) -> f64 {
        if self.options.step_costs == StepCosts::Exact { 1.0 } else { 10.0 }
    }

    fn distance(&self, heuristic: Heuristic, a: Node, b: Node) -> u32 {
        let diagonal = if self.options.step_costs == StepCosts::Exact { 99.0 } else { 98.0 };
        heuristic.estimate((a.spot() - b.spot()).into(), STRAIGHT.into(), diagonal) as u32
    }

    pub(crate) fn find(
        &self,
        ends: [Node; 2],
        interrupt: Interrupt<'_>,
        watcher: &mut Watcher<'_>,
    ) -> Result<Option<Found>, Stop> {
        let jumps = (self.algorithm == Algorithm::Jps).then(|| Jumps::new(self.costmap, ends[1]));
        let (graph, compass) =
            (Moves { exercise: *self, jumps }, Compass { exercise: *self, goal: ends[1] });
        let mut search = Classic::new(self.options.strategy(self.algorithm), &graph, compass, ends);
        let mut reporter = Reporter { compass, watcher };
        let cost = loop {
            match search.run(&mut reporter, 2048)? {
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
    exercise: Exercise<'a>,
    jumps: Option<Jumps<'a>>,
}

impl Graph for Moves<'_> {
    type Node = Node;
    type Cost = u32;

    fn successors(&self, node: Node, parent: Option<Node>, mut edge: impl FnMut(Node, u32)) {
        let Exercise { grid, options, .. } = &self.exercise;
        let mut step = |next: Node, cost: u32| {
            let (dx, dy) = direction(node, next);
            match (dx * dy != 0, options.neighbours, options.step_costs) {
                (true, Neighbours::Four, _) => {}
                (true, _, StepCosts::TenFourteen) => {
                    let open_floor = self.exercise.distance(Heuristic::Octile, node, next);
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
struct Compass<'a> {
    exercise: Exercise<'a>,
    goal: Node,
}

impl Guide<Node, u32> for Compass<'_> {
    fn estimate(&self, node: Node) -> u32 {
        self.exercise.distance(self.exercise.options.heuristic, node, self.goal)
    }

    fn is_ahead(&self, node: Node, next: Node) -> bool {
        let (way, (dx, dy)) = ((self.goal.spot() - node.spot()).abs(), direction(node, self.goal));
        direction(node, next)
            == match self.exercise.options.neighbours {
                Neighbours::Eight => (dx, dy),
                Neighbours::Four if way.x >= way.y => (dx, 0),
                Neighbours::Four => (0, dy),
            }
    }

    fn touches_obstacle(&self, node: Node) -> bool {
        let lattice = self.exercise.costmap.lattice();
        !node.is_centre() || (0..DIRECTIONS.len()).any(|way| !lattice.has(node.step(way)))
    }
}

struct Reporter<'a, 'b> {
    compass: Compass<'a>,
    watcher: &'a mut Watcher<'b>,
}

impl Reporter<'_, '_> {
    fn report(&mut self, node: Node, closed: bool, parent: Option<Node>, cost: u32) {
        let (Some(watcher), exercise) = (&mut self.watcher, &self.compass.exercise) else { return };
        let place = |node: Node| exercise.costmap.geometry().world(node.spot());
        let shown = |cost: u32| f64::from(cost) * exercise.unit() / f64::from(STRAIGHT);
        let weight = match exercise.algorithm {
            Algorithm::DepthFirst | Algorithm::BreadthFirst | Algorithm::Dijkstra => 0.0,
            Algorithm::WeightedAStar => exercise.options.heuristic_weight,
            _ => 1.0,
        };
        let h = weight * shown(self.compass.estimate(node));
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
