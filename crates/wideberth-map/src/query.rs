use wideberth_core::Pose;

/// One row of a query file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Its `id`, or else its number from 1.
    pub id: String,
    /// Its line in the file.
    pub line: usize,
    /// Where the path starts.
    pub start: Pose,
    /// Where it ends.
    pub goal: Pose,
    /// Whether the file gives the start's heading.
    pub has_start_yaw: bool,
    /// Whether the file gives the goal's heading.
    pub has_goal_yaw: bool,
    /// The robot's radius for this row alone.
    pub radius: Option<f64>,
    /// Its speed for this row alone.
    pub speed: Option<f64>,
    /// The name of one of a site's `robots`.
    pub robot: Option<String>,
    /// Its other options for this row alone, each by its name and as text.
    pub options: Vec<(&'static str, String)>,
    /// The published length, in a Moving AI scenario.
    pub optimal_length: Option<f64>,
}
