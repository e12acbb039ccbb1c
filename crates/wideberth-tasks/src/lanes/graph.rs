//! A graph of one-way lanes, as every format is read into and written from.

use wideberth_core::Point2;

/// The most nodes of a graph, and the most lanes.
pub const MAX_LANES: usize = 100_000;

/// Where lanes meet or end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LaneNode {
    /// What its file calls it.
    pub id: String,
    /// That of the place which it is, if it is one.
    pub name: Option<String>,
    /// Its position.
    pub at: Point2<f64>,
    /// The way that a robot faces when it stops there, if that is prescribed.
    pub yaw: Option<f64>,
    /// Whether a robot may park there.
    pub parking: bool,
}

/// How a robot faces on a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facing {
    /// So many radians from the way that it moves: 0 forwards, and π backwards.
    Along(f64),
    /// This yaw throughout.
    Fixed(f64),
}

/// A way from one node to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    /// What its file calls it.
    pub id: String,
    /// The indices of its first node and its last.
    pub ends: [usize; 2],
    /// The points that it passes between them, if it is not straight.
    pub bends: Vec<Point2<f64>>,
    /// How it is driven.
    pub facing: Facing,
    /// Its limit, in metres a second.
    pub speed: Option<f64>,
    /// In place of its length.
    pub cost: Option<f64>,
}

impl Lane {
    /// A straight one that is driven forwards.
    pub fn new(id: impl ToString, ends: [usize; 2]) -> Self {
        Self {
            id: id.to_string(),
            ends,
            bends: Vec::new(),
            facing: Facing::Along(0.0),
            speed: None,
            cost: None,
        }
    }

    /// Whether it is driven backwards.
    pub fn is_backwards(&self) -> bool {
        matches!(self.facing, Facing::Along(turn) if turn.cos() < -0.99)
    }
}

/// Nodes, and the one-way lanes between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LaneGraph {
    /// In any order.
    pub nodes: Vec<LaneNode>,
    /// A lane that may be driven both ways is listed twice.
    pub lanes: Vec<Lane>,
}

impl LaneGraph {
    /// A lane's points, from its first node to its last.
    pub fn line(&self, lane: &Lane) -> Vec<Point2<f64>> {
        let [first, last] = lane.ends.map(|node| self.nodes[node].at);
        let mut points = [&[first], &lane.bends[..], &[last]].concat();
        points.dedup_by(|a, b| (*a - *b).norm() < 1e-6);
        points
    }

    /// In metres.
    pub fn length(&self, lane: &Lane) -> f64 {
        self.line(lane).windows(2).map(|step| (step[1] - step[0]).norm()).sum()
    }

    /// For each node, the lanes that leave it; or with an `end` of 1, those that lead to it.
    pub(super) fn lanes_at(&self, end: usize) -> Vec<Vec<usize>> {
        let mut all = vec![Vec::new(); self.nodes.len()];
        self.lanes.iter().enumerate().for_each(|(index, lane)| all[lane.ends[end]].push(index));
        all
    }
}
