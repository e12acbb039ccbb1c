//! The tracks of all robots, found by place: who is where, and when.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::body::Shape;
use super::track::{Joint, MarginShortfall, Span, Track};
use crate::robot::polygon::{Corner, convex_gap, project, squared_gap};

/// So many pieces are filed, and passed over, together.
const BUNDLE: usize = 4;
/// Robots that are their radii apart to within this do not touch.
const TOUCHING: f64 = 1e-9;

#[derive(Clone)]
struct Bundle {
    robot: usize,
    pieces: Range<usize>,
    /// A circle that holds the robot on all of them.
    centre: Corner,
    radius: f64,
}

/// A part of another robot's track that is too near.
#[derive(Clone, Copy)]
pub(super) struct Conflict {
    pub(super) robot: usize,
    /// Of the piece, or of the joint at which it stands.
    pub(super) index: usize,
    pub(super) is_standing: bool,
    pub(super) span: Span,
}

/// A robot, and the room that it needs around a line.
#[derive(Clone, Copy)]
pub(super) struct Reservation<'a> {
    pub(super) robot: usize,
    pub(super) line: (Corner, Corner),
    pub(super) reach: f64,
    pub(super) shortfall: MarginShortfall,
    /// The part of that room which it needs, unless it is a disc.
    shape: Option<&'a Shape>,
}

impl<'a> Reservation<'a> {
    #[inline]
    pub(super) fn of_piece(robot: usize, track: &'a Track, index: usize) -> Self {
        let piece = &track.pieces[index];
        let (line, shape) = (track.line(index), piece.shape.as_ref());
        Self { robot, line, reach: piece.reach, shortfall: piece.shortfall, shape }
    }

    #[inline]
    pub(super) fn of_joint(robot: usize, joint: &'a Joint) -> Self {
        let disc = Self::of_point(robot, joint.at, joint.radius, joint.shortfall);
        Self { shape: joint.shape.as_ref(), ..disc }
    }

    pub(super) fn of_point(
        robot: usize,
        at: Corner,
        reach: f64,
        shortfall: MarginShortfall,
    ) -> Self {
        Self { robot, line: (at, at), reach, shortfall, shape: None }
    }

    /// The disc around it, with `spare` metres more.
    pub(super) fn widened(self, spare: f64) -> Self {
        Self { reach: self.reach + spare, shape: None, ..self }
    }

    #[inline]
    fn squared_distance(&self, other: &Reservation<'_>) -> f64 {
        match self.line {
            (at, same) if at == same => {
                (project(at, other.line.0, other.line.1) - at).norm_squared()
            }
            own => squared_gap(own, other.line),
        }
    }

    /// The distance between two, with their whole margins. A result of at least `enough` may be too small.
    pub(super) fn gap(&self, other: &Reservation<'_>, enough: f64) -> f64 {
        if self.shape.is_none() && other.shape.is_none() {
            return self.squared_distance(other).sqrt() - self.reach - other.reach;
        }
        let lines = [<[Corner; 2]>::from(self.line), other.line.into()];
        let own = self.shape.map_or((&lines[0][..], self.reach), |it| (&it.corners, it.rounding));
        let theirs =
            other.shape.map_or((&lines[1][..], other.reach), |it| (&it.corners, it.rounding));
        let rounding = own.1 + theirs.1;
        convex_gap(own.0, theirs.0, enough + rounding) - rounding
    }

    /// The metres by which two reservations overlap, with their whole margins.
    pub(super) fn overlap(&self, other: &Reservation<'_>) -> f64 {
        -self.gap(other, f64::INFINITY)
    }

    #[inline]
    pub(super) fn meets(&self, other: &Reservation<'_>) -> bool {
        let waived = self.shortfall.zip(other.shortfall).map_or(0.0, |(own, theirs)| own + theirs);
        let least = -waived - TOUCHING;
        self.squared_distance(other) < (self.reach + other.reach + least).powi(2)
            && (self.shape.is_none() && other.shape.is_none() || self.gap(other, least) < least)
    }
}

#[derive(Clone)]
pub(super) struct ReservationTable {
    tracks: Vec<Track>,
    squares: FxHashMap<[i32; 2], Vec<Bundle>>,
    side: f64,
    /// No bundle has a larger radius.
    widest: f64,
}

fn bundles(robot: usize, track: &Track) -> impl Iterator<Item = Bundle> {
    (0..track.pieces.len().max(1)).step_by(BUNDLE).map(move |first| {
        let pieces = first..(first + BUNDLE).min(track.pieces.len());
        let joints = &track.joints[first..=pieces.end];
        let centre = (joints[0].at + joints[joints.len() - 1].at) / 2.0;
        let spread = joints.iter().map(|joint| (joint.at - centre).norm()).fold(0.0, f64::max);
        let reaches = track.pieces[pieces.clone()].iter().map(|piece| piece.reach);
        Bundle { robot, pieces, centre, radius: spread + reaches.fold(joints[0].radius, f64::max) }
    })
}

impl ReservationTable {
    /// `scale` is about the size of the largest robot, or of a cell.
    pub(super) fn new(tracks: Vec<Track>, scale: f64) -> Self {
        let side = (3.0 * scale).max(0.8);
        let mut reservations = Self { tracks, squares: FxHashMap::default(), side, widest: 0.0 };
        (0..reservations.tracks.len()).for_each(|robot| reservations.file(robot));
        reservations
    }

    pub(super) fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    pub(super) fn into_tracks(self) -> Vec<Track> {
        self.tracks
    }

    /// A board on which the robots that are `absent` are gone from the start.
    pub(super) fn without(&self, is_absent: impl Fn(usize) -> bool) -> Self {
        let track = |(robot, track): (usize, &Track)| match is_absent(robot) {
            true => Track { leaves: f64::NEG_INFINITY, ..track.between(0, 0) },
            false => track.clone(),
        };
        Self::new(self.tracks.iter().enumerate().map(track).collect(), self.side / 3.0)
    }

    /// Gives the robot's last track.
    pub(super) fn replace(&mut self, robot: usize, track: Track) -> Track {
        for old in bundles(robot, &self.tracks[robot]) {
            let square = self.square(old.centre);
            self.squares.entry(square).or_default().retain(|bundle| bundle.robot != robot);
        }
        let old = std::mem::replace(&mut self.tracks[robot], track);
        self.file(robot);
        old
    }

    pub(super) fn set_time(&mut self, robot: usize, piece: usize, enters: f64) {
        self.tracks[robot].pieces[piece].enters = enters;
    }

    fn file(&mut self, robot: usize) {
        for bundle in bundles(robot, &self.tracks[robot]) {
            self.widest = self.widest.max(bundle.radius);
            let square = self.square(bundle.centre);
            self.squares.entry(square).or_default().push(bundle);
        }
    }

    #[inline]
    fn square(&self, at: Corner) -> [i32; 2] {
        [at.x, at.y].map(|value| (value / self.side).floor() as i32)
    }

    /// Calls `visit` with every part of the other robots' tracks that a reservation overlaps at some time
    /// of `during`.
    #[inline]
    pub(super) fn conflicts(
        &self,
        reservation: Reservation<'_>,
        during: Span,
        mut visit: impl FnMut(Conflict),
    ) {
        let centre = (reservation.line.0 + reservation.line.1) / 2.0;
        let radius = reservation.reach + (reservation.line.0 - centre).norm();
        let [low, high] =
            [-1.0, 1.0].map(|sign| self.square(centre.add_scalar(sign * (radius + self.widest))));
        let squares = (low[1]..=high[1]).flat_map(|y| (low[0]..=high[0]).map(move |x| [x, y]));
        let is_during = |span: &Span| span[0] < during[1] && during[0] < span[1];
        for bundle in squares.filter_map(|square| self.squares.get(&square)).flatten() {
            let is_apart =
                (bundle.centre - centre).norm_squared() >= (bundle.radius + radius).powi(2);
            if is_apart || bundle.robot == reservation.robot {
                continue;
            }
            let (robot, track) = (bundle.robot, &self.tracks[bundle.robot]);
            let Range { start, end } = bundle.pieces;
            for index in start..end + usize::from(end == track.pieces.len()) {
                if let Some(span) = track.on_joint(index).filter(is_during)
                    && reservation.meets(&Reservation::of_joint(robot, &track.joints[index]))
                {
                    visit(Conflict { robot, index, is_standing: true, span });
                }
                if index < end
                    && let span = track.on_piece(index)
                    && is_during(&span)
                    && reservation.meets(&Reservation::of_piece(robot, track, index))
                {
                    visit(Conflict { robot, index, is_standing: false, span });
                }
            }
        }
    }

    pub(super) fn is_free(&self, reservation: Reservation<'_>, during: Span) -> bool {
        let mut is_free = true;
        self.conflicts(reservation, during, |_| is_free = false);
        is_free
    }

    /// Appends the times at which a reservation is free, in their order and `pad` seconds short at each end.
    pub(super) fn free_spans(&self, reservation: Reservation<'_>, pad: f64, out: &mut Vec<Span>) {
        let first = out.len();
        self.conflicts(reservation, ALWAYS, |conflict| {
            let span = [conflict.span[0] - pad, conflict.span[1] + pad];
            match out[first..].last_mut().filter(|last| last[0] <= span[0] && span[0] <= last[1]) {
                Some(last) => last[1] = last[1].max(span[1]),
                None => out.push(span),
            }
        });
        out[first..].sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        // The gaps between the busy spans take their place.
        let (mut kept, mut free_from) = (first, f64::NEG_INFINITY);
        for index in first..out.len() {
            let [from, until] = out[index];
            if from > free_from {
                out[kept] = [free_from, from];
                kept += 1;
            }
            free_from = free_from.max(until);
        }
        out.truncate(kept);
        out.extend((free_from < f64::INFINITY).then_some([free_from, f64::INFINITY]));
    }

    /// The part of a track that a conflict is with.
    pub(super) fn part(&self, conflict: &Conflict) -> Reservation<'_> {
        let Conflict { robot, index, is_standing, .. } = *conflict;
        match is_standing {
            true => Reservation::of_joint(robot, &self.tracks[robot].joints[index]),
            false => Reservation::of_piece(robot, &self.tracks[robot], index),
        }
    }

    /// Whether a conflict of a robot that drives in this `direction` is with one that comes towards it.
    pub(super) fn is_oncoming(&self, conflict: &Conflict, direction: Corner) -> bool {
        /// The cosine of the least angle between the two.
        const OPPOSED: f64 = -0.3;
        let (from, to) = self.part(conflict).line;
        direction.dot(&(to - from)) < OPPOSED * direction.norm() * (to - from).norm()
    }

    /// The robots that a reservation overlaps for good, at the end of their tracks.
    pub(super) fn resting_on(&self, reservation: Reservation<'_>, found: &mut Vec<usize>) {
        self.conflicts(reservation, FOR_GOOD, |conflict| {
            if !found.contains(&conflict.robot) {
                found.push(conflict.robot);
            }
        });
    }
}

pub(super) const ALWAYS: Span = [f64::NEG_INFINITY, f64::INFINITY];
pub(super) const FOR_GOOD: Span = [f64::MAX, f64::INFINITY];
