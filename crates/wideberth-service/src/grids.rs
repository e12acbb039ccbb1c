//! The layers that arrive as whole grids, maps and masks: which have come, and where they lie.

use std::collections::BTreeMap;
use std::time::Duration;

use wideberth_core::{Cell, CellRect, Geometry, Pose};
use wideberth_layers::{LayerKind, LayerOptions};
use wideberth_settings::{Level, Settings};

use crate::costmaps::Edits;
use crate::edit::Edit;
use crate::message::{GridMessage, PatchMessage};
use crate::now::Now;
use crate::outbox::Outbox;
use crate::readiness::Awaited;
use crate::scene::{Poses, Scene};
use crate::topic::Topic;
use crate::transforms;
use crate::updates::Updates;

/// A grid is placed again when TF has moved one of its corners by this many metres.
const DRIFT: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GridId {
    /// The map of the layer with this index.
    Map(usize),
    /// The mask with this number of [`Topic::KeepOut`]: 0 is that on
    /// `keep_out_topic`, and the filters count from 1.
    KeepOut(usize),
    Costs,
}

/// What is known of the last good grid of one layer.
struct Known {
    layer: usize,
    frame: String,
    stamp: Duration,
    geometry: Geometry,
    /// Where its frame lies, or why that is not known; `None` until TF has been asked.
    place: Option<Result<Pose, String>>,
    /// Whether a newer one was refused or announced.
    is_outdated: bool,
}

pub(crate) struct Grids {
    /// The costmap's frame: that of the first map, unless there is a window.
    pub(crate) frame: String,
    known: BTreeMap<GridId, Known>,
    updates: BTreeMap<GridId, Updates>,
    /// The masks in the order of their layers, which come after those of the settings.
    masks: Vec<GridId>,
    /// When a map or an update last came.
    pub(crate) heard_at: Option<Duration>,
}

/// The id of the first static layer's map.
pub(crate) fn first_map(settings: &Settings) -> Option<GridId> {
    on_topic(Topic::Map(0), settings)
}

impl Grids {
    pub(crate) fn new(frame: &str) -> Self {
        Self {
            frame: frame.into(),
            known: BTreeMap::new(),
            updates: BTreeMap::new(),
            masks: Vec::new(),
            heard_at: None,
        }
    }

    /// The edit that gives the layers their options.
    pub(crate) fn configuration(&self, settings: &Settings) -> Edit {
        let mask = |&id: &GridId| {
            let mut options = LayerOptions::new(if id == GridId::Costs {
                LayerKind::Costs
            } else {
                LayerKind::KeepOut
            });
            options.enabled = is_enabled(id, settings);
            options
        };
        let layers = settings.layers.iter().map(|layer| layer.options.clone());
        Edit::Configure(layers.chain(self.masks.iter().map(mask)).collect(), settings.window)
    }

    /// The geometries of the maps that the costmap may take its own from.
    pub(crate) fn maps<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = &'a Geometry> {
        let is_map =
            |(id, _): &(&GridId, _)| matches!(id, GridId::Map(_)) && settings.window.is_none();
        self.known.iter().filter(is_map).map(|(_, known)| &known.geometry)
    }

    pub(crate) fn has(&self, id: GridId) -> bool {
        self.known.contains_key(&id)
    }

    /// Says why if the grid is refused. [`Grids::place`] must follow.
    pub(crate) fn take(
        &mut self,
        id: GridId,
        message: GridMessage,
        settings: &Settings,
        edits: &mut Edits,
        outbox: &mut Outbox,
    ) -> Result<(), String> {
        let GridMessage { frame, stamp, grid } = message;
        let geometry = *grid.geometry();
        let layer = match id {
            GridId::Map(layer) => {
                self.admit_map(layer, &frame, &geometry, settings, edits, outbox)?;
                layer
            }
            mask => self.layer_of_mask(mask, settings, edits),
        };
        edits.push(Edit::Grid { layer, grid });
        let old = self.known.remove(&id);
        let place = old.as_ref().filter(|old| old.frame == frame).and_then(|old| old.place.clone());
        self.known.insert(id, Known { layer, frame, stamp, geometry, place, is_outdated: false });
        // A map that is no newer than the last was not overtaken: it starts everything afresh.
        let updates = self.updates.entry(id).or_default();
        if old.is_some_and(|old| old.stamp >= stamp) {
            *updates = Updates::default();
        }
        for update in updates.overtakers(stamp, geometry.bounds()) {
            self.patch(id, update, edits).ok();
        }
        Ok(())
    }

    fn admit_map(
        &mut self,
        layer: usize,
        frame: &str,
        geometry: &Geometry,
        settings: &Settings,
        edits: &mut Edits,
        outbox: &mut Outbox,
    ) -> Result<(), String> {
        let id = GridId::Map(layer);
        if settings.layers.get(layer).is_none_or(|layer| layer.map_topic.is_none()) {
            return Err("no static layer takes it".into());
        }
        if settings.window.is_none() {
            settings.fit(geometry).map_err(|error| error.to_string())?;
            let frame = if frame.is_empty() { &settings.global_frame } else { frame };
            if first_map(settings) == Some(id) && frame != self.frame {
                self.frame = frame.into();
                edits.push(Edit::Frame(frame.into()));
                self.known.values_mut().for_each(|known| known.place = None);
            }
        }
        if self.known.get(&id).is_none_or(|old| old.geometry != *geometry) {
            let width = geometry.width();
            let height = geometry.height();
            let resolution = geometry.resolution();
            outbox.log(Level::Info, format!("map of {width} x {height} cells of {resolution} m"));
            if settings.wiring.nav2 && geometry.origin().yaw != 0.0 {
                let notice = "the map's origin is rotated, which Wideberth honours and Nav2's other servers ignore";
                outbox.log(Level::Warn, notice.into());
            }
        }
        Ok(())
    }

    fn layer_of_mask(&mut self, id: GridId, settings: &Settings, edits: &mut Edits) -> usize {
        if !self.masks.contains(&id) {
            self.masks.push(id);
            edits.push(self.configuration(settings));
        }
        settings.layers.len() + self.masks.iter().take_while(|&&mask| mask != id).count()
    }

    /// Notes that a newer grid was refused or announced.
    pub(crate) fn note_outdated(&mut self, id: GridId) {
        self.known.entry(id).and_modify(|known| known.is_outdated = true);
    }

    /// Notes that an update of `area`, or of cells that are not known, could not be used.
    pub(crate) fn lose_update(&mut self, id: GridId, area: Option<CellRect>) {
        if let Some(known) = self.known.get(&id) {
            self.updates.entry(id).or_default().lose(area, known.geometry.bounds());
        }
    }

    /// Says why if the update is refused.
    pub(crate) fn patch(
        &mut self,
        id: GridId,
        message: PatchMessage,
        edits: &mut Edits,
    ) -> Result<(), String> {
        let updates = self.updates.entry(id).or_default();
        updates.keep(&message);
        let known = self.known.get(&id).ok_or("it came before any map")?;
        let PatchMessage { frame, stamp, .. } = &message;
        if known.is_outdated {
            return Err("it follows a map that was refused".into());
        }
        // The map itself is newer, so nothing is lost.
        if !stamp.is_zero() && *stamp < known.stamp {
            return Err(format!(
                "it is {:.3} s older than the map",
                (known.stamp - *stamp).as_secs_f64()
            ));
        }
        let (area, bounds) = (message.area(), known.geometry.bounds());
        let own_frame = if known.frame.is_empty() { &self.frame } else { &known.frame };
        let fault = if bounds.union(&area) != bounds {
            let Cell { x, y } = message.corner;
            let size = message.patch.geometry();
            Some(format!(
                "the update of {} x {} cells at ({x}, {y}) reaches outside the map",
                size.width(),
                size.height()
            ))
        } else {
            (!frame.is_empty() && frame != own_frame)
                .then(|| format!("it is in the frame {frame:?}, and the map in {own_frame:?}"))
        };
        if let Some(fault) = fault {
            updates.lose(Some(area), bounds);
            return Err(fault);
        }
        updates.cover(&area);
        edits.push(Edit::Patch {
            layer: known.layer,
            corner: message.corner,
            patch: message.patch,
        });
        Ok(())
    }

    /// Follows TF. A grid whose transform is lost stays where it was last seen.
    pub(crate) fn place(
        &mut self,
        now: Now,
        settings: &Settings,
        poses: &Poses,
        edits: &mut Edits,
    ) {
        let scene = Scene { settings, now, frame: &self.frame, poses };
        for known in self.known.values_mut() {
            let found =
                scene.locate(&known.frame, Duration::ZERO).map(|frame| transforms::planar(&frame));
            match (&known.place, found) {
                (Some(Ok(old)), Ok(new)) if !has_drifted(&known.geometry, old, &new) => {}
                (Some(Ok(_)), Err(_)) => {}
                (Some(Err(_)), Err(cause)) => known.place = Some(Err(cause)),
                (_, found) => {
                    edits.push(Edit::Place { layer: known.layer, frame: found.clone().ok() });
                    known.place = Some(found);
                }
            }
        }
    }

    /// Stamps from before time jumped back say nothing of those after it.
    pub(crate) fn forget_stamps(&mut self) {
        self.known.values_mut().for_each(|known| known.stamp = Duration::ZERO);
        self.updates.values_mut().for_each(Updates::forget_stamps);
    }

    /// The grids that the settings name, and that have never come.
    pub(crate) fn missing<'a>(
        &'a self,
        settings: &'a Settings,
    ) -> impl Iterator<Item = GridId> + 'a {
        let maps =
            (0..settings.layers.len()).filter(|&layer| settings.layers[layer].map_topic.is_some());
        let first_mask = usize::from(settings.wiring.keep_out_topic.is_none());
        let named =
            maps.map(GridId::Map).chain((first_mask..=settings.filters.len()).map(GridId::KeepOut));
        named.filter(move |&id| {
            (is_enabled(id, settings) || is_the_floor(id, settings)) && !self.has(id)
        })
    }

    /// Each grid that is missing, out of date or nowhere, unless the user can do without it.
    pub(crate) fn awaited(&self, settings: &Settings) -> Vec<Awaited> {
        let mut awaited = Vec::new();
        for id in self
            .missing(settings)
            .filter(|&id| is_the_floor(id, settings) || !is_optional(id, settings))
        {
            let is_first = Some(id) == first_map(settings);
            awaited.push(if is_first {
                Awaited::FirstMap
            } else {
                Awaited::Input(describe(id, settings))
            });
        }
        for (&id, known) in &self.known {
            let grid = || describe(id, settings);
            let input = match (&known.place, id) {
                _ if !is_enabled(id, settings) || is_optional(id, settings) => continue,
                (_, GridId::Map(_)) if known.is_outdated => {
                    format!("{} to come again, since the last one was refused", grid())
                }
                _ if known.is_outdated => {
                    format!("{} to come again, since the last one is out of date", grid())
                }
                (Some(Err(cause)), _) => format!("the transform of {} ({cause})", grid()),
                (_, GridId::Map(layer)) if self.updates.get(&id).is_some_and(Updates::has_lost) => {
                    let topic = format!(
                        "{}_updates",
                        settings.layers[layer].map_topic.as_deref().unwrap_or_default()
                    );
                    if settings.is_optional([topic.as_str()]) {
                        continue;
                    }
                    format!(
                        "{} or its cells to come again, since an update on {topic} was lost",
                        grid()
                    )
                }
                _ => continue,
            };
            awaited.push(Awaited::Input(input));
        }
        awaited
    }
}

/// Without a window the first map says where the costmap is, even while its layer is off.
fn is_the_floor(id: GridId, settings: &Settings) -> bool {
    settings.window.is_none() && Some(id) == first_map(settings)
}

fn is_optional(id: GridId, settings: &Settings) -> bool {
    match id {
        GridId::Map(layer) => {
            let layer = &settings.layers[layer];
            settings
                .is_optional(layer.map_topic.as_deref().into_iter().chain([layer.name.as_str()]))
        }
        GridId::KeepOut(0) => settings.is_optional(settings.wiring.keep_out_topic.as_deref()),
        GridId::KeepOut(source) => (settings.filters.get(source - 1))
            .is_some_and(|filter| settings.is_optional([filter.name.as_str(), &filter.info_topic])),
        GridId::Costs => false,
    }
}

fn is_enabled(id: GridId, settings: &Settings) -> bool {
    match id {
        GridId::Map(layer) => settings.layers[layer].options.enabled,
        GridId::KeepOut(source @ 1..) => {
            settings.filters.get(source - 1).is_none_or(|filter| filter.enabled)
        }
        GridId::KeepOut(0) | GridId::Costs => true,
    }
}

pub(crate) fn describe(id: GridId, settings: &Settings) -> String {
    let filter = |source: usize| settings.filters.get(source.checked_sub(1)?);
    match id {
        GridId::Map(layer) => format!(
            "the map on {}",
            settings.layers[layer].map_topic.as_deref().unwrap_or_default()
        ),
        GridId::KeepOut(source) => match (filter(source), &settings.wiring.keep_out_topic) {
            (Some(filter), _) => format!("the keep-out mask that {} announces", filter.info_topic),
            (None, Some(topic)) if source == 0 => format!("the keep-out mask on {topic}"),
            _ => "the keep-out mask".into(),
        },
        GridId::Costs => "the cost mask".into(),
    }
}

fn has_drifted(geometry: &Geometry, old: &Pose, new: &Pose) -> bool {
    let diagonal = (geometry.width() + geometry.height()) as f64 * geometry.resolution();
    let lever = geometry.origin().position.coords.norm() + diagonal;
    (new.position - old.position).norm() + (new.yaw - old.yaw).abs() * lever > DRIFT
}

/// The grid that a topic gives or updates.
pub(crate) fn on_topic(topic: Topic, settings: &Settings) -> Option<GridId> {
    match topic {
        Topic::Map(order) | Topic::MapUpdate(order) => {
            let mut maps = (0..settings.layers.len())
                .filter(|&layer| settings.layers[layer].map_topic.is_some());
            maps.nth(order).map(GridId::Map)
        }
        Topic::KeepOut(source) => Some(GridId::KeepOut(source)),
        _ => None,
    }
}
