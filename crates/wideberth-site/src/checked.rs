//! Any planner's path, judged.

use std::fmt;

use serde_json::{Value, json};
use wideberth_core::{
    Cancel, Costmap, Path, Point2, Pose, Rule, Undrivable, Verdict, check, passage,
};
#[cfg(feature = "pictures")]
use wideberth_map::Picture;
use wideberth_map::{coordinates, counted};
use wideberth_tasks::{CoveredFloor, measure_coverage};

use crate::coverage::{CoverOptions, describe_floor, floor_fields};
use crate::error::{Error, Result};
use crate::place::Place;
use crate::record::Obstacle;
use crate::setup::Setup;

pub struct Checked<'a> {
    setup: &'a Setup,
    costmap: &'a Costmap,
    path: Path,
    verdict: Verdict,
    covered: Option<CoveredFloor>,
}

impl<'a> Checked<'a> {
    /// There must be at least one pose.
    pub fn new(setup: &'a Setup, costmap: &'a Costmap, poses: Vec<Pose>) -> Self {
        let path = Path::new(poses);
        Self { setup, costmap, verdict: check(costmap, &path, false), path, covered: None }
    }

    /// Also measures what a tool covers, on the `working` stretches or else all along.
    pub fn measure(
        &mut self,
        options: &CoverOptions,
        working: Option<&[[usize; 2]]>,
    ) -> Result<()> {
        let poses = &self.path.poses;
        let stretch = |&[first, last]: &[usize; 2]| {
            poses.get(first..=last).ok_or_else(|| {
                Error::Refused(format!(
                    "`working` has [{first}, {last}], and the path {} poses",
                    poses.len()
                ))
            })
        };
        let stretches = working
            .unwrap_or(&[[0, poses.len() - 1]])
            .iter()
            .map(stretch)
            .collect::<Result<Vec<_>>>()?;
        let request = options.request(
            self.setup,
            Place { pose: poses[0], has_yaw: true },
            None,
            Cancel::default(),
        )?;
        self.covered = Some(measure_coverage(self.costmap, &request, &stretches)?);
        Ok(())
    }

    /// The mask of what is covered, if that was measured.
    pub fn done(&self) -> Option<&wideberth_core::OccupancyGrid> {
        self.covered.as_ref().map(|floor| &floor.done)
    }

    /// Whether it is safe, and can be driven.
    pub fn passes(&self) -> bool {
        self.verdict.violations.is_empty()
    }

    fn wrong_way(&self) -> Option<(&str, Point2<f64>)> {
        self.verdict.violations.iter().find_map(|violation| match &violation.rule {
            Rule::OneWay(zone) => Some((zone.as_str(), violation.at)),
            _ => None,
        })
    }

    fn undrivable(&self) -> Option<(Undrivable, Point2<f64>)> {
        self.verdict.violations.iter().find_map(|violation| match violation.rule {
            Rule::Undrivable(fault) => Some((fault, violation.at)),
            _ => None,
        })
    }

    /// Other programs depend on the names.
    pub fn record(&self) -> Value {
        let nearest = self.verdict.clearance;
        let passage = passage(self.costmap, &self.path.poses, self.costmap.robot().speed);
        let mut record = self.covered.as_ref().map_or(json!({}), floor_fields);
        let verdict = json!({
            "safe": self.verdict.is_safe(),
            "drivable": self.undrivable().is_none(),
            "min_clearance": nearest.map(|nearest| nearest.distance),
            "at": nearest.map(|nearest| [nearest.at.x, nearest.at.y]),
            "obstacle": nearest.as_ref().map(Obstacle::from),
            "length": self.path.length(),
            "duration": passage.duration,
            "zones": passage.zones,
            "wrong_way": self.wrong_way().map(|(zone, at)| json!({"zone": zone, "at": [at.x, at.y]})),
        });
        verdict
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, value)| record[name] = value.clone());
        record
    }

    /// The path, with its worst place.
    #[cfg(feature = "pictures")]
    pub fn picture(&self) -> Picture<'_> {
        let poses = &self.path.poses;
        let mut picture = (self.setup.picture(self.costmap).swept(poses, Picture::BLUE))
            .caption(self.to_string().lines().next().unwrap_or_default())
            .body(poses[0], Picture::GREEN, "start")
            .body(poses[poses.len() - 1], Picture::PURPLE, "goal");
        picture = self.covered.iter().fold(picture, crate::coverage::tinted);
        if let Some((_, at)) = self.wrong_way() {
            picture = picture.ring(at, "wrong way");
        }
        let collides = self.verdict.violations.iter().any(|it| it.rule == Rule::Obstacle);
        if let Some(nearest) = self.verdict.clearance.filter(|_| collides) {
            if let Some(yaw) = nearest.yaw {
                picture =
                    picture.body(Pose::new(nearest.at.x, nearest.at.y, yaw), Picture::RED, "");
            }
            picture = picture.ring(nearest.at, "");
        }
        match self.undrivable() {
            Some((fault, at)) => picture.ring(at, fault.to_string()),
            None => picture,
        }
    }
}

/// The verdict in one line, and below it what a tool covers.
impl fmt::Display for Checked<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (robot, unit) = (self.costmap.robot(), self.setup.unit());
        f.write_str(if self.verdict.is_safe() { "safe" } else { "NOT SAFE" })?;
        match robot.outline() {
            Some(_) => write!(f, " for the footprint: "),
            None => write!(f, " for a radius of {} {unit}: ", robot.radius),
        }?;
        match self.verdict.clearance {
            None => write!(f, "no obstacles"),
            Some(nearest) if self.costmap.geometry().cell_at(nearest.at).is_none() => {
                write!(f, "it leaves the map at {}", coordinates(nearest.at))
            }
            Some(near) => {
                write!(f, "clearance {:.3} {unit} at {}", near.distance, coordinates(near.at))
            }
        }?;
        let poses = counted(self.path.poses.len(), "pose");
        write!(f, "; length {:.2} {unit}, {poses}", self.path.length())?;
        if let Some((zone, at)) = self.wrong_way() {
            write!(f, "; it runs against the one-way zone `{zone}` at {}", coordinates(at))?;
        }
        if let Some((fault, at)) = self.undrivable() {
            write!(f, "; NOT DRIVABLE: {fault} at {}", coordinates(at))?;
        }
        self.covered.iter().try_for_each(|floor| write!(f, "\n{}", describe_floor(floor)))
    }
}
