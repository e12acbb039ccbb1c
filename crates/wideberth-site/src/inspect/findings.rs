//! All that an inspection finds. Other programs depend on the names.

use serde::Serialize;
use wideberth_core::{
    Cancel, Costmap, CostmapOptions, MAX_RADIUS_CELLS, Objective, Occupancy, PlannerPool, Point2,
};
use wideberth_map::MapKind;

use super::passages::{self, Passage};
use super::places::{PlaceFault, place_faults};
use super::regions::{Floor, Region};
use super::zones::zone_faults;
use crate::error::Result;
use crate::setup::Setup;

#[derive(Default, Serialize)]
pub struct Counts {
    pub free: usize,
    pub occupied: usize,
    pub unknown: usize,
    pub terrain: usize,
    pub keep_out: usize,
}

#[derive(Serialize)]
pub struct Findings {
    pub width: usize,
    pub height: usize,
    pub resolution: f64,
    pub origin: [f64; 3],
    pub cells: Counts,
    pub radius: f64,
    /// Of a robot that steers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub robot_width: Option<f64>,
    pub reachable: Option<Region>,
    /// The largest first.
    pub unreachable: Vec<Region>,
    /// Those that the robot fits, the narrowest first.
    pub tightest: Vec<Passage>,
    /// Those that it does not, the widest first.
    pub too_narrow: Vec<Passage>,
    /// Those of a site that are at fault. Each is among the warnings too.
    pub places: Vec<PlaceFault>,
    pub warnings: Vec<String>,
}

/// The findings, and all that their picture needs.
pub struct Inspection<'a> {
    pub setup: &'a Setup,
    pub costmap: Costmap,
    pub floor: Floor,
    pub findings: Findings,
}

impl<'a> Inspection<'a> {
    /// It works out what shuts off each of the `most` largest regions.
    pub fn new(setup: &'a Setup, start: Option<Point2<f64>>, most: usize) -> Result<Self> {
        let mut inspection = Self::of_the_map(setup, start, most)?;
        let Self { costmap, floor, findings, .. } = &mut inspection;
        findings.places = place_faults(setup, costmap, &PlannerPool::default(), &Cancel::default());
        let home = start.or(floor.home(costmap));
        let of_zones = zone_faults(costmap, home, setup.unit()).into_iter();
        findings.warnings.extend(of_zones.map(|fault| fault.message));
        findings.warnings.extend(findings.places.iter().map(|fault| fault.message.clone()));
        Ok(inspection)
    }

    /// The same without the faults of zones and places.
    pub fn of_the_map(setup: &'a Setup, start: Option<Point2<f64>>, most: usize) -> Result<Self> {
        let costmap = Costmap::with_zones(setup.grid()?, &far_sighted(setup), &setup.zones)?;
        let (geometry, robot) = (costmap.geometry(), costmap.robot());
        let mut cells = Counts::default();
        for occupancy in costmap.grid().cells() {
            *match occupancy {
                Occupancy::Free => &mut cells.free,
                Occupancy::Terrain(_) => &mut cells.terrain,
                Occupancy::Unknown => &mut cells.unknown,
                Occupancy::KeepOut => &mut cells.keep_out,
                _ => &mut cells.occupied,
            } += 1;
        }
        let mut floor = Floor::new(setup, &costmap, start)?;
        floor.explain(setup, &costmap, most);
        let (tightest, mut too_narrow): (Vec<_>, Vec<_>) =
            passages::find(&costmap, |cell| floor.is_indoors(setup, &costmap, cell))
                .into_iter()
                .partition(|passage| passage.width >= robot.width() - 1e-6);
        too_narrow.reverse();
        let origin = geometry.origin();
        let findings = Findings {
            width: geometry.width(),
            height: geometry.height(),
            resolution: geometry.resolution(),
            origin: [origin.position.x, origin.position.y, origin.yaw],
            warnings: warnings(setup, &cells, floor.reachable.is_some()),
            cells,
            radius: robot.disc_radius(),
            robot_width: robot.steers().then(|| robot.width()),
            reachable: floor.reachable.clone(),
            unreachable: floor.unreachable.clone(),
            tightest,
            too_narrow,
            places: Vec::new(),
        };
        Ok(Self { setup, costmap, floor, findings })
    }
}

/// Distances must be exact well past the radius, for passages to stand out.
fn far_sighted(setup: &Setup) -> CostmapOptions {
    let mut options = setup.costmap.clone();
    let resolution = setup.map.grid.geometry().resolution();
    let radius = options.robot.disc_radius();
    let reach = (radius + (20.0 * resolution).max(2.0 * radius))
        .min((MAX_RADIUS_CELLS as f64 - 0.5) * resolution);
    (options.objective, options.inflation_radius) = (Objective::Safe, Some(reach));
    options
}

fn warnings(setup: &Setup, cells: &Counts, fits: bool) -> Vec<String> {
    let geometry = setup.map.grid.geometry();
    let in_metres = setup.map.kind == MapKind::MapServer;
    let usual = [
        (
            !fits,
            "the robot fits nowhere; check the radius, `resolution`, `negate` and the thresholds",
        ),
        (cells.occupied == 0, "no cell is occupied; check `occupied_thresh` and `mode`"),
        (
            in_metres && cells.occupied > cells.free + cells.terrain,
            "more cells are occupied than free; `negate` may be the wrong way round",
        ),
        (
            cells.terrain > cells.occupied,
            "many cells are graded, and can be driven over at a cost; if they are walls, use `mode: trinary`",
        ),
        (
            geometry.origin().yaw != 0.0,
            "the origin has a yaw, which Wideberth honours and Nav2's costmaps ignore",
        ),
        (
            in_metres
                && geometry.resolution() > setup.costmap.robot.radius
                && setup.costmap.robot.radius > 0.0,
            "a cell is wider than the robot's radius; is `resolution` in metres?",
        ),
    ];
    let found =
        usual.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.into());
    setup.map.warnings.iter().cloned().chain(found).collect()
}
