//! One robot along one path, and what a change of the map means for it.

use super::change::Change;
use crate::check::{check, check_states, crosses_unknown, passage_through};
use crate::costmap::node_grid::Node;
use crate::map::GridPoint;
use crate::search::graph::{STRAIGHT, octile};
use crate::steer::State;
use crate::{CellRect, Costmap, Plan, Pose};

/// The share by which two sums of the same prices may differ.
const COST_ROUNDING: f64 = 1e-9;
/// No part of a shape is farther from the way of its core than this many of its swing radii.
const OVERHANG: f64 = 3.0;

/// What to do about a path after the map has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// It is safe, and none is clearly better.
    Keep,
    /// It is safe, but [`Planner::replan`](crate::Planner::replan) may find a clearly better one.
    Replan,
    /// What the robot has still to drive is not safe.
    Withdraw,
}

/// Follows one robot along one plan.
#[derive(Clone, Debug)]
pub struct Tracker {
    plan: Plan,
    /// The index of the pose that the robot has got to. It only grows.
    progress: usize,
}

impl Tracker {
    /// For a robot at the plan's start.
    pub fn new(plan: Plan) -> Self {
        Self { plan, progress: 0 }
    }

    /// Its figures are those of the last [review](Self::review) that found it safe. Its poses never change.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The same, without a copy.
    pub fn into_plan(self) -> Plan {
        self.plan
    }

    /// Notes where the robot is.
    pub fn advance(&mut self, pose: &Pose) {
        self.progress = self.plan.path.progress(&self.plan.route.robot, pose, self.progress);
    }

    /// Judges the path on `costmap`, which `change` led to. It is quick, and never advises to keep
    /// a path that a replan would leave.
    pub fn review(&mut self, costmap: &Costmap, change: &Change) -> Advice {
        let has_moved = change.moved || *costmap.geometry() != self.plan.route.geometry;
        if (has_moved || self.is_near(costmap, change)) && !self.remeasure(costmap) {
            return if self.is_safe_ahead(costmap) { Advice::Replan } else { Advice::Withdraw };
        }
        let windows = eased_windows(costmap, change);
        let as_the_crow_flies = |position: GridPoint| {
            let node = Node::centre(position.x as usize, position.y as usize);
            windows.iter().map(|window| octile(node, nearest_in(window, node))).min()
        };
        match has_moved || self.may_improve(costmap, change, as_the_crow_flies) {
            true => Advice::Replan,
            false => Advice::Keep,
        }
    }

    /// Whether a change is near enough to bear on the path's safety or its figures.
    fn is_near(&self, costmap: &Costmap, change: &Change) -> bool {
        let Plan { path, route, min_clearance, .. } = &self.plan;
        let metres = min_clearance.unwrap_or(f64::INFINITY).max(costmap.options().reach())
            + OVERHANG * costmap.robot().swing_radius();
        let is_near = |line: &[GridPoint]| {
            touches(line, &change.rects, metres / costmap.geometry().resolution() + 2.0)
        };
        is_near(&costmap.on_grid(path.positions().take(path.escape_poses + 1)))
            || route.legs.iter().any(|leg| is_near(&leg.vertices))
    }

    /// Says whether the whole path is safe, and if so brings its figures up to date.
    fn remeasure(&mut self, costmap: &Costmap) -> bool {
        let (plan, geometry) = (&mut self.plan, costmap.geometry());
        let states = State::all(&plan.path.poses, geometry);
        let verdict = check_states(
            costmap,
            &states,
            plan.path.escape_poses,
            plan.route.options.leave_keep_out,
        );
        if !verdict.is_safe() {
            return false;
        }
        let passage = passage_through(costmap, &states, costmap.robot().speed);
        plan.duration = passage.duration;
        plan.zones = passage.zones;
        plan.min_clearance = verdict.clearance.map(|nearest| nearest.distance);
        plan.tightest = verdict.clearance.map(|nearest| nearest.at);
        plan.crosses_unknown = crosses_unknown(costmap, &states);
        if *geometry == plan.route.geometry {
            plan.cost = plan.route.legs.iter().map(|leg| leg.price_on(costmap)).sum::<f64>()
                * geometry.resolution();
        }
        true
    }

    fn is_safe_ahead(&self, costmap: &Costmap) -> bool {
        let Plan { path, route, .. } = &self.plan;
        let ahead = path.cut(self.progress..=path.poses.len() - 1);
        check(costmap, &ahead, route.options.leave_keep_out).is_safe()
    }

    /// Whether `change` may have made room for a path that is better by more than the
    /// `replan_margin`, or has made this one that much dearer.
    ///
    /// A better path must cross where costs fell. `to_eased` bounds the cost from there to a
    /// leg's end from below, and is `None` where there is no way.
    pub(super) fn may_improve(
        &self,
        costmap: &Costmap,
        change: &Change,
        to_eased: impl Fn(GridPoint) -> Option<u32>,
    ) -> bool {
        let route = &self.plan.route;
        // A path that bent round what has gone can be straightened, however little that saves.
        let beside = 1.5 * costmap.options().reach() + OVERHANG * costmap.robot().swing_radius();
        let beside = beside / costmap.geometry().resolution() + 3.0;
        let may_be_beaten = |vertices: &[GridPoint], grid_cost: f64| {
            to_eased(vertices[0]).zip(to_eased(vertices[vertices.len() - 1])).is_some_and(
                |(there, back)| {
                    let bound =
                        (f64::from(there) + f64::from(back)) / f64::from(STRAIGHT) * costmap.unit();
                    bound * (1.0 + route.options.replan_margin) < grid_cost
                },
            )
        };
        self.has_become_dear()
            || !change.eased.is_empty()
                && route.legs.iter().any(|leg| {
                    leg.moved > 0.0
                        || may_be_beaten(&leg.vertices, leg.grid_cost)
                        || touches(&leg.vertices, &change.eased, beside)
                })
    }

    /// Whether its cost has risen past the margin over what the best path cost when it was made.
    fn has_become_dear(&self) -> bool {
        let Plan { route, cost, .. } = &self.plan;
        let resolution = route.geometry.resolution();
        let planned: f64 = route.legs.iter().map(|leg| leg.price * resolution).sum();
        let best: f64 = route.legs.iter().map(|leg| (leg.price - leg.excess) * resolution).sum();
        *cost > planned.max(best * (1.0 + route.options.replan_margin)) * (1.0 + COST_ROUNDING)
    }
}

/// The padded cells in which a step may be new or cheaper.
pub(super) fn eased_windows(costmap: &Costmap, change: &Change) -> Vec<CellRect> {
    let geometry = costmap.geometry();
    let reach = (costmap.options().reach() / geometry.resolution()) as usize + 3;
    change.eased.iter().map(|rect| rect.padded().grown(reach, &geometry.padded_bounds())).collect()
}

fn nearest_in(window: &CellRect, node: Node) -> Node {
    let (x, y) = node.cell();
    Node::centre(
        x.clamp(window.xs.start, window.xs.end - 1),
        y.clamp(window.ys.start, window.ys.end - 1),
    )
}

/// Whether the bounding box of any step of `line` comes within `margin` cells of a rectangle.
fn touches(line: &[GridPoint], rects: &[CellRect], margin: f64) -> bool {
    rects.iter().map(CellRect::padded).any(|rect| {
        let low = GridPoint::new(rect.xs.start as f64, rect.ys.start as f64).add_scalar(-margin);
        let high = GridPoint::new(rect.xs.end as f64, rect.ys.end as f64).add_scalar(margin);
        let meets = |a: &GridPoint, b: &GridPoint| a.sup(b) >= low && a.inf(b) <= high;
        line.first().is_some_and(|first| meets(first, first))
            || line.windows(2).any(|step| meets(&step[0], &step[1]))
    })
}
