//! Maps and robots as the flags name them, with their warnings on standard error.

use std::path::Path;

use anyhow::{Result, ensure};
use wideberth_core::{Drive, Station};
use wideberth_map::{MAX_PLACES, MapFile, read_map, read_places};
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

/// Reads a map or a site.
pub(crate) fn load_setup(path: &Path, robot: &RobotFlags, planning: &PlanFlags) -> Result<Setup> {
    let setup = load_quietly(path, robot, planning)?;
    setup.map.warnings.iter().for_each(console::warn);
    Ok(setup)
}

/// The same, for a command that gives the map's warnings among its results.
pub(crate) fn load_quietly(path: &Path, robot: &RobotFlags, planning: &PlanFlags) -> Result<Setup> {
    let RobotFlags { options, robot, zones, keep_out, cost_mask, params } = robot.clone();
    let options = options.given.into_iter().chain(planning.given.clone()).collect();
    let sources =
        Sources { options, robot, params, zones, keep_out, cost_mask, ..Sources::default() };
    Ok(Setup::open(path, &sources, tell)?)
}

/// The places in a `file`, or else those of the `site`. `what` needs at least two.
pub(crate) fn load_places(
    setup: &Setup,
    site: &Path,
    file: Option<&Path>,
    what: &str,
) -> Result<Vec<Station>> {
    let places = file.map_or(Ok(setup.zones.stations().into()), |path| read_places(path, note))?;
    ensure!(
        (2..=MAX_PLACES).contains(&places.len()),
        "{}: has {} places, and {what} needs from 2 to {MAX_PLACES}; give a site that has them, or a CSV of places",
        site.display(),
        places.len()
    );
    Ok(places)
}

/// Tells what there is to say of a parameter file.
pub(crate) fn tell(level: Level, notice: String) {
    match level {
        Level::Info => note(notice),
        _ => console::warn(notice),
    }
}

/// Plans a parameter file's robot as the disc that encloses it, for work that knows no headings.
pub(crate) fn make_round(setup: &mut Setup, why: &str) {
    console::warn(format_args!("{why}, so the robot counts as the disc that encloses it"));
    setup.costmap.robot.drive = Drive::Disc;
    setup.costmap.robot.turning_radius = 0.0;
}
