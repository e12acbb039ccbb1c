//! From parameters to the layers of the costmap, and the topics that feed them.

use std::ops::RangeInclusive;
use std::time::Duration;

use wideberth_core::Point2;
use wideberth_layers::{
    Combination, Heartbeat, LayerKind, LayerOptions, ObstacleOptions, SourceOptions, StaticOptions,
    VoxelOptions, Window,
};

use crate::options::{
    KEEP_OUT, KeepOutKeys, LAYER, LayerKeys, MAP, MapKeys, MapOptions, NodeOptions, OBSTACLES,
    ObstacleKeys, SOURCE, SourceKeys, VOXELS,
};
use crate::reader::{Reader, key};
use crate::value::{Level, Notices, Result, SettingsError, Unusable};

/// A map, or a layer of sensed obstacles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// Its name in `layers`; empty for one that the node added.
    pub name: String,
    /// What it does.
    pub options: LayerOptions,
    /// The topic of a map.
    pub map_topic: Option<String>,
}

impl Layer {
    /// Whether it is an obstacle or a voxel layer.
    pub fn senses(&self) -> bool {
        matches!(self.options.kind, LayerKind::Obstacle(_))
    }
}

/// A keep-out mask whose topic Nav2 announces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Filter {
    /// Its name in `layers`; empty for one of `filter_info_topics`.
    pub name: String,
    /// The topic of the announcement.
    pub info_topic: String,
    /// Whether the mask is applied, and waited for.
    pub enabled: bool,
}

/// A topic with scans or point clouds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// Its name in `observation_sources`.
    pub name: String,
    /// The topic.
    pub topic: String,
    /// Whether it holds `PointCloud2`, not `LaserScan`.
    pub is_cloud: bool,
    /// The index of its layer.
    pub layer: usize,
    /// Its place among that layer's sources.
    pub index: usize,
    /// Where its rays start; empty for the frame of its messages.
    pub sensor_frame: String,
    /// The longest silence after which the costmap is still current, if the user has said.
    pub expected_period: Option<Duration>,
    /// Whether its hits are obstacles. One that only clears does not bear on safety.
    pub marks: bool,
    /// Whether it may be silent for any time.
    pub is_intermittent: bool,
}

impl Source {
    /// Whether it sees nothing at these `heights`, from a `height` in metres and at a `tilt` in radians.
    pub fn is_blind(&self, heights: &RangeInclusive<f64>, height: f64, tilt: f64) -> bool {
        const LEVEL: f64 = 0.02;
        const HEIGHT_TOLERANCE: f64 = 1e-6;
        let is_outside = height < heights.start() - HEIGHT_TOLERANCE
            || height > heights.end() + HEIGHT_TOLERANCE;
        self.marks && !self.is_cloud && tilt < LEVEL && is_outside
    }
    /// What is wrong with its silence, if anything is, as the end of a sentence about it.
    pub fn silence(&self, heard: &Heartbeat, now: Duration) -> Option<&'static str> {
        let (patience, fault) = match self.expected_period {
            Some(period) => (period, "which is silent past its `expected_update_rate`"),
            None if self.is_intermittent || !self.marks => return None,
            None => (heard.patience(), "which has fallen silent"),
        };
        match heard.silence(now) {
            None => Some("which has not been heard"),
            Some(silence) => (silence > patience).then_some(fault),
        }
    }
}

/// All that feeds the costmap.
#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) layers: Vec<Layer>,
    pub(crate) filters: Vec<Filter>,
    pub(crate) sources: Vec<Source>,
    pub(crate) window: Option<Window>,
    pub(crate) unusable: Vec<Unusable>,
    pub(crate) notices: Notices,
    /// The least value of a wall in the first map, and in any other.
    thresholds: [u8; 2],
}

impl Inputs {
    pub(crate) fn read(
        reader: &mut Reader<'_>,
        node: &NodeOptions,
        map: MapOptions,
        map_holds_costs: bool,
    ) -> Result<Self> {
        let thresholds = [map.threshold(map_holds_costs), map.threshold(false)];
        let mut inputs = Self { thresholds, ..Self::default() };
        let unnamed = |topic: &String| Filter {
            name: String::new(),
            info_topic: topic.clone(),
            enabled: true,
        };
        inputs.filters.extend(node.filter_info_topics.iter().map(unnamed));
        let keys = node.layers.iter().map(|name| reader.rows(name, LAYER, LayerKeys::default()));
        let keys: Vec<LayerKeys> = keys.collect::<Result<_>>()?;

        let lists_a_map = keys.iter().any(|keys| keys.kind == "static");
        let asks_for_a_window = node.rolling_window || node.width > 0.0;
        let names_a_map = !node.map_file.is_empty() || !node.costmap_topic.is_empty();
        if !lists_a_map && (names_a_map || !asks_for_a_window) {
            inputs.add_map("", &MapKeys::default(), node, true);
        }
        for (name, keys) in node.layers.iter().zip(keys) {
            inputs.add(reader, name, &keys, node)?;
        }
        if !node.observation_sources.is_empty() {
            let keys = ObstacleKeys {
                sources: node.observation_sources.clone(),
                lowest: -crate::row::LARGE,
                highest: crate::row::LARGE,
                ..ObstacleKeys::default()
            };
            let options = inputs.obstacles(reader, "", &keys, true, node)?;
            inputs.push("", LayerKind::Obstacle(options), true, None);
        }
        if node.rolling_window || inputs.layers.iter().all(|layer| layer.map_topic.is_none()) {
            inputs.window = Some(window(node)?);
        }
        Ok(inputs)
    }

    fn push(&mut self, name: &str, kind: LayerKind, enabled: bool, map_topic: Option<String>) {
        let mut options = LayerOptions::new(kind);
        options.enabled = enabled;
        self.layers.push(Layer { name: name.into(), options, map_topic });
    }

    fn add(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        layer: &LayerKeys,
        node: &NodeOptions,
    ) -> Result<()> {
        match layer.kind.as_str() {
            "static" => self.add_map(
                name,
                &reader.rows(name, MAP, MapKeys::default())?,
                node,
                layer.enabled,
            ),
            "keep_out" => {
                let KeepOutKeys { info_topic } =
                    reader.rows(name, KEEP_OUT, KeepOutKeys::default())?;
                if info_topic.is_empty() {
                    return Err(SettingsError(format!("{name}.filter_info_topic must be set")));
                }
                self.filters.push(Filter { name: name.into(), info_topic, enabled: layer.enabled });
            }
            "obstacle" | "voxel" => {
                let keys = reader.rows(name, OBSTACLES, ObstacleKeys::default())?;
                let mut options = self.obstacles(reader, name, &keys, layer.enabled, node)?;
                if layer.kind == "voxel" {
                    options.voxels = Some(reader.rows(name, VOXELS, VoxelOptions::default())?);
                }
                self.push(name, LayerKind::Obstacle(options), layer.enabled, None);
            }
            other => {
                return Err(SettingsError(format!(
                    "{name}.type is {other:?}, but must be static, obstacle, voxel or keep_out"
                )));
            }
        }
        Ok(())
    }

    fn add_map(&mut self, name: &str, keys: &MapKeys, node: &NodeOptions, enabled: bool) {
        let is_first = self.layers.iter().all(|layer| layer.map_topic.is_none());
        let mut options = StaticOptions::default();
        options.footprint_clearing = keys.footprint_clearing;
        if keys.use_maximum {
            options.combination = Combination::Max;
        }
        let topic = if is_first && !node.costmap_topic.is_empty() {
            // Its values under 100 are inflation, which must not be counted twice.
            options.graded = false;
            options.lethal_threshold = 100;
            &node.costmap_topic
        } else {
            options.lethal_threshold = self.thresholds[usize::from(!is_first)];
            options.graded = node.graded;
            options.unknown_value = node.unknown_value.map(|value| value as u8);
            if keys.topic.is_empty() { &node.map_topic } else { &keys.topic }
        };
        self.push(name, LayerKind::Static(options), enabled, Some(topic.clone()));
    }

    /// The options of the layer that is pushed next.
    fn obstacles(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        keys: &ObstacleKeys,
        enabled: bool,
        node: &NodeOptions,
    ) -> Result<ObstacleOptions> {
        let mut options = ObstacleOptions::default();
        options.heights = keys.lowest..=keys.highest;
        options.combination = keys.combination;
        options.footprint_clearing = keys.footprint_clearing && node.footprint_clearing;
        for (index, source) in keys.sources.iter().enumerate() {
            let prefix = key(name, source);
            let defaults = SourceKeys { topic: source.clone(), ..SourceKeys::default() };
            let keys = reader.rows(&prefix, SOURCE, defaults)?;
            if !["LaserScan", "PointCloud2"].contains(&keys.data_type.as_str()) {
                return Err(SettingsError(format!(
                    "{prefix}.data_type is {:?}, but must be LaserScan or PointCloud2",
                    keys.data_type
                )));
            }
            if enabled {
                check_spans(reader, &prefix, &keys)?;
            }
            options.sources.push(source_options(&keys));
            self.sources.push(Source {
                name: source.clone(),
                marks: keys.options.marking,
                is_intermittent: keys.is_intermittent,
                is_cloud: keys.data_type == "PointCloud2",
                topic: keys.topic,
                layer: self.layers.len(),
                index,
                sensor_frame: keys.sensor_frame.trim_start_matches('/').into(),
                expected_period: keys.expected_period,
            });
        }
        if enabled && options.combination == Combination::Overwrite && !self.layers.is_empty() {
            let text = format!(
                "`{name}` has combination_method 0, so its rays erase the obstacles of the layers before it"
            );
            self.notices.push((Level::Warn, text));
        }
        if enabled {
            self.note_the_blind(name, &options);
        }
        Ok(options)
    }

    /// Finds the sensors whose options let them mark nothing.
    fn note_the_blind(&mut self, name: &str, options: &ObstacleOptions) {
        let own = &self.sources[self.sources.len() - options.sources.len()..];
        for (source, Source { name: own_name, topic, .. }) in options.sources.iter().zip(own) {
            let lowest = source.heights.start().max(*options.heights.start());
            let highest = source.heights.end().min(*options.heights.end());
            let lacking = match (highest <= lowest, source.obstacle_range.is_empty()) {
                (true, _) => "no height between min_obstacle_height and max_obstacle_height",
                (_, true) => "no distance between obstacle_min_range and obstacle_max_range",
                _ => continue,
            };
            if source.marking {
                self.unusable.push(Unusable {
    names: vec![name.into(), own_name.clone(), topic.clone()],
    text: format!("the sensor on {topic}, which has {lacking}; mend that, or switch its `marking` off"),
});
            }
        }
    }
}

fn source_options(keys: &SourceKeys) -> SourceOptions {
    let mut options = keys.options.clone();
    options.obstacle_range = keys.marks_from..=keys.marks_to;
    options.raytrace_range = keys.clears_from..=keys.clears_to;
    options.heights = keys.lowest..=keys.highest;
    options
}

/// Refuses a maximum that was set below its minimum.
fn check_spans(reader: &Reader<'_>, prefix: &str, keys: &SourceKeys) -> Result<()> {
    for (name, least, most) in [
        ("obstacle_max_range", keys.marks_from, keys.marks_to),
        ("raytrace_max_range", keys.clears_from, keys.clears_to),
        ("max_obstacle_height", keys.lowest, keys.highest),
    ] {
        let name = key(prefix, name);
        if most < least && reader.has(&name) {
            return Err(SettingsError(format!(
                "{name} is {most:?}, which is below its minimum of {least:?}"
            )));
        }
    }
    Ok(())
}

fn window(node: &NodeOptions) -> Result<Window> {
    let corner = Point2::new(node.origin_x, node.origin_y);
    let mut window =
        Window::new(corner, [node.width, node.height], node.resolution).map_err(|error| {
            SettingsError(format!(
                "the window's `width`, `height` and `resolution` cannot be used: {error}"
            ))
        })?;
    window.rolling = node.rolling_window;
    if window.rolling && node.robots.len() > 1 {
        return Err(SettingsError(
            "rolling_window follows one robot, so it cannot serve a fleet".into(),
        ));
    }
    Ok(window)
}
