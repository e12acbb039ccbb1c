use crate::map::GridPoint;
use crate::{Geometry, Pose};

/// How many poses a leg gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// One at each vertex.
    Vertices,
    /// One on each centre that a straight or diagonal leg passes.
    Centres,
    /// About one a cell.
    Even,
}

/// Appends the poses of a polyline, all but the last, each facing along its leg.
///
/// Every vertex is kept and the other poses lie on the legs, so the path stays the same line.
/// Even spacing along the whole path would cut its corners.
pub(crate) fn append_poses(
    geometry: &Geometry,
    path: &[GridPoint],
    spacing: Spacing,
    out: &mut Vec<Pose>,
) {
    for leg in path.windows(2) {
        let along = leg[1] - leg[0];
        let cells = match spacing {
            Spacing::Vertices => 1.0,
            Spacing::Centres => along.x.abs().max(along.y.abs()),
            Spacing::Even => along.norm(),
        };
        let count = ((cells + 0.5) as u32).max(1);
        let first = geometry.world(leg[0]);
        let yaw = geometry.heading(along);
        let step = (geometry.world(leg[1]) - first) / f64::from(count);
        out.extend((0..count).map(|i| Pose { position: first + step * f64::from(i), yaw }));
    }
}

/// The length of a polyline.
pub(crate) fn length(path: &[GridPoint]) -> f64 {
    path.windows(2).map(|leg| (leg[1] - leg[0]).norm()).fold(0.0, |sum, leg| sum + leg)
}

/// The same polyline with a vertex about every cell.
pub(crate) fn subdivided(path: &[GridPoint]) -> Vec<GridPoint> {
    let along = |leg: &[GridPoint]| {
        let (from, to) = (leg[0], leg[1]);
        let count = ((to - from).amax().round() as u32).max(1);
        (0..count).map(move |index| from.lerp(&to, f64::from(index) / f64::from(count)))
    };
    path.windows(2).flat_map(along).chain(path.last().copied()).collect()
}
