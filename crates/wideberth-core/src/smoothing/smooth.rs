//! Rounds the corners of a taut path with circular arcs. What is tested is the chords that are
//! sent, not the arcs.

use super::corner::{Corner, SHORTEST_LEG};
use super::price::Pricer;
use crate::map::GridPoint;
use crate::tolerance::SAME_PLACE;

/// A corner that turns less than this many radians needs no rounding.
const SLIGHT: f64 = 0.05;
/// An arc that is wider than it must be may cost this share more than its corner, so that it
/// cannot drift to a wall.
const BARELY: f64 = 0.02;
/// Beside terrain, even an arc that is needed may cost only this share more.
const BESIDE_TERRAIN: f64 = 0.1;
/// An arc begins at most this many cells before its corner, plus three radii.
const LONGEST: f64 = 4.0;
/// How far a corner may back away from its obstacle, in depths of its arc, to make room for it.
const PUSHES: [f64; 3] = [0.6, 1.2, 2.5];
/// A push is judged by the price of a stretch of open floor this many times as long as its reach.
const PUSHED_STRETCH: f64 = 12.0;
/// A push is at least this many cells.
const LEAST_PUSH: f64 = 0.15;

pub(super) fn round(pricer: &Pricer<'_>, path: &[GridPoint]) -> Vec<GridPoint> {
    let mut out = Vec::with_capacity(12 * path.len());
    out.extend(path.first());
    for index in 1..path.len().saturating_sub(1) {
        let next = path
            .get(index + 2)
            .map(|&beyond| Corner::new(path[index], path[index + 1], beyond).tangent());
        let turn = Turn { pricer, vertex: path[index], after: path[index + 1], next };
        if !turn.round(&mut out) {
            out.push(path[index]);
        }
    }
    out.extend(path[1..].last().filter(|&end| out.last() != Some(end)));
    out
}

/// The corner at `vertex`, coming from the end of the path so far.
#[derive(Clone, Copy)]
struct Turn<'a> {
    pricer: &'a Pricer<'a>,
    vertex: GridPoint,
    after: GridPoint,
    /// The tangent of the corner at `after`; `None` if the path ends there.
    next: Option<f64>,
}

impl Turn<'_> {
    /// Appends the widest good arc, and says whether there is one.
    fn round(&self, out: &mut Vec<GridPoint>) -> bool {
        let from = out[out.len() - 1];
        let corner = Corner::new(from, self.vertex, self.after);
        let tightest = self.pricer.tightest_bend;
        if corner.inward().norm() <= SLIGHT.min(SHORTEST_LEG / tightest) {
            return false;
        }
        let needed = (tightest * corner.tangent()).max(SHORTEST_LEG);
        let mut reach = self.room(&corner).min(needed.max(LONGEST + 3.0 * self.pricer.radius));
        while reach > 1.3 * needed {
            if self.arc(reach, Some(BARELY), out) {
                return true;
            }
            reach /= 2.0;
        }
        // An arc moves towards the obstacle, so a tight corner backs away from it first.
        let mut reach = self.room(&corner).min(needed);
        while reach >= SHORTEST_LEG {
            if self.arc(reach, self.dearest(), out)
                || PUSHES.iter().any(|share| self.pushed_arc(&corner, reach, *share, out))
            {
                return true;
            }
            reach *= 0.6;
        }
        false
    }

    /// The share that a needed arc may cost more than its corner.
    fn dearest(&self) -> Option<f64> {
        self.pricer.is_graded.then_some(BESIDE_TERRAIN)
    }

    /// How far from the vertex an arc may begin. The next corner is left room for the same radius.
    fn room(&self, corner: &Corner) -> f64 {
        let own = corner.tangent();
        let ahead = self.next.map_or(corner.ahead_length, |next| {
            let share = (corner.ahead_length * own / (own + next)).max(SHORTEST_LEG);
            share.min(corner.ahead_length - SHORTEST_LEG - SAME_PLACE)
        });
        corner.back_length.min(ahead)
    }

    fn pushed_arc(
        &self,
        corner: &Corner,
        reach: f64,
        share: f64,
        out: &mut Vec<GridPoint>,
    ) -> bool {
        let from = out[out.len() - 1];
        let depth = reach * (corner.angle() / 4.0).min(1.0);
        let vertex = self.vertex - corner.inward().normalize() * share * depth.max(LEAST_PUSH);
        let pushed = Self { vertex, ..*self };
        let moved = Corner::new(from, vertex, self.after);
        let reach = pushed.room(&moved).min(reach * moved.tangent() / corner.tangent());
        reach >= SHORTEST_LEG
            && self.pricer.contains(vertex)
            && self.pricer.is_clear(from, vertex - (vertex - from).normalize() * reach)
            && self.pricer.is_clear(vertex + moved.ahead * reach, self.after)
            && self.dearest().is_none_or(|share| {
                let [old, new] =
                    [self.vertex, vertex].map(|by| self.pricer.price_of(&[from, by, self.after]));
                new - old <= share * old.min(PUSHED_STRETCH * reach)
            })
            && pushed.arc(reach, self.dearest(), out)
    }

    /// Appends the arc that touches both legs `reach` from the vertex, if it is safe and costs
    /// at most the share `dearest` more than the corner.
    fn arc(&self, reach: f64, dearest: Option<f64>, out: &mut Vec<GridPoint>) -> bool {
        let (mark, from) = (out.len(), out[out.len() - 1]);
        let corner = Corner::new(from, self.vertex, self.after);
        // A stub of a leg before the arc, or between it and the path's end, becomes part of its chords.
        let stub = |length: f64| if length < SHORTEST_LEG { length } else { 0.0 };
        let lead = stub(corner.back_length - reach);
        let tail = if self.next.is_none() { stub(corner.ahead_length - reach) } else { 0.0 };
        let ends_the_path = self.next.is_none() && corner.ahead_length - reach < SHORTEST_LEG;
        let first = self.vertex + corner.back * reach;
        let last = if ends_the_path { self.after } else { self.vertex + corner.ahead * reach };
        if corner.back_length - reach >= SHORTEST_LEG {
            out.push(first);
        }
        let begin = out.len() - 1;

        let radius = reach / corner.tangent();
        let length = lead + radius * corner.angle() + tail;
        let chords = ((length + 0.5) as u32).max(2);
        let step = length / f64::from(chords);
        let to_centre = (corner.ahead - corner.back * corner.ahead.dot(&corner.back)).normalize();
        let turn_by = |length: f64| {
            let (sin, cos) = libm::sincos(length / radius);
            nalgebra::Complex::new(cos, sin)
        };
        let each_chord = turn_by(step);
        let mut turned = if lead > 0.0 { turn_by(step - lead) } else { each_chord };
        for _ in 1..chords {
            out.push(first + (to_centre * (1.0 - turned.re) - corner.back * turned.im) * radius);
            turned *= each_chord;
        }
        out.push(last);

        let arc = &out[begin..];
        let is_cheap = |share: f64| {
            self.pricer.price_of(arc)
                <= self.pricer.price_of(&[arc[0], self.vertex, last]) * (1.0 + share)
        };
        let is_good = length >= 2.0 * SHORTEST_LEG * 0.75
            && arc
                .iter()
                .all(|&point| self.pricer.contains(point) || point == last || point == from)
            && dearest.is_none_or(is_cheap)
            && arc.windows(2).all(|chord| self.pricer.is_clear(chord[0], chord[1]));
        if !is_good {
            out.truncate(mark);
        }
        is_good
    }
}
