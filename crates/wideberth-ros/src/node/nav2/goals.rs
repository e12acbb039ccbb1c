//! The goals of one action, and how they ended, for as long as that can be fetched.

use std::collections::VecDeque;
use std::time::Duration;

use r2r::ServiceRequest;
use r2r::action_msgs::msg::{GoalInfo, GoalStatus, GoalStatusArray};
use r2r::action_msgs::srv::CancelGoal;
use wideberth_service::{Answer, wire};

use crate::listener::respond;
use crate::publisher::Publisher;

/// The constants of `action_msgs/GoalStatus`.
pub(super) mod status {
    pub(crate) const UNKNOWN: i8 = 0;
    pub(crate) const ACCEPTED: i8 = 1;
    pub(crate) const EXECUTING: i8 = 2;
    pub(crate) const SUCCEEDED: i8 = 4;
    pub(crate) const CANCELED: i8 = 5;
    pub(crate) const ABORTED: i8 = 6;
}

/// The return codes of `action_msgs/CancelGoal`.
const NO_ERROR: i8 = 0;
const UNKNOWN_GOAL: i8 = 2;
const ALREADY_ENDED: i8 = 3;

/// Past this many goals, the oldest result is forgotten early.
const MOST_GOALS: usize = 4096;
/// A status message lists this many of the newest goals, so that its size never grows.
const LISTED: usize = 8;

/// How a goal ended.
#[derive(Default)]
pub(crate) struct Ending {
    pub(super) status: i8,
    /// The service's answer, if it gave one, and the ROS time when it did.
    pub(super) answer: Option<(Duration, Answer)>,
    pub(super) planning_time: Duration,
    #[cfg(opennav_coverage)]
    pub(super) coverage:
        Option<std::sync::Arc<(r2r::std_msgs::msg::Header, wideberth_tasks::Coverage)>>,
    /// The code, counted from the action's `UNKNOWN`, and the message.
    #[cfg_attr(
        all(nav2 = "humble", not(opennav_coverage)),
        expect(dead_code, reason = "Humble's results have no error fields")
    )]
    pub(super) error: Option<(u16, String)>,
}

pub(super) type Fetch = Box<dyn FnOnce(&Ending) + Send>;

struct Goal {
    info: GoalInfo,
    /// Its id in the service.
    request: u64,
    /// With the steady time when it ended.
    ending: Option<(Duration, Ending)>,
    fetches: Vec<Fetch>,
}

pub(super) struct Goals {
    all: VecDeque<Goal>,
    statuses: Publisher<GoalStatusArray>,
}

impl Goals {
    pub(super) fn new(statuses: Publisher<GoalStatusArray>) -> Self {
        Self { all: VecDeque::new(), statuses }
    }

    pub(super) fn knows(&self, uuid: &[u8]) -> bool {
        self.all.iter().any(|goal| goal.info.goal_id.uuid == uuid)
    }

    /// The goals that have not ended, each with its id in the service.
    pub(super) fn in_progress(&self) -> Vec<(GoalInfo, u64)> {
        let open = self.all.iter().filter(|goal| goal.ending.is_none());
        open.map(|goal| (goal.info.clone(), goal.request)).collect()
    }

    pub(super) fn begin(&mut self, info: GoalInfo, request: u64) {
        if self.all.len() >= MOST_GOALS
            && let Some(oldest) = self.all.iter().position(|goal| goal.ending.is_some())
        {
            self.all.remove(oldest);
        }
        self.all.push_back(Goal { info, request, ending: None, fetches: Vec::new() });
        self.announce();
    }

    /// Says whether the goal was still in progress.
    pub(super) fn end(&mut self, now: Duration, uuid: &[u8], ending: Ending) -> bool {
        let Some(goal) = self.find(uuid).filter(|goal| goal.ending.is_none()) else { return false };
        goal.fetches.drain(..).for_each(|fetch| fetch(&ending));
        goal.ending = Some((now, ending));
        self.announce();
        true
    }

    /// Calls `fetch` with a goal's ending, now or when it has one.
    pub(super) fn fetch(&mut self, uuid: &[u8], fetch: Fetch) {
        match self.find(uuid) {
            Some(Goal { ending: Some((_, ending)), .. }) => fetch(ending),
            Some(goal) => goal.fetches.push(fetch),
            None => fetch(&Ending { status: status::UNKNOWN, ..Ending::default() }),
        }
    }

    /// Gives the goals that the caller must now end. A request names one, or all up to a time, or
    /// with neither all.
    pub(super) fn answer_cancel(
        &self,
        request: ServiceRequest<CancelGoal::Service>,
    ) -> Vec<(GoalInfo, u64)> {
        let wanted = &request.message.goal_info;
        let time = |info: &GoalInfo| wire::time(info.stamp.sec, info.stamp.nanosec);
        let names_one = wanted.goal_id.uuid.iter().any(|&byte| byte != 0);
        let by_time = |info: &GoalInfo| {
            if time(wanted).is_zero() { !names_one } else { time(info) <= time(wanted) }
        };
        let mut hit = self.in_progress();
        hit.retain(|(info, _)| info.goal_id == wanted.goal_id || by_time(info));
        let return_code = match hit.is_empty() && names_one && time(wanted).is_zero() {
            false => NO_ERROR,
            true if self.knows(&wanted.goal_id.uuid) => ALREADY_ENDED,
            true => UNKNOWN_GOAL,
        };
        let goals_canceling = hit.iter().map(|(info, _)| info.clone()).collect();
        respond(request, CancelGoal::Response { return_code, goals_canceling });
        hit
    }

    pub(super) fn expire(&mut self, now: Duration, kept: Duration) {
        self.all.retain(|goal| goal.ending.as_ref().is_none_or(|(ended, _)| now < *ended + kept));
    }

    fn find(&mut self, uuid: &[u8]) -> Option<&mut Goal> {
        self.all.iter_mut().rev().find(|goal| goal.info.goal_id.uuid == uuid)
    }

    fn announce(&self) {
        let describe = |goal: &Goal| GoalStatus {
            goal_info: goal.info.clone(),
            status: goal.ending.as_ref().map_or(status::EXECUTING, |(_, ending)| ending.status),
        };
        let newest = self.all.iter().skip(self.all.len().saturating_sub(LISTED));
        self.statuses.send(&GoalStatusArray { status_list: newest.map(describe).collect() });
    }
}
