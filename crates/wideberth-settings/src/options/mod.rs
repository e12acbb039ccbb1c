//! The tables of options. Each option is declared once, in a row. Flags, parameters, a scenario's
//! `robot` and the manual's reference are all made from these rows.

mod layer;
mod node;
mod planner;

pub(crate) use layer::{
    KEEP_OUT, KeepOutKeys, LAYER, LayerKeys, MAP, MapKeys, OBSTACLES, ObstacleKeys, SOURCE,
    SourceKeys, VOXELS,
};
pub(crate) use node::NODE;
pub use node::NodeOptions;
pub use planner::{
    COSTS, GRID, MAP_VALUES, MapOptions, PATHS, PLANNER, Profile, RANKING, planner_rows,
};

pub use crate::field::Kind;
pub use crate::row::{Row, Scope, Section};
