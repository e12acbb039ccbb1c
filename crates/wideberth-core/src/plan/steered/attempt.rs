//! One request on its way through the planner.

use std::time::{Duration, Instant};

use super::assemble::{Run, assemble};
use super::ends::{self, at_no_cost};
use super::{explain, way_out};
use crate::plan::relocate::Side;
use crate::plan::result::Route;
use crate::plan::{Cause, Failure, Misfit, Plan, Request, Status};
use crate::search::{Interrupt, Searcher};
use crate::steer::{
    self, DrawnOutline, Outcome, SearchMemory, Segment, State, StateSpace, Target, states_along,
};
use crate::{Costmap, Occupancy, Pose};

pub(crate) struct Attempt<'a> {
    searcher: &'a mut Searcher,
    memory: &'a mut SearchMemory,
    space: StateSpace<'a>,
    request: &'a Request,
    previous: Option<&'a Route>,
    began: Instant,
    interrupt: Interrupt<'a>,
    expanded: usize,
    search_time: Duration,
    /// The ends of the leg being planned, and its number from 1.
    leg_ends: Option<[Target; 2]>,
    leg_number: usize,
}

impl<'a> Attempt<'a> {
    pub(crate) fn new(
        searcher: &'a mut Searcher,
        memory: &'a mut SearchMemory,
        costmap: &'a Costmap,
        request: &'a Request,
        previous: Option<&'a Route>,
    ) -> Self {
        let began = Instant::now();
        Self {
            searcher,
            memory,
            space: StateSpace::new(costmap),
            request,
            previous,
            began,
            interrupt: request.interrupt(began),
            expanded: 0,
            search_time: Duration::ZERO,
            leg_ends: None,
            leg_number: 1,
        }
    }

    pub(crate) fn run(mut self) -> Result<Plan, Failure> {
        let mut failure = match self.plan() {
            Ok(plan) => {
                let plan = self.with_clear_drawn_outline(plan);
                let Self { expanded, search_time, .. } = self;
                return Ok(Plan {
                    expanded,
                    search_time,
                    planning_time: self.began.elapsed(),
                    ..plan
                });
            }
            Err(failure) => failure,
        };
        let costmap = self.space.costmap;
        let options = costmap.options();
        failure.planning_time = self.began.elapsed();
        failure.radius = options.disc_radius();
        failure.set_leg(self.leg_number, self.request);
        let misfit = failure.misfit.get_or_insert_default();
        misfit.width = options.width();
        misfit.outline = options.outline().copied();
        if let Some(ends) = self.leg_ends.filter(|_| self.request.options.explain) {
            // An explanation that is interrupted leaves the verdict as it is.
            let Self { searcher, memory, space, interrupt, .. } = self;
            let _ = explain::explain(&mut failure, space, ends, searcher, memory, interrupt);
        }
        failure.blame_keep_out(costmap);
        Err(failure)
    }

    /// Plans again if the outline, as drawn on the grid, touches something. The first plan is safe
    /// all the same, so it stands where there is no other.
    fn with_clear_drawn_outline(&mut self, plan: Plan) -> Plan {
        if !self.request.options.clears_drawn_outline {
            return plan;
        }
        let costmap = self.space.costmap;
        self.space.sweep.drawn = DrawnOutline::new(costmap);
        let states = State::all(&plan.poses, costmap.geometry());
        match states.iter().position(|state| !self.space.sweep.is_drawn_clear(state)) {
            None | Some(0) => plan,
            Some(_) => {
                let slack = costmap.geometry().resolution();
                let again = self.plan().ok();
                again.filter(|again| again.goal_moved <= plan.goal_moved + slack).unwrap_or(plan)
            }
        }
    }

    fn plan(&mut self) -> Result<Plan, Failure> {
        self.interrupt.without_deadline().check()?;
        let mut start = self.locate(&self.request.start, 0)?;
        let mut stops = Vec::with_capacity(self.request.via.len() + 1);
        for (number, stop) in (1..).zip(self.request.stops()) {
            self.leg_number = number;
            stops.push(self.locate(stop, number)?);
        }
        self.leg_number = 1;
        self.leg_ends = Some([start, stops[0]]);
        let escape = self.escape(&start, &stops[0])?;
        start = escape.last().map_or(start, |last| last.end().into());
        let mut runs: Vec<Run> = Vec::with_capacity(stops.len());
        for (index, goal) in stops.iter().enumerate() {
            let from = runs.last().map_or(start, |run| run.last.into());
            self.leg_number = index + 1;
            self.leg_ends = Some([from, *goal]);
            let run = match self.leg(&from, goal) {
                Err(failure)
                    if failure.status == Status::NoPath
                        && index > 0
                        && (stops[index - 1].any_yaw || runs[index - 1].moved() > 0.0) =>
                {
                    let earlier = if index == 1 { start } else { runs[index - 2].last.into() };
                    let (before, after) =
                        self.by_another_state(&earlier, &runs[index - 1], goal)?.ok_or(failure)?;
                    runs[index - 1] = before;
                    after
                }
                other => other?,
            };
            runs.push(run);
        }
        assemble(&self.space, self.request, &escape, runs)
    }

    /// `number` counts the stops, from 0 for the start.
    fn locate(&self, pose: &Pose, number: usize) -> Result<Target, Failure> {
        let geometry = self.space.costmap.geometry();
        let outside = if number == 0 { Status::StartOutsideMap } else { Status::GoalOutsideMap };
        Failure::unless_on_map(pose, geometry, outside)?;
        Ok(Target { state: State::of(pose, geometry), any_yaw: self.request.has_any_yaw(number) })
    }

    fn blocked(&self, status: Status, state: &State) -> Failure {
        let costmap = self.space.costmap;
        let pose = state.pose(costmap.geometry());
        let mut failure = Failure::new(status, Cause::Obstacle, Some(pose.position));
        let contact = self.space.sweep.misfit(state);
        failure.obstacle = contact.map(|contact| Box::new(contact.describe(costmap)));
        failure.misfit = Some(Box::new(Misfit { pose: Some(pose), ..Misfit::default() }));
        failure
    }

    /// The way out for a start that does not fit; empty for one that does.
    fn escape(&self, start: &Target, goal: &Target) -> Result<Vec<Segment>, Failure> {
        let Self { space, interrupt, .. } = self;
        if !ends::fitting(space, start).is_empty() {
            return Ok(Vec::new());
        }
        let longest = steer::longest_way_out(&space.sweep.body);
        let meets_nothing_new = |way: &[Segment]| {
            let states: Vec<_> = states_along(way).chain(way.last().map(Segment::end)).collect();
            steer::first_new_obstacle(&space.sweep, &states).is_none()
        };
        for state in ends::turned(start.state, if start.any_yaw { 16 } else { 1 }) {
            if let Some(lenient) = steer::shrunk_to_fit(space.costmap, &state, 1.0)
                && let Some(way) =
                    steer::way_out(space, &lenient, state, longest, meets_nothing_new, *interrupt)?
            {
                return Ok(way);
            }
        }
        let failure = self.blocked(Status::StartBlocked, &start.state);
        let kind = failure.obstacle.as_ref().and_then(|obstacle| obstacle.kind);
        if kind == Some(Occupancy::KeepOut) && self.request.options.leave_keep_out {
            return way_out::way_out(space, start.state, Some(goal), *interrupt)?.ok_or(failure);
        }
        Err(failure)
    }

    /// The old route's leg while it is good enough, else a fresh one.
    fn leg(&mut self, from: &Target, goal: &Target) -> Result<Run, Failure> {
        let margin = self.request.options.replan_margin;
        let Some(kept) = self.kept_leg(from, goal).filter(|_| margin > 0.0) else {
            return self.fresh_leg(from, goal);
        };
        let space = &self.space;
        let unchanged =
            self.previous.is_some_and(|route| route.costmap == space.costmap.inflation().id);
        let clear = kept.segments.iter().take_while(|segment| space.is_open(segment)).count();
        let is_safe = clear == kept.segments.len() && space.sweep.fits(&kept.last);
        let begun = steer::manoeuvre(space, &kept.segments);
        let is_backing = kept.segments.first().is_some_and(|segment| segment.motion.gear() < 0);
        if is_safe && (begun > 0 || is_backing || unchanged && kept.is_near_its_old_path) {
            return Ok(kept);
        }
        // Whatever blocks the way beyond a manoeuvre, that is finished first.
        if (1..clear).contains(&begun)
            && let Ok(after) = self.fresh_leg(&kept.segments[begun].from.into(), goal)
        {
            let segments = [&kept.segments[..begun], &after.segments].concat();
            return Ok(Run { first: kept.first, segments, ..after });
        }
        let fresh = match self.fresh_leg(from, goal) {
            Err(failure) if is_safe && (failure.status == Status::NoPath || failure.ran_out()) => {
                return Ok(kept);
            }
            other => other?,
        };
        let [old, new] = [&kept, &fresh].map(|run| steer::price_of(&self.space, &run.segments));
        let ends_as_near = kept.moved() <= fresh.moved() + 0.5;
        Ok(if is_safe && ends_as_near && old <= (1.0 + margin) * new { kept } else { fresh })
    }

    fn kept_leg(&self, from: &Target, goal: &Target) -> Option<Run> {
        let route = self
            .previous
            .filter(|route| route.options.tolerance == self.request.options.tolerance)?;
        let costmap = self.space.costmap;
        let geometry = costmap.geometry();
        let asked = goal.state.pose(geometry);
        let leg = route.legs.iter().find(|leg| {
            leg.steered
                .as_ref()
                .is_some_and(|steered| steered.is_for(&asked, goal.any_yaw, costmap.options()))
        })?;
        let scale = route.geometry.resolution() / geometry.resolution();
        let here = |segment: &Segment| {
            let mut segment = Segment {
                from: State::of(&segment.from.pose(&route.geometry), geometry),
                ..*segment
            };
            segment.motion.distance *= scale;
            segment
        };
        let old: Vec<Segment> = leg.steered.as_ref()?.segments.iter().map(here).collect();
        let segments = steer::rejoin(&self.space, &old, from.state)
            .filter(|_| self.space.sweep.fits(&from.state))?;
        let last = if leg.moved > 0.0 || goal.any_yaw { old.last()?.end() } else { goal.state };
        let distance = |segment: &Segment| (segment.from.at - from.state.at).norm();
        let is_near_its_old_path = old.iter().any(|segment| distance(segment) < self.space.stride);
        Some(Run { first: from.state, segments, last, asked: *goal, is_near_its_old_path })
    }

    fn fresh_leg(&mut self, from: &Target, goal: &Target) -> Result<Run, Failure> {
        self.interrupt.check()?;
        let options = &self.request.options;
        let starts: Vec<_> = at_no_cost(ends::fitting(&self.space, from));
        let goals: Vec<_> = at_no_cost(ends::fitting(&self.space, goal));
        let failure = match goals.is_empty() {
            true => self.blocked(Status::GoalBlocked, &goal.state),
            false => match self.search([starts.clone(), goals], from, goal) {
                Err(failure) if failure.status == Status::NoPath => failure,
                found => return found,
            },
        };
        let Some(&(first, _)) = starts.first().filter(|_| options.tolerance > 0.0) else {
            return Err(failure);
        };
        let near = self.within_tolerance(&first, goal)?;
        match self.search([starts, near], from, goal) {
            Err(other) if other.status == Status::NoPath => Err(failure),
            found => found,
        }
    }

    fn search(
        &mut self,
        states: [Vec<(State, f64)>; 2],
        from: &Target,
        goal: &Target,
    ) -> Result<Run, Failure> {
        let geometry = self.space.costmap.geometry();
        let any_yaw = [from.any_yaw, goal.any_yaw];
        let Some([first, last]) = ends::connected(&self.space, states, any_yaw) else {
            return Err(Failure::new(
                Status::NoPath,
                Cause::Unexplained,
                Some(geometry.world(goal.state.at)),
            ));
        };
        let searching = Instant::now();
        let outcome = steer::search(
            &self.space,
            self.memory,
            [&first, &last],
            self.interrupt,
            &mut self.expanded,
        )?;
        self.search_time += searching.elapsed();
        match outcome {
            Outcome::Found(first, segments) => {
                let segments = steer::shorten(&self.space, &segments, any_yaw, self.interrupt)?;
                let first = segments.first().map_or(first, |segment| segment.from);
                let last = segments.last().map_or(first, Segment::end);
                Ok(Run { first, segments, last, asked: *goal, is_near_its_old_path: false })
            }
            Outcome::Stuck(state) => {
                let pose = state.pose(geometry);
                let mut failure =
                    Failure::new(Status::NoPath, Cause::CannotTurn, Some(pose.position));
                failure.misfit = Some(Box::new(Misfit { pose: Some(pose), ..Misfit::default() }));
                Err(failure)
            }
        }
    }

    /// Plans the legs to and from a waypoint again, where the state of arrival was a dead end and
    /// there is a choice. It tries the state that is best to leave from, and for a waypoint without
    /// a yaw also those halfway between the two.
    fn by_another_state(
        &mut self,
        earlier: &Target,
        arrival: &Run,
        goal: &Target,
    ) -> Result<Option<(Run, Run)>, Failure> {
        let unless_stopped = |result: Result<Run, Failure>| match result {
            Err(failure) if failure.status == Status::Timeout => Err(failure),
            other => Ok(other.ok()),
        };
        let asked = arrival.asked;
        let starts = match arrival.moved() > 0.0 {
            true => self.within_tolerance(&arrival.first, &asked)?,
            false => at_no_cost(ends::fitting(&self.space, &asked)),
        };
        let goals = at_no_cost(ends::fitting(&self.space, goal));
        let Some(free) = unless_stopped(self.search([starts, goals], &asked, goal))? else {
            return Ok(None);
        };
        let halfway = f64::midpoint(free.first.yaw, arrival.last.yaw);
        let yaws = [free.first.yaw, halfway, halfway + std::f64::consts::PI];
        for yaw in yaws.into_iter().take(if asked.any_yaw { 3 } else { 1 }) {
            let waypoint = State::new(free.first.at, yaw).into();
            if let Some(before) = unless_stopped(self.fresh_leg(earlier, &waypoint))?
                .filter(|before| before.moved() == 0.0)
                && let Some(after) = unless_stopped(self.fresh_leg(&waypoint, goal))?
            {
                return Ok(Some((Run { asked, ..before }, after)));
            }
        }
        Ok(None)
    }

    fn within_tolerance(
        &mut self,
        from: &State,
        goal: &Target,
    ) -> Result<Vec<(State, f64)>, Failure> {
        let Self { space, searcher, interrupt, .. } = self;
        let options = &self.request.options;
        let tolerance = options.tolerance / space.costmap.geometry().resolution();
        let ends = [space.core_of(from), goal.state.at];
        let side = Side::of_robot(space.costmap, searcher, ends, tolerance, *interrupt)?;
        Ok(ends::within_tolerance(
            space,
            [&Target::from(*from), goal],
            tolerance,
            options.tolerance_through_walls,
            &side,
            *interrupt,
        )?)
    }
}
