//! `wideberth cover`: a path on which a tool passes over a whole floor.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wideberth_core::Cancel;
use wideberth_map::write_map;
use wideberth_site::{CoverOptions, Covered, Spot};

use crate::flags::PlanFlags;
use crate::loading::load_setup;
use crate::options::{Crop, MAP_OR_SITE, RobotFlags, SPOT, Threads, ToolFlags, picture_name};
use crate::{progress, report};

/// Plan a path on which a tool passes over a whole floor
#[derive(clap::Args)]
#[command(
    mut_arg("tool_width", |flag| flag.required(true)),
    after_help = "Examples:
  wideberth cover office.yaml --start 2,2 --radius 0.3 --tool-width 0.6 --picture floor.png
  wideberth cover site.yaml --start dock --end dock --area lawn --tool-width 0.4 --overlap 0.05"
)]
pub(crate) struct Arguments {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    map: PathBuf,
    /// Where the robot is
    #[arg(long, value_name = SPOT, allow_hyphen_values = true)]
    start: Spot,
    /// Where it should end [default: where its work does]
    #[arg(long, value_name = SPOT, allow_hyphen_values = true)]
    end: Option<Spot>,
    #[command(flatten)]
    tool: ToolFlags,
    /// The metres by which neighbouring passes overlap [default: 0]
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    overlap: Option<f64>,
    /// The direction of all stripes [default: the best for each room]
    #[arg(long, value_name = "RAD", allow_hyphen_values = true)]
    angle: Option<f64>,
    /// How often it goes round the border [default: once, and for a car as often as its turns need]
    #[arg(long, value_name = "N")]
    border_passes: Option<usize>,
    /// Draw the path and what it covers, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    picture: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    crop: Crop,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    robot: RobotFlags,
    #[command(flatten)]
    planning: PlanFlags,
}

impl Arguments {
    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        self.picture.iter().cloned().chain(self.tool.outputs()).collect()
    }
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    const STEPS: f64 = 100.0;
    let Arguments { overlap, angle, border_passes, .. } = *arguments;
    arguments.threads.start()?;
    let mut setup = load_setup(&arguments.map, &arguments.robot, &arguments.planning)?;
    ensure!(!setup.is_in_cells(), "{}: coverage needs a map in metres", arguments.map.display());
    arguments.crop.apply(&mut setup)?;
    let start = arguments.start.on(&setup.zones).context("--start")?;
    let end =
        arguments.end.as_ref().map(|end| end.on(&setup.zones)).transpose().context("--end")?;
    let options = CoverOptions {
        overlap,
        angle,
        border_passes,
        ..arguments.tool.options().unwrap_or_default()
    };
    let request = options.request(&setup, start, end, Cancel::default())?;
    let (costmap, bar) = (setup.build_costmap()?, progress::bar(STEPS as usize));
    let covered =
        Covered::plan(&costmap, request, |share| bar.set_position((STEPS * share) as u64))?;
    drop(bar);
    match arguments.json {
        true => report::json_line(out, &covered.record(&setup))?,
        false => writeln!(out, "{}", covered.describe(&setup))?,
    }
    if let Some(path) = &arguments.picture {
        covered.picture(&setup, &costmap).save(path)?;
    }
    if let Some((path, coverage)) =
        arguments.tool.write_done.as_ref().zip(covered.coverage.as_ref())
    {
        write_map(path, &coverage.floor.done)?;
    }
    Ok(covered.outcome.is_ok())
}
