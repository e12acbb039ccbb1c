//! A path on which a tool passes over a whole floor. Unless they are poses, places and lengths here
//! are in cells, from the grid's corner.
//!
//! Border passes and stripes are laid as lines. The one check cuts each down to the pieces that the robot
//! can drive. Those are put in order, and joined by the planner.

mod border;
mod brush;
mod contour;
mod floor;
mod layout;
mod links;
mod missed;
mod pieces;
mod plan;
mod raster;
mod request;
mod rooms;
mod stripes;
mod thrift;

pub use missed::{CoveredFloor, MissCause, Missed};
pub use plan::{Coverage, cover, measure_coverage};
pub use request::{CoverageRequest, Tool};
