//! What is wrong with a draft.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use wideberth_core::{Cancel, PlannerPool};
use wideberth_site::{
    Baseline, Inspection, Setup, Suite, Tests, baseline_path, place_faults, zone_faults,
};

use crate::error::Result;
use crate::view::View;

const MOST_PASSAGES: usize = 12;
const MOST_FAILED_TESTS: usize = 30;
/// A passage with less than these metres to spare is a tight one.
const TIGHT: f64 = 0.3;

#[derive(Serialize)]
pub(crate) struct Problem {
    kind: &'static str,
    /// Of the place, the zone or the test.
    name: Option<String>,
    message: String,
    at: Option<[f64; 2]>,
}

/// Those of the zones, and then of the places.
pub(crate) fn of_the_site(
    view: &View,
    planners: &PlannerPool,
    cancel: &Cancel,
) -> Result<Vec<Problem>> {
    let View { setup, costmap, .. } = view;
    let home = view.floor().and_then(|floor| floor.home(costmap));
    let of_zones = zone_faults(costmap, home, setup.unit()).into_iter().map(|fault| Problem {
        kind: if fault.is_a_trap { "trap" } else { "zone" },
        name: Some(fault.zone),
        message: fault.message,
        at: Some(fault.at.into()),
    });
    let of_places =
        place_faults(setup, costmap, planners, cancel).into_iter().map(|fault| Problem {
            kind: "place",
            name: Some(fault.place),
            message: fault.message,
            at: Some(fault.at),
        });
    Ok(of_zones.chain(of_places).collect())
}

/// The tight passages, those that are just too narrow, and what seems wrong with the map.
pub(crate) fn of_the_map(view: &View) -> Result<Value> {
    let findings = Inspection::of_the_map(&view.setup, None, 0)?.findings;
    let width = view.costmap.robot().width();
    let tight = findings.tightest.iter().take_while(|passage| passage.width < width + TIGHT);
    let too_narrow = findings.too_narrow.iter().take_while(|passage| passage.width > width - TIGHT);
    let warnings = view.warnings.iter().chain(&findings.warnings).map(|warning| Problem {
        kind: "map",
        name: None,
        message: warning.clone(),
        at: None,
    });
    Ok(json!({
        "tight": Vec::from_iter(tight.take(MOST_PASSAGES)),
        "too_narrow": Vec::from_iter(too_narrow.take(MOST_PASSAGES)),
        "problems": Vec::from_iter(warnings),
    }))
}

/// A site without tests of its own has every trip tested. Unless it has a baseline, the places'
/// problems say the same better.
pub(crate) fn of_the_tests(
    site: &Path,
    tests: &Tests,
    setup: Setup,
    cancel: &Cancel,
) -> Result<Vec<Problem>> {
    let baseline = Baseline::read(&baseline_path(site))?;
    if tests.is_implied && baseline.is_none() {
        return Ok(Vec::new());
    }
    let mut suite = Suite::new(tests, setup, "", baseline)?;
    suite.heed(cancel);
    let failed = suite.run(0, || ())?.into_iter().filter(|verdict| !verdict.has_passed());
    let problems = failed.take(MOST_FAILED_TESTS).map(|verdict| Problem {
        kind: "test",
        message: format!("the test `{}` fails: {}", verdict.name, verdict.faults.join("; ")),
        name: Some(verdict.name),
        at: verdict.at.map(Into::into),
    });
    Ok(problems.collect())
}
