//! From flags and parameters to checked settings. The node and the command line read the same
//! files, and take their options from the same [tables](options).
//!
//! ```
//! use wideberth_settings::{Parameters, Settings, Value};
//!
//! let own = Parameters::from([("radius".into(), Value::Float(0.3))]);
//! let settings = Settings::new(own, Parameters::new())?;
//! assert_eq!(settings.profiles[0].costmap.robot.radius, 0.3);
//! # Ok::<(), wideberth_settings::SettingsError>(())
//! ```

mod body;
mod field;
mod footprint;
mod given;
mod layers;
mod nav2;
pub mod options;
mod parameters;
mod plugin;
mod reader;
pub mod reference;
mod robots;
mod row;
mod settings;
mod site;
mod spelling;
mod value;
mod wiring;

pub use footprint::parse as parse_footprint;
pub use given::Given;
pub use layers::{Filter, Layer, Source};
pub use nav2::CostmapFacts;
pub use options::{MapOptions, Profile};
pub use parameters::ParameterFile;
pub use plugin::{CostmapRobot, check_costmap, plugin_options, plugin_settings};
pub use robots::Robot;
pub use settings::{Masks, Settings};
pub use site::{RobotOptions, SITE_VERSION, SiteFile, robot_rows};
pub use value::{Level, Parameters, SettingsError, Value};
pub use wiring::Wiring;
