use std::path::Path;
use std::time::Duration;

use serde_json::json;
use wideberth_core::Point2;

use super::baseline::Recorded;

/// How a case went.
#[derive(Default)]
pub struct Verdict {
    pub name: String,
    pub line: usize,
    /// Empty if it passed.
    pub faults: Vec<String>,
    pub summary: String,
    pub time: Duration,
    pub recorded: Recorded,
    pub goal_moved: f64,
    pub duration: Option<f64>,
    /// Of the last robot of a group.
    pub arrival: Option<f64>,
    pub zones: Option<Vec<String>>,
    /// Why there is no path.
    pub cause: Option<&'static str>,
    /// Where there is none, or where the path comes nearer to an obstacle than it should.
    pub at: Option<Point2<f64>>,
    /// The areas that the case has cleared of obstacles.
    pub(super) openings: Vec<[f64; 4]>,
    /// SVG, for the first failures.
    pub picture: Option<String>,
}

impl Verdict {
    pub fn has_passed(&self) -> bool {
        self.faults.is_empty()
    }

    /// Its line of `--json`. Other programs depend on the names.
    pub fn json(&self, file: &Path) -> serde_json::Value {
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
