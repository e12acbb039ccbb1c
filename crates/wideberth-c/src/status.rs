//! How a call ends.

use std::fmt::Display;

use wideberth_core::{Cause, Failure};
use wideberth_nav2::ErrorCode;

/// How a call ended. `wideberth_message` says more. A later release may add values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Status {
    /// It did what was asked.
    Ok = 0,
    /// An argument, an option or a file cannot be used.
    InvalidInput = 1,
    /// The start is not on the map.
    StartOutsideMap = 2,
    /// The goal is not on the map.
    GoalOutsideMap = 3,
    /// The map itself blocks the start.
    StartBlocked = 4,
    /// The map itself blocks the goal.
    GoalBlocked = 5,
    /// There is no way, or an obstacle that only a sensor has seen blocks an end.
    NoPath = 6,
    /// The `timeout` has passed.
    Timeout = 7,
    /// The caller's function asked to stop.
    Cancelled = 8,
    /// A bug in Wideberth. The planner has dropped its map, and works again once it has one.
    InternalError = 9,
}

/// A call that failed.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) status: Status,
    pub(crate) message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub(crate) fn invalid(message: impl Display) -> Self {
        Self { status: Status::InvalidInput, message: message.to_string() }
    }

    /// The status follows the node's error code, so that Nav2 recovers alike with both.
    pub(crate) fn no_path(failure: Failure, explanation: &str) -> Self {
        if failure.cause == Cause::Cancelled {
            return Self { status: Status::Cancelled, message: explanation.into() };
        }
        let message = format!("{}: {explanation}", failure.status);
        let status = match ErrorCode::of(&failure, false) {
            ErrorCode::StartOutsideMap => Status::StartOutsideMap,
            ErrorCode::GoalOutsideMap => Status::GoalOutsideMap,
            ErrorCode::StartOccupied => Status::StartBlocked,
            ErrorCode::GoalOccupied => Status::GoalBlocked,
            ErrorCode::Timeout => Status::Timeout,
            ErrorCode::NoValidPath => Status::NoPath,
            _ => Status::InternalError,
        };
        Self { status, message }
    }
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::invalid(error)
    }
}
