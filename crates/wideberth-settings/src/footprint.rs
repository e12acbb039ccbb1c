//! A robot's outline.

use std::f64::consts::TAU;

use crate::value::SettingsError;

pub(crate) type Corners = Vec<[f64; 2]>;

/// Nav2 draws a round robot with this many corners.
const ROUND_CORNERS: u32 = 16;

/// The corners of a footprint such as `"[[0.4, 0.3], [0.4, -0.3], [-0.4, 0.0]]"`; none for `""` or `"[]"`.
pub fn parse(text: &str) -> Result<Corners, SettingsError> {
    let corners = if text.trim().is_empty() {
        Ok(Vec::new())
    } else {
        wideberth_map::parse_yaml("footprint".as_ref(), text, false)
    };
    let usable = |corners: &Vec<[f64; 2]>| {
        !(1..3).contains(&corners.len()) && corners.iter().flatten().all(|value| value.abs() < 1e3)
    };
    corners.ok().filter(usable).ok_or_else(|| {
        SettingsError(format!(
            "footprint is {text:?}, but must be three or more corners, as in \"[[x, y], ...]\""
        ))
    })
}

/// Moves each corner outwards along both axes, as Nav2 does.
pub(crate) fn pad(corners: &[[f64; 2]], padding: f64) -> Vec<[f64; 2]> {
    corners
        .iter()
        .map(|corner| {
            corner.map(|value| if value == 0.0 { 0.0 } else { value + padding * value.signum() })
        })
        .collect()
}

/// The radius of the disc about the robot's origin that encloses the corners.
pub(crate) fn enclosing_radius(corners: &[[f64; 2]]) -> f64 {
    corners.iter().map(|[x, y]| (x * x + y * y).sqrt()).fold(0.0, f64::max)
}

/// The footprint's extent from side to side.
pub(crate) fn width(corners: &[[f64; 2]]) -> f64 {
    let sides = corners.iter().map(|corner| corner[1]);
    sides.clone().fold(f64::MIN, f64::max) - sides.fold(f64::MAX, f64::min)
}

/// The outline of a round robot.
pub(crate) fn round(radius: f64) -> Corners {
    let angles =
        (0..ROUND_CORNERS).map(|corner| f64::from(corner) * TAU / f64::from(ROUND_CORNERS));
    angles.map(|angle| [radius * angle.cos(), radius * angle.sin()]).collect()
}

/// The radius for which [`round`] gives these corners, if there is one. No corners are a point.
pub(crate) fn radius_of_round(corners: &[[f64; 2]]) -> Option<f64> {
    /// A footprint that came by a topic has passed through 32-bit numbers.
    const F32_ROUNDING: f64 = 1e-6;
    let radius = corners.first().map_or(0.0, |corner| corner[0].abs());
    let mut pairs = corners.iter().flatten().zip(round(radius).into_iter().flatten());
    let is_round = [0, ROUND_CORNERS as usize].contains(&corners.len())
        && pairs.all(|(given, round)| (given - round).abs() < F32_ROUNDING);
    is_round.then_some(radius)
}

/// The distance from the robot's origin to the nearest edge.
pub(crate) fn inscribed_radius(corners: &[[f64; 2]]) -> f64 {
    let to_edge = |(&from, &to): (&[f64; 2], &[f64; 2])| {
        let (from, to) = (wideberth_core::Point2::from(from), wideberth_core::Point2::from(to));
        let share =
            -from.coords.dot(&(to - from)) / (to - from).norm_squared().max(f64::MIN_POSITIVE);
        from.lerp(&to, share.clamp(0.0, 1.0)).coords.norm()
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).map(to_edge).fold(f64::MAX, f64::min)
}
