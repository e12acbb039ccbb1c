use std::borrow::Cow;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wideberth_core::{Request, plan_batch, plan_matrix};
use wideberth_map::on_one_line;
use wideberth_site::{Outcome, request};

use crate::flags::PlanFlags;
use crate::loading::{load_places, load_setup, note};
use crate::options::{MAP_OR_SITE, RobotFlags, Threads};
use crate::progress;
use crate::report;

/// Find the length and the duration of the way between every two places
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wideberth matrix site.yaml > times.csv\n  wideberth matrix warehouse.yaml stations.csv --zones zones.yaml --speed 1.2 > times.csv"
)]
pub(crate) struct Arguments {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    map: PathBuf,
    /// A CSV with the columns id,x,y and perhaps yaw [default: the site's places]
    places: Option<PathBuf>,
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
    /// Why there is no path, and where.
    cause: Option<&'static str>,
    at: Option<[f64; 2]>,
    message: Option<&'a str>,
}

/// An explanation takes several searches, so only so many failures get one.
const MOST_EXPLAINED: usize = 100;

/// What is kept of a trip that has no path.
struct Failed {
    status: &'static str,
    cause: &'static str,
    at: Option<[f64; 2]>,
    message: String,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    arguments.threads.start()?;
    let mut setup = load_setup(&arguments.map, &arguments.robot, &arguments.planning)?;
    let is_explaining = std::mem::take(&mut setup.plan.explain);
    let places = load_places(&setup, &arguments.map, arguments.places.as_deref(), "a matrix")?;
    let costmap = setup.build_costmap()?;

    let bar = progress::bar(places.len() * (places.len() - 1));
    let trip = |from: usize, to: usize| {
        request((&places[from]).into(), &[], (&places[to]).into(), setup.plan)
    };
    let figures = |outcome: Outcome| {
        outcome.map(|plan| (plan.length, plan.duration)).map_err(|failure| {
            let (status, cause) = (failure.status.name(), failure.cause.name());
            let message = failure.in_unit(setup.unit()).to_string();
            Box::new(Failed { status, cause, at: failure.at.map(Into::into), message })
        })
    };
    let mut matrix = plan_matrix(&costmap, places.len(), trip, |outcome| {
        bar.inc(1);
        figures(outcome)
    });
    drop(bar);
    let pairs = (0..places.len()).flat_map(|from| (0..places.len()).map(move |to| (from, to)));
    let failed =
        pairs.filter(|&(from, to)| is_explaining && matches!(matrix[from][to], Some(Err(_))));
    let failed: Vec<(usize, usize)> = failed.take(MOST_EXPLAINED).collect();
    let mut again: Vec<Request> = failed.iter().map(|&(from, to)| trip(from, to)).collect();
    again.iter_mut().for_each(|request| request.options.explain = true);
    for (&(from, to), outcome) in failed.iter().zip(plan_batch(&costmap, &again, || ())) {
        matrix[from][to] = Some(figures(outcome));
    }

    let entries = places.iter().zip(&matrix).flat_map(|(from, row)| {
        places.iter().zip(row).filter_map(|(to, result)| {
            let (length, duration) = result.as_ref()?.as_ref().ok().copied().unzip();
            let failed = result.as_ref()?.as_ref().err();
            Some(Entry {
                from: &from.name,
                to: &to.name,
                status: failed.map_or("ok", |failed| failed.status),
                length,
                duration,
                cause: failed.map(|failed| failed.cause),
                at: failed.and_then(|failed| failed.at),
                message: failed.map(|failed| failed.message.as_str()),
            })
        })
    });
    if arguments.json {
        entries.clone().try_for_each(|entry| report::json_line(out, &entry))?;
    } else {
        write_csv(entries.clone(), out)?;
        // Programs read the table by its five columns, so the causes go beside it.
        let failures =
            entries.clone().filter_map(|entry| Some((entry.from, entry.to, entry.message?)));
        for (from, to, message) in failures.take(MOST_EXPLAINED) {
            note(format!("{} -> {}: {message}", on_one_line(from), on_one_line(to)));
        }
    }
    Ok(entries.into_iter().all(|entry| entry.length.is_some()))
}

fn write_csv<'a>(entries: impl Iterator<Item = Entry<'a>>, out: &mut impl Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["from", "to", "status", "length", "duration"])?;
    for Entry { from, to, status, length, duration, .. } in entries {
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
