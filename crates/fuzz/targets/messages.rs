//! ROS messages, through the decoder and into a service that has a map and a goal.
#![no_main]

use wideberth_core::{Geometry, OccupancyGrid, Pose};
use wideberth_service::wire::{self, Topic::*};
use wideberth_service::{Effect, Event, Lane, Now, Refusal, Service, Stamped};
use wideberth_settings::Settings;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&kind, body)) = data.split_first() else { return };
    let topics = [
        Map(0),
        MapUpdate(0),
        KeepOut(0),
        Scan(0),
        Cloud(0),
        Tf,
        Goal(0),
        InitialPose(0),
        Footprint,
    ];
    let message = [&[0, 1, 0, 0], body].concat();
    let _ = (wire::path(&message), wire::mask_topic(&message));
    let event = wire::decode(topics[usize::from(kind) % topics.len()], &message);
    if matches!(event, Event::Malformed { .. }) {
        return;
    }
    // An empty frame name is the shortest for the fuzzer to find, so the map has that.
    let own = [("observation_sources".into(), "scan".into()), ("global_frame".into(), "".into())];
    let mut service = Service::new(Settings::new(own.into(), Default::default()).unwrap());
    let grid = OccupancyGrid::free(Geometry::new(24, 24, 0.1, Pose::new(-1.0, -1.0, 0.0)).unwrap());
    let at = |x| Stamped::flat("", Pose::new(x, 0.0, 0.0));
    let mut events = vec![
        Event::Tick,
        event,
        Event::Goal { robot: 0, pose: at(1.0) },
        Event::InitialPose { robot: 0, pose: at(-0.5) },
    ];
    events.push(Event::grid(wideberth_service::wire::Topic::Map(0), "map", grid));
    while let Some(event) = events.pop() {
        for effect in service.handle(Now::default(), event) {
            match effect {
                Effect::Work(job) if job.lane() != Lane::Background => events.extend(job.run()),
                Effect::Route { answer, .. } => {
                    assert!(!matches!(answer.result, Err(Refusal::Crashed)))
                }
                _ => {}
            }
        }
    }
});
