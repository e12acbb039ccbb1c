//! The ROS 2 node: a thin driver around the planner service.
//!
//! Other threads spin ROS and decode. One task runs the service and only decides. Maps and plans
//! are worked on elsewhere, so no request waits for them to be accepted.

mod arguments;
mod collisions;
mod convert;
mod costmaps;
mod coverage;
mod decoder;
mod driver;
mod engine;
mod fleet;
mod get_plan;
mod listener;
mod log;
mod markers;
#[cfg(nav2)]
mod nav2;
mod parameters;
mod publisher;
mod publishers;
mod roster;
mod startup;
mod subscriptions;
mod workers;

use std::process::ExitCode;

/// A build without Nav2's interfaces refuses `nav2: true`, and says why.
#[cfg(not(nav2))]
#[path = "nav2/absent.rs"]
mod nav2;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "--help" || argument == "-h") {
        println!(
            "Usage: wideberth-node [--ros-args --params-file FILE -p NAME:=VALUE -r FROM:=TO ...]"
        );
        println!("The parameters are described in config/wideberth.yaml.");
        return ExitCode::SUCCESS;
    }
    startup::report(&startup::run().await).into()
}
