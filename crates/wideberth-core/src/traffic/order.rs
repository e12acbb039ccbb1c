//! From a timetable to the order in which robots pass each shared place, and back.

use super::reservations::{ALWAYS, Reservation, ReservationTable};
use super::track::Track;
use super::verify::Hold;

/// A robot may not enter its `piece` until `robot` has got to its `joint`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wait {
    pub(super) piece: usize,
    pub(super) robot: usize,
    pub(super) joint: usize,
}

/// Each robot's waits, in the order of its pieces. They cannot form a circle, since each waits for
/// something that the timetable has earlier.
pub(super) fn waits(reservations: &ReservationTable) -> Vec<Vec<Wait>> {
    let tracks = reservations.tracks();
    let of_robot = |(robot, track): (usize, &Track)| {
        let mut awaited = vec![0; tracks.len()];
        let mut waits: Vec<Wait> = Vec::new();
        for piece in track.released..track.pieces.len() {
            let first = waits.len();
            reservations.conflicts(
                Reservation::of_piece(robot, track, piece),
                ALWAYS,
                |conflict| {
                    let other = conflict.robot;
                    let index = conflict.index;
                    let is_earlier =
                        !conflict.is_standing && conflict.span[0] < track.pieces[piece].enters;
                    if is_earlier && index >= awaited[other] {
                        awaited[other] = index + 1;
                        match waits[first..].iter_mut().find(|wait| wait.robot == other) {
                            Some(wait) => wait.joint = index + 1,
                            None => waits.push(Wait { piece, robot: other, joint: index + 1 }),
                        }
                    }
                },
            );
            waits[first..].sort_unstable_by_key(|wait| wait.robot);
        }
        waits
    };
    tracks.iter().enumerate().map(of_robot).collect()
}

/// Gives every piece the earliest time from now that keeps the order. Says what the waits are.
pub(super) fn schedule_earliest(reservations: &mut ReservationTable) -> Vec<Vec<Wait>> {
    let waits = waits(reservations);
    let mut pieces: Vec<(f64, usize, usize)> = Vec::new();
    for (robot, track) in reservations.tracks().iter().enumerate() {
        pieces
            .extend((0..track.pieces.len()).map(|piece| (track.on_piece(piece)[0], robot, piece)));
    }
    pieces.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut unmet: Vec<&[Wait]> = waits.iter().map(Vec::as_slice).collect();
    for (_, robot, piece) in pieces {
        let tracks = reservations.tracks();
        let count = unmet[robot].iter().take_while(|wait| wait.piece == piece).count();
        let due = unmet[robot].split_off(..count).unwrap_or_default();
        let freed = due.iter().map(|wait| tracks[wait.robot].reaches(wait.joint));
        reservations.set_time(robot, piece, freed.fold(tracks[robot].reaches(piece), f64::max));
    }
    waits
}

/// A robot's waits in metres.
pub(super) fn holds(tracks: &[Track], robot: usize, waits: &[Wait]) -> Vec<Hold> {
    let hold = |wait: &Wait| {
        let passed = tracks[wait.robot].joints[wait.joint].metres;
        Hold::new(tracks[robot].joints[wait.piece].metres, wait.robot, passed)
    };
    waits.iter().map(hold).collect()
}
