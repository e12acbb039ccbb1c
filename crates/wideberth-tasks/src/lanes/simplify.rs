//! Trades a network's clutter against the length of its trips, by simulated annealing.

use fastrand::Rng;
use rayon::prelude::*;
use wideberth_core::Cancel;

use super::clutter::Clutter;
use super::demand::Demand;
use super::edit::{Edit, conflicts};
use super::network::{Ends, Network};
use super::proposals::random_edit;

/// So many edits are tried for each road, and at least so many in all.
const TRIES_FOR_A_ROAD: f64 = 120.0;
const FEWEST_TRIES: f64 = 25_000.0;
/// Unless that is more work than this. An edit's work is the number of places times that of roads.
const MOST_WORK: f64 = 1e9;
/// The metres of clutter that an edit may well add, at first and at last.
const HEAT: [f64; 2] = [1.5, 0.03];
/// What a mean stretch of one more costs, as a multiple of the roads' length: well below its limit, and near it.
const STRAIN: [f64; 2] = [1.0, 40.0];
/// The stretch over which the one gives way to the other.
const KNEE: f64 = 0.002;
/// An edit is not tried out if it would have to lower the mean stretch by more than this.
const MOST_GAIN: f64 = 0.01;
/// The clutter of two roads that crowd each other. No edit may add to those.
const CONFLICT: f64 = 20.0;

/// `most` is the mean stretch that the network may get.
pub(super) fn simplify(network: &mut Network<'_>, demand: &Demand, most: f64, cancel: &Cancel) {
    let (tries, clutter) = (tries(network), Clutter::new(network));
    let length: f64 = network.roads().into_iter().map(|road| network.length(road)).sum();
    let strain = |mean: f64| {
        let past = (mean - most) / KNEE + 2.0;
        let ramp = KNEE * (past.max(0.0) + (-past.abs()).exp().ln_1p());
        length * (STRAIN[0] * mean + STRAIN[1] * ramp)
    };
    let Some(mut mean) = demand.mean_stretch(network) else { return };
    let mut next = 0;
    while !cancel.is_cancelled() {
        // Each step has its own seed and the first success counts, so threads do not change the result.
        let attempt = |step: u32| {
            let rng = &mut Rng::with_seed(step.into());
            let heat = HEAT[0] * (HEAT[1] / HEAT[0]).powf(f64::from(step) / f64::from(tries));
            let allowed = strain(mean) - heat * (1.0 - rng.f64()).ln();
            let edit = random_edit(network, clutter.axis, rng)?;
            let mut changed = edit.drawn_on(network)?;
            let added = added_clutter(&clutter, network, &changed, &edit)?;
            (added + strain(mean - MOST_GAIN) < allowed && edit.try_out(&mut changed))
                .then_some(())?;
            let new = demand.mean_stretch(&changed).filter(|&new| new <= most.max(mean))?;
            (added + strain(new) < allowed).then_some((step + 1, changed, new))
        };
        let steps = (next..tries).into_par_iter().by_exponential_blocks();
        let Some(success) = steps.find_map_first(attempt) else { break };
        (next, *network, mean) = success;
        network.drop_bare_nodes();
    }
}

fn tries(network: &Network<'_>) -> u32 {
    let roads = network.roads().len() as f64;
    let affordable = MOST_WORK / roads / network.places() as f64;
    // Turns where the robot has no room to spin are slow to test.
    let tight = network.is_roomy.iter().filter(|&&is_roomy| !is_roomy).count() as f64;
    let slowness = 1.0 + 3.0 * (tight / network.nodes.len() as f64).powi(2);
    ((TRIES_FOR_A_ROAD * roads).max(FEWEST_TRIES).min(affordable) / slowness) as u32
}

fn added_clutter(
    clutter: &Clutter,
    old: &Network<'_>,
    new: &Network<'_>,
    edit: &Edit,
) -> Option<f64> {
    let roads = edit.roads();
    let is_there = |&&[a, b]: &&Ends| old.lanes.contains(&[a, b]) || old.lanes.contains(&[b, a]);
    let mut gone: Vec<Ends> =
        edit.cut.iter().chain(roads.iter().filter(is_there)).copied().collect();
    let mut nodes = [gone.concat(), roads.concat()].concat();
    gone.sort_unstable();
    gone.dedup();
    nodes.sort_unstable();
    nodes.dedup();
    let mended = conflicts(old, &gone).checked_sub(conflicts(new, &roads))?;
    let added =
        clutter.of(new, &nodes, &roads)? - clutter.of(old, &nodes, &gone).unwrap_or(f64::MAX);
    Some(added - CONFLICT * mended as f64)
}
