//! Maps in metres, and geometry written to be obvious. It shares no code with the planner.

use fastrand::Rng;
use wideberth_core::*;

pub type Point = Point2<f64>;

/// A free map of this many metres, in cells of 5 cm.
pub fn room(width: f64, height: f64) -> OccupancyGrid {
    let cells = |metres: f64| (metres / 0.05).round() as usize;
    OccupancyGrid::free(Geometry::new(cells(width), cells(height), 0.05, Pose::default()).unwrap())
}

/// Fills `[left, bottom, right, top]`, in metres from the map's corner.
pub fn paint(grid: &mut OccupancyGrid, area: [f64; 4], what: Occupancy) {
    let [left, bottom, right, top] =
        area.map(|metres| (metres / grid.geometry().resolution()).round() as usize);
    grid.fill(&CellRect { xs: left..right, ys: bottom..top }, what);
}

pub fn with(mut grid: OccupancyGrid, what: Occupancy, areas: &[[f64; 4]]) -> OccupancyGrid {
    areas.iter().for_each(|&area| paint(&mut grid, area, what));
    grid
}

pub fn walled(width: f64, height: f64, walls: &[[f64; 4]]) -> OccupancyGrid {
    with(room(width, height), Occupancy::Occupied, walls)
}

pub fn inflate(grid: &OccupancyGrid, change: impl FnOnce(&mut CostmapOptions)) -> Costmap {
    let mut options = CostmapOptions::default();
    change(&mut options);
    Costmap::new(grid.clone(), &options).unwrap()
}

pub fn trip(start: (f64, f64), goal: (f64, f64)) -> Request {
    Request::new(Pose::new(start.0, start.1, 0.0), Pose::new(goal.0, goal.1, 0.0))
}

pub fn plan(costmap: &Costmap, request: &Request) -> Result<Plan, Failure> {
    let result = Planner::new().plan(costmap, request);
    result.inspect(|plan| assert_safe(costmap, plan))
}

/// Whether the check passes all of a path, with no escape.
pub fn is_safe(costmap: &Costmap, poses: &[Pose]) -> bool {
    check(costmap, &Path::new(poses.into()), false).is_safe()
}

pub fn is_line_safe(costmap: &Costmap, line: impl IntoIterator<Item = Point>) -> bool {
    is_safe(costmap, &line.into_iter().map(|at| Pose::new(at.x, at.y, 0.0)).collect::<Vec<_>>())
}

/// As a path that comes from outside is checked: it may begin with an escape.
pub fn first_unsafe(costmap: &Costmap, poses: &[Pose], leave_keep_out: bool) -> Option<usize> {
    check(costmap, &with_escape(costmap, poses), leave_keep_out).first_unsafe()
}

pub fn clearance_of(costmap: &Costmap, poses: &[Pose]) -> Option<Clearance> {
    check(costmap, &Path::new(poses.into()), false).clearance
}

pub fn passes(costmap: &Costmap, plan: &Plan) -> bool {
    check(costmap, &plan.path, true).violations.is_empty()
}

pub fn assert_safe(costmap: &Costmap, plan: &Plan) {
    let path: Vec<Point> = plan.path.positions().skip(plan.path.escape_poses).collect();
    let exact = Obstacles::of(costmap).clearance(&path);
    assert!(exact > 0.0 && exact >= costmap.robot().radius - 1e-6, "clearance {exact}");
    let reported = plan.min_clearance.unwrap_or(f64::INFINITY);
    assert!(
        reported == exact || (reported - exact).abs() < 1e-7,
        "{reported} is reported for {exact}"
    );
}

/// A map of any resolution and origin, with blocks, thin walls and specks of every kind.
pub fn random_map(rng: &mut Rng) -> OccupancyGrid {
    let origin = Pose::new(
        rng.f64() * 60.0 - 30.0,
        rng.f64() * 60.0 - 30.0,
        [0.0, rng.f64() * 6.0][rng.usize(..2)],
    );
    let (width, height) = (rng.usize(20..90), rng.usize(20..90));
    let mut grid = OccupancyGrid::free(
        Geometry::new(width, height, [0.05, 0.1, 0.0504][rng.usize(..3)], origin).unwrap(),
    );
    let is_graded = rng.bool();
    for _ in 0..rng.usize(..width * height / 120) {
        let (x, y) = (rng.usize(..width), rng.usize(..height));
        let size = [
            (1, 1),
            (rng.usize(1..30), 1),
            (1, rng.usize(1..30)),
            (rng.usize(2..9), rng.usize(2..9)),
        ];
        let (across, up) = size[rng.usize(..4)];
        let what = match rng.u8(..10) {
            0 => Occupancy::Unknown,
            1 => Occupancy::KeepOut,
            2 => Occupancy::Sensed,
            3 if is_graded => Occupancy::Terrain(rng.u8(1..100)),
            _ => Occupancy::Occupied,
        };
        grid.fill(&CellRect { xs: x..x + across, ys: y..y + up }, what);
    }
    grid
}

pub fn random_pose(rng: &mut Rng, geometry: &Geometry) -> Pose {
    let at = geometry
        .from_grid([rng.f64() * geometry.width() as f64, rng.f64() * geometry.height() as f64]);
    Pose::new(at.x, at.y, rng.f64() * 6.0 - 3.0)
}

/// The blocked cells that touch a free one, by their lower left corners on the grid.
pub struct Obstacles {
    costmap: Costmap,
    pub squares: Vec<(i64, i64)>,
}

impl Obstacles {
    pub fn of(costmap: &Costmap) -> Self {
        let mut all = Self { costmap: costmap.clone(), squares: Vec::new() };
        let (width, height) =
            (costmap.geometry().width() as i64, costmap.geometry().height() as i64);
        let cells = (-1..=height).flat_map(|y| (-1..=width).map(move |x| (x, y)));
        let on_rim = |&(x, y): &(i64, i64)| {
            all.blocks(x, y) && (0..9).any(|i| !all.blocks(x + i % 3 - 1, y + i / 3 - 1))
        };
        all.squares = cells.filter(on_rim).collect();
        all
    }

    pub fn blocks(&self, x: i64, y: i64) -> bool {
        let geometry = self.costmap.geometry();
        if !(0..geometry.width() as i64).contains(&x) || !(0..geometry.height() as i64).contains(&y)
        {
            return true;
        }
        match self.costmap.grid().get(Cell::new(x as usize, y as usize)) {
            Occupancy::Free | Occupancy::Terrain(_) => false,
            Occupancy::Unknown => self.costmap.options().unknown == Unknown::Obstacle,
            _ => true,
        }
    }

    /// In metres, for a polyline in the world.
    pub fn clearance(&self, path: &[Point]) -> f64 {
        let geometry = self.costmap.geometry();
        let path: Vec<Point> = path.iter().map(|&point| geometry.to_grid(point).into()).collect();
        let legs = path.iter().zip(path.iter().skip(1).chain(path.last()));
        legs.map(|(&a, &b)| self.distance(a, b)).fold(f64::INFINITY, f64::min)
            * geometry.resolution()
    }

    /// In cells, for a segment on the grid.
    pub fn distance(&self, a: Point, b: Point) -> f64 {
        if self.blocks(a.x.floor() as i64, a.y.floor() as i64) {
            return 0.0;
        }
        let mut least = f64::INFINITY;
        for &(x, y) in &self.squares {
            let corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
                .map(|(dx, dy)| Point::new((x + dx) as f64, (y + dy) as f64));
            if to_segment(corners[0], a, b) < least + 1.5 {
                least = corners
                    .windows(2)
                    .map(|side| between(a, b, side[0], side[1]))
                    .fold(least, f64::min);
            }
        }
        least
    }
}

/// Whether a polygon holds a point, by the angle that it winds round it.
pub fn encloses(corners: &[Point], point: Point) -> bool {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let turn = |(a, b): (&Point, &Point)| {
        (a - point).perp(&(b - point)).atan2((a - point).dot(&(b - point)))
    };
    edges.map(turn).sum::<f64>().abs() > std::f64::consts::PI
}

/// A point of the robot's own frame, in the world.
pub fn placed(pose: &Pose, [x, y]: [f64; 2]) -> Point {
    let (sin, cos) = pose.yaw.sin_cos();
    Point::new(pose.position.x + x * cos - y * sin, pose.position.y + x * sin + y * cos)
}

pub fn to_segment(point: Point, a: Point, b: Point) -> f64 {
    let t = if a == b {
        0.0
    } else {
        ((point - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0)
    };
    (a + (b - a) * t - point).norm()
}

pub fn between(a: Point, b: Point, c: Point, d: Point) -> f64 {
    let side = |from: Point, to: Point, point: Point| (to - from).perp(&(point - from));
    if side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0 {
        return 0.0;
    }
    [to_segment(a, c, d), to_segment(b, c, d), to_segment(c, a, b), to_segment(d, a, b)]
        .into_iter()
        .fold(f64::MAX, f64::min)
}
