//! A map, its masks and its options, as a user's options and parameter files come to.

use std::cmp::Reverse;
use std::path::PathBuf;

use crate::error::{Error, Result};
use wideberth_core::{Costmap, CostmapOptions, OccupancyGrid, PlanOptions, Unit, Zones};
use wideberth_map::{MapFile, MapKind, read_map, read_zones};
use wideberth_settings::{Level, Masks, Parameters, Profile, Settings, Value};

/// The options that a Moving AI map or ASCII art sets, where the user does not.
pub const IN_CELLS: [(&str, &str); 3] =
    [("radius", "0"), ("objective", "shortest"), ("shape", "grid")];

/// What a user gives beside the map.
#[derive(Default)]
pub struct Sources {
    /// Options of the planner, which win over those of `params`.
    pub options: Parameters,
    /// A parameter file.
    pub params: Option<PathBuf>,
    pub zones: Option<PathBuf>,
    pub keep_out: Option<PathBuf>,
    pub cost_mask: Option<PathBuf>,
}

/// A map with its masks, and the options that the [`Sources`] come to.
#[derive(Clone)]
pub struct Setup {
    pub map: MapFile,
    pub costmap: CostmapOptions,
    pub plan: PlanOptions,
    pub settings: Settings,
    /// What `costmap` and `plan` were made from, for cases that set further options.
    pub profile: Profile,
    pub zones: Zones,
    masks: Masks,
    /// Whether the user's own options give a footprint, and not only a parameter file.
    has_own_footprint: bool,
}

/// Tells what there is to say of the file, with the robot that the `options` make of it.
fn load_settings(sources: &Sources, mut tell: impl FnMut(Level, String)) -> Result<Settings> {
    let Some(path) = &sources.params else { return Ok(Settings::default()) };
    let settings =
        Settings::from_file_with(path, |given| given.overrides.clone_from(&sources.options))?;
    let mut notices = settings.notices.clone();
    if sources.keep_out.is_none() && settings.wiring.keep_out.is_none() {
        let filters = settings
            .filters
            .iter()
            .filter(|filter| filter.enabled)
            .map(|filter| &filter.info_topic);
        notices.extend(filters.chain(&settings.wiring.keep_out_topic).map(|topic| {
        (Level::Warn, format!("the robot also obeys the keep-out mask from {topic}; give its file as the keep-out mask"))
    }));
    }
    notices.sort_by_key(|(level, _)| Reverse(*level));
    for (level, notice) in &notices {
        tell(*level, format!("{}: {notice}", path.display()));
    }
    let unused = &settings.unused_keys;
    if !unused.is_empty() {
        tell(Level::Info, format!("{}: not used: {}", path.display(), unused.join(", ")));
    }
    Ok(settings)
}

impl Setup {
    /// `tell` hears what there is to say of a parameter file.
    pub fn new(map: MapFile, sources: &Sources, tell: impl FnMut(Level, String)) -> Result<Self> {
        let settings = load_settings(sources, tell)?;
        let mut profile = Profile::default();
        if sources.params.is_some() {
            profile = settings.profiles[0].clone();
            // The file's deadline would make results depend on the machine.
            profile.plan.timeout.take_if(|_| !sources.options.contains_key("timeout"));
            profile.plan.dense = false;
        } else {
            if map.kind != MapKind::MapServer {
                let value = |text: &str| text.parse().map_or(text.into(), Value::Integer);
                profile.apply(&IN_CELLS.map(|(name, text)| (name.into(), value(text))).into())?;
            }
            profile.apply(&sources.options)?;
        }
        let (costmap, plan) = (profile.costmap.clone(), profile.plan);
        let mask = |own: &Option<PathBuf>, parameter: &Option<PathBuf>| {
            own.as_ref()
                .or(parameter.as_ref())
                .map(|path| read_map(path).map(MapFile::into_values))
                .transpose()
        };
        let keep_out = mask(&sources.keep_out, &settings.wiring.keep_out)?;
        let costs = mask(&sources.cost_mask, &settings.wiring.cost_mask)?;
        let zones = sources.zones.as_ref().map_or_else(|| settings.read_zones(), read_zones)?;
        let masks = Masks { keep_out, costs };
        let has_own_footprint = sources.options.contains_key("footprint");
        let setup = Self { map, costmap, plan, settings, profile, zones, masks, has_own_footprint };
        setup.with(&Parameters::new())?;
        Ok(setup)
    }

    /// A map as the robot of `profile` should see it: with thresholds, the margin and masks applied.
    pub fn compose_map(&self, map: &MapFile, profile: &Profile) -> Result<OccupancyGrid> {
        Ok(self.settings.compose_map(map, &self.masks, profile)?)
    }

    pub fn grid(&self) -> Result<OccupancyGrid> {
        self.compose_map(&self.map, &self.profile)
    }

    /// Its profile with some options changed, checked for its map.
    pub fn with(&self, options: &Parameters) -> Result<Profile> {
        self.with_each(std::slice::from_ref(options))
    }

    /// The same for a scenario's case, and then perhaps one of its robots. Each describes another
    /// robot, so its `radius` takes the place of the scenario's own footprint.
    pub fn for_case(&self, steps: &[&Parameters]) -> Result<Profile> {
        let mut has_footprint = self.has_own_footprint;
        let mut steps: Vec<Parameters> = steps.iter().copied().cloned().collect();
        for options in &mut steps {
            if has_footprint && options.contains_key("radius") {
                options.entry("footprint".into()).or_insert("[]".into());
            }
            has_footprint |= options.contains_key("footprint");
        }
        self.with_each(&steps)
    }

    fn with_each(&self, steps: &[Parameters]) -> Result<Profile> {
        let mut profile = self.profile.clone();
        for changes in steps.iter().filter(|changes| !changes.is_empty()) {
            profile.apply(changes)?;
        }
        let Profile { costmap, plan, .. } = &profile;
        costmap.validate_for(self.map.grid.geometry().resolution())?;
        plan.search.validate_for(costmap.robot.radius)?;
        if costmap.robot.steers() && plan.search.corner_cutting {
            return Err(Error::Planner(wideberth_core::Error::Conflict(
                "corner cutting is for a disc of radius 0",
            )));
        }
        Ok(profile)
    }

    pub fn build_costmap(&self) -> Result<Costmap> {
        Ok(Costmap::with_zones(self.grid()?, &self.costmap, &self.zones)?)
    }

    #[cfg(feature = "pictures")]
    pub fn picture<'a>(&self, costmap: &'a Costmap) -> wideberth_map::Picture<'a> {
        wideberth_map::Picture::new(costmap).rows_down(self.is_in_cells())
    }

    /// Whether coordinates are columns, and rows from the top.
    pub fn is_in_cells(&self) -> bool {
        self.map.kind != MapKind::MapServer
    }

    /// The map's unit of length.
    pub fn unit(&self) -> Unit {
        if self.is_in_cells() { Unit::Cells } else { Unit::Metres }
    }
}
