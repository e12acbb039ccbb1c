//! Random zones against a slow Dijkstra, and against rules that share no code with the planner.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

pub fn random_zone(rng: &mut Rng, geometry: &Geometry, name: usize) -> Zone {
    let middle = random_pose(rng, geometry).position;
    let count = rng.usize(4..8);
    let turn = rng.f64() * TAU;
    let kind = match rng.u8(..8) {
        0 => ZoneKind::KeepOut,
        1 => ZoneKind::Slow(0.2 + rng.f64()),
        2 => ZoneKind::Avoid(1.0 + 4.0 * rng.f64()),
        3 => ZoneKind::Prefer(0.3 + 0.7 * rng.f64()),
        4 | 5 => {
            ZoneKind::OneWay((geometry.origin().yaw + FRAC_PI_2 * f64::from(rng.u8(..4))) % TAU)
        }
        // Clear of the headings that are taken for the grid's own.
        _ => ZoneKind::OneWay(
            (geometry.origin().yaw + TAU / 8.0 * (f64::from(rng.u8(..8)) + 0.1 + 0.8 * rng.f64()))
                % TAU,
        ),
    };
    let size = if kind == ZoneKind::KeepOut { 8.0 } else { 25.0 } * geometry.resolution();
    let corner = |index: usize| {
        let (angle, reach) = (turn + TAU * index as f64 / count as f64, size * (0.1 + rng.f64()));
        [middle.x + reach * angle.cos(), middle.y + reach * angle.sin()]
    };
    Zone::new(&name.to_string(), kind, &(0..count).map(corner).collect::<Vec<_>>()).unwrap()
}

fn random_zones(rng: &mut Rng, geometry: &Geometry) -> Zones {
    Zones::new((0..rng.usize(1..7)).map(|name| random_zone(rng, geometry, name)).collect()).unwrap()
}

fn edges(zone: &Zone) -> impl Iterator<Item = (Point, Point)> {
    zone.corners().zip(zone.corners().cycle().skip(1))
}

fn holds(zone: &Zone, point: Point) -> bool {
    let turn = |(a, b): (Point, Point)| {
        (a - point).perp(&(b - point)).atan2((a - point).dot(&(b - point)))
    };
    let is_beside = |axis: usize| {
        zone.corners().any(|at| at[axis] < point[axis])
            && zone.corners().any(|at| at[axis] > point[axis])
    };
    is_beside(0) && is_beside(1) && edges(zone).map(turn).sum::<f64>().abs() > 1.0
}

fn is_against(zone: &Zone, a: Point, b: Point) -> bool {
    let ZoneKind::OneWay(heading) = zone.kind() else { return false };
    (b - a).x * heading.cos() + (b - a).y * heading.sin() < -1e-7
}

fn samples(a: Point, b: Point) -> impl Iterator<Item = Point> {
    let count = ((b - a).norm() / 0.005) as u32 + 1;
    (0..count).map(move |index| a.lerp(&b, (f64::from(index) + 0.5) / f64::from(count)))
}

/// Whether some of the robot is in a zone.
fn reaches_into(zone: &Zone, options: &CostmapOptions, pose: &Pose) -> bool {
    let Some(outline) = &options.robot.footprint else {
        let is_near = |(a, b)| to_segment(pose.position, a, b) < options.robot.radius;
        return holds(zone, pose.position) || edges(zone).any(is_near);
    };
    let body: Vec<Point> = outline.corners().map(|corner| placed(pose, corner)).collect();
    let sides = || body.iter().zip(body.iter().cycle().skip(1));
    holds(zone, body[0])
        || zone.corners().any(|corner| encloses(&body, corner))
        || edges(zone).any(|(c, d)| sides().any(|(&a, &b)| between(a, b, c, d) == 0.0))
}

fn slowness(zones: &Zones, is_inside: impl Fn(&Zone) -> bool) -> f64 {
    let speed = |zone: &Zone| if let ZoneKind::Slow(speed) = zone.kind() { speed } else { 1.0 };
    1.0 / zones
        .iter()
        .filter(|zone| speed(zone) < 1.0 && is_inside(zone))
        .map(speed)
        .fold(1.0, f64::min)
}

fn cost(zone: &Zone) -> Option<f64> {
    if let ZoneKind::Avoid(cost) | ZoneKind::Prefer(cost) = zone.kind() { Some(cost) } else { None }
}

fn assert_lawful(costmap: &Costmap, plan: &Plan, seed: u64) {
    let zones = costmap.zones();
    let mut duration = 0.0;
    for (index, step) in plan.path.poses.windows(2).enumerate() {
        let (a, b) = (step[0].position, step[1].position);
        for zone in zones.iter() {
            // The origin of a shape may lie outside its body.
            let is_wall = zone.kind() == ZoneKind::KeepOut
                && index >= plan.path.escape_poses
                && !costmap.robot().steers();
            let is_inside = samples(a, b).any(|point| holds(zone, point));
            assert!(
                !(is_inside && (is_wall || is_against(zone, a, b))),
                "seed {seed}: {zone:?} at {a}"
            );
            let is_passed = match zone.kind() {
                ZoneKind::Slow(_) => reaches_into(zone, costmap.options(), &step[0]),
                _ => is_inside,
            };
            assert!(
                !is_passed || a == b || plan.zones.iter().any(|name| name == zone.name()),
                "seed {seed}"
            );
            if is_wall {
                let gap = edges(zone).map(|(c, d)| between(a, b, c, d)).fold(f64::MAX, f64::min);
                assert!(gap >= costmap.robot().radius - 2e-6, "seed {seed}: {gap} from {zone:?}");
            }
        }
        let options = costmap.options();
        // A polygon's step is slow as a whole if either of its ends is.
        let is_inside = |zone: &Zone, at: Point| match options.robot.footprint {
            Some(_) => step.iter().any(|pose| reaches_into(zone, options, pose)),
            None => reaches_into(zone, options, &Pose::new(at.x, at.y, 0.0)),
        };
        let slow: f64 = samples(a, b).map(|at| slowness(zones, |zone| is_inside(zone, at))).sum();
        let is_differential = options.robot.motion() == Drive::Differential;
        let turn = if is_differential { wrapped(step[1].yaw - step[0].yaw).abs() } else { 0.0 };
        let driving = (b - a).norm() * slow / samples(a, b).count() as f64;
        duration += driving.max(turn / options.robot.turn_rate);
    }
    assert!(
        (plan.duration - duration).abs() < 0.05,
        "seed {seed}: {} s for {duration}",
        plan.duration
    );
    assert!(passes(costmap, plan) || !plan.guaranteed, "seed {seed}");
}

/// The cost from `start` to `goal` for a point on free and occupied cells, in cells of open floor.
/// Unless `is_strict`, a step may fall back inside one band of a zone that lies askew.
fn dijkstra(costmap: &Costmap, [start, goal]: [Cell; 2], is_strict: bool) -> Option<f64> {
    let (geometry, zones) = (costmap.geometry(), costmap.zones());
    let factor = |cell: Cell| {
        let corners = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]
            .map(|[x, y]| geometry.from_grid([(cell.x + x) as f64, (cell.y + y) as f64]));
        let reaches_in = |zone: &Zone| {
            zone.corners().any(|at| geometry.cell_at(at) == Some(cell))
                || corners
                    .windows(2)
                    .any(|side| edges(zone).any(|(c, d)| between(side[0], side[1], c, d) == 0.0))
        };
        let here: Vec<&Zone> = zones
            .iter()
            .filter(|zone| match zone.kind() {
                ZoneKind::Prefer(_) => holds(zone, geometry.centre(cell)),
                ZoneKind::Avoid(_) | ZoneKind::Slow(_) => {
                    holds(zone, geometry.centre(cell)) || reaches_in(zone)
                }
                _ => false,
            })
            .collect();
        let speeds = here
            .iter()
            .map(|zone| if let ZoneKind::Slow(speed) = zone.kind() { speed } else { 1.0 });
        here.iter().copied().filter_map(cost).reduce(f64::max).unwrap_or(1.0)
            / speeds.fold(1.0, f64::min)
    };
    let factors: Vec<f64> = geometry.bounds().cells().map(factor).collect();
    let factor = |cell: Cell| factors[cell.y * geometry.width() + cell.x];
    let band = |zone: &Zone, cell: Cell| {
        let ZoneKind::OneWay(heading) = zone.kind() else { return 0.0 };
        let (y, x) = (heading - geometry.origin().yaw).sin_cos();
        let along = x * (cell.x as f64 + 1.5) + y * (cell.y as f64 + 1.5);
        (along / if x.abs() > y.abs() { x } else { y } + 0.37).floor()
    };
    let steps = |&from: &Cell| {
        let at = |x: isize, y: isize| {
            Cell::new(from.x.wrapping_add_signed(x), from.y.wrapping_add_signed(y))
        };
        let is_free = |cell| costmap.grid().get(cell) == Occupancy::Free;
        let step = |index: isize| {
            let (x, y) = (index % 3 - 1, index / 3 - 1);
            let to = Some(at(x, y))
                .filter(|&to| is_free(to) && is_free(at(x, 0)) && is_free(at(0, y)))?;
            let (a, b) = (geometry.centre(from), geometry.centre(to));
            let is_barred = zones
                .iter()
                .filter(|zone| is_against(zone, a, b))
                .filter(|zone| is_strict || band(zone, from) != band(zone, to))
                .any(|zone| holds(zone, a) || edges(zone).any(|(c, d)| between(a, b, c, d) == 0.0));
            let cost = ((x * x + y * y) as f64).sqrt() * f64::midpoint(factor(from), factor(to));
            (!is_barred).then_some((to, (1e6 * cost) as u64))
        };
        (0..9).filter_map(step).collect::<Vec<_>>()
    };
    pathfinding::prelude::dijkstra(&start, steps, |&cell| cell == goal)
        .map(|way| way.1 as f64 / 1e6)
}

#[test]
fn the_exact_searches_give_the_cost_of_a_slow_dijkstra() {
    let (mut found, mut barred) = (0, 0);
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let mut grid = random_map(rng);
        grid.remap(|cell| if cell == Occupancy::Free { cell } else { Occupancy::Occupied });
        let geometry = *grid.geometry();
        let mut options = CostmapOptions::for_radius(0.0);
        options.objective = Objective::Shortest;
        let costmap = Costmap::with_zones(grid, &options, &random_zones(rng, &geometry)).unwrap();
        let cells = [0, 1].map(|_| geometry.cell_at(random_pose(rng, &geometry).position).unwrap());
        if !cells.iter().all(|&cell| costmap.fits(cell)) || cells[0] == cells[1] {
            continue;
        }
        let [start, goal] =
            cells.map(|cell| Pose::new(geometry.centre(cell).x, geometry.centre(cell).y, 0.0));
        let [lenient, expected] = [false, true].map(|strict| dijkstra(&costmap, cells, strict));
        let is_about = |plan: &Plan, cost: f64| (plan.grid_cost / cost - 1.0).abs() < 0.015;
        let mut costs = Vec::new();
        for algorithm in [Algorithm::Auto, Algorithm::Dijkstra, Algorithm::Jps, Algorithm::AStar] {
            let mut request = Request::new(start, goal);
            (request.options.algorithm, request.options.shape) = (algorithm, PathShape::Grid);
            match (Planner::new().plan(&costmap, &request), expected) {
                // The planner's weights are whole numbers.
                (Ok(plan), _) if lenient.is_some_and(|cost| is_about(&plan, cost)) => {
                    costs.push(plan.grid_cost);
                    found += 1;
                }
                // There was no room to straighten the crossing of a zone that lies askew.
                (Ok(plan), Some(cost)) => {
                    assert!(is_about(&plan, cost), "seed {seed}: {} for {cost}", plan.grid_cost);
                    costs.push(plan.grid_cost);
                    found += 1;
                }
                (Ok(plan), None) => {
                    assert_eq!(plan.path.turning(), 0.0, "seed {seed}: only a line is off the grid")
                }
                (Err(failure), None) => {
                    barred += usize::from(failure.cause == Cause::OneWay && failure.zone.is_some())
                }
                (Err(failure), Some(_)) => panic!("seed {seed}: {failure}"),
            }
        }
        assert!(costs.iter().all(|cost| *cost == costs[0]), "seed {seed}: {costs:?}");
    }
    assert!(found > 200 && barred > 20, "{found} found, {barred} barred");
}

#[test]
fn no_path_of_any_search_or_shape_breaks_a_rule() {
    let mut planner = Planner::new();
    let mut found = 0;
    for seed in 0..240 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_map(rng);
        let geometry = *grid.geometry();
        let mut options = CostmapOptions::for_radius([0.0, 0.05, 0.075, 0.12][rng.usize(..4)]);
        options.objective = [Objective::Safe, Objective::Shortest][rng.usize(..2)];
        options.unknown = [Unknown::Obstacle, Unknown::Avoid][rng.usize(..2)];
        if seed % 8 == 0 {
            options.robot.footprint = Some(crate::bodies::random_outline(rng));
            options.robot.turning_radius = [0.0, 0.3][rng.usize(..2)];
            options.robot.reverse = rng.bool();
        }
        let costmap = Costmap::with_zones(grid, &options, &random_zones(rng, &geometry)).unwrap();
        for _ in 0..4 {
            let mut request =
                Request::new(random_pose(rng, &geometry), random_pose(rng, &geometry));
            request.via.extend((rng.u8(..5) == 0).then(|| random_pose(rng, &geometry)));
            request.options.algorithm = rng.choice(Algorithm::NAMES).unwrap().parse().unwrap();
            request.options.shape = rng.choice(PathShape::NAMES).unwrap().parse().unwrap();
            request.options.tolerance = [0.0, 0.5][rng.usize(..2)];
            request.options.leave_keep_out = rng.bool();
            request.options.search.corner_cutting =
                options.robot.radius == 0.0 && !options.robot.steers() && seed % 7 == 0;
            match planner.plan(&costmap, &request) {
                Ok(plan) => {
                    if plan.guaranteed {
                        assert_lawful(&costmap, &plan, seed);
                    }
                    let violations = check(&costmap, &plan.path, true).violations;
                    let is_cut_corner = |rule| !plan.guaranteed && rule == Rule::Obstacle;
                    assert!(
                        violations.into_iter().all(|one| is_cut_corner(one.rule)),
                        "seed {seed}"
                    );
                    request.start = plan.path.poses[plan.path.poses.len() / 4];
                    request.start.position.x += 0.01;
                    let again = planner.replan(&costmap, &request, &plan);
                    assert!(
                        again
                            .as_ref()
                            .err()
                            .is_none_or(|failure| failure.cause != Cause::Unverified)
                    );
                    again
                        .iter()
                        .filter(|plan| plan.guaranteed)
                        .for_each(|plan| assert_lawful(&costmap, plan, seed));
                    found += 1;
                }
                Err(failure) => {
                    assert_ne!(failure.cause, Cause::Unverified, "seed {seed}");
                    if let (Some(usable), Status::GoalBlocked, true) = (
                        failure.nearest_usable,
                        failure.status,
                        request.via.is_empty() && is_safe(&costmap, &[request.start]),
                    ) {
                        request.goal.position = usable;
                        assert!(planner.plan(&costmap, &request).is_ok(), "seed {seed}: {failure}");
                    }
                }
            }
        }
    }
    assert!(found > 330, "{found}");
}

#[test]
fn a_matrix_gives_the_paths_of_single_plans_and_replans_their_cost() {
    let mut compared = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_map(rng);
        let geometry = *grid.geometry();
        let options = CostmapOptions::for_radius([0.05, 0.075, 0.1][rng.usize(..3)]);
        let costmap = Costmap::with_zones(grid, &options, &random_zones(rng, &geometry)).unwrap();
        let places: Vec<Pose> = (0..5).map(|_| random_pose(rng, &geometry)).collect();
        let request = |from: usize, to: usize| {
            let mut request = Request::new(places[from], places[to]);
            (request.options.shape, request.options.replan_margin) = (PathShape::Grid, 0.0);
            request
        };
        let cost = |result: Result<Plan, Failure>| {
            result.map(|plan| plan.grid_cost).map_err(|failure| failure.status)
        };
        let poses = |result: Result<Plan, Failure>| result.ok().map(|plan| plan.path.poses);
        for (from, row) in plan_matrix(&costmap, 5, request, poses).into_iter().enumerate() {
            for (to, path) in row.into_iter().enumerate().filter(|entry| entry.0 != from) {
                assert!(
                    path == Some(poses(Planner::new().plan(&costmap, &request(from, to)))),
                    "seed {seed}"
                );
            }
        }
        let matrix = plan_matrix(&costmap, 5, request, cost);
        let mut planner = Planner::new();
        for _ in 0..2 {
            let mut last: Option<Plan> = None;
            for (to, from) in
                (0..25).map(|pair| (pair / 5, pair % 5)).filter(|pair| pair.0 != pair.1)
            {
                let result = match &last {
                    Some(last) if rng.bool() => planner.replan(&costmap, &request(from, to), last),
                    _ => planner.plan(&costmap, &request(from, to)),
                };
                last = result.as_ref().ok().cloned().or(last);
                compared += usize::from(result.is_ok());
                assert_eq!(Some(cost(result)), matrix[from][to], "seed {seed}, {from} to {to}");
            }
        }
    }
    assert!(compared > 2000, "{compared}");
}

#[test]
fn zones_keep_their_place_through_changes_and_no_route_is_left_unlawful() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut grid = random_map(rng);
        let geometry = *grid.geometry();
        let options = CostmapOptions::for_radius(0.05);
        let mut zones = random_zones(rng, &geometry);
        let routes: Vec<_> = (0..6)
            .map(|_| {
                (
                    options.clone(),
                    Request::new(random_pose(rng, &geometry), random_pose(rng, &geometry)),
                )
            })
            .collect();
        let mut fleet = Fleet::with_zones(grid.clone(), routes.clone(), &zones, || ()).unwrap();
        for _ in 0..4 {
            if rng.bool() {
                let mut changed = zones.to_vec();
                let index = rng.usize(..changed.len());
                changed[index] = random_zone(rng, &geometry, index);
                zones = Zones::new(changed).unwrap();
                fleet.set_zones(&zones).unwrap();
            } else {
                let corner = geometry.cell_at(random_pose(rng, &geometry).position).unwrap();
                let rect = CellRect { xs: corner.x..corner.x + 15, ys: corner.y..corner.y + 15 };
                grid.fill(&rect, [Occupancy::Free, Occupancy::Occupied][rng.usize(..2)]);
                fleet.patch(corner, &grid.crop(&rect).unwrap()).unwrap();
            }
            let live = fleet.map().costmap(&options).unwrap();
            let rebuilt = Costmap::with_zones(grid.clone(), &options, &zones).unwrap();
            assert!(live.grid() == rebuilt.grid(), "seed {seed}");
            for (result, (_, request)) in fleet.results().zip(&routes) {
                result.iter().for_each(|plan| assert_lawful(&rebuilt, plan, seed));
                let [a, b] = [&live, &rebuilt]
                    .map(|on| Planner::new().plan(on, request).ok().map(|plan| plan.path.poses));
                assert!(a == b && (result.is_ok() || b.is_none()), "seed {seed}");
            }
        }
    }
}
