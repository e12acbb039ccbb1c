//! The flags that commands share, checked once before any work.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wideberth_core::{
    Algorithm, CostmapOptions, Error, Heuristic, Neighbours, Objective, PlanOptions, Pose, Request,
    SearchOptions, Shape, StepCosts, Ties, Unknown,
};
use wideberth_map::Picture;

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
    /// The cells that a step can reach [default: 8]
    #[arg(long, alias = "neighbors", help_heading = TEXTBOOK, value_parser = choice::<Neighbours>(Neighbours::NAMES))]
    pub(crate) neighbours: Option<Neighbours>,
    /// What a straight and a diagonal step cost [default: exact]
    #[arg(long, help_heading = TEXTBOOK, ignore_case = true, value_parser = choice::<StepCosts>(StepCosts::NAMES))]
    pub(crate) step_costs: Option<StepCosts>,
    /// Let diagonal steps touch a corner; at radius 0 only, and OUTSIDE THE GUARANTEE
    #[arg(long, help_heading = TEXTBOOK)]
    pub(crate) corner_cutting: bool,
    #[command(flatten)]
    pub(crate) ranking: RankFlags,
}

const TEXTBOOK: &str = "The textbook's choices";

/// How a classic search ranks its open nodes.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = TEXTBOOK)]
pub(crate) struct RankFlags {
    /// The estimate of the rest of the way [default: auto, the best that never overestimates]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = choice::<Heuristic>(Heuristic::NAMES))]
    pub(crate) heuristic: Option<Heuristic>,
    /// What weighted-astar multiplies that estimate by [default: 2]
    #[arg(long, value_name = "W")]
    pub(crate) heuristic_weight: Option<f64>,
    /// Of equal ranks, take the one seen first or last [default: last]
    #[arg(long, ignore_case = true, value_parser = choice::<Ties>(Ties::NAMES))]
    pub(crate) ties: Option<Ties>,
}

impl RankFlags {
    pub(crate) fn apply(&self, options: &mut SearchOptions) {
        options.heuristic = self.heuristic.unwrap_or(options.heuristic);
        options.heuristic_weight = self.heuristic_weight.unwrap_or(options.heuristic_weight);
        options.ties = self.ties.unwrap_or(options.ties);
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
        options.search.neighbours = self.neighbours.unwrap_or(options.search.neighbours);
        options.search.step_costs = self.step_costs.unwrap_or(options.search.step_costs);
        options.search.corner_cutting |= self.corner_cutting;
        self.ranking.apply(&mut options.search);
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
