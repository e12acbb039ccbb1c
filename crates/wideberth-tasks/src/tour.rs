//! The quickest order in which to visit places.

use wideberth_core::{
    Cancel, Costmap, Failure, Plan, PlanOptions, Planner, Request, Station, plan_matrix,
};

use crate::error::Error;
use crate::ordering::{BARRED, anneal, exact, greedy, total};
use crate::trips::between;

/// The most places of a tour.
pub const MAX_STOPS: usize = 1000;
/// The order of up to so many places is the best.
const MOST_EXACT: usize = 15;
/// Each round anneals the best order so far from this heat, with so many tries for each place.
const HEATS: [f64; 4] = [0.6, 0.4, 0.3, 0.2];
/// Fewer places than this get the same time, in which they start afresh more often.
const THOROUGH: usize = 240;
const TRIES: usize = 15_000;

/// Places in their order, and the path through them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tour {
    /// Indices of the places, beginning with 0. A closed tour's way back is not listed.
    pub order: Vec<usize>,
    /// The trip through all of them.
    pub request: Request,
    /// Where no order has a path, this explains one of the legs that have none.
    pub result: Result<Plan, Failure>,
}

/// The order of the least sum that begins at place 0, and comes back there unless it `is_open`.
/// `seconds[from][to]` is `None` where there is no way.
pub fn best_order(seconds: &[Vec<Option<f64>>], is_open: bool, cancel: &Cancel) -> Vec<usize> {
    let count = seconds.len();
    let home = |from: usize| if is_open || from == 0 { Some(0.0) } else { seconds[from][0] };
    let rows = (0..count).flat_map(|from| seconds[from].iter().copied().chain([home(from)]));
    let table: Vec<f64> =
        rows.map(|step| step.unwrap_or(BARRED)).chain(vec![BARRED; count + 1]).collect();
    let cost = |from: usize, to: usize| table[from / 2 * (count + 1) + to / 2];
    let annealed = |attempt: usize| {
        let mut order = greedy(count + 1, &cost);
        for (round, heat) in HEATS.into_iter().enumerate() {
            // The number of tries is also the seed.
            anneal(&mut order, &cost, TRIES * count + HEATS.len() * attempt + round, heat, cancel);
        }
        order
    };
    let order = if count <= MOST_EXACT {
        exact(count + 1, &cost)
    } else {
        let attempts = (0..(THOROUGH / count).max(1)).map(annealed);
        attempts.min_by(|a, b| total(a, &cost).total_cmp(&total(b, &cost))).expect("there is one")
    };
    order[..count].iter().map(|visit| visit / 2).collect()
}

/// Visits all `places` in the least time, from the first. `progress` hears of each trip between two
/// of them that has been planned.
pub fn tour(
    costmap: &Costmap,
    places: &[Station],
    is_open: bool,
    options: PlanOptions,
    cancel: &Cancel,
    progress: impl Fn() + Sync,
) -> Result<Tour, Error> {
    wideberth_core::Error::check_range(
        "the number of places",
        places.len() as f64,
        2.0,
        MAX_STOPS as f64,
    )?;
    let trip = |from: usize, to: usize| {
        let mut request = between(&places[from], &places[to], options);
        (request.options.explain, request.cancel) = (false, Some(cancel.clone()));
        request
    };
    let duration = |result: Result<Plan, Failure>| {
        progress();
        result.ok().map(|plan| plan.duration)
    };
    let table = plan_matrix(costmap, places.len(), trip, duration);
    let seconds: Vec<Vec<_>> =
        table.into_iter().map(|row| row.into_iter().map(Option::flatten).collect()).collect();
    let order = best_order(&seconds, is_open, cancel);
    let stops: Vec<usize> = order.iter().copied().chain((!is_open).then_some(0)).collect();
    let mut request = trip(0, stops[stops.len() - 1]);
    request.options.explain = options.explain;
    for (number, &stop) in stops[..stops.len() - 1].iter().enumerate().skip(1) {
        request.via.push(places[stop].pose);
        request.any_yaw.extend((!places[stop].has_yaw).then_some(number));
    }
    let result = Planner::new().plan(costmap, &request);
    if cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(Tour { order, request, result }) }
}
