//! What the command line and the Python package share, so that both give the same results.
//! It is no public interface, and may change in any release.
#![doc(hidden)]

mod mission;
mod place;
mod record;
mod setup;
mod summary;

pub use mission::Mission;
pub use place::{Place, face_at_waypoints, request};
pub use record::{Obstacle, Outcome, Record, status};
pub use setup::{IN_CELLS, Setup, Sources};
pub use summary::{illustrate, summary};
