//! Whether a path passes over unknown cells.

use crate::Costmap;
use crate::map::{GridPoint, code};
use crate::tolerance::NO_CHANGE;

/// Whether some stretch of a path lies on an unknown cell. Touching one's corner does not count.
pub(crate) fn crosses_unknown(costmap: &Costmap, path: &[GridPoint]) -> bool {
    let geometry = costmap.geometry();
    // The cells of the map that a span of the padded grid has some length in, or else lies in.
    let cells = |a: f64, b: f64, size: usize| {
        let index = |value: f64| ((value - 1.0) as usize).min(size - 1);
        let first = index(a.min(b) + NO_CHANGE);
        first..=index(a.max(b) - NO_CHANGE).max(first)
    };
    let crosses = |(a, b): (&GridPoint, &GridPoint)| {
        cells(a.y, b.y, geometry.height()).any(|row| {
            let x_at = |y: f64| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
            let is_level = (b.y - a.y).abs() <= 2.0 * NO_CHANGE;
            let [from, to] =
                if is_level { [a.x, b.x] } else { [1.0, 2.0].map(|edge| x_at(row as f64 + edge)) };
            costmap.grid().row(row)[cells(from, to, geometry.width())].contains(&code::UNKNOWN)
        })
    };
    let mut legs = path.iter().zip(path.iter().skip(usize::from(path.len() > 1)));
    !costmap.options().unknown_blocks() && legs.any(crosses)
}
