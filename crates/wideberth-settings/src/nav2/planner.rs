//! The keys of Nav2's planner server and of its plugins.

use crate::reader::{Reader, key};
use crate::value::{Parameters, Result, Unusable, Value};

/// The class of Wideberth's own plugin.
pub(crate) const PLUGIN_CLASS: &str = "wideberth::Planner";
/// The options of the node as a whole that the plugin takes under its own name.
pub(crate) const OF_THE_NODE: [&str; 4] = ["site", "zones", "optional_inputs", "lethal_threshold"];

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

/// The keys that tell which planner a section was written for.
const OF_THETA_STAR: [&str; 4] =
    ["how_many_corners", "w_euc_cost", "w_traversal_cost", "w_heuristic_cost"];
const OF_ANY_SMAC: [&str; 9] = [
    "cost_travel_multiplier",
    "downsample_costmap",
    "downsampling_factor",
    "max_iterations",
    "max_on_approach_iterations",
    "max_planning_time",
    "motion_model_for_search",
    "smoother.w_smooth",
    "smoother.max_iterations",
];
const OF_SMAC_WITH_HEADINGS: [&str; 15] = [
    "allow_reverse_expansion",
    "analytic_expansion_max_length",
    "analytic_expansion_ratio",
    "angle_quantization_bins",
    "cache_obstacle_heuristic",
    "change_penalty",
    "cost_penalty",
    "goal_heading_mode",
    "lattice_filepath",
    "lookup_table_size",
    "minimum_turning_radius",
    "non_straight_penalty",
    "retrospective_penalty",
    "reverse_penalty",
    "rotation_penalty",
];

/// The keys under one name in `planner_plugins`.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    pub(crate) given: &'a Parameters,
    pub(crate) name: &'a str,
}

impl<'a> Section<'a> {
    pub(super) fn text(&self, option: &str) -> Option<&'a str> {
        let Value::Text(text) = self.given.get(&key(self.name, option))? else { return None };
        Some(text.as_str()).filter(|text| !text.is_empty())
    }

    fn first_of(&self, options: &[&'static str]) -> Option<&'static str> {
        options.iter().copied().find(|option| self.given.contains_key(&key(self.name, option)))
    }

    /// Whether its class is Wideberth's.
    pub(crate) fn is_ours(&self) -> bool {
        self.text("plugin").is_some_and(|class| class.replace('/', "::") == PLUGIN_CLASS)
    }

    /// The class of another planner that it names, without the package. With none, only its keys
    /// tell which planner it was written for.
    pub(super) fn class(&self) -> Option<&'a str> {
        self.text("plugin").filter(|_| !self.is_ours())?.rsplit([':', '/']).next()
    }

    pub(super) fn has_model(&self, models: [&str; 2]) -> bool {
        let model = self.text("motion_model_for_search").unwrap_or_default();
        models.iter().any(|known| model.eq_ignore_ascii_case(known))
    }

    /// Whether it names one of Smac 2D's motion models, which no other planner takes.
    pub(super) fn has_grid_model(&self) -> bool {
        self.has_model(["MOORE", "VON_NEUMANN"])
    }

    /// A key that only a planner without headings has.
    pub(super) fn key_without_headings(&self) -> Option<&'static str> {
        let model = self.has_grid_model().then_some("motion_model_for_search");
        model.or(self.first_of(&["cost_travel_multiplier"])).or(self.first_of(&OF_THETA_STAR))
    }

    /// A key that only Smac's Hybrid-A* and State Lattice have.
    pub(super) fn key_with_headings(&self) -> Option<&'static str> {
        let model = self.has_model(["DUBIN", "REEDS_SHEPP"]).then_some("motion_model_for_search");
        model.or(self.first_of(&OF_SMAC_WITH_HEADINGS))
    }

    /// The default tolerance of the planner that it is or was for, where that is not NavFn's.
    pub(crate) fn default_tolerance(&self) -> Option<f64> {
        const THETA_STAR: f64 = 0.0;
        const SMAC_2D: f64 = 0.125;
        const SMAC_WITH_HEADINGS: f64 = 0.25;
        match self.class() {
            Some("ThetaStarPlanner") => Some(THETA_STAR),
            Some("SmacPlanner2D") => Some(SMAC_2D),
            Some("SmacPlannerHybrid" | "SmacPlannerLattice") => Some(SMAC_WITH_HEADINGS),
            Some(_) => None,
            None if self.first_of(&OF_THETA_STAR).is_some() => Some(THETA_STAR),
            None if self.key_with_headings().is_some() && self.key_without_headings().is_none() => {
                Some(SMAC_WITH_HEADINGS)
            }
            None => self.first_of(&OF_ANY_SMAC).map(|_| SMAC_2D),
        }
    }
}

/// Makes the first profile of Wideberth's own class the default one, and moves those of its keys
/// that are the whole node's to the top level. Gives the zones of other such profiles, which a
/// node cannot keep apart.
pub(crate) fn lift_plugin_keys(own: &mut Parameters) -> Result<Vec<Unusable>> {
    let mut names = Reader::new(own).names("planner_plugins", &["GridBased"])?;
    let ours: Vec<String> =
        names.iter().filter(|name| Section { given: own, name }.is_ours()).cloned().collect();
    let Some((first, others)) = ours.split_first() else { return Ok(Vec::new()) };
    names.sort_by_key(|name| name != first);
    own.insert("planner_plugins".into(), Value::List(names.into_iter().map(Value::Text).collect()));
    for option in OF_THE_NODE {
        if let Some(value) = own.remove(&key(first, option)) {
            own.insert(option.into(), value);
        }
    }
    let mut unusable = Vec::new();
    for (other, option) in others.iter().flat_map(|other| [(other, "zones"), (other, "site")]) {
        let name = key(other, option);
        let zones = own.remove(&name).filter(|file| *file != "".into());
        if zones.is_some() && zones.as_ref() != own.get(option) {
            let text = format!(
                "the zones of `{name}`, since all its profiles share those of `{first}`; give both one file"
            );
            unusable.push(Unusable { names: vec![name], text });
        }
    }
    Ok(unusable)
}

/// Whether `name` is such a key under a profile, and `top_level` has the same.
pub(crate) fn is_lifted_to(name: &str, top_level: &Parameters) -> bool {
    name.split_once('.')
        .is_some_and(|(_, option)| OF_THE_NODE.contains(&option) && top_level.contains_key(option))
}

/// Whether a key that has no use here is one of Nav2's planner server or of its plugins.
pub(crate) fn is_harmless(name: &str) -> bool {
    name.contains('.') || HARMLESS.contains(&name)
}
