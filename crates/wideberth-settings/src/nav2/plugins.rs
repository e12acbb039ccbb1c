//! The keys of the layers and filters of Nav2's global costmap.

use wideberth_core::Unknown;

use super::translation::Translation;
use crate::options::{OBSTACLES, SOURCE, VOXELS};
use crate::reader::key;
use crate::row::{LARGE, Row};
use crate::value::{Level, Result, SettingsError, Unusable, Value};

const DEFAULT_LAYERS: [(&str, &str); 3] = [
    ("static_layer", "StaticLayer"),
    ("obstacle_layer", "ObstacleLayer"),
    ("inflation_layer", "InflationLayer"),
];
const MOST_LAYERS: usize = 1000;

/// A layer or a filter by its full name, which begins with that of any container.
struct Plugin {
    name: String,
    class: String,
    enabled: bool,
}

/// With `is_external`, Nav2's own node runs the layers.
pub(super) fn all(keys: &mut Translation<'_>, is_external: bool) -> Result<()> {
    let use_maximum = keys.costmap.one("use_maximum", false)?;
    let mut layers = Vec::new();
    for Plugin { name, class, enabled } in list(keys)? {
        let kind = match without_package(&class) {
            class if class.ends_with("InflationLayer") && enabled => {
                inflation(keys, &name, class)?;
                continue;
            }
            _ if is_external => None,
            "StaticLayer" => Some(map(keys, &name, use_maximum, enabled)?),
            "ObstacleLayer" => Some(obstacles(keys, &name, enabled)?),
            "VoxelLayer" => Some(voxels(keys, &name, enabled)?),
            "KeepoutFilter" => Some(keep_out(keys, &name, enabled)?),
            _ if !enabled => None,
            // It only ever takes obstacles away.
            "DenoiseLayer" => {
                keys.out.facts.erases_walls = true;
                keys.pass_over(&name);
                None
            }
            _ => {
                unusable(keys, "layer", &name, &class);
                None
            }
        };
        let Some(kind) = kind else {
            keys.skipped.push(name);
            continue;
        };
        keys.set(&key(&name, "type"), &kind.to_owned());
        keys.set(&key(&name, "enabled"), &enabled);
        layers.push(name);
    }
    keys.set("layers", &layers);
    Ok(())
}

fn without_package(class: &str) -> &str {
    class.rsplit([':', '/']).next().unwrap_or_default()
}

/// All layers and then all filters, with those of a container in its place.
fn list(keys: &mut Translation<'_>) -> Result<Vec<Plugin>> {
    let plugins = keys.costmap.names("plugins", &DEFAULT_LAYERS.map(|layer| layer.0))?;
    let names = [plugins, keys.costmap.names("filters", &[])?].concat();
    let mut waiting: Vec<(String, bool)> =
        names.into_iter().rev().map(|name| (name, true)).collect();
    let mut found = Vec::new();
    while let Some((name, is_container_enabled)) = waiting.pop() {
        let default =
            DEFAULT_LAYERS.iter().find(|known| known.0 == name).map_or("", |known| known.1);
        let class = keys.costmap.text(&key(&name, "plugin"), default)?;
        let enabled = is_enabled(keys, &name)? && is_container_enabled;
        if without_package(&class) == "PluginContainerLayer" {
            keys.costmap.one(&key(&name, "combination_method"), 1.0)?;
            let inner = keys.costmap.names(&key(&name, "plugins"), &[])?;
            waiting.extend(inner.iter().rev().map(|layer| (key(&name, layer), enabled)));
        } else {
            found.push(Plugin { name, class, enabled });
        }
        if found.len() + waiting.len() > MOST_LAYERS {
            return Err(SettingsError(format!("it has more than {MOST_LAYERS} layers")));
        }
    }
    Ok(found)
}

/// Launch fills a placeholder such as `KEEPOUT_ZONE_ENABLED` in. Left as it is, it counts as on.
fn is_enabled(keys: &mut Translation<'_>, layer: &str) -> Result<bool> {
    let name = key(layer, "enabled");
    match keys.costmap.given.get(&name) {
        Some(Value::Text(text)) if text.ends_with("_ENABLED") => {
            keys.costmap.text(&name, "").map(|_| true)
        }
        _ => keys.costmap.one(&name, true),
    }
}

fn unusable(keys: &mut Translation<'_>, what: &str, name: &str, kind: &str) {
    let text = format!(
        "the {what} `{name}` ({kind}), which only Nav2 can run; use the plugin, launch with \
         `nav2_costmap:=true`, or name it in `optional_inputs`"
    );
    keys.out.unusable.push(Unusable { names: vec![name.into()], text });
}

/// Copies the keys under `prefix` that have the name, the meaning and the default of one of `rows`.
fn copy_rows<T: Clone + Default>(keys: &mut Translation<'_>, prefix: &str, rows: &[Row<T>]) {
    for row in rows {
        let name = key(prefix, row.name);
        if !keys.costmap.in_effect.contains_key(&name) {
            let value =
                keys.costmap.given.get(&name).cloned().unwrap_or_else(|| row.get(&T::default()));
            keys.costmap.in_effect.insert(name.clone(), value.clone());
            keys.out.own.insert(name, value);
        }
    }
}

/// Copies a number that Nav2 takes at any value, and says so if it must be changed.
fn clamp(
    keys: &mut Translation<'_>,
    name: &str,
    default: f64,
    [least, most]: [f64; 2],
) -> Result<()> {
    let given: f64 = keys.costmap.one(name, default)?;
    let value = given.clamp(least, most);
    keys.set(name, &value);
    if value != given {
        keys.tell(Level::Warn, &format!("`{name}` is {given}, and is taken as {value}"));
    }
    Ok(())
}

/// Of several, the widest gives the costs.
fn inflation(keys: &mut Translation<'_>, layer: &str, class: &str) -> Result<()> {
    let is_asymmetric = class == "AsymmetricInflationLayer";
    let default_radius = if is_asymmetric { 2.0 } else { 0.55 };
    let radius =
        keys.costmap.within(&key(layer, "inflation_radius"), default_radius, [0.0, LARGE])?;
    let scaling = match is_asymmetric {
        true => scaling_of_both_sides(keys, layer)?,
        false => keys.costmap.one(&key(layer, "cost_scaling_factor"), 10.0)?,
    };
    if class == "InflationLayer" {
        let name = key(layer, "custom_inscribed_radius");
        let custom: f64 = keys.costmap.within(&name, -1.0, [-LARGE, LARGE])?;
        keys.out.facts.custom_inscribed_radius = custom.max(keys.out.facts.custom_inscribed_radius);
    }
    let known = keys.out.facts.inflation;
    if known.is_none_or(|[widest, _]| radius > widest) {
        keys.set("inflation_radius", &radius);
        keys.set("cost_scaling", &scaling);
    }
    let [widest, least] = known.unwrap_or([radius, scaling]);
    keys.out.facts.inflation = Some([radius.max(widest), scaling.min(least)]);
    keys.out.facts.inflates_unknown |= keys.costmap.one(&key(layer, "inflate_unknown"), false)?;
    // That makes every unknown cell lethal, whatever the planner allows.
    if keys.costmap.one(&key(layer, "inflate_around_unknown"), false)?
        && !keys.out.facts.frees_unknown
    {
        keys.set("unknown", &Unknown::Obstacle);
    }
    Ok(())
}

/// The asymmetric layer inflates both sides by its steeper factor, and then adds to one of them.
/// What it adds reaches the plugin as terrain.
fn scaling_of_both_sides(keys: &mut Translation<'_>, layer: &str) -> Result<f64> {
    let left: f64 = keys.costmap.one(&key(layer, "cost_scaling_factor_left"), 4.0)?;
    let right: f64 = keys.costmap.one(&key(layer, "cost_scaling_factor_right"), 4.0)?;
    if left != right {
        let text = format!("`{layer}` prefers one side, which only the plugin honours");
        keys.tell(Level::Warn, &text);
    }
    Ok(left.max(right))
}

fn map(
    keys: &mut Translation<'_>,
    layer: &str,
    use_maximum: bool,
    enabled: bool,
) -> Result<&'static str> {
    // Both kinds of publisher, and updates, are always heard.
    keys.costmap.one(&key(layer, "map_subscribe_transient_local"), true)?;
    keys.costmap.one(&key(layer, "subscribe_to_updates"), false)?;
    keys.copy(&key(layer, "map_topic"), String::new())?;
    let clears = keys.copy(&key(layer, "footprint_clearing_enabled"), false)?;
    keys.out.facts.erases_walls |= clears && enabled;
    keys.set(&key(layer, "use_maximum"), &use_maximum);
    Ok("static")
}

fn keep_out(keys: &mut Translation<'_>, layer: &str, enabled: bool) -> Result<&'static str> {
    keys.copy(&key(layer, "filter_info_topic"), "costmap_filter_info".to_owned())?;
    if keys.costmap.one(&key(layer, "override_lethal_cost"), false)? && enabled {
        keys.set("leave_keep_out", &true);
    }
    Ok("keep_out")
}

fn voxels(keys: &mut Translation<'_>, layer: &str, enabled: bool) -> Result<&'static str> {
    for row in VOXELS {
        let default = row.get(&Default::default()).number().unwrap_or_default();
        clamp(keys, &key(layer, row.name), default, row.range)?;
    }
    obstacles(keys, layer, enabled)?;
    Ok("voxel")
}

fn obstacles(keys: &mut Translation<'_>, layer: &str, enabled: bool) -> Result<&'static str> {
    let method: f64 = keys.costmap.one(&key(layer, "combination_method"), 1.0)?;
    // Nav2 takes any other method as 1.
    let method = if [0.0, 2.0].contains(&method) { method } else { 1.0 };
    keys.set(&key(layer, "combination_method"), &method);
    keys.out.facts.erases_walls |= method == 0.0 && enabled;
    let ceiling = keys.copy(&key(layer, "max_obstacle_height"), 2.0)?;
    let mut usable = Vec::new();
    for name in keys.costmap.names(&key(layer, "observation_sources"), &[])? {
        let prefix = key(layer, &name);
        let kind = keys.costmap.text(&key(&prefix, "data_type"), "LaserScan")?;
        if ["LaserScan", "PointCloud2"].contains(&kind.as_str()) {
            keys.set(&key(&prefix, "data_type"), &kind);
            source(keys, &prefix, &name, ceiling)?;
            usable.push(name);
        } else {
            if enabled {
                unusable(keys, "source", &prefix, &kind);
            }
            keys.skipped.push(prefix);
        }
    }
    keys.set(&key(layer, "observation_sources"), &usable);
    copy_rows(keys, layer, OBSTACLES);
    Ok("obstacle")
}

/// `ceiling` is the layer's `max_obstacle_height`.
fn source(keys: &mut Translation<'_>, prefix: &str, name: &str, ceiling: f64) -> Result<()> {
    keys.copy(&key(prefix, "topic"), name.to_owned())?;
    keys.copy(&key(prefix, "clearing"), false)?;
    keys.copy(&key(prefix, "inf_is_valid"), false)?;
    let lowest: f64 = keys.copy(&key(prefix, "min_obstacle_height"), 0.0)?;
    let highest: f64 = keys.costmap.one(&key(prefix, "max_obstacle_height"), 0.0)?;
    // With Nav2's default of 0, a sensor above the floor sees nothing.
    let highest = if highest == 0.0 && lowest >= 0.0 { ceiling } else { highest };
    keys.set(&key(prefix, "max_obstacle_height"), &highest.max(lowest));
    for time in ["expected_update_rate", "observation_persistence"] {
        clamp(keys, &key(prefix, time), 0.0, [0.0, LARGE])?;
    }
    copy_rows(keys, prefix, SOURCE);
    Ok(())
}
