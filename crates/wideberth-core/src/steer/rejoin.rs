//! Puts a robot back on the path that it was following, in the manoeuvre that it had begun.

use super::motion::{Segment, State, states_along};
use super::shorten::price_of;
use super::space::StateSpace;
use crate::map::{GridPoint, wrapped};
use crate::path::nearest_pass;

/// How many of the first segments belong to a manoeuvre, which ends with its last change of gear.
pub(crate) fn manoeuvre(space: &StateSpace<'_>, segments: &[Segment]) -> usize {
    let (mut count, mut since) = (0, 0.0);
    for (index, pair) in segments.windows(2).enumerate() {
        since += pair[0].motion.length();
        if since > horizon(space) {
            break;
        }
        if pair[0].motion.gear() != pair[1].motion.gear() {
            (count, since) = (index + 1, 0.0);
        }
    }
    count
}

/// In cells: how far ahead the path is joined, and how long one run of a manoeuvre may be.
fn horizon(space: &StateSpace<'_>) -> f64 {
    4.0 * (space.radius + space.stride)
}

/// The rest of `old` for a robot at `start`. It repeats the old motions from where it is, up to
/// some change of gear, and then joins the old path by a curve. Only those parts are swept.
/// A path that `keeps_a_side` is joined sooner, since a long curve would cut back to the middle.
pub(crate) fn rejoin(
    space: &StateSpace<'_>,
    old: &[Segment],
    start: State,
    keeps_a_side: bool,
) -> Option<Vec<Segment>> {
    let farthest = horizon(space) / if keeps_a_side { 4.0 } else { 1.0 };
    let rest = ahead_of(space, old, &start)?;
    let mut best: Option<(f64, Vec<Segment>)> = None;
    let mut repeated: Vec<Segment> = Vec::new();
    let mut from = start;
    // It may repeat one segment more than the manoeuvre, which is often all that is left.
    for (index, segment) in rest.iter().enumerate().take(manoeuvre(space, &rest) + 2) {
        let before = repeated.last().map(|segment| segment.motion.gear());
        if index <= 1 || before != Some(segment.motion.gear()) {
            let mut length = 0.0;
            for (last, skipped) in rest.iter().enumerate().skip(index) {
                let after = &rest[last + 1..];
                let gears = [before, after.first().map(|segment| segment.motion.gear())];
                let ends = [from, skipped.end()].map(Into::into);
                if let Some(join) = space.join([&ends[0], &ends[1]], gears, f64::INFINITY, true) {
                    let segments = [&repeated, &join.segments, after].concat();
                    let price = price_of(space, &segments);
                    if best.as_ref().is_none_or(|best| price < best.0) {
                        best = Some((price, segments));
                    }
                }
                length += skipped.motion.length();
                if length > farthest {
                    break;
                }
            }
        }
        let again = Segment { from, ..*segment };
        if !space.is_open(&again) {
            break;
        }
        from = again.end();
        repeated.push(again);
    }
    best.map(|(_, segments)| segments)
}

/// The segments that a robot has still to drive, the first of them cut where it stands.
fn ahead_of(space: &StateSpace<'_>, old: &[Segment], robot: &State) -> Option<Vec<Segment>> {
    /// In cells.
    const AS_NEAR: f64 = 0.5;
    let states: Vec<State> = states_along(old).collect();
    let offset = |index: usize| {
        let turn = wrapped(states[index].yaw - robot.yaw).abs();
        (states[index].at - robot.at).norm() + space.sweep.body.reach() * turn
    };
    let mut reached = nearest_pass(0..states.len(), offset, AS_NEAR)?;
    for (index, segment) in old.iter().enumerate() {
        let chords = segment.parts(|_| false).count();
        if reached < chords {
            let here = &states[states.len() - states_along(&old[index..]).count() + reached];
            let beyond = match segment.motion.gear() {
                0 => wrapped(robot.yaw - here.yaw) / segment.motion.turn,
                _ => {
                    let way = GridPoint::new(segment.motion.distance, segment.motion.sideways);
                    here.see(robot.at).dot(&way) / way.norm_squared()
                }
            };
            let done = (reached as f64 / chords as f64 + beyond).min(1.0);
            let from = segment.from.after(segment.motion.scaled(done));
            let first = Segment { from, motion: segment.motion.scaled(1.0 - done) };
            let rest = old[index + 1..].iter().copied();
            return Some((done < 1.0).then_some(first).into_iter().chain(rest).collect());
        }
        reached -= chords;
    }
    None
}
