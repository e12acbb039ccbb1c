//! Whole plans with default options: their speed, their cost and their bends.

use anyhow::{Context, Result, ensure};
use wideberth_core::*;

use crate::cases::Case;
use crate::changing;
use crate::outside::Outsider;
use crate::searches::{Baseline, Solvable};
use crate::table::{Row, Table, named};
use crate::timing::{ROUNDS, best_of, timed};

/// A bend with a radius under this many metres is a kink.
const KINK: f64 = 0.25;

/// The plans for some requests, and the seconds that all of them took.
struct Run {
    plans: Vec<Plan>,
    seconds: f64,
}

impl Run {
    fn new(costmap: &Costmap, requests: &[Request], algorithm: Algorithm) -> Result<Self> {
        let mut requests = requests.to_vec();
        requests.iter_mut().for_each(|request| request.options.algorithm = algorithm);
        let mut planner = Planner::new();
        let mut plan_all = || {
            requests
                .iter()
                .map(|request| planner.plan(costmap, request))
                .collect::<Result<Vec<_>, _>>()
        };
        let plans = plan_all()?;
        let seconds =
            best_of(ROUNDS, || plan_all().iter().flatten().map(|plan| plan.planning_time).sum());
        Ok(Self { plans, seconds })
    }

    /// The seconds that it takes just to write the paths out, which no planner can beat.
    fn writing_out(&self) -> f64 {
        let copy = |plan: &Plan| timed(|| plan.path.poses.clone());
        best_of(ROUNDS, || self.plans.iter().map(copy).sum())
    }

    fn kinked(&self) -> usize {
        let is_kink = |poses: &[Pose]| {
            let back = poses[1].position - poses[0].position;
            let ahead = poses[2].position - poses[1].position;
            (back.norm() + ahead.norm()) / 2.0 < KINK * back.angle(&ahead)
        };
        self.plans.iter().filter(|plan| plan.path.poses.windows(3).any(is_kink)).count()
    }
}

/// What is reported over all the maps.
#[derive(Default)]
struct Report {
    times: Table,
    /// For `pathfinding`, then for each outsider.
    ratios: Vec<Table>,
    others: Table,
    /// Of the default, then of `astar`.
    kinked: [usize; 2],
    /// For each query, what the default costs over `astar`, in percent.
    excesses: Vec<f64>,
}

pub(crate) fn report(cases: &[Case], outsiders: &[Outsider]) -> Result<()> {
    let mut report = Report::default();
    report.ratios.resize_with(1 + outsiders.len(), Table::default);
    for case in cases.iter().filter(|case| case.radius > 0.0) {
        report.add(case, outsiders).with_context(|| case.name.clone())?;
    }
    let Report { times, ratios, others, kinked, excesses } = report;
    [times].iter().chain(&ratios).chain([&others]).for_each(Table::print);
    if let Some(worst) = excesses.iter().copied().reduce(f64::max) {
        let count = excesses.len() as f64;
        let mean = excesses.iter().sum::<f64>() / count;
        let [default, exact] = kinked.map(|kinked| 100.0 * kinked as f64 / count);
        println!(
            "\n- the default's cost over that of `astar`: {mean:+.2}% on average, {worst:+.1}% at worst"
        );
        println!(
            "- of {count} paths, those that bend tighter than {KINK} m: the default's {default:.1}%, those of `astar` {exact:.1}%"
        );
    }
    Ok(())
}

impl Report {
    fn add(&mut self, case: &Case, outsiders: &[Outsider]) -> Result<()> {
        let baseline = Baseline::new(case)?;
        let requests: Vec<Request> =
            baseline.queries.iter().map(|query| query.request.clone()).collect();
        let costmap = Costmap::new(case.grid.clone(), &CostmapOptions::for_radius(case.radius))?;
        let first = Run::new(&costmap, &requests, Algorithm::Auto)?;
        let exact = Run::new(&costmap, &requests, Algorithm::AStar)?;
        let replans = replans(&costmap, &requests, &first.plans)?;
        let ours = [
            ("default", first.seconds),
            ("astar", exact.seconds),
            ("replan", replans),
            ("writing out", first.writing_out()),
        ];
        let in_ms = |seconds: f64| 1e3 * seconds / requests.len() as f64;
        let times = ours.map(|(name, seconds)| (format!("{name}, ms"), in_ms(seconds)));
        self.times.0.push((case.name.clone(), times.into()));
        let mut peers = vec![("pathfinding", baseline.seconds)];
        for outsider in outsiders {
            peers.push((&outsider.name, outsider.time(case, &requests)?));
        }
        for (table, (peer, theirs)) in self.ratios.iter_mut().zip(peers) {
            let mut row: Row = vec![(format!("{peer}, ms"), in_ms(theirs))];
            row.extend(ours.map(|(name, seconds)| (format!("× {name}"), theirs / seconds)));
            table.0.push((case.name.clone(), row));
        }

        let longest =
            first.plans.iter().map(|plan| plan.search_time.as_secs_f64()).fold(0.0, f64::max);
        let others = named([
            ("under scans, × still", changing::under_scans(case, &costmap, &requests)?),
            ("on a map that grows, × still", changing::while_growing(case, &costmap, &requests)?),
            (
                "unreachable, % of the longest search",
                100.0 * unreachable_verdict(&costmap, &baseline.queries)? / longest,
            ),
        ]);
        self.others.0.push((case.name.clone(), others));
        self.kinked[0] += first.kinked();
        self.kinked[1] += exact.kinked();
        let pairs = first.plans.iter().zip(&exact.plans);
        self.excesses.extend(pairs.map(|(own, exact)| 100.0 * (own.cost / exact.cost - 1.0)));
        Ok(())
    }
}

/// The seconds to replan each request half a metre on and 2 cm off its path, as a robot is a second later.
fn replans(costmap: &Costmap, requests: &[Request], plans: &[Plan]) -> Result<f64> {
    let mut planner = Planner::new();
    let mut replan = |(first, last): (&Request, &Plan)| {
        let on_path = last.path.poses
            [((0.5 / costmap.geometry().resolution()) as usize).min(last.path.poses.len() / 2)];
        let mut request = first.clone();
        request.start = Pose::new(
            on_path.position.x - 0.02 * on_path.yaw.sin(),
            on_path.position.y + 0.02 * on_path.yaw.cos(),
            0.0,
        );
        planner.plan(costmap, first)?;
        planner.replan(costmap, &request, last).map(|plan| plan.planning_time)
    };
    requests.iter().zip(plans).try_for_each(|pair| replan(pair).map(drop))?;
    Ok(best_of(ROUNDS, || requests.iter().zip(plans).flat_map(&mut replan).sum()))
}

/// The time to find that the farthest goal, with a wall around it, cannot be reached.
fn unreachable_verdict(costmap: &Costmap, queries: &[Solvable<'_>]) -> Result<f64> {
    let query = queries.iter().max_by_key(|query| query.cost).context("there is no query")?;
    let mut grid = costmap.grid().clone();
    let goal = query.cells[1];
    let reach = (costmap.robot().radius / costmap.geometry().resolution()) as usize + 4;
    let ring = |cell: &Cell| cell.x.abs_diff(goal.x).max(cell.y.abs_diff(goal.y)) == reach;
    costmap
        .geometry()
        .bounds()
        .cells()
        .filter(ring)
        .for_each(|cell| grid.set(cell, Occupancy::Occupied));
    let walled = Costmap::new(grid, costmap.options())?;
    let mut request = query.request.clone();
    request.options.explain = false;
    let verdict = || {
        Planner::new()
            .plan(&walled, &request)
            .err()
            .filter(|failure| failure.status == Status::NoPath)
    };
    ensure!(verdict().is_some(), "the walled goal was not refused");
    Ok(best_of(ROUNDS, || verdict().map(|failure| failure.planning_time).unwrap_or_default()))
}
