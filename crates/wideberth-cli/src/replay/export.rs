use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use wideberth_core::{Costmap, PlanOptions};
use wideberth_map::{write_atomically, write_map};
use wideberth_ros::service::Answer;

use crate::scenario::file::{Robot, VERSION};

/// Writes a scenario that expects this answer, and beside it the map as the planner saw it.
pub(super) fn write_scenario(
    path: &Path,
    number: usize,
    costmap: &Costmap,
    plan: &PlanOptions,
    answer: &Answer,
) -> Result<()> {
    let [start, goal] = answer
        .ends
        .context("the goal was never planned")?
        .map(|pose| [pose.position.x, pose.position.y, pose.yaw]);
    let (map, options) = (path.with_extension("map.yaml"), costmap.options());
    write_map(&map, costmap.grid())?;
    let robot = Robot {
        radius: Some(options.radius),
        objective: Some(options.objective),
        unknown: Some(options.unknown),
        inflation_radius: Some(options.reach()),
        cost_scaling: Some(options.cost_scaling),
        cost_weight: Some(options.cost_weight),
        terrain_weight: Some(options.terrain_weight),
        unknown_cost: Some(options.unknown_cost),
        shape: Some(plan.shape),
        algorithm: Some(plan.algorithm),
        tolerance: Some(plan.tolerance),
        leave_keep_out: Some(plan.leave_keep_out),
    };
    let text = format!(
        "version: {VERSION}\nmap: {}\n{}cases:\n  - name: goal {number}\n    from: {start:?}\n    to: {goal:?}\n    expect: {}\n",
        json!(map.file_name().unwrap_or_default().to_string_lossy()),
        serde_saphyr::to_string(&json!({ "robot": robot }))?,
        answer.result.as_ref().map_or_else(|refusal| refusal.name(), |_| "ok"),
    );
    Ok(write_atomically(path, text.as_bytes())?)
}
