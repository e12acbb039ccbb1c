use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wideberth_core::Pose;
use wideberth_map::read_path;
use wideberth_site::Checked;

use crate::flags::PlanFlags;
use crate::loading::{load_setup, make_round, note};
use crate::options::{Crop, MAP_OR_SITE, RobotFlags, picture_name};
use crate::report;

/// Measure the exact clearance of any planner's path
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth check office.yaml path.csv --radius 0.25 --picture worst.png"
)]
pub(crate) struct Arguments {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    map: PathBuf,
    /// A CSV with the columns x and y, and yaw for a robot that steers, or the JSON of `wideberth plan`
    path: PathBuf,
    /// Draw the path and its worst place, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    pub(crate) picture: Option<PathBuf>,
    #[command(flatten)]
    crop: Crop,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: RobotFlags,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let mut setup = load_setup(&arguments.map, &arguments.robot, &PlanFlags::default())?;
    let file = read_path(&arguments.path, note)?;
    let poses = if setup.costmap.robot.steers() { file.poses()? } else { None };
    if poses.is_none() && setup.costmap.robot.steers() {
        ensure!(
            !arguments.robot.describe_steering(),
            "{}: a robot that steers needs x, y and yaw for each pose",
            arguments.path.display()
        );
        make_round(&mut setup, "the path has no yaws");
    }
    let poses =
        poses.unwrap_or_else(|| file.points.iter().map(|at| Pose::new(at.x, at.y, 0.0)).collect());
    arguments.crop.apply(&mut setup)?;
    let costmap = setup.build_costmap()?;
    let checked = Checked::new(&setup, &costmap, poses);
    if arguments.json {
        report::json_line(out, &checked.record())?;
    } else {
        writeln!(out, "{checked}")?;
    }
    if let Some(file) = &arguments.picture {
        checked.picture().save(file)?;
    }
    Ok(checked.passes())
}
