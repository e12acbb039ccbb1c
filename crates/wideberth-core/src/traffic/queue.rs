//! A live robot whose goal is taken waits near it, where it is in nobody's way.

use std::ops::ControlFlow;

use super::agent::Stage;
use super::reservations::{ALWAYS, Reservation};
use super::solver::Solver;
use super::spots::{flood, node_at, position, room_at};
use crate::Pose;
use crate::costmap::bans::Flow;
use crate::robot::polygon::{Corner, project};

/// A place to wait lies within these metres of the goal.
const FARTHEST: f64 = 15.0;
/// The metres that it leaves to spare beside the ways of others.
const SPARE: f64 = 0.2;
const MOST_TRIES: usize = 3;
/// A robot takes a goal from one that would be there so many seconds later.
const CLEARLY_SOONER: f64 = 8.0;

/// Whether a robot's goal is taken by one that will not leave it in this round.
pub(super) fn is_taken(solver: &Solver<'_>, robot: usize) -> bool {
    solver.on_the_goal(robot).into_iter().any(|other| {
        solver.planned_agents.get(other).is_some_and(|planned| match planned.stage {
            Stage::Idle => !planned.makes_way,
            Stage::Kept | Stage::Routed(_) => true,
            _ => false,
        })
    })
}

/// Sends a robot to wait near its goal.
pub(super) fn queue(solver: &mut Solver<'_>, robot: usize) -> bool {
    let is_sent = places_to_wait(solver, robot).into_iter().any(|at| {
        let way = solver.way_to(robot, Pose::new(at.x, at.y, 0.0));
        way.map(|way| solver.reservations.replace(robot, way.track)).is_some()
    });
    if is_sent {
        solver.planned_agents[robot].stage = Stage::Queueing;
    }
    is_sent
}

/// Lets a robot have its goal first, if the one that is bound for it is still far off.
pub(super) fn overtake(solver: &mut Solver<'_>, robot: usize) {
    let [other] = solver.on_the_goal(robot)[..] else { return };
    if !solver.can_yield(other) || solver.track(other).released == solver.track(other).pieces.len()
    {
        return;
    }
    let latest = solver.track(other).arrival() - CLEARLY_SOONER;
    let agent = &solver.planned_agents[robot].agent;
    let at_least =
        (agent.request.goal.position - agent.request.start.position).norm() / agent.speed;
    if at_least < latest && solver.seconds_alone(robot) < latest {
        queue(solver, other);
    }
}

/// The nearest to the goal first. The robot that is there will most likely leave the way that this one comes.
fn places_to_wait(solver: &mut Solver<'_>, robot: usize) -> Vec<Corner> {
    let Some(own) = solver.alone(robot).map(|way| way.track.clone()) else { return Vec::new() };
    let costmap = &solver.planned_agents[robot].agent.costmap;
    let (body, half_width) = (&own.body, costmap.robot().width() / 2.0);
    let beside_a_way = body.reach() + half_width + body.margin + SPARE;
    let stations = costmap.zones().stations().iter();
    let lines: Vec<_> = stations
        .map(|it| (it.pose.position.coords, it.entry().unwrap_or(it.pose).position.coords))
        .collect();
    let last_joints = own
        .joints
        .iter()
        .rev()
        .take_while(|joint| joint.metres > own.end().metres - 2.0 * FARTHEST);
    let way_in: Vec<Corner> = last_joints.map(|joint| joint.at).collect();
    let mut places: Vec<Corner> = Vec::new();
    flood(costmap, node_at(costmap, own.end().at), Flow::Backward, |node, metres| {
        let at = position(costmap, node);
        let is_good = room_at(costmap, node) >= body.radius + body.margin / 2.0
            && !costmap.zone_map().is_in_a_lane(node.grid_point())
            && places.iter().all(|other| (other - at).norm() > 2.0 * body.reach())
            && lines
                .iter()
                .all(|&(a, b)| (project(at, a, b) - at).norm() > 2.0 * body.reach() + SPARE)
            && (at - own.end().at).norm() > 2.0 * body.reach() + SPARE
            && way_in.iter().all(|joint| (joint - at).norm() > beside_a_way)
            && solver
                .reservations
                .is_free(Reservation::of_point(robot, at, body.reach() + SPARE, None), ALWAYS);
        places.extend(is_good.then_some(at));
        if places.len() == MOST_TRIES {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(metres < FARTHEST)
        }
    });
    places
}
