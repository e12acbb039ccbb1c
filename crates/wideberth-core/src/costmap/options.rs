use super::field::MAX_CAP;
use crate::choice::choice;
use crate::{Drive, Error, Outline, Robot};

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
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CostmapOptions {
    /// Default a disc with a radius of 0.22 m.
    pub robot: Robot,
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
        Self::for_robot(Robot::default())
    }
}

impl CostmapOptions {
    /// The defaults, for a disc of this radius in metres.
    pub fn for_radius(radius: f64) -> Self {
        Self::for_robot(Robot::disc(radius))
    }

    /// The defaults, for this robot.
    pub fn for_robot(robot: Robot) -> Self {
        Self {
            robot,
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
        Self::for_robot(Robot { footprint: Some(footprint), ..Robot::default() })
    }

    /// The same costs for a disc of `radius` metres in place of the robot.
    pub(crate) fn for_disc(&self, radius: f64) -> Self {
        let robot = Robot { drive: Drive::Disc, speed: self.robot.speed, ..Robot::disc(radius) };
        Self { robot, ..*self }
    }

    /// Refuses values that no map could use.
    pub fn validate(&self) -> Result<(), Error> {
        self.robot.validate()?;
        Error::check_range("inflation_radius", self.inflation_radius.unwrap_or(0.0), 0.0, 1e6)?;
        Error::check_range("cost_scaling", self.cost_scaling, 0.0, 1e3)?;
        Error::check_range("cost_weight", self.cost_weight, 0.0, 100.0)?;
        Error::check_range("terrain_weight", self.terrain_weight, 0.0, 100.0)?;
        Error::check_range("unknown_cost", self.unknown_cost, 1.0, 100.0)
    }

    /// Also refuses radii past [`MAX_RADIUS_CELLS`] on a map of this resolution.
    pub fn validate_for(&self, resolution: f64) -> Result<(), Error> {
        self.validate()?;
        for (name, metres, limit) in [
            ("the footprint's reach", self.robot.swing_radius(), MAX_REACH_CELLS),
            ("radius", self.robot.disc_radius(), MAX_RADIUS_CELLS),
        ] {
            if metres / resolution > limit as f64 {
                return Err(Error::RadiusTooLarge { name, metres, limit, resolution });
            }
        }
        Ok(())
    }

    /// The distance in metres past which an obstacle has no effect on costs.
    pub fn reach(&self) -> f64 {
        let radius = self.robot.disc_radius();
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
        let covered = if self.robot.steers() { 2.0 * self.robot.disc_radius() } else { 0.0 };
        ((self.reach().max(covered) / resolution).ceil() as usize + 6).min(MAX_CAP)
    }
}
