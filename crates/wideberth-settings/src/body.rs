//! What a profile's `radius`, `footprint` and `drive` come to together. Where they disagree about
//! the robot's size, the body that is planned for holds all of them.

use wideberth_core::{CostmapOptions, Drive, Outline};

use crate::field::CornersText;
use crate::footprint::{self, Corners};
use crate::value::{Result, SettingsError};

/// The robot of Nav2's costmap, without its padding.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CostmapBody {
    Round(f64),
    Polygon(Corners),
}

/// The robot's size as it was given. Options are set in steps: the top level, a profile, a robot,
/// flags, a scenario's case.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Body {
    pub(crate) footprint: CornersText,
    pub(crate) padding: f64,
    /// The planner's own parameters cannot make the robot smaller than this.
    pub(crate) in_costmap: Option<CostmapBody>,
    /// Whether a footprint with no `drive` that is no usable polygon is planned as the disc that
    /// encloses it.
    pub(crate) is_lenient: bool,
    /// Why it was, if so.
    pub(crate) flaw: Option<String>,
    /// Whether the padding is added to a `radius` too. In Nav2 it is only the costmap's robot's.
    pub(crate) pads_a_radius: bool,
    /// `None` once a later step has given a footprint.
    pub(crate) radius: Option<f64>,
    /// The corners in effect, without the padding; none for a round robot.
    pub(crate) corners: Corners,
    /// Whether Nav2's settings say that it moves sideways. A `drive` or a turning radius overrules that.
    pub(crate) slides: bool,
}

impl Body {
    /// The corners with Nav2's padding.
    pub(crate) fn padded_corners(&self) -> Corners {
        footprint::pad(&self.corners, self.padding)
    }

    /// Brings `costmap` into line after a step that set the options for which `is_set` says so.
    pub(crate) fn settle(
        &mut self,
        costmap: &mut CostmapOptions,
        is_set: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let given = footprint::parse(&self.footprint.0)?;
        if is_set("radius") {
            self.radius = Some(costmap.robot.radius);
        } else if is_set("footprint") && !given.is_empty() {
            self.radius = None;
        }
        self.slides &= !is_set("drive") || costmap.robot.drive == Drive::Auto;
        if self.slides {
            costmap.robot.drive = Drive::Auto;
        }
        let (corners, least) = match &self.in_costmap {
            None => (given, 0.0),
            Some(CostmapBody::Round(radius)) => (given, *radius),
            Some(CostmapBody::Polygon(theirs)) if given.is_empty() => (theirs.clone(), 0.0),
            Some(CostmapBody::Polygon(theirs)) => (Outline::covering(&given, theirs), 0.0),
        };
        let known = costmap.robot.footprint.take().filter(|_| corners == self.corners);
        self.corners = corners;
        self.flaw = None;
        if self.corners.is_empty() {
            costmap.robot.radius = match (self.radius, &self.in_costmap) {
                (None, Some(_)) => least + self.padding.max(0.0),
                _ if self.pads_a_radius => {
                    *self.radius.get_or_insert(costmap.robot.radius) + self.padding.max(0.0)
                }
                (given, _) => given.unwrap_or(costmap.robot.radius).max(least),
            };
        } else {
            self.settle_polygon(costmap, known, least)?;
        }
        if self.slides && costmap.robot.motion() == Drive::Differential {
            costmap.robot.drive = Drive::Omni;
        }
        costmap.validate().map_err(SettingsError::from)
    }

    fn settle_polygon(
        &mut self,
        costmap: &mut CostmapOptions,
        known: Option<Outline>,
        least: f64,
    ) -> Result<()> {
        const F32_ROUNDING: f64 = 1e-6;
        let reach = footprint::enclosing_radius(&self.padded_corners());
        // A dump of the node's parameters holds the radius that it worked out from the footprint.
        let given = self.radius.filter(|radius| (radius - reach).abs() > F32_ROUNDING);
        let radius = given.unwrap_or(0.0).max(least);
        costmap.robot.radius = reach.max(radius);
        if costmap.robot.drive == Drive::Disc
            || radius >= footprint::enclosing_radius(&self.corners)
        {
            return Ok(());
        }
        let holding_the_disc = |outline: Outline| {
            let lacking = if radius > 0.0 { radius - outline.inscribed_radius() } else { f64::MIN };
            outline.padded(self.padding.max(lacking))
        };
        match known.map_or_else(|| Outline::new(&self.corners), Ok).and_then(holding_the_disc) {
            Ok(outline) => costmap.robot.footprint = Some(outline),
            Err(flaw) if self.is_lenient && costmap.robot.drive == Drive::Auto => {
                self.flaw = Some(flaw.to_string())
            }
            Err(flaw) => return Err(flaw.into()),
        }
        Ok(())
    }
}

/// A robot in a few words.
pub(crate) fn describe(costmap: &CostmapOptions) -> String {
    let shape = match costmap.robot.outline() {
        Some(outline) => format!("its footprint, {:.2} m wide", outline.width()),
        None => format!("a radius of {:.3} m", costmap.robot.radius),
    };
    let drive = match costmap.robot.motion() {
        Drive::Disc => return format!("a disc with {shape}"),
        Drive::Omni => return format!("an omnidirectional drive with {shape}"),
        Drive::Car => format!("a car with a turning radius of {} m", costmap.robot.turning_radius),
        _ => "a differential drive".into(),
    };
    let reverse = if costmap.robot.reverse { "may back up" } else { "never backs up" };
    format!("{drive} that {reverse}, with {shape}")
}
