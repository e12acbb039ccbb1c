use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wideberth_core::{CostmapOptions, Fleet, Request, Revision};
use wideberth_map::{Query, read_queries};

use crate::flags::PlanFlags;
use crate::options::{Place, RobotFlags, Threads, request};
use crate::progress;
use crate::report::{self, Outcome, Record};
use crate::setup::{Setup, load_map};

/// Queries are planned and printed in groups of at most this many, with this many radii, which
/// bounds the memory.
const GROUP: usize = 8192;
const RADII: usize = 8;

/// Plan every query of a file, on all cores
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth batch office.yaml routes.csv --json
  wideberth batch office.yaml routes.csv --then office-with-new-wall.yaml")]
pub(crate) struct Arguments {
    /// A map_server YAML, a Moving AI .map, or ASCII art in a .txt
    map: PathBuf,
    /// A CSV with the columns id,start_x,start_y,goal_x,goal_y, or a Moving AI .scen
    queries: PathBuf,
    /// Then change to this map, and report what that does to each route
    #[arg(long, value_name = "CHANGED_MAP")]
    then: Option<PathBuf>,
    /// With --then, the share by which a route may be dearer than the best and be kept [default: 0.05]
    #[arg(long, value_name = "SHARE", requires = "then")]
    replan_margin: Option<f64>,
    /// Print one JSON object a line, in the order of the queries
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    robot: RobotFlags,
    #[command(flatten)]
    planning: PlanFlags,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    arguments.threads.start()?;
    let mut setup = Setup::load(&arguments.map, &arguments.robot, &arguments.planning)?;
    setup.plan.replan_margin = arguments.replan_margin.unwrap_or(setup.plan.replan_margin);
    setup.plan.validate()?;
    let queries = read_queries(&arguments.queries)?;
    let changed =
        arguments.then.as_deref().map(load_map).transpose()?.map(|map| setup.dress(map.grid));
    for query in &queries {
        ensure!(
            query.radius.is_none() || !arguments.robot.options.given.contains_key("footprint"),
            "{}, line {}: has a radius, which cannot go with --footprint",
            arguments.queries.display(),
            query.line
        );
        for grid in changed.iter().chain([&setup.map.grid]) {
            let options = route(&setup, query).0;
            let fits = options
                .validate_for(grid.geometry().resolution())
                .and(setup.plan.search.validate_for(options.radius));
            fits.with_context(|| format!("{}, line {}", arguments.queries.display(), query.line))?;
        }
    }

    let bar = progress::bar(queries.len());
    let mut found = 0;
    let mut replanned = 0;
    for group in groups(&queries) {
        let routes = group.iter().map(|query| route(&setup, query)).collect();
        let mut fleet = Fleet::new(setup.grid(), routes, || bar.inc(1))?;
        let before: Vec<Option<f64>> = fleet.results().map(length).collect();
        let revisions = changed.as_ref().map(|grid| fleet.replace(grid.clone())).transpose()?;
        bar.suspend(|| {
            for (index, (query, outcome)) in group.iter().zip(fleet.results()).enumerate() {
                let is_new =
                    revisions.as_ref().map(|revisions| revisions[index] == Revision::Replanned);
                found += usize::from(outcome.is_ok());
                replanned += usize::from(is_new == Some(true));
                if arguments.json {
                    let mut record = Record::new(outcome, &setup.settings);
                    record.id = Some(query.id.as_str());
                    record.change = is_new.map(|is_new| if is_new { "replanned" } else { "kept" });
                    report::json_line(out, &record)?;
                } else {
                    let change = is_new.map_or(String::new(), |is_new| {
                        describe_change(is_new, before[index], length(outcome), setup.unit())
                    });
                    writeln!(
                        out,
                        "{}: {change}{}",
                        query.id.escape_debug(),
                        report::summary(outcome, &setup)
                    )?;
                }
            }
            out.flush()
        })?;
    }
    drop(bar);
    if !arguments.json {
        let changes = changed.map_or(String::new(), |_| {
            format!("; {replanned} changed, {} kept", queries.len() - replanned)
        });
        writeln!(out, "{found} of {} found{changes}", queries.len())?;
    }
    Ok(found == queries.len())
}

fn route(setup: &Setup, query: &Query) -> (CostmapOptions, Request) {
    let mut options = setup.costmap;
    if let Some(radius) = query.radius {
        options.radius = radius;
        options.footprint = None;
    }
    let start = Place { pose: query.start, has_yaw: query.has_start_yaw };
    let goal = Place { pose: query.goal, has_yaw: query.has_goal_yaw };
    (options, request(start, &[], goal, setup.plan))
}

fn groups(mut queries: &[Query]) -> impl Iterator<Item = &[Query]> {
    std::iter::from_fn(move || {
        let mut radii = Vec::new();
        let fits = |query: &&Query| {
            if !radii.contains(&query.radius) {
                radii.push(query.radius);
            }
            radii.len() <= RADII
        };
        let count = queries.iter().take(GROUP).take_while(fits).count();
        queries.split_off(..count).filter(|group| !group.is_empty())
    })
}

fn length(outcome: &Outcome) -> Option<f64> {
    outcome.as_ref().ok().map(|plan| plan.length)
}

fn describe_change(replanned: bool, before: Option<f64>, after: Option<f64>, unit: &str) -> String {
    match (before, after) {
        _ if !replanned => "kept, ".into(),
        (Some(before), Some(after)) => format!("replanned ({:+.2} {unit}), ", after - before),
        (Some(_), None) => "now blocked, ".into(),
        (None, Some(_)) => "now open, ".into(),
        (None, None) => "still blocked, ".into(),
    }
}
