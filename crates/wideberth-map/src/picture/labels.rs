//! Finds each label of a picture a place where it covers no other. Lengths are in pixels.

/// The labels that have been placed, each by its middle and its size.
pub(super) struct Labels {
    picture: [f64; 2],
    placed: Vec<([f64; 2], [f64; 2])>,
}

pub(super) struct Placed {
    pub(super) middle: [f64; 2],
    /// Where a line from its mark should end, if it lies too far off to be taken for that mark's.
    pub(super) leader: Option<[f64; 2]>,
}

/// Above is best, then below, then the sides and the corners.
const DIRECTIONS: [[f64; 2]; 8] = [
    [0.0, -1.0],
    [0.0, 1.0],
    [1.0, 0.0],
    [-1.0, 0.0],
    [1.0, -1.0],
    [-1.0, -1.0],
    [1.0, 1.0],
    [-1.0, 1.0],
];
/// A label is moved outwards by this much at a time, and left out if that has not helped so often.
const STRIDE: f64 = 15.0;
const MOST_STRIDES: u32 = 5;

impl Labels {
    pub(super) fn within(picture: [f64; 2]) -> Self {
        Self { picture, placed: Vec::new() }
    }

    /// Keeps labels off a mark of this radius.
    pub(super) fn spare(&mut self, mark: [f64; 2], radius: f64) {
        self.placed.push((mark, [2.0 * radius; 2]));
    }

    /// A place beside a mark of this radius.
    pub(super) fn beside(&mut self, mark: [f64; 2], radius: f64, size: [f64; 2]) -> Option<Placed> {
        around().find_map(|(distance, direction)| {
            let reach = |axis: usize| radius + 2.0 + distance + size[axis] / 2.0;
            let middle =
                self.take([0, 1].map(|axis| mark[axis] + direction[axis] * reach(axis)), size)?;
            let edge = |axis: usize| (middle[axis] - direction[axis] * size[axis] / 2.0).round();
            Some(Placed { middle, leader: (distance > 0.0).then(|| [0, 1].map(edge)) })
        })
    }

    /// The middle of a label that would best be at `wanted`.
    pub(super) fn near(&mut self, wanted: [f64; 2], size: [f64; 2]) -> Option<[f64; 2]> {
        around().find_map(|(distance, direction)| {
            self.take([0, 1].map(|axis| wanted[axis] + direction[axis] * distance), size)
        })
    }

    /// Moves it into the picture, and takes that place if it is free.
    fn take(&mut self, wanted: [f64; 2], size: [f64; 2]) -> Option<[f64; 2]> {
        let inside = |axis: usize| {
            wanted[axis].min(self.picture[axis] - size[axis] / 2.0).max(size[axis] / 2.0)
        };
        let middle = [0, 1].map(inside);
        let covers = |(other, its_size): &([f64; 2], [f64; 2])| {
            (0..2)
                .all(|axis| 2.0 * (middle[axis] - other[axis]).abs() < size[axis] + its_size[axis])
        };
        let is_free = !self.placed.iter().any(covers);
        self.placed.extend(is_free.then_some((middle, size)));
        is_free.then_some(middle)
    }
}

/// Each distance with each direction, the nearest first.
fn around() -> impl Iterator<Item = (f64, [f64; 2])> {
    (0..=MOST_STRIDES).flat_map(|count| DIRECTIONS.map(|way| (f64::from(count) * STRIDE, way)))
}
