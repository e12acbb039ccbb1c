//! A map, its masks and its options, as a user's options and parameter files come to.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use wideberth_core::{Costmap, CostmapOptions, OccupancyGrid, PlanOptions, Unit, Zones};
use wideberth_map::{MapFile, MapKind, read_map, read_zones};
use wideberth_settings::{Level, Masks, Parameters, Profile, Settings, SiteFile, Value};

use crate::error::{Error, Result};

/// The options that a Moving AI map or ASCII art sets, where the user does not.
pub const IN_CELLS: [(&str, &str); 3] =
    [("radius", "0"), ("objective", "shortest"), ("shape", "grid")];

/// What the other robots of a site are made from.
pub(crate) struct Kinds {
    pub(crate) site: SiteFile,
    /// With the site's own robot.
    pub(crate) plain: Setup,
    /// The user's, which win.
    pub(crate) options: Parameters,
}

/// What a user gives beside the map.
#[derive(Default)]
pub struct Sources {
    /// Options of the planner, which win over those of `params`.
    pub options: Parameters,
    /// The name of one of a site's `robots`.
    pub robot: Option<String>,
    /// A parameter file.
    pub params: Option<PathBuf>,
    /// A zone file, in place of the one that `params` names.
    pub zones: Option<PathBuf>,
    /// Further zones, and places.
    pub rules: Zones,
    /// Whether those, too, take the place of what `params` names.
    pub replaces_zones_of_params: bool,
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
    /// Two opposite corners of the part that pictures show.
    pub crop: Option<[f64; 4]>,
    masks: Masks,
    /// Whether the user's own options give a footprint, and not only a parameter file.
    has_own_footprint: bool,
    /// `None` unless it is a site's.
    pub(crate) kinds: Option<Arc<Kinds>>,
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
        if let Some(name) = &sources.robot {
            return Err(Error::Refused(format!(
                "the robot `{name}` needs a site file, and not a map"
            )));
        }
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
        let zones = match &sources.zones {
            Some(path) => read_zones(path)?,
            None if sources.replaces_zones_of_params => Zones::default(),
            None => settings.read_zones()?,
        };
        // Parameters may name the very site that is being opened.
        let others = zones.iter().filter(|zone| !sources.rules.contains(zone)).cloned();
        let stations = if sources.rules.stations().is_empty() { zones.stations() } else { &[] };
        let zones = Zones::new(others.collect())?.with_stations(stations.into())?;
        let zones = zones.joined(&sources.rules)?;
        let masks = Masks { keep_out, costs };
        let has_own_footprint = sources.options.contains_key("footprint");
        let crop = None;
        let setup = Self {
            map,
            costmap,
            plan,
            settings,
            profile,
            zones,
            crop,
            masks,
            has_own_footprint,
            kinds: None,
        };
        setup.with(&Parameters::new())?;
        Ok(setup)
    }

    /// From now on, this is its robot.
    pub(crate) fn adopt(&mut self, profile: Profile) {
        (self.costmap, self.plan) = (profile.costmap.clone(), profile.plan);
        self.profile = profile;
    }

    /// Lets pictures show only the part between two opposite corners.
    pub fn crop_to(&mut self, area: [f64; 4]) -> Result<()> {
        let [x0, y0, x1, y1] = area;
        let corners = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(Into::into);
        let is_an_area = area.iter().all(|number| number.is_finite()) && x0 != x1 && y0 != y1;
        if !is_an_area || self.map.grid.geometry().cells_around(corners).cells().next().is_none() {
            return Err(Error::Refused(format!("the crop {area:?} covers no part of the map")));
        }
        self.crop = Some(area);
        Ok(())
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
        self.for_row(None, options)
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
        self.changed(self.profile.clone(), &steps)
    }

    pub(crate) fn changed(&self, mut profile: Profile, steps: &[Parameters]) -> Result<Profile> {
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
        let picture = wideberth_map::Picture::new(costmap).rows_down(self.is_in_cells());
        self.crop.into_iter().fold(picture, wideberth_map::Picture::crop)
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
