use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use wideberth_core::{
    CostmapOptions, Fleet, LiveMap, OccupancyGrid, PlannerPool, Request, Revision,
};
use wideberth_map::{Query, read_queries};
use wideberth_offline::{Outcome, Place, Record, Setup, request};

use crate::flags::PlanFlags;
use crate::loading::{load_map, load_setup};
use crate::options::{RobotFlags, Threads};
use crate::{console, progress};

/// So many queries for each thread are planned and printed at a time. That bounds the memory,
/// and keeps the threads busy while one route takes long.
const AT_A_TIME: usize = 16;
/// With `--then`, one search of the map serves this many routes.
const IN_A_FLEET: usize = 128;
/// Costmaps are held for at most this many radii.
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
    let mut setup = load_setup(&arguments.map, &arguments.robot, &arguments.planning)?;
    setup.plan.replan_margin = arguments.replan_margin.unwrap_or(setup.plan.replan_margin);
    setup.plan.validate()?;
    let queries = read_queries(&arguments.queries)?;
    let changed =
        arguments.then.as_deref().map(load_map).transpose()?.map(|map| setup.dress(map.grid));
    for query in &queries {
        for grid in changed.iter().chain([&setup.map.grid]) {
            let fits = check(query, &route(&setup, query).0, &setup, &arguments.robot, grid);
            fits.with_context(|| format!("{}, line {}", arguments.queries.display(), query.line))?;
        }
    }
    warn_of_radii(&setup, &queries, &arguments.queries);

    let bar = progress::bar(queries.len());
    let mut listing =
        Listing { setup: &setup, json: arguments.json, bar: &bar, out, found: 0, replanned: 0 };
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
        let Self { setup, json, bar, .. } = *self;
        let robots = CostmapOptions::distinct(queries.iter().map(|query| route(setup, query).0));
        let map = LiveMap::with_zones(setup.grid(), &robots, &setup.zones)?;
        let planners = PlannerPool::default();
        let plan = |query: &Query| {
            let (robot, request) = route(setup, query);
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
        let Self { setup, json, bar, .. } = *self;
        let routes = queries.iter().map(|query| route(setup, query)).collect();
        let mut fleet = Fleet::with_zones(setup.grid(), routes, &setup.zones, || bar.inc(1))?;
        let before: Vec<Option<f64>> = fleet.results().map(length).collect();
        let changes = fleet.replace(changed.clone())?.into_iter().zip(before);
        for ((query, outcome), change) in queries.iter().zip(fleet.results()).zip(changes) {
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
        query.id.escape_debug(),
        change.unwrap_or_default(),
        wideberth_offline::summary(outcome, setup)
    ))
}

/// Refuses a query whose robot, which has these `options`, cannot be planned for on `grid`.
pub(crate) fn check(
    query: &Query,
    options: &CostmapOptions,
    setup: &Setup,
    flags: &RobotFlags,
    grid: &OccupancyGrid,
) -> Result<()> {
    ensure!(
        query.radius.is_none() || !flags.options.given.contains_key("footprint"),
        "has a radius, which cannot go with --footprint"
    );
    options.validate_for(grid.geometry().resolution())?;
    Ok(setup.plan.search.validate_for(options.radius)?)
}

pub(crate) fn warn_of_radii(setup: &Setup, queries: &[Query], file: &Path) {
    if setup.profile.footprint_reach() > 0.0 && queries.iter().any(|query| query.radius.is_some()) {
        console::warn(format_args!(
            "{}: its `radius` takes the place of the footprint",
            file.display()
        ));
    }
}

pub(crate) fn route(setup: &Setup, query: &Query) -> (CostmapOptions, Request) {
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
        let count = queries.iter().take_while(fits).count();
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
