//! Coverage against an oracle that tries every cell with every place of the tool.

use fastrand::Rng;
use nalgebra::{Rotation2, Vector2};
use wideberth_core::*;
use wideberth_tasks::*;

use crate::common::*;

fn start() -> Pose {
    Pose::new(1.0, 1.0, 0.5)
}

/// The robot's origin and the tool's centre, about every 5 mm of the tool's way.
fn tool_places(coverage: &Coverage, tool: Tool) -> Vec<[Point2<f64>; 2]> {
    let mut places = Vec::new();
    for step in coverage
        .working
        .iter()
        .flat_map(|&[first, last]| coverage.plan.path.poses[first..=last].windows(2))
    {
        let turn = wrapped(step[1].yaw - step[0].yaw);
        let count = 10 + (200.0 * turn.abs() * Vector2::from(tool.offset).norm()) as u32;
        for share in (0..=count).map(|index| f64::from(index) / f64::from(count)) {
            let origin = step[0].position.lerp(&step[1].position, share);
            places.push([
                origin,
                origin + Rotation2::new(step[0].yaw + share * turn) * Vector2::from(tool.offset),
            ]);
        }
    }
    places
}

/// For each cell, whether a tool that is `wider` passes over it, and whether it does so in plain sight of the robot.
fn oracle(grid: &OccupancyGrid, places: &[[Point2<f64>; 2]], radius: f64) -> [Vec<bool>; 2] {
    let geometry = grid.geometry();
    let is_free = |at: Point2<f64>| {
        geometry.cell_at(at).is_some_and(|cell| grid.get(cell) == Occupancy::Free)
    };
    let [mut is_near, mut is_seen] = [(); 2].map(|()| vec![false; grid.cells().len()]);
    for &[origin, tool] in places {
        for cell in geometry
            .cells_around([-radius, radius].map(|shift| tool + Vector2::repeat(shift)))
            .cells()
        {
            let (index, at) = (cell.y * geometry.width() + cell.x, geometry.centre(cell));
            if !is_seen[index] && (at - tool).norm() <= radius && is_free(at) {
                is_near[index] = true;
                is_seen[index] =
                    (0..60).all(|step| is_free(origin.lerp(&at, f64::from(step) / 60.0)));
            }
        }
    }
    [is_near, is_seen]
}

fn random_case(seed: u64) -> (Costmap, CoverageRequest) {
    let rng = &mut Rng::with_seed(seed);
    let costmap = Costmap::new(random_floor(rng), &robots()[seed as usize % 3]).unwrap();
    let offset =
        if seed % 4 == 3 { [0.3 * rng.f64() - 0.1, 0.3 * rng.f64() - 0.15] } else { [0.0; 2] };
    let mut request = CoverageRequest::new(start(), Tool { width: 0.35 + 0.6 * rng.f64(), offset });
    request.angle = (seed % 5 == 4).then(|| 3.0 * rng.f64());
    (costmap, request)
}

#[test]
fn any_robot_and_tool_gets_a_safe_path_that_covers_what_it_says_and_nothing_behind_a_wall() {
    for seed in 0..24 {
        let (costmap, request) = random_case(seed);
        let coverage = cover(&costmap, &request, |_| ()).unwrap();
        let (path, floor) = (&coverage.plan.path, &coverage.floor);
        assert!(
            check(&costmap, path, false).violations.is_empty()
                && path.poses[0].position == start().position,
            "seed {seed}"
        );
        let (places, radius) = (tool_places(&coverage, request.tool), request.tool.width / 2.0);
        let [at_most, seen] = oracle(costmap.grid(), &places, radius + 0.01);
        let [_, at_least] = oracle(costmap.grid(), &places, radius - 0.01);
        let done: Vec<bool> = floor.done.cells().map(|cell| cell == Occupancy::Occupied).collect();
        let count =
            |is_odd: &dyn Fn(usize) -> bool| (0..done.len()).filter(|&cell| is_odd(cell)).count();
        assert_eq!(count(&|cell| done[cell] && !at_most[cell]), 0, "seed {seed}");
        // The two may differ in a line of sight that grazes a corner.
        assert!(
            count(&|cell| done[cell] && !seen[cell]) < 8
                && count(&|cell| at_least[cell] && !done[cell]) < 8,
            "seed {seed}"
        );
        assert!(
            (count(&|cell| done[cell]) as f64 * 0.0025 - floor.covered_area).abs()
                < 0.01 * floor.covered_area,
            "seed {seed}"
        );
        println!(
            "seed {seed}: {:.3} {:.2}",
            floor.share(),
            coverage.plan.length * request.tool.width / floor.covered_area
        );
        let least =
            if request.tool.offset == [0.0; 2] { [0.98, 0.9, 0.8][seed as usize % 3] } else { 0.8 };
        assert!(floor.share() > least, "seed {seed}: {}", floor.share());
    }
}

#[test]
fn to_stop_anywhere_and_resume_covers_as_much_without_doing_the_rest_again() {
    for seed in 0..18 {
        let (costmap, mut request) = random_case(seed);
        let whole = cover(&costmap, &request, |_| ()).unwrap();
        let stop = (whole.plan.path.poses.len() as f64 * (0.3 + 0.6 * Rng::with_seed(seed).f64()))
            as usize;
        let begun = whole
            .working
            .iter()
            .filter(|ends| ends[0] < stop)
            .map(|&[first, last]| &whole.plan.path.poses[first..=last.min(stop)]);
        request.done =
            Some(measure_coverage(&costmap, &request, &Vec::from_iter(begun)).unwrap().done);
        request.start.0 = whole.plan.path.poses[stop];
        let rest = cover(&costmap, &request, |_| ()).unwrap();
        let slack = if costmap.robot().steers() { 0.025 } else { 0.01 };
        assert!(
            rest.floor.covered_area > (1.0 - slack) * whole.floor.covered_area,
            "seed {seed}: {} {}",
            rest.floor.share(),
            whole.floor.share()
        );
        let driven = whole.plan.path.cut(0..=stop).length();
        assert!(
            rest.plan.length < whole.plan.length - driven / 2.0,
            "seed {seed}: {} of {} after {driven}",
            rest.plan.length,
            whole.plan.length
        );
    }
}

#[test]
fn an_empty_room_gets_its_border_and_then_the_fewest_stripes_along_its_length() {
    let costmap = Costmap::new(walled(12.0, 4.8, &[]), &CostmapOptions::for_radius(0.3)).unwrap();
    let coverage = cover(
        &costmap,
        &CoverageRequest::new(start(), Tool { width: 0.6, offset: [0.0; 2] }),
        |_| (),
    )
    .unwrap();
    let poses = &coverage.plan.path.poses;
    assert_eq!(coverage.stripes.len(), 6);
    for &[first, last] in &coverage.stripes {
        let [from, to] = [first, last].map(|index| poses[index].position);
        assert!((from.y - to.y).abs() < 1e-6, "{from} to {to}");
    }
    assert!(coverage.plan.length < 1.1 * 12.0 * 4.8 / 0.6 && coverage.floor.share() > 0.99);
}

#[test]
fn the_body_stays_in_its_area_and_each_missed_patch_has_its_cause() {
    let walls = [
        [6.0, 0.0, 6.1, 1.0],
        [6.0, 1.3, 6.1, 2.5],
        [6.0, 2.5, 9.0, 2.6],
        [7.0, 4.0, 7.1, 5.0],
        [7.0, 6.0, 7.1, 7.0],
        [7.0, 4.0, 9.0, 4.1],
    ];
    let zone = |kind, [x0, y0, x1, y1]: [f64; 4]| {
        Zone::new(&format!("at {x0}"), kind, &[[x0, y0], [x1, y0], [x1, y1], [x0, y1]]).unwrap()
    };
    let zones = Zones::new(vec![
        zone(ZoneKind::KeepOut, [3.0, 4.0, 4.5, 5.5]),
        zone(ZoneKind::OneWay(0.0), [6.8, 4.8, 7.3, 6.2]),
    ])
    .unwrap();
    for options in robots() {
        let costmap = Costmap::with_zones(walled(9.0, 7.0, &walls), &options, &zones).unwrap();
        let mut request = CoverageRequest::new(start(), Tool { width: 0.5, offset: [0.0; 2] });
        let floor = cover(&costmap, &request, |_| ()).unwrap().floor;
        let cause = |x: usize, y: usize| floor.causes[2 * y * 180 + 2 * x];
        assert_eq!(
            [cause(75, 12), cause(37, 47)],
            [Some(MissCause::TooNarrow), Some(MissCause::Rule)]
        );
        assert!(
            cause(82, 55) == Some(MissCause::Rule)
                || options.robot.turning_radius > 0.0 && cause(82, 55).is_some()
        );

        request.area =
            vec![[[2.0, 0.5], [5.5, 1.0], [5.0, 3.8], [2.0, 3.5]].map(Point2::from).into()];
        request.end = Some((start(), true));
        let coverage = cover(&costmap, &request, |_| ()).unwrap();
        let (poses, ring) = (&coverage.plan.path.poses, &request.area[0]);
        let depth = |at: Point2<f64>| {
            (0..4)
                .map(|edge| {
                    (ring[(edge + 1) % 4] - ring[edge]).normalize().perp(&(at - ring[edge]))
                })
                .fold(f64::MAX, f64::min)
        };
        assert!(
            coverage
                .working
                .iter()
                .flat_map(|&[first, last]| &poses[first..=last])
                .all(|pose| depth(pose.position) > 0.1)
        );
        assert!(poses[poses.len() - 1] == start() && coverage.floor.covered_area > 5.0);
    }
}

#[test]
fn a_car_with_a_long_nose_mows_along_the_walls_too() {
    let mut car = rectangle(0.6, 0.2, 0.35);
    car.robot.turning_radius = 0.6;
    let costmap = Costmap::new(walled(16.0, 10.0, &[]), &car).unwrap();
    let request =
        CoverageRequest::new(Pose::new(2.0, 2.0, 0.0), Tool { width: 0.7, offset: [0.0; 2] });
    let done = cover(&costmap, &request, |_| ()).unwrap().floor.done;
    for at in [[8.0, 0.25], [8.0, 9.75], [0.25, 5.0], [15.75, 5.0]] {
        let cell = costmap.geometry().cell_at(at.into()).unwrap();
        assert_eq!(done.get(cell), Occupancy::Occupied, "{at:?}");
    }
}
