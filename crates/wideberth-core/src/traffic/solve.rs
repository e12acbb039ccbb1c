//! The order in which a fleet gets its ways: each by itself, then in small groups, then in knots.

use super::agent::Stage;
use super::knot::untie;
use super::order::schedule_earliest;
use super::queue::{is_taken, queue, step_aside};
use super::router::Manner;
use super::solver::Solver;
use super::track::Track;
use crate::{Cause, Failure, Status};

/// The work after which no further group is tried, for each robot. The same holds for knots.
const REPAIR_WORK: usize = 100_000;
/// That of a small fleet is as much as for this many robots.
const SMALLEST_FLEET: usize = 10;

/// What is tried for a robot that has no way by itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remedy {
    /// It waits near a goal that is taken.
    Queue,
    /// It is planned again with those in its way, in other orders.
    Reorder,
    /// It sets off once all others have parked, which leaves the search far less to do.
    GoLast,
    /// Those step aside.
    Untie,
    /// It goes to wait out of the way of others that have none, or idle ones do that for it.
    Withdraw,
}

/// Gives ways to all that it can. `progress` hears how many robots wait no longer.
pub(super) fn solve(solver: &mut Solver<'_>, remedies: &[Remedy], progress: &dyn Fn(usize)) {
    let count = solver.planned_agents.len();
    let mut budgets = vec![REPAIR_WORK * count.max(SMALLEST_FLEET); remedies.len()];
    // A robot may be sent aside and have to wait again, so the rounds are counted.
    for _ in 0..2 * count + SMALLEST_FLEET {
        let waiting = waiting(solver);
        let mut left = waiting.len();
        for &robot in &waiting {
            left -= usize::from(solver.route(robot, Manner::default()));
            progress(count - left);
        }
        let mut help = |(&remedy, budget): (&Remedy, &mut usize)| {
            let helped = waiting.iter().filter(|&&robot| {
                let before = solver.router.work();
                let is_helped = *budget > 0 && apply(remedy, solver, robot);
                *budget = budget.saturating_sub(solver.router.work() - before);
                is_helped
            });
            helped.count() > 0
        };
        if left == waiting.len() {
            if !remedies.iter().zip(&mut budgets).any(&mut help) {
                break;
            }
            schedule_earliest(&mut solver.reservations);
        }
    }
}

fn apply(remedy: Remedy, solver: &mut Solver<'_>, robot: usize) -> bool {
    match (&solver.planned_agents[robot].stage, remedy) {
        (Stage::Waiting, Remedy::Queue) => is_taken(solver, robot) && queue(solver, robot),
        (Stage::Waiting, Remedy::Reorder) => {
            solver.route(robot, Manner::default()) || solver.reorder_for(robot)
        }
        (Stage::Waiting, Remedy::GoLast) => {
            let not_before =
                solver.reservations.tracks().iter().map(Track::arrival).fold(0.0, f64::max);
            solver.route(robot, Manner { not_before, ..Manner::default() })
        }
        (Stage::Waiting, Remedy::Untie) => untie(solver, robot),
        (Stage::Waiting, Remedy::Withdraw) => {
            clear_the_way(solver, robot)
                || is_in_the_way(solver, robot) && step_aside(solver, robot)
        }
        _ => false,
    }
}

/// Sends off the idle robots on a robot's own way that may be moved. Says whether any went.
fn clear_the_way(solver: &mut Solver<'_>, robot: usize) -> bool {
    let Some(own) = solver.alone(robot).map(|way| way.track.clone()) else { return false };
    let sent = solver.resting_on(robot, &own, false).into_iter().filter(|&other| {
        let may_go = solver
            .planned_agents
            .get(other)
            .is_some_and(|it| it.makes_way && matches!(it.stage, Stage::Idle));
        let stands = may_go && solver.track(other).pieces.is_empty();
        stands && step_aside(solver, other) && {
            solver.planned_agents[other].stage = Stage::Idle;
            true
        }
    });
    sent.count() > 0
}

/// Whether a robot rests on the own way of another that waits.
fn is_in_the_way(solver: &mut Solver<'_>, robot: usize) -> bool {
    (0..solver.planned_agents.len()).any(|other| {
        let is_waiting = other != robot
            && matches!(solver.planned_agents[other].stage, Stage::Waiting | Stage::Queueing);
        let own = is_waiting.then(|| solver.alone(other).map(|way| way.track.clone())).flatten();
        own.is_some_and(|own| solver.resting_on(other, &own, false).contains(&robot))
    })
}

/// Those that wait, the quickest first, unless another has waited long. One that has no path even
/// alone waits no longer.
pub(super) fn waiting(solver: &mut Solver<'_>) -> Vec<usize> {
    let mut waiting = Vec::new();
    for robot in 0..solver.planned_agents.len() {
        let is_waiting = match solver.planned_agents[robot].stage {
            Stage::Waiting => true,
            Stage::Queueing => !is_taken(solver, robot),
            _ => false,
        };
        let planned = &mut solver.planned_agents[robot];
        let waited = planned.waited;
        match is_waiting.then(|| planned.plan_alone(&mut solver.router.planner)) {
            Some(Ok(way)) => waiting.push((way.track.seconds() - waited, robot)),
            Some(Err(failure)) => planned.stage = Stage::Failed(Box::new(failure.clone())),
            None => {}
        }
    }
    waiting.sort_by(|a, b| a.0.total_cmp(&b.0));
    waiting.into_iter().map(|(_, robot)| robot).collect()
}

/// Why a robot that still waits has no way. `name` names any track.
pub(super) fn blame(
    solver: &mut Solver<'_>,
    robot: usize,
    name: impl Fn(usize) -> String,
) -> Failure {
    if let Some(stop) = solver.router.stop() {
        return stop.into();
    }
    let mut in_the_way = solver.on_the_goal(robot);
    if !matches!(solver.planned_agents[robot].stage, Stage::Queueing) || in_the_way.is_empty() {
        let own = solver.alone(robot).map(|way| way.track.clone());
        in_the_way = own.map_or(in_the_way, |own| solver.resting_on(robot, &own, false));
    }
    let at = in_the_way.first().map(|&first| solver.track(first).end().at.into());
    let mut failure = Failure::new(Status::NoPath, Cause::Traffic, at);
    for name in in_the_way.into_iter().map(&name) {
        if !failure.in_the_way.contains(&name) {
            failure.in_the_way.push(name);
        }
    }
    failure
}
