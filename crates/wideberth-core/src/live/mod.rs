//! Maps that change, and the routes on them.

mod change;
mod fleet;
mod map;
mod poses;
mod review;
mod rules;
mod validity;

pub use change::Change;
pub use fleet::{Fleet, Revision};
pub use map::LiveMap;
pub use rules::{Passage, WrongWay};
