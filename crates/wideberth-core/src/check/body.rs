use crate::map::GridPoint;
use crate::steer::State;
use crate::{Clearance, Undrivable};

/// How a body fares along some states.
pub(super) struct Measure {
    pub(super) clearance: Option<Clearance>,
    /// The index of the first state from which it touches an obstacle, or leaves the map.
    pub(super) collision: Option<usize>,
}

/// The geometry that differs between a disc and a robot that steers.
pub(super) trait Body {
    fn measure(&self, path: &[State]) -> Measure;

    /// Whether it touches nothing here.
    fn fits(&self, state: &State) -> bool;

    /// Whether an escape ends here.
    fn is_out(&self, state: &State) -> bool;

    /// The index of the first state from which a way out of an obstacle is too long, or gets worse.
    fn fault_in_escape(&self, way: &[State]) -> Option<usize>;

    /// The cells of the planner's own way out of a keep-out zone, if it has one.
    fn shortest_way_out(&self, start: &State) -> Option<f64>;

    fn first_undrivable(&self, path: &[State]) -> Option<(usize, Undrivable)>;

    fn crosses_unknown(&self, path: &[State]) -> bool;
}

pub(super) fn points(states: &[State]) -> Vec<GridPoint> {
    states.iter().map(|state| state.at).collect()
}
