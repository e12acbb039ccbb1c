//! What a profile's `radius`, `footprint` and `drive` come to together.

use wideberth_core::{CostmapOptions, Drive, Outline};

use crate::field::CornersText;
use crate::footprint::{self, Corners};
use crate::value::{Result, SettingsError};

/// How `radius` stands to `footprint`. Options are set in steps: the top level, a profile, a robot,
/// flags, a scenario's case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Radius {
    /// It was not set, or was set in an earlier step.
    #[default]
    Yields,
    /// Both were set in one step. It overrides the footprint unless the robot is said to steer.
    Beside,
    /// It was set in a later step, and takes the footprint's place.
    Overrides,
}

/// The footprint as it was given.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Body {
    pub(crate) footprint: CornersText,
    pub(crate) padding: f64,
    /// Whether a footprint with no `drive` is planned as the disc that encloses it.
    pub(crate) is_a_disc_alone: bool,
    /// Whether a footprint with no `drive` that is no usable polygon is planned as that disc.
    pub(crate) is_lenient: bool,
    /// Why it was, if so.
    pub(crate) flaw: Option<String>,
    radius: Radius,
}

impl Body {
    /// The corners with Nav2's padding; empty for a round robot.
    pub(crate) fn padded_corners(&self) -> Result<Corners> {
        Ok(footprint::pad(&footprint::parse(&self.footprint.0)?, self.padding))
    }

    /// Whether `radius` was set and has the say over a disc's size.
    pub(crate) fn has_radius(&self) -> bool {
        self.radius != Radius::Yields
    }

    /// Brings `costmap` into line after a step that set the options for which `is_set` says so.
    pub(crate) fn settle(
        &mut self,
        costmap: &mut CostmapOptions,
        is_set: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let corners = footprint::parse(&self.footprint.0)?;
        self.radius = match (is_set("radius"), is_set("footprint") && !corners.is_empty()) {
            (true, true) => Radius::Beside,
            (true, false) => Radius::Overrides,
            (false, true) => Radius::Yields,
            (false, false) => self.radius,
        };
        let known = costmap
            .footprint
            .take()
            .filter(|_| !is_set("footprint") && !is_set("footprint_padding"));
        let is_said_to_steer = costmap.steers();
        let is_swept = match self.radius {
            _ if corners.is_empty() || costmap.drive == Drive::Disc => false,
            Radius::Yields => is_said_to_steer || !self.is_a_disc_alone,
            Radius::Beside => is_said_to_steer,
            Radius::Overrides => false,
        };
        if !corners.is_empty() && (is_swept || self.radius == Radius::Yields) {
            costmap.radius = footprint::enclosing_radius(&footprint::pad(&corners, self.padding));
        }
        self.flaw = None;
        if is_swept {
            match known.map_or_else(|| Outline::new(&corners)?.padded(self.padding), Ok) {
                Ok(outline) => costmap.footprint = Some(outline),
                Err(flaw) if self.is_lenient && costmap.drive == Drive::Auto => {
                    self.flaw = Some(flaw.to_string())
                }
                Err(flaw) => return Err(flaw.into()),
            }
        }
        costmap.validate().map_err(SettingsError::from)
    }
}

/// A robot that steers, in a few words.
pub(crate) fn describe(costmap: &CostmapOptions) -> String {
    let shape = match costmap.outline() {
        Some(outline) => format!("its footprint, {:.2} m wide", outline.width()),
        None => format!("a radius of {:.3} m", costmap.radius),
    };
    let drive = match costmap.motion() {
        Drive::Car => format!("a car with a turning radius of {} m", costmap.turning_radius),
        _ => "a differential drive".into(),
    };
    let reverse = if costmap.reverse { "may back up" } else { "never backs up" };
    format!("{drive} that {reverse}, with {shape}")
}
