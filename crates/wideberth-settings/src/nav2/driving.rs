//! What Nav2's controllers and its velocity smoother say of how the robot drives.

use crate::reader::{Reader, key};
use crate::value::{Parameters, Value};

const CONTROLLER: &str = "controller_server";
const SMOOTHER: &str = "velocity_smoother";
/// The nodes whose parameters are read, each under its name.
pub(crate) const DRIVING_NODES: [&str; 2] = [CONTROLLER, SMOOTHER];

/// What DWB and TEB, MPPI, the pure pursuits and the graceful controller call the top speed.
const SPEEDS: [&str; 5] =
    ["max_vel_x", "vx_max", "desired_linear_vel", "max_linear_vel", "v_linear_max"];
/// MPPI's default for an Ackermann robot.
const MPPI_TURNING_RADIUS: f64 = 0.2;
/// The controllers that turn a robot on the spot, unless they are told not to.
const SPINNING: [&str; 5] = ["DWB", "MPPI", "RegulatedPurePursuit", "Graceful", "RotationShim"];

#[derive(Default)]
pub(crate) struct Driving {
    /// In metres a second.
    pub(crate) speed: Option<f64>,
    /// Set if a controller says that the robot is a car.
    pub(crate) turning_radius: Option<f64>,
    /// Whether a controller shows that it is none.
    pub(crate) turns_on_the_spot: bool,
}

impl Driving {
    /// These are other nodes' parameters, so one that makes no sense is passed over.
    pub(crate) fn read(given: &Parameters) -> Self {
        let names =
            Reader::new(given).names(&key(CONTROLLER, "controller_plugins"), &["FollowPath"]);
        let sections = names.unwrap_or_default().into_iter();
        let controllers: Vec<_> = sections
            .map(|name| Controller { given, prefix: format!("{CONTROLLER}.{name}.") })
            .collect();
        let smoothed = given.get(&key(SMOOTHER, "max_velocity")).and_then(first_number);
        let speeds = controllers.iter().take(1).flat_map(|first| first.numbers(&SPEEDS));
        Self {
            speed: speeds
                .chain(smoothed)
                .filter(|speed| (0.01..=100.0).contains(speed))
                .reduce(f64::min),
            turning_radius: controllers
                .iter()
                .filter_map(Controller::turning_radius)
                .reduce(f64::max),
            turns_on_the_spot: controllers.iter().any(Controller::turns_on_the_spot),
        }
    }
}

struct Controller<'a> {
    given: &'a Parameters,
    prefix: String,
}

impl Controller<'_> {
    /// The values of these keys at any depth, since one controller may wrap another.
    fn values<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a Value> {
        let is_wanted = move |name: &str| {
            name.starts_with(&self.prefix)
                && name.rsplit('.').next().is_some_and(|last| keys.contains(&last))
        };
        self.given.iter().filter(move |(name, _)| is_wanted(name)).map(|(_, value)| value)
    }

    fn numbers<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = f64> {
        self.values(keys).filter_map(Value::number)
    }

    fn mentions(&self, key: &str, word: &str) -> bool {
        let word = word.to_lowercase();
        self.values(&[key]).any(|value| value.to_string().to_lowercase().contains(&word))
    }

    fn turning_radius(&self) -> Option<f64> {
        let is_a_radius = |radius: &f64| *radius > 0.0 && *radius <= 1e3;
        if self.mentions("motion_model", "ackermann") {
            return self
                .numbers(&["min_turning_r"])
                .find(is_a_radius)
                .or(Some(MPPI_TURNING_RADIUS));
        }
        let is_teb = self.mentions("plugin", "TebLocalPlanner");
        self.numbers(&["min_turning_radius"]).find(is_a_radius).filter(|_| is_teb)
    }

    fn turns_on_the_spot(&self) -> bool {
        SPINNING.iter().any(|class| self.mentions("plugin", class))
            && self.turning_radius().is_none()
            && self.values(&["use_rotate_to_heading"]).all(|value| value.flag() != Some(false))
    }
}

/// Of a list, or of one text with spaces between its numbers.
fn first_number(value: &Value) -> Option<f64> {
    match value {
        Value::List(items) => items.first()?.number(),
        Value::Text(text) => text.split_whitespace().next()?.parse().ok(),
        other => other.number(),
    }
}
