//! A map with its robot and its zones, and the results on it as users read them. The command line
//! and the Python package share it, so that both give the same.
//! It is no public interface, and may change in any release.
#![doc(hidden)]

mod error;
#[cfg(feature = "pictures")]
mod mission;
mod place;
mod record;
mod setup;
mod summary;

pub use error::Error;
#[cfg(feature = "pictures")]
pub use mission::Mission;
pub use place::{Place, face_at_waypoints, request};
pub use record::{Obstacle, Outcome, Record, status};
pub use setup::{IN_CELLS, Setup, Sources};
#[cfg(feature = "pictures")]
pub use summary::illustrate;
pub use summary::summary;
