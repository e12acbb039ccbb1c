//! The zones as they lie on one map. Lengths are in cells, and none of this samples.

use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use super::area::Area;
use super::preferred::Preferred;
use super::rules::Zones;
use super::seam::{Seam, seams};
use super::zone::{SNAP, Zone, ZoneKind};
use crate::map::{Cell, CellRect, Geometry, GridPoint, OccupancyGrid, code};
use crate::robot::polygon::{bounds, left_of};
use crate::tolerance::{NO_CHANGE, SAME_PLACE};

/// A keep-out zone takes the cells that it reaches this far into.
const INSET: f64 = 1e-6;

/// The zones near a path are picked out for so many of its steps together.
const STEPS_AT_A_TIME: usize = 8;

/// A zone that lies on the map, at least in part.
#[derive(Clone, Debug)]
struct Placed {
    index: usize,
    kind: ZoneKind,
    area: Area,
}

#[derive(Clone, Debug)]
pub(crate) struct OneWay {
    index: usize,
    pub(crate) area: Area,
    /// A unit vector on the grid.
    pub(crate) heading: GridPoint,
    /// Whether that is neither along an axis nor along a diagonal.
    pub(crate) is_askew: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ZoneMap {
    pub(crate) zones: Zones,
    placed: Vec<Placed>,
    pub(crate) one_ways: Vec<OneWay>,
    pub(crate) seams: Vec<Seam>,
    preferred: Option<Preferred>,
}

/// How far a robot reaches around its centre.
#[derive(Clone, Copy)]
pub(crate) enum Extent<'a> {
    /// By this radius.
    Disc(f64),
    /// Its corners at each vertex of a path.
    Polygon(&'a [Vec<GridPoint>]),
}

impl Extent<'_> {
    /// The parts of the step between two vertices of `path` on which some of it is in `area`. A
    /// polygon's steps are about a cell long, so each counts whole or not at all.
    fn parts_in(self, area: &Area, path: &[GridPoint], [from, to]: [usize; 2]) -> Vec<Range<f64>> {
        match self {
            Self::Disc(radius) => area.parts_within(path[from], path[to], radius),
            Self::Polygon(bodies) => {
                let is_inside = area.meets(&bodies[from]) || area.meets(&bodies[to]);
                Vec::from_iter(is_inside.then_some(0.0..1.0))
            }
        }
    }
}

/// The first place where a path runs against a one-way zone.
pub(crate) struct Breach<'a> {
    /// The index of the vertex from which it gets there.
    pub(crate) step: usize,
    pub(crate) at: GridPoint,
    pub(crate) zone: &'a Zone,
}

impl ZoneMap {
    pub(crate) fn new(zones: &Zones, geometry: &Geometry) -> Self {
        let mut zone_map = Self { zones: zones.clone(), ..Self::default() };
        let far_corner =
            GridPoint::new(geometry.width() as f64, geometry.height() as f64).add_scalar(1.0);
        for (index, zone) in zones.iter().enumerate() {
            let area = Area::new(zone.corners().map(|at| geometry.grid_point(at)).collect());
            if !area.is_near(GridPoint::repeat(1.0), far_corner) {
                continue;
            }
            if let ZoneKind::OneWay(heading) = zone.kind() {
                let turn = heading - geometry.origin().yaw;
                let even = (turn / FRAC_PI_4).round() * FRAC_PI_4;
                let is_askew = (turn - even).abs() > SNAP;
                let (y, x) = libm::sincos(if is_askew { turn } else { even });
                let own = GridPoint::new(x, y);
                let mut others = zone_map.one_ways.iter().map(|other| other.heading);
                let in_line = others.find(|other| is_askew && other.perp(&own).abs() <= SNAP);
                let heading = in_line.map_or(own, |other| other * other.dot(&own).signum());
                zone_map.one_ways.push(OneWay { index, area: area.clone(), heading, is_askew });
            }
            zone_map.placed.push(Placed { index, kind: zone.kind(), area });
        }
        let lanes = zone_map.one_ways.iter().map(|one_way| (&one_way.area, one_way.heading));
        zone_map.seams = seams(&lanes.collect::<Vec<_>>(), geometry.resolution());
        let cheap = zone_map.placed.iter().filter_map(|placed| {
            cost_of(placed.kind).filter(|&cost| cost < 1.0).map(|cost| (&placed.area, cost))
        });
        zone_map.preferred = Preferred::new(&cheap.collect::<Vec<_>>(), geometry);
        zone_map
    }

    pub(crate) fn preferred(&self) -> Option<&Preferred> {
        self.preferred.as_ref()
    }

    /// Whether some one-way zone lies askew to the grid.
    pub(crate) fn is_askew(&self) -> bool {
        self.one_ways.iter().any(|one_way| one_way.is_askew)
    }

    pub(crate) fn is_in_a_lane(&self, position: GridPoint) -> bool {
        self.one_ways.iter().any(|one_way| one_way.area.holds(position))
    }

    /// The heading of a zone that bars the step `a`-`b`.
    pub(crate) fn heading_against(&self, a: GridPoint, b: GridPoint) -> Option<GridPoint> {
        let bars = |one_way: &&OneWay| one_way.breach(a, b, 10.0 * NO_CHANGE).is_some();
        self.one_ways.iter().find(bars).map(|one_way| one_way.heading)
    }

    /// Whether some step can be taken one way only.
    pub(crate) fn is_directed(&self) -> bool {
        !self.one_ways.is_empty()
    }

    /// Whether the planner may make the step `a`-`b`. It is stricter than [`ZoneMap::first_breach`],
    /// so that rounding cannot fail its paths.
    #[inline]
    pub(crate) fn allows(&self, a: GridPoint, b: GridPoint) -> bool {
        self.one_ways.iter().all(|one_way| one_way.breach(a, b, 10.0 * NO_CHANGE).is_none())
    }

    /// Both ways square to the heading of each one-way zone within `reach` of a position.
    #[inline]
    pub(crate) fn crossings(&self, at: GridPoint, reach: f64) -> impl Iterator<Item = GridPoint> {
        let near = self.one_ways.iter().filter(move |one_way| {
            one_way.area.is_near(at.add_scalar(-reach), at.add_scalar(reach))
        });
        near.flat_map(|one_way| [1.0, -1.0].map(|side| left_of(one_way.heading) * side))
    }

    /// Whether any one-way zone is near the box between two corners.
    #[inline]
    pub(crate) fn is_directed_within(&self, low: GridPoint, high: GridPoint) -> bool {
        self.one_ways.iter().any(|one_way| one_way.area.is_near(low, high))
    }

    /// Decides the guarantee of the one-way zones.
    pub(crate) fn first_breach(&self, path: &[GridPoint]) -> Option<Breach<'_>> {
        let mut steps = path.windows(2).enumerate().take_while(|_| self.is_directed());
        steps.find_map(|(step, ends)| {
            let breaches = self.one_ways.iter().filter_map(|one_way| {
                Some((one_way.breach(ends[0], ends[1], SAME_PLACE)?, one_way.index))
            });
            let (share, index) = breaches.min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(Breach { step, at: ends[0].lerp(&ends[1], share), zone: &self.zones[index] })
        })
    }

    /// The nearest zone within `reach` of a position whose kind `is_wanted`.
    pub(crate) fn nearest(
        &self,
        position: GridPoint,
        reach: f64,
        is_wanted: impl Fn(ZoneKind) -> bool,
    ) -> Option<&Zone> {
        let wanted = self.placed.iter().filter(|placed| is_wanted(placed.kind));
        let distances = wanted.map(|placed| (placed.area.distance(position), placed.index));
        let (distance, index) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (distance <= reach).then(|| &self.zones[index])
    }

    /// For each step of `path`, the cells that a robot of this `speed` would cover on open floor in the time that this
    /// takes it, and the names of the zones on it in the order in which it enters them. It is in a
    /// slow zone while any of its `extent` is, and in any other while its centre is.
    pub(crate) fn passage(
        &self,
        path: &[GridPoint],
        extent: Extent<'_>,
        speed: f64,
    ) -> (Vec<f64>, Vec<String>) {
        let mut cells = Vec::with_capacity(path.len());
        let mut entered: Vec<usize> = Vec::new();
        let reach = match extent {
            Extent::Disc(radius) => radius,
            Extent::Polygon(_) => f64::INFINITY,
        };
        let mut nearby: Vec<&Placed> = Vec::new();
        for index in 0..path.len().saturating_sub(1).max(1).min(path.len()) {
            if index % STEPS_AT_A_TIME == 0 && !self.placed.is_empty() {
                let [low, high] = bounds(&path[index..path.len().min(index + STEPS_AT_A_TIME + 1)]);
                let is_near = |placed: &&Placed| {
                    placed.area.is_near(low.add_scalar(-reach), high.add_scalar(reach))
                };
                nearby = self.placed.iter().filter(is_near).collect();
            }
            let next = (index + 1).min(path.len() - 1);
            let (from, to) = (path[index], path[next]);
            let length = (to - from).norm();
            let mut parts: Vec<(Range<f64>, &Placed)> = Vec::new();
            for &placed in &nearby {
                let inside = match placed.kind {
                    ZoneKind::Slow(_) => extent.parts_in(&placed.area, path, [index, next]),
                    _ => placed.area.parts(from, to),
                };
                let is_more_than_a_touch = |part: &Range<f64>| {
                    length < SAME_PLACE || (part.end - part.start) * length > SAME_PLACE
                };
                parts.extend(
                    inside.into_iter().filter(is_more_than_a_touch).map(|part| (part, placed)),
                );
            }
            parts.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
            for (_, placed) in &parts {
                if !entered.contains(&placed.index) {
                    entered.push(placed.index);
                }
            }
            cells.push(length * (1.0 + delay(&parts, speed)));
        }
        (cells, entered.into_iter().map(|index| self.zones[index].name().into()).collect())
    }

    pub(crate) fn has_slow(&self) -> bool {
        self.placed.iter().any(|placed| matches!(placed.kind, ZoneKind::Slow(_)))
    }

    /// The runs of cells among `xs` of the padded row `y` from which a disc of `radius` reaches into
    /// a slow zone, each with that zone's speed. They may overlap.
    pub(crate) fn speed_limits(
        &self,
        y: usize,
        xs: &Range<usize>,
        radius: f64,
    ) -> Vec<(Range<usize>, f64)> {
        let mut runs = Vec::new();
        for placed in &self.placed {
            if let ZoneKind::Slow(limit) = placed.kind {
                runs.extend(placed.area.runs_within(y, xs, radius).map(|run| (run, limit)));
            }
        }
        runs
    }

    /// The least and the most that its zones multiply the cost of a cell by.
    pub(crate) fn factor_range(&self, speed: f64) -> [f64; 2] {
        let costs = || self.placed.iter().filter_map(|placed| cost_of(placed.kind));
        let slowest = self.placed.iter().map(|placed| slowness(placed.kind, speed));
        [costs().fold(1.0, f64::min), costs().fold(1.0, f64::max) * slowest.fold(1.0, f64::max)]
    }

    /// The runs of cells that `xs` of the padded row `y` falls into, each with its factor. A
    /// slow zone takes every cell from which a disc of `radius` reaches it, an avoided one every
    /// cell that it reaches into, and a preferred one those whose centres it holds.
    pub(crate) fn factors(
        &self,
        y: usize,
        xs: &Range<usize>,
        radius: f64,
        speed: f64,
    ) -> Vec<(Range<usize>, f64)> {
        let slow = self.speed_limits(y, xs, radius).into_iter();
        let mut runs: Vec<_> = slow.map(|(run, limit)| (run, ZoneKind::Slow(limit))).collect();
        for placed in self.placed.iter().filter(|placed| cost_of(placed.kind).is_some()) {
            runs.extend(placed.area.runs(y, xs).into_iter().map(|run| (run, placed.kind)));
            if !matches!(placed.kind, ZoneKind::Prefer(_)) {
                let row = CellRect { xs: xs.clone(), ys: y..y + 1 };
                placed.area.along_edges(&row, -INSET, |_, _, run| runs.push((run, placed.kind)));
            }
        }
        let ends = runs.iter().map(|(run, _)| run).chain([xs]);
        let mut cuts: Vec<usize> = ends.flat_map(|run| [run.start, run.end]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        // The highest cost and slowness from each cut to the next. No zone costs 0.
        let mut highest = vec![[0.0f64, 1.0]; cuts.len()];
        for (run, kind) in runs {
            let [first, end] = [run.start, run.end].map(|x| cuts.partition_point(|&cut| cut < x));
            let own = [cost_of(kind).unwrap_or(0.0), slowness(kind, speed)];
            for known in &mut highest[first..end.max(first)] {
                *known = [0, 1].map(|i| if own[i] > known[i] { own[i] } else { known[i] });
            }
        }
        let factor =
            |[cost, slowness]: [f64; 2]| if cost > 0.0 { cost * slowness } else { slowness };
        cuts.windows(2).zip(highest).map(|(pair, own)| (pair[0]..pair[1], factor(own))).collect()
    }

    pub(crate) fn has_keep_out(&self) -> bool {
        self.placed.iter().any(|placed| placed.kind == ZoneKind::KeepOut)
    }

    /// Marks the cells that keep-out zones overlap on `part`, which begins at the map's cell `corner`.
    pub(crate) fn paint_keep_out(&self, part: &mut OccupancyGrid, corner: Cell) {
        let size = *part.geometry();
        let window = CellRect {
            xs: corner.x..corner.x + size.width(),
            ys: corner.y..corner.y + size.height(),
        }
        .padded();
        let mut paint = |y: usize, xs: Range<usize>| {
            let row = part.row_mut(y - window.ys.start);
            for cell in &mut row[xs.start - window.xs.start..xs.end - window.xs.start] {
                *cell = code::kept_out(*cell);
            }
        };
        let kept_out = self.placed.iter().filter(|placed| placed.kind == ZoneKind::KeepOut);
        for Placed { area, .. } in kept_out {
            for y in area.cells(&window).ys {
                area.runs(y, &window.xs).into_iter().for_each(|xs| paint(y, xs));
            }
            area.along_edges(&window, -INSET, |_, y, xs| paint(y, xs));
        }
    }
}

impl OneWay {
    /// The number of the band across the zone that holds a point. It grows along the heading. The
    /// bands are just so wide that the centres in each form a line of steps.
    #[inline]
    pub(crate) fn band(&self, at: GridPoint) -> i64 {
        /// Keeps the centres off the bands' edges, where rounding would decide.
        const SHIFT: f64 = 0.37;
        // An opposite lane has the same bands, so that both can be crossed in one.
        let sign = self.heading[self.heading.iamax()].signum();
        let along = sign * at.dot(&self.heading) / self.heading.amax();
        (sign * (along + SHIFT).floor()) as i64
    }

    /// Where the segment `a`-`b` enters, as a share of the way, if inside it runs more than
    /// `allowed` cells against the heading.
    #[inline]
    fn breach(&self, a: GridPoint, b: GridPoint, allowed: f64) -> Option<f64> {
        let against = (a - b).dot(&self.heading);
        if against <= allowed || !self.area.is_near(a, b) {
            return None;
        }
        let parts = self.area.parts(a, b);
        let inside: f64 = parts.iter().map(|part| part.end - part.start).sum();
        (inside * against > allowed).then(|| parts[0].start)
    }
}

fn cost_of(kind: ZoneKind) -> Option<f64> {
    match kind {
        ZoneKind::Avoid(cost) | ZoneKind::Prefer(cost) => Some(cost),
        _ => None,
    }
}

/// How many times as long a robot of this `speed` takes in a zone.
fn slowness(kind: ZoneKind, speed: f64) -> f64 {
    if let ZoneKind::Slow(limit) = kind { (speed / limit).max(1.0) } else { 1.0 }
}

/// The share by which slow zones on these parts of a segment lengthen its time.
fn delay(parts: &[(Range<f64>, &Placed)], speed: f64) -> f64 {
    let slow = || parts.iter().filter(|(_, placed)| matches!(placed.kind, ZoneKind::Slow(_)));
    let mut cuts: Vec<f64> = slow().flat_map(|(part, _)| [part.start, part.end]).collect();
    cuts.sort_unstable_by(f64::total_cmp);
    let on_stretch = |pair: &[f64]| {
        let here = slow().filter(|(part, _)| part.contains(&pair[0]));
        let slowest = here.map(|(_, placed)| slowness(placed.kind, speed)).fold(1.0, f64::max);
        (pair[1] - pair[0]) * (slowest - 1.0)
    };
    cuts.windows(2).map(on_stretch).sum()
}
