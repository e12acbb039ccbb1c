//! Changes to the layers, and the costmaps that a batch of them leads to.

use std::panic::{AssertUnwindSafe, catch_unwind};

use wideberth_core::{
    Cell, Change, Costmap, CostmapOptions, Error, OccupancyGrid, Pose, Unknown, Zones,
};
use wideberth_layers::{Area, Blindness, Footprint, LayerOptions, Layers, Observation, Window};
use wideberth_settings::{Level, Source};

/// A `layer` is an index among those of the last [`Edit::Configure`].
pub(crate) enum Edit {
    Configure(Vec<LayerOptions>, Option<Window>),
    /// The costmap's frame is now this one.
    Frame(String),
    Grid {
        layer: usize,
        grid: OccupancyGrid,
    },
    Place {
        layer: usize,
        frame: Option<Pose>,
    },
    Patch {
        layer: usize,
        corner: Cell,
        patch: OccupancyGrid,
    },
    Observe(Box<(Source, Observation)>),
    Robots(Vec<Footprint>),
    /// Of the layers with these indices.
    Clear(Area, Vec<usize>),
    Resume,
    ForgetSensed,
    Zones(Zones),
    /// The metres by which the costmap reaches past the map.
    Margin(f64),
}

/// The costmaps of one moment.
#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    pub(crate) frame: String,
    pub(crate) costmaps: Vec<Costmap>,
}

impl Snapshot {
    pub(crate) fn costmap(&self, options: &CostmapOptions) -> Option<&Costmap> {
        self.costmaps.iter().find(|costmap| costmap.options() == options)
    }
}

#[derive(Default)]
pub(crate) struct Applied {
    pub(crate) snapshot: Option<Snapshot>,
    pub(crate) change: Change,
    /// Whether a new map made the layers forget what was sensed.
    pub(crate) forgot_sensed: bool,
    pub(crate) notices: Vec<(Level, String)>,
    /// Why the layers came to no costmap, if they should have.
    pub(crate) fault: Option<String>,
}

/// The layers, which the service lends to one job at a time.
pub(crate) struct Composer {
    frame: String,
    layers: Layers,
    profiles: Vec<CostmapOptions>,
    /// After a panic, nothing is known of what the layers hold.
    has_crashed: bool,
}

impl Composer {
    pub(crate) fn new(frame: &str) -> Self {
        let layers = Layers::new(&[], None).expect("no layer has a bad option");
        Self { frame: frame.into(), layers, profiles: Vec::new(), has_crashed: false }
    }

    pub(crate) fn apply(&mut self, edits: Vec<Edit>, profiles: &[CostmapOptions]) -> Applied {
        self.guarded(|composer| composer.compose(edits, profiles))
    }

    /// A bug here must not end the node, which can still stop its robots and say why.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Applied) -> Applied {
        let is_new = !self.has_crashed;
        if is_new && let Ok(applied) = catch_unwind(AssertUnwindSafe(|| work(self))) {
            return applied;
        }
        self.has_crashed = true;
        let cause = "building it crashed; please report this bug, and start the node again";
        let notices = is_new.then(|| (Level::Error, format!("there is no costmap, since {cause}")));
        let change = if is_new { Change::everything() } else { Change::default() };
        Applied {
            change,
            notices: notices.into_iter().collect(),
            fault: Some(cause.into()),
            ..Applied::default()
        }
    }

    fn compose(&mut self, edits: Vec<Edit>, profiles: &[CostmapOptions]) -> Applied {
        let mut applied = Applied::default();
        for edit in edits {
            if let Err(error) = self.edit(edit, &mut applied) {
                applied
                    .notices
                    .push((Level::Error, format!("a change to the costmap was refused: {error}")));
            }
        }
        if self.profiles != profiles {
            self.profiles = profiles.into();
            applied.change = Change::everything();
        }
        self.layers
            .set_unknown_is_free(profiles.iter().all(|options| options.unknown == Unknown::Free));
        match self.layers.refresh(profiles) {
            Ok(change) => applied.change.merge(&change),
            Err(error) => {
                applied
                    .notices
                    .push((Level::Error, format!("the costmap cannot be built: {error}")));
                applied.fault = Some(error.to_string());
                applied.change = Change::everything();
            }
        }
        let costmaps: Option<_> =
            profiles.iter().map(|options| self.layers.costmap(options)).collect();
        applied.snapshot =
            costmaps.map(|costmaps| Snapshot { frame: self.frame.clone(), costmaps });
        applied
    }

    fn edit(&mut self, edit: Edit, applied: &mut Applied) -> Result<(), Error> {
        match edit {
            Edit::Configure(layers, window) => self.layers.configure(&layers, window)?,
            Edit::Frame(frame) => {
                self.frame = frame;
                self.layers.forget_sensed();
                applied.forgot_sensed = true;
                applied.change = Change::everything();
            }
            Edit::Grid { layer, grid } => {
                if self.layers.set_grid(layer, grid) {
                    let notice = "the new map shows another place, or moved its walls, so what was sensed is forgotten";
                    applied.forgot_sensed = true;
                    applied.notices.push((Level::Warn, notice.into()));
                }
            }
            Edit::Place { layer, frame } => self.layers.place_grid(layer, frame),
            Edit::Patch { layer, corner, patch } => {
                self.layers.patch_grid(layer, corner, &patch)?
            }
            Edit::Observe(seen) => {
                let (source, observation) = &*seen;
                let blindness = self.layers.observe(source.layer, source.index, observation);
                applied
                    .notices
                    .extend(blindness.and_then(|blindness| notice_of(blindness, source)));
            }
            Edit::Robots(robots) => self.layers.set_robots(robots),
            Edit::Clear(area, layers) => self.layers.clear(area, &layers),
            Edit::Zones(zones) => self.layers.set_zones(zones),
            Edit::Margin(metres) => self.layers.set_margin(metres),
            Edit::Resume => self.layers.resume(),
            Edit::ForgetSensed => self.layers.forget_sensed(),
        }
        Ok(())
    }
}

fn notice_of(blindness: Blindness, source: &Source) -> Option<(Level, String)> {
    let topic = &source.topic;
    match blindness {
        // A camera, or a lidar that looks down, may well see only the floor.
        Blindness::OutsideHeights => None,
        _ => Some((
            Level::Warn,
            format!(
                "the sensor on {topic} is outside the costmap or its voxels, so its rays do not clear"
            ),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_panic_there_is_no_costmap_and_the_reason_stays() {
        let mut composer = Composer::new("map");
        let crashed = composer.guarded(|_| panic!("a bug"));
        assert!(crashed.snapshot.is_none() && !crashed.change.is_empty());
        assert!(composer.apply(Vec::new(), &[]).fault.is_some_and(|it| it.contains("crashed")));
    }
}
