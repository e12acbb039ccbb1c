//! Least squares in which each term has at most four unknowns, which are neighbours.

const WIDTH: usize = 4;

/// The normal equations, as the diagonal and the three diagonals above it.
pub(super) struct Band {
    upper: Vec<[f64; WIDTH]>,
    right: Vec<f64>,
}

impl Band {
    pub(super) fn new(unknowns: usize) -> Self {
        Self { upper: vec![[0.0; WIDTH]; unknowns], right: vec![0.0; unknowns] }
    }

    /// Adds `weight` times the square of `value` plus `slopes` times the unknowns from `first` on.
    #[inline]
    pub(super) fn add<const N: usize>(
        &mut self,
        first: usize,
        slopes: [f64; N],
        value: f64,
        weight: f64,
    ) {
        for row in 0..N {
            self.right[first + row] -= weight * slopes[row] * value;
            for column in row..N {
                self.upper[first + row][column - row] += weight * slopes[row] * slopes[column];
            }
        }
    }

    /// The unknowns with the least sum. Each must have a term of its own.
    pub(super) fn solve(self) -> Vec<f64> {
        let Self { mut upper, mut right } = self;
        let count = right.len();
        for row in 0..count {
            let pivot = upper[row];
            for below in 1..WIDTH.min(count - row) {
                let factor = pivot[below] / pivot[0];
                right[row + below] -= factor * right[row];
                for column in below..WIDTH {
                    upper[row + below][column - below] -= factor * pivot[column];
                }
            }
        }
        for row in (0..count).rev() {
            let known: f64 =
                (1..WIDTH.min(count - row)).map(|next| upper[row][next] * right[row + next]).sum();
            right[row] = (right[row] - known) / upper[row][0];
        }
        right
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn it_solves_as_a_dense_matrix_does() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let (mut band, mut rows, mut values) =
            (Band::new(12), DMatrix::zeros(40, 12), DVector::zeros(40));
        for row in 0..40 {
            let (first, slopes) = (row % 9, [(); WIDTH].map(|()| rng.f64() - 0.5));
            values[row] = rng.f64();
            rows.view_mut((row, first), (1, WIDTH)).copy_from_slice(&slopes);
            band.add(first, slopes, values[row], 3.0);
        }
        let dense = rows.svd(true, true).solve(&-values, 1e-12).unwrap();
        assert!((DVector::from_vec(band.solve()) - dense).amax() < 1e-9);
    }
}
