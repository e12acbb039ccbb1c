//! The rules that every path must keep, whatever its robot.

use super::body::{Body, points};
use super::disc::Disc;
use super::swept::Swept;
use super::verdict::{Rule, Verdict, Violation};
use crate::escape::keep_out_detour;
use crate::smoothing::length;
use crate::steer::State;
use crate::{Costmap, CostmapOptions, Objective, Occupancy, Path, Pose};

fn body_of(costmap: &Costmap) -> Box<dyn Body + '_> {
    if costmap.robot().steers() { Box::new(Swept::new(costmap)) } else { Box::new(Disc(costmap)) }
}

/// Decides the guarantee for the costmap's robot along a path. Every plan has passed it.
///
/// The path's escape must be one that the planner could have made: a short way out from an
/// obstacle, on which things never get worse. With `leave_keep_out` it may also begin in a keep-out
/// zone, and must then leave that by about the shortest way, clear of all else.
pub fn check(costmap: &Costmap, path: &Path, leave_keep_out: bool) -> Verdict {
    let states = State::all(&path.poses, costmap.geometry());
    check_states(costmap, &states, path.escape_poses, leave_keep_out)
}

/// The path of a robot that may begin too near an obstacle. Its poses up to the first that is clear
/// count as its escape, which [`check`] then judges.
pub fn with_escape(costmap: &Costmap, poses: &[Pose]) -> Path {
    let states = poses.iter().map(|pose| State::of(pose, costmap.geometry()));
    Path { poses: poses.to_vec(), escape_poses: end_of_escape(&*body_of(costmap), states) }
}

/// [`check`] on the grid, where the first `escape` states are the escape.
pub(crate) fn check_states(
    costmap: &Costmap,
    states: &[State],
    escape: usize,
    leave_keep_out: bool,
) -> Verdict {
    let body = &*body_of(costmap);
    let escape = escape.min(states.len().saturating_sub(1));
    let after_escape = body.measure(&states[escape..]);
    let in_escape = match escape {
        0 => None,
        _ => fault_in_escape(costmap, body, &states[..=escape], leave_keep_out),
    };
    let collision = in_escape.or(after_escape.collision.map(|index| escape + index));

    let violation = |rule, index, at| Violation { rule, index, at: costmap.geometry().world(at) };
    let mut violations = Vec::new();
    violations.extend(collision.map(|index| violation(Rule::Obstacle, index, states[index].at)));
    if costmap.zone_map().is_directed()
        && let Some(breach) = costmap.zone_map().first_breach(&points(states))
    {
        violations.push(violation(Rule::OneWay(breach.zone.name().into()), breach.step, breach.at));
    }
    if let Some((index, fault)) = body.first_undrivable(states) {
        violations.push(violation(Rule::Undrivable(fault), index, states[index].at));
    }
    violations.sort_by_key(|violation| violation.index);
    Verdict { clearance: after_escape.clearance, violations }
}

/// Whether any part of the robot passes over unknown cells.
pub(crate) fn crosses_unknown(costmap: &Costmap, states: &[State]) -> bool {
    !costmap.options().unknown_blocks() && body_of(costmap).crosses_unknown(states)
}

/// The index of the state at which a body is out; 0 if it fits at the first, or at none.
fn end_of_escape(
    body: &dyn Body,
    mut states: impl ExactSizeIterator<Item = State> + Clone,
) -> usize {
    let last = states.len().saturating_sub(1);
    match states.clone().position(|state| body.fits(&state)) {
        None | Some(0) => 0,
        Some(_) => states.position(|state| body.is_out(&state)).unwrap_or(last),
    }
}

/// The obstacle may have gone since the way was planned, so its end is looked for again.
fn fault_in_escape(
    costmap: &Costmap,
    body: &dyn Body,
    way: &[State],
    leave_keep_out: bool,
) -> Option<usize> {
    let out = end_of_escape(body, way.iter().copied());
    let starts_in_a_zone = || {
        body.measure(&way[..1]).clearance.is_some_and(|near| near.kind == Some(Occupancy::KeepOut))
    };
    let mut fault = if out > 0 { body.fault_in_escape(&way[..=out]) } else { None };
    if fault.is_some() && leave_keep_out && starts_in_a_zone() {
        fault = fault_in_leaving_zone(costmap, body, &way[..=out]);
    }
    fault.or_else(|| body.measure(&way[out..]).collision.map(|index| out + index))
}

/// Judges a way from inside a keep-out zone to the first state that is out of it.
fn fault_in_leaving_zone(costmap: &Costmap, body: &dyn Body, way: &[State]) -> Option<usize> {
    /// The cells by which two searches for one way out may differ.
    const SLACK: f64 = 4.0;
    let geometry = costmap.geometry();
    let poses: Vec<Pose> = way.iter().map(|state| state.pose(geometry)).collect();
    let inside = length_inside(body, way);
    // Only a part of the map is searched. Its edges count as obstacles, so they must be out of reach of any shorter way.
    let diameter = 2.0 * costmap.robot().enclosing_radius() / geometry.resolution();
    let around = geometry.cells_around(poses.iter().map(|pose| pose.position));
    let part = costmap
        .grid()
        .crop(&around.grown((inside + diameter + SLACK) as usize, &geometry.bounds()));
    let options = CostmapOptions { objective: Objective::Shortest, ..costmap.options().clone() };
    let Ok(part) = part.and_then(|grid| costmap.remade(grid, &options)) else { return Some(0) };

    let detour = keep_out_detour(costmap) + SLACK;
    let shortest = || body_of(&part).shortest_way_out(&State::of(&poses[0], part.geometry()));
    if inside > detour && shortest().is_none_or(|least| inside > least + detour) {
        return Some(0);
    }
    match Costmap::new(part.grid().without_keep_out(), &options) {
        Ok(open) => check(&open, &with_escape(&open, &poses), false).first_unsafe(),
        Err(_) => Some(0),
    }
}

/// The cells of a way out that the robot drives before it is out. The last step may go on far past that.
fn length_inside(body: &dyn Body, way: &[State]) -> f64 {
    let [.., before, last] = way else { return 0.0 };
    let cells = (last.at - before.at).norm();
    let is_out = |back: &u32| {
        body.fits(&State { at: last.at.lerp(&before.at, f64::from(*back) / cells), ..*last })
    };
    length(&points(way)) - (1..cells as u32).take_while(is_out).count() as f64
}
