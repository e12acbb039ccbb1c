use super::field::MAX_CAP;
use crate::choice::choice;
use crate::robot::drivable;
use crate::{Drive, Error, Outline, Pose, Undrivable};

/// The most cells that the radius may span. A wider inflation radius is cut to this.
pub const MAX_RADIUS_CELLS: usize = MAX_CAP - 2;

/// The most cells that a corner of a robot that steers may lie from its origin.
const MAX_REACH_CELLS: usize = 2000;

choice! {
    /// What a path is the best at.
    Objective {
        /// The least length.
        Shortest = "shortest",
        /// Length weighted by nearness to obstacles: keeps to the middle where there is room.
        Safe = "safe",
    }
}

choice! {
    /// How unknown cells are treated. The map's edge is an obstacle under all three.
    Unknown {
        /// As obstacles, so the guarantee covers them.
        Obstacle = "obstacle",
        /// Unknown cells can be crossed at a high cost.
        Avoid = "avoid",
        /// Unknown cells are free.
        Free = "free",
    }
}

/// The robot and the costs that a [`Costmap`](crate::Costmap) is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CostmapOptions {
    /// Metres that the path keeps from every obstacle, if there is no footprint. Default 0.22.
    pub radius: f64,
    /// The robot's shape, in place of `radius`. Default none.
    pub footprint: Option<Outline>,
    /// Default [`Drive::Auto`].
    pub drive: Drive,
    /// The radius of a car's tightest turn, in metres. A differential drive takes it for its arcs.
    /// Default 0, which is none.
    pub turning_radius: f64,
    /// Whether a robot that steers may back up. Default false.
    pub reverse: bool,
    /// Metres a second outside slow zones. Default 1.
    pub speed: f64,
    /// Default [`Objective::Safe`].
    pub objective: Objective,
    /// Default [`Unknown::Obstacle`].
    pub unknown: Unknown,
    /// The clearance, in metres, past which nearness costs nothing. Default the radius + 0.5.
    /// No more than [`MAX_RADIUS_CELLS`] of it are used.
    pub inflation_radius: Option<f64>,
    /// How fast the cost of nearness falls, per metre. Default 3.
    pub cost_scaling: f64,
    /// How much nearness costs. Default 4.
    pub cost_weight: f64,
    /// Terrain graded `g` multiplies a step's cost by `1 + terrain_weight * g / 100`. Default 10.
    pub terrain_weight: f64,
    /// What an unknown cell multiplies a step's cost by under [`Unknown::Avoid`]. Default 5.
    pub unknown_cost: f64,
}

impl Default for CostmapOptions {
    fn default() -> Self {
        Self::for_radius(0.22)
    }
}

impl CostmapOptions {
    /// The defaults, for a robot of this radius in metres.
    pub fn for_radius(radius: f64) -> Self {
        Self {
            radius,
            footprint: None,
            drive: Drive::Auto,
            turning_radius: 0.0,
            reverse: false,
            speed: 1.0,
            objective: Objective::Safe,
            unknown: Unknown::Obstacle,
            inflation_radius: None,
            cost_scaling: 3.0,
            cost_weight: 4.0,
            terrain_weight: 10.0,
            unknown_cost: 5.0,
        }
    }

    /// The defaults, for a differential drive of this shape.
    pub fn for_footprint(footprint: Outline) -> Self {
        Self { footprint: Some(footprint), ..Self::default() }
    }

    /// What [`Drive::Auto`] comes to, or the drive that was set.
    pub fn motion(&self) -> Drive {
        match self.drive {
            Drive::Auto if self.turning_radius > 0.0 => Drive::Car,
            Drive::Auto if self.footprint.is_some() => Drive::Differential,
            Drive::Auto => Drive::Disc,
            other => other,
        }
    }

    /// Whether the robot cannot move sideways, so that its yaw counts.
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
    /// allows for 0.05 rad of slip, and for turns that are 2% too tight.
    pub fn first_undrivable(&self, path: &[Pose]) -> Option<(usize, Undrivable)> {
        let radius = if self.motion() == Drive::Car { self.turning_radius } else { 0.0 };
        let mut steps = path.windows(2).enumerate().filter(|_| self.steers());
        steps.find_map(|(index, step)| {
            Some((index, drivable::fault(&step[0], &step[1], radius, self.reverse)?))
        })
    }

    /// The options of the disc that the costmap is made for.
    pub(crate) fn as_disc(&self) -> Self {
        Self {
            radius: self.disc_radius(),
            footprint: None,
            drive: Drive::Disc,
            turning_radius: 0.0,
            ..*self
        }
    }

    /// Refuses values that no map could use.
    pub fn validate(&self) -> Result<(), Error> {
        Error::check_range("radius", self.radius, 0.0, 1e6)?;
        Error::check_range("turning_radius", self.turning_radius, 0.0, 1e3)?;
        Error::check_range("speed", self.speed, 0.01, 100.0)?;
        if self.drive == Drive::Car && self.turning_radius == 0.0 {
            return Err(Error::Conflict("the drive `car` needs a turning_radius above 0"));
        }
        if self.drive == Drive::Disc && self.turning_radius > 0.0 {
            return Err(Error::Conflict(
                "the drive `disc` cannot keep a turning_radius; set that to 0, or use `car`",
            ));
        }
        Error::check_range("inflation_radius", self.inflation_radius.unwrap_or(0.0), 0.0, 1e6)?;
        Error::check_range("cost_scaling", self.cost_scaling, 0.0, 1e3)?;
        Error::check_range("cost_weight", self.cost_weight, 0.0, 100.0)?;
        Error::check_range("terrain_weight", self.terrain_weight, 0.0, 100.0)?;
        Error::check_range("unknown_cost", self.unknown_cost, 1.0, 100.0)
    }

    /// Also refuses radii past [`MAX_RADIUS_CELLS`] on a map of this resolution.
    pub fn validate_for(&self, resolution: f64) -> Result<(), Error> {
        self.validate()?;
        let corners = if self.steers() { self.enclosing_radius() } else { 0.0 };
        for (name, metres, limit) in [
            ("the footprint's reach", corners, MAX_REACH_CELLS),
            ("radius", self.disc_radius(), MAX_RADIUS_CELLS),
        ] {
            if metres / resolution > limit as f64 {
                return Err(Error::RadiusTooLarge { name, metres, limit, resolution });
            }
        }
        Ok(())
    }

    /// The distance in metres past which an obstacle has no effect on costs.
    pub fn reach(&self) -> f64 {
        let radius = self.disc_radius();
        match self.objective {
            Objective::Shortest => radius,
            Objective::Safe => self.inflation_radius.unwrap_or(radius + 0.5).max(radius),
        }
    }

    /// [`CostmapOptions::reach`] on a map of this resolution.
    pub(crate) fn reach_on(&self, resolution: f64) -> f64 {
        self.reach().min(MAX_RADIUS_CELLS as f64 * resolution)
    }

    /// Each of `all` once, in the order of their first appearance.
    pub fn distinct(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut distinct = Vec::new();
        for options in all {
            if !distinct.contains(&options) {
                distinct.push(options);
            }
        }
        distinct
    }

    pub(crate) fn unknown_blocks(&self) -> bool {
        self.unknown == Unknown::Obstacle
    }

    /// The cap that the distance field needs. The cells to spare let segment tests stride.
    pub(crate) fn cap(&self, resolution: f64) -> usize {
        // The discs that cover a shape are wider than its core, and move a stride at a time.
        let covered = if self.steers() { 2.0 * self.disc_radius() } else { 0.0 };
        ((self.reach().max(covered) / resolution).ceil() as usize + 6).min(MAX_CAP)
    }
}
