//! A tour as users are told of it.

use serde_json::json;
use wideberth_core::Station;
use wideberth_map::{on_one_line, station_named};
use wideberth_tasks::Tour;

use crate::error::{Error, Result};
use crate::record::Record;
use crate::setup::Setup;
use crate::summary::summary;

/// A tour of named places.
pub struct Toured {
    pub tour: Tour,
    /// In the tour's order.
    pub names: Vec<String>,
}

impl Toured {
    /// It begins at the place named `start`, or else at the first. `progress` hears of each trip between two places.
    pub fn plan(
        setup: &Setup,
        costmap: &wideberth_core::Costmap,
        mut places: Vec<Station>,
        (start, is_open): (Option<&str>, bool),
        cancel: &wideberth_core::Cancel,
        progress: impl Fn() + Sync,
    ) -> Result<Self> {
        if let Some(name) = start {
            let first = station_named(&places, name).map_err(Error::Refused)?.name.clone();
            places.sort_by_key(|place| place.name != first);
        }
        let tour = wideberth_tasks::tour(costmap, &places, is_open, setup.plan, cancel, progress)?;
        Ok(Self {
            names: tour.order.iter().map(|&place| places[place].name.clone()).collect(),
            tour,
        })
    }

    pub fn record<'a>(&self, setup: &Setup) -> Record<'a> {
        Record::on(setup, &self.tour.result).with(json!({"order": self.names}))
    }

    pub fn describe(&self, setup: &Setup) -> String {
        let leg = self.tour.result.as_ref().err().map(|failure| {
            let number = failure.leg.unwrap_or(1);
            format!(
                "from `{}` to `{}`: ",
                self.names[number - 1],
                self.names[number % self.names.len()]
            )
        });
        format!(
            "{}\n{}{}",
            on_one_line(&self.names.join(" -> ")),
            on_one_line(&leg.unwrap_or_default()),
            summary(&self.tour.result, setup)
        )
    }
}
