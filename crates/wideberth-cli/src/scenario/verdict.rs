use std::path::Path;
use std::time::Duration;

use serde_json::json;
use wideberth_core::Point2;

use super::baseline::Recorded;

/// How a case went.
pub(super) struct Verdict {
    pub(super) name: String,
    pub(super) line: usize,
    /// Empty if it passed.
    pub(super) faults: Vec<String>,
    pub(super) summary: String,
    pub(super) time: Duration,
    pub(super) recorded: Recorded,
    pub(super) goal_moved: f64,
    pub(super) duration: Option<f64>,
    /// Of the last robot of a group.
    pub(super) arrival: Option<f64>,
    pub(super) zones: Option<Vec<String>>,
    /// Why there is no path, and where.
    pub(super) cause: Option<&'static str>,
    pub(super) at: Option<Point2<f64>>,
    /// SVG, for the first failures.
    pub(super) picture: Option<String>,
}

impl Verdict {
    pub(super) fn has_passed(&self) -> bool {
        self.faults.is_empty()
    }

    /// Its line of `--json`. Other programs depend on the names.
    pub(super) fn json(&self, file: &Path) -> serde_json::Value {
        json!({
            "file": file.to_string_lossy(),
            "line": self.line,
            "name": self.name,
            "passed": self.has_passed(),
            "faults": self.faults,
            "status": self.recorded.status,
            "message": self.summary,
            "length": self.recorded.length,
            "duration": self.duration,
            "arrival": self.arrival,
            "zones": self.zones,
            "min_clearance": self.recorded.min_clearance,
            "goal_moved": self.cause.is_none().then_some(self.goal_moved),
            "cause": self.cause,
            "at": self.at.map(|at| [at.x, at.y]),
            "planning_ms": self.time.as_secs_f64() * 1e3,
        })
    }
}
