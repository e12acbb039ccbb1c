//! How a robot may move, and what its motions cost in cells of the cheapest floor.

use std::cell::Cell;
use std::f64::consts::PI;

use super::body::Body;
use super::curves::{self, Curve, Target};
use super::motion::{Motion, Segment, State};
use super::sweep::Sweep;
use crate::costmap::bans::Flow;
use crate::costmap::weights::FLAT;
use crate::map::GridPoint;
use crate::robot::polygon;
use crate::tolerance::NO_CHANGE;
use crate::{Costmap, Drive};

const MOST_NODES: usize = 250_000;
/// What a tightest arc costs beyond its length, as a share of that. Wider arcs cost less.
const TURN_COST: f64 = 0.3;
/// What a cell sideways costs beyond its length. Sensors look ahead, so a long way is driven forwards.
const SIDEWAYS_COST: f64 = 0.6;
/// The share of the cost of nearness that is charged for the body's ends, beyond its core's.
const ENDS_SHARE: f64 = 0.5;
/// A gap under this share of the core's radius pays up to the dearest nearness once more.
const GRAZING: f64 = 0.3;
/// Gaps, as shares of the core's radius, of which each costs as much again as touching does.
const CLOSE_CALLS: [f64; 3] = [0.16, 0.08, 0.03];
/// The most corners whose nearness is priced.
const MOST_PROBES: usize = 6;
/// How many of the curves between two states are tried, the cheapest on open floor first.
const CURVES_TRIED: usize = 3;

pub(crate) struct StateSpace<'a> {
    pub(crate) costmap: &'a Costmap,
    pub(crate) sweep: Sweep<'a>,
    /// The radius of the tightest arc.
    pub(crate) radius: f64,
    pub(crate) may_spin: bool,
    pub(super) may_slide: bool,
    pub(crate) may_reverse: bool,
    /// Whether it heeds one-way zones, which only an explanation may switch off.
    pub(crate) is_lawful: bool,
    /// The most states that one search may hold.
    pub(crate) most_nodes: usize,
    /// The length of a search's straight move.
    pub(crate) stride: f64,
    /// The price of a cusp. A turn on the spot pays half before it, and half after.
    cusp: f64,
    /// What a turn on the spot pays instead at an end of the path, where the robot stands anyway.
    pause: f64,
    /// The price of a radian for a robot that may spin. It pays that on an arc too, so that no
    /// circle is cheaper than to turn, drive and turn.
    spin: f64,
    /// How many times as much a cell costs backwards.
    reverse_cost: f64,
    /// What each of [`CLOSE_CALLS`] adds to a weight.
    close_call: f64,
    /// Points of the body, each with its distance from the outline.
    probes: Vec<(GridPoint, f64)>,
    /// With the core this far from obstacles, no part of the body is near one.
    roomy: f64,
}

/// A way between two states.
#[derive(Clone, Debug)]
pub(crate) struct Join {
    pub(crate) segments: Vec<Segment>,
    /// With the changes of gear at both ends.
    pub(crate) price: f64,
}

impl<'a> StateSpace<'a> {
    pub(crate) fn new(costmap: &'a Costmap) -> Self {
        Self::of(Sweep::new(costmap), costmap)
    }

    /// The same moves for a body that is larger by `cells` on every side, in searches of `most_nodes`.
    pub(crate) fn padded(&self, cells: f64, most_nodes: usize) -> Self {
        let resolution = self.costmap.geometry().resolution();
        let body = Body::shrunk(self.costmap.options(), resolution, -cells * resolution);
        let Self { radius, is_lawful, .. } = *self;
        let mut space = Self::of(Sweep::of(body, self.costmap), self.costmap);
        space.sweep.drawn.clone_from(&self.sweep.drawn);
        Self { radius, is_lawful, most_nodes, ..space }
    }

    /// The cells that a controller should have on each side of the body, wherever there is room.
    pub(crate) fn berth(&self) -> f64 {
        const METRES: f64 = 0.071;
        (METRES / self.costmap.geometry().resolution()).min(0.4 * self.sweep.body.core_radius)
    }

    fn of(sweep: Sweep<'a>, costmap: &'a Costmap) -> Self {
        let options = costmap.options();
        let resolution = costmap.geometry().resolution();
        let body = &sweep.body;
        let length = body.length().max(2.0);
        let given = options.robot.turning_radius / resolution;
        let corners = body.hull.iter().step_by(body.hull.len().div_ceil(MOST_PROBES));
        let apart = body
            .cover
            .iter()
            .filter(|&centre| (centre - body.core).norm() > body.core_radius / 2.0);
        let inner = apart.map(|&centre| (centre, polygon::depth(&body.rings[0], centre)));
        let probes: Vec<_> = corners.map(|&corner| (corner, 0.0)).chain(inner).collect();
        let farthest = probes.iter().map(|probe| (probe.0 - body.core).norm()).fold(0.0, f64::max);
        let may_slide = options.robot.motion() == Drive::Omni;
        Self {
            costmap,
            radius: if given > 0.0 { given } else { 0.55 * length },
            may_spin: options.robot.may_spin(),
            may_slide,
            may_reverse: options.robot.reverse || may_slide,
            is_lawful: costmap.zone_map().is_directed(),
            most_nodes: MOST_NODES,
            stride: (1.5 * body.core_radius).max(0.35 * length).max(2.0),
            cusp: if may_slide { 0.3 } else { 1.5 } * length,
            pause: 0.15 * length,
            spin: if options.robot.may_spin() { 0.3 * length } else { 0.0 },
            reverse_cost: options.robot.reverse_cost,
            close_call: f64::from(costmap.inflation().weights.dearest_nearness() - FLAT)
                / f64::from(FLAT),
            probes: probes
                .into_iter()
                .filter(|probe| body.rounding == 0.0 && probe.1 >= 0.0)
                .collect(),
            roomy: farthest + options.reach() / resolution - body.core_radius,
            sweep,
        }
    }

    pub(crate) fn core_of(&self, state: &State) -> GridPoint {
        state.place(self.sweep.body.core)
    }

    /// Whether the robot may drive a segment, given that it fits at one end.
    pub(crate) fn is_open(&self, segment: &Segment) -> bool {
        self.allows(segment, 1.0) && self.sweep.is_clear(segment)
    }

    /// Whether no chord of a segment runs against a one-way zone. With `time` at -1, the robot drives
    /// it from its end to its beginning.
    pub(super) fn allows(&self, segment: &Segment, time: f64) -> bool {
        let zone_map = self.costmap.zone_map();
        let reach = segment.motion.length();
        let flow = if time > 0.0 { Flow::Forward } else { Flow::Backward };
        !self.is_lawful
            || !zone_map.is_directed_within(
                segment.from.at.add_scalar(-reach),
                segment.from.at.add_scalar(reach),
            )
            || segment
                .parts(|_| false)
                .all(|chord| flow.allows(zone_map, chord.from.at, chord.end().at))
    }

    /// What a motion costs across open floor.
    #[inline]
    pub(super) fn effort(&self, motion: Motion) -> f64 {
        let length = motion.length();
        let turning = self.spin * motion.turn.abs();
        if length == 0.0 {
            return turning;
        }
        let backing = (self.reverse_cost - 1.0) * (-motion.distance).max(0.0);
        let bending = match motion.sideways == 0.0 {
            true => TURN_COST * (motion.turn * self.radius).powi(2) / length,
            false => SIDEWAYS_COST * motion.sideways.abs(),
        };
        length + turning + bending + backing
    }

    /// What it costs to change gear. A path may begin and end in any.
    #[inline]
    pub(super) fn shift(&self, before: Option<i8>, after: Option<i8>) -> f64 {
        before.zip(after).map_or(0.0, |(a, b)| self.cusp * f64::from(a.abs_diff(b).min(2)) / 2.0)
    }

    /// What the changes of gear among these motions cost, with those from `before` and to `after`.
    pub(super) fn shifts(
        &self,
        motions: impl Iterator<Item = Motion>,
        [before, after]: [Option<i8>; 2],
    ) -> f64 {
        let (mut price, mut gear) = (0.0, before);
        // Whether the robot has not yet left the path's start, and the price of its last change of gear.
        let (mut is_at_the_start, mut last_shift) = (before.is_none(), 0.0);
        for next in motions.map(Motion::gear) {
            if gear != Some(next) {
                let sets_off = is_at_the_start && gear == Some(0);
                last_shift = if sets_off { self.pause } else { self.shift(gear, Some(next)) };
                price += last_shift;
            }
            is_at_the_start &= next == 0;
            gear = Some(next);
        }
        match (gear, after) {
            (Some(0), None) => price - last_shift + last_shift.min(self.pause),
            (Some(0), Some(next)) if next != 0 && is_at_the_start => price + self.pause,
            _ => price + self.shift(gear, after),
        }
    }

    /// About what it costs to face the other way.
    pub(crate) fn about_turn(&self) -> f64 {
        if self.may_spin {
            PI * self.spin + self.cusp / 2.0
        } else {
            PI * self.radius * (1.0 + TURN_COST)
        }
    }

    /// How many times as much a motion costs here as on open floor; `None` where the body
    /// plainly does not fit.
    #[inline]
    pub(super) fn weight(&self, state: &State) -> Option<f64> {
        let body = &self.sweep.body;
        let core = self.core_of(state);
        let room = self.room(core)?;
        // The distance between centres is a guess, good to under a cell.
        if room < body.core_radius - 1.0 {
            return None;
        }
        let weights = &self.costmap.inflation().weights;
        let own = weights.of_distance(room);
        let terrain = weights.grade_at(core, self.sweep.field);
        let mut gap = room - body.core_radius;
        for &(probe, depth) in self.probes.iter().filter(|_| room < self.roomy) {
            match self.room(state.place(probe)) {
                Some(room) if room <= 0.0 || room < depth - 1.0 => return None,
                Some(room) => gap = gap.min(room - depth),
                None => {}
            }
        }
        let ends = weights.of_nearness(gap.max(0.0) + body.core_radius) - weights.of_nearness(room);
        let graze = (1.0 - gap.max(0.0) / (GRAZING * body.core_radius)).max(0.0).powi(2);
        let nearness =
            own + ENDS_SHARE * ends.max(0.0) + graze * f64::from(weights.dearest_nearness() - FLAT);
        Some(terrain * nearness / f64::from(FLAT))
    }

    /// About the distance to the nearest obstacle; `None` off the map.
    #[inline]
    pub(super) fn room(&self, position: GridPoint) -> Option<f64> {
        self.costmap.geometry().contains(position).then(|| self.sweep.field.roughly(position))
    }

    /// A segment in parts that are short enough to be priced where they end.
    pub(super) fn pieces(&self, segment: Segment) -> impl Iterator<Item = Segment> + use<> {
        let (longest, swing) = (0.6 * self.stride, self.sweep.body.swing);
        segment.parts(move |motion| motion.length() + swing * motion.turn.abs() / 2.0 <= longest)
    }

    /// The price of one of those parts, and whether it is a close call. The weight misses an obstacle's corner that slips between
    /// the probes, so the whole outline is tried at a few small margins too.
    pub(super) fn price(&self, piece: &Segment) -> Option<(f64, bool)> {
        let end = piece.end();
        let weight = self.weight(&end)?;
        let margins = CLOSE_CALLS.iter().map(|share| share * self.sweep.body.core_radius);
        let grazes = |&margin: &f64| {
            self.close_call > 0.0 && !self.sweep.keeps(margin, &piece.from, piece.motion, &end)
        };
        let calls = margins.take_while(grazes).count();
        Some((self.effort(piece.motion) * (weight + self.close_call * calls as f64), calls > 1))
    }

    /// The cheapest clear curve found between two ends that costs under `limit`. `gears` are
    /// those before and after it. With `is_gentle`, wider arcs are tried too.
    pub(crate) fn join(
        &self,
        [from, to]: [&Target; 2],
        gears: [Option<i8>; 2],
        mut limit: f64,
        is_gentle: bool,
    ) -> Option<Join> {
        // A stretch that is straight and on open floor cannot be bettered.
        if (to.state.at - from.state.at).norm() >= limit {
            return None;
        }
        let mut radii = Vec::with_capacity(5);
        radii.extend([self.radius, -self.radius]);
        radii.extend([2.5 * self.radius, -2.5 * self.radius].into_iter().filter(|_| is_gentle));
        radii.extend(self.may_spin.then_some(0.0));
        let mut cheapest: Vec<(f64, f64, Curve)> = Vec::with_capacity(CURVES_TRIED + 1);
        // No dearer curve can be among the cheapest.
        let bound = Cell::new(limit);
        let mut offer = |yaw, curve: Curve| {
            let effort: f64 = moving(&curve).map(|motion| self.effort(motion)).sum();
            if effort < bound.get()
                && let least = effort + self.shifts(moving(&curve), gears)
                && least < bound.get()
            {
                let place = cheapest.partition_point(|other| other.0 <= least);
                cheapest.insert(place, (least, yaw, curve));
                cheapest.truncate(CURVES_TRIED);
                bound.set(cheapest.get(CURVES_TRIED - 1).map_or(limit, |last| last.0));
            }
        };
        let worth_it = |distance: f64| {
            let line = Motion::arc(distance, 0.0);
            let gear = moving(&[line; 3]).next().map(Motion::gear);
            let shifts = self.shift(gears[0].filter(|&before| before != 0), gear)
                + self.shift(gear, gears[1].filter(|&after| after != 0));
            self.effort(line) + shifts < bound.get()
        };
        curves::each(from, to, &radii, self.may_reverse, worth_it, &mut offer);
        if self.may_slide {
            curves::each_slide(from, to, offer);
        }
        let mut best = None;
        for (least, yaw, curve) in cheapest {
            let first = if from.any_yaw { State::new(from.state.at, yaw) } else { from.state };
            let found = self.lay(first, &curve, least, limit).filter(|join| {
                (!from.any_yaw || self.sweep.fits(&first))
                    && links_of(first, &curve).all(|segment| self.is_open(&segment))
                    && (!to.any_yaw
                        || join.segments.last().is_none_or(|last| self.sweep.fits(&last.end())))
            });
            if let Some(join) = found {
                limit = join.price;
                best = Some(join);
            }
        }
        best
    }

    /// Lays a curve on the map in pieces, unless it costs `limit`. On open floor it costs `least`.
    fn lay(&self, first: State, curve: &Curve, least: f64, limit: f64) -> Option<Join> {
        let mut join = Join { segments: Vec::new(), price: least };
        for piece in links_of(first, curve).flat_map(|segment| self.pieces(segment)) {
            join.price += self.price(&piece)?.0 - self.effort(piece.motion);
            if join.price >= limit {
                return None;
            }
            join.segments.push(piece);
        }
        Some(join)
    }
}

/// The motions of a curve that are more than rounding.
fn moving(curve: &Curve) -> impl Iterator<Item = Motion> + '_ {
    curve.iter().copied().filter(|motion| motion.length() > 100.0 * NO_CHANGE || motion.turn != 0.0)
}

fn links_of(mut from: State, curve: &Curve) -> impl Iterator<Item = Segment> + '_ {
    moving(curve).map(move |motion| {
        let segment = Segment { from, motion };
        from = segment.end();
        segment
    })
}
