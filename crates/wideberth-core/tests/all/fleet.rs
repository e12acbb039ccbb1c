//! Routes on a changing map.

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;

fn random_routes(
    rng: &mut Rng,
    geometry: &Geometry,
    count: usize,
) -> Vec<(CostmapOptions, Request)> {
    let route = |_| {
        let mut request = Request::new(random_pose(rng, geometry), random_pose(rng, geometry));
        request.options.explain = false;
        (CostmapOptions::for_radius([0.08, 0.15][rng.usize(..2)]), request)
    };
    (0..count).map(route).collect()
}

#[test]
fn after_any_change_every_route_is_safe_and_none_is_clearly_too_long() {
    let (mut untouched, mut replanned) = (0, 0);
    for seed in 0..25 {
        let rng = &mut Rng::with_seed(seed);
        let original = random_map(rng);
        let (mut grid, routes) = (original.clone(), random_routes(rng, original.geometry(), 80));
        let mut fleet = Fleet::new(grid.clone(), routes.clone(), || ()).unwrap();
        for _ in 0..6 {
            let (x, y) =
                (rng.usize(..grid.geometry().width()), rng.usize(..grid.geometry().height()));
            let rect = CellRect { xs: x..x + rng.usize(1..20), ys: y..y + rng.usize(1..8) };
            grid.fill(&rect, [Occupancy::Free, Occupancy::Occupied][rng.usize(..2)]);
            let before: Vec<_> = fleet.results().map(|result| result.ok().cloned()).collect();
            let revisions = fleet.patch(Cell::new(x, y), &grid.crop(&rect).unwrap()).unwrap();
            for (index, (result, (options, request))) in fleet.results().zip(&routes).enumerate() {
                let costmap = fleet.map().costmap(options).unwrap();
                let fresh = Planner::new().plan(&costmap, request);
                let Ok(plan) = result else {
                    assert_eq!(
                        fresh.unwrap_err().status,
                        result.as_ref().unwrap_err().status,
                        "seed {seed}"
                    );
                    continue;
                };
                assert_safe(&costmap, plan);
                if revisions[index] != Revision::Replanned {
                    assert_eq!(
                        plan.path.poses,
                        before[index].as_ref().unwrap().path.poses,
                        "seed {seed}"
                    );
                }
                // The margin, and two cells for what shaping adds to either path.
                let allowed = 1.05 * fresh.unwrap().cost + 2.0 * costmap.geometry().resolution();
                assert!(plan.cost <= allowed, "seed {seed}: {} for {allowed}", plan.cost);
                untouched += usize::from(revisions[index] == Revision::Untouched);
                replanned += usize::from(revisions[index] == Revision::Replanned);
            }
        }
    }
    assert!(untouched > 2000 && replanned > 200, "{untouched} untouched, {replanned} replanned");
}

#[test]
fn taking_a_pallet_away_restores_the_routes_without_planning_all() {
    let grid = walled(20.0, 10.0, &[[10.0, 1.5, 10.2, 4.5], [10.0, 5.5, 10.2, 10.0]]);
    let routes = random_routes(&mut Rng::with_seed(1), grid.geometry(), 200);
    let mut fleet = Fleet::new(grid.clone(), routes, || ()).unwrap();
    let costs = |fleet: &Fleet| fleet.results().flatten().map(|plan| plan.cost).collect::<Vec<_>>();
    let before = costs(&fleet);
    let blocked =
        fleet.replace(with(grid.clone(), Occupancy::Occupied, &[[10.0, 4.5, 10.2, 5.5]])).unwrap();
    assert!(blocked.iter().filter(|&&revision| revision == Revision::Replanned).count() > 40);
    let cleared = fleet.replace(grid).unwrap();
    assert!(cleared.iter().filter(|&&revision| revision == Revision::Untouched).count() > 80);
    assert!(costs(&fleet).iter().zip(before).all(|(after, before)| *after <= 1.05 * before + 1e-9));
}

#[test]
fn goals_stay_where_they_are_when_the_map_grows_and_moves() {
    let request = trip((1.0, 1.0), (7.0, 1.0));
    let mut fleet =
        Fleet::new(room(5.0, 5.0), vec![(CostmapOptions::default(), request.clone())], || ())
            .unwrap();
    assert!(fleet.results().all(|result| result.is_err()));
    let grown =
        OccupancyGrid::free(Geometry::new(120, 80, 0.1, Pose::new(-2.0, -1.5, 0.0)).unwrap());
    assert_eq!(fleet.replace(grown).unwrap(), [Revision::Replanned]);
    assert_eq!(fleet.results().flatten().next().unwrap().path.poses.last(), Some(&request.goal));
}

#[test]
fn a_tracker_withdraws_a_path_only_for_what_lies_ahead_and_its_progress_only_grows() {
    let robot = CostmapOptions::default();
    let mut map = LiveMap::new(room(10.0, 4.0), std::slice::from_ref(&robot)).unwrap();
    let found = plan(&map.costmap(&robot).unwrap(), &trip((1.0, 2.0), (9.0, 2.0))).unwrap();
    let change = map.replace(walled(10.0, 4.0, &[[3.0, 1.5, 3.2, 2.5]])).unwrap();
    let mut tracker = Tracker::new(found);
    for (x, advice) in [(2.0, Advice::Withdraw), (5.0, Advice::Replan), (2.0, Advice::Replan)] {
        tracker.advance(&Pose::new(x, 2.0, 0.0));
        assert_eq!(tracker.review(&map.costmap(&robot).unwrap(), &change), advice, "at {x}");
    }
}

#[test]
fn an_obstacle_on_the_step_that_the_robot_is_on_lies_ahead_however_long_that_step_is() {
    let path = Path::new([1.0, 11.0, 11.5].map(|x| Pose::new(x, 4.0, 0.0)).into());
    let progress = |x| path.progress(&Robot::default(), &Pose::new(x, 4.1, 0.0), 0);
    assert_eq!([1.0, 7.0, 10.9, 11.0, 11.3, 12.0].map(progress), [0, 0, 0, 1, 1, 2]);
}
