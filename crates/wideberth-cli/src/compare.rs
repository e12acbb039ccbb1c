use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use wideberth_core::{Algorithm, Costmap, Planner, Request};
use wideberth_map::{Picture, figure};
use wideberth_site::{Outcome, Record, Setup};

use crate::flags::PlanFlags;
use crate::options::{RobotFlags, picture_name};
use crate::plan::Trip;
use crate::report;
use crate::trace::board::Board;

/// Run the classic searches side by side
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wideberth compare wall.txt --picture searches.png
  wideberth compare office.yaml --start 2,2 --goal 21,13 --objective shortest --neighbours 4

All run on the same plain loop, so that their times compare; `plan` is much faster.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    trip: Trip,
    /// Draw a panel for each search, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = picture_name)]
    pub(crate) picture: Option<PathBuf>,
    /// Print one JSON object a search
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: RobotFlags,
    #[command(flatten)]
    planning: PlanFlags,
}

struct Run {
    algorithm: Algorithm,
    board: Board,
    outcome: Outcome,
}

pub(crate) fn run(arguments: &Arguments, out: &mut impl Write) -> Result<bool> {
    let (setup, mut request) =
        arguments.trip.load_to_watch(&arguments.robot, arguments.planning.clone())?;
    let costmap = setup.build_costmap()?;
    let mut planner = Planner::new();
    let mut runs = Vec::new();
    let only = arguments.planning.given.contains_key("algorithm").then_some(setup.plan.algorithm);
    for name in Algorithm::NAMES {
        let algorithm = name.parse()?;
        // Watched step by step, these are one of the others.
        let is_own =
            !matches!(algorithm, Algorithm::Auto | Algorithm::Fast | Algorithm::HybridAStar);
        if only.map_or(is_own, |only| only == algorithm) {
            request.options.algorithm = algorithm;
            let mut board = Board::new(*costmap.geometry());
            let outcome = planner.trace(&costmap, &request, |step| board.apply(step));
            runs.push(Run { algorithm, board, outcome });
        }
    }
    if arguments.json {
        for Run { algorithm, outcome, .. } in &runs {
            let mut record = Record::on(&setup, outcome);
            record.id = Some(algorithm.name());
            report::json_line(out, &record)?;
        }
    } else {
        table(&runs, &setup, out)?;
    }
    if let Some(path) = &arguments.picture {
        let panels: Vec<_> =
            runs.iter().map(|run| panel(run, &setup, &costmap, &request)).collect();
        Picture::save_svg(&Picture::side_by_side(&panels, 4), path)?;
    }
    Ok(runs.iter().all(|run| run.outcome.is_ok()))
}

fn table(runs: &[Run], setup: &Setup, out: &mut impl Write) -> Result<()> {
    let mut row = |[name, cost, length, clearance, expanded, time, note]: [&str; 7]| {
        writeln!(
            out,
            "{name:<14} {cost:>9} {length:>8} {clearance:>9} {expanded:>9} {time:>8}  {note}"
        )
    };
    row(["search", "cost", "length", "clearance", "expanded", "ms", "optimum guaranteed"])?;
    for Run { algorithm, board, outcome } in runs {
        let expanded = board.expanded.to_string();
        let Ok(plan) = outcome else {
            row([
                algorithm.name(),
                "-",
                "-",
                "-",
                &expanded,
                "-",
                wideberth_site::status(outcome),
            ])?;
            continue;
        };
        let mut note = String::from(if plan.optimal { "yes" } else { "no" });
        if plan.algorithm != *algorithm {
            note += &format!(" ({} ran in its place)", plan.algorithm);
        }
        let clearance = plan.min_clearance.map_or("-".into(), |least| format!("{least:.3}"));
        let [cost, length, time] =
            [plan.grid_cost, plan.length, plan.search_time.as_secs_f64() * 1e3]
                .map(|value| format!("{value:.2}"));
        row([algorithm.name(), &cost, &length, &clearance, &expanded, &time, &note])?;
    }
    match runs.first().map(|run| &run.outcome) {
        Some(Ok(plan)) if !plan.guaranteed => {
            writeln!(out, "Corner cutting is outside the guarantee of clearance.")?
        }
        Some(failed @ Err(_)) => writeln!(out, "{}", wideberth_site::summary(failed, setup))?,
        _ => {}
    }
    Ok(())
}

fn panel<'a>(run: &'a Run, setup: &Setup, costmap: &'a Costmap, request: &Request) -> Picture<'a> {
    let picture = run.board.shade(setup.picture(costmap).size(400));
    let (picture, result) = match &run.outcome {
        Ok(plan) => (
            picture.path(plan.path.positions(), Picture::BLUE, true),
            format!("cost {}", figure(plan.grid_cost, 2)),
        ),
        Err(failure) => (picture, failure.status.to_string()),
    };
    picture
        .ends(request)
        .caption(run.algorithm.name())
        .caption(format!("{result}, {} expanded", run.board.expanded))
}
