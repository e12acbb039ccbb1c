//! Gathers changes to the map while a job applies the last ones, and publishes the results.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{Cancel, Cell, Geometry, OccupancyGrid};

use super::job::Work;
use super::layers::{Applied, Edit, Layers, Snapshot};
use super::sensed::Sweep;
use super::{Area, Effect, Job, Observation, Service};
use crate::settings::Level;
use crate::wire::Topic;

/// Past this many waiting scans the oldest is dropped; newer ones see the same things.
const MOST_SCANS: usize = 128;
/// Past this many bytes of waiting updates, the driver should stop reading until they are in.
const MOST_PATCH_BYTES: usize = 64 << 20;
/// How long the map must be still before landmarks are built, at first and at most.
const QUIET: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(60)];

pub(super) struct Maps {
    /// `None` while a job has them.
    layers: Option<Box<Layers>>,
    pending: Vec<Edit>,
    pending_bytes: usize,
    /// Scans that wait for their transform, with their source and when they came.
    unplaced: VecDeque<(usize, Observation, Duration)>,
    /// The number of edits taken in, handed to a job, and in the snapshot.
    pub(super) received: u64,
    submitted: u64,
    pub(super) applied: u64,
    /// Of the newest map that was accepted, and when it or an update came.
    pub(super) geometry: Option<Geometry>,
    pub(super) heard_at: Option<Duration>,
    pub(super) snapshot: Option<Snapshot>,
    changed_at: Duration,
    unpublished: bool,
    published_at: Option<Duration>,
    preparing: Option<Cancel>,
    quiet: Duration,
}

impl Default for Maps {
    fn default() -> Self {
        Self {
            layers: Some(Box::default()),
            pending: Vec::new(),
            pending_bytes: 0,
            unplaced: VecDeque::new(),
            received: 0,
            submitted: 0,
            applied: 0,
            geometry: None,
            heard_at: None,
            snapshot: None,
            changed_at: Duration::ZERO,
            unpublished: false,
            published_at: None,
            preparing: None,
            quiet: QUIET[0],
        }
    }
}

impl Maps {
    pub(super) fn push(&mut self, edit: Edit) {
        self.pending.push(edit);
        self.received += 1;
    }

    pub(super) fn hold(&mut self, source: usize, observation: Observation, now: Duration) {
        if self.unplaced.len() == MOST_SCANS {
            self.unplaced.pop_front();
        }
        self.unplaced.push_back((source, observation, now));
    }

    pub(super) fn clear(&mut self, area: Area) {
        if area == Area::Everywhere {
            self.unplaced.clear();
        }
        self.push(Edit::Clear(area));
    }
}

impl Service {
    /// Whether so many map updates wait that the driver should read no more for now.
    pub fn is_behind(&self) -> bool {
        self.maps.pending_bytes > MOST_PATCH_BYTES
    }

    fn discard(&mut self, memory: impl Send + 'static) {
        self.effects.push(Effect::Work(Job(Work::Discard(Box::new(memory)))));
    }

    /// Drops the waiting edits that a newer one makes pointless.
    fn supersede(&mut self, is_outdated: impl Fn(&Edit) -> bool) {
        let outdated: Vec<Edit> =
            self.maps.pending.extract_if(.., |edit| is_outdated(edit)).collect();
        if !outdated.is_empty() {
            self.discard(outdated);
        }
    }

    pub(super) fn take_map(&mut self, frame: String, grid: OccupancyGrid) {
        let geometry = *grid.geometry();
        if let Err(error) = self.settings.fit(&geometry) {
            return self.refuse(Topic::Map, &error.to_string());
        }
        if self.maps.geometry.replace(geometry) != Some(geometry) {
            self.log(
                Level::Info,
                format!(
                    "map of {} x {} cells of {} m",
                    geometry.width(),
                    geometry.height(),
                    geometry.resolution()
                ),
            );
            if self.settings.wiring.nav2 && geometry.origin().yaw != 0.0 {
                self.log(Level::Warn, "the map's origin is rotated, which Wideberth honours and Nav2's other servers ignore".into());
            }
        }
        self.supersede(|edit| matches!(edit, Edit::Map { .. } | Edit::Patch(..)));
        (self.maps.heard_at, self.maps.pending_bytes) = (Some(self.now.steady), 0);
        let frame = if frame.is_empty() { self.settings.global_frame.clone() } else { frame };
        self.maps.push(Edit::Map { frame, grid });
    }

    pub(super) fn take_update(&mut self, corner: Cell, patch: OccupancyGrid) {
        if self.maps.geometry.is_none() {
            return self.refuse(Topic::MapUpdate, "it came before any map");
        }
        self.maps.heard_at = Some(self.now.steady);
        self.maps.pending_bytes += patch.cells().len() + size_of::<Edit>();
        self.maps.push(Edit::Patch(corner, patch));
    }

    pub(super) fn take_keep_out(&mut self, source: usize, frame: &str, mask: OccupancyGrid) {
        if !frame.is_empty() && frame != self.frame() {
            let cause = format!(
                "the keep-out mask is in the frame {frame:?}, not {:?}, so ITS ZONES GO UNSEEN",
                self.frame()
            );
            return self.refuse(Topic::KeepOut(source), &cause);
        }
        self.supersede(|edit| matches!(edit, Edit::KeepOut(other, _) if *other == source));
        self.maps.push(Edit::KeepOut(source, mask));
    }

    pub(super) fn advance_maps(&mut self) {
        self.place_observations();
        let maps = &mut self.maps;
        if !maps.pending.is_empty()
            && let Some(layers) = maps.layers.take()
        {
            (maps.submitted, maps.pending_bytes) = (maps.received, 0);
            let (edits, settings) = (std::mem::take(&mut maps.pending), Arc::clone(&self.settings));
            self.effects.push(Effect::Work(Job(Work::Map { layers, edits, settings })));
        }
        let due = self
            .maps
            .published_at
            .is_none_or(|last| self.now.steady >= last + self.settings.publish_period);
        if self.maps.unpublished
            && due
            && let Some(costmap) = self.costmap().cloned()
        {
            (self.maps.unpublished, self.maps.published_at) = (false, Some(self.now.steady));
            self.effects.push(Effect::Costmap { frame: self.frame().into(), costmap });
        }
        self.prepare();
    }

    fn place_observations(&mut self) {
        for (index, observation, came) in std::mem::take(&mut self.maps.unplaced) {
            let Some(source) = self
                .settings
                .wiring
                .sources
                .get(index)
                .filter(|_| self.maps.geometry.is_some())
                .cloned()
            else {
                continue;
            };
            match self.transforms.lookup(self.frame(), &observation.frame, observation.stamp) {
                Ok((sensor, _)) => {
                    let disc = |robot: usize| {
                        Some((
                            self.robot_pose(robot).ok()?.position,
                            self.settings.robots[robot].profile.costmap.radius,
                        ))
                    };
                    let robots = (0..self.robots.len())
                        .filter(|_| self.settings.footprint_clearing)
                        .filter_map(disc)
                        .collect();
                    let scans = || {
                        self.maps
                            .pending
                            .iter()
                            .enumerate()
                            .filter(|(_, edit)| matches!(edit, Edit::Observe(_)))
                    };
                    if let Some((oldest, _)) =
                        scans().next().filter(|_| scans().count() >= MOST_SCANS)
                    {
                        self.maps.pending.remove(oldest);
                    }
                    self.maps.push(Edit::Observe(Box::new(Sweep {
                        observation,
                        source,
                        sensor,
                        robots,
                    })));
                }
                Err(_) if self.now.steady < came + self.settings.transform_tolerance => {
                    self.maps.unplaced.push_back((index, observation, came))
                }
                Err(cause) => self.log(
                    Level::Warn,
                    format!(
                        "a message on {} cannot be placed, so its obstacles go unseen: {cause}",
                        source.topic
                    ),
                ),
            }
        }
    }

    /// Builds landmarks once the map is still. Each time that was in vain, it waits longer.
    fn prepare(&mut self) {
        let maps = &mut self.maps;
        if maps.preparing.is_some()
            || self.now.steady < maps.changed_at + maps.quiet
            || self.settings.landmark_budget == 0
        {
            return;
        }
        let Some(snapshot) = &maps.snapshot else { return };
        let costmaps: Vec<_> =
            snapshot.costmaps.iter().filter(|costmap| !costmap.is_prepared()).cloned().collect();
        if !costmaps.is_empty() {
            let (budget, cancel) = (
                self.settings.landmark_budget / snapshot.costmaps.len(),
                maps.preparing.insert(Cancel::default()).clone(),
            );
            maps.quiet = (2 * maps.quiet).min(QUIET[1]);
            self.effects.push(Effect::Work(Job(Work::Prepare { costmaps, budget, cancel })));
        }
    }

    pub(super) fn finish_map(&mut self, layers: Box<Layers>, applied: Applied) {
        let Applied { snapshot, change, warnings } = applied;
        warnings.into_iter().for_each(|warning| self.log(Level::Error, warning));
        let maps = &mut self.maps;
        (maps.layers, maps.applied) = (Some(layers), maps.submitted);
        let old = std::mem::replace(&mut maps.snapshot, snapshot);
        if change.is_empty() {
            return;
        }
        (maps.changed_at, maps.unpublished) = (self.now.steady, true);
        maps.preparing.take().inspect(|cancel| cancel.cancel());
        if change.bounds().is_none() {
            maps.quiet = QUIET[0];
            self.discard(old);
        }
        self.tasks.note(&change);
        self.review_robots(&change);
    }
}
