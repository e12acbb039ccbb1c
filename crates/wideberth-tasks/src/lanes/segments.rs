//! How two straight lanes lie to each other.

use wideberth_core::Point2;

pub(super) type Point = Point2<f64>;
pub(super) type Segment = [Point; 2];

/// Points within these metres of each other are one.
pub(super) const SAME: f64 = 0.002;

/// The point of a segment that is nearest to another.
pub(super) fn foot([a, b]: Segment, point: Point) -> Point {
    a.lerp(
        &b,
        ((point - a).dot(&(b - a)) / (b - a).norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0),
    )
}

pub(super) fn distance(line: Segment, point: Point) -> f64 {
    (foot(line, point) - point).norm()
}

/// A quick test of whether two are surely more than these metres apart.
pub(super) fn are_apart([a, b]: Segment, [c, d]: Segment, metres: f64) -> bool {
    (0..2).any(|axis| {
        a[axis].min(b[axis]) > c[axis].max(d[axis]) + metres
            || c[axis].min(d[axis]) > a[axis].max(b[axis]) + metres
    })
}

pub(super) fn bearing([a, b]: Segment) -> f64 {
    (b.y - a.y).atan2(b.x - a.x)
}

/// Where two cross, away from the ends of both.
pub(super) fn crossing([a, b]: Segment, [c, d]: Segment) -> Option<Point> {
    let across = (b - a).perp(&(d - c));
    let shares = [(c - a).perp(&(d - c)) / across, (c - a).perp(&(b - a)) / across];
    let at = a.lerp(&b, shares[0]);
    let is_parallel = across.abs() < 1e-4 * (b - a).norm() * (d - c).norm();
    (!is_parallel
        && shares.iter().all(|share| (0.0..=1.0).contains(share))
        && [a, b, c, d].iter().all(|end| (end - at).norm() > SAME))
    .then_some(at)
}

/// Where two opposite lanes run side by side for a metre, too close for robots of this `width` to
/// pass, and how far apart they are there. Lanes that meet at a node must come close, and do not count.
pub(super) fn too_close([a, b]: Segment, [c, d]: Segment, width: f64) -> Option<(Point, f64)> {
    const OPPOSITE: f64 = -0.97;
    const SHORTEST: f64 = 1.0;
    let (length, along) = ((b - a).norm(), (b - a).normalize());
    if along.dot(&(d - c)) > OPPOSITE * (d - c).norm()
        || [a, b].iter().any(|own| [c, d].iter().any(|other| (own - other).norm() < SAME))
    {
        return None;
    }
    let [first, last] = [d, c].map(|end| along.dot(&(end - a)).clamp(0.0, length));
    let gap = |metres: f64| distance([c, d], a + along * metres);
    let widest = gap(first).max(gap(last));
    (last - first >= SHORTEST && (SAME..width).contains(&widest))
        .then(|| (a + along * first.midpoint(last), widest))
}

/// Whether a lane runs nearly along another, in either direction, closer than robots can pass.
pub(super) fn crowd(line: Segment, other @ [a, b]: Segment, width: f64) -> bool {
    /// The sine of the least angle between lanes that meet at a node.
    const NARROWEST_FORK: f64 = 0.26;
    const SHORTEST: f64 = 0.3;
    let (own, theirs) = ((line[1] - line[0]).normalize(), (b - a).normalize());
    if own.perp(&theirs).abs() > NARROWEST_FORK {
        return false;
    }
    let [first, last] =
        [a, b].map(|end| own.dot(&(end - line[0])).clamp(0.0, (line[1] - line[0]).norm()));
    let gap = |metres: f64| distance(other, line[0] + own * metres);
    (last - first).abs() > SHORTEST
        && (gap(first).min(gap(last)) < width || crossing(line, other).is_some())
}
