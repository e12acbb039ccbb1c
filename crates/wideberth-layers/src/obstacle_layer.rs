//! The cells of an obstacle or voxel layer.
//!
//! An update has the steps of Nav2's, in their order: rays clear, the buffered hits of *every*
//! source mark, and the robots' footprints clear.

use std::collections::VecDeque;
use std::time::Duration;

use nalgebra::Point2;
use rustc_hash::FxHashMap;

use crate::combine;
use crate::grid_layer::Canvas;
use crate::observation::{Blindness, Marks, Observation, Trace};
use crate::options::{ObstacleOptions, VoxelOptions};
use crate::tiles::{Key, KeyRect, Tiles};
use crate::view::View;
use wideberth_core::{Cell, code};

/// The most observations of one source whose marks are shielded from rays.
const MOST_BUFFERED: usize = 1000;

/// Where to forget sensed obstacles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Area {
    /// On the whole map.
    Everywhere,
    /// In a square with this centre and side.
    Inside(Point2<f64>, f64),
    /// Outside such a square.
    Outside(Point2<f64>, f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Unseen,
    Free,
    Obstacle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Column {
    marked: u32,
    /// The voxels that a ray or a hit has reached.
    seen: u16,
    state: State,
}

/// What is kept of one source's observations.
#[derive(Clone, Debug, Default)]
struct Buffer {
    /// Oldest first, each with its time.
    marks: VecDeque<(Duration, Marks)>,
    /// These two are of the newest observation, as in [`Trace`].
    passed: Tiles<u32>,
    unmarked: FxHashMap<Key, u32>,
    /// The place of that observation among all of the layer's.
    serial: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ObstacleLayer {
    columns: Tiles<Column>,
    /// Where the hits of each marked column lie.
    hits: Marks,
    buffers: Vec<Buffer>,
    serials: u64,
    /// After a clearing, the buffers wait for the next update before they mark again.
    is_paused: bool,
    pub(super) changed: Changed,
}

/// A rectangle around the cells whose state changed.
#[derive(Clone, Debug, Default)]
pub(super) struct Changed(pub(super) Option<KeyRect>);

impl Changed {
    #[inline]
    fn set(&mut self, key: Key, column: &mut Column, state: State) {
        if column.state != state {
            column.state = state;
            self.0.get_or_insert(KeyRect::of_cell(key)).include(key);
        }
    }
}

/// A layer without voxels behaves as one with a single voxel.
fn voxels_of(options: &ObstacleOptions) -> VoxelOptions {
    options.voxels.unwrap_or(VoxelOptions { count: 1, ..VoxelOptions::default() })
}

impl ObstacleLayer {
    pub(super) fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.serials == 0
    }

    pub(super) fn observe(
        &mut self,
        options: &ObstacleOptions,
        view: &View,
        source: usize,
        observation: &Observation,
    ) -> Option<Blindness> {
        let source_options = options.sources.get(source)?;
        let Trace { marks, passed, unmarked, blindness } =
            Trace::new(observation, source_options, options, view);
        self.buffers.resize_with(options.sources.len(), Buffer::default);
        for (buffer, options) in self.buffers.iter_mut().zip(&options.sources) {
            let is_expired = |time: Duration| observation.time.abs_diff(time) > options.persistence;
            while buffer.marks.len() > MOST_BUFFERED
                || buffer.marks.len() > 1 && is_expired(buffer.marks[0].0)
            {
                buffer.marks.pop_front();
            }
        }
        let buffer = &mut self.buffers[source];
        let persistence = source_options.persistence;
        let persists =
            |time| !persistence.is_zero() && observation.time.abs_diff(time) <= persistence;
        buffer.marks.retain(|marks| persists(marks.0));
        buffer.marks.push_back((observation.time, marks));
        buffer.passed = passed;
        buffer.unmarked = unmarked;
        self.serials += 1;
        let previous = std::mem::replace(&mut buffer.serial, self.serials);

        // Other sources' rays that passed this one's last marks could not clear them then.
        // Older rays are not used again: a sensor that fell silent must not erase what others see.
        self.clear_along_rays(options, previous);
        self.is_paused = false;
        self.mark(options, view);
        blindness
    }

    /// Applies the rays of the observations that came after the one numbered `since`.
    fn clear_along_rays(&mut self, options: &ObstacleOptions, since: u64) {
        let voxels = voxels_of(options);
        let Self { columns, hits, buffers, changed, .. } = self;
        // Rays graze the cells beside their hit. In marking range the hits mark them again;
        // beyond it nothing would, and a wall would wear away as the robot backs off.
        let shielded = |[x, y]: Key| {
            let around = (0..9).map(|index| [x + index % 3 - 1, y + index / 3 - 1]);
            let hits =
                around.flat_map(|key| buffers.iter().filter_map(move |all| all.unmarked.get(&key)));
            hits.fold(0, |all, voxels| all | voxels)
        };
        for buffer in buffers.iter().filter(|buffer| buffer.serial > since) {
            columns.change_each(buffer.passed.iter(), |key, column, passed| {
                if column.marked & passed != 0 {
                    column.marked &= !passed | shielded(key);
                    if column.marked == 0 {
                        hits.0.remove(&key);
                    }
                }
                column.seen |= passed as u16;
                if column.marked.count_ones() <= voxels.mark_threshold {
                    let unseen = voxels.count.saturating_sub(column.seen.count_ones());
                    let is_known = unseen <= voxels.unknown_threshold;
                    changed.set(key, column, if is_known { State::Free } else { State::Unseen });
                }
            });
        }
    }

    /// Marks the buffered hits that lie on the costmap.
    pub(super) fn mark(&mut self, options: &ObstacleOptions, view: &View) {
        if self.is_paused {
            return;
        }
        let threshold = voxels_of(options).mark_threshold;
        let bounds = view.bounds();
        let buffered = self.buffers.iter().flat_map(|buffer| &buffer.marks);
        for (&key, hits) in buffered.flat_map(|(_, marks)| &marks.0) {
            if bounds.contains(key) {
                let column = self.columns.get_mut(key);
                column.marked |= hits.voxels;
                column.seen |= hits.voxels as u16;
                self.hits.add(key, *hits);
                if column.marked.count_ones() > threshold {
                    self.changed.set(key, column, State::Obstacle);
                }
            }
        }
    }

    pub(super) fn clear_under(&mut self, view: &View, cells: &[Cell]) {
        let keys = cells.iter().map(|&cell| (view.key_of(cell), State::Free));
        self.columns.change_each(keys, |key, column, free| self.changed.set(key, column, free));
    }

    pub(super) fn clear(&mut self, view: &View, area: Area) {
        // The cells that the square's sides run through are outside it.
        let square = |centre: Point2<f64>, side: f64| {
            let middle = view.geometry.to_grid(centre);
            let half = side / 2.0 / view.geometry.resolution();
            let [low, high] =
                [-half, half].map(|shift| view.key_on_grid(middle.map(|at| at + shift)));
            KeyRect([low[0] + 1..high[0], low[1] + 1..high[1]])
        };
        let (square, inside) = match area {
            Area::Everywhere => (KeyRect([0..0, 0..0]), false),
            Area::Inside(centre, side) => (square(centre, side), true),
            Area::Outside(centre, side) => (square(centre, side), false),
        };
        let keys = self.columns.iter().map(|(key, _)| key);
        for key in keys.filter(|&key| square.contains(key) == inside).collect::<Vec<_>>() {
            self.changed.set(key, self.columns.get_mut(key), State::Unseen);
        }
        if area == Area::Everywhere {
            self.columns = Tiles::default();
            self.hits = Marks::default();
        }
        self.is_paused = true;
    }

    pub(super) fn resume(&mut self) {
        self.is_paused = false;
    }

    /// Forgets what a rolling window has left behind.
    pub(super) fn crop(&mut self, view: &View) {
        let bounds = view.bounds();
        self.columns.crop(&bounds);
        self.hits.0.retain(|&key, _| bounds.contains(key));
        // Rays are cut at the window's edge, so the stored ones no longer pass the same cells.
        self.buffers.iter_mut().for_each(|buffer| buffer.passed = Tiles::default());
    }

    /// Moves to cells that do not line up with the old ones. Obstacles are marked again where
    /// they were hit. Free cells are forgotten, since they could only be moved by rounding.
    pub(super) fn regrid(&mut self, view: &View) {
        let old = std::mem::take(&mut self.columns);
        for (&key, hits) in &mut self.hits.0 {
            let before = old.get(key);
            hits.voxels = before.marked;
            for point in hits.outermost {
                let column = self.columns.get_mut(view.key_at(point));
                column.marked |= before.marked;
                column.seen |= before.marked as u16;
                if before.state == State::Obstacle {
                    column.state = State::Obstacle;
                }
            }
        }
        self.hits = self.hits.regridded(view);
        for buffer in &mut self.buffers {
            buffer.marks.iter_mut().for_each(|(_, marks)| *marks = marks.regridded(view));
            buffer.passed = Tiles::default();
            buffer.unmarked.clear();
        }
    }

    pub(super) fn paint(&self, options: &ObstacleOptions, view: &View, canvas: &mut Canvas<'_>) {
        self.columns.rows_in(&view.keys_of(canvas.rect), |[x, y], columns| {
            let first = Cell::new((x - view.offset[0]) as usize, (y - view.offset[1]) as usize);
            for (under, column) in canvas.row(first, columns.len()).iter_mut().zip(columns) {
                let over = match column.state {
                    State::Unseen => continue,
                    State::Free => 0,
                    State::Obstacle => code::SENSED,
                };
                *under = combine::layer(options.combination, *under, over);
            }
        });
    }
}
