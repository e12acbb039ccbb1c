//! Whether a path that a robot is following is still safe. The rule for how a path may begin,
//! too near an obstacle or inside a keep-out zone, stands here alone.

use nalgebra::Point2;

use crate::costmap::{Costmap, CostmapOptions, Objective};
use crate::map::{Occupancy, Pose};
use crate::plan::escape;
use crate::plan::steered::way_out;
use crate::search::{Interrupt, Searcher};
use crate::smoothing::length;
use crate::steer::{State, StateSpace};

/// Metres by which rounding may make a way out seem longer, or its clearance fall.
const ROUNDING: f64 = 1e-7;

impl Costmap {
    /// The index of the first point from which a path is not safe; `None` if all of it is.
    ///
    /// A path may begin as the planner's own do: with a way out from an obstacle, at most two
    /// radii long, on which the clearance never falls. With `leave_keep_out` it may also begin
    /// in a keep-out zone, and must then leave it by about the shortest way, clear of all else. No
    /// step may run against a one-way zone.
    pub fn first_unsafe(&self, path: &[Point2<f64>], leave_keep_out: bool) -> Option<usize> {
        let Some(first_safe) = path.iter().position(|&point| self.is_safe([point])) else {
            return Some(0);
        };
        let way_out = &path[..=first_safe];
        let starts_in_zone =
            || self.clearance([path[0]]).is_some_and(|near| near.kind == Some(Occupancy::KeepOut));
        let fault = match self.fault_in_escape(way_out) {
            Some(_) if leave_keep_out && starts_in_zone() => {
                let poses: Vec<Pose> =
                    way_out.iter().map(|at| Pose::new(at.x, at.y, 0.0)).collect();
                self.fault_in_leaving_zone(&poses)
            }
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

    /// Judges a way from inside a keep-out zone to the first pose that is out of it.
    pub(super) fn fault_in_leaving_zone(&self, way: &[Pose]) -> Option<usize> {
        /// The cells by which two searches for one way out may differ.
        const SLACK: f64 = 4.0;
        let geometry = self.geometry();
        let inside = self.length_inside(way);
        // The cut edges count as obstacles, so they must be out of reach of any shorter way.
        let body = 2.0 * self.options().enclosing_radius() / geometry.resolution();
        let margin = (inside + body + SLACK) as usize;
        let around = geometry.cells_around(way.iter().map(|pose| pose.position));
        let options = CostmapOptions { objective: Objective::Shortest, ..*self.options() };
        let part = self.grid().crop(&around.grown(margin, &geometry.bounds()));
        let Ok(part) = part.and_then(|grid| self.remade(grid, &options)) else { return Some(0) };
        let detour = escape::keep_out_detour(self) + SLACK;
        if inside > detour
            && part.shortest_way_out(&way[0]).is_none_or(|least| inside > least + detour)
        {
            return Some(0);
        }
        let open = Self::new(part.grid().without_keep_out(), &options);
        open.map_or(Some(0), |open| open.first_unsafe_pose(way, false))
    }

    /// The cells of a way out that the robot drives before it is out. The last step may go on far past that.
    fn length_inside(&self, way: &[Pose]) -> f64 {
        let path = self.on_grid(way.iter().map(|pose| pose.position));
        let [.., before, last] = way else { return 0.0 };
        let cells = (last.position - before.position).norm() / self.geometry().resolution();
        let is_out = |back: &u32| {
            let position = last.position.lerp(&before.position, f64::from(*back) / cells);
            self.is_swept_safe(&[Pose { position, ..*last }])
        };
        length(&path) - (1..cells as u32).take_while(is_out).count() as f64
    }

    /// The cells of the planner's own way out of a keep-out zone, if it has one.
    fn shortest_way_out(&self, start: &Pose) -> Option<f64> {
        let state = State::of(start, self.geometry());
        let never = Interrupt::default();
        if self.options().steers() {
            let way = way_out::way_out(&StateSpace::new(self), state, None, never).ok()??;
            return Some(way_out::length(&way));
        }
        let way = escape::from_keep_out(self, &mut Searcher::default(), state.at, None, never);
        Some(length(&way.ok()??))
    }
}
