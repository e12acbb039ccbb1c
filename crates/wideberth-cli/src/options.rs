//! The flags that commands share, checked once before any work.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use wideberth_core::Error;
use wideberth_map::Picture;

use crate::flags::{CostFlags, Flags};

/// A parser for a flag that takes one of `names`.
pub(crate) fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|word| word.parse::<T>())
}

/// The robot and the map's costs.
#[derive(clap::Args, Clone, Default)]
pub(crate) struct RobotFlags {
    #[command(flatten)]
    pub(crate) options: Flags<CostFlags>,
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

const FILES: &str = "Zones, masks and parameters";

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
