//! The topics that the node publishes for all its robots, and their QoS.

use std::time::Duration;

use anyhow::Result;
use r2r::diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus, KeyValue};
use r2r::nav_msgs::msg::{GridCells, OccupancyGrid, Path};
use r2r::tf2_msgs::msg::TFMessage;
use r2r::visualization_msgs::msg::MarkerArray;
use r2r::{Node, QosProfile};
use wideberth_core::{Costmap, Occupancy, Zones};
use wideberth_service::Health;
use wideberth_settings::{Level, Settings};

use crate::costmaps::Costmaps;
use crate::publisher::{LATCHED, Publisher};
use crate::{convert, markers};

pub(crate) struct Publishers {
    pub(crate) costmaps: Costmaps,
    pub(crate) explored: Publisher<GridCells>,
    pub(crate) coverage: Publisher<Path>,
    pub(crate) traffic: Option<Publisher<MarkerArray>>,
    zones: Publisher<MarkerArray>,
    places: Publisher<TFMessage>,
    /// The zones that are drawn, and in which frame.
    shown: Option<(Zones, String)>,
    diagnostics: Publisher<DiagnosticArray>,
    node_name: String,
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
        let publishers = Self {
            costmaps: Costmaps::new(node, settings)?,
            explored: Publisher::new(node, "explored", LATCHED)?,
            coverage: Publisher::new(node, "coverage", LATCHED)?,
            traffic: settings
                .node
                .coordinate
                .then(|| Publisher::new(node, "traffic_markers", LATCHED))
                .transpose()?,
            zones: Publisher::new(node, "zone_markers", LATCHED)?,
            places: Publisher::new(node, "tf_static", LATCHED)?,
            shown: None,
            diagnostics: Publisher::new(node, "/diagnostics", QosProfile::default())?,
            node_name: node.fully_qualified_name()?,
        };
        publishers.clear_explored(&settings.global_frame);
        Ok(publishers)
    }

    pub(crate) fn show_zones(&mut self, frame: &str, costmap: &Costmap) {
        let wanted = Some((costmap.zones().clone(), frame.into()));
        if self.shown != wanted {
            self.zones.send(&markers::zones(frame, costmap));
            let stations = costmap.zones().stations();
            if !stations.is_empty() {
                self.places.send(&convert::frames(frame, stations));
            }
            self.shown = wanted;
        }
    }

    pub(crate) fn clear_explored(&self, frame: &str) {
        self.explored.send(&convert::cells(
            convert::header(frame, Duration::ZERO),
            1.0,
            Vec::new(),
        ));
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
