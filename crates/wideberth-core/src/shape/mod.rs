//! From a path on the grid to one that a robot can drive.
//!
//! Every step here keeps a change only if the new segments pass the exact test, so the worst
//! that can happen is that the grid's path stays as it is.

mod poses;
mod price;
mod smooth;
mod taut;

pub(crate) use poses::{Spacing, append_poses};
pub(crate) use price::Terrain;

use crate::Shape;
use crate::map::Spot;

/// No leg is made shorter than this, in cells: controllers read tiny steps as reversals.
const SHORTEST_LEG: f64 = 0.6;

/// Gives a safe polyline the shape asked for. Its ends stay where they are.
pub(crate) fn shape(terrain: &Terrain<'_>, path: Vec<Spot>, shape: Shape) -> Vec<Spot> {
    match shape {
        Shape::Grid => path,
        Shape::AnyAngle => taut::pull(&terrain.around(&path), path),
        Shape::Smooth => {
            let terrain = terrain.around(&path).with_toll();
            smooth::round(&terrain, &taut::pull(&terrain, path))
        }
    }
}

/// The length of a polyline.
pub(crate) fn length(path: &[Spot]) -> f64 {
    path.windows(2).map(|leg| (leg[1] - leg[0]).norm()).sum()
}

/// A vertex as seen from its neighbours.
struct Corner {
    /// Unit vectors from the vertex along its legs.
    back: Spot,
    ahead: Spot,
    back_length: f64,
    ahead_length: f64,
}

impl Corner {
    #[inline]
    fn new(before: Spot, vertex: Spot, after: Spot) -> Self {
        let (back_length, ahead_length) = ((before - vertex).norm(), (after - vertex).norm());
        Self {
            back: (before - vertex) / back_length.max(1e-12),
            ahead: (after - vertex) / ahead_length.max(1e-12),
            back_length,
            ahead_length,
        }
    }

    /// Points into the bend. Its length is about the turn in radians, and 2 for a reversal.
    #[inline]
    fn inward(&self) -> Spot {
        self.back + self.ahead
    }
}
