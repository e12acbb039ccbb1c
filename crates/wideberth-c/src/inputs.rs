//! What Nav2's costmap is made from, as the plugin hears it for itself.
//!
//! The costmap does not tell whether a map, a mask or a sensor is missing, nor which of its
//! obstacles are zones. Its inflation also overwrites the map's unknown cells.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use wideberth_core::{Geometry, OccupancyGrid, Pose};
use wideberth_layers::{Heartbeat, LayerKind};
use wideberth_settings::{Parameters, Settings, Source, Value};

use crate::types::InputKind;
use crate::underlay::{Grid, Recipe, Underlay};

/// A topic that the plugin must listen to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wanted {
    pub(crate) kind: InputKind,
    pub(crate) topic: String,
    pub(crate) is_latched: bool,
    pub(crate) has_updates: bool,
    /// Empty for the frame of its messages.
    pub(crate) sensor_frame: String,
}

#[derive(Default)]
struct Sensor {
    heartbeat: Heartbeat,
    /// Its height in metres and its tilt in radians; `None` if TF could not place its last message.
    place: Option<[f64; 2]>,
}

#[derive(Default)]
pub(crate) struct Inputs {
    /// By the topic of a map, or of a mask's announcement.
    grids: BTreeMap<String, Grid>,
    sensors: BTreeMap<String, Sensor>,
    underlay: Option<Underlay>,
}

/// The topics behind the layers of `settings`.
pub(crate) fn wanted(settings: &Settings) -> Vec<Wanted> {
    let keys = settings.costmap_parameters();
    let flag = |layer: &str, key: &str| keys.get(&format!("{layer}.{key}")).and_then(Value::flag);
    let maps = settings.layers.iter().filter_map(|layer| {
        Some(Wanted {
            kind: InputKind::Map,
            topic: layer.map_topic.clone()?,
            is_latched: flag(&layer.name, "map_subscribe_transient_local")?,
            has_updates: flag(&layer.name, "subscribe_to_updates")?,
            sensor_frame: String::new(),
        })
    });
    let other = |kind, topic: &String| Wanted {
        kind,
        topic: topic.clone(),
        is_latched: kind == InputKind::FilterInfo,
        has_updates: false,
        sensor_frame: String::new(),
    };
    let masks =
        settings.filters.iter().map(|filter| other(InputKind::FilterInfo, &filter.info_topic));
    let sensors = needed_sensors(settings).map(|source| {
        let kind = if source.is_cloud { InputKind::Cloud } else { InputKind::Scan };
        Wanted { sensor_frame: source.sensor_frame.clone(), ..other(kind, &source.topic) }
    });
    maps.chain(masks).chain(sensors).collect()
}

fn needed_sensors(settings: &Settings) -> impl Iterator<Item = &Source> {
    settings.wiring.sources.iter().filter(|source| {
        settings.layers[source.layer].options.enabled
            && source.marks
            && !settings.is_optional_source(source)
    })
}

impl Inputs {
    pub(crate) fn hear_grid(&mut self, topic: &str, cells: Result<OccupancyGrid, String>) {
        let frame = self.grids.get(topic).map_or(Some(Pose::default()), |old| old.frame);
        self.grids.insert(topic.into(), Grid { cells, frame });
        self.underlay = None;
    }

    pub(crate) fn place_grid(&mut self, topic: &str, frame: Option<Pose>) {
        if let Some(grid) = self.grids.get_mut(topic).filter(|grid| grid.frame != frame) {
            grid.frame = frame;
            self.underlay = None;
        }
    }

    /// Nav2 drops a message that TF cannot place, so that is no sign of life.
    pub(crate) fn hear_sensor(&mut self, topic: &str, now: Duration, place: Option<[f64; 2]>) {
        let sensor = self.sensors.entry(topic.into()).or_default();
        sensor.place = place;
        if place.is_some() {
            sensor.heartbeat.beat(now);
        }
    }

    /// Each input that is not in force, with what is wrong with it.
    pub(crate) fn awaited(&self, settings: &Settings, now: Duration) -> Vec<String> {
        let grids = Recipe::of(settings).parts.into_iter().filter(|part| !part.is_optional);
        let grids = grids.filter_map(|part| {
            let name = part.describe();
            match self.grids.get(&part.topic) {
                None => Some(name),
                Some(Grid { cells: Err(cause), .. }) => {
                    Some(format!("{name} to come again, since {cause}"))
                }
                Some(Grid { frame: None, .. }) if part.follows_tf => {
                    Some(format!("the transform of {name}"))
                }
                Some(_) => None,
            }
        });
        let keys = settings.costmap_parameters();
        let sensors = needed_sensors(settings).filter_map(|source| {
            let fault = self.fault_of(source, settings, &keys, now)?;
            Some(format!("the sensor on {}, {fault}", source.topic))
        });
        grids.chain(sensors).collect()
    }

    /// `keys` are the costmap's.
    fn fault_of(
        &self,
        source: &Source,
        settings: &Settings,
        keys: &Parameters,
        now: Duration,
    ) -> Option<&'static str> {
        let Some(sensor) = self.sensors.get(&source.topic) else {
            return source.silence(&Heartbeat::default(), now);
        };
        let silence = source.silence(&sensor.heartbeat, now);
        let Some([height, tilt]) = sensor.place else {
            return silence.map(|_| "whose messages TF cannot place");
        };
        let prefix = format!("{}.{}", settings.layers[source.layer].name, source.name);
        if height > 0.0 && sees_only_the_floor(keys, &prefix) {
            Some("whose points Nav2 drops until its source has a `max_obstacle_height`")
        } else if source.is_blind(&heights_in_nav2(settings, source), height, tilt) {
            Some("which scans above or below all that its layer marks")
        } else {
            silence
        }
    }

    /// The maps and the masks on the cells of the costmap.
    pub(crate) fn underlay(&mut self, settings: &Settings, geometry: Geometry) -> &Underlay {
        let recipe = Recipe::of(settings);
        self.underlay.take_if(|known| !known.is_of(&recipe, &geometry));
        self.underlay.get_or_insert_with(|| Underlay::new(recipe, geometry, &self.grids))
    }
}

/// Nav2's voxel layer marks nothing above its top voxel.
fn heights_in_nav2(settings: &Settings, source: &Source) -> RangeInclusive<f64> {
    let (lowest, highest) = settings.marked_heights(source).into_inner();
    let top = match &settings.layers[source.layer].options.kind {
        LayerKind::Obstacle(layer) => {
            layer.voxels.map(|voxels| voxels.bottom + f64::from(voxels.count) * voxels.size)
        }
        _ => None,
    };
    lowest..=top.map_or(highest, |top| top.min(highest))
}

/// Nav2's default for a source's greatest height is 0.
fn sees_only_the_floor(keys: &Parameters, source: &str) -> bool {
    let height = |key: &str| keys.get(&format!("{source}.{key}")).and_then(Value::number);
    height("max_obstacle_height") == Some(0.0) && height("min_obstacle_height") >= Some(0.0)
}
