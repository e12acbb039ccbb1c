//! Tours against every order there is.

use fastrand::Rng;
use wideberth_core::*;
use wideberth_tasks::*;

use crate::common::*;

fn total(seconds: &[Vec<Option<f64>>], order: &[usize], is_open: bool) -> f64 {
    let stops = [order, if is_open { &[] } else { &[0] }].concat();
    stops.windows(2).map(|leg| seconds[leg[0]][leg[1]].unwrap_or(f64::INFINITY)).sum()
}

fn least(seconds: &[Vec<Option<f64>>], order: &mut Vec<usize>, is_open: bool) -> f64 {
    let left: Vec<usize> = (0..seconds.len()).filter(|place| !order.contains(place)).collect();
    let mut best = if left.is_empty() { total(seconds, order, is_open) } else { f64::INFINITY };
    for next in left {
        order.push(next);
        best = best.min(least(seconds, order, is_open));
        order.pop();
    }
    best
}

#[test]
fn a_few_places_get_the_best_order_though_ways_differ_by_direction_or_are_missing() {
    for seed in 0..120 {
        let (rng, count, is_open) =
            (&mut Rng::with_seed(seed), 2 + seed as usize % 7, seed % 2 == 0);
        let seconds: Vec<Vec<_>> = (0..count)
            .map(|_| (0..count).map(|_| Some(rng.f64()).filter(|&time| time < 0.9)).collect())
            .collect();
        let order = best_order(&seconds, is_open, &Cancel::default());
        let [found, best] =
            [total(&seconds, &order, is_open), least(&seconds, &mut vec![0], is_open)];
        assert!(
            order.len() == count && (found == best || (found - best).abs() < 1e-9),
            "seed {seed}"
        );
    }
}

#[test]
fn many_places_on_a_lattice_get_a_tour_within_one_per_cent_of_the_best() {
    let mut places: Vec<Point2<f64>> =
        (0..80).map(|index| Point2::new(f64::from(index % 10), f64::from(index / 10))).collect();
    Rng::with_seed(1).shuffle(&mut places);
    let seconds: Vec<Vec<_>> = places
        .iter()
        .map(|from| places.iter().map(|to| Some((to - from).norm())).collect())
        .collect();
    let mut order = best_order(&seconds, false, &Cancel::default());
    assert!(total(&seconds, &order, false) < 80.8);
    order.sort_unstable();
    assert!(order.into_iter().eq(0..80));
}

#[test]
fn a_tour_goes_round_a_one_way_loop_once_and_passes_each_place() {
    let places = [[1.0, 1.0], [1.0, 6.0], [8.0, 6.0], [8.0, 1.0]]
        .map(|[x, y]| Station::new("", Pose::new(x, y, 0.0), false));
    for (options, (heading, order)) in robots().into_iter().flat_map(|robot| {
        [(0.0, [0, 3, 2, 1]), (std::f64::consts::PI, [0, 1, 2, 3])]
            .map(|case| (robot.clone(), case))
    }) {
        let lane = Zone::new(
            "lane",
            ZoneKind::OneWay(heading),
            &[[3.0, 0.0], [6.0, 0.0], [6.0, 2.5], [3.0, 2.5]],
        )
        .unwrap();
        let costmap = Costmap::with_zones(
            walled(9.0, 7.0, &[[2.5, 2.5, 6.5, 4.5]]),
            &options,
            &Zones::new(vec![lane]).unwrap(),
        )
        .unwrap();
        let found =
            tour(&costmap, &places, false, PlanOptions::default(), &Cancel::default(), || ())
                .unwrap();
        let plan = found.result.unwrap();
        assert!(found.order == order && plan.length < 26.0, "{:?} {plan}", found.order);
        for (&index, &place) in plan.waypoints.iter().zip(&order[1..]) {
            assert!((plan.path.poses[index].position - places[place].pose.position).norm() < 1e-6);
        }
    }
}
