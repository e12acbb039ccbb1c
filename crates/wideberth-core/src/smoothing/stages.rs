use super::corner::Corner;
use super::price::Pricer;
use super::{smooth, spread, taut};
use crate::choice::choice;
use crate::map::GridPoint;

choice! {
    /// What a path is made of.
    PathShape {
        /// The search's own path, optimal on the grid.
        Grid = "grid",
        /// Straight legs at any heading, costing no more than the grid path.
        AnyAngle = "any-angle",
        /// Any-angle with rounded corners, and about one pose a cell.
        Smooth = "smooth",
    }
}

/// Gives a safe polyline the shape asked for. Its ends stay where they are.
pub(crate) fn reshape(
    pricer: &Pricer<'_>,
    path: Vec<GridPoint>,
    shape: PathShape,
) -> Vec<GridPoint> {
    match shape {
        PathShape::Grid => path,
        PathShape::AnyAngle => taut::pull(&pricer.around(&path), path),
        PathShape::Smooth => {
            let pricer = pricer.around(&path).with_toll();
            smooth::round(&pricer, &spread::spread(&pricer, taut::pull(&pricer, path)))
        }
    }
}

/// Rounds the corners of a safe polyline, and changes nothing else. Where it turns back, as in a
/// bay, the corner stays.
pub(crate) fn rounded(pricer: &Pricer<'_>, path: &[GridPoint]) -> Vec<GridPoint> {
    /// The tangent of half a turn of about 110°.
    const TURNS_BACK: f64 = 1.4;
    let is_an_end = |&index: &usize| {
        index + 1 == path.len()
            || Corner::new(path[index - 1], path[index], path[index + 1]).tangent() > TURNS_BACK
    };
    let (mut out, mut first) = (path[..1].to_vec(), 0);
    for last in (1..path.len()).filter(is_an_end) {
        out.extend(&smooth::round(pricer, &path[first..=last])[1..]);
        first = last;
    }
    out
}
