//! Places what the sensors report, and knows which of them the costmap is waiting for.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use nalgebra::Vector3;
use wideberth_layers::{self as layers, Area, Footprint, Heartbeat, LayerKind};
use wideberth_settings::{Level, Robot, Settings, Source};

use crate::costmaps::Edits;
use crate::edit::Edit;
use crate::message::Observation;
use crate::outbox::Outbox;
use crate::readiness::Awaited;
use crate::scene::Scene;

/// Past this many observations of one sensor that wait for their transform, the oldest is dropped.
const MOST_UNPLACED: usize = 128;
/// How long past the `transform_tolerance` one is still placed. On a busy computer TF can lag
/// behind every scan.
const LATEST: Duration = Duration::from_secs(2);
/// For this long a good observation outweighs bad ones, so that one of those holds no goal up.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Sensor {
    /// Each with the steady time when it came.
    unplaced: VecDeque<(Observation, Duration)>,
    /// When they were placed, by the ROS clock.
    heard: Heartbeat,
    /// The steady time when the last one was.
    placed_at: Option<Duration>,
    /// What was wrong with a message since then, as the end of a sentence about the sensor.
    fault: Option<String>,
}

pub(crate) struct Sensors {
    /// In the order of the settings' sources.
    sensors: Vec<Sensor>,
    /// The layers that have had no observation since they were cleared, and when that was.
    cleared: BTreeMap<usize, Duration>,
    /// As the layers last heard of them.
    robots: Vec<Footprint>,
}

/// The sources whose layer is on, with their indices.
fn enabled(settings: &Settings) -> impl Iterator<Item = (usize, &Source)> {
    let sources = settings.wiring.sources.iter().enumerate();
    sources.filter(|(_, source)| settings.layers[source.layer].options.enabled)
}

impl Sensors {
    pub(crate) fn new(settings: &Settings) -> Self {
        let sensors = settings.wiring.sources.iter().map(|_| Sensor::default()).collect();
        Self { sensors, cleared: BTreeMap::new(), robots: Vec::new() }
    }

    pub(crate) fn take(&mut self, source: usize, observation: Observation, steady: Duration) {
        let Some(sensor) = self.sensors.get_mut(source) else { return };
        if sensor.unplaced.len() == MOST_UNPLACED {
            sensor.unplaced.pop_front();
        }
        sensor.unplaced.push_back((observation, steady));
    }

    /// Notes a message that could not be read.
    pub(crate) fn refuse(&mut self, source: usize, cause: &str) {
        if let Some(sensor) = self.sensors.get_mut(source) {
            sensor.fault = Some(format!("whose last message was refused ({cause})"));
        }
    }

    pub(crate) fn clear(
        &mut self,
        area: Area,
        layers: Vec<usize>,
        scene: Scene<'_>,
        edits: &mut Edits,
    ) {
        let is_cleared = |layer| layers.contains(&layer);
        // Its next message may be hours away, and what the lost one held would be forgotten now too.
        for (sensor, source) in self.sensors.iter_mut().zip(&scene.settings.wiring.sources) {
            if source.is_intermittent && area == Area::Everywhere && is_cleared(source.layer) {
                sensor.fault = None;
            }
        }
        self.await_updates(scene, is_cleared);
        edits.push(Edit::Clear(area, layers));
    }

    /// Makes goals wait for the next observation of each such layer that has had one.
    pub(crate) fn await_updates(&mut self, scene: Scene<'_>, is_cleared: impl Fn(usize) -> bool) {
        for (index, source) in enabled(scene.settings) {
            if self.sensors[index].placed_at.is_some() && is_cleared(source.layer) {
                self.cleared.insert(source.layer, scene.now.steady);
            }
        }
    }

    /// Forgets all that was reported, as if the node had just started.
    pub(crate) fn reset(&mut self, settings: &Settings, edits: &mut Edits) {
        *self = Self::new(settings);
        edits.push(Edit::ForgetSensed);
    }

    /// Times from before a jump back say nothing of those after it.
    pub(crate) fn forget_stamps(&mut self, ros: Duration) {
        for sensor in &mut self.sensors {
            sensor.unplaced.clear();
            sensor.heard.rewind(ros);
        }
    }

    /// Tells the layers where the robots are, if any of them cares.
    pub(crate) fn follow_robots(&mut self, scene: Scene<'_>, edits: &mut Edits) {
        let clears = |kind: &LayerKind| match kind {
            LayerKind::Static(options) => options.footprint_clearing,
            LayerKind::Obstacle(options) => options.footprint_clearing,
            _ => false,
        };
        let settings = scene.settings;
        if is_rolling(settings) || settings.layers.iter().any(|layer| clears(&layer.options.kind)) {
            let robots = scene.footprints();
            if robots != self.robots {
                self.robots.clone_from(&robots);
                edits.push(Edit::Robots(robots));
            }
        }
    }

    /// Hands on the observations that TF can place. `has_cells` says whether there is a costmap to
    /// mark; until there is, the newest of each sensor is held.
    pub(crate) fn advance(
        &mut self,
        scene: Scene<'_>,
        has_cells: bool,
        edits: &mut Edits,
        outbox: &mut Outbox,
    ) {
        for (index, source) in scene.settings.wiring.sources.iter().enumerate() {
            if self.sensors[index].unplaced.is_empty() {
                continue;
            }
            self.follow_robots(scene, edits);
            let sensor = &mut self.sensors[index];
            if !has_cells || is_rolling(scene.settings) && self.robots.is_empty() {
                sensor.unplaced.drain(..sensor.unplaced.len() - 1);
                continue;
            }
            for (observation, came) in std::mem::take(&mut sensor.unplaced) {
                let overdue_at = came + scene.settings.node.transform_tolerance;
                let mut placed = match locate(scene, source, &observation) {
                    Ok(placed) => placed,
                    Err(cause) => {
                        if scene.now.steady >= overdue_at && sensor.fault.is_none() {
                            outbox.log(
                                Level::Warn,
                                format!("a message on {} cannot be placed: {cause}", source.topic),
                            );
                            sensor.fault =
                                Some(format!("whose messages cannot be placed ({cause})"));
                        }
                        if scene.now.steady < overdue_at + LATEST {
                            sensor.unplaced.push_back((observation, came));
                        }
                        continue;
                    }
                };
                // Those before it would now undo what it shows.
                sensor.unplaced.clear();
                sensor.fault = blind_height(&placed, source, scene.settings).map(|height| {
                    format!(
                        "which scans at a height of {height:.2} m, outside its obstacle heights"
                    )
                });
                if sensor.fault.is_none() {
                    sensor.heard.beat(scene.now.ros);
                    sensor.placed_at = Some(scene.now.steady);
                }
                placed.hits = observation.hits;
                placed.misses = observation.misses;
                if scene.settings.node.coordinate {
                    drop_other_robots(scene, observation.stamp, &mut placed);
                }
                edits.push(Edit::Observe(Box::new((source.clone(), placed))));
                self.cleared.remove(&source.layer);
            }
        }
        // Nav2's next update would mark what was seen last, even if no sensor spoke again.
        let patience = scene.settings.node.costmap_update_timeout;
        if self.cleared.values().any(|&cleared| scene.now.steady >= cleared + patience) {
            self.cleared.clear();
            edits.push(Edit::Resume);
        }
    }

    /// Each sensor that is silent, whose messages are of no use, or whose layer has been cleared.
    pub(crate) fn awaited(&self, scene: Scene<'_>) -> Vec<Awaited> {
        if is_rolling(scene.settings) && self.robots.is_empty() {
            let cause = scene.robot_pose(0).err().map(|refusal| refusal.to_string());
            return vec![Awaited::Robot(cause.unwrap_or_default())];
        }
        let awaited = |(index, source): (usize, &Source)| {
            let (sensor, topic) = (&self.sensors[index], &source.topic);
            let has_lapsed = sensor.placed_at.is_none_or(|last| scene.now.steady >= last + GRACE);
            let fault = sensor.fault.as_deref().filter(|_| source.marks && has_lapsed);
            match fault.or_else(|| source.silence(&sensor.heard, scene.now.ros)) {
                Some(fault) if !scene.settings.is_optional_source(source) => {
                    Some(format!("the sensor on {topic}, {fault}"))
                }
                _ => self
                    .cleared
                    .contains_key(&source.layer)
                    .then(|| format!("the sensor on {topic} to report again after a clearing")),
            }
        };
        enabled(scene.settings).filter_map(awaited).map(Awaited::Input).collect()
    }

    /// The topics from which nothing has ever been placed.
    pub(crate) fn missing<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = &'a str> {
        enabled(settings)
            .filter(|(index, _)| self.sensors[*index].placed_at.is_none())
            .map(|(_, source)| &*source.topic)
    }
}

fn is_rolling(settings: &Settings) -> bool {
    settings.window.is_some_and(|window| window.rolling)
}

/// The height of a level scan that lies above or below all that its sensor marks.
fn blind_height(seen: &layers::Observation, source: &Source, settings: &Settings) -> Option<f64> {
    let height = seen.frame.translation.z;
    let tilt = (seen.frame.rotation * Vector3::z()).xy().norm();
    source.is_blind(&settings.marked_heights(source), height, tilt).then_some(height)
}

/// Where and when an observation was made, without its points.
fn locate(
    scene: Scene<'_>,
    source: &Source,
    observation: &Observation,
) -> Result<layers::Observation, String> {
    if observation.frame.is_empty() && !scene.frame.is_empty() {
        return Err("it names no frame".into());
    }
    let mut placed = layers::Observation::new(scene.locate(&observation.frame, observation.stamp)?);
    placed.time = scene.now.ros;
    if !source.sensor_frame.is_empty() {
        placed.origin =
            scene.locate(&source.sensor_frame, observation.stamp)?.translation.vector.into();
    }
    Ok(placed)
}

/// Takes out the hits on the fleet's robots, whom traffic keeps apart. Hits beside the robot that
/// carries the sensor all stay.
fn drop_other_robots(scene: Scene<'_>, stamp: Duration, seen: &mut layers::Observation) {
    let disc = |robot: &Robot| {
        let frame = robot.frame.trim_start_matches('/');
        let place =
            scene.locate(frame, stamp).or_else(|_| scene.locate(frame, Duration::ZERO)).ok()?;
        let (centre, radius) =
            (place.translation.vector.xy(), robot.profile.costmap.robot.enclosing_radius());
        let reach = radius + scene.settings.node.traffic_margin;
        ((seen.origin.coords.xy() - centre).norm() > radius).then_some((centre, reach))
    };
    let discs: Vec<_> = scene.settings.robots.iter().filter_map(disc).collect();
    let frame = seen.frame;
    seen.hits.retain(|hit| {
        let at = (frame * hit.cast::<f64>()).coords.xy();
        !discs.iter().any(|(centre, reach)| (at - centre).norm_squared() <= reach * reach)
    });
}
