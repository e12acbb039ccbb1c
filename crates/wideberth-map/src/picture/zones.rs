//! What a zone looks like, in pictures and in RViz.

use wideberth_core::{Zone, ZoneKind};

use super::scene::Colour;
use super::text::figure;

/// The colour of a zone's kind.
pub fn zone_colour(zone: &Zone) -> Colour {
    match zone.kind() {
        ZoneKind::OneWay(_) => [0, 130, 140],
        ZoneKind::Slow(_) => [175, 135, 0],
        ZoneKind::Avoid(_) => [150, 80, 40],
        ZoneKind::Prefer(_) => [70, 150, 40],
        _ => [180, 30, 30],
    }
}

/// A zone's name, with its speed or its cost.
pub fn zone_label(zone: &Zone) -> String {
    let name = zone.name();
    match zone.kind() {
        ZoneKind::Slow(speed) => format!("{name}, {} m/s", figure(speed, 2)),
        ZoneKind::Avoid(cost) | ZoneKind::Prefer(cost) => {
            format!("{name}, cost {}", figure(cost, 2))
        }
        _ => name.into(),
    }
}
