//! Random robots along a map's edge, among zones and masks that reach past it. The oracle tries
//! points of the body against the inputs themselves, and never looks at a costmap.

use std::f64::consts::TAU;

use crate::common::*;
use fastrand::Rng;
use wideberth_core::*;
use wideberth_layers::{LayerKind, LayerOptions, Layers, StaticOptions};

/// The map is a square with this side, in metres.
const SIDE: f64 = 3.0;
/// A point of the body lies at least this far inside it, in metres.
const INSET: f64 = 1e-3;

struct Site {
    map: OccupancyGrid,
    mask: OccupancyGrid,
    zones: Vec<Vec<Point>>,
    margin: f64,
    options: CostmapOptions,
}

/// Within 0.6 m of the map's edge, on either side of it.
fn near_the_edge(rng: &mut Rng) -> Point {
    let (along, across) = (SIDE * rng.f64(), [0.0, SIDE][rng.usize(..2)] + 1.2 * rng.f64() - 0.6);
    if rng.bool() { Point::new(along, across) } else { Point::new(across, along) }
}

fn pose_near_the_edge(rng: &mut Rng) -> Pose {
    let at = near_the_edge(rng);
    Pose::new(at.x, at.y, TAU * (rng.f64() - 0.5))
}

fn blot(grid: &mut OccupancyGrid, at: Point, what: Occupancy) {
    let rect = grid.geometry().cells_around([at, Point::new(at.x + 0.2, at.y + 0.2)]);
    grid.fill(&rect, what);
}

fn holds(grid: &OccupancyGrid, point: Point) -> Occupancy {
    grid.geometry().cell_at(point).map_or(Occupancy::Unknown, |cell| grid.get(cell))
}

impl Site {
    fn random(rng: &mut Rng, unknown: Unknown) -> Self {
        let mut map = room(SIDE, SIDE);
        let origin = Pose::new(-1.0 - rng.f64() * 0.1, -1.0, 0.0);
        let mut mask = OccupancyGrid::free(Geometry::new(75, 75, 0.07, origin).unwrap());
        let mut zones = Vec::new();
        for _ in 0..2 {
            blot(&mut map, near_the_edge(rng), Occupancy::Occupied);
            blot(&mut map, near_the_edge(rng), Occupancy::Unknown);
            blot(&mut mask, near_the_edge(rng), Occupancy::Occupied);
            let at = near_the_edge(rng);
            let corners = [[0.0, 0.0], [0.1 + rng.f64(), 0.05], [0.1, 0.15 + rng.f64()]];
            zones.push(corners.map(|[x, y]| Point::new(at.x + x / 2.0, at.y + y / 2.0)).into());
        }
        let mut options = CostmapOptions::default();
        options.unknown = unknown;
        options.robot.radius = 0.05 + 0.25 * rng.f64();
        options.objective = [Objective::Safe, Objective::Shortest][rng.usize(..2)];
        options.robot.footprint = rng.bool().then(|| crate::bodies::random_outline(rng));
        Self { map, mask, zones, margin: [0.0, 0.8][rng.usize(..2)], options }
    }

    fn costmap(&self) -> Costmap {
        let kinds = [LayerKind::Static(StaticOptions::default()), LayerKind::KeepOut];
        let mut layers = Layers::new(&kinds.map(LayerOptions::new), None).unwrap();
        layers.set_margin(self.margin);
        layers.set_grid(0, self.map.clone());
        layers.set_grid(1, self.mask.clone());
        let zone = |(name, corners): (usize, &Vec<Point>)| {
            let corners: Vec<_> = corners.iter().map(|at| [at.x, at.y]).collect();
            Zone::new(&name.to_string(), ZoneKind::KeepOut, &corners).unwrap()
        };
        layers.set_zones(Zones::new(self.zones.iter().enumerate().map(zone).collect()).unwrap());
        layers.refresh(std::slice::from_ref(&self.options)).unwrap();
        layers.costmap(&self.options).unwrap()
    }

    /// Points all over the robot, in its own frame.
    fn body(&self) -> Vec<[f64; 2]> {
        let lattice = (-40..=40)
            .flat_map(|x| (-40..=40).map(move |y| Point::new(f64::from(x), f64::from(y)) * 0.025));
        let rim: Vec<Point> = match &self.options.robot.footprint {
            Some(outline) => outline.corners().map(Point::from).collect(),
            None => (0..64)
                .map(|step| f64::from(step) * TAU / 64.0)
                .map(|angle| Point::new(angle.cos(), angle.sin()) * self.options.robot.radius)
                .collect(),
        };
        let sides = || rim.iter().zip(rim.iter().cycle().skip(1));
        let by_corners = rim.iter().flat_map(|&at| [0.99, 1.01].map(|scale| at * scale));
        let is_inside = |&at: &Point| {
            encloses(&rim, at) && sides().all(|(&a, &b)| to_segment(at, a, b) > INSET)
        };
        lattice.chain(by_corners).filter(is_inside).map(|at| [at.x, at.y]).collect()
    }

    /// How far a point lies inside all that the robot may use.
    fn to_the_edge(&self, at: Point) -> f64 {
        self.margin + at.x.min(at.y).min(SIDE - at.x).min(SIDE - at.y)
    }

    fn forbids(&self, at: Point) -> bool {
        let on_the_map = holds(&self.map, at);
        self.to_the_edge(at) < 0.0
            || on_the_map == Occupancy::Occupied
            || on_the_map == Occupancy::Unknown && self.options.unknown == Unknown::Obstacle
            || holds(&self.mask, at) == Occupancy::Occupied
            || self.zones.iter().any(|zone| encloses(zone, at))
    }
}

#[test]
fn what_the_user_forbade_holds_on_both_sides_of_the_maps_edge() {
    let (mut paths, mut overhangs, mut refused) = (0, 0, 0);
    for seed in 0..240 {
        let rng = &mut Rng::with_seed(seed);
        let site = Site::random(
            rng,
            [Unknown::Obstacle, Unknown::Avoid, Unknown::Free][seed as usize % 3],
        );
        let (costmap, body) = (site.costmap(), site.body());
        let points = |pose: Pose| body.iter().map(move |&point| placed(&pose, point));

        let mut usable = Vec::new();
        for pose in (0..40).map(|_| pose_near_the_edge(rng)) {
            match first_unsafe(&costmap, &[pose], false) {
                Some(_) => refused += 1,
                None => usable.push(pose),
            }
        }
        assert!(!usable.iter().copied().flat_map(points).any(|at| site.forbids(at)), "seed {seed}");

        let [start, goal, ..] = usable[..] else { continue };
        let Ok(plan) = Planner::new().plan(&costmap, &Request::new(start, goal)) else { continue };
        let swept: Vec<Point> =
            plan.path.guaranteed_poses().iter().copied().flat_map(points).collect();
        assert!(!swept.iter().any(|&at| site.forbids(at)), "seed {seed}");
        let is_over_unknown = swept.iter().any(|&at| holds(&site.map, at) == Occupancy::Unknown);
        assert!(plan.crosses_unknown || !is_over_unknown, "seed {seed}");
        // A disc's clearance is measured from its centre.
        let radius =
            if site.options.robot.footprint.is_some() { 0.0 } else { site.options.robot.radius };
        let room = swept.iter().map(|&at| site.to_the_edge(at)).fold(f64::MAX, f64::min);
        assert!(plan.min_clearance.unwrap() - radius <= room + 1e-9, "seed {seed}");
        paths += 1;
        overhangs += usize::from(room < site.margin);
    }
    assert!(paths > 100 && overhangs > 30 && refused > 3000, "{paths}, {overhangs}, {refused}");
}
