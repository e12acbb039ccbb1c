//! A case that holds a group of robots, which are planned as traffic.

use crate::mission::Mission;
use crate::record::Outcome;
use wideberth_core::Unit;

use super::judge;
use crate::cases::Case;

/// The result that speaks for the group: its first failure, or else the path that arrives last.
pub(super) fn outcome(mission: &Mission) -> &Outcome {
    let lateness = |index: &usize| mission.journeys[*index].arrival().unwrap_or(f64::INFINITY);
    let last = (0..mission.journeys.len()).rev().max_by(|a, b| lateness(a).total_cmp(&lateness(b)));
    &mission.journeys[last.unwrap_or(0)].result
}

/// A case's demands on a path apply to each robot's. A failure that it expects must be the first.
pub(super) fn faults(case: &Case<'_>, mission: &Mission, unit: Unit) -> Vec<String> {
    if case.expect.is_some() {
        return judge::faults(case, outcome(mission), unit);
    }
    let mut faults = Vec::new();
    for (robot, journey) in mission.robots.iter().zip(&mission.journeys) {
        let late = journey
            .arrival()
            .zip(case.written.max_arrival)
            .filter(|(arrival, most)| arrival > most);
        let late = late.map(|(arrival, most)| {
            format!("it arrives after {arrival:.1} s, over max_arrival {most}")
        });
        let own = judge::faults(case, &journey.result, unit).into_iter().chain(late);
        faults.extend(own.map(|fault| format!("{}: {fault}", robot.name)));
    }
    faults
}
