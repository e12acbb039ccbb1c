//! The trips between places, and their *stretch*: their length on the lanes over that of their free routes.

use rayon::prelude::*;

use super::network::Network;
use super::routing::Router;

#[derive(Clone, Copy)]
pub(super) struct Trip {
    pub(super) places: [usize; 2],
    /// The length of its free route.
    pub(super) free: f64,
}

/// The stretch of each trip. It is infinite for one that has no lanes.
pub(super) fn stretches(network: &Network<'_>, trips: &[Trip]) -> Vec<f64> {
    let router = Router::new(network);
    let lengths: Vec<Vec<f64>> =
        (0..network.places()).into_par_iter().map(|place| router.lengths_from(place)).collect();
    trips.iter().map(|&Trip { places: [from, to], free }| lengths[from][to] / free).collect()
}

pub(super) fn mean(stretches: &[f64]) -> f64 {
    if stretches.is_empty() { 1.0 } else { stretches.iter().sum::<f64>() / stretches.len() as f64 }
}

/// What a changed network must still do for the trips that have lanes now.
pub(super) struct Demand {
    /// For each place, the trips from it, each with the most stretch that it may get.
    trips: Vec<Vec<(Trip, f64)>>,
    count: usize,
}

impl Demand {
    /// No trip may be stretched past `worst`, unless it is already.
    pub(super) fn new(network: &Network<'_>, all: &[Trip], worst: f64) -> Self {
        let mut trips = vec![Vec::new(); network.places()];
        for (&trip, now) in all.iter().zip(stretches(network, all)) {
            trips[trip.places[0]].extend(now.is_finite().then_some((trip, worst.max(now + 1e-9))));
        }
        Self { count: trips.iter().map(Vec::len).sum(), trips }
    }

    /// The mean stretch, unless a trip is stretched too far. A trip earns nothing by being shorter than
    /// its free route, which has its reasons.
    pub(super) fn mean_stretch(&self, network: &Network<'_>) -> Option<f64> {
        let router = Router::new(network);
        let sum_from = |(place, trips): (usize, &Vec<(Trip, f64)>)| {
            let lengths = router.lengths_from(place);
            let stretch = |&(trip, most): &(Trip, f64)| {
                Some((lengths[trip.places[1]] / trip.free).max(1.0)).filter(|&it| it <= most)
            };
            trips.iter().map(stretch).sum::<Option<f64>>()
        };
        let sum: Option<f64> = self.trips.iter().enumerate().map(sum_from).sum();
        Some(sum? / self.count.max(1) as f64)
    }
}
