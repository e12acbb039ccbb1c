//! A managed node's states, and its bond with Nav2's lifecycle manager.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use r2r::bond::msg::Status;
use r2r::lifecycle_msgs::msg::{
    State as StateMessage, Transition as TransitionMessage, TransitionDescription, TransitionEvent,
};
use r2r::lifecycle_msgs::srv::{
    ChangeState, GetAvailableStates, GetAvailableTransitions, GetState,
};
use r2r::{QosProfile, ServiceRequest};
use tokio::sync::mpsc;
use wideberth_settings::Level;

use crate::convert;
use crate::listener::{Listener, respond};
use crate::log::log;
use crate::publisher::Publisher;

/// An id and a label of `lifecycle_msgs`.
type Named = (u8, &'static str);

const UNCONFIGURED: Named = (1, "unconfigured");
const INACTIVE: Named = (2, "inactive");
const ACTIVE: Named = (3, "active");
const FINALIZED: Named = (4, "finalized");
const SHUTTING_DOWN: Named = (12, "shuttingdown");

pub(super) struct Transition {
    name: Named,
    from: Named,
    during: Named,
    /// The id of the transition out of `during`.
    success: u8,
    to: Named,
}

impl Transition {
    pub(super) fn activates(&self) -> bool {
        self.to == ACTIVE
    }

    pub(super) fn cleans_up(&self) -> bool {
        self.to == UNCONFIGURED
    }
}

static TRANSITIONS: [Transition; 7] = [
    Transition {
        name: (1, "configure"),
        from: UNCONFIGURED,
        during: (10, "configuring"),
        success: 10,
        to: INACTIVE,
    },
    Transition {
        name: (2, "cleanup"),
        from: INACTIVE,
        during: (11, "cleaningup"),
        success: 20,
        to: UNCONFIGURED,
    },
    Transition {
        name: (3, "activate"),
        from: INACTIVE,
        during: (13, "activating"),
        success: 30,
        to: ACTIVE,
    },
    Transition {
        name: (4, "deactivate"),
        from: ACTIVE,
        during: (14, "deactivating"),
        success: 40,
        to: INACTIVE,
    },
    Transition {
        name: (5, "shutdown"),
        from: UNCONFIGURED,
        during: SHUTTING_DOWN,
        success: 50,
        to: FINALIZED,
    },
    Transition {
        name: (6, "shutdown"),
        from: INACTIVE,
        during: SHUTTING_DOWN,
        success: 50,
        to: FINALIZED,
    },
    Transition {
        name: (7, "shutdown"),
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
        transition: TransitionMessage { id, label: label.into() },
        start_state: state(from),
        goal_state: state(to),
    }
}

fn transitions(wanted: impl Fn(&&Transition) -> bool) -> GetAvailableTransitions::Response {
    let described =
        TRANSITIONS.iter().filter(wanted).map(|step| describe(step.name, step.from, step.during));
    GetAvailableTransitions::Response { available_transitions: described.collect() }
}

pub(crate) enum Request {
    Change(ServiceRequest<ChangeState::Service>),
    State(ServiceRequest<GetState::Service>),
    States(ServiceRequest<GetAvailableStates::Service>),
    Transitions(ServiceRequest<GetAvailableTransitions::Service>),
    Graph(ServiceRequest<GetAvailableTransitions::Service>),
}

pub(super) struct Lifecycle {
    state: Named,
    events: Publisher<TransitionEvent>,
    bond: Publisher<Status>,
    node_name: String,
    period: Option<Duration>,
    /// The bond's id, while there is one.
    instance: Option<String>,
}

impl Lifecycle {
    /// Its requests go to `driver`, as `wrap` makes them.
    pub(super) fn serve<M: Send + 'static>(
        listener: &mut Listener,
        period: Option<Duration>,
        driver: &mpsc::Sender<M>,
        wrap: fn(Request) -> M,
    ) -> Result<Self> {
        listener.serve("~/change_state", driver, move |request| wrap(Request::Change(request)))?;
        listener.serve("~/get_state", driver, move |request| wrap(Request::State(request)))?;
        listener.serve("~/get_available_states", driver, move |request| {
            wrap(Request::States(request))
        })?;
        listener.serve("~/get_available_transitions", driver, move |request| {
            wrap(Request::Transitions(request))
        })?;
        listener.serve("~/get_transition_graph", driver, move |request| {
            wrap(Request::Graph(request))
        })?;
        Ok(Self {
            state: UNCONFIGURED,
            events: Publisher::new(
                &mut listener.node,
                "~/transition_event",
                QosProfile::default(),
            )?,
            bond: Publisher::new(&mut listener.node, "bond", QosProfile::default())?,
            node_name: listener.node.name()?,
            period,
            instance: None,
        })
    }

    /// Calls `prepare` before it takes a transition.
    pub(super) fn handle(&mut self, request: Request, prepare: impl FnOnce(&Transition)) {
        match request {
            Request::Change(request) => {
                let found = self.find(&request.message.transition);
                if let Some(transition) = found {
                    prepare(transition);
                    self.take(transition);
                }
                // The manager reads the state right after the reply, so the reply comes last.
                respond(request, ChangeState::Response { success: found.is_some() });
            }
            Request::State(request) => {
                respond(request, GetState::Response { current_state: state(self.state) })
            }
            Request::States(request) => {
                let available_states =
                    [UNCONFIGURED, INACTIVE, ACTIVE, FINALIZED].map(state).into();
                respond(request, GetAvailableStates::Response { available_states });
            }
            Request::Transitions(request) => {
                respond(request, transitions(|step| step.from == self.state))
            }
            Request::Graph(request) => respond(request, transitions(|_| true)),
        }
    }

    /// Configures and activates.
    pub(super) fn autostart(&mut self) {
        let steps =
            TRANSITIONS.iter().filter(|step| ["configure", "activate"].contains(&step.name.1));
        steps.for_each(|step| self.take(step));
    }

    fn find(
        &self,
        TransitionMessage { id, label }: &TransitionMessage,
    ) -> Option<&'static Transition> {
        let is_meant = |step: &&Transition| {
            if label.is_empty() { step.name.0 == *id } else { step.name.1 == label }
        };
        let found = TRANSITIONS.iter().filter(|step| step.from == self.state).find(is_meant);
        if found.is_none() {
            log(
                Level::Warn,
                &format!("there is no transition {id} {label:?} from the state {}", self.state.1),
            );
        }
        found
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

    fn take(&mut self, step: &Transition) {
        self.break_bond();
        self.state = step.to;
        self.instance = step.activates().then(|| format!("{:032x}", fastrand::u128(..)));
        self.heartbeat();
        for part in [
            describe(step.name, step.from, step.during),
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
        log(Level::Info, &format!("now {}", step.to.1));
    }
}
