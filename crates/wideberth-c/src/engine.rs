//! What a planner's handle holds and does, in safe Rust.

use std::collections::VecDeque;
use std::time::Duration;

use wideberth_core::{Cancel, Cell, Costmap, LiveMap, OccupancyGrid, Plan, Planner, Request};
use wideberth_map::MapFile;
use wideberth_settings::{CostmapRobot, Level, Masks, Settings};

use crate::inflation::Inflation;
use crate::inputs::Inputs;
use crate::mirror::{Costs, Mirror};
use crate::options::Options;
use crate::status::{Fault, Result, Status};
use crate::types::{Node, Pose};
use crate::zone_masks::{Mask, ZoneMasks};

/// Nav2 plans a route through poses leg by leg, so the paths to this many goals are remembered.
const REMEMBERED: usize = 32;

#[derive(Default)]
pub(crate) struct Engine {
    options: Options,
    /// The map is made from one of these two.
    mirror: Option<Mirror>,
    file: Option<MapFile>,
    inputs: Inputs,
    /// When the inputs were last checked.
    now: Duration,
    zone_masks: ZoneMasks,
    map: Option<LiveMap>,
    planner: Planner,
    /// The last path to each goal, the newest first.
    followed: VecDeque<(wideberth_core::Pose, Plan)>,
    /// What the caller has yet to hear.
    notices: VecDeque<(Level, String)>,
    /// The options' notices that it has heard.
    heard: Vec<(Level, String)>,
}

impl Engine {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    /// The options with these set, if they suit the map.
    pub(crate) fn with_options(&self, texts: &[(&str, Option<&str>)]) -> Result<Options> {
        let options = self.options.with(texts)?;
        if let Some(map) = &self.map {
            options.profile.costmap.validate_for(map.grid().geometry().resolution())?;
        }
        Ok(options)
    }

    /// On an error nothing changes.
    pub(crate) fn set_options(&mut self, texts: &[(&str, Option<&str>)]) -> Result<()> {
        let options = self.with_options(texts)?;
        if let Some(file) =
            self.file.as_ref().filter(|_| options.profile.map != self.options.profile.map)
        {
            self.map = Some(inflate(compose_map(file, &options)?, &options)?);
        }
        self.options = options;
        Ok(())
    }

    pub(crate) fn set_parameters(
        &mut self,
        node: Node,
        texts: &[(&str, Option<&str>)],
    ) -> Result<()> {
        self.options.set_parameters(node, texts)
    }

    pub(crate) fn inputs(&mut self) -> &mut Inputs {
        &mut self.inputs
    }

    pub(crate) fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    pub(crate) fn check_inputs(&mut self) -> Result<()> {
        self.options.settle()?;
        let awaited =
            self.options.settings().map(|settings| self.inputs.awaited(settings, self.now));
        match awaited.filter(|awaited| !awaited.is_empty()) {
            Some(awaited) => Err(Fault {
                status: Status::Timeout,
                message: format!("the costmap is waiting for {}", awaited.join("; and for ")),
            }),
            None => Ok(()),
        }
    }

    pub(crate) fn station(&self, index: usize) -> Option<wideberth_core::Station> {
        self.options.zones.stations().get(index).cloned()
    }

    pub(crate) fn next_zone_mask(&mut self) -> Option<Mask> {
        let geometry = *self.mirror.as_ref()?.grid().geometry();
        self.zone_masks.next(
            &self.options.zones,
            geometry,
            self.options.profile.costmap.robot.radius,
        )
    }

    /// No plan may use a map that its caller has tried to replace.
    pub(crate) fn forget_map(&mut self) {
        self.mirror = None;
        self.file = None;
        self.map = None;
        self.planner = Planner::new();
    }

    pub(crate) fn load_map(&mut self, path: &str) -> Result<()> {
        let mut file = wideberth_map::read_map(path)?;
        self.notices.extend(file.warnings.drain(..).map(|warning| (Level::Warn, warning)));
        self.set_map(file)
    }

    pub(crate) fn set_map(&mut self, file: MapFile) -> Result<()> {
        self.mirror = None;
        let grid = compose_map(&file, &self.options)?;
        self.file = Some(file);
        match &mut self.map {
            Some(map) if map.grid().geometry() == grid.geometry() => drop(map.replace(grid)?),
            _ => self.map = Some(inflate(grid, &self.options)?),
        }
        Ok(())
    }

    pub(crate) fn set_costmap(&mut self, costs: &Costs<'_>, robot: CostmapRobot) -> Result<()> {
        self.file = None;
        self.options.set_robot(robot)?;
        self.options.settle()?;
        let settings = self.options.settings().expect("only a planner in Nav2 has a robot");
        let facts = settings.costmap_facts();
        let [radius, scaling] = facts.inflation.unwrap_or_default();
        let underlay = self.inputs.underlay(settings, costs.geometry);
        let inscribed_radius = costs.inflation.inscribed_radius.max(facts.custom_inscribed_radius);
        let costs = Costs {
            inflation: Inflation { inscribed_radius, radius, scaling },
            static_layer: underlay.map.as_deref().or(costs.static_layer),
            ..*costs
        };
        let inflation = self.mirror.as_ref().map_or(costs.inflation, Mirror::inflation);
        if !self.mirror.as_ref().is_some_and(|mirror| mirror.fits(&costs.geometry, &facts)) {
            self.mirror = None;
            self.map = None;
        }
        let mirror =
            self.mirror.get_or_insert_with(|| Mirror::new(costs.geometry, inflation, facts));
        let map_serial = underlay.map.is_some().then_some(underlay.serial);
        mirror.copy(&costs, map_serial, underlay.keep_out.as_deref());
        Ok(())
    }

    /// Brings the costmap up to date with all that was set.
    pub(crate) fn prepare(&mut self) -> Result<Costmap> {
        let costmap = self.refresh()?;
        self.planner.prepare(&costmap);
        Ok(costmap)
    }

    fn refresh(&mut self) -> Result<Costmap> {
        // Taken out, so that a map that has missed a change is never left in place.
        let mut map = match (self.map.take(), &mut self.mirror) {
            (Some(mut map), Some(mirror)) => {
                if let Some(rect) = mirror.catch_up() {
                    map.patch(
                        Cell::new(rect.xs.start, rect.ys.start),
                        &mirror.grid().crop(&rect)?,
                    )?;
                }
                map
            }
            (None, Some(mirror)) => {
                mirror.catch_up();
                inflate(mirror.grid().clone(), &self.options)?
            }
            (Some(map), None) => map,
            (None, None) => return Err(Fault::invalid("the planner has no map")),
        };
        let robot = self.options.profile.costmap.clone();
        map.set_profiles(std::slice::from_ref(&robot))?;
        map.set_zones(&self.options.zones)?;
        Ok(self.map.insert(map).costmap(&robot).expect("the robot is the map's one profile"))
    }

    pub(crate) fn plan(
        &mut self,
        start: Pose,
        via: &[Pose],
        goal: Pose,
        cancel: Option<Cancel>,
    ) -> Result<Plan> {
        self.check_inputs()?;
        let mut request = Request::new(checked("start", start)?, checked("goal", goal)?)
            .with_options(self.options.profile.plan);
        request.via = via.iter().map(|&pose| checked("waypoint", pose)).collect::<Result<_>>()?;
        let stops = std::iter::once(&start).chain(via).enumerate();
        request
            .any_yaw
            .extend(stops.filter(|(_, pose)| pose.yaw.is_nan()).map(|(number, _)| number));
        request.options.use_final_approach_orientation |= goal.yaw.is_nan();
        request.cancel = cancel;
        let costmap = self.refresh()?;
        let previous = self.followed.iter().position(|(goal, _)| *goal == request.goal);
        let outcome = match previous {
            Some(index) => self.planner.replan(&costmap, &request, &self.followed[index].1),
            None => self.planner.plan(&costmap, &request),
        };
        let plan = outcome.map_err(|failure| {
            let explanation = self.options.explain(&failure);
            Fault::no_path(failure, &explanation)
        })?;
        if self.options.is_for_nav2() {
            self.followed.retain(|(goal, _)| *goal != request.goal);
            self.followed.push_front((request.goal, plan.clone()));
            self.followed.truncate(REMEMBERED);
        }
        Ok(plan)
    }

    /// Each notice about the options comes once, for as long as it holds.
    pub(crate) fn next_notice(&mut self) -> Option<(Level, String)> {
        let current = self.options.notices();
        if self.heard != current {
            self.notices
                .extend(current.iter().filter(|notice| !self.heard.contains(notice)).cloned());
            self.heard = current;
        }
        self.notices.pop_front()
    }
}

fn compose_map(file: &MapFile, options: &Options) -> Result<OccupancyGrid> {
    Ok(Settings::default().compose_map(file, &Masks::default(), &options.profile)?)
}

fn inflate(grid: OccupancyGrid, options: &Options) -> Result<LiveMap> {
    Ok(LiveMap::with_zones(grid, std::slice::from_ref(&options.profile.costmap), &options.zones)?)
}

fn checked(end: &str, Pose { x, y, yaw }: Pose) -> Result<wideberth_core::Pose> {
    let pose = wideberth_core::Pose::new(x, y, if yaw.is_nan() { 0.0 } else { yaw });
    match pose.is_finite() {
        true => Ok(wideberth_core::Pose::check_yaw(&format!("the {end}'s yaw"), pose.yaw)
            .map(|()| pose)?),
        false => Err(Fault::invalid(format!("the {end} is ({x}, {y}, {yaw}), but must be finite"))),
    }
}
