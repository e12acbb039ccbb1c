//! What RViz shows.

mod drawing;
mod robot;
mod sign;
mod zones;

pub(crate) use drawing::cleared;
pub(crate) use robot::of;
pub(crate) use zones::zones;
