//! The flags that commands share, checked once before any work.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wideberth_core::{
    Algorithm, Costmap, CostmapOptions, Error, Objective, OccupancyGrid, PlanOptions, Pose,
    Request, Shape, Unknown,
};
use wideberth_map::{MapFile, MapKind, Picture, read_map};
use wideberth_ros::settings::{Level, Settings};

/// A parser for a flag that takes one of `names`.
pub(crate) fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|word| word.parse::<T>())
}

/// A position from the command line, with or without a heading.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) pose: Pose,
    pub(crate) has_yaw: bool,
}

impl Place {
    pub(crate) fn new(numbers: &[f64]) -> Option<Self> {
        let pose = match *numbers {
            [x, y] => Pose::new(x, y, 0.0),
            [x, y, yaw] => Pose::new(x, y, yaw),
            _ => return None,
        };
        pose.is_finite().then_some(Self { pose, has_yaw: numbers.len() == 3 })
    }

    /// Without a heading at the goal, the path ends facing the way it arrives.
    pub(crate) fn request_from(self, start: Pose, options: PlanOptions) -> Request {
        let mut request = Request::new(start, self.pose).with_options(options);
        request.options.use_final_approach_orientation |= !self.has_yaw;
        request
    }
}

impl FromStr for Place {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Option<Vec<f64>> =
            text.split(',').map(|number| number.trim().parse().ok()).collect();
        numbers
            .as_deref()
            .and_then(Self::new)
            .ok_or("expected X,Y or X,Y,YAW in finite numbers, such as -1.5,2")
    }
}

/// The robot and the map's costs.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Robot and costs", allow_negative_numbers = true)]
pub(crate) struct RobotFlags {
    /// Metres to keep from every obstacle [default: 0.22; 0 on .map and .txt]
    #[arg(long, value_name = "M")]
    pub(crate) radius: Option<f64>,
    /// What to be best at [default: safe; shortest on .map and .txt]
    #[arg(long, ignore_case = true, value_parser = choice::<Objective>(Objective::NAMES))]
    pub(crate) objective: Option<Objective>,
    /// How to treat unknown cells and all outside the map [default: obstacle]
    #[arg(long, ignore_case = true, value_parser = choice::<Unknown>(Unknown::NAMES))]
    pub(crate) unknown: Option<Unknown>,
    /// Clearance past which nearness costs nothing [default: the radius + 0.5]
    #[arg(long, value_name = "M")]
    pub(crate) inflation_radius: Option<f64>,
    /// How fast the cost of nearness falls, per metre [default: 3]
    #[arg(long, value_name = "K")]
    pub(crate) cost_scaling: Option<f64>,
    /// How much nearness costs [default: 4]
    #[arg(long, value_name = "W")]
    pub(crate) cost_weight: Option<f64>,
    /// Terrain graded G costs 1 + W·G/100 times as much as free floor [default: 10]
    #[arg(long, value_name = "W")]
    pub(crate) terrain_weight: Option<f64>,
    /// How many times as much an unknown cell costs under `avoid` [default: 5]
    #[arg(long, value_name = "FACTOR")]
    pub(crate) unknown_cost: Option<f64>,
    /// A map whose occupied cells are keep-out zones
    #[arg(long, value_name = "MASK")]
    pub(crate) keep_out: Option<PathBuf>,
    /// A map whose values are terrain costs
    #[arg(long, value_name = "MASK")]
    pub(crate) cost_mask: Option<PathBuf>,
    /// Start from the node's parameter file, or Nav2's; flags override it
    #[arg(long, value_name = "FILE")]
    pub(crate) params: Option<PathBuf>,
}

/// How to plan.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Planning")]
pub(crate) struct PlanFlags {
    /// What the path is made of [default: smooth; grid on .map and .txt]
    #[arg(long, ignore_case = true, value_parser = choice::<Shape>(Shape::NAMES))]
    pub(crate) shape: Option<Shape>,
    /// Metres that a blocked or unreachable goal may move [default: 0]
    #[arg(long, value_name = "M")]
    pub(crate) tolerance: Option<f64>,
    /// The search to run [default: auto, the fastest exact one]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = choice::<Algorithm>(Algorithm::NAMES))]
    pub(crate) algorithm: Option<Algorithm>,
    /// End facing the direction of arrival, even if the goal has a heading
    #[arg(long)]
    pub(crate) use_final_approach_orientation: bool,
    /// Let a start inside a keep-out zone leave it by the shortest way
    #[arg(long)]
    pub(crate) leave_keep_out: bool,
    /// Give the verdict alone, without working out why there is no path
    #[arg(long)]
    pub(crate) no_explain: bool,
    /// Give up on a path after this many seconds [default: never]
    #[arg(long, value_name = "S")]
    pub(crate) timeout: Option<f64>,
}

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

pub(crate) fn load_settings(path: Option<&Path>) -> Result<Settings> {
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
        robot.apply(&mut costmap);
        planning.apply(&mut plan)?;
        costmap.validate_for(map.grid.geometry().resolution())?;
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
        Ok(Self { map, costmap, plan, settings, keep_out, cost_mask })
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
    pub(crate) fn with(&self, robot: &RobotFlags, planning: &PlanFlags) -> Result<(CostmapOptions, PlanOptions)> {
        let (mut costmap, mut plan) = (self.costmap, self.plan);
        robot.apply(&mut costmap);
        planning.apply(&mut plan)?;
        costmap.validate_for(self.map.grid.geometry().resolution())?;
        Ok((costmap, plan))
    }

    pub(crate) fn build_costmap(&self) -> Result<Costmap> {
        Ok(Costmap::new(self.grid(), &self.costmap)?)
    }

    pub(crate) fn picture<'a>(&self, costmap: &'a Costmap) -> Picture<'a> {
        Picture::new(costmap).rows_down(self.map.kind != MapKind::MapServer)
    }

    /// The name of the map's unit of length.
    pub(crate) fn unit(&self) -> &'static str {
        if self.map.kind == MapKind::MapServer { "m" } else { "cells" }
    }
}

impl RobotFlags {
    pub(crate) fn apply(&self, options: &mut CostmapOptions) {
        options.radius = self.radius.unwrap_or(options.radius);
        options.objective = self.objective.unwrap_or(options.objective);
        options.unknown = self.unknown.unwrap_or(options.unknown);
        options.inflation_radius = self.inflation_radius.or(options.inflation_radius);
        options.cost_scaling = self.cost_scaling.unwrap_or(options.cost_scaling);
        options.cost_weight = self.cost_weight.unwrap_or(options.cost_weight);
        options.terrain_weight = self.terrain_weight.unwrap_or(options.terrain_weight);
        options.unknown_cost = self.unknown_cost.unwrap_or(options.unknown_cost);
    }
}

impl PlanFlags {
    pub(crate) fn apply(&self, options: &mut PlanOptions) -> Result<()> {
        options.shape = self.shape.unwrap_or(options.shape);
        options.tolerance = self.tolerance.unwrap_or(options.tolerance);
        options.algorithm = self.algorithm.unwrap_or(options.algorithm);
        options.use_final_approach_orientation |= self.use_final_approach_orientation;
        options.leave_keep_out |= self.leave_keep_out;
        options.explain &= !self.no_explain;
        if let Some(seconds) = self.timeout {
            Error::check_range("timeout", seconds, 0.0, 1e6)?;
            options.timeout = (seconds > 0.0).then(|| Duration::from_secs_f64(seconds));
        }
        Ok(options.validate()?)
    }
}

/// How many threads plan.
#[derive(clap::Args)]
pub(crate) struct Threads {
    /// Threads to plan on; the results are the same at any number [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub(crate) fn start(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into());
        pool.build_global().context("cannot start the threads")
    }
}

/// Checks a picture's name as soon as the flags are read.
pub(crate) fn picture_name(text: &str) -> Result<PathBuf, String> {
    Picture::check_name(text.as_ref()).map(|()| text.into()).map_err(|error| error.cause)
}
