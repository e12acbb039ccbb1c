//! A result as JSON. Other programs depend on the names.

use serde::Serialize;
use wideberth_core::{Algorithm, Clearance, Failure, Occupancy, Plan, Unit};
use wideberth_settings::Settings;

use crate::setup::Setup;

pub type Outcome = Result<Plan, Failure>;

#[derive(Serialize)]
pub struct Record<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a str>,
    status: &'static str,
    #[serde(flatten)]
    detail: Detail,
    planning_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<&'static str>,
    #[serde(flatten)]
    further: Option<serde_json::Value>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Detail {
    Found {
        path: Vec<[f64; 3]>,
        length: f64,
        min_clearance: Option<f64>,
        escape_poses: usize,
        cusps: usize,
        goal_moved: f64,
        crosses_unknown: bool,
        cost: f64,
        grid_cost: f64,
        algorithm: Algorithm,
        optimal: bool,
        guaranteed: bool,
        expanded: usize,
        duration: f64,
        zones: Vec<String>,
    },
    Failed {
        message: String,
        cause: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        at: Option<[f64; 2]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        leg: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        bottleneck: Option<Gap>,
        #[serde(skip_serializing_if = "Option::is_none")]
        obstacle: Option<Obstacle>,
        #[serde(skip_serializing_if = "Option::is_none")]
        nearest_usable: Option<[f64; 2]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        fitting_yaw: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        zone: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        place: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        in_the_way: Vec<String>,
    },
}

#[derive(Serialize)]
struct Gap {
    at: [f64; 2],
    width: f64,
    largest_radius: f64,
}

#[derive(Serialize)]
pub(crate) struct Obstacle {
    at: [f64; 2],
    distance: f64,
    kind: &'static str,
}

impl From<&Clearance> for Obstacle {
    fn from(nearest: &Clearance) -> Self {
        let kind = match nearest.kind {
            None => "edge",
            Some(Occupancy::Unknown) => "unknown",
            Some(Occupancy::KeepOut) => "keep_out",
            Some(Occupancy::Sensed) => "sensed",
            Some(_) => "occupied",
        };
        Self { at: nearest.obstacle.into(), distance: nearest.distance, kind }
    }
}

pub fn status(outcome: &Outcome) -> &'static str {
    outcome.as_ref().map_or_else(|failure| failure.status.name(), |_| "ok")
}

impl Record<'_> {
    /// The record of a plan on a map file.
    pub fn on(setup: &Setup, outcome: &Outcome) -> Self {
        Self::new(outcome, &setup.settings, setup.unit())
    }

    /// The same with the fields of an object added.
    pub fn with(self, fields: serde_json::Value) -> Self {
        Self { further: Some(fields), ..self }
    }

    /// The same with an empty path, for a reader that takes the poses as numbers.
    pub fn without_poses(mut self) -> Self {
        if let Detail::Found { path, .. } = &mut self.detail {
            path.clear();
        }
        self
    }

    pub fn new(outcome: &Outcome, settings: &Settings, unit: Unit) -> Self {
        let (detail, time) = match outcome {
            Ok(plan) => (
                Detail::Found {
                    path: plan
                        .path
                        .poses
                        .iter()
                        .map(|pose| [pose.position.x, pose.position.y, pose.yaw])
                        .collect(),
                    length: plan.length,
                    duration: plan.duration,
                    zones: plan.zones.clone(),
                    min_clearance: plan.min_clearance,
                    escape_poses: plan.path.escape_poses,
                    cusps: plan.path.cusps().len(),
                    goal_moved: plan.goal_moved,
                    crosses_unknown: plan.crosses_unknown,
                    cost: plan.cost,
                    grid_cost: plan.grid_cost,
                    algorithm: plan.algorithm,
                    optimal: plan.optimal,
                    guaranteed: plan.guaranteed,
                    expanded: plan.expanded,
                },
                plan.planning_time,
            ),
            Err(failure) => (
                Detail::Failed {
                    message: format!("{}{}", failure.in_unit(unit), settings.hint(failure)),
                    cause: failure.cause.name(),
                    at: failure.at.map(Into::into),
                    leg: failure.leg,
                    bottleneck: failure.bottleneck.as_ref().map(|gap| Gap {
                        at: gap.at.into(),
                        width: gap.width,
                        largest_radius: gap.largest_radius,
                    }),
                    obstacle: failure.obstacle.as_deref().map(Obstacle::from),
                    nearest_usable: failure.nearest_usable.map(Into::into),
                    fitting_yaw: failure.misfit.as_ref().and_then(|misfit| misfit.fitting_yaw),
                    zone: failure.zone.clone(),
                    place: failure.station.as_deref().map(String::from),
                    in_the_way: failure.in_the_way.clone(),
                },
                failure.planning_time,
            ),
        };
        Self {
            id: None,
            status: status(outcome),
            detail,
            planning_ms: time.as_nanos() as f64 / 1e6,
            change: None,
            further: None,
        }
    }
}
