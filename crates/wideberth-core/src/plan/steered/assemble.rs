//! The one way out of the planner for a robot with a shape: makes the poses, and verifies them.

use std::time::Duration;

use crate::map::GridPoint;
use crate::plan::result::{Leg, Route, Steered};
use crate::plan::{Cause, Failure, Plan, Request, Status};
use crate::steer::{self, Link, Space, Stance, Target, stances_along};
use crate::{Algorithm, Pose};

/// An end that is this many cells from where it was asked to be has not moved.
const DRIFT: f64 = 1e-4;

/// The way to one waypoint, or to the goal.
pub(super) struct Run {
    pub(super) first: Stance,
    pub(super) links: Vec<Link>,
    pub(super) last: Stance,
    pub(super) asked: Target,
    /// Whether it is an earlier plan's, which the robot has not strayed from.
    pub(super) is_near_its_old_path: bool,
}

impl Run {
    /// Cells by which its end was moved.
    pub(super) fn moved(&self) -> f64 {
        Some((self.last.at - self.asked.stance.at).norm())
            .filter(|&cells| cells > DRIFT)
            .unwrap_or(0.0)
    }
}

pub(super) fn assemble(
    space: &Space<'_>,
    request: &Request,
    escape: &[Link],
    runs: Vec<Run>,
) -> Result<Plan, Failure> {
    let costmap = space.costmap;
    let geometry = costmap.geometry();
    let final_run = &runs[runs.len() - 1];
    let mut poses: Vec<Pose> = Vec::new();
    let mut cusps = Vec::new();
    let mut gear = 0;
    for link in escape.iter().chain(runs.iter().flat_map(|run| &run.links)) {
        cusps.extend((gear * link.motion.gear() < 0).then_some(poses.len()));
        gear = if link.motion.gear() == 0 { gear } else { link.motion.gear() };
        poses.extend(stances_along(&[*link]).map(|stance| stance.pose(geometry)));
    }
    poses.push(final_run.last.pose(geometry));
    let last = poses.len() - 1;
    let moved = final_run.moved();
    poses[0] = as_asked(poses[0], &request.start, true, !request.has_any_yaw(0));
    poses[last] = as_asked(poses[last], &request.goal, moved == 0.0, !final_run.asked.any_yaw);

    let escape_poses = stances_along(escape).count();
    let sent = Stance::all(&poses, geometry);
    let nearest = space.sweep.nearest(&sent[escape_poses..]).map(|contact| contact.distance);
    let positions: Vec<GridPoint> = sent.iter().map(|stance| stance.at).collect();
    let way_out = &poses[..=escape_poses];
    if nearest == Some(0.0)
        || costmap.site().first_breach(&positions).is_some()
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
        length: crate::shape::length(&positions) * geometry.resolution(),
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

fn leg(space: &Space<'_>, run: Run) -> Leg {
    let price = steer::price_of(space, &run.links);
    let stances = run.links.iter().map(|link| &link.from).chain([&run.last]);
    let asked = run.asked.stance.pose(space.costmap.geometry());
    Leg {
        asked: asked.position,
        outline: stances.map(|stance| space.core_of(stance)).collect(),
        moved: run.moved(),
        price,
        excess: 0.0,
        grid_cost: price,
        steered: Some(Box::new(Steered {
            asked,
            any_yaw: run.asked.any_yaw,
            robot: *space.costmap.options(),
            links: run.links,
        })),
    }
}
