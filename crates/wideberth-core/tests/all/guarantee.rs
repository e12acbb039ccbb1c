//! Seeded property tests of whole plans against brute force.

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

fn random_costmap(rng: &mut Rng) -> Costmap {
    let grid = random_map(rng);
    let cells =
        [0.0, f64::from(rng.u8(1..9)) / 2.0, rng.f64() * 5.0, rng.f64() * 3.0][rng.usize(..4)];
    inflate(&grid, |options| {
        options.robot.radius = cells * grid.geometry().resolution();
        options.objective = [Objective::Safe, Objective::Shortest][rng.usize(..2)];
        options.unknown =
            [Unknown::Obstacle, Unknown::Obstacle, Unknown::Avoid, Unknown::Free][rng.usize(..4)];
    })
}

fn random_request(rng: &mut Rng, costmap: &Costmap) -> Request {
    Request::new(random_pose(rng, costmap.geometry()), random_pose(rng, costmap.geometry()))
}

fn assert_escape_rises(obstacles: &Obstacles, plan: &Plan, radius: f64) {
    let prefix: Vec<Point> = plan.path.positions().take(plan.path.escape_poses + 1).collect();
    assert!(
        prefix.windows(2).map(|leg| (leg[1] - leg[0]).norm()).sum::<f64>() <= 2.0 * radius + 1e-9
    );
    let samples = prefix
        .windows(2)
        .flat_map(|leg| (0..=20).map(|i| leg[0].lerp(&leg[1], f64::from(i) / 20.0)));
    let clearances: Vec<f64> = samples.map(|point| obstacles.clearance(&[point])).collect();
    assert!(clearances.windows(2).all(|pair| pair[1] >= pair[0] - 1e-7), "{clearances:?}");
}

#[test]
fn every_shape_keeps_the_radius_and_every_verdict_is_true() {
    let (mut planner, mut found, mut escapes) = (Planner::new(), 0, 0);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let costmap = random_costmap(rng);
        let (obstacles, radius) = (Obstacles::of(&costmap), costmap.robot().radius);
        for _ in 0..5 {
            let mut request = random_request(rng, &costmap);
            let [at_start, at_goal] =
                [request.start, request.goal].map(|pose| obstacles.clearance(&[pose.position]));
            let mut costs = Vec::new();
            for shape in [PathShape::Grid, PathShape::AnyAngle, PathShape::Smooth] {
                request.options.shape = shape;
                match planner.plan(&costmap, &request) {
                    Ok(plan) => {
                        assert_safe(&costmap, &plan);
                        assert_escape_rises(&obstacles, &plan, radius);
                        assert_eq!(plan.path.escape_poses > 0, at_start < radius, "seed {seed}");
                        assert_eq!(
                            (plan.path.poses[0].position, plan.path.poses.last()),
                            (request.start.position, Some(&request.goal))
                        );
                        let steps: Vec<f64> = plan
                            .path
                            .poses
                            .windows(2)
                            .map(|leg| (leg[1].position - leg[0].position).norm())
                            .collect();
                        assert!(
                            (steps.iter().sum::<f64>() - plan.length).abs() < 1e-9,
                            "seed {seed}"
                        );
                        assert!(
                            steps.iter().all(|&step| step > 1e-9),
                            "seed {seed}: a repeated pose"
                        );
                        let longest = 1.6 * costmap.geometry().resolution();
                        assert!(
                            shape != PathShape::Smooth || steps.iter().all(|&step| step < longest),
                            "seed {seed}"
                        );
                        costs.push(plan.cost);
                        (found, escapes) =
                            (found + 1, escapes + usize::from(plan.path.escape_poses > 0));
                    }
                    Err(failure) => match failure.status {
                        Status::StartBlocked => {
                            assert!(at_start < radius || at_start == 0.0, "seed {seed}")
                        }
                        Status::GoalBlocked => {
                            assert!(at_goal < radius || at_goal == 0.0, "seed {seed}")
                        }
                        _ => assert!(
                            ![Cause::Unverified, Cause::Unexplained].contains(&failure.cause),
                            "seed {seed}"
                        ),
                    },
                }
            }
            assert!(
                costs.is_empty() || costs.len() == 3 && costs[1] <= costs[0] + 1e-9,
                "seed {seed}: {costs:?}"
            );
        }
    }
    assert!(found > 2500 && escapes > 200, "{found} paths, {escapes} escapes");
}

#[test]
fn clearance_of_any_polyline_is_exact() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let costmap = random_costmap(rng);
        let geometry = costmap.geometry();
        let mut path = vec![random_pose(rng, geometry).position];
        for _ in 0..rng.usize(..3) {
            let ([x, y], [to_x, to_y]) = (
                geometry.to_grid(path[path.len() - 1]),
                geometry.to_grid(random_pose(rng, geometry).position),
            );
            let to = [[x, to_y], [to_x, y], [to_x, to_y]][rng.usize(..3)];
            path.push(path[path.len() - 1].lerp(&geometry.from_grid(to), rng.f64().powi(2)));
        }
        let exact = Obstacles::of(&costmap).clearance(&path);
        let ours =
            costmap.clearance(path.clone()).map_or(f64::INFINITY, |clearance| clearance.distance);
        assert!(ours == exact || (ours - exact).abs() < 1e-9, "seed {seed}: {ours} for {exact}");
        assert_eq!(
            is_line_safe(&costmap, path),
            exact > 0.0 && exact >= costmap.robot().radius,
            "seed {seed}"
        );
    }
}

#[test]
fn clearance_is_exact_far_past_the_cap() {
    let costmap = inflate(&walled(50.0, 40.0, &[[10.0, 20.0, 10.05, 20.05]]), |_| {});
    let plan = plan(&costmap, &trip((25.05, 18.0), (25.05, 22.0))).unwrap();
    assert!((plan.min_clearance.unwrap() - 15.0).abs() < 1e-9);
    let empty = inflate(&room(5.0, 5.0), |options| options.unknown = Unknown::Free);
    let to_the_edge =
        crate::common::plan(&empty, &trip((1.0, 2.0), (3.5, 2.0))).unwrap().min_clearance;
    assert!((to_the_edge.unwrap() - 1.0).abs() < 1e-9);
}

#[test]
fn a_way_is_found_wherever_a_disc_half_a_cell_larger_passes() {
    let mut narrow = 0;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_map(rng);
        let (geometry, cells) = (*grid.geometry(), 0.6 + rng.f64() * 3.0);
        let costmap =
            inflate(&grid, |options| options.robot.radius = cells * geometry.resolution());
        let obstacles = Obstacles::of(&costmap);
        // Points a third of a cell apart, unrelated to the planner's own.
        let at =
            |(x, y): (i32, i32)| Point::new(f64::from(x) / 3.0 + 0.07, f64::from(y) / 3.0 + 0.11);
        let fits = |point: &(i32, i32)| obstacles.distance(at(*point), at(*point)) >= cells + 0.52;
        let Some(start) = (0..50).map(|_| (rng.i32(0..60), rng.i32(0..60))).find(fits) else {
            continue;
        };
        let around = |&(x, y): &(i32, i32)| {
            [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].into_iter().filter(fits)
        };
        let reached: Vec<_> = pathfinding::prelude::bfs_reach(start, around).take(12_000).collect();
        for goal in reached.iter().step_by(97) {
            let [start, goal] = [start, *goal].map(|point| geometry.from_grid(at(point).into()));
            let result = Planner::new().plan(&costmap, &trip((start.x, start.y), (goal.x, goal.y)));
            narrow += usize::from(
                result.unwrap().min_clearance < Some((cells + 1.0) * geometry.resolution()),
            );
        }
    }
    assert!(narrow > 100);
}

#[test]
fn the_largest_radius_of_a_bottleneck_passes() {
    let mut bottlenecks = 0;
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let open = random_costmap(rng);
        let (mut grid, x, door) = (open.grid().clone(), rng.usize(8..14), rng.usize(..14));
        grid.fill(&CellRect { xs: x..x + 2, ys: 0..door }, Occupancy::Occupied);
        let x = x + rng.usize(..5);
        grid.fill(&CellRect { xs: x..x + 1, ys: door + rng.usize(1..7)..90 }, Occupancy::Occupied);
        let costmap = Costmap::new(grid, open.options()).unwrap();
        let request = random_request(rng, &costmap);
        let Err(Failure { bottleneck: Some(gap), .. }) = Planner::new().plan(&costmap, &request)
        else {
            continue;
        };
        let at_start = Obstacles::of(&costmap).clearance(&[request.start.position]);
        if at_start < costmap.robot().radius {
            continue;
        }
        let smaller = inflate(costmap.grid(), |options| {
            *options = costmap.options().clone();
            options.robot.radius = gap.largest_radius;
        });
        assert!(plan(&smaller, &request).is_ok(), "seed {seed}");
        let spare = (gap.width - 2.0 * gap.largest_radius) / costmap.geometry().resolution();
        assert!((-1e-6..1.0).contains(&spare), "seed {seed}: {gap:?}");
        bottlenecks += 1;
    }
    assert!(bottlenecks > 30, "{bottlenecks}");
}

#[test]
fn a_moved_goal_is_within_tolerance_and_on_its_own_side_of_walls() {
    let mut moved = 0;
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let costmap = random_costmap(rng);
        let mut request = random_request(rng, &costmap);
        request.options.explain = false;
        let reachable = Planner::new().plan(&costmap, &request).is_ok();
        request.options.tolerance = rng.f64();
        let Ok(plan) = plan(&costmap, &request) else { continue };
        let (asked, end) =
            (request.goal.position, plan.path.poses[plan.path.poses.len() - 1].position);
        assert_eq!(reachable, plan.goal_moved == 0.0, "seed {seed}");
        assert!(
            ((end - asked).norm() - plan.goal_moved).abs() < 1e-9
                && plan.goal_moved <= request.options.tolerance
        );
        let obstacles = Obstacles::of(&costmap);
        assert!(
            obstacles.clearance(&[asked]) == 0.0 || obstacles.clearance(&[asked, end]) > 0.0,
            "seed {seed}"
        );
        moved += usize::from(!reachable);
    }
    assert!(moved > 150, "{moved}");
}

#[test]
fn a_replan_is_safe_and_within_its_margin_of_a_fresh_plan() {
    let (mut planner, mut reused) = (Planner::new(), 0);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let mut costmap = random_costmap(rng);
        let mut request = random_request(rng, &costmap);
        request.options.explain = false;
        let Ok(mut last) = planner.plan(&costmap, &request) else { continue };
        for _ in 0..4 {
            let on_path = last.path.poses[rng.usize(..last.path.poses.len().div_ceil(3))].position;
            request.start =
                Pose::new(on_path.x + rng.f64() * 0.02, on_path.y - rng.f64() * 0.02, 0.0);
            if rng.u8(..3) == 0 {
                let mut grid = costmap.grid().clone();
                let cell = grid
                    .geometry()
                    .cell_at(last.path.poses[rng.usize(..last.path.poses.len())].position)
                    .unwrap();
                grid.set(Cell::new(cell.x + rng.usize(..8), cell.y), Occupancy::Occupied);
                costmap = Costmap::new(grid, costmap.options()).unwrap();
            }
            let (Ok(fresh), again) = (
                Planner::new().plan(&costmap, &request),
                planner.replan(&costmap, &request, &last),
            ) else {
                break;
            };
            last = again.unwrap();
            assert_safe(&costmap, &last);
            assert_eq!(last.path.poses[0].position, request.start.position);
            // Shaping is not exact, so two shaped paths of one route differ by a little more.
            assert!(
                last.cost <= 1.1 * fresh.cost + 0.02,
                "seed {seed}: {} for {}",
                last.cost,
                fresh.cost
            );
            reused += usize::from(last.expanded == 0 && fresh.expanded > 0);
        }
    }
    assert!(reused > 200, "{reused}");
}

#[test]
fn a_batch_is_the_same_at_any_thread_count() {
    let rng = &mut Rng::with_seed(3);
    let costmap = inflate(&random_map(rng), |options| options.robot.radius = 0.06);
    let requests: Vec<Request> = (0..200).map(|_| random_request(rng, &costmap)).collect();
    let paths = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let results = pool.install(|| plan_batch(&costmap, &requests, || ()));
        results
            .into_iter()
            .map(|result| result.map(|plan| plan.path.poses).map_err(|failure| failure.to_string()))
            .collect::<Vec<_>>()
    };
    assert!(paths(1).iter().any(Result::is_ok));
    assert_eq!(paths(1), paths(5));
}
