//! `wideberth masks`: a site's zones for Nav2's filters.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use wideberth_map::counted;
use wideberth_site::{mask_files, write_masks};

use crate::flags::PlanFlags;
use crate::loading::load_setup;
use crate::options::{MAP_OR_SITE, RobotFlags};

/// Write the keep-out and slow zones as Nav2's filter masks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wideberth masks site.yaml --output masks")]
pub(crate) struct Arguments {
    #[arg(value_name = "MAP_OR_SITE", help = MAP_OR_SITE)]
    map: PathBuf,
    /// Where to write the masks and their parameters
    #[arg(long, value_name = "FOLDER")]
    pub(crate) output: PathBuf,
    #[command(flatten)]
    robot: RobotFlags,
}

pub(crate) fn run(
    Arguments { map, output, robot }: &Arguments,
    out: &mut impl Write,
) -> Result<bool> {
    let setup = load_setup(map, robot, &PlanFlags::default())?;
    std::fs::create_dir_all(output)
        .with_context(|| format!("{}: cannot be made", output.display()))?;
    let [keep_out, slow] = write_masks(&setup, output)?;
    let parameters = mask_files(output).pop().unwrap_or_default();
    let image = if robot.keep_out.is_some() { ", with the given keep-out mask" } else { "" };
    writeln!(
        out,
        "wrote the masks of {} and {}{image}; {} has the parameters",
        counted(keep_out, "keep-out zone"),
        counted(slow, "slow zone"),
        parameters.display()
    )?;
    Ok(true)
}
