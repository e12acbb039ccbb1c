//! A map with its robot, its places and its zones, and the results on it as users read them. The
//! command line, the editor and the Python package share it, so that all give the same.
//! It is no public interface, and may change in any release.
#![doc(hidden)]

mod cases;
mod checked;
mod coverage;
mod error;
mod inspect;
mod lanes;
mod masks;
#[cfg(feature = "pictures")]
mod mission;
mod opening;
mod place;
mod record;
#[cfg(feature = "pictures")]
mod scenario;
mod setup;
#[cfg(feature = "pictures")]
mod shift;
mod summary;
mod tour;

pub use cases::Tests;
pub use checked::Checked;
pub use coverage::{CoverOptions, Covered};
pub use error::Error;
pub use inspect::{Findings, Floor, Inspection, PlaceFault, ZoneFault, place_faults, zone_faults};
pub use lanes::Lanes;
pub use masks::{mask_files, write_masks};
#[cfg(feature = "pictures")]
pub use mission::Mission;
pub use place::{Place, Spot, face_at_waypoints, request};
pub use record::{Outcome, Record, status};
#[cfg(feature = "pictures")]
pub use scenario::{Baseline, Suite, Verdict, baseline_path};
pub use setup::{IN_CELLS, Setup, Sources};
#[cfg(feature = "pictures")]
pub use shift::Study;
#[cfg(feature = "pictures")]
pub use summary::illustrate;
pub use summary::summary;
pub use tour::Toured;
