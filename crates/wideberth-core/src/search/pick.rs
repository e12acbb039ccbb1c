//! The one place that decides which search runs.

use super::options::{Algorithm, Heuristic, Neighbours, SearchOptions, StepCosts};
use crate::{Costmap, PathShape};

/// The code that does a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Engine {
    /// Jump points on bit rows, where all steps cost the same.
    JumpPoints,
    /// A* in vector registers.
    AStar,
    /// A* over blocks of cells, and over cells only where it must.
    Blocks,
    /// Any search under any of the textbook's options, one step at a time.
    Textbook,
}

/// What the user's options come to on one costmap, with nothing left on `Auto`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SearchChoice {
    pub(crate) engine: Engine,
    pub(crate) algorithm: Algorithm,
    pub(crate) options: SearchOptions,
    /// Whether it is sure to find the cheapest path on the grid.
    pub(crate) is_optimal: bool,
    /// Whether a straight line across open floor may stand in for the search.
    pub(crate) may_skip: bool,
}

/// Only the textbook's engine can be watched.
pub(crate) fn pick(
    costmap: &Costmap,
    asked: Algorithm,
    mut options: SearchOptions,
    shape: PathShape,
    is_watched: bool,
) -> SearchChoice {
    let has_diagonals = options.neighbours == Neighbours::Eight;
    let is_even = costmap.inflation().is_even();
    options.corner_cutting &= has_diagonals && costmap.robot().disc_radius() == 0.0;
    let is_textbook = is_watched || options != SearchOptions::default();
    let may_jump = has_diagonals && is_even && !options.corner_cutting;
    // A path of blocks does not keep to the grid. One at any angle promises to cost no more than the grid's best.
    let suits_the_shape =
        shape == PathShape::Smooth || shape == PathShape::AnyAngle && asked == Algorithm::Fast;
    let may_use_blocks = !is_textbook && suits_the_shape && suits_blocks(costmap);
    let algorithm = match asked {
        // Where all steps cost the same, jumping is faster still.
        Algorithm::Auto | Algorithm::Fast | Algorithm::Jps if may_jump => Algorithm::Jps,
        Algorithm::Auto | Algorithm::Fast if may_use_blocks => Algorithm::Fast,
        Algorithm::Auto | Algorithm::Fast | Algorithm::Jps | Algorithm::HybridAStar => {
            Algorithm::AStar
        }
        other => other,
    };
    let engine = match algorithm {
        _ if is_textbook => Engine::Textbook,
        Algorithm::Fast => Engine::Blocks,
        Algorithm::Jps => Engine::JumpPoints,
        Algorithm::AStar => Engine::AStar,
        _ => Engine::Textbook,
    };
    if options.heuristic == Heuristic::Auto {
        options.heuristic = if has_diagonals { Heuristic::Octile } else { Heuristic::Manhattan };
    }
    let overestimates = has_diagonals
        && (options.heuristic == Heuristic::Manhattan
            || options.heuristic == Heuristic::Euclidean
                && options.step_costs == StepCosts::TenFourteen);
    // Above a threshold of 1 there may be steps of half a cell.
    let steps_are_even = !has_diagonals
        && costmap.inflation().weights.is_uniform()
        && costmap.node_grid().threshold == 1;
    SearchChoice {
        engine,
        algorithm,
        options,
        is_optimal: ![asked, algorithm].contains(&Algorithm::Fast)
            && options.is_optimal(algorithm, !overestimates, steps_are_even),
        may_skip: matches!(asked, Algorithm::Auto | Algorithm::Fast) && engine != Engine::Textbook,
    }
}

impl SearchChoice {
    /// The fastest exact search for a costmap.
    pub(crate) fn exact(costmap: &Costmap) -> Self {
        pick(costmap, Algorithm::Auto, SearchOptions::default(), PathShape::Grid, false)
    }

    /// The fastest search for a path of this shape.
    pub(crate) fn fastest(costmap: &Costmap, shape: PathShape) -> Self {
        pick(costmap, Algorithm::Fast, SearchOptions::default(), shape, false)
    }

    /// What users see as the cost of a straight step across open floor.
    pub(crate) fn unit(&self) -> f64 {
        if self.options.step_costs == StepCosts::Exact { 1.0 } else { 10.0 }
    }
}

/// One cell stands for a block only if weights change little across it.
fn suits_blocks(costmap: &Costmap) -> bool {
    const COARSEST_CELLS: f64 = 0.12;
    const HIGHEST_COST_WEIGHT: f64 = 10.0;
    costmap.geometry().resolution() <= COARSEST_CELLS
        && costmap.options().cost_weight <= HIGHEST_COST_WEIGHT
}
