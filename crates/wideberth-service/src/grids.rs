//! The layers that arrive as whole grids, maps and masks: which have come, and where they lie.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use wideberth_core::layers::{LayerKind, LayerOptions};
use wideberth_core::{Geometry, Pose};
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

/// A grid is placed again when TF has moved one of its corners by this many metres.
const DRIFT: f64 = 1e-3;
/// An update can overtake its map, since they travel on two topics. The newest updates are kept
/// for such a map, up to this many and this many cells.
const KEPT_PATCHES: usize = 64;
const KEPT_CELLS: usize = 4 << 20;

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
    patches: VecDeque<PatchMessage>,
}

pub(crate) struct Grids {
    /// The costmap's frame: that of the first map, unless there is a window.
    pub(crate) frame: String,
    known: BTreeMap<GridId, Known>,
    /// The masks in the order of their layers, which come after those of the settings.
    masks: Vec<GridId>,
    /// When a map or an update last came.
    pub(crate) heard_at: Option<Duration>,
}

/// The id of the first static layer's map.
pub(crate) fn first_map(settings: &Settings) -> Option<GridId> {
    settings.layers.iter().position(|layer| layer.map_topic.is_some()).map(GridId::Map)
}

impl Grids {
    pub(crate) fn new(frame: &str) -> Self {
        Self { frame: frame.into(), known: BTreeMap::new(), masks: Vec::new(), heard_at: None }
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
        let known = Known {
            layer,
            frame,
            stamp,
            geometry,
            place,
            is_outdated: false,
            patches: VecDeque::new(),
        };
        self.known.insert(id, known);
        let overtakers =
            old.filter(|old| old.stamp < stamp).into_iter().flat_map(|old| old.patches);
        for patch in overtakers.filter(|patch| patch.stamp > stamp) {
            self.patch(id, patch, edits).ok();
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

    /// Says why if the update is refused.
    pub(crate) fn patch(
        &mut self,
        id: GridId,
        message: PatchMessage,
        edits: &mut Edits,
    ) -> Result<(), String> {
        let known = self.known.get_mut(&id).ok_or("it came before any map")?;
        let PatchMessage { frame, stamp, corner, patch } = &message;
        let width = patch.geometry().width();
        let height = patch.geometry().height();
        if !stamp.is_zero() && width * height <= KEPT_CELLS {
            known.patches.push_back(message.clone());
            while known.patches.len() > KEPT_PATCHES
                || known.patches.iter().map(|kept| kept.patch.cells().len()).sum::<usize>()
                    > KEPT_CELLS
            {
                known.patches.pop_front();
            }
        }
        let own_frame = if known.frame.is_empty() { &self.frame } else { &known.frame };
        if corner.x.saturating_add(width) > known.geometry.width()
            || corner.y.saturating_add(height) > known.geometry.height()
        {
            let (x, y) = (corner.x, corner.y);
            return Err(format!(
                "the update of {width} x {height} cells at ({x}, {y}) reaches outside the map"
            ));
        } else if known.is_outdated {
            return Err("it follows a map that was refused".into());
        } else if !stamp.is_zero() && *stamp < known.stamp {
            return Err(format!(
                "it is {:.3} s older than the map",
                (known.stamp - *stamp).as_secs_f64()
            ));
        } else if !frame.is_empty() && frame != own_frame {
            return Err(format!("it is in the frame {frame:?}, and the map in {own_frame:?}"));
        }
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
        for known in self.known.values_mut() {
            known.stamp = Duration::ZERO;
            known.patches.clear();
        }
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
        // Without a window the first map says where the costmap is, even while its layer is off.
        let is_needed = |id| {
            is_enabled(id, settings) || settings.window.is_none() && Some(id) == first_map(settings)
        };
        named.filter(move |&id| is_needed(id) && !self.has(id))
    }

    /// A map whose successor was refused.
    pub(crate) fn outdated_map(&self) -> Option<GridId> {
        self.outdated().find(|id| matches!(id, GridId::Map(_)))
    }

    fn outdated(&self) -> impl Iterator<Item = GridId> {
        self.known.iter().filter(|(_, known)| known.is_outdated).map(|(&id, _)| id)
    }

    pub(crate) fn awaited(&self, settings: &Settings) -> Option<Awaited> {
        // Its publisher may have no zones to send, so `keep_out_topic` is not waited for.
        let announced = self
            .outdated()
            .filter(|&id| matches!(id, GridId::KeepOut(_)) && is_enabled(id, settings));
        if let Some(id) =
            self.missing(settings).chain(announced).find(|&id| id != GridId::KeepOut(0))
        {
            let is_first = Some(id) == first_map(settings);
            return Some(if is_first {
                Awaited::FirstMap
            } else {
                Awaited::Grid(describe(id, settings))
            });
        }
        let mut enabled = self.known.iter().filter(|(id, _)| is_enabled(**id, settings));
        enabled.find_map(|(&id, known)| {
            Some(Awaited::Placement(describe(id, settings), known.place.clone()?.err()?))
        })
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
        Topic::Map | Topic::MapUpdate => first_map(settings),
        Topic::FurtherMap(layer) | Topic::FurtherMapUpdate(layer) => Some(GridId::Map(layer)),
        Topic::KeepOut(source) => Some(GridId::KeepOut(source)),
        _ => None,
    }
}
