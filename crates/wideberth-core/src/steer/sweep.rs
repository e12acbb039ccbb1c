//! The distance from a moving body to the obstacles' squares. Nothing here samples.
//!
//! From one state to the next the robot moves linearly in position and yaw. Two polygons that
//! are apart are nearest, and first touch, at a corner of one of them. So a step is measured by
//! the tracks of the body's corners past the obstacles, and of the obstacles' corners past the
//! body. A track is taken as straight, and the most that it can bend is taken off the distance.

use std::cell::{RefCell, RefMut};
use std::f64::consts::SQRT_2;
use std::ops::{ControlFlow, Range};

use super::body::Body;
use super::drawn::DrawnOutline;
use super::motion::{Motion, Segment, State};
use crate::costmap::clearance::Block;
use crate::costmap::field::DistanceField;
use crate::map::wrapped;
use crate::map::{GridPoint, code};
use crate::robot::polygon::{self, Corner};
use crate::{Clearance, Costmap, Geometry};

/// A measured distance is never too large, and too small by at most this many cells.
const PRECISION: f64 = 1e-3;
/// What a planned motion keeps from obstacles, so that it passes the verifier however it rounds.
pub(super) const MARGIN: f64 = 2.0 * PRECISION;
/// Tracks that may bend by more than this many cells are halved before obstacles are looked for.
const COARSEST_BEND: f64 = 0.5;

/// Where a body comes nearest to an obstacle.
#[derive(Clone, Debug)]
pub(crate) struct Contact {
    /// In cells; 0 if they touch.
    pub(crate) distance: f64,
    /// The index of the state from which the robot gets there.
    pub(crate) step: usize,
    pub(crate) state: State,
    /// `None` if the robot has left the map.
    pub(crate) block: Option<Block>,
    /// The obstacle's point.
    pub(crate) obstacle: GridPoint,
}

impl Contact {
    pub(crate) fn describe(&self, costmap: &Costmap) -> Clearance {
        let geometry = costmap.geometry();
        Clearance {
            distance: self.distance * geometry.resolution(),
            at: geometry.world(self.state.at),
            yaw: Some(self.state.pose(geometry).yaw),
            obstacle: geometry.world(self.obstacle),
            kind: self.block.as_ref().and_then(|block| costmap.kind_of(block, self.obstacle)),
        }
    }
}

/// Looks for a contact nearer than `limit`, which falls as they are found.
struct ContactSearch {
    limit: f64,
    /// Whether any contact will do.
    stops_at_first: bool,
    step: usize,
    found: Option<Contact>,
}

pub(crate) struct Sweep<'a> {
    pub(super) field: &'a DistanceField,
    geometry: &'a Geometry,
    pub(crate) body: Body,
    /// With this, planned states keep the drawn outline clear too.
    pub(crate) drawn: Option<DrawnOutline<'a>>,
    /// The corners at both ends of a step, and their hull.
    scratch: RefCell<[Vec<Corner>; 2]>,
}

impl<'a> Sweep<'a> {
    pub(crate) fn new(costmap: &'a Costmap) -> Self {
        Self::of(Body::new(costmap.options(), costmap.geometry().resolution()), costmap)
    }

    pub(crate) fn of(body: Body, costmap: &'a Costmap) -> Self {
        let scratch = RefCell::default();
        Self { field: costmap.field(), geometry: costmap.geometry(), body, drawn: None, scratch }
    }

    /// Decides the guarantee for a robot with a shape. Gives the first place where the body
    /// touches an obstacle, else where it is nearest to one; `None` on a map without any.
    pub(crate) fn nearest(&self, path: &[State]) -> Option<Contact> {
        if let Some(contact) = self.first_touch(path) {
            return Some(contact);
        }
        // With the tightest steps first, the others need no more than a glance.
        let mut steps: Vec<(f64, usize)> =
            path.iter().map(|state| self.gap_at_least(state)).zip(0..).collect();
        steps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // The body holds its core, so it is at least as near to an obstacle.
        let core = path[steps.first()?.1].place(self.body.core);
        let limit = self.field.nearest(&[core])?.distance - self.body.core_radius + MARGIN;
        let mut look = ContactSearch { limit, stops_at_first: false, step: 0, found: None };
        for (_, step) in steps {
            look.step = step;
            let _ = self.measure(&path[step], path.get(step + 1).unwrap_or(&path[step]), &mut look);
        }
        look.found
    }

    /// The first place on a path where the body touches an obstacle, or the robot is off the map.
    pub(crate) fn first_touch(&self, path: &[State]) -> Option<Contact> {
        if let Some(contact) = self.overlap(path.first()?, PRECISION) {
            return Some(contact);
        }
        path.windows(2).enumerate().find_map(|(step, ends)| {
            let contact = match self.off_the_map(&ends[1]) {
                None => self.touch(&ends[0], &ends[1], PRECISION),
                off => off,
            };
            contact.map(|contact| Contact { distance: 0.0, step, ..contact })
        })
    }

    /// Whether a path may begin or end here.
    pub(crate) fn fits(&self, state: &State) -> bool {
        self.misfit(state).is_none() && self.is_drawn_clear(state)
    }

    /// Whether the drawn outline is clear, if there is one.
    pub(crate) fn is_drawn_clear(&self, state: &State) -> bool {
        self.drawn.as_ref().is_none_or(|drawn| {
            self.gap_at_least(state) > DrawnOutline::REACH || drawn.is_clear(state)
        })
    }

    /// Whether the body passes over an unknown cell on a path.
    pub(crate) fn crosses_unknown(&self, costmap: &Costmap, path: &[State]) -> bool {
        let unknown_among = |y: usize, xs: Range<usize>| {
            let is_on_the_map = (1..=self.geometry.height()).contains(&y);
            let row = if is_on_the_map { costmap.grid().row(y - 1) } else { &[] };
            let cells = row.iter().zip(1..xs.end).skip(xs.start.saturating_sub(1));
            cells.filter(|(stored, _)| **stored == code::UNKNOWN).map(|(_, x)| x)
        };
        let crosses = |(from, to): (&State, &State)| {
            let is_under = |cell: Block| {
                let middle = from.see(cell.corners()[0].add_scalar(0.5));
                self.gap_to(&cell, from, to, PRECISION).is_some()
                    || self.body.rings.iter().any(|ring| polygon::contains(ring, middle))
            };
            let visit =
                |y, xs| match unknown_among(y, xs).any(|x| is_under(Block { xs: x..x + 1, y })) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                };
            let may_matter = |y, xs| unknown_among(y, xs).next().is_some();
            let hull = self.hull_of(from, to);
            self.field.rows_in(&hull, self.body.rounding, may_matter, visit).is_break()
        };
        let mut steps = path.iter().zip(path.iter().skip(usize::from(path.len() > 1)));
        !costmap.options().unknown_blocks() && steps.any(crosses)
    }

    /// What keeps a path from beginning or ending here.
    pub(crate) fn misfit(&self, state: &State) -> Option<Contact> {
        self.overlap(state, 2.0 * MARGIN).map(|contact| Contact { distance: 0.0, ..contact })
    }

    /// Whether the body fits with `room` cells to spare.
    pub(crate) fn fits_with(&self, state: &State, room: f64) -> bool {
        self.overlap(state, room + 2.0 * MARGIN).is_none()
    }

    /// An obstacle within `margin` of the body, or inside it.
    fn overlap(&self, state: &State, margin: f64) -> Option<Contact> {
        let held = || {
            let inside = self.blocks_under(state, state, 0.0, |block| {
                let middle = block.corners().iter().sum::<GridPoint>() / 4.0;
                let holds = |ring: &Vec<Corner>| polygon::contains(ring, state.see(middle));
                match self.body.rings.iter().any(holds) {
                    true => ControlFlow::Break((middle, block)),
                    false => ControlFlow::Continue(()),
                }
            });
            let (obstacle, block) = inside.break_value()?;
            Some(Contact { distance: 0.0, step: 0, state: *state, block: Some(block), obstacle })
        };
        if let Some(contact) = self.off_the_map(state) {
            return Some(contact);
        }
        if self.gap_at_least(state) > margin {
            return None;
        }
        held().or_else(|| self.crossed(state)).or_else(|| self.touch(state, state, margin))
    }

    /// An obstacle that an edge of the body runs through.
    fn crossed(&self, state: &State) -> Option<Contact> {
        let crossing = self.blocks_under(state, state, 0.0, |block| {
            let edges = self.body.rings.iter().flat_map(|ring| polygon::edges(ring));
            let mut gaps = edges.map(|(a, b)| block.distance_to(state.place(a), state.place(b)));
            match gaps.find(|gap| gap.0 == 0.0) {
                Some((_, obstacle)) => ControlFlow::Break((obstacle, block)),
                None => ControlFlow::Continue(()),
            }
        });
        let (obstacle, block) = crossing.break_value()?;
        Some(Contact { distance: 0.0, step: 0, state: *state, block: Some(block), obstacle })
    }

    /// Whether the chords that are sent for a segment are clear, given that the body fits at one end.
    pub(crate) fn is_clear(&self, segment: &Segment) -> bool {
        self.is_clear_between(&segment.from, segment.motion, &segment.end())
    }

    /// Whether the body stays `gap` cells from obstacles along a segment.
    pub(crate) fn keeps_off(&self, gap: f64, segment: &Segment) -> bool {
        self.keeps(gap, &segment.from, segment.motion, &segment.end())
    }

    pub(super) fn is_clear_between(&self, from: &State, motion: Motion, to: &State) -> bool {
        let sent = || {
            Segment { from: *from, motion }.parts(|_| false).map(|chord| chord.from).chain([*to])
        };
        self.keeps(MARGIN, from, motion, to)
            && (self.drawn.is_none() || sent().all(|state| self.is_drawn_clear(&state)))
    }

    /// Whether the body stays `gap` cells from obstacles, from one end of a motion to the other.
    pub(super) fn keeps(&self, gap: f64, from: &State, motion: Motion, to: &State) -> bool {
        if self.is_far_from_all(from, motion.length() + gap) {
            return true;
        }
        if !self.is_on_the_map(to) || !self.is_on_the_map(from) {
            return false;
        }
        if motion.is_one_chord() {
            return self.touch(from, to, gap).is_none();
        }
        let turn = motion.turn.abs();
        let bend = (motion.length() + self.body.swing * turn) * turn / 8.0;
        let is_open = |margin: f64| {
            self.cover_is_clear(from, to, margin)
                || motion.length() < 4.0 * self.body.length()
                    && bend < self.body.length()
                    && self.blocks_under(from, to, margin, |_| ControlFlow::Break(())).is_continue()
        };
        // An arc may bulge off the map, where nothing need be in the way of the origin.
        let stays_on = [from, to].iter().all(|end| self.is_inside_by(end, bend));
        if stays_on && is_open(bend + gap) {
            return true;
        }
        // Most motions that are blocked also end in an obstacle, which is quick to see.
        if self.body.is_its_hull
            && self.blocks_under(to, to, gap / SQRT_2, |_| ControlFlow::Break(())).is_break()
        {
            return false;
        }
        let half = motion.scaled(0.5);
        let middle = from.after(half);
        self.keeps(gap, &middle, half, to) && self.keeps(gap, from, half, &middle)
    }

    /// The obstacle cells that the body overlaps, and some that it all but touches.
    pub(super) fn cells_under(&self, state: &State) -> Vec<[usize; 2]> {
        let reach = SQRT_2 / 2.0 + 2.0 * MARGIN;
        self.cells_near(state, state, 2.0 * MARGIN, |cell| {
            let centre = state.see(cell.corners()[0].add_scalar(0.5));
            self.body
                .rings
                .iter()
                .any(|ring| polygon::depth(ring, centre) + self.body.rounding > -reach)
        })
    }

    /// The obstacle cells that the outline may touch on a step, among them all that it first meets.
    pub(super) fn cells_met(&self, from: &State, to: &State) -> Vec<[usize; 2]> {
        let turn = wrapped(to.yaw - from.yaw).abs();
        let length = (to.at - from.at).norm();
        let error = ((self.body.reach() + length) * turn + 2.0 * length) * turn / 8.0 + PRECISION;
        self.cells_near(from, to, error, |cell| self.gap_to(cell, from, to, error).is_some())
    }

    fn cells_near(
        &self,
        from: &State,
        to: &State,
        margin: f64,
        is_wanted: impl Fn(&Block) -> bool,
    ) -> Vec<[usize; 2]> {
        let mut cells = Vec::new();
        let _ = self.blocks_under(from, to, margin, |Block { xs, y }| {
            cells.extend(xs.filter(|&x| is_wanted(&Block { xs: x..x + 1, y })).map(|x| [x, y]));
            ControlFlow::<()>::Continue(())
        });
        cells
    }

    /// Whether one look at the field shows `cells` of room all round the body, however it turns.
    #[inline]
    fn is_far_from_all(&self, state: &State, cells: f64) -> bool {
        let needed = self.body.reach() + cells + SQRT_2 / 2.0;
        self.geometry.contains(state.at)
            && f64::from(self.field.squared_at(state.at)) > 4.0 * needed * needed
    }

    fn is_on_the_map(&self, state: &State) -> bool {
        self.is_inside_by(state, 0.0)
    }

    fn is_inside_by(&self, state: &State, margin: f64) -> bool {
        let is_inside = |point: GridPoint| {
            self.geometry.contains(point.add_scalar(margin))
                && self.geometry.contains(point.add_scalar(-margin))
        };
        is_inside(state.at) && is_inside(state.place(self.body.core))
    }

    fn off_the_map(&self, state: &State) -> Option<Contact> {
        let obstacle = state.at;
        let contact = Contact { distance: 0.0, step: 0, state: *state, block: None, obstacle };
        (!self.is_on_the_map(state)).then_some(contact)
    }

    fn touch(&self, from: &State, to: &State, margin: f64) -> Option<Contact> {
        let mut look = ContactSearch { limit: margin, stops_at_first: true, step: 0, found: None };
        let _ = self.measure(from, to, &mut look);
        look.found
    }

    fn measure(&self, from: &State, to: &State, look: &mut ContactSearch) -> ControlFlow<()> {
        if self.is_far_from_all(from, (to.at - from.at).abs().sum() + look.limit) {
            return ControlFlow::Continue(());
        }
        let turn = wrapped(to.yaw - from.yaw);
        let bend = self.body.swing * turn * turn / 8.0;
        if self.cover_is_clear(from, to, look.limit + bend) {
            return ControlFlow::Continue(());
        }
        let length = (to.at - from.at).norm();
        let mut is_exact = bend < COARSEST_BEND && length < self.body.length().max(4.0);
        if is_exact {
            // Seen from the robot, an obstacle's corner swings on a longer arm, and drifts too.
            let arm = self.body.reach() + length + look.limit + bend;
            let error = (arm * turn.abs() + 2.0 * length) * turn.abs() / 8.0;
            let stopped = self.blocks_under(from, to, look.limit + bend, |block| {
                let Some((distance, obstacle)) = self.gap_to(&block, from, to, look.limit + error)
                else {
                    return ControlFlow::Continue(());
                };
                // Only a step that is known to touch needs no halving to be told from a near miss.
                is_exact = error <= PRECISION / 4.0
                    || look.stops_at_first && distance + error < look.limit;
                if is_exact {
                    // Steps that are all but as near are not measured, so they are allowed for.
                    let distance = (distance - error - PRECISION / 4.0).max(0.0);
                    let (step, state, block) = (look.step, *from, Some(block));
                    look.found = Some(Contact { distance, step, state, block, obstacle });
                    look.limit = distance;
                }
                if is_exact && !look.stops_at_first {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            if is_exact {
                return stopped;
            }
        }
        let middle = State::new((from.at + to.at) / 2.0, from.yaw + turn / 2.0);
        self.measure(from, &middle, look)?;
        self.measure(&middle, to, look)
    }

    /// The distance to `block` by straight tracks, and its nearest point, if under `limit`.
    fn gap_to(
        &self,
        block: &Block,
        from: &State,
        to: &State,
        limit: f64,
    ) -> Option<(f64, GridPoint)> {
        let body = &self.body;
        let limit = limit + body.rounding;
        let corners = block.corners();
        let tracks = corners.map(|corner| (from.see(corner), to.see(corner)));
        let apart = |[low, high]: [Corner; 2], [other_low, other_high]: [Corner; 2]| {
            (low - other_high).sup(&(other_low - high)).sup(&Corner::zeros()).norm_squared()
        };
        let boxed = |(a, b): (Corner, Corner)| [a.inf(&b), a.sup(&b)];
        let around =
            tracks.map(boxed).into_iter().reduce(|a, b| [a[0].inf(&b[0]), a[1].sup(&b[1])]);
        let mut least = limit * limit;
        if limit <= 0.0 || apart(around?, body.bounds) >= least {
            return None;
        }
        let mut nearest = None;
        for (a, b) in body.rings.iter().flat_map(|ring| polygon::edges(ring)) {
            let track = (from.place(a), to.place(a));
            if apart(boxed(track), [corners[0], corners[2]]) < least {
                let (distance, at) = block.distance_to(track.0, track.1);
                if distance * distance < least {
                    least = distance * distance;
                    nearest = Some(block.nearest(at));
                }
            }
            for (&track, &corner) in tracks.iter().zip(&corners) {
                if apart(boxed(track), boxed((a, b))) < least {
                    let squared = polygon::squared_gap(track, (a, b));
                    if squared < least {
                        least = squared;
                        nearest = Some(corner);
                    }
                }
            }
        }
        Some((least.sqrt() - body.rounding, nearest?))
    }

    /// The body is at least this far from every obstacle. It may be negative.
    fn gap_at_least(&self, state: &State) -> f64 {
        let rooms = self.body.cover.iter().map(|&centre| self.room_at(state.place(centre)));
        rooms.fold(f64::INFINITY, f64::min) - self.body.cover_radius
    }

    #[inline]
    fn room_at(&self, position: GridPoint) -> f64 {
        if self.geometry.contains(position) { self.field.at_least(position).max(0.0) } else { 0.0 }
    }

    /// Whether the field proves the covering discs `margin` clear along their straight tracks.
    /// An obstacle outside the free circles at both ends cannot be near the line between them.
    #[inline]
    fn cover_is_clear(&self, from: &State, to: &State, margin: f64) -> bool {
        let needed = (self.body.cover_radius + margin).powi(2);
        self.body.cover.iter().all(|&centre| {
            let [a, b] = [from, to].map(|state| state.place(centre));
            let needed = needed + (b - a).norm_squared() / 4.0;
            // A place is at most √½ from its cell's centre, which usually has that much to spare.
            let ample = (needed.sqrt() + SQRT_2 / 2.0).powi(2);
            let has_room = |at: GridPoint| {
                self.geometry.contains(at) && f64::from(self.field.squared_at(at)) > 4.0 * ample
                    || self.room_at(at).powi(2) > needed
            };
            has_room(a) && has_room(b)
        })
    }

    /// Calls `hit` with every run of obstacles within `margin` of the convex hull of the body at
    /// two states, and with some that are a little farther.
    fn blocks_under<B>(
        &self,
        from: &State,
        to: &State,
        margin: f64,
        hit: impl FnMut(Block) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.field.blocks_in(&self.hull_of(from, to), margin + self.body.rounding, hit)
    }

    /// The convex hull of the body's corners at two states.
    #[inline]
    fn hull_of(&self, from: &State, to: &State) -> RefMut<'_, Vec<Corner>> {
        RefMut::map(self.scratch.borrow_mut(), |[corners, hull]| {
            corners.clear();
            corners.extend(
                self.body.hull.iter().flat_map(|&corner| [from.place(corner), to.place(corner)]),
            );
            polygon::hull_into(corners, hull);
            hull
        })
    }
}
