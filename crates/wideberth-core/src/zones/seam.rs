//! The lines between opposite lanes. Under `safe` a robot keeps off them as it does off a wall.

use std::ops::Range;

use super::area::Area;
use crate::map::GridPoint;
use crate::robot::polygon::left_of;

/// Two lanes are side by side if their edges are within this many metres, overlapping or apart.
const WIDEST_GAP: f64 = 0.5;
/// They are opposite if the cosine between their headings is under this.
const OPPOSITE: f64 = -0.995;

/// A lane's edge towards an opposite one.
#[derive(Clone, Debug)]
pub(crate) struct Seam {
    /// The part of the lane that lies beside the other.
    area: Area,
    /// The unit vector into the lane, and the seam's place along that.
    inward: GridPoint,
    level: f64,
    half_width: f64,
}

impl Seam {
    /// The cells among `xs` of a row, each with the distance of a wall that would cost as much.
    /// Nearness ends at `reach`, which in a wide lane is stretched to its middle.
    pub(crate) fn distances(
        &self,
        y: usize,
        xs: &Range<usize>,
        reach: f64,
    ) -> impl Iterator<Item = (usize, f64)> {
        // People draw a lane out over the wall, so its width is trusted only so far.
        let scale = (reach / self.half_width).clamp(0.5, 1.0);
        self.area.runs(y, xs).into_iter().flatten().map(move |x| {
            let centre = GridPoint::new(x as f64 + 0.5, y as f64 + 0.5);
            (x, scale * (centre.dot(&self.inward) - self.level).max(0.0))
        })
    }
}

/// Each of `lanes` is an area with its heading.
pub(super) fn seams(lanes: &[(&Area, GridPoint)], resolution: f64) -> Vec<Seam> {
    let mut seams = Vec::new();
    for &(own, heading) in lanes {
        let opposite = lanes.iter().filter(|other| other.1.dot(&heading) < OPPOSITE);
        for inward in [left_of(heading), -left_of(heading)] {
            let (across, along) = (span(own, inward), span(own, heading));
            let gap = (WIDEST_GAP / resolution).min((across.end - across.start) / 2.0);
            for (other, _) in opposite.clone() {
                let (edge, beside) = (span(other, inward).end, span(other, heading));
                let [first, last] = [along.start.max(beside.start), along.end.min(beside.end)];
                if (edge - across.start).abs() > gap || last - first < gap {
                    continue;
                }
                let level = edge.midpoint(across.start);
                let corners =
                    [(first, level), (last, level), (last, across.end), (first, across.end)];
                let area = Area::new(corners.map(|(x, y)| heading * x + inward * y).into());
                seams.push(Seam { area, inward, level, half_width: (across.end - level) / 2.0 });
            }
        }
    }
    seams
}

/// What an area covers along a unit vector.
fn span(area: &Area, axis: GridPoint) -> Range<f64> {
    let along = || area.corners.iter().map(|corner| corner.dot(&axis));
    along().fold(f64::INFINITY, f64::min)..along().fold(f64::NEG_INFINITY, f64::max)
}
