//! Lays the border passes and the stripes, and keeps what is worth driving.

use std::f64::consts::PI;

use nalgebra::Rotation2;
use wideberth_core::{Drive, Pose};

use super::border::{bearing, relaxed, straightened, subdivided};
use super::brush::Brush;
use super::contour::contours;
use super::floor::Floor;
use super::pieces::{Piece, runs};
use super::raster::{Place, Raster};
use super::request::CoverageRequest;
use super::rooms::Divider;
use super::stripes::Pattern;
use crate::error::Error;

/// The metres that a border pass keeps to spare, for a disc and for a robot whose ends swing out as it steers.
const SPARE: [f64; 2] = [0.012, 0.05];
/// A disc's border pass may leave this share of the tool's width out, to run straight.
const STRAIGHTNESS: f64 = 0.045;
/// A piece is worth driving if this share of the tool's width does new work, its turn counted in.
const WORTH: f64 = 0.03;
/// A disc may leave a border pass after so many of the tool's widths, so that it also serves to get about.
const ARC: f64 = 6.0;
/// The order of more pieces than this would take too much memory.
const MOST_PIECES: usize = 6000;

pub(super) struct Layout<'a> {
    floor: &'a Floor,
    brush: &'a Brush<'a>,
    request: &'a CoverageRequest,
    pattern: Pattern,
    /// The cells that still need work.
    left: Raster<bool>,
    walls: Vec<[Place; 2]>,
    pieces: Vec<Piece>,
}

/// The metres that the robot would drive in the time of turning by a radian.
pub(super) fn turn_cost(floor: &Floor, request: &CoverageRequest) -> f64 {
    let robot = floor.costmap.robot();
    (robot.speed / robot.turn_rate).min(request.tool.width).max(robot.turning_radius)
}

impl<'a> Layout<'a> {
    pub(super) fn pieces(
        floor: &'a Floor,
        brush: &'a Brush<'a>,
        request: &'a CoverageRequest,
        left: Raster<bool>,
    ) -> Result<Vec<Piece>, Error> {
        let spacing = floor.cells(request.tool.width - request.overlap);
        let turn = spacing + PI * floor.cells(turn_cost(floor, request));
        let pattern =
            Pattern { spacing, radius: brush.radius, turn, miss: 1.0 / (WORTH * spacing) };
        let mut layout =
            Self { floor, brush, request, pattern, left, walls: Vec::new(), pieces: Vec::new() };
        layout.lay_borders()?;
        // What the stripes could not reach is tried again in patches of its own.
        for _ in 0..2 {
            layout.lay_stripes()?;
        }
        layout.mend()?;
        Ok(layout.pieces)
    }

    fn border_passes(&self) -> usize {
        let robot = self.floor.costmap.robot();
        let headland = self.floor.cells(robot.turning_radius + robot.enclosing_radius())
            - self.floor.half_width();
        let needed = if robot.motion() == Drive::Car {
            (headland / self.pattern.spacing).ceil() as usize
        } else {
            1
        };
        self.request.border_passes.unwrap_or(needed.max(1))
    }

    fn lay_borders(&mut self) -> Result<(), Error> {
        let (floor, robot) = (self.floor, self.floor.costmap.robot());
        let spare = floor
            .cells(SPARE[usize::from(robot.steers())])
            .max(floor.swing() + floor.cells(SPARE[0]));
        // A tool that is wider than the robot gets to the wall from farther off.
        let first =
            (floor.half_width() + spare).max(self.brush.radius + self.brush.offset.y.abs() - 0.5);
        let room = floor.room.map(|cell, room| {
            if floor.standing[cell] || f64::from(room) < first { room } else { 0.0 }
        });
        let straightness = (2.0 * STRAIGHTNESS * self.brush.radius).max(spare);
        for pass in 0..self.border_passes().max(1) {
            let level = first + pass as f64 * (self.pattern.spacing - straightness);
            for contour in contours(&room, level) {
                if pass == 0 {
                    self.walls.extend(
                        straightened(&contour, [2.0; 2]).windows(2).map(|wall| [wall[0], wall[1]]),
                    );
                }
                let mut line = match robot.steers() {
                    false => subdivided(&straightened(&contour, [straightness, 0.75 * spare]), 1.0),
                    true => {
                        let scale = floor.cells(robot.enclosing_radius().max(robot.turning_radius));
                        relaxed(&contour, &floor.room, level, scale, floor.cells(0.05).max(1.0))
                    }
                };
                if self.brush.offset.y > 0.0 {
                    line.reverse();
                }
                if pass < self.border_passes() && line.len() > 1 {
                    self.lay([&line, &Vec::from_iter(line.iter().rev().copied())], false)?;
                }
            }
        }
        Ok(())
    }

    /// The patches that could pay for a turn.
    fn patches(&self) -> Vec<Vec<Place>> {
        let worthy = self
            .left
            .clone()
            .patches()
            .filter(|patch| patch.len() as f64 * self.pattern.miss > self.pattern.turn);
        worthy.map(|patch| patch.into_iter().map(|cell| self.left.centre(cell)).collect()).collect()
    }

    fn lay_stripes(&mut self) -> Result<(), Error> {
        let walls = self.walls.clone();
        let angle =
            self.request.angle.map(|angle| angle - self.floor.costmap.geometry().origin().yaw);
        let reach = (self.border_passes() + 1) as f64 * self.pattern.spacing;
        let divider = Divider { pattern: self.pattern, walls: &walls, reach, angle };
        for room in self.patches().into_iter().flat_map(|patch| divider.rooms(patch)) {
            for [a, b] in divider.pattern.lines(&room.cells, room.stripes) {
                self.lay([&self.under_the_tool(a, b), &self.under_the_tool(b, a)], true)?;
            }
        }
        Ok(())
    }

    /// The robot's line while its tool goes from one place to the other.
    fn under_the_tool(&self, from: Place, to: Place) -> Vec<Place> {
        let offset = Rotation2::new(bearing(to - from)) * self.brush.offset;
        subdivided(&[from - offset, to - offset], 1.0)
    }

    /// Dabs at what is left, from the nearest places at which the robot can stand.
    fn mend(&mut self) -> Result<(), Error> {
        const DIRECTIONS: u32 = 8;
        let reach = self.brush.radius + self.brush.offset.norm();
        let around = |at: Place, reach: f64| {
            let span = move |middle: f64| (middle - reach) as isize..=(middle + reach) as isize;
            span(at.y).flat_map(move |y| {
                span(at.x).map(move |x| Place::new(x as f64 + 0.5, y as f64 + 0.5))
            })
        };
        for patch in self.patches() {
            let mut tried: Vec<Place> = Vec::new();
            for cell in patch {
                if !self.left.at(cell)
                    || tried.iter().rev().any(|other| (other - cell).norm() < self.brush.radius)
                {
                    continue;
                }
                tried.push(cell);
                let open: Vec<Place> =
                    around(cell, self.brush.radius).filter(|&at| self.left.at(at)).collect();
                let middle = open.iter().sum::<Place>() / open.len() as f64;
                let miss = |at: &Place| ((at - middle).norm() - self.brush.offset.norm()).abs();
                let standing = around(middle, reach).filter(|&at| self.floor.standing.at(at));
                let Some(at) = standing.min_by(|a, b| miss(a).total_cmp(&miss(b))) else {
                    continue;
                };
                let (before, facing) =
                    (self.pieces.len(), bearing(middle - at) - bearing(self.brush.offset));
                for turn in
                    (0..DIRECTIONS).map(|index| 2.0 * PI * f64::from(index) / f64::from(DIRECTIONS))
                {
                    let from = at - Rotation2::new(facing + turn) * Place::x();
                    if self.pieces.len() == before {
                        self.lay([&[from, at], &[at, from]], false)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds what can be driven of a line. `ways` has it in the direction that is preferred, and in the other.
    fn lay(&mut self, ways: [&[Place]; 2], is_a_stripe: bool) -> Result<(), Error> {
        if self.request.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let floor = self.floor;
        let [preferred, other] = ways.map(|points| floor.poses_along(points));
        let count =
            |stretches: &[&[Pose]]| stretches.iter().map(|stretch| stretch.len()).sum::<usize>();
        let mut stretches = floor.drivable(&preferred);
        // A one-way zone may bar one direction here, and the other there. What is done twice is dropped.
        if count(&stretches) < preferred.len()
            && (floor.costmap.robot().steers() || !floor.costmap.zones().is_empty())
        {
            let others = floor.drivable(&other);
            let at = if 4 * count(&others) > 5 * count(&stretches) { 0 } else { stretches.len() };
            stretches.splice(at..at, others);
        }
        for stretch in stretches {
            let is_reached = stretch.iter().any(|pose| floor.standing.at(floor.place(pose)));
            for useful in self.useful(stretch).into_iter().filter(|_| is_reached) {
                floor
                    .between_turns(useful)
                    .into_iter()
                    .for_each(|poses| self.add(poses, is_a_stripe));
            }
        }
        match self.pieces.len() {
            ..=MOST_PIECES => Ok(()),
            _ => Err(Error::Refused(format!(
                "the floor takes more than {MOST_PIECES} stripes and border pieces, which is the limit; cover it an area at a time"
            ))),
        }
    }

    /// The parts of a stretch that do enough new work.
    fn useful<'p>(&mut self, poses: &'p [Pose]) -> Vec<&'p [Pose]> {
        let (mut gains, mut cells) = (vec![0.0; poses.len() - 1], Vec::new());
        self.brush.sweep(poses, &mut self.left, |step, cell| {
            gains[step] += 1.0;
            cells.push(cell);
        });
        cells.into_iter().for_each(|cell| self.left[cell] = true);
        let mut parts = runs(&Vec::from_iter(gains.iter().map(|&gain| gain > 0.0)));
        parts.dedup_by(|next, part| {
            let is_near = ((next.start - part.end) as f64) < self.pattern.turn;
            part.end = if is_near { next.end } else { part.end };
            is_near
        });
        parts.retain(|steps| {
            gains[steps.clone()].iter().sum::<f64>() * self.pattern.miss
                > steps.len() as f64 + self.pattern.turn
        });
        parts.into_iter().map(|steps| &poses[steps.start..=steps.end]).collect()
    }

    fn add(&mut self, poses: &[Pose], is_a_stripe: bool) {
        self.brush.sweep(poses, &mut self.left, |_, _| ());
        let (steps, stays_whole) =
            (poses.len() - 1, is_a_stripe || self.floor.costmap.robot().steers());
        let widths = steps as f64 / (2.0 * self.brush.radius);
        let arcs =
            if stays_whole || widths < 2.0 { 1 } else { ((widths / ARC) as usize).clamp(3, 60) };
        for arc in (0..arcs).map(|arc| &poses[arc * steps / arcs..=(arc + 1) * steps / arcs]) {
            let backwards =
                (self.brush.offset.norm() < 0.5).then(|| self.floor.reversed(arc)).flatten();
            self.pieces.push(Piece { forwards: arc.to_vec(), backwards, is_a_stripe });
        }
    }
}
