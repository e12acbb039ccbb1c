//! How the robot stands at each place. Where it cannot turn, it must leave as it came in.

use std::f64::consts::PI;

use rayon::prelude::*;
use wideberth_core::{Costmap, Planner, Request, Station, wrapped};

use super::driving::can_spin;

/// So many other places are tried for one that has a route to a place.
const MOST_PARTNERS: usize = 3;

/// The site's places. One without a yaw gets the yaw of its shortest round trip, if the robot cannot turn there.
pub(super) fn with_yaws(
    costmap: &Costmap,
    request: &(impl Fn(&Station, &Station) -> Request + Sync),
) -> Vec<Station> {
    let places = costmap.zones().stations();
    let settled = |planner: &mut Planner, (index, place): (usize, &Station)| {
        let is_open = !place.has_yaw && !can_spin(costmap, place.pose.position);
        let partners = (1..places.len()).take(MOST_PARTNERS).filter(|_| is_open);
        let mut partners = partners.map(|step| &places[(index + step) % places.len()]);
        let mut plan =
            |from: &Station, to: &Station| planner.plan(costmap, &request(from, to)).ok();
        let with_its_best_yaw = |partner: &Station| {
            let arrives = plan(partner, place)?.path.poses.last()?.yaw;
            let leaves = plan(place, partner)?.path.poses[0].yaw;
            let across = arrives + wrapped(leaves - arrives) / 2.0;
            let round_trips =
                [arrives, leaves, across, across + PI].into_iter().filter_map(|yaw| {
                    let mut turned = place.clone();
                    (turned.pose.yaw, turned.has_yaw) = (wrapped(yaw), true);
                    let plans = [plan(partner, &turned)?, plan(&turned, partner)?];
                    // No lane is driven backwards.
                    let is_forwards = plans.iter().all(|plan| plan.path.cusps().is_empty());
                    is_forwards.then(|| (plans[0].length + plans[1].length, turned))
                });
            round_trips.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, turned)| turned)
        };
        partners.find_map(with_its_best_yaw).unwrap_or_else(|| place.clone())
    };
    places.par_iter().enumerate().map_init(Planner::new, settled).collect()
}
