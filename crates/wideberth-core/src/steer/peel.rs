//! Leaves a wall that runs close beside the body. Any of the search's own arcs would swing the
//! tail into it, but a very gentle one gains a little room, in which a sharper one fits.

use super::motion::{Motion, Segment, State};
use super::space::StateSpace;

/// A body with less room than this share of its core's radius may need peeling off.
const CLOSE: f64 = 0.15;
/// The gentlest arc has the tightest one's curvature, halved this many times.
const HALVINGS: i32 = 12;
const MOST_STEPS: usize = 64;

/// Chains of motions from `root`, each of which ends with room to spare. With `time` at -1 they
/// run against time, as a tree from the goal does.
pub(super) fn chains(space: &StateSpace<'_>, root: State, time: f64) -> Vec<Vec<Motion>> {
    let room = CLOSE * space.sweep.body.core_radius;
    if space.sweep.fits_with(&root, room) {
        return Vec::new();
    }
    let mut gaps = (1..=HALVINGS).map(|halvings| room * 0.5f64.powi(halvings));
    let kept = gaps.find(|&gap| space.sweep.fits_with(&root, 2.0 * gap)).unwrap_or(0.0);
    let chain = |distance: f64, side: f64| {
        let (mut from, mut motions) = (root, Vec::new());
        while motions.len() < MOST_STEPS {
            let sharpest_first = (0..=HALVINGS)
                .map(|halvings| side * distance / space.radius * 0.5f64.powi(halvings));
            let mut arcs = sharpest_first.map(|turn| Motion::arc(distance, turn));
            let motion = arcs.find(|&motion| {
                space.sweep.keeps(kept, &from, motion, &from.after(motion))
                    && space.sweep.is_clear(&Segment { from, motion })
                    && space.allows(&Segment { from, motion }, time)
            })?;
            from = from.after(motion);
            motions.push(motion);
            if space.sweep.fits_with(&from, room) {
                return Some(motions);
            }
        }
        None
    };
    let gears = [time, -time].into_iter().take(1 + usize::from(space.may_reverse));
    gears
        .flat_map(|gear| [1.0, -1.0].map(|side| chain(gear * space.stride / 3.0, side)))
        .flatten()
        .collect()
}
