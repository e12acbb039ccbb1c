//! A map, its masks and its options, as the flags and parameter files come to.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wideberth_core::{Costmap, CostmapOptions, Objective, OccupancyGrid, PlanOptions, Shape};
use wideberth_map::{MapFile, MapKind, Picture, read_map};
use wideberth_ros::settings::{Level, Settings};

use crate::options::{PlanFlags, RobotFlags};

/// A map with its masks, and the options that the flags come to.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) map: MapFile,
    pub(crate) costmap: CostmapOptions,
    pub(crate) plan: PlanOptions,
    pub(crate) settings: Settings,
    keep_out: Option<OccupancyGrid>,
    cost_mask: Option<OccupancyGrid>,
}

pub(crate) fn load_map(path: &Path) -> Result<MapFile> {
    let map = read_map(path)?;
    map.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(map)
}

fn load_settings(path: Option<&Path>) -> Result<Settings> {
    let Some(path) = path else { return Ok(Settings::default()) };
    let settings = Settings::from_file(path)?;
    for (level, notice) in &settings.notices {
        eprintln!(
            "{}: {}: {notice}",
            if *level == Level::Info { "note" } else { "warning" },
            path.display()
        );
    }
    Ok(settings)
}

impl Setup {
    pub(crate) fn load(map: &Path, robot: &RobotFlags, planning: &PlanFlags) -> Result<Self> {
        Self::new(load_map(map)?, robot, planning)
    }

    pub(crate) fn new(map: MapFile, robot: &RobotFlags, planning: &PlanFlags) -> Result<Self> {
        let settings = load_settings(robot.params.as_deref())?;
        let (mut costmap, mut plan) = (CostmapOptions::default(), PlanOptions::default());
        if robot.params.is_some() {
            (costmap, plan) = (settings.profiles[0].costmap, settings.profiles[0].plan);
            // A deadline would make results depend on the machine.
            (plan.timeout, plan.dense) = (None, false);
        } else if map.kind != MapKind::MapServer {
            (costmap.radius, costmap.objective, plan.shape) =
                (0.0, Objective::Shortest, Shape::Grid);
        }
        let mask = |flag: &Option<PathBuf>, parameter: &Option<PathBuf>| {
            flag.as_ref()
                .or(parameter.as_ref())
                .map(|path| anyhow::Ok(read_map(path)?.grid))
                .transpose()
        };
        let (keep_out, cost_mask) = (
            mask(&robot.keep_out, &settings.wiring.keep_out)?,
            mask(&robot.cost_mask, &settings.wiring.cost_mask)?,
        );
        let mut setup = Self { map, costmap, plan, settings, keep_out, cost_mask };
        (setup.costmap, setup.plan) = setup.with(robot, planning)?;
        Ok(setup)
    }

    /// A map as the planner should see it: with thresholds and masks applied.
    pub(crate) fn dress(&self, mut grid: OccupancyGrid) -> OccupancyGrid {
        self.settings.interpret(&mut grid);
        self.cost_mask.iter().for_each(|mask| grid.apply_costs(mask));
        self.keep_out.iter().for_each(|mask| grid.apply_keep_out(mask));
        grid
    }

    pub(crate) fn grid(&self) -> OccupancyGrid {
        self.dress(self.map.grid.clone())
    }

    /// The same map and masks under further flags.
    pub(crate) fn with(
        &self,
        robot: &RobotFlags,
        planning: &PlanFlags,
    ) -> Result<(CostmapOptions, PlanOptions)> {
        let (mut costmap, mut plan) = (self.costmap, self.plan);
        robot.apply(&mut costmap);
        planning.apply(&mut plan)?;
        costmap.validate_for(self.map.grid.geometry().resolution())?;
        plan.search.validate_for(costmap.radius)?;
        Ok((costmap, plan))
    }

    pub(crate) fn build_costmap(&self) -> Result<Costmap> {
        Ok(Costmap::new(self.grid(), &self.costmap)?)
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
