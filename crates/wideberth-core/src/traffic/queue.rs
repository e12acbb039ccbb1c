//! A live robot whose goal is taken waits near it, where it is in nobody's way.

use std::ops::ControlFlow;

use super::agent::Stage;
use super::reservations::{ALWAYS, Reservation};
use super::solver::Solver;
use super::spots::{flood, node_at, position, room_at};
use super::track::{Joint, Track};
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::robot::polygon::{Corner, project};
use crate::{Costmap, Pose};

/// A place to wait lies within these metres of the goal.
const FARTHEST: f64 = 15.0;
/// The metres that it leaves to spare beside the ways of others.
const SPARE: f64 = 0.2;
/// One on the way to the goal leaves these metres more to the robot that is there.
const ROOM_TO_LEAVE: f64 = 0.6;
/// That robot's way round it is at most these metres longer.
const WAY_ROUND: f64 = 5.0;
const MOST_TRIES: usize = 3;
/// A robot takes a goal from one that would be there so many seconds later.
const CLEARLY_SOONER: f64 = 4.0;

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

/// Sends a robot to wait near its goal: on its way there if it can be passed, and else aside.
pub(super) fn queue(solver: &mut Solver<'_>, robot: usize) -> bool {
    send(solver, robot, |floor| floor.on_the_way().into_iter().collect())
        || step_aside(solver, robot)
}

/// Sends a robot to wait near its goal, but off its way there.
pub(super) fn step_aside(solver: &mut Solver<'_>, robot: usize) -> bool {
    send(solver, robot, |floor| floor.aside())
}

fn send(solver: &mut Solver<'_>, robot: usize, places: impl Fn(&Floor<'_>) -> Vec<Corner>) -> bool {
    let Some(own) = solver.alone(robot).map(|way| way.track.clone()) else { return false };
    let costmap = &solver.planned_agents[robot].agent.costmap;
    let is_sent = places(&Floor { solver, costmap, robot, own }).into_iter().any(|at| {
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

/// Where a robot could wait for its goal.
struct Floor<'a> {
    solver: &'a Solver<'a>,
    costmap: &'a Costmap,
    robot: usize,
    /// Its track to the goal if there were no others.
    own: Track,
}

impl Floor<'_> {
    /// The metres between the centres of two such robots that stand side by side.
    fn apart(&self) -> f64 {
        2.0 * self.own.body.reach()
    }

    /// Whether a place is off the goal, all stations and all tracks.
    fn is_clear(&self, at: Corner, node: Node) -> bool {
        let is_off = |a: Corner, b: Corner| (project(at, a, b) - at).norm() > self.apart() + SPARE;
        let mut stations = self.costmap.zones().stations().iter();
        let standing = Reservation::of_point(self.robot, at, self.own.body.reach() + SPARE, None);
        !self.costmap.zone_map().is_in_a_lane(node.grid_point())
            && is_off(self.own.end().at, self.own.end().at)
            && stations.all(|it| {
                is_off(it.pose.position.coords, it.entry().unwrap_or(it.pose).position.coords)
            })
            && self.solver.reservations.is_free(standing, ALWAYS)
    }

    /// The last clear place before the goal, unless the robot that is there would be shut in.
    fn on_the_way(&self) -> Option<Corner> {
        let way = &self.own.joints[self.solver.planned_agents[self.robot].committed.pieces.len()..];
        let last = self.own.end().metres - self.apart() - SPARE - ROOM_TO_LEAVE;
        let way = &way[..way.partition_point(|joint| joint.metres < last).max(1)];
        let near = way.iter().rev().take_while(|joint| joint.metres > last - FARTHEST);
        let is_clear = |it: &&Joint| {
            node_at(self.costmap, it.at).is_some_and(|node| self.is_clear(it.at, node))
        };
        let place = near.into_iter().find(is_clear)?;
        let behind = way.iter().rfind(|joint| {
            (joint.at - place.at).norm() > self.apart() + SPARE && joint.metres < place.metres
        });
        self.can_be_passed(place.at, behind.map(|joint| joint.at)).then_some(place.at)
    }

    /// Whether a way leads from the goal round a robot at a place, to the point `behind` it or else far enough off.
    fn can_be_passed(&self, place: Corner, behind: Option<Corner>) -> bool {
        let (costmap, goal) = (self.costmap, self.own.end().at);
        let (target, mut is_round) = (behind.and_then(|at| node_at(costmap, at)), false);
        let farthest = (behind.unwrap_or(place) - goal).norm() + WAY_ROUND;
        flood(costmap, node_at(costmap, goal), Flow::Forward, |node, metres| {
            is_round = target.map_or(metres >= farthest, |target| node == target);
            let is_open =
                (position(costmap, node) - place).norm() >= self.apart() && metres < farthest;
            if is_round { ControlFlow::Break(()) } else { ControlFlow::Continue(is_open) }
        });
        is_round
    }

    /// The nearest to the goal first. The robot that is there will most likely leave the way that this one comes.
    fn aside(&self) -> Vec<Corner> {
        let Self { costmap, own, .. } = self;
        let beside_a_way =
            own.body.reach() + costmap.robot().width() / 2.0 + own.body.margin + SPARE;
        let way_in = own.joints.iter().rev();
        let way_in = way_in.take_while(|joint| joint.metres > own.end().metres - 2.0 * FARTHEST);
        let mut places: Vec<Corner> = Vec::new();
        flood(costmap, node_at(costmap, own.end().at), Flow::Backward, |node, metres| {
            let at = position(costmap, node);
            let is_good = room_at(costmap, node) >= own.body.radius + own.body.margin / 2.0
                && places.iter().all(|other| (other - at).norm() > self.apart())
                && way_in.clone().all(|joint| (joint.at - at).norm() > beside_a_way)
                && self.is_clear(at, node);
            places.extend(is_good.then_some(at));
            if places.len() == MOST_TRIES {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(metres < FARTHEST)
            }
        });
        places
    }
}
