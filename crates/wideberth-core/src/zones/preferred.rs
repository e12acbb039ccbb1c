//! Where the preferred zones lie, roughly.

use super::area::Area;
use crate::map::{Geometry, GridPoint};

/// The map is cut into about this many squares, each at least so many cells wide.
const SQUARES: usize = 700;
const LEAST_SIDE: usize = 12;

/// The least factor in each square of the padded grid.
#[derive(Clone, Debug)]
pub(crate) struct Preferred {
    /// In cells.
    pub(crate) side: usize,
    pub(crate) columns: usize,
    /// Row by row. A border of one square goes before, and one of two after.
    pub(crate) factors: Vec<f32>,
}

impl Preferred {
    /// Each of `zones` is an area with its factor. `None` if there are none.
    pub(super) fn new(zones: &[(&Area, f64)], geometry: &Geometry) -> Option<Self> {
        let all = geometry.padded_bounds();
        let side = (all.xs.end * all.ys.end / SQUARES).isqrt().max(LEAST_SIDE);
        let [columns, rows] = [all.xs.end, all.ys.end].map(|cells| cells.div_ceil(side) + 3);
        let factor = |square: usize| {
            let first = GridPoint::new((square % columns) as f64, (square / columns) as f64);
            let corners = [[-1.0, -1.0], [0.0, -1.0], [0.0, 0.0], [-1.0, 0.0]]
                .map(|corner| (first + GridPoint::from(corner)) * side as f64);
            let here = zones.iter().filter(|(area, _)| area.meets(&corners));
            here.fold(1.0, |least: f64, zone| least.min(zone.1)) as f32
        };
        let factors = || (0..columns * rows).map(factor).collect();
        (!zones.is_empty()).then(|| Self { side, columns, factors: factors() })
    }
}
