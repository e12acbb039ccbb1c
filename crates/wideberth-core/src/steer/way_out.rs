//! Leads a body that overlaps an obstacle slightly, or stands in a keep-out zone, out to safety.

use std::f64::consts::TAU;

use super::body::Body;
use super::motion::{Motion, Segment, State};
use super::space::StateSpace;
use super::sweep::Sweep;
use crate::search::{Interrupt, Stop};

/// In cells.
pub(crate) fn longest_way_out(body: &Body) -> f64 {
    2.5 * body.length()
}

/// Whether a way out may end here: the body has a little room.
pub(crate) fn is_out(sweep: &Sweep<'_>, state: &State) -> bool {
    sweep.fits_with(state, 0.02 * sweep.body.core_radius)
}

/// The cheapest way, a turn and then a line, that is clear for `lenient` and ends where the true
/// body has room. It is at most `longest` cells long, and `is_wanted` has the last word on it.
pub(crate) fn way_out(
    space: &StateSpace<'_>,
    lenient: &Sweep<'_>,
    start: State,
    longest: f64,
    is_wanted: impl Fn(&[Segment]) -> bool,
    interrupt: Interrupt<'_>,
) -> Result<Option<Vec<Segment>>, Stop> {
    let step = space.stride / 8.0;
    let mut best: Option<(f64, Vec<Segment>)> = None;
    for (turning, count, line) in openings(space, step) {
        interrupt.check()?;
        let mut segments: Vec<Segment> = Vec::new();
        let (mut from, mut price, mut length) = (start, 0.0, 0.0);
        for motion in std::iter::repeat_n(turning, count).chain(std::iter::repeat(line)) {
            let segment = Segment { from, motion };
            price += space.effort(motion);
            length += motion.length();
            let is_dearer = best.as_ref().is_some_and(|best| price >= best.0);
            if length > longest
                || is_dearer
                || !lenient.is_clear(&segment)
                || !space.allows(&segment, 1.0)
            {
                break;
            }
            segments.push(segment);
            from = segment.end();
            if is_out(&space.sweep, &from) {
                best = if is_wanted(&segments) { Some((price, segments)) } else { best };
                break;
            }
        }
    }
    Ok(best.map(|(_, segments)| segments))
}

/// Each way to begin: a step of a turn, how many of those, and the step of the line after them.
fn openings(space: &StateSpace<'_>, step: f64) -> Vec<(Motion, usize, Motion)> {
    const ANGLES: u32 = 8;
    let mut openings = Vec::new();
    for distance in [step, -step].into_iter().take(1 + usize::from(space.may_reverse)) {
        let line = Motion::arc(distance, 0.0);
        openings.push((line, 0, line));
        for side in [1.0, -1.0] {
            let tightest = Motion::arc(distance, side * step / space.radius);
            for halvings in 1..10 {
                let gentle = Motion { turn: tightest.turn / f64::from(1 << halvings), ..tightest };
                openings.push((gentle, (TAU / 4.0 / gentle.turn.abs()) as usize, line));
            }
            let spin = space.may_spin.then_some(Motion::arc(0.0, side * TAU / 128.0));
            for turning in [tightest].into_iter().chain(spin) {
                let angles =
                    (1..=ANGLES).map(|share| TAU / 2.0 * f64::from(share) / f64::from(ANGLES));
                openings.extend(
                    angles.map(|angle| (turning, (angle / turning.turn.abs()) as usize, line)),
                );
            }
        }
    }
    for eighth in (1..8).filter(|eighth| space.may_slide && eighth % 4 != 0) {
        let way = State::new(Default::default(), TAU * f64::from(eighth) / 8.0).facing;
        let slide = Motion::slide(way * step, 0.0);
        openings.push((slide, 0, slide));
    }
    openings
}
