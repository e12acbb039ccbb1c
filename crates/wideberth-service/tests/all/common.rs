//! The service on a made-up clock, in a room of 6 x 6 m with a robot at (1, 3).

use std::time::Duration;

use nalgebra::Point3;
use wideberth_core::*;
use wideberth_service::wire::Topic;
use wideberth_service::*;
use wideberth_settings::{Level, Settings};

/// Left, bottom, right and top, in metres.
pub type Box2 = [f64; 4];

pub const MAP: &str = "static_layer: {plugin: nav2_costmap_2d::StaticLayer}";
pub const LIDAR: &str =
    "{topic: scan, clearing: true, inf_is_valid: true, max_obstacle_height: 2.0}";
pub const CAMERA: &str =
    "{topic: cloud, data_type: PointCloud2, clearing: true, max_obstacle_height: 2.0}";

pub fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

pub fn grid(width: f64, height: f64, origin: Pose, areas: &[(Box2, Occupancy)]) -> OccupancyGrid {
    let cells = |metres: f64| (metres / 0.05).round() as usize;
    let mut grid =
        OccupancyGrid::free(Geometry::new(cells(width), cells(height), 0.05, origin).unwrap());
    for &(area, what) in areas {
        let [left, bottom, right, top] = area.map(cells);
        grid.fill(&CellRect { xs: left..right, ys: bottom..top }, what);
    }
    grid
}

pub fn room(walls: &[Box2]) -> OccupancyGrid {
    let walls: Vec<_> = walls.iter().map(|&wall| (wall, Occupancy::Occupied)).collect();
    grid(6.0, 6.0, Pose::default(), &walls)
}

pub fn at(x: f64, y: f64) -> Stamped {
    Stamped::flat("map", Pose::new(x, y, 0.0))
}

pub fn from_yaml(text: &str) -> Settings {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Settings::from_file(file.path()).unwrap()
}

/// The least distance from a path to a box, sampled every 5 mm.
pub fn distance(plan: &Plan, [left, bottom, right, top]: Box2) -> f64 {
    let points: Vec<_> = plan.path.positions().collect();
    let dense = points
        .windows(2)
        .flat_map(|leg| (0..=10).map(|step| leg[0].lerp(&leg[1], f64::from(step) / 10.0)));
    let gap = |at: Point2<f64>| {
        (at - Point2::new(at.x.clamp(left, right), at.y.clamp(bottom, top))).norm()
    };
    dense.map(gap).fold(f64::MAX, f64::min)
}

/// Points 1 cm apart on an upright face that runs along y.
pub fn face(x: f64, from: f64, to: f64, height: f64) -> Vec<[f64; 3]> {
    (0..=((to - from) / 0.01).round() as u32)
        .map(|step| [x, from + 0.01 * f64::from(step), height])
        .collect()
}

pub struct Bench {
    pub service: Service,
    pub now: Now,
    /// While this is set, searches wait in `searches`.
    pub holds_searches: bool,
    pub searches: Vec<Job>,
    pub replies: Vec<(u64, Answer)>,
    pub routes: Vec<Answer>,
    pub log: Vec<(Level, String)>,
    last_id: u64,
}

impl Bench {
    pub fn new(settings: Settings) -> Self {
        Self {
            service: Service::new(settings),
            now: Now { ros: seconds(100.0), steady: Duration::ZERO },
            holds_searches: false,
            searches: Vec::new(),
            replies: Vec::new(),
            routes: Vec::new(),
            log: Vec::new(),
            last_id: 0,
        }
    }

    /// The node alone, with these parameters in YAML's flow style. It has no map and no robot yet.
    pub fn alone(parameters: &str) -> Self {
        Self::new(from_yaml(&format!("wideberth: {{ros__parameters: {{{parameters}}}}}")))
    }

    /// Under Nav2, with these keys of the costmap and of the planner. It has no map yet.
    pub fn without_map(costmap: &str, planner: &str) -> Self {
        let mut bench = Self::new(from_yaml(&format!(
            "global_costmap/global_costmap: {{ros__parameters: {{robot_radius: 0.22, footprint_padding: 0.0, \
             track_unknown_space: true, {costmap}}}}}\nplanner_server: {{ros__parameters: {{GridBased.tolerance: 0.0, {planner}}}}}"
        )));
        bench.place("base_link", [1.0, 3.0, 0.0], 0.0);
        bench
    }

    pub fn in_nav2(costmap: &str) -> Self {
        let mut bench = Self::without_map(costmap, "");
        bench.map(room(&[]));
        bench
    }

    /// With a map, and an obstacle layer `seen` that has a lidar and these further keys.
    pub fn with_lidar(keys: &str) -> Self {
        Self::in_nav2(&Self::lidar_layers(keys))
    }

    pub fn lidar_layers(keys: &str) -> String {
        format!(
            "plugins: [static_layer, seen], {MAP}, \
             seen: {{plugin: nav2_costmap_2d::ObstacleLayer, observation_sources: lidar, lidar: {LIDAR}}}, {keys}"
        )
    }

    pub fn send(&mut self, event: Event) {
        for effect in self.service.handle(self.now, event) {
            match effect {
                Effect::Work(job) if job.lane() == Lane::Plan && self.holds_searches => {
                    self.searches.push(job)
                }
                Effect::Work(job) => self.run(job),
                Effect::Reply { id, answer } => self.replies.push((id, answer)),
                Effect::Route { answer, .. } => self.routes.push(answer),
                Effect::Log(level, text, _) => self.log.push((level, text)),
                _ => {}
            }
        }
    }

    pub fn run(&mut self, job: Job) {
        job.run().into_iter().for_each(|event| self.send(event));
    }

    /// Clears every layer.
    pub fn clear(&mut self, area: Area) {
        let layers = self.service.clearable_layers(&[]).unwrap();
        self.send(Event::Clear { area, layers });
    }

    pub fn first_unsafe_pose(&self, path: &[Stamped]) -> Result<Option<usize>, Refusal> {
        Ok(self.service.unsafe_poses(path, &PathCheck::default())?.first().copied())
    }

    pub fn finish_searches(&mut self) -> usize {
        std::mem::take(&mut self.searches).into_iter().map(|job| self.run(job)).count()
    }

    pub fn wait(&mut self, time: f64) {
        for _ in 0..(time / 0.05).round() as u32 {
            self.now.ros += Duration::from_millis(50);
            self.now.steady += Duration::from_millis(50);
            self.send(Event::Tick);
        }
    }

    pub fn map(&mut self, grid: OccupancyGrid) {
        self.grid(Topic::Map(0), "map", 0.0, grid);
    }

    pub fn grid(&mut self, topic: Topic, frame: &str, stamp: f64, grid: OccupancyGrid) {
        self.send(Event::Grid { topic, message: GridMessage::new(frame, seconds(stamp), grid) });
    }

    pub fn link(
        &mut self,
        parent: &str,
        child: &str,
        stamp: Option<f64>,
        position: [f64; 3],
        yaw: f64,
    ) {
        let (sin, cos) = (yaw / 2.0).sin_cos();
        let link =
            Stamped::new(parent, seconds(stamp.unwrap_or(0.0)), position, [0.0, 0.0, sin, cos]);
        self.send(Event::Transforms {
            links: vec![(child.into(), link)],
            is_static: stamp.is_none(),
        });
    }

    /// Puts a frame on the map, until it is put elsewhere.
    pub fn place(&mut self, frame: &str, position: [f64; 3], yaw: f64) {
        self.link("map", frame, None, position, yaw);
    }

    /// A source reports these points of the world from a sensor at `sensor`.
    pub fn see(&mut self, source: usize, sensor: [f64; 3], points: &[[f64; 3]]) {
        let frame = format!("sensor{source}");
        self.place(&frame, sensor, 0.0);
        let mut observation = Observation::new(&frame, Duration::ZERO);
        observation.hits = points
            .iter()
            .map(|&point| Point3::from(Point3::from(point) - Point3::from(sensor)).cast())
            .collect();
        self.send(Event::Observation { source, observation });
    }

    pub fn holds(&self, x: f64, y: f64) -> Occupancy {
        let grid = self.service.costmap().unwrap().grid();
        grid.get(grid.geometry().cell_at(Point2::new(x, y)).unwrap())
    }

    pub fn count(&self, what: Occupancy) -> usize {
        self.service.costmap().unwrap().grid().cells().filter(|&cell| cell == what).count()
    }

    /// Sends a goal as Nav2's tree does, and gives its id.
    pub fn ask(&mut self, x: f64, y: f64) -> u64 {
        self.last_id += 1;
        self.send(Event::Request {
            id: self.last_id,
            queue: Some(0),
            ask: Ask { goals: vec![at(x, y)], ..Ask::default() },
        });
        self.last_id
    }

    pub fn reply(&self, id: u64) -> Option<&Answer> {
        self.replies.iter().find(|reply| reply.0 == id).map(|reply| &reply.1)
    }

    /// Lets time pass until the goal is answered.
    pub fn plan(&mut self, x: f64, y: f64) -> Result<std::sync::Arc<Plan>, Refusal> {
        let id = self.ask(x, y);
        for _ in 0..100 {
            if let Some(answer) = self.reply(id) {
                return answer.result.clone();
            }
            self.wait(0.05);
        }
        panic!("no answer in 5 s");
    }

    pub fn avoids(&mut self, area: Box2) -> bool {
        distance(&self.plan(5.0, 3.0).unwrap(), area) > 0.22 - 1e-4
    }

    pub fn logged(&self, level: Level, text: &str) -> bool {
        self.log.iter().any(|line| line.0 == level && line.1.contains(text))
    }
}
