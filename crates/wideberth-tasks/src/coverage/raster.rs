//! A value for each cell of a map.

use std::ops::{Index, IndexMut};

use nalgebra::Vector2;

pub(super) type Place = Vector2<f64>;

#[derive(Clone, Debug)]
pub(super) struct Raster<T> {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) values: Vec<T>,
}

impl<T> Index<usize> for Raster<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.values[index]
    }
}

impl<T> IndexMut<usize> for Raster<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.values[index]
    }
}

impl<T: Copy + Default> Raster<T> {
    pub(super) fn map<U>(&self, value: impl Fn(usize, T) -> U) -> Raster<U> {
        let values =
            self.values.iter().enumerate().map(|(index, &own)| value(index, own)).collect();
        Raster { width: self.width, height: self.height, values }
    }

    pub(super) fn centre(&self, index: usize) -> Place {
        Place::new((index % self.width) as f64 + 0.5, (index / self.width) as f64 + 0.5)
    }

    /// The default off the map.
    pub(super) fn get(&self, x: isize, y: isize) -> T {
        let is_inside = (x as usize) < self.width && (y as usize) < self.height;
        if is_inside { self.values[y as usize * self.width + x as usize] } else { T::default() }
    }

    pub(super) fn at(&self, place: Place) -> T {
        self.get(place.x.floor() as isize, place.y.floor() as isize)
    }

    /// The cells that share an edge with this one.
    pub(super) fn beside(&self, index: usize) -> impl Iterator<Item = usize> + use<T> {
        let (x, width) = (index % self.width, self.width);
        let sides = [
            (x > 0).then(|| index - 1),
            (x + 1 < width).then_some(index + 1),
            index.checked_sub(width),
        ];
        sides
            .into_iter()
            .chain([Some(index + width).filter(|&above| above < self.values.len())])
            .flatten()
    }
}

impl Raster<bool> {
    pub(super) fn count(&self) -> usize {
        self.values.iter().filter(|&&is_set| is_set).count()
    }

    /// Clears the cells that hang together with `seed`, and gives them.
    pub(super) fn take_patch(&mut self, seed: usize) -> Vec<usize> {
        let mut patch = Vec::from_iter(std::mem::take(&mut self[seed]).then_some(seed));
        let mut next = 0;
        while let Some(&cell) = patch.get(next) {
            next += 1;
            patch.extend(self.beside(cell).filter(|&other| std::mem::take(&mut self[other])));
        }
        patch
    }

    pub(super) fn patches(mut self) -> impl Iterator<Item = Vec<usize>> {
        let mut seeds = 0..self.values.len();
        std::iter::from_fn(move || {
            let seed = seeds.find(|&seed| self[seed])?;
            Some(self.take_patch(seed))
        })
    }

    /// The exact distance from each centre to the nearest square that is not set, or to the map's
    /// edge. It is the transform of Felzenszwalb and Huttenlocher (2012), with its parabolas on the cells' edges.
    pub(super) fn distances(&self) -> Raster<f32> {
        let width = self.width;
        let mut field = self.map(|_, is_free| if is_free { 0.5_f32 } else { -0.5 });
        for index in (width..field.values.len()).filter(|&index| self[index]) {
            field[index] = field[index - width] + 1.0;
        }
        for index in (0..field.values.len()).rev() {
            field[index] =
                field[index].min(field.values.get(index + width).map_or(0.5, |above| above + 1.0));
        }
        // Each parabola of the lower envelope has its edge, its height, and the x from which it is the lowest.
        let mut envelope: Vec<[f64; 3]> = Vec::new();
        for row in field.values.chunks_mut(width) {
            envelope.clear();
            for edge in 0..=width {
                let upright = if edge % width == 0 {
                    0.0
                } else {
                    f64::from(row[edge - 1].min(row[edge]).max(0.0))
                };
                let (x, height) = (edge as f64, upright * upright);
                let crossing = |other: &[f64; 3]| {
                    (height + x * x - other[1] - other[0] * other[0]) / (2.0 * (x - other[0]))
                };
                while envelope.last().is_some_and(|last| crossing(last) <= last[2]) {
                    envelope.pop();
                }
                envelope.push([x, height, envelope.last().map_or(f64::NEG_INFINITY, crossing)]);
            }
            let mut lowest = 0;
            for (column, value) in row.iter_mut().enumerate() {
                let x = column as f64 + 0.5;
                while envelope.get(lowest + 1).is_some_and(|next| next[2] <= x) {
                    lowest += 1;
                }
                let [edge, height, _] = envelope[lowest];
                *value = value.min(((x - edge).powi(2) + height).sqrt() as f32).max(0.0);
            }
        }
        field
    }
}

impl Raster<f32> {
    /// Interpolated between the centres.
    pub(super) fn between(&self, place: Place) -> f64 {
        let corner = place.add_scalar(-0.5).map(f64::floor);
        let share = place.add_scalar(-0.5) - corner;
        let value = |dx: isize, dy: isize| {
            f64::from(self.get(corner.x as isize + dx, corner.y as isize + dy))
        };
        let row = |dy: isize| value(0, dy) + share.x * (value(1, dy) - value(0, dy));
        row(0) + share.y * (row(1) - row(0))
    }

    /// Whether a line keeps about this far from all obstacles.
    pub(super) fn is_clear(&self, from: Place, to: Place, room: f64) -> bool {
        let (length, mut done) = ((to - from).norm(), 0.0);
        while done < length {
            match self.between(from.lerp(&to, done / length)) - room {
                ..0.0 => return false,
                spare => done += spare.max(1.0),
            }
        }
        true
    }
}
