//! Sweeps the robot along a lane, and through a turn from one lane to the next.

use nalgebra::{Rotation2, Vector2};
use wideberth_core::{
    Costmap, Drive, Path, Pose, Rule, Undrivable, Verdict, ZoneKind, check, passage, wrapped,
};

use super::graph::Facing;
use super::segments::{Point, SAME, Segment, are_apart, bearing, foot};

/// The radians of one step of a turn, and those that are no turn at all.
const TURN_STEP: f64 = 0.1;
const STRAIGHT: f64 = 0.01;
/// The radians by which a lane may miss the yaw of a standing car, as the chord of its first arc does.
const ALIGNED: f64 = 0.3;

/// How a robot is on one side of a node.
#[derive(Clone, Copy)]
pub(super) struct Side {
    /// The straight line on which it comes or goes.
    pub(super) line: Segment,
    pub(super) yaw: f64,
}

impl Side {
    pub(super) fn new(line: Segment, facing: Facing) -> Self {
        let yaw = match facing {
            Facing::Along(turn) => wrapped(bearing(line) + turn),
            Facing::Fixed(yaw) => yaw,
        };
        Self { line, yaw }
    }

    /// A robot that stands at a place.
    pub(super) fn standing(at: Point, yaw: f64) -> Self {
        Self { line: [at; 2], yaw }
    }

    /// Whether the next side leads straight back.
    pub(super) fn is_undone_by(&self, next: &Self) -> bool {
        wrapped(bearing(self.line) - bearing(next.line)).abs() > std::f64::consts::PI - STRAIGHT
    }
}

pub(super) enum Turn {
    Fits,
    /// A car has not the length of lane that it needs.
    TooSharp,
    Fails(Box<Verdict>),
}

fn pose(at: Point, yaw: f64) -> Pose {
    Pose::new(at.x, at.y, wrapped(yaw))
}

/// The poses along a line. A shape turns at its bends, and is measured at every cell.
fn poses_along(costmap: &Costmap, line: &[Point], facing: Facing) -> Vec<Pose> {
    let mut poses = Vec::new();
    for step in line.windows(2) {
        let yaw = Side::new([step[0], step[1]], facing).yaw;
        let cells = ((step[1] - step[0]).norm() / costmap.geometry().resolution()).min(1e5);
        let count = if costmap.robot().steers() { (cells / 4.0).ceil().max(1.0) } else { 1.0 };
        poses.extend(
            (0..=count as u32)
                .map(|index| pose(step[0].lerp(&step[1], f64::from(index) / count), yaw)),
        );
    }
    if poses.is_empty() { vec![pose(line[0], 0.0)] } else { poses }
}

/// Any robot may back up on a place's approach.
fn is_on_an_approach(costmap: &Costmap, line: &[Point]) -> bool {
    const NEAR: f64 = 0.1;
    costmap.zones().stations().iter().any(|station| {
        station.entry().is_some_and(|entry| {
            line.iter()
                .all(|&at| (foot([entry.position, station.pose.position], at) - at).norm() < NEAR)
        })
    })
}

pub(super) fn sweep(costmap: &Costmap, line: &[Point], facing: Facing) -> Verdict {
    let mut verdict = check(costmap, &Path::new(poses_along(costmap, line, facing)), false);
    verdict.violations.retain(|violation| match violation.rule {
        Rule::Undrivable(Undrivable::Backwards) => !is_on_an_approach(costmap, line),
        // The bends stand for a curve, so a car's is judged by their circles.
        Rule::Undrivable(Undrivable::TooTight) => line.windows(3).any(|three| {
            let turn = wrapped(bearing([three[1], three[2]]) - bearing([three[0], three[1]])).abs();
            (three[2] - three[0]).norm() / 2.0 < 0.95 * costmap.robot().turning_radius * turn
        }),
        _ => true,
    });
    verdict
}

/// Whether the robot may drive forwards along a line.
pub(super) fn is_open(costmap: &Costmap, line: Segment) -> bool {
    let is_roomy = || {
        let nearest = costmap.clearance(line);
        nearest.is_none_or(|it| it.distance > costmap.robot().enclosing_radius() + SAME)
    };
    let is_a_one_way_zone_near = costmap.zones().iter().any(|zone| {
        let bounds = |[low, high]: Segment, at: Point| [low.inf(&at), high.sup(&at)];
        let around =
            || zone.corners().fold([f64::MAX, f64::MIN].map(|it| Point::new(it, it)), bounds);
        let near = 2.0 * costmap.geometry().resolution();
        matches!(zone.kind(), ZoneKind::OneWay(_)) && !are_apart(line, around(), near)
    });
    !is_a_one_way_zone_near && is_roomy()
        || sweep(costmap, &line, Facing::Along(0.0)).violations.is_empty()
}

/// The limit of the slowest zone that the robot is in on a line, and that zone's name.
pub(super) fn speed_limit(
    costmap: &Costmap,
    line: &[Point],
    facing: Facing,
) -> Option<(f64, String)> {
    let slow = costmap.zones().iter().filter_map(|zone| {
        if let ZoneKind::Slow(limit) = zone.kind() { Some((limit, zone.name())) } else { None }
    });
    slow.clone().next()?;
    let passed = passage(costmap, &poses_along(costmap, line, facing), costmap.robot().speed).zones;
    slow.filter(|(_, name)| passed.iter().any(|own| own == name))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(limit, name)| (limit, name.into()))
}

/// Whether the robot can make every turn at a place.
pub(super) fn can_spin(costmap: &Costmap, at: Point) -> bool {
    let robot = costmap.robot();
    let has_room = || {
        costmap
            .clearance([at])
            .is_none_or(|nearest| nearest.distance > robot.enclosing_radius() + SAME)
    };
    !robot.steers() || robot.motion() != Drive::Car && has_room()
}

/// The metres before a corner at which a car begins to turn.
fn cut(costmap: &Costmap, angle: f64) -> f64 {
    costmap.robot().turning_radius * (angle.abs() / 2.0).tan()
}

/// Whether a car has not the length of lane for a turn. One that stands must be all but aligned.
pub(super) fn is_too_sharp(costmap: &Costmap, before: Side, after: Side) -> bool {
    let angle = || wrapped(after.yaw - before.yaw).abs();
    let shortest = || {
        [before, after]
            .map(|it| (it.line[1] - it.line[0]).norm())
            .into_iter()
            .fold(f64::MAX, f64::min)
    };
    costmap.robot().motion() == Drive::Car
        && if shortest() < SAME {
            angle() >= ALIGNED
        } else {
            cut(costmap, angle()) > shortest() + SAME
        }
}

/// A car rounds the corner on its tightest arc. Any other robot turns on the spot, the shorter way.
pub(super) fn turn(costmap: &Costmap, before: Side, after: Side) -> Turn {
    let (robot, at, angle) = (costmap.robot(), after.line[0], wrapped(after.yaw - before.yaw));
    if angle.abs() < STRAIGHT || !robot.steers() {
        return Turn::Fits;
    }
    let count = (angle.abs() / TURN_STEP).ceil();
    let turned = (0..=count as u32).map(|step| angle * f64::from(step) / count);
    let poses = if robot.motion() == Drive::Car {
        let [coming, going] = [before, after].map(|side| side.line[1] - side.line[0]);
        if is_too_sharp(costmap, before, after) {
            return Turn::TooSharp;
        }
        if coming.norm().min(going.norm()) < SAME {
            return Turn::Fits;
        }
        let changes_gear =
            wrapped(bearing(after.line) - bearing(before.line) - angle).abs() > STRAIGHT;
        if changes_gear {
            return Turn::TooSharp;
        }
        let way = coming.normalize();
        let begins = at - way * cut(costmap, angle);
        let centre = begins + Vector2::new(-way.y, way.x) * robot.turning_radius.copysign(angle);
        turned
            .map(|turned| {
                pose(centre + Rotation2::new(turned) * (begins - centre), before.yaw + turned)
            })
            .collect()
    } else {
        turned.map(|turned| pose(at, before.yaw + turned)).collect()
    };
    let verdict = check(costmap, &Path::new(poses), false);
    if verdict.is_safe() { Turn::Fits } else { Turn::Fails(Box::new(verdict)) }
}

/// Whether a car would be expected to make a turn at all.
pub(super) fn is_plausible(costmap: &Costmap, before: &Side, after: &Side) -> bool {
    const SHARPEST: f64 = 1.75;
    let turn = wrapped(bearing(after.line) - bearing(before.line)).abs();
    !before.is_undone_by(after) && (costmap.robot().motion() != Drive::Car || turn < SHARPEST)
}
