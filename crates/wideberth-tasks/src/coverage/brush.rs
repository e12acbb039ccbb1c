//! The cells that a tool passes over. A cell counts by its centre.

use nalgebra::Rotation2;
use wideberth_core::{Pose, wrapped};

use super::floor::Floor;
use super::raster::{Place, Raster};
use super::request::Tool;

/// In cells: a centre just between two passes belongs to both.
const ROUNDING: f64 = 1e-6;

pub(super) struct Brush<'a> {
    floor: &'a Floor,
    pub(super) radius: f64,
    pub(super) offset: Place,
}

impl<'a> Brush<'a> {
    pub(super) fn new(floor: &'a Floor, tool: Tool) -> Self {
        Self {
            floor,
            radius: floor.cells(tool.width / 2.0),
            offset: Place::from(tool.offset) * floor.cells(1.0),
        }
    }

    /// Clears the cells of `left` that it passes over. `cleared` hears each, after the index of its step.
    pub(super) fn sweep(
        &self,
        poses: &[Pose],
        left: &mut Raster<bool>,
        mut cleared: impl FnMut(usize, usize),
    ) {
        let frame = self.floor.costmap.geometry().origin().yaw;
        for (step, from) in poses.iter().enumerate().take(poses.len().saturating_sub(1).max(1)) {
            let to = poses.get(step + 1).unwrap_or(from);
            let (ends, turn) =
                ([from, to].map(|pose| self.floor.place(pose)), wrapped(to.yaw - from.yaw));
            let parts = ((ends[1] - ends[0]).norm() / 2.0 + self.offset.norm() * turn.abs())
                .ceil()
                .clamp(1.0, 1e5);
            let origin = |part: f64| ends[0].lerp(&ends[1], part / parts);
            let tool = |part: f64| {
                origin(part) + Rotation2::new(from.yaw + turn * part / parts - frame) * self.offset
            };
            for part in (0..parts as u32).map(f64::from) {
                self.stroke(
                    [tool(part), tool(part + 1.0)],
                    self.radius,
                    origin(part + 0.5),
                    left,
                    |cell| cleared(step, cell),
                );
            }
        }
    }

    /// Clears the cells within `radius` of a line that can be seen from the robot's `origin`.
    fn stroke(
        &self,
        [a, b]: [Place; 2],
        radius: f64,
        origin: Place,
        left: &mut Raster<bool>,
        mut cleared: impl FnMut(usize),
    ) {
        let (low, high) = (a.inf(&b).add_scalar(-radius - 0.5), a.sup(&b).add_scalar(radius + 0.5));
        let along = (b - a) / (b - a).norm_squared().max(f64::MIN_POSITIVE);
        let in_the_open = self.floor.room.between(origin);
        for y in low.y as usize..(high.y as usize + 1).min(left.height) {
            for x in low.x as usize..(high.x as usize + 1).min(left.width) {
                let (cell, at) = (y * left.width + x, Place::new(x as f64 + 0.5, y as f64 + 0.5));
                if left[cell]
                    && (a.lerp(&b, (at - a).dot(&along).clamp(0.0, 1.0)) - at).norm()
                        <= radius + ROUNDING
                    && ((at - origin).norm() <= in_the_open || self.sees(origin, at))
                {
                    left[cell] = false;
                    cleared(cell);
                }
            }
        }
    }

    fn sees(&self, from: Place, to: Place) -> bool {
        let is_free = |at: Place| self.floor.room.at(at) > 0.0;
        let count = (2.0 * (to - from).norm()).ceil();
        (0..count as u32).map(f64::from).all(|index| {
            let [a, b] = [index, index + 1.0].map(|index| from.lerp(&to, index / count));
            // It does not slip between two squares that touch at their corners.
            is_free(b) && (is_free(Place::new(a.x, b.y)) || is_free(Place::new(b.x, a.y)))
        })
    }

    /// The workable cells that it can pass over from where the robot can stand, facing any way.
    pub(super) fn coverable(&self) -> Raster<bool> {
        let (standing, workable) = (&self.floor.standing, self.floor.workable());
        let mut left = workable.map(|cell, is_workable| is_workable && !standing[cell]);
        for cell in (0..standing.values.len()).filter(|&cell| standing[cell]) {
            if standing.beside(cell).any(|other| !standing[other]) {
                let at = standing.centre(cell);
                self.stroke([at; 2], self.radius + self.offset.norm(), at, &mut left, |_| ());
            }
        }
        workable.map(|cell, is_workable| is_workable && !left[cell])
    }
}
