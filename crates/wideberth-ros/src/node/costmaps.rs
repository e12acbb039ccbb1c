//! Publishes costmaps from a thread of its own, since a large one takes a while to write out.

use std::sync::mpsc;

use anyhow::Result;
use r2r::Node;
use r2r::std_msgs::msg::Header;
use wideberth_core::Costmap;
use wideberth_settings::Settings;

use crate::publisher::{LATCHED, Publisher};
use crate::{convert, workers};

pub(crate) struct Costmaps(Option<mpsc::Sender<(Header, Costmap)>>);

impl Costmaps {
    pub(crate) fn new(node: &mut Node, settings: &Settings) -> Result<Self> {
        let wiring = &settings.wiring;
        if wiring.nav2 && wiring.external_costmap {
            return Ok(Self(None));
        }
        let grid = Publisher::new(
            node,
            if wiring.nav2 { "global_costmap/costmap" } else { "costmap" },
            LATCHED,
        )?;
        #[cfg(nav2)]
        let raw = wiring
            .nav2
            .then(|| Publisher::new(node, "global_costmap/costmap_raw", LATCHED))
            .transpose()?;
        let (sender, receiver) = mpsc::channel::<(Header, Costmap)>();
        std::thread::Builder::new().name("costmaps".into()).spawn(move || {
            workers::yield_to_requests();
            while let Ok(first) = receiver.recv() {
                let (header, costmap) = receiver.try_iter().last().unwrap_or(first);
                let geometry = *costmap.geometry();
                let costs = wideberth_nav2::cost::of_all(&costmap);
                // Held any longer, the snapshot would make the next update copy the map.
                drop(costmap);
                grid.send(&convert::grid(
                    header.clone(),
                    &geometry,
                    costs.iter().map(|&cost| occupancy(cost)).collect(),
                ));
                #[cfg(nav2)]
                if let Some(raw) = &raw {
                    raw.send(&convert::raw_costmap(header, &geometry, costs));
                }
            }
        })?;
        Ok(Self(Some(sender)))
    }

    pub(crate) fn publish(&self, header: Header, costmap: Costmap) {
        if let Some(sender) = &self.0 {
            sender.send((header, costmap)).ok();
        }
    }
}

/// A cost on the scale of an OccupancyGrid, as Nav2 maps it.
fn occupancy(cost: u8) -> i8 {
    match cost {
        0 => 0,
        253 => 99,
        254 => 100,
        255 => -1,
        soft => (1 + 97 * (u16::from(soft) - 1) / 251) as i8,
    }
}
