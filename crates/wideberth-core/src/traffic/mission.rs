//! A fleet that is planned all at once.

use std::time::Instant;

use nalgebra::Point2;
use rayon::prelude::*;

use super::agent::{Agent, PlannedAgent, Stage};
use super::order::{holds, schedule_earliest};
use super::router::Router;
use super::solver::Solver;
use super::track::Track;
use super::verify::{Course, Hold, verify_holds};
use crate::{Cause, Error, Failure, Plan, PlannerPool, Status};

/// The most robots in one plan of traffic.
pub const MAX_ROBOTS: usize = 1000;
const ROUNDS: usize = 8;
/// The work that goes into improving, for each piece of the robots' own paths.
const WORK_FOR_A_PIECE: usize = 6;

/// What traffic comes to for one robot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Journey {
    /// Its path. Without one it stays at its start, and the others keep clear of it. Its
    /// `planning_time` is that of its own path, and an equal share of the time for all.
    pub result: Result<Plan, Failure>,
    /// In the order of their places along the path.
    pub holds: Vec<Hold>,
    track: Track,
}

impl Journey {
    /// The seconds after which it arrives, if all drive at their speeds and obey their holds.
    pub fn arrival(&self) -> Option<f64> {
        self.result.is_ok().then(|| self.track.arrival())
    }

    /// About where it then is after so many seconds, for drawing.
    pub fn position(&self, seconds: f64) -> Point2<f64> {
        self.track.position(seconds).into()
    }
}

/// Paths for all robots, with holds that alone keep them apart and never jam, whatever their
/// speeds and delays. Every answer has passed [`verify_holds`].
///
/// The journeys are in the order of the robots, and the same at any number of threads. It refuses
/// a repeated name, a bad speed, and starts or goals that overlap.
pub fn plan_traffic(robots: &[Agent]) -> Result<Vec<Journey>, Error> {
    validate(robots)?;
    let planners = PlannerPool::default();
    let alone = |robot: &Agent| {
        let committed = Track::at_rest(robot.request.start, robot.radius(), None);
        let mut planned = PlannedAgent::new(robot.clone(), 0.0, committed, Stage::Waiting);
        planners.with(|planner| planned.plan_alone(planner).is_ok());
        planned
    };
    let planned_agents: Vec<PlannedAgent> = robots.par_iter().with_max_len(1).map(alone).collect();
    let tracks = planned_agents.iter().map(|planned| planned.committed.clone()).collect();
    let ways = planned_agents.iter().flat_map(|planned| planned.alone.iter().flatten());
    let pieces: usize = ways.map(|way| way.track.pieces.len()).sum();

    let began = Instant::now();
    let mut router = Router::default();
    router.planner = planners.with(std::mem::take);
    let mut solver = Solver::new(planned_agents, tracks, &mut router);
    solver.solve(|robot| robots[robot].name.clone());
    solver.improve(ROUNDS, WORK_FOR_A_PIECE * pieces);
    let waits = schedule_earliest(&mut solver.reservations);

    let share = began.elapsed() / robots.len().max(1) as u32;
    let tracks = solver.reservations.tracks();
    let journey = |(robot, planned): (usize, PlannedAgent)| Journey {
        result: match planned.stage {
            Stage::Routed(plan) => Ok(Plan { planning_time: plan.planning_time + share, ..*plan }),
            Stage::Failed(failure) => {
                Err(Failure { planning_time: failure.planning_time + share, ..*failure })
            }
            _ => Err(unverified()),
        },
        holds: holds(tracks, robot, &waits[robot]),
        track: tracks[robot].clone(),
    };
    let journeys: Vec<Journey> =
        solver.planned_agents.into_iter().enumerate().map(journey).collect();
    let course = |(robot, journey): (&Agent, &Journey)| match &journey.result {
        Ok(plan) => Course::new(plan.path.positions(), robot.radius(), &journey.holds),
        Err(_) => Course::new([robot.request.start.position], robot.radius(), &[]),
    };
    if verify_holds(&robots.iter().zip(&journeys).map(course).collect::<Vec<_>>()).is_ok() {
        return Ok(journeys);
    }
    let withheld = |journey: Journey| Journey {
        result: Err(unverified()),
        holds: Vec::new(),
        track: journey.track.committed(),
    };
    Ok(journeys.into_iter().map(withheld).collect())
}

pub(super) fn unverified() -> Failure {
    Failure::new(Status::NoPath, Cause::Unverified, None)
}

fn validate(robots: &[Agent]) -> Result<(), Error> {
    const TOUCHING: f64 = 1e-9;
    Error::check_range("the number of robots", robots.len() as f64, 0.0, MAX_ROBOTS as f64)?;
    for (index, robot) in robots.iter().enumerate() {
        let refuse = |cause: String| Error::Robot { index, name: robot.name.clone(), cause };
        Error::check_range("its speed", robot.speed, 0.01, 100.0)
            .map_err(|error| refuse(error.to_string()))?;
        let start = robot.request.start;
        if !start.is_finite() || start.position.coords.amax() > 1e8 {
            return Err(refuse("its start is not a place".into()));
        }
        for other in &robots[..index] {
            if other.name == robot.name {
                return Err(refuse("another robot has that name".into()));
            }
            let needed = robot.radius() + other.radius();
            let ends = |robot: &Agent| [robot.request.start.position, robot.request.goal.position];
            for ((end, own), theirs) in
                ["start", "goal"].into_iter().zip(ends(robot)).zip(ends(other))
            {
                let distance = (own - theirs).norm();
                if distance < needed - TOUCHING {
                    return Err(refuse(format!(
                        "its {end} overlaps that of `{}`: their centres are {distance:.3} apart, and their radii add up to {needed:.3}",
                        other.name.replace(char::is_control, " ")
                    )));
                }
            }
        }
    }
    Ok(())
}
