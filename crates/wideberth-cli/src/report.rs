//! Results on standard output.

use std::io::{self, Write};

use serde::Serialize;
use wideberth_core::Costmap;
use wideberth_map::{AsciiMap, MapKind};
use wideberth_site::{Outcome, Setup, summary};

/// Writes one line of JSON.
pub(crate) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// A result in one line, and above it the path on the map if that is ASCII art.
pub(crate) fn text(
    out: &mut impl Write,
    setup: &Setup,
    costmap: &Costmap,
    outcome: &Outcome,
) -> io::Result<()> {
    if let (Ok(plan), MapKind::Ascii) = (outcome, setup.map.kind) {
        write!(
            out,
            "{}",
            AsciiMap::draw(costmap.grid(), &plan.path.positions().collect::<Vec<_>>())
        )?;
    }
    writeln!(out, "{}", summary(outcome, setup))
}
