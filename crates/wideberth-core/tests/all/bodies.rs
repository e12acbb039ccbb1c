//! Random outlines, and a sweep that is slow and obvious. It shares no code with the planner.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use wideberth_core::*;

use crate::common::{Obstacles, Point, encloses, first_unsafe, passes, placed, to_segment};

/// The most metres that a corner moves between two poses that the oracle measures.
pub const SAMPLE: f64 = 0.002;

pub fn rectangle(front: f64, back: f64, half_width: f64) -> Outline {
    let corners =
        [[front, half_width], [-back, half_width], [-back, -half_width], [front, -half_width]];
    Outline::new(&corners).unwrap()
}

/// A box with a long tail, a fork, a star, or any of them away from the origin.
pub fn random_outline(rng: &mut Rng) -> Outline {
    let mut between = |least: f64, most: f64| least + rng.f64() * (most - least);
    let (long, wide) = (between(0.15, 0.45), between(0.06, 0.2));
    let corners: Vec<[f64; 2]> = match between(0.0, 3.0) as u8 {
        0 => vec![[0.05, wide], [-long, wide], [-long, -wide], [0.05, -wide]],
        1 => {
            let side = [[-0.1, wide + 0.05], [long, wide + 0.05], [long, wide], [0.05, wide]];
            side.into_iter().chain(side.into_iter().rev().map(|[x, y]| [x, -y])).collect()
        }
        _ => {
            let spoke = |index: i32| (between(0.08, long), f64::from(index) * TAU / 7.0);
            (0..7)
                .map(spoke)
                .map(|(length, angle)| [length * angle.cos(), length * angle.sin()])
                .collect()
        }
    };
    let shift = if rng.u8(..4) == 0 { [0.3, -0.25] } else { [0.0; 2] };
    let corners: Vec<_> = corners.iter().map(|[x, y]| [x + shift[0], y + shift[1]]).collect();
    Outline::new(&corners).unwrap()
}

fn wrap(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

/// In metres, for the polygon without its padding, or the centre of a round robot.
fn clearance_at(costmap: &Costmap, obstacles: &Obstacles, pose: Pose, below: f64) -> f64 {
    let geometry = costmap.geometry();
    let place = |corner: [f64; 2]| Point::from(geometry.to_grid(placed(&pose, corner)));
    let own = costmap
        .robot()
        .footprint
        .clone()
        .map_or(vec![[0.0; 2]], |outline| outline.corners().collect());
    let corners: Vec<Point> = own.into_iter().map(place).collect();
    let edges = || corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
    if corners
        .iter()
        .any(|corner| obstacles.blocks(corner.x.floor() as i64, corner.y.floor() as i64))
    {
        return 0.0;
    }
    let reach = (costmap.robot().enclosing_radius() + below) / geometry.resolution() + 1.5;
    let origin = place([0.0; 2]);
    let mut least = f64::INFINITY;
    for &(x, y) in &obstacles.squares {
        let square = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
            .map(|(dx, dy)| Point::new((x + dx) as f64, (y + dy) as f64));
        if (square[0] - origin).norm() > reach {
            continue;
        }
        if encloses(&corners, square[0]) {
            return 0.0;
        }
        for (a, b) in edges()
            .filter(|&(a, b)| to_segment(square[0], a, b) < below / geometry.resolution() + 1.5)
        {
            let gaps = square.windows(2).map(|side| crate::common::between(a, b, side[0], side[1]));
            least = gaps.fold(least, f64::min);
        }
    }
    least * geometry.resolution()
}

/// The least clearance at poses `SAMPLE` apart. The true one is up to half of that less.
pub fn sampled_clearance(costmap: &Costmap, path: &[Pose]) -> f64 {
    let obstacles = Obstacles::of(costmap);
    let options = costmap.options();
    let at = |least: f64, pose: &Pose| least.min(clearance_at(costmap, &obstacles, *pose, least));
    let mut least = path.iter().fold(f64::INFINITY, at);
    for step in path.windows(2) {
        let turn = wrap(step[1].yaw - step[0].yaw);
        let moved = (step[1].position - step[0].position).norm()
            + turn.abs() * options.robot.enclosing_radius();
        if clearance_at(costmap, &obstacles, step[0], least + moved) > least + moved {
            continue;
        }
        let count = (moved / SAMPLE).ceil();
        for share in (1..count as u32).map(|index| f64::from(index) / count) {
            let position = step[0].position.lerp(&step[1].position, share);
            least = at(least, &Pose::new(position.x, position.y, step[0].yaw + share * turn));
        }
    }
    if options.robot.footprint.is_some() { least } else { (least - options.robot.radius).max(0.0) }
}

/// Each step is the chord of an arc that the robot can drive. Gives the number of cusps.
pub fn assert_drivable(options: &CostmapOptions, path: &[Pose]) -> usize {
    let mut gears = Vec::new();
    for step in path.windows(2) {
        let along = step[1].position - step[0].position;
        let turn = wrap(step[1].yaw - step[0].yaw);
        let bearing = wrap(along.y.atan2(along.x) - step[0].yaw - turn / 2.0).abs();
        if along.norm() > 1e-9 {
            assert!(
                along.norm() < 1e-5 || bearing.min(PI - bearing) < 1e-3,
                "it slips at {step:?}"
            );
            gears.push(bearing < PI / 2.0);
        }
        let least_chord = 2.0 * options.robot.turning_radius * (turn.abs() / 2.0).sin();
        assert!(along.norm() >= least_chord - 1e-7, "it turns too tightly at {step:?}");
    }
    assert!(options.robot.reverse || !gears.contains(&false), "it backs up");
    gears.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

/// All that a plan promises.
pub fn assert_sound(costmap: &Costmap, request: &Request, plan: &Plan) {
    let options = costmap.options();
    if options.robot.drive != Drive::Omni {
        assert_eq!(assert_drivable(options, &plan.path.poses), plan.path.cusps().len());
    }
    let padding = options.robot.footprint.as_ref().map_or(0.0, Outline::padding);
    let sampled = sampled_clearance(costmap, plan.path.guaranteed_poses());
    let reported = plan.min_clearance.unwrap_or(f64::INFINITY);
    assert!(
        reported > 0.0 && reported + padding <= sampled + 1e-9,
        "{reported} is reported for {sampled}"
    );
    assert!(reported + 1.42 * padding >= sampled - SAMPLE, "{reported} is reported for {sampled}");
    assert!(passes(costmap, plan));
    assert_eq!(first_unsafe(costmap, &plan.path.poses, request.options.leave_keep_out), None);
    let last = plan.path.poses[plan.path.poses.len() - 1];
    assert_eq!(plan.path.poses[0].position, request.start.position);
    assert!(
        request.has_any_yaw(0) || wrap(plan.path.poses[0].yaw - request.start.yaw).abs() < 1e-9
    );
    assert!(((last.position - request.goal.position).norm() - plan.goal_moved).abs() < 1e-9);
    assert!(plan.goal_moved <= request.options.tolerance + 1e-9);
    assert!(request.has_any_yaw(request.via.len() + 1) || last.yaw == request.goal.yaw);
}

/// Plans, and checks whatever path there is.
pub fn steer(costmap: &Costmap, request: &Request) -> Result<Plan, Failure> {
    Planner::new().plan(costmap, request).inspect(|plan| assert_sound(costmap, request, plan))
}
