//! What RViz shows.

mod drawing;
mod robot;
mod sign;
mod traffic;
mod zones;

pub(crate) use drawing::cleared;
pub(crate) use robot::of;
pub(crate) use traffic::waiting;
pub(crate) use zones::zones;
