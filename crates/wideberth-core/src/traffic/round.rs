//! One turn of planning for a live fleet, which can run on another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::agent::{PlannedAgent, Stage};
use super::improve::{Effort, improve, lost, make_room};
use super::order::{Wait, holds, schedule_earliest};
use super::queue::{is_taken, overtake, queue};
use super::reservations::Reservation;
use super::router::{Manner, Router};
use super::solve::{Remedy, blame, solve};
use super::solver::Solver;
use super::track::Track;
use super::verify::{Course, verify_among};
use crate::{Cancel, Failure, Plan, Planner};

/// A round must be quick, and a real robot loses time by each change of its way.
const EFFORT: Effort = Effort { rounds: 2, work: 3000, tolerated_delay: 2.0 };

/// The planning that a [`Dispatcher`](super::Dispatcher) needs done. Its work is bounded by a count
/// of nodes, so its result does not depend on the clock.
pub struct Round {
    pub(super) serial: u64,
    /// For each agent, the index of its robot. Robots that were never seen take no part.
    pub(super) robots: Vec<usize>,
    pub(super) planned_agents: Vec<PlannedAgent>,
    /// The agents' tracks, and then the places where lost robots were last seen.
    pub(super) tracks: Vec<Track>,
    pub(super) names: Vec<String>,
    pub(super) cancel: Cancel,
    /// How many robots wait no longer.
    pub(super) progress: Arc<AtomicUsize>,
}

/// What a [`Round`] came to.
pub struct Routes {
    pub(super) serial: u64,
    /// `None` if the round failed its final check.
    pub(super) routes: Option<Vec<Route>>,
}

pub(super) struct Route {
    pub(super) robot: usize,
    pub(super) track: Track,
    pub(super) waits: Vec<Wait>,
    /// Its new path from where it is, or why it has none. `None` if it was not planned.
    pub(super) result: Option<Result<Plan, Failure>>,
    /// Whether it waits for another to leave its goal.
    pub(super) is_queueing: bool,
    /// Whether others cost it much time.
    pub(super) is_delayed: bool,
}

impl Round {
    /// The answer to hand back if it cannot be run. The robots then drive only what is released.
    pub fn abandoned(&self) -> Routes {
        Routes { serial: self.serial, routes: None }
    }

    /// Plans for those that need a way, and changes the others' only where it must.
    pub fn run(self, planner: &mut Planner) -> Routes {
        let abandoned = self.abandoned();
        let mut router = Router::default();
        router.cancel = Some(self.cancel);
        std::mem::swap(&mut router.planner, planner);
        let mut solver = Solver::new(self.planned_agents, self.tracks, &mut router);
        plan(&mut solver, &|count| self.progress.store(count, Ordering::Relaxed));
        let waits = schedule_earliest(&mut solver.reservations);
        let route = |index: usize| {
            let planned = &solver.planned_agents[index];
            let result = match &planned.stage {
                Stage::Routed(plan) => {
                    Some(Ok(with_committed(planned.whole(Plan::clone(plan)), solver.track(index))))
                }
                Stage::Failed(failure) => Some(Err(Failure::clone(failure))),
                Stage::Waiting | Stage::Queueing => {
                    Some(Err(blame(&mut solver, index, |it| self.names[it].clone())))
                }
                Stage::Idle | Stage::Kept => None,
            };
            let in_the_fleet = |wait: &Wait| Wait { robot: self.robots[wait.robot], ..*wait };
            Route {
                robot: self.robots[index],
                track: solver.track(index).clone(),
                waits: waits[index].iter().rev().map(in_the_fleet).collect(),
                is_queueing: matches!(result, Some(Err(_))) && is_taken(&solver, index),
                is_delayed: lost(&solver, index) > EFFORT.tolerated_delay,
                result,
            }
        };
        let routes = (0..self.robots.len()).map(route).collect();
        let tracks = solver.reservations.into_tracks();
        *planner = router.planner;

        let course = |(index, track): (usize, &Track)| {
            Course::of_body(
                track.body.without_margin(),
                &track.poses,
                &holds(&tracks, index, &waits[index]),
            )
        };
        let courses: Vec<Course> = tracks.iter().enumerate().map(course).collect();
        // Nothing can be done for two that both stand, or are lost.
        let drives = |index: usize| !tracks[index].is_lost && !tracks[index].pieces.is_empty();
        match verify_among(&courses, |a, b| drives(a) || drives(b)) {
            Ok(()) => Routes { serial: self.serial, routes: Some(routes) },
            Err(_) => abandoned,
        }
    }
}

fn plan(solver: &mut Solver<'_>, progress: &dyn Fn(usize)) {
    let all = 0..solver.planned_agents.len();
    let is_waiting = |solver: &Solver<'_>, robot: usize| {
        matches!(solver.planned_agents[robot].stage, Stage::Waiting)
    };
    schedule_earliest(&mut solver.reservations);
    // One that turns off may be in the way of those behind it, unless it goes on at once.
    for robot in all.clone() {
        if is_waiting(solver, robot)
            && solver.track(robot).released > 0
            && !solver.route(robot, Manner::default())
            && is_taken(solver, robot)
        {
            queue(solver, robot);
        }
    }
    while let Some(robot) = all.clone().find(|&robot| is_obstructed(solver, robot)) {
        solver.reservations.replace(robot, solver.track(robot).committed());
        let stage = &mut solver.planned_agents[robot].stage;
        if !matches!(stage, Stage::Idle) {
            *stage = Stage::Waiting;
        }
    }
    for robot in all.clone() {
        if matches!(solver.planned_agents[robot].stage, Stage::Waiting | Stage::Queueing) {
            overtake(solver, robot);
        }
    }
    solve(solver, &[Remedy::Queue, Remedy::Reorder, Remedy::Untie, Remedy::Withdraw], progress);
    // One that stays where it queued may be shut in there, and is then helped like any other.
    let freed = all.clone().filter(|&robot| {
        matches!(solver.planned_agents[robot].stage, Stage::Queueing) && !is_taken(solver, robot)
    });
    let freed: Vec<usize> = freed.collect();
    for &robot in &freed {
        let track = solver.track(robot).clone();
        solver.planned_agents[robot].commit_to(&track);
    }
    if !freed.is_empty() {
        solve(solver, &[Remedy::Reorder, Remedy::Untie], progress);
    }
    // The robot that one waits for or goes round may have left since.
    for robot in all.clone() {
        let (planned, track) = (&solver.planned_agents[robot], solver.track(robot));
        if planned.is_delayed && track.released < track.pieces.len() {
            solver.alone(robot);
        }
    }
    improve(solver, EFFORT);
    for robot in all {
        make_room(solver, robot);
    }
}

/// Whether another robot now stays for good where this one would come later.
fn is_obstructed(solver: &Solver<'_>, robot: usize) -> bool {
    let track = solver.track(robot);
    (track.released..track.pieces.len()).any(|piece| {
        let mut is_obstructed = false;
        solver.reservations.conflicts(
            Reservation::of_piece(robot, track, piece),
            [track.pieces[piece].enters, f64::INFINITY],
            |conflict| {
                let goes_first = conflict.span[0] <= track.pieces[piece].enters;
                is_obstructed |= goes_first && conflict.span[1] == f64::INFINITY;
            },
        );
        is_obstructed
    })
}

/// A plan from the end of the released part, with that part in front.
fn with_committed(mut plan: Plan, track: &Track) -> Plan {
    plan.path.poses.clone_from(&track.poses);
    plan.length = plan.path.length();
    plan.duration = track.seconds();
    plan
}
