//! The keys of Nav2's planner server and of its plugins.

use crate::reader::key;
use crate::value::{Level, Parameters, Value};

/// Keys that Nav2's planner server always has, and that mean nothing here.
pub(crate) const UNUSED_DEFAULTS: [(&str, Value); 1] =
    [("expected_planner_frequency", Value::Float(1.0))];

const HARMLESS: [&str; 5] = [
    "expected_planner_frequency",
    "allow_partial_planning",
    "introspection_mode",
    "service_introspection_mode",
    "autostart",
];

/// The class of the plugin that the profile `name` names, without its package.
pub(super) fn class_of<'a>(given: &'a Parameters, name: &str) -> Option<&'a str> {
    let Value::Text(class) = given.get(&key(name, "plugin"))? else { return None };
    class.rsplit([':', '/']).next()
}

/// The tolerance of the plugin that the profile `name` names, where that is not NavFn's.
pub(crate) fn default_tolerance(given: &Parameters, name: &str) -> Option<f64> {
    match class_of(given, name)? {
        "SmacPlanner2D" => Some(0.125),
        "SmacPlannerHybrid" | "SmacPlannerLattice" => Some(0.25),
        "ThetaStarPlanner" => Some(0.0),
        _ => None,
    }
}

/// What to say of a key of Nav2's planner server that has no use here; `None` if it is not one.
pub(crate) fn note_on(name: &str) -> Option<(Level, String)> {
    let text = format!("planner_server: `{name}` is not honoured");
    if name.ends_with(".minimum_turning_radius") || name.ends_with(".lattice_filepath") {
        return Some((
            Level::Warn,
            text + ", so paths may turn more tightly than the robot can; set `turning_radius`",
        ));
    }
    (name.contains('.') || HARMLESS.contains(&name)).then_some((Level::Info, text))
}
