//! What a map holds for a robot, and what is probably wrong with it or with its site.

mod describe;
#[cfg(feature = "pictures")]
mod draw;
mod findings;
mod passages;
mod places;
mod regions;
mod zones;

pub use findings::{Findings, Inspection};
pub use places::{PlaceFault, place_faults};
pub use regions::Floor;
pub use zones::{ZoneFault, zone_faults};
