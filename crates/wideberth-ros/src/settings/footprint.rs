use super::SettingsError;

/// The corners of a footprint such as `"[[0.4, 0.3], [0.4, -0.3], [-0.4, 0.0]]"`; none for `""` or `"[]"`.
pub(super) fn parse(text: &str) -> Result<Vec<[f64; 2]>, SettingsError> {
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
pub(super) fn pad(corners: &[[f64; 2]], padding: f64) -> Vec<[f64; 2]> {
    corners
        .iter()
        .map(|corner| {
            corner.map(|value| if value == 0.0 { 0.0 } else { value + padding.copysign(value) })
        })
        .collect()
}

/// The radius of the disc about the robot's origin that encloses the corners.
pub(super) fn enclosing_radius(corners: &[[f64; 2]]) -> f64 {
    corners.iter().map(|[x, y]| (x * x + y * y).sqrt()).fold(0.0, f64::max)
}

/// The footprint's extent from side to side.
pub(super) fn width(corners: &[[f64; 2]]) -> f64 {
    let sides = corners.iter().map(|corner| corner[1]);
    sides.clone().fold(f64::MIN, f64::max) - sides.fold(f64::MAX, f64::min)
}
