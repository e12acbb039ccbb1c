//! The action `compute_coverage_path`, as opennav_coverage's server has it.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Result, ensure};
use r2r::action_msgs::msg::GoalInfo;
use r2r::geometry_msgs::msg::Point32;
use r2r::opennav_coverage_msgs::action::ComputeCoveragePath;
use r2r::opennav_coverage_msgs::msg::{Coordinates, PathComponents, Swath};
use wideberth_core::Pose;
use wideberth_service::Stamped;
use wideberth_tasks::{Coverage, CoverageRequest};

use super::goals::{Ending, Goals, status};
use super::server::{self, Request, Served};
use crate::engine::{Call, Calls, Engine};
use crate::listener::Listener;
use crate::{convert, coverage};

/// Its codes for a failure of the planner, and for a request that makes no sense.
const INTERNAL_ERROR: u16 = 801;
const INVALID_REQUEST: u16 = 803;

impl Served for ComputeCoveragePath::Action {
    type Ask = ComputeCoveragePath::Goal;

    fn ask(goal: &Self::Goal) -> Self::Goal {
        goal.clone()
    }

    fn result(ending: &Ending) -> Self::Result {
        let error_code = ending.error.as_ref().map_or(0, |error| error.0);
        let Some((header, Coverage { plan, stripes, .. })) = ending.coverage.as_deref() else {
            return ComputeCoveragePath::Result { error_code, ..Default::default() };
        };
        let poses = &plan.path.poses;
        let point = |index: usize| Point32 {
            x: poses[index].position.x as f32,
            y: poses[index].position.y as f32,
            z: 0.0,
        };
        let turn =
            |pair: &[[usize; 2]]| convert::path_of(header.clone(), &poses[pair[0][1]..=pair[1][0]]);
        ComputeCoveragePath::Result {
            nav_path: convert::path_of(header.clone(), poses),
            coverage_path: PathComponents {
                header: header.clone(),
                swaths: stripes
                    .iter()
                    .map(|&[first, last]| Swath { start: point(first), end: point(last) })
                    .collect(),
                turns: stripes.windows(2).map(turn).collect(),
                contains_turns: true,
                swaths_ordered: true,
            },
            planning_time: convert::duration(plan.planning_time),
            error_code,
        }
    }
}

/// Only the driver's thread uses the goals, but they reach it in closures from another.
#[derive(Clone)]
struct Server {
    goals: Arc<OnceLock<Mutex<Goals>>>,
    calls: Calls,
}

pub(crate) fn serve_coverage(listener: &mut Listener, calls: &Calls) -> Result<()> {
    let own = Server { goals: Arc::default(), calls: calls.clone() };
    let slot = Arc::clone(&own.goals);
    let wrap = move |request| {
        let own = own.clone();
        Box::new(move |engine: &mut Engine| own.handle(engine, request)) as Call
    };
    let (goals, _) = server::serve::<ComputeCoveragePath::Action, Call>(
        listener,
        "compute_coverage_path",
        calls,
        wrap,
    )?;
    slot.get_or_init(|| Mutex::new(goals));
    Ok(())
}

impl Server {
    fn goals(&self) -> MutexGuard<'_, Goals> {
        self.goals
            .get()
            .expect("they are there before the node spins")
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn handle(self, engine: &mut Engine, request: Request<ComputeCoveragePath::Goal>) {
        let (now, mut goals) = (engine.now(), self.goals());
        goals.expire(now.steady, engine.service.settings().node.action_server_result_timeout);
        match request {
            Request::Goal { id, ask, accept } => {
                let (stamp, is_new) = (convert::header("", now.ros).stamp, !goals.knows(&id.uuid));
                accept(is_new, stamp.clone());
                if !is_new {
                    return;
                }
                goals.begin(GoalInfo { goal_id: id.clone(), stamp }, 0);
                let (request, own) = (request_of(engine, &ask), self.clone());
                let code = if request.is_ok() { INTERNAL_ERROR } else { INVALID_REQUEST };
                coverage::plan(engine, &self.calls, request, move |engine, outcome| {
                    let ending = match outcome {
                        Ok(found) => Ending {
                            status: status::SUCCEEDED,
                            coverage: Some(found),
                            ..Ending::default()
                        },
                        Err(error) => Ending {
                            status: status::ABORTED,
                            error: Some((code, error.to_string())),
                            ..Ending::default()
                        },
                    };
                    own.goals().end(engine.now().steady, &id.uuid, ending);
                });
            }
            Request::Result(id, fetch) => goals.fetch(&id.uuid, fetch),
            Request::Cancel(request) => {
                for (info, _) in goals.answer_cancel(request) {
                    goals.end(
                        now.steady,
                        &info.goal_id.uuid,
                        Ending { status: status::CANCELED, ..Ending::default() },
                    );
                    engine.covering.cancel();
                }
            }
        }
    }
}

/// Without polygons it is for the whole floor.
fn request_of(engine: &Engine, goal: &ComputeCoveragePath::Goal) -> Result<CoverageRequest> {
    ensure!(!goal.use_gml_file, "a field in a GML file is not read; give its polygons");
    let mut request = coverage::request(engine, None)?;
    let place = |x: f32, y: f32, yaw: f32| {
        engine
            .service
            .place(&Stamped::flat(&goal.frame_id, Pose::new(x.into(), y.into(), yaw.into())))
    };
    let ring = |ring: &Coordinates| {
        ring.coordinates
            .iter()
            .map(|at| Ok(place(at.axis1, at.axis2, 0.0)?.position))
            .collect::<Result<_>>()
    };
    request.area = goal.polygons.iter().map(ring).collect::<Result<_>>()?;
    request.border_passes = (!goal.generate_headland).then_some(0);
    if goal.swath_mode.mode.eq_ignore_ascii_case("SET_ANGLE") {
        request.angle = Some(place(0.0, 0.0, goal.swath_mode.best_angle)?.yaw);
    }
    request.validate(engine.service.current_costmap()?.geometry())?;
    Ok(request)
}
