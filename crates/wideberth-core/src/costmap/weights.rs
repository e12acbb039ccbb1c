use std::sync::Arc;

use rayon::prelude::*;

use super::bits::words_of;
use super::field::DistanceField;
use super::node_grid::{Node, NodeGrid};
use super::options::{CostmapOptions, Objective, Unknown};
use crate::map::{CellRect, GridPoint, OccupancyGrid, code};
use crate::zones::ZoneMap;

/// The weight of open floor: half the cost of a straight step, which is 70.
pub(crate) const FLAT: u16 = 35;
/// The bits of a cell that hold its weight. Dearer cells are clamped to this, 234 × open floor.
pub(crate) const WEIGHT: u16 = 0x1fff;
/// Set on a cell whose centre is not safe.
pub(crate) const UNSAFE: u16 = 0x8000;
/// Set on a centre beside a half-cell node.
pub(crate) const PORTAL: u16 = 0x4000;

/// A controller tends to stall where a polygon has less than this many metres beside it, or this share
/// of its half width. Such a gap costs up to `SQUEEZE_COST` times `cost_weight` more.
const SQUEEZE: [f64; 2] = [0.17, 0.6];
const SQUEEZE_COST: f64 = 3.0;

/// What it costs to cross each padded cell, with the flags that the search needs beside it.
#[derive(Clone, Debug)]
pub(crate) struct Weights {
    pub(crate) cells: Vec<u16>,
    width: usize,
    /// The weight and `UNSAFE` for each squared distance.
    by_distance: Vec<u16>,
    /// The same without the cost of a squeeze.
    nearness: Vec<u16>,
    /// The factor for each cell code, in 256ths.
    by_code: [u32; 256],
    /// The largest factor in each padded row, and in all.
    row_factors: Vec<u32>,
    dearest_factor: u32,
    zone_map: Arc<ZoneMap>,
    /// The robot's radius in cells, and its speed, for the slow zones.
    radius: f64,
    speed: f64,
    /// The cells at which nearness ends, if the seams between lanes count as near too.
    seam_reach: Option<f64>,
    /// What `FLAT` stands for, in cells of open floor. Preferred zones make it less than 1. So no
    /// cell weighs less than `FLAT`, which every estimate counts on.
    pub(crate) unit: f64,
    /// The largest factor of the zones, on that scale.
    dearest_zone: u32,
}

impl Weights {
    pub(crate) fn new(
        grid: &OccupancyGrid,
        field: &DistanceField,
        node_grid: &NodeGrid,
        zone_map: &Arc<ZoneMap>,
        options: &CostmapOptions,
    ) -> Self {
        let resolution = grid.geometry().resolution();
        let decay = |metres: f64| {
            libm::exp(-options.cost_scaling * (metres - options.robot.disc_radius()).max(0.0))
        };
        let floor = decay(options.reach_on(resolution));
        let half_width = options.robot.disc_radius();
        let squeeze = |metres: f64| match options.robot.outline() {
            Some(_) => {
                let wanted = SQUEEZE[0].min(SQUEEZE[1] * half_width);
                SQUEEZE_COST * (1.0 - (metres - half_width) / wanted).clamp(0.0, 1.0)
            }
            None => 0.0,
        };
        let weight = |squared: u16, squeeze_share: f64| {
            let metres = f64::from(squared).sqrt() / 2.0 * resolution;
            let nearness = match options.objective {
                Objective::Shortest => 0.0,
                Objective::Safe => {
                    (decay(metres) - floor).max(0.0) + squeeze_share * squeeze(metres)
                }
            };
            let weight = f64::from(FLAT) * (1.0 + options.cost_weight * nearness);
            (weight.round() as u16).min(WEIGHT)
                | if u32::from(squared) < node_grid.threshold { UNSAFE } else { 0 }
        };
        let [nearness, by_distance] =
            [0.0, 1.0].map(|share| (0..=field.ceiling()).map(|at| weight(at, share)).collect());
        let by_code = std::array::from_fn(|stored| {
            let factor = match stored as u8 {
                0..code::OCCUPIED => 1.0 + options.terrain_weight * stored as f64 / 100.0,
                code::UNKNOWN if options.unknown == Unknown::Avoid => options.unknown_cost,
                _ => 1.0,
            };
            in_256ths(factor)
        });
        let [unit, dearest_zone] = zone_map.factor_range(options.robot.speed);
        let mut weights = Self {
            // The search reads rows four cells at a time, which can be one past the last.
            cells: crate::pages::zeroed(field.squared.len() + 1),
            width: field.width,
            by_distance,
            nearness,
            by_code,
            row_factors: vec![256; field.height],
            dearest_factor: 256,
            zone_map: Arc::clone(zone_map),
            radius: options.robot.disc_radius() / resolution,
            speed: options.robot.speed,
            seam_reach: (options.objective == Objective::Safe && !zone_map.seams.is_empty())
                .then(|| options.reach_on(resolution) / resolution),
            unit,
            dearest_zone: in_256ths(dearest_zone / unit),
        };
        weights.update(grid, field, node_grid, &grid.geometry().padded_bounds());
        weights
    }

    /// No cell weighs more than this.
    pub(crate) fn dearest(&self) -> u16 {
        scale(scale(self.by_distance[0], self.dearest_factor), self.dearest_zone) & WEIGHT
    }

    /// No cell weighs more than this for its nearness to obstacles alone.
    pub(crate) fn dearest_nearness(&self) -> u16 {
        self.nearness[0] & WEIGHT
    }

    /// A half-cell node weighs as much as the dearest centre around it.
    pub(crate) fn of_node(&self, node: Node) -> u16 {
        let (half_x, half_y) = node.halves();
        let at = |x: usize, y: usize| self.cells[y / 2 * self.width + x / 2] & WEIGHT;
        let around = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| at(half_x + dx, half_y + dy));
        around.into_iter().max().unwrap_or(0)
    }

    /// The weight of free floor this many cells from the nearest obstacle.
    #[inline]
    pub(crate) fn of_distance(&self, cells: f64) -> f64 {
        of_distance(&self.by_distance, cells).into()
    }

    /// The same without the cost of a squeeze, which is for choosing a gap and not a pose in it.
    #[inline]
    pub(crate) fn of_nearness(&self, cells: f64) -> f64 {
        of_distance(&self.nearness, cells).into()
    }

    /// How many times as much a place on the map weighs as its nearness to obstacles would have it.
    #[inline]
    pub(crate) fn grade_at(&self, position: GridPoint, field: &DistanceField) -> f64 {
        if !self.is_graded() {
            return 1.0;
        }
        self.grade(position.y as usize * field.width + position.x as usize, field).into()
    }

    /// The same for the padded cell at an index.
    #[inline]
    pub(crate) fn grade(&self, cell: usize, field: &DistanceField) -> f32 {
        f32::from(self.cells[cell] & WEIGHT)
            / f32::from(self.by_distance[usize::from(field.squared[cell])] & WEIGHT)
    }

    /// Whether it is plain that terrain and zones draw no edge through these cells.
    #[inline]
    pub(crate) fn has_no_edge_in(&self, cells: &CellRect) -> bool {
        let first = self.cells[cells.ys.start * self.width + cells.xs.start];
        let row = |y: usize| &self.cells[y * self.width..][cells.xs.clone()];
        !self.is_graded() || cells.ys.clone().flat_map(row).all(|&weight| weight == first)
    }

    /// Whether every cell weighs `FLAT`.
    pub(crate) fn is_uniform(&self) -> bool {
        self.dearest() == FLAT
    }

    /// Whether anything but nearness adds to any weight.
    pub(crate) fn is_graded(&self) -> bool {
        self.has_terrain() || self.dearest_zone > 256 || self.seam_reach.is_some()
    }

    /// Whether terrain or unknown space does.
    pub(crate) fn has_terrain(&self) -> bool {
        self.dearest_factor > 256
    }

    pub(crate) fn update(
        &mut self,
        grid: &OccupancyGrid,
        field: &DistanceField,
        node_grid: &NodeGrid,
        window: &CellRect,
    ) {
        let (width, xs) = (field.width, &window.xs);
        let by_distance = &self.by_distance;
        let by_code = &self.by_code;
        let (seams, seam_reach) = (&self.zone_map.seams, self.seam_reach);
        let level = fearless_simd::Level::new();
        let rows = self.cells[window.ys.start * width..window.ys.end * width].par_chunks_mut(width);
        let rows = rows.zip(&mut self.row_factors[window.ys.clone()]).enumerate();
        rows.with_min_len(128).for_each(|(index, (row, factor))| {
            let y = window.ys.start + index;
            let squared = &field.squared[y * width..][xs.clone()];
            fearless_simd::dispatch!(level, _ => look_up(by_distance, squared, &mut row[xs.clone()]));
            if y == 0 || y == field.height - 1 {
                row[xs.clone()].iter_mut().for_each(|cell| *cell |= UNSAFE);
                return;
            }
            row[0] |= UNSAFE;
            row[width - 1] |= UNSAFE;
            if words_of(xs).any(|word| node_grid.portals.row(y)[word] != 0) {
                node_grid.portals.runs(y, xs.clone()).flatten().for_each(|x| row[x] |= PORTAL);
            }
            if let Some(reach) = seam_reach {
                for (x, cells) in seams.iter().flat_map(|seam| seam.distances(y, xs, reach)) {
                    row[x] = row[x] & !WEIGHT | of_distance(by_distance, cells).max(row[x] & WEIGHT);
                }
            }
            let codes = grid.row(y - 1);
            *factor = fearless_simd::dispatch!(level, _ => largest_factor(by_code, codes));
            if *factor > 256 {
                for x in xs.start.max(1)..xs.end.min(width - 1) {
                    row[x] = scale(row[x], by_code[usize::from(codes[x - 1])]);
                }
            }
        });
        self.dearest_factor = self.row_factors.iter().fold(256, |a, &b| a.max(b));
        if self.dearest_zone > 256 {
            self.charge_for_zones(width, window);
        }
    }

    fn charge_for_zones(&mut self, width: usize, window: &CellRect) {
        let rows = self.cells[window.ys.start * width..window.ys.end * width].par_chunks_mut(width);
        rows.zip(window.ys.clone()).with_min_len(128).for_each(|(row, y)| {
            for (xs, factor) in self.zone_map.factors(y, &window.xs, self.radius, self.speed) {
                let factor = in_256ths(factor / self.unit);
                row[xs].iter_mut().for_each(|cell| *cell = scale(*cell, factor));
            }
        });
    }
}

#[inline]
fn of_distance(by_distance: &[u16], cells: f64) -> u16 {
    by_distance[((4.0 * cells * cells + 0.5) as usize).min(by_distance.len() - 1)] & WEIGHT
}

/// A factor that would make any cell the dearest is cut short, so that no product overflows.
fn in_256ths(factor: f64) -> u32 {
    (256.0 * factor.min(f64::from(WEIGHT / FLAT + 1))).round() as u32
}

#[inline(always)]
fn scale(cell: u16, factor: u32) -> u16 {
    let weight = (u32::from(cell & WEIGHT) * factor + 128) >> 8;
    cell & !WEIGHT | weight.min(WEIGHT.into()) as u16
}

#[inline(always)]
fn look_up(table: &[u16], squared: &[u16], out: &mut [u16]) {
    let (blocks, rest) = squared.as_chunks::<32>();
    let (out_blocks, out_rest) = out.as_chunks_mut::<32>();
    for (block, out) in blocks.iter().zip(out_blocks) {
        // Weights never rise with distance, so equal extremes mean an even block.
        let least = table[usize::from(block.iter().fold(u16::MAX, |a, &b| a.min(b)))];
        if least == table[usize::from(block.iter().fold(0, |a, &b| a.max(b)))] {
            *out = [least; 32];
        } else {
            out.iter_mut()
                .zip(block)
                .for_each(|(out, &squared)| *out = table[usize::from(squared)]);
        }
    }
    out_rest.iter_mut().zip(rest).for_each(|(out, &squared)| *out = table[usize::from(squared)]);
}

#[inline(always)]
fn largest_factor(by_code: &[u32; 256], codes: &[u8]) -> u32 {
    let mut terrain = 0;
    let mut any = 0;
    for &stored in codes {
        terrain = terrain.max(if stored < code::OCCUPIED { stored } else { 0 });
        any = any.max(stored);
    }
    by_code[usize::from(terrain)].max(by_code[usize::from(any)])
}
