//! How a coordinated robot is getting on with its goal.

/// A robot's newest goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Trip {
    /// It changes whenever the robot is given a goal, or that is withdrawn.
    pub number: u64,
    /// How far it has got.
    pub progress: Progress,
}

/// The state of a [`Trip`].
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// It drives or waits.
    UnderWay {
        /// What is left of its way.
        metres: f64,
        /// The time for that, without waits.
        seconds: f64,
    },
    /// It is there.
    Arrived,
    /// For this reason, which is not another robot, and has lasted.
    Failed(String),
}

/// What a robot's controller made of the last path that was released to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControllerReport {
    /// It drives that path, or has stopped for an empty one.
    Accepted,
    /// It has got to the end.
    Finished,
    /// It refused the path or gave up, so it is sent the rest again.
    Failed,
}
