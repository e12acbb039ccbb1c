//! Gives each robot its topics, as robots come and go with the parameter `robots`.

use std::sync::mpsc::Sender;

use anyhow::Result;
use r2r::QosProfile;
use wideberth_service::wire::{self, Input};
use wideberth_settings::{Level, Settings};

use crate::engine::{Calls, Engine};
use crate::fleet::{Fleet, Topics};
use crate::listener::{Errand, Listener};
use crate::log::log;

/// The topics of the robots that the node starts with.
pub(crate) fn first_fleet(
    listener: &mut Listener,
    calls: &Calls,
    settings: &Settings,
) -> Result<Fleet> {
    let mut fleet = Fleet::default();
    for (index, robot) in settings.robots.iter().enumerate() {
        fleet.0.insert(robot.name.clone(), Some(topics(listener, calls, settings, index)?));
    }
    Ok(fleet)
}

/// Follows a change of the settings. Only the listener's thread can make topics.
pub(crate) fn follow(engine: &mut Engine, errands: &Sender<Errand>, calls: &Calls) {
    engine.fleet.dismiss(&engine.service).into_iter().for_each(|topics| destroy(topics, errands));
    let settings = engine.service.settings();
    for (index, robot) in settings.robots.iter().enumerate() {
        if engine.fleet.0.contains_key(&robot.name) {
            continue;
        }
        engine.fleet.0.insert(robot.name.clone(), None);
        let (calls, settings, name) = (calls.clone(), settings.clone(), robot.name.clone());
        let make = move |listener: &mut Listener| match topics(listener, &calls, &settings, index) {
            Ok(topics) => {
                let errands = listener.errands();
                let adopt = move |engine: &mut Engine| match engine.fleet.0.get_mut(&name) {
                    Some(slot @ None) => *slot = Some(topics),
                    _ => destroy(topics, &errands),
                };
                calls.blocking_send(Box::new(adopt)).ok();
            }
            Err(error) => {
                log(Level::Error, &format!("the robot {name:?} has no topics: {error:#}"))
            }
        };
        errands.send(Box::new(make)).ok();
    }
}

fn destroy(topics: Topics, errands: &Sender<Errand>) {
    errands.send(Box::new(|listener: &mut Listener| topics.destroy(&mut listener.node))).ok();
}

fn topics(
    listener: &mut Listener,
    calls: &Calls,
    settings: &Settings,
    index: usize,
) -> Result<Topics> {
    let robot = &settings.robots[index];
    let mut topics = Topics::new(&mut listener.node, settings, robot)?;
    let inputs = wire::inputs(settings).into_iter();
    for Input { name, topic } in inputs.filter(|input| input.topic.robot() == Some(index)) {
        let (calls, robot) = (calls.clone(), robot.name.clone());
        let take = move |bytes: Vec<u8>| {
            let robot = robot.clone();
            // By the time that it is handled, the robot may have another index, or be gone.
            let handle = move |engine: &mut Engine| {
                let robots = &engine.service.settings().robots;
                if let Some(index) = robots.iter().position(|other| other.name == robot) {
                    engine.handle(wire::decode(topic.for_robot(index), &bytes));
                }
            };
            calls.blocking_send(Box::new(handle)).ok();
        };
        let qos = QosProfile::default().keep_last(10);
        topics.subscriptions.push(listener.subscribe(&name, topic.message_type(), qos, take)?);
    }
    Ok(topics)
}
