//! What Nav2 says in its log. A bag holds no actions, so only the log tells of a goal that never got
//! a path, of the end of a goal, and of what the planner answered at the time.

use wideberth_core::Pose;
use wideberth_service::wire::LogEntry;

pub(super) enum Said {
    /// The log has no yaw.
    Goal(Pose),
    /// The navigator gave the goal up, or got there.
    End {
        has_failed: bool,
    },
    Complaint {
        by_planner: bool,
    },
}

/// `namespace` has a slash before each of its parts.
pub(super) fn understand(entry: &LogEntry, namespace: &str) -> Option<Said> {
    let (own, node) = entry.logger.rsplit_once('.').unwrap_or(("", &entry.logger));
    if own != namespace.trim_matches('/').replace('/', ".") {
        return None;
    }
    match (node, entry.text.as_str()) {
        ("bt_navigator", "Goal succeeded" | "Goal canceled") => {
            Some(Said::End { has_failed: false })
        }
        // From Kilted on, an error code follows.
        ("bt_navigator", text) if text.starts_with("Goal failed") => {
            Some(Said::End { has_failed: true })
        }
        ("bt_navigator", text) if text.starts_with("Begin navigating") => {
            let (x, y) = text.rsplit_once(" to (")?.1.trim_end_matches(')').split_once(", ")?;
            Some(Said::Goal(Pose::new(x.parse().ok()?, y.parse().ok()?, 0.0)))
        }
        ("planner_server" | "controller_server", _) if entry.is_warning => {
            Some(Said::Complaint { by_planner: node == "planner_server" })
        }
        _ => None,
    }
}
