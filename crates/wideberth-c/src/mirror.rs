//! A copy of Nav2's costmap, and the map that it comes to.

use std::ops::Range;

use wideberth_core::{Cell, CellRect, Geometry, Occupancy, OccupancyGrid};
use wideberth_nav2::cost::{DEAREST_SOFT, INSCRIBED, LETHAL, UNKNOWN};
use wideberth_settings::CostmapFacts;

use crate::inflation::{Inflation, Nearness, Reach};
use crate::underlay::ERASABLE;

/// Nav2's costmap as it lies under its lock.
#[derive(Clone, Copy)]
pub(crate) struct Costs<'a> {
    pub(crate) geometry: Geometry,
    pub(crate) inflation: Inflation,
    pub(crate) all: &'a [u8],
    pub(crate) static_layer: Option<&'a [u8]>,
    /// The costs of each other layer that may mark obstacles; `None` for one that keeps no grid.
    pub(crate) marking_layers: &'a [Option<&'a [u8]>],
}

/// What a keep-out mask says of a cell.
#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Outside,
    Inside,
    /// The zone's cost may hide an obstacle, which a robot that leaves the zone must not hit.
    OverAnObstacle,
    /// The zone has gone, but its cost stays until Nav2 draws the cell again.
    Lifted,
}

pub(crate) struct Mirror {
    /// The inflation that the costs show, and the one that Nav2 has announced.
    inflation: Inflation,
    announced: Inflation,
    reach: Reach,
    facts: CostmapFacts,
    costs: Vec<u8>,
    static_layer: Vec<u8>,
    /// Of the underlay that it was copied from.
    map_serial: Option<u64>,
    zones: Vec<Zone>,
    /// For each row, the columns that `grid` has not caught up with.
    stale: Vec<Range<usize>>,
    nearness: Nearness,
    grid: OccupancyGrid,
}

impl Mirror {
    /// A mirror of a costmap that is free everywhere.
    pub(crate) fn new(geometry: Geometry, inflation: Inflation, facts: CostmapFacts) -> Self {
        let cells = geometry.width() * geometry.height();
        Self {
            inflation,
            announced: inflation,
            reach: Reach::new(&inflation, geometry.resolution()),
            facts,
            costs: vec![0; cells],
            static_layer: vec![0; cells],
            map_serial: None,
            zones: Vec::new(),
            stale: vec![0..0; geometry.height()],
            nearness: Nearness::new(&geometry),
            grid: OccupancyGrid::free(geometry),
        }
    }

    pub(crate) fn fits(&self, geometry: &Geometry, facts: &CostmapFacts) -> bool {
        self.grid.geometry() == geometry && self.facts == *facts
    }

    pub(crate) fn inflation(&self) -> Inflation {
        self.inflation
    }

    /// Copies the rows that differ, and does no more, since Nav2's layers wait for it.
    /// A static layer with the same `map_serial` as the last is the same.
    pub(crate) fn copy(
        &mut self,
        costs: &Costs<'_>,
        map_serial: Option<u64>,
        keep_out: Option<&[bool]>,
    ) {
        let is_same_map = map_serial.is_some() && self.map_serial == map_serial;
        self.map_serial = map_serial;
        self.announced = costs.inflation;
        let width = self.grid.geometry().width();
        if keep_out.is_some() {
            self.zones.resize(self.costs.len(), Zone::Outside);
        }
        let no_map = vec![0; width];
        let mut zones = Vec::new();
        for (y, stale) in self.stale.iter_mut().enumerate() {
            let row = y * width..(y + 1) * width;
            copy_row(&mut self.costs[row.clone()], &costs.all[row.clone()], stale);
            if !is_same_map {
                let map = costs.static_layer.map_or(&no_map[..], |map| &map[row.clone()]);
                copy_row(&mut self.static_layer[row.clone()], map, stale);
            }
            // Folds, unlike searches that stop early, run in vector registers.
            let has_zones = |old: &&mut [Zone]| {
                old.iter().fold(false, |any, &zone| any | (zone != Zone::Outside))
                    || keep_out
                        .is_some_and(|mask| mask[row.clone()].iter().fold(false, |a, b| a | b))
            };
            if let Some(old) = self.zones.get_mut(row.clone()).filter(has_zones) {
                zones.clear();
                zones.extend(
                    row.zip(&*old).map(|(index, &before)| zone(costs, keep_out, index, before)),
                );
                copy_row(old, &zones, stale);
            }
        }
    }

    /// Brings the map up to date, and gives the cells that may have changed.
    pub(crate) fn catch_up(&mut self) -> Option<CellRect> {
        let width = self.grid.geometry().width();
        let height = self.grid.geometry().height();
        // A layer's own 253 does not change when the obstacle that seemed to explain it goes.
        let around = self.reach.inscribed_cells();
        let mut in_doubt = vec![0..0; height];
        for (y, xs) in self.stale.iter_mut().map(std::mem::take).enumerate() {
            if xs.is_empty() {
                continue;
            }
            self.nearness.set_row(y, &self.costs[y * width..][..width]);
            for row in &mut in_doubt[y.saturating_sub(around)..height.min(y + around + 1)] {
                widen(row, xs.start.saturating_sub(around)..width.min(xs.end + around));
            }
        }
        if self.follow_inflation() {
            in_doubt.fill(0..width);
        }
        let stale: Vec<CellRect> = (in_doubt.into_iter().enumerate())
            .filter(|(_, xs)| !xs.is_empty())
            .map(|(y, xs)| CellRect { xs, ys: y..y + 1 })
            .collect();
        for cell in stale.iter().flat_map(CellRect::cells) {
            self.grid.set(cell, self.meaning(cell));
            if self.zone(cell) == Zone::Inside {
                self.grid.keep_out(cell);
            }
        }
        stale.into_iter().reduce(|all, row| all.union(&row))
    }

    /// Takes up the announced inflation, and says so, unless the costs still show the old one.
    /// After the robot has shrunk they do until Nav2's next cycle.
    fn follow_inflation(&mut self) -> bool {
        if self.announced == self.inflation {
            return false;
        }
        let new = Reach::new(&self.announced, self.grid.geometry().resolution());
        let is_inscribed =
            |reach, cell: &Cell| self.nearness.explains(reach, cell.x, cell.y, INSCRIBED);
        let bounds = self.grid.geometry().bounds();
        let ring = bounds
            .cells()
            .filter(|cell| is_inscribed(&self.reach, cell) && !is_inscribed(&new, cell));
        let votes = ring.map(|cell| if self.costs[self.index(cell)] == INSCRIBED { 1 } else { -1 });
        if self.announced.inscribed_radius < self.inflation.inscribed_radius
            && votes.sum::<i64>() > 0
        {
            return false;
        }
        self.inflation = self.announced;
        self.reach = new;
        true
    }

    pub(crate) fn grid(&self) -> &OccupancyGrid {
        &self.grid
    }

    fn index(&self, cell: Cell) -> usize {
        cell.y * self.grid.geometry().width() + cell.x
    }

    fn zone(&self, cell: Cell) -> Zone {
        self.zones.get(self.index(cell)).copied().unwrap_or(Zone::Outside)
    }

    fn meaning(&self, cell: Cell) -> Occupancy {
        let index = self.index(cell);
        let (cost, map) = (self.costs[index], self.static_layer[index]);
        // Elsewhere a known cost over an unknown cell means that a sensor has seen it.
        let floor = |is_overwritten: bool| match map {
            UNKNOWN if is_overwritten || self.facts.frees_unknown => Occupancy::Unknown,
            _ => Occupancy::Free,
        };
        match (cost, self.zone(cell)) {
            _ if map == LETHAL || (map == ERASABLE && cost >= LETHAL) => Occupancy::Occupied,
            (_, Zone::OverAnObstacle) => Occupancy::Sensed,
            (_, Zone::Inside | Zone::Lifted) => floor(true),
            (0, _) => floor(false),
            (UNKNOWN, _) => Occupancy::Unknown,
            (LETHAL, _) => Occupancy::Sensed,
            _ if self.nearness.explains(&self.reach, cell.x, cell.y, cost) => {
                floor(cost == INSCRIBED || self.facts.inflates_unknown)
            }
            (INSCRIBED, _) => Occupancy::Sensed,
            _ => Occupancy::Terrain(
                (u32::from(cost) * 99).div_ceil(DEAREST_SOFT.into()).min(99) as u8
            ),
        }
    }
}

fn zone(costs: &Costs<'_>, keep_out: Option<&[bool]>, index: usize, before: Zone) -> Zone {
    let may_mark = |layer: &Option<&[u8]>| match layer {
        Some(own) => matches!(own[index], INSCRIBED | LETHAL),
        None => costs.all[index] == LETHAL,
    };
    let is_marked = || costs.marking_layers.iter().any(may_mark);
    let was_a_zone = matches!(before, Zone::Inside | Zone::Lifted);
    match keep_out.is_some_and(|mask| mask[index]) {
        true if is_marked() => Zone::OverAnObstacle,
        true => Zone::Inside,
        false if was_a_zone && costs.all[index] == LETHAL && !is_marked() => Zone::Lifted,
        false => Zone::Outside,
    }
}

/// Widens `stale` by the columns that differed.
fn copy_row<T: Copy + PartialEq>(old: &mut [T], new: &[T], stale: &mut Range<usize>) {
    if old == new {
        return;
    }
    let differs = |(old, new): (&T, &T)| old != new;
    let first = old.iter().zip(new).position(differs).unwrap_or(0);
    let end = old.iter().zip(new).rposition(differs).unwrap_or(0) + 1;
    widen(stale, first..end);
    old.copy_from_slice(new);
}

fn widen(columns: &mut Range<usize>, by: Range<usize>) {
    *columns = if columns.start == columns.end {
        by
    } else {
        columns.start.min(by.start)..columns.end.max(by.end)
    };
}
