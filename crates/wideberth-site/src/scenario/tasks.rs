//! A case that covers a floor, or checks a graph of lanes.

use std::path::Path;

use wideberth_core::{Cancel, Costmap};
use wideberth_map::{LaneChoice, Picture};

use super::verdict::Verdict;
use crate::cases::Case;
use crate::coverage::{CoverOptions, Covered, describe_floor};
use crate::error::Result;
use crate::lanes::Lanes;
use crate::setup::Setup;

/// A verdict names so many of a graph's faults.
const MOST_FAULTS: usize = 10;

pub(super) enum Task {
    Cover(Box<Covered>),
    Lanes(Lanes),
}

impl Task {
    /// `None` for any other case. Its files lie beside the `site`.
    pub(super) fn run(
        case: &Case<'_>,
        site: &Path,
        setup: &Setup,
        costmap: &Costmap,
        cancel: Cancel,
    ) -> Result<Option<Self>> {
        let beside = |file: &Path| site.parent().unwrap_or("".as_ref()).join(file);
        if let Some(options) = &case.written.cover {
            let options =
                CoverOptions { done: options.done.as_deref().map(beside), ..options.clone() };
            let request =
                options.request(setup, case.stops[0], case.stops.get(1).copied(), cancel)?;
            return Ok(Some(Self::Cover(Box::new(Covered::plan(costmap, request, |_| ())?))));
        }
        let mut choice = LaneChoice::default();
        (choice.level, choice.fleet) = (case.written.level.clone(), case.written.fleet.clone());
        case.written
            .lanes
            .as_ref()
            .map(|graph| Lanes::read(setup, costmap, &beside(graph), choice, drop).map(Self::Lanes))
            .transpose()
    }

    pub(super) fn picture<'a>(&'a self, setup: &Setup, costmap: &'a Costmap) -> Picture<'a> {
        match self {
            Self::Cover(covered) => covered.picture(setup, costmap),
            Self::Lanes(lanes) => lanes.picture(setup, costmap),
        }
    }
}

pub(super) fn too_little_covered(case: &Case<'_>, covered: &Covered) -> Option<String> {
    let (floor, least) = (&covered.coverage.as_ref()?.floor, case.written.min_covered?);
    (floor.share() < least).then(|| {
        format!("under min_covered {least}, {}", describe_floor(floor).replace("\n  ", "; "))
    })
}

pub(super) fn verdict_on_lanes(case: &Case<'_>, lanes: &Lanes) -> Verdict {
    let mut verdict = Verdict {
        name: case.name.clone(),
        line: case.line,
        summary: lanes.summary(),
        ..Verdict::default()
    };
    verdict.faults = lanes.faults().take(MOST_FAULTS).map(Lanes::line).collect();
    verdict.at = lanes.faults().next().map(|fault| fault.at);
    verdict.recorded.status = if verdict.faults.is_empty() { "ok" } else { "faults" }.into();
    verdict
}
