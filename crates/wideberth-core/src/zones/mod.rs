//! The rules of a site: where a robot may not go, which way, how fast, and how gladly.

mod area;
mod masks;
mod site;
mod zone;

pub(crate) use site::{Extent, Site};
pub use zone::{MAX_ZONE_CORNERS, MAX_ZONES, Zone, ZoneKind, Zones};
