//! From a map to what a search needs: distances, safe nodes, weights and components.

pub(crate) mod bits;
pub(crate) mod clearance;
pub(crate) mod components;
pub(crate) mod field;
pub(crate) mod inflation;
pub(crate) mod lattice;
mod options;
mod query;
pub(crate) mod weights;
pub(crate) mod world;

use std::sync::Arc;

pub use options::{CostmapOptions, MAX_RADIUS_CELLS, Objective, Unknown};
pub use query::Clearance;

use self::components::Components;
use self::field::DistanceField;
use self::inflation::Inflation;
use self::lattice::Lattice;
use self::world::World;
use crate::{Error, Geometry, OccupancyGrid};

/// A map made ready for one robot: an immutable snapshot that is cheap to clone and to share.
#[derive(Clone)]
pub struct Costmap {
    pub(crate) world: Arc<World>,
    pub(crate) profile: usize,
}

impl Costmap {
    /// Inflates `grid` for the robot that `options` describes.
    pub fn new(grid: OccupancyGrid, options: &CostmapOptions) -> Result<Self, Error> {
        let costmap = Self { world: Arc::new(World::new(grid, &[*options])?), profile: 0 };
        costmap.components();
        Ok(costmap)
    }

    /// The map that it was made from.
    pub fn grid(&self) -> &OccupancyGrid {
        &self.world.grid
    }

    /// The map's size and place in the world.
    pub fn geometry(&self) -> &Geometry {
        self.world.grid.geometry()
    }

    /// The options that it was made with.
    pub fn options(&self) -> &CostmapOptions {
        &self.inflation().options
    }

    /// Whether both are the very same snapshot, for the same options.
    pub fn is_same(&self, other: &Self) -> bool {
        self.inflation().id == other.inflation().id
    }

    pub(crate) fn inflation(&self) -> &Inflation {
        &self.world.inflations[self.profile]
    }

    pub(crate) fn field(&self) -> &DistanceField {
        let field = &self.world.fields[usize::from(self.options().unknown_blocks())];
        field.as_ref().expect("a world keeps a field for each of its inflations")
    }

    pub(crate) fn lattice(&self) -> &Lattice {
        &self.inflation().lattice
    }

    pub(crate) fn components(&self) -> &Components {
        let label = || Arc::new(Components::new(self.lattice(), &self.geometry().padded_bounds()));
        self.inflation().components.get_or_init(label)
    }

    /// The least clearance, in cells, that the verifier accepts.
    pub(crate) fn required(&self) -> f64 {
        inflation::required(self.options().radius, self.geometry().resolution())
    }

    /// The clearance, in cells, that new segments are held to: the radius, or the lattice's
    /// own clearance where rounding put that a trace lower.
    pub(crate) fn radius(&self) -> f64 {
        let asked = self.options().radius / self.geometry().resolution();
        let lattice = f64::from(self.lattice().threshold).sqrt() / 2.0;
        (asked.min(lattice) - 1e-9).max(self.required() + 1e-10)
    }
}

impl std::fmt::Debug for Costmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut out = f.debug_struct("Costmap");
        out.field("geometry", self.geometry())
            .field("options", self.options())
            .finish_non_exhaustive()
    }
}
