//! Site files: a map with its robots, places and zones.

mod file;
mod in_a_node;
mod robot;

pub use file::{SITE_VERSION, SiteFile};
pub(crate) use in_a_node::{SITE, add_site};
pub use robot::RobotOptions;
pub use robot::robot_rows;
