//! The topics that the node publishes, and their QoS.

use std::time::Duration;

use anyhow::Result;
use r2r::diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus, KeyValue};
use r2r::nav_msgs::msg::{GridCells, OccupancyGrid, Path};
use r2r::visualization_msgs::msg::MarkerArray;
use r2r::{Node, QosProfile};
use wideberth_core::Occupancy;
use wideberth_service::{Answer, Health};
use wideberth_settings::{Level, Settings};

use crate::costmaps::Costmaps;
use crate::publisher::{LATCHED, Publisher};
use crate::{convert, markers};

struct RobotPublishers {
    plan: Publisher<Path>,
    markers: Publisher<MarkerArray>,
}

pub(crate) struct Publishers {
    pub(crate) costmaps: Costmaps,
    pub(crate) explored: Publisher<GridCells>,
    robots: Vec<RobotPublishers>,
    diagnostics: Publisher<DiagnosticArray>,
    node_name: String,
    nav2: bool,
}

impl Publishers {
    /// Also publishes `own_map`, once.
    pub(crate) fn new(
        node: &mut Node,
        settings: &Settings,
        own_map: Option<wideberth_core::OccupancyGrid>,
    ) -> Result<Self> {
        if let Some(map) = own_map {
            let header = convert::header(&settings.global_frame, Duration::ZERO);
            let values = map.cells().map(Occupancy::value);
            Publisher::<OccupancyGrid>::new(node, &settings.wiring.map_topic, LATCHED)?
                .send(&convert::grid(header, map.geometry(), values.collect()));
        }
        let nav2 = settings.wiring.nav2;
        let mut robots = Vec::new();
        for robot in &settings.robots {
            robots.push(RobotPublishers {
                plan: Publisher::new(
                    node,
                    &robot.topic("plan"),
                    if nav2 { LATCHED.volatile() } else { LATCHED },
                )?,
                markers: Publisher::new(node, &robot.topic("plan_markers"), LATCHED)?,
            });
        }
        Ok(Self {
            costmaps: Costmaps::new(node, settings)?,
            explored: Publisher::new(node, "explored", LATCHED)?,
            robots,
            diagnostics: Publisher::new(node, "/diagnostics", QosProfile::default())?,
            node_name: node.fully_qualified_name()?,
            nav2,
        })
    }

    /// Alone, a failure publishes an empty path, so that a stale one never stands. Nav2's
    /// planner publishes only what it found.
    pub(crate) fn route(&self, robot: usize, stamp: Duration, answer: &Answer) {
        let own = &self.robots[robot];
        if answer.result.is_ok() || !self.nav2 {
            own.plan.send(&convert::path(stamp, answer));
        }
        own.markers.send(&markers::of(answer));
    }

    pub(crate) fn diagnostics(&self, stamp: Duration, health: &Health) {
        let status = DiagnosticStatus {
            level: match health.level {
                Level::Info => 0,
                Level::Warn => 1,
                Level::Error => 2,
            },
            name: format!("{}: planner", self.node_name),
            message: health.summary.clone(),
            hardware_id: "none".into(),
            values: health
                .figures
                .iter()
                .cloned()
                .map(|(key, value)| KeyValue { key, value })
                .collect(),
        };
        self.diagnostics
            .send(&DiagnosticArray { header: convert::header("", stamp), status: vec![status] });
    }
}
