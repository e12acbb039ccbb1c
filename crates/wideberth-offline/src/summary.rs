//! A result in one line, and in a picture.

use wideberth_core::{Algorithm, Plan, Request, SearchOptions};
use wideberth_map::{MapKind, Picture, figure};

use crate::record::Outcome;
use crate::setup::Setup;

/// A path's figures, and the search's own cost where that is what the user is after.
fn figures(plan: &Plan, setup: &Setup) -> String {
    let is_classic = !matches!(setup.plan.algorithm, Algorithm::Auto | Algorithm::Fast)
        || setup.plan.search != SearchOptions::default();
    match is_classic || setup.map.kind == MapKind::Ascii {
        true => format!("cost {}, {plan}", figure(plan.grid_cost, 3)),
        false => plan.to_string(),
    }
}

/// A result in one line.
pub fn summary(outcome: &Outcome, setup: &Setup) -> String {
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

/// Adds a path and its figures to a picture, or a failure and its explanation.
pub fn illustrate<'a>(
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
