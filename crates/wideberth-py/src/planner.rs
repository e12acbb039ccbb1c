use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::prelude::*;
use wideberth_core::{Cancel, Costmap, PlannerPool, Request, plan_matrix};
use wideberth_map::{MAX_PLACES, MapFile, read_jobs};
use wideberth_settings::Level;
use wideberth_site::{
    Checked, CoverOptions, Covered, Inspection, Lanes, Mission, Place, Setup, Sources, Study,
    Toured, face_at_waypoints, request, status,
};

use crate::convert::{self, Keywords, exception};
use crate::map::Map;
use crate::outcome::{Crop, Outcome, Traffic, cropped};
use crate::running;
use crate::shift::Shifts;
use crate::site::{self, Site};
use crate::tasks::{Done, Task};

#[pyclass(frozen, module = "wideberth._native")]
#[derive(Clone)]
pub(crate) struct Planner {
    setup: Arc<Setup>,
    costmap: Costmap,
    planners: Arc<PlannerPool>,
    #[pyo3(get)]
    warnings: Vec<String>,
}

/// A trip's status, length and duration.
type Entry = (&'static str, f64, f64);
/// A result's JSON, its text, and its picture if that was asked for.
type Report = (String, String, Option<String>);
impl Planner {
    fn request(&self, start: Place, via: &[Place], goal: Place, cancel: &Cancel) -> Request {
        let mut request = request(start, via, goal, self.setup.plan);
        request.cancel = Some(cancel.clone());
        request
    }

    fn task(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Setup, &Costmap, Cancel) -> Result<Done, wideberth_site::Error>
        + Send
        + 'static,
    ) -> PyResult<Task> {
        let Self { setup, costmap, .. } = self.clone();
        let run =
            move |cancel| work(&setup, &costmap, cancel).map(|done| Task { setup, costmap, done });
        running::aside(py, run)?.map_err(exception)
    }

    fn outcome(&self, request: Request) -> Outcome {
        let result = self.planners.with(|planner| planner.plan(&self.costmap, &request));
        Outcome { setup: Arc::clone(&self.setup), costmap: self.costmap.clone(), request, result }
    }
}

#[pymethods]
impl Planner {
    #[new]
    fn new(
        py: Python<'_>,
        map: &Map,
        options: Keywords<'_>,
        files: [Option<PathBuf>; 4],
        site: Option<&Site>,
        robot: Option<String>,
        zone_list: &str,
    ) -> PyResult<Self> {
        let [params, zones, keep_out, cost_mask] = files;
        let (options, rules) = (convert::options(options)?, site::zones(zone_list)?);
        let sources = Sources {
            options,
            robot,
            params,
            zones,
            rules,
            keep_out,
            cost_mask,
            ..Sources::default()
        };
        let site = site.map(|site| (site.file.clone(), site.rules.clone()));
        let map = Arc::clone(&map.0);
        let build = move |_| {
            let mut warnings = Vec::new();
            let tell = |level, notice| warnings.extend((level != Level::Info).then_some(notice));
            let setup = match site {
                Some((file, rules)) => {
                    Setup::of_site(&file, MapFile::clone(&map), rules, &sources, tell)
                }
                None => Setup::new(MapFile::clone(&map), &sources, tell),
            }?;
            let costmap = setup.build_costmap()?;
            anyhow::Ok(Self { setup: Arc::new(setup), costmap, planners: Arc::default(), warnings })
        };
        running::aside(py, build)?.map_err(exception)
    }

    fn prepare(&self, py: Python<'_>) -> PyResult<()> {
        let Self { costmap, planners, .. } = self.clone();
        running::aside(py, move |_| planners.with(|planner| planner.prepare(&costmap)))
    }

    fn plan(
        &self,
        py: Python<'_>,
        start: &Bound<'_, PyAny>,
        goal: &Bound<'_, PyAny>,
        via: &Bound<'_, PyAny>,
    ) -> PyResult<Outcome> {
        let start = convert::place("start", start, &self.setup.zones)?;
        let goal = convert::place("goal", goal, &self.setup.zones)?;
        let via = convert::places("via", via, &self.setup.zones)?;
        let planner = self.clone();
        running::here(py, move |cancel| {
            let mut outcome = planner.outcome(planner.request(start, &via, goal, &cancel));
            if let (Ok(plan), false) = (&mut outcome.result, planner.setup.costmap.robot.steers()) {
                face_at_waypoints(plan, &via);
            }
            outcome
        })
    }

    fn batch(
        &self,
        py: Python<'_>,
        starts: &Bound<'_, PyAny>,
        goals: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<Outcome>> {
        let trips = convert::trips(starts, goals, &self.setup.zones)?;
        let planner = self.clone();
        running::aside(py, move |cancel| {
            let wanted = trips.into_par_iter().with_max_len(1).filter(|_| !cancel.is_cancelled());
            wanted
                .map(|(start, goal)| planner.outcome(planner.request(start, &[], goal, &cancel)))
                .collect()
        })
    }

    fn matrix(&self, py: Python<'_>, places: &Bound<'_, PyAny>) -> PyResult<Vec<Entry>> {
        let places = convert::places("places", places, &self.setup.zones)?;
        if places.len() > MAX_PLACES {
            let message = format!("{} places are past the limit of {MAX_PLACES}", places.len());
            return Err(PyValueError::new_err(message));
        }
        let planner = self.clone();
        running::aside(py, move |cancel| {
            let trip = |from: usize, to: usize| {
                let mut request = planner.request(places[from], &[], places[to], &cancel);
                request.options.explain = false;
                request
            };
            let entry = |outcome: wideberth_site::Outcome| match &outcome {
                Ok(plan) => (status(&outcome), plan.length, plan.duration),
                Err(_) => (status(&outcome), f64::INFINITY, f64::INFINITY),
            };
            let rows = plan_matrix(&planner.costmap, places.len(), trip, entry);
            rows.into_iter().flatten().map(|entry| entry.unwrap_or(("ok", 0.0, 0.0))).collect()
        })
    }

    fn traffic(
        &self,
        py: Python<'_>,
        starts: &Bound<'_, PyAny>,
        goals: &Bound<'_, PyAny>,
        robots: Vec<(String, Keywords<'_>)>,
    ) -> PyResult<Traffic> {
        let mut fleet = Vec::new();
        for ((start, goal), (id, own)) in
            convert::trips(starts, goals, &self.setup.zones)?.into_iter().zip(robots)
        {
            let options = self.setup.with(&convert::options(own)?);
            let profile =
                options.map_err(|error| exception(anyhow::anyhow!("robot `{id}`: {error}")))?;
            fleet.push((id, profile.costmap, start, goal));
        }
        let planner = self.clone();
        let plan = move |cancel| {
            let robots = fleet.into_iter().map(|(id, robot, start, goal)| {
                (id, robot, planner.request(start, &[], goal, &cancel))
            });
            let mission =
                Mission::plan(&planner.setup, planner.setup.grid()?, robots.collect(), |_| ())?;
            anyhow::Ok(Traffic { setup: planner.setup, mission })
        };
        running::aside(py, plan)?.map_err(exception)
    }

    fn shift(&self, py: Python<'_>, jobs: PathBuf, robots: Vec<usize>) -> PyResult<Shifts> {
        let setup = Arc::clone(&self.setup);
        let run = move |cancel| {
            let rows = read_jobs(&jobs, setup.zones.stations(), |_| ())?;
            let study = Study::run(&setup, &jobs, rows, &robots, cancel, || ())?;
            anyhow::Ok(Shifts { setup, study, title: jobs.to_string_lossy().into() })
        };
        running::aside(py, run)?.map_err(exception)
    }

    /// `options` is JSON.
    fn cover(
        &self,
        py: Python<'_>,
        start: &Bound<'_, PyAny>,
        end: Option<Bound<'_, PyAny>>,
        options: &str,
    ) -> PyResult<Task> {
        let options: CoverOptions = serde_json::from_str(options).map_err(exception)?;
        let start = convert::place("start", start, &self.setup.zones)?;
        let end = end.map(|end| convert::place("end", &end, &self.setup.zones)).transpose()?;
        self.task(py, move |setup, costmap, cancel| {
            let covered =
                Covered::plan(costmap, options.request(setup, start, end, cancel)?, |_| ())?;
            Ok(Done::Cover(Box::new(covered)))
        })
    }

    fn tour(
        &self,
        py: Python<'_>,
        places: &Bound<'_, PyAny>,
        names: Vec<String>,
        is_open: bool,
    ) -> PyResult<Task> {
        let places = convert::places("places", places, &self.setup.zones)?.into_iter().zip(names);
        let places = places
            .map(|(place, name)| wideberth_core::Station::new(name, place.pose, place.has_yaw))
            .collect();
        self.task(py, move |setup, costmap, cancel| {
            Ok(Done::Tour(Box::new(Toured::plan(
                setup,
                costmap,
                places,
                (None, is_open),
                &cancel,
                || (),
            )?)))
        })
    }

    fn check_lanes(
        &self,
        py: Python<'_>,
        graph: PathBuf,
        level: Option<String>,
        fleet: Option<String>,
    ) -> PyResult<Task> {
        let mut choice = wideberth_map::LaneChoice::default();
        (choice.level, choice.fleet) = (level, fleet);
        self.task(py, move |setup, costmap, _| {
            Lanes::read(setup, costmap, &graph, choice, drop).map(Done::Lanes)
        })
    }

    fn inspect(
        &self,
        py: Python<'_>,
        start: Option<Bound<'_, PyAny>>,
        most: usize,
        is_drawn: bool,
        crop: Crop,
    ) -> PyResult<Report> {
        let start = start.map(|at| convert::place("start", &at, &self.setup.zones)).transpose()?;
        let setup = cropped(&self.setup, crop)?;
        let inspect = move |_| {
            let inspection = Inspection::new(&setup, start.map(|at| at.pose.position), most)?;
            let text = inspection.findings.describe(most, setup.unit());
            let picture = is_drawn.then(|| inspection.picture(most).svg());
            anyhow::Ok((serde_json::to_string(&inspection.findings)?, text, picture))
        };
        running::aside(py, inspect)?.map_err(exception)
    }

    fn check(
        &self,
        py: Python<'_>,
        path: &Bound<'_, PyAny>,
        is_drawn: bool,
        crop: Crop,
    ) -> PyResult<Report> {
        let places = convert::places("path", path, &self.setup.zones)?;
        if places.is_empty() {
            return Err(PyValueError::new_err("path has no pose"));
        }
        if self.costmap.robot().steers() && places.iter().any(|place| !place.has_yaw) {
            return Err(PyValueError::new_err(
                "a robot that steers needs x, y and yaw for each pose",
            ));
        }
        let setup = cropped(&self.setup, crop)?;
        Ok(py.detach(|| {
            let checked =
                Checked::new(&setup, &self.costmap, places.iter().map(|it| it.pose).collect());
            (
                checked.record().to_string(),
                checked.to_string(),
                is_drawn.then(|| checked.picture().svg()),
            )
        }))
    }

    fn svg(&self, py: Python<'_>, crop: Crop) -> PyResult<String> {
        let setup = cropped(&self.setup, crop)?;
        Ok(py.detach(|| setup.picture(&self.costmap).svg()))
    }
}
