//! How a robot moves, as the settings of Smac's Hybrid-A* and State Lattice planners tell it.

use std::path::Path;

use serde::Deserialize;
use wideberth_core::{CostmapOptions, Drive};

use super::planner::class_of;
use crate::reader::{Reader, key};
use crate::row::LARGE;
use crate::value::{Level, Notices, Result, SettingsError};

const LATTICE_LIMIT_MIB: u64 = 64;

#[derive(Deserialize)]
struct LatticeFile {
    lattice_metadata: Lattice,
}

#[derive(Deserialize)]
struct Lattice {
    motion_model: String,
    turning_radius: f64,
}

/// Sets the defaults of the profile `name` from its plugin's keys. Gives what they were read from.
pub(crate) fn infer(
    reader: &mut Reader<'_>,
    name: &str,
    robot: &mut CostmapOptions,
    notices: &mut Notices,
) -> Result<Option<&'static str>> {
    let is_set = |option: &str| reader.has(option) || reader.has(&key(name, option));
    let has_radius = is_set("turning_radius");
    let keeps_reverse = is_set("reverse");
    let drive = reader.one(&key(name, "drive"), robot.drive)?;
    let (source, lattice, reverse) = match class_of(reader.given, name) {
        Some("SmacPlannerHybrid") => {
            let turning_radius =
                reader.within(&key(name, "minimum_turning_radius"), 0.4, [0.0, LARGE])?;
            let model = key(name, "motion_model_for_search");
            let reverse = reader.text(&model, "DUBIN")?.eq_ignore_ascii_case("REEDS_SHEPP");
            (
                "Smac Hybrid-A*'s settings",
                Some(Lattice { motion_model: "ackermann".into(), turning_radius }),
                reverse,
            )
        }
        Some("SmacPlannerLattice") => {
            let file = key(name, "lattice_filepath");
            let lattice = lattice(&reader.text(&file, "")?).map_err(|SettingsError(cause)| {
                let text = format!("planner_server: `{file}` is not honoured, so paths may turn more tightly than the robot can; set `turning_radius`. {cause}");
                notices.extend((!has_radius).then_some((Level::Warn, text)));
            });
            (
                "Smac Lattice's settings",
                lattice.ok(),
                reader.one(&key(name, "allow_reverse_expansion"), false)?,
            )
        }
        _ => return Ok(None),
    };
    if !keeps_reverse {
        robot.reverse = reverse;
    }
    match lattice.filter(|lattice| !has_radius && lattice.motion_model == "ackermann") {
        Some(lattice) if matches!(drive, Drive::Auto | Drive::Car) => {
            robot.turning_radius = lattice.turning_radius
        }
        Some(Lattice { turning_radius, .. }) => {
            let text = format!(
                "`{name}` has the drive `{drive}`, so its paths may turn more tightly than the {turning_radius} m of {source}"
            );
            notices.push((Level::Warn, text));
        }
        None => {}
    }
    Ok(Some(source))
}

fn lattice(path: &str) -> Result<Lattice> {
    if path.is_empty() {
        return Ok(Lattice { motion_model: "ackermann".into(), turning_radius: 0.5 });
    }
    let text = match wideberth_map::read_text(Path::new(path), LATTICE_LIMIT_MIB) {
        Ok(text) => text,
        Err(error) => return sample(path).ok_or_else(|| SettingsError(error.to_string())),
    };
    let file: LatticeFile =
        serde_json::from_str(&text).map_err(|error| SettingsError(format!("{path}: {error}")))?;
    Ok(file.lattice_metadata)
}

/// Nav2's own lattices say in their paths what they hold, so a machine without Nav2 knows them too.
fn sample(path: &str) -> Option<Lattice> {
    let (before, after) = path.split_once("m_turning_radius/")?;
    let turning_radius = before.rsplit('/').next()?.parse().ok()?;
    Some(Lattice { motion_model: after.split_once('/')?.0.into(), turning_radius })
}
