//! The flags that commands share, checked once before any work.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wideberth_core::Error;
use wideberth_map::{LaneChoice, Picture};
use wideberth_site::{CoverOptions, Setup};

use crate::flags::{CostFlags, Flags};

/// A parser for a flag that takes one of `names`.
pub(crate) fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|word| word.parse::<T>())
}

pub(crate) const MAP_OR_SITE: &str =
    "A site file, a map_server YAML, a Moving AI .map, or ASCII art in a .txt";

pub(crate) const SPOT: &str = "X,Y[,YAW]|PLACE";

/// The robot and the map's costs.
#[derive(clap::Args, Clone, Default)]
pub(crate) struct RobotFlags {
    #[command(flatten)]
    pub(crate) options: Flags<CostFlags>,
    /// Plan for this one of the site's `robots`
    #[arg(long, value_name = "NAME", help_heading = FILES)]
    pub(crate) robot: Option<String>,
    /// A zone file: keep-out, one-way, slow, avoided and preferred areas
    #[arg(long, value_name = "FILE", help_heading = FILES)]
    pub(crate) zones: Option<PathBuf>,
    /// A map whose occupied cells are keep-out zones
    #[arg(long, value_name = "MASK", help_heading = FILES)]
    pub(crate) keep_out: Option<PathBuf>,
    /// A map whose values are terrain costs
    #[arg(long, value_name = "MASK", help_heading = FILES)]
    pub(crate) cost_mask: Option<PathBuf>,
    /// Start from the node's parameter file, or Nav2's; flags override it
    #[arg(long, value_name = "FILE", help_heading = FILES)]
    pub(crate) params: Option<PathBuf>,
}

impl RobotFlags {
    /// Whether the flags themselves, and not a parameter file, say how the robot steers.
    pub(crate) fn describe_steering(&self) -> bool {
        ["footprint", "drive", "turning_radius"]
            .iter()
            .any(|&option| self.options.given.contains_key(option))
    }
}

const FILES: &str = "Sites, zones, masks and parameters";

/// The part of the map that a picture shows.
#[derive(clap::Args)]
pub(crate) struct Crop {
    /// Draw only the part between these two opposite corners
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = numbers::<4>)]
    pub(crate) crop: Option<[f64; 4]>,
}

impl Crop {
    pub(crate) fn apply(&self, setup: &mut Setup) -> Result<()> {
        Ok(self.crop.map_or(Ok(()), |area| setup.crop_to(area))?)
    }
}

/// A tool, and the floor that it is for.
#[derive(clap::Args)]
pub(crate) struct ToolFlags {
    /// The width of a round tool that covers the floor
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    tool_width: Option<f64>,
    /// The tool's centre, ahead of the robot's origin and to the left [default: 0,0]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = numbers::<2>, requires = "tool_width")]
    tool_offset: Option<[f64; 2]>,
    /// Corners as in '[[0,0],[4,0],[4,3]]', or the name of a zone [default: the whole floor]
    #[arg(long, value_name = "POLYGON|ZONE", requires = "tool_width")]
    area: Option<String>,
    /// A map whose occupied cells need no more work
    #[arg(long, value_name = "MASK", requires = "tool_width")]
    done: Option<PathBuf>,
    /// Write such a map of all that is covered, as a YAML with a PGM beside it
    #[arg(long, value_name = "MASK", requires = "tool_width")]
    pub(crate) write_done: Option<PathBuf>,
}

impl ToolFlags {
    pub(crate) fn options(&self) -> Option<CoverOptions> {
        let (area, done) = (self.area.clone().map(Into::into), self.done.clone());
        Some(CoverOptions {
            tool_width: self.tool_width?,
            tool_offset: self.tool_offset,
            area,
            done,
            ..CoverOptions::default()
        })
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = PathBuf> {
        self.write_done.iter().flat_map(|mask| [mask.clone(), mask.with_extension("pgm")])
    }
}

fn numbers<const COUNT: usize>(text: &str) -> Result<[f64; COUNT], String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
    numbers
        .and_then(|all| all.try_into().ok())
        .ok_or(format!("expected {COUNT} numbers, with commas between them"))
}

/// Which graph of a file is meant.
#[derive(clap::Args)]
pub(crate) struct GraphFlags {
    /// The level of Open-RMF or the layout of LIF, if there are several
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    /// The graph_idx of Open-RMF or the vehicle type of LIF [default: the first]
    #[arg(long, value_name = "NAME")]
    fleet: Option<String>,
}

impl GraphFlags {
    pub(crate) fn choice(&self) -> LaneChoice {
        let mut choice = LaneChoice::default();
        (choice.level, choice.fleet) = (self.level.clone(), self.fleet.clone());
        choice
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
