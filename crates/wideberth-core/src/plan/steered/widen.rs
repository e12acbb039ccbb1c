//! Gives a tight stretch of a path more room, where that takes hardly any more length.
//!
//! The search takes long moves and prices them only where they end, so it can shave a corner that
//! it need not. Each such stretch is searched again, briefly, for a body that is a little larger.

use super::ends;
use crate::Objective;
use crate::search::{Interrupt, Stop};
use crate::steer::{self, Outcome, SearchMemory, Segment, StateSpace};

/// The share by which all that may lengthen a path.
const LONGER: f64 = 0.025;
/// A stretch begins and ends this many turning radii and strides from where it is tight.
const RUN_UP: f64 = 2.0;
/// The larger body has this many times the berth, since relaxing the path may take a little.
const SPARE: f64 = 1.05;
const MOST_NODES: usize = 600;
/// On a path with more such stretches than this, the building is simply narrow.
const MOST_FAILURES: usize = 1;

pub(super) fn widened(
    space: &StateSpace<'_>,
    memory: &mut SearchMemory,
    mut segments: Vec<Segment>,
    interrupt: Interrupt<'_>,
) -> Result<Vec<Segment>, Stop> {
    if space.costmap.options().objective != Objective::Safe {
        return Ok(segments);
    }
    let berth = space.berth();
    let is_tight = |segment: &Segment| !space.sweep.keeps_off(berth, segment);
    let run_up = RUN_UP * (space.radius + space.stride);
    let (mut spare, mut failures, mut next) = (LONGER * length(&segments), 0, 0);
    let mut wide = None;
    while let Some(tight) = (next..segments.len()).find(|&index| is_tight(&segments[index])) {
        let first = tight - reach(segments[..tight].iter().rev(), run_up);
        let mut end = tight + 1;
        while let Some(last) = (end..end + reach(segments[end..].iter(), run_up))
            .rfind(|&index| is_tight(&segments[index]))
        {
            end = last + 1;
        }
        end += reach(segments[end..].iter(), run_up);
        next = end;
        let old = &segments[first..end];
        let states = [old[0].from, old[old.len() - 1].end()];
        // Nothing can be done about a tight end.
        if !states.iter().all(|state| space.sweep.fits_with(state, SPARE * berth)) {
            continue;
        }
        let wide = wide.get_or_insert_with(|| space.padded(SPARE * berth, MOST_NODES));
        let new = search(wide, memory, states.map(|state| vec![(state, 0.0)]), interrupt)?;
        let changes = |with: &[Segment]| {
            let all = [&segments[..first], with, &segments[end..]].concat();
            all.windows(2).filter(|two| two[0].motion.gear() != two[1].motion.gear()).count()
        };
        let is_good = |new: &Vec<Segment>| {
            length(new) - length(old) <= spare && (space.may_spin || changes(new) <= changes(old))
        };
        if let Some(new) = new.filter(is_good) {
            spare -= length(&new) - length(old);
            next = first + new.len();
            segments.splice(first..end, new);
        } else if failures == MOST_FAILURES {
            break;
        } else {
            failures += 1;
        }
    }
    Ok(segments)
}

fn search(
    space: &StateSpace<'_>,
    memory: &mut SearchMemory,
    states: [Vec<(steer::State, f64)>; 2],
    interrupt: Interrupt<'_>,
) -> Result<Option<Vec<Segment>>, Stop> {
    let Some([first, last]) = ends::connected(space, states, [false; 2]) else { return Ok(None) };
    match steer::search(space, memory, [&first, &last], interrupt, &mut 0) {
        Ok(Outcome::Found(_, found)) => {
            steer::shorten(space, &found, [false; 2], interrupt).map(Some)
        }
        Ok(Outcome::Stuck(_)) | Err(Stop::Effort) => Ok(None),
        Err(stop) => Err(stop),
    }
}

fn length(segments: &[Segment]) -> f64 {
    segments.iter().map(|segment| segment.motion.length()).sum()
}

/// How many of these segments it takes to cover a distance, or all of them.
fn reach<'a>(segments: impl Iterator<Item = &'a Segment>, mut cells: f64) -> usize {
    let begins_within = |segment: &&Segment| {
        cells -= segment.motion.length();
        cells + segment.motion.length() > 0.0
    };
    segments.take_while(begins_within).count()
}
