//! How much of a floor a path covers, and why it misses the rest.

use wideberth_core::{Costmap, Occupancy, OccupancyGrid, Point2, Pose};

use super::brush::Brush;
use super::floor::{Floor, cell_of};
use super::raster::{Place, Raster};
use super::request::CoverageRequest;
use crate::error::Error;

/// Smaller patches than these square metres are not listed, nor any that is only one cell wide.
const SMALLEST_PATCH: f64 = 0.02;

/// Why a patch of floor is not covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MissCause {
    /// The robot does not fit near enough, or not through the way there.
    TooNarrow,
    /// It would fit, but cannot turn to get there and away again.
    NoRoomToTurn,
    /// A keep-out or one-way zone bars it.
    Rule,
    /// The path does not go there. In a plan, it is a scrap that is not worth a trip.
    LeftOut,
}

impl MissCause {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        ["too_narrow", "no_room_to_turn", "rule", "left_out"][self as usize]
    }
}

/// A patch of floor that is not covered.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Missed {
    /// A place in it.
    pub at: Point2<f64>,
    /// In square metres.
    pub area: f64,
    /// Why.
    pub cause: MissCause,
}

/// What a path makes of a floor. Areas are in square metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CoveredFloor {
    /// All that the tool can pass over from where the robot can get.
    pub coverable_area: f64,
    /// The part of that which it passes over, or which was done.
    pub covered_area: f64,
    /// The largest first.
    pub missed: Vec<Missed>,
    /// A mask whose occupied cells are the covered ones.
    pub done: OccupancyGrid,
    /// For each cell, row by row, why it is missed if it is.
    pub causes: Vec<Option<MissCause>>,
}

impl CoveredFloor {
    /// Of the coverable floor.
    pub fn share(&self) -> f64 {
        if self.coverable_area > 0.0 { self.covered_area / self.coverable_area } else { 0.0 }
    }
}

/// The state of a floor's cells.
pub(super) struct Tally<'a> {
    pub(super) floor: &'a Floor,
    pub(super) coverable: Raster<bool>,
    /// The workable cells that are not covered.
    pub(super) left: Raster<bool>,
    /// Those that are not coverable because one-way zones cut them off.
    pub(super) cut_off: Vec<usize>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(
        floor: &'a Floor,
        brush: &Brush<'_>,
        request: &CoverageRequest,
    ) -> Result<Self, Error> {
        let coverable = brush.coverable();
        if coverable.count() == 0 {
            return Err(Error::Refused("there is no floor to cover: the robot fits nowhere in the area, or cannot get there".into()));
        }
        let geometry = floor.costmap.geometry();
        let is_done = |cell: usize| {
            let at = || geometry.centre(cell_of(geometry, cell));
            request.done.as_ref().is_some_and(|mask| {
                mask.geometry()
                    .cell_at(at())
                    .is_some_and(|own| mask.get(own) == Occupancy::Occupied)
            })
        };
        Ok(Self {
            floor,
            coverable,
            left: floor.workable().map(|cell, is_workable| is_workable && !is_done(cell)),
            cut_off: Vec::new(),
        })
    }

    /// `otherwise` is the cause where the floor is coverable.
    pub(super) fn finish(
        self,
        whole: &Costmap,
        request: &CoverageRequest,
        home: Pose,
        otherwise: MissCause,
    ) -> Result<CoveredFloor, Error> {
        let Self { floor, mut coverable, left, cut_off } = self;
        let (geometry, workable) = (whole.geometry(), floor.workable());
        let square = geometry.resolution().powi(2);
        let is_covered = |cell: usize| workable[cell] && !left[cell];
        let bare = whole.grid().without_keep_out();
        let without_rules = match whole.grid().cells().any(|cell| cell == Occupancy::KeepOut) {
            true => Brush::new(
                &Floor::new(&Costmap::new(bare.clone(), whole.options())?, &request.area, home)?,
                request.tool,
            )
            .coverable(),
            false => coverable.clone(),
        };
        cut_off.into_iter().for_each(|cell| coverable[cell] &= is_covered(cell));

        let is_floor = |cell: usize| {
            matches!(bare.get(cell_of(geometry, cell)), Occupancy::Free | Occupancy::Terrain(_))
        };
        let mut elsewhere = floor.inside.map(|cell, is_inside| is_inside && is_floor(cell));
        let mut causes = elsewhere.map(|_, _| None);
        for seed in (0..coverable.values.len()).filter(|&cell| coverable[cell]) {
            for cell in elsewhere.take_patch(seed).into_iter().filter(|&cell| !is_covered(cell)) {
                causes[cell] = Some(match (coverable[cell], without_rules[cell]) {
                    (true, _) => otherwise,
                    (false, true) => MissCause::Rule,
                    (false, false) => MissCause::TooNarrow,
                });
            }
        }
        let mut missed = Vec::new();
        for cause in [MissCause::TooNarrow, MissCause::Rule, otherwise] {
            let patches = at_least_two_wide(&causes.map(|_, own| own == Some(cause))).patches();
            for patch in patches.filter(|patch| patch.len() as f64 * square >= SMALLEST_PATCH) {
                let centres = || patch.iter().map(|&cell| left.centre(cell));
                let middle = centres().sum::<Place>() / patch.len() as f64;
                let at = centres()
                    .min_by(|a, b| (a - middle).norm().total_cmp(&(b - middle).norm()))
                    .unwrap_or(middle);
                missed.push(Missed {
                    at: geometry.from_grid(at.into()),
                    area: patch.len() as f64 * square,
                    cause,
                });
            }
        }
        missed.sort_by(|a, b| b.area.total_cmp(&a.area));
        let done = workable.map(|cell, _| if is_covered(cell) { 100 } else { 0 });
        Ok(CoveredFloor {
            coverable_area: coverable.count() as f64 * square,
            covered_area: coverable
                .map(|cell, is_coverable| is_coverable && is_covered(cell))
                .count() as f64
                * square,
            missed,
            done: OccupancyGrid::new(*geometry, done.values)?,
            causes: causes.values,
        })
    }
}

/// The cells that are part of a square of four.
fn at_least_two_wide(cells: &Raster<bool>) -> Raster<bool> {
    cells.map(|cell, is_set| {
        let (x, y) = ((cell % cells.width) as isize, (cell / cells.width) as isize);
        let has_square = |(dx, dy): (isize, isize)| {
            cells.get(x + dx, y) && cells.get(x, y + dy) && cells.get(x + dx, y + dy)
        };
        is_set && [(-1, -1), (-1, 1), (1, -1), (1, 1)].into_iter().any(has_square)
    })
}
