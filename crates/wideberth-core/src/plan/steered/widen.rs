//! Gives a tight stretch of a path more room, where that takes hardly any more length.
//!
//! The search takes long moves and prices them only where they end, so it can shave a corner that
//! it need not. Each such stretch is searched again, briefly, for a body that is a little larger.

use super::ends;
use crate::Objective;
use crate::search::{Interrupt, Stop};
use crate::steer::{self, Outcome, SearchMemory, Segment, StateSpace, Target};

/// What is asked of a path, and what may be spent on it.
struct Pass {
    /// The share of the berth.
    room: f64,
    /// The share by which the path may grow.
    longer: f64,
    most_nodes: usize,
}

/// What is very tight after the first is rare, and worth more.
const PASSES: [Pass; 2] = [
    Pass { room: 1.0, longer: 0.025, most_nodes: 600 },
    Pass { room: 0.7, longer: 0.08, most_nodes: 4000 },
];
/// A stretch begins and ends this many turning radii and strides from where it is tight.
const RUN_UP: f64 = 2.0;
/// The larger body has this many times the berth, since relaxing the path may take a little.
const SPARE: f64 = 1.05;
/// On a path with more such stretches than this, the building is simply narrow.
const MOST_FAILURES: usize = 1;

/// With `any_last_yaw`, the path may come to end facing another way.
pub(super) fn widened(
    space: &StateSpace<'_>,
    memory: &mut SearchMemory,
    segments: Vec<Segment>,
    any_last_yaw: bool,
    interrupt: Interrupt<'_>,
) -> Result<Vec<Segment>, Stop> {
    let mut passes = PASSES.iter().filter(|_| space.costmap.options().objective == Objective::Safe);
    passes.try_fold(segments, |segments, pass| {
        widen(space, memory, segments, pass, any_last_yaw, interrupt)
    })
}

fn widen(
    space: &StateSpace<'_>,
    memory: &mut SearchMemory,
    mut segments: Vec<Segment>,
    pass: &Pass,
    any_last_yaw: bool,
    interrupt: Interrupt<'_>,
) -> Result<Vec<Segment>, Stop> {
    let berth = pass.room * space.berth();
    let is_tight = |segment: &Segment| !space.sweep.keeps_off(berth, segment);
    let run_up = RUN_UP * (space.radius + space.stride);
    let (mut spare, mut failures, mut next) = (pass.longer * length(&segments), 0, 0);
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
        let any_yaw = any_last_yaw && end == segments.len();
        let last = ends::fitting(space, &Target { state: old[old.len() - 1].end(), any_yaw });
        let mut states = [vec![old[0].from], last];
        states.iter_mut().for_each(|all| all.retain(|it| space.sweep.fits_with(it, SPARE * berth)));
        // Nothing can be done about a tight end.
        if states.iter().any(Vec::is_empty) {
            continue;
        }
        let wide = wide.get_or_insert_with(|| space.padded(SPARE * berth, pass.most_nodes));
        let new = search(wide, memory, states.map(ends::at_no_cost), interrupt)?;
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
