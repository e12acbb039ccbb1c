//! The rules of a site: where a robot may not go, which way, how fast, and how gladly.

mod area;
mod masks;
mod preferred;
mod seam;
mod zone;
mod zone_map;

pub(crate) use preferred::Preferred;
pub use zone::{MAX_ZONE_CORNERS, MAX_ZONES, Zone, ZoneKind, Zones};
pub(crate) use zone_map::{Extent, OneWay, ZoneMap};
