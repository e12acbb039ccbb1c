//! One answer of the planner with all that led to it, as a picture and as a scenario.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;
use wideberth_core::{Costmap, Occupancy, Pose, Request};
use wideberth_map::{Picture, station_entry, write_atomically, write_map, write_zones};
use wideberth_service::{Answer, Refusal};
use wideberth_settings::{Profile, SITE_VERSION, Value, robot_rows};
use wideberth_site::Outcome;

use crate::console;

pub(super) struct Moment {
    /// Such as `goal 3 at 93.50 s`.
    pub(super) name: String,
    pub(super) costmap: Costmap,
    pub(super) profile: Profile,
    pub(super) answer: Answer,
    /// The last path that the bag held by then.
    pub(super) recorded: Vec<Pose>,
}

/// A scenario, its map, its keep-out mask and its zones.
pub(super) fn files_of(scenario: &Path) -> [PathBuf; 4] {
    let [map, mask, zones] =
        ["map.yaml", "keep_out.yaml", "zones.yaml"].map(|end| scenario.with_extension(end));
    [scenario.into(), map, mask, zones]
}

impl Moment {
    pub(super) fn save(
        &self,
        picture: Option<&Path>,
        crop: Option<[f64; 4]>,
        scenario: Option<&Path>,
    ) -> Result<()> {
        picture.into_iter().try_for_each(|path| self.draw(path, crop))?;
        scenario.into_iter().try_for_each(|path| self.write_scenario(path))?;
        for path in picture.into_iter().chain(scenario) {
            console::tell(format_args!("wrote {}: {}", path.display(), self.name));
        }
        Ok(())
    }

    fn outcome(&self) -> Option<(Request, Outcome)> {
        let [start, goal] = self.answer.ends?;
        let outcome = match &self.answer.result {
            Ok(plan) => Ok((**plan).clone()),
            Err(Refusal::Failed(failure)) => Err(failure.clone()),
            Err(_) => return None,
        };
        Some((Request::new(start, goal).with_options(self.profile.plan), outcome))
    }

    fn draw(&self, path: &Path, crop: Option<[f64; 4]>) -> Result<()> {
        let recorded = self.recorded.iter().map(|pose| pose.position);
        let picture = Picture::new(&self.costmap).path(recorded, Picture::ORANGE, false);
        let picture = crop.into_iter().fold(picture, Picture::crop).caption(format!(
            "{}. Crimson: sensed; orange: the last recorded path; blue: replayed",
            self.name
        ));
        let picture = match self.outcome() {
            Some((request, outcome @ Err(_))) => picture.outcome(&request, &outcome),
            Some((request, outcome)) => {
                picture.outcome(&request, &outcome).caption(&self.answer.message)
            }
            None => picture.caption(&self.answer.message),
        };
        Ok(picture.save(path)?)
    }

    /// Writes a scenario that expects this answer, and beside it the map and the zones as
    /// the planner saw them.
    fn write_scenario(&self, path: &Path) -> Result<()> {
        let Some((request, outcome)) = self.outcome() else {
            bail!(
                "{} never got to the planner, so it makes no scenario: {}",
                self.name,
                self.answer.message
            )
        };
        let [_, map, mask, zone_file] = files_of(path);
        let name_of =
            |file: &Path| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let beside = |file: PathBuf, grid| write_map(&file, grid).map(|()| name_of(&file));
        let grid = self.costmap.grid();
        let floor = grid.without_keep_out();
        let mut zones = grid.clone();
        zones.remap(
            |cell| if cell == Occupancy::KeepOut { Occupancy::Occupied } else { Occupancy::Free },
        );
        let mut head = json!({ "version": SITE_VERSION, "map": beside(map, &floor)? });
        if floor != *grid {
            head["keep_out"] = beside(mask, &zones)?.into();
        }
        if !self.costmap.zones().is_empty() {
            write_zones(&zone_file, self.costmap.zones())?;
            head["zones"] = name_of(&zone_file).into();
        }
        head["robot"] = self.robot();
        for station in self.costmap.zones().stations() {
            head["places"][&station.name] = station_entry(station);
        }
        let [from, to] =
            [request.start, request.goal].map(|pose| [pose.position.x, pose.position.y, pose.yaw]);
        let expected = match outcome {
            Ok(_) => "ok".into(),
            Err(failure) => format!("{}\n    cause: {}", failure.status, failure.cause.name()),
        };
        let text = format!(
            "{}cases:\n  - name: {}\n    from: {from:?}\n    to: {to:?}\n    expect: {expected}\n",
            serde_saphyr::to_string(&head)?,
            self.name
        );
        Ok(write_atomically(path, text.as_bytes())?)
    }

    fn robot(&self) -> serde_json::Value {
        // A deadline would make the scenario depend on the machine.
        let mut profile = self.profile.clone();
        profile.plan.timeout = None;
        // The map is written as the planner saw it: walls are 100, and the margin is part of it.
        profile.map.lethal_threshold = Some(100.0);
        profile.map.margin = 0.0;
        let written = |value: Value| match value {
            Value::Text(text) => json!(text),
            Value::Bool(flag) => json!(flag),
            other => json!(other.number()),
        };
        // A robot has a radius or a footprint. One that was planned as a disc is written as that.
        let unused: &[&str] = if profile.costmap.robot.outline().is_some() {
            &["radius"]
        } else {
            &["footprint", "footprint_padding"]
        };
        let rows = robot_rows().filter(|row| !unused.contains(&row.name));
        let mut robot: serde_json::Value =
            rows.map(|row| (row.name, written(row.get(&profile)))).collect();
        // It may have been widened to hold another setting's robot.
        if let Some(outline) = profile.costmap.robot.outline() {
            robot["footprint"] = format!("{:?}", Vec::from_iter(outline.corners())).into();
            robot["footprint_padding"] = outline.padding().into();
        }
        robot
    }
}
