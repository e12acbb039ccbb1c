use std::time::Duration;

/// The time of an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Now {
    /// By the ROS clock, which stamps are compared with. It can stand still, or jump back.
    pub ros: Duration,
    /// By a clock that only goes forward, which waits are measured by.
    pub steady: Duration,
}
