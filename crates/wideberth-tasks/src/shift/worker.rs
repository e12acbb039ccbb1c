//! One robot of a shift: its job, and the account of its time.

use wideberth_core::Pose;

use super::driver::{Driver, TICK};
use super::outcome::{Activity, ShiftRobot};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Fetching,
    /// Until this time.
    Loading(f64),
    Carrying,
    Unloading(f64),
}

#[derive(Clone, Copy)]
pub(super) struct Task {
    pub(super) job: usize,
    pub(super) phase: Phase,
    /// When its robot last set off for a place.
    pub(super) set_off: f64,
}

pub(super) struct Worker {
    pub(super) driver: Driver,
    pub(super) bay: usize,
    /// The place at which it stands, until it moves.
    pub(super) place: Option<usize>,
    pub(super) task: Option<Task>,
    pub(super) account: ShiftRobot,
}

impl Worker {
    pub(super) fn parked(bay: usize, pose: Pose) -> Self {
        let account = ShiftRobot { moves: vec![(0, pose)], ..ShiftRobot::default() };
        Self { driver: Driver::at(pose), bay, place: Some(bay), task: None, account }
    }

    pub(super) fn is_handling(&self) -> bool {
        matches!(self.task, Some(Task { phase: Phase::Loading(_) | Phase::Unloading(_), .. }))
    }

    /// Lives through the tick that ends at `tick`. Gives the seconds of it in which it waited for others.
    pub(super) fn live(&mut self, tick: usize, acceleration: Option<f64>) -> f64 {
        let (before, driven) = (self.driver.pose(), self.driver.drive(acceleration));
        if driven > 0.0 {
            self.account.metres += (self.driver.pose().position - before.position).norm();
            self.account.moves.push((tick, self.driver.pose()));
            self.place = None;
        }
        let (activity, seconds) = match self.task.map(|task| task.phase) {
            None => (Activity::Idle, TICK),
            Some(Phase::Fetching) => (Activity::Fetching, driven),
            Some(Phase::Carrying) => (Activity::Carrying, driven),
            Some(_) => (Activity::Handling, TICK),
        };
        self.account.seconds[activity as usize] += seconds;
        self.account.seconds[Activity::Waiting as usize] += TICK - seconds;
        TICK - seconds
    }
}
