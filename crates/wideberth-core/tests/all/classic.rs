//! The classic searches under every option, against the `pathfinding` crate.

use crate::common::*;
use fastrand::Rng;
use pathfinding::prelude::dijkstra;
use wideberth_core::*;

fn any<T: std::str::FromStr<Err = Error>>(rng: &mut Rng, names: &[&str]) -> T {
    names[rng.usize(..names.len())].parse().unwrap()
}

fn algorithms() -> impl Iterator<Item = Algorithm> {
    Algorithm::NAMES.iter().map(|name| name.parse().unwrap())
}

fn random_options(rng: &mut Rng) -> PlanOptions {
    let mut options = PlanOptions::default();
    (options.shape, options.explain) = (PathShape::Grid, false);
    if rng.u8(..4) > 0 {
        options.search.neighbours = any(rng, Neighbours::NAMES);
        options.search.heuristic = any(rng, Heuristic::NAMES);
        options.search.heuristic_weight = [1.0, 1.5, 5.0][rng.usize(..3)];
        options.search.step_costs = any(rng, StepCosts::NAMES);
        options.search.ties = any(rng, Ties::NAMES);
        options.search.corner_cutting = rng.bool();
    }
    options
}

/// The least cost in the textbook's own terms, where a straight step costs 1.
fn cheapest(grid: &OccupancyGrid, ends: [(i32, i32); 2], options: &SearchOptions) -> Option<f64> {
    let weight = |x: i32, y: i32| match grid.get(Cell::new(x as usize, y as usize)) {
        Occupancy::Free => Some(1),
        Occupancy::Terrain(grade) => Some(1 + u64::from(grade) / 10),
        _ => None,
    };
    let diagonal = if options.step_costs == StepCosts::Exact { 1_414_214 } else { 1_400_000 };
    let steps = |&(x, y): &(i32, i32)| {
        let step = move |(dx, dy): (i32, i32)| {
            let both = weight(x, y)? + weight(x + dx, y + dy)?;
            let free_sides = [weight(x + dx, y), weight(x, y + dy)].iter().flatten().count();
            let length = match (dx * dy, options.neighbours) {
                (0, _) => 1_000_000,
                (_, Neighbours::Eight)
                    if free_sides == 2 || free_sides == 1 && options.corner_cutting =>
                {
                    diagonal
                }
                _ => return None,
            };
            Some(((x + dx, y + dy), both * length / 2))
        };
        (0..9).filter(|&i| i != 4).filter_map(move |i| step((i % 3 - 1, i / 3 - 1)))
    };
    dijkstra(&ends[0], steps, |&cell| cell == ends[1]).map(|(_, cost)| cost as f64 / 1e6)
}

#[test]
fn every_search_finds_a_path_exactly_when_there_is_one_and_the_optimum_when_it_says_so() {
    let (mut planner, mut seen) = (Planner::new(), [0; 3]);
    for seed in 0..2500 {
        let mut rng = Rng::with_seed(seed);
        let (width, height) = (rng.usize(2..28), rng.usize(2..28));
        let (walls, terrain) = (rng.u8(..45), [0, 30][rng.usize(..2)]);
        let value = |rng: &mut Rng| match rng.u8(..100) {
            roll if roll < walls => 100,
            roll if roll < walls + terrain => 10 * rng.i8(1..9),
            _ => 0,
        };
        let geometry = Geometry::new(width, height, 1.0, Pose::new(-0.5, -0.5, 0.0)).unwrap();
        let mut grid =
            OccupancyGrid::new(geometry, (0..width * height).map(|_| value(&mut rng)).collect())
                .unwrap();
        let ends = [0; 2].map(|_| (rng.i32(0..width as i32), rng.i32(0..height as i32)));
        ends.iter()
            .for_each(|&(x, y)| grid.set(Cell::new(x as usize, y as usize), Occupancy::Free));
        let costmap = inflate(&grid, |options| {
            (options.robot.radius, options.objective) = (0.0, Objective::Shortest)
        });
        let [start, goal] = ends.map(|(x, y)| (f64::from(x), f64::from(y)));
        let mut request = trip(start, goal).with_options(random_options(&mut rng));
        let search = request.options.search;
        let best = cheapest(&grid, ends, &search);
        for algorithm in algorithms() {
            request.options.algorithm = algorithm;
            let context = format!("seed {seed}, {algorithm}, {search:?}");
            for result in
                [planner.plan(&costmap, &request), planner.trace(&costmap, &request, |_| {})]
            {
                assert_eq!(result.is_ok(), best.is_some(), "{context}");
                let (Ok(plan), Some(best)) = (result, best) else {
                    seen[0] += 1;
                    continue;
                };
                let cost =
                    plan.grid_cost / if search.step_costs == StepCosts::Exact { 1.0 } else { 10.0 };
                // Step costs are whole seventieths.
                assert!(
                    cost >= best * 0.998 && (!plan.optimal || cost <= best * 1.004),
                    "{context}: {cost}, {best}"
                );
                assert_eq!(
                    plan.guaranteed,
                    !search.corner_cutting || search.neighbours == Neighbours::Four
                );
                if plan.guaranteed {
                    assert_safe(&costmap, &plan);
                }
                for leg in
                    plan.path.poses.windows(2).map(|leg| (leg[1].position - leg[0].position).abs())
                {
                    let most = if search.neighbours == Neighbours::Four { 1.0 } else { 2.0 };
                    assert!(
                        (leg.amax() - 1.0).abs() < 1e-9 && leg.sum() < most + 1e-9,
                        "{context}"
                    );
                }
                assert!(
                    plan.path.positions().all(|at| costmap.fits(geometry.cell_at(at).unwrap())),
                    "{context}"
                );
                seen[1 + usize::from(plan.optimal)] += 1;
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 5000), "{seen:?}");
}

#[test]
fn with_a_radius_every_search_keeps_the_guarantee_and_the_verdict_of_the_default() {
    let mut found = 0;
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let grid = random_map(&mut rng);
        let (radius, objective) = (0.02 + rng.f64() * 0.2, any(&mut rng, Objective::NAMES));
        let costmap = inflate(&grid, |options| {
            (options.robot.radius, options.objective) = (radius, objective)
        });
        let mut request = Request::new(
            random_pose(&mut rng, grid.geometry()),
            random_pose(&mut rng, grid.geometry()),
        );
        let verdict = plan(&costmap, &request).map(drop).map_err(|failure| failure.status);
        request.options = random_options(&mut rng);
        request.options.shape = any(&mut rng, PathShape::NAMES);
        let mut optima = Vec::new();
        for algorithm in algorithms().skip(1) {
            request.options.algorithm = algorithm;
            let result = plan(&costmap, &request);
            optima.extend(result.iter().filter(|plan| plan.optimal).map(|plan| plan.grid_cost));
            assert!(result.iter().all(|plan| plan.guaranteed));
            assert_eq!(
                result.map(drop).map_err(|failure| failure.status),
                verdict,
                "seed {seed}, {algorithm}"
            );
        }
        assert!(optima.iter().all(|&cost| cost == optima[0]), "seed {seed}: {optima:?}");
        found += usize::from(verdict.is_ok());
    }
    assert!(found > 100);
}

#[test]
fn a_trace_expands_only_what_it_opened_and_watches_a_hopeless_search_too() {
    let costmap =
        inflate(&walled(2.0, 2.0, &[[1.0, 0.0, 1.05, 2.0]]), |options| options.robot.radius = 0.0);
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    let result = Planner::new().trace(&costmap, &trip((0.5, 1.0), (1.5, 1.0)), |step| {
        assert!(
            !closed.contains(&step.at)
                && step.parent.is_none_or(|parent| closed.last() == Some(&parent))
        );
        assert!(!step.closed || open.contains(&step.at));
        if step.closed { &mut closed } else { &mut open }.push(step.at);
    });
    assert_eq!((result.unwrap_err().status, closed.len()), (Status::NoPath, 20 * 40));
}

#[test]
fn on_a_roadmap_too() {
    for seed in 0..500 {
        let (mut rng, mut roadmap) = (Rng::with_seed(seed), Roadmap::default());
        let count = rng.usize(2..30);
        for _ in 0..count {
            roadmap.add_place(Point::new(rng.f64() * 20.0, rng.f64() * 20.0)).unwrap();
        }
        let lanes: Vec<_> = (0..2 * count)
            .map(|_| (rng.usize(..count), rng.usize(..count), rng.u32(1..40)))
            .collect();
        lanes
            .iter()
            .for_each(|&(from, to, cost)| roadmap.add_lane(from, to, Some(cost.into())).unwrap());
        let next = |&place: &usize| {
            lanes.iter().filter(move |lane| lane.0 == place).map(|lane| (lane.1, lane.2))
        };
        let best = dijkstra(&0, next, |&place| place == 1).map(|(_, cost)| f64::from(cost));
        let options = random_options(&mut rng).search;
        for algorithm in algorithms() {
            let way = roadmap.search(0, 1, algorithm, &options).unwrap();
            assert_eq!(way.is_some(), best.is_some(), "seed {seed}, {algorithm}");
            assert!(
                way.is_none_or(|way| !way.optimal || Some(way.cost) == best),
                "seed {seed}, {algorithm}"
            );
        }
        assert!(roadmap.search(0, count, Algorithm::AStar, &options).is_err());
    }
}
