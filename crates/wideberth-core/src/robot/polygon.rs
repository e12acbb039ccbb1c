//! Plane geometry on polygons, which are lists of corners in any one unit.

use nalgebra::Vector2;

use crate::tolerance::TINY;

pub(crate) type Corner = Vector2<f64>;

/// Parts of a user's polygon that are nearer to each other than this many metres touch.
const TOUCHING: f64 = 1e-6;

/// A vector turned a quarter to the left.
#[inline]
pub(crate) fn left_of(vector: Corner) -> Corner {
    Corner::new(-vector.y, vector.x)
}

#[inline]
pub(crate) fn edges(corners: &[Corner]) -> impl Iterator<Item = (Corner, Corner)> + '_ {
    let next = |index: usize| corners[if index + 1 == corners.len() { 0 } else { index + 1 }];
    corners.iter().enumerate().map(move |(index, &corner)| (corner, next(index)))
}

/// Positive if the corners run anticlockwise.
pub(crate) fn area(corners: &[Corner]) -> f64 {
    edges(corners).map(|(from, to)| from.perp(&to)).sum::<f64>() / 2.0
}

/// The point of the segment `a`-`b` nearest to `position`.
#[inline]
pub(crate) fn project(position: Corner, a: Corner, b: Corner) -> Corner {
    let along = b - a;
    a + along * ((position - a).dot(&along) / along.norm_squared().max(TINY)).clamp(0.0, 1.0)
}

/// The square of the distance between two segments.
#[inline]
pub(crate) fn squared_gap((a, b): (Corner, Corner), (c, d): (Corner, Corner)) -> f64 {
    let straddles = |p: Corner, q: Corner, from: Corner, to: Corner| {
        (to - from).perp(&(p - from)) * (to - from).perp(&(q - from)) < 0.0
    };
    if straddles(a, b, c, d) && straddles(c, d, a, b) {
        return 0.0;
    }
    let to = |point: Corner, from, to| (project(point, from, to) - point).norm_squared();
    to(a, c, d).min(to(b, c, d)).min(to(c, a, b)).min(to(d, a, b))
}

/// The distance between two convex polygons with anticlockwise corners, which is negative if they
/// overlap. One may be a segment or a point. A result of at least `enough` may be too small.
pub(crate) fn convex_gap(a: &[Corner], b: &[Corner], enough: f64) -> f64 {
    let mut widest = f64::NEG_INFINITY;
    for (own, other) in [(a, b), (b, a)] {
        for (from, to) in edges(own) {
            let Some(along) = (to - from).try_normalize(TINY) else { continue };
            let outside = other.iter().map(|corner| (corner - from).perp(&along));
            widest = widest.max(outside.fold(f64::INFINITY, f64::min));
            if widest >= enough {
                return widest;
            }
        }
    }
    if widest <= 0.0 && a.len().max(b.len()) > 2 {
        return widest;
    }
    let gaps = edges(a).flat_map(|own| edges(b).map(move |other| squared_gap(own, other)));
    gaps.fold(f64::INFINITY, f64::min).sqrt()
}

pub(crate) fn contains(corners: &[Corner], point: Corner) -> bool {
    let passes_to_the_right = |(from, to): &(Corner, Corner)| {
        (from.y > point.y) != (to.y > point.y)
            && from.x + (point.y - from.y) * (to.x - from.x) / (to.y - from.y) > point.x
    };
    edges(corners).filter(passes_to_the_right).count() % 2 == 1
}

/// The distance from a point to the boundary, which is negative outside.
pub(crate) fn depth(corners: &[Corner], point: Corner) -> f64 {
    let squares =
        edges(corners).map(|(from, to)| (project(point, from, to) - point).norm_squared());
    let distance = squares.fold(f64::INFINITY, f64::min).sqrt();
    if contains(corners, point) { distance } else { -distance }
}

/// Whether anticlockwise corners never turn right.
pub(crate) fn is_convex(corners: &[Corner]) -> bool {
    let afters = corners.iter().cycle().skip(2);
    edges(corners).zip(afters).all(|((from, to), after)| (to - from).perp(&(after - to)) >= 0.0)
}

/// Fills `hull` with the convex hull of `points`, anticlockwise. It sorts the points.
#[inline]
pub(crate) fn hull_into(points: &mut [Corner], hull: &mut Vec<Corner>) {
    points.sort_unstable_by(|a, b| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x)));
    hull.clear();
    let add = |hull: &mut Vec<Corner>, fixed: usize, point: Corner| {
        while let [.., before, last] = hull[fixed..]
            && (last - before).perp(&(point - last)) <= 0.0
        {
            hull.pop();
        }
        hull.push(point);
    };
    points.iter().for_each(|&point| add(hull, 0, point));
    let top = hull.len() - 1;
    points.iter().rev().skip(1).for_each(|&point| add(hull, top, point));
    hull.truncate((hull.len() - 1).max(1));
}

pub(crate) fn hull(mut points: Vec<Corner>) -> Vec<Corner> {
    let mut hull = Vec::new();
    hull_into(&mut points, &mut hull);
    hull
}

/// The convex hull of the squares that reach `margin` to each side of each point.
pub(crate) fn grown(points: &[Corner], margin: f64) -> Vec<Corner> {
    let shifts = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(Corner::from);
    hull(points.iter().flat_map(|point| shifts.map(|shift| point + shift * margin)).collect())
}

/// Anticlockwise corners with every edge moved inwards by `margin`. A corner moves at most four
/// times as far, so the tip of a spike stays.
pub(crate) fn shrunk(corners: &[Corner], margin: f64) -> Vec<Corner> {
    let afters = corners.iter().cycle().skip(2);
    let moved = edges(corners).zip(afters).map(|((before, corner), after)| {
        let [a, b] = [corner - before, after - corner].map(|edge| left_of(edge.normalize()));
        corner + ((a + b) / (1.0 + a.dot(&b)).max(TINY)).cap_magnitude(4.0) * margin
    });
    moved.collect()
}

/// The least distance between two parallel lines that hold a convex polygon.
pub(crate) fn width(hull: &[Corner]) -> f64 {
    let across = |(from, to): (Corner, Corner)| {
        let along = (to - from).normalize();
        hull.iter().map(|corner| along.perp(&(corner - from))).fold(0.0, f64::max)
    };
    edges(hull).map(across).fold(f64::INFINITY, f64::min)
}

/// The least and the greatest of the corners, along each axis.
pub(crate) fn bounds(corners: &[Corner]) -> [Corner; 2] {
    corners.iter().fold([corners[0]; 2], |[low, high], corner| [low.inf(corner), high.sup(corner)])
}

/// The centre of a disc inside the polygon that is the largest, or very nearly. Among equal
/// ones it is the nearest to the origin.
pub(crate) fn deepest_point(corners: &[Corner]) -> Corner {
    const GRID: i32 = 8;
    const ROUNDS: usize = 24;
    const PULL_TO_ORIGIN: f64 = 0.01;
    let score = |point: &Corner| depth(corners, *point) - PULL_TO_ORIGIN * point.norm();
    let [low, high] = bounds(corners);
    // A thin outline may lie between the points of the first grid, but never far from its edges.
    let beside_edges =
        edges(corners).map(|(from, to)| (from + to) / 2.0 + left_of(to - from) * 1e-4);
    let mut candidates: Vec<Corner> = beside_edges.chain([Corner::zeros()]).collect();
    let mut best = (low + high) / 2.0;
    let mut spacing = (high - low) / f64::from(2 * GRID);
    for _ in 0..ROUNDS {
        let steps = (-GRID..=GRID).flat_map(|x| (-GRID..=GRID).map(move |y| [x, y].map(f64::from)));
        candidates.extend(steps.map(|step| best + spacing.component_mul(&Corner::from(step))));
        let scored = candidates.drain(..).map(|point| (score(&point), point));
        best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(best, |(_, point)| point);
        spacing /= 3.0;
    }
    best
}

/// A user's corners, anticlockwise and without those that repeat the one before or the first. An
/// error says why they make no simple polygon of `most` corners within `reach` of the origin.
pub(crate) fn simple(corners: &[[f64; 2]], most: usize, reach: f64) -> Result<Vec<Corner>, String> {
    let mut corners: Vec<Corner> = corners.iter().copied().map(Corner::from).collect();
    corners.dedup_by(|a, b| (*a - *b).norm() < TOUCHING);
    if let [first, .., last] = corners[..]
        && (first - last).norm() < TOUCHING
    {
        corners.pop();
    }
    check(&corners, most, reach)?;
    if area(&corners) < 0.0 {
        corners.reverse();
    }
    Ok(corners)
}

fn check(corners: &[Corner], most: usize, reach: f64) -> Result<(), String> {
    let show = |corner: Corner| format!("({}, {})", corner.x, corner.y);
    let count = corners.len();
    let is_within_reach = |corner: &Corner| corner.norm() <= reach;
    if let Some(&far) = corners.iter().find(|corner| !is_within_reach(corner)) {
        return Err(format!(
            "has the corner {}, but each must be within {reach} m of the origin",
            show(far)
        ));
    }
    if !(3..=most).contains(&count) {
        return Err(format!("has {count} different corners, but needs from 3 to {most}"));
    }
    let hull = self::hull(corners.to_vec());
    if hull.len() < 3 || width(&hull) < TOUCHING {
        return Err("has no area: its corners lie on one line".into());
    }
    let edges: Vec<_> = self::edges(corners).collect();
    for (index, &one) in edges.iter().enumerate() {
        // The first edge is the neighbour of the last.
        let others = edges[..count - usize::from(index == 0)].iter().skip(index + 2);
        for &other in others {
            if squared_gap(one, other) < TOUCHING * TOUCHING {
                let [a, b, c, d] = [one.0, one.1, other.0, other.1].map(show);
                return Err(format!(
                    "crosses itself: the edge from {a} to {b} meets that from {c} to {d}"
                ));
            }
        }
    }
    Ok(())
}
