//! The same shift for robots that pass through each other.

use super::outcome::per_hour;
use super::workload::Workload;

/// The jobs an hour. A robot without a job is on its way back to its parking place, or there.
pub(super) fn free_flow(workload: &Workload, robots: usize) -> f64 {
    // Each robot's place, and from when it is free there.
    let mut fleet: Vec<(usize, f64)> =
        workload.bays[..robots].iter().map(|&bay| (bay, 0.0)).collect();
    let (mut done, mut makespan) = (0, 0.0_f64);
    for job in workload.queue(robots).into_iter().map(|job| workload.jobs[job]) {
        let offer = |robot: usize| {
            let (place, free) = fleet[robot];
            let bay = workload.bays[robot];
            let [direct, from_its_bay] =
                [place, bay].map(|start| workload.seconds(start, job.from));
            let back = workload
                .seconds(place, bay)
                .map_or(0.0, |way| ((job.release - free) / way).clamp(0.0, 1.0));
            let fetching =
                direct? + if back > 0.0 { back * (from_its_bay? - direct?) } else { 0.0 };
            Some(([free.max(job.release), fetching], robot))
        };
        let best = (0..robots)
            .filter_map(offer)
            .reduce(|best, next| if next.0 < best.0 { next } else { best });
        let Some((([taken, fetching], robot), carrying)) =
            best.zip(workload.seconds(job.from, job.to))
        else {
            continue;
        };
        fleet[robot] = (job.to, taken + fetching + job.load + carrying + job.unload);
        (done, makespan) = (done + 1, makespan.max(fleet[robot].1));
    }
    per_hour(done, makespan)
}
