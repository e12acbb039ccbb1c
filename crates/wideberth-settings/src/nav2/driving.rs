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
/// The same for the fastest turn, the fastest speed backwards, which is negative, and the acceleration.
const TURN_RATES: [&str; 4] =
    ["max_vel_theta", "wz_max", "rotate_to_heading_angular_vel", "v_angular_max"];
const REVERSE_SPEEDS: [&str; 2] = ["min_vel_x", "vx_min"];
const ACCELERATIONS: [&str; 2] = ["acc_lim_x", "ax_max"];
/// MPPI's default for an Ackermann robot.
const MPPI_TURNING_RADIUS: f64 = 0.2;
/// The controllers that turn a robot on the spot, unless they are told not to.
const SPINNING: [&str; 5] = ["DWB", "MPPI", "RegulatedPurePursuit", "Graceful", "RotationShim"];

#[derive(Default)]
pub(crate) struct Driving {
    /// In metres a second.
    pub(crate) speed: Option<f64>,
    pub(crate) reverse_speed: Option<f64>,
    /// In radians a second.
    pub(crate) turn_rate: Option<f64>,
    pub(crate) acceleration: Option<f64>,
    /// The least distance and the least angle at which a goal checker takes a goal for reached.
    pub(crate) goal_tolerance: [Option<f64>; 2],
    /// Set if a controller says that the robot is a car.
    pub(crate) turning_radius: Option<f64>,
    /// Whether a controller shows that it is none.
    pub(crate) turns_on_the_spot: bool,
    /// Whether every controller drives it sideways too.
    pub(crate) slides: bool,
    /// Whether the velocity smoother lets no sideways speed through.
    pub(crate) is_kept_from_sliding: bool,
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
        // The lower of the first controller's limit and the velocity smoother's, which has one for x, y and yaw.
        let limit = |keys: &[&str], smoothers: &str, axis: usize| {
            let smoothed =
                given.get(&key(SMOOTHER, smoothers)).and_then(|list| number_at(list, axis));
            let limits =
                controllers.iter().take(1).flat_map(|first| first.numbers(keys)).chain(smoothed);
            limits.map(f64::abs).filter(|limit| (0.01..=100.0).contains(limit)).reduce(f64::min)
        };
        let server = Controller { given, prefix: format!("{CONTROLLER}.") };
        let tolerance = |name: &str| {
            server.numbers(&[name]).filter(|most| (0.0..=3.2).contains(most)).reduce(f64::min)
        };
        Self {
            speed: limit(&SPEEDS, "max_velocity", 0),
            reverse_speed: limit(&REVERSE_SPEEDS, "min_velocity", 0),
            turn_rate: limit(&TURN_RATES, "max_velocity", 2),
            acceleration: limit(&ACCELERATIONS, "max_accel", 0),
            goal_tolerance: ["xy_goal_tolerance", "yaw_goal_tolerance"].map(tolerance),
            turning_radius: controllers
                .iter()
                .filter_map(Controller::turning_radius)
                .reduce(f64::max),
            turns_on_the_spot: controllers.iter().any(Controller::turns_on_the_spot),
            slides: !controllers.is_empty() && controllers.iter().all(Controller::slides),
            is_kept_from_sliding: given
                .get(&key(SMOOTHER, "max_velocity"))
                .is_some_and(|list| number_at(list, 1) == Some(0.0)),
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

    /// MPPI says so by its model, and DWB and TEB by a speed.
    fn slides(&self) -> bool {
        self.mentions("motion_model", "omni") || self.numbers(&["max_vel_y"]).any(|most| most > 0.0)
    }

    fn turns_on_the_spot(&self) -> bool {
        SPINNING.iter().any(|class| self.mentions("plugin", class))
            && self.turning_radius().is_none()
            && self.values(&["use_rotate_to_heading"]).all(|value| value.flag() != Some(false))
    }
}

/// Of a list, or of one text with spaces between its numbers.
fn number_at(value: &Value, index: usize) -> Option<f64> {
    match value {
        Value::List(items) => items.get(index)?.number(),
        Value::Text(text) => text.split_whitespace().nth(index)?.parse().ok(),
        other => other.number().filter(|_| index == 0),
    }
}
