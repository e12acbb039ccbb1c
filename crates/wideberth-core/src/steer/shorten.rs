//! Replaces stretches of a path by curves that are clear and cheaper.

use std::ops::Range;

use super::curves::Target;
use super::motion::{Segment, State};
use super::space::StateSpace;
use crate::map::GridPoint;
use crate::search::{Interrupt, Stop};

/// How many pieces a stretch has in each pass. Short ones take out the search's wiggles, long
/// ones its detours, and then short ones again the hooks where the long ones meet.
const STRETCHES: [usize; 6] = [10, 28, 80, 36, 18, 8];
/// A curve must save this share of its stretch's price, or of a stride.
const LEAST_GAIN: f64 = 0.002;
/// How far a close call is nudged in each pass, as a share of the core's radius, and how many
/// pieces on each side give way to that.
const NUDGES: [(f64, usize); 3] = [(0.14, 5), (0.07, 3), (0.04, 5)];
/// A piece whose price is not known counts as this many times its length.
const BLOCKED: f64 = 10.0;

struct Piece {
    segment: Segment,
    price: f64,
    is_close_call: bool,
}

fn pieces(space: &StateSpace<'_>, segments: &[Segment]) -> Vec<Piece> {
    let priced = |segment: Segment| {
        let (price, is_close_call) =
            space.price(&segment).unwrap_or((BLOCKED * space.effort(segment.motion), true));
        Piece { segment, price, is_close_call }
    };
    segments.iter().flat_map(|&segment| space.pieces(segment)).map(priced).collect()
}

/// The price of some pieces, with the changes from and to `gears`.
fn total(space: &StateSpace<'_>, pieces: &[Piece], gears: [Option<i8>; 2]) -> f64 {
    let shifts = space.shifts(pieces.iter().map(|piece| piece.segment.motion), gears);
    shifts + pieces.iter().map(|piece| piece.price).sum::<f64>()
}

/// In cells of open floor.
pub(crate) fn price_of(space: &StateSpace<'_>, segments: &[Segment]) -> f64 {
    space.costmap.unit() * total(space, &pieces(space, segments), [None; 2])
}

/// `any_yaw` says for each end whether the robot may face another way there.
pub(crate) fn shorten(
    space: &StateSpace<'_>,
    segments: &[Segment],
    any_yaw: [bool; 2],
    interrupt: Interrupt<'_>,
) -> Result<Vec<Segment>, Stop> {
    let mut path = Path { space, pieces: pieces(space, segments), any_yaw };
    for stretch in STRETCHES {
        interrupt.check()?;
        path.cut_short(stretch);
    }
    // A short trip can have more pieces than any stretch, if it goes round a circle.
    path.cut_short(path.pieces.len());
    for (share, span) in NUDGES {
        interrupt.check()?;
        path.nudge(share * space.sweep.body.core_radius, span);
    }
    Ok(path.pieces.into_iter().map(|piece| piece.segment).collect())
}

struct Path<'a> {
    space: &'a StateSpace<'a>,
    pieces: Vec<Piece>,
    any_yaw: [bool; 2],
}

/// Some pieces of a path, as what replaces them must fit in.
struct Stretch {
    ends: [Target; 2],
    gears: [Option<i8>; 2],
    /// What a replacement must cost less than.
    limit: f64,
}

impl Path<'_> {
    fn stretch(&self, Range { start, end }: Range<usize>) -> Stretch {
        let Self { space, pieces, any_yaw } = self;
        // A turn on the spot at an end of the path counts as that end.
        let gear = |piece: &Piece| piece.segment.motion.gear();
        let drives = |pieces: &[Piece]| pieces.iter().any(|piece| gear(piece) != 0);
        let gears = [
            drives(&pieces[..start]).then(|| gear(&pieces[start - 1])),
            drives(&pieces[end..]).then(|| gear(&pieces[end])),
        ];
        let from = Target { state: pieces[start].segment.from, any_yaw: any_yaw[0] && start == 0 };
        let to = Target {
            state: pieces[end - 1].segment.end(),
            any_yaw: any_yaw[1] && end == pieces.len(),
        };
        let price = total(space, &pieces[start..end], gears);
        Stretch { ends: [from, to], gears, limit: price - LEAST_GAIN * price.max(space.stride) }
    }

    /// Tries one curve in place of each run of `length` pieces.
    fn cut_short(&mut self, length: usize) {
        let mut first = 0;
        while first + 1 < self.pieces.len() {
            let end = (first + length).min(self.pieces.len());
            let is_last = end == self.pieces.len();
            let Stretch { ends, gears, limit } = self.stretch(first..end);
            let mut count = end - first;
            let join = self.space.join(ends.each_ref(), gears, limit, true);
            // A trip of no length has no segment to hold its yaw.
            if let Some(join) =
                join.filter(|join| !join.segments.is_empty() || count < self.pieces.len())
            {
                count = join.segments.len();
                self.pieces.splice(first..end, pieces(self.space, &join.segments));
            }
            if is_last {
                break;
            }
            first += (count / 3).max(1);
        }
    }

    /// A single curve keeps its ends, so it cannot move a path off an obstacle that a bend wraps
    /// round. This tries two, by way of a state `by` cells from each close call.
    fn nudge(&mut self, by: f64, span: usize) {
        let space = self.space;
        let turn = by / space.sweep.body.reach();
        let mut middle = 1;
        while middle < self.pieces.len() {
            if !self.pieces[middle].is_close_call {
                middle += 1;
                continue;
            }
            let range = middle.saturating_sub(span)..(middle + span).min(self.pieces.len());
            let Stretch { ends: [from, to], gears, mut limit } = self.stretch(range.clone());
            let Segment { from: here, motion } = self.pieces[middle].segment;
            let is_cusp = self.pieces[middle - 1].segment.motion.gear() != motion.gear();
            let along = [[by, 0.0, 0.0], [-by, 0.0, 0.0]].into_iter().filter(|_| is_cusp);
            let mut best = None;
            for [x, y, turn] in
                along.chain([[0.0, by, 0.0], [0.0, -by, 0.0], [0.0, 0.0, turn], [0.0, 0.0, -turn]])
            {
                let via =
                    Target::from(State::new(here.place(GridPoint::new(x, y)), here.yaw + turn));
                if let Some(before) =
                    space.join([&from, &via], [gears[0], Some(motion.gear())], limit, true)
                    && let Some(after) = space.join(
                        [&via, &to],
                        [Some(motion.gear()), gears[1]],
                        limit - before.price,
                        true,
                    )
                {
                    limit = before.price + after.price;
                    best = Some([before.segments, after.segments].concat());
                }
            }
            if let Some(segments) = best {
                self.pieces.splice(range, pieces(space, &segments));
            }
            middle += 2;
        }
    }
}
