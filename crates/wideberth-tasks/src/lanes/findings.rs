//! What a check of lanes finds.

use super::segments::Point;

/// The kinds of finding. The first four are faults, and the others are warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FindingKind {
    /// The robot touches something on a lane.
    Contact,
    /// It does so in a turn.
    ContactInTurn,
    /// It enters a keep-out zone, or runs against a one-way zone.
    Zone,
    /// A place cannot be reached, or cannot be left.
    OutOfReach,
    /// It cannot drive a lane, or make a turn.
    Undrivable,
    /// Other nodes cannot be reached, or cannot be left.
    Trap,
    /// A lane in a slow zone lacks that zone's limit.
    TooFast,
    /// Two opposite lanes are too close for robots to pass.
    TooClose,
    /// Two lanes cross without a node.
    Crossing,
    /// An id or a lane is there twice.
    Repeated,
}

impl FindingKind {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 10] = [
            "contact",
            "contact_in_turn",
            "zone",
            "out_of_reach",
            "undrivable",
            "trap",
            "too_fast",
            "too_close",
            "crossing",
            "repeated",
        ];
        NAMES[self as usize]
    }

    /// Whether the graph must not be used as it is.
    pub fn is_a_fault(self) -> bool {
        self <= Self::OutOfReach
    }
}

/// One thing that is wrong with a graph.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What kind it is of.
    pub kind: FindingKind,
    /// Where it is.
    pub at: Point,
    /// The indices of the lanes that it is about.
    pub lanes: Vec<usize>,
    /// What it is, with the ids of its nodes and lanes.
    pub message: String,
}

impl FindingKind {
    pub(super) fn at(self, at: Point, lanes: &[usize], message: String) -> Finding {
        Finding { kind: self, at, lanes: lanes.into(), message }
    }
}
