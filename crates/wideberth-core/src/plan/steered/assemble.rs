//! The one way out of the planner for a robot with a shape: makes the poses, and verifies them.

use std::time::Duration;

use crate::map::GridPoint;
use crate::plan::result::{Leg, Route, Steered};
use crate::plan::{Cause, Failure, Plan, Request, Status};
use crate::steer::{self, Segment, State, StateSpace, Target, states_along};
use crate::{Algorithm, Pose};

/// An end that is this many cells from where it was asked to be has not moved.
const DRIFT: f64 = 1e-4;

/// The way to one waypoint, or to the goal.
pub(super) struct Run {
    pub(super) first: State,
    pub(super) segments: Vec<Segment>,
    pub(super) last: State,
    pub(super) asked: Target,
    /// Whether it is an earlier plan's, which the robot has not strayed from.
    pub(super) is_near_its_old_path: bool,
}

impl Run {
    /// Cells by which its end was moved.
    pub(super) fn moved(&self) -> f64 {
        Some((self.last.at - self.asked.state.at).norm())
            .filter(|&cells| cells > DRIFT)
            .unwrap_or(0.0)
    }
}

pub(super) fn assemble(
    space: &StateSpace<'_>,
    request: &Request,
    escape: &[Segment],
    runs: Vec<Run>,
) -> Result<Plan, Failure> {
    let costmap = space.costmap;
    let geometry = costmap.geometry();
    let final_run = &runs[runs.len() - 1];
    let mut poses: Vec<Pose> = Vec::new();
    let mut cusps = Vec::new();
    let mut gear = 0;
    for segment in escape.iter().chain(runs.iter().flat_map(|run| &run.segments)) {
        cusps.extend((gear * segment.motion.gear() < 0).then_some(poses.len()));
        gear = if segment.motion.gear() == 0 { gear } else { segment.motion.gear() };
        poses.extend(states_along(&[*segment]).map(|state| state.pose(geometry)));
    }
    poses.push(final_run.last.pose(geometry));
    let last = poses.len() - 1;
    let moved = final_run.moved();
    poses[0] = as_asked(poses[0], &request.start, true, !request.has_any_yaw(0));
    poses[last] = as_asked(poses[last], &request.goal, moved == 0.0, !final_run.asked.any_yaw);

    let escape_poses = states_along(escape).count();
    let sent = State::all(&poses, geometry);
    let nearest = space.sweep.nearest(&sent[escape_poses..]).map(|contact| contact.distance);
    let positions: Vec<GridPoint> = sent.iter().map(|state| state.at).collect();
    let way_out = &poses[..=escape_poses];
    if nearest == Some(0.0)
        || costmap.zone_map().first_breach(&positions).is_some()
        || costmap.options().first_undrivable(&poses).is_some()
        || escape_poses > 0
            && costmap.first_unsafe_pose(way_out, request.options.leave_keep_out).is_some()
    {
        return Err(Failure::new(Status::NoPath, Cause::Unverified, None));
    }
    let (duration, zones) = costmap.swept_time_and_zones(&poses, costmap.options().speed);
    let legs: Vec<Leg> = runs.into_iter().map(|run| leg(space, run)).collect();
    let price: f64 = legs.iter().map(|leg| leg.price).sum();
    Ok(Plan {
        poses,
        duration,
        zones,
        length: crate::smoothing::length(&positions) * geometry.resolution(),
        cost: price * geometry.resolution(),
        grid_cost: price,
        algorithm: Algorithm::HybridAStar,
        optimal: false,
        guaranteed: true,
        min_clearance: nearest.map(|cells| cells * geometry.resolution()),
        escape_poses,
        goal_moved: moved * geometry.resolution(),
        crosses_unknown: space.sweep.crosses_unknown(costmap, &sent),
        cusps,
        expanded: 0,
        planning_time: Duration::ZERO,
        search_time: Duration::ZERO,
        route: Route {
            costmap: costmap.inflation().id,
            geometry: *geometry,
            options: request.options,
            legs,
        },
    })
}

/// An end without the rounding of its way through the grid's frame.
fn as_asked(planned: Pose, asked: &Pose, has_its_place: bool, has_its_yaw: bool) -> Pose {
    Pose {
        position: if has_its_place { asked.position } else { planned.position },
        yaw: if has_its_yaw { asked.yaw } else { planned.yaw },
    }
}

fn leg(space: &StateSpace<'_>, run: Run) -> Leg {
    let price = steer::price_of(space, &run.segments);
    let states = run.segments.iter().map(|segment| &segment.from).chain([&run.last]);
    let asked = run.asked.state.pose(space.costmap.geometry());
    Leg {
        asked: asked.position,
        outline: states.map(|state| space.core_of(state)).collect(),
        moved: run.moved(),
        price,
        excess: 0.0,
        grid_cost: price,
        steered: Some(Box::new(Steered {
            asked,
            any_yaw: run.asked.any_yaw,
            robot: *space.costmap.options(),
            segments: run.segments,
        })),
    }
}
