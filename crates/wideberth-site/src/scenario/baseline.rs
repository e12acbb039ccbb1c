//! Recorded results, in `NAME.baseline.json` beside the scenario `NAME.yaml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::record::Outcome;
use serde::{Deserialize, Serialize};
use wideberth_core::{CostmapOptions, Point2, Robot};
use wideberth_map::{Error, read_text, write_atomically};

use crate::cases::Tolerance;

const VERSION: u32 = 1;

#[derive(Deserialize)]
pub struct Baseline {
    pub cases: BTreeMap<String, Recorded>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Recorded {
    pub status: String,
    pub length: Option<f64>,
    pub min_clearance: Option<f64>,
    /// The vertices, to a millimetre.
    path: Vec<[f64; 2]>,
}

pub fn baseline_path(scenario: &Path) -> PathBuf {
    scenario.with_extension("baseline.json")
}

impl Baseline {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        if !path.exists() {
            return Ok(None);
        }
        let text = read_text(path, 512)?;
        let damaged = |error: serde_json::Error| {
            Error::at(path, error.line(), format!("is not a baseline: {error}"))
        };
        match serde_json::from_str::<Versioned>(&text).map_err(damaged)?.version {
            VERSION => serde_json::from_str(&text).map(Some).map_err(damaged),
            other => Err(Error::new(
                path,
                format!(
                    "the format is version {other}, and this Wideberth reads version {VERSION}"
                ),
            )),
        }
    }

    /// One case to a line, so that a diff shows which routes changed.
    pub fn write<'a>(
        path: &Path,
        cases: impl Iterator<Item = (&'a str, &'a Recorded)>,
    ) -> Result<(), Error> {
        let lines: Vec<String> = cases
            .map(|(name, result)| {
                format!("{}: {}", serde_json::json!(name), serde_json::json!(result))
            })
            .collect();
        write_atomically(
            path,
            format!("{{\"version\": {VERSION}, \"cases\": {{\n{}\n}}}}\n", lines.join(",\n"))
                .as_bytes(),
        )
    }
}

impl Recorded {
    pub fn new(outcome: &Outcome) -> Self {
        let plan = outcome.as_ref().ok();
        let round = |value: f64| (value * 1e3).round() / 1e3;
        let poses = plan.map_or(&[][..], |plan| &plan.path.poses);
        let is_vertex = |index: &usize| {
            *index == 0 || index + 1 == poses.len() || poses[index - 1].yaw != poses[*index].yaw
        };
        Self {
            status: crate::record::status(outcome).into(),
            length: plan.map(|plan| round(plan.length)),
            min_clearance: plan.and_then(|plan| plan.min_clearance).map(round),
            path: (0..poses.len())
                .filter(is_vertex)
                .map(|index| poses[index].position.map(round).into())
                .collect(),
        }
    }

    pub fn points(&self) -> impl Iterator<Item = Point2<f64>> + Clone {
        self.path.iter().map(|&point| point.into())
    }

    /// Each way in which this is worse than `old` by more than is tolerated.
    pub(super) fn losses_from(
        &self,
        old: &Self,
        tolerance: Tolerance,
        robot: &Robot,
    ) -> Vec<String> {
        let (Some(old_length), Some(length)) = (old.length, self.length) else {
            let status = || {
                format!("the status changed from {} in the baseline to {}", old.status, self.status)
            };
            return old.length.map(|_| status()).into_iter().collect();
        };
        // With default options, no more room than this is worth anything to a path.
        let ample = CostmapOptions::for_robot(robot.clone()).reach();
        let [old_clearance, clearance] =
            [old, self].map(|result| result.min_clearance.unwrap_or(f64::INFINITY));
        let longer = length - old_length - tolerance.length * old_length;
        let nearer = old_clearance.min(ample) - clearance - tolerance.clearance;
        let figures = [
            ("length", old_length, length, longer),
            ("clearance", old_clearance, clearance, nearer),
        ];
        let worse =
            figures.into_iter().filter(|figure| figure.3 > 1e-9).map(|(what, old, new, _)| {
                format!("the {what} changed from {old} in the baseline to {new}")
            });
        let shift = match tolerance.shift.is_finite() && self.path != old.path {
            true => self.farthest_from(old).max(old.farthest_from(self)),
            false => 0.0,
        };
        let moved = || format!("the path moved by up to {shift:.2} from the baseline");
        worse.chain((shift > tolerance.shift).then(moved)).collect()
    }

    fn farthest_from(&self, other: &Self) -> f64 {
        let to_leg = |point: Point2<f64>, (a, b): (Point2<f64>, Point2<f64>)| {
            let share = (point - a).dot(&(b - a)) / (b - a).norm_squared().max(1e-12);
            (a.lerp(&b, share.clamp(0.0, 1.0)) - point).norm()
        };
        let legs = other.points().zip(other.points().skip(1).chain(other.points().last()));
        self.points()
            .map(|point| legs.clone().map(|leg| to_leg(point, leg)).fold(f64::MAX, f64::min))
            .fold(0.0, f64::max)
    }
}
