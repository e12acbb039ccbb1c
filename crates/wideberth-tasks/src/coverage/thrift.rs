//! Counts how often each cell is passed over, to tell what a part of the path adds to the rest.

use wideberth_core::Pose;

use super::brush::Brush;
use super::raster::Raster;

/// The share of the coverable floor that may be missed to spare the robot trips for scraps.
const SPARED: f64 = 0.009;

pub(super) struct Thrift<'a> {
    brush: &'a Brush<'a>,
    /// The cells that need work.
    wanted: Raster<bool>,
    passes: Raster<u16>,
    /// How many more cells may be missed.
    spare: f64,
}

impl<'a> Thrift<'a> {
    pub(super) fn new(brush: &'a Brush<'a>, wanted: Raster<bool>) -> Self {
        let spare = (SPARED - 1.0) * wanted.count() as f64;
        Self { brush, passes: wanted.map(|_, _| 0), wanted, spare }
    }

    /// The wanted cells that the tool passes over along some poses.
    pub(super) fn cells(&mut self, poses: &[Pose]) -> Vec<usize> {
        let mut cells = Vec::new();
        self.brush.sweep(poses, &mut self.wanted, |_, cell| cells.push(cell));
        cells.iter().for_each(|&cell| self.wanted[cell] = true);
        cells
    }

    pub(super) fn add(&mut self, cells: &[usize]) {
        for &cell in cells {
            self.spare += f64::from(self.passes[cell] == 0);
            self.passes[cell] += 1;
        }
    }

    fn remove(&mut self, cells: &[usize]) {
        for &cell in cells {
            self.passes[cell] -= 1;
            self.spare -= f64::from(self.passes[cell] == 0);
        }
    }

    /// The most cells that one exchange may lose. A larger patch would be seen.
    pub(super) fn largest_scrap(&self) -> f64 {
        self.brush.radius.powi(2)
    }

    /// How many of these cells nothing else passes over.
    pub(super) fn only_here(&self, cells: &[usize]) -> f64 {
        cells.iter().filter(|&&cell| self.passes[cell] == 1).count() as f64
    }

    /// Puts `new` in place of `old`, if that loses no more than `most` cells, and they can be spared.
    pub(super) fn exchange(&mut self, old: [&[usize]; 3], new: &[usize], most: f64) -> bool {
        let before = self.spare;
        old.iter().for_each(|cells| self.remove(cells));
        self.add(new);
        let is_good =
            before - self.spare <= most.min(self.largest_scrap()) && self.spare >= before.min(0.0);
        if !is_good {
            self.remove(new);
            old.iter().for_each(|cells| self.add(cells));
        }
        is_good
    }
}
