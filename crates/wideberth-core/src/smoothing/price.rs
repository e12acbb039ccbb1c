use crate::costmap::field::DistanceField;
use crate::costmap::weights::{FLAT, WEIGHT};
use crate::map::GridPoint;
use crate::zones::ZoneMap;
use crate::{Costmap, Geometry};

/// The toll on length inside the inflated band, as a share of the weight of open floor.
const TOLL: f64 = 1.5;
/// It sets in this many times as steeply as the weight rises, so that prices have no cliff.
const TOLL_RAMP: u32 = 8;
/// An inflated band of fewer cells than this is too coarse to price nearness between centres.
const COARSE_BAND: f64 = 4.0;
/// Controllers slow down for bends under 0.25 m. Chords bend a little more tightly than their arc.
const TIGHTEST_BEND: f64 = 0.275;

/// Prices and tests segments at any angle.
#[derive(Clone, Copy)]
pub(crate) struct Pricer<'a> {
    field: &'a DistanceField,
    geometry: &'a Geometry,
    weights: &'a [u16],
    zone_map: &'a ZoneMap,
    /// The price of a cell that weighs `FLAT`. None has a lower one.
    pub(crate) unit: f64,
    /// The weight of open floor above `FLAT`, times 65,536.
    open_floor: u32,
    pub(crate) uniform: bool,
    /// Whether there is terrain or a zone, whose price has edges.
    pub(super) is_graded: bool,
    /// The clearance, in cells, past which nearness costs nothing.
    reach: f64,
    /// From this squared distance on, a sample and the next `skip` are on open floor.
    roomy: u32,
    skip: u32,
    /// Terrain has edges, while the cost of nearness is smooth.
    samples_per_cell: f64,
    /// What is added to every weight that is well above open floor, times 65,536.
    toll: u32,
    /// The clearance, in cells, that new segments keep.
    pub(crate) radius: f64,
    /// The least radius, in cells, at which a smooth path should bend.
    pub(super) tightest_bend: f64,
}

impl<'a> Pricer<'a> {
    pub(crate) fn new(costmap: &'a Costmap) -> Self {
        let weights = &costmap.inflation().weights;
        let reach = costmap.options().reach_on(costmap.geometry().resolution())
            / costmap.geometry().resolution();
        let spacing = match (weights.has_terrain(), weights.is_graded()) {
            (true, _) => 0.5,
            (false, true) => 1.0,
            (false, false) => 2.0,
        };
        // A sample is up to √2 from the centre that is read, and mixes in others as far away.
        let flat_beyond = reach + 2.84;
        let skip =
            ((costmap.field().cap as f64 + 0.5 - flat_beyond) / spacing).clamp(0.0, 3.0).floor();
        let roomy = (2.0 * (flat_beyond + skip * spacing)).powi(2).ceil() as u32;
        Self {
            field: costmap.field(),
            geometry: costmap.geometry(),
            weights: &weights.cells,
            zone_map: costmap.zone_map(),
            unit: weights.unit,
            open_floor: ((f64::from(FLAT) / weights.unit).round() as u32 - u32::from(FLAT)) << 16,
            uniform: weights.is_uniform(),
            is_graded: weights.is_graded(),
            toll: 0,
            reach,
            roomy: if weights.is_graded() { u32::MAX } else { roomy },
            skip: skip as u32,
            samples_per_cell: 1.0 / spacing,
            // At radius 0 a path still keeps a visible gap, which rounding cannot close.
            radius: costmap.radius().max(0.01),
            tightest_bend: TIGHTEST_BEND / costmap.geometry().resolution(),
        }
    }

    /// The same prices, for shaping `path`. Where prices are too coarse to keep it from the
    /// walls, most of the clearance that it has is kept instead.
    pub(super) fn around(&self, path: &[GridPoint]) -> Self {
        let is_coarse = !self.uniform && self.reach - self.radius < COARSE_BAND;
        let nearest = is_coarse.then(|| self.field.nearest(path)).flatten();
        let kept = nearest.map_or(0.0, |nearest| self.reach.min(0.9 * nearest.distance));
        Self { radius: self.radius.max(kept), ..*self }
    }

    /// The same prices, with a toll on length wherever obstacles are near. Shaped on that, a path
    /// keeps out of the inflated band where it can, and where it cannot it does not weave.
    pub(super) fn with_toll(&self) -> Self {
        Self { toll: (TOLL * f64::from(FLAT) * 65_536.0 / self.unit) as u32, ..*self }
    }

    /// Whether the robot may drive from `a` to `b`.
    #[inline]
    pub(crate) fn is_clear(&self, a: GridPoint, b: GridPoint) -> bool {
        self.zone_map.allows(a, b) && self.field.is_clear(a, b, self.radius)
    }

    #[inline]
    pub(crate) fn contains(&self, position: GridPoint) -> bool {
        // Just inside, since the far edges belong to no cell.
        self.geometry.contains(position.add_scalar(0.01))
            && self.geometry.contains(position.add_scalar(-0.01))
    }

    /// The cost of a segment in cells of open floor: its length times its mean weight.
    #[inline]
    pub(crate) fn price(&self, a: GridPoint, b: GridPoint) -> f64 {
        let length = (b - a).norm();
        if self.uniform {
            return length;
        }
        let samples = (length * self.samples_per_cell) as u32 + 1;
        let share = 1.0 / f64::from(samples);
        // Fixed point with 32 bits of fraction, measured from the centre of the first cell.
        let fixed = |value: f64| (value * 4_294_967_296.0) as i64;
        let step = (b - a) * share;
        let first = (a + step * 0.5).add_scalar(-0.5);
        let first = [fixed(first.x), fixed(first.y)];
        let step = [fixed(step.x), fixed(step.y)];
        let mut excess = 0u64;
        let mut sample = 0;
        let mut may_be_roomy = false;
        while sample < samples {
            let [x, y] = [0, 1].map(|axis| (first[axis] + step[axis] * i64::from(sample)) as u64);
            let index = (y >> 32) as usize * self.field.width + (x >> 32) as usize;
            if may_be_roomy && u32::from(self.field.squared[index]) >= self.roomy {
                sample += 1 + self.skip;
                continue;
            }
            let here = self.excess(index, x, y);
            let ramp = here.saturating_sub(self.open_floor).saturating_mul(TOLL_RAMP);
            excess += u64::from(here) + u64::from(self.toll.min(ramp));
            sample += 1;
            may_be_roomy = here == 0;
        }
        const PER_EXCESS: f64 = 1.0 / (FLAT as f64 * 65_536.0);
        self.unit * length * (1.0 + share * excess as i64 as f64 * PER_EXCESS)
    }

    /// The interpolated weight above `FLAT`, times 65,536.
    #[inline(always)]
    fn excess(&self, index: usize, x: u64, y: u64) -> u32 {
        let right = x as u32 >> 24;
        let up = y as u32 >> 24;
        let mix = |pair: &[u16]| {
            u32::from(pair[0] & WEIGHT) * (256 - right) + u32::from(pair[1] & WEIGHT) * right
        };
        let lower = &self.weights[index..index + 2];
        let upper = &self.weights[index + self.field.width..][..2];
        mix(lower) * (256 - up) + mix(upper) * up - (u32::from(FLAT) << 16)
    }

    pub(crate) fn price_of(&self, path: &[GridPoint]) -> f64 {
        path.windows(2).map(|leg| self.price(leg[0], leg[1])).sum()
    }
}
