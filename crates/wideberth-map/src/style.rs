//! The colours and labels that messages, pictures and RViz have in common.

use wideberth_core::{Point2, Zone, ZoneKind};

/// Red, green and blue.
pub type Colour = [u8; 3];

/// A fleet's robots take these in turn. People who confuse red and green can tell them apart too.
pub const FLEET_COLOURS: [Colour; 6] =
    [[20, 102, 217], [232, 125, 10], [0, 153, 115], [204, 77, 166], [115, 77, 26], [51, 179, 230]];

/// A number with at most this many decimals, and no zeros at the end of them.
pub fn figure(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A position as messages give it.
pub fn coordinates(point: Point2<f64>) -> String {
    format!("({:.2}, {:.2})", point.x, point.y)
}

/// `count` and its noun, in the plural if need be.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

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
