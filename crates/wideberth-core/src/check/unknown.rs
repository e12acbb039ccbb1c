//! Whether a disc passes over unknown cells.

use crate::Costmap;
use crate::costmap::clearance::{Capsule, TOUCH_DISTANCE};
use crate::map::{GridPoint, code};
use crate::tolerance::SAME_PLACE;

/// Whether some part of the disc lies on an unknown cell along a path. Touching one does not count.
pub(crate) fn crosses_unknown(costmap: &Costmap, path: &[GridPoint]) -> bool {
    let geometry = costmap.geometry();
    let radius = (costmap.robot().disc_radius() / geometry.resolution()).max(TOUCH_DISTANCE);
    // The cells of the map that a span of the padded grid has some length in, or else lies in.
    let cells = |low: f64, high: f64, size: usize| {
        let index = |value: f64| ((value - 1.0) as usize).min(size - 1);
        let first = index(low + SAME_PLACE);
        first..=index(high - SAME_PLACE).max(first)
    };
    let crosses = |(&a, &b): (&GridPoint, &GridPoint)| {
        let swept = Capsule::new(a, b, radius);
        cells(a.y.min(b.y) - radius, a.y.max(b.y) + radius, geometry.height()).any(|row| {
            let [left, right] =
                [-1.0, 1.0].map(|side| swept.edge(side, row as f64 + 1.0, row as f64 + 2.0));
            costmap.grid().row(row)[cells(left, right, geometry.width())].contains(&code::UNKNOWN)
        })
    };
    let mut legs = path.iter().zip(path.iter().skip(usize::from(path.len() > 1)));
    !costmap.options().unknown_blocks() && legs.any(crosses)
}
