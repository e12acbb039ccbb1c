//! Makes a timetable quicker, once all have their ways.

use super::agent::{Stage, TimedPlan};
use super::order::schedule_earliest;
use super::reservations::Reservation;
use super::router::TOLERATED_DELAY;
use super::solver::Solver;
use crate::KeepSide;

/// How many of those that hold a robot up are planned again with it.
const NEIGHBOURS: usize = 2;
/// A robot that loses these seconds to an oncoming one asks that for room.
const LONG_WAIT: f64 = 3.0;

/// How hard a timetable is improved.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// It stops after so many rounds, or after so much work.
    pub(super) rounds: usize,
    pub(super) work: usize,
    /// The seconds that a robot may lose without being planned again.
    pub(super) tolerated_delay: f64,
}

/// Plans the robots that lose the most time again, with some that hold them up, and keeps what is sooner in all.
pub(super) fn improve(solver: &mut Solver<'_>, Effort { rounds, work, tolerated_delay }: Effort) {
    let stop_at = solver.router.work() + work;
    for round in 0..rounds {
        schedule_earliest(&mut solver.reservations);
        let mut late: Vec<(f64, usize)> =
            (0..solver.planned_agents.len()).map(|robot| (lost(solver, robot), robot)).collect();
        late.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, robot) in late {
            if solver.router.work() >= stop_at || solver.router.stop().is_some() {
                return;
            }
            if lost(solver, robot) <= tolerated_delay || round == 1 && make_room(solver, robot) {
                continue;
            }
            let mut group = crossing(solver, robot, false);
            let skipped = round.saturating_sub(1) % group.len().max(1);
            group.rotate_left(skipped);
            group.truncate(if round == 0 { 0 } else { 1 + (round - 1) % NEIGHBOURS });
            group.insert(0, robot);
            plan_again_if_sooner(solver, &group, KeepSide::None, tolerated_delay);
        }
    }
}

/// The first robot in an aisle takes its middle. This lets it and an oncoming one both keep right.
pub(super) fn make_room(solver: &mut Solver<'_>, robot: usize) -> bool {
    let oncoming =
        (lost(solver, robot) > LONG_WAIT).then(|| crossing(solver, robot, true).first().copied());
    oncoming.flatten().is_some_and(|other| {
        plan_again_if_sooner(solver, &[other, robot], KeepSide::Right, TOLERATED_DELAY)
    })
}

/// Takes back the detours whose reason has gone since they were planned.
pub(super) fn straighten(solver: &mut Solver<'_>) {
    /// The seconds that a robot gives for its own way.
    const SLACK: f64 = 0.05;
    for robot in 0..solver.planned_agents.len() {
        let planned = &solver.planned_agents[robot];
        let (Stage::Routed(plan), Some(Ok(alone))) = (&planned.stage, &planned.alone) else {
            continue;
        };
        if plan.path != alone.plan.path {
            let way = solver.router.timed(&solver.reservations, robot, alone.clone(), 0.0);
            let latest = solver.track(robot).arrival() + SLACK;
            way.into_iter()
                .filter(|way| way.track.arrival() <= latest)
                .for_each(|way| solver.adopt(robot, way));
        }
    }
}

fn plan_again_if_sooner(
    solver: &mut Solver<'_>,
    group: &[usize],
    side: KeepSide,
    tolerated_delay: f64,
) -> bool {
    let Ok(before) = solver.plan_again(group, 0.0, side) else { return false };
    let gains = before.iter().map(|(robot, old, _)| old.arrival() - solver.track(*robot).arrival());
    let is_sooner = gains.sum::<f64>() > tolerated_delay / 4.0;
    if !is_sooner {
        solver.restore(before);
    }
    is_sooner
}

/// The seconds that others cost a robot.
pub(super) fn lost(solver: &Solver<'_>, robot: usize) -> f64 {
    match (&solver.planned_agents[robot].stage, &solver.planned_agents[robot].alone) {
        (Stage::Routed(_) | Stage::Kept, Some(Ok(alone))) => {
            solver.track(robot).arrival() - alone.track.arrival()
        }
        _ => 0.0,
    }
}

/// Those that a robot would meet if it never waited or went round, in that order.
fn crossing(solver: &Solver<'_>, robot: usize, only_oncoming: bool) -> Vec<usize> {
    let Some(Ok(TimedPlan { track, .. })) = &solver.planned_agents[robot].alone else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let pieces = (track.released..track.pieces.len())
        .map(|piece| (Reservation::of_piece(robot, track, piece), track.on_piece(piece)));
    let end = (Reservation::of_joint(robot, track.end()), [track.arrival(), f64::INFINITY]);
    for (own, span) in pieces.chain([end]) {
        solver.reservations.conflicts(own, span, |conflict| {
            let counts = !only_oncoming
                || solver.reservations.is_oncoming(&conflict, own.line.1 - own.line.0);
            if counts && solver.can_yield(conflict.robot) && !found.contains(&conflict.robot) {
                found.push(conflict.robot);
            }
        });
    }
    found
}
