//! Keys that nothing reads, though they were plainly meant to say something about safety.

use wideberth_map::is_misspelling;

use crate::reader::{Reader, key};
use crate::value::{Parameters, Result, SettingsError};

/// The keys that bear on safety, ours and Nav2's, each with other words that people use for it.
const VITAL: [(&str, &[&str]); 23] = [
    ("radius", &["robot_radius", "diameter", "robot_diameter"]),
    ("robot_radius", &["radius", "diameter", "robot_diameter"]),
    ("footprint", &["robot_footprint", "polygon", "robot_width", "robot_length"]),
    ("footprint_padding", &["padding"]),
    ("minimum_turning_radius", &[]),
    (
        "turning_radius",
        &["minimum_turning_radius", "min_turning_radius", "min_turning_r", "turn_radius"],
    ),
    ("drive", &[]),
    ("unknown", &[]),
    ("allow_unknown", &[]),
    ("track_unknown_space", &[]),
    ("lethal_threshold", &["lethal_cost_threshold"]),
    ("lethal_cost_threshold", &["lethal_threshold"]),
    ("zones", &["zone", "zone_file", "zones_file"]),
    ("site", &["site_file"]),
    ("keep_out", &["keep_out_mask"]),
    ("keep_out_topic", &[]),
    ("filter_info_topics", &[]),
    ("observation_sources", &[]),
    ("obstacle_max_range", &[]),
    ("layers", &[]),
    ("plugins", &[]),
    ("filters", &[]),
    ("coordinate", &[]),
];
/// These are read only where they are given, in any section that has a `turning_radius`.
const OF_A_PROFILE: [&str; 2] = ["allow_unknown", "minimum_turning_radius"];

/// Refuses a key that `reader` never read, if it is like a vital one that the user's `written`
/// parameters lack. A warning would leave the robot planned for a size that it does not have.
pub(crate) fn check(reader: &Reader<'_>, written: &Parameters) -> Result<()> {
    for name in reader.unread() {
        let (prefix, word) = name.rsplit_once('.').unwrap_or(("", name));
        let is_read = |option: &str| reader.in_effect.contains_key(&key(prefix, option));
        let is_known = |vital: &str| {
            let is_a_profiles = OF_A_PROFILE.contains(&vital)
                || ["zones", "site"].contains(&vital) && !written.contains_key(vital);
            is_read(vital) || is_a_profiles && is_read("turning_radius")
        };
        // One of Smac's keys in another planner's section is no slip.
        let is_smacs = OF_A_PROFILE.contains(&word) && reader.has("nav2");
        let is_meant = |(vital, others): &&(&str, &[&str])| {
            *vital != word
                && is_known(vital)
                && !written.contains_key(&key(prefix, vital))
                && others.iter().chain([vital]).any(|known| is_misspelling(word, known))
        };
        if let Some((vital, _)) = VITAL.iter().find(is_meant).filter(|_| !is_smacs) {
            return Err(SettingsError(format!(
                "there is no parameter `{name}`; did you mean `{}`?",
                key(prefix, vital)
            )));
        }
    }
    Ok(())
}
