//! The straight legs into and out of a station. A start or a stop is at a station by its position,
//! so a goal from ROS is treated as one that was named.

use super::route::{Leg, OnApproach, Route, Steering};
use super::{Cause, Failure, PlanOptions, Status};
use crate::check::{Rule, check_states};
use crate::map::wrapped;
use crate::robot::polygon::project;
use crate::smoothing::Pricer;
use crate::steer::{Motion, Segment, State, StateSpace, Target, states_along};
use crate::tolerance::{NO_CHANGE, SAME_PLACE};
use crate::{Approach, Costmap, Path, Station};

/// A stop within these metres of a station is that station.
const SAME_STATION: f64 = 0.1;
/// The metres and the radians by which a robot may miss a station or its line. Nav2's goal checkers
/// allow 0.25 of each.
const OFF_THE_LINE: f64 = 0.25;
const ASKEW: f64 = 0.35;
/// Without a tolerance, a start is on a line only within these metres.
const ON_THE_LINE: f64 = 0.02;
/// From this many metres before a line, a robot that is under way steers onto it, and not to its entry.
const LEAD_IN: f64 = 0.5;

/// One station's approach on a costmap.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    costmap: &'a Costmap,
    station: &'a Station,
    approach: Approach,
    /// Where it ends, and where it begins.
    end: State,
    entry: State,
}

impl<'a> Line<'a> {
    fn new(costmap: &'a Costmap, station: &'a Station) -> Option<Self> {
        let [end, entry] =
            [station.pose, station.entry()?].map(|pose| State::of(&pose, costmap.geometry()));
        Some(Self { costmap, station, approach: station.approach?, end, entry })
    }

    /// The line into a stop, if that is at a station which has one.
    pub(super) fn to(costmap: &'a Costmap, stop: &Target) -> Option<Self> {
        let pose = stop.state.pose(costmap.geometry());
        let distance = |station: &Station| (station.pose.position - pose.position).norm();
        let turn = |station: &Station| match stop.any_yaw {
            true => 0.0,
            false => wrapped(station.pose.yaw - pose.yaw).abs(),
        };
        let station = (costmap.zones().stations().iter())
            .filter(|station| distance(station) <= SAME_STATION)
            .filter(|station| !costmap.robot().steers() || turn(station) <= ASKEW)
            .min_by(|a, b| (distance(a) + turn(a)).total_cmp(&(distance(b) + turn(b))))?;
        let mut line = Self::new(costmap, station)?;
        line.entry.at += stop.state.at - line.end.at;
        line.end.at = stop.state.at;
        Some(line)
    }

    /// The line by which a robot at `start` must leave, if it stands on one.
    pub(super) fn under(costmap: &'a Costmap, start: &Target) -> Option<Self> {
        let lines = costmap.zones().stations().iter().filter_map(|at| Self::new(costmap, at));
        let aside = |line: &Self| line.offset(start)[1];
        lines.filter(|line| line.holds(start)).min_by(|a, b| aside(a).total_cmp(&aside(b)))
    }

    /// The line whose station a robot at `start` has backed out of, or has yet to.
    pub(super) fn ahead_of(costmap: &'a Costmap, start: &Target) -> Option<Self> {
        let mut lines = costmap.zones().stations().iter().filter_map(|at| Self::new(costmap, at));
        lines.find(|line| {
            let [out, aside] = line.offset(start);
            let farthest = line.approach.length + Station::overrun(costmap.robot());
            aside <= OFF_THE_LINE
                && (-OFF_THE_LINE..farthest).contains(&out)
                && line.is_aligned(start)
        })
    }

    pub(super) fn is_of_the_same_station(&self, other: &Self) -> bool {
        self.station.name == other.station.name
    }

    pub(super) fn entry(&self) -> Target {
        self.entry.into()
    }

    fn offset(&self, robot: &Target) -> [f64; 2] {
        self.station.offset(self.costmap.geometry().world(robot.state.at))
    }

    pub(super) fn is_at_the_station(&self, robot: &Target) -> bool {
        let [out, aside] = self.offset(robot);
        out.hypot(aside) <= OFF_THE_LINE
    }

    fn is_aligned(&self, robot: &Target) -> bool {
        robot.any_yaw || wrapped(robot.state.yaw - self.end.yaw).abs() <= ASKEW
    }

    /// Only its yaw tells a robot that is on its way in or out from one that merely crosses the line.
    fn holds(&self, robot: &Target) -> bool {
        let [out, aside] = self.offset(robot);
        let is_within = aside <= OFF_THE_LINE
            && (-OFF_THE_LINE..self.approach.length - ON_THE_LINE / 4.0).contains(&out);
        match self.is_at_the_station(robot) {
            true => is_within && (self.is_aligned(robot) || !self.costmap.robot().steers()),
            false => is_within && self.is_aligned(robot) && !robot.any_yaw,
        }
    }

    /// The whole way in. If its end is blocked, it stops short as far as the tolerance allows.
    pub(super) fn arrival(&self, goal: &Target, options: &PlanOptions) -> Result<Leg, Failure> {
        self.way_in(&self.entry(), goal, options)
    }

    /// The rest of the way in for a robot that is on the line already, if it can simply drive on.
    pub(super) fn rest_of_arrival(
        &self,
        robot: &Target,
        goal: &Target,
        options: &PlanOptions,
        previous: Option<&Route>,
    ) -> Option<Leg> {
        let [out, aside] = self.offset(robot);
        let steers = self.costmap.robot().steers();
        let (widest, lead_in) = match previous {
            Some(_) => (OFF_THE_LINE, if steers { LEAD_IN } else { 0.0 }),
            None => (options.tolerance.clamp(ON_THE_LINE, OFF_THE_LINE), 0.0),
        };
        let is_coming_in = match steers {
            true => self.is_aligned(robot),
            false => previous.is_none_or(|route| !self.is_still_on_its_way(robot, route)),
        };
        let is_within = (-widest..=self.approach.length + lead_in).contains(&out);
        if aside > widest || !is_within || !is_coming_in {
            return None;
        }
        self.way_in(robot, goal, options).ok().or_else(|| {
            // A robot that is all but there does not wriggle for the last centimetres.
            let end = self.straight_on(robot.state, self.end, self.gear());
            let leg = self.checked(goal, robot.state, end, false).ok()?;
            let missed = leg.moved * self.costmap.geometry().resolution();
            let is_near_enough = missed <= options.tolerance.min(options.arrival_distance)
                && wrapped(end.yaw - self.end.yaw).abs() <= options.yaw_tolerance;
            is_near_enough.then_some(leg)
        })
    }

    /// Whether a disc is nearer to the old route's way to the entry than to the line.
    fn is_still_on_its_way(&self, robot: &Target, route: &Route) -> bool {
        let at = route.geometry.grid_point(self.costmap.geometry().world(robot.state.at));
        let free = route.legs.iter().filter(|leg| leg.approach.is_none());
        let steps = free.flat_map(|leg| leg.vertices.windows(2));
        let cells = self.offset(robot)[1] / route.geometry.resolution();
        steps.into_iter().any(|step| (project(at, step[0], step[1]) - at).norm() < cells)
    }

    /// The way out to the entry.
    pub(super) fn departure(&self, robot: &Target) -> Result<Leg, Failure> {
        self.way_out(robot, self.entry)
    }

    /// What is left of the way out with which `route` began, for a robot that steers. It is `None`
    /// once the robot is nearer to what followed that.
    pub(super) fn rest_of_departure(&self, robot: &Target, route: &Route) -> Option<Leg> {
        let geometry = self.costmap.geometry();
        let swing = self.costmap.robot().swing_radius() / geometry.resolution();
        let regridded = |state: State| State::of(&state.pose(&route.geometry), geometry);
        let offset = |leg: &Leg| {
            let states = leg.steering.iter().flat_map(|steering| states_along(&steering.segments));
            let offsets = states.map(regridded).map(|state| {
                (state.at - robot.state.at).norm()
                    + swing * wrapped(state.yaw - robot.state.yaw).abs()
            });
            offsets.fold(f64::INFINITY, f64::min)
        };
        let [departure, next, ..] = &route.legs[..] else { return None };
        let end = (offset(departure) < offset(next)).then(|| regridded(departure.end()))?;
        self.way_out(robot, end).ok()
    }

    /// Ever longer ways out, for a robot that backs out and has no room to turn away at the entry.
    pub(super) fn longer_departures(self, robot: Target) -> impl Iterator<Item = Leg> {
        let overrun = Station::overrun(self.costmap.robot()) / self.costmap.geometry().resolution();
        let shares = [0.25, 0.5, 1.0].into_iter().filter(move |_| !self.approach.backwards);
        let ends = shares.map(move |share| self.entry.after(Motion::arc(-share * overrun, 0.0)));
        let is_behind = move |end: &State| (robot.state.at - end.at).dot(&end.facing) > 0.0;
        ends.filter(is_behind).filter_map(move |end| self.way_out(&robot, end).ok())
    }

    fn way_out(&self, robot: &Target, last: State) -> Result<Leg, Failure> {
        let first = self.first_state(robot);
        match self.checked(&last.into(), first, last, true) {
            Err(failure) if self.costmap.robot().steers() => {
                let end = self.straight_on(first, last, -self.gear());
                self.checked(&end.into(), first, end, true).map_err(|_| failure)
            }
            outcome => outcome,
        }
    }

    fn way_in(&self, from: &Target, goal: &Target, options: &PlanOptions) -> Result<Leg, Failure> {
        let first = self.first_state(from);
        let resolution = self.costmap.geometry().resolution();
        let short_by = |cells: f64| {
            let at = self.end.at - self.end.facing * self.gear() * cells;
            self.checked(goal, first, State { at, ..self.end }, false)
        };
        short_by(0.0).or_else(|failure| {
            let most = options.tolerance.min(self.offset(from)[0]) / resolution;
            let mut tried = (1..=most as u32).map(f64::from).filter(|_| failure.obstacle.is_some());
            let least = tried.find(|&cells| short_by(cells).is_ok()).ok_or(failure)?;
            short_by((least + options.moved_goal_room / resolution).min(most))
                .or_else(|_| short_by(least))
        })
    }

    /// 1 if the robot comes in forwards, and else -1.
    fn gear(&self) -> f64 {
        if self.approach.backwards { -1.0 } else { 1.0 }
    }

    fn first_state(&self, robot: &Target) -> State {
        if robot.any_yaw { State { at: robot.state.at, ..self.end } } else { robot.state }
    }

    /// Where a robot is level with `level` if it does not steer. It stays if it is past that.
    fn straight_on(&self, from: State, level: State, gear: f64) -> State {
        if !self.costmap.robot().steers() {
            return from;
        }
        let cells = (level.at - from.at).dot(&level.facing) / from.facing.dot(&level.facing);
        from.after(Motion::arc(gear * (gear * cells).max(0.0), 0.0))
    }

    /// The leg between two states on or beside the line, if it passes the check.
    fn checked(
        &self,
        asked: &Target,
        first: State,
        last: State,
        is_departure: bool,
    ) -> Result<Leg, Failure> {
        let Self { costmap, station, .. } = *self;
        let status = if is_departure { Status::NoPath } else { Status::GoalBlocked };
        let mut failure = Failure::new(status, Cause::Approach, Some(station.pose.position));
        failure.station = Some(station.name.as_str().into());
        if !costmap.geometry().contains(first.at) || !costmap.geometry().contains(last.at) {
            return Err(failure);
        }
        let mut leg = if costmap.robot().steers() {
            let gear = if is_departure { -self.gear() } else { self.gear() };
            let Some(segments) = gentle_way(first, last, gear) else { return Err(failure) };
            Leg::of_steering(&StateSpace::new(costmap), *asked, Steering { first, segments, last })
        } else {
            let mut vertices = vec![first.at, last.at];
            vertices.dedup_by(|a, b| (*a - *b).norm() < SAME_PLACE);
            let price = Pricer::new(costmap).price_of(&vertices);
            let moved = (last.at - asked.state.at).norm();
            Leg { moved, ..Leg::of_polyline(*asked, vertices, price) }
        };
        leg.approach = Some(OnApproach { yaw: station.pose.yaw, is_departure });
        leg.ends_at_a_stop = !is_departure;

        let Path { poses, .. } = leg.path(costmap.geometry(), &PlanOptions::default(), 0.0);
        let verdict = check_states(costmap, &State::all(&poses, costmap.geometry()), 0, false);
        let Some(violation) = verdict.violations.into_iter().next() else { return Ok(leg) };
        failure.at = Some(violation.at);
        match violation.rule {
            Rule::OneWay(zone) => failure.zone = Some(zone),
            Rule::Obstacle => failure.obstacle = verdict.clearance.map(Box::new),
            Rule::Undrivable(_) => {}
        }
        Err(failure)
    }
}

/// A straight line, or two arcs with equal chords, from one state to the other in one `gear`.
/// `None` where those would be no slight correction.
fn gentle_way(first: State, last: State, gear: f64) -> Option<Vec<Segment>> {
    let chord = (last.at - first.at) * gear;
    if chord.norm() < SAME_PLACE {
        return (wrapped(last.yaw - first.yaw).abs() < SAME_PLACE).then(Vec::new);
    }
    let bearing = libm::atan2(chord.y, chord.x);
    let [leaving, arriving] = [first, last].map(|state| wrapped(state.yaw - bearing));
    if leaving.abs().max(arriving.abs()) < NO_CHANGE {
        return Some(vec![Segment { from: first, motion: Motion::arc(gear * chord.norm(), 0.0) }]);
    }
    let at_the_joint = -(leaving + arriving) / 2.0;
    let half_chord = chord.norm() / 2.0 / libm::cos((leaving - arriving) / 4.0);
    let arc = |turn: f64| match turn.abs() < NO_CHANGE {
        true => Motion::arc(gear * half_chord, 0.0),
        false => Motion::arc(gear * half_chord * turn / 2.0 / libm::sin(turn / 2.0), turn),
    };
    let motions = [at_the_joint - leaving, arriving - at_the_joint].map(arc);
    let segments = [(first, motions[0]), (first.after(motions[0]), motions[1])];
    let is_gentle = motions.iter().all(|motion| motion.turn.abs() <= 2.0 * ASKEW);
    is_gentle.then(|| segments.map(|(from, motion)| Segment { from, motion }).into())
}
