use rayon::prelude::*;

use super::tracker::{Advice, Tracker, eased_windows};
use super::{Change, LiveMap};
use crate::costmap::bans::Flow;
use crate::search::Interrupt;
use crate::search::attach::GraphAccess;
use crate::search::costs::COST_LIMIT;
use crate::{
    Cell, Costmap, CostmapOptions, Error, Failure, OccupancyGrid, Plan, Planner, PlannerPool,
    Request, Zones,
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
    result: Result<Tracker, Failure>,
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
        let profiles = CostmapOptions::distinct(routes.iter().map(|route| route.0.clone()));
        let map = LiveMap::with_zones(grid, &profiles, zones)?;
        let planners = PlannerPool::default();
        let plan = |(options, request)| {
            let result = planners.with(|planner| planner.plan(&costmap(&map, &options), &request));
            done();
            Route { options, request, result: result.map(Tracker::new) }
        };
        let routes = routes.into_par_iter().with_max_len(1).map(plan).collect();
        Ok(Self { map, routes, planners })
    }

    /// The map as it is now.
    pub fn map(&self) -> &LiveMap {
        &self.map
    }

    /// Each route's result on the map as it is now, in the order given.
    pub fn results(&self) -> impl ExactSizeIterator<Item = Result<&Plan, &Failure>> {
        self.routes.iter().map(|route| route.result.as_ref().map(Tracker::plan))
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
        let map = &self.map;
        let review = |route: &mut Route| match &mut route.result {
            Ok(tracker) => tracker.review(&costmap(map, &route.options), change),
            Err(_) => Advice::Withdraw,
        };
        let mut advice: Vec<Advice> = self.routes.par_iter_mut().map(review).collect();
        if !change.moved && change.may_open_ways() {
            for options in self.map.profiles() {
                self.narrow_down(&options, change, &mut advice);
            }
        }
        let (map, planners) = (&self.map, &self.planners);
        let revise = |(route, advice): (&mut Route, Advice)| match advice {
            Advice::Keep => Revision::Untouched,
            _ => planners.with(|planner| route.replan(planner, &costmap(map, &route.options))),
        };
        self.routes.par_iter_mut().zip(advice).with_max_len(4).map(revise).collect()
    }

    /// Keeps those of one robot's routes in doubt that cannot gain. One search outwards from where
    /// costs fell bounds every route's detour through there.
    fn narrow_down(&self, options: &CostmapOptions, change: &Change, advice: &mut [Advice]) {
        let own = self.routes.iter().zip(advice).filter(|(route, _)| route.options == *options);
        let in_doubt: Vec<_> = own.filter(|(_, advice)| **advice == Advice::Replan).collect();
        if in_doubt.len() < WORTH_A_FLOOD {
            return;
        }
        let costmap = &costmap(&self.map, options);
        let windows = eased_windows(costmap, change).into_iter();
        let sources = windows.flat_map(|window| costmap.node_grid().nodes(window, 0..4));
        let access = GraphAccess::new(costmap);
        self.planners.with(|planner| {
            let search = &mut planner.searcher.astar;
            if search
                .flood(costmap, sources, Flow::Either, Interrupt::default(), |_| false)
                .is_err()
            {
                return;
            }
            let to_eased = |position| {
                let costs =
                    access.attachments(position).into_iter().map(|way| search.costs.get(way.node));
                costs.filter(|&cost| cost < COST_LIMIT).min()
            };
            for (route, advice) in in_doubt {
                if route
                    .result
                    .as_ref()
                    .is_ok_and(|tracker| !tracker.may_improve(costmap, change, to_eased))
                {
                    *advice = Advice::Keep;
                }
            }
        });
    }
}

impl Route {
    fn replan(&mut self, planner: &mut Planner, costmap: &Costmap) -> Revision {
        let old = self.result.as_ref().map(Tracker::plan);
        let new = match old {
            Ok(old) => planner.replan(costmap, &self.request, old),
            Err(_) => planner.plan(costmap, &self.request),
        };
        let is_same = match (old, &new) {
            (Ok(old), Ok(new)) => old.path == new.path,
            (Err(old), Err(new)) => old.status == new.status,
            _ => false,
        };
        self.result = new.map(Tracker::new);
        if is_same { Revision::Confirmed } else { Revision::Replanned }
    }
}

fn costmap(map: &LiveMap, options: &CostmapOptions) -> Costmap {
    map.costmap(options).expect("the fleet's map has a profile for each route")
}
