//! Turns the parameters of Nav2's global costmap into the node's own. The defaults here are
//! those of Nav2's code, which a file that leaves a key out relies on.

use super::reader::Reader;
use super::{Level, Parameters, SettingsError, Value, footprint};

type Read<T> = Result<T, SettingsError>;

const LARGE: f64 = 1e6;
const DEFAULT_LAYERS: [(&str, &str); 3] = [
    ("static_layer", "StaticLayer"),
    ("obstacle_layer", "ObstacleLayer"),
    ("inflation_layer", "InflationLayer"),
];
/// The keys of a sensor source that mean the same here.
const SOURCE_NUMBERS: [(&str, f64); 4] = [
    ("obstacle_min_range", 0.0),
    ("obstacle_max_range", 2.5),
    ("raytrace_min_range", 0.0),
    ("raytrace_max_range", 3.0),
];

struct Translation<'a> {
    costmap: Reader<'a>,
    out: Parameters,
    notices: Vec<(Level, String)>,
    sources: Vec<Value>,
    filters: Vec<Value>,
    /// Layers that are off or cannot be used, whose own keys need no further mention.
    skipped: Vec<String>,
}

pub(super) fn translate(
    costmap: &Parameters,
    own: &Parameters,
) -> Read<(Parameters, Vec<(Level, String)>)> {
    if costmap.is_empty() {
        let notice = "no parameters for global_costmap were found, so the node's own radius and sensors apply";
        return Ok((Parameters::new(), vec![(Level::Warn, notice.into())]));
    }
    let mut translation = Translation {
        costmap: Reader::new(costmap),
        out: Parameters::new(),
        notices: Vec::new(),
        sources: Vec::new(),
        filters: Vec::new(),
        skipped: Vec::new(),
    };
    translation
        .all(&Reader::new(own))
        .map_err(|error| SettingsError(format!("global_costmap: {error}")))?;
    Ok((translation.out, translation.notices))
}

/// What to say of a key of Nav2's planner server that has no use here.
pub(super) fn planner_note(name: &str) -> Option<String> {
    let known = [
        "expected_planner_frequency",
        "costmap_update_timeout",
        "allow_partial_planning",
        "introspection_mode",
        "service_introspection_mode",
        "autostart",
    ];
    (name.contains('.') || known.contains(&name))
        .then(|| format!("planner_server: `{name}` is not honoured"))
}

impl Translation<'_> {
    fn set(&mut self, name: &str, value: Value) {
        self.out.insert(name.into(), value);
    }

    fn number(&mut self, theirs: &str, default: f64, ours: &str) -> Read<f64> {
        let number = self.costmap.number(theirs, default, 0.0, LARGE)?;
        self.set(ours, Value::Float(number));
        Ok(number)
    }

    fn text(&mut self, theirs: &str, default: &str, ours: &str) -> Read<String> {
        let text = self.costmap.text(theirs, default)?;
        self.set(ours, Value::Text(text.clone()));
        Ok(text)
    }

    fn flag(&mut self, theirs: &str, default: bool, ours: &str) -> Read<()> {
        let flag = self.costmap.flag(theirs, default)?;
        self.set(ours, Value::Bool(flag));
        Ok(())
    }

    fn all(&mut self, own: &Reader<'_>) -> Read<()> {
        self.text("global_frame", "map", "global_frame")?;
        self.text("robot_base_frame", "base_link", "robot_frame")?;
        self.text("map_topic", "map", "map_topic")?;
        self.number("transform_tolerance", 0.3, "transform_tolerance")?;
        self.number("lethal_cost_threshold", 100.0, "lethal_threshold")?;
        if self.number("publish_frequency", 1.0, "publish_frequency")? == 0.0 {
            self.out.remove("publish_frequency");
        }
        self.set("graded", Value::Bool(!self.costmap.flag("trinary_costmap", true)?));
        self.set(
            "unknown",
            if self.costmap.flag("track_unknown_space", false)? { "avoid" } else { "free" }.into(),
        );
        // The full costmap is always sent, and time is the whole node's.
        self.costmap.flag("always_send_full_costmap", false)?;
        self.costmap.flag("use_sim_time", false)?;

        let padding = self.number("footprint_padding", 0.01, "footprint_padding")?;
        let (outline, radius) = (
            self.text("footprint", "[]", "footprint")?,
            self.costmap.number("robot_radius", 0.1, 0.0, LARGE)?,
        );
        if footprint::parse(&own.text("footprint", &outline)?)?.is_empty() {
            self.set("radius", Value::Float(radius + padding));
        }
        self.layers(!own.text("costmap_topic", "")?.is_empty())?;

        let is_mentioned =
            |name: &&str| !self.skipped.iter().any(|layer| name.starts_with(&format!("{layer}.")));
        let unread: Vec<&str> = self.costmap.unread().into_iter().filter(is_mentioned).collect();
        self.notices.extend(
            unread
                .iter()
                .map(|name| (Level::Info, format!("global_costmap: `{name}` is not honoured"))),
        );
        Ok(())
    }

    /// With an `external` costmap, Nav2's own node runs the layers.
    fn layers(&mut self, external: bool) -> Read<()> {
        let plugins = self.costmap.names("plugins", &DEFAULT_LAYERS.map(|layer| layer.0))?;
        let mut has_map = external;
        for layer in [plugins, self.costmap.names("filters", &[])?].concat() {
            let default =
                DEFAULT_LAYERS.iter().find(|known| known.0 == layer).map_or("", |known| known.1);
            let class = self.costmap.text(&format!("{layer}.plugin"), default)?;
            let key = |name: &str| format!("{layer}.{name}");
            // Launch fills such a placeholder in; left as it is, the layer counts as on.
            let placeholder =
                self.costmap.text(&key("enabled"), "").is_ok_and(|text| text.ends_with("_ENABLED"));
            let enabled = placeholder || self.costmap.flag(&key("enabled"), true)?;
            match class.rsplit([':', '/']).next().unwrap_or_default() {
                "InflationLayer" if enabled => {
                    self.number(&key("inflation_radius"), 0.55, "inflation_radius")?;
                    self.number(&key("cost_scaling_factor"), 10.0, "cost_scaling")?;
                }
                _ if external || !enabled => self.skipped.push(layer),
                "StaticLayer" if !has_map => {
                    has_map = true;
                    // Both kinds of publisher, and updates, are always heard.
                    self.costmap.flag(&key("map_subscribe_transient_local"), true)?;
                    self.costmap.flag(&key("subscribe_to_updates"), false)?;
                    if !self.costmap.text(&key("map_topic"), "")?.is_empty() {
                        self.text(&key("map_topic"), "", "map_topic")?;
                    }
                }
                "ObstacleLayer" => self.obstacle_layer(&layer)?,
                "VoxelLayer" => {
                    self.notices.push((Level::Warn, format!(
                        "global_costmap: `{layer}` is a voxel layer, and is used as a flat one: a ray clears all that it passes over"
                    )));
                    self.obstacle_layer(&layer)?;
                }
                "KeepoutFilter" => {
                    self.filters.push(Value::Text(
                        self.costmap.text(&key("filter_info_topic"), "costmap_filter_info")?,
                    ));
                    self.flag(&key("override_lethal_cost"), false, "leave_keep_out")?;
                }
                "SpeedFilter" | "BinaryFilter" => {
                    self.notices.push((Level::Warn, format!("global_costmap: `{layer}` ({class}) is not run; to keep it, set `costmap_topic`")));
                    self.skipped.push(layer);
                }
                _ => self.unusable("layer", layer, &class),
            }
        }
        if !has_map || !external && self.costmap.flag("rolling_window", false)? {
            let notice = "global_costmap has no static layer, or is a rolling window: Wideberth plans only on a map; \
                          to use Nav2's own costmap, set `costmap_topic`";
            self.notices.push((Level::Error, notice.into()));
        }
        self.set("observation_sources", Value::List(self.sources.clone()));
        self.set("filter_info_topics", Value::List(self.filters.clone()));
        Ok(())
    }

    fn unusable(&mut self, what: &str, name: String, kind: &str) {
        self.notices.push((Level::Error, format!(
            "global_costmap: the {what} `{name}` ({kind}) cannot be used, so ITS OBSTACLES GO UNSEEN; \
             to keep it, run Nav2's costmap node and set `costmap_topic`"
        )));
        self.skipped.push(name);
    }

    fn obstacle_layer(&mut self, layer: &str) -> Read<()> {
        let height =
            |this: &Self, name: String, default| this.costmap.number(&name, default, -LARGE, LARGE);
        let floor = height(self, format!("{layer}.min_obstacle_height"), 0.0)?;
        let ceiling = height(self, format!("{layer}.max_obstacle_height"), 2.0)?;
        self.flag(&format!("{layer}.footprint_clearing_enabled"), true, "footprint_clearing")?;
        for source in self.costmap.names(&format!("{layer}.observation_sources"), &[])? {
            let name = format!("{layer}.{source}");
            let key = |option: &str| format!("{name}.{option}");
            let kind = self.costmap.text(&key("data_type"), "LaserScan")?;
            if !["LaserScan", "PointCloud2"].contains(&kind.as_str()) {
                self.unusable("source", name, &kind);
                continue;
            }
            self.set(&key("data_type"), Value::Text(kind));
            self.text(&key("topic"), &source, &key("topic"))?;
            for (option, default) in
                [("marking", true), ("clearing", false), ("inf_is_valid", false)]
            {
                self.flag(&key(option), default, &key(option))?;
            }
            for (option, default) in SOURCE_NUMBERS {
                self.number(&key(option), default, &key(option))?;
            }
            let lowest = height(self, key("min_obstacle_height"), 0.0)?.max(floor);
            let highest = height(self, key("max_obstacle_height"), 0.0)?.min(ceiling).max(lowest);
            if highest == lowest {
                self.notices.push((Level::Error, format!(
                    "global_costmap: `{name}` has no height between min_obstacle_height and max_obstacle_height, \
                     so ITS OBSTACLES GO UNSEEN, as they do in Nav2"
                )));
            }
            self.set(&key("min_obstacle_height"), Value::Float(lowest));
            self.set(&key("max_obstacle_height"), Value::Float(highest));
            self.sources.push(Value::Text(name));
        }
        Ok(())
    }
}
