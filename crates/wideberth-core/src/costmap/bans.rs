//! The steps between centres that one-way zones bar. No search assumes by itself that a step can
//! be taken both ways: each says with a [`Flow`] which way it runs.

use super::block_size::shift_for;
use super::node_grid::DIRECTIONS;
use crate::map::{CellRect, Geometry, GridPoint};
use crate::robot::polygon::squared_gap;
use crate::tolerance::NO_CHANGE;
use crate::zones::{OneWay, ZoneMap};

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
    /// All are empty on a map without one-way zones.
    forward: Vec<u8>,
    backward: Vec<u8>,
    /// See [`Bans::lane_at`].
    lanes: Vec<u8>,
    width: usize,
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
        let [forward, backward, mut lanes] = [(); 3].map(|()| vec![0u8; width * all.ys.end]);
        let mut bans = Self { forward, backward, lanes: Vec::new(), width };
        let shift = shift_for(geometry.resolution());
        let steps = DIRECTIONS.map(|(x, y)| GridPoint::new(x.into(), y.into()));
        let mask = |is_barred: &dyn Fn(GridPoint) -> bool| {
            (0..).zip(steps).fold(0, |mask, (bit, step)| mask | u8::from(is_barred(step)) << bit)
        };
        let masks_of = |one_way: &OneWay| {
            [1.0, -1.0].map(|sign| mask(&|step| sign * step.dot(&one_way.heading) < -NO_CHANGE))
        };
        let centre = |x: usize, y: usize| GridPoint::new(x as f64 + 0.5, y as f64 + 0.5);
        let mut bar = |one_way: &OneWay, masks: [u8; 2], [x, y]: [usize; 2], mut steps: u8| {
            let known = [bans.forward[y * width + x], bans.backward[y * width + x]];
            if masks[0] & !known[0] | masks[1] & !known[1] == 0 {
                return;
            }
            if one_way.is_askew && !is_strict {
                let own = one_way.band(centre(x, y));
                steps &= mask(&|step| one_way.band(centre(x, y) + step) != own);
            }
            bans.forward[y * width + x] |= masks[0] & steps;
            bans.backward[y * width + x] |= masks[1] & steps;
        };
        let mut one_ways: Vec<&OneWay> = zone_map.one_ways.iter().collect();
        one_ways.sort_by_key(|one_way| one_way.heading.map(f64::to_bits).data.0);
        // However many zones of one heading overlap, each of their cells is visited once.
        for alike in one_ways.chunk_by(|a, b| a.heading == b.heading) {
            let (first, masks) = (alike[0], masks_of(alike[0]));
            // Along an axis, the blocks are bands already.
            let is_along_an_axis = first.heading.amin() < NO_CHANGE;
            for y in all.ys.clone() {
                let mut runs: Vec<_> =
                    alike.iter().flat_map(|one| one.area.runs(y, &all.xs)).collect();
                runs.sort_unstable_by_key(|run| run.start);
                let mut next = 0;
                for run in runs {
                    for x in run.start.max(next)..run.end {
                        bar(first, masks, [x, y], !0);
                        let band =
                            if is_along_an_axis { 0 } else { first.band(centre(x, y)).abs() };
                        let lane = &mut lanes[y * width + x];
                        *lane = lane.wrapping_mul(5).wrapping_add(masks[0] ^ (band >> shift) as u8);
                    }
                    next = next.max(run.end);
                }
            }
            for one_way in alike {
                one_way.area.along_edges(&all, 0.6, |edge, y, xs| {
                    for (x, at) in xs.map(|x| (x, centre(x, y))) {
                        let touches = |step| squared_gap((at, at + step), edge) < NO_CHANGE.powi(2);
                        bar(one_way, masks, [x, y], mask(&touches));
                    }
                });
            }
        }
        Self { lanes, ..bans }.agree()
    }

    /// Makes both ends of each step agree on it, however their tests rounded.
    fn agree(mut self) -> Self {
        let (count, width) = (self.forward.len(), self.width);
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

    /// Whether a step from or to any of these cells is barred.
    #[inline]
    pub(crate) fn bars_any_in(&self, cells: &CellRect) -> bool {
        let any_in = |bans: &[u8]| {
            let row = |y: usize| &bans[y * self.width..][cells.xs.clone()];
            cells.ys.clone().flat_map(row).fold(0, |any, bans| any | bans) != 0
        };
        !self.forward.is_empty() && (any_in(&self.forward) || any_in(&self.backward))
    }

    /// A number that is the same for cells in the same one-way zones, if they lie within a block's
    /// width along each heading. A search may take such cells for one place, and cannot fall back far.
    #[inline]
    pub(crate) fn lane_at(&self, index: usize) -> u8 {
        self.lanes.get(index).copied().unwrap_or(0)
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
