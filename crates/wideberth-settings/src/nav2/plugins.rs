//! The keys of the layers and filters of Nav2's global costmap.

use super::translation::Translation;
use crate::options::{OBSTACLES, SOURCE, VOXELS};
use crate::reader::key;
use crate::row::{LARGE, Row};
use crate::value::{Level, Result, Value};

const DEFAULT_LAYERS: [(&str, &str); 3] = [
    ("static_layer", "StaticLayer"),
    ("obstacle_layer", "ObstacleLayer"),
    ("inflation_layer", "InflationLayer"),
];

/// Inflation is widened only up to this many metres past what the disc adds to the robot.
const WIDEST_BAND: f64 = 1.0;

/// With `is_external`, Nav2's own node runs the layers. The inflation is widened by `widening`, so
/// that it reaches as far past the planned disc as Nav2's does past the robot's side.
pub(super) fn all(keys: &mut Translation<'_>, is_external: bool, widening: f64) -> Result<()> {
    let plugins = keys.costmap.names("plugins", &DEFAULT_LAYERS.map(|layer| layer.0))?;
    let use_maximum = keys.costmap.one("use_maximum", false)?;
    let mut layers = Vec::new();
    for layer in [plugins, keys.costmap.names("filters", &[])?].concat() {
        let default =
            DEFAULT_LAYERS.iter().find(|known| known.0 == layer).map_or("", |known| known.1);
        let class = keys.costmap.text(&key(&layer, "plugin"), default)?;
        let enabled = is_enabled(keys, &layer)?;
        let kind = match class.rsplit([':', '/']).next().unwrap_or_default() {
            "InflationLayer" if enabled => {
                inflation(keys, &layer, widening)?;
                continue;
            }
            _ if is_external => None,
            "StaticLayer" => Some(map(keys, &layer, use_maximum)?),
            "ObstacleLayer" => Some(obstacles(keys, &layer)?),
            "VoxelLayer" => Some(voxels(keys, &layer)?),
            "KeepoutFilter" => Some(keep_out(keys, &layer, enabled)?),
            _ if !enabled => None,
            "SpeedFilter" | "BinaryFilter" => {
                let text = format!(
                    "`{layer}` ({class}) is not run; to keep it, launch with `nav2_costmap:=true`"
                );
                keys.tell(Level::Warn, &text);
                None
            }
            _ => {
                tell_unusable(keys, "layer", &layer, &class);
                None
            }
        };
        let Some(kind) = kind else {
            keys.skipped.push(layer);
            continue;
        };
        keys.set(&key(&layer, "type"), &kind.to_owned());
        keys.set(&key(&layer, "enabled"), &enabled);
        layers.push(layer);
    }
    keys.set("layers", &layers);
    Ok(())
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

fn tell_unusable(keys: &mut Translation<'_>, what: &str, name: &str, kind: &str) {
    keys.tell(
        Level::Error,
        &format!(
            "the {what} `{name}` ({kind}) cannot be used, so ITS OBSTACLES GO UNSEEN; \
         to keep it, launch with `nav2_costmap:=true`"
        ),
    );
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

fn inflation(keys: &mut Translation<'_>, layer: &str, widening: f64) -> Result<()> {
    let radius = keys.costmap.within(&key(layer, "inflation_radius"), 0.55, [0.0, LARGE])?;
    keys.set("inflation_radius", &(radius + widening).min(radius.max(widening + WIDEST_BAND)));
    keys.rename(&key(layer, "cost_scaling_factor"), 10.0, "cost_scaling")?;
    if keys.costmap.one(&key(layer, "inflate_around_unknown"), false)? {
        keys.tell(
            Level::Warn,
            &format!(
                "`{layer}.inflate_around_unknown` is not honoured: paths keep their distance from \
             unknown cells only with `allow_unknown: false`"
            ),
        );
    }
    Ok(())
}

fn map(keys: &mut Translation<'_>, layer: &str, use_maximum: bool) -> Result<&'static str> {
    // Both kinds of publisher, and updates, are always heard.
    keys.costmap.one(&key(layer, "map_subscribe_transient_local"), true)?;
    keys.costmap.one(&key(layer, "subscribe_to_updates"), false)?;
    keys.copy(&key(layer, "map_topic"), String::new())?;
    keys.copy(&key(layer, "footprint_clearing_enabled"), false)?;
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

fn voxels(keys: &mut Translation<'_>, layer: &str) -> Result<&'static str> {
    for row in VOXELS {
        let default = row.get(&Default::default()).number().unwrap_or_default();
        clamp(keys, &key(layer, row.name), default, row.range)?;
    }
    obstacles(keys, layer)?;
    Ok("voxel")
}

fn obstacles(keys: &mut Translation<'_>, layer: &str) -> Result<&'static str> {
    let method: f64 = keys.costmap.one(&key(layer, "combination_method"), 1.0)?;
    // Nav2 takes any other method as 1.
    let method = if [0.0, 2.0].contains(&method) { method } else { 1.0 };
    keys.set(&key(layer, "combination_method"), &method);
    let mut usable = Vec::new();
    for name in keys.costmap.names(&key(layer, "observation_sources"), &[])? {
        let prefix = key(layer, &name);
        let kind = keys.costmap.text(&key(&prefix, "data_type"), "LaserScan")?;
        if ["LaserScan", "PointCloud2"].contains(&kind.as_str()) {
            keys.set(&key(&prefix, "data_type"), &kind);
            source(keys, &prefix, &name)?;
            usable.push(name);
        } else {
            tell_unusable(keys, "source", &prefix, &kind);
            keys.skipped.push(prefix);
        }
    }
    keys.set(&key(layer, "observation_sources"), &usable);
    copy_rows(keys, layer, OBSTACLES);
    Ok("obstacle")
}

fn source(keys: &mut Translation<'_>, prefix: &str, name: &str) -> Result<()> {
    keys.copy(&key(prefix, "topic"), name.to_owned())?;
    keys.copy(&key(prefix, "clearing"), false)?;
    keys.copy(&key(prefix, "inf_is_valid"), false)?;
    let lowest: f64 = keys.copy(&key(prefix, "min_obstacle_height"), 0.0)?;
    let highest: f64 = keys.costmap.one(&key(prefix, "max_obstacle_height"), 0.0)?;
    keys.set(&key(prefix, "max_obstacle_height"), &highest.max(lowest));
    for time in ["expected_update_rate", "observation_persistence"] {
        clamp(keys, &key(prefix, time), 0.0, [0.0, LARGE])?;
    }
    copy_rows(keys, prefix, SOURCE);
    Ok(())
}
