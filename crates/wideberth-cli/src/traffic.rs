//! `wideberth traffic`: routes for a fleet, with the holds that keep its robots apart.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use wideberth_core::{Error, Journey};
use wideberth_map::{Query, counted, on_one_line, read_queries, write_atomically};
use wideberth_site::{Mission, Record, Setup};

use crate::flags::PlanFlags;
use crate::loading::{load_setup, note};
use crate::options::{Crop, MAP_OR_SITE, RobotFlags, Threads, picture_name};
use crate::{animation, batch, progress, report};

const FRAMES: u32 = 100;

/// Plan a fleet, with holds that keep its robots apart and never jam
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth traffic warehouse.yaml robots.csv --picture run.gif")]
pub(crate) struct Arguments {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    map: PathBuf,
    /// A CSV with the columns id,start_x,start_y,goal_x,goal_y, or id,start,goal for places; perhaps also robot, or its options
    robots: PathBuf,
    /// Draw the routes as .png or .svg, or the run as .gif
    #[arg(long, value_name = "FILE", value_parser = picture_or_animation)]
    pub(crate) picture: Option<PathBuf>,
    #[command(flatten)]
    crop: Crop,
    /// Print one JSON object a line, in the order of the robots
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    robot: RobotFlags,
    #[command(flatten)]
    planning: PlanFlags,
}

fn is_animation(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"))
}

fn picture_or_animation(text: &str) -> Result<PathBuf, String> {
    if is_animation(text.as_ref()) {
        Ok(text.into())
    } else {
        picture_name(text).map_err(|cause| cause + ", or .gif")
    }
}

/// Other programs depend on the names.
#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    arrival: Option<f64>,
    holds: Vec<Hold<'a>>,
}

#[derive(Serialize)]
struct Hold<'a> {
    at: f64,
    robot: &'a str,
    passed: f64,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    arguments.threads.start()?;
    let mut setup = load_setup(&arguments.map, &arguments.robot, &arguments.planning)?;
    arguments.crop.apply(&mut setup)?;
    let queries = read_queries(&arguments.robots, setup.zones.stations(), note)?;
    let mission = plan(arguments, &setup, &queries)?;
    for (query, journey) in queries.iter().zip(&mission.journeys) {
        if arguments.json {
            let mut record = Record::on(&setup, &journey.result);
            record.id = Some(&query.id);
            let holds = journey.holds.iter().map(|hold| Hold {
                at: hold.at,
                robot: &queries[hold.robot].id,
                passed: hold.passed,
            });
            report::json_line(
                out,
                &Line { record, arrival: journey.arrival(), holds: holds.collect() },
            )?;
        } else {
            writeln!(out, "{}: {}", on_one_line(&query.id), describe(journey, &queries, &setup))?;
        }
    }
    let found = mission.journeys.iter().filter(|journey| journey.result.is_ok()).count();
    let (robots, last) = (counted(queries.len(), "robot"), mission.last_arrival());
    let summary = match (found, queries.len()) {
        (0, 1) => "the robot does not arrive".into(),
        (0, _) => format!("none of {robots} arrives"),
        (1, 1) => format!("the robot arrives after {last:.1} s"),
        (1, _) => format!("1 of {robots} arrives, after {last:.1} s"),
        _ => format!("{found} of {robots} arrive, the last after {last:.1} s"),
    };
    if !arguments.json {
        writeln!(out, "{summary}")?;
    }
    match &arguments.picture {
        Some(path) if is_animation(path) => write_atomically(path, &animate(&mission, &setup)?)?,
        Some(path) => mission.picture(&setup, 0.0).caption(summary).save(path)?,
        None => {}
    }
    Ok(found == queries.len())
}

fn plan(arguments: &Arguments, setup: &Setup, queries: &[Query]) -> Result<Mission> {
    let line_of = |query: &Query| format!("{}, line {}", arguments.robots.display(), query.line);
    let robot = |query: &Query| {
        let route = batch::route(setup, query, &arguments.robot);
        let (options, request) = route.with_context(|| line_of(query))?;
        Ok((query.id.clone(), options, request))
    };
    let robots = queries.iter().map(robot).collect::<Result<_>>()?;
    let bar = progress::bar(queries.len());
    Mission::plan(setup, setup.grid()?, robots, |count| bar.set_position(count as u64)).map_err(
        |error| match &error {
            wideberth_site::Error::Planner(Error::Robot { index, .. }) => {
                anyhow!("{}: {error}", line_of(&queries[*index]))
            }
            _ => anyhow!("{}: {error}", arguments.robots.display()),
        },
    )
}

fn describe(journey: &Journey, queries: &[Query], setup: &Setup) -> String {
    let (Ok(plan), Some(arrival)) = (&journey.result, journey.arrival()) else {
        return wideberth_site::summary(&journey.result, setup);
    };
    let mut others: Vec<usize> = journey.holds.iter().map(|hold| hold.robot).collect();
    others.sort_unstable();
    others.dedup();
    let names: Vec<String> = others.iter().map(|&other| on_one_line(&queries[other].id)).collect();
    let after = if names.is_empty() {
        String::new()
    } else {
        format!("; gives way to {}", names.join(", "))
    };
    let waits = match arrival - plan.duration {
        seconds @ 0.05.. => format!(", of which it waits {seconds:.1} s"),
        _ => String::new(),
    };
    let length = format!("{:.2} {}", plan.length, setup.unit());
    format!("ok: length {length}, arrives after {arrival:.1} s{waits}{after}")
}

fn animate(mission: &Mission, setup: &Setup) -> Result<Vec<u8>> {
    let frame = |index: u32| {
        let seconds = mission.last_arrival() * f64::from(index) / f64::from(FRAMES);
        mission.picture(setup, seconds).size(720).caption(format!("{seconds:.1} s")).svg()
    };
    animation::gif(&(0..=FRAMES).map(frame).collect::<Vec<_>>())
}
