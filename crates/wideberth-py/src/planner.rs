use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::prelude::*;
use wideberth_core::{Cancel, Costmap, PlannerPool, Request, plan_matrix};
use wideberth_map::{MAX_PLACES, MapFile};
use wideberth_settings::Level;
use wideberth_site::{Mission, Place, Setup, Sources, face_at_waypoints, request, status};

use crate::convert::{self, Keywords, exception};
use crate::map::Map;
use crate::outcome::{Outcome, Traffic};
use crate::running;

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

impl Planner {
    fn request(&self, start: Place, via: &[Place], goal: Place, cancel: &Cancel) -> Request {
        let mut request = request(start, via, goal, self.setup.plan);
        request.cancel = Some(cancel.clone());
        request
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
    ) -> PyResult<Self> {
        let [params, zones, keep_out, cost_mask] = files;
        let sources =
            Sources { options: convert::options(options)?, params, zones, keep_out, cost_mask };
        let map = Arc::clone(&map.0);
        let build = move |_| {
            let mut warnings = Vec::new();
            let tell = |level, notice| warnings.extend((level != Level::Info).then_some(notice));
            let setup = Setup::new(MapFile::clone(&map), &sources, tell)?;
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
        let start = convert::place("start", start)?;
        let goal = convert::place("goal", goal)?;
        let via = convert::places("via", via)?;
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
        let trips = convert::trips(starts, goals)?;
        let planner = self.clone();
        running::aside(py, move |cancel| {
            let wanted = trips.into_par_iter().with_max_len(1).filter(|_| !cancel.is_cancelled());
            wanted
                .map(|(start, goal)| planner.outcome(planner.request(start, &[], goal, &cancel)))
                .collect()
        })
    }

    fn matrix(&self, py: Python<'_>, places: &Bound<'_, PyAny>) -> PyResult<Vec<Entry>> {
        let places = convert::places("places", places)?;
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
        for ((start, goal), (id, own)) in convert::trips(starts, goals)?.into_iter().zip(robots) {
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
            let mission = Mission::plan(&planner.setup, planner.setup.grid()?, robots.collect())?;
            anyhow::Ok(Traffic { setup: planner.setup, mission })
        };
        running::aside(py, plan)?.map_err(exception)
    }

    fn svg(&self, py: Python<'_>) -> String {
        py.detach(|| self.setup.picture(&self.costmap).svg())
    }
}
