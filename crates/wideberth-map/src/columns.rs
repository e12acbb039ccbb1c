//! What the columns of a table are called, and which of the others must not be passed over.

use crate::error::is_misspelling;

/// A column that is read, and the other names that it goes by. They are compared in lower case,
/// without separators or a unit.
pub(crate) type Column = (&'static str, &'static [&'static str]);

/// The columns of one kind of table.
pub(crate) struct Layout {
    pub(crate) required: &'static [&'static str],
    pub(crate) optional: &'static [Column],
    /// Words that mark a column as being about the robot, each with what to give in its place. To
    /// ignore such a column would plan for another robot.
    pub(crate) telling: &'static [(&'static [&'static str], &'static str)],
}

const YAW: Column = ("yaw", &["theta", "heading"]);
const YAWS: &[&str] = &["yaw", "theta", "heading", "angle", "orientation"];
const SIZES: &[&str] = &["radius", "diameter", "padding", "=rad", "=r"];
const SHAPES: &[&str] = &[
    "footprint",
    "polygon",
    "robotwidth",
    "robotlength",
    "robotsize",
    "vehiclewidth",
    "vehiclelength",
    "bodywidth",
    "bodylength",
    "halfwidth",
    "=width",
];
const STEERING: &[&str] = &["turningr", "turnradius", "=drive", "=reverse"];
const SPEEDS: &[&str] = &["speed", "velocity", "maxvel"];
const AS_A_FOOTPRINT: &str = "the flag --footprint";
const AS_STEERING: &str = "the flags --turning-radius, --drive and --reverse";

/// The options of the robot that a query may have beside its radius and its speed.
pub(crate) const ROBOT_WORDS: [&str; 3] = ["footprint", "drive", "reverse"];
pub(crate) const ROBOT_NUMBERS: [&str; 6] = [
    "footprint_padding",
    "turning_radius",
    "turn_rate",
    "reverse_speed",
    "reverse_cost",
    "acceleration",
];

pub(crate) const QUERIES: Layout = Layout {
    required: &["start_x", "start_y", "goal_x", "goal_y"],
    optional: &[
        ("start_yaw", &["start_theta", "start_heading"]),
        ("goal_yaw", &["goal_theta", "goal_heading"]),
        ("id", &[]),
        ("radius", &["robot_radius"]),
        ("diameter", &["robot_diameter"]),
        ("speed", &["max_speed", "robot_speed", "velocity", "max_velocity"]),
        ("robot", &[]),
        ("footprint", &[]),
        ("footprint_padding", &[]),
        ("drive", &[]),
        ("turning_radius", &[]),
        ("turn_rate", &[]),
        ("reverse", &[]),
        ("reverse_speed", &[]),
        ("reverse_cost", &[]),
        ("acceleration", &[]),
    ],
    telling: &[
        (STEERING, "`turning_radius`, `drive` and `reverse`"),
        (SHAPES, "`footprint`, as a list of corners"),
        (SIZES, "`radius`, in metres"),
        (YAWS, "`start_yaw` and `goal_yaw`, in radians"),
        (SPEEDS, "`speed`, in metres a second"),
    ],
};

/// Queries between the places of a site, under either pair of names.
pub(crate) const NAMED_QUERIES: [Layout; 2] = [
    Layout { required: &["start", "goal"], optional: OF_ANY_QUERY, ..QUERIES },
    Layout { required: &["from", "to"], optional: OF_ANY_QUERY, ..QUERIES },
];
const OF_ANY_QUERY: &[Column] = QUERIES.optional.split_at(2).1;

pub(crate) const PLACES: Layout = Layout {
    required: &["x", "y"],
    optional: &[("id", &[]), ("name", &[]), YAW],
    telling: &[
        (STEERING, AS_STEERING),
        (SHAPES, AS_A_FOOTPRINT),
        (SIZES, "the flag --radius"),
        (YAWS, "`yaw`, in radians"),
        (SPEEDS, "the flag --speed"),
    ],
};

pub(crate) const JOBS: Layout = Layout {
    required: &["from", "to"],
    optional: &[
        ("id", &["job", "job_id"]),
        ("release", &["release_s", "release_time"]),
        ("load", &["load_s", "load_time"]),
        ("unload", &["unload_s", "unload_time"]),
    ],
    telling: &[(&["release", "load"], "`release`, `load` and `unload`, in seconds")],
};

pub(crate) const PATH: Layout = Layout {
    required: &["x", "y"],
    optional: &[YAW],
    telling: &[
        (SHAPES, AS_A_FOOTPRINT),
        (&["=radius", "robotradius", "diameter"], "the flag --radius"),
    ],
};

/// `Start X (m)`, `startX`, `start_x_m` and `start_x` are one name.
pub(crate) fn plain_name(name: &str) -> String {
    const UNITS: [&str; 9] = ["m", "m/s", "mps", "m_s", "rad", "radians", "metres", "meters", "ms"];
    let lower = name.trim().to_lowercase();
    let endings =
        |unit| [format!("({unit})"), format!("[{unit}]"), format!("_{unit}"), format!(" {unit}")];
    let bare = UNITS.into_iter().flat_map(endings).filter_map(|ending| lower.strip_suffix(&ending));
    let shortest = bare.min_by_key(|name| name.len()).unwrap_or(&lower);
    shortest.chars().filter(|symbol| symbol.is_alphanumeric()).collect()
}

impl Layout {
    /// The column that a header's name stands for.
    pub(crate) fn column(&self, name: &str) -> Option<&'static str> {
        let plain = plain_name(name);
        let required = self.required.iter().map(|&column| (column, &[][..]));
        let mut all = required.chain(self.optional.iter().copied());
        let is_called = |(column, others): &Column| {
            others.iter().chain([column]).any(|known| plain_name(known) == plain)
        };
        all.find(is_called).map(|(column, _)| column)
    }

    /// What to give in place of a column that is not read, if that seems to be about the robot.
    /// A word with `=` in front must be the whole name.
    pub(crate) fn remedy(&self, name: &str) -> Option<&'static str> {
        let plain = plain_name(name);
        let tells = |word: &&str| match word.strip_prefix('=') {
            Some(whole) => plain == whole,
            None => plain.contains(word) || word.len() > 4 && is_misspelling(&plain, word),
        };
        let mut columns =
            self.optional.iter().map(|(column, _)| *column).filter(|name| name.len() > 4);
        let meant = columns.find(|column| is_misspelling(&plain, &plain_name(column)));
        let about = |name: &str| {
            let name = plain_name(name);
            self.telling.iter().find(|(words, _)| words.iter().any(|word| name.contains(word)))
        };
        let told = self.telling.iter().find(|(words, _)| words.iter().any(tells));
        told.or_else(|| about(meant?)).map(|(_, remedy)| *remedy)
    }
}
