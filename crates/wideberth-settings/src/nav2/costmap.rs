//! The keys of Nav2's global costmap itself.

use wideberth_core::LETHAL_THRESHOLD;
use wideberth_core::Unknown;

use super::plugins;
use super::translation::{Translated, Translation};
use crate::body::CostmapBody;
use crate::reader::Reader;
use crate::row::LARGE;
use crate::value::{Level, Parameters, Result, SettingsError, Unusable};
use crate::{footprint, spelling};

const NOT_NEGATIVE: [f64; 2] = [0.0, LARGE];

/// `own` holds the node's own parameters, some of which change what the costmap's mean.
pub(crate) fn translate(costmap: &Parameters, own: &Parameters) -> Result<Translated> {
    if costmap.is_empty() {
        return Ok(without_a_costmap(own));
    }
    let translation = run(costmap, own)?;
    spelling::check(&translation.costmap, costmap).map_err(in_the_costmap)?;
    Ok(Translated { read: translation.costmap.in_effect, ..translation.out })
}

/// The keys of the costmap that [`translate`] reads, with their values.
pub(crate) fn keys_read(costmap: &Parameters, own: &Parameters) -> Result<Parameters> {
    Ok(run(costmap, own)?.costmap.in_effect)
}

/// Most likely its section is there, under another namespace.
fn without_a_costmap(own: &Parameters) -> Translated {
    let gives_a_size =
        |name: &String| matches!(name.rsplit('.').next(), Some("radius" | "footprint"));
    let mut translated = Translated::default();
    if own.keys().any(gives_a_size) {
        let notice = "no parameters for global_costmap were found, so the node's own robot and sensors apply";
        translated.notices.push((Level::Warn, notice.into()));
    } else {
        let text = "the robot's size, since no parameters for global_costmap were found; add them, or set `radius`";
        translated
            .unusable
            .push(Unusable { names: vec!["global_costmap".into()], text: text.into() });
    }
    translated
}

fn in_the_costmap(error: SettingsError) -> SettingsError {
    SettingsError(format!("global_costmap: {error}"))
}

fn run<'a>(costmap: &'a Parameters, own: &Parameters) -> Result<Translation<'a>> {
    let mut translation = Translation {
        costmap: Reader::new(costmap),
        out: Translated::default(),
        skipped: Vec::new(),
    };
    all(&mut translation, &mut Reader::new(own)).map_err(in_the_costmap)?;
    Ok(translation)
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
    plugins::all(keys, is_external)?;
    robot(keys)?;

    for name in keys.costmap.unread() {
        if !keys.skipped.iter().any(|layer| name.starts_with(&format!("{layer}."))) {
            keys.pass_over(name);
        }
    }
    Ok(())
}

fn map_values(keys: &mut Translation<'_>) -> Result<()> {
    keys.copy("map_topic", "map".to_owned())?;
    let threshold: f64 = keys.costmap.one("lethal_cost_threshold", 100.0)?;
    let is_trinary = keys.costmap.one("trinary_costmap", true)?;
    // Nav2's default makes floor of every wall that SLAM is not quite sure of.
    let is_default = is_trinary && threshold >= 100.0;
    keys.set(
        "lethal_threshold",
        &if is_default { LETHAL_THRESHOLD.into() } else { threshold.clamp(0.0, 100.0) },
    );
    keys.set("graded", &!is_trinary);
    let tracks_unknown = keys.costmap.one("track_unknown_space", false)?;
    keys.out.facts.frees_unknown = !tracks_unknown;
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

fn robot(keys: &mut Translation<'_>) -> Result<()> {
    keys.copy("subscribe_to_stamped_footprint", false)?;
    let padding: f64 = keys.copy("footprint_padding", 0.01)?;
    let corners = footprint::parse(&keys.copy("footprint", "[]".to_owned())?)?;
    let radius = keys.costmap.within("robot_radius", 0.1, NOT_NEGATIVE)?;
    if !corners.is_empty() {
        keys.out.body = Some(CostmapBody::Polygon(corners));
        return Ok(());
    }
    keys.out.round_body = Some(footprint::pad(&footprint::round(radius), padding));
    // Nav2 refuses a round robot's path wherever its centre is within the inscribed radius of an obstacle.
    let custom = keys.out.facts.custom_inscribed_radius - padding.max(0.0);
    keys.out.body = Some(CostmapBody::Round((radius + padding.min(0.0)).max(custom).max(0.0)));
    Ok(())
}
