use std::borrow::Cow;
use std::time::{Duration, Instant};

use nalgebra::Point2;

use super::assemble::assemble;
use super::attach::Access;
use super::explain::Explainer;
use super::rejoin::rejoin;
use super::result::{Leg, Route};
use super::{Cause, Failure, Plan, Request, Shape, Status, escape, relocate};
use crate::classic::{Exercise, Watcher};
use crate::map::Spot;
use crate::search::graph::STRAIGHT;
use crate::search::{Interrupt, Searcher};
use crate::shape::{Terrain, shape};
use crate::{Algorithm, Costmap, Occupancy, Pose, Step};

/// Plans paths. It owns the searches' memory, so keep one for each thread and reuse it.
#[derive(Default)]
pub struct Planner {
    pub(crate) searcher: Searcher,
}

impl std::fmt::Debug for Planner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Planner").finish_non_exhaustive()
    }
}

impl Planner {
    /// A planner that has no memory yet; it takes four bytes a cell on first use.
    pub fn new() -> Self {
        Self::default()
    }

    /// The best path for `request`. It does not depend on what this planner did before.
    pub fn plan(&mut self, costmap: &Costmap, request: &Request) -> Result<Plan, Failure> {
        Job::new(self, costmap, request, None).run()
    }

    /// Like [`Planner::plan`], for a robot that is following `previous`.
    ///
    /// The path stays on that route until it is blocked, or dearer than the best by more than
    /// the `replan_margin`. On an unchanged costmap that usually takes no search, and otherwise
    /// this planner's last search goes on from where it stopped.
    pub fn replan(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        previous: &Plan,
    ) -> Result<Plan, Failure> {
        Job::new(self, costmap, request, Some(&previous.route)).run()
    }

    /// Like [`Planner::plan`], and tells `watcher` of each step of the search.
    ///
    /// The search runs as the textbook has it: from the start, and even where the planner
    /// knows that there is no path. So it is slower, and may find another path of equal cost.
    pub fn trace(
        &mut self,
        costmap: &Costmap,
        request: &Request,
        mut watcher: impl FnMut(Step),
    ) -> Result<Plan, Failure> {
        Job { watcher: Some(&mut watcher), ..Job::new(self, costmap, request, None) }.run()
    }
}

/// One request on its way through the planner.
struct Job<'a> {
    searcher: &'a mut Searcher,
    costmap: &'a Costmap,
    request: &'a Request,
    previous: Option<&'a Route>,
    exercise: Exercise<'a>,
    watcher: Watcher<'a>,
    began: Instant,
    interrupt: Interrupt<'a>,
    terrain: Terrain<'a>,
    expanded: usize,
    search_time: Duration,
    /// The ends of the leg being planned, and its number from 1.
    current: (Spot, Spot, usize),
}

impl<'a> Job<'a> {
    fn new(
        planner: &'a mut Planner,
        costmap: &'a Costmap,
        request: &'a Request,
        previous: Option<&'a Route>,
    ) -> Self {
        let began = Instant::now();
        let deadline = request.options.timeout.and_then(|timeout| began.checked_add(timeout));
        Self {
            searcher: &mut planner.searcher,
            costmap,
            request,
            previous,
            exercise: Exercise::new(costmap, &request.options),
            watcher: None,
            began,
            interrupt: Interrupt { cancel: request.cancel.as_ref(), deadline },
            terrain: Terrain::new(costmap),
            expanded: 0,
            search_time: Duration::ZERO,
            current: (Spot::zeros(), Spot::zeros(), 1),
        }
    }

    fn run(mut self) -> Result<Plan, Failure> {
        match self.plan() {
            Ok(plan) => Ok(Plan {
                expanded: self.expanded,
                search_time: self.search_time,
                planning_time: self.began.elapsed(),
                ..plan
            }),
            Err(mut failure) => {
                failure.planning_time = self.began.elapsed();
                failure.radius = self.costmap.options().radius;
                failure.leg = (!self.request.via.is_empty()).then_some(self.current.2);
                self.explain(&mut failure);
                Err(failure)
            }
        }
    }

    fn plan(&mut self) -> Result<Plan, Failure> {
        self.interrupt.check()?;
        let start = self.locate(&self.request.start, Status::StartOutsideMap)?;
        let mut stops = Vec::with_capacity(self.request.via.len() + 1);
        for (index, stop) in self.request.stops().enumerate() {
            self.current.2 = index + 1;
            stops.push((stop.position, self.locate(stop, Status::GoalOutsideMap)?));
        }
        self.current = (start, stops[0].1, 1);
        let escape = self.escape(start, stops[0].1)?;
        let mut from = escape.last().copied().unwrap_or(start);
        let mut legs: Vec<Leg> = Vec::with_capacity(stops.len());
        for (asked, goal) in stops {
            self.interrupt.check()?;
            self.current = (from, goal, legs.len() + 1);
            let leg = self.leg(from, asked, goal)?;
            from = leg.outline[leg.outline.len() - 1];
            legs.push(leg);
        }
        assemble(self.costmap, self.request, &escape, legs)
    }

    fn locate(&self, pose: &Pose, outside: Status) -> Result<Spot, Failure> {
        let geometry = self.costmap.geometry();
        if pose.is_finite() && geometry.cell_at(pose.position).is_some() {
            return Ok(geometry.spot(pose.position));
        }
        Err(Failure::new(outside, Cause::OutsideMap, pose.is_finite().then_some(pose.position)))
    }

    fn blocked(&self, status: Status, spot: Spot) -> Failure {
        let mut failure =
            Failure::new(status, Cause::Obstacle, Some(self.costmap.geometry().world(spot)));
        let nearest = self.costmap.field().nearest(&[spot]);
        failure.obstacle = nearest.map(|nearest| Box::new(self.costmap.describe(&nearest)));
        failure
    }

    /// The way out for a start that is not safe; empty for one that is.
    fn escape(&mut self, start: Spot, goal: Spot) -> Result<Vec<Spot>, Failure> {
        if self.costmap.field().is_clear(start, start, self.costmap.required() + 1e-10) {
            return Ok(Vec::new());
        }
        if let Some(way) = escape::from_obstacle(self.costmap, start, self.interrupt)? {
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
                goal,
                self.interrupt,
            )?
            .ok_or(failure);
        }
        Err(failure)
    }

    /// The old route's leg while it is good enough, else a fresh one.
    fn leg(&mut self, from: Spot, asked: Point2<f64>, goal: Spot) -> Result<Leg, Failure> {
        let margin = self.request.options.replan_margin;
        let Some(kept) = self.kept_leg(from, asked).filter(|_| margin > 0.0) else {
            return self.fresh_leg(from, asked, goal);
        };
        let unchanged =
            self.previous.is_some_and(|route| route.costmap == self.costmap.inflation().id);
        if unchanged && kept.excess <= margin * (kept.price - kept.excess) {
            return Ok(kept);
        }
        let fresh = self.fresh_leg(from, asked, goal)?;
        let ends_as_near =
            kept.moved == 0.0 || fresh.moved > 0.0 && kept.moved <= fresh.moved + 0.5;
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
        let outline = shape(&self.terrain, leg.outline.clone(), self.request.options.shape);
        let price = self.terrain.price_of(&outline);
        if price < leg.price - 0.5 { Leg { outline, price, ..leg } } else { leg }
    }

    fn kept_leg(&self, from: Spot, asked: Point2<f64>) -> Option<Leg> {
        let (route, options, geometry) =
            (self.previous?, &self.request.options, self.costmap.geometry());
        let same = |a: &super::PlanOptions| (a.shape, a.algorithm, a.search, a.tolerance);
        if same(&route.options) != same(options) {
            return None;
        }
        let mut leg = Cow::Borrowed(route.legs.iter().find(|leg| leg.asked == asked)?);
        if route.geometry != *geometry {
            let moved = leg.to_mut();
            moved
                .outline
                .iter_mut()
                .for_each(|spot| *spot = geometry.spot(route.geometry.world(*spot)));
            moved.moved *= route.geometry.resolution() / geometry.resolution();
            if !leg.outline.iter().all(|&spot| geometry.contains(spot)) {
                return None;
            }
        }
        rejoin(&self.terrain, &leg, from)
    }

    fn fresh_leg(&mut self, from: Spot, asked: Point2<f64>, goal: Spot) -> Result<Leg, Failure> {
        let (access, options) = (Access::new(self.costmap), &self.request.options);
        let fits = access.fits(goal);
        if fits && let Some(leg) = self.search_leg(from, asked, goal)? {
            return Ok(leg);
        }
        if options.tolerance > 0.0 {
            let tolerance = options.tolerance / self.costmap.geometry().resolution();
            let components: Vec<u32> =
                access.attachments(from).iter().map(|way| way.component).collect();
            if let Some(moved) = relocate::within_tolerance(
                &access,
                goal,
                tolerance,
                options.tolerance_through_walls,
                &components,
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
        from: Spot,
        asked: Point2<f64>,
        goal: Spot,
    ) -> Result<Option<Leg>, Failure> {
        let (access, options) = (Access::new(self.costmap), &self.request.options);
        let leg = |terrain: &Terrain<'_>, outline: Vec<Spot>, grid_cost: Option<f64>| {
            let price = terrain.price_of(&outline);
            Some(Leg {
                asked,
                outline,
                moved: 0.0,
                price,
                excess: 0.0,
                grid_cost: grid_cost.unwrap_or(price),
            })
        };
        let distance = (goal - from).norm();
        if distance < 1e-6 {
            return Ok(leg(&self.terrain, vec![from], None));
        }
        let searching = Instant::now();
        let is_routine = self.exercise.is_routine && self.watcher.is_none();
        let nearest = |spot| access.attachments(spot).first().copied();
        let ends = access
            .connect(from, goal)
            .or_else(|| self.watcher.as_ref().and_then(|_| Some([nearest(from)?, nearest(goal)?])));
        // Nothing beats a straight line across open floor.
        let unbeatable = || {
            let free_to_skip = ends.is_some()
                && is_routine
                && options.shape != Shape::Grid
                && options.algorithm == Algorithm::Auto;
            free_to_skip
                && self.terrain.is_clear(from, goal)
                && self.terrain.price(from, goal) <= distance
        };
        if distance < 1.0 && access.sees(from, goal) || unbeatable() {
            return Ok(leg(&self.terrain, vec![from, goal], None));
        }
        let Some(ends) = ends else { return Ok(None) };
        let (nodes, resume) = (ends.map(|end| end.node), self.previous.is_some());
        let found = if is_routine {
            self.searcher.find(self.costmap, nodes, options.algorithm, resume, self.interrupt)?
        } else {
            self.exercise.find(nodes, self.interrupt, &mut self.watcher)?
        };
        let Some(found) = found else { return Ok(None) };
        self.search_time += searching.elapsed();
        self.expanded += found.expanded;
        let mut outline = access.thread(from, ends, &found.corners, goal);
        if self.exercise.options.corner_cutting {
            outline.dedup_by(|a, b| (*a - *b).norm() < 1e-6);
        } else {
            outline = shape(&self.terrain, outline, options.shape);
        }
        Ok(leg(&self.terrain, outline, Some(f64::from(found.cost) / f64::from(STRAIGHT))))
    }

    /// An explanation that is interrupted leaves the verdict as it is.
    fn explain(&mut self, failure: &mut Failure) {
        if !self.request.options.explain {
            return;
        }
        let (costmap, interrupt, (start, goal, _)) = (self.costmap, self.interrupt, self.current);
        let blocked = match failure.status {
            Status::StartBlocked => start,
            Status::GoalBlocked => goal,
            Status::NoPath if failure.cause == Cause::Unexplained => {
                let _ = Explainer { costmap, searcher: self.searcher, interrupt, start, goal }
                    .explain(failure);
                return;
            }
            _ => return,
        };
        let usable = relocate::nearest_usable(&Access::new(costmap), blocked, interrupt);
        failure.nearest_usable = usable.ok().flatten().map(|spot| costmap.geometry().world(spot));
    }
}
