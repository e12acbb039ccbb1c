//! When landmark tables are built.

use std::sync::Arc;
use std::time::Duration;

use wideberth_core::{Algorithm, Cancel, Costmap};
use wideberth_settings::Settings;

use crate::outbox::Outbox;
use crate::work::Work;

/// The wait after a new map, which may be followed by another at once.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A map that keeps opening up, as under SLAM, gets new tables this often.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Preparation {
    /// Shared by the jobs for one map.
    cancel: Cancel,
    /// A job holds a clone, and no second one may queue up behind it with another snapshot.
    busy: Arc<()>,
    due_at: Duration,
    pause: Duration,
}

impl Preparation {
    /// Gives up the tables of a map that was replaced.
    pub(crate) fn restart(&mut self, now: Duration) {
        self.cancel.cancel();
        *self = Self { due_at: now + FIRST_PAUSE, pause: FIRST_PAUSE, ..Self::default() };
    }

    /// Builds the tables that are missing. The more often they were, the longer it waits.
    pub(crate) fn advance(
        &mut self,
        now: Duration,
        all: &[Costmap],
        settings: &Settings,
        outbox: &mut Outbox,
    ) {
        let budget = (settings.node.landmark_budget_mb * 1e6) as usize;
        if now < self.due_at || budget == 0 || Arc::strong_count(&self.busy) > 1 {
            return;
        }
        // `fast` gains little from tables.
        let is_read = |costmap: &&Costmap| {
            let robots = settings.robots.iter().map(|robot| &robot.profile);
            settings.profiles.iter().chain(robots).any(|profile| {
                profile.plan.algorithm != Algorithm::Fast && profile.costmap == *costmap.options()
            })
        };
        let costmaps: Vec<Costmap> =
            all.iter().filter(is_read).filter(|costmap| !costmap.is_prepared()).cloned().collect();
        if costmaps.is_empty() {
            return;
        }
        let have_lasted = now > self.due_at + LONGEST_PAUSE;
        self.pause = if have_lasted {
            FIRST_PAUSE
        } else {
            (2 * self.pause).clamp(FIRST_PAUSE, LONGEST_PAUSE)
        };
        self.due_at = now + self.pause;
        outbox.work(Work::Prepare {
            costmaps,
            budget: budget / all.len(),
            cancel: self.cancel.clone(),
            busy: Arc::clone(&self.busy),
        });
    }
}
