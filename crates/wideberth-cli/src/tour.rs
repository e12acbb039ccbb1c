//! `wideberth tour`: the quickest order in which to visit places.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use wideberth_core::Cancel;
use wideberth_site::{Toured, illustrate};

use crate::flags::PlanFlags;
use crate::loading::{load_places, load_setup};
use crate::options::{Crop, MAP_OR_SITE, RobotFlags, Threads, picture_name};
use crate::{progress, report};

/// Visit every place in the least time
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wideberth tour site.yaml --start dock --picture tour.png\n  wideberth tour office.yaml desks.csv --open --json"
)]
pub(crate) struct Arguments {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    map: PathBuf,
    /// A CSV with the columns id,x,y and perhaps yaw [default: the site's places]
    places: Option<PathBuf>,
    /// Where it begins [default: the first place]
    #[arg(long, value_name = "PLACE")]
    start: Option<String>,
    /// End at the last place, and do not come back
    #[arg(long)]
    open: bool,
    /// Draw the tour, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    pub(crate) picture: Option<PathBuf>,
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

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    arguments.threads.start()?;
    let mut setup = load_setup(&arguments.map, &arguments.robot, &arguments.planning)?;
    arguments.crop.apply(&mut setup)?;
    let places = load_places(&setup, &arguments.map, arguments.places.as_deref(), "a tour")?;
    let (costmap, bar) = (setup.build_costmap()?, progress::bar(places.len() * (places.len() - 1)));
    let ends = (arguments.start.as_deref(), arguments.open);
    let toured = Toured::plan(&setup, &costmap, places, ends, &Cancel::default(), || bar.inc(1))?;
    drop(bar);
    match arguments.json {
        true => report::json_line(out, &toured.record(&setup))?,
        false => writeln!(out, "{}", toured.describe(&setup))?,
    }
    if let Some(path) = &arguments.picture {
        illustrate(setup.picture(&costmap), &setup, &toured.tour.request, &toured.tour.result)
            .save(path)?;
    }
    Ok(toured.tour.result.is_ok())
}
