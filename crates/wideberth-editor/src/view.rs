//! What the planner makes of one draft, for one of its robots.

use std::sync::OnceLock;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use wideberth_core::{CellRect, Costmap, PlannerPool, Pose};
use wideberth_map::{MapFile, position_of};
use wideberth_settings::{Level, SiteFile};
use wideberth_site::{Floor, Place, Record, Setup, Sources, request};

use crate::error::{Error, Result};

/// The most pixels of one picture.
const MOST_PIXELS: usize = 16 << 20;
const OUT_OF_REACH: [u8; 3] = [228, 196, 240];
const LONGEST_PLAN: Duration = Duration::from_secs(5);

pub(crate) struct View {
    pub(crate) setup: Setup,
    pub(crate) costmap: Costmap,
    /// What there is to say of its parameter file.
    pub(crate) warnings: Vec<String>,
    floor: OnceLock<Option<Floor>>,
}

/// A part of the map, with `step` by `step` cells to a pixel.
#[derive(Deserialize)]
pub(crate) struct Window {
    /// The first column and row, and those past the last.
    cells: [usize; 4],
    step: usize,
}

/// Each end is a place's name or a position.
#[derive(Deserialize)]
pub(crate) struct Trip {
    from: Value,
    to: Value,
    explain: bool,
}

/// The site of a draft for one of its `robots`, or else for its own.
pub(crate) fn set_up(
    site: &SiteFile,
    map: &MapFile,
    robot: Option<&str>,
) -> Result<(Setup, Vec<String>)> {
    let mut warnings = Vec::new();
    let tell = |level, notice| warnings.extend((level != Level::Info).then_some(notice));
    let sources = Sources { robot: robot.map(str::to_owned), ..Sources::default() };
    let setup = Setup::of_site(site, map.clone(), site.rules.clone(), &sources, tell)?;
    Ok((setup, warnings))
}

impl View {
    pub(crate) fn new(site: &SiteFile, map: &MapFile, robot: Option<&str>) -> Result<Self> {
        let (setup, warnings) = set_up(site, map, robot)?;
        Ok(Self { costmap: setup.build_costmap()?, setup, warnings, floor: OnceLock::new() })
    }

    pub(crate) fn floor(&self) -> Option<&Floor> {
        self.floor.get_or_init(|| Floor::new(&self.setup, &self.costmap, None).ok()).as_ref()
    }

    /// The map's extent, and the robot as it is planned.
    pub(crate) fn facts(&self) -> Value {
        let (geometry, robot) = (self.costmap.geometry(), self.costmap.robot());
        let origin = geometry.origin();
        let corners = |outline: &wideberth_core::Outline| {
            Vec::from_iter(outline.placed(Pose::default()).into_iter().map(<[f64; 2]>::from))
        };
        json!({
            "size": [geometry.width(), geometry.height()],
            "resolution": geometry.resolution(),
            "origin": [origin.position.x, origin.position.y, origin.yaw],
            "radius": robot.enclosing_radius(),
            "outline": robot.outline().map(corners),
            "steers": robot.steers(),
        })
    }

    /// The cells of all that is known of the map, as a [`Window`] gives them.
    pub(crate) fn known_cells(&self) -> [usize; 4] {
        let CellRect { xs, ys } = self.setup.picture(&self.costmap).shown_cells();
        [xs.start, ys.start, xs.end, ys.end]
    }

    /// A PNG with the last row at the top. A pixel at the right or the top may hold fewer cells.
    pub(crate) fn picture(&self, window: &Window) -> Result<Vec<u8>> {
        let Self { setup, costmap, .. } = self;
        let (&Window { cells: [x0, y0, x1, y1], step }, map) = (window, costmap.geometry());
        let cells = CellRect { xs: x0..x1.min(map.width()), ys: y0..y1.min(map.height()) };
        let pixels = [cells.xs.len(), cells.ys.len()].map(|side| side.div_ceil(step.max(1)));
        if !(1..=1024).contains(&step) || !(1..=MOST_PIXELS).contains(&(pixels[0] * pixels[1])) {
            return Err(Error::Refused("that window is empty or too large".into()));
        }
        let floor = self.floor();
        let tint = |cell| (!floor?.reaches(setup, costmap, cell)?).then_some(OUT_OF_REACH);
        Ok(setup.picture(costmap).tint(tint).backdrop(&cells, step))
    }

    /// What `plan --json` prints.
    pub(crate) fn route(&self, trip: &Trip, planners: &PlannerPool) -> Result<Value> {
        let place = |end: &Value| match end.as_str() {
            Some(name) => Ok(Place::named(name, &self.setup.zones)?),
            None => (position_of(end).map(|(pose, has_yaw)| Place { pose, has_yaw }))
                .map_err(Error::Refused),
        };
        let mut request = request(place(&trip.from)?, &[], place(&trip.to)?, self.setup.plan);
        request.options.explain = trip.explain;
        request.options.timeout.get_or_insert(LONGEST_PLAN);
        let outcome = planners.with(|planner| planner.plan(&self.costmap, &request));
        Ok(serde_json::to_value(Record::on(&self.setup, &outcome))?)
    }
}
