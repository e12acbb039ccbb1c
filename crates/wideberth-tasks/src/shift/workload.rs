//! The jobs of a shift, and how long each trip between their places takes a robot alone.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use wideberth_core::{Cancel, Costmap, Failure, MAX_ROBOTS, PlanOptions, PlannerPool, Station};

use super::outcome::JobOutcome;
use crate::error::Error;
use crate::trips::between;

/// The most jobs of a shift.
pub const MAX_JOBS: usize = 100_000;
/// No time of a job is over a week.
const LONGEST: f64 = 604_800.0;

/// A load to carry between two places, which are indices of the costmap's stations. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Job {
    /// Where it is loaded.
    pub from: usize,
    /// Where it is unloaded.
    pub to: usize,
    /// From when it may be taken.
    pub release: f64,
    /// How long loading takes.
    pub load: f64,
    /// How long unloading takes.
    pub unload: f64,
}

impl Job {
    /// Refuses a time that is negative, or over a week.
    pub fn validate(&self) -> Result<(), Error> {
        let times = [("release", self.release), ("load", self.load), ("unload", self.unload)];
        let check =
            |(name, seconds)| wideberth_core::Error::check_range(name, seconds, 0.0, LONGEST);
        Ok(times.into_iter().try_for_each(check)?)
    }
}

/// Jobs on a site, ready to be simulated for fleets of any size.
pub struct Workload {
    pub(super) costmap: Costmap,
    pub(super) options: PlanOptions,
    pub(super) jobs: Vec<Job>,
    /// The parking places, in their order.
    pub(super) bays: Vec<usize>,
    pub(super) cancel: Cancel,
    trips: BTreeMap<[usize; 2], Result<f64, Box<Failure>>>,
}

impl Workload {
    /// Plans the trips that the jobs may need. `cancel` also stops its simulations.
    pub fn new(
        costmap: Costmap,
        options: PlanOptions,
        jobs: Vec<Job>,
        cancel: Cancel,
    ) -> Result<Self, Error> {
        let stations = costmap.zones().stations();
        wideberth_core::Error::check_range(
            "the number of jobs",
            jobs.len() as f64,
            1.0,
            MAX_JOBS as f64,
        )?;
        jobs.iter().try_for_each(Job::validate)?;
        if jobs.iter().any(|job| job.from.max(job.to) >= stations.len()) {
            return Err(Error::Refused("a job names a place that the site does not have".into()));
        }
        let bays: Vec<usize> =
            (0..stations.len()).filter(|&place| stations[place].parking).take(MAX_ROBOTS).collect();
        let sources: BTreeSet<usize> = jobs.iter().map(|job| job.from).collect();
        let sinks: BTreeSet<usize> = jobs.iter().map(|job| job.to).collect();
        let fetches =
            sinks.iter().chain(&bays).flat_map(|&from| sources.iter().map(move |&to| [from, to]));
        let returns = sinks.iter().flat_map(|&from| bays.iter().map(move |&bay| [from, bay]));
        let wanted: BTreeSet<_> =
            jobs.iter().map(|job| [job.from, job.to]).chain(fetches).chain(returns).collect();
        let planners = PlannerPool::default();
        let plan = |ends: [usize; 2]| {
            let mut request = between(&stations[ends[0]], &stations[ends[1]], options);
            request.cancel = Some(cancel.clone());
            let plan = planners.with(|planner| planner.plan(&costmap, &request));
            (ends, plan.map(|plan| plan.duration).map_err(Box::new))
        };
        let trips = wanted.into_par_iter().map(plan).collect();
        Ok(Self { costmap, options, jobs, bays, cancel, trips })
    }

    pub(super) fn station(&self, place: usize) -> &Station {
        &self.costmap.zones().stations()[place]
    }

    /// `None` if there is no way.
    pub(super) fn seconds(&self, from: usize, to: usize) -> Option<f64> {
        self.trips.get(&[from, to])?.as_ref().ok().copied()
    }

    /// Why a job cannot be done even by a robot alone, or would leave that robot trapped.
    pub(super) fn obstacle(&self, job: &Job, robots: usize) -> Option<JobOutcome> {
        let bay = self.bays[..robots].iter().find(|&&bay| self.seconds(bay, job.from).is_some());
        let bay = *bay.unwrap_or(&self.bays[0]);
        let legs = [[bay, job.from], [job.from, job.to], [job.to, bay]];
        legs.into_iter().find_map(|ends| {
            let failure = self.trips[&ends].as_ref().err()?;
            let [from, to] = ends.map(|place| &self.station(place).name);
            Some(JobOutcome::Failed(
                failure.status.name(),
                format!("from `{from}` to `{to}`, {failure}"),
            ))
        })
    }

    /// The jobs that can be done, in the order of their release.
    pub(super) fn queue(&self, robots: usize) -> Vec<usize> {
        let mut queue: Vec<usize> = (0..self.jobs.len())
            .filter(|&job| self.obstacle(&self.jobs[job], robots).is_none())
            .collect();
        queue.sort_by(|&a, &b| self.jobs[a].release.total_cmp(&self.jobs[b].release));
        queue
    }
}
