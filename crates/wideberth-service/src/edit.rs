//! Changes to the layers, and the costmaps that a batch of them leads to.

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
}

/// The layers, which the service lends to one job at a time.
pub(crate) struct Composer {
    frame: String,
    layers: Layers,
    profiles: Vec<CostmapOptions>,
}

impl Composer {
    pub(crate) fn new(frame: &str) -> Self {
        let layers = Layers::new(&[], None).expect("no layer has a bad option");
        Self { frame: frame.into(), layers, profiles: Vec::new() }
    }

    pub(crate) fn apply(&mut self, edits: Vec<Edit>, profiles: &[CostmapOptions]) -> Applied {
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
