//! The tests of one site, checked and run.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use wideberth_core::{Cancel, Costmap, CostmapOptions, OccupancyGrid, PlannerPool, Request, Zone};
use wideberth_map::{Picture, did_you_mean};
use wideberth_settings::Profile;

use super::baseline::{Baseline, Recorded};
use super::tasks::{Task, too_little_covered, verdict_on_lanes};
use super::verdict::Verdict;
use super::{blame, fleet, judge, overview};
use crate::cases::{Case, Member, Region, Tests};
use crate::error::{Error, Result};
use crate::mission::Mission;
use crate::place::{Place, request};
use crate::setup::Setup;

struct Trip<'a> {
    case: Case<'a>,
    profile: Profile,
    request: Request,
    /// The robots of a group, which then stand in for those two.
    group: Vec<(String, CostmapOptions, Request)>,
}

pub struct Suite<'a> {
    tests: &'a Tests,
    setup: Setup,
    trips: Vec<Trip<'a>>,
    baseline: Option<Baseline>,
}

fn trip<'a>(setup: &Setup, case: Case<'a>) -> Result<Trip<'a>> {
    let refuse = |cause: String| Err(Error::Refused(cause));
    let profile = setup.for_case(&[&case.written.robot.0])?;
    for area in case
        .written
        .add_obstacles
        .iter()
        .chain(&case.written.remove_obstacles)
        .chain(case.written.avoid.iter().filter_map(Region::area))
    {
        if judge::cells_in(&setup.map.grid, area).next().is_none() {
            return refuse(format!("the area {area:?} covers no cell of the map"));
        }
    }
    for region in case.written.through.iter().chain(&case.written.avoid) {
        let names = setup.zones.iter().map(Zone::name);
        if let Region::Zone(name) = region
            && !names.clone().any(|known| known == name)
        {
            return refuse(match name.parse::<f64>() {
                Ok(_) => format!(
                    "expected a list of areas, as in [[x0, y0, x1, y1]], or of zones; there is no zone `{name}`"
                ),
                Err(_) => format!("there is no zone `{name}`{}", did_you_mean(name, names)),
            });
        }
    }
    let stops = &case.stops;
    // The request of a case that covers a floor or checks lanes only carries its `cancel`.
    let anywhere = Place::facing_any_way(wideberth_core::Point2::origin());
    let (start, via, goal) = match &stops[..] {
        [start, via @ .., goal] => (start, via, goal),
        _ => (&anywhere, &[][..], &anywhere),
    };
    let member = |(member, ends): (&Member, &[Place])| {
        let own = setup.for_case(&[&case.written.robot.0, &member.robot.0])?;
        if own.map != profile.map {
            let cause = "the robots of a group share the map, so give its options to the case";
            return Err(Error::Refused(cause.into()));
        }
        Ok((member.name.clone(), own.costmap, request(ends[0], &[], ends[1], own.plan)))
    };
    let group =
        case.written.robots.iter().zip(stops.chunks(2)).map(member).collect::<Result<_>>()?;
    let request = request(*start, via, *goal, profile.plan);
    Ok(Trip { case, profile, request, group })
}

impl<'a> Suite<'a> {
    /// Checks all that can be wrong with the file, before anything is planned.
    /// It takes the cases whose name holds `filter`.
    pub fn new(
        tests: &'a Tests,
        setup: Setup,
        filter: &str,
        baseline: Option<Baseline>,
    ) -> Result<Self> {
        let checked = |case: Case<'a>| {
            let line = case.line;
            trip(&setup, case).map_err(|error| error.in_file(&tests.path, Some(line)))
        };
        let cases = tests.cases()?.into_iter().filter(|case| case.name.contains(filter));
        let trips = cases.map(checked).collect::<Result<_>>()?;
        Ok(Self { tests, setup, trips, baseline })
    }

    pub fn path(&self) -> &'a Path {
        &self.tests.path
    }

    pub fn case_count(&self) -> usize {
        self.trips.len()
    }

    /// Lets `cancel` stop the plans, whose cases then fail.
    pub fn heed(&mut self, cancel: &Cancel) {
        for trip in &mut self.trips {
            let of_the_group = trip.group.iter_mut().map(|robot| &mut robot.2);
            for request in of_the_group.chain([&mut trip.request]) {
                request.cancel = Some(cancel.clone());
            }
        }
    }

    fn grid(&self, trip: &Trip<'_>) -> Result<OccupancyGrid> {
        let mut grid = self.setup.compose_map(&self.setup.map, &trip.profile)?;
        judge::edit(&mut grid, &trip.case);
        Ok(grid)
    }

    fn costmap(&self, trip: &Trip<'_>) -> Result<Costmap> {
        Ok(Costmap::with_zones(self.grid(trip)?, &trip.profile.costmap, &self.setup.zones)?)
    }

    /// `None` unless the case holds a group.
    fn mission(&self, trip: &Trip<'_>) -> Result<Option<Mission>> {
        let plan = || Mission::plan(&self.setup, self.grid(trip)?, trip.group.clone(), |_| ());
        let mission = (!trip.group.is_empty()).then(plan).transpose();
        mission.map_err(|error| error.in_file(self.path(), Some(trip.case.line)))
    }

    fn task(&self, trip: &Trip<'_>, costmap: &Costmap) -> Result<Option<Task>> {
        let task = Task::run(
            &trip.case,
            self.path(),
            &self.setup,
            costmap,
            trip.request.cancel.clone().unwrap_or_default(),
        );
        task.map_err(|error| error.in_file(self.path(), Some(trip.case.line)))
    }

    /// The verdicts in the file's order. At most `pictures` failures get a picture.
    pub fn run(&self, pictures: usize, done: impl Fn() + Sync) -> Result<Vec<Verdict>> {
        let mut sharing_a_costmap: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, Trip { case, profile, .. }) in self.trips.iter().enumerate() {
            let key = format!(
                "{:?} {:?} {:?} {:?}",
                profile.costmap,
                profile.map,
                case.written.add_obstacles,
                case.written.remove_obstacles
            );
            sharing_a_costmap.entry(key).or_default().push(index);
        }
        let (groups, planners): (Vec<Vec<usize>>, _) =
            (sharing_a_costmap.into_values().collect(), PlannerPool::default());
        let run_group = |indices: &Vec<usize>| {
            let costmap = self.costmap(&self.trips[indices[0]])?;
            let verdicts = indices
                .par_iter()
                .with_max_len(1)
                .map(|&index| Ok((index, self.judge(&self.trips[index], &costmap, &planners)?)));
            verdicts.inspect(|_| done()).collect::<Result<Vec<_>>>()
        };
        let mut verdicts = Vec::with_capacity(self.trips.len());
        // A few groups at a time, since each holds a costmap.
        for some in groups.chunks(2 * rayon::current_num_threads()) {
            verdicts.extend(
                some.par_iter().map(run_group).collect::<Result<Vec<_>>>()?.into_iter().flatten(),
            );
        }
        verdicts.sort_by_key(|(index, _)| *index);
        let mut failures: Vec<_> = verdicts
            .iter_mut()
            .filter(|(_, verdict)| !verdict.faults.is_empty())
            .take(pictures)
            .collect();
        failures.par_iter_mut().try_for_each(|(index, verdict)| {
            verdict.picture = Some(self.draw(&self.trips[*index], verdict, &planners)?);
            Result::Ok(())
        })?;
        Ok(verdicts.into_iter().map(|(_, verdict)| verdict).collect())
    }

    fn judge(&self, trip: &Trip<'_>, costmap: &Costmap, planners: &PlannerPool) -> Result<Verdict> {
        let (case, unit) = (&trip.case, self.setup.unit());
        let mission = self.mission(trip)?;
        let (mut faults, outcome) = match (&mission, self.task(trip, costmap)?) {
            (_, Some(Task::Lanes(lanes))) => return Ok(verdict_on_lanes(case, &lanes)),
            (_, Some(Task::Cover(covered))) => {
                let faults = judge::faults(case, &covered.outcome, unit)
                    .into_iter()
                    .chain(too_little_covered(case, &covered));
                (faults.collect(), covered.outcome)
            }
            (Some(mission), None) => {
                (fleet::faults(case, mission, unit), fleet::outcome(mission).clone())
            }
            (None, None) => {
                let outcome = planners.with(|planner| planner.plan(costmap, &trip.request));
                (judge::faults(case, &outcome, unit), outcome)
            }
        };
        let recorded = Recorded::new(&outcome);
        match self.baseline.as_ref().map(|baseline| baseline.cases.get(&case.name)) {
            Some(Some(old)) => faults.extend(recorded.losses_from(
                old,
                self.tests.baseline_tolerance,
                costmap.robot(),
            )),
            Some(None) => {
                faults.push("the baseline does not hold this case; run with --record".into())
            }
            None => {}
        }
        if let (Ok(plan), false) =
            (&outcome, faults.is_empty() || mission.is_some() || case.written.cover.is_some())
        {
            faults.extend(blame::one_way_detour(costmap, &trip.request, plan, planners, unit));
        }
        let (summary, time) = match &outcome {
            Ok(plan) => (plan.in_unit(unit).to_string(), plan.planning_time),
            Err(failure) => {
                (format!("{}: {}", failure.status, failure.in_unit(unit)), failure.planning_time)
            }
        };
        let failure = outcome.as_ref().err();
        Ok(Verdict {
            arrival: mission.map(|mission| mission.last_arrival()),
            name: case.name.clone(),
            line: case.line,
            faults,
            summary,
            goal_moved: outcome.as_ref().map_or(0.0, |plan| plan.goal_moved),
            duration: outcome.as_ref().ok().map(|plan| plan.duration),
            zones: outcome.as_ref().ok().map(|plan| plan.zones.clone()),
            cause: failure.map(|failure| failure.cause.name()),
            at: outcome.as_ref().map_or_else(|it| it.at, |plan| judge::too_near(case, plan)),
            openings: case.written.remove_obstacles.clone(),
            time,
            recorded,
            picture: None,
        })
    }

    /// The whole site, as SVG.
    pub fn overview(&self, verdicts: &[Verdict]) -> Result<String> {
        let costmap = self.setup.build_costmap()?;
        let picture = self.setup.picture(&costmap).size(960);
        Ok(overview::draw(picture, verdicts, self.baseline.as_ref()))
    }

    fn draw(&self, trip: &Trip<'_>, verdict: &Verdict, planners: &PlannerPool) -> Result<String> {
        if let Some(mission) = self.mission(trip)? {
            let picture = mission.picture(&self.setup, 0.0).size(900).caption(&verdict.name);
            return Ok(verdict
                .faults
                .iter()
                .fold(picture, |picture, fault| picture.caption(fault))
                .svg());
        }
        let costmap = self.costmap(trip)?;
        if let Some(task) = self.task(trip, &costmap)? {
            return Ok(task.picture(&self.setup, &costmap).size(900).caption(&verdict.name).svg());
        }
        let written = trip.case.written;
        let mut picture = self.setup.picture(&costmap).size(900).caption(&verdict.name);
        for (areas, colour) in [(&written.through, Picture::GREEN), (&written.avoid, Picture::RED)]
        {
            picture = areas
                .iter()
                .filter_map(Region::area)
                .fold(picture, |picture, area| picture.path(judge::outline(area), colour, false));
        }
        if let Some(old) =
            self.baseline.as_ref().and_then(|baseline| baseline.cases.get(&verdict.name))
        {
            picture = picture
                .path(old.points(), Picture::ORANGE, true)
                .caption("orange: the baseline; blue: now");
        }
        picture = picture.outcome(
            &trip.request,
            &planners.with(|planner| planner.plan(&costmap, &trip.request)),
        );
        if let Some(at) = verdict.at.filter(|_| verdict.cause.is_none()) {
            picture = picture.ring(at, "too near");
        }
        Ok(verdict.faults.iter().fold(picture, |picture, fault| picture.caption(fault)).svg())
    }
}
