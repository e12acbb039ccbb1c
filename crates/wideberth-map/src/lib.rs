//! Map, zone and query files in, pictures out.
//!
//! ```no_run
//! use wideberth_core::*;
//!
//! let map = wideberth_map::read_map("office.yaml")?;
//! let costmap = Costmap::new(map.grid, &CostmapOptions::for_radius(0.22))?;
//! let request = Request::new(Pose::new(2.0, 2.0, 0.0), Pose::new(20.0, 12.0, 0.0));
//! let result = Planner::new().plan(&costmap, &request);
//! wideberth_map::Picture::new(&costmap).outcome(&request, &result).save("path.png")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ascii;
mod columns;
mod error;
mod file;
mod graph;
mod inputs;
mod jobs;
mod lanes;
mod map;
mod map_image;
mod map_server;
mod moving_ai;
#[cfg(feature = "pictures")]
mod picture;
mod places;
mod queries;
mod query;
mod style;
mod table;
mod yaml;
mod zones;

pub use ascii::AsciiMap;
pub use error::{Error, did_you_mean, is_misspelling, on_one_line};
pub use file::{read_text, write_atomically};
pub use graph::{GraphFile, read_graph, read_graph_with};
pub use inputs::{check_output, note_input, spare_inputs};
pub use jobs::{JobRow, read_jobs};
pub use lanes::{LaneChoice, LaneFormat, write_lanes};
pub use map::{MapFile, MapKind, read_map};
pub use map_server::write_map;
#[cfg(feature = "pictures")]
pub use picture::{Picture, escape_markup, printable};
pub use places::{MAX_PLACES, position_of, read_places, station_entry, station_named, station_of};
pub use queries::{PathFile, read_path, read_queries};
pub use query::Query;
pub use style::{Colour, FLEET_COLOURS, coordinates, counted, figure, zone_colour, zone_label};
pub use yaml::{line_of, or_empty, parse_yaml, parse_yaml_with_repeats, read_yaml, read_yaml_text};
pub use zones::{ZoneSource, parse_zones, read_zones, write_zones, zone_entry};
