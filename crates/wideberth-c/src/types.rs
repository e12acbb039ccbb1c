//! The plain data that crosses the boundary. A released struct never changes.

use std::ffi::{c_char, c_void};

/// A position in metres, and a heading in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Pose {
    pub x: f64,
    pub y: f64,
    /// In a start, a waypoint or a goal, NaN lets the robot face any way.
    pub yaw: f64,
}

/// A corner of a footprint, in metres, with x forward.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// A grid's size and place, as in a `nav_msgs/OccupancyGrid`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Geometry {
    pub width: usize,
    pub height: usize,
    /// The side of a cell, in metres.
    pub resolution: f64,
    /// The outer corner of the first cell.
    pub origin: Pose,
}

impl From<&wideberth_core::Geometry> for Geometry {
    fn from(geometry: &wideberth_core::Geometry) -> Self {
        let wideberth_core::Pose { position, yaw, .. } = geometry.origin();
        Self {
            width: geometry.width(),
            height: geometry.height(),
            resolution: geometry.resolution(),
            origin: Pose { x: position.x, y: position.y, yaw },
        }
    }
}

impl Geometry {
    pub(crate) fn checked(&self) -> Result<wideberth_core::Geometry, wideberth_core::Error> {
        let origin = wideberth_core::Pose::new(self.origin.x, self.origin.y, self.origin.yaw);
        wideberth_core::Geometry::new(self.width, self.height, self.resolution, origin)
    }
}

/// A costmap of Nav2's, and its robot.
#[repr(C)]
pub struct Costmap {
    pub geometry: Geometry,
    /// A cost for each cell, row 0 first. 254 is an obstacle, and 255 is unknown.
    pub costs: *const u8,
    /// The same for the static layer alone, or NULL. Its walls and unknown cells hold where
    /// inflation has overwritten them. Other obstacles count as sensed.
    pub map_costs: *const u8,
    /// The corners without padding.
    pub footprint: *const Point,
    pub footprint_size: usize,
    pub footprint_padding: f64,
    /// The inflation layer's values. Costs past what they explain count as terrain.
    pub inscribed_radius: f64,
    /// 0 if there is no inflation layer.
    pub inflation_radius: f64,
    pub cost_scaling_factor: f64,
}

/// A node of Nav2's whose parameters bear on the planner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(dead_code, reason = "only C makes one")]
pub enum Node {
    /// The planner server.
    Server = 0,
    /// The global costmap.
    Costmap = 1,
    /// The controller server and the velocity smoother. Each name begins with its node's, and a full stop.
    Driving = 2,
}

/// The type of a topic that feeds Nav2's costmap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum InputKind {
    /// An `OccupancyGrid`.
    Map = 0,
    /// A `CostmapFilterInfo`, which names the topic of a keep-out mask.
    FilterInfo = 1,
    /// A `LaserScan`.
    Scan = 2,
    /// A `PointCloud2`.
    Cloud = 3,
}

/// A topic that feeds Nav2's costmap, as the costmap's node names it.
#[repr(C)]
pub struct Input {
    pub kind: InputKind,
    pub topic: *const c_char,
    /// Whether Nav2 subscribes with transient local durability.
    pub is_latched: bool,
    /// Whether Nav2 also subscribes to the map's updates.
    pub has_updates: bool,
    /// A further frame that TF must know for a sensor's message; empty if there is none.
    pub sensor_frame: *const c_char,
}

/// The zones of one kind, as a mask for a filter of Nav2's.
#[repr(C)]
pub struct ZoneMask {
    pub geometry: Geometry,
    pub values: *const i8,
    /// The metres a second that a value of 1 stands for; 0 in the mask of the keep-out zones.
    pub speed_unit: f64,
}

/// An option's name, and its value as text, such as "0.3", "true" or "avoid".
#[repr(C)]
pub struct Setting {
    pub name: *const c_char,
    /// For a planner in Nav2, NULL takes back what was set.
    pub value: *const c_char,
}

/// What an option's value spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Kind {
    /// "true" or "false".
    Flag = 0,
    /// A number, with a full stop in any locale.
    Number = 1,
    /// Anything else.
    Text = 2,
}

/// An option, and the value in effect.
#[repr(C)]
pub struct Description {
    pub name: *const c_char,
    pub help: *const c_char,
    pub kind: Kind,
    /// NULL while Nav2's costmap decides it.
    pub value: *const c_char,
}

/// Says whether to give up. It is called now and then on the thread that plans, and must neither
/// throw nor use the planner.
pub type ShouldStop = Option<unsafe extern "C" fn(context: *mut c_void) -> bool>;
