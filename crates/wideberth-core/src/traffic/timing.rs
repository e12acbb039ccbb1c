//! The earliest times at which a robot can drive a given track among the others.

use super::reservations::{Reservation, ReservationTable};
use super::track::{Span, Track};

/// In seconds. Others follow a robot as closely as they can, so its own times must fit again when they are added up anew.
const ROUNDING: f64 = 1e-9;

/// The robot at a joint, during one of the spans in which that is free.
#[derive(Clone, Copy)]
struct SafeInterval {
    arrives: f64,
    must_leave: f64,
    /// The index of its stay at the joint before.
    before: usize,
}

/// `track` with waits that keep it off all other tracks, if there are such. Past its released part,
/// it sets off no earlier than `not_before`.
pub(super) fn with_waits(
    reservations: &ReservationTable,
    robot: usize,
    mut track: Track,
    not_before: f64,
) -> Option<Track> {
    let (mut on_piece, mut on_joint) = (Vec::new(), Vec::new());
    let free_at = |joint: usize, spans: &mut Vec<Span>| {
        spans.clear();
        let reservation = Reservation::of_joint(robot, &track.joints[joint]);
        reservations.free_spans(reservation, 0.0, spans);
    };
    let is_first = |span: &Span| span[0] == f64::NEG_INFINITY;
    free_at(0, &mut on_joint);
    let must_leave = on_joint.first().copied().filter(is_first)?[1];
    let mut intervals = vec![SafeInterval { arrives: 0.0, must_leave, before: 0 }];
    let mut here = 0..1;
    for (index, piece) in track.pieces.iter().enumerate() {
        on_piece.clear();
        reservations.free_spans(Reservation::of_piece(robot, &track, index), 0.0, &mut on_piece);
        match on_piece[..] {
            // What keeps off the piece keeps off its joint.
            [[f64::NEG_INFINITY, f64::INFINITY]] => on_joint.clone_from(&on_piece),
            _ => free_at(index + 1, &mut on_joint),
        }
        if index < track.released {
            on_piece.retain(is_first);
        }
        let earliest = if index == track.released { not_before } else { 0.0 };
        for &[from, until] in &on_piece {
            let way = here.clone().find_map(|before| {
                let enters = intervals[before].arrives.max(from).max(earliest);
                let arrives = enters + piece.seconds;
                (enters <= intervals[before].must_leave + ROUNDING && arrives <= until + ROUNDING)
                    .then_some((before, arrives))
            });
            let Some((before, arrives)) = way else { continue };
            let Some(free) =
                on_joint.iter().find(|free| free[0] <= arrives && arrives <= free[1] + ROUNDING)
            else {
                continue;
            };
            if intervals[here.end..].last().is_none_or(|earlier| earlier.must_leave != free[1]) {
                intervals.push(SafeInterval { arrives, must_leave: free[1], before });
            }
        }
        here = Some(here.end..intervals.len()).filter(|next| !next.is_empty())?;
    }
    let mut interval = *intervals.last().filter(|last| last.must_leave == f64::INFINITY)?;
    for piece in track.pieces.iter_mut().rev() {
        piece.enters = interval.arrives - piece.seconds;
        interval = intervals[interval.before];
    }
    Some(track)
}
