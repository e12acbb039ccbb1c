//! A managed node's states, and its bond with Nav2's lifecycle manager.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use r2r::bond::msg::Status;
use r2r::lifecycle_msgs::msg::{
    State as StateMessage, Transition, TransitionDescription, TransitionEvent,
};
use r2r::lifecycle_msgs::srv::{
    ChangeState, GetAvailableStates, GetAvailableTransitions, GetState,
};
use r2r::{QosProfile, ServiceRequest};
use wideberth_ros::service::{Area, Event};
use wideberth_ros::settings::Level;

use super::{Nav2, actions};
use crate::convert;
use crate::driver::{Driver, log};
use crate::listener::{Listener, respond};
use crate::publishers::Outlet;

/// An id and a label of `lifecycle_msgs`.
type Named = (u8, &'static str);

const UNCONFIGURED: Named = (1, "unconfigured");
const INACTIVE: Named = (2, "inactive");
const ACTIVE: Named = (3, "active");
const FINALIZED: Named = (4, "finalized");
const SHUTTING_DOWN: Named = (12, "shuttingdown");

struct Step {
    transition: Named,
    from: Named,
    during: Named,
    /// The id of the transition out of `during`.
    success: u8,
    to: Named,
}

const STEPS: [Step; 7] = [
    Step {
        transition: (1, "configure"),
        from: UNCONFIGURED,
        during: (10, "configuring"),
        success: 10,
        to: INACTIVE,
    },
    Step {
        transition: (2, "cleanup"),
        from: INACTIVE,
        during: (11, "cleaningup"),
        success: 20,
        to: UNCONFIGURED,
    },
    Step {
        transition: (3, "activate"),
        from: INACTIVE,
        during: (13, "activating"),
        success: 30,
        to: ACTIVE,
    },
    Step {
        transition: (4, "deactivate"),
        from: ACTIVE,
        during: (14, "deactivating"),
        success: 40,
        to: INACTIVE,
    },
    Step {
        transition: (5, "shutdown"),
        from: UNCONFIGURED,
        during: SHUTTING_DOWN,
        success: 50,
        to: FINALIZED,
    },
    Step {
        transition: (6, "shutdown"),
        from: INACTIVE,
        during: SHUTTING_DOWN,
        success: 50,
        to: FINALIZED,
    },
    Step {
        transition: (7, "shutdown"),
        from: ACTIVE,
        during: SHUTTING_DOWN,
        success: 50,
        to: FINALIZED,
    },
];

fn state((id, label): Named) -> StateMessage {
    StateMessage { id, label: label.into() }
}

fn describe((id, label): Named, from: Named, to: Named) -> TransitionDescription {
    TransitionDescription {
        transition: Transition { id, label: label.into() },
        start_state: state(from),
        goal_state: state(to),
    }
}

fn transitions(wanted: impl Fn(&&Step) -> bool) -> GetAvailableTransitions::Response {
    let described =
        STEPS.iter().filter(wanted).map(|step| describe(step.transition, step.from, step.during));
    GetAvailableTransitions::Response { available_transitions: described.collect() }
}

pub(super) struct Lifecycle {
    state: Named,
    events: Outlet<TransitionEvent>,
    bond: Outlet<Status>,
    node_name: String,
    period: Option<Duration>,
    /// The bond's id, while there is one.
    instance: Option<String>,
}

impl Lifecycle {
    pub(super) fn new(control: &mut Listener, period: Option<Duration>) -> Result<Self> {
        control.serve::<ChangeState::Service>("~/change_state", change_state)?;
        control.serve::<GetState::Service>("~/get_state", |driver, request| {
            respond(
                request,
                GetState::Response { current_state: state(Nav2::of(driver).lifecycle.state) },
            );
        })?;
        control.serve::<GetAvailableStates::Service>("~/get_available_states", |_, request| {
            let available_states = [UNCONFIGURED, INACTIVE, ACTIVE, FINALIZED].map(state).into();
            respond(request, GetAvailableStates::Response { available_states });
        })?;
        control.serve::<GetAvailableTransitions::Service>(
            "~/get_available_transitions",
            |driver, request| {
                let current = Nav2::of(driver).lifecycle.state;
                respond(request, transitions(|step| step.from == current));
            },
        )?;
        control
            .serve::<GetAvailableTransitions::Service>("~/get_transition_graph", |_, request| {
                respond(request, transitions(|_| true))
            })?;
        Ok(Self {
            state: UNCONFIGURED,
            events: Outlet::new(&mut control.node, "~/transition_event", QosProfile::default())?,
            bond: Outlet::new(&mut control.node, "bond", QosProfile::default())?,
            node_name: control.node.name()?,
            period,
            instance: None,
        })
    }

    pub(super) fn is_active(&self) -> bool {
        self.state == ACTIVE
    }

    pub(super) fn heartbeat(&self) {
        self.send_status(true);
    }

    pub(super) fn break_bond(&mut self) {
        self.send_status(false);
        self.instance = None;
    }

    fn send_status(&self, active: bool) {
        if let (Some(instance), Some(period)) = (&self.instance, self.period) {
            self.bond.send(&Status {
                header: convert::header("", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()),
                id: self.node_name.clone(),
                instance_id: instance.clone(),
                active,
                heartbeat_timeout: 4.0,
                heartbeat_period: period.as_secs_f32(),
            });
        }
    }

    fn take(&mut self, step: &Step) {
        self.break_bond();
        self.state = step.to;
        self.instance = self.is_active().then(|| format!("{:032x}", fastrand::u128(..)));
        self.heartbeat();
        for part in [
            describe(step.transition, step.from, step.during),
            describe((step.success, "transition_success"), step.during, step.to),
        ] {
            let TransitionDescription { transition, start_state, goal_state } = part;
            // The field for the time differs among releases, and ROS's own nodes leave it at zero.
            self.events.send(&TransitionEvent {
                transition,
                start_state,
                goal_state,
                ..Default::default()
            });
        }
    }
}

/// The manager reads the state right after the reply, so the reply comes last.
fn change_state(driver: &mut Driver, request: ServiceRequest<ChangeState::Service>) {
    let (Transition { id, label }, current) =
        (&request.message.transition, Nav2::of(driver).lifecycle.state);
    let is_meant = |step: &&Step| {
        if label.is_empty() { step.transition.0 == *id } else { step.transition.1 == label }
    };
    let Some(step) = STEPS.iter().filter(|step| step.from == current).find(is_meant) else {
        log(
            &driver.logger,
            Level::Warn,
            &format!("there is no transition {id} {label:?} from the state {}", current.1),
        );
        return respond(request, ChangeState::Response { success: false });
    };
    actions::abort_all(driver, "the planner was deactivated");
    if step.to == UNCONFIGURED {
        driver.handle(Event::Clear(Area::Everywhere));
    }
    Nav2::of(driver).lifecycle.take(step);
    log(&driver.logger, Level::Info, &format!("now {}", step.to.1));
    respond(request, ChangeState::Response { success: true });
}
