//! How a robot that steers gets from one place to another: by Hybrid A*, and then shortened.

use std::f64::consts::{PI, TAU};
use std::time::Instant;

use super::ends::{self, at_no_cost};
use super::explain::explain;
use super::widen::widened;
use crate::map::wrapped;
use crate::plan::motion_model::{MotionModel, Rejoined, SearchReport, fresh_leg};
use crate::plan::relocate::Side;
use crate::plan::route::{Leg, Steering};
use crate::plan::{Cause, Failure, Misfit, PlanOptions, Status};
use crate::search::{Interrupt, Searcher, Stop};
use crate::steer::{self, DrawnOutline, Outcome, SearchMemory, Segment, State, StateSpace, Target};
use crate::tolerance::SAME_PLACE;
use crate::{Algorithm, Costmap, KeepSide, Path, escape};

/// The yaws that a way out is tried from, where the start may have any.
const ESCAPE_YAWS: u32 = 16;
/// The yaws that are tried at a waypoint that has none, and the states that each search may then hold.
const WAYPOINT_YAWS: u32 = 16;
/// If none of them leads on, those between them are tried, and so on up to this many in all.
const MOST_WAYPOINT_YAWS: u32 = 128;
const NODES_FOR_ANOTHER_WAY: usize = 5_000;
/// A way through a waypoint that is within this share of the best conceivable is taken.
const NEARLY_THE_BEST: f64 = 0.02;
/// A leg holds a manoeuvre if it is dearer than a simple one by this share of an about-turn.
const MANOEUVRE: f64 = 0.25;

pub(crate) struct SteeredModel<'a> {
    searcher: &'a mut Searcher,
    memory: &'a mut SearchMemory,
    space: StateSpace<'a>,
    options: &'a PlanOptions,
    interrupt: Interrupt<'a>,
    report: SearchReport,
}

impl<'a> SteeredModel<'a> {
    pub(crate) fn new(
        searcher: &'a mut Searcher,
        memory: &'a mut SearchMemory,
        costmap: &'a Costmap,
        options: &'a PlanOptions,
        interrupt: Interrupt<'a>,
    ) -> Self {
        let report = SearchReport::new(Algorithm::HybridAStar);
        let mut space = StateSpace::new(costmap);
        space.most_nodes = space.most_nodes.min(options.most_poses.unwrap_or(usize::MAX));
        Self { searcher, memory, space, options, interrupt, report }
    }

    /// `first` counts only if there are no segments.
    fn leg(&self, asked: &Target, first: State, segments: Vec<Segment>) -> Leg {
        let first = segments.first().map_or(first, |segment| segment.from);
        let last = segments.last().map_or(first, Segment::end);
        Leg::of_steering(&self.space, *asked, Steering { first, segments, last })
    }

    fn fitting(&self, end: &Target) -> Vec<(State, f64)> {
        at_no_cost(ends::fitting(&self.space, end))
    }

    /// In cells.
    fn tolerance(&self) -> f64 {
        self.options.tolerance / self.space.costmap.geometry().resolution()
    }

    fn failure_at(&self, status: Status, cause: Cause, state: &State) -> Failure {
        let pose = state.pose(self.space.costmap.geometry());
        let mut failure = Failure::new(status, cause, Some(pose.position));
        failure.misfit = Some(Box::new(Misfit { pose: Some(pose), ..Misfit::default() }));
        failure
    }

    /// The best leg from any of the first `states` to any of the second.
    fn search(
        &mut self,
        states: [Vec<(State, f64)>; 2],
        from: &Target,
        goal: &Target,
    ) -> Result<Leg, Failure> {
        let any_yaw = [from.any_yaw, goal.any_yaw];
        let Some([first, last]) = ends::connected(&self.space, states, any_yaw) else {
            let place = self.space.costmap.geometry().world(goal.state.at);
            return Err(Failure::new(Status::NoPath, Cause::Unexplained, Some(place)));
        };
        let searching = Instant::now();
        let expanded = &mut self.report.expanded;
        let outcome =
            steer::search(&self.space, self.memory, [&first, &last], self.interrupt, expanded)?;
        self.report.time += searching.elapsed();
        match outcome {
            Outcome::Found(first, segments) => {
                let segments = steer::shorten(&self.space, &segments, any_yaw, self.interrupt)?;
                let segments =
                    widened(&self.space, self.memory, segments, goal.any_yaw, self.interrupt)?;
                let segments = steer::kept_to_a_side(&self.space, segments, self.options.keep_side);
                Ok(self.leg(goal, first, segments))
            }
            Outcome::Stuck(state) => {
                Err(self.failure_at(Status::NoPath, Cause::CannotTurn, &state))
            }
        }
    }

    /// The cheapest two legs between `ends` by way of one of `starts`, if they beat those given.
    fn best_passage(
        &mut self,
        [earlier, goal]: [&Target; 2],
        arrival: &Leg,
        departure: Option<&Leg>,
        starts: Vec<(State, f64)>,
    ) -> Result<Option<[Leg; 2]>, Failure> {
        let asked = arrival.asked;
        let free = unless_stopped(self.search([starts, self.fitting(goal)], &asked, goal))?;
        let best_to_leave =
            free.as_ref().and_then(|leg| leg.steering.as_deref()).map(|steering| steering.first);
        let first = best_to_leave.unwrap_or(arrival.end());
        let halfway = first.yaw + wrapped(arrival.end().yaw - first.yaw) / 2.0;
        // They are square to the map's frame, as most walls are.
        let (step, frame) =
            (TAU / f64::from(WAYPOINT_YAWS), self.space.costmap.geometry().origin().yaw);
        let middle = State::new(first.at, ((halfway + frame) / step).round() * step - frame);
        let between = (1..=(MOST_WAYPOINT_YAWS / WAYPOINT_YAWS).ilog2()).flat_map(|halvings| {
            let count = WAYPOINT_YAWS << (halvings - 1);
            ends::turned(State::new(middle.at, middle.yaw + PI / f64::from(count)), count)
        });
        let all_round =
            ends::turned(middle, WAYPOINT_YAWS).chain(between).filter(|_| asked.any_yaw);
        let can_leave = best_to_leave.is_some();
        // No two legs that meet are much cheaper than two that need not.
        let good_enough =
            free.map_or(0.0, |free| (1.0 + NEARLY_THE_BEST) * (arrival.price + free.price));
        let mut least = departure.map_or(f64::INFINITY, |leg| arrival.price + leg.price);
        let (mut best, tolerance) = (None, self.tolerance());
        for (tried, waypoint) in (0..).zip(best_to_leave.into_iter().chain(all_round)) {
            let waypoint = Target::from(waypoint);
            if tried > WAYPOINT_YAWS {
                self.space.most_nodes = NODES_FOR_ANOTHER_WAY;
            }
            if least <= good_enough || tried > WAYPOINT_YAWS && (least.is_finite() || !can_leave) {
                break;
            }
            if let Some(before) =
                unless_stopped(self.connect(earlier, &waypoint))?.filter(|leg| leg.price < least)
                && let Some(after) = unless_stopped(fresh_leg(self, &waypoint, goal, tolerance))?
                && departure.is_none_or(|leg| after.moved <= leg.moved)
                && before.price + after.price < least
            {
                least = before.price + after.price;
                best = Some([
                    Leg { asked, moved: (first.at - asked.state.at).norm(), ..before },
                    after,
                ]);
                self.space.most_nodes = NODES_FOR_ANOTHER_WAY;
            }
        }
        Ok(best)
    }

    fn states_near(
        &mut self,
        from: &State,
        goal: &Target,
        tolerance: f64,
    ) -> Result<Vec<(State, f64)>, Stop> {
        let Self { space, searcher, interrupt, options, .. } = self;
        let cores = [space.core_of(from), goal.state.at];
        for side in Side::of_robot(space.costmap, searcher, cores, tolerance, *interrupt)? {
            let ends = [&Target::from(*from), goal];
            let states = ends::within_tolerance(
                space,
                ends,
                tolerance,
                options.tolerance_through_walls,
                &side,
                *interrupt,
            )?;
            if !states.is_empty() {
                let room = options.moved_goal_room / space.costmap.geometry().resolution();
                return Ok(ends::roomy_first(space, states, room));
            }
        }
        Ok(Vec::new())
    }
}

/// Whether a state is what a target asks for.
fn meets(state: &State, target: &Target) -> bool {
    /// In radians: a pose is rounded on its way through the grid's frame.
    const SAME_YAW: f64 = 1e-7;
    (state.at - target.state.at).norm() < SAME_PLACE
        && (target.any_yaw || wrapped(state.yaw - target.state.yaw).abs() < SAME_YAW)
}

/// The leg if there is one, or the failure if planning was stopped. A search that gave up has none.
fn unless_stopped(outcome: Result<Leg, Failure>) -> Result<Option<Leg>, Failure> {
    match outcome {
        Err(failure)
            if failure.status == Status::Timeout && failure.cause != Cause::SearchLimit =>
        {
            Err(failure)
        }
        other => Ok(other.ok()),
    }
}

impl MotionModel for SteeredModel<'_> {
    fn fits(&self, start: &Target) -> bool {
        !ends::fitting(&self.space, start).is_empty()
    }

    fn blocked(&self, status: Status, end: &State) -> Failure {
        let mut failure = self.failure_at(status, Cause::Obstacle, end);
        let contact = self.space.sweep.misfit(end);
        failure.obstacle = contact.map(|contact| Box::new(contact.describe(self.space.costmap)));
        failure
    }

    fn leave_obstacle(&mut self, start: &Target, goal: &Target) -> Result<Option<Leg>, Stop> {
        for state in ends::turned(start.state, if start.any_yaw { ESCAPE_YAWS } else { 1 }) {
            if let Some(way) = escape::steered::from_obstacle(&self.space, state, self.interrupt)? {
                return Ok(Some(self.leg(goal, state, way)));
            }
        }
        Ok(None)
    }

    fn leave_keep_out(&mut self, start: &Target, goal: &Target) -> Result<Option<Leg>, Stop> {
        let goals = self.fitting(goal);
        let leads_on = |exit| {
            ends::connected(&self.space, [vec![(exit, 0.0)], goals.clone()], [false; 2]).is_some()
        };
        let way =
            escape::steered::from_keep_out(&self.space, start.state, leads_on, self.interrupt)?;
        Ok(way.map(|way| self.leg(goal, start.state, way)))
    }

    fn connect(&mut self, from: &Target, goal: &Target) -> Result<Leg, Failure> {
        self.interrupt.check()?;
        if !from.any_yaw && meets(&from.state, goal) && self.space.sweep.fits(&from.state) {
            return Ok(self.leg(goal, from.state, Vec::new()));
        }
        let goals = self.fitting(goal);
        if goals.is_empty() {
            return Err(self.blocked(Status::GoalBlocked, &goal.state));
        }
        self.search([self.fitting(from), goals], from, goal)
    }

    fn connect_nearby(
        &mut self,
        from: &Target,
        goal: &Target,
        tolerance: f64,
    ) -> Result<Option<Leg>, Failure> {
        let starts = self.fitting(from);
        let Some(&(first, _)) = starts.first() else { return Ok(None) };
        let near = self.states_near(&first, goal, tolerance)?;
        match self.search([starts, near], from, goal) {
            Err(failure) if failure.status == Status::Timeout => Err(failure),
            other => Ok(other.ok()),
        }
    }

    /// A robot finishes the manoeuvre that it has begun, whatever lies beyond that.
    fn rejoin(
        &mut self,
        old: &Leg,
        from: &Target,
        goal: &Target,
        is_unchanged: bool,
    ) -> Option<Rejoined> {
        let is_for_this_goal = old.asked.any_yaw == goal.any_yaw && meets(&old.asked.state, goal);
        let before = old.steering.as_deref().filter(|_| is_for_this_goal)?;
        let space = &self.space;
        let keeps_a_side = self.options.keep_side != KeepSide::None;
        let has_set_off = !meets(&before.first, from);
        let (first, segments) = match has_set_off {
            true => (from.state, steer::rejoin(space, &before.segments, from.state, keeps_a_side)?),
            false => (before.first, before.segments.clone()),
        };
        if !space.sweep.fits(&first) {
            return None;
        }
        let open = segments.iter().take_while(|segment| space.is_open(segment)).count();
        let begun = if has_set_off { steer::manoeuvre(space, &segments) } else { 0 };
        if open == segments.len() && space.sweep.fits(&before.last) {
            let is_backing = segments.first().is_some_and(|segment| segment.motion.gear() < 0);
            let is_near = |segment: &Segment| (segment.from.at - first.at).norm() < space.stride;
            let is_on_its_path = before.segments.iter().any(is_near);
            let is_manoeuvring = begun > 0 || (has_set_off && is_backing);
            // Once the manoeuvre is over, a leg that was never compared on this map must be.
            let was_compared = is_unchanged && old.excess.is_finite();
            let kept = Leg {
                excess: if was_compared { 0.0 } else { f64::INFINITY },
                ..Leg::of_steering(space, *goal, Steering { first, segments, last: before.last })
            };
            let stands = is_manoeuvring || (was_compared && is_on_its_path);
            return Some(if stands { Rejoined::Stands(kept) } else { Rejoined::InDoubt(kept) });
        }
        if !(1..open).contains(&begun) {
            return None;
        }
        let tolerance = self.tolerance();
        let after =
            *fresh_leg(self, &segments[begun].from.into(), goal, tolerance).ok()?.steering?;
        Some(Rejoined::Stands(self.leg(
            goal,
            first,
            [&segments[..begun], &after.segments].concat(),
        )))
    }

    fn finish(&self, leg: Leg) -> Leg {
        let relaxed =
            leg.steering.as_ref().map(|steering| steer::relaxed(&self.space, &steering.segments));
        Leg { relaxed, ..leg }
    }

    fn arrive_simply(&self, from: &Target, goal: &Target, exact: Option<&Leg>) -> Option<Leg> {
        let PlanOptions { yaw_tolerance, arrival_distance, tolerance, .. } = *self.options;
        if yaw_tolerance <= 0.0 || from.any_yaw || !self.space.sweep.fits(&from.state) {
            return None;
        }
        let distance = tolerance.min(arrival_distance) / self.space.costmap.geometry().resolution();
        let segments = steer::arrival(&self.space, from.state, goal, [distance, yaw_tolerance])?;
        let simple = self.leg(goal, from.state, segments);
        let manoeuvre = MANOEUVRE * self.space.about_turn() * self.space.costmap.unit();
        exact.is_none_or(|exact| exact.price > simple.price + manoeuvre).then_some(simple)
    }

    /// A waypoint without a yaw couples its two legs. This tries the yaw that is best to leave from,
    /// those between that and the arrival's, and then others all round.
    fn pass_another_way(
        &mut self,
        earlier: &Target,
        arrival: &Leg,
        departure: Option<&Leg>,
        goal: &Target,
    ) -> Result<Option<[Leg; 2]>, Failure> {
        let asked = arrival.asked;
        let starts = match arrival.steering.as_deref() {
            Some(steering) if arrival.moved > 0.0 && departure.is_none() => {
                self.states_near(&steering.first, &asked, self.tolerance())?
            }
            _ if asked.any_yaw && arrival.moved == 0.0 => self.fitting(&asked),
            _ => return Ok(None),
        };
        let most_nodes = self.space.most_nodes;
        if departure.is_some() {
            self.space.most_nodes = NODES_FOR_ANOTHER_WAY;
        }
        let found = self.best_passage([earlier, goal], arrival, departure, starts);
        self.space.most_nodes = most_nodes;
        match found {
            // The plan that there is will do.
            Err(failure) if departure.is_some() && failure.cause != Cause::Cancelled => Ok(None),
            other => other,
        }
    }

    /// From now on it keeps the outline clear as that is drawn on the grid, if this path does not.
    fn tighten(&mut self, path: &Path) -> bool {
        if !self.options.clears_drawn_outline {
            return false;
        }
        let costmap = self.space.costmap;
        self.space.sweep.drawn = DrawnOutline::new(costmap);
        let states = State::all(&path.poses, costmap.geometry());
        // Nothing can be done about the start.
        states
            .iter()
            .position(|state| !self.space.sweep.is_drawn_clear(state))
            .is_some_and(|index| index > 0)
    }

    fn explain(&mut self, failure: &mut Failure, ends: Option<[Target; 2]>) {
        let robot = self.space.costmap.robot();
        let misfit = failure.misfit.get_or_insert_default();
        misfit.width = robot.width();
        misfit.outline = robot.outline().cloned();
        if let Some(ends) = ends {
            // An explanation that is interrupted leaves the verdict as it is.
            let space = StateSpace::new(self.space.costmap);
            let _ = explain(failure, space, ends, self.searcher, self.memory, self.interrupt);
        }
    }

    fn report(&self) -> SearchReport {
        self.report
    }
}
