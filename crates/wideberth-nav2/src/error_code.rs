use wideberth_core::{Cause, Failure, Occupancy, Status};

/// The error codes of Nav2's planning actions, counted from each action's `UNKNOWN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are Nav2's own names")]
pub enum ErrorCode {
    Unknown = 0,
    InvalidPlanner = 1,
    TfError = 2,
    StartOutsideMap = 3,
    GoalOutsideMap = 4,
    StartOccupied = 5,
    GoalOccupied = 6,
    Timeout = 7,
    NoValidPath = 8,
    NoViapointsGiven = 9,
}

impl ErrorCode {
    /// Nav2 tries its recoveries only after `NO_VALID_PATH`, `TIMEOUT` and `UNKNOWN`, so an end that
    /// sensed obstacles block gets the first of those. With `all_sensed`, any obstacle may be one.
    pub fn of(failure: &Failure, all_sensed: bool) -> Self {
        let kind = failure.obstacle.as_ref().and_then(|obstacle| obstacle.kind);
        let is_sensed = all_sensed || kind == Some(Occupancy::Sensed);
        match failure.status {
            _ if failure.cause == Cause::Unverified => Self::Unknown,
            Status::StartOutsideMap => Self::StartOutsideMap,
            Status::GoalOutsideMap => Self::GoalOutsideMap,
            Status::StartBlocked if !is_sensed => Self::StartOccupied,
            Status::GoalBlocked if !is_sensed => Self::GoalOccupied,
            Status::Timeout => Self::Timeout,
            _ => Self::NoValidPath,
        }
    }
}
