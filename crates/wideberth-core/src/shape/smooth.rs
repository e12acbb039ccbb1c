//! Rounds the corners of a taut path. What is tested is the chords that are sent, not the curve.

use super::corner::{Corner, SHORTEST_LEG};
use super::price::Pricer;
use crate::map::GridPoint;

/// A corner that turns less than this many radians needs no rounding.
const SLIGHT: f64 = 0.05;
/// A curve may cost this share more than the corner it replaces, so it cannot drift to a wall.
const BARELY: f64 = 0.02;
/// A curve begins at most this many cells before its corner, plus three radii.
const LONGEST: f64 = 4.0;

pub(super) fn round(pricer: &Pricer<'_>, path: &[GridPoint]) -> Vec<GridPoint> {
    let mut out = Vec::with_capacity(8 * path.len());
    out.extend(path.first());
    for window in path.windows(3) {
        let from = out[out.len() - 1];
        let vertex = window[1];
        let after = window[2];
        let inward = Corner::new(from, vertex, after).inward();
        let rounded = inward.norm() > SLIGHT
            && (curve(pricer, vertex, after, &mut out)
                // A curve moves towards the obstacle, so a tight corner first backs away from it.
                || inward.norm() > 4.0 * SLIGHT
                    && [0.3, 0.8].into_iter().any(|push| {
                        let pushed = vertex - inward.normalize() * push;
                        pricer.contains(pushed)
                            && pricer.is_clear(from, pushed)
                            && pricer.is_clear(pushed, after)
                            && curve(pricer, pushed, after, &mut out)
                    }));
        if !rounded {
            out.push(vertex);
        }
    }
    out.extend(path[1..].last());
    out
}

/// Appends the widest good curve from the end of `out` round `vertex`; says if there is one.
fn curve(
    pricer: &Pricer<'_>,
    vertex: GridPoint,
    after: GridPoint,
    out: &mut Vec<GridPoint>,
) -> bool {
    let mark = out.len();
    let from = out[out.len() - 1];
    let corner = Corner::new(from, vertex, after);
    // Half of the leg ahead is left for the next corner.
    let mut depth =
        corner.back_length.min(corner.ahead_length / 2.0).min(LONGEST + 3.0 * pricer.radius);
    while depth >= SHORTEST_LEG {
        let joins = corner.back_length - depth < SHORTEST_LEG;
        let first = if joins { from } else { vertex + corner.back * depth };
        let last = vertex + corner.ahead * depth;
        out.extend((!joins).then_some(first));
        let begin = out.len() - 1;
        let arc = (2.0 * (last - first).norm() + (first - vertex).norm() + depth) / 3.0;
        let chords = ((arc + 0.5) as u32).max(2);
        out.extend((1..=chords).map(|i| {
            let t = f64::from(i) / f64::from(chords);
            vertex + (first - vertex) * ((1.0 - t) * (1.0 - t)) + (last - vertex) * (t * t)
        }));
        let sharp = pricer.price_of(&[first, vertex, last]);
        if pricer.price_of(&out[begin..]) <= sharp * (1.0 + BARELY)
            && out[begin..].windows(2).all(|chord| pricer.is_clear(chord[0], chord[1]))
        {
            return true;
        }
        out.truncate(mark);
        depth /= 2.0;
    }
    false
}
