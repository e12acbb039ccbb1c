//! The maps and the keep-out masks that lie under Nav2's costmap, on its cells.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use wideberth_core::{Geometry, Occupancy, OccupancyGrid, Point2, Pose};
use wideberth_layers::{LayerKind, LayerOptions, Layers, Window};
use wideberth_nav2::cost::{LETHAL, UNKNOWN};
use wideberth_settings::Settings;

/// In [`Underlay::map`], a wall that holds only while the costmap shows it. No map has this cost.
pub(crate) const ERASABLE: u8 = 253;

/// A map or a mask, as it was heard.
pub(crate) struct Grid {
    /// Why it no longer holds, if it does not.
    pub(crate) cells: Result<OccupancyGrid, String>,
    /// Where its frame lies in the costmap's, if TF knows.
    pub(crate) frame: Option<Pose>,
}

/// The grids that are switched on, and how they are read.
#[derive(PartialEq)]
pub(crate) struct Recipe {
    pub(crate) parts: Vec<Part>,
    /// Whether the user lets Nav2's layers erase the walls that Nav2 knows of.
    may_erase: bool,
}

#[derive(PartialEq)]
pub(crate) struct Part {
    pub(crate) topic: String,
    pub(crate) is_optional: bool,
    /// Nav2 ignores a map's frame unless the window rolls.
    pub(crate) follows_tf: bool,
    kind: LayerKind,
}

impl Part {
    pub(crate) fn describe(&self) -> String {
        match self.kind {
            LayerKind::KeepOut => format!("the keep-out mask that {} announces", self.topic),
            _ => format!("the map on {}", self.topic),
        }
    }
}

impl Recipe {
    pub(crate) fn of(settings: &Settings) -> Self {
        // A layer without a name is the node's own, and no layer of Nav2's.
        let layers =
            settings.layers.iter().filter(|layer| layer.options.enabled && !layer.name.is_empty());
        let maps = layers.filter_map(|layer| {
            let topic = layer.map_topic.clone()?;
            Some(Part {
                is_optional: settings.is_optional([layer.name.as_str(), &topic]),
                follows_tf: settings.window.is_some(),
                kind: layer.options.kind.clone(),
                topic,
            })
        });
        let mut parts: Vec<Part> = maps.collect();
        let may_erase =
            settings.costmap_facts().erases_walls || parts.iter().any(|map| map.is_optional);
        parts.extend(settings.filters.iter().filter(|filter| filter.enabled).map(|filter| Part {
            topic: filter.info_topic.clone(),
            is_optional: settings.is_optional([filter.name.as_str(), &filter.info_topic]),
            follows_tf: true,
            kind: LayerKind::KeepOut,
        }));
        Self { parts, may_erase }
    }
}

pub(crate) struct Underlay {
    recipe: Recipe,
    geometry: Geometry,
    /// No other underlay has this number.
    pub(crate) serial: u64,
    /// The walls and the unknown cells of the maps, as Nav2's costs, if there is a map.
    pub(crate) map: Option<Vec<u8>>,
    /// The cells that a mask forbids, if there is a mask.
    pub(crate) keep_out: Option<Vec<bool>>,
}

impl Underlay {
    pub(crate) fn new(recipe: Recipe, geometry: Geometry, grids: &BTreeMap<String, Grid>) -> Self {
        let compose = |kind_of: fn(&LayerKind) -> Option<LayerKind>| {
            let parts = recipe.parts.iter();
            let heard = parts
                .filter_map(|part| Some((kind_of(&part.kind)?, part, grids.get(&part.topic)?)));
            compose(heard.collect(), geometry)
        };
        let walls = compose(|kind| matches!(kind, LayerKind::Static(_)).then(|| kind.clone()));
        let mut map: Option<Vec<u8>> = walls.map(|walls| walls.cells().map(cost_of).collect());
        if let Some(map) = map.as_mut().filter(|_| recipe.may_erase) {
            let certain = compose(with_only_certain_walls);
            for (cost, cell) in map.iter_mut().zip(certain.iter().flat_map(OccupancyGrid::cells)) {
                if cell == Occupancy::Occupied {
                    *cost = ERASABLE;
                }
            }
        }
        let masks = compose(|kind| (*kind == LayerKind::KeepOut).then_some(LayerKind::KeepOut));
        let keep_out =
            masks.map(|masks| masks.cells().map(|cell| cell == Occupancy::KeepOut).collect());
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { recipe, geometry, serial: NEXT.fetch_add(1, Ordering::Relaxed), map, keep_out }
    }

    pub(crate) fn is_of(&self, recipe: &Recipe, geometry: &Geometry) -> bool {
        self.recipe == *recipe && self.geometry == *geometry
    }
}

/// Nav2 may take a lower value for floor, so no layer of its can have meant to erase that.
fn with_only_certain_walls(kind: &LayerKind) -> Option<LayerKind> {
    let LayerKind::Static(mut options) = *kind else { return None };
    options.lethal_threshold = 100;
    Some(LayerKind::Static(options))
}

fn cost_of(cell: Occupancy) -> u8 {
    match cell {
        Occupancy::Occupied => LETHAL,
        Occupancy::Unknown => UNKNOWN,
        _ => 0,
    }
}

/// `None` if there is nothing to compose.
fn compose(grids: Vec<(LayerKind, &Part, &Grid)>, geometry: Geometry) -> Option<OccupancyGrid> {
    let options: Vec<_> = grids.iter().map(|(kind, ..)| LayerOptions::new(kind.clone())).collect();
    let mut window =
        Window::new(Point2::origin(), [1.0; 2], 1.0).ok().filter(|_| !grids.is_empty())?;
    window.geometry = geometry;
    let mut layers = Layers::new(&options, Some(window)).ok()?;
    for (index, (_, part, grid)) in grids.into_iter().enumerate() {
        if let Ok(cells) = &grid.cells {
            layers.set_grid(index, cells.clone());
        }
        if part.follows_tf {
            layers.place_grid(index, grid.frame);
        }
    }
    layers.compose()
}
