//! A failure in words.

use std::fmt;

use nalgebra::Point2;

use super::failure::{Bottleneck, Cause, Failure, Status};
use crate::unit::InUnit;
use crate::{Clearance, Occupancy, Unit};

impl Failure {
    /// Its explanation for a map in this unit.
    pub fn in_unit(&self, unit: Unit) -> impl fmt::Display + '_ {
        InUnit(self, unit)
    }
    fn keep_out_zone(&self) -> String {
        self.zone
            .as_deref()
            .map_or("a keep-out zone".into(), |name| format!("the keep-out zone `{name}`"))
    }

    fn far_end(&self) -> &'static str {
        if self.is_to_waypoint { "waypoint" } else { "goal" }
    }

    fn write_bottleneck(
        &self,
        f: &mut fmt::Formatter<'_>,
        gap: &Bottleneck,
        unit: Unit,
    ) -> fmt::Result {
        let needed = self.misfit.as_ref().map_or(2.0 * self.radius, |misfit| misfit.width);
        // Two widths that differ must not print alike.
        let digits = if (needed - gap.width).abs() < 0.01 { 3 } else { 2 };
        let sensed = if gap.is_sensed { ", beside a sensed obstacle" } else { "" };
        write!(
            f,
            "is {:.digits$} {unit} at {}{sensed}; the robot needs {needed:.digits$} {unit}",
            gap.width,
            Place(gap.at)
        )?;
        if gap.width >= needed {
            write!(f, " and up to a cell to spare in a gap like this")?;
        }
        if self.misfit.is_some() {
            return write!(f, " for the width of its body");
        }
        let Some(next) = self.despite.as_ref().and_then(|despite| despite.radius.as_ref()) else {
            return write!(f, ", and a radius of {} {unit} would pass", gap.largest_radius);
        };
        write!(f, ". A smaller robot has no path either, since ")?;
        next.write_cause(f, unit)
    }

    fn write_unknown_remedy(&self, f: &mut fmt::Formatter<'_>, unit: Unit) -> fmt::Result {
        match self.despite.as_ref().and_then(|despite| despite.unknown.as_ref()) {
            Some(next) => {
                write!(f, ". To allow unknown space is not enough, since then ")?;
                next.write_cause(f, unit)
            }
            None => write!(f, "; set `unknown` to `avoid` or `free` to allow that"),
        }
    }

    fn write_approach(&self, f: &mut fmt::Formatter<'_>, at: Place) -> fmt::Result {
        let way = if self.status == Status::GoalBlocked { "into" } else { "out of" };
        write!(f, "the straight line {way} `{}` ", self.station.as_deref().unwrap_or_default())?;
        match (&self.obstacle, &self.zone) {
            (Some(near), _) => {
                write!(f, "comes too near {} at {}", self.name_of(near), Place(near.obstacle))
            }
            (None, Some(zone)) => write!(f, "runs against the one-way zone `{zone}` at {at}"),
            (None, None) => write!(f, "cannot be driven from {at}"),
        }
    }

    fn name_of(&self, obstacle: &Clearance) -> String {
        match obstacle.kind {
            None => "the map's edge".into(),
            Some(Occupancy::Unknown) => "unknown space".into(),
            Some(Occupancy::KeepOut) => self.keep_out_zone(),
            Some(Occupancy::Sensed) => "a sensed obstacle".into(),
            Some(_) => "an obstacle".into(),
        }
    }

    fn write_blocked(
        &self,
        f: &mut fmt::Formatter<'_>,
        at: Place,
        obstacle: &Clearance,
        unit: Unit,
    ) -> fmt::Result {
        let is_start = self.status == Status::StartBlocked;
        let what = self.name_of(obstacle);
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
                if !is_start && !self.is_to_waypoint {
                    write!(f, "; set `goal_heading` to `any` to allow that")?;
                }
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
                "the {end} {at} is {distance:.3} {unit} from {what} at {place}; the robot needs {:.3} {unit}",
                self.radius
            )?;
            if is_start {
                write!(f, " and has no short way out")?;
            }
        }
        if let Some(usable) = self.nearest_usable {
            write!(
                f,
                "; the nearest usable position is {}, {:.2} {unit} away",
                Place(usable),
                (usable - at.0).norm()
            )?;
        }
        match obstacle.kind {
            None => write!(f, "; the whole robot must stay on the map"),
            Some(Occupancy::Unknown) => self.write_unknown_remedy(f, unit),
            Some(Occupancy::KeepOut) if is_start => {
                write!(f, "; set `leave_keep_out` to let the robot drive out")
            }
            _ => Ok(()),
        }
    }
}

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
        self.write(f, Unit::Metres)
    }
}

impl fmt::Display for InUnit<'_, Failure> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(f, self.1)
    }
}

impl Failure {
    fn write(&self, f: &mut fmt::Formatter<'_>, unit: Unit) -> fmt::Result {
        if let Some(leg) = self.leg {
            write!(f, "leg {leg}: ")?;
        }
        self.write_cause(f, unit)
    }

    fn write_cause(&self, f: &mut fmt::Formatter<'_>, unit: Unit) -> fmt::Result {
        let at = Place(self.at.unwrap_or_default());
        let zone = self.keep_out_zone();
        let lift_zone = match self.zone {
            Some(_) => "change the zones to allow that",
            None => "change the `keep_out` mask to allow that",
        };
        match (self.cause, &self.bottleneck, &self.obstacle) {
            (Cause::TooNarrow, Some(gap), _) => {
                write!(f, "the widest way through ")?;
                return self.write_bottleneck(f, gap, unit);
            }
            (Cause::Obstacle | Cause::WrongHeading, _, Some(obstacle)) => {
                self.write_blocked(f, at, obstacle, unit)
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
            (Cause::GoalWalledOut, ..) => write!(
                f,
                "the {} {at} is walled out: it lies outside the walls that enclose the start",
                self.far_end()
            ),
            (Cause::Approach, ..) => self.write_approach(f, at),
            (Cause::StartWalledIn, ..) => {
                write!(f, "the start {at} is walled in: no robot of any size can leave")
            }
            (Cause::UnknownSpace, ..) => {
                write!(f, "the only way crosses unknown space near {at}")?;
                self.write_unknown_remedy(f, unit)
            }
            (Cause::KeepOut, ..) => {
                write!(f, "the only way crosses {zone} near {at}; {lift_zone}")
            }
            (Cause::Traffic, ..) => {
                let names = self.in_the_way.join("`, `").replace(char::is_control, " ");
                match self.in_the_way.len() {
                    0 => write!(f, "no way was found among the other robots"),
                    1 => write!(
                        f,
                        "the robot `{names}` is in the way at {at}, and no way past it was found"
                    ),
                    _ => write!(
                        f,
                        "the robots `{names}` are in the way, first at {at}, and no way past them was found"
                    ),
                }
            }
            (Cause::OneWay, ..) => {
                let name = self.zone.as_deref().unwrap_or_default();
                let way = if self.status == Status::StartBlocked {
                    "the way out from the blocked start"
                } else {
                    "the only way found"
                };
                write!(f, "{way} runs against the one-way zone `{name}` at {at}")
            }
            (Cause::UnknownAndKeepOut, ..) => write!(
                f,
                "the only way crosses unknown space and {zone}, first near {at}; \
                 set `unknown` to `avoid` or `free`, and {lift_zone}"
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
            self.write_bottleneck(f, gap, unit)
        })
    }
}

impl std::error::Error for Failure {}
