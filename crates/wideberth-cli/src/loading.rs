//! Maps and robots as the flags name them, with their warnings on standard error.

use std::path::Path;

use anyhow::Result;
use wideberth_core::Drive;
use wideberth_map::{MapFile, read_map};
use wideberth_settings::Level;
use wideberth_site::{Setup, Sources};

use crate::console;
use crate::flags::PlanFlags;
use crate::options::RobotFlags;

pub(crate) fn load_map(path: &Path) -> Result<MapFile> {
    let map = read_map(path)?;
    map.warnings.iter().for_each(console::warn);
    Ok(map)
}

/// Tells something that is good to know, and no fault.
pub(crate) fn note(text: String) {
    console::tell(format_args!("note: {text}"));
}

pub(crate) fn load_setup(map: &Path, robot: &RobotFlags, planning: &PlanFlags) -> Result<Setup> {
    set_up(load_map(map)?, robot, planning)
}

pub(crate) fn set_up(map: MapFile, robot: &RobotFlags, planning: &PlanFlags) -> Result<Setup> {
    let RobotFlags { options, zones, keep_out, cost_mask, params } = robot.clone();
    let options = options.given.into_iter().chain(planning.given.clone()).collect();
    let tell = |level, notice| match level {
        Level::Info => note(notice),
        _ => console::warn(notice),
    };
    Ok(Setup::new(map, &Sources { options, params, zones, keep_out, cost_mask }, tell)?)
}

/// Plans a parameter file's robot as the disc that encloses it, for work that knows no headings.
pub(crate) fn make_round(setup: &mut Setup, why: &str) {
    console::warn(format_args!("{why}, so the robot counts as the disc that encloses it"));
    setup.costmap.robot.drive = Drive::Disc;
    setup.costmap.robot.turning_radius = 0.0;
}
