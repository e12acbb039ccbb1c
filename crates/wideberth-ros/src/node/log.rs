//! The node's log: on the console through rcl, and on `/rosout`.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use anyhow::Result;
use r2r::rcl_interfaces::msg::Log;
use r2r::{Clock, Node, Publisher, QosProfile};
use wideberth_settings::Level;

static NAME: OnceLock<String> = OnceLock::new();
static ROSOUT: OnceLock<Mutex<Publisher<Log>>> = OnceLock::new();

/// Logs in the name of `node` from now on.
pub(crate) fn start(node: &mut Node, wants_rosout: bool) -> Result<()> {
    NAME.get_or_init(|| node.logger().into());
    // After Humble, rcl leaves this publisher to the client library, and r2r makes none.
    if wants_rosout && r2r::ROS_DISTRO != "humble" {
        let qos = QosProfile::default().keep_last(1000).transient_local();
        let publisher = node.create_publisher("/rosout", qos)?;
        ROSOUT.get_or_init(|| Mutex::new(publisher));
    }
    Ok(())
}

pub(crate) fn log(level: Level, message: &str) {
    let name = NAME.get().map_or("wideberth", String::as_str);
    // A frame's name can hold a NUL, which r2r would panic on.
    let message = message.replace('\0', "?");
    let severity = match level {
        Level::Info => {
            r2r::log_info!(name, "{message}");
            Log::INFO as u8
        }
        Level::Warn => {
            r2r::log_warn!(name, "{message}");
            Log::WARN as u8
        }
        Level::Error => {
            r2r::log_error!(name, "{message}");
            Log::ERROR as u8
        }
    };
    if let Some(rosout) = ROSOUT.get() {
        let stamp = Clock::to_builtin_time(&SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        let record =
            Log { stamp, level: severity, name: name.into(), msg: message, ..Log::default() };
        // There is nowhere left to report a failure to.
        rosout.lock().unwrap_or_else(PoisonError::into_inner).publish(&record).ok();
    }
}
