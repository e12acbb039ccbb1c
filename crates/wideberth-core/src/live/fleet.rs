use rayon::prelude::*;

use super::review::eased_windows;
use super::{Change, LiveMap};
use crate::costmap::bans::Flow;
use crate::plan::attach::GraphAccess;
use crate::search::Interrupt;
use crate::search::costs::COST_LIMIT;
use crate::{
    Cell, Costmap, CostmapOptions, Error, Failure, OccupancyGrid, Plan, PlannerPool, Request, Zones,
};

/// With fewer routes in doubt than this, planning them is cheaper than one flood of the map.
const WORTH_A_FLOOD: usize = 16;

/// What a change did to a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Revision {
    /// Its result stands, and no search was needed to know that.
    Untouched,
    /// It was planned again, and its result stands: nothing was clearly better.
    Confirmed,
    /// It has a new path, or a new verdict.
    Replanned,
}

#[derive(Debug)]
struct Route {
    options: CostmapOptions,
    request: Request,
    result: Result<Plan, Failure>,
}

/// Routes on a changing map, each with its own start, goal and radius.
///
/// Routes avoid obstacles, not each other: for that, see [`plan_traffic`](crate::plan_traffic).
#[derive(Debug)]
pub struct Fleet {
    map: LiveMap,
    routes: Vec<Route>,
    planners: PlannerPool,
}

impl Fleet {
    /// Plans every route on rayon's current thread pool, and calls `done` after each.
    pub fn new(
        grid: OccupancyGrid,
        routes: Vec<(CostmapOptions, Request)>,
        done: impl Fn() + Sync,
    ) -> Result<Self, Error> {
        Self::with_zones(grid, routes, &Zones::default(), done)
    }

    /// The same under the rules of a site.
    pub fn with_zones(
        grid: OccupancyGrid,
        routes: Vec<(CostmapOptions, Request)>,
        zones: &Zones,
        done: impl Fn() + Sync,
    ) -> Result<Self, Error> {
        let profiles = CostmapOptions::distinct(routes.iter().map(|route| route.0));
        let map = LiveMap::with_zones(grid, &profiles, zones)?;
        let planners = PlannerPool::default();
        let plan = |(options, request)| {
            let result = planners.with(|planner| planner.plan(&costmap(&map, &options), &request));
            done();
            Route { options, request, result }
        };
        let routes = routes.into_par_iter().with_max_len(1).map(plan).collect();
        Ok(Self { map, routes, planners })
    }

    /// The map as it is now.
    pub fn map(&self) -> &LiveMap {
        &self.map
    }

    /// Each route's result on the map as it is now, in the order given.
    pub fn results(&self) -> impl ExactSizeIterator<Item = &Result<Plan, Failure>> {
        self.routes.iter().map(|route| &route.result)
    }

    /// Takes a whole new map, and says what that did to each route.
    pub fn replace(&mut self, grid: OccupancyGrid) -> Result<Vec<Revision>, Error> {
        self.map.replace(grid).map(|change| self.revise(&change))
    }

    /// Overwrites a rectangle of the map, and says what that did to each route.
    pub fn patch(&mut self, corner: Cell, patch: &OccupancyGrid) -> Result<Vec<Revision>, Error> {
        self.map.patch(corner, patch).map(|change| self.revise(&change))
    }

    /// Takes other zones, and says what that did to each route.
    pub fn set_zones(&mut self, zones: &Zones) -> Result<Vec<Revision>, Error> {
        self.map.set_zones(zones).map(|change| self.revise(&change))
    }

    /// Plans again the routes that became unsafe, had failed, or could now be clearly better.
    fn revise(&mut self, change: &Change) -> Vec<Revision> {
        if change.is_empty() {
            return vec![Revision::Untouched; self.routes.len()];
        }
        let improvable = self.improvable(change);
        let map = &self.map;
        let planners = &self.planners;
        let revise = |(route, improvable): (&mut Route, bool)| {
            let costmap = costmap(map, &route.options);
            let safe = route.result.as_mut().is_ok_and(|plan| plan.survives(&costmap, change));
            if safe && !improvable && !route.result.as_ref().is_ok_and(Plan::has_become_dear) {
                return Revision::Untouched;
            }
            let fresh = planners.with(|planner| planner.plan(&costmap, &route.request));
            let margin = 1.0 + route.request.options.replan_margin;
            let revision = match (&route.result, &fresh) {
                (Ok(old), Ok(new))
                    if safe
                        && old.cost <= margin * new.cost
                        && old.goal_moved <= new.goal_moved =>
                {
                    return Revision::Confirmed;
                }
                (Ok(_), Err(_)) if safe => return Revision::Confirmed,
                (Ok(old), Ok(new)) if old.poses == new.poses => Revision::Confirmed,
                (Err(old), Err(new)) if old.status == new.status => Revision::Confirmed,
                _ => Revision::Replanned,
            };
            route.result = fresh;
            revision
        };
        self.routes.par_iter_mut().zip(improvable).with_max_len(4).map(revise).collect()
    }

    /// Which routes may have a clearly better path now.
    fn improvable(&self, change: &Change) -> Vec<bool> {
        let mut in_doubt = vec![false; self.routes.len()];
        if change.moved || !change.may_open_ways() {
            return in_doubt;
        }
        for options in CostmapOptions::distinct(self.routes.iter().map(|route| route.options)) {
            let costmap = costmap(&self.map, &options);
            let own = self.routes.iter().enumerate().filter(|(_, route)| route.options == options);
            let plans = own.filter_map(|(index, route)| Some((index, route.result.as_ref().ok()?)));
            let mut suspects: Vec<_> =
                plans.filter(|(_, plan)| plan.may_improve(&costmap, change)).collect();
            if suspects.len() >= WORTH_A_FLOOD {
                self.narrow_down(&costmap, change, &mut suspects);
            }
            suspects.into_iter().for_each(|(index, _)| in_doubt[index] = true);
        }
        in_doubt
    }

    /// One search outwards from where costs fell bounds every route's detour through there.
    fn narrow_down(&self, costmap: &Costmap, change: &Change, suspects: &mut Vec<(usize, &Plan)>) {
        let sources = eased_windows(costmap, change)
            .into_iter()
            .flat_map(|window| costmap.node_grid().nodes(window, 0..4));
        let access = GraphAccess::new(costmap);
        self.planners.with(|planner| {
            let search = &mut planner.searcher.astar;
            if search.flood(costmap, sources, Flow::Either, Interrupt::default(), |_| false).is_ok()
            {
                let to_eased = |position| {
                    let costs = access
                        .attachments(position)
                        .into_iter()
                        .map(|way| search.costs.get(way.node));
                    costs.filter(|&cost| cost < COST_LIMIT).min()
                };
                suspects.retain(|(_, plan)| plan.beats_bound(costmap, to_eased));
            }
        });
    }
}

fn costmap(map: &LiveMap, options: &CostmapOptions) -> Costmap {
    map.costmap(options).expect("the fleet's map has a profile for each route")
}
