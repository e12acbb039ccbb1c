//! Moments of a recording, as seconds from its start and as times of day.

use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, Local, NaiveTime};

const DAY: f64 = 86_400.0;
/// A recording from before this many seconds after 1970 was stamped by a simulator.
const REAL_TIME: Duration = Duration::from_secs(1_000_000_000);

/// A moment that a user names.
#[derive(Clone, Copy, Debug)]
pub(super) enum When {
    AfterStart(Duration),
    OfDay(NaiveTime),
}

impl FromStr for When {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds =
            text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let moment = seconds.map(Self::AfterStart).or_else(|| text.parse().ok().map(Self::OfDay));
        moment.ok_or(
            "expected seconds from the start, such as 93.5, or a time of day, such as 14:32:05",
        )
    }
}

impl When {
    /// How long it is after a recording `began`. A time of day is the first one after that.
    pub(super) fn after(self, began: Duration) -> Duration {
        match self {
            Self::AfterStart(time) => time,
            Self::OfDay(time) => {
                let ahead = (time - local(began)).as_seconds_f64();
                // The listing cuts the fraction off, so its first times lie just before the start.
                Duration::from_secs_f64(((ahead + 1.0).rem_euclid(DAY) - 1.0).max(0.0))
            }
        }
    }
}

fn local(time: Duration) -> NaiveTime {
    let utc = DateTime::from_timestamp(time.as_secs() as i64, time.subsec_nanos());
    utc.unwrap_or_default().with_timezone(&Local).time()
}

/// The time of day in this machine's zone; `None` for a simulated time.
pub(super) fn of_day(time: Duration) -> Option<String> {
    (time >= REAL_TIME).then(|| local(time).format("%H:%M:%S").to_string())
}
