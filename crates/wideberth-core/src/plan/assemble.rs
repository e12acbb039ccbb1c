//! The one way out of the planner: joins the legs to a path, and checks that.

use std::f64::consts::{FRAC_PI_2, PI};
use std::time::Duration;

use super::motion_model::SearchReport;
use super::route::{Leg, Route, room_along};
use super::{Cause, Failure, GoalHeading, Plan, PlanOptions, Request, Status};
use crate::check::{Rule, check_states, crosses_unknown, passage_through};
use crate::map::{GridPoint, wrapped};
use crate::search::SearchChoice;
use crate::smoothing::{Pricer, length};
use crate::steer::State;
use crate::tolerance::{NOTICEABLE, SAME_PLACE};
use crate::{Algorithm, Costmap, Path, PathShape};

pub(super) fn assemble(
    costmap: &Costmap,
    request: &Request,
    search: &SearchReport,
    escape: Option<Leg>,
    legs: Vec<Leg>,
) -> Result<Plan, Failure> {
    let geometry = costmap.geometry();
    let (path, waypoints) = path_of(costmap, request, escape.as_ref(), &legs);
    let (states, escape_states) = match legs[0].steering {
        Some(_) => (State::all(&path.poses, geometry), path.escape_poses),
        // A disc's poses only subdivide its polyline, which is quicker to check.
        None => polyline_of(escape.as_ref(), &legs),
    };
    let verdict = check_states(costmap, &states, escape_states, request.options.leave_keep_out);
    let min_clearance = match &verdict.violations[..] {
        [] => verdict.clearance.map(|nearest| nearest.distance),
        [only] if search.cuts_corners && only.rule == Rule::Obstacle => Some(0.0),
        _ => return Err(Failure::new(Status::NoPath, Cause::Unverified, None)),
    };
    let passage = passage_through(costmap, &states, costmap.robot().speed);
    let line: Vec<GridPoint> = states.iter().map(|state| state.at).collect();
    Ok(Plan {
        path,
        waypoints,
        length: length(&line) * geometry.resolution(),
        duration: passage.duration,
        zones: passage.zones,
        cost: legs.iter().map(|leg| leg.price).sum::<f64>() * geometry.resolution(),
        grid_cost: legs.iter().map(|leg| leg.grid_cost).sum::<f64>() * search.step_cost,
        algorithm: search.algorithm,
        optimal: search.is_optimal,
        guaranteed: !search.cuts_corners,
        min_clearance,
        tightest: verdict.clearance.map(|nearest| nearest.at),
        goal_moved: legs[legs.len() - 1].moved * geometry.resolution(),
        crosses_unknown: crosses_unknown(costmap, &states),
        expanded: 0,
        planning_time: Duration::ZERO,
        search_time: Duration::ZERO,
        route: route_of(costmap, request.options, legs),
    })
}

impl Plan {
    /// The plan that follows a given path, if that passes the check. A replan keeps nothing of it.
    pub fn along(costmap: &Costmap, path: Path) -> Result<Self, Failure> {
        let states = State::all(&path.poses, costmap.geometry());
        let verdict = check_states(costmap, &states, path.escape_poses, false);
        if let Some(violation) = verdict.violations.first() {
            return Err(Failure::new(Status::NoPath, Cause::Unverified, Some(violation.at)));
        }
        let passage = passage_through(costmap, &states, costmap.robot().speed);
        Ok(Self {
            waypoints: Vec::new(),
            length: path.length(),
            duration: passage.duration,
            zones: passage.zones,
            cost: path.length(),
            grid_cost: 0.0,
            algorithm: Algorithm::Auto,
            optimal: false,
            guaranteed: true,
            min_clearance: verdict.clearance.map(|nearest| nearest.distance),
            tightest: verdict.clearance.map(|nearest| nearest.at),
            goal_moved: 0.0,
            crosses_unknown: crosses_unknown(costmap, &states),
            expanded: 0,
            planning_time: Duration::ZERO,
            search_time: Duration::ZERO,
            route: route_of(costmap, PlanOptions::default(), Vec::new()),
            path,
        })
    }
}

fn route_of(costmap: &Costmap, options: PlanOptions, legs: Vec<Leg>) -> Route {
    Route {
        costmap: costmap.inflation().id,
        geometry: *costmap.geometry(),
        robot: costmap.robot().clone(),
        options,
        room: room_along(&legs, costmap),
        legs,
    }
}

/// The path, and the index of each waypoint.
fn path_of(
    costmap: &Costmap,
    request: &Request,
    escape: Option<&Leg>,
    legs: &[Leg],
) -> (Path, Vec<usize>) {
    let path_along = |leg: &Leg| leg.path(costmap.geometry(), &request.options, request.start.yaw);
    let mut path = escape.map(path_along).unwrap_or_default();
    path.escape_poses = path.poses.len().saturating_sub(1);
    let mut waypoints = Vec::new();
    for leg in legs {
        path.join(path_along(leg));
        waypoints.extend(leg.ends_at_a_stop.then(|| path.poses.len() - 1));
    }
    waypoints.pop();

    // The ends are those that were asked for, without the rounding of their way through the grid.
    let (last, final_leg) = (path.poses.len() - 1, &legs[legs.len() - 1]);
    path.poses[0].position = request.start.position;
    if final_leg.steering.is_some() && !request.has_any_yaw(0) {
        path.poses[0].yaw = request.start.yaw;
    }
    if final_leg.moved == 0.0 {
        path.poses[last].position = request.goal.position;
    }
    if !request.has_any_yaw(request.via.len() + 1) {
        path.poses[last].yaw = final_yaw(request, final_leg, path.poses[last].yaw);
    }
    (path, waypoints)
}

/// The yaw at the goal, for a last leg that arrives facing `yaw`.
fn final_yaw(request: &Request, leg: &Leg, yaw: f64) -> f64 {
    /// In radians. A robot that steers and is farther off than this has used its `yaw_tolerance`.
    const ROUNDING: f64 = 1e-6;
    let is_turned = wrapped(yaw - request.goal.yaw).abs() > FRAC_PI_2;
    let asked = match request.options.goal_heading {
        GoalHeading::Either if is_turned => wrapped(request.goal.yaw + PI),
        _ => request.goal.yaw,
    };
    if leg.steering.is_some() && wrapped(yaw - asked).abs() > ROUNDING { yaw } else { asked }
}

/// The vertices of all legs, and how many of them belong to the escape.
fn polyline_of(escape: Option<&Leg>, legs: &[Leg]) -> (Vec<State>, usize) {
    let mut states = Vec::new();
    for leg in escape.into_iter().chain(legs) {
        // Each leg begins where the last one ended.
        states.pop();
        states.extend(leg.vertices.iter().copied().map(State::of_point));
    }
    (states, escape.map_or(0, |way| way.vertices.len() - 1))
}

/// A disc's plan without waypoints, which follows `vertices` instead between its escape and its
/// goal. Its approaches stay.
pub(crate) fn rerouted(
    plan: &Plan,
    costmap: &Costmap,
    request: &Request,
    mut vertices: Vec<GridPoint>,
) -> Option<Plan> {
    let mut legs = plan.route.legs.clone();
    let free = legs.iter().position(|leg| leg.approach.is_none())?;
    let old = &legs[free];
    if legs.len() > 1 {
        for line in legs.iter().filter(|leg| leg.approach.is_some()) {
            let station = if line.ends_at_a_stop { line.end().at } else { line.vertices[0] };
            let reach = length(&line.vertices) + NOTICEABLE;
            vertices.retain(|at| (at - station).norm() > reach);
        }
        vertices = [&[old.vertices[0]], &vertices[..], &[old.end().at]].concat();
        vertices.dedup_by(|a, b| (*a - *b).norm() < SAME_PLACE);
    }
    let way_out = costmap.on_grid(plan.path.positions().take(plan.path.escape_poses + 1));
    let escape = (way_out.len() > 1).then(|| Leg::of_polyline(old.asked, way_out, 0.0));
    let price = Pricer::new(costmap).price_of(&vertices);
    legs[free] = Leg { vertices, price, excess: 0.0, grid_cost: price, ..old.clone() };
    let mut request = request.clone();
    request.options.shape = PathShape::Smooth;
    let search = SearchReport::new(SearchChoice::exact(costmap).algorithm);
    let new = assemble(costmap, &request, &search, escape, legs).ok()?;
    Some(Plan {
        expanded: plan.expanded,
        planning_time: plan.planning_time,
        search_time: plan.search_time,
        ..new
    })
}
