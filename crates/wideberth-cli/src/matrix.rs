use std::borrow::Cow;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wideberth_core::plan_matrix;
use wideberth_map::read_places;
use wideberth_site::{Outcome, Place, request};

use crate::flags::PlanFlags;
use crate::loading::{load_setup, note};
use crate::options::{RobotFlags, Threads};
use crate::progress;
use crate::report;

/// Find the length and the duration of the way between every two places
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wideberth matrix warehouse.yaml stations.csv --zones zones.yaml --speed 1.2 > times.csv"
)]
pub(crate) struct Arguments {
    /// A map_server YAML, a Moving AI .map, or ASCII art in a .txt
    map: PathBuf,
    /// A CSV with the columns id,x,y and perhaps yaw
    places: PathBuf,
    /// Print one JSON object a line, in place of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    robot: RobotFlags,
    #[command(flatten)]
    planning: PlanFlags,
}

/// Other programs depend on the names.
#[derive(Serialize)]
struct Entry<'a> {
    from: &'a str,
    to: &'a str,
    status: &'static str,
    length: Option<f64>,
    duration: Option<f64>,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    arguments.threads.start()?;
    let mut setup = load_setup(&arguments.map, &arguments.robot, &arguments.planning)?;
    // No explanation is printed, and each would take several searches.
    setup.plan.explain = false;
    let places = read_places(&arguments.places, note)?;
    let costmap = setup.build_costmap()?;

    let bar = progress::bar(places.len() * (places.len() - 1));
    let place = |index: usize| Place { pose: places[index].pose, has_yaw: places[index].has_yaw };
    let trip = |from, to| request(place(from), &[], place(to), setup.plan);
    let figures = |outcome: Outcome| {
        bar.inc(1);
        (wideberth_site::status(&outcome), outcome.ok().map(|plan| (plan.length, plan.duration)))
    };
    let matrix = plan_matrix(&costmap, places.len(), trip, figures);
    drop(bar);

    let entries = places.iter().zip(&matrix).flat_map(|(from, row)| {
        places.iter().zip(row).filter_map(|(to, result)| {
            let (status, figures) = (*result)?;
            let (length, duration) = figures.unzip();
            Some(Entry { from: &from.id, to: &to.id, status, length, duration })
        })
    });
    if arguments.json {
        entries.clone().try_for_each(|entry| report::json_line(out, &entry))?;
    } else {
        write_csv(entries.clone(), out)?;
    }
    Ok(entries.into_iter().all(|entry| entry.length.is_some()))
}

fn write_csv<'a>(entries: impl Iterator<Item = Entry<'a>>, out: &mut impl Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["from", "to", "status", "length", "duration"])?;
    for Entry { from, to, status, length, duration } in entries {
        let [length, duration] = [length, duration]
            .map(|figure| figure.map_or(String::new(), |figure| format!("{figure:.3}")));
        table.write_record([&*as_text(from), &as_text(to), status, &length, &duration])?;
    }
    Ok(table.flush()?)
}

/// A spreadsheet would run an id such as `=1+1`, unless it has an apostrophe in front.
fn as_text(id: &str) -> Cow<'_, str> {
    let is_formula = id.starts_with(['=', '+', '-', '@']) && id.parse::<f64>().is_err();
    if is_formula { format!("'{id}").into() } else { id.into() }
}
