//! `wideberth shift`: how many jobs fleets of several sizes get done.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wideberth_core::Cancel;
use wideberth_map::{read_jobs, write_atomically};
use wideberth_site::Study;

use crate::flags::PlanFlags;
use crate::loading::{load_setup, note};
use crate::options::{Crop, RobotFlags, Threads, picture_name};
use crate::{progress, report};

const PAGE: &str = "index.html";

/// Simulate a list of jobs for fleets of several sizes
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth shift site.yaml jobs.csv --robots 2,4,8 --report shift"
)]
pub(crate) struct Arguments {
    /// A site file, with a `parking` place for each robot
    site: PathBuf,
    /// A CSV with the columns id,from,to,release,load,unload, in places and seconds
    jobs: PathBuf,
    /// The sizes of fleet to try
    #[arg(long, value_name = "N[,N...]", value_delimiter = ',', required = true)]
    robots: Vec<usize>,
    /// Print one JSON object a line, for each size of fleet
    #[arg(long)]
    json: bool,
    /// Write every robot's pose at every 0.2 s as CSV, for one size of fleet
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draw where the largest fleet waited, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    picture: Option<PathBuf>,
    /// Write a page with a chart, the robots' time, their waits and an animation
    #[arg(long, value_name = "FOLDER")]
    report: Option<PathBuf>,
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
        let page = self.report.as_ref().map(|folder| folder.join(PAGE));
        [self.trace.clone(), self.picture.clone(), page].into_iter().flatten().collect()
    }
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let Arguments { site, jobs, robots, .. } = arguments;
    ensure!(
        arguments.trace.is_none() || robots.len() == 1,
        "--trace holds one shift, so give --robots one number"
    );
    arguments.threads.start()?;
    let mut setup = load_setup(site, &arguments.robot, &arguments.planning)?;
    arguments.crop.apply(&mut setup)?;
    let rows = read_jobs(jobs, setup.zones.stations(), note)?;
    if let Some(folder) = &arguments.report {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("{}: cannot be made", folder.display()))?;
    }
    let bar = progress::bar(rows.len() * robots.len());
    let study = Study::run(&setup, jobs, rows, robots, Cancel::default(), || bar.inc(1))?;
    bar.finish_and_clear();
    for shift in &study.shifts {
        if arguments.json {
            report::json_line(out, &study.record(shift))?;
        } else {
            writeln!(out, "{}", Study::summary(shift))?;
            study.failures(shift).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    if let Some(path) = &arguments.trace {
        write_atomically(path, Study::trace(study.largest())?.as_bytes())?;
    }
    if let Some(path) = &arguments.picture {
        study.picture(&setup, study.largest()).save(path)?;
    }
    if let Some(folder) = &arguments.report {
        let title = format!("{} on {}", jobs.display(), site.display());
        write_atomically(&folder.join(PAGE), study.report(&setup, &title).as_bytes())?;
    }
    Ok(study.is_complete())
}
