use std::fmt;
use std::time::Duration;

use nalgebra::Point2;

use super::request::Request;
use crate::choice::choice;
use crate::search::Stop;
use crate::{Clearance, Geometry, Occupancy, Outline, Pose};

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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
}

impl Cause {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unexplained => "unexplained",
            Self::TooNarrow => "too_narrow",
            Self::GoalWalledIn => "goal_walled_in",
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
    /// The time to the verdict, without that to explain it.
    pub planning_time: Duration,
    /// Whether the leg that failed ends at a waypoint.
    pub(crate) is_to_waypoint: bool,
}

impl Failure {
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
            planning_time: Duration::ZERO,
            is_to_waypoint: false,
        }
    }

    pub(super) fn unless_on_map(
        pose: &Pose,
        geometry: &Geometry,
        status: Status,
    ) -> Result<(), Self> {
        if pose.is_finite() && geometry.cell_at(pose.position).is_some() {
            return Ok(());
        }
        Err(Self::new(status, Cause::OutsideMap, pose.is_finite().then_some(pose.position)))
    }

    /// Says which leg of `request` failed, counted from 1.
    pub(super) fn set_leg(&mut self, number: usize, request: &Request) {
        self.leg = (!request.via.is_empty()).then_some(number);
        self.is_to_waypoint = number <= request.via.len();
    }

    fn far_end(&self) -> &'static str {
        if self.is_to_waypoint { "waypoint" } else { "goal" }
    }

    fn write_bottleneck(&self, f: &mut fmt::Formatter<'_>, gap: &Bottleneck) -> fmt::Result {
        let needed = self.misfit.as_ref().map_or(2.0 * self.radius, |misfit| misfit.width);
        // Two widths that differ must not print alike.
        let digits = if (needed - gap.width).abs() < 0.01 { 3 } else { 2 };
        let sensed = if gap.is_sensed { ", beside a sensed obstacle" } else { "" };
        write!(
            f,
            "is {:.digits$} m at {}{sensed}; the robot needs {needed:.digits$} m",
            gap.width,
            Place(gap.at)
        )?;
        if gap.width >= needed {
            write!(f, " and up to a cell to spare in a gap like this")?;
        }
        if self.misfit.is_some() {
            return write!(f, " for the width of its body");
        }
        write!(f, ", and a radius of {} m would pass", gap.largest_radius)
    }

    fn write_blocked(
        &self,
        f: &mut fmt::Formatter<'_>,
        at: Place,
        obstacle: &Clearance,
    ) -> fmt::Result {
        let is_start = self.status == Status::StartBlocked;
        let what = match obstacle.kind {
            None => "the map's edge",
            Some(Occupancy::Unknown) => "unknown space",
            Some(Occupancy::KeepOut) => "a keep-out zone",
            Some(Occupancy::Sensed) => "a sensed obstacle",
            Some(_) => "an obstacle",
        };
        let end = if is_start { "start" } else { self.far_end() };
        if let Some(misfit) = &self.misfit {
            write!(
                f,
                "at the {end} {at} the robot's body overlaps {what} at {}",
                Place(obstacle.obstacle)
            )?;
            if is_start {
                write!(f, " and has no short way out")?;
            }
            if let Some((yaw, pose)) = misfit.fitting_yaw.zip(misfit.pose) {
                write!(f, "; it fits there with a yaw of {yaw:.2}, but not of {:.2}", pose.yaw)?;
            } else if self.cause == Cause::WrongHeading {
                write!(f, "; it fits there only at yaws for which it has no path")?;
            }
        } else if obstacle.distance == 0.0 {
            write!(f, "the {end} {at} is inside {what}")?;
        } else {
            let distance = obstacle.distance;
            let place = Place(obstacle.obstacle);
            write!(
                f,
                "the {end} {at} is {distance:.3} m from {what} at {place}; the robot needs {:.3} m",
                self.radius
            )?;
            if is_start {
                write!(f, " and has no short way out")?;
            }
        }
        if let Some(usable) = self.nearest_usable {
            write!(
                f,
                "; the nearest usable position is {}, {:.2} m away",
                Place(usable),
                (usable - at.0).norm()
            )?;
        }
        match obstacle.kind {
            None | Some(Occupancy::Unknown) => write!(f, "; {ALLOW_UNKNOWN}"),
            Some(Occupancy::KeepOut) if is_start => {
                write!(f, "; set `leave_keep_out` to let the robot drive out")
            }
            _ => Ok(()),
        }
    }
}

const ALLOW_UNKNOWN: &str = "set `unknown` to `avoid` or `free` to allow that";

#[derive(Clone, Copy)]
struct Place(Point2<f64>);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.coords.amax() {
            ..1e12 => write!(f, "({:.2}, {:.2})", self.0.x, self.0.y),
            _ => write!(f, "({:e}, {:e})", self.0.x, self.0.y),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(leg) = self.leg {
            write!(f, "leg {leg}: ")?;
        }
        let at = Place(self.at.unwrap_or_default());
        const LIFT_ZONE: &str = "change the `keep_out` mask to allow that";
        match (self.cause, &self.bottleneck, &self.obstacle) {
            (Cause::TooNarrow, Some(gap), _) => {
                write!(f, "the widest way through ")?;
                return self.write_bottleneck(f, gap);
            }
            (Cause::Obstacle | Cause::WrongHeading, _, Some(obstacle)) => {
                self.write_blocked(f, at, obstacle)
            }
            (Cause::CannotTurn, ..) => {
                write!(f, "the way is wide enough, but the robot cannot make the turn at {at}")?;
                match self.misfit.as_ref().is_some_and(|misfit| misfit.reversing_would_do) {
                    true => write!(f, " without backing up; set `reverse` to allow that"),
                    false => Ok(()),
                }
            }
            (Cause::SearchLimit, ..) => {
                write!(f, "no answer within the search's limit of poses; add a waypoint")
            }
            (Cause::GoalWalledIn, ..) => {
                write!(
                    f,
                    "the {} {at} is walled in: no robot of any size can reach it",
                    self.far_end()
                )
            }
            (Cause::StartWalledIn, ..) => {
                write!(f, "the start {at} is walled in: no robot of any size can leave")
            }
            (Cause::UnknownSpace, ..) => {
                write!(f, "the only way crosses unknown space near {at}; {ALLOW_UNKNOWN}")
            }
            (Cause::KeepOut, ..) => {
                write!(f, "the only way crosses a keep-out zone near {at}; {LIFT_ZONE}")
            }
            (Cause::UnknownAndKeepOut, ..) => write!(
                f,
                "the only way crosses unknown space and a keep-out zone, first near {at}; \
                 set `unknown` to `avoid` or `free`, and {LIFT_ZONE}"
            ),
            (Cause::OutsideMap, ..) => {
                let which =
                    if self.status == Status::StartOutsideMap { "start" } else { self.far_end() };
                match self.at {
                    Some(_) => write!(f, "the {which} {at} is outside the map"),
                    None => write!(f, "the {which} holds NaN or an infinity"),
                }
            }
            (Cause::Deadline, ..) => write!(f, "no answer within the time limit; raise `timeout`"),
            (Cause::Cancelled, ..) => write!(f, "planning was cancelled"),
            (Cause::CostLimit, ..) => {
                write!(f, "the path costs more than the limit of 30 million cells of open floor")
            }
            (Cause::Unverified, ..) => {
                write!(f, "the path failed its final safety check; please report this bug")
            }
            _ => write!(f, "the goal cannot be reached from the start"),
        }?;
        self.bottleneck.as_ref().map_or(Ok(()), |gap| {
            write!(f, ". The widest other way ")?;
            self.write_bottleneck(f, gap)
        })
    }
}

impl std::error::Error for Failure {}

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
