//! The options of layers and of their sensors. Their names are Nav2's.

use std::time::Duration;

use wideberth_layers::{Combination, ObstacleOptions, SourceOptions, VoxelOptions};

use crate::row::Scope::AtStart;
use crate::row::{LARGE, Row, rows};

#[derive(Clone)]
pub(crate) struct LayerKeys {
    pub(crate) kind: String,
    pub(crate) enabled: bool,
}

impl Default for LayerKeys {
    fn default() -> Self {
        Self { kind: "obstacle".into(), enabled: true }
    }
}

pub(crate) const LAYER: &[Row<LayerKeys>] = rows![LayerKeys:
    ("type", kind, "`static`, `obstacle`, `voxel` or `keep_out`").scope(AtStart),
    ("enabled", enabled, "A layer that is off keeps listening, but adds nothing to the costmap"),
];

#[derive(Clone, Default)]
pub(crate) struct MapKeys {
    pub(crate) topic: String,
    pub(crate) use_maximum: bool,
    pub(crate) footprint_clearing: bool,
}

pub(crate) const MAP: &[Row<MapKeys>] = rows![MapKeys:
    ("map_topic", topic, "The topic of this layer's map, in place of the node's `map_topic`").scope(AtStart),
    ("use_maximum", use_maximum, "Keep the terrain costs of the maps before it, rather than overwrite them. Their walls always stay"),
    ("footprint_clearing_enabled", footprint_clearing, "The layer's cells count as free while the robot stands on them"),
];

#[derive(Clone, Default)]
pub(crate) struct KeepOutKeys {
    pub(crate) info_topic: String,
}

pub(crate) const KEEP_OUT: &[Row<KeepOutKeys>] = rows![KeepOutKeys:
    ("filter_info_topic", info_topic, "The topic on which Nav2 announces the topic of the layer's mask").scope(AtStart),
];

#[derive(Clone)]
pub(crate) struct ObstacleKeys {
    pub(crate) sources: Vec<String>,
    pub(crate) lowest: f64,
    pub(crate) highest: f64,
    pub(crate) combination: Combination,
    pub(crate) footprint_clearing: bool,
}

impl Default for ObstacleKeys {
    fn default() -> Self {
        let ObstacleOptions { heights, combination, footprint_clearing, .. } = Default::default();
        let (lowest, highest) = heights.into_inner();
        Self { sources: Vec::new(), lowest, highest, combination, footprint_clearing }
    }
}

pub(crate) const OBSTACLES: &[Row<ObstacleKeys>] = rows![ObstacleKeys:
    ("observation_sources", sources, "The names of the layer's sensors").scope(AtStart),
    ("min_obstacle_height", lowest, "Lower points are no obstacles, though their rays clear").unit("m").range(-LARGE, LARGE),
    ("max_obstacle_height", highest, "Higher points are no obstacles, though their rays clear").unit("m").range(-LARGE, LARGE),
    ("combination_method", combination, "0 overwrites the layers before it, 1 keeps the costlier cell, and 2 also leaves unknown cells unknown").range(0.0, 2.0),
    ("footprint_clearing_enabled", footprint_clearing, "Forget the layer's obstacles under the robot"),
];

pub(crate) const VOXELS: &[Row<VoxelOptions>] = rows![VoxelOptions:
    ("z_voxels", count, "The number of voxels above each cell").range(1.0, 16.0).scope(AtStart),
    ("origin_z", bottom, "The height of the lowest voxel's foot").unit("m").range(-LARGE, LARGE).scope(AtStart),
    ("z_resolution", size, "The height of one voxel").unit("m").range(1e-4, LARGE).scope(AtStart),
    ("mark_threshold", mark_threshold, "A cell is an obstacle when more voxels than this are marked"),
    ("unknown_threshold", unknown_threshold, "A cell is unknown when more voxels than this were never seen"),
];

#[derive(Clone)]
pub(crate) struct SourceKeys {
    pub(crate) topic: String,
    pub(crate) data_type: String,
    pub(crate) sensor_frame: String,
    pub(crate) expected_period: Option<Duration>,
    pub(crate) is_intermittent: bool,
    /// All but the three ranges below.
    pub(crate) options: SourceOptions,
    pub(crate) marks_from: f64,
    pub(crate) marks_to: f64,
    pub(crate) clears_from: f64,
    pub(crate) clears_to: f64,
    pub(crate) lowest: f64,
    pub(crate) highest: f64,
}

impl Default for SourceKeys {
    fn default() -> Self {
        let options = SourceOptions::default();
        Self {
            topic: String::new(),
            data_type: "LaserScan".into(),
            sensor_frame: String::new(),
            expected_period: None,
            is_intermittent: false,
            marks_from: *options.obstacle_range.start(),
            marks_to: *options.obstacle_range.end(),
            clears_from: *options.raytrace_range.start(),
            clears_to: *options.raytrace_range.end(),
            lowest: *options.heights.start(),
            highest: *options.heights.end(),
            options,
        }
    }
}

pub(crate) const SOURCE: &[Row<SourceKeys>] = rows![SourceKeys:
    ("topic", topic, "The sensor's topic; the default is its name").scope(AtStart),
    ("data_type", data_type, "`LaserScan` or `PointCloud2`").scope(AtStart),
    ("sensor_frame", sensor_frame, "Where the sensor's rays start, if that is not the frame of its messages"),
    ("marking", options.marking, "The sensor's hits are obstacles"),
    ("clearing", options.clearing, "The sensor's rays clear the cells that they cross"),
    ("inf_is_valid", options.misses_clear, "A range of infinity clears its ray. NaN never means anything"),
    ("obstacle_min_range", marks_from, "Nearer hits are not marked").unit("m"),
    ("obstacle_max_range", marks_to, "Farther hits are not marked").unit("m"),
    ("raytrace_min_range", clears_from, "Rays clear from this distance").unit("m"),
    ("raytrace_max_range", clears_to, "Rays clear up to this distance").unit("m"),
    ("min_obstacle_height", lowest, "Lower points neither mark nor clear. Heights are in the costmap's frame").unit("m").range(-LARGE, LARGE),
    ("max_obstacle_height", highest, "Higher points neither mark nor clear").unit("m").range(-LARGE, LARGE),
    ("observation_persistence", options.persistence, "For this long no ray clears what the sensor marked").unit("s"),
    ("expected_update_rate", expected_period, "After this long without a message, goals wait for the sensor; 0 is 5 s, or three of its usual gaps if that is longer").unit("s"),
    ("intermittent", is_intermittent, "The sensor speaks only now and then, so its silence holds no goal up"),
];
