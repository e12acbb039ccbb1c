//! How a disc gets from one place to another: along the graph, and then smoothed.

use std::time::Instant;

use super::explain::Explainer;
use super::motion_model::{MotionModel, Rejoined, SearchReport};
use super::rejoin::rejoin;
use super::route::Leg;
use super::{Cause, Failure, Request, Status, relocate};
use crate::check::check_states;
use crate::costmap::bans::Flow;
use crate::map::GridPoint;
use crate::search::attach::{Attachment, GraphAccess};
use crate::search::graph::STRAIGHT;
use crate::search::one_way::{self, Reach};
use crate::search::{Engine, Interrupt, SearchChoice, Searcher, Stop, Watcher, pick};
use crate::smoothing::{Pricer, kept_to_a_side, reshape};
use crate::steer::{State, Target};
use crate::tolerance::{NOTICEABLE, SAFETY_MARGIN, SAME_PLACE};
use crate::{Costmap, KeepSide, PathShape, escape};

pub(super) struct DiscModel<'a> {
    searcher: &'a mut Searcher,
    costmap: &'a Costmap,
    request: &'a Request,
    /// It hears of each step of the search.
    watcher: Watcher<'a>,
    choice: SearchChoice,
    interrupt: Interrupt<'a>,
    pricer: Pricer<'a>,
    report: SearchReport,
}

impl<'a> DiscModel<'a> {
    pub(super) fn new(
        searcher: &'a mut Searcher,
        costmap: &'a Costmap,
        request: &'a Request,
        watcher: Watcher<'a>,
        interrupt: Interrupt<'a>,
    ) -> Self {
        let options = &request.options;
        let choice =
            pick(costmap, options.algorithm, options.search, options.shape, watcher.is_some());
        let report = SearchReport::of(&choice);
        Self {
            searcher,
            costmap,
            request,
            watcher,
            choice,
            interrupt,
            pricer: Pricer::new(costmap),
            report,
        }
    }

    fn leg(&self, asked: &Target, vertices: Vec<GridPoint>) -> Leg {
        let price = self.pricer.price_of(&vertices);
        Leg::of_polyline(*asked, vertices, price)
    }

    /// A smooth path keeps to the side that is asked for.
    fn finished(&self, vertices: Vec<GridPoint>) -> Vec<GridPoint> {
        match self.request.options.shape {
            PathShape::Smooth => {
                kept_to_a_side(self.costmap, self.request.options.keep_side, vertices)
            }
            _ => vertices,
        }
    }

    /// The lawful polyline that a search finds between two positions, by way of their `ends`.
    fn find(
        &mut self,
        [from, goal]: [GridPoint; 2],
        ends: [Attachment; 2],
    ) -> Result<Option<(Vec<GridPoint>, u32)>, Stop> {
        let (costmap, own) = (self.costmap, self.choice);
        let mut choices = vec![own];
        if costmap.zone_map().is_directed() {
            // Beside a one-way zone, one search's path may be lawful where another's is not. Whether
            // there is a path must not depend on the choice.
            let shape = self.request.options.shape;
            for other in [SearchChoice::fastest(costmap, shape), SearchChoice::exact(costmap)] {
                choices.extend(
                    Some(other).filter(|_| choices.iter().all(|c| c.engine != other.engine)),
                );
            }
        }
        let strict = costmap.zone_map().is_askew().then(|| costmap.strict());
        let nodes = ends.map(|end| end.node);
        for choice in &choices {
            for on in [costmap].into_iter().chain(&strict) {
                let found =
                    self.searcher.find(on, choice, nodes, self.interrupt, &mut self.watcher)?;
                let Some(found) = found else {
                    if choice.engine == Engine::Blocks && !on.is_strict {
                        return Ok(None);
                    }
                    break;
                };
                self.report.expanded += found.expanded;
                let vertices = GraphAccess::new(costmap).thread(from, ends, &found.corners, goal);
                if let Some(vertices) = one_way::made_lawful(on, vertices) {
                    self.report.is_optimal &= choice.engine == own.engine;
                    return Ok(Some((vertices, found.cost)));
                }
            }
        }
        Ok(None)
    }

    /// The best leg between two safe positions, if they are connected.
    fn search(
        &mut self,
        from: GridPoint,
        goal: GridPoint,
        asked: &Target,
    ) -> Result<Option<Leg>, Stop> {
        let access = GraphAccess::new(self.costmap);
        let shape = self.request.options.shape;
        let distance = (goal - from).norm();
        if distance < SAME_PLACE {
            return Ok(Some(self.leg(asked, vec![from])));
        }
        let searching = Instant::now();
        let nearest =
            |position, flow| one_way::attachments(self.costmap, position, flow).first().copied();
        let mut ends = one_way::connect(self.costmap, from, goal);
        if ends.is_none() && self.watcher.is_some() {
            // The textbook searches even where there is no path.
            ends = nearest(from, Flow::Forward).zip(nearest(goal, Flow::Backward)).map(Into::into);
        }
        // Nothing beats a straight line across open floor.
        let is_unbeatable = || {
            let may_skip = ends.is_some() && self.choice.may_skip && shape != PathShape::Grid;
            may_skip
                && self.pricer.is_clear(from, goal)
                && self.pricer.price(from, goal) <= distance * self.pricer.unit
        };
        let is_open = || access.sees(from, goal) && access.zone_map.allows(from, goal);
        if distance < 1.0 && is_open() || is_unbeatable() {
            return Ok(Some(self.leg(asked, self.finished(vec![from, goal]))));
        }
        // Across a one-way zone, a straight line may be lawful where the grid's steps are not.
        let line =
            (access.zone_map.is_directed() && is_open()).then(|| self.leg(asked, vec![from, goal]));
        let Some(ends) = ends else { return Ok(line) };
        let Some((mut vertices, cost)) = self.find([from, goal], ends)? else { return Ok(line) };
        self.report.time += searching.elapsed();

        if self.choice.options.corner_cutting {
            vertices.dedup_by(|a, b| (*a - *b).norm() < SAME_PLACE);
        } else {
            vertices = reshape(&self.pricer, vertices, shape);
        }
        let searched = self.leg(asked, vertices);
        let is_better =
            |line: &Leg| shape != PathShape::Grid && line.price < searched.price - NOTICEABLE;
        let grid_cost = f64::from(cost) / f64::from(STRAIGHT) * self.pricer.unit;
        let mut leg = line.filter(is_better).unwrap_or(searched);
        if self.request.options.keep_side != KeepSide::None {
            leg = self.leg(asked, self.finished(leg.vertices));
        }
        Ok(Some(Leg { grid_cost, ..leg }))
    }
}

impl MotionModel for DiscModel<'_> {
    fn fits(&self, start: &Target) -> bool {
        let at = start.state.at;
        self.costmap.field().is_clear(at, at, self.costmap.required() + SAFETY_MARGIN)
    }

    fn blocked(&self, status: Status, end: &State) -> Failure {
        let mut failure =
            Failure::new(status, Cause::Obstacle, Some(self.costmap.geometry().world(end.at)));
        let nearest = self.costmap.field().nearest(&[end.at]);
        failure.obstacle = nearest.map(|nearest| Box::new(self.costmap.describe(&nearest)));
        failure
    }

    fn leave_obstacle(&mut self, start: &Target, goal: &Target) -> Result<Option<Leg>, Stop> {
        let way =
            escape::disc::towards(self.costmap, start.state.at, goal.state.at, self.interrupt)?;
        Ok(way.map(|vertices| Leg::of_polyline(*goal, vertices, 0.0)))
    }

    fn leave_keep_out(&mut self, start: &Target, goal: &Target) -> Result<Option<Leg>, Stop> {
        let (from, towards) = (start.state.at, Some(goal.state.at));
        let way = escape::disc::from_keep_out(
            self.costmap,
            self.searcher,
            from,
            towards,
            self.interrupt,
        )?;
        Ok(way.map(|vertices| Leg::of_polyline(*goal, vertices, 0.0)))
    }

    fn connect(&mut self, from: &Target, goal: &Target) -> Result<Leg, Failure> {
        self.interrupt.check()?;
        if !self.fits(goal) {
            return Err(self.blocked(Status::GoalBlocked, &goal.state));
        }
        let place = self.costmap.geometry().world(goal.state.at);
        let leg = self.search(from.state.at, goal.state.at, goal)?;
        leg.ok_or_else(|| Failure::new(Status::NoPath, Cause::Unexplained, Some(place)))
    }

    fn connect_nearby(
        &mut self,
        from: &Target,
        asked: &Target,
        tolerance: f64,
    ) -> Result<Option<Leg>, Failure> {
        let Self { costmap, interrupt, .. } = *self;
        let (from, goal) = (from.state.at, asked.state.at);
        let access = GraphAccess::new(costmap);
        let components: Vec<u32> =
            access.attachments(from).iter().map(|way| way.component).collect();
        let sides =
            relocate::Side::of_robot(costmap, self.searcher, [from, goal], tolerance, interrupt)?;
        let reach = Reach::new(costmap, self.searcher, from, Flow::Forward, interrupt)?;
        let through_walls = self.request.options.tolerance_through_walls;
        for side in sides {
            let is_reached = |position| side.holds(position) && reach.has(position);
            let place = relocate::within_tolerance(
                &access,
                goal,
                tolerance,
                through_walls,
                &components,
                is_reached,
                interrupt,
            )?;
            if let Some(place) = place {
                let room = self.request.options.moved_goal_room / costmap.geometry().resolution();
                let place =
                    relocate::with_room(costmap, [goal, place], tolerance, room, is_reached);
                return Ok(self
                    .search(from, place, asked)?
                    .map(|leg| Leg { moved: (place - goal).norm(), ..leg }));
            }
        }
        Ok(None)
    }

    fn rejoin(
        &mut self,
        old: &Leg,
        from: &Target,
        _: &Target,
        is_unchanged: bool,
    ) -> Option<Rejoined> {
        let kept = rejoin(&self.pricer, old, from.state.at)?;
        // `excess` bounds what a fresh leg could save, so within the margin no search is needed.
        if is_unchanged
            && kept.excess <= self.request.options.replan_margin * (kept.price - kept.excess)
        {
            return Some(Rejoined::Stands(kept));
        }
        let states: Vec<State> = kept.vertices.iter().copied().map(State::of_point).collect();
        check_states(self.costmap, &states, 0, false).is_safe().then_some(Rejoined::InDoubt(kept))
    }

    /// Takes out the bends round obstacles that have gone, which the margin alone would keep.
    fn refine(&self, kept: Leg) -> Leg {
        // Pulled taut at each replan, a path would creep back from its side.
        if self.request.options.keep_side != KeepSide::None {
            return kept;
        }
        let vertices = reshape(&self.pricer, kept.vertices.clone(), self.request.options.shape);
        let price = self.pricer.price_of(&vertices);
        if price < kept.price - NOTICEABLE { Leg { vertices, price, ..kept } } else { kept }
    }

    /// An explanation that is interrupted leaves the verdict as it is.
    fn explain(&mut self, failure: &mut Failure, ends: Option<[Target; 2]>) {
        let Some([start, goal]) = ends.map(|ends| ends.map(|end| end.state.at)) else { return };
        let Self { costmap, interrupt, .. } = *self;
        let (blocked, other_end, flow) = match failure.status {
            Status::StartBlocked => (start, goal, Flow::Backward),
            Status::GoalBlocked => (goal, start, Flow::Forward),
            Status::NoPath if failure.cause == Cause::Unexplained => {
                let asked = costmap.geometry().grid_point(self.request.start.position);
                let led_from = (failure.leg.unwrap_or(1) == 1 && asked != start).then_some(asked);
                let searcher = &mut *self.searcher;
                let _ = Explainer { costmap, searcher, interrupt, start, goal, led_from }
                    .explain(failure);
                return;
            }
            _ => return,
        };
        // An offer must work, so it does not count on a crossing that there may be no room for.
        let strict = costmap.strict();
        let usable =
            Reach::new(&strict, self.searcher, other_end, flow, interrupt).and_then(|reach| {
                relocate::nearest_usable(costmap, blocked, other_end, |at| reach.has(at), interrupt)
            });
        failure.nearest_usable = usable.ok().flatten();
    }

    fn report(&self) -> SearchReport {
        self.report
    }
}
