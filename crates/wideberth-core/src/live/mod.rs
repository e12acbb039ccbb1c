//! Maps that change, and the routes on them.

mod change;
mod fleet;
mod map;
mod tracker;

pub use change::Change;
pub use fleet::{Fleet, Revision};
pub use map::LiveMap;
pub use tracker::{Advice, Tracker};
