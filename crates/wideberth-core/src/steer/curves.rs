//! The ways from one state to another across open floor: an arc, a line and an arc, or three
//! arcs. Driven forwards these hold Dubins's shortest path. With reverse they hold those of Reeds
//! and Shepp that have three parts. A turn on the spot is an arc of radius 0.

use std::f64::consts::TAU;

use super::motion::{Motion, State};
use crate::map::GridPoint;
use crate::map::wrapped;
use crate::robot::polygon::left_of;
use crate::tolerance::{NO_CHANGE, SAME_PLACE};

/// Three motions, of which any may be empty.
pub(crate) type Curve = [Motion; 3];

/// An end of a curve.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub(crate) state: State,
    /// Whether the robot may face any way there.
    pub(crate) any_yaw: bool,
}

impl From<State> for Target {
    fn from(state: State) -> Self {
        Self { state, any_yaw: false }
    }
}

impl Target {
    /// The radii of the circles to leave or reach it on, which are positive on its left.
    fn radii<'a>(&self, radii: &'a [f64]) -> &'a [f64] {
        if self.any_yaw { &[0.0] } else { radii }
    }

    fn centre(&self, radius: f64) -> GridPoint {
        self.state.at + left_of(self.state.facing) * radius
    }
}

/// Calls `offer` with each curve whose arcs have one of `radii`, and with its first yaw. One whose
/// line, of a signed length, is not `worth_it` is left out.
pub(super) fn each(
    from: &Target,
    to: &Target,
    radii: &[f64],
    may_reverse: bool,
    worth_it: impl Fn(f64) -> bool,
    mut offer: impl FnMut(f64, Curve),
) {
    let arc = |radius: f64, turn: f64| {
        let turn = wrapped(turn);
        let turn = if turn.abs() < NO_CHANGE { 0.0 } else { turn };
        let is_backwards = radius * turn < 0.0;
        let turn = if is_backwards && !may_reverse { turn + TAU.copysign(radius) } else { turn };
        Motion::arc(radius * turn, turn)
    };
    let yaw_of = |direction: GridPoint| libm::atan2(direction.y, direction.x);
    for &first in from.radii(radii) {
        for &last in to.radii(radii) {
            let between = to.centre(last) - from.centre(first);
            let squared = between.norm_squared();
            if squared < SAME_PLACE * SAME_PLACE {
                let is_free = from.any_yaw || to.any_yaw;
                let turn = if is_free { 0.0 } else { to.state.yaw - from.state.yaw };
                let yaw = if from.any_yaw { to.state.yaw } else { from.state.yaw };
                if first == last {
                    offer(yaw, [arc(first, turn), Motion::default(), Motion::default()]);
                }
                continue;
            }
            // The line lies `sideways` farther from one centre than from the other.
            let sideways = last - first;
            let length = (squared - sideways * sideways).sqrt();
            let lengths = [length, -length].into_iter().take(1 + usize::from(may_reverse));
            for distance in lengths.filter(|&length| !length.is_nan() && worth_it(length)) {
                let yaw = yaw_of(between * distance - left_of(between) * sideways);
                let [leaving, arriving] =
                    [from, to].map(|end| if end.any_yaw { yaw } else { end.state.yaw });
                let line = Motion::arc(distance, 0.0);
                offer(leaving, [arc(first, yaw - leaving), line, arc(last, arriving - yaw)]);
            }
            let height = (4.0 * first * first / squared - 0.25).sqrt();
            if first == last && !height.is_nan() {
                for side in [height, -height] {
                    let to_middle = between / 2.0 + left_of(between) * side;
                    let [enter, leave] =
                        [to_middle, to_middle - between].map(|arm| yaw_of(left_of(arm) / first));
                    let turns = [enter - from.state.yaw, leave - enter, to.state.yaw - leave];
                    let curve = [arc(first, turns[0]), arc(-first, turns[1]), arc(first, turns[2])];
                    offer(from.state.yaw, curve);
                }
            }
        }
    }
}

/// The same for a robot that may move sideways. It turns before, after or while it does.
pub(super) fn each_slide(from: &Target, to: &Target, mut offer: impl FnMut(f64, Curve)) {
    let first = if from.any_yaw { State { at: from.state.at, ..to.state } } else { from.state };
    let turn = if to.any_yaw { 0.0 } else { wrapped(to.state.yaw - first.yaw) };
    let turn = if turn.abs() < NO_CHANGE { 0.0 } else { turn };
    let (spin, nothing) = (Motion::arc(0.0, turn), Motion::default());
    let [before, after] = [first, first.after(spin)].map(|state| state.see(to.state.at));
    offer(first.yaw, [Motion::slide(before, turn), nothing, nothing]);
    if turn != 0.0 {
        offer(first.yaw, [Motion::slide(before, 0.0), spin, nothing]);
        offer(first.yaw, [spin, Motion::slide(after, 0.0), nothing]);
    }
}
