//! Checked lanes, as users are told of them.

use std::path::Path;

use serde_json::{Value, json};
use wideberth_core::{Cancel, Costmap};
use wideberth_map::{LaneChoice, coordinates, counted, on_one_line, read_graph_with};
use wideberth_tasks::{Finding, LaneGraph, check_lanes, make_lanes};

use crate::error::{Error, Result};
use crate::setup::Setup;

/// The text has so many findings of each kind.
const MOST_OF_A_KIND: usize = 20;

/// A graph, and all that is wrong with it.
pub struct Lanes {
    pub graph: LaneGraph,
    pub findings: Vec<Finding>,
    /// For one that was made: trips on it over free ones, on average and at worst.
    pub stretch: Option<[f64; 2]>,
}

impl Lanes {
    /// `tell` hears what is left out of the file.
    pub fn read(
        setup: &Setup,
        costmap: &Costmap,
        path: &Path,
        mut choice: LaneChoice,
        tell: impl FnMut(String),
    ) -> Result<Self> {
        choice.map = setup
            .map
            .image
            .as_ref()
            .map(|image| (image.to_string_lossy().into(), *setup.map.grid.geometry()));
        let graph = read_graph_with(path, &choice, tell)?.lanes;
        let findings =
            check_lanes(costmap, &graph).map_err(|error| Error::from(error).in_file(path, None))?;
        Ok(Self { graph, findings, stretch: None })
    }

    /// `progress` hears the share that is done.
    pub fn make(
        setup: &Setup,
        costmap: &Costmap,
        cancel: &Cancel,
        progress: impl Fn(f64),
    ) -> Result<Self> {
        let made = make_lanes(costmap, setup.plan, cancel, progress)?;
        if made.graph.lanes.is_empty() {
            return Err(Error::Refused(
                "there is no path between any two places that lie apart, so there are no lanes"
                    .into(),
            ));
        }
        let stretch = Some([made.mean_stretch, made.worst_stretch]);
        Ok(Self { findings: check_lanes(costmap, &made.graph)?, graph: made.graph, stretch })
    }

    pub fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.kind.is_a_fault())
    }

    /// Other programs depend on the names.
    pub fn record(&self) -> Value {
        let finding = |it: &Finding| {
            let lanes = Vec::from_iter(it.lanes.iter().map(|&lane| &self.graph.lanes[lane].id));
            json!({"kind": it.kind.name(), "fault": it.kind.is_a_fault(), "at": [it.at.x, it.at.y], "lanes": lanes, "message": it.message})
        };
        let mut record = json!({
            "status": if self.faults().count() == 0 { "ok" } else { "faults" },
            "nodes": self.graph.nodes.len(),
            "lanes": self.graph.lanes.len(),
            "findings": Vec::from_iter(self.findings.iter().map(finding)),
        });
        if let Some([mean, worst]) = self.stretch {
            (record["mean_stretch"], record["worst_stretch"]) = (mean.into(), worst.into());
        }
        record
    }

    /// One line.
    pub fn summary(&self) -> String {
        let faults = self.faults().count();
        let stretch = self.stretch.filter(|[mean, _]| mean.is_finite());
        format!(
            "{} and {}: {} and {}{}",
            counted(self.graph.nodes.len(), "node"),
            counted(self.graph.lanes.len(), "lane"),
            counted(faults, "fault"),
            counted(self.findings.len() - faults, "warning"),
            stretch.map_or(String::new(), |[mean, worst]| format!(
                "; trips are {mean:.3} times as long as free ones, and at worst {worst:.2} times"
            )),
        )
    }

    pub fn line(finding: &Finding) -> String {
        on_one_line(&format!(
            "{}: {}, at {}",
            finding.kind.name(),
            finding.message,
            coordinates(finding.at)
        ))
    }

    /// The findings, and last the summary.
    pub fn describe(&self) -> String {
        let mut lines = Vec::new();
        for alike in self.findings.chunk_by(|a, b| a.kind == b.kind) {
            let level = if alike[0].kind.is_a_fault() { "fault  " } else { "warning" };
            lines.extend(
                alike
                    .iter()
                    .take(MOST_OF_A_KIND)
                    .map(|finding| format!("{level} {}", Self::line(finding))),
            );
            lines.extend((alike.len() > MOST_OF_A_KIND).then(|| {
                format!(
                    "{level} {}: and {} more",
                    alike[0].kind.name(),
                    alike.len() - MOST_OF_A_KIND
                )
            }));
        }
        lines.push(self.summary());
        lines.join("\n")
    }

    #[cfg(feature = "pictures")]
    pub fn picture<'a>(&self, setup: &Setup, costmap: &'a Costmap) -> wideberth_map::Picture<'a> {
        use wideberth_map::Picture;
        const MOST_MARKED: usize = 200;
        let mut colours = vec![Picture::BLUE; self.graph.lanes.len()];
        let colour_of = |finding: &Finding| {
            if finding.kind.is_a_fault() { Picture::RED } else { Picture::ORANGE }
        };
        for finding in self.findings.iter().rev() {
            finding.lanes.iter().for_each(|&lane| colours[lane] = colour_of(finding));
        }
        let mut picture = setup
            .picture(costmap)
            .caption(self.summary())
            .caption("Arrows show the directions. Red: a fault. Orange: a warning.");
        for (lane, colour) in self.graph.lanes.iter().zip(colours) {
            picture = picture.lane(self.graph.line(lane), colour);
        }
        picture = self
            .graph
            .nodes
            .iter()
            .fold(picture, |picture, node| picture.disc(node.at, 0.08, Picture::BLUE, ""));
        self.findings.iter().take(MOST_MARKED).fold(picture, |picture, it| {
            match it.kind.is_a_fault() {
                true => picture.ring(it.at, it.kind.name()),
                false => picture.disc(it.at, 0.15, Picture::ORANGE, it.kind.name()),
            }
        })
    }
}
