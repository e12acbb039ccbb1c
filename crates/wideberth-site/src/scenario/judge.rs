//! Compares a result with what its case expects.

use wideberth_core::{Cell, Failure, Occupancy, OccupancyGrid, Plan, Point2, Unit};
use wideberth_map::coordinates;

use crate::record::Outcome;

use crate::cases::{Area, Case, Region};

/// Each way in which the result is not what was expected.
pub(super) fn faults(case: &Case<'_>, outcome: &Outcome, unit: Unit) -> Vec<String> {
    let failed = |failure: &Failure| format!("{}: {}", failure.status, failure.in_unit(unit));
    match (case.expect, outcome) {
        (None, Ok(plan)) => path_faults(case, plan),
        (None, Err(failure)) => vec![format!("expected a path, but got {}", failed(failure))],
        (Some(status), Ok(plan)) => {
            vec![format!("expected {status}, but got a path: {}", plan.in_unit(unit))]
        }
        (Some(status), Err(failure)) if status != failure.status => {
            vec![format!("expected {status}, but got {}", failed(failure))]
        }
        (Some(_), Err(failure)) => {
            let actual = failure.cause.name();
            let others =
                case.written.cause.iter().filter(|cause| !cause.eq_ignore_ascii_case(actual));
            others
                .map(|cause| {
                    format!(
                        "expected the cause {cause}, but it is {actual}: {}",
                        failure.in_unit(unit)
                    )
                })
                .collect()
        }
    }
}

fn path_faults(case: &Case<'_>, plan: &Plan) -> Vec<String> {
    let written = case.written;
    let clearance = plan.min_clearance.unwrap_or(f64::INFINITY);
    let bounds = [
        (
            "length",
            plan.length,
            "under min_length",
            written.min_length.filter(|least| plan.length < least - 1e-6),
        ),
        (
            "length",
            plan.length,
            "over max_length",
            written.max_length.filter(|most| plan.length > most + 1e-6),
        ),
        (
            "duration",
            plan.duration,
            "over max_duration",
            written.max_duration.filter(|most| plan.duration > most + 1e-6),
        ),
        (
            "clearance",
            clearance,
            "under min_clearance",
            written.min_clearance.filter(|least| clearance < least - 1e-6),
        ),
        (
            "turning",
            plan.path.turning(),
            "over max_turning",
            written.max_turning.filter(|most| plan.path.turning() > most + 1e-6),
        ),
    ];
    let broken = bounds.into_iter().filter_map(|(what, value, how, bound)| {
        let at = plan.tightest.filter(|_| what == "clearance");
        let at = at.map_or(String::new(), |at| format!(" at {}", coordinates(at)));
        Some(format!("the {what} is {value:.3}{at}, {how} {}", bound?))
    });
    let points: Vec<Point2<f64>> = plan.path.positions().collect();
    let steps = || points.iter().zip(points.iter().skip(1).chain(points.last()));
    let enters = |region: &&Region| match region {
        Region::Area(area) => steps().any(|(&a, &b)| crosses(area, a, b)),
        Region::Zone(name) => plan.zones.contains(name),
    };
    let missed = written.through.iter().filter(|region| !enters(region));
    let missed = missed.map(|region| format!("the path does not go through {region}"));
    let entered = written
        .avoid
        .iter()
        .filter(enters)
        .map(|region| format!("the path does not avoid {region}"));
    broken.chain(missed).chain(entered).collect()
}

/// Where a path comes nearer to an obstacle than its case allows.
pub(super) fn too_near(case: &Case<'_>, plan: &Plan) -> Option<Point2<f64>> {
    plan.tightest.filter(|_| {
        plan.min_clearance.unwrap_or(f64::INFINITY)
            < case.written.min_clearance.unwrap_or(0.0) - 1e-6
    })
}

fn span(area: &Area, axis: usize) -> (f64, f64) {
    (area[axis].min(area[axis + 2]), area[axis].max(area[axis + 2]))
}

fn crosses(area: &Area, a: Point2<f64>, b: Point2<f64>) -> bool {
    let overlaps = |axis: usize| {
        a[axis].max(b[axis]) >= span(area, axis).0 && a[axis].min(b[axis]) <= span(area, axis).1
    };
    let sides = outline(area).map(|corner| (b - a).perp(&(corner - a)));
    overlaps(0)
        && overlaps(1)
        && sides.iter().any(|side| *side >= 0.0)
        && sides.iter().any(|side| *side <= 0.0)
}

/// The corners of an area, and the first again.
pub(super) fn outline(&[x0, y0, x1, y1]: &Area) -> [Point2<f64>; 5] {
    [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]].map(Point2::from)
}

/// The cells that an area overlaps.
pub(super) fn cells_in<'a>(
    grid: &OccupancyGrid,
    area: &'a Area,
) -> impl Iterator<Item = Cell> + use<'a> {
    let geometry = *grid.geometry();
    let reach = 0.499 * grid.geometry().resolution();
    let inside = move |cell: &Cell| {
        (0..2).all(|axis| {
            (span(area, axis).0 - reach..=span(area, axis).1 + reach)
                .contains(&geometry.centre(*cell)[axis])
        })
    };
    geometry.cells_around(outline(area)).cells().filter(inside)
}

/// Takes the case's obstacles away, then adds its own.
pub(super) fn edit(grid: &mut OccupancyGrid, case: &Case<'_>) {
    for (areas, occupancy) in [
        (&case.written.remove_obstacles, Occupancy::Free),
        (&case.written.add_obstacles, Occupancy::Occupied),
    ] {
        for area in areas {
            cells_in(grid, area).for_each(|cell| grid.set(cell, occupancy));
        }
    }
}
