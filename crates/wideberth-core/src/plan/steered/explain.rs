//! Works out why a robot with a shape has no path. All of it follows the verdict.

use super::ends;
use super::offers::Offers;
use crate::Costmap;
use crate::plan::explain::Explainer;
use crate::plan::{Cause, Failure, Status};
use crate::search::attach::GraphAccess;
use crate::search::{Interrupt, Searcher, Stop};
use crate::steer::{self, Outcome, SearchMemory, Segment, StateSpace, Target, states_along};

/// The states that a search may hold to try a remedy. One that needs more is not offered.
const REMEDY_NODES: usize = 30_000;

pub(super) fn explain(
    failure: &mut Failure,
    mut space: StateSpace<'_>,
    ends: [Target; 2],
    searcher: &mut Searcher,
    memory: &mut SearchMemory,
    interrupt: Interrupt<'_>,
) -> Result<(), Stop> {
    let states = ends.map(|end| ends::fitting(&space, &end));
    let [start, goal] =
        [0, 1].map(|end| space.core_of(states[end].first().unwrap_or(&ends[end].state)));
    let costmap = space.costmap;
    space.most_nodes = REMEDY_NODES;
    match (failure.status, failure.cause) {
        (Status::StartBlocked, _) => {
            Offers { space: &space, ends, side: 0, memory, interrupt }.make(failure)
        }
        (Status::GoalBlocked, _) => {
            Offers { space: &space, ends, side: 1, memory, interrupt }.make(failure)
        }
        (Status::NoPath, Cause::Unexplained) => {
            Explainer { costmap, searcher, interrupt, start, goal, led_from: None }.explain(failure)
        }
        (Status::NoPath, Cause::CannotTurn) => {
            if let Some(wide) = as_wide_as_the_body(costmap)
                && let access = GraphAccess::new(&wide)
                && access.fits(start)
                && access.fits(goal)
                && access.connect(start, goal).is_none()
            {
                return Explainer {
                    costmap: &wide,
                    searcher,
                    interrupt,
                    start,
                    goal,
                    led_from: None,
                }
                .explain(failure);
            }
            let states = states.map(|all| all.into_iter().map(|state| (state, 0.0)).collect());
            let Some([first, last]) = ends::connected(&space, states, ends.map(|end| end.any_yaw))
            else {
                return Ok(());
            };
            let mut search = |space: &StateSpace<'_>| match steer::search(
                space,
                memory,
                [&first, &last],
                interrupt,
                &mut 0,
            ) {
                Ok(Outcome::Found(_, segments)) => Ok(Some(segments)),
                Ok(Outcome::Stuck(_)) | Err(Stop::Effort) => Ok(None),
                Err(stop) => Err(stop),
            };
            let may_reverse = std::mem::replace(&mut space.may_reverse, true);
            if !may_reverse && search(&space)?.is_some() {
                failure.misfit.get_or_insert_default().reversing_would_do = true;
            }
            space.may_reverse = may_reverse;
            if std::mem::take(&mut space.is_lawful)
                && let Some(segments) = search(&space)?
            {
                let mut explainer =
                    Explainer { costmap, searcher, interrupt, start, goal, led_from: None };
                let states = states_along(&segments).chain(segments.last().map(Segment::end));
                let path: Vec<_> = states.map(|state| state.at).collect();
                // What bars even the core is to blame before what this one path happens to cross.
                explainer.blame_one_way(failure)?;
                if failure.cause != Cause::OneWay
                    && let Some(at) = failure.blame_one_way(costmap, &path)
                {
                    failure.cause = Cause::OneWay;
                    failure.at = Some(at);
                }
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The costmap of a disc as wide as the body, where that is wider than its core.
fn as_wide_as_the_body(costmap: &Costmap) -> Option<Costmap> {
    let options = costmap.options();
    let radius = options.robot.width() / 2.0;
    let is_wider = radius > options.robot.disc_radius() + 0.1 * costmap.geometry().resolution();
    let wide = options.for_disc(radius);
    is_wider.then(|| Costmap::new(costmap.grid().clone(), &wide).ok()).flatten()
}
