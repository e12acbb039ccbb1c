//! A result in one line, and in a picture.

use wideberth_core::{Algorithm, Plan, SearchOptions};
use wideberth_map::{MapKind, figure};
#[cfg(feature = "pictures")]
use {wideberth_core::Request, wideberth_map::Picture};

use crate::record::Outcome;
use crate::setup::Setup;

/// A path's figures, and the search's own cost where that is what the user is after.
fn figures(plan: &Plan, setup: &Setup) -> String {
    let is_classic = !matches!(setup.plan.algorithm, Algorithm::Auto | Algorithm::Fast)
        || setup.plan.search != SearchOptions::default();
    match is_classic || setup.map.kind == MapKind::Ascii {
        true => format!("cost {}, {}", figure(plan.grid_cost, 3), plan.in_unit(setup.unit())),
        false => plan.in_unit(setup.unit()).to_string(),
    }
}

/// A result in one line.
pub fn summary(outcome: &Outcome, setup: &Setup) -> String {
    match outcome {
        Ok(plan) => format!(
            "ok: {}; planned in {:.2} ms",
            figures(plan, setup),
            plan.planning_time.as_secs_f64() * 1e3
        ),
        Err(failure) => format!(
            "{}: {}{}",
            failure.status,
            failure.in_unit(setup.unit()),
            setup.settings.hint(failure)
        ),
    }
}

/// Adds a path and its figures to a picture, or a failure and its explanation.
#[cfg(feature = "pictures")]
pub fn illustrate<'a>(
    picture: Picture<'a>,
    setup: &Setup,
    request: &Request,
    outcome: &Outcome,
) -> Picture<'a> {
    let (robot, unit) = (&setup.costmap.robot, setup.unit());
    let size = match robot.outline() {
        Some(outline) => format!("{:.2} {unit} wide", outline.width()),
        None => format!("radius {:.2} {unit}", robot.radius),
    };
    let caption = |plan| format!("{size}: {}", figures(plan, setup));
    outcome.iter().map(caption).fold(picture.outcome(request, outcome), Picture::caption)
}
