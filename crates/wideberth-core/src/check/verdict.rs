use nalgebra::Point2;

use crate::{Clearance, Undrivable};

/// What the check says of a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Where the robot comes nearest to an obstacle after the escape; `None` for a path without
    /// poses. For a disc the distance is that of its centre. For a robot that steers it is that of
    /// the swept body, less at most a thousandth of a cell, and 0 where that first touches something.
    pub clearance: Option<Clearance>,
    /// The first violation of each rule that is broken, in the order of their places on the path.
    pub violations: Vec<Violation>,
}

/// A place where a path breaks a rule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// The index of the pose from which the robot gets there.
    pub index: usize,
    /// The place.
    pub at: Point2<f64>,
}

/// How a path can be at fault.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// The robot touches an obstacle, leaves the map, or begins with an escape that is not allowed.
    Obstacle,
    /// It runs against the one-way zone of this name.
    OneWay(String),
    /// The robot cannot drive the step.
    Undrivable(Undrivable),
}

impl Verdict {
    /// The index of the first pose from which the path touches something or runs against a zone.
    /// Whether it can be driven does not count, since other planners leave that to the controller.
    pub fn first_unsafe(&self) -> Option<usize> {
        let mut unsafe_ones =
            self.violations.iter().filter(|it| !matches!(it.rule, Rule::Undrivable(_)));
        unsafe_ones.next().map(|violation| violation.index)
    }

    /// Whether there is no such pose.
    pub fn is_safe(&self) -> bool {
        self.first_unsafe().is_none()
    }
}
