//! The zones as they lie on one map. Lengths are in cells, and none of this samples.

use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use super::area::Area;
use super::zone::{Zone, ZoneKind, Zones};
use crate::map::{Cell, CellRect, Geometry, GridPoint, OccupancyGrid, code};
use crate::robot::polygon::left_of;
use crate::tolerance::{NO_CHANGE, SAME_PLACE};

/// A heading within this many radians of an axis or a diagonal of the grid is taken for that.
/// Otherwise an aisle of 1.57 could be crossed from one side only.
const SNAP: f64 = 0.005;
/// A keep-out zone takes the cells that it reaches this far into.
const INSET: f64 = 1e-6;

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
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    pub(crate) zones: Zones,
    placed: Vec<Placed>,
    pub(crate) one_ways: Vec<OneWay>,
    /// The metres by which a robot's body may reach past the map's edge.
    pub(crate) overhang: f64,
    /// That in cells, and the map's own cells.
    rim: f64,
    size: [usize; 2],
}

/// The first place where a path runs against a one-way zone.
pub(crate) struct Breach<'a> {
    /// The index of the vertex from which it gets there.
    pub(crate) step: usize,
    pub(crate) at: GridPoint,
    pub(crate) zone: &'a Zone,
}

impl Site {
    pub(crate) fn new(zones: &Zones, geometry: &Geometry, overhang: f64) -> Self {
        let (rim, size) = (overhang / geometry.resolution(), [geometry.width(), geometry.height()]);
        let mut site = Self { zones: zones.clone(), overhang, rim, size, ..Self::default() };
        for (index, zone) in zones.iter().enumerate() {
            let area = Area::new(zone.corners().map(|at| geometry.grid_point(at)).collect());
            let past = if zone.kind() == ZoneKind::KeepOut { rim } else { 0.0 };
            let far_corner = GridPoint::new(size[0] as f64, size[1] as f64).add_scalar(1.0 + past);
            if !area.is_near(GridPoint::repeat(1.0 - past), far_corner) {
                continue;
            }
            if let ZoneKind::OneWay(heading) = zone.kind() {
                let turn = heading - geometry.origin().yaw;
                let even = (turn / FRAC_PI_4).round() * FRAC_PI_4;
                let (y, x) = libm::sincos(if (turn - even).abs() <= SNAP { even } else { turn });
                let heading = GridPoint::new(x, y);
                site.one_ways.push(OneWay { index, area: area.clone(), heading });
            }
            site.placed.push(Placed { index, kind: zone.kind(), area });
        }
        site
    }

    /// Whether some step can be taken one way only.
    pub(crate) fn is_directed(&self) -> bool {
        !self.one_ways.is_empty()
    }

    /// Whether the planner may make the step `a`-`b`. It is stricter than [`Site::first_breach`],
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

    /// The cells that a robot of this `speed` would cover on open floor in the time that `path`
    /// takes it, and the names of the zones on it in the order in which it enters them.
    pub(crate) fn passage(&self, path: &[GridPoint], speed: f64) -> (f64, Vec<String>) {
        let mut cells = 0.0;
        let mut entered: Vec<usize> = Vec::new();
        for step in path.windows(2) {
            let length = (step[1] - step[0]).norm();
            let mut parts: Vec<(Range<f64>, &Placed)> = Vec::new();
            for placed in self.placed.iter().filter(|near| near.area.is_near(step[0], step[1])) {
                let inside = placed.area.parts(step[0], step[1]).into_iter();
                let long = inside.filter(|part| (part.end - part.start) * length > SAME_PLACE);
                parts.extend(long.map(|part| (part, placed)));
            }
            parts.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
            for (_, placed) in &parts {
                if !entered.contains(&placed.index) {
                    entered.push(placed.index);
                }
            }
            cells += length * (1.0 + delay(&parts, speed));
        }
        if let Some(&at) = path.first().filter(|_| cells == 0.0) {
            let holding = self.placed.iter().filter(|placed| placed.area.distance(at) < NO_CHANGE);
            entered.extend(holding.map(|placed| placed.index));
        }
        (cells, entered.into_iter().map(|index| self.zones[index].name().into()).collect())
    }

    /// The least and the most that its zones multiply the cost of a cell by.
    pub(crate) fn factor_range(&self, speed: f64) -> [f64; 2] {
        let costs = || self.placed.iter().filter_map(|placed| cost_of(placed.kind));
        let slowest = self.placed.iter().map(|placed| slowness(placed.kind, speed));
        [costs().fold(1.0, f64::min), costs().fold(1.0, f64::max) * slowest.fold(1.0, f64::max)]
    }

    /// The runs of cells that `xs` of the padded row `y` falls into, each with its factor. A
    /// zone that costs takes every cell that it reaches into, and a preferred one those whose centres it holds.
    pub(crate) fn factors(
        &self,
        y: usize,
        xs: &Range<usize>,
        speed: f64,
    ) -> Vec<(Range<usize>, f64)> {
        let priced =
            |placed: &&Placed| !matches!(placed.kind, ZoneKind::KeepOut | ZoneKind::OneWay(_));
        let mut runs: Vec<(Range<usize>, ZoneKind)> = Vec::new();
        for placed in self.placed.iter().filter(priced) {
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
        let factor = |x: usize| {
            let kinds = || runs.iter().filter(|(run, _)| run.contains(&x)).map(|(_, kind)| *kind);
            let cost = kinds().filter_map(cost_of).reduce(f64::max).unwrap_or(1.0);
            cost * kinds().map(|kind| slowness(kind, speed)).fold(1.0, f64::max)
        };
        cuts.windows(2).map(|pair| (pair[0]..pair[1], factor(pair[0]))).collect()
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
                *cell = match *cell {
                    code::UNKNOWN => code::KEEP_OUT_UNKNOWN,
                    0..code::OCCUPIED => code::KEEP_OUT,
                    obstacle => obstacle,
                };
            }
        };
        let kept_out = self.placed.iter().filter(|placed| placed.kind == ZoneKind::KeepOut);
        for Placed { area, .. } in kept_out {
            for y in area.cells(&window).ys {
                area.runs(y, &window.xs).into_iter().for_each(|xs| paint(y, xs));
            }
            area.along_edges(&window, -INSET, |_, y, xs| paint(y, xs));
            for Cell { x, y } in self.edge_cells(&window) {
                if area.meets_box(self.beyond([x, y])) {
                    paint(y, x..x + 1);
                }
            }
        }
    }

    /// The cells of a padded `window` on the map's edge, if robots can reach past that.
    fn edge_cells(&self, window: &CellRect) -> impl Iterator<Item = Cell> + use<> {
        let [width, height] = self.size;
        let (xs, ys) = (window.xs.clone(), if self.rim > 0.0 { window.ys.clone() } else { 0..0 });
        ys.flat_map(move |y| {
            let spans =
                if y == 1 || y == height { [xs.clone(), 0..0] } else { [1..2, width..width + 1] };
            let xs = xs.clone();
            spans
                .into_iter()
                .flatten()
                .filter(move |x| xs.contains(x))
                .map(move |x| Cell::new(x, y))
        })
    }

    /// Two corners of a cell on the map's edge, grown to hold what a robot can reach past it. Such a
    /// cell stands in for the zones out there.
    fn beyond(&self, cell: [usize; 2]) -> [GridPoint; 2] {
        let past = |is_outermost: bool| if is_outermost { self.rim } else { -INSET };
        [
            [0, 1].map(|axis| cell[axis] as f64 - past(cell[axis] == 1)),
            [0, 1].map(|axis| cell[axis] as f64 + 1.0 + past(cell[axis] == self.size[axis])),
        ]
        .map(GridPoint::from)
    }
}

impl OneWay {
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
