use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use wideberth_core::Unit;
use wideberth_core::{
    CostmapOptions, Fleet, LiveMap, OccupancyGrid, PlannerPool, Request, Revision,
};
use wideberth_map::{Query, on_one_line, read_queries};
use wideberth_settings::Value;
use wideberth_site::{Outcome, Place, Record, Setup, request};

use crate::flags::PlanFlags;
use crate::loading::{load_map, load_setup, note};
use crate::options::{MAP_OR_SITE, RobotFlags, Threads};
use crate::progress;

/// So many queries for each thread are planned and printed at a time. That bounds the memory,
/// and keeps the threads busy while one route takes long.
const AT_A_TIME: usize = 16;
/// With `--then`, one search of the map serves this many routes.
const IN_A_FLEET: usize = 128;
/// Costmaps are held for at most this many radii, or speeds.
const RADII: usize = 8;

/// Plan every query of a file, on all cores
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth batch office.yaml routes.csv --json
  wideberth batch office.yaml routes.csv --then office-with-new-wall.yaml")]
pub(crate) struct Arguments {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    map: PathBuf,
    /// A CSV with the columns id,start_x,start_y,goal_x,goal_y, or id,start,goal for places; or a Moving AI .scen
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
    let mut setup = load_setup(&arguments.map, &arguments.robot, &arguments.planning)?;
    setup.plan.replan_margin = arguments.replan_margin.unwrap_or(setup.plan.replan_margin);
    setup.plan.validate()?;
    let queries = read_queries(&arguments.queries, setup.zones.stations(), note)?;
    let grid = setup.grid()?;
    let changed = arguments
        .then
        .as_deref()
        .map(|path| anyhow::Ok(setup.compose_map(&load_map(path)?, &setup.profile)?))
        .transpose()?;
    let checked = |query: &Query| {
        let (robot, _) = route(&setup, query, &arguments.robot)?;
        changed.iter().try_for_each(|grid| robot.validate_for(grid.geometry().resolution()))?;
        anyhow::Ok(())
    };
    for query in &queries {
        checked(query)
            .with_context(|| format!("{}, line {}", arguments.queries.display(), query.line))?;
    }

    let bar = progress::bar(queries.len());
    let mut listing = Listing {
        setup: &setup,
        flags: &arguments.robot,
        grid: &grid,
        json: arguments.json,
        bar: &bar,
        out,
        found: 0,
        replanned: 0,
    };
    for group in groups(&queries) {
        match &changed {
            Some(changed) => {
                group.chunks(IN_A_FLEET).try_for_each(|some| listing.plan_twice(some, changed))?
            }
            None => listing.plan(group)?,
        }
    }
    let Listing { out, found, replanned, .. } = listing;
    bar.finish_and_clear();
    if !arguments.json {
        let changes = changed.map_or(String::new(), |_| {
            format!("; {replanned} changed, {} kept", queries.len() - replanned)
        });
        writeln!(out, "{found} of {} found{changes}", queries.len())?;
    }
    Ok(found == queries.len())
}

/// The results on their way out, in the order of the queries.
struct Listing<'a, W> {
    setup: &'a Setup,
    flags: &'a RobotFlags,
    grid: &'a OccupancyGrid,
    json: bool,
    bar: &'a ProgressBar,
    out: &'a mut W,
    found: usize,
    replanned: usize,
}

/// What a change did to a route, and how long that was before.
type Change = (Revision, Option<f64>);

impl<W: Write> Listing<'_, W> {
    fn plan(&mut self, queries: &[Query]) -> Result<()> {
        let Self { setup, flags, grid, json, bar, .. } = *self;
        let mut robots = Vec::new();
        for query in queries {
            robots.push(route(setup, query, flags)?.0);
            robots = CostmapOptions::distinct(robots);
        }
        let map = LiveMap::with_zones(grid.clone(), &robots, &setup.zones)?;
        let planners = PlannerPool::default();
        let plan = |query: &Query| {
            let (robot, request) = route(setup, query, flags)?;
            let costmap = map.costmap(&robot).context("the map has a costmap for each radius")?;
            let outcome = planners.with(|planner| planner.plan(&costmap, &request));
            bar.inc(1);
            Ok((outcome.is_ok(), line(setup, json, query, &outcome, None)?))
        };
        for some in queries.chunks(AT_A_TIME * rayon::current_num_threads()) {
            self.print(some.par_iter().with_max_len(1).map(plan).collect::<Result<_>>()?)?;
        }
        Ok(())
    }

    fn plan_twice(&mut self, queries: &[Query], changed: &OccupancyGrid) -> Result<()> {
        let Self { setup, flags, grid, json, bar, .. } = *self;
        let routes =
            queries.iter().map(|query| route(setup, query, flags)).collect::<Result<_>>()?;
        let mut fleet = Fleet::with_zones(grid.clone(), routes, &setup.zones, || bar.inc(1))?;
        let before: Vec<Option<f64>> =
            fleet.results().map(|result| result.ok().map(|plan| plan.length)).collect();
        let changes = fleet.replace(changed.clone())?.into_iter().zip(before);
        for ((query, outcome), change) in queries.iter().zip(fleet.results()).zip(changes) {
            let outcome = &outcome.cloned().map_err(Clone::clone);
            self.replanned += usize::from(change.0 == Revision::Replanned);
            self.print(vec![(outcome.is_ok(), line(setup, json, query, outcome, Some(change))?)])?;
        }
        Ok(())
    }

    /// Each line comes with whether it tells of a path.
    fn print(&mut self, lines: Vec<(bool, String)>) -> Result<()> {
        self.found += lines.iter().filter(|line| line.0).count();
        Ok(self.bar.suspend(|| {
            lines.iter().try_for_each(|line| writeln!(self.out, "{}", line.1))?;
            self.out.flush()
        })?)
    }
}

fn line(
    setup: &Setup,
    json: bool,
    query: &Query,
    outcome: &Outcome,
    change: Option<Change>,
) -> Result<String> {
    let change = change.map(|(revision, before)| (revision == Revision::Replanned, before));
    if json {
        let mut record = Record::on(setup, outcome);
        record.id = Some(query.id.as_str());
        record.change = change.map(|(is_new, _)| if is_new { "replanned" } else { "kept" });
        return Ok(serde_json::to_string(&record)?);
    }
    let change = change
        .map(|(is_new, before)| describe_change(is_new, before, length(outcome), setup.unit()));
    Ok(format!(
        "{}: {}{}",
        on_one_line(&query.id),
        change.unwrap_or_default(),
        wideberth_site::summary(outcome, setup)
    ))
}

/// The robot of a query, which its own columns may change, and its request.
pub(crate) fn route(
    setup: &Setup,
    query: &Query,
    flags: &RobotFlags,
) -> Result<(CostmapOptions, Request)> {
    ensure!(
        query.radius.is_none() || !flags.options.given.contains_key("footprint"),
        "has a radius, which cannot go with --footprint"
    );
    let columns = [("radius", query.radius), ("speed", query.speed)].into_iter();
    let own = columns.filter_map(|(name, value)| Some((name.into(), Value::Float(value?))));
    let others = query.options.iter().map(|(name, text)| {
        let lower = text.to_lowercase();
        let value = lower.parse().map(Value::Float).or(lower.parse().map(Value::Bool));
        ((*name).into(), value.unwrap_or(Value::Text(lower)))
    });
    let profile = setup.for_row(query.robot.as_deref(), &own.chain(others).collect())?;
    let start = Place { pose: query.start, has_yaw: query.has_start_yaw };
    let goal = Place { pose: query.goal, has_yaw: query.has_goal_yaw };
    Ok((profile.costmap, request(start, &[], goal, profile.plan)))
}

fn groups(mut queries: &[Query]) -> impl Iterator<Item = &[Query]> {
    std::iter::from_fn(move || {
        let mut robots = Vec::new();
        let fits = |query: &&Query| {
            let robot = (query.radius, query.speed, query.robot.clone(), query.options.clone());
            if !robots.contains(&robot) {
                robots.push(robot);
            }
            robots.len() <= RADII
        };
        let count = queries.iter().take_while(fits).count();
        queries.split_off(..count).filter(|group| !group.is_empty())
    })
}

fn length(outcome: &Outcome) -> Option<f64> {
    outcome.as_ref().ok().map(|plan| plan.length)
}

fn describe_change(replanned: bool, before: Option<f64>, after: Option<f64>, unit: Unit) -> String {
    match (before, after) {
        _ if !replanned => "kept, ".into(),
        (Some(before), Some(after)) => format!("replanned ({:+.2} {unit}), ", after - before),
        (Some(_), None) => "now blocked, ".into(),
        (None, Some(_)) => "now open, ".into(),
        (None, None) => "still blocked, ".into(),
    }
}
