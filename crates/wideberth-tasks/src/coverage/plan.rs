//! From a request to the whole path, and what that covers.

use std::time::Instant;

use rayon::prelude::*;
use wideberth_core::{
    Cancel, Costmap, Failure, Path, Plan, Planner, PlannerPool, Pose, Request, ZoneKind,
};

use super::brush::Brush;
use super::floor::Floor;
use super::layout::{Layout, turn_cost};
use super::links::{Chain, Linker, exactly};
use super::missed::{CoveredFloor, MissCause, Tally};
use super::pieces::{Piece, runs};
use super::request::CoverageRequest;
use super::thrift::Thrift;
use crate::error::Error;

/// So many pieces are given up at either end, if the robot cannot get to the first or away from the last.
const MOST_GIVEN_UP: usize = 10;

/// A path that covers a floor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Coverage {
    /// From the start, over the floor, to the end. All of it has passed the check.
    pub plan: Plan,
    /// The first and the last pose of each stretch on which the tool is on.
    pub working: Vec<[usize; 2]>,
    /// The same for each straight stripe.
    pub stripes: Vec<[usize; 2]>,
    /// What that covers.
    pub floor: CoveredFloor,
}

/// Plans a path on which the tool passes over all of the floor that it can. `progress` hears the share that is done.
pub fn cover(
    costmap: &Costmap,
    request: &CoverageRequest,
    progress: impl Fn(f64),
) -> Result<Coverage, Error> {
    let Some(timeout) = request.options.timeout else { return plan(costmap, request, progress) };
    let (began, by_the_caller) = (Instant::now(), request.cancel.clone());
    let cancel = Cancel::when(move || began.elapsed() > timeout || by_the_caller.is_cancelled());
    plan(costmap, &CoverageRequest { cancel, ..request.clone() }, progress).map_err(|error| {
        match began.elapsed() > timeout {
            true => {
                Error::Refused(format!("no coverage was found within the timeout of {timeout:?}"))
            }
            false => error,
        }
    })
}

fn plan(
    costmap: &Costmap,
    request: &CoverageRequest,
    progress: impl Fn(f64),
) -> Result<Coverage, Error> {
    let began = Instant::now();
    request.validate(costmap.geometry())?;
    let first_steps = set_off(costmap, request)?;
    let home = first_steps.path.poses[first_steps.path.poses.len() - 1];
    if let Some(end) = request.end {
        transit(costmap, request, request.start, end)?;
    }
    let floor = Floor::new(costmap, &request.area, home)?;
    let brush = Brush::new(&floor, request.tool);
    let mut tally = Tally::new(&floor, &brush, request)?;
    let wanted = tally.left.map(|cell, is_left| is_left && tally.coverable[cell]);
    let (pieces, cut_off) =
        reachable(costmap, request, home, Layout::pieces(&floor, &brush, request, wanted.clone())?);
    let mut unswept = tally.left.clone();
    for piece in cut_off {
        brush.sweep(&piece.forwards, &mut unswept, |_, cell| tally.cut_off.push(cell));
    }
    progress(0.3);

    let linker = Linker {
        floor: &floor,
        whole: costmap,
        pieces: &pieces,
        ends: (home, request.end.map(|end| end.0)),
        turn_cost: turn_cost(&floor, request),
        cancel: &request.cancel,
        planners: PlannerPool::default(),
    };
    let mut chain = linker.chain(Thrift::new(&brush, wanted), &|share| progress(0.3 + 0.6 * share));
    if request.cancel.is_cancelled() {
        return Err(Error::Cancelled);
    }
    let (mut plan, way_back) = match chain.is_empty() {
        true => (
            request
                .end
                .map_or(Ok(first_steps), |end| transit(costmap, request, request.start, end))?,
            None,
        ),
        false => ways_there_and_back(costmap, request, &mut chain)?,
    };
    let before = plan.path.poses.len() - 1;
    let (work, is_working, stripes) = joined(&chain, &brush, request, &mut tally);
    if !chain.is_empty() {
        plan.join(Plan::along(costmap, work).map_err(Box::new)?);
    }
    way_back.into_iter().for_each(|way| plan.join(way));
    let otherwise =
        if costmap.robot().steers() { MissCause::NoRoomToTurn } else { MissCause::LeftOut };
    let floor = tally.finish(costmap, request, home, otherwise)?;
    plan.planning_time = began.elapsed();
    Ok(Coverage {
        plan,
        working: runs(&is_working)
            .into_iter()
            .map(|steps| [before + steps.start, before + steps.end])
            .collect(),
        stripes: stripes.into_iter().map(|ends| ends.map(|index| before + index)).collect(),
        floor,
    })
}

/// What the tool covers on these stretches of anyone's path, of the floor that can be reached from the request's start.
pub fn measure_coverage(
    costmap: &Costmap,
    request: &CoverageRequest,
    stretches: &[&[Pose]],
) -> Result<CoveredFloor, Error> {
    request.validate(costmap.geometry())?;
    let poses = set_off(costmap, request)?.path.poses;
    let home = poses[poses.len() - 1];
    let floor = Floor::new(costmap, &request.area, home)?;
    let brush = Brush::new(&floor, request.tool);
    let mut tally = Tally::new(&floor, &brush, request)?;
    stretches.iter().for_each(|poses| brush.sweep(poses, &mut tally.left, |_, _| ()));
    tally.finish(costmap, request, home, MissCause::LeftOut)
}

fn request_for(request: &CoverageRequest, from: (Pose, bool), to: (Pose, bool)) -> Request {
    let mut trip = exactly(from.0, to.0, &request.cancel);
    (trip.options.leave_keep_out, trip.options.explain) =
        (request.options.leave_keep_out, request.options.explain);
    trip.options.use_final_approach_orientation = !to.1;
    trip.any_yaw.extend((!from.1).then_some(0));
    trip
}

/// Each end comes with whether it has a yaw.
fn transit(
    costmap: &Costmap,
    request: &CoverageRequest,
    from: (Pose, bool),
    to: (Pose, bool),
) -> Result<Plan, Box<Failure>> {
    Planner::new().plan(costmap, &request_for(request, from, to)).map_err(Box::new)
}

/// The way to the nearest pose at which the robot fits, which is mostly no way at all.
fn set_off(costmap: &Costmap, request: &CoverageRequest) -> Result<Plan, Box<Failure>> {
    let mut trip = request_for(request, request.start, request.start);
    trip.options.tolerance =
        if trip.options.leave_keep_out { 1e3 } else { 1.0 + costmap.robot().enclosing_radius() };
    Planner::new().plan(costmap, &trip).map_err(Box::new)
}

/// The pieces that one-way zones let the robot get to and back from, and the others.
fn reachable(
    costmap: &Costmap,
    request: &CoverageRequest,
    home: Pose,
    pieces: Vec<Piece>,
) -> (Vec<Piece>, Vec<Piece>) {
    let is_directed = costmap.zones().iter().any(|zone| matches!(zone.kind(), ZoneKind::OneWay(_)));
    let planners = PlannerPool::default();
    let has_a_way = |from: (Pose, bool), to: (Pose, bool)| {
        let mut trip = request_for(request, from, to);
        trip.options.explain = false;
        planners.with(|planner| planner.plan(costmap, &trip).is_ok())
    };
    pieces.into_par_iter().partition(|Piece { forwards, .. }| {
        !is_directed
            || has_a_way((home, false), (forwards[0], true))
                && has_a_way((forwards[forwards.len() - 1], true), (home, false))
    })
}

/// The way to the first piece, and that from the last to the end.
fn ways_there_and_back(
    costmap: &Costmap,
    request: &CoverageRequest,
    chain: &mut Chain<'_>,
) -> Result<(Plan, Option<Plan>), Box<Failure>> {
    let mut given_up = 0;
    loop {
        let (first, last) =
            (chain[0].1[0], *chain[chain.len() - 1].1.last().expect("a piece has poses"));
        chain[0].0.poses = vec![first];
        let back = request.end.map(|end| transit(costmap, request, (last, true), end)).transpose();
        match (transit(costmap, request, request.start, (first, true)), back) {
            (Ok(there), Ok(back)) => return Ok((there, back)),
            (Err(failure), _) | (_, Err(failure))
                if given_up == MOST_GIVEN_UP || chain.len() == 1 =>
            {
                return Err(failure);
            }
            (Err(_), _) => drop(chain.remove(0)),
            (_, Err(_)) => drop(chain.pop()),
        }
        given_up += 1;
    }
}

/// The path along a chain, whether the tool is on at each of its steps, and the ends of its stripes.
fn joined(
    chain: &Chain<'_>,
    brush: &Brush<'_>,
    request: &CoverageRequest,
    tally: &mut Tally<'_>,
) -> (Path, Vec<bool>, Vec<[usize; 2]>) {
    let (mut path, mut links, mut stripes) = (Path::default(), Vec::new(), Vec::new());
    for (link, poses, piece) in chain {
        let first = path.poses.len().saturating_sub(1);
        path.join(Path::new(link.poses.clone()));
        let joint = path.poses.len() - 1;
        path.join(Path::new(poses.to_vec()));
        links.push((first..joint, link.is_inside));
        stripes.extend(piece.is_a_stripe.then_some([joint, path.poses.len() - 1]));
    }
    let mut is_working = vec![true; path.poses.len().saturating_sub(1)];
    links.iter().for_each(|(steps, _)| is_working[steps.clone()].fill(false));
    for steps in runs(&is_working) {
        brush.sweep(&path.poses[steps.start..=steps.end], &mut tally.left, |_, _| ());
    }
    // The tool stays on through a turn, and on a longer way if that does any work.
    for (steps, _) in links.into_iter().filter(|(steps, is_inside)| *is_inside && !steps.is_empty())
    {
        let way = path.cut(steps.start..=steps.end);
        let mut is_on = way.length() < 3.0 * request.tool.width;
        brush.sweep(&way.poses, &mut tally.left, |_, _| is_on = true);
        is_working[steps].fill(is_on);
    }
    (path, is_working, stripes)
}
