//! The connected pieces of floor that a robot fits on, and which of them is the site.

use std::collections::BTreeMap;

use serde::Serialize;
use wideberth_core::{Cell, Costmap, Occupancy, Planner, Point2};
use wideberth_map::coordinates;

use crate::error::{Error, Result};
use crate::place::{Place, request};
use crate::setup::Setup;

/// Where the robot's centre can be, in one connected piece.
#[derive(Clone, Serialize)]
pub struct Region {
    pub area: f64,
    /// Its roomiest place.
    pub at: [f64; 2],
    /// For a large one that cannot be reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shut_off: Option<ShutOff>,
    #[serde(skip)]
    label: u32,
    #[serde(skip)]
    room: f64,
}

/// Why a region cannot be reached.
#[derive(Clone, Serialize)]
pub struct ShutOff {
    pub cause: &'static str,
    pub at: Option<[f64; 2]>,
    /// Of the widest way in, if there is any.
    pub width: Option<f64>,
}

/// The regions of a map.
pub struct Floor {
    pub reachable: Option<Region>,
    /// The largest first.
    pub unreachable: Vec<Region>,
    /// Whether floor that was never seen counts, since the map has next to no other.
    counts_unexplored: bool,
}

impl Floor {
    /// The robot is at `start`, or else where most of the site's places are, or else in the largest region.
    pub fn new(setup: &Setup, costmap: &Costmap, start: Option<Point2<f64>>) -> Result<Self> {
        let geometry = costmap.geometry();
        let label_at = |at| geometry.cell_at(at).and_then(|cell| costmap.region(cell));
        let starts_unseen = start.is_some_and(|at| setup.map.is_unexplored(at));
        let mut floor =
            Self { reachable: None, unreachable: Vec::new(), counts_unexplored: starts_unseen };
        floor.unreachable = floor.regions(setup, costmap);
        if floor.unreachable.is_empty() {
            floor.counts_unexplored = true;
            floor.unreachable = floor.regions(setup, costmap);
        }
        let stations = costmap.zones().stations().iter();
        let labels: Vec<u32> = stations.filter_map(|at| label_at(at.pose.position)).collect();
        let places_in = |region: &&Region| labels.iter().filter(|&&it| it == region.label).count();
        let own = match start {
            Some(at) => Some(label_at(at).ok_or_else(|| {
                Error::Refused(format!("the robot does not fit at the start {}", coordinates(at)))
            })?),
            None => floor.unreachable.iter().rev().max_by_key(places_in).map(|region| region.label),
        };
        floor.reachable = floor.unreachable.extract_if(.., |it| Some(it.label) == own).next();
        Ok(floor)
    }

    /// Where the robot belongs: at the first of the site's places that it reaches, or else where it has most room.
    pub fn home(&self, costmap: &Costmap) -> Option<Point2<f64>> {
        let own = self.reachable.as_ref()?;
        let label_at = |at| costmap.geometry().cell_at(at).and_then(|cell| costmap.region(cell));
        let mut places = costmap.zones().stations().iter().map(|station| station.pose.position);
        places.find(|&at| label_at(at) == Some(own.label)).or(Some(own.at.into()))
    }

    /// Whether the robot's centre can get to a cell; `None` where it cannot be, or outdoors.
    pub fn reaches(&self, setup: &Setup, costmap: &Costmap, cell: Cell) -> Option<bool> {
        let label = self.label_of(setup, costmap, cell)?;
        Some(self.reachable.as_ref().is_some_and(|own| own.label == label))
    }

    /// Unknown space that may be crossed is mostly the outdoors, and no part of the site.
    pub(super) fn is_indoors(&self, setup: &Setup, costmap: &Costmap, cell: Cell) -> bool {
        costmap.grid().get(cell) != Occupancy::Unknown
            && (self.counts_unexplored || !setup.map.is_unexplored(costmap.geometry().centre(cell)))
    }

    fn label_of(&self, setup: &Setup, costmap: &Costmap, cell: Cell) -> Option<u32> {
        costmap.region(cell).filter(|_| self.is_indoors(setup, costmap, cell))
    }

    fn regions(&self, setup: &Setup, costmap: &Costmap) -> Vec<Region> {
        let geometry = costmap.geometry();
        let mut regions = BTreeMap::new();
        for cell in geometry.bounds().cells() {
            let Some(label) = self.label_of(setup, costmap, cell) else { continue };
            let new = || Region { area: 0.0, at: [0.0; 2], shut_off: None, label, room: 0.0 };
            let region = regions.entry(label).or_insert_with(new);
            region.area += geometry.resolution().powi(2);
            if costmap.distance(cell) > region.room {
                (region.at, region.room) = (geometry.centre(cell).into(), costmap.distance(cell));
            }
        }
        let mut regions: Vec<Region> = regions.into_values().collect();
        regions.sort_by(|a, b| b.area.total_cmp(&a.area));
        regions
    }

    /// Works out what shuts off each of the `most` largest regions.
    pub(super) fn explain(&mut self, setup: &Setup, costmap: &Costmap, most: usize) {
        /// A region of fewer cells than this is a nook, and no room.
        const SMALLEST_ROOM: f64 = 100.0;
        let Some(home) = &self.reachable else { return };
        let least = SMALLEST_ROOM * costmap.geometry().resolution().powi(2);
        let mut planner = Planner::new();
        let mut options = setup.plan;
        (options.tolerance, options.explain) = (0.0, true);
        for region in self.unreachable.iter_mut().take(most).filter(|it| it.area >= least) {
            let [from, to] = [home.at, region.at].map(|at| Place::facing_any_way(at.into()));
            let failure = planner.plan(costmap, &request(from, &[], to, options)).err();
            region.shut_off = failure.map(|failure| ShutOff {
                cause: failure.cause.name(),
                at: failure.at.map(Into::into),
                width: failure.bottleneck.map(|gap| gap.width),
            });
        }
    }
}
