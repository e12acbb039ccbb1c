//! Makes a sparse network of lanes between a site's places.
//!
//! The free routes are the demand. A trip gets lanes only if those that are there take it too far
//! round, and the longest trips come first, so that the others merge into their trunks. That first
//! network is then simplified, and last its long roads get a lane each way.

use wideberth_core::{
    Cancel, Costmap, Failure, KeepSide, Plan, PlanOptions, Planner, Request, Station, plan_matrix,
};

use super::demand::{Demand, Trip, mean, stretches};
use super::finish::finish;
use super::graph::LaneGraph;
use super::laying::{Manner, lay};
use super::network::Network;
use super::routing::{Router, drop_the_unused};
use super::simplify::simplify;
use super::stops::with_yaws;
use super::widen::{Limits, widen};
use crate::error::Error;
use crate::trips::between;

/// The most places that lanes are made for.
pub const MAX_LANE_PLACES: usize = 300;
/// Trips on the lanes over free ones, on average and at worst: before roads are widened, and after.
const MEAN: [f64; 2] = [1.04, 1.049];
const WORST: [f64; 2] = [1.23, 1.248];
/// No road is widened once there are so many nodes for each place, or for each of so few places.
const NODES_FOR_A_PLACE: usize = 11;
const FEWEST_PLACES: usize = 4;
/// Places that are fewer metres apart need no lane between them.
const SHORTEST_TRIP: f64 = 0.1;
/// In each pass, the trips that are so many times too long get lanes. Later ones run only while the mean is too high.
const PASSES: [f64; 6] = [1.6, WORST[0], WORST[0], 1.15, 1.1, 1.07];
/// The ways of following a route, in the order in which they are tried.
const MANNERS: [Manner; 5] = [
    Manner { discount: 0.8, spacing: 0.6, longest: 10.0, is_tidy: true, is_faultless: true },
    Manner { discount: 0.95, spacing: 0.35, longest: 6.0, is_tidy: true, is_faultless: true },
    Manner { discount: 0.9, spacing: 0.25, longest: 3.0, is_tidy: false, is_faultless: true },
    Manner { discount: 2.0, spacing: 0.25, longest: 3.0, is_tidy: false, is_faultless: true },
    Manner { discount: 0.9, spacing: 0.15, longest: 2.0, is_tidy: false, is_faultless: false },
];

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

/// Makes lanes between the costmap's places. A robot keeps to the side of `options`, and else to the
/// right. `progress` hears the share that is done.
pub fn make_lanes(
    costmap: &Costmap,
    options: PlanOptions,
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
    let trip = |from: &Station, to: &Station| {
        let mut request = between(from, to, options);
        let own = &mut request.options;
        (own.explain, own.tolerance, own.dense, own.keep_side) = (false, 0.0, true, KeepSide::None);
        request.cancel = Some(cancel.clone());
        request
    };
    let places = with_yaws(costmap, &trip);
    let request = |from: usize, to: usize| trip(&places[from], &places[to]);
    let trips = free_trips(costmap, &request);
    progress(0.2);
    let mut network = Network::new(costmap, &places);
    for most in PASSES {
        if most >= WORST[0] || mean(&stretches(&network, &trips)) > MEAN[0] {
            serve(&mut network, &trips, most, &request, cancel);
        }
    }
    progress(0.5);
    let demand = Demand::new(&network, &trips, WORST[0]);
    simplify(&mut network, &demand, MEAN[0], cancel);
    if cancel.is_cancelled() {
        return Err(Error::Cancelled);
    }
    progress(0.9);
    drop_the_unused(&mut network);
    let demand = Demand::new(&network, &trips, WORST[1]);
    let nodes = NODES_FOR_A_PLACE * places.len().max(FEWEST_PLACES);
    widen(&mut network, &demand, options.keep_side, &Limits { mean_stretch: MEAN[1], nodes });
    drop_the_unused(&mut network);
    let stretches = stretches(&network, &trips);
    let worst_stretch = stretches.iter().copied().reduce(f64::max).unwrap_or(1.0);
    Ok(MadeLanes { graph: finish(network), mean_stretch: mean(&stretches), worst_stretch })
}

/// The trips that have a free route, the longest first.
fn free_trips(costmap: &Costmap, request: &(impl Fn(usize, usize) -> Request + Sync)) -> Vec<Trip> {
    let count = costmap.zones().stations().len();
    let length = |result: Result<Plan, Failure>| {
        result.ok().filter(|plan| plan.path.escape_poses == 0).map(|plan| plan.length)
    };
    let lengths = plan_matrix(costmap, count, request, length);
    let pairs = (0..count).flat_map(|from| (0..count).map(move |to| [from, to]));
    let mut trips: Vec<Trip> = pairs
        .filter_map(|places @ [from, to]| Some(Trip { places, free: lengths[from][to]?? }))
        .filter(|trip| trip.free > SHORTEST_TRIP)
        .collect();
    trips.sort_by(|a, b| b.free.total_cmp(&a.free));
    trips
}

/// Lays lanes for each trip that is stretched more than `most`.
fn serve(
    network: &mut Network<'_>,
    trips: &[Trip],
    most: f64,
    request: &impl Fn(usize, usize) -> Request,
    cancel: &Cancel,
) {
    let (mut planner, mut router) = (Planner::new(), Router::new(network));
    // New lanes make no trip longer, so these are looked up again only where they are too long.
    let mut lengths = vec![vec![f64::INFINITY; network.places()]; network.places()];
    for &Trip { places: [from, to], free } in trips.iter().take_while(|_| !cancel.is_cancelled()) {
        let mut route = None;
        for manner in MANNERS.into_iter().filter(|manner| manner.is_tidy || most >= WORST[0]) {
            let longest = if manner.is_faultless { most * free } else { f64::MAX };
            if lengths[from][to] > longest {
                lengths[from] = router.lengths_from(from);
            }
            if lengths[from][to] <= longest {
                break;
            }
            let route =
                route.get_or_insert_with(|| planner.plan(network.costmap, &request(from, to)));
            if route.as_ref().is_ok_and(|route| lay(network, [from, to], &route.path.poses, manner))
            {
                router = Router::new(network);
            }
        }
    }
    drop_the_unused(network);
}
