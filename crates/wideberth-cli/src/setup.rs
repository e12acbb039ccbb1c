//! A map, its masks and its options, as the flags and parameter files come to.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wideberth_core::layers::{LayerKind, LayerOptions, Layers};
use wideberth_core::{Costmap, CostmapOptions, Drive, OccupancyGrid, PlanOptions, Unknown, Zones};
use wideberth_map::{MapFile, MapKind, Picture, in_cells, read_map, read_zones};
use wideberth_settings::{Level, Parameters, Profile, Settings};

use crate::console;
use crate::flags::{self, IN_CELLS, PlanFlags};
use crate::options::RobotFlags;

/// A map with its masks, and the options that the flags come to.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) map: MapFile,
    pub(crate) costmap: CostmapOptions,
    pub(crate) plan: PlanOptions,
    pub(crate) settings: Settings,
    /// What `costmap` and `plan` were made from, for cases that set further options.
    pub(crate) profile: Profile,
    pub(crate) zones: Zones,
    keep_out: Option<OccupancyGrid>,
    cost_mask: Option<OccupancyGrid>,
}

pub(crate) fn load_map(path: &Path) -> Result<MapFile> {
    let map = read_map(path)?;
    map.warnings.iter().for_each(console::warn);
    Ok(map)
}

/// Tells what there is to say of the file, with the robot that the `flags` make of it.
fn load_settings(path: Option<&Path>, flags: &Parameters) -> Result<Settings> {
    let Some(path) = path else { return Ok(Settings::default()) };
    let settings = Settings::from_file(path)?;
    let mut notices = settings.overridden(flags)?.notices;
    notices.sort_by_key(|(level, _)| Reverse(*level));
    let (harmless, serious): (Vec<_>, Vec<_>) =
        notices.into_iter().partition(|(level, _)| *level == Level::Info);
    serious
        .iter()
        .for_each(|(_, notice)| console::warn(format_args!("{}: {notice}", path.display())));
    let mut unused = Vec::new();
    for (_, note) in &harmless {
        match note.strip_suffix(" is not honoured") {
            Some(key) => unused.push(key),
            None => console::tell(format_args!("note: {}: {note}", path.display())),
        }
    }
    if !unused.is_empty() {
        console::tell(format_args!("note: {}: not used: {}", path.display(), unused.join(", ")));
    }
    Ok(settings)
}

impl Setup {
    pub(crate) fn load(map: &Path, robot: &RobotFlags, planning: &PlanFlags) -> Result<Self> {
        Self::new(load_map(map)?, robot, planning)
    }

    pub(crate) fn new(map: MapFile, robot: &RobotFlags, planning: &PlanFlags) -> Result<Self> {
        let settings = load_settings(robot.params.as_deref(), &robot.options.given)?;
        let mut profile = Profile::default();
        if robot.params.is_some() {
            profile = settings.profiles[0].clone();
            // A deadline would make results depend on the machine.
            profile.plan.timeout = None;
            profile.plan.dense = false;
        } else if map.kind != MapKind::MapServer {
            let value = |text: &str| flags::number(text).unwrap_or(text.into());
            profile.apply(&IN_CELLS.map(|(name, text)| (name.into(), value(text))).into())?;
        }
        let given = robot.options.given.clone().into_iter().chain(planning.given.clone());
        profile.apply(&given.collect())?;
        let Profile { costmap, plan, .. } = profile;
        let mask = |flag: &Option<PathBuf>, parameter: &Option<PathBuf>| {
            flag.as_ref()
                .or(parameter.as_ref())
                .map(|path| anyhow::Ok(read_map(path)?.grid))
                .transpose()
        };
        let keep_out = mask(&robot.keep_out, &settings.wiring.keep_out)?;
        let cost_mask = mask(&robot.cost_mask, &settings.wiring.cost_mask)?;
        let zones = robot.zones.as_ref().map_or_else(|| settings.read_zones(), read_zones)?;
        let setup = Self { map, costmap, plan, settings, profile, zones, keep_out, cost_mask };
        setup.with(&Parameters::new())?;
        Ok(setup)
    }

    /// A map as the planner should see it: with thresholds and masks applied.
    pub(crate) fn dress(&self, grid: OccupancyGrid) -> OccupancyGrid {
        self.dress_for(grid, &self.costmap)
    }

    /// The same, for a robot that may treat unknown cells otherwise.
    pub(crate) fn dress_for(
        &self,
        mut grid: OccupancyGrid,
        robot: &CostmapOptions,
    ) -> OccupancyGrid {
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

    pub(crate) fn grid(&self) -> OccupancyGrid {
        self.dress(self.map.grid.clone())
    }

    /// Its options with some of them changed, checked for its map.
    pub(crate) fn with(&self, options: &Parameters) -> Result<(CostmapOptions, PlanOptions)> {
        self.with_both(options, &Parameters::new())
    }

    /// The same, with further changes on top.
    pub(crate) fn with_both(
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

    /// Plans a parameter file's robot as the disc that encloses it, for work that knows no headings.
    pub(crate) fn make_round(&mut self, why: &str) {
        console::warn(format_args!("{why}, so the robot counts as the disc that encloses it"));
        self.costmap.drive = Drive::Disc;
        self.costmap.turning_radius = 0.0;
    }

    /// A message of the library's, in the map's unit.
    pub(crate) fn worded(&self, message: &str) -> String {
        if self.is_in_cells() { in_cells(message) } else { message.into() }
    }

    pub(crate) fn build_costmap(&self) -> Result<Costmap> {
        Ok(Costmap::with_zones(self.grid(), &self.costmap, &self.zones)?)
    }

    pub(crate) fn picture<'a>(&self, costmap: &'a Costmap) -> Picture<'a> {
        Picture::new(costmap).rows_down(self.is_in_cells())
    }

    /// Whether coordinates are columns, and rows from the top.
    pub(crate) fn is_in_cells(&self) -> bool {
        self.map.kind != MapKind::MapServer
    }

    /// The name of the map's unit of length.
    pub(crate) fn unit(&self) -> &'static str {
        if self.is_in_cells() { "cells" } else { "m" }
    }
}
