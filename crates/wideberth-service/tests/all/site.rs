//! Simulated robots that obey a coordinating service, on a made-up clock.

use fastrand::Rng;
use wideberth_core::*;
use wideberth_service::*;

use crate::common::*;

pub(crate) const RADIUS: f64 = 0.22;
pub(crate) const TICK: f64 = 0.1;

pub(crate) type Point = Point2<f64>;

pub(crate) struct Simulated {
    pub at: Point,
    /// Driving does not change it.
    pub yaw: f64,
    pub ahead: Vec<Point>,
    pub goal: Option<Point>,
    pub speed: f64,
    /// Until when it stands still, and until when it says nothing.
    pub frozen: f64,
    pub silent: f64,
}

impl Simulated {
    /// Joins a plan where that first passes it.
    fn follow(&mut self, poses: &[Pose]) {
        let points: Vec<Point> = poses.iter().map(|pose| pose.position).collect();
        let gap = |step: &[Point]| {
            (step[0] - self.at).norm() + (step[1] - self.at).norm() - (step[1] - step[0]).norm()
        };
        let first =
            points.windows(2).position(|step| gap(step) < 1e-6).map_or(0, |index| index + 1);
        self.ahead = points[first..].iter().rev().copied().collect();
    }

    fn drive(&mut self, mut metres: f64) {
        while let Some(&next) = self.ahead.last() {
            let gap = (next - self.at).norm();
            if gap > metres {
                self.at = self.at.lerp(&next, metres / gap);
                return;
            }
            (self.at, metres) = (next, metres - gap);
            self.ahead.pop();
        }
    }
}

pub(crate) struct Site {
    pub service: Service,
    pub time: f64,
    pub robots: Vec<Simulated>,
    rng: Rng,
    /// Jobs with the time at which they are done.
    jobs: Vec<(f64, Job)>,
    pub routes: Vec<(usize, Answer)>,
    pub log: Vec<String>,
    pub waited: Vec<[usize; 2]>,
    /// The metres and radians by which a reported pose may be off.
    pub jitter: f64,
    pub jobs_run: usize,
    /// The seconds of the steady clock in one of the ROS clock.
    pub slowness: f64,
    /// Each path that was released, with its robot.
    pub released: Vec<(usize, Vec<Pose>)>,
}

impl Site {
    pub(crate) fn new(map: OccupancyGrid, starts: &[Point], parameters: &str) -> Self {
        let mut site = Self::unseen(map, starts, parameters);
        site.run(1.0);
        site
    }

    /// Before any robot has said where it is.
    pub(crate) fn unseen(map: OccupancyGrid, starts: &[Point], parameters: &str) -> Self {
        let names: Vec<String> = (0..starts.len()).map(|index| format!("r{index}")).collect();
        let settings = from_yaml(&format!(
            "wideberth: {{ros__parameters: {{coordinate: true, tolerance: 0.0, robots: {names:?}, {parameters}}}}}"
        ));
        let robot = |&at: &Point| Simulated {
            yaw: 0.0,
            at,
            ahead: Vec::new(),
            goal: None,
            speed: 1.0,
            frozen: 0.0,
            silent: 0.0,
        };
        let mut site = Self {
            service: Service::new(settings),
            time: 0.0,
            robots: starts.iter().map(robot).collect(),
            rng: Rng::with_seed(1),
            jobs: Vec::new(),
            routes: Vec::new(),
            log: Vec::new(),
            waited: Vec::new(),
            jitter: 0.0,
            jobs_run: 0,
            slowness: 1.0,
            released: Vec::new(),
        };
        site.send(Event::grid(wideberth_service::wire::Topic::Map(0), "map", map));
        site
    }

    pub(crate) fn send(&mut self, event: Event) {
        let now =
            Now { ros: seconds(100.0 + self.time), steady: seconds(self.slowness * self.time) };
        for effect in self.service.handle(now, event) {
            match effect {
                Effect::Work(job) if job.lane() != Lane::Background => {
                    self.jobs.push((self.time + 0.3 * self.rng.f64(), job))
                }
                Effect::Released { robot, poses, .. } => {
                    self.robots[robot].follow(&poses);
                    self.released.push((robot, poses));
                }
                Effect::Route { robot, answer } => {
                    assert!(!answer.message.contains("final safety check"), "at {} s", self.time);
                    self.routes.push((robot, answer));
                }
                Effect::Log(_, line, _) => self.log.push(line),
                Effect::Waiting { pairs, .. } => self.waited.extend(pairs),
                _ => {}
            }
        }
    }

    pub(crate) fn go(&mut self, robot: usize, goal: Point) {
        self.robots[robot].goal = Some(goal);
        self.send(Event::Goal { robot, pose: at(goal.x, goal.y) });
    }

    /// No two robots may ever touch.
    pub(crate) fn step(&mut self) {
        self.time += TICK;
        let mut links = Vec::new();
        for (index, robot) in self.robots.iter_mut().enumerate() {
            robot.drive(if self.time < robot.frozen { 0.0 } else { robot.speed * TICK });
            robot.goal.take_if(|goal| (*goal - robot.at).norm() < 1e-6);
            let [x, y, yaw] = [(); 3].map(|()| self.jitter * (2.0 * self.rng.f64() - 1.0));
            let link = Stamped::new(
                "map",
                seconds(100.0 + self.time),
                [robot.at.x + x, robot.at.y + y, 0.0],
                [0.0, 0.0, ((robot.yaw + yaw) / 2.0).sin(), ((robot.yaw + yaw) / 2.0).cos()],
            );
            links
                .extend((self.time >= robot.silent).then(|| (format!("r{index}/base_link"), link)));
        }
        for (index, robot) in self.robots.iter().enumerate() {
            let touches = |other: &Simulated| (other.at - robot.at).norm() < 2.0 * RADIUS;
            assert!(
                !self.robots[..index].iter().any(touches),
                "r{index} at {} after {} s",
                robot.at,
                self.time
            );
        }
        self.send(Event::Transforms { links, is_static: false });
        self.send(Event::Tick);
        while let Some(index) = self.jobs.iter().position(|job| job.0 <= self.time) {
            self.jobs_run += 1;
            self.jobs.remove(index).1.run().into_iter().for_each(|event| self.send(event));
        }
    }

    pub(crate) fn run(&mut self, seconds: f64) {
        (0..(seconds / TICK) as u32).for_each(|_| self.step());
    }

    pub(crate) fn all_arrive_within(&mut self, seconds: f64) {
        let end = self.time + seconds;
        while self.robots.iter().any(|robot| robot.goal.is_some()) {
            self.step();
            let standing = || {
                self.robots
                    .iter()
                    .map(|robot| (robot.at, robot.goal))
                    .filter(|robot| robot.1.is_some())
            };
            assert!(
                self.time < end,
                "{:?}\n{:#?}",
                standing().collect::<Vec<_>>(),
                self.service.health()
            );
        }
    }

    pub(crate) fn has_logged(&self, text: &str) -> bool {
        self.log.iter().any(|line| line.contains(text))
    }
}

pub(crate) fn walled(width: f64, height: f64, walls: &[Box2]) -> OccupancyGrid {
    grid(
        width,
        height,
        Pose::default(),
        &walls.iter().map(|&wall| (wall, Occupancy::Occupied)).collect::<Vec<_>>(),
    )
}
