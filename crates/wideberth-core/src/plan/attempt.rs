//! One request on its way through the planner.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use nalgebra::Point2;

use super::assemble::assemble;
use super::attach::GraphAccess;
use super::explain::Explainer;
use super::one_way::{self, Reach};
use super::rejoin::rejoin;
use super::result::{Leg, Route};
use super::{Cause, Failure, Plan, Request, Status, escape, relocate};
use crate::costmap::bans::Flow;
use crate::costmap::node_grid::Node;
use crate::map::GridPoint;
use crate::search::graph::STRAIGHT;
use crate::search::{Interrupt, SearchChoice, Searcher, Watcher, pick};
use crate::smoothing::{Pricer, reshape};
use crate::tolerance::{SAFETY_MARGIN, SAME_PLACE};
use crate::{Costmap, Occupancy, PathShape, Pose};

/// A path is changed only for a gain of this many cells, in its price or in where it ends.
const NOTICEABLE: f64 = 0.5;

pub(super) struct Attempt<'a> {
    searcher: &'a mut Searcher,
    costmap: &'a Costmap,
    request: &'a Request,
    previous: Option<&'a Route>,
    choice: SearchChoice,
    watcher: Watcher<'a>,
    began: Instant,
    interrupt: Interrupt<'a>,
    pricer: Pricer<'a>,
    expanded: usize,
    search_time: Duration,
    /// The ends of the leg being planned, and its number from 1.
    leg_ends: [GridPoint; 2],
    leg_number: usize,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(
        searcher: &'a mut Searcher,
        costmap: &'a Costmap,
        request: &'a Request,
        previous: Option<&'a Route>,
        watcher: Watcher<'a>,
    ) -> Self {
        let began = Instant::now();
        let options = &request.options;
        let choice = pick(
            costmap,
            options.algorithm,
            options.search,
            options.shape == PathShape::Grid,
            watcher.is_some(),
        );
        Self {
            searcher,
            costmap,
            request,
            previous,
            choice,
            watcher,
            began,
            interrupt: request.interrupt(began),
            pricer: Pricer::new(costmap),
            expanded: 0,
            search_time: Duration::ZERO,
            leg_ends: [GridPoint::zeros(); 2],
            leg_number: 1,
        }
    }

    /// For one of many requests whose searches run to `hub`.
    pub(super) fn shared(self, hub: Node) -> Self {
        Self { choice: self.choice.shared(self.costmap, hub), ..self }
    }

    pub(super) fn run(mut self) -> Result<Plan, Failure> {
        match self.plan() {
            Ok(plan) => Ok(Plan {
                expanded: self.expanded,
                search_time: self.search_time,
                planning_time: self.began.elapsed(),
                ..plan
            }),
            Err(mut failure) => {
                failure.planning_time = self.began.elapsed();
                failure.radius = self.costmap.options().disc_radius();
                failure.set_leg(self.leg_number, self.request);
                self.explain(&mut failure);
                failure.blame_keep_out(self.costmap);
                Err(failure)
            }
        }
    }

    fn plan(&mut self) -> Result<Plan, Failure> {
        // The deadline ends only searches: an old route that is still safe is better than none.
        self.interrupt.without_deadline().check()?;
        let start = self.locate(&self.request.start, Status::StartOutsideMap)?;
        let mut stops = Vec::with_capacity(self.request.via.len() + 1);
        for (index, stop) in self.request.stops().enumerate() {
            self.leg_number = index + 1;
            stops.push((stop.position, self.locate(stop, Status::GoalOutsideMap)?));
        }
        self.leg_ends = [start, stops[0].1];
        self.leg_number = 1;
        let escape = self.escape(start, stops[0].1)?;
        let mut from = escape.last().copied().unwrap_or(start);
        let mut legs: Vec<Leg> = Vec::with_capacity(stops.len());
        for (asked, goal) in stops {
            self.leg_ends = [from, goal];
            self.leg_number = legs.len() + 1;
            let leg = self.leg(from, asked, goal)?;
            from = leg.outline[leg.outline.len() - 1];
            legs.push(leg);
        }
        assemble(self.costmap, self.request, &self.choice, &escape, legs)
    }

    fn locate(&self, pose: &Pose, outside: Status) -> Result<GridPoint, Failure> {
        let geometry = self.costmap.geometry();
        Failure::unless_on_map(pose, geometry, outside)?;
        Ok(geometry.grid_point(pose.position))
    }

    fn blocked(&self, status: Status, position: GridPoint) -> Failure {
        let mut failure =
            Failure::new(status, Cause::Obstacle, Some(self.costmap.geometry().world(position)));
        let nearest = self.costmap.field().nearest(&[position]);
        failure.obstacle = nearest.map(|nearest| Box::new(self.costmap.describe(&nearest)));
        failure
    }

    /// The way out for a start that is not safe; empty for one that is.
    fn escape(&mut self, start: GridPoint, goal: GridPoint) -> Result<Vec<GridPoint>, Failure> {
        if self.costmap.field().is_clear(start, start, self.costmap.required() + SAFETY_MARGIN) {
            return Ok(Vec::new());
        }
        if let Some(way) = escape::towards(self.costmap, start, goal, self.interrupt)? {
            return Ok(way);
        }
        let failure = self.blocked(Status::StartBlocked, start);
        let in_zone = failure
            .obstacle
            .as_ref()
            .is_some_and(|obstacle| obstacle.kind == Some(Occupancy::KeepOut));
        if in_zone && self.request.options.leave_keep_out {
            return escape::from_keep_out(
                self.costmap,
                self.searcher,
                start,
                Some(goal),
                self.interrupt,
            )?
            .ok_or(failure);
        }
        Err(failure)
    }

    /// The old route's leg while it is good enough, else a fresh one.
    fn leg(
        &mut self,
        from: GridPoint,
        asked: Point2<f64>,
        goal: GridPoint,
    ) -> Result<Leg, Failure> {
        let margin = self.request.options.replan_margin;
        let Some(kept) = self.kept_leg(from, asked).filter(|_| margin > 0.0) else {
            return self.fresh_leg(from, asked, goal);
        };
        let unchanged =
            self.previous.is_some_and(|route| route.costmap == self.costmap.inflation().id);
        // `excess` bounds what a fresh leg could save, so within the margin no search is needed.
        if unchanged && kept.excess <= margin * (kept.price - kept.excess) {
            return Ok(kept);
        }
        let fresh = match self.fresh_leg(from, asked, goal) {
            Err(failure) if failure.ran_out() && self.costmap.verify(&kept.outline).is_ok() => {
                return Ok(kept);
            }
            other => other?,
        };
        let ends_as_near =
            kept.moved == 0.0 || fresh.moved > 0.0 && kept.moved <= fresh.moved + NOTICEABLE;
        if ends_as_near
            && kept.price <= (1.0 + margin) * fresh.price
            && self.costmap.verify(&kept.outline).is_ok()
        {
            let kept = self.straighten(kept);
            return Ok(Leg { excess: (kept.price - fresh.price).max(0.0), ..kept });
        }
        Ok(fresh)
    }

    /// Takes out the bends round obstacles that have gone, which the margin alone would keep.
    fn straighten(&self, leg: Leg) -> Leg {
        let outline = reshape(&self.pricer, leg.outline.clone(), self.request.options.shape);
        let price = self.pricer.price_of(&outline);
        if price < leg.price - NOTICEABLE { Leg { outline, price, ..leg } } else { leg }
    }

    fn kept_leg(&self, from: GridPoint, asked: Point2<f64>) -> Option<Leg> {
        let route = self.previous?;
        let options = &self.request.options;
        let geometry = self.costmap.geometry();
        let same = |a: &super::PlanOptions| (a.shape, a.algorithm, a.search, a.tolerance);
        if same(&route.options) != same(options) {
            return None;
        }
        let mut leg = Cow::Borrowed(
            route.legs.iter().find(|leg| leg.asked == asked && leg.steered.is_none())?,
        );
        if route.geometry != *geometry {
            let moved = leg.to_mut();
            moved.outline.iter_mut().for_each(|position| {
                *position = geometry.grid_point(route.geometry.world(*position))
            });
            moved.moved *= route.geometry.resolution() / geometry.resolution();
            if !leg.outline.iter().all(|&position| geometry.contains(position)) {
                return None;
            }
        }
        rejoin(&self.pricer, &leg, from)
    }

    fn fresh_leg(
        &mut self,
        from: GridPoint,
        asked: Point2<f64>,
        goal: GridPoint,
    ) -> Result<Leg, Failure> {
        self.interrupt.check()?;
        let access = GraphAccess::new(self.costmap);
        let options = &self.request.options;
        let fits = access.fits(goal);
        if fits && let Some(leg) = self.search_leg(from, asked, goal)? {
            return Ok(leg);
        }
        if options.tolerance > 0.0 {
            let tolerance = options.tolerance / self.costmap.geometry().resolution();
            let components: Vec<u32> =
                access.attachments(from).iter().map(|way| way.component).collect();
            let side = relocate::Side::of_robot(
                self.costmap,
                self.searcher,
                [from, goal],
                tolerance,
                self.interrupt,
            )?;
            let reach =
                Reach::new(self.costmap, self.searcher, from, Flow::Forward, self.interrupt)?;
            if let Some(moved) = relocate::within_tolerance(
                &access,
                goal,
                tolerance,
                options.tolerance_through_walls,
                &components,
                |position| side.holds(position) && reach.has(position),
                self.interrupt,
            )? && let Some(leg) = self.search_leg(from, asked, moved)?
            {
                return Ok(Leg { moved: (moved - goal).norm(), ..leg });
            }
        }
        Err(if fits {
            Failure::new(Status::NoPath, Cause::Unexplained, Some(asked))
        } else {
            self.blocked(Status::GoalBlocked, goal)
        })
    }

    /// The best path between two safe positions, if they are connected.
    fn search_leg(
        &mut self,
        from: GridPoint,
        asked: Point2<f64>,
        goal: GridPoint,
    ) -> Result<Option<Leg>, Failure> {
        let access = GraphAccess::new(self.costmap);
        let options = &self.request.options;
        let leg = |pricer: &Pricer<'_>, outline: Vec<GridPoint>, grid_cost: Option<f64>| {
            let price = pricer.price_of(&outline);
            Some(Leg {
                asked,
                outline,
                moved: 0.0,
                price,
                excess: 0.0,
                grid_cost: grid_cost.unwrap_or(price),
                steered: None,
            })
        };
        let distance = (goal - from).norm();
        if distance < SAME_PLACE {
            return Ok(leg(&self.pricer, vec![from], None));
        }
        let searching = Instant::now();
        let nearest =
            |position, flow| one_way::attachments(self.costmap, position, flow).first().copied();
        let ends = one_way::connect(self.costmap, from, goal).or_else(|| {
            self.watcher
                .as_ref()
                .and_then(|_| Some([nearest(from, Flow::Forward)?, nearest(goal, Flow::Backward)?]))
        });
        // Nothing beats a straight line across open floor.
        let unbeatable = || {
            let free_to_skip =
                ends.is_some() && self.choice.may_skip && options.shape != PathShape::Grid;
            free_to_skip
                && self.pricer.is_clear(from, goal)
                && self.pricer.price(from, goal) <= distance * self.pricer.unit
        };
        let is_open = || access.sees(from, goal) && access.zone_map.allows(from, goal);
        if distance < 1.0 && is_open() || unbeatable() {
            return Ok(leg(&self.pricer, vec![from, goal], None));
        }
        // Across a one-way zone, a straight line may be lawful where the grid's steps are not.
        let line = (access.zone_map.is_directed() && is_open())
            .then(|| leg(&self.pricer, vec![from, goal], None))
            .flatten();
        let Some(ends) = ends else { return Ok(line) };
        let nodes = ends.map(|end| end.node);
        let resume = self.previous.is_some();
        let found = self.searcher.find(
            self.costmap,
            &self.choice,
            nodes,
            resume,
            self.interrupt,
            &mut self.watcher,
        )?;
        let Some(found) = found else { return Ok(line) };
        self.search_time += searching.elapsed();
        self.expanded += found.expanded;
        let mut outline = access.thread(from, ends, &found.corners, goal);
        if self.choice.options.corner_cutting {
            outline.dedup_by(|a, b| (*a - *b).norm() < SAME_PLACE);
        } else {
            outline = reshape(&self.pricer, outline, options.shape);
        }
        let grid_cost = f64::from(found.cost) / f64::from(STRAIGHT) * self.pricer.unit;
        let is_beaten = |line: &Leg| {
            options.shape != PathShape::Grid
                && line.price < self.pricer.price_of(&outline) - NOTICEABLE
        };
        let outline = line.filter(is_beaten).map_or(outline, |line| line.outline);
        Ok(leg(&self.pricer, outline, Some(grid_cost)))
    }

    /// An explanation that is interrupted leaves the verdict as it is.
    fn explain(&mut self, failure: &mut Failure) {
        if !self.request.options.explain {
            return;
        }
        let Self { costmap, interrupt, leg_ends: [start, goal], .. } = *self;
        let (blocked, other_end, flow) = match failure.status {
            Status::StartBlocked => (start, goal, Flow::Backward),
            Status::GoalBlocked => (goal, start, Flow::Forward),
            Status::NoPath if failure.cause == Cause::Unexplained => {
                let asked = costmap.geometry().grid_point(self.request.start.position);
                let led_from = (self.leg_number == 1 && asked != start).then_some(asked);
                let _ = Explainer {
                    costmap,
                    searcher: self.searcher,
                    interrupt,
                    start,
                    goal,
                    led_from,
                }
                .explain(failure);
                return;
            }
            _ => return,
        };
        let usable =
            Reach::new(costmap, self.searcher, other_end, flow, interrupt).and_then(|reach| {
                relocate::nearest_usable(costmap, blocked, other_end, |at| reach.has(at), interrupt)
            });
        failure.nearest_usable = usable.ok().flatten();
    }
}
