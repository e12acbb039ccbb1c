//! Regular stripes over a patch of floor, and what they would cost.

use super::raster::Place;

/// The stripes are tried at so many places across their spacing.
const PHASES: usize = 12;

/// What stripes are laid by. Costs are in cells of driving.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub(super) spacing: f64,
    /// The tool's.
    pub(super) radius: f64,
    /// The cost of turning from one stripe into the next.
    pub(super) turn: f64,
    /// The cost of leaving a cell out.
    pub(super) miss: f64,
}

/// The tool's lines over one patch.
#[derive(Clone, Copy)]
pub(super) struct Stripes {
    pub(super) along: Place,
    /// Where the first one's band begins, across them.
    edge: f64,
    pub(super) cost: f64,
}

pub(super) fn left_of(way: Place) -> Place {
    Place::new(-way.y, way.x)
}

/// The least and the most that some cells reach along an axis.
pub(super) fn extent(cells: &[Place], axis: Place) -> [f64; 2] {
    cells
        .iter()
        .map(|cell| cell.dot(&axis))
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], own| [low.min(own), high.max(own)])
}

impl Pattern {
    /// The cheapest stripes in one direction over the cells with these centres.
    pub(super) fn lay(&self, cells: &[Place], along: Place) -> Stripes {
        let across = left_of(along);
        let ([first, last], [low, high]) = (extent(cells, along), extent(cells, across));
        let (length, width) = (self.spacing / 2.0, self.spacing / PHASES as f64);
        // A patch that is narrower than its stripes lies in their middle at the first phase.
        let spare = ((high - low + 1.0) / self.spacing).ceil() * self.spacing - (high - low);
        let edge = low - spare / 2.0 - self.spacing;
        let (columns, rows) =
            (((last - first) / length) as usize + 1, ((high - edge) / width) as usize + 2 * PHASES);
        // For each column, how many cells lie before each row.
        let mut before = vec![0_u32; columns * (rows + 1)];
        for cell in cells {
            let (column, row) =
                ((cell.dot(&along) - first) / length, (cell.dot(&across) - edge) / width);
            before[(row as usize + 1) * columns + column as usize] += 1;
        }
        (columns..before.len()).for_each(|index| before[index] += before[index - columns]);
        let stripe = |row: usize| {
            let counts = (0..columns).map(|column| {
                (column, before[(row + PHASES) * columns + column] - before[row * columns + column])
            });
            let filled: Vec<_> = counts.filter(|(_, count)| *count > 0).collect();
            let cost = |run: &[(usize, u32)]| {
                let driven = (run[run.len() - 1].0 - run[0].0) as f64 * length + self.turn;
                driven.min(self.miss * run.iter().map(|(_, count)| f64::from(*count)).sum::<f64>())
            };
            filled.chunk_by(|a, b| b.0 - a.0 <= 3).map(cost).sum::<f64>()
        };
        let at_phase = |phase: usize| {
            let cost = (phase..=rows - PHASES).step_by(PHASES).map(stripe).sum();
            Stripes { along, edge: edge + phase as f64 * width, cost }
        };
        (0..PHASES)
            .map(at_phase)
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
            .expect("there are phases")
    }

    /// The two ends of each line, which reach just far enough. Every second stripe runs backwards.
    pub(super) fn lines(
        &self,
        cells: &[Place],
        Stripes { along, edge, .. }: Stripes,
    ) -> Vec<[Place; 2]> {
        /// A stripe stops where a tool this much wider would be done. What that leaves between its end and the next one's is a speck.
        const WIDER: f64 = 1.1;
        let across = left_of(along);
        let middle = |stripe: usize| edge + (stripe as f64 + 0.5) * self.spacing;
        let mut bands: Vec<Vec<[f32; 2]>> = Vec::new();
        for cell in cells {
            let stripe = ((cell.dot(&across) - edge) / self.spacing) as usize;
            let reach = ((WIDER * self.radius).powi(2)
                - (cell.dot(&across) - middle(stripe)).powi(2))
            .max(0.0)
            .sqrt();
            bands.resize(bands.len().max(stripe + 1), Vec::new());
            bands[stripe].push([cell.dot(&along) as f32, reach.min(self.radius - 0.5) as f32]);
        }
        let mut lines = Vec::new();
        for (stripe, band) in bands.iter_mut().enumerate() {
            band.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
            for run in band.chunk_by(|a, b| f64::from(b[0] - a[0]) <= 1.5 * self.spacing) {
                let first =
                    f64::from(run.iter().map(|[at, reach]| at + reach).fold(f32::MAX, f32::min));
                let last =
                    f64::from(run.iter().map(|[at, reach]| at - reach).fold(f32::MIN, f32::max));
                let half =
                    ((last - first) / 2.0).max(0.5) * if stripe % 2 == 0 { 1.0 } else { -1.0 };
                lines.push(
                    [-half, half]
                        .map(|end| along * (first.midpoint(last) + end) + across * middle(stripe)),
                );
            }
        }
        lines
    }
}
