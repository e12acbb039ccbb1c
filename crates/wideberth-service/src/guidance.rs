//! Shapes what a controller is sent, so that Nav2's stock ones keep to the path.
//!
//! MPPI's own test of obstacles is good only to a cell, so it must not be left to find its own way.

use std::f64::consts::{PI, TAU};

use nalgebra::Vector2;
use wideberth_core::{Costmap, Point2, Pose, wrapped};

/// MPPI holds to a path only while its trajectories reach the 20th pose, and is drawn on by the
/// fifth after that. So the first metres of a path have poses this close, and only those.
const DENSE: f64 = 0.3;
const SPACING: f64 = 0.01;
/// MPPI pulls straight at an end that is 1.4 m off. An end within these metres must lie so that the
/// path stays near that line, within the second figure.
const PULL: f64 = 1.45;
const SAG: f64 = 0.2;
/// That line leaves these metres to spare, or half of what the path does.
const BERTH: f64 = 0.025;
/// Until an end is a metre off, MPPI still keeps away from obstacles. So one past these metres need only lie
/// ahead, within these radians of the robot's way.
const WARY: f64 = 1.15;
const AHEAD: f64 = 0.7;
/// A goal checker would take an end that is much nearer than these metres for reached.
const NEAREST_END: f64 = 0.5;
/// Nav2's goal checker takes an end within these metres for reached.
pub(crate) const SHORT: f64 = 0.25;
/// The direction of arrival is that of so many last poses.
const ARRIVAL_POSES: usize = 10;
/// A robot's way leads towards the pose that is these metres off.
const LOOK_AHEAD: f64 = 0.28;
/// A controller's heading is good to these radians.
const SLACK: f64 = 0.25;
/// A shape within these metres of the place of a planned turn is at that place.
const IN_PLACE: f64 = 0.02;
/// More metres to spare than these are no better for setting off.
const ROOMY: f64 = 0.12;

fn room(costmap: &Costmap, line: &[Point2<f64>]) -> f64 {
    costmap.clearance(line.iter().copied()).map_or(f64::INFINITY, |nearest| nearest.distance)
}

pub(crate) fn facing(at: Point2<f64>, yaw: f64) -> Pose {
    Pose::new(at.x, at.y, yaw)
}

fn ahead(of: Pose, yaw: f64, metres: f64) -> Point2<f64> {
    Point2::new(of.position.x + metres * yaw.cos(), of.position.y + metres * yaw.sin())
}

/// How many of these poses the controller can be sent without being pulled off them.
pub(crate) fn in_sight(costmap: &Costmap, robot: Pose, poses: &[Pose]) -> usize {
    let half_width = costmap.robot().width() / 2.0;
    let spare = |line: &[Point2<f64>]| room(costmap, line) - half_width;
    let positions = [robot].iter().chain(poses).map(|pose| pose.position).collect::<Vec<_>>();
    let way = way_along(robot, poses);
    let needed = BERTH.min(spare(&positions) / 2.0);
    let offset = |pose: &Pose| pose.position - robot.position;
    let is_good = |&last: &usize| {
        let (chord, before) = (offset(&poses[last]), &poses[..last]);
        let is_near = |pose: &Pose| {
            let share = offset(pose).dot(&chord) / chord.norm_squared();
            (offset(pose) - chord * share.clamp(0.0, 1.0)).norm() <= SAG
        };
        chord.norm() > PULL
            || chord.norm() > WARY && way.is_some_and(|way| way.angle(&chord) < AHEAD)
            || before.iter().all(|pose| offset(pose).norm() < NEAREST_END)
            || before.iter().all(is_near)
                && spare(&[robot.position, poses[last].position]) >= needed
    };
    (0..poses.len()).rfind(is_good).map_or(0, |last| last + 1)
}

/// How many of these poses lead just out of a goal checker's tolerance. That near its end, MPPI
/// drops its hold to the path, which is what stalls it at a kink.
pub(crate) fn next_step(robot: Pose, poses: &[Pose]) -> usize {
    let is_out = |pose: &Pose| (pose.position - robot.position).norm() > 0.8 * NEAREST_END;
    poses.iter().position(is_out).map_or(poses.len(), |last| last + 1)
}

/// The same path with more poses at its start. It begins at a robot that has stopped short of it.
pub(crate) fn dense(robot: Pose, poses: &[Pose]) -> Vec<Pose> {
    let is_short = matches!(poses, [first, next, ..]
        if (first.position - robot.position).dot(&(next.position - first.position).normalize()) > DENSE / 4.0);
    let poses = [&[robot][..usize::from(is_short)], poses].concat();
    let (mut dense, mut metres) = (Vec::new(), 0.0);
    for step in poses.windows(2) {
        let length = (step[1].position - step[0].position).norm();
        let count = if metres < DENSE { (length / SPACING).round().max(1.0) } else { 1.0 };
        metres += length;
        dense.extend((0..count as u32).map(|part| {
            let share = f64::from(part) / count;
            let yaw = wrapped(step[0].yaw + share * wrapped(step[1].yaw - step[0].yaw));
            facing(step[0].position.lerp(&step[1].position, share), yaw)
        }));
    }
    dense.extend(poses.last());
    dense
}

/// Lets a round robot end facing the way that it came. For another yaw, MPPI swerves or stalls.
pub(crate) fn as_it_arrives(robot: Pose, poses: &mut [Pose]) {
    if poses.last_chunk::<2>().is_some_and(|step| is_backwards(step)) {
        return;
    }
    let [before @ .., end] = poses else { return };
    let earlier = before.get(before.len().saturating_sub(ARRIVAL_POSES)).unwrap_or(&robot);
    let way = end.position - earlier.position;
    let is_there = (end.position - robot.position).norm() < SHORT;
    end.yaw = if is_there { robot.yaw } else { way.y.atan2(way.x) };
}

/// Whether a robot backs up on a step, as even a round one does on an approach.
fn is_backwards(step: &[Pose]) -> bool {
    let way = step[1].position - step[0].position;
    step.iter()
        .all(|pose| way.dot(&Vector2::new(pose.yaw.cos(), pose.yaw.sin())) < -0.5 * way.norm())
}

/// From a robot to the first of these poses that is not right beside it.
fn way_along(robot: Pose, poses: &[Pose]) -> Option<Vector2<f64>> {
    poses.iter().map(|pose| pose.position - robot.position).find(|way| way.norm() > LOOK_AHEAD)
}

/// Whether a robot's way `ahead` goes on from the part that is `released`, and does not turn back there.
pub(crate) fn leads_on(robot: Pose, released: &[Pose], ahead: &[Pose]) -> bool {
    way_along(robot, ahead).is_some_and(|way| match released {
        [_, .., end] => way.dot(&(end.position - robot.position)) > 0.0,
        _ => true,
    })
}

/// The yaw that a controller is sent for a turn to this `heading`. MPPI turns at full speed only
/// towards a distant one, but takes either way round to one that is nearly opposite.
pub(crate) fn aim(costmap: &Costmap, robot: Pose, heading: f64) -> f64 {
    const PAST: f64 = 1.1;
    const FARTHEST: f64 = 2.5;
    let turn = wrapped(heading - robot.yaw);
    // A shape may have no room past its heading.
    let past =
        if costmap.robot().steers() { 0.0 } else { (FARTHEST - turn.abs()).clamp(0.0, PAST) };
    wrapped(heading + past.copysign(turn))
}

/// The heading to which a robot must turn before it can follow these poses. It need not for less than `askew` radians.
pub(crate) fn first_turn(
    costmap: &Costmap,
    robot: Pose,
    poses: &[Pose],
    askew: f64,
) -> Option<f64> {
    let way = way_along(robot, poses)?;
    if costmap.robot().steers() {
        // A shape makes only a turn that its path begins with, where that is planned, and if it is the shorter way round.
        let count = poses.iter().take_while(|pose| pose.position == poses[0].position).count();
        let planned: f64 =
            poses[..count].windows(2).map(|step| wrapped(step[1].yaw - step[0].yaw)).sum();
        let heading = poses[count - 1].yaw;
        let turn = wrapped(heading - robot.yaw);
        let is_as_planned = (poses[0].position - robot.position).norm() < IN_PLACE
            && turn * planned > 0.0
            && planned.abs() < PI - SLACK
            && turn.abs() <= planned.abs() + 2.0 * SLACK;
        return (is_as_planned && turn.abs() > askew).then_some(heading);
    }
    let mut near = poses
        .windows(2)
        .take_while(|step| (step[0].position - robot.position).norm() <= LOOK_AHEAD);
    if let Some(step) = near.find(|step| is_backwards(step)) {
        return (wrapped(step[0].yaw - robot.yaw).abs() > askew).then_some(step[0].yaw);
    }
    let room_towards = |yaw: f64| {
        let line = [0.1, 0.4].map(|metres| ahead(robot, yaw, metres));
        room(costmap, &line).min(costmap.robot().radius + ROOMY)
    };
    // It leans away from a wall, since its first decimetres are the least exact.
    let worth = |lean: &f64| {
        let [left, right] =
            [SLACK, -SLACK].map(|off| room_towards(way.y.atan2(way.x) + lean + off));
        left.min(right) - 0.03 * lean.abs()
    };
    let lean =
        [0.0, 0.15, -0.15, 0.3, -0.3].into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b)))?;
    let heading = wrapped(way.y.atan2(way.x) + lean);
    let turn = wrapped(heading - robot.yaw);
    let faces_a_wall =
        turn.abs() > askew - 0.4 && room_towards(robot.yaw) < room_towards(heading) - 0.03;
    (turn.abs() > askew || faces_a_wall).then_some(heading)
}

/// Where a robot whose controller is stuck should go first: the roomiest place half a metre away.
/// Near its path's end MPPI cuts corners, and can wedge the robot beside one.
pub(crate) fn retreat(costmap: &Costmap, stuck: Pose) -> Option<Pose> {
    const METRES: f64 = 0.5;
    const DIRECTIONS: u32 = 16;
    let room = |line: &[Point2<f64>]| room(costmap, line);
    let steers = costmap.robot().steers();
    let turns = (0..DIRECTIONS).map(|index| TAU * f64::from(index) / f64::from(DIRECTIONS));
    let place = |turn: f64| {
        let yaw = if steers { stuck.yaw } else { wrapped(stuck.yaw + turn) };
        facing(ahead(stuck, stuck.yaw + turn, METRES), yaw)
    };
    // A robot that steers can only go straight, and it was stuck going forwards.
    let places =
        turns.filter(|turn| !steers || costmap.robot().reverse && turn.cos() < -0.99).map(place);
    let open = places.filter(|to| {
        room(&[stuck.position, to.position])
            >= room(&[stuck.position]).min(costmap.robot().disc_radius()) - 1e-9
    });
    open.max_by(|a, b| room(&[a.position]).total_cmp(&room(&[b.position])))
}

#[cfg(test)]
mod tests {
    use wideberth_core::{CostmapOptions, Geometry, OccupancyGrid};

    use super::*;

    #[test]
    fn a_round_robot_keeps_its_yaw_where_it_backs_up() {
        let grid = OccupancyGrid::free(Geometry::new(100, 100, 0.05, Pose::default()).unwrap());
        let costmap = Costmap::new(grid, &CostmapOptions::default()).unwrap();
        let backing = (0..20).map(|step| Pose::new(3.0 - 0.05 * f64::from(step), 2.0, 0.0));
        let mut poses: Vec<Pose> = backing.collect();
        assert_eq!(first_turn(&costmap, poses[0], &poses, 0.7), None);
        assert_eq!(first_turn(&costmap, Pose::new(3.0, 2.0, 3.0), &poses, 0.7), Some(0.0));
        as_it_arrives(poses[0], &mut poses);
        assert_eq!(poses[19].yaw, 0.0);
    }
}
