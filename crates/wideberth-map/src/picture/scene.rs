//! What a picture shows.

use wideberth_core::{
    Cell, CellRect, Costmap, Failure, Plan, Point2, Pose, Request, Robot, Step, Unit,
};

use crate::style::{Colour, FLEET_COLOURS};

pub(super) enum Mark {
    /// A path, with the robot's swept width if `swept`.
    Path { points: Vec<Point2<f64>>, colour: Colour, swept: bool },
    /// A line with an arrow on it.
    Lane { points: Vec<Point2<f64>>, colour: Colour },
    /// The area that a shape sweeps, with its outline every so often.
    Sweep { poses: Vec<Pose>, colour: Colour },
    /// The robot at a pose, with a label.
    Body { pose: Pose, colour: Colour, label: String },
    /// The robot at a place, with a label.
    Robot { at: Point2<f64>, colour: Colour, label: String },
    /// A filled disc of its own size, with a label.
    Disc { at: Point2<f64>, radius: f64, colour: Colour, label: String },
    /// Any robot, filled. In SVG it passes through its poses in so many seconds, again and again.
    Member { robot: Box<Robot>, poses: Vec<Pose>, seconds: f64, colour: Colour, label: String },
    /// A ring that says "look here".
    Ring { at: Point2<f64>, label: String },
    /// A cell's parent and costs in a search.
    Step(Step),
}

pub(super) type Tint<'a> = Box<dyn Fn(Cell) -> Option<Colour> + 'a>;

/// A map with its inflated band, its zones and its stations, and paths and marks on it. The map lies as its image does,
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
    /// A fleet's robots take these in turn.
    pub const FLEET: [Colour; 6] = FLEET_COLOURS;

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

    /// Shows only the part between two opposite corners in the map's frame.
    #[must_use]
    pub fn crop(self, [x0, y0, x1, y1]: [f64; 4]) -> Self {
        let corners = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(Point2::from);
        let cells = self.costmap.geometry().cells_around(corners);
        self.view(cells)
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

    /// Adds a path of poses, with all that the robot sweeps along it.
    #[must_use]
    pub fn swept(mut self, poses: &[Pose], colour: Colour) -> Self {
        let has_shape = self.costmap.robot().outline().is_some();
        self.marks.extend(has_shape.then(|| Mark::Sweep { poses: poses.to_vec(), colour }));
        self.path(poses.iter().map(|pose| pose.position), colour, !has_shape)
    }

    /// Adds the robot at a pose, which shows where one that steers is facing.
    #[must_use]
    pub fn body(mut self, pose: Pose, colour: Colour, label: impl Into<String>) -> Self {
        if !self.costmap.robot().steers() {
            return self.robot(pose.position, colour, label);
        }
        self.marks.push(Mark::Body { pose, colour, label: label.into() });
        self
    }

    /// Adds the robot's disc at a place; for a shape, a dot.
    #[must_use]
    pub fn robot(mut self, at: Point2<f64>, colour: Colour, label: impl Into<String>) -> Self {
        self.marks.push(Mark::Robot { at, colour, label: label.into() });
        self
    }

    /// Adds a robot of any radius, as a filled disc.
    #[must_use]
    pub fn disc(
        mut self,
        at: Point2<f64>,
        radius: f64,
        colour: Colour,
        label: impl Into<String>,
    ) -> Self {
        self.marks.push(Mark::Disc { at, radius, colour, label: label.into() });
        self
    }

    /// Adds a line with an arrow that shows its direction.
    #[must_use]
    pub fn lane(mut self, points: Vec<Point2<f64>>, colour: Colour) -> Self {
        self.marks.push(Mark::Lane { points, colour });
        self
    }

    /// Adds a robot of any shape.
    #[must_use]
    pub fn member(
        mut self,
        robot: &Robot,
        pose: Pose,
        colour: Colour,
        label: impl Into<String>,
    ) -> Self {
        let (robot, label) = (Box::new(robot.clone()), label.into());
        self.marks.push(Mark::Member { robot, poses: vec![pose], seconds: 0.0, colour, label });
        self
    }

    /// Adds the robot, which in SVG moves evenly from pose to pose in so many seconds in all.
    #[must_use]
    pub fn moving(mut self, poses: Vec<Pose>, seconds: f64, colour: Colour) -> Self {
        let robot = Box::new(self.costmap.robot().clone());
        self.marks.push(Mark::Member { robot, poses, seconds, colour, label: String::new() });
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
            Ok(plan) => {
                // A yaw that was left open is the one that the path has there.
                let open: Vec<usize> =
                    (0..request.via.len() + 2).filter(|&stop| request.has_any_yaw(stop)).collect();
                let mut request = request.clone();
                for (stop, pose) in (0..).zip(
                    [&mut request.start]
                        .into_iter()
                        .chain(&mut request.via)
                        .chain([&mut request.goal]),
                ) {
                    let distance = |other: &&Pose| (other.position - pose.position).norm();
                    let nearest =
                        plan.path.poses.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                    pose.yaw =
                        nearest.filter(|_| open.contains(&stop)).map_or(pose.yaw, |near| near.yaw);
                }
                request.any_yaw.clear();
                request.options.use_final_approach_orientation = false;
                self.plan(plan).ends(&request)
            }
            Err(failure) => self.failure(failure).ends(request),
        }
    }

    /// Adds a request's start, waypoints and goal.
    #[must_use]
    pub fn ends(self, request: &Request) -> Self {
        let via = (1..)
            .zip(&request.via)
            .map(|(stop, pose)| (stop, *pose, Self::PURPLE, stop.to_string()));
        let start = (0, request.start, Self::GREEN, "start".into());
        let goal = (request.via.len() + 1, request.goal, Self::PURPLE, "goal".into());
        via.chain([start, goal]).fold(self, |picture, (stop, pose, colour, label)| {
            match request.has_any_yaw(stop) {
                true => picture.robot(pose.position, colour, label),
                false => picture.body(pose, colour, label),
            }
        })
    }

    fn plan(self, plan: &Plan) -> Self {
        let escape = plan.path.positions().take(if plan.path.escape_poses > 0 {
            plan.path.escape_poses + 1
        } else {
            0
        });
        let picture =
            self.swept(plan.path.guaranteed_poses(), Self::BLUE).path(escape, Self::ORANGE, false);
        let cusps = plan.path.cusps().into_iter().map(|index| &plan.path.poses[index]);
        cusps.fold(picture, |picture, cusp| picture.body(*cusp, Self::ORANGE, "cusp"))
    }

    fn failure(mut self, failure: &Failure) -> Self {
        if let Some(pose) = failure.misfit.as_ref().and_then(|misfit| misfit.pose) {
            self = self.body(pose, Self::RED, "");
        }
        // Only maps in cells have their rows downwards.
        let unit = if self.rows_down { Unit::Cells } else { Unit::Metres };
        if let Some(gap) = &failure.bottleneck {
            self = self.ring(gap.at, format!("{:.2} {unit} wide", gap.width));
        }
        if let Some(at) =
            failure.at.filter(|&at| failure.bottleneck.as_ref().is_none_or(|gap| gap.at != at))
        {
            self = self.ring(at, "");
        }
        if let Some(usable) = failure.nearest_usable {
            self = self.robot(usable, Self::ORANGE, "");
        }
        self.caption(format!("{}: {}", failure.status, failure.in_unit(unit)))
    }
}
