use std::collections::BTreeMap;
use std::sync::Arc;

use super::bans::Bans;
use super::blocks::Blocks;
use super::components::Components;
use super::field::DistanceField;
use super::inflation::{self, Inflation};
use super::node_grid::NodeGrid;
use super::options::CostmapOptions;
use super::world::World;
use crate::tolerance::{NO_CHANGE, SAFETY_MARGIN};
use crate::zones::ZoneMap;
use crate::{Cell, CellRect, Error, Geometry, Occupancy, OccupancyGrid, Robot, ZoneKind, Zones};

/// A map made ready for one robot: an immutable snapshot that is cheap to clone and to share.
#[derive(Clone)]
pub struct Costmap {
    pub(crate) world: Arc<World>,
    pub(crate) profile: usize,
    /// See [`Costmap::strict`].
    pub(crate) is_strict: bool,
}

impl Costmap {
    pub(crate) fn of(world: Arc<World>, profile: usize) -> Self {
        Self { world, profile, is_strict: false }
    }

    /// Inflates `grid` for the robot that `options` describes.
    pub fn new(grid: OccupancyGrid, options: &CostmapOptions) -> Result<Self, Error> {
        Self::with_zones(grid, options, &Zones::default())
    }

    /// The same under the rules of a site. Its keep-out zones become cells of the map.
    pub fn with_zones(
        grid: OccupancyGrid,
        options: &CostmapOptions,
        zones: &Zones,
    ) -> Result<Self, Error> {
        let zone_map = ZoneMap::new(zones, grid.geometry());
        let costmap =
            Self::of(Arc::new(World::new(grid, std::slice::from_ref(options), zone_map)?), 0);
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

    /// The robot that it was made for.
    pub fn robot(&self) -> &Robot {
        &self.options().robot
    }

    /// The zones that it was made with.
    pub fn zones(&self) -> &Zones {
        &self.zone_map().zones
    }

    /// Whether both are the very same snapshot, for the same options.
    pub fn is_same(&self, other: &Self) -> bool {
        self.inflation().id == other.inflation().id
    }

    /// The costmap of another map or robot, under its one-way zones and no others.
    pub(crate) fn remade(
        &self,
        grid: OccupancyGrid,
        options: &CostmapOptions,
    ) -> Result<Self, Error> {
        let one_way = self.zones().iter().filter(|zone| matches!(zone.kind(), ZoneKind::OneWay(_)));
        Self::with_zones(grid, options, &Zones::new(one_way.cloned().collect())?)
    }

    /// The same costmap with these cells occupied.
    pub(crate) fn with_obstacles(&self, cells: &[Cell]) -> Self {
        let World { grid, zone_map, bans, strict_bans, .. } = &*self.world;
        let mut world = World {
            grid: grid.clone(),
            zone_map: Arc::clone(zone_map),
            bans: Arc::clone(bans),
            strict_bans: Arc::clone(strict_bans),
            fields: [None, None],
            inflations: vec![self.inflation().clone()],
        };
        world.fields[usize::from(self.options().unknown_blocks())] = Some(self.field().clone());
        // Cells that lie together are worked out together.
        const TILE: usize = 64;
        let mut changed = BTreeMap::new();
        for &cell in cells {
            world.grid.set(cell, Occupancy::Occupied);
            let own = CellRect { xs: cell.x..cell.x + 1, ys: cell.y..cell.y + 1 };
            let rect = changed.entry([cell.x / TILE, cell.y / TILE]).or_insert_with(|| own.clone());
            *rect = own.union(rect);
        }
        world.refresh(&Vec::from_iter(changed.into_values()));
        Self::of(Arc::new(world), 0)
    }

    pub(crate) fn zone_map(&self) -> &ZoneMap {
        &self.world.zone_map
    }

    /// The same costmap, on whose grid every step is lawful as it is. It crosses a one-way zone that
    /// lies askew only with a drift along the zone's heading.
    pub(crate) fn strict(&self) -> Self {
        Self { is_strict: self.zone_map().is_askew(), ..self.clone() }
    }

    pub(crate) fn bans(&self) -> &Bans {
        let strict = || Bans::new(self.zone_map(), self.geometry(), true);
        if self.is_strict { self.world.strict_bans.get_or_init(strict) } else { &self.world.bans }
    }

    pub(crate) fn blocks(&self) -> &Blocks {
        self.inflation().blocks(self.field())
    }

    /// What a search's cost of a cell comes to in cells of open floor. See [`Weights::unit`](super::weights::Weights::unit).
    pub(crate) fn unit(&self) -> f64 {
        self.inflation().weights.unit
    }

    pub(crate) fn inflation(&self) -> &Inflation {
        &self.world.inflations[self.profile]
    }

    pub(crate) fn field(&self) -> &DistanceField {
        let field = &self.world.fields[usize::from(self.options().unknown_blocks())];
        field.as_ref().expect("a world keeps a field for each of its inflations")
    }

    pub(crate) fn node_grid(&self) -> &NodeGrid {
        &self.inflation().node_grid
    }

    pub(crate) fn components(&self) -> &Components {
        let label =
            || Arc::new(Components::new(self.node_grid(), &self.geometry().padded_bounds()));
        self.inflation().components.get_or_init(label)
    }

    /// The least clearance, in cells, that the verifier accepts.
    pub(crate) fn required(&self) -> f64 {
        inflation::required(self.robot().disc_radius(), self.geometry().resolution())
    }

    /// The clearance, in cells, that new segments are held to: the radius, or the node grid's
    /// own clearance where rounding put that a trace lower.
    pub(crate) fn radius(&self) -> f64 {
        let asked = self.robot().disc_radius() / self.geometry().resolution();
        let node_grid = f64::from(self.node_grid().threshold).sqrt() / 2.0;
        (asked.min(node_grid) - NO_CHANGE).max(self.required() + SAFETY_MARGIN)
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
