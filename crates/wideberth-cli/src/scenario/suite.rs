//! One scenario file, loaded and run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use wideberth_core::{Costmap, CostmapOptions, OccupancyGrid, PlannerPool, Request, Zone};
use wideberth_map::{AsciiMap, Error, MapFile, MapKind, Picture, did_you_mean, line_of};
use wideberth_settings::Profile;
use wideberth_site::{Mission, Place, Setup, request};

use super::baseline::{self, Baseline, Recorded};
use super::file::{Case, File, Member, Region};
use super::verdict::Verdict;
use super::{blame, fleet, judge, site};
use crate::flags::PlanFlags;
use crate::loading::{load_map, set_up};
use crate::options::RobotFlags;

/// The side of a cell of ASCII art, in metres, unless the file says.
const ASCII_RESOLUTION: f64 = 0.1;

struct Trip<'a> {
    case: Case<'a>,
    profile: Profile,
    request: Request,
    /// The robots of a group, which then stand in for those two.
    group: Vec<(String, CostmapOptions, Request)>,
}

pub(super) struct Suite<'a> {
    pub(super) path: &'a Path,
    file: &'a File,
    setup: Setup,
    trips: Vec<Trip<'a>>,
    baseline: Option<Baseline>,
}

fn load_setup(path: &Path, file: &File) -> Result<Setup> {
    let beside = |name: &Path| {
        path.parent().unwrap_or(Path::new("")).join(name.to_string_lossy().replace('\\', "/"))
    };
    let map = match (&file.map, &file.ascii) {
        (Some(name), None) if file.resolution.is_none() => load_map(&beside(&name.value))?,
        (None, Some(art)) => {
            let in_file = |error: Error| {
                anyhow::anyhow!(
                    "ascii (from line {}), row {}: {}",
                    line_of(art),
                    error.line.unwrap_or(1),
                    error.cause
                )
            };
            let art =
                AsciiMap::in_metres(path, &art.value, file.resolution.unwrap_or(ASCII_RESOLUTION))
                    .map_err(in_file)?;
            MapFile::new(art.grid, MapKind::MapServer)
        }
        _ => bail!("a scenario needs either `map`, or `ascii` and perhaps its `resolution`"),
    };
    let mut robot = RobotFlags::default();
    robot.options.given.clone_from(&file.robot.0);
    [robot.params, robot.zones, robot.keep_out, robot.cost_mask] =
        [&file.params, &file.zones, &file.keep_out, &file.cost_mask]
            .map(|name| name.as_deref().map(beside));
    set_up(map, &robot, &PlanFlags::default())
}

fn trip<'a>(setup: &Setup, case: Case<'a>) -> Result<Trip<'a>> {
    let profile = setup.for_case(&[&case.written.robot.0])?;
    for area in case
        .written
        .add_obstacles
        .iter()
        .chain(&case.written.remove_obstacles)
        .chain(case.written.avoid.iter().filter_map(Region::area))
    {
        ensure!(
            judge::cells_in(&setup.map.grid, area).next().is_some(),
            "the area {area:?} covers no cell of the map"
        );
    }
    for region in case.written.through.iter().chain(&case.written.avoid) {
        let names = setup.zones.iter().map(Zone::name);
        if let Region::Zone(name) = region
            && !names.clone().any(|known| known == name)
        {
            ensure!(
                name.parse::<f64>().is_err(),
                "expected a list of areas, as in [[x0, y0, x1, y1]], or of zones; there is no zone `{name}`"
            );
            bail!("there is no zone `{name}`{}", did_you_mean(name, names));
        }
    }
    let stops: Vec<Place> = case.stops.iter().filter_map(|stop| Place::new(stop).ok()).collect();
    let [start, via @ .., goal] = &stops[..] else { bail!("a case needs a start and a goal") };
    let member = |(member, ends): (&Member, &[Place])| {
        let own = setup.for_case(&[&case.written.robot.0, &member.robot.0])?;
        ensure!(
            own.map == profile.map,
            "the robots of a group share the map, so give its options to the case"
        );
        anyhow::Ok((member.name.clone(), own.costmap, request(ends[0], &[], ends[1], own.plan)))
    };
    let group =
        case.written.robots.iter().zip(stops.chunks(2)).map(member).collect::<Result<_>>()?;
    let request = request(*start, via, *goal, profile.plan);
    Ok(Trip { case, profile, request, group })
}

impl<'a> Suite<'a> {
    /// Checks all that can be wrong with the file, before anything is planned.
    pub(super) fn load(
        path: &'a Path,
        file: &'a File,
        filter: &str,
        use_baseline: bool,
    ) -> Result<Self> {
        let cases = file.cases(path)?;
        ensure!(!cases.is_empty(), "{}: holds no case", path.display());
        let setup = load_setup(path, file).with_context(|| path.display().to_string())?;
        let checked = |case: Case<'a>| {
            let line = case.line;
            trip(&setup, case).with_context(|| format!("{}, line {line}", path.display()))
        };
        let trips = cases
            .into_iter()
            .filter(|case| case.name.contains(filter))
            .map(checked)
            .collect::<Result<_>>()?;
        let baseline = if use_baseline { Baseline::read(&baseline::path_for(path))? } else { None };
        Ok(Self { path, file, setup, trips, baseline })
    }

    pub(super) fn len(&self) -> usize {
        self.trips.len()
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
        let plan = || anyhow::Ok(Mission::plan(&self.setup, self.grid(trip)?, trip.group.clone())?);
        let place = || format!("{}, line {}", self.path.display(), trip.case.line);
        (!trip.group.is_empty()).then(plan).transpose().with_context(place)
    }

    /// The verdicts in the file's order. At most `pictures` failures get a picture.
    pub(super) fn run(&self, pictures: usize, done: impl Fn() + Sync) -> Result<Vec<Verdict>> {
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
            anyhow::Ok(())
        })?;
        Ok(verdicts.into_iter().map(|(_, verdict)| verdict).collect())
    }

    fn judge(&self, trip: &Trip<'_>, costmap: &Costmap, planners: &PlannerPool) -> Result<Verdict> {
        let (case, unit) = (&trip.case, self.setup.unit());
        let mission = self.mission(trip)?;
        let (mut faults, outcome) = match &mission {
            Some(mission) => (fleet::faults(case, mission, unit), fleet::outcome(mission).clone()),
            None => {
                let outcome = planners.with(|planner| planner.plan(costmap, &trip.request));
                (judge::faults(case, &outcome, unit), outcome)
            }
        };
        let recorded = Recorded::new(&outcome);
        match self.baseline.as_ref().map(|baseline| baseline.cases.get(&case.name)) {
            Some(Some(old)) => faults.extend(recorded.losses_from(
                old,
                self.file.baseline_tolerance,
                costmap.robot(),
            )),
            Some(None) => {
                faults.push("the baseline does not hold this case; run with --record".into())
            }
            None => {}
        }
        if let (Ok(plan), false) = (&outcome, faults.is_empty() || mission.is_some()) {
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
            at: failure.and_then(|failure| failure.at),
            time,
            recorded,
            picture: None,
        })
    }

    /// The whole site, as SVG.
    pub(super) fn overview(&self, verdicts: &[Verdict]) -> Result<String> {
        let costmap = self.setup.build_costmap()?;
        let picture = self.setup.picture(&costmap).size(960);
        Ok(site::draw(picture, self.file.places(), verdicts, self.baseline.as_ref()))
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
        Ok(verdict.faults.iter().fold(picture, |picture, fault| picture.caption(fault)).svg())
    }
}
