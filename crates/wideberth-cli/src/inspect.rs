//! `wideberth inspect`: what a map holds, and what is probably wrong with it.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use wideberth_site::{Inspection, Spot};

use crate::flags::PlanFlags;
use crate::loading::load_quietly;
use crate::options::{Crop, MAP_OR_SITE, RobotFlags, picture_name};
use crate::report;

/// Describe a map: what the robot can reach, its tightest passages, and likely mistakes
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth inspect office.yaml --radius 0.3 --picture clearance.png"
)]
pub(crate) struct Arguments {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    map: PathBuf,
    /// Where the robot is [default: where most of the site's places are, or in the largest area]
    #[arg(long, value_name = "X,Y|PLACE", allow_hyphen_values = true)]
    start: Option<Spot>,
    /// How many areas and passages of each kind to list
    #[arg(long, value_name = "N", default_value = "5")]
    most: usize,
    /// Draw the clearance, the unreachable areas and the passages, as .png or .svg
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
    let mut setup = load_quietly(&arguments.map, &arguments.robot, &PlanFlags::default())?;
    arguments.crop.apply(&mut setup)?;
    let start = arguments.start.as_ref().map(|spot| spot.on(&setup.zones)).transpose()?;
    let inspection = Inspection::new(&setup, start.map(|at| at.pose.position), arguments.most)?;
    if arguments.json {
        report::json_line(out, &inspection.findings)?;
    } else {
        writeln!(out, "{}", inspection.findings.describe(arguments.most, setup.unit()))?;
    }
    if let Some(file) = &arguments.picture {
        inspection.picture(arguments.most).save(file)?;
    }
    Ok(true)
}
