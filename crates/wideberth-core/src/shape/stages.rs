use super::price::Pricer;
use super::{smooth, spread, taut};
use crate::choice::choice;
use crate::map::GridPoint;

choice! {
    /// What a path is made of.
    Shape {
        /// The search's own path, optimal on the grid.
        Grid = "grid",
        /// Straight legs at any heading, costing no more than the grid path.
        AnyAngle = "any-angle",
        /// Any-angle with rounded corners, and about one pose a cell.
        Smooth = "smooth",
    }
}

/// Gives a safe polyline the shape asked for. Its ends stay where they are.
pub(crate) fn shape(pricer: &Pricer<'_>, path: Vec<GridPoint>, shape: Shape) -> Vec<GridPoint> {
    match shape {
        Shape::Grid => path,
        Shape::AnyAngle => taut::pull(&pricer.around(&path), path),
        Shape::Smooth => {
            let pricer = pricer.around(&path).with_toll();
            smooth::round(&pricer, &spread::spread(&pricer, taut::pull(&pricer, path)))
        }
    }
}
