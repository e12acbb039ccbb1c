//! A fleet that is planned all at once.

use std::time::Instant;

use nalgebra::Point2;
use rayon::prelude::*;

use super::agent::{Agent, PlannedAgent, Stage};
use super::body::{Body, Turns};
use super::filling::fill;
use super::improve::{Effort, improve, straighten};
use super::order::{holds, schedule_earliest};
use super::reservations::Reservation;
use super::router::{Router, TOLERATED_DELAY};
use super::solve::{Remedy, blame, solve};
use super::solver::Solver;
use super::track::Track;
use super::verify::{Course, Hold, verify_holds};
use crate::{Cause, Error, Failure, Plan, PlannerPool, Pose, Status};

/// The most robots in one plan of traffic.
pub const MAX_ROBOTS: usize = 1000;
const ROUNDS: usize = 8;
/// The work that goes into improving, for each piece of the robots' own paths.
const WORK_FOR_A_PIECE: usize = 6;
const LEAST_WORK: usize = 100_000;
/// Past this, a fleet is so dense that little is gained.
const MOST_WORK: usize = 200_000;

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
        self.pose(seconds).position
    }

    /// The same with its yaw.
    pub fn pose(&self, seconds: f64) -> Pose {
        self.track.pose_at(seconds)
    }
}

/// Paths for all robots, with holds that alone keep them apart and never jam, whatever their
/// speeds and delays. Every answer has passed [`verify_holds`].
///
/// The journeys are in the order of the robots, and the same at any number of threads. It refuses
/// a repeated name, a bad speed, and starts or goals that overlap. The least of the requests' timeouts
/// bounds the whole run, and the first one's `cancel` ends it. Those that have a way by then keep it.
pub fn plan_traffic(robots: &[Agent]) -> Result<Vec<Journey>, Error> {
    plan_traffic_with_progress(robots, |_| ())
}

/// The same. `progress` hears now and then how many robots have a way.
pub fn plan_traffic_with_progress(
    robots: &[Agent],
    progress: impl Fn(usize),
) -> Result<Vec<Journey>, Error> {
    validate(robots)?;
    let mut router = Router::default();
    let timeout = robots.iter().filter_map(|robot| robot.request.options.timeout).min();
    router.deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    router.cancel = robots.first().and_then(|robot| robot.request.cancel.clone());
    let (planners, deadline) = (PlannerPool::default(), router.deadline);
    let alone = |robot: &Agent| {
        let mut planned = PlannedAgent::new(robot.clone(), at_its_start(robot), Stage::Waiting);
        planned.agent.request.options.timeout =
            deadline.map(|end| end.saturating_duration_since(Instant::now()));
        planners.with(|planner| planned.plan_alone(planner).is_ok());
        planned
    };
    let planned_agents: Vec<PlannedAgent> = robots.par_iter().with_max_len(1).map(alone).collect();
    let tracks = planned_agents.iter().map(|planned| planned.committed.clone()).collect();
    let ways = planned_agents.iter().flat_map(|planned| planned.alone.iter().flatten());
    let pieces: usize = ways.map(|way| way.track.pieces.len()).sum();

    let began = Instant::now();
    router.planner = planners.with(std::mem::take);
    let mut solver = Solver::new(planned_agents, tracks, &mut router);
    fill(&mut solver, &progress);
    solve(&mut solver, &[Remedy::Reorder, Remedy::GoLast], &progress);
    untie_knots(&mut solver, &progress);
    let work = (WORK_FOR_A_PIECE * pieces).clamp(LEAST_WORK, MOST_WORK);
    improve(&mut solver, Effort { rounds: ROUNDS, work, tolerated_delay: TOLERATED_DELAY });
    schedule_earliest(&mut solver.reservations);
    straighten(&mut solver);
    let waits = schedule_earliest(&mut solver.reservations);

    let share = began.elapsed() / robots.len().max(1) as u32;
    let journey = |robot: usize| {
        let result =
            match std::mem::replace(&mut solver.planned_agents[robot].stage, Stage::Waiting) {
                Stage::Routed(plan) => Ok(solver.planned_agents[robot].whole(*plan)),
                Stage::Failed(failure) => Err(*failure),
                _ => Err(blame(&mut solver, robot, |other| robots[other].name.clone())),
            };
        Journey {
            result: result
                .map(|plan| Plan { planning_time: plan.planning_time + share, ..plan })
                .map_err(|failure| Failure {
                    planning_time: failure.planning_time + share,
                    ..failure
                }),
            holds: holds(solver.reservations.tracks(), robot, &waits[robot]),
            track: solver.track(robot).clone(),
        }
    };
    let journeys: Vec<Journey> = (0..robots.len()).map(journey).collect();
    let course = |(robot, journey): (&Agent, &Journey)| match &journey.result {
        Ok(plan) => Course::of_robot(robot.costmap.robot(), &plan.path.poses, &journey.holds),
        Err(_) if robot.request.has_any_yaw(0) => {
            Course::new([robot.request.start.position], journey.track.body.radius, &[])
        }
        Err(_) => Course::of_robot(robot.costmap.robot(), &[robot.request.start], &[]),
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

/// Where its yaw is left open, it takes up the disc that encloses it until it has a path.
fn at_its_start(robot: &Agent) -> Track {
    let mut track = Track::at_rest(
        robot.request.start,
        Body::new(robot.costmap.robot(), 0.0, Turns::Free),
        None,
    );
    track.joints[0].shape.take_if(|_| robot.request.has_any_yaw(0));
    track
}

/// A robot that gets no way must stay at its start. So if one of those has stepped aside, the knots
/// are undone, and tried again without moving it.
fn untie_knots(solver: &mut Solver<'_>, progress: &dyn Fn(usize)) {
    const TRIES: usize = 3;
    let is_waiting = |planned: &PlannedAgent| matches!(planned.stage, Stage::Waiting);
    for _ in 0..TRIES {
        if !solver.planned_agents.iter().any(is_waiting) {
            return;
        }
        let (mut planned_agents, reservations) =
            (solver.planned_agents.clone(), solver.reservations.clone());
        solve(solver, &[Remedy::Untie], progress);
        let mut is_sound = true;
        for (now, before) in solver.planned_agents.iter().zip(&mut planned_agents) {
            if now.so_far.is_some() && !matches!(now.stage, Stage::Routed(_)) {
                (before.makes_way, is_sound) = (false, false);
            }
        }
        if is_sound {
            return;
        }
        (solver.planned_agents, solver.reservations) = (planned_agents, reservations);
    }
}

pub(super) fn unverified() -> Failure {
    Failure::new(Status::NoPath, Cause::Unverified, None)
}

fn validate(robots: &[Agent]) -> Result<(), Error> {
    Error::check_range("the number of robots", robots.len() as f64, 0.0, MAX_ROBOTS as f64)?;
    let mut ends: Vec<[Track; 2]> = Vec::new();
    for (index, robot) in robots.iter().enumerate() {
        let refuse = |cause: String| Error::Robot { index, name: robot.name.clone(), cause };
        Error::check_range("its speed", robot.speed, 0.01, 100.0)
            .map_err(|error| refuse(error.to_string()))?;
        let start = robot.request.start;
        if !start.is_finite() || start.position.coords.amax() > 1e8 {
            return Err(refuse("its start is not a place".into()));
        }
        let start = at_its_start(robot);
        ends.push([start.clone(), robot.at_its_goal(&start.body)]);
        for (other, theirs) in robots[..index].iter().zip(&ends) {
            if other.name == robot.name {
                return Err(refuse("another robot has that name".into()));
            }
            for (end, (own, theirs)) in
                ["start", "goal"].into_iter().zip(ends[index].iter().zip(theirs))
            {
                let [own, theirs] =
                    [own, theirs].map(|track| Reservation::of_joint(index, track.end()));
                if own.meets(&theirs) {
                    return Err(refuse(format!(
                        "its {end} overlaps that of `{}` by {:.3}: their centres are {:.3} apart",
                        other.name.replace(char::is_control, " "),
                        own.overlap(&theirs),
                        (own.line.0 - theirs.line.0).norm()
                    )));
                }
            }
        }
    }
    Ok(())
}
