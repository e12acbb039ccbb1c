//! One turn of planning for a live fleet, which can run on another thread.

use super::agent::{PlannedAgent, Stage};
use super::mission::unverified;
use super::order::{Wait, holds, schedule_earliest};
use super::reservations::Reservation;
use super::router::Router;
use super::solver::Solver;
use super::track::Track;
use super::verify::{Course, verify_among};
use crate::{Failure, Plan, Planner};

/// The planning that a [`Dispatcher`](super::Dispatcher) needs done.
pub struct Round {
    pub(super) serial: u64,
    /// For each agent, the index of its robot. Robots that were never seen take no part.
    pub(super) robots: Vec<usize>,
    pub(super) planned_agents: Vec<PlannedAgent>,
    /// The agents' tracks, and then the places where lost robots were last seen.
    pub(super) tracks: Vec<Track>,
    pub(super) names: Vec<String>,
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
        std::mem::swap(&mut router.planner, planner);
        let mut solver = Solver::new(self.planned_agents, self.tracks, &mut router);
        schedule_earliest(&mut solver.reservations);
        for robot in 0..solver.planned_agents.len() {
            solver.planned_agents[robot].committed =
                solver.reservations.tracks()[robot].committed();
        }
        // One that turns off may be in the way of those behind it, unless it goes on at once.
        for robot in 0..solver.planned_agents.len() {
            if matches!(solver.planned_agents[robot].stage, Stage::Waiting)
                && solver.planned_agents[robot].committed.released > 0
            {
                solver.route(robot, 0.0);
            }
        }
        while let Some(robot) =
            (0..solver.planned_agents.len()).find(|&robot| is_obstructed(&solver, robot))
        {
            solver.reservations.replace(robot, solver.planned_agents[robot].committed.clone());
            solver.planned_agents[robot].stage = Stage::Waiting;
        }
        solver.solve(|track| self.names[track].clone());
        let waits = schedule_earliest(&mut solver.reservations);
        let Solver { planned_agents, reservations, .. } = solver;
        *planner = router.planner;

        let tracks = reservations.into_tracks();
        let course = |(index, track): (usize, &Track)| {
            let radius = planned_agents
                .get(index)
                .map_or(track.end().radius, |planned| planned.agent.radius());
            let path = track.poses.iter().map(|pose| pose.position);
            Course::new(path, radius, &holds(&tracks, index, &waits[index]))
        };
        let courses: Vec<Course> = tracks.iter().enumerate().map(course).collect();
        // Nothing can be done for two that both stand, or are lost.
        let drives = |index: usize| !tracks[index].is_lost && !tracks[index].pieces.is_empty();
        if verify_among(&courses, |a, b| drives(a) || drives(b)).is_err() {
            return abandoned;
        }
        let mut routes = Vec::new();
        for (index, (planned, track)) in planned_agents.into_iter().zip(tracks).enumerate() {
            let result = match planned.stage {
                Stage::Routed(plan) => Some(Ok(with_committed(*plan, &planned.committed, &track))),
                Stage::Failed(failure) => Some(Err(*failure)),
                Stage::Waiting => Some(Err(unverified())),
                Stage::Idle | Stage::Kept => None,
            };
            let in_the_fleet = |wait: &Wait| Wait { robot: self.robots[wait.robot], ..*wait };
            let waits = waits[index].iter().rev().map(in_the_fleet).collect();
            routes.push(Route { robot: self.robots[index], result, track, waits });
        }
        Routes { serial: self.serial, routes: Some(routes) }
    }
}

/// Whether another robot now stays for good where this one would come later.
fn is_obstructed(solver: &Solver<'_>, robot: usize) -> bool {
    let track = &solver.reservations.tracks()[robot];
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
fn with_committed(mut plan: Plan, committed: &Track, track: &Track) -> Plan {
    plan.path.poses.clone_from(&track.poses);
    plan.length = track.end().metres;
    plan.duration += committed.seconds();
    plan
}
