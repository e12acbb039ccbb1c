//! Whether a path that a robot is following is still safe. The rule for how a path may begin,
//! too near an obstacle or inside a keep-out zone, stands here alone.

use nalgebra::Point2;

use crate::costmap::{Costmap, CostmapOptions, Objective};
use crate::map::Occupancy;

/// Metres by which rounding may make a way out seem longer, or its clearance fall.
const ROUNDING: f64 = 1e-7;

impl Costmap {
    /// The index of the first point from which a path is not safe; `None` if all of it is.
    ///
    /// A path may begin as the planner's own do: with a way out from an obstacle, at most two
    /// radii long, on which the clearance never falls. With `leave_keep_out` it may also begin
    /// in a keep-out zone, and must then keep clear of all else on its way out. No step may run against
    /// a one-way zone.
    pub fn first_unsafe(&self, path: &[Point2<f64>], leave_keep_out: bool) -> Option<usize> {
        let Some(first_safe) = path.iter().position(|&point| self.is_safe([point])) else {
            return Some(0);
        };
        let way_out = &path[..=first_safe];
        let starts_in_zone =
            || self.clearance([path[0]]).is_some_and(|near| near.kind == Some(Occupancy::KeepOut));
        let fault = match self.fault_in_escape(way_out) {
            Some(_) if leave_keep_out && starts_in_zone() => self
                .without_zones_around(way_out)
                .map_or(Some(0), |open| open.first_unsafe(way_out, false)),
            fault => fault,
        };
        let is_unsafe = |&index: &usize| !self.is_safe([path[index], path[index + 1]]);
        let wrong_way = self.wrong_way(way_out.iter().copied()).map(|wrong| wrong.index);
        let fault = fault.into_iter().chain(wrong_way).min();
        fault.or_else(|| (first_safe..path.len() - 1).find(is_unsafe))
    }

    fn fault_in_escape(&self, escape: &[Point2<f64>]) -> Option<usize> {
        let mut budget = 2.0 * self.options().enclosing_radius() + ROUNDING;
        escape.windows(2).position(|step| {
            let clearance = |points: &[_]| {
                self.clearance(points.to_vec()).map_or(f64::MAX, |near| near.distance)
            };
            let here = clearance(&step[..1]);
            let along = clearance(step);
            budget -= (step[1] - step[0]).norm();
            here == 0.0 || along < here - ROUNDING || budget < 0.0
        })
    }

    /// The part of the map that bears on `path`, with its keep-out zones lifted.
    pub(super) fn without_zones_around(&self, path: &[Point2<f64>]) -> Option<Self> {
        let geometry = self.geometry();
        // The cut edges count as obstacles, so they must be out of the robot's reach.
        let margin = (2.0 * self.options().enclosing_radius() / geometry.resolution()) as usize + 4;
        let around = geometry.cells_around(path.iter().copied()).grown(margin, &geometry.bounds());
        let options = CostmapOptions { objective: Objective::Shortest, ..*self.options() };
        Self::new(self.grid().crop(&around).ok()?.without_keep_out(), &options).ok()
    }
}
