//! A planner that is another program. `docs/performance.md` says what it is given.

use std::fmt::Write;
use std::process::Command;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use wideberth_core::{Occupancy, Request};

use crate::cases::Case;

#[derive(Clone)]
pub(crate) struct Outsider {
    pub(crate) name: String,
    program: String,
}

impl FromStr for Outsider {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, program) = text.split_once('=').ok_or("it must be NAME=PROGRAM")?;
        Ok(Self { name: name.into(), program: program.into() })
    }
}

impl Outsider {
    /// The seconds that it takes for all the requests.
    pub(crate) fn time(&self, case: &Case, requests: &[Request]) -> Result<f64> {
        let geometry = case.grid.geometry();
        let resolution = geometry.resolution();
        let mut text = format!(
            "{} {} {resolution} {} {}\n",
            geometry.width(),
            geometry.height(),
            case.radius,
            requests.len()
        );
        for request in requests {
            let [from, to] = [request.start, request.goal]
                .map(|end| geometry.to_grid(end.position).map(|cells| cells * resolution));
            writeln!(text, "{} {} {} {}", from[0], from[1], to[0], to[1])?;
        }
        let cells = case.grid.cells().map(|cell| u8::from(cell != Occupancy::Free));
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text.bytes().chain(cells).collect::<Vec<_>>())?;
        let output = Command::new(&self.program)
            .arg(file.path())
            .output()
            .with_context(|| format!("cannot run {}", self.program))?;
        ensure!(
            output.status.success(),
            "{} failed: {}",
            self.name,
            String::from_utf8_lossy(&output.stderr)
        );
        let printed = String::from_utf8_lossy(&output.stdout);
        let last = printed.split_whitespace().last().unwrap_or_default();
        last.parse().with_context(|| format!("{} printed {last:?}, not seconds", self.name))
    }
}
