//! The keys of Nav2's global costmap itself.

use wideberth_core::{CostmapOptions, Drive, Outline, Unknown};

use super::plugins;
use super::translation::{Translated, Translation};
use crate::footprint;
use crate::reader::Reader;
use crate::row::LARGE;
use crate::value::{Level, Parameters, Result, SettingsError};

const NOT_NEGATIVE: [f64; 2] = [0.0, LARGE];

/// `own` holds the node's own parameters, some of which change what the costmap's mean.
pub(crate) fn translate(costmap: &Parameters, own: &Parameters) -> Result<Translated> {
    let mut translation = Translation {
        costmap: Reader::new(costmap),
        out: Translated::default(),
        skipped: Vec::new(),
    };
    all(&mut translation, &mut Reader::new(own))
        .map_err(|error| SettingsError(format!("global_costmap: {error}")))?;
    Ok(Translated { read: translation.costmap.in_effect, ..translation.out })
}

fn all(keys: &mut Translation<'_>, own: &mut Reader<'_>) -> Result<()> {
    keys.copy("global_frame", "map".to_owned())?;
    keys.rename("robot_base_frame", "base_link".to_owned(), "robot_frame")?;
    keys.copy("transform_tolerance", 0.3)?;
    let frequency = keys.costmap.within("publish_frequency", 1.0, NOT_NEGATIVE)?;
    if frequency > 0.0 {
        keys.set("publish_frequency", &frequency);
    }
    // The full costmap is always sent, and time is the whole node's.
    keys.costmap.one("always_send_full_costmap", false)?;
    keys.costmap.one("use_sim_time", false)?;

    let is_external = !own.text("costmap_topic", "")?.is_empty();
    map_values(keys)?;
    window(keys, is_external)?;
    let widening = robot(keys, own)?;
    plugins::all(keys, is_external, widening)?;

    for name in keys.costmap.unread() {
        if !keys.skipped.iter().any(|layer| name.starts_with(&format!("{layer}."))) {
            keys.tell(Level::Info, &format!("`{name}` is not honoured"));
        }
    }
    Ok(())
}

fn map_values(keys: &mut Translation<'_>) -> Result<()> {
    keys.copy("map_topic", "map".to_owned())?;
    let threshold: f64 = keys.costmap.one("lethal_cost_threshold", 100.0)?;
    keys.set("lethal_threshold", &threshold.clamp(0.0, 100.0));
    let is_trinary = keys.costmap.one("trinary_costmap", true)?;
    keys.set("graded", &!is_trinary);
    let tracks_unknown = keys.costmap.one("track_unknown_space", false)?;
    keys.set("unknown", &if tracks_unknown { Unknown::Avoid } else { Unknown::Free });
    // Nav2 compares it with a cell's byte, so -1 is 255.
    match keys.costmap.one("unknown_cost_value", 255.0)? as i64 as u8 {
        255 => {}
        value @ 0..=100 => keys.set("unknown_value", &f64::from(value)),
        _ => keys.tell(
            Level::Warn,
            "`unknown_cost_value` is not honoured: cells of that value are obstacles",
        ),
    }
    Ok(())
}

fn window(keys: &mut Translation<'_>, is_external: bool) -> Result<()> {
    let is_rolling = keys.costmap.one("rolling_window", false)?;
    keys.set("rolling_window", &(is_rolling && !is_external));
    let (size, place) = (NOT_NEGATIVE, [-LARGE, LARGE]);
    for (name, default, [least, most]) in [
        ("width", 5.0, size),
        ("height", 5.0, size),
        ("resolution", 0.1, [f64::MIN_POSITIVE, LARGE]),
        ("origin_x", 0.0, place),
        ("origin_y", 0.0, place),
    ] {
        // A map decides these unless the window rolls, so files hold any values.
        let value: f64 = keys.costmap.one(name, default)?;
        if is_rolling || (least..=most).contains(&value) {
            keys.set(name, &value);
        }
    }
    Ok(())
}

/// Gives the metres by which the planned disc is wider than the body that Nav2 inflates from.
fn robot(keys: &mut Translation<'_>, own: &mut Reader<'_>) -> Result<f64> {
    let padding: f64 = keys.copy("footprint_padding", 0.01)?;
    let padding = own.one("footprint_padding", padding)?;
    let outline = keys.copy("footprint", "[]".to_owned())?;
    let radius = keys.costmap.within("robot_radius", 0.1, NOT_NEGATIVE)?;
    let bare = footprint::parse(&own.text("footprint", &outline)?)?;
    let corners = footprint::pad(&bare, padding);
    if corners.is_empty() {
        keys.set("radius", &(radius + padding).max(0.0));
        keys.out.round_body = Some(footprint::pad(&footprint::round(radius), padding));
        return Ok(0.0);
    }
    let mut planned =
        CostmapOptions::for_radius(own.one("radius", footprint::enclosing_radius(&corners))?);
    planned.drive = own.one("drive", Drive::Auto)?;
    if !own.has("radius") || planned.steers() {
        planned.footprint = Outline::new(&bare).and_then(|outline| outline.padded(padding)).ok();
    }
    let planned = planned.disc_radius();
    Ok((planned - footprint::inscribed_radius(&corners)).max(0.0))
}
