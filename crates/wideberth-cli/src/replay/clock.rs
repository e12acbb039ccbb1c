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
    /// A second, or a minute: its beginning, and its length in seconds.
    OfDay(NaiveTime, f64),
}

impl FromStr for When {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds =
            text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let length = if text.matches(':').count() == 1 { 60.0 } else { 1.0 };
        let moment = seconds
            .map(Self::AfterStart)
            .or_else(|| text.parse().ok().map(|time| Self::OfDay(time, length)));
        moment.ok_or(
            "expected seconds from the start, such as 93.5, or a time of day, such as 14:32:05",
        )
    }
}

impl When {
    /// When it begins and ends, after a recording `began`. A time of day is the first that ends later.
    pub(super) fn after(self, began: Duration) -> [Duration; 2] {
        match self {
            Self::AfterStart(time) => [time; 2],
            Self::OfDay(time, length) => {
                let end = DAY - ((local(began) - time).as_seconds_f64() - length).rem_euclid(DAY);
                // A message on the very stroke of the next second belongs to that.
                [end - length, end - 1e-6].map(|seconds| Duration::from_secs_f64(seconds.max(0.0)))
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
