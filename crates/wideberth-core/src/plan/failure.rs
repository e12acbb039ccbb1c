use std::time::Duration;

use nalgebra::Point2;

use super::request::Request;
use crate::choice::choice;
use crate::map::GridPoint;
use crate::search::Stop;
use crate::{Clearance, Costmap, Occupancy, Outline, Pose, ZoneKind};

choice! {
    /// The verdict on a request that has no path.
    Status {
        /// The robot cannot get from the start to the goal.
        NoPath = "no_path",
        /// The start is inside an obstacle, or too near one with no way out.
        StartBlocked = "start_blocked",
        /// The robot does not fit at the goal, nor within the tolerance of it.
        GoalBlocked = "goal_blocked",
        /// The start is not on the map.
        StartOutsideMap = "start_outside_map",
        /// The goal is not on the map.
        GoalOutsideMap = "goal_outside_map",
        /// Planning was stopped before it had an answer.
        Timeout = "timeout",
    }
}

/// The narrowest place on the widest way from the start to the goal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bottleneck {
    /// The middle of the gap.
    pub at: Point2<f64>,
    /// The distance between the obstacles on either side, in metres.
    pub width: f64,
    /// The largest radius with which planning succeeds, rounded down to a millimetre.
    pub largest_radius: f64,
    /// Whether something that only a sensor has seen bounds the gap.
    pub is_sensed: bool,
}

/// What a failure adds for a robot that steers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Misfit {
    /// The narrowest straight aisle that holds the body, in metres.
    pub width: f64,
    /// The body, unless it is round.
    pub outline: Option<Outline>,
    /// How the robot stands at the place at fault.
    pub pose: Option<Pose>,
    /// About the nearest yaw at which the body fits there, and the trip has a path.
    pub fitting_yaw: Option<f64>,
    /// Whether there is a path if the robot may back up.
    pub reversing_would_do: bool,
}

/// Why a request has no path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// The start and the goal are not connected, and explaining was off or ran out of time.
    Unexplained,
    /// There is a way, but not for a robot this wide. See [`Failure::bottleneck`].
    TooNarrow,
    /// Obstacles enclose the goal.
    GoalWalledIn,
    /// The goal lies outside the building that the start is in.
    GoalWalledOut,
    /// Obstacles enclose the start.
    StartWalledIn,
    /// The only way crosses unknown space.
    UnknownSpace,
    /// The only way crosses a keep-out zone.
    KeepOut,
    /// The only way crosses both unknown space and a keep-out zone.
    UnknownAndKeepOut,
    /// The robot does not fit there. See [`Failure::obstacle`].
    Obstacle,
    /// The pose is off the map, or not a number.
    OutsideMap,
    /// The timeout passed.
    Deadline,
    /// The request was cancelled.
    Cancelled,
    /// The path costs more than 30 million cells of open floor.
    CostLimit,
    /// The path failed the final check, and was withheld. This is a bug in Wideberth.
    Unverified,
    /// The body would pass, but cannot make the turn at [`Failure::at`].
    CannotTurn,
    /// The body fits at that end, but not facing that way. See [`Misfit::fitting_yaw`].
    WrongHeading,
    /// The search with headings reached its limit of poses, with neither a path nor a verdict.
    SearchLimit,
    /// The only way runs against a one-way zone. See [`Failure::zone`].
    OneWay,
    /// Other robots are in the way. See [`Failure::in_the_way`].
    Traffic,
    /// The straight line into or out of a station cannot be driven. See [`Failure::station`].
    Approach,
}

impl Cause {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unexplained => "unexplained",
            Self::TooNarrow => "too_narrow",
            Self::GoalWalledIn => "goal_walled_in",
            Self::GoalWalledOut => "goal_walled_out",
            Self::StartWalledIn => "start_walled_in",
            Self::UnknownSpace => "unknown_space",
            Self::KeepOut => "keep_out",
            Self::UnknownAndKeepOut => "unknown_and_keep_out",
            Self::Obstacle => "obstacle",
            Self::OutsideMap => "outside_map",
            Self::Deadline => "deadline",
            Self::Cancelled => "cancelled",
            Self::CostLimit => "cost_limit",
            Self::Unverified => "unverified",
            Self::CannotTurn => "cannot_turn",
            Self::WrongHeading => "wrong_heading",
            Self::SearchLimit => "search_limit",
            Self::OneWay => "one_way",
            Self::Traffic => "traffic",
            Self::Approach => "approach",
        }
    }
}

/// A request that has no path, and all that is known of why. Its `Display` is the explanation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// The verdict.
    pub status: Status,
    /// The reason.
    pub cause: Cause,
    /// The place to look at: the pose at fault, the bottleneck, or where the way is barred.
    pub at: Option<Point2<f64>>,
    /// For a request with waypoints, the leg that failed, counted from 1.
    pub leg: Option<usize>,
    /// The robot's radius, in metres; for a shape, that of the largest disc inside it.
    pub radius: f64,
    /// Set for a robot that steers.
    pub misfit: Option<Box<Misfit>>,
    /// Where a smaller robot would pass, if one would.
    pub bottleneck: Option<Box<Bottleneck>>,
    /// The obstacle nearest to a blocked start or goal.
    pub obstacle: Option<Box<Clearance>>,
    /// The position nearest to a blocked start or goal at which the robot fits, and has a way to
    /// the other end. It is rounded to a hundredth of a metre.
    pub nearest_usable: Option<Point2<f64>>,
    /// The name of the zone at fault.
    pub zone: Option<String>,
    /// The name of the station whose approach is at fault.
    pub station: Option<Box<str>>,
    /// The names of the robots that stand on its way, or will.
    pub in_the_way: Vec<String>,
    /// The time to the verdict, without that to explain it.
    pub planning_time: Duration,
    /// Whether the leg that failed ends at a waypoint.
    pub(crate) is_to_waypoint: bool,
    pub(crate) despite: Option<Box<Despite>>,
}

/// What a trip would meet next if a remedy were taken. That remedy is then not offered.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Despite {
    /// If unknown space were allowed.
    pub(crate) unknown: Option<Failure>,
    /// With the radius that passes the bottleneck.
    pub(crate) radius: Option<Failure>,
}

impl Failure {
    /// Names the first one-way zone that `path` runs against, and gives the place.
    pub(super) fn blame_one_way(
        &mut self,
        costmap: &Costmap,
        path: &[GridPoint],
    ) -> Option<Point2<f64>> {
        let breach = costmap.zone_map().first_breach(path)?;
        self.zone = Some(breach.zone.name().into());
        Some(costmap.geometry().world(breach.at))
    }

    /// Names the keep-out zone that is in the way, unless that comes from a mask.
    pub(super) fn blame_keep_out(&mut self, costmap: &Costmap) {
        /// In cells: a zone takes every cell that it reaches into.
        const OVERLAP: f64 = 1.5;
        let geometry = costmap.geometry();
        let (at, reach) = match (self.cause, &self.obstacle) {
            (Cause::KeepOut | Cause::UnknownAndKeepOut, _) => (self.at, self.radius),
            (_, Some(near)) if near.kind == Some(Occupancy::KeepOut) => (Some(near.obstacle), 0.0),
            _ => return,
        };
        let reach = reach / geometry.resolution() + OVERLAP;
        let is_keep_out = |kind| kind == ZoneKind::KeepOut;
        let zone = at
            .and_then(|at| costmap.zone_map().nearest(geometry.grid_point(at), reach, is_keep_out));
        self.zone = zone.map(|zone| zone.name().into());
    }

    pub(crate) fn new(status: Status, cause: Cause, at: Option<Point2<f64>>) -> Self {
        Self {
            status,
            cause,
            at,
            leg: None,
            radius: 0.0,
            misfit: None,
            bottleneck: None,
            obstacle: None,
            nearest_usable: None,
            zone: None,
            station: None,
            despite: None,
            in_the_way: Vec::new(),
            planning_time: Duration::ZERO,
            is_to_waypoint: false,
        }
    }

    /// Whether the search gave up for want of time or memory.
    pub fn ran_out(&self) -> bool {
        matches!(self.cause, Cause::Deadline | Cause::SearchLimit)
    }

    /// Says which leg of `request` failed, counted from 1.
    pub(super) fn set_leg(&mut self, number: usize, request: &Request) {
        self.leg = (!request.via.is_empty()).then_some(number);
        self.is_to_waypoint = number <= request.via.len();
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        let cause = match stop {
            Stop::Cancelled => Cause::Cancelled,
            Stop::Effort => Cause::SearchLimit,
            Stop::Deadline => Cause::Deadline,
            Stop::Limit(wideberth_search::Limit::Cost) => Cause::CostLimit,
            Stop::Limit(_) => Cause::Unverified,
        };
        Self::new(Status::Timeout, cause, None)
    }
}
