//! The node's main loop.

use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::time::{Interval, MissedTickBehavior};
use wideberth_service::Event;
use wideberth_settings::Level;

use crate::engine::{Call, Engine};
use crate::log::log;
use crate::nav2::{Nav2, Navigators};

const TICK: Duration = Duration::from_millis(50);
const DIAGNOSTICS_PERIOD: Duration = Duration::from_secs(1);

/// What other threads send to the main loop.
pub(crate) struct Inputs {
    pub(crate) calls: mpsc::Receiver<Call>,
    /// Maps and sensors' messages.
    pub(crate) decoded: mpsc::Receiver<Event>,
    pub(crate) finished: mpsc::UnboundedReceiver<Event>,
}

fn every(period: Duration) -> Interval {
    let mut interval = tokio::time::interval(period.max(Duration::from_millis(1)));
    interval.set_missed_tick_behavior(MissedTickBehavior::Skip);
    interval
}

/// Runs until SIGINT or SIGTERM.
pub(crate) async fn run(
    mut engine: Engine,
    mut nav2: Option<Nav2>,
    mut inputs: Inputs,
) -> Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut ticks = every(TICK);
    let mut reports = every(DIAGNOSTICS_PERIOD);
    let mut heartbeats =
        every(engine.service.settings().wiring.bond_period.unwrap_or(DIAGNOSTICS_PERIOD));
    engine.handle(Event::Tick);
    log(Level::Info, "ready");
    loop {
        tokio::select! {
            Some(call) = inputs.calls.recv() => call(&mut engine),
            Some(event) = inputs.decoded.recv(), if !engine.service.is_behind() => engine.handle(event),
            Some(event) = inputs.finished.recv() => engine.handle(event),
            Some(request) = async { nav2.as_mut()?.next_request().await } => {
                nav2.as_mut().expect("it sent the request").handle(request, &mut engine);
            }
            _ = ticks.tick() => {
                engine.handle(Event::Tick);
                nav2.iter_mut().for_each(|nav2| nav2.tick(&engine));
                Navigators::tick(&mut engine);
            }
            _ = heartbeats.tick() => nav2.iter().for_each(Nav2::heartbeat),
            _ = reports.tick() => engine.publishers.diagnostics(engine.now().ros, &engine.service.health()),
            _ = interrupt.recv() => break,
            _ = terminate.recv() => break,
        }
    }
    nav2.iter_mut().for_each(|nav2| nav2.leave(&mut engine));
    engine.navigators.leave(engine.now());
    log(Level::Info, "stopping");
    // The system takes a large map's memory back faster than dropping it would.
    std::mem::forget(engine.service);
    Ok(())
}
