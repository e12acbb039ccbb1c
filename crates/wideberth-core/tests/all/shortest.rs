//! Any-angle paths against the true shortest path for a disc: Dijkstra over the tangents and
//! arcs of the circles around the obstacles' convex corners.

use std::f64::consts::TAU;

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

/// A circle and the way round it: a positive radius is anticlockwise.
type Wheel = (Point, f64);

fn wheels(obstacles: &Obstacles, radius: f64) -> Vec<Wheel> {
    let corners = obstacles
        .squares
        .iter()
        .flat_map(|&(x, y)| [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]);
    let convex = |&(x, y): &(i64, i64)| {
        (0..4).filter(|i| obstacles.blocks(x - i % 2, y - i / 2)).count() == 1
    };
    corners
        .filter(convex)
        .flat_map(|(x, y)| [radius, -radius].map(|turn| (Point::new(x as f64, y as f64), turn)))
        .collect()
}

/// The segment that leaves one wheel and meets the next in their directions of travel.
fn tangent((from, r1): Wheel, (to, r2): Wheel) -> Option<[Point; 2]> {
    let (between, offset) = (to - from, r2 - r1);
    let heading = between.y.atan2(between.x) - (offset / between.norm()).asin();
    let right = nalgebra::Vector2::new(heading.sin(), -heading.cos());
    (between.norm() > offset.abs()).then(|| [from + right * r1, to + right * r2])
}

/// In cells, between two points of the grid.
fn true_shortest(obstacles: &Obstacles, radius: f64, start: Point, goal: Point) -> f64 {
    let wheels = [vec![(start, 0.0), (goal, 0.0)], wheels(obstacles, radius)].concat();
    let clear = |a, b| obstacles.distance(a, b) >= radius - 1e-7;
    let pairs = (0..wheels.len()).flat_map(|a| (0..wheels.len()).map(move |b| (a, b)));
    let tangents: Vec<(usize, usize, [Point; 2])> = pairs
        .filter_map(|(a, b)| {
            Some((a, b, tangent(wheels[a], wheels[b]).filter(|&[p, q]| clear(p, q))?))
        })
        .collect();
    let arc = |(centre, turn): Wheel, from: Point, to: Point| {
        let angle = |point: Point| (point - centre).y.atan2((point - centre).x);
        let sweep = (turn.signum() * (angle(to) - angle(from)) + 1e-9).rem_euclid(TAU);
        let on_arc = |i: i32| {
            let at = angle(from) + turn.signum() * sweep * f64::from(i) / 12.0;
            centre + nalgebra::Vector2::new(at.cos(), at.sin()) * turn.abs()
        };
        (sweep < 2.0 && (1..12).map(on_arc).all(|point| clear(point, point)))
            .then(|| sweep * turn.abs())
    };
    // A state is the tangent last driven.
    let next = |last: &Option<usize>| {
        let wheel = last.map_or(0, |last| tangents[last].1);
        let leaving = tangents.iter().enumerate().filter(|(_, tangent)| tangent.0 == wheel);
        let priced = leaving.filter_map(|(index, &(_, _, [p, q]))| {
            let round =
                last.map_or(Some(0.0), |last| arc(wheels[wheel], tangents[last].2[1], p))?;
            Some((Some(index), ((round + (q - p).norm()) * 1e6) as u64))
        });
        priced.collect::<Vec<_>>()
    };
    let arrived = |last: &Option<usize>| last.is_some_and(|last| tangents[last].1 == 1);
    pathfinding::prelude::dijkstra(&None, next, arrived).expect("the planner found a way").1 as f64
        / 1e6
}

#[test]
fn any_angle_paths_average_within_one_percent_of_the_true_shortest() {
    let mut ratios = Vec::new();
    for seed in 0..800 {
        let rng = &mut Rng::with_seed(seed);
        let mut grid = room(6.0, 6.0);
        for _ in 0..rng.usize(3..10) {
            let (x, y, long, short) =
                (rng.f64() * 5.5, rng.f64() * 5.5, 0.2 + rng.f64() * 2.5, 0.1 + rng.f64() * 0.6);
            paint(
                &mut grid,
                if rng.bool() { [x, y, x + long, y + short] } else { [x, y, x + short, y + long] },
                Occupancy::Occupied,
            );
        }
        let radius = 0.1 + rng.f64() * 0.2;
        let costmap = inflate(&grid, |options| {
            (options.robot.radius, options.objective) = (radius, Objective::Shortest)
        });
        let mut request =
            Request::new(random_pose(rng, grid.geometry()), random_pose(rng, grid.geometry()));
        (request.options.shape, request.options.explain) = (PathShape::AnyAngle, false);
        // Straight lines are exact, and would flatter the mean.
        let Some(plan) = plan(&costmap, &request)
            .ok()
            .filter(|plan| plan.path.escape_poses == 0 && plan.path.poses.len() > 2)
        else {
            continue;
        };
        let [start, goal] = [request.start, request.goal].map(|pose| pose.position / 0.05);
        let ratio = plan.length
            / (0.05 * true_shortest(&Obstacles::of(&costmap), radius / 0.05, start, goal));
        assert!(ratio > 1.0 - 1e-6, "seed {seed}: shorter than the shortest");
        ratios.push(ratio);
    }
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    println!(
        "mean {mean:.4}, worst {:.4}, over {} bent paths",
        ratios.iter().fold(0.0, |a: f64, &b| a.max(b)),
        ratios.len()
    );
    assert!(ratios.len() > 80 && mean < 1.01);
}
