//! Works out why a robot with a shape has no path. All of it follows the verdict.

use super::ends;
use crate::plan::attach::Access;
use crate::plan::explain::Explainer;
use crate::plan::{Cause, Failure, Status};
use crate::search::{Interrupt, Searcher, Stop};
use crate::steer::{self, Memory, Outcome, Space, Stance, Target};
use crate::{Costmap, CostmapOptions};

/// What is offered is printed to a hundredth of a metre or a radian, and must then still fit.
const PRINTED: f64 = 0.01;

pub(super) fn explain(
    failure: &mut Failure,
    mut space: Space<'_>,
    ends: [Target; 2],
    searcher: &mut Searcher,
    memory: &mut Memory,
    interrupt: Interrupt<'_>,
) -> Result<(), Stop> {
    let stances = ends.map(|end| ends::fitting(&space, &end));
    let [start, goal] =
        [0, 1].map(|end| space.core_of(stances[end].first().unwrap_or(&ends[end].stance)));
    let costmap = space.costmap;
    match (failure.status, failure.cause) {
        (Status::StartBlocked, _) => explain_blocked(failure, &space, &ends[0], interrupt),
        (Status::GoalBlocked, _) => explain_blocked(failure, &space, &ends[1], interrupt),
        (Status::NoPath, Cause::Unexplained) => {
            Explainer { costmap, searcher, interrupt, start, goal }.explain(failure)
        }
        (Status::NoPath, Cause::CannotTurn) => {
            if let Some(wide) = as_wide_as_the_body(costmap)
                && let access = Access::new(&wide)
                && access.fits(start)
                && access.fits(goal)
                && access.connect(start, goal).is_none()
            {
                return Explainer { costmap: &wide, searcher, interrupt, start, goal }
                    .explain(failure);
            }
            let stances = stances.map(|all| all.into_iter().map(|stance| (stance, 0.0)).collect());
            if !std::mem::replace(&mut space.may_reverse, true)
                && let Some([first, last]) =
                    ends::connected(&space, stances, ends.map(|end| end.any_yaw))
                && let Outcome::Found(..) =
                    steer::search(&space, memory, [&first, &last], interrupt, &mut 0)?
            {
                failure.misfit.get_or_insert_default().reversing_would_do = true;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The costmap of a disc as wide as the body, where that is wider than its core.
fn as_wide_as_the_body(costmap: &Costmap) -> Option<Costmap> {
    let options = costmap.options();
    let radius = options.width() / 2.0;
    let is_wider = radius > options.disc_radius() + 0.1 * costmap.geometry().resolution();
    let wide = CostmapOptions { radius, ..options.as_disc() };
    is_wider.then(|| Costmap::new(costmap.grid().clone(), &wide).ok()).flatten()
}

fn explain_blocked(
    failure: &mut Failure,
    space: &Space<'_>,
    end: &Target,
    interrupt: Interrupt<'_>,
) -> Result<(), Stop> {
    let geometry = space.costmap.geometry();
    let as_printed = |value: f64| (value / PRINTED).round() * PRINTED;
    let with_printed_yaw = |stance: Stance| {
        let mut pose = stance.pose(geometry);
        pose.yaw = as_printed(pose.yaw);
        pose
    };
    let fits = |pose: &crate::Pose| space.sweep.fits(&Stance::of(pose, geometry));
    if !end.any_yaw
        && let Some(turned) = ends::turned(end.stance, 720).map(with_printed_yaw).find(fits)
    {
        failure.cause = Cause::WrongHeading;
        failure.misfit.get_or_insert_default().fitting_yaw = Some(turned.yaw);
    }
    let reach = (geometry.width() + geometry.height()) as f64;
    for (_, at) in ends::around(end.stance.at, reach) {
        interrupt.check()?;
        let position = geometry.world(at).map(as_printed);
        let stance = Stance { at: geometry.grid_point(position), ..end.stance };
        let mut stances = ends::turned(stance, if end.any_yaw { 8 } else { 1 });
        if stances.any(|stance| space.sweep.fits(&stance)) {
            failure.nearest_usable = Some(position);
            break;
        }
    }
    Ok(())
}
