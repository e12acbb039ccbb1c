//! Turns the steps in a path's curvature into ramps, and centres the body between obstacles.
//!
//! Between two changes of gear the path is a row of points, each of which moves sideways. Gauss-Newton
//! steps lessen the change of curvature, the distance from the searched path, and the body's nearness.
//! The result is kept only where it is clear, lawful and can be driven.

use std::iter::once;

use nalgebra::Matrix2;

use super::band::Band;
use super::motion::{Motion, SLIDING, Segment, State, states_along};
use super::space::StateSpace;
use super::sweep::MARGIN;
use crate::Objective;
use crate::map::{GridPoint, wrapped};
use crate::robot::polygon::{self, left_of};
use crate::smoothing::{KeepSide, offsets_to_keep};

/// The cells between two points. Moving sideways stretches that a little.
const SPACING: f64 = 1.25;
/// A run of fewer points has no room for a ramp. At each end, two points keep the yaw and stay.
const FEWEST_POINTS: usize = 8;
const FIXED_POINTS: usize = 2;
const IMMOVABLE: f64 = 1e18;
/// The length of a ramp's bend, as a share of the body's.
const RAMP: f64 = 0.3;
/// How much curvature itself counts, which keeps the path from swinging after a bend.
const BENDING: f64 = 0.3;
/// The gap that the body would like to keep, as a share of its core's radius.
const WANTED_GAP: f64 = 0.4;
/// With a gap under this share a place is tight, and the path near it is held only so firmly.
const TIGHT_GAP: f64 = 0.25;
const IN_A_TIGHT_PLACE: f64 = 0.05;
/// That holds for this many body lengths before and after it.
const LINING_UP: f64 = 1.5;
/// How much a cell less than the wanted gap counts, beside a cell away from the searched path.
const GAP_WEIGHT: f64 = 60.0;
/// The share of the tightest curvature past which a penalty begins, and that penalty's stiffness.
const CURVATURE_LIMIT: f64 = 0.98;
const STIFFNESS: f64 = 5000.0;
/// The most steps, and how many of them may let a point go from the tightest curvature.
const MOST_STEPS: usize = 10;
const FREE_STEPS: usize = 3;
/// It has settled once no point moves by this many cells.
const SETTLED: f64 = 0.03;
/// Around each fault the searched path stays as it is. After this many in one run, the rest does too.
const MOST_FAULTS: usize = 6;
/// In a tight place, the body must keep this share of the gap that the search left it.
const KEPT_GAP: f64 = 0.95;
/// Around a fault, the path is first held this firmly to the searched one.
const AT_A_FAULT: f64 = 30.0;
/// The radians by which a step may point away from its mean yaw.
const SLIP: f64 = 9e-4;

/// The states that are sent for a path, all but the last.
pub(crate) fn relaxed(space: &StateSpace<'_>, segments: &[Segment]) -> Vec<State> {
    let aim = Aim { probes: &probes(space), side: KeepSide::None };
    let mut states = Vec::new();
    for run in runs(segments) {
        append_relaxed(space, aim, run, MOST_FAULTS, &mut states);
    }
    states
}

/// The same path on one side of its corridors, where the robot drives forwards. It is made of
/// segments again, so that a replan follows it and not the middle.
pub(crate) fn kept_to_a_side(
    space: &StateSpace<'_>,
    segments: Vec<Segment>,
    side: KeepSide,
) -> Vec<Segment> {
    if side == KeepSide::None {
        return segments;
    }
    let aim = Aim { probes: &probes(space), side };
    let moved = |run: &[Segment]| {
        // The last segment stays, so the run ends exactly where it did.
        let (last, rest) = run.split_last().filter(|(last, _)| last.motion.gear() == 1)?;
        let mut states = Vec::new();
        append_relaxed(space, aim, rest, MOST_FAULTS, &mut states);
        states.push(last.from);
        let arcs = states.windows(2).map(|step| {
            let turn = wrapped(step[1].yaw - step[0].yaw);
            let distance = Motion::slide(step[0].see(step[1].at), turn).distance;
            Segment { from: step[0], motion: Motion::arc(distance, turn) }
        });
        let arcs: Vec<Segment> = arcs.chain([*last]).collect();
        arcs.iter().all(|arc| space.is_open(arc)).then_some(arcs)
    };
    runs(&segments).flat_map(|run| moved(run).unwrap_or_else(|| run.to_vec())).collect()
}

fn runs(segments: &[Segment]) -> impl Iterator<Item = &[Segment]> {
    segments.chunk_by(|a, b| a.motion.gear() == b.motion.gear())
}

/// What is to be kept from obstacles, and to which side of them.
#[derive(Clone, Copy)]
struct Aim<'a> {
    probes: &'a [GridPoint],
    side: KeepSide,
}

fn append_relaxed(
    space: &StateSpace<'_>,
    aim: Aim<'_>,
    segments: &[Segment],
    faults_left: usize,
    states: &mut Vec<State>,
) {
    let Some(run) = Run::new(space, aim, segments).filter(|_| faults_left > 0) else {
        return states.extend(states_along(segments));
    };
    let mut fault = None;
    for _ in 0..2 {
        let relaxed = run.driven(&run.settled_points(fault));
        fault = run.first_fault(&relaxed);
        if fault.is_none() {
            return states.extend(&relaxed[..relaxed.len() - 1]);
        }
    }
    let fault = fault.unwrap_or_default();
    let ending_before = |cells: f64| {
        let mut passed = 0.0;
        let ends_before = |segment: &&Segment| {
            passed += segment.motion.distance.abs();
            passed < cells
        };
        segments.iter().take_while(ends_before).count()
    };
    let (at, around) = (fault as f64 * run.spacing, space.sweep.body.length() / 2.0);
    let (first, end) =
        (ending_before(at - around), segments.len().min(ending_before(at + around) + 1));
    append_relaxed(space, aim, &segments[..first], faults_left / 2, states);
    states.extend(states_along(&segments[first..end]));
    append_relaxed(space, aim, &segments[end..], faults_left - 1, states);
}

/// Points of the outline. Each passes every obstacle beside the path, so a few are enough.
fn probes(space: &StateSpace<'_>) -> Vec<GridPoint> {
    const MOST: usize = 12;
    /// About how many lie along each side.
    const PROBES_ALONG: f64 = 2.5;
    let body = &space.sweep.body;
    let along = |(from, to): (GridPoint, GridPoint)| {
        let count = 1 + (PROBES_ALONG * (to.x - from.x).abs() / body.length()) as u32;
        (0..count).map(move |index| from.lerp(&to, f64::from(index) / f64::from(count)))
    };
    let all: Vec<GridPoint> = polygon::edges(&body.hull).flat_map(along).collect();
    all.iter().copied().step_by(all.len().div_ceil(MOST).max(1)).collect()
}

/// A stretch that is driven in one gear.
struct Run<'a> {
    space: &'a StateSpace<'a>,
    aim: Aim<'a>,
    segments: &'a [Segment],
    /// 1 forwards, and -1 backwards.
    gear: f64,
    /// The searched path at even distances, and that distance.
    searched: Vec<State>,
    spacing: f64,
}

impl<'a> Run<'a> {
    fn new(space: &'a StateSpace<'a>, aim: Aim<'a>, segments: &'a [Segment]) -> Option<Self> {
        let length: f64 = segments.iter().map(|segment| segment.motion.distance.abs()).sum();
        let steps = (length / SPACING).ceil() as usize;
        if steps < FEWEST_POINTS || segments[0].motion.gear() == SLIDING {
            return None;
        }
        let spacing = length / steps as f64;
        let (mut searched, mut passed) = (Vec::with_capacity(steps + 1), 0.0);
        for Segment { from, motion } in segments {
            let own = motion.distance.abs();
            while searched.len() < steps && searched.len() as f64 * spacing < passed + own {
                searched.push(
                    from.after(motion.scaled((searched.len() as f64 * spacing - passed) / own)),
                );
            }
            passed += own;
        }
        searched.push(segments.last()?.end());
        let gear = segments[0].motion.gear().into();
        Some(Self { space, aim, segments, gear, searched, spacing })
    }

    fn settled_points(&self, fault: Option<usize>) -> Vec<GridPoint> {
        let mut points: Vec<GridPoint> = self.searched.iter().map(|state| state.at).collect();
        // How far each point is to the left of where it should be.
        let mut offsets = offsets_to_keep(self.space.costmap, self.aim.side, &points);
        offsets.iter_mut().for_each(|offset| *offset = -*offset);
        let last = points.len() - 1;
        let mut is_at_the_limit = vec![false; points.len()];
        let mut firmness = self.firmness();
        if let Some(fault) = fault {
            let around = (self.space.sweep.body.length() / self.spacing) as usize;
            firmness[fault.saturating_sub(around)..last.min(fault + around)].fill(AT_A_FAULT);
        }
        for step in 0..MOST_STEPS {
            // Points that were let go of could overshoot again for ever, so after a while none is.
            if step < FREE_STEPS {
                is_at_the_limit.fill(false);
            }
            let headings: Vec<GridPoint> = (0..=last)
                .map(|index| {
                    (points[last.min(index + 1)] - points[index.saturating_sub(1)]).normalize()
                })
                .collect();
            let mut terms = Band::new(points.len());
            for index in 0..=last {
                let is_fixed = index < FIXED_POINTS || index + FIXED_POINTS > last;
                terms.add(
                    index,
                    [1.0],
                    offsets[index],
                    if is_fixed { IMMOVABLE } else { firmness[index] },
                );
            }
            self.add_steering(&points, &mut is_at_the_limit, &mut terms);
            self.add_nearness(&points, &headings, &mut terms);
            let moves = terms.solve();
            for (index, moved) in moves.iter().enumerate() {
                points[index] += left_of(headings[index]) * *moved;
                offsets[index] += moved;
            }
            if moves.iter().all(|moved| moved.abs() < SETTLED) && self.keeps_its_radius(&points) {
                break;
            }
        }
        points
    }

    /// How firmly each point is held to the searched path. To get square to a door, the body must
    /// line up well before it.
    fn firmness(&self) -> Vec<f64> {
        let body = &self.space.sweep.body;
        let tight = body.rounding + TIGHT_GAP * body.core_radius;
        let around = (LINING_UP * body.length() / self.spacing) as usize;
        let mut firmness = vec![1.0; self.searched.len()];
        for (index, state) in self.searched.iter().enumerate() {
            if self.gaps(*state, tight).next().is_some() {
                firmness[index.saturating_sub(around)..self.searched.len().min(index + around)]
                    .fill(IN_A_TIGHT_PLACE);
            }
        }
        firmness
    }

    /// The probes that have less room than `wanted`, each with what it has.
    fn gaps(&self, state: State, wanted: f64) -> impl Iterator<Item = (GridPoint, f64)> {
        let is_roomy = self
            .space
            .room(state.at)
            .is_some_and(|room| room > self.space.sweep.body.swing + wanted);
        let probes = if is_roomy { &[] } else { self.aim.probes };
        let placed = probes.iter().map(move |&probe| state.place(probe));
        placed.filter_map(move |at| Some((at, self.space.room(at).filter(|&gap| gap < wanted)?)))
    }

    fn tightest_curvature(&self) -> f64 {
        if self.space.may_spin { 2.0 / self.space.radius } else { 1.0 / self.space.radius }
    }

    fn keeps_its_radius(&self, points: &[GridPoint]) -> bool {
        points.windows(3).all(|three| curvature(three).abs() <= self.tightest_curvature())
    }

    fn add_steering(&self, points: &[GridPoint], is_at_the_limit: &mut [bool], terms: &mut Band) {
        let ramp = (RAMP * self.space.sweep.body.length()).max(2.0 * self.spacing);
        let (ramp_weight, limit_weight) =
            (ramp.powi(6) / self.spacing.powi(2), STIFFNESS * ramp.powi(4));
        let (bend, limit) = (self.spacing.powi(-2), CURVATURE_LIMIT * self.tightest_curvature());
        let bending_weight = BENDING * ramp.powi(4);
        let curvatures: Vec<f64> = points.windows(3).map(curvature).collect();
        for (first, pair) in curvatures.windows(2).enumerate() {
            terms.add(
                first,
                [-bend, 3.0 * bend, -3.0 * bend, bend],
                pair[1] - pair[0],
                ramp_weight,
            );
        }
        for (first, &own) in curvatures.iter().enumerate() {
            terms.add(first, [bend, -2.0 * bend, bend], own, bending_weight);
            is_at_the_limit[first] |= own.abs() > limit;
            if is_at_the_limit[first] {
                terms.add(
                    first,
                    [bend, own * own - 2.0 * bend, bend],
                    own - limit.copysign(own),
                    limit_weight,
                );
            }
        }
    }

    fn add_nearness(&self, points: &[GridPoint], headings: &[GridPoint], terms: &mut Band) {
        /// In cells: under `shortest`, only what keeps the body from touching.
        const LEAST_GAP: f64 = 0.5;
        let StateSpace { costmap, sweep, .. } = self.space;
        let is_safe = costmap.options().objective == Objective::Safe;
        let wanted = sweep.body.rounding
            + LEAST_GAP.max(if is_safe { WANTED_GAP * sweep.body.core_radius } else { 0.0 });
        for index in 1..points.len() - 1 {
            let state = State { at: points[index], yaw: 0.0, facing: headings[index] * self.gear };
            for (at, gap) in self.gaps(state, wanted) {
                let slope = |axis: GridPoint| {
                    self.space.room(at + axis / 2.0).unwrap_or(0.0)
                        - self.space.room(at - axis / 2.0).unwrap_or(0.0)
                };
                let away = GridPoint::new(slope(GridPoint::x()), slope(GridPoint::y()));
                // The point's neighbours turn the body, which swings the probe about it.
                let swing = away.dot(&left_of(at - state.at)) / (2.0 * self.spacing);
                terms.add(
                    index - 1,
                    [-swing, away.dot(&left_of(headings[index])), swing],
                    gap - wanted,
                    GAP_WEIGHT,
                );
            }
        }
    }

    /// States that follow the points, with an exact arc from each to the next.
    fn driven(&self, points: &[GridPoint]) -> Vec<State> {
        let (first, last) = (self.searched[0], self.searched[points.len() - 1]);
        let mut chords: Vec<GridPoint> = points.windows(2).map(|step| step[1] - step[0]).collect();
        // Where two chords meet, the circle through their ends is nearer in direction to the shorter.
        let tangent = |two: &[GridPoint]| {
            (two[0] / two[0].norm_squared() + two[1] / two[1].norm_squared()).normalize()
        };
        let ends = [first, last].map(|end| end.facing * self.gear);
        let mut headings: Vec<GridPoint> =
            once(ends[0]).chain(chords.windows(2).map(tangent)).chain([ends[1]]).collect();

        // An arc's chord halves its turn, so the arcs miss the end a little. Stretching the steps and
        // turning all but the ends, each by the least that it takes, makes up for that.
        let freedom = |index: usize| {
            let along = index as f64 / (points.len() - 1) as f64;
            4.0 * along * (1.0 - along)
        };
        for _ in 0..2 {
            for (chord, pair) in chords.iter_mut().zip(headings.windows(2)) {
                *chord = (pair[0] + pair[1]).normalize() * chord.norm();
            }
            let miss = last.at - first.at - chords.iter().sum::<GridPoint>();
            let effect = |(index, chord): (usize, &GridPoint)| {
                let side = left_of(*chord);
                (chord * chord.transpose()
                    + side * side.transpose() * f64::midpoint(freedom(index), freedom(index + 1)))
                    / chord.norm()
            };
            let effects: Matrix2<f64> = chords.iter().enumerate().map(effect).sum();
            let pull = effects.try_inverse().unwrap_or_default() * miss;
            for (index, heading) in headings.iter_mut().enumerate() {
                let side = left_of(*heading);
                *heading = (*heading + side * (freedom(index) * pull.dot(&side))).normalize();
            }
            chords.iter_mut().for_each(|chord| *chord *= 1.0 + pull.dot(chord) / chord.norm());
        }

        let mut states = vec![first];
        for (chord, pair) in chords.iter().zip(headings.windows(2)) {
            let from = states[states.len() - 1];
            let turn = libm::atan2(pair[0].perp(&pair[1]), pair[0].dot(&pair[1]));
            let at = from.at + (pair[0] + pair[1]).normalize() * chord.norm();
            states.push(State { at, yaw: from.yaw + turn, facing: pair[1] * self.gear });
        }
        states[points.len() - 1] = last;
        states
    }

    /// The first step that cannot be driven, is against a zone, or is nearer to an obstacle than the search came.
    fn first_fault(&self, states: &[State]) -> Option<usize> {
        let StateSpace { costmap, sweep, .. } = self.space;
        let is_drivable = |step: &[State]| {
            let (chord, turn) = (step[1].at - step[0].at, wrapped(step[1].yaw - step[0].yaw));
            let mean = (step[0].facing + step[1].facing).normalize() * self.gear;
            mean.perp(&chord).abs() <= SLIP * mean.dot(&chord)
                && (step[1].facing - step[0].facing).norm()
                    <= chord.norm() * self.tightest_curvature()
                && turn.abs() < 1.0
        };
        let points: Vec<GridPoint> = states.iter().map(|state| state.at).collect();
        let zones = costmap.zone_map();
        let against_a_zone = || {
            zones
                .is_directed()
                .then(|| zones.first_breach(&points))
                .flatten()
                .map(|breach| breach.step)
        };
        let too_near = || {
            let nearest = sweep.nearest(states)?;
            let before = || {
                let searched: Vec<State> =
                    states_along(self.segments).chain(self.searched.last().copied()).collect();
                sweep.nearest(&searched).map_or(0.0, |contact| contact.distance)
            };
            let is_roomy = nearest.distance >= self.space.berth();
            let is_too_near =
                nearest.distance <= MARGIN || (!is_roomy && nearest.distance < KEPT_GAP * before());
            is_too_near.then_some(nearest.step)
        };
        states
            .windows(2)
            .position(|step| !is_drivable(step))
            .or_else(against_a_zone)
            .or_else(too_near)
            .or_else(|| states.iter().position(|state| !sweep.is_drawn_clear(state)))
    }
}

/// Of the circle through three points, positive to the left.
fn curvature(points: &[GridPoint]) -> f64 {
    let (before, after) = (points[1] - points[0], points[2] - points[1]);
    2.0 * before.perp(&after)
        / (before.norm_squared() * after.norm_squared() * (before + after).norm_squared()).sqrt()
}
