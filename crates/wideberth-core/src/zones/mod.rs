//! The rules of a site: where a robot may not go, which way, how fast, and how gladly.

mod area;
mod masks;
mod preferred;
mod rules;
mod seam;
mod station;
mod zone;
mod zone_map;

pub(crate) use preferred::Preferred;
pub use rules::{MAX_ZONES, Zones};
pub use station::{Approach, Station};
pub use zone::{MAX_ZONE_CORNERS, Zone, ZoneKind};
pub(crate) use zone_map::{Extent, OneWay, ZoneMap};
