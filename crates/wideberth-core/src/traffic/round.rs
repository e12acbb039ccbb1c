//! One turn of planning for a live fleet, which can run on another thread.

use super::board::Claim;
use super::mission::unverified;
use super::mover::{Mover, State};
use super::order::{Wait, hasten, holds};
use super::router::Router;
use super::solver::Solver;
use super::track::Track;
use super::verify::{Course, verify_among};
use crate::{Failure, Plan, Planner};

/// The planning that a [`Dispatcher`](super::Dispatcher) needs done.
pub struct Round {
    pub(super) serial: u64,
    /// For each mover, the index of its robot. Robots that were never seen take no part.
    pub(super) robots: Vec<usize>,
    pub(super) movers: Vec<Mover>,
    /// The movers' tracks, and then the places where lost robots were last seen.
    pub(super) tracks: Vec<Track>,
    pub(super) names: Vec<String>,
}

/// What a [`Round`] came to.
pub struct Routes {
    pub(super) serial: u64,
    /// Empty if the round failed its final check.
    pub(super) routes: Vec<Route>,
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
        Routes { serial: self.serial, routes: Vec::new() }
    }

    /// Plans for those that need a way, and changes the others' only where it must.
    pub fn run(self, planner: &mut Planner) -> Routes {
        let abandoned = self.abandoned();
        let mut router = Router::default();
        std::mem::swap(&mut router.planner, planner);
        let mut solver = Solver::new(self.movers, self.tracks, &mut router);
        hasten(&mut solver.board);
        for robot in 0..solver.movers.len() {
            solver.movers[robot].stub = solver.board.tracks()[robot].stub();
        }
        // One that turns off may be in the way of those behind it, unless it goes on at once.
        for robot in 0..solver.movers.len() {
            if matches!(solver.movers[robot].state, State::Waiting)
                && solver.movers[robot].stub.released > 0
            {
                solver.route(robot, 0.0);
            }
        }
        while let Some(robot) =
            (0..solver.movers.len()).find(|&robot| is_obstructed(&solver, robot))
        {
            solver.board.replace(robot, solver.movers[robot].stub.clone());
            solver.movers[robot].state = State::Waiting;
        }
        solver.solve(|track| self.names[track].clone());
        let waits = hasten(&mut solver.board);
        let Solver { movers, board, .. } = solver;
        *planner = router.planner;

        let tracks = board.into_tracks();
        let course = |(index, track): (usize, &Track)| {
            let radius =
                movers.get(index).map_or(track.end().radius, |mover| mover.traveller.radius());
            let path = track.poses.iter().map(|pose| pose.position);
            Course::new(path, radius, &holds(&tracks, index, &waits[index]))
        };
        let courses: Vec<Course> = tracks.iter().enumerate().map(course).collect();
        // Nothing can be done for two that both stand, or are lost.
        let drives = |index: usize| !tracks[index].is_lost && !tracks[index].pieces.is_empty();
        if verify_among(&courses, |a, b| drives(a) || drives(b)).is_err() {
            return abandoned;
        }
        let route =
            |(((mover, track), waits), &robot): (((Mover, Track), Vec<Wait>), &usize)| Route {
                robot,
                result: match mover.state {
                    State::Routed(plan) => Some(Ok(with_stub(*plan, &mover.stub, &track))),
                    State::Failed(failure) => Some(Err(*failure)),
                    State::Waiting => Some(Err(unverified())),
                    State::Idle | State::Kept => None,
                },
                track,
                waits: waits
                    .into_iter()
                    .rev()
                    .map(|wait| Wait { robot: self.robots[wait.robot], ..wait })
                    .collect(),
            };
        let routes = movers.into_iter().zip(tracks).zip(waits).zip(&self.robots).map(route);
        Routes { serial: self.serial, routes: routes.collect() }
    }
}

/// Whether another robot now stays for good where this one would come later.
fn is_obstructed(solver: &Solver<'_>, robot: usize) -> bool {
    let track = &solver.board.tracks()[robot];
    (track.released..track.pieces.len()).any(|piece| {
        let mut is_obstructed = false;
        solver.board.conflicts(
            Claim::of_piece(robot, track, piece),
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
fn with_stub(mut plan: Plan, stub: &Track, track: &Track) -> Plan {
    let added = stub.end().pose;
    plan.poses.clone_from(&track.poses);
    plan.length = track.end().metres;
    plan.duration += stub.seconds();
    plan.cusps.iter_mut().for_each(|cusp| *cusp += added);
    plan
}
