//! Places what the sensors report, and knows which of them the costmap is waiting for.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use wideberth_core::layers::{self, Area, Footprint, LayerKind};
use wideberth_settings::{Level, Robot, Settings, Source};

use crate::costmaps::Edits;
use crate::edit::Edit;
use crate::message::Observation;
use crate::outbox::Outbox;
use crate::readiness::Awaited;
use crate::scene::Scene;

/// Past this many observations of one sensor that wait for their transform, the oldest is dropped.
const MOST_UNPLACED: usize = 128;

#[derive(Default)]
struct Sensor {
    /// Each with the steady time when it came.
    unplaced: VecDeque<(Observation, Duration)>,
    /// The ROS time when one was last placed.
    placed_at: Option<Duration>,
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

    pub(crate) fn clear(&mut self, area: Area, scene: Scene<'_>, edits: &mut Edits) {
        edits.push(Edit::Clear(area));
        self.await_updates(scene);
    }

    /// Makes goals wait for the next observation of each layer that has had one.
    pub(crate) fn await_updates(&mut self, scene: Scene<'_>) {
        for (index, source) in enabled(scene.settings) {
            if self.sensors[index].placed_at.is_some() {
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
            sensor.placed_at = sensor.placed_at.map(|_| ros);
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
                match locate(scene, source, &observation) {
                    Ok(mut placed) => {
                        placed.hits = observation.hits;
                        placed.misses = observation.misses;
                        if scene.settings.node.coordinate {
                            drop_other_robots(scene, observation.stamp, &mut placed);
                        }
                        edits.push(Edit::Observe(Box::new((source.clone(), placed))));
                        sensor.placed_at = Some(scene.now.ros);
                        self.cleared.remove(&source.layer);
                    }
                    Err(_) if scene.now.steady < came + scene.settings.node.transform_tolerance => {
                        sensor.unplaced.push_back((observation, came));
                    }
                    Err(cause) => outbox.log(
                        Level::Warn,
                        format!(
                            "a message on {} cannot be placed, so its obstacles go unseen: {cause}",
                            source.topic
                        ),
                    ),
                }
            }
        }
        // Nav2's next update would mark what was seen last, even if no sensor spoke again.
        let patience = scene.settings.node.costmap_update_timeout;
        if self.cleared.values().any(|&cleared| scene.now.steady >= cleared + patience) {
            self.cleared.clear();
            edits.push(Edit::Resume);
        }
    }

    pub(crate) fn awaited(&self, scene: Scene<'_>) -> Option<Awaited> {
        if is_rolling(scene.settings) && self.robots.is_empty() {
            let cause = scene.robot_pose(0).err().map(|refusal| refusal.to_string());
            return Some(Awaited::Robot(cause.unwrap_or_default()));
        }
        let is_silent = |(index, source): &(usize, &Source)| {
            let silence =
                self.sensors[*index].placed_at.map(|last| scene.now.ros.saturating_sub(last));
            source
                .expected_period
                .is_some_and(|period| silence.is_none_or(|silence| silence > period))
        };
        let silent = enabled(scene.settings)
            .find(is_silent)
            .map(|(_, source)| Awaited::Sensor(source.topic.clone()));
        let cleared =
            || enabled(scene.settings).find(|(_, source)| self.cleared.contains_key(&source.layer));
        silent.or_else(|| cleared().map(|(_, source)| Awaited::Update(source.topic.clone())))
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
            (place.translation.vector.xy(), robot.profile.costmap.enclosing_radius());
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
