//! The map's cells as a small PNG, to go under the paths.

use image::{ExtendedColorType, ImageEncoder};
use wideberth_core::{Cell, CellRect, Occupancy};

use super::scene::{Mark, Picture};
use crate::style::Colour;

const FLOOR: Colour = [255, 255, 255];
const WALL: Colour = [38, 42, 52];
const UNKNOWN: Colour = [196, 200, 206];
const SENSED: Colour = [170, 30, 90];
const KEEP_OUT: Colour = [232, 130, 130];
const TERRAIN: Colour = [170, 130, 70];
/// Where the robot's centre cannot be.
const BAND: Colour = [255, 222, 170];

impl Picture<'_> {
    /// The cells to show: all that is known, and every mark that is on the map.
    pub fn shown_cells(&self) -> CellRect {
        let grid = self.costmap.grid();
        let geometry = self.costmap.geometry();
        let bounds = geometry.bounds();
        let clip = |rect: CellRect, margin: usize| CellRect {
            xs: rect.xs.start.saturating_sub(margin)..(rect.xs.end + margin).min(bounds.xs.end),
            ys: rect.ys.start.saturating_sub(margin)..(rect.ys.end + margin).min(bounds.ys.end),
        };
        if let Some(view) = self
            .view
            .clone()
            .map(|view| clip(view, 0))
            .filter(|view| !view.xs.is_empty() && !view.ys.is_empty())
        {
            return view;
        }
        let known = bounds
            .cells()
            .zip(grid.cells())
            .filter(|(_, cell)| *cell != Occupancy::Unknown)
            .map(|(cell, _)| cell);
        let marked = self.marks.iter().flat_map(|mark| match mark {
            Mark::Path { points, .. } | Mark::Lane { points, .. } => &points[..],
            Mark::Robot { at, .. } | Mark::Disc { at, .. } | Mark::Ring { at, .. } => {
                std::slice::from_ref(at)
            }
            Mark::Body { pose, .. } => std::slice::from_ref(&pose.position),
            // Its line is a mark of its own.
            Mark::Sweep { .. } => &[],
            Mark::Member { poses, .. } => {
                poses.first().map_or(&[][..], |pose| std::slice::from_ref(&pose.position))
            }
            Mark::Step(step) => std::slice::from_ref(&step.at),
        });
        let cells = known.chain(marked.filter_map(|&point| geometry.cell_at(point)));
        let around = cells
            .map(|Cell { x, y }| CellRect { xs: x..x + 1, ys: y..y + 1 })
            .reduce(|a, b| a.union(&b));
        around.map_or(bounds.clone(), |rect| clip(rect, 8))
    }

    /// The colour of a cell, and its claim to a pixel that it shares with others.
    fn colour(&self, cell: Cell) -> (u8, Colour) {
        let tint = || self.tint.as_ref().and_then(|tint| tint(cell)).map(|colour| (3, colour));
        let floor = |own: Colour| {
            tint().unwrap_or(if self.costmap.fits(cell) { (0, own) } else { (1, BAND) })
        };
        match self.costmap.grid().get(cell) {
            Occupancy::Free => floor(FLOOR),
            Occupancy::Terrain(grade) => {
                let share = 0.2 + 0.008 * f64::from(grade);
                floor([0, 1, 2].map(|i| (255.0 - share * f64::from(255 - TERRAIN[i])) as u8))
            }
            Occupancy::Unknown => tint().unwrap_or((2, UNKNOWN)),
            Occupancy::KeepOut => (4, KEEP_OUT),
            Occupancy::Sensed => (6, SENSED),
            _ => (5, WALL),
        }
    }

    /// The map alone as a PNG, with one pixel to `step` × `step` cells. Obstacles win a pixel, so that no
    /// wall vanishes.
    ///
    /// # Panics
    /// If `cells` is empty or reaches off the map, or `step` is 0.
    pub fn backdrop(&self, cells: &CellRect, step: usize) -> Vec<u8> {
        let width = cells.xs.len().div_ceil(step);
        let height = cells.ys.len().div_ceil(step);
        let mut pixels = Vec::with_capacity(3 * width * height);
        for row in 0..height {
            let y = cells.ys.start + step * if self.rows_down { row } else { height - 1 - row };
            for x in cells.xs.clone().step_by(step) {
                let block = CellRect {
                    xs: x..(x + step).min(cells.xs.end),
                    ys: y..(y + step).min(cells.ys.end),
                };
                pixels.extend(
                    block
                        .cells()
                        .map(|cell| self.colour(cell))
                        .max()
                        .map_or(FLOOR, |(_, colour)| colour),
                );
            }
        }
        let mut png = Vec::new();
        let best = image::codecs::png::CompressionType::Default;
        let filter = image::codecs::png::FilterType::Up;
        image::codecs::png::PngEncoder::new_with_quality(&mut png, best, filter)
            .write_image(&pixels, width as u32, height as u32, ExtendedColorType::Rgb8)
            .expect("writing a well-formed image to memory cannot fail");
        png
    }
}
