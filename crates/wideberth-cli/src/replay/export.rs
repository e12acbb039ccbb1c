use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use wideberth_core::Costmap;
use wideberth_map::{write_atomically, write_map};
use wideberth_service::Answer;
use wideberth_settings::{Profile, Value};

use crate::scenario::file::VERSION;
use crate::scenario::robot;

/// Writes a scenario that expects this answer, and beside it the map as the planner saw it.
pub(super) fn write_scenario(
    path: &Path,
    number: usize,
    costmap: &Costmap,
    profile: &Profile,
    answer: &Answer,
) -> Result<()> {
    let [start, goal] = answer
        .ends
        .context("the goal was never planned")?
        .map(|pose| [pose.position.x, pose.position.y, pose.yaw]);
    let map = path.with_extension("map.yaml");
    write_map(&map, costmap.grid())?;
    // A deadline would make the scenario depend on the machine.
    let mut profile = profile.clone();
    profile.plan.timeout = None;
    let written = |value: Value| match value {
        Value::Text(text) => json!(text),
        Value::Bool(flag) => json!(flag),
        other => json!(other.number()),
    };
    // A robot has a radius or a footprint. One that was planned as a disc is written as that.
    let unused: &[&str] = if profile.costmap.outline().is_some() {
        &["radius"]
    } else {
        &["footprint", "footprint_padding"]
    };
    let options = robot::rows()
        .filter(|row| !unused.contains(&row.name))
        .map(|row| (row.name.to_owned(), written(row.get(&profile))));
    let robot: serde_json::Map<_, _> = options.collect();
    let text = format!(
        "version: {VERSION}\nmap: {}\n{}cases:\n  - name: goal {number}\n    from: {start:?}\n    to: {goal:?}\n    expect: {}\n",
        json!(map.file_name().unwrap_or_default().to_string_lossy()),
        serde_saphyr::to_string(&json!({ "robot": robot }))?,
        answer.result.as_ref().map_or_else(|refusal| refusal.name(), |_| "ok"),
    );
    Ok(write_atomically(path, text.as_bytes())?)
}
