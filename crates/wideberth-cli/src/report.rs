//! A result as JSON and as text. Other programs depend on the JSON's names.

use std::io::{self, Write};

use serde::Serialize;
use wideberth_core::{
    Algorithm, Clearance, Costmap, Failure, Occupancy, Plan, Point2, Request, SearchOptions,
};
use wideberth_map::{AsciiMap, MapKind, Picture, figure};
use wideberth_settings::{Profile, Settings};

use crate::setup::Setup;

pub(crate) type Outcome = Result<Plan, Failure>;

#[derive(Serialize)]
pub(crate) struct Record<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<&'a str>,
    status: &'static str,
    #[serde(flatten)]
    detail: Detail,
    planning_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) change: Option<&'static str>,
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

pub(crate) fn status(outcome: &Outcome) -> &'static str {
    outcome.as_ref().map_or_else(|failure| failure.status.name(), |_| "ok")
}

impl Record<'_> {
    /// The record of a plan on a map file.
    pub(crate) fn on(setup: &Setup, outcome: &Outcome) -> Self {
        let mut record = Self::new(outcome, &setup.settings);
        if let Detail::Failed { message, .. } = &mut record.detail {
            *message = setup.worded(message);
        }
        outcome.iter().fold(record, |record, plan| record.for_profile(&setup.profile, plan))
    }

    /// Takes the guarantee back from a plan that leaves some of the profile's footprint out.
    pub(crate) fn for_profile(mut self, profile: &Profile, plan: &Plan) -> Self {
        if let Detail::Found { guaranteed, .. } = &mut self.detail {
            *guaranteed &= covers_the_footprint(profile, plan);
        }
        self
    }

    pub(crate) fn new(outcome: &Outcome, settings: &Settings) -> Self {
        let (detail, time) = match outcome {
            Ok(plan) => (
                Detail::Found {
                    path: plan
                        .poses
                        .iter()
                        .map(|pose| [pose.position.x, pose.position.y, pose.yaw])
                        .collect(),
                    length: plan.length,
                    duration: plan.duration,
                    zones: plan.zones.clone(),
                    min_clearance: plan.min_clearance,
                    escape_poses: plan.escape_poses,
                    cusps: plan.cusps.len(),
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
                    message: settings.explain(failure),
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
        }
    }
}

/// Writes one line of JSON.
pub(crate) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

pub(crate) fn place(point: Point2<f64>) -> String {
    format!("({:.2}, {:.2})", point.x, point.y)
}

/// `count` and its noun, in the plural if need be.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Whether a path keeps the whole footprint clear, even if it was planned for a smaller disc.
fn covers_the_footprint(profile: &Profile, plan: &Plan) -> bool {
    const ROUNDING: f64 = 1e-6;
    plan.outline().is_some()
        || plan.min_clearance.is_none_or(|least| least + ROUNDING >= profile.footprint_reach())
}

/// What to add to a path's figures if it does not.
pub(crate) fn corners_note(profile: &Profile, plan: &Plan) -> &'static str {
    if covers_the_footprint(profile, plan) {
        ""
    } else {
        "; the footprint's corners are not covered"
    }
}

/// A path's figures, and the search's own cost where that is what the user is after.
fn figures(plan: &Plan, setup: &Setup) -> String {
    let is_classic = !matches!(setup.plan.algorithm, Algorithm::Auto | Algorithm::Fast)
        || setup.plan.search != SearchOptions::default();
    let corners = corners_note(&setup.profile, plan);
    match is_classic || setup.map.kind == MapKind::Ascii {
        true => format!("cost {}, {plan}{corners}", figure(plan.grid_cost, 3)),
        false => format!("{plan}{corners}"),
    }
}

/// A result in one line.
pub(crate) fn summary(outcome: &Outcome, setup: &Setup) -> String {
    let text = match outcome {
        Ok(plan) => format!(
            "ok: {}; planned in {:.2} ms",
            figures(plan, setup),
            plan.planning_time.as_secs_f64() * 1e3
        ),
        Err(failure) => format!("{}: {}", failure.status, setup.settings.explain(failure)),
    };
    setup.worded(&text)
}

/// That line, and above it the path on the map if that is ASCII art.
pub(crate) fn text(
    out: &mut impl Write,
    setup: &Setup,
    costmap: &Costmap,
    outcome: &Outcome,
) -> io::Result<()> {
    if let (Ok(plan), MapKind::Ascii) = (outcome, setup.map.kind) {
        write!(out, "{}", AsciiMap::draw(costmap.grid(), &plan.positions().collect::<Vec<_>>()))?;
    }
    writeln!(out, "{}", summary(outcome, setup))
}

/// Adds a path and its figures to a picture, or a failure and its explanation.
pub(crate) fn illustrate<'a>(
    picture: Picture<'a>,
    setup: &Setup,
    request: &Request,
    outcome: &Outcome,
) -> Picture<'a> {
    let size = match setup.costmap.outline() {
        Some(outline) => format!("{:.2} m wide", outline.width()),
        None => format!("radius {:.2} m", setup.costmap.radius),
    };
    let caption = |plan| setup.worded(&format!("{size}: {}", figures(plan, setup)));
    outcome.iter().map(caption).fold(picture.outcome(request, outcome), Picture::caption)
}
