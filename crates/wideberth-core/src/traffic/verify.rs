//! Decides the guarantee of traffic. It knows nothing of timetables, and never samples.

use std::collections::BTreeMap;
use std::ops::Range;

use nalgebra::Point2;

use super::body::{Body, Turns, between};
use crate::robot::polygon::{Corner, convex_gap};
use crate::{Pose, Robot};

/// The guarantee holds to this many metres.
const TOLERANCE: f64 = 1e-6;
/// Two sums of the same lengths may differ by this.
const SUM_ROUNDING: f64 = 1e-8;

/// Do not go beyond `at` metres of your own path until `robot` has covered `passed` metres of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hold {
    /// Metres along the path of the robot that is held.
    pub at: f64,
    /// The index of the robot that it waits for.
    pub robot: usize,
    /// Metres along that robot's path.
    pub passed: f64,
}

impl Hold {
    /// A hold with these fields.
    pub fn new(at: f64, robot: usize, passed: f64) -> Self {
        Self { at, robot, passed }
    }
}

/// A robot, its path and its holds.
#[derive(Clone, Debug)]
pub struct Course {
    body: Body,
    /// The path's poses, with one more at each hold, and how far along each is.
    points: Vec<(f64, Pose)>,
    /// In the order of their places.
    holds: Vec<Hold>,
}

/// Why holds do not keep their promise. Robots are named by their indices.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TrafficFault {
    /// At some speeds these two touch, the first of them at this place.
    Contact([usize; 2], Point2<f64>),
    /// This one never gets past so many metres.
    Jam(usize, f64),
}

impl Course {
    /// That of a disc. One that does not move has a path of one point, and one with none is nowhere.
    pub fn new(path: impl IntoIterator<Item = Point2<f64>>, radius: f64, holds: &[Hold]) -> Self {
        let poses: Vec<Pose> =
            path.into_iter().map(|position| Pose { position, yaw: 0.0 }).collect();
        Self::of_body(Body::disc(radius), &poses, holds)
    }

    /// That of any robot. It may turn on the spot while it is held there.
    pub fn of_robot(robot: &Robot, path: &[Pose], holds: &[Hold]) -> Self {
        Self::of_body(Body::new(robot, 0.0, Turns::Free), path, holds)
    }

    pub(super) fn of_body(body: Body, path: &[Pose], holds: &[Hold]) -> Self {
        let mut holds = holds.to_vec();
        holds.sort_by(|a, b| a.at.total_cmp(&b.at));
        let mut cuts = holds.iter().map(|hold| hold.at).peekable();
        let mut points: Vec<(f64, Pose)> = Vec::new();
        for &next in path {
            let (from, last) = points.last().copied().unwrap_or((0.0, next));
            let to = from + body.progress(&last, &next);
            while let Some(cut) = cuts.next_if(|&cut| cut < to - SUM_ROUNDING) {
                if points.last().is_some_and(|point| cut > point.0 + SUM_ROUNDING) {
                    points.push((cut, between(&last, &next, (cut - from) / (to - from))));
                }
            }
            points.push((to, next));
        }
        Self { body, points, holds }
    }

    fn length(&self) -> f64 {
        self.points.last().map_or(0.0, |last| last.0)
    }

    /// For each robot that it waits for: from where on, and for how many metres of that one's path.
    fn demands(&self) -> BTreeMap<usize, Vec<[f64; 2]>> {
        let mut demands: BTreeMap<usize, Vec<[f64; 2]>> = BTreeMap::new();
        for hold in &self.holds {
            let steps = demands.entry(hold.robot).or_default();
            steps
                .push([hold.at, steps.last().map_or(hold.passed, |last| hold.passed.max(last[1]))]);
        }
        demands
    }
}

/// Whether the holds alone keep all robots apart and let each arrive, whatever their speeds and delays.
pub fn verify_holds(courses: &[Course]) -> Result<(), TrafficFault> {
    verify_among(courses, |_, _| true)
}

/// The same, but contact counts only between the pairs that `matter`.
pub(super) fn verify_among(
    courses: &[Course],
    matter: impl Fn(usize, usize) -> bool,
) -> Result<(), TrafficFault> {
    let demands: Vec<_> = courses.iter().map(Course::demands).collect();
    let side = |own: usize, other: usize| Side {
        course: &courses[own],
        demands: demands[own].get(&other).map_or(&[], Vec::as_slice),
    };
    let pairs = (0..courses.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    for (a, b) in pairs.filter(|&(a, b)| matter(a, b)) {
        let all = [a, b].map(|robot| 0..courses[robot].points.len());
        if let Some(at) = contact([side(a, b), side(b, a)], all) {
            return Err(TrafficFault::Contact([a, b], at.into()));
        }
    }
    jam(courses).map_or(Ok(()), Err)
}

/// Progress only ever lifts holds, so one run speaks for all speeds.
fn jam(courses: &[Course]) -> Option<TrafficFault> {
    let mut unmet: Vec<&[Hold]> = courses.iter().map(|course| &course.holds[..]).collect();
    let limit = |robot: usize, unmet: &[&[Hold]]| {
        let length = courses.get(robot)?.length();
        Some(unmet[robot].first().map_or(length, |hold| hold.at.clamp(0.0, length)))
    };
    let mut is_moving = true;
    while std::mem::take(&mut is_moving) {
        for robot in 0..courses.len() {
            while let [hold, rest @ ..] = unmet[robot]
                && limit(hold.robot, &unmet)
                    .is_some_and(|covered| covered >= hold.passed - SUM_ROUNDING)
            {
                unmet[robot] = rest;
                is_moving = true;
            }
        }
    }
    (0..courses.len()).find_map(|robot| {
        let covered = limit(robot, &unmet)?;
        (covered < courses[robot].length() - SUM_ROUNDING)
            .then_some(TrafficFault::Jam(robot, covered))
    })
}

/// One robot of a pair.
#[derive(Clone, Copy)]
struct Side<'a> {
    course: &'a Course,
    demands: &'a [[f64; 2]],
}

impl Side<'_> {
    /// How far the other must have come while this one is anywhere on the steps that end at `steps`.
    /// Step 0 is the start alone.
    fn demand(&self, steps: &Range<usize>) -> f64 {
        let Some(before) = steps.start.checked_sub(1) else { return 0.0 };
        let [from, to] = [before, steps.start].map(|index| self.course.points[index].0);
        // A turn on the spot has not gone beyond a hold at its place.
        let beyond =
            if to > from + SUM_ROUNDING { from + SUM_ROUNDING } else { from - SUM_ROUNDING };
        let count = self.demands.partition_point(|demand| demand[0] <= beyond);
        count.checked_sub(1).map_or(0.0, |last| self.demands[last][1])
    }

    /// The ends of these steps, each with its metres.
    fn ends(&self, steps: &Range<usize>) -> [(f64, Pose); 2] {
        [steps.start.saturating_sub(1), steps.end - 1].map(|index| self.course.points[index])
    }
}

/// A place on these steps of the first robot at which no hold keeps the second from touching it.
fn contact(sides: [Side<'_>; 2], steps: [Range<usize>; 2]) -> Option<Corner> {
    if steps.iter().any(Range::is_empty) {
        return None;
    }
    let ends = [0, 1].map(|own| sides[own].ends(&steps[own]));
    let least = [1, 0].map(|other| sides[other].demand(&steps[other]));
    if (0..2).any(|own| ends[own][1].0 < least[own] - SUM_ROUNDING) {
        return None;
    }
    let apart = sides[0].course.body.radius + sides[1].course.body.radius - TOLERANCE;
    // No point of a stretch is farther than half its length from the middle between its ends.
    let [a, b] = ends.map(|[first, last]| {
        ((first.1.position.coords + last.1.position.coords) / 2.0, (last.0 - first.0) / 2.0)
    });
    if (a.0 - b.0).norm() - a.1 - b.1 >= apart {
        return None;
    }
    let longer = usize::from(steps[1].len() > steps[0].len());
    if steps[longer].len() > 1 {
        let Range { start, end } = steps[longer];
        return [start..start.midpoint(end), start.midpoint(end)..end].into_iter().find_map(
            |half| {
                let mut steps = steps.clone();
                steps[longer] = half;
                contact(sides, steps)
            },
        );
    }
    let [own, other] = [0, 1].map(|own| {
        let [(from, first), (to, last)] = ends[own];
        let barred =
            if least[own] > from && to > from { (least[own] - from) / (to - from) } else { 0.0 };
        let (step, body) =
            ([between(&first, &last, barred.min(1.0)), last], &sides[own].course.body);
        match body.over(&step) {
            Some(swept) => (swept.corners, swept.rounding),
            None => (step.map(|pose| pose.position.coords).into(), body.radius),
        }
    });
    let needed = own.1 + other.1 - TOLERANCE;
    (convex_gap(&own.0, &other.0, needed) < needed).then_some(ends[0][0].1.position.coords)
}
