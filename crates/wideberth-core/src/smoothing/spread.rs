//! Gives each corner of a taut path the room that its arc needs.
//!
//! An arc of the radius `r` round a corner takes `r * tangent` from each of its legs. Where a leg
//! is too short for both of its corners, their vertices are dropped, joined or moved apart.

use super::corner::{Corner, SHORTEST_LEG};
use super::price::Pricer;
use crate::map::GridPoint;

/// The most changes for each vertex.
const MOST_TRIES: usize = 6;
/// A shortage of fewer cells than this is none.
const ENOUGH: f64 = 0.01;
/// What a path may cost more, in cells of open floor, for each cell of shortage that it loses.
const WORTH: f64 = 4.0;
/// Beside terrain, a higher price would buy a way through it.
const WORTH_BESIDE_TERRAIN: f64 = 1.0;
/// A change that ends a shortage and costs less than this many cells is taken at once.
const CHEAP: f64 = 0.4;

pub(super) fn spread(pricer: &Pricer<'_>, mut path: Vec<GridPoint>) -> Vec<GridPoint> {
    let mut budget = MOST_TRIES * path.len();
    let mut leg = 0;
    while leg + 1 < path.len() {
        if budget > 0 && shortage(pricer, &path, leg) > ENOUGH && mend(pricer, &mut path, leg) {
            budget -= 1;
            // The change may have shortened the leg before, or removed this one.
            leg = leg.saturating_sub(1);
        } else {
            leg += 1;
        }
    }
    path
}

/// By how many cells the leg from vertex `leg` is too short for the arcs at its ends.
fn shortage(pricer: &Pricer<'_>, path: &[GridPoint], leg: usize) -> f64 {
    let taken = |vertex: usize| match path.get(vertex.wrapping_sub(1)).zip(path.get(vertex + 1)) {
        Some((&before, &after)) => (pricer.tightest_bend
            * Corner::new(before, path[vertex], after).tangent())
        .max(SHORTEST_LEG),
        None => 0.0,
    };
    (taken(leg) + taken(leg + 1) - (path[leg + 1] - path[leg]).norm()).max(0.0)
}

/// Makes the change to a short leg's vertices that does the most good, if any does good.
fn mend(pricer: &Pricer<'_>, path: &mut Vec<GridPoint>, leg: usize) -> bool {
    // The path's ends stay. The legs around the others feel a change up to two vertices away.
    let moving = leg.max(1)..(leg + 2).min(path.len() - 1);
    let felt = moving.start.saturating_sub(3)..(moving.end + 3).min(path.len());
    let (before, after) = (path[moving.start - 1], path[moving.end]);
    let judge = |vertices: &[GridPoint]| {
        let near =
            [&path[felt.start..moving.start], vertices, &path[moving.end..felt.end]].concat();
        (0..near.len() - 1).map(|leg| shortage(pricer, &near, leg)).sum::<f64>()
    };
    let legs = |vertices: &[GridPoint]| [&[before], vertices, &[after]].concat();
    let own = &path[moving.clone()];
    let (old_shortage, old_price) = (judge(own), pricer.price_of(&legs(own)));
    let mut best: Option<(f64, Vec<GridPoint>)> = None;
    for vertices in changes(before, own, after, shortage(pricer, path, leg)) {
        let left = judge(&vertices);
        if left > old_shortage - ENOUGH || !vertices.iter().all(|&vertex| pricer.contains(vertex)) {
            continue;
        }
        let legs = legs(&vertices);
        let dearer = pricer.price_of(&legs) - old_price;
        let worth = if pricer.is_graded { WORTH_BESIDE_TERRAIN } else { WORTH };
        let good = worth * (old_shortage - left) + CHEAP - dearer;
        if good > best.as_ref().map_or(0.0, |best| best.0)
            && legs.windows(2).all(|leg| pricer.is_clear(leg[0], leg[1]))
        {
            best = Some((good, vertices));
            if left <= ENOUGH && dearer < CHEAP {
                break;
            }
        }
    }
    let Some((_, vertices)) = best else { return false };
    path.splice(moving, vertices);
    true
}

/// What one or two vertices between `before` and `after` might become, the likeliest first.
fn changes(
    before: GridPoint,
    own: &[GridPoint],
    after: GridPoint,
    shortage: f64,
) -> Vec<Vec<GridPoint>> {
    let steps = [shortage + 0.1, 0.5 * shortage + 0.05, 2.0 * shortage + 1.0];
    match *own {
        [only] => {
            let Corner { back, ahead, .. } = Corner::new(before, only, after);
            let shifts = steps
                .into_iter()
                .flat_map(|step| [ahead, back, -back, -ahead].map(|way| way * step));
            [vec![]].into_iter().chain(shifts.map(|shift| vec![only + shift])).collect()
        }
        [first, second] => {
            let Corner { back, ahead: between, .. } = Corner::new(before, first, second);
            let ahead = Corner::new(first, second, after).ahead;
            // Where the outer legs meet, if both turn the same way.
            let meeting = (second - first).perp(&ahead) / -back.perp(&ahead);
            let joined = [first - back * meeting]
                .into_iter()
                .filter(|_| (0.0..4.0 * (second - first).norm()).contains(&meeting));
            let singles =
                joined.chain([(first + second) / 2.0, first, second]).map(|vertex| vec![vertex]);
            let ways = [
                (back, ahead),
                (back, ahead * 0.0),
                (back * 0.0, ahead),
                (-between, between),
                (-between, between * 0.0),
                (between * 0.0, between),
            ];
            let pairs = steps
                .into_iter()
                .flat_map(|step| ways.map(|(a, b)| vec![first + a * step, second + b * step]));
            singles.chain(pairs).collect()
        }
        _ => Vec::new(),
    }
}
