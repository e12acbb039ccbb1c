//! Builds landmark tables on a thread of its own.

use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use wideberth_core::{Cancel, Costmap};

/// A map that keeps opening up or moving, as under SLAM, gets new tables at most this often.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Tables {
    builder: Option<(JoinHandle<()>, Cancel)>,
    /// When the last were begun, and how long to wait after that.
    last: Option<(Instant, Duration)>,
}

impl Tables {
    /// Begins the tables if they are missing. The more often they were, the longer it waits.
    pub(crate) fn advance(&mut self, costmap: &Costmap, budget: usize) {
        let is_busy = self.builder.as_ref().is_some_and(|(thread, _)| !thread.is_finished());
        if budget == 0 || is_busy || costmap.is_prepared() {
            return;
        }
        let pause = match self.last {
            Some((began, pause)) if began.elapsed() < pause => return,
            Some((began, pause)) if began.elapsed() < 2 * LONGEST_PAUSE => {
                (2 * pause).min(LONGEST_PAUSE)
            }
            _ => SHORTEST_PAUSE,
        };
        self.last = Some((Instant::now(), pause));
        let cancel = Cancel::default();
        let (costmap, flag) = (costmap.clone(), cancel.clone());
        // Without a thread there are no tables, and plans are only slower.
        let thread = thread::Builder::new()
            .name("wideberth tables".into())
            .spawn(move || wideberth_core::prepare(&costmap, budget, &flag));
        self.builder = thread.ok().map(|thread| (thread, cancel));
    }

    /// Gives up the tables of a costmap that was replaced.
    pub(crate) fn abandon(&self) {
        self.builder.iter().for_each(|(_, cancel)| cancel.cancel());
    }
}

impl Drop for Tables {
    fn drop(&mut self) {
        self.abandon();
        if let Some((thread, _)) = self.builder.take() {
            drop(thread.join());
        }
    }
}
