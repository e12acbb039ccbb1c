//! Divides a patch of floor where its parts are better striped in different directions.

use std::f64::consts::{FRAC_PI_2, PI};

use super::border::bearing;
use super::raster::Place;
use super::stripes::{Pattern, Stripes, extent, left_of};

/// Stripes run along the walls or square to them. So many directions of wall are tried.
const DIRECTIONS: usize = 2;
/// Walls within these radians of each other have one direction.
const PARALLEL: f64 = 0.04;
const MOST_CUTS: usize = 7;

pub(super) struct Room {
    pub(super) cells: Vec<Place>,
    pub(super) stripes: Stripes,
}

pub(super) struct Divider<'a> {
    pub(super) pattern: Pattern,
    /// The straight stretches of the border.
    pub(super) walls: &'a [[Place; 2]],
    /// How far a patch lies from its walls.
    pub(super) reach: f64,
    /// The direction of all stripes, if that is given.
    pub(super) angle: Option<f64>,
}

fn unit(angle: f64) -> Place {
    Place::new(angle.cos(), angle.sin())
}

impl Divider<'_> {
    pub(super) fn rooms(&self, cells: Vec<Place>) -> Vec<Room> {
        self.divide(cells, if self.angle.is_some() { 0 } else { MOST_CUTS })
    }

    fn divide(&self, cells: Vec<Place>, cuts: usize) -> Vec<Room> {
        let angles = self.angle.map_or_else(|| self.angles_of_walls(&cells), |angle| vec![angle]);
        let all = angles.into_iter().map(|angle| self.pattern.lay(&cells, unit(angle)));
        let stripes = all.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("there is an angle");
        if let Some((axis, level)) = self.best_cut(&cells, stripes.along).filter(|_| cuts > 0) {
            let (near, far) = cells.iter().partition(|cell| cell.dot(&axis) < level);
            let parts: Vec<Room> =
                [near, far].into_iter().flat_map(|part| self.divide(part, cuts - 1)).collect();
            // Each further room takes a trip to get there, and makes the pattern less regular.
            if parts.iter().map(|room| room.stripes.cost + self.pattern.turn).sum::<f64>()
                < stripes.cost + self.pattern.turn
            {
                return parts;
            }
        }
        vec![Room { cells, stripes }]
    }

    fn angles_of_walls(&self, cells: &[Place]) -> Vec<f64> {
        let [xs, ys] = [Place::x(), Place::y()]
            .map(|axis| extent(cells, axis))
            .map(|[low, high]| low - self.reach..high + self.reach);
        let is_near = |[a, b]: &&[Place; 2]| {
            a.x.max(b.x) > xs.start
                && a.x.min(b.x) < xs.end
                && a.y.max(b.y) > ys.start
                && a.y.min(b.y) < ys.end
        };
        let longest = (xs.end - xs.start).max(ys.end - ys.start);
        let weighed = |[a, b]: &[Place; 2]| (bearing(b - a), (b - a).norm().min(longest).powi(2));
        let mut walls: Vec<(f64, f64)> = self.walls.iter().filter(is_near).map(weighed).collect();
        let between = |a: f64, b: f64| (a - b + PI / 4.0).rem_euclid(FRAC_PI_2) - PI / 4.0;
        let mut angles = Vec::new();
        for _ in 0..DIRECTIONS {
            let along = |angle: f64| {
                walls.iter().filter(move |wall| between(wall.0, angle).abs() < PARALLEL)
            };
            let weight = |angle: f64| along(angle).map(|wall| wall.1).sum::<f64>();
            let degrees = (0..90)
                .map(|degree| f64::from(degree).to_radians())
                .map(|angle| (weight(angle), angle));
            let Some((total @ 1.0.., peak)) = degrees.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            let mean =
                peak + along(peak).map(|wall| wall.1 * between(wall.0, peak)).sum::<f64>() / total;
            // A tilt of a cell or two over the whole room comes from the outline's corners, not from its walls.
            let is_square = between(mean, 0.0).abs() < (PARALLEL / 8.0).max(3.0 / longest);
            let angle = if is_square { 0.0 } else { mean };
            angles.extend([angle, angle + FRAC_PI_2]);
            walls.retain(|wall| between(wall.0, peak).abs() > 2.0 * PARALLEL);
        }
        if angles.is_empty() { vec![0.0, FRAC_PI_2] } else { angles }
    }

    /// The cut along the stripes or across them that saves the most stripes, as its normal and its place along that.
    fn best_cut(&self, cells: &[Place], along: Place) -> Option<(Place, f64)> {
        let side = self.pattern.spacing / 2.0;
        let cut_across = |axis: Place| {
            let axes = [axis, left_of(axis)];
            let extents = axes.map(|axis| extent(cells, axis));
            let [columns, rows] = extents.map(|[low, high]| ((high - low) / side) as usize + 2);
            let mut is_filled = vec![false; columns * rows];
            for cell in cells {
                let [column, row] = [0, 1].map(|index| {
                    ((cell.dot(&axes[index]) - extents[index][0]) / side) as usize + 1
                });
                is_filled[column * rows + row] = true;
            }
            // For each column: the runs along the axis that begin there, those that go on through it, and the runs across.
            let tally = |column: usize| {
                (column * rows + 1..(column + 1) * rows).filter(|&at| is_filled[at]).fold(
                    [0; 3],
                    |[begin, pass, across], at| {
                        let goes_on = i64::from(is_filled[at - rows]);
                        [
                            begin + 1 - goes_on,
                            pass + goes_on,
                            across + i64::from(!is_filled[at - 1]),
                        ]
                    },
                )
            };
            let tallies: Vec<[i64; 3]> = (1..columns).map(tally).collect();
            let all = [0, 2].map(|kind| tallies.iter().map(|tally| tally[kind]).sum::<i64>());
            let mut before = [0, 0];
            let savings = tallies.iter().enumerate().map(|(column, &[begin, pass, across])| {
                let runs =
                    before[0].min(before[1]) + (all[0] - before[0] + pass).min(all[1] - before[1]);
                before = [before[0] + begin, before[1] + across];
                (all[0].min(all[1]) - runs, axis, extents[0][0] + column as f64 * side)
            });
            savings.skip(1).max_by_key(|cut| cut.0)
        };
        let (saved, axis, level) =
            [along, left_of(along)].into_iter().filter_map(cut_across).max_by_key(|cut| cut.0)?;
        (saved >= 2).then_some((axis, level))
    }
}
