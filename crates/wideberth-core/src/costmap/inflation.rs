use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::bans::Bans;
use super::bits::BitGrid;
use super::blocks::{Blocks, Floor};
use super::clearance::TOUCH_DISTANCE;
use super::components::Components;
use super::field::DistanceField;
use super::node_grid::NodeGrid;
use super::options::CostmapOptions;
use super::weights::Weights;
use crate::map::{CellRect, OccupancyGrid};
use crate::zones::ZoneMap;

/// The guarantee holds to this many metres, since `0.175 / 0.05` is not 3.5 in floats.
const TOLERANCE: f64 = 1e-6;

/// The least squared distance, in half cells, at which a grid point is safe.
pub(crate) fn threshold(radius: f64, resolution: f64) -> u32 {
    // Half the tolerance, so that whatever is safe here passes the verifier with room to spare.
    let half_cells = 2.0 * (radius - TOLERANCE / 2.0).max(0.0) / resolution;
    ((half_cells * half_cells).ceil() as u32).max(1)
}

/// The least distance, in cells, that the verifier accepts.
pub(crate) fn required(radius: f64, resolution: f64) -> f64 {
    ((radius - 0.75 * TOLERANCE) / resolution).max(TOUCH_DISTANCE)
}

/// All that a costmap derives from the distance field for one set of options.
#[derive(Clone, Debug)]
pub(crate) struct Inflation {
    pub(crate) options: CostmapOptions,
    /// Differs between any two inflations whose contents may differ.
    pub(crate) id: u64,
    pub(crate) node_grid: NodeGrid,
    /// The safe centres and the portals, transposed for scans along columns.
    pub(crate) columns: [BitGrid; 2],
    pub(crate) weights: Weights,
    /// Where all steps cost the same a disc has no use for them, so there they are made on first use.
    blocks: OnceLock<Blocks>,
    /// Labelled on first use, so that an update need not touch the whole map.
    pub(crate) components: OnceLock<Arc<Components>>,
    zone_map: Arc<ZoneMap>,
    bans: Arc<Bans>,
    resolution: f64,
}

fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Inflation {
    pub(crate) fn new(
        grid: &OccupancyGrid,
        field: &DistanceField,
        zone_map: &Arc<ZoneMap>,
        bans: &Arc<Bans>,
        options: &CostmapOptions,
    ) -> Self {
        let resolution = grid.geometry().resolution();
        let node_grid = NodeGrid::new(field, threshold(options.robot.disc_radius(), resolution));
        let mut inflation = Self {
            options: options.clone(),
            id: fresh_id(),
            weights: Weights::new(grid, field, &node_grid, zone_map, options),
            node_grid,
            blocks: OnceLock::new(),
            columns: std::array::from_fn(|_| BitGrid::new(field.height, field.width)),
            components: OnceLock::new(),
            zone_map: Arc::clone(zone_map),
            bans: Arc::clone(bans),
            resolution,
        };
        inflation.transpose(&grid.geometry().padded_bounds());
        if !inflation.is_even() || options.robot.steers() {
            inflation.blocks(field);
        }
        inflation
    }

    /// Whether every step costs the same, and can be taken both ways.
    pub(crate) fn is_even(&self) -> bool {
        self.weights.is_uniform() && !self.zone_map.is_directed()
    }

    pub(crate) fn blocks(&self, field: &DistanceField) -> &Blocks {
        self.blocks.get_or_init(|| Blocks::new(self.floor(field), self.resolution))
    }

    fn floor<'a>(&'a self, field: &'a DistanceField) -> Floor<'a> {
        let Self { node_grid, weights, zone_map, bans, .. } = self;
        Floor { field, node_grid, weights, zone_map, bans }
    }

    /// Follows the field after the padded cells `changed` changed.
    pub(crate) fn update(
        &mut self,
        grid: &OccupancyGrid,
        field: &DistanceField,
        changed: &CellRect,
    ) {
        // Half-cell nodes and portals depend on distances up to two cells farther out.
        let window = changed.grown(field.cap + 3, &grid.geometry().padded_bounds());
        self.node_grid.update(field, &window);
        self.weights.update(grid, field, &self.node_grid, &window);
        if let Some(mut blocks) = self.blocks.take() {
            blocks.update(self.floor(field), &window);
            self.blocks = blocks.into();
        }
        self.transpose(&window);
        self.id = fresh_id();
        self.components.take();
    }

    fn transpose(&mut self, window: &CellRect) {
        self.columns[0].transpose_from(self.node_grid.safe(), window);
        self.columns[1].transpose_from(&self.node_grid.portals, window);
    }
}
