//! The one way out of the planner: verifies the legs and turns them into poses.

use std::time::Duration;

use super::result::{Leg, Route};
use super::unknown::crosses_unknown;
use super::{Cause, Failure, Plan, Request, Status};
use crate::map::GridPoint;
use crate::search::SearchChoice;
use crate::smoothing::{Pricer, Spacing, append_poses, length};
use crate::{Costmap, PathShape, Pose};

pub(crate) fn assemble(
    costmap: &Costmap,
    request: &Request,
    choice: &SearchChoice,
    escape: &[GridPoint],
    legs: Vec<Leg>,
) -> Result<Plan, Failure> {
    let geometry = costmap.geometry();
    let options = &request.options;
    // Each leg begins where the last one ended, and that joint is not repeated.
    let mut outline = legs[0].outline.clone();
    legs[1..].iter().for_each(|leg| outline.extend(&leg.outline[1..]));
    let whole = [escape, &outline].concat();
    let is_lawful = costmap.zone_map().first_breach(&whole).is_none();
    let min_clearance = match costmap.verify(&outline) {
        Ok(least) if is_lawful => least,
        Err(_) if is_lawful && choice.options.corner_cutting => Some(0.0),
        _ => return Err(Failure::new(Status::NoPath, Cause::Unverified, None)),
    };

    let spacing = match options.shape {
        PathShape::Grid => Spacing::Centres,
        PathShape::AnyAngle if !options.dense => Spacing::Vertices,
        _ => Spacing::Even,
    };
    let cells = length(escape) + length(&outline);
    let mut poses = Vec::with_capacity(
        outline.len() + if spacing == Spacing::Vertices { 2 } else { cells as usize },
    );
    append_poses(geometry, escape, spacing, &mut poses);
    let escape_poses = poses.len();
    append_poses(geometry, &outline, spacing, &mut poses);

    let moved = legs[legs.len() - 1].moved;
    let arrival = poses.last().map_or(request.start.yaw, |pose| pose.yaw);
    if let Some(first) = poses.first_mut() {
        first.position = request.start.position;
    }
    poses.push(Pose {
        position: if moved > 0.0 {
            geometry.world(outline[outline.len() - 1])
        } else {
            request.goal.position
        },
        yaw: if request.has_any_yaw(legs.len()) { arrival } else { request.goal.yaw },
    });
    if escape_poses > 0
        && costmap.first_unsafe_pose(&poses[..=escape_poses], options.leave_keep_out).is_some()
    {
        return Err(Failure::new(Status::NoPath, Cause::Unverified, None));
    }
    let (duration, zones) = costmap.time_and_zones(&whole, costmap.options().speed);
    Ok(Plan {
        poses,
        duration,
        zones,
        length: cells * geometry.resolution(),
        cost: legs.iter().map(|leg| leg.price).sum::<f64>() * geometry.resolution(),
        grid_cost: legs.iter().map(|leg| leg.grid_cost).sum::<f64>() * choice.unit(),
        algorithm: choice.algorithm,
        optimal: choice.is_optimal,
        guaranteed: !choice.options.corner_cutting,
        min_clearance,
        escape_poses,
        goal_moved: moved * geometry.resolution(),
        crosses_unknown: crosses_unknown(costmap, escape) || crosses_unknown(costmap, &outline),
        cusps: Vec::new(),
        expanded: 0,
        planning_time: Duration::ZERO,
        search_time: Duration::ZERO,
        route: Route {
            costmap: costmap.inflation().id,
            geometry: *geometry,
            options: *options,
            legs,
        },
    })
}

impl Plan {
    /// A disc's plan with one leg, which after its escape follows `outline` instead.
    pub(crate) fn rerouted(
        &self,
        costmap: &Costmap,
        request: &Request,
        outline: Vec<GridPoint>,
    ) -> Option<Self> {
        let escape = costmap.on_grid(self.positions().take(self.escape_poses + 1));
        let price = Pricer::new(costmap).price_of(&outline);
        let leg = Leg { outline, price, grid_cost: price, ..self.route.legs.first()?.clone() };
        let mut request = request.clone();
        request.options.shape = PathShape::Smooth;
        let plan =
            assemble(costmap, &request, &SearchChoice::exact(costmap), &escape, vec![leg]).ok()?;
        Some(Self {
            optimal: false,
            expanded: self.expanded,
            planning_time: self.planning_time,
            search_time: self.search_time,
            ..plan
        })
    }
}
