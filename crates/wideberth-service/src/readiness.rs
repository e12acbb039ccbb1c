//! What the costmap lacks, while it is not current.

use std::fmt;

use crate::answer::Refusal;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Awaited {
    FirstMap,
    /// A further map or a mask that has not come, described.
    Grid(String),
    /// One that TF cannot place, and why.
    Placement(String, String),
    /// The robot's pose, and why there is none.
    Robot(String),
    /// The topic of a sensor that is silent for longer than it may be.
    Sensor(String),
    /// The topic of a sensor whose layer was cleared.
    Update(String),
}

impl fmt::Display for Awaited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FirstMap => write!(f, "a map"),
            Self::Grid(grid) => write!(f, "{grid}"),
            Self::Placement(grid, cause) => write!(f, "the transform of {grid} ({cause})"),
            Self::Robot(cause) => write!(f, "the robot's pose, which the window follows ({cause})"),
            Self::Sensor(topic) => {
                write!(f, "the sensor on {topic}, which is silent past its `expected_update_rate`")
            }
            Self::Update(topic) => {
                write!(f, "the sensor on {topic} to report again after a clearing")
            }
        }
    }
}

impl Awaited {
    /// What a request that waited for this in vain is told.
    pub(crate) fn refusal(&self) -> Refusal {
        match self {
            Self::FirstMap => Refusal::NoMap,
            Self::Robot(cause) => Refusal::Transform(cause.clone()),
            other => Refusal::NotCurrent(other.to_string()),
        }
    }
}

/// Whether the costmap is current.
#[derive(Default)]
pub(crate) struct Currency {
    pub(crate) awaited: Option<Awaited>,
    /// The number of edits that there had been when it last became so.
    pub(crate) since_edits: u64,
}

impl Currency {
    pub(crate) fn update(&mut self, awaited: Option<Awaited>, edits: u64) {
        if std::mem::replace(&mut self.awaited, awaited).is_some() {
            self.since_edits = edits;
        }
    }

    /// Why a snapshot that holds `applied` edits cannot be relied on, if it cannot.
    pub(crate) fn refusal(&self, applied: u64) -> Option<Refusal> {
        let is_behind = || {
            (applied < self.since_edits).then_some(Refusal::Busy("the costmap is being updated"))
        };
        self.awaited.as_ref().map(Awaited::refusal).or_else(is_behind)
    }
}
