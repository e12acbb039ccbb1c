//! The goals of one action, and their results until they are fetched.

use std::collections::VecDeque;
use std::time::Duration;

use r2r::action_msgs::msg::{GoalInfo, GoalStatus, GoalStatusArray};
use r2r::nav_msgs::msg::Path;

use crate::publishers::Outlet;

/// The constants of `action_msgs/GoalStatus`.
pub(super) mod status {
    pub(crate) const UNKNOWN: i8 = 0;
    pub(crate) const EXECUTING: i8 = 2;
    pub(crate) const SUCCEEDED: i8 = 4;
    pub(crate) const CANCELED: i8 = 5;
    pub(crate) const ABORTED: i8 = 6;
}

/// A result is kept this long, and this many are; one that was fetched, only briefly.
const KEPT: Duration = Duration::from_secs(10);
const KEPT_ONCE_FETCHED: Duration = Duration::from_millis(200);
const MOST_GOALS: usize = 4096;
/// A status message lists this many of the newest goals, so that its size never grows.
const LISTED: usize = 8;

/// How a goal ended.
#[derive(Default)]
pub(super) struct Ending {
    pub(super) status: i8,
    pub(super) path: Path,
    pub(super) time: Duration,
    /// The code, counted from the action's `UNKNOWN`, and the message.
    #[cfg_attr(
        nav2 = "humble",
        expect(dead_code, reason = "Humble's results have no error fields")
    )]
    pub(super) error: Option<(u16, String)>,
}

type Fetch = Box<dyn FnOnce(&Ending)>;

struct Goal {
    info: GoalInfo,
    /// Its id in the service.
    request: u64,
    ending: Option<Ending>,
    fetches: Vec<Fetch>,
    expires: Duration,
}

/// At most one goal is in progress, and it is the newest.
pub(super) struct Goals {
    all: VecDeque<Goal>,
    statuses: Outlet<GoalStatusArray>,
}

impl Goals {
    pub(super) fn new(statuses: Outlet<GoalStatusArray>) -> Self {
        Self { all: VecDeque::new(), statuses }
    }

    pub(super) fn knows(&self, uuid: &[u8]) -> bool {
        self.all.iter().any(|goal| goal.info.goal_id.uuid == uuid)
    }

    /// The goal in progress, and its id in the service.
    pub(super) fn current(&self) -> Option<(&GoalInfo, u64)> {
        self.all.back().filter(|goal| goal.ending.is_none()).map(|goal| (&goal.info, goal.request))
    }

    pub(super) fn begin(&mut self, info: GoalInfo, request: u64) {
        if self.all.len() == MOST_GOALS {
            self.all.pop_front();
        }
        self.all.push_back(Goal {
            info,
            request,
            ending: None,
            fetches: Vec::new(),
            expires: Duration::MAX,
        });
        self.announce();
    }

    /// Ends the goal in progress, if there is one.
    pub(super) fn end(&mut self, now: Duration, ending: Ending) {
        let Some(goal) = self.all.back_mut().filter(|goal| goal.ending.is_none()) else { return };
        goal.expires = now + if goal.fetches.is_empty() { KEPT } else { KEPT_ONCE_FETCHED };
        goal.fetches.drain(..).for_each(|fetch| fetch(&ending));
        goal.ending = Some(ending);
        self.announce();
    }

    /// Calls `fetch` with a goal's ending, now or when it has one.
    pub(super) fn fetch(
        &mut self,
        now: Duration,
        uuid: &[u8],
        fetch: impl FnOnce(&Ending) + 'static,
    ) {
        match self.all.iter_mut().rev().find(|goal| goal.info.goal_id.uuid == uuid) {
            Some(Goal { ending: Some(ending), expires, .. }) => {
                *expires = now + KEPT_ONCE_FETCHED;
                fetch(ending);
            }
            Some(goal) => goal.fetches.push(Box::new(fetch)),
            None => fetch(&Ending { status: status::UNKNOWN, ..Ending::default() }),
        }
    }

    pub(super) fn expire(&mut self, now: Duration) {
        self.all.retain(|goal| now < goal.expires);
    }

    fn announce(&self) {
        let describe = |goal: &Goal| GoalStatus {
            goal_info: goal.info.clone(),
            status: goal.ending.as_ref().map_or(status::EXECUTING, |ending| ending.status),
        };
        let newest = self.all.iter().skip(self.all.len().saturating_sub(LISTED));
        self.statuses.send(&GoalStatusArray { status_list: newest.map(describe).collect() });
    }
}
