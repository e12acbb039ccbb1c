//! All that a plan depends on is either in force or awaited. Goals, checks of paths, traffic and the
//! diagnostics all ask here.

use std::fmt;
use std::time::Duration;

use wideberth_settings::Level;

use crate::answer::Refusal;
use crate::outbox::Outbox;

/// A wait that lasts this long is logged.
const WORTH_A_WARNING: Duration = Duration::from_secs(5);
/// Of more inputs than this, the rest are only counted.
const MOST_NAMED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Awaited {
    FirstMap,
    /// The robot's pose, which a window follows, and why there is none.
    Robot(String),
    /// Any other input, with what is wrong with it.
    Input(String),
}

impl fmt::Display for Awaited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FirstMap => write!(f, "a map"),
            Self::Robot(cause) => write!(f, "the robot's pose, which the window follows ({cause})"),
            Self::Input(input) => write!(f, "{input}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Readiness {
    awaited: Vec<Awaited>,
    /// The number of edits that there had been when the last of them came.
    pub(crate) since_edits: u64,
    /// When the present wait began, and whether it has been logged.
    wait: Option<(Duration, bool)>,
}

impl Readiness {
    pub(crate) fn update(
        &mut self,
        awaited: Vec<Awaited>,
        edits: u64,
        now: Duration,
        outbox: &mut Outbox,
    ) {
        if !std::mem::replace(&mut self.awaited, awaited).is_empty() {
            self.since_edits = edits;
        }
        if !self.is_waiting() {
            if self.wait.take().is_some_and(|(_, is_logged)| is_logged) {
                outbox.log(Level::Info, "all inputs are there now".into());
            }
            return;
        }
        let (since, is_logged) = *self.wait.get_or_insert((now, false));
        if !is_logged && now >= since + WORTH_A_WARNING {
            self.wait = Some((since, true));
            outbox
                .log(Level::Warn, format!("no goal is planned while waiting for {}", self.list()));
        }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// All that it waits for, in words.
    pub(crate) fn list(&self) -> String {
        let mut names: Vec<String> =
            self.awaited.iter().take(MOST_NAMED).map(Awaited::to_string).collect();
        if self.awaited.len() > MOST_NAMED {
            names.push(format!("{} more", self.awaited.len() - MOST_NAMED));
        }
        names.join("; and for ")
    }

    /// Why a snapshot that holds `applied` edits cannot be relied on, if it cannot.
    pub(crate) fn refusal(&self, applied: u64) -> Option<Refusal> {
        match self.awaited.first() {
            Some(Awaited::FirstMap) => Some(Refusal::NoMap),
            Some(Awaited::Robot(cause)) => Some(Refusal::Transform(cause.clone())),
            Some(Awaited::Input(_)) => Some(Refusal::NotCurrent(self.list())),
            None => (applied < self.since_edits)
                .then_some(Refusal::Busy("the costmap is being updated")),
        }
    }
}
