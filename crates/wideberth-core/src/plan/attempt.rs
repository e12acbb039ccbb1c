//! One request on its way through the planner, for any robot.

use std::borrow::Cow;
use std::f64::consts::PI;
use std::time::Instant;

use super::approach::Line;
use super::assemble::assemble;
use super::motion_model::{MotionModel, Rejoined, fresh_leg};
use super::route::{Leg, Route};
use super::{Cause, Failure, GoalHeading, Plan, PlanOptions, Request, Status};
use crate::steer::{State, Target};
use crate::tolerance::{NOTICEABLE, SAME_PLACE};
use crate::{Costmap, Occupancy, Pose};

pub(super) struct Attempt<'a, M> {
    model: M,
    costmap: &'a Costmap,
    request: &'a Request,
    previous: Option<&'a Route>,
    /// The ends of the leg being planned, and its number from 1.
    leg_ends: Option<[Target; 2]>,
    leg_number: usize,
    /// Whether a leg of the previous plan is still of use, whose waypoints were then chosen well.
    has_kept_a_leg: bool,
}

/// What a leg leads to. The entry of an approach must be met exactly.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Waypoint,
    Goal,
    Entry,
}

fn end_of(start: Target, legs: &[Leg]) -> Target {
    legs.last().map_or(start, |leg| leg.end().into())
}

impl<'a, M: MotionModel> Attempt<'a, M> {
    pub(super) fn new(
        model: M,
        costmap: &'a Costmap,
        request: &'a Request,
        previous: Option<&'a Route>,
    ) -> Self {
        Self {
            model,
            costmap,
            request,
            previous: previous.filter(|route| !route.legs.is_empty()),
            leg_ends: None,
            leg_number: 1,
            has_kept_a_leg: false,
        }
    }

    pub(super) fn run(mut self, began: Instant) -> Result<Plan, Failure> {
        // The deadline ends only searches: an old route that is still safe is better than none.
        let outcome = match self.request.interrupt(began).without_deadline().check() {
            Ok(()) => self.plan().map(|plan| self.tightened(plan)),
            Err(stop) => Err(stop.into()),
        };
        let planning_time = began.elapsed();
        let report = self.model.report();
        match outcome {
            Ok(plan) => Ok(Plan {
                expanded: report.expanded,
                search_time: report.time,
                planning_time,
                ..plan
            }),
            Err(mut failure) => {
                failure.planning_time = planning_time;
                failure.radius = self.costmap.robot().disc_radius();
                failure.set_leg(self.leg_number, self.request);
                self.model
                    .explain(&mut failure, self.leg_ends.filter(|_| self.request.options.explain));
                failure.blame_keep_out(self.costmap);
                Err(failure)
            }
        }
    }

    /// Plans again if the model asks for that. The first plan is safe all the same, so it stands
    /// where there is no other that gets as near to the goal.
    fn tightened(&mut self, plan: Plan) -> Plan {
        if !self.model.tighten(&plan.path) {
            return plan;
        }
        let farthest = plan.goal_moved + self.costmap.geometry().resolution();
        self.plan().ok().filter(|again| again.goal_moved <= farthest).unwrap_or(plan)
    }

    fn plan(&mut self) -> Result<Plan, Failure> {
        let any_yaws = self.request.any_yaws();
        let start = self.locate(&self.request.start, 0, any_yaws[0])?;
        let mut stops = Vec::with_capacity(self.request.via.len() + 1);
        for (number, stop) in (1..).zip(self.request.stops()) {
            self.leg_number = number;
            stops.push(self.locate(stop, number, any_yaws[number])?);
        }
        self.leg_number = 1;
        self.leg_ends = Some([start, stops[0]]);
        let escape = self.escape(&start, &stops[0])?;
        let start = escape.as_ref().map_or(start, |way| way.end().into());
        let options = &self.request.options;

        let mut legs: Vec<Leg> = Vec::with_capacity(stops.len());
        let mut entered: Option<Line<'_>> = None;
        for (number, stop) in (1..).zip(&stops) {
            self.leg_number = number;
            let from = end_of(start, &legs);
            let into = Line::to(self.costmap, stop);
            let left = std::mem::replace(&mut entered, into);
            let previous = self.previous.filter(|_| number == 1);
            if let Some(leg) =
                into.and_then(|it| it.rest_of_arrival(&from, stop, options, previous))
            {
                legs.push(leg);
                continue;
            }
            let arrival = into.map(|line| self.arrival(&line, &from, stop)).transpose()?;
            self.leg_ends = None;
            let before = legs.len();
            legs.extend(match left {
                Some(line) => Some(line.departure(&from)?),
                None if number == 1 => self.first_departure(&from, into, &stops)?,
                None => None,
            });
            let (goal, end) = match into {
                Some(line) => (line.entry(), End::Entry),
                None if number == stops.len() => (*stop, End::Goal),
                None => (*stop, End::Waypoint),
            };
            match self.go_on(start, &mut legs, &goal, end) {
                Err(failure) if failure.cause == Cause::CannotTurn => {
                    let (ends, line) =
                        (self.leg_ends, left.or_else(|| Line::ahead_of(self.costmap, &from)));
                    let departures = line.into_iter().flat_map(|it| it.longer_departures(from));
                    let ways = departures.filter_map(|departure| {
                        let mut way = [&legs[..before], &[departure]].concat();
                        self.go_on(start, &mut way, &goal, end).ok().map(|()| way)
                    });
                    // The first that leads on may leave no room for a tracking error.
                    let Some(way) = ways.take(2).last() else {
                        self.leg_ends = ends;
                        return Err(failure);
                    };
                    legs = way;
                }
                outcome => outcome?,
            }
            match into.and_then(|line| self.steer_in(&line, &from, stop, &legs[before..], previous))
            {
                Some(both) => drop(legs.splice(before.., both)),
                None => legs.extend(arrival),
            }
        }
        let finished = |leg: Leg| if leg.approach.is_some() { leg } else { self.model.finish(leg) };
        let legs = legs.into_iter().map(finished).collect();
        assemble(self.costmap, self.request, &self.model.report(), escape, legs)
    }

    /// Adds the leg to `goal`. It may also change how the waypoint before it is passed.
    fn go_on(
        &mut self,
        start: Target,
        legs: &mut Vec<Leg>,
        goal: &Target,
        end: End,
    ) -> Result<(), Failure> {
        let from = end_of(start, legs);
        self.leg_ends = Some([from, *goal]);
        let leg = match end {
            End::Waypoint => self.leg(&from, goal),
            End::Goal => self.last_leg(&from, goal),
            End::Entry => self.kept_or_fresh_leg(&from, goal, 0.0),
        };
        let may_do_better = match &leg {
            Ok(_) => !self.has_kept_a_leg,
            Err(failure) => failure.status == Status::NoPath,
        };
        if let Some((arrival, before)) = legs.split_last()
            && may_do_better
            && arrival.approach.is_none()
            && let goal = leg.as_ref().map_or(goal, |leg| &leg.asked)
            && let earlier = end_of(start, before)
            && let Some(both) =
                self.model.pass_another_way(&earlier, arrival, leg.as_ref().ok(), goal)?
            && (end != End::Entry || both[1].moved == 0.0)
        {
            legs.pop();
            legs.extend(both);
        } else {
            legs.push(leg?);
        }
        legs.last_mut().expect("one was just added").ends_at_a_stop = end != End::Entry;
        Ok(())
    }

    /// A station at which the robot does not fit at all is explained as any such goal is.
    fn arrival(&mut self, line: &Line<'_>, from: &Target, stop: &Target) -> Result<Leg, Failure> {
        line.arrival(stop, &self.request.options).map_err(|failure| {
            let fits = self.model.fits(stop);
            self.leg_ends = (!fits).then_some([*from, *stop]);
            if fits { failure } else { self.model.blocked(Status::GoalBlocked, &stop.state) }
        })
    }

    /// A robot that is under way and would need a manoeuvre to meet a line's entry by the `exact`
    /// leg ends near it instead, and corrects that on the line.
    fn steer_in(
        &self,
        line: &Line<'_>,
        from: &Target,
        stop: &Target,
        exact: &[Leg],
        previous: Option<&Route>,
    ) -> Option<[Leg; 2]> {
        let ([exact], Some(_)) = (exact, previous) else { return None };
        let near = self.model.arrive_simply(from, &line.entry(), Some(exact))?;
        let rest =
            line.rest_of_arrival(&near.end().into(), stop, &self.request.options, previous)?;
        Some([Leg { ends_at_a_stop: false, ..near }, rest])
    }

    /// The way out of the station at which the robot starts, if it does.
    fn first_departure(
        &self,
        start: &Target,
        into: Option<Line<'_>>,
        stops: &[Target],
    ) -> Result<Option<Leg>, Failure> {
        let stays = (stops[0].state.at - start.state.at).norm() < SAME_PLACE;
        let begun = self.previous.filter(|route| {
            let goal = route.geometry.world(route.legs[route.legs.len() - 1].asked.state.at);
            (goal - self.request.goal.position).norm() < SAME_PLACE
        });
        let is_leaving =
            |route: &&Route| route.legs[0].approach.is_some_and(|leg| leg.is_departure);
        if let Some(route) = begun.filter(is_leaving).filter(|_| self.costmap.robot().steers())
            && let Some(line) = Line::ahead_of(self.costmap, start)
            && !line.is_at_the_station(start)
        {
            return Ok(line.rest_of_departure(start, route));
        }
        let Some(line) = Line::under(self.costmap, start).filter(|_| !stays) else {
            return Ok(None);
        };
        // A robot whose route only passes over the line must not be sent back at each replan.
        let is_passing = begun.is_some_and(|route| {
            !is_leaving(&route) && into.is_none_or(|into| !into.is_of_the_same_station(&line))
        });
        match line.departure(start) {
            _ if is_passing => Ok(None),
            Err(_) if !line.is_at_the_station(start) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// `number` counts the stops, from 0 for the start.
    fn locate(&self, pose: &Pose, number: usize, any_yaw: bool) -> Result<Target, Failure> {
        let geometry = self.costmap.geometry();
        if !pose.is_finite() || geometry.cell_at(pose.position).is_none() {
            let status = if number == 0 { Status::StartOutsideMap } else { Status::GoalOutsideMap };
            return Err(Failure::new(
                status,
                Cause::OutsideMap,
                pose.is_finite().then_some(pose.position),
            ));
        }
        Ok(Target { state: State::of(pose, geometry), any_yaw })
    }

    /// The way out for a start at which the robot does not fit.
    fn escape(&mut self, start: &Target, goal: &Target) -> Result<Option<Leg>, Failure> {
        if self.model.fits(start) {
            return Ok(None);
        }
        if let Some(way) = self.model.leave_obstacle(start, goal)? {
            return Ok(Some(way));
        }
        let failure = self.model.blocked(Status::StartBlocked, &start.state);
        let kind = failure.obstacle.as_ref().and_then(|obstacle| obstacle.kind);
        if kind == Some(Occupancy::KeepOut) && self.request.options.leave_keep_out {
            return self.model.leave_keep_out(start, goal)?.map(Some).ok_or(failure);
        }
        Err(failure)
    }

    /// Where the robot may end facing either way, it keeps the way that it chose before, and else
    /// takes the cheaper.
    fn last_leg(&mut self, from: &Target, goal: &Target) -> Result<Leg, Failure> {
        if self.request.options.goal_heading != GoalHeading::Either || goal.any_yaw {
            return self.leg(from, goal);
        }
        let opposite = Target::from(State::new(goal.state.at, goal.state.yaw + PI));
        let before = self.previous.and_then(|route| route.legs.last());
        let was_opposite =
            before.is_some_and(|leg| leg.asked.state.facing.dot(&goal.state.facing) < 0.0);
        let [first, second] = if was_opposite { [&opposite, goal] } else { [goal, &opposite] };
        let margin = if before.is_some() { self.request.options.replan_margin } else { 0.0 };
        match (self.leg(from, first), self.leg(from, second)) {
            (Ok(first), Ok(second)) => {
                let is_better = second.moved < first.moved - NOTICEABLE
                    || (second.moved <= first.moved && (1.0 + margin) * second.price < first.price);
                Ok(if is_better { second } else { first })
            }
            (Err(_), Ok(second)) => Ok(second),
            (first, Err(_)) => first,
        }
    }

    fn leg(&mut self, from: &Target, goal: &Target) -> Result<Leg, Failure> {
        let tolerance = self.request.options.tolerance / self.costmap.geometry().resolution();
        let exact = self.kept_or_fresh_leg(from, goal, tolerance);
        match &exact {
            Err(failure) if failure.cause == Cause::Cancelled => exact,
            _ => self.model.arrive_simply(from, goal, exact.as_ref().ok()).map_or(exact, Ok),
        }
    }

    /// The one rule for keeping a route: the old leg stays while it is safe, ends as near to its
    /// goal as a fresh one, and is not dearer than that by more than the `replan_margin`.
    /// The model spares the comparison where its outcome is known, and during a manoeuvre.
    fn kept_or_fresh_leg(
        &mut self,
        from: &Target,
        goal: &Target,
        tolerance: f64,
    ) -> Result<Leg, Failure> {
        let options = &self.request.options;
        let rejoined = self.rejoin(from, goal).filter(|rejoined| {
            let (Rejoined::Stands(kept) | Rejoined::InDoubt(kept)) = rejoined;
            tolerance > 0.0 || kept.moved == 0.0
        });
        self.has_kept_a_leg |= rejoined.is_some();
        let kept = match rejoined {
            None => return fresh_leg(&mut self.model, from, goal, tolerance),
            Some(Rejoined::Stands(kept)) => return Ok(kept),
            Some(Rejoined::InDoubt(kept)) => kept,
        };
        let fresh = match fresh_leg(&mut self.model, from, goal, tolerance) {
            Ok(fresh) => fresh,
            Err(failure) if failure.cause == Cause::Cancelled => return Err(failure),
            Err(_) => return Ok(kept),
        };
        let ends_as_near =
            kept.moved == 0.0 || (fresh.moved > 0.0 && kept.moved <= fresh.moved + NOTICEABLE);
        if !ends_as_near || kept.price > (1.0 + options.replan_margin) * fresh.price {
            return Ok(fresh);
        }
        let is_undisturbed =
            self.previous.is_some_and(|route| route.is_undisturbed(&kept, self.costmap));
        let kept = if is_undisturbed { kept } else { self.model.refine(kept) };
        Ok(Leg { excess: (kept.price - fresh.price).max(0.0), ..kept })
    }

    /// The rest of the previous plan's leg to this goal, if that was planned in the same way.
    fn rejoin(&mut self, from: &Target, goal: &Target) -> Option<Rejoined> {
        let (route, options) = (self.previous?, &self.request.options);
        let manner = |options: &PlanOptions| {
            (options.shape, options.algorithm, options.search, options.tolerance, options.keep_side)
        };
        if options.replan_margin <= 0.0
            || manner(&route.options) != manner(options)
            || !route.robot.moves_like(self.costmap.robot())
        {
            return None;
        }
        let geometry = self.costmap.geometry();
        let is_unchanged = route.costmap == self.costmap.inflation().id;
        let asked = route.geometry.grid_point(geometry.world(goal.state.at));
        // The legs that have been driven are missing, so a leg is most likely as far from the end as before.
        let likeliest =
            (route.legs.len() + self.leg_number).saturating_sub(self.request.via.len() + 2);
        let (before, from_there) = route.legs.split_at(likeliest);
        let mut to_this_goal = (from_there.iter().chain(before)).filter(|leg| {
            leg.approach.is_none() && (leg.asked.state.at - asked).norm() < SAME_PLACE
        });
        to_this_goal.find_map(|old| {
            let old = match route.geometry == *geometry {
                true => Cow::Borrowed(old),
                false => Cow::Owned(old.regridded(&route.geometry, geometry)?),
            };
            self.model.rejoin(&old, from, goal, is_unchanged)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::motion_model::SearchReport;
    use crate::plan::route::Steering;
    use crate::search::Stop;
    use crate::steer::{Motion, Segment, StateSpace};
    use crate::{
        Algorithm, CellRect, CostmapOptions, Geometry, OccupancyGrid, Outline, Zone, ZoneKind,
        Zones,
    };

    /// A broken planner. It goes straight to the goal, whatever is in the way.
    struct Beeline<'a> {
        costmap: &'a Costmap,
        calls_it_an_escape: bool,
    }

    impl MotionModel for Beeline<'_> {
        fn fits(&self, _: &Target) -> bool {
            !self.calls_it_an_escape
        }

        fn blocked(&self, status: Status, _: &State) -> Failure {
            Failure::new(status, Cause::Obstacle, None)
        }

        fn leave_obstacle(&mut self, start: &Target, goal: &Target) -> Result<Option<Leg>, Stop> {
            Ok(self.connect(start, goal).ok())
        }

        fn leave_keep_out(&mut self, _: &Target, _: &Target) -> Result<Option<Leg>, Stop> {
            Ok(None)
        }

        fn connect(&mut self, from: &Target, goal: &Target) -> Result<Leg, Failure> {
            let (first, last) = (from.state, goal.state);
            if !self.costmap.robot().steers() {
                return Ok(Leg::of_polyline(*goal, vec![first.at, last.at], 1.0));
            }
            let motion = Motion::arc(last.at.x - first.at.x, 0.0);
            let steering =
                Steering { first, segments: vec![Segment { from: first, motion }], last };
            Ok(Leg::of_steering(&StateSpace::new(self.costmap), *goal, steering))
        }

        fn connect_nearby(
            &mut self,
            _: &Target,
            _: &Target,
            _: f64,
        ) -> Result<Option<Leg>, Failure> {
            Ok(None)
        }

        fn rejoin(&mut self, _: &Leg, _: &Target, _: &Target, _: bool) -> Option<Rejoined> {
            None
        }

        fn explain(&mut self, _: &mut Failure, _: Option<[Target; 2]>) {}

        fn report(&self) -> SearchReport {
            SearchReport::new(Algorithm::Greedy)
        }
    }

    #[test]
    fn the_check_withholds_the_paths_of_a_broken_planner() {
        let mut grid = OccupancyGrid::free(Geometry::new(120, 120, 0.05, Pose::default()).unwrap());
        grid.fill(&CellRect { xs: 60..61, ys: 10..30 }, Occupancy::Occupied);
        let westwards = Zone::new(
            "lane",
            ZoneKind::OneWay(3.0),
            &[[2.0, 2.5], [4.0, 2.5], [4.0, 3.5], [2.0, 3.5]],
        );
        let zones = Zones::new(vec![westwards.unwrap()]).unwrap();
        let square = Outline::new(&[[0.2, 0.2], [-0.2, 0.2], [-0.2, -0.2], [0.2, -0.2]]).unwrap();
        for options in [CostmapOptions::default(), CostmapOptions::for_footprint(square)] {
            let costmap = &Costmap::with_zones(grid.clone(), &options, &zones).unwrap();
            let is_withheld = |[from, to]: [f64; 2], y: f64, calls_it_an_escape| {
                let request = Request::new(Pose::new(from, y, 0.0), Pose::new(to, y, 0.0));
                let attempt =
                    Attempt::new(Beeline { costmap, calls_it_an_escape }, costmap, &request, None);
                attempt.run(Instant::now()).is_err_and(|failure| failure.cause == Cause::Unverified)
            };
            assert!(!is_withheld([1.0, 5.0], 5.0, false), "the floor is open there");
            assert!(is_withheld([1.0, 5.0], 1.0, false), "it crosses the wall");
            assert!(is_withheld([2.85, 5.0], 1.0, true), "its escape crosses the wall");
            assert!(is_withheld([1.0, 5.0], 3.0, false), "it runs against the lane");
            assert_eq!(is_withheld([5.0, 1.0], 5.0, false), options.robot.steers(), "it backs up");
        }
    }
}
