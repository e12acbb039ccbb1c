//! Moves a path to one side of its corridors, so that oncoming traffic has the other.

use super::price::Pricer;
use crate::Costmap;
use crate::choice::choice;
use crate::map::GridPoint;
use crate::robot::polygon::left_of;
use crate::tolerance::TINY;

choice! {
    /// The side of a corridor that a robot prefers.
    KeepSide {
        /// Neither.
        None = "none",
        /// The middle of the right half.
        Right = "right",
        /// The middle of the left half.
        Left = "left",
    }
}

/// All these are in metres. Between walls that are farther apart, the robot is in a hall.
const WIDEST_CORRIDOR: f64 = 6.0;
/// What the body keeps from the wall on its side.
const LEAST_GAP: f64 = 0.2;
/// A wall is taken to go on past an opening of twice this.
const HALF_A_DOOR: f64 = 0.75;
/// The path's direction, and its change of side, are evened out over twice this.
const EASING: f64 = 0.4;
/// The metres sideways for each metre ahead, on the way to the side and back.
const SLOPE: f64 = 0.3;

/// How many cells each of `points`, which are about a cell apart, should move to the left.
/// The ends stay, and so does all that is in a door, a hall or a one-way zone.
pub(crate) fn offsets_to_keep(costmap: &Costmap, side: KeepSide, points: &[GridPoint]) -> Vec<f64> {
    let sign = match side {
        KeepSide::None => return vec![0.0; points.len()],
        KeepSide::Right => -1.0,
        KeepSide::Left => 1.0,
    };
    let cells = |metres: f64| metres / costmap.geometry().resolution();
    let (easing, last) = (cells(EASING).ceil() as usize, points.len() - 1);
    let outward = |index: usize| normal(points, index, easing) * sign;
    let [near, far] = [1.0, -1.0].map(|way| {
        let wall = |index| to_a_wall(costmap, points[index], outward(index) * way);
        least_around(&(0..=last).map(wall).collect::<Vec<_>>(), cells(HALF_A_DOOR) as usize)
    });
    let closest = cells(costmap.robot().width() / 2.0 + LEAST_GAP);
    let wanted = |index: usize| {
        let width = near[index] + far[index];
        if index == 0 || index == last || width >= cells(WIDEST_CORRIDOR) {
            return 0.0;
        }
        // On the inside of a bend, the path must stay well short of the bend's centre.
        let [before, after] = [index - 1, index + 1];
        let turn = sign * outward(before).perp(&outward(after));
        let radius = (points[after] - points[before]).norm() / turn.max(TINY);
        let offset = (near[index] - closest.max(width / 4.0)).min(radius / 2.0).max(0.0);
        offset.min(to_a_rule(costmap, points[index], outward(index), offset))
    };
    let mut offsets: Vec<f64> = (0..=last).map(wanted).collect();
    let steps = (0..last).map(|index| (index, index + 1));
    for (from, to) in steps.clone().chain(steps.rev().map(|(a, b)| (b, a))) {
        offsets[to] = offsets[to].min(offsets[from] + SLOPE * (points[to] - points[from]).norm());
    }
    // The mean of the least values around a point is no more than the point's own.
    let offsets = least_around(&offsets, easing);
    let mean = |index: usize| {
        let near = around(&offsets, index, easing);
        sign * near.iter().sum::<f64>() / near.len() as f64
    };
    (0..=last).map(mean).collect()
}

/// A disc's smooth path on its side. Where that would not be safe, the path stays as it is.
pub(crate) fn kept_to_a_side(
    costmap: &Costmap,
    side: KeepSide,
    path: Vec<GridPoint>,
) -> Vec<GridPoint> {
    if side == KeepSide::None {
        return path;
    }
    let points = super::poses::subdivided(&path);
    let (offsets, pricer) = (offsets_to_keep(costmap, side, &points), Pricer::new(costmap));
    let easing = (EASING / costmap.geometry().resolution()).ceil() as usize;
    let moved = |index: usize| points[index] + normal(&points, index, easing) * offsets[index];
    let stays: Vec<usize> = (0..points.len()).filter(|&index| offsets[index] == 0.0).collect();
    let mut result = vec![points[0]];
    for ends in stays.windows(2) {
        let stretch: Vec<GridPoint> = (ends[0]..=ends[1]).map(moved).collect();
        let is_clear =
            |step: &[GridPoint]| pricer.contains(step[1]) && pricer.is_clear(step[0], step[1]);
        match stretch.windows(2).all(is_clear) {
            true => result.extend(&stretch[1..]),
            false => result.extend(&points[ends[0] + 1..=ends[1]]),
        }
    }
    result
}

fn around<T>(all: &[T], index: usize, span: usize) -> &[T] {
    &all[index.saturating_sub(span)..all.len().min(index + span + 1)]
}

fn least_around(values: &[f64], span: usize) -> Vec<f64> {
    let least = |index| around(values, index, span).iter().copied().fold(f64::INFINITY, f64::min);
    (0..values.len()).map(least).collect()
}

/// The unit vector to the left of a path.
fn normal(points: &[GridPoint], index: usize, span: usize) -> GridPoint {
    let near = around(points, index, span);
    left_of(near[near.len() - 1] - near[0]).try_normalize(TINY).unwrap_or_default()
}

/// About the cells from a point to the first obstacle in a direction, up to the widest corridor.
fn to_a_wall(costmap: &Costmap, from: GridPoint, direction: GridPoint) -> f64 {
    let geometry = costmap.geometry();
    let mut passed = 0.0;
    while passed < WIDEST_CORRIDOR / geometry.resolution() {
        let at = from + direction * passed;
        let room = if geometry.contains(at) { costmap.field().roughly(at) } else { 0.0 };
        if room < 1.0 {
            return passed + room;
        }
        passed += room - 0.5;
    }
    passed
}

/// The same up to `most`, to a one-way zone or to floor that is dearer for its terrain or its zones.
fn to_a_rule(costmap: &Costmap, from: GridPoint, direction: GridPoint, most: f64) -> f64 {
    /// Weights are whole numbers, so a factor that is worked out from them varies a little.
    const ROUNDING: f64 = 1.05;
    let grade = |at| costmap.inflation().weights.grade_at(at, costmap.field());
    let is_ruled = |cells: &f64| {
        let at = from + direction * (cells + 1.0);
        !costmap.geometry().contains(at)
            || costmap.zone_map().is_in_a_lane(at)
            || grade(at) > ROUNDING * grade(from)
    };
    (0..most.ceil() as u32).map(f64::from).find(is_ruled).unwrap_or(most)
}
