//! Makes a contour fit to drive. Each has its wall on its right.

use wideberth_core::wrapped;

use super::raster::{Place, Raster};

pub(super) fn bearing(way: Place) -> f64 {
    way.y.atan2(way.x)
}

/// The fewest straight lines that stray so far from the contour, away from the wall and towards it.
pub(super) fn straightened(contour: &[Place], [away, towards]: [f64; 2]) -> Vec<Place> {
    let (mut corners, mut from) = (vec![contour[0]], 0);
    while from + 1 < contour.len() {
        // The directions in which a line passes all points so far, from that of the first that is far enough to tell.
        let (mut cone, mut axis) = ([f64::NEG_INFINITY, f64::INFINITY], None);
        let (mut best, mut farthest) = (from + 1, 0.0_f64);
        for (index, point) in contour.iter().enumerate().skip(from + 1) {
            let distance = (point - contour[from]).norm();
            let own = bearing(point - contour[from]);
            let angle = wrapped(own - *axis.get_or_insert(own));
            if distance < farthest - away || cone[0] > cone[1] {
                break;
            }
            if (cone[0]..=cone[1]).contains(&angle) {
                best = index;
            }
            let slack = |cells: f64| {
                if cells < distance { (cells / distance).asin() } else { f64::INFINITY }
            };
            cone = [cone[0].max(angle - slack(towards)), cone[1].min(angle + slack(away))];
            farthest = farthest.max(distance);
        }
        corners.push(contour[best]);
        from = best;
    }
    corners
}

/// The same line with points at most `spacing` apart. Its corners stay.
pub(super) fn subdivided(line: &[Place], spacing: f64) -> Vec<Place> {
    let mut points = line[..1].to_vec();
    for step in line.windows(2) {
        let count = ((step[1] - step[0]).norm() / spacing - 1e-6).ceil();
        points.extend(
            (1..=count as u32).map(|index| step[0].lerp(&step[1], f64::from(index) / count)),
        );
    }
    points
}

/// Points evenly apart along a line, from its one end to the other.
fn resampled(line: &[Place], spacing: f64) -> Vec<Place> {
    let length: f64 = line.windows(2).map(|step| (step[1] - step[0]).norm()).sum();
    let spacing = length / (length / spacing).ceil();
    let (mut points, mut due) = (Vec::new(), 0.0);
    for step in line.windows(2) {
        let own = (step[1] - step[0]).norm();
        while due < own - 1e-6 {
            points.push(step[0].lerp(&step[1], due / own));
            due += spacing;
        }
        due -= own;
    }
    points.extend(line.last());
    points
}

/// A curve without bumps shorter than `scale`, which keeps `level` from the walls. Its points are `spacing` apart.
pub(super) fn relaxed(
    contour: &[Place],
    room: &Raster<f32>,
    level: f64,
    scale: f64,
    spacing: f64,
) -> Vec<Place> {
    /// The last rounds push no point back, since that leaves a kink.
    const FREE_ROUNDS: usize = 6;
    let mut ring = resampled(contour, spacing);
    ring.pop();
    let count = ring.len();
    for round in (0..FREE_ROUNDS + ((scale / spacing).powi(2) as usize).min(1000)).rev() {
        let evened = |index: usize| {
            let at =
                (ring[(index + count - 1) % count] + 2.0 * ring[index] + ring[(index + 1) % count])
                    / 4.0;
            let lacking = level - room.between(at);
            let slope = |axis: Place| room.between(at + axis) - room.between(at - axis);
            match lacking > 0.0 && round >= FREE_ROUNDS {
                true => at + Place::new(slope(Place::x()), slope(Place::y())) * lacking / 2.0,
                false => at,
            }
        };
        ring = (0..count).map(evened).collect();
    }
    ring.extend(ring.first().copied());
    ring.dedup_by(|a, b| (*a - *b).norm() < 0.01 * spacing);
    ring
}
