//! What the node reads from its ROS arguments itself. r2r sees only some sections of a parameter
//! file, and none that is meant for Nav2's costmap.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result};
use wideberth_settings::ParameterFile;

/// The name of the node that holds the parameters of Nav2's costmap, and of its namespace.
pub(crate) const COSTMAP_NODE: &str = "global_costmap";

pub(crate) struct Arguments {
    /// Those between `--ros-args` and `--`.
    for_ros: Vec<OsString>,
}

impl Arguments {
    pub(crate) fn of_this_process() -> Self {
        let mut is_for_ros = false;
        let keep = |argument: &OsString| {
            is_for_ros = argument == "--ros-args" || is_for_ros && argument != "--";
            is_for_ros
        };
        Self { for_ros: std::env::args_os().filter(keep).collect() }
    }

    pub(crate) fn wants_rosout(&self) -> bool {
        !self.for_ros.iter().any(|argument| argument == "--disable-rosout-logs")
    }

    /// The files and the `-p` rules, of which the later wins.
    pub(crate) fn parameters(&self) -> Result<ParameterFile> {
        let mut all = ParameterFile::default();
        for pair in self.for_ros.windows(2) {
            match pair[0].to_str() {
                Some("--params-file") => all.append(ParameterFile::read(pair[1].as_ref())?),
                Some("-p" | "--param") => all.add_rule(&pair[1].to_string_lossy())?,
                _ => {}
            }
        }
        Ok(all)
    }

    /// A rule such as `__ns:=/rover` renames every node of a process, and r2r cannot exempt one.
    /// The first rule that fits wins, so the process starts again with rules for the costmap's
    /// node in front. It keeps its id.
    pub(crate) fn shield_costmap_node(&self) -> Result<()> {
        let remappings =
            self.for_ros.windows(2).filter(|pair| pair[0] == "-r" || pair[0] == "--remap");
        let rules: Vec<&str> = remappings.filter_map(|pair| pair[1].to_str()).collect();
        let name_rule = format!("{COSTMAP_NODE}:__node:={COSTMAP_NODE}");
        if rules.contains(&&*name_rule) || !rules.iter().any(|rule| rule.starts_with("__")) {
            return Ok(());
        }
        let namespace =
            rules.iter().find_map(|rule| Some(rule.split_once("__ns:=")?.1)).unwrap_or_default();
        let namespace_rule =
            format!("{COSTMAP_NODE}:__ns:={}/{COSTMAP_NODE}", namespace.trim_end_matches('/'));
        let error = Command::new(std::env::current_exe()?)
            .args(["--ros-args", "-r", &name_rule, "-r", &namespace_rule, "--"])
            .args(std::env::args_os().skip(1))
            .exec();
        Err(error).context("cannot start again with the names of the costmap's node")
    }
}
