//! A map, its masks and its options, as a user's options and parameter files come to.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wideberth_core::layers::{LayerKind, LayerOptions, Layers};
use wideberth_core::{Costmap, CostmapOptions, OccupancyGrid, PlanOptions, Unknown, Zones};
use wideberth_map::{MapFile, MapKind, Picture, in_cells, read_map, read_zones};
use wideberth_settings::options::COSTS;
use wideberth_settings::{Level, Parameters, Profile, Settings, Value};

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
    keep_out: Option<OccupancyGrid>,
    cost_mask: Option<OccupancyGrid>,
}

/// Tells what there is to say of the file, with the robot that the `options` make of it.
fn load_settings(
    path: Option<&Path>,
    options: &Parameters,
    mut tell: impl FnMut(Level, String),
) -> Result<Settings> {
    let Some(path) = path else { return Ok(Settings::default()) };
    let settings = Settings::from_file(path)?;
    let mut robot = options.clone();
    robot.retain(|name, _| COSTS.1.iter().any(|row| row.name == name));
    let mut notices = settings.overridden(&robot)?.notices;
    notices.sort_by_key(|(level, _)| Reverse(*level));
    let mut unused = Vec::new();
    for (level, notice) in &notices {
        match notice.strip_suffix(" is not honoured").filter(|_| *level == Level::Info) {
            Some(key) => unused.push(key),
            None => tell(*level, format!("{}: {notice}", path.display())),
        }
    }
    if !unused.is_empty() {
        tell(Level::Info, format!("{}: not used: {}", path.display(), unused.join(", ")));
    }
    Ok(settings)
}

impl Setup {
    /// `tell` hears what there is to say of a parameter file.
    pub fn new(map: MapFile, sources: &Sources, tell: impl FnMut(Level, String)) -> Result<Self> {
        let settings = load_settings(sources.params.as_deref(), &sources.options, tell)?;
        let mut profile = Profile::default();
        if sources.params.is_some() {
            profile = settings.profiles[0].clone();
            // A deadline would make results depend on the machine.
            profile.plan.timeout = None;
            profile.plan.dense = false;
        } else if map.kind != MapKind::MapServer {
            let value = |text: &str| text.parse().map_or(text.into(), Value::Integer);
            profile.apply(&IN_CELLS.map(|(name, text)| (name.into(), value(text))).into())?;
        }
        profile.apply(&sources.options)?;
        let Profile { costmap, plan, .. } = profile;
        let mask = |own: &Option<PathBuf>, parameter: &Option<PathBuf>| {
            own.as_ref()
                .or(parameter.as_ref())
                .map(|path| anyhow::Ok(read_map(path)?.grid))
                .transpose()
        };
        let keep_out = mask(&sources.keep_out, &settings.wiring.keep_out)?;
        let cost_mask = mask(&sources.cost_mask, &settings.wiring.cost_mask)?;
        let zones = sources.zones.as_ref().map_or_else(|| settings.read_zones(), read_zones)?;
        let setup = Self { map, costmap, plan, settings, profile, zones, keep_out, cost_mask };
        setup.with(&Parameters::new())?;
        Ok(setup)
    }

    /// A map as the planner should see it: with thresholds and masks applied.
    pub fn dress(&self, grid: OccupancyGrid) -> OccupancyGrid {
        self.dress_for(grid, &self.costmap)
    }

    /// The same, for a robot that may treat unknown cells otherwise.
    pub fn dress_for(&self, mut grid: OccupancyGrid, robot: &CostmapOptions) -> OccupancyGrid {
        self.settings.interpret(&mut grid);
        if self.cost_mask.is_none() && self.keep_out.is_none() {
            return grid;
        }
        let kinds = [LayerKind::Static(Default::default()), LayerKind::Costs, LayerKind::KeepOut];
        let mut layers =
            Layers::new(&kinds.map(LayerOptions::new), None).expect("the options are defaults");
        for (layer, grid) in
            [Some(grid), self.cost_mask.clone(), self.keep_out.clone()].into_iter().enumerate()
        {
            if let Some(grid) = grid {
                layers.set_grid(layer, grid);
            }
        }
        layers.set_unknown_is_free(robot.unknown == Unknown::Free);
        layers.compose().expect("a layer has a map")
    }

    pub fn grid(&self) -> OccupancyGrid {
        self.dress(self.map.grid.clone())
    }

    /// Its options with some of them changed, checked for its map.
    pub fn with(&self, options: &Parameters) -> Result<(CostmapOptions, PlanOptions)> {
        self.with_both(options, &Parameters::new())
    }

    /// The same, with further changes on top.
    pub fn with_both(
        &self,
        options: &Parameters,
        further: &Parameters,
    ) -> Result<(CostmapOptions, PlanOptions)> {
        let mut profile = self.profile.clone();
        profile.apply(options)?;
        if !further.is_empty() {
            profile.apply(further)?;
        }
        let Profile { costmap, plan, .. } = profile;
        costmap.validate_for(self.map.grid.geometry().resolution())?;
        plan.search.validate_for(costmap.radius)?;
        ensure!(
            !(costmap.steers() && plan.search.corner_cutting),
            "corner cutting is for a disc of radius 0"
        );
        Ok((costmap, plan))
    }

    /// A message of the library's, in the map's unit.
    pub fn worded(&self, message: &str) -> String {
        if self.is_in_cells() { in_cells(message) } else { message.into() }
    }

    pub fn build_costmap(&self) -> Result<Costmap> {
        Ok(Costmap::with_zones(self.grid(), &self.costmap, &self.zones)?)
    }

    pub fn picture<'a>(&self, costmap: &'a Costmap) -> Picture<'a> {
        Picture::new(costmap).rows_down(self.is_in_cells())
    }

    /// Whether coordinates are columns, and rows from the top.
    pub fn is_in_cells(&self) -> bool {
        self.map.kind != MapKind::MapServer
    }

    /// The name of the map's unit of length.
    pub fn unit(&self) -> &'static str {
        if self.is_in_cells() { "cells" } else { "m" }
    }
}
