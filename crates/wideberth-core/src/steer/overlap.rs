//! What a body that begins with an overlap may go on touching: only that obstacle, and no deeper.

use rustc_hash::FxHashSet;

use super::body::Body;
use super::motion::State;
use super::sweep::Sweep;
use crate::Costmap;

/// An overlap is slight if it is no deeper than this share of the core's radius.
const SLIGHT: f64 = 1.0 / 3.0;
/// The metres by which an overlap may deepen. A body cannot turn away from a wall at its side
/// without its tail swinging a little nearer.
const TAIL_SWING: f64 = 0.005;
/// Cells that are at most this far apart along each axis belong to one obstacle, such as a rough wall.
const JOINED: usize = 2;

/// The body, less the depth of its overlap at `state` and `slack` times the swing of its tail.
/// A way out is clear for what is left. `None` if the overlap is not slight.
pub(crate) fn shrunk_to_fit<'a>(
    costmap: &'a Costmap,
    state: &State,
    slack: f64,
) -> Option<Sweep<'a>> {
    let resolution = costmap.geometry().resolution();
    let less =
        |metres: f64| Sweep::of(Body::shrunk(costmap.options(), resolution, metres), costmap);
    let most = SLIGHT * costmap.robot().disc_radius();
    if !less(most).fits(state) {
        return None;
    }
    let (mut overlapping, mut fitting) = (0.0, most);
    for _ in 0..12 {
        let middle = f64::midpoint(overlapping, fitting);
        if less(middle).fits(state) {
            fitting = middle;
        } else {
            overlapping = middle;
        }
    }
    Some(less(fitting + slack * TAIL_SWING.min(most / 2.0)))
}

/// The index of the first step on which the body touches an obstacle that is not joined to one
/// that it has touched before. Shrinking the body alone would let it cut into any.
pub(crate) fn first_new_obstacle(sweep: &Sweep<'_>, way: &[State]) -> Option<usize> {
    let mut touched: FxHashSet<[usize; 2]> = sweep.cells_under(way.first()?).into_iter().collect();
    way.windows(2).position(|step| {
        let mut new = sweep.cells_met(&step[0], &step[1]);
        loop {
            let count = new.len();
            new.retain(|&[x, y]| {
                let near = |at: usize| at.saturating_sub(JOINED)..=at + JOINED;
                let is_joined = near(x).any(|x| near(y).any(|y| touched.contains(&[x, y])));
                touched.extend(is_joined.then_some([x, y]));
                !is_joined
            });
            if new.len() == count {
                return count > 0;
            }
        }
    })
}
