use super::drivable::{self, Undrivable};
use super::drive::Drive;
use super::outline::Outline;
use crate::{Error, Pose};

/// A robot: its body, its drive and its speed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Robot {
    /// Metres that the path keeps from every obstacle, if there is no footprint. Default 0.22.
    pub radius: f64,
    /// The robot's shape, in place of `radius`. Default none.
    pub footprint: Option<Outline>,
    /// Default [`Drive::Auto`].
    pub drive: Drive,
    /// The radius of a car's tightest turn, in metres. A differential drive takes it for its arcs.
    /// Default 0, which is none.
    pub turning_radius: f64,
    /// Whether a car or a differential drive may back up. Default false.
    pub reverse: bool,
    /// How many times as much a metre backwards costs. Default 2.
    pub reverse_cost: f64,
    /// Metres a second outside slow zones. Default 1.
    pub speed: f64,
    /// The most metres a second backwards. Default none, which is `speed`.
    pub reverse_speed: Option<f64>,
    /// The most radians a second that a robot turns, unless it is a car or a disc. Default 1.
    pub turn_rate: f64,
    /// In metres a second squared, for braking too. Default none, which is at once.
    pub acceleration: Option<f64>,
}

impl Default for Robot {
    fn default() -> Self {
        Self::disc(0.22)
    }
}

impl Robot {
    /// A round robot of this radius in metres, which moves in any direction.
    pub fn disc(radius: f64) -> Self {
        Self {
            radius,
            footprint: None,
            drive: Drive::Auto,
            turning_radius: 0.0,
            reverse: false,
            reverse_cost: 2.0,
            speed: 1.0,
            reverse_speed: None,
            turn_rate: 1.0,
            acceleration: None,
        }
    }

    /// What [`Drive::Auto`] comes to, or the drive that was set.
    pub fn motion(&self) -> Drive {
        match self.drive {
            Drive::Auto if self.turning_radius > 0.0 => Drive::Car,
            Drive::Auto if self.footprint.is_some() => Drive::Differential,
            Drive::Auto => Drive::Disc,
            Drive::Omni if self.footprint.is_none() => Drive::Disc,
            other => other,
        }
    }

    /// Whether it has a yaw of its own, and can change that on the spot.
    pub(crate) fn may_spin(&self) -> bool {
        matches!(self.motion(), Drive::Differential | Drive::Omni)
    }

    /// Whether the robot's yaw counts, for its shape or for the way that it can move.
    pub fn steers(&self) -> bool {
        self.motion() != Drive::Disc
    }

    /// The polygon that is swept along a path; `None` for a robot that is planned as round.
    pub fn outline(&self) -> Option<&Outline> {
        self.footprint.as_ref().filter(|_| self.steers())
    }

    /// The radius of the disc that the costmap is made for: the largest inside the
    /// [outline](Self::outline), or else the whole robot.
    pub fn disc_radius(&self) -> f64 {
        self.outline().map_or_else(|| self.enclosing_radius(), |outline| outline.core().1)
    }

    /// The radius of the disc about the robot's origin that encloses it.
    pub fn enclosing_radius(&self) -> f64 {
        self.footprint.as_ref().map_or(self.radius, Outline::enclosing_radius)
    }

    /// The narrowest straight aisle that the robot is planned through.
    pub fn width(&self) -> f64 {
        self.outline().map_or_else(|| 2.0 * self.enclosing_radius(), Outline::width)
    }

    /// The index of the first pose from which the robot cannot drive to the next, and why. It
    /// allows for 0.05 rad of slip, and for turns that are 2% too tight. Where `may_back_up` says so,
    /// it may do that whatever `reverse` is.
    pub(crate) fn first_undrivable(
        &self,
        path: &[Pose],
        may_back_up: impl Fn(&Pose) -> bool,
    ) -> Option<(usize, Undrivable)> {
        let radius = if self.motion() == Drive::Car { self.turning_radius } else { 0.0 };
        let is_bound = matches!(self.motion(), Drive::Differential | Drive::Car);
        let mut steps = path.windows(2).enumerate().filter(|_| is_bound);
        steps.find_map(|(index, step)| {
            let fault = |may_reverse| drivable::fault(&step[0], &step[1], radius, may_reverse);
            match fault(self.reverse)? {
                Undrivable::Backwards if step.iter().all(&may_back_up) => {
                    Some((index, fault(true)?))
                }
                other => Some((index, other)),
            }
        })
    }

    /// The most metres that a point of its body moves for each radian that it turns. The yaw of a
    /// disc that does not steer is of no account, so that has none.
    pub fn swing_radius(&self) -> f64 {
        if self.steers() { self.enclosing_radius() } else { 0.0 }
    }

    /// Whether it can make just the motions that `other` can.
    pub(crate) fn moves_like(&self, other: &Self) -> bool {
        self.motion() == other.motion()
            && self.turning_radius == other.turning_radius
            && self.reverse == other.reverse
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        Error::check_range("radius", self.radius, 0.0, 1e6)?;
        Error::check_range("turning_radius", self.turning_radius, 0.0, 1e3)?;
        Error::check_range("speed", self.speed, 0.01, 100.0)?;
        Error::check_range("reverse_cost", self.reverse_cost, 1.0, 1e4)?;
        Error::check_range("reverse_speed", self.reverse_speed.unwrap_or(1.0), 0.01, 100.0)?;
        Error::check_range("turn_rate", self.turn_rate, 0.01, 100.0)?;
        Error::check_range("acceleration", self.acceleration.unwrap_or(1.0), 0.01, 100.0)?;
        if self.drive == Drive::Car && self.turning_radius == 0.0 {
            return Err(Error::Conflict("the drive `car` needs a turning_radius above 0"));
        }
        if self.drive == Drive::Disc && self.turning_radius > 0.0 {
            return Err(Error::Conflict(
                "the drive `disc` cannot keep a turning_radius; set that to 0, or use `car`",
            ));
        }
        if self.drive == Drive::Omni && self.footprint.is_none() && self.turning_radius > 0.0 {
            return Err(Error::Conflict(
                "a round `omni` drive cannot keep a turning_radius; set that to 0, or use `car`",
            ));
        }
        Ok(())
    }
}
