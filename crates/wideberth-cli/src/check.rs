use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wideberth_core::Pose;
use wideberth_map::{read_path, write_map};
use wideberth_site::Checked;

use crate::flags::PlanFlags;
use crate::loading::{load_setup, make_round, note};
use crate::options::{Crop, MAP_OR_SITE, RobotFlags, ToolFlags, picture_name};
use crate::report;

/// Measure the exact clearance of any planner's path, and what a tool covers on it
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
    picture: Option<PathBuf>,
    #[command(flatten)]
    crop: Crop,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tool: ToolFlags,
    #[command(flatten)]
    robot: RobotFlags,
}

impl Arguments {
    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        self.picture.iter().cloned().chain(self.tool.outputs()).collect()
    }
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let mut setup = load_setup(&arguments.map, &arguments.robot, &PlanFlags::default())?;
    let file = read_path(&arguments.path, note)?;
    let tool = arguments.tool.options();
    let has_an_offset = tool.as_ref().is_some_and(|tool| tool.tool_offset.is_some());
    let poses = if setup.costmap.robot.steers() || has_an_offset { file.poses()? } else { None };
    ensure!(
        poses.is_some() || !has_an_offset,
        "{}: --tool-offset needs a yaw for each pose",
        arguments.path.display()
    );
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
    let mut checked = Checked::new(&setup, &costmap, poses);
    tool.iter().try_for_each(|tool| checked.measure(tool, file.working.as_deref()))?;
    if arguments.json {
        report::json_line(out, &checked.record())?;
    } else {
        writeln!(out, "{checked}")?;
    }
    if let Some(file) = &arguments.picture {
        checked.picture().save(file)?;
    }
    if let Some((path, done)) = arguments.tool.write_done.as_ref().zip(checked.done()) {
        write_map(path, done)?;
    }
    Ok(checked.passes())
}
