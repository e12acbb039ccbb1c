//! The places of a site that a robot cannot stand at, get to, or leave.

use rayon::prelude::*;
use serde::Serialize;
use wideberth_core::{Cancel, Cause, Costmap, Failure, PlannerPool, Pose, Station};
use wideberth_map::on_one_line;

use crate::place::{Place, request};
use crate::setup::Setup;

/// So many places are tried as the one from which the others are visited.
const MOST_HUBS: usize = 3;
/// An explanation takes several searches, so only the first faults get one.
const MOST_EXPLAINED: usize = 20;

#[derive(Clone, Serialize)]
pub struct PlaceFault {
    pub place: String,
    pub message: String,
    /// Where to look.
    pub at: [f64; 2],
}

struct Trips<'a> {
    setup: &'a Setup,
    costmap: &'a Costmap,
    planners: &'a PlannerPool,
    cancel: &'a Cancel,
}

/// If every place can be reached from one of them and has a way back, each has a way to every other.
/// So this plans two trips for each place, and not one for each pair.
pub fn place_faults(
    setup: &Setup,
    costmap: &Costmap,
    planners: &PlannerPool,
    cancel: &Cancel,
) -> Vec<PlaceFault> {
    let trips = Trips { setup, costmap, planners, cancel };
    let (mut faults, mut usable) = (Vec::new(), Vec::new());
    for station in costmap.zones().stations() {
        match trips.fault_of_its_own(station) {
            Some(fault) => faults.push(fault),
            None => usable.push(station),
        }
    }
    // The hub may itself be cut off, and would then blame all the others.
    let mut best: Option<Vec<(&Station, &Station, bool)>> = None;
    for hub in usable.iter().step_by(usable.len().div_ceil(MOST_HUBS).max(1)) {
        let failed = trips.failed_with(hub, &usable);
        let is_central = 2 * failed.len() < usable.len();
        best = best.into_iter().chain([failed]).min_by_key(Vec::len);
        if is_central {
            break;
        }
    }
    let explained = best.unwrap_or_default().into_par_iter().enumerate();
    faults.par_extend(explained.filter_map(|(index, (hub, station, is_outward))| {
        let ([from, to], words) = match is_outward {
            true => ([hub, station], "cannot be reached from"),
            false => ([station, hub], "can be reached, but has no way back to"),
        };
        let failure = trips.failure(from.into(), to.into(), index < MOST_EXPLAINED)?;
        Some(trips.fault(station, &format!("{words} `{}`", on_one_line(&hub.name)), &failure))
    }));
    faults
}

impl Trips<'_> {
    fn failure(&self, from: Place, to: Place, explain: bool) -> Option<Failure> {
        let mut trip = request(from, &[], to, self.setup.plan);
        (trip.options.tolerance, trip.options.explain) = (0.0, explain);
        trip.cancel = Some(self.cancel.clone());
        self.planners.with(|planner| planner.plan(self.costmap, &trip)).err()
    }

    fn fault(&self, station: &Station, words: &str, failure: &Failure) -> PlaceFault {
        let why = failure.in_unit(self.setup.unit()).to_string();
        // The failure of a trip from a place to itself calls that its start or its goal.
        let why = match words {
            "does not hold the robot" => {
                why.replacen("the start", "the place", 1).replacen("the goal", "the place", 1)
            }
            _ => why,
        };
        PlaceFault {
            place: station.name.clone(),
            message: format!("`{}` {words}: {why}", on_one_line(&station.name)),
            at: failure.at.unwrap_or(station.pose.position).into(),
        }
    }

    /// The robot does not fit there, or cannot drive its approach.
    fn fault_of_its_own(&self, station: &Station) -> Option<PlaceFault> {
        let of_the_line = |entry: Pose| {
            let entry = Place { pose: entry, has_yaw: true };
            let trips = [(station.into(), entry), (entry, station.into())];
            let mut failures = trips.into_iter().filter_map(|(a, b)| self.failure(a, b, false));
            failures.find(|failure| failure.cause == Cause::Approach)
        };
        if let Some(failure) = self.failure(station.into(), station.into(), true) {
            return Some(self.fault(station, "does not hold the robot", &failure));
        }
        Some(self.fault(station, "cannot be used", &of_the_line(station.entry()?)?))
    }

    /// Each place that has no way from or to the hub, and whether it is the way there that fails.
    fn failed_with<'s>(
        &self,
        hub: &'s Station,
        all: &[&'s Station],
    ) -> Vec<(&'s Station, &'s Station, bool)> {
        let fails =
            |from: &Station, to: &Station| self.failure(from.into(), to.into(), false).is_some();
        let others = all.par_iter().filter(|station| station.name != hub.name);
        others
            .filter_map(|&station| {
                let is_outward = fails(hub, station);
                (is_outward || fails(station, hub)).then_some((hub, station, is_outward))
            })
            .collect()
    }
}
