//! The service with its jobs run by hand, in orders that a real graph produces only by chance.

use std::time::Duration;

use wideberth_core::{Cell, Geometry, Occupancy, OccupancyGrid, Pose, check};
use wideberth_service::wire::Topic;
use wideberth_service::{
    Answer, Ask, Effect, Event, Job, Lane, Now, PatchMessage, Service, Stamped,
};
use wideberth_settings::Settings;

struct Bench {
    service: Service,
    now: Now,
    jobs: Vec<Job>,
    answers: Vec<Answer>,
}

fn block(width: usize, height: usize, occupancy: Occupancy) -> OccupancyGrid {
    let mut grid =
        OccupancyGrid::free(Geometry::new(width, height, 0.05, Pose::default()).unwrap());
    grid.remap(|_| occupancy);
    grid
}

fn at(x: f64, y: f64) -> Stamped {
    Stamped::new("map", Duration::ZERO, [x, y, 0.0], [0.0, 0.0, 0.0, 1.0])
}

/// A pillar on the straight line from the start to the goal.
fn pillar() -> Event {
    let message = PatchMessage::new(
        "",
        Duration::ZERO,
        Cell::new(95, 55),
        block(10, 10, Occupancy::Occupied),
    );
    Event::Patch { topic: Topic::MapUpdate(0), message }
}

fn request(id: u64) -> Event {
    Event::Request {
        id,
        queue: None,
        ask: Ask { start: Some(at(1.0, 3.0)), goals: vec![at(9.0, 3.0)], ..Ask::default() },
    }
}

impl Bench {
    fn in_a_room() -> Self {
        let service = Service::new(Settings::default());
        let mut bench =
            Self { service, now: Now::default(), jobs: Vec::new(), answers: Vec::new() };
        bench.send(Event::grid(
            wideberth_service::wire::Topic::Map(0),
            "map",
            block(200, 120, Occupancy::Free),
        ));
        bench.finish(Lane::Map);
        bench
    }

    fn send(&mut self, event: Event) {
        for effect in self.service.handle(self.now, event) {
            match effect {
                Effect::Work(job) => self.jobs.push(job),
                Effect::Reply { answer, .. } | Effect::Route { answer, .. } => {
                    self.answers.push(answer)
                }
                _ => {}
            }
        }
    }

    /// Runs the jobs that wait in a lane, and gives their number.
    fn finish(&mut self, lane: Lane) -> usize {
        let jobs: Vec<Job> = self.jobs.extract_if(.., |job| job.lane() == lane).collect();
        jobs.into_iter().flat_map(Job::run).map(|event| self.send(event)).count()
    }

    fn last_is_safe(&self) -> bool {
        let plan = self.answers.last().and_then(|answer| answer.result.as_ref().ok());
        plan.is_some_and(|plan| check(self.service.costmap().unwrap(), &plan.path, false).is_safe())
    }
}

#[test]
fn a_path_that_the_map_overtook_is_planned_again_and_never_sent() {
    let mut bench = Bench::in_a_room();
    bench.send(request(1));
    bench.send(pillar());
    assert_eq!((bench.finish(Lane::Map), bench.finish(Lane::Plan), bench.answers.len()), (1, 1, 0));
    bench.finish(Lane::Plan);
    assert!(bench.answers.len() == 1 && bench.last_is_safe());
}

#[test]
fn a_request_waits_for_the_changes_that_came_before_it() {
    let mut bench = Bench::in_a_room();
    bench.send(pillar());
    bench.send(request(1));
    assert_eq!(
        (bench.finish(Lane::Plan), bench.finish(Lane::Map), bench.finish(Lane::Plan)),
        (0, 1, 1)
    );
    assert!(bench.last_is_safe());
}

#[test]
fn a_cancelled_request_gets_no_answer() {
    let mut bench = Bench::in_a_room();
    [request(1), request(2), Event::Cancel { id: 1 }]
        .into_iter()
        .for_each(|event| bench.send(event));
    assert_eq!((bench.finish(Lane::Plan), bench.answers.len()), (2, 1));
}

#[test]
fn an_unsafe_path_is_withdrawn_while_its_successor_is_slow() {
    let mut bench = Bench::in_a_room();
    bench.send(Event::InitialPose { robot: 0, pose: at(1.0, 3.0) });
    bench.send(Event::Goal { robot: 0, pose: at(9.0, 3.0) });
    bench.finish(Lane::Plan);
    assert!(bench.last_is_safe());
    bench.send(pillar());
    bench.finish(Lane::Map);
    bench.now.steady += Duration::from_millis(300);
    bench.send(Event::Tick);
    assert!(bench.answers[1].result.is_err());
    bench.finish(Lane::Plan);
    assert!(bench.last_is_safe());
}

#[test]
fn past_the_limit_of_waiting_requests_the_refusal_is_at_once() {
    let mut bench = Bench::in_a_room();
    (0..4200).for_each(|id| bench.send(request(id)));
    assert_eq!(bench.answers.len(), 100);
    assert!(bench.answers.iter().all(|answer| answer.message.contains("more than 4096")));
}
