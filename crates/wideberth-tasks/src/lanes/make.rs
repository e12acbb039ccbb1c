//! Makes a sparse network of lanes between a site's places.
//!
//! The free routes are the demand. A trip gets lanes only if those that are there take it too far
//! round, and the longest trips come first, so that the others merge into their trunks.

use wideberth_core::{Cancel, Costmap, Failure, KeepSide, Plan, PlanOptions, Planner, plan_matrix};

use super::graph::LaneGraph;
use super::laying::{Manner, lay};
use super::network::{Network, Trips};
use crate::error::Error;
use crate::trips::between;

/// The most places that lanes are made for.
pub const MAX_LANE_PLACES: usize = 300;
/// Trips on the lanes over free ones: on average, and at worst.
const MEAN: f64 = 1.045;
const WORST: f64 = 1.24;
/// In each pass, the trips that are so many times too long get lanes. Later ones run only while the mean is too high.
const PASSES: [f64; 6] = [1.6, WORST, WORST, 1.15, 1.1, 1.07];
/// The ways of following a route, in the order in which they are tried.
const MANNERS: [(KeepSide, Manner); 5] = [
    (KeepSide::Right, Manner { discount: 0.8, spacing: 0.6, is_tidy: true, is_faultless: true }),
    (KeepSide::None, Manner { discount: 0.95, spacing: 0.35, is_tidy: true, is_faultless: true }),
    (KeepSide::None, Manner { discount: 0.9, spacing: 0.25, is_tidy: false, is_faultless: true }),
    (KeepSide::None, Manner { discount: 2.0, spacing: 0.25, is_tidy: false, is_faultless: true }),
    (KeepSide::None, Manner { discount: 0.9, spacing: 0.15, is_tidy: false, is_faultless: false }),
];
/// With more places than this, no lane is dropped that some trip takes.
const MOST_THINNED: usize = 40;

/// A network of lanes, and how good it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MadeLanes {
    /// Its first nodes are the places, in their order.
    pub graph: LaneGraph,
    /// The length of a trip between two places on it over that of their free route, on average.
    pub mean_stretch: f64,
    /// The same at worst. It is infinite if a trip that has a free route has no lanes.
    pub worst_stretch: f64,
}

/// Two places, and the length of the free route between them.
type Demand = ([usize; 2], f64);

fn stretch(network: &Network<'_>, demand: &[Demand]) -> [f64; 2] {
    let trips = network.all_trips();
    let all = demand
        .iter()
        .map(|&([from, to], free)| trips[from].ends[to].map_or(f64::INFINITY, |end| end.0 / free));
    let [sum, worst] = all.fold([0.0; 2], |[sum, worst], own| [sum + own, own.max(worst)]);
    [sum / demand.len().max(1) as f64, worst]
}

/// Makes lanes between the costmap's places. A robot keeps to the side of `options`, and else to the
/// right. `progress` hears the share that is done.
pub fn make_lanes(
    costmap: &Costmap,
    mut options: PlanOptions,
    cancel: &Cancel,
    progress: impl Fn(f64),
) -> Result<MadeLanes, Error> {
    let places = costmap.zones().stations();
    wideberth_core::Error::check_range(
        "the number of places",
        places.len() as f64,
        2.0,
        MAX_LANE_PLACES as f64,
    )?;
    (options.explain, options.tolerance, options.dense) = (false, 0.0, true);
    let trip = |[from, to]: [usize; 2], keep_side: KeepSide| {
        let mut request = between(&places[from], &places[to], options);
        request.options.keep_side =
            if keep_side == KeepSide::Right && options.keep_side == KeepSide::Left {
                KeepSide::Left
            } else {
                keep_side
            };
        request.cancel = Some(cancel.clone());
        request
    };
    let length = |result: Result<Plan, Failure>| {
        result.ok().filter(|plan| plan.path.escape_poses == 0).map(|plan| plan.length)
    };
    let lengths =
        plan_matrix(costmap, places.len(), |from, to| trip([from, to], KeepSide::None), length);
    let pairs = (0..places.len()).flat_map(|from| (0..places.len()).map(move |to| [from, to]));
    let mut demand: Vec<Demand> = pairs
        .filter_map(|[from, to]| Some(([from, to], lengths[from][to]??)))
        .filter(|trip| trip.1 > 0.01)
        .collect();
    demand.sort_by(|a, b| b.1.total_cmp(&a.1));

    let (mut network, mut planner) = (Network::new(costmap), Planner::new());
    for (pass, most) in PASSES.into_iter().enumerate() {
        if most < WORST && stretch(&network, &demand)[0] <= MEAN {
            break;
        }
        let mut trips = network.all_trips();
        for &([from, to], free) in &demand {
            for (side, manner) in MANNERS {
                let is_served = |trips: &[Trips]| {
                    trips[from].ends[to]
                        .is_some_and(|end| end.0 <= most * free || !manner.is_faultless)
                };
                if !is_served(&trips) {
                    trips[from] = network.trips_from(from, &network.graph.lanes_at(0));
                }
                if is_served(&trips) || most < WORST && !manner.is_tidy {
                    break;
                }
                if let Ok(route) = planner.plan(costmap, &trip([from, to], side)) {
                    lay(&mut network, [from, to], &route.path.poses, manner);
                }
            }
            if cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
        }
        network.drop_the_unused();
        progress((pass + 1) as f64 / PASSES.len() as f64);
    }
    if places.len() <= MOST_THINNED {
        thin(&mut network, &demand);
    }
    let [mean_stretch, worst_stretch] = stretch(&network, &demand);
    Ok(MadeLanes { graph: network.finish(), mean_stretch, worst_stretch })
}

/// Drops each lane whose loss lengthens no trip by much, the least used first.
fn thin(network: &mut Network<'_>, demand: &[Demand]) {
    let [mean, worst] = stretch(network, demand);
    let mut order: Vec<(usize, [usize; 2])> =
        network.uses().into_iter().zip(network.graph.lanes.iter().map(|lane| lane.ends)).collect();
    order.sort_unstable();
    for (_, ends) in
        order.into_iter().filter(|(uses, _)| worst.is_finite() && 10 * uses < demand.len())
    {
        let Some(index) = network
            .graph
            .lanes
            .iter()
            .position(|lane| lane.ends == ends && !network.is_an_approach(lane))
        else {
            continue;
        };
        let lane = network.graph.lanes.swap_remove(index);
        let [new_mean, new_worst] = stretch(network, demand);
        if new_mean > mean.max(MEAN) || new_worst > worst.max(WORST) {
            network.graph.lanes.push(lane);
        }
    }
    network.drop_the_unused();
}
