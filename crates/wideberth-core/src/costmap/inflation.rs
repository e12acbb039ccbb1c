use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::bits::BitGrid;
use super::blocks::Blocks;
use super::clearance::TOUCH_DISTANCE;
use super::components::Components;
use super::field::DistanceField;
use super::landmarks::{Landmarks, SharedLandmarks};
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
    pub(crate) blocks: Blocks,
    /// Labelled on first use, so that an update need not touch the whole map.
    pub(crate) components: OnceLock<Arc<Components>>,
    pub(crate) landmarks: OnceLock<Arc<Landmarks>>,
    pub(crate) shared: SharedLandmarks,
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
        options: &CostmapOptions,
    ) -> Self {
        let threshold = threshold(options.robot.disc_radius(), grid.geometry().resolution());
        Self::with_threshold(grid, field, zone_map, options, threshold)
    }

    /// With the weights of `options`, but with the nodes of another radius.
    pub(crate) fn with_threshold(
        grid: &OccupancyGrid,
        field: &DistanceField,
        zone_map: &Arc<ZoneMap>,
        options: &CostmapOptions,
        threshold: u32,
    ) -> Self {
        let node_grid = NodeGrid::new(field, threshold);
        let weights = Weights::new(grid, field, &node_grid, zone_map, options);
        let geometry = grid.geometry();
        let mut inflation = Self {
            options: options.clone(),
            id: fresh_id(),
            blocks: Blocks::new(
                &node_grid,
                &weights,
                &geometry.padded_bounds(),
                geometry.resolution(),
            ),
            weights,
            node_grid,
            columns: std::array::from_fn(|_| BitGrid::new(field.height, field.width)),
            components: OnceLock::new(),
            landmarks: OnceLock::new(),
            shared: SharedLandmarks::default(),
        };
        inflation.transpose(&grid.geometry().padded_bounds());
        inflation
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
        self.blocks.update(&self.node_grid, &self.weights, &window);
        self.transpose(&window);
        self.id = fresh_id();
        self.components.take();
        self.landmarks = self
            .landmarks
            .take()
            .filter(|all| all.hold_for(field, &self.weights, &window))
            .map(OnceLock::from)
            .unwrap_or_default();
    }

    /// Takes tables that were built for another snapshot, if it has none and they hold for it.
    pub(crate) fn adopt(&self, field: &DistanceField, landmarks: Option<Arc<Landmarks>>) {
        let holds = |all: &Arc<Landmarks>| {
            all.hold_for(field, &self.weights, &CellRect { xs: 0..all.width, ys: 0..all.height })
        };
        if let Some(all) = landmarks.filter(|all| self.landmarks.get().is_none() && holds(all)) {
            self.landmarks.get_or_init(|| all);
        }
    }

    fn transpose(&mut self, window: &CellRect) {
        self.columns[0].transpose_from(self.node_grid.safe(), window);
        self.columns[1].transpose_from(&self.node_grid.portals, window);
    }
}
