//! `wideberth lanes`: checks a graph of lanes, or makes one.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use wideberth_core::Cancel;
use wideberth_map::{LaneFormat, write_lanes};
use wideberth_site::Lanes;

use crate::flags::PlanFlags;
use crate::loading::{load_setup, note};
use crate::options::{Crop, GraphFlags, MAP_OR_SITE, RobotFlags, Threads, picture_name};
use crate::{progress, report};

/// Check a graph of lanes, or make one for a site
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth lanes check site.yaml graph.geojson --picture faults.png
  wideberth lanes make site.yaml --output graph.geojson")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    task: Task,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Sweep the robot along every lane and through every turn
    #[command(
        after_help = "Example:\n  wideberth lanes check site.yaml graph.geojson --picture faults.png"
    )]
    Check {
        #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
        map: PathBuf,
        /// Nav2's GeoJSON, a building or a nav graph of Open-RMF, LIF, or a graph of ours
        graph: PathBuf,
        #[command(flatten)]
        part: GraphFlags,
        #[command(flatten)]
        common: Common,
    },
    /// Make a sparse network between a site's places
    #[command(
        after_help = "Example:\n  wideberth lanes make site.yaml --output graph.geojson --picture lanes.png"
    )]
    Make {
        /// A site file with at least two places
        site: PathBuf,
        /// Where to write it
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
        /// Its format [default: nav2 for .geojson, rmf for .yaml, and lif for .json]
        #[arg(long, value_name = "NAME", ignore_case = true, value_parser = ["nav2", "rmf", "lif"])]
        format: Option<String>,
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        planning: PlanFlags,
    },
}

#[derive(clap::Args)]
struct Common {
    /// Draw the lanes and what is wrong with them, as .png or .svg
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
}

impl Arguments {
    pub(crate) fn outputs(&self) -> Vec<PathBuf> {
        match &self.task {
            Task::Check { common, .. } => Vec::from_iter(common.picture.clone()),
            Task::Make { common, output, .. } => {
                common.picture.iter().chain([output]).cloned().collect()
            }
        }
    }
}

pub(crate) fn run(Arguments { task }: &Arguments, out: &mut impl Write) -> Result<bool> {
    const STEPS: f64 = 100.0;
    let (map, common, planning) = match task {
        Task::Check { map, common, .. } => (map, common, PlanFlags::default()),
        Task::Make { site, common, planning, .. } => (site, common, planning.clone()),
    };
    common.threads.start()?;
    let mut setup = load_setup(map, &common.robot, &planning)?;
    common.crop.apply(&mut setup)?;
    let costmap = setup.build_costmap()?;
    let lanes = match task {
        Task::Check { graph, part, .. } => {
            Lanes::read(&setup, &costmap, graph, part.choice(), note)?
        }
        Task::Make { output, format, .. } => {
            let format = format.as_deref().map_or(LaneFormat::of(output), LaneFormat::named);
            let format = format.with_context(|| {
                format!("{}: its ending tells no format, so give --format", output.display())
            })?;
            let bar = progress::bar(STEPS as usize);
            let made = Lanes::make(&setup, &costmap, &Cancel::default(), |share| {
                bar.set_position((STEPS * share) as u64)
            });
            let lanes = made.with_context(|| map.display().to_string())?;
            // A place out of reach harms no robot, and any other fault would.
            if lanes.faults().all(|fault| fault.lanes.is_empty()) {
                write_lanes(output, &lanes.graph, format, costmap.robot().speed)?;
            } else {
                note(format!(
                    "{} is not written, since the robot would touch something or break a zone",
                    output.display()
                ));
            }
            lanes
        }
    };
    match common.json {
        true => report::json_line(out, &lanes.record())?,
        false => writeln!(out, "{}", lanes.describe())?,
    }
    if let Some(path) = &common.picture {
        lanes.picture(&setup, &costmap).save(path)?;
    }
    Ok(lanes.faults().count() == 0)
}
