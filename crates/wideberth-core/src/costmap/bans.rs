//! The steps between centres that one-way zones bar. No search assumes by itself that a step can
//! be taken both ways: each says with a [`Flow`] which way it runs.

use super::node_grid::DIRECTIONS;
use crate::map::{CellRect, Geometry, GridPoint};
use crate::robot::polygon::squared_gap;
use crate::tolerance::NO_CHANGE;
use crate::zones::ZoneMap;

/// How a search's steps relate to the robot's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// It grows from where the robot comes from.
    Forward,
    /// It grows from where the robot goes to.
    Backward,
    /// It takes no notice of one-way zones, so its costs are only lower bounds.
    Either,
}

impl Flow {
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
            Self::Either => Self::Either,
        }
    }

    /// Whether a search may go from `a` to `b`.
    #[inline]
    pub(crate) fn allows(self, zone_map: &ZoneMap, a: GridPoint, b: GridPoint) -> bool {
        match self {
            Self::Forward => zone_map.allows(a, b),
            Self::Backward => zone_map.allows(b, a),
            Self::Either => true,
        }
    }
}

/// For each padded cell, a bit for each of `DIRECTIONS` in which a search may not step from it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bans {
    /// Both are empty on a map without one-way zones.
    forward: Vec<u8>,
    backward: Vec<u8>,
    /// Whether a barred step may be taken after all, for a toll.
    pub(crate) are_tolls: bool,
}

impl Bans {
    /// A step against a zone is barred if it so much as touches it.
    ///
    /// No step of the grid is square to a zone that lies askew. Unless `is_strict`, such a zone is
    /// cut into [bands](crate::zones::OneWay::band), and only a step back into the band before is barred.
    pub(crate) fn new(zone_map: &ZoneMap, geometry: &Geometry, is_strict: bool) -> Self {
        if !zone_map.is_directed() {
            return Self::default();
        }
        let all = geometry.padded_bounds();
        let width = all.xs.end;
        let mut bans = Self::empty(width * all.ys.end);
        let steps = DIRECTIONS.map(|(x, y)| GridPoint::new(x.into(), y.into()));
        let mask = |is_barred: &dyn Fn(GridPoint) -> bool| {
            (0..).zip(steps).fold(0, |mask, (bit, step)| mask | u8::from(is_barred(step)) << bit)
        };
        for one_way in &zone_map.one_ways {
            let masks = [1.0, -1.0]
                .map(|sign| mask(&|step| sign * step.dot(&one_way.heading) < -NO_CHANGE));
            let mut bar = |x: usize, y: usize, mut steps: u8| {
                if one_way.is_askew && !is_strict {
                    let centre = GridPoint::new(x as f64 + 0.5, y as f64 + 0.5);
                    let own = one_way.band(centre);
                    steps &= mask(&|step| one_way.band(centre + step) != own);
                }
                bans.forward[y * width + x] |= masks[0] & steps;
                bans.backward[y * width + x] |= masks[1] & steps;
            };
            for y in one_way.area.cells(&all).ys {
                one_way.area.runs(y, &all.xs).into_iter().flatten().for_each(|x| bar(x, y, !0));
            }
            one_way.area.along_edges(&all, 0.6, |edge, y, xs| {
                for x in xs {
                    let centre = GridPoint::new(x as f64 + 0.5, y as f64 + 0.5);
                    let touches =
                        |step| squared_gap((centre, centre + step), edge) < NO_CHANGE.powi(2);
                    bar(x, y, mask(&touches));
                }
            });
        }
        bans.agree(width)
    }

    fn empty(cells: usize) -> Self {
        Self { forward: vec![0; cells], backward: vec![0; cells], are_tolls: false }
    }

    /// Makes both ends of each step agree on it, however their tests rounded.
    fn agree(mut self, width: usize) -> Self {
        let count = self.forward.len();
        for (out, (dx, dy)) in DIRECTIONS.into_iter().enumerate() {
            let back = out ^ 2;
            let shift = dy as isize * width as isize + dx as isize;
            let from = &mut self.forward[(-shift).max(0) as usize..count];
            for (from, to) in from.iter_mut().zip(&mut self.backward[shift.max(0) as usize..]) {
                let is_barred = (*from >> out | *to >> back) & 1;
                *from |= is_barred << out;
                *to |= is_barred << back;
            }
        }
        self
    }

    /// Tolls in place of the bans well inside the zones. No path on these costs more than a lawful
    /// one, even one by half-cell nodes, and no step changes a cost by much.
    pub(crate) fn as_tolls(&self, all: &CellRect) -> Self {
        let width = all.xs.end;
        let mut tolls = Self { are_tolls: true, ..Self::empty(self.forward.len()) };
        for index in width + 1..self.forward.len().saturating_sub(width + 1) {
            let rows =
                [index - width, index, index + width].map(|at| &self.forward[at - 1..at + 2]);
            tolls.forward[index] = rows.into_iter().flatten().fold(!0, |all, bans| all & bans);
        }
        if self.forward.is_empty() { Self::default() } else { tolls.agree(width) }
    }

    /// Empty if nothing is barred.
    pub(crate) fn of(&self, flow: Flow) -> &[u8] {
        match flow {
            Flow::Forward => &self.forward,
            Flow::Backward => &self.backward,
            Flow::Either => &[],
        }
    }
}
