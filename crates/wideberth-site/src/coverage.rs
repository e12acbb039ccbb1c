//! Coverage as users ask for it, and as they are told of it.

use serde::Deserialize;
use serde_json::{Value, json};
use wideberth_core::{Cancel, Costmap, Point2, Pose};
#[cfg(feature = "pictures")]
use wideberth_map::Picture;
use wideberth_map::{coordinates, counted, did_you_mean, read_map};
use wideberth_tasks::{Coverage, CoverageRequest, CoveredFloor, MissCause, Tool, cover};

use crate::error::{Error, Result};
use crate::place::Place;
use crate::record::{Outcome, Record};
use crate::setup::Setup;
use crate::summary::summary;

/// So many of the missed patches are named, if they have so many square metres.
const MOST_NAMED: usize = 5;
const WORTH_NAMING: f64 = 0.25;

/// The tool and the pattern, under the names that the flags, Python and a scenario give them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CoverOptions {
    pub tool_width: f64,
    pub tool_offset: Option<[f64; 2]>,
    pub overlap: Option<f64>,
    /// A zone's name, or a list of corners, which may be given as text.
    pub area: Option<Value>,
    pub angle: Option<f64>,
    pub border_passes: Option<usize>,
    pub done: Option<std::path::PathBuf>,
}

impl CoverOptions {
    pub fn request(
        &self,
        setup: &Setup,
        start: Place,
        end: Option<Place>,
        cancel: Cancel,
    ) -> Result<CoverageRequest> {
        let mut request = CoverageRequest::new(
            start.pose,
            Tool { width: self.tool_width, offset: self.tool_offset.unwrap_or_default() },
        );
        request.start.1 = start.has_yaw;
        request.end = end.map(|end| (end.pose, end.has_yaw));
        request.overlap = self.overlap.unwrap_or_default();
        request.area = self.area.iter().map(|area| corners(area, setup)).collect::<Result<_>>()?;
        (request.angle, request.border_passes) = (self.angle, self.border_passes);
        request.done = self
            .done
            .as_ref()
            .map(|path| read_map(path).map(|mask| mask.into_values()))
            .transpose()?;
        (request.options, request.cancel) = (setup.plan, cancel);
        request.validate(setup.map.grid.geometry())?;
        Ok(request)
    }
}

fn corners(area: &Value, setup: &Setup) -> Result<Vec<Point2<f64>>> {
    let listed = match area.as_str() {
        Some(name) => match setup.zones.iter().find(|zone| zone.name() == name) {
            Some(zone) => return Ok(zone.corners().collect()),
            None => serde_json::from_str(name),
        },
        None => Vec::<[f64; 2]>::deserialize(area),
    };
    listed.map(|corners| corners.into_iter().map(Point2::from).collect()).map_err(|_| {
        let hint = did_you_mean(
            area.as_str().unwrap_or_default(),
            setup.zones.iter().map(|zone| zone.name()),
        );
        Error::Refused(format!(
            "the area {area} is neither a zone nor corners as in [[0, 0], [4, 0], [4, 3]]{hint}"
        ))
    })
}

/// A coverage path, or why the robot cannot set about it.
pub struct Covered {
    pub outcome: Outcome,
    pub coverage: Option<Coverage>,
    pub request: CoverageRequest,
}

impl Covered {
    /// `progress` hears the share that is done.
    pub fn plan(
        costmap: &Costmap,
        request: CoverageRequest,
        progress: impl Fn(f64),
    ) -> Result<Self> {
        match cover(costmap, &request, progress) {
            Ok(coverage) => {
                Ok(Self { outcome: Ok(coverage.plan.clone()), coverage: Some(coverage), request })
            }
            Err(wideberth_tasks::Error::NoPath(failure)) => {
                Ok(Self { outcome: Err(*failure), coverage: None, request })
            }
            Err(error) => Err(error.into()),
        }
    }

    /// What its JSON has beside a plan's. Other programs depend on the names.
    pub fn fields(&self) -> Value {
        let Some(coverage) = &self.coverage else { return json!({}) };
        let mut fields = floor_fields(&coverage.floor);
        fields["working"] = json!(coverage.working);
        fields
    }

    pub fn record<'a>(&self, setup: &Setup) -> Record<'a> {
        Record::on(setup, &self.outcome).with(self.fields())
    }

    pub fn describe(&self, setup: &Setup) -> String {
        let floor = self.coverage.iter().map(|coverage| describe_floor(&coverage.floor));
        Vec::from_iter([summary(&self.outcome, setup)].into_iter().chain(floor)).join("\n")
    }

    #[cfg(feature = "pictures")]
    pub fn picture<'a>(&'a self, setup: &Setup, costmap: &'a Costmap) -> Picture<'a> {
        let start = self.request.start.0;
        let Some(Coverage { plan, working, floor, .. }) = &self.coverage else {
            let trip =
                wideberth_core::Request::new(start, self.request.end.map_or(start, |end| end.0));
            return setup.picture(costmap).outcome(&trip, &self.outcome);
        };
        let mut picture =
            tinted(setup.picture(costmap), floor).caption("Blue: at work. Orange: on the way.");
        let ends = [0].into_iter().chain(working.concat()).chain([plan.path.poses.len() - 1]);
        for (stretch, colour) in Vec::from_iter(ends)
            .windows(2)
            .zip([Picture::ORANGE, Picture::BLUE].into_iter().cycle())
        {
            picture =
                picture.path(plan.path.cut(stretch[0]..=stretch[1]).positions(), colour, false);
        }
        let last: Pose = plan.path.poses[plan.path.poses.len() - 1];
        picture.body(plan.path.poses[0], Picture::GREEN, "start").body(last, Picture::PURPLE, "end")
    }
}

pub(crate) fn floor_fields(floor: &CoveredFloor) -> Value {
    let missed = floor.missed.iter().map(|patch| json!({"at": [patch.at.x, patch.at.y], "area": patch.area, "cause": patch.cause.name()}));
    json!({"coverable_area": floor.coverable_area, "covered_area": floor.covered_area, "missed": Vec::from_iter(missed)})
}

fn share_in_words(floor: &CoveredFloor) -> String {
    format!(
        "it covers {:.1}% of the {:.1} m² that the tool can reach",
        (1000.0 * floor.share()).floor() / 10.0,
        floor.coverable_area
    )
}

/// The share, and a line for each large patch that is missed.
pub(crate) fn describe_floor(floor: &CoveredFloor) -> String {
    let named =
        floor.missed.iter().take_while(|patch| patch.area >= WORTH_NAMING).take(MOST_NAMED).count();
    let mut lines = vec![share_in_words(floor)];
    lines.extend(floor.missed[..named].iter().map(|patch| {
        format!("  {}: {:.2} m² at {}", patch.cause.name(), patch.area, coordinates(patch.at))
    }));
    if let rest @ [_, ..] = &floor.missed[named..] {
        let area: f64 = rest.iter().map(|patch| patch.area).sum();
        lines.push(format!("  {} of {area:.2} m² in all", counted(rest.len(), "small part")));
    }
    lines.join("\n")
}

/// Colours each cell by whether it is covered, or why not.
#[cfg(feature = "pictures")]
pub(crate) fn tinted<'a>(picture: Picture<'a>, floor: &'a CoveredFloor) -> Picture<'a> {
    let width = floor.done.geometry().width();
    let colour = move |cell: wideberth_core::Cell| match floor.causes[cell.y * width + cell.x] {
        Some(MissCause::TooNarrow) => Some([250, 225, 150]),
        Some(MissCause::Rule) => Some([215, 180, 235]),
        Some(_) => Some([240, 110, 100]),
        None => {
            (floor.done.get(cell) == wideberth_core::Occupancy::Occupied).then_some([205, 235, 205])
        }
    };
    picture.tint(colour).caption(share_in_words(floor)).caption(
        "Green: covered. Yellow: too narrow. Purple: barred by a rule. Red: missed otherwise.",
    )
}
