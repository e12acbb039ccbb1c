//! The layers in their order, and the costmaps that follow them.

use crate::continuity::{MapSimilarity, similarity};
use crate::footprint::Footprint;
use crate::grid_layer::{Canvas, GridLayer, overlap};
use crate::observation::{Blindness, Observation};
use crate::obstacle_layer::{Area, ObstacleLayer};
use crate::options::{LayerKind, LayerOptions, ObstacleOptions, Window};
use crate::view::{View, whole_cell_shift};
use wideberth_core::Error;
use wideberth_core::Zones;
use wideberth_core::{Cell, CellRect, Geometry, Occupancy, OccupancyGrid, Pose};
use wideberth_core::{Change, LiveMap};
use wideberth_core::{Costmap, CostmapOptions};

/// With more changed rectangles than this, composing the whole map once is less work.
const MOST_RECTS: usize = 200;

/// Only the one of `grid` and `sensed` that suits its kind is used.
#[derive(Clone, Debug)]
struct Layer {
    options: LayerOptions,
    grid: GridLayer,
    sensed: ObstacleLayer,
}

/// Layers in the user's order. Each is named by its index, and an index of a layer of another
/// kind, or of none, is ignored.
///
/// Feed them, then call [`Layers::refresh`]. That costs only a window around what changed, and
/// gives the costmaps that a rebuild would.
#[derive(Debug)]
pub struct Layers {
    layers: Vec<Layer>,
    window: Option<Window>,
    /// `None` until there is a map, or a robot for a rolling window to follow.
    view: Option<View>,
    robots: Vec<Footprint>,
    unknown_is_free: bool,
    /// In metres.
    margin: f64,
    zones: Zones,
    under_robots: Vec<Cell>,
    /// The cells that may differ from those of `live`.
    dirty: Vec<CellRect>,
    live: Option<LiveMap>,
}

impl Layers {
    /// Empty layers. Without a `window` the costmap covers the largest map among them.
    pub fn new(layers: &[LayerOptions], window: Option<Window>) -> Result<Self, Error> {
        let mut stack = Self {
            layers: Vec::new(),
            window: None,
            view: None,
            robots: Vec::new(),
            unknown_is_free: false,
            margin: 0.0,
            zones: Zones::default(),
            under_robots: Vec::new(),
            dirty: Vec::new(),
            live: None,
        };
        stack.configure(layers, window)?;
        Ok(stack)
    }

    /// Changes the options. The layer at each index keeps what it holds, unless its voxels
    /// changed. On an error nothing changes.
    pub fn configure(
        &mut self,
        layers: &[LayerOptions],
        window: Option<Window>,
    ) -> Result<(), Error> {
        layers.iter().filter_map(obstacle_options).try_for_each(ObstacleOptions::validate)?;
        let mut old = std::mem::take(&mut self.layers).into_iter();
        for options in layers.iter().cloned() {
            let (grid, sensed) = match old.next() {
                Some(old) if columns_of(&old.options) == columns_of(&options) => {
                    (old.grid, old.sensed)
                }
                _ => Default::default(),
            };
            self.layers.push(Layer { options, grid, sensed });
        }
        self.window = window;
        self.follow();
        self.touch_all();
        Ok(())
    }

    /// Says whether every robot takes unknown cells for free floor. Only then do the terrain
    /// costs of a keep-out mask apply to them, since those cells are no longer unknown afterwards.
    pub fn set_unknown_is_free(&mut self, is_free: bool) {
        if std::mem::replace(&mut self.unknown_is_free, is_free) != is_free {
            self.touch_all();
        }
    }

    /// Lets the costmap reach this many metres past the map on every side. The cells out there are
    /// unknown, and masks, zones and sensors mark them as they do any other. A window has no margin.
    pub fn set_margin(&mut self, metres: f64) {
        self.margin = metres;
        self.follow();
    }

    /// Sets the rules of the site, in the costmap's frame. They apply after all the layers.
    pub fn set_zones(&mut self, zones: Zones) {
        self.zones = zones;
    }

    /// The costmap's size and place, once it has one.
    pub fn geometry(&self) -> Option<&Geometry> {
        self.view.as_ref().map(|view| &view.geometry)
    }

    /// Gives a map or a mask to its layer. Says whether what was sensed was forgotten, because
    /// the map's walls are no longer where they were. In a window, it never is.
    pub fn set_grid(&mut self, layer: usize, grid: OccupancyGrid) -> bool {
        let was_sensed = self.layers.iter().any(|layer| !layer.sensed.is_empty());
        let is_main =
            self.window.is_none() && self.largest_map().is_some_and(|(index, _)| index == layer);
        let Some(Layer { options, grid: own, .. }) = self.layers.get_mut(layer) else {
            return false;
        };
        let similarity = match (&options.kind, &own.grid) {
            (LayerKind::Static(options), Some(old)) if was_sensed && is_main => {
                similarity(old, &grid, options)
            }
            _ => MapSimilarity::Same,
        };
        own.grid = Some(grid);
        match similarity {
            MapSimilarity::Same => {}
            MapSimilarity::Corrected => {
                let every_layer: Vec<usize> = (0..self.layers.len()).collect();
                self.clear(Area::Everywhere, &every_layer);
                self.layers.iter_mut().for_each(|layer| layer.sensed.resume());
            }
            MapSimilarity::Elsewhere => self.forget_sensed(),
        }
        self.follow();
        self.touch_all();
        similarity != MapSimilarity::Same
    }

    /// Says where the frame of a layer's grid lies in the costmap's frame; at first they are the
    /// same. With `None` the layer adds nothing.
    pub fn place_grid(&mut self, layer: usize, frame: Option<Pose>) {
        if let Some(layer) = self.layers.get_mut(layer).filter(|layer| layer.grid.frame != frame) {
            layer.grid.frame = frame;
            self.follow();
            self.touch_all();
        }
    }

    /// Overwrites a rectangle of a layer's grid, as [`OccupancyGrid::paste`] does.
    pub fn patch_grid(
        &mut self,
        layer: usize,
        corner: Cell,
        patch: &OccupancyGrid,
    ) -> Result<(), Error> {
        let missing = || Error::Conflict("the layer has no grid to update");
        let layer = &mut self.layers.get_mut(layer).ok_or_else(missing)?.grid;
        let grid = layer.grid.as_mut().ok_or_else(missing)?;
        let rect = grid.patch_rect(corner, patch)?;
        grid.paste(corner, patch)?;
        if let (Some(own), Some(view)) = (layer.geometry(), self.view) {
            // A turned cell is looked at through its bounding box, which reaches a little farther.
            let reach = rect.grown(usize::from(own != view.geometry), &own.bounds());
            let margin = if own == view.geometry { 0 } else { 2 };
            self.touch(
                overlap(&own, &reach, &view.geometry).grown(margin, &view.geometry.bounds()),
            );
        }
        Ok(())
    }

    /// Takes in what one of an obstacle layer's sources saw. Without a
    /// [`geometry`](Self::geometry) there are no cells to mark, and it is dropped.
    pub fn observe(
        &mut self,
        layer: usize,
        source: usize,
        seen: &Observation,
    ) -> Option<Blindness> {
        let view = self.view.as_ref()?;
        let layer = self.layers.get_mut(layer)?;
        let options = obstacle_options(&layer.options)?;
        let blindness = layer.sensed.observe(options, view, source, seen);
        if options.footprint_clearing {
            layer.sensed.clear_under(view, &self.under_robots);
        }
        self.collect_changes();
        blindness
    }

    /// Says where the robots are, for clearing under them. A rolling window follows the first.
    pub fn set_robots(&mut self, robots: Vec<Footprint>) {
        self.robots = robots;
        self.follow();
    }

    /// Forgets the sensed obstacles of these layers in `area`. At a layer's next observation, or on
    /// [`resume`](Self::resume), what each of its sources saw last is marked again.
    pub fn clear(&mut self, area: Area, indices: &[usize]) {
        let Some(view) = &self.view else { return };
        for (index, layer) in self.layers.iter_mut().enumerate() {
            if indices.contains(&index) {
                layer.sensed.clear(view, area);
            }
        }
        self.collect_changes();
    }

    /// Marks what each source saw last, after a [`clear`](Self::clear) that no observation followed.
    pub fn resume(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.sensed.resume());
        self.follow();
    }

    /// Forgets all that was ever sensed, as when the costmap's frame changes.
    pub fn forget_sensed(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.sensed = ObstacleLayer::default());
        self.touch_all();
    }

    /// All the layers as one map without the zones, made from scratch.
    pub fn compose(&self) -> Option<OccupancyGrid> {
        let view = self.view.as_ref()?;
        Some(self.compose_onto(view, &view.geometry.bounds(), view.geometry))
    }

    /// Brings a costmap for each of `profiles` up to date, and says what changed since the last
    /// call. After an error there is none, which is better than one that lacks an obstacle.
    pub fn refresh(&mut self, profiles: &[CostmapOptions]) -> Result<Change, Error> {
        let dirty = std::mem::take(&mut self.dirty);
        let live = self.live.take();
        let Some(view) = &self.view else {
            return Ok(live.map_or_else(Change::default, |_| Change::everything()));
        };
        let Some(mut live) = live.filter(|live| *live.grid().geometry() == view.geometry) else {
            let grid = self.compose_onto(view, &view.geometry.bounds(), view.geometry);
            self.live = Some(LiveMap::with_zones(grid, profiles, &self.zones)?);
            return Ok(Change::everything());
        };
        live.set_profiles(profiles)?;
        let mut change = live.set_zones(&self.zones)?;
        for rect in dirty {
            let size = Geometry::new(rect.xs.len(), rect.ys.len(), 1.0, Pose::default())?;
            let corner = Cell::new(rect.xs.start, rect.ys.start);
            change.merge(&live.patch(corner, &self.compose_onto(view, &rect, size))?);
        }
        self.live = Some(live);
        Ok(change)
    }

    /// The costmap for one of the profiles, as of the last [`refresh`](Self::refresh).
    pub fn costmap(&self, options: &CostmapOptions) -> Option<Costmap> {
        self.live.as_ref()?.costmap(options)
    }

    /// The cells `rect` of the costmap, as a grid with the geometry `size`.
    fn compose_onto(&self, view: &View, rect: &CellRect, size: Geometry) -> OccupancyGrid {
        let mut cells = OccupancyGrid::free(size);
        cells.fill(&size.bounds(), Occupancy::Unknown);
        let mut canvas = Canvas {
            geometry: &view.geometry,
            rect,
            cells: &mut cells,
            is_blank: true,
            unknown_is_free: self.unknown_is_free,
        };
        let is_mask =
            |layer: &&Layer| matches!(layer.options.kind, LayerKind::KeepOut | LayerKind::Costs);
        let enabled = || self.layers.iter().filter(|layer| layer.options.enabled);
        for layer in enabled().filter(|layer| !is_mask(layer)).chain(enabled().filter(is_mask)) {
            match &layer.options.kind {
                LayerKind::Obstacle(options) => layer.sensed.paint(options, view, &mut canvas),
                kind => layer.grid.paint(kind, &self.under_robots, &mut canvas),
            }
            canvas.is_blank = false;
        }
        cells
    }

    /// Of equally large maps, the first.
    fn largest_map(&self) -> Option<(usize, Geometry)> {
        let is_map =
            |(_, layer): &(usize, &Layer)| matches!(layer.options.kind, LayerKind::Static(_));
        let maps = self.layers.iter().enumerate().filter(is_map);
        let area = |map: &Geometry| (map.width() * map.height()) as f64 * map.resolution().powi(2);
        let placed = maps.filter_map(|(index, layer)| Some((index, layer.grid.geometry()?)));
        placed.rev().max_by(|a, b| area(&a.1).total_cmp(&area(&b.1)))
    }

    /// Where the costmap should lie now.
    fn wanted_geometry(&self) -> Option<Geometry> {
        let Some(window) = self.window else {
            return self.largest_map().map(|(_, map)| map.with_margin(self.margin).unwrap_or(map));
        };
        let home = window.geometry;
        if !window.rolling {
            return Some(home);
        }
        let Some(robot) = self.robots.first() else { return self.geometry().copied() };
        // Counted from where it lay at first, so that rounding does not add up as it travels.
        let corner =
            home.to_grid(self.geometry().unwrap_or(&home).origin().position).map(f64::round);
        let robot = home.to_grid(robot.pose.position);
        let size = [home.width(), home.height()];
        // Nav2 measures a window up to the centre of its last cell.
        let wanted = |axis: usize| robot[axis] - (size[axis] as f64 - 0.5) / 2.0;
        let corner = [0, 1].map(|axis| corner[axis] + (wanted(axis) - corner[axis]).trunc());
        let position = home.from_grid(corner);
        let origin = Pose::new(position.x, position.y, home.origin().yaw);
        Geometry::new(size[0], size[1], home.resolution(), origin).ok().or(self.geometry().copied())
    }

    fn move_to(&mut self, geometry: Option<Geometry>) {
        let Some(geometry) = geometry.filter(|new| self.geometry() != Some(new)) else { return };
        let offset =
            self.view.and_then(|old| Some(old.key(whole_cell_shift(&old.geometry, &geometry)?)));
        let view = View { geometry, offset: offset.unwrap_or_default() };
        for layer in &mut self.layers {
            if offset.is_none() {
                layer.sensed.regrid(&view);
            }
            if self.window.is_some_and(|window| window.rolling) {
                layer.sensed.crop(&view);
            }
        }
        self.view = Some(view);
        self.under_robots.clear();
        self.touch_all();
    }

    /// Follows the maps and the robots: moves the costmap, marks again, and clears under them.
    fn follow(&mut self) {
        self.move_to(self.wanted_geometry());
        let Some(view) = self.view else { return };
        let under = self.robots.iter().flat_map(|robot| robot.cells(&view.geometry)).collect();
        let before = std::mem::replace(&mut self.under_robots, under);
        let mut clears_a_map = false;
        for Layer { options, sensed, .. } in &mut self.layers {
            match &options.kind {
                LayerKind::Obstacle(options) => {
                    sensed.mark(options, &view);
                    if options.footprint_clearing {
                        sensed.clear_under(&view, &self.under_robots);
                    }
                }
                LayerKind::Static(options) => clears_a_map |= options.footprint_clearing,
                _ => {}
            }
        }
        if clears_a_map && before != self.under_robots {
            let around = [bounding(&before), bounding(&self.under_robots)];
            around.into_iter().flatten().for_each(|rect| self.touch(rect));
        }
        self.collect_changes();
    }

    fn collect_changes(&mut self) {
        for index in 0..self.layers.len() {
            if let (Some(keys), Some(view)) =
                (self.layers[index].sensed.changed.0.take(), self.view)
            {
                self.touch(view.cells_of(&keys));
            }
        }
    }

    fn touch(&mut self, rect: CellRect) {
        let is_covered = |known: &CellRect| known.union(&rect) == *known;
        if rect.xs.is_empty() || rect.ys.is_empty() || self.dirty.iter().any(is_covered) {
            return;
        }
        self.dirty.push(rect);
        if self.dirty.len() > MOST_RECTS {
            self.touch_all();
        }
    }

    fn touch_all(&mut self) {
        self.dirty = self.geometry().map(Geometry::bounds).into_iter().collect();
    }
}

fn obstacle_options(layer: &LayerOptions) -> Option<&ObstacleOptions> {
    if let LayerKind::Obstacle(options) = &layer.kind { Some(options) } else { None }
}

/// What a layer's stored voxels depend on.
fn columns_of(layer: &LayerOptions) -> Option<(u32, f64, f64)> {
    obstacle_options(layer)?.voxels.map(|voxels| (voxels.count, voxels.bottom, voxels.size))
}

fn bounding(cells: &[Cell]) -> Option<CellRect> {
    let rects =
        cells.iter().map(|cell| CellRect { xs: cell.x..cell.x + 1, ys: cell.y..cell.y + 1 });
    rects.reduce(|all, other| all.union(&other))
}
