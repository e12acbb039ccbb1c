//! A fleet on one map, planned and drawn.

use wideberth_core::{
    Agent, CostmapOptions, Journey, LiveMap, MAX_ROBOTS, OccupancyGrid, Request, ZoneKind,
    plan_traffic_with_progress,
};
use wideberth_map::{Colour, Picture};

use crate::error::{Error, Result};
use crate::setup::Setup;

/// The most cells in the costmaps of all the robots' different sizes, which take five bytes each.
const MOST_CELLS: usize = 400_000_000;
/// With more robots than this, their names would hide them.
const MOST_NAMED: usize = 30;

pub struct Mission {
    pub robots: Vec<Agent>,
    pub journeys: Vec<Journey>,
}

impl Mission {
    /// `progress` hears how many robots have a way.
    pub fn plan(
        setup: &Setup,
        grid: OccupancyGrid,
        robots: Vec<(String, CostmapOptions, Request)>,
        progress: impl Fn(usize),
    ) -> Result<Self> {
        if robots.len() > MAX_ROBOTS {
            return Err(Error::TooManyRobots(robots.len()));
        }
        // Only slow zones make a costmap depend on the speed.
        let is_slowed = setup.zones.iter().any(|zone| matches!(zone.kind(), ZoneKind::Slow(_)));
        let shared = |mut options: CostmapOptions| {
            options.robot.speed = if is_slowed { options.robot.speed } else { 1.0 };
            options
        };
        let kinds = CostmapOptions::distinct(robots.iter().map(|robot| shared(robot.1.clone())));
        let most = (MOST_CELLS / grid.cells().len()).max(1);
        if kinds.len() > most {
            return Err(Error::TooManyKinds { count: kinds.len(), most });
        }
        let map = LiveMap::with_zones(grid, &kinds, &setup.zones)?;
        let traveller = |(name, options, request): (String, CostmapOptions, Request)| {
            let costmap =
                map.costmap(&shared(options.clone())).expect("the map has a costmap for each kind");
            let mut traveller = Agent::new(name, costmap, request);
            traveller.speed = options.robot.speed;
            traveller
        };
        let robots: Vec<Agent> = robots.into_iter().map(traveller).collect();
        Ok(Self { journeys: plan_traffic_with_progress(&robots, progress)?, robots })
    }

    pub fn last_arrival(&self) -> f64 {
        self.journeys.iter().filter_map(Journey::arrival).fold(0.0, f64::max)
    }

    /// All the routes, with the robots where they are after so many `seconds`.
    pub fn picture(&self, setup: &Setup, seconds: f64) -> Picture<'_> {
        let all = || self.robots.iter().zip(&self.journeys).zip(Picture::FLEET.into_iter().cycle());
        let mut picture = setup.picture(&self.robots[0].costmap);
        for ((robot, journey), colour) in all() {
            let pale: Colour = colour.map(|channel| 255 - (255 - channel) / 2);
            picture = match &journey.result {
                Ok(plan) => picture.path(plan.path.positions(), pale, false),
                Err(_) => picture.ring(robot.request.start.position, ""),
            };
            picture = picture.disc(
                robot.request.goal.position,
                0.3 * robot.costmap.robot().enclosing_radius(),
                pale,
                "",
            );
        }
        all().fold(picture, |picture, ((robot, journey), colour)| {
            let name = if self.robots.len() <= MOST_NAMED { &robot.name } else { "" };
            picture.member(robot.costmap.robot(), journey.pose(seconds), colour, name)
        })
    }
}
