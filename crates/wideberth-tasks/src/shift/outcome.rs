//! What a shift came to. Times are in seconds from its start.

use wideberth_core::{Point2, Pose};

/// What a robot spends its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Driving with a load.
    Carrying,
    /// Driving to fetch one.
    Fetching,
    /// Being loaded or unloaded.
    Handling,
    /// Standing for other robots, with a job.
    Waiting,
    /// Without a job: parked, or on its way there.
    Idle,
}

impl Activity {
    /// Each, in the order of [`ShiftRobot::seconds`].
    pub const ALL: [Self; 5] =
        [Self::Carrying, Self::Fetching, Self::Handling, Self::Waiting, Self::Idle];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["carrying", "fetching", "handling", "waiting", "idle"][self as usize]
    }
}

/// A job that was done.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Delivery {
    /// The index of its robot.
    pub robot: usize,
    /// When loading ended.
    pub picked: f64,
    /// When unloading ended.
    pub delivered: f64,
}

/// What became of a job.
#[derive(Clone, Debug, PartialEq)]
pub enum JobOutcome {
    /// It was done.
    Done(Delivery),
    /// It was not, with a status such as `no_path` or `jam`, and the reason.
    Failed(&'static str, String),
}

/// One robot's shift.
#[derive(Clone, Debug, Default)]
pub struct ShiftRobot {
    /// For each of [`Activity::ALL`].
    pub seconds: [f64; 5],
    /// How far it drove.
    pub metres: f64,
    /// Each tick at which it had moved, with its pose.
    pub(super) moves: Vec<(usize, Pose)>,
}

impl ShiftRobot {
    /// Where it was after so many [ticks](crate::TICK).
    pub fn pose(&self, tick: usize) -> Pose {
        self.moves[self.moves.partition_point(|(moved, _)| *moved <= tick) - 1].1
    }
}

/// A simulated shift.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shift {
    /// In the order in which they were given.
    pub jobs: Vec<JobOutcome>,
    /// In the order of their parking places.
    pub robots: Vec<ShiftRobot>,
    /// How many [ticks](crate::TICK) it lasted.
    pub ticks: usize,
    /// When the last job was delivered.
    pub makespan: f64,
    /// The jobs an hour if robots could pass through each other.
    pub free_flow: f64,
    /// Where robots waited and for how long in all, the longest first.
    pub waits: Vec<(Point2<f64>, f64)>,
}

impl Shift {
    /// How many jobs were done.
    pub fn done(&self) -> usize {
        self.jobs.iter().filter(|job| matches!(job, JobOutcome::Done(_))).count()
    }

    /// The share of free flow that it reaches.
    pub fn efficiency(&self) -> f64 {
        if self.free_flow > 0.0 {
            self.jobs_per_hour() / self.free_flow
        } else {
            f64::from(self.done() > 0)
        }
    }

    /// Over the makespan.
    pub fn jobs_per_hour(&self) -> f64 {
        per_hour(self.done(), self.makespan)
    }
}

pub(super) fn per_hour(jobs: usize, seconds: f64) -> f64 {
    if seconds > 0.0 { 3600.0 * jobs as f64 / seconds } else { 0.0 }
}
