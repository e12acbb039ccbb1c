//! What a picture shows.

use wideberth_core::{Cell, CellRect, Costmap, Failure, Plan, Point2, Request, Step};

/// Red, green and blue.
pub type Colour = [u8; 3];

pub(super) enum Mark {
    /// A path, with the robot's swept width if `swept`.
    Path { points: Vec<Point2<f64>>, colour: Colour, swept: bool },
    /// The robot at a place, with a label.
    Robot { at: Point2<f64>, colour: Colour, label: String },
    /// A ring that says "look here".
    Ring { at: Point2<f64>, label: String },
    /// A cell's parent and costs in a search.
    Step(Step),
}

pub(super) type Tint<'a> = Box<dyn Fn(Cell) -> Option<Colour> + 'a>;

/// A map with its inflated band, and paths and marks on it. The map lies as its image does,
/// whatever the yaw of its origin.
pub struct Picture<'a> {
    pub(super) costmap: &'a Costmap,
    pub(super) rows_down: bool,
    pub(super) tint: Option<Tint<'a>>,
    pub(super) marks: Vec<Mark>,
    pub(super) caption: Vec<String>,
    pub(super) view: Option<CellRect>,
    /// The longer side of the map's part, in pixels.
    pub(super) size: f64,
}

impl<'a> Picture<'a> {
    /// The colour of a plan.
    pub const BLUE: Colour = [21, 101, 216];
    /// The colour of a start.
    pub const GREEN: Colour = [20, 140, 70];
    /// The colour of a goal.
    pub const PURPLE: Colour = [130, 60, 180];
    /// The colour of an escape, or of an older path.
    pub const ORANGE: Colour = [232, 125, 10];
    /// The colour of a fault.
    pub const RED: Colour = [214, 40, 40];

    /// The map alone.
    pub fn new(costmap: &'a Costmap) -> Self {
        Self {
            costmap,
            rows_down: false,
            tint: None,
            marks: Vec::new(),
            caption: Vec::new(),
            view: None,
            size: 1100.0,
        }
    }

    /// Whether row 0 is at the top, as in Moving AI and ASCII maps.
    #[must_use]
    pub fn rows_down(self, rows_down: bool) -> Self {
        Self { rows_down, ..self }
    }

    /// The longer side of the map in pixels.
    #[must_use]
    pub fn size(self, pixels: u16) -> Self {
        Self { size: f64::from(pixels.clamp(64, 4096)), ..self }
    }

    /// Shows these cells, not all that is known of the map.
    #[must_use]
    pub fn view(self, cells: CellRect) -> Self {
        Self { view: Some(cells), ..self }
    }

    /// Colours the floor where `tint` gives a colour.
    #[must_use]
    pub fn tint(self, tint: impl Fn(Cell) -> Option<Colour> + 'a) -> Self {
        Self { tint: Some(Box::new(tint)), ..self }
    }

    /// Adds a line of text under the map.
    #[must_use]
    pub fn caption(mut self, text: impl Into<String>) -> Self {
        self.caption.push(text.into());
        self
    }

    /// Adds a path, with the robot's swept width if `swept`.
    #[must_use]
    pub fn path(
        mut self,
        points: impl IntoIterator<Item = Point2<f64>>,
        colour: Colour,
        swept: bool,
    ) -> Self {
        self.marks.push(Mark::Path { points: points.into_iter().collect(), colour, swept });
        self
    }

    /// Adds the robot's outline at a place.
    #[must_use]
    pub fn robot(mut self, at: Point2<f64>, colour: Colour, label: impl Into<String>) -> Self {
        self.marks.push(Mark::Robot { at, colour, label: label.into() });
        self
    }

    /// Adds a red ring around a place.
    #[must_use]
    pub fn ring(mut self, at: Point2<f64>, label: impl Into<String>) -> Self {
        self.marks.push(Mark::Ring { at, label: label.into() });
        self
    }

    /// Adds an arrow to a cell's parent, and its costs, as far as the cell has room for them.
    #[must_use]
    pub fn step(mut self, step: &Step) -> Self {
        self.marks.push(Mark::Step(*step));
        self
    }

    /// Adds a request's start and goal, and its path or the explanation of its failure.
    #[must_use]
    pub fn outcome(self, request: &Request, result: &Result<Plan, Failure>) -> Self {
        match result {
            Ok(plan) => self.plan(plan),
            Err(failure) => self.failure(failure),
        }
        .ends(request)
    }

    /// Adds a request's start, waypoints and goal.
    #[must_use]
    pub fn ends(self, request: &Request) -> Self {
        let stops = (1..).zip(&request.via);
        stops
            .fold(self, |picture, (number, via)| {
                picture.robot(via.position, Self::PURPLE, format!("{number}"))
            })
            .robot(request.start.position, Self::GREEN, "start")
            .robot(request.goal.position, Self::PURPLE, "goal")
    }

    fn plan(self, plan: &Plan) -> Self {
        let escape =
            plan.positions().take(if plan.escape_poses > 0 { plan.escape_poses + 1 } else { 0 });
        self.path(plan.positions().skip(plan.escape_poses), Self::BLUE, true).path(
            escape,
            Self::ORANGE,
            false,
        )
    }

    fn failure(mut self, failure: &Failure) -> Self {
        if let Some(gap) = &failure.bottleneck {
            self = self.ring(gap.at, format!("{:.2} m wide", gap.width));
        }
        if let Some(at) =
            failure.at.filter(|&at| failure.bottleneck.as_ref().is_none_or(|gap| gap.at != at))
        {
            self = self.ring(at, "");
        }
        if let Some(usable) = failure.nearest_usable {
            self = self.robot(usable, Self::ORANGE, "");
        }
        self.caption(format!("{}: {failure}", failure.status))
    }
}
