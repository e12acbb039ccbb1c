use super::field::MAX_CAP;
use crate::Error;
use crate::choice::choice;

/// The most cells that the radius or the inflation radius may span.
pub const MAX_RADIUS_CELLS: usize = MAX_CAP - 2;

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
    /// How unknown cells, and all that lies outside the map, are treated.
    Unknown {
        /// As obstacles, so the guarantee covers them.
        Obstacle = "obstacle",
        /// Unknown cells can be crossed at a high cost. The robot's centre stays on the map.
        Avoid = "avoid",
        /// Unknown cells are free. The robot's centre stays on the map.
        Free = "free",
    }
}

/// The robot and the costs that a [`Costmap`](crate::Costmap) is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CostmapOptions {
    /// Metres that the path keeps from every obstacle. Default 0.22.
    pub radius: f64,
    /// Default [`Objective::Safe`].
    pub objective: Objective,
    /// Default [`Unknown::Obstacle`].
    pub unknown: Unknown,
    /// The clearance, in metres, past which nearness costs nothing. Default the radius + 0.5.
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
            objective: Objective::Safe,
            unknown: Unknown::Obstacle,
            inflation_radius: None,
            cost_scaling: 3.0,
            cost_weight: 4.0,
            terrain_weight: 10.0,
            unknown_cost: 5.0,
        }
    }

    /// Refuses values that no map could use.
    pub fn validate(&self) -> Result<(), Error> {
        Error::check_range("radius", self.radius, 0.0, 1e6)?;
        Error::check_range("inflation_radius", self.inflation_radius.unwrap_or(0.0), 0.0, 1e6)?;
        Error::check_range("cost_scaling", self.cost_scaling, 0.0, 1e3)?;
        Error::check_range("cost_weight", self.cost_weight, 0.0, 100.0)?;
        Error::check_range("terrain_weight", self.terrain_weight, 0.0, 100.0)?;
        Error::check_range("unknown_cost", self.unknown_cost, 1.0, 100.0)
    }

    /// Also refuses radii past [`MAX_RADIUS_CELLS`] on a map of this resolution.
    pub fn validate_for(&self, resolution: f64) -> Result<(), Error> {
        self.validate()?;
        for (name, metres) in [("radius", self.radius), ("inflation_radius", self.reach())] {
            if metres / resolution > MAX_RADIUS_CELLS as f64 {
                let limit = MAX_RADIUS_CELLS;
                return Err(Error::RadiusTooLarge { name, metres, limit, resolution });
            }
        }
        Ok(())
    }

    /// The distance in metres past which an obstacle has no effect on costs.
    pub fn reach(&self) -> f64 {
        match self.objective {
            Objective::Shortest => self.radius,
            Objective::Safe => self.inflation_radius.unwrap_or(self.radius + 0.5).max(self.radius),
        }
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
        ((self.reach() / resolution).ceil() as usize + 6).min(MAX_CAP)
    }
}
