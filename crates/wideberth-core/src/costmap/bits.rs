use std::ops::Range;

use crate::map::CellRect;

/// One bit a cell, in rows of whole words. Bit `x % 64` of word `x / 64` is column `x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BitGrid {
    pub(crate) words: Vec<u64>,
    pub(crate) stride: usize,
}

impl BitGrid {
    /// Rows are rounded up to a multiple of 64, so that transposing works on whole blocks.
    pub(crate) fn new(width: usize, height: usize) -> Self {
        let stride = width.div_ceil(64);
        Self { words: vec![0; stride * height.next_multiple_of(64)], stride }
    }

    #[inline]
    pub(crate) fn row(&self, y: usize) -> &[u64] {
        &self.words[y * self.stride..][..self.stride]
    }

    #[inline]
    pub(crate) fn get(&self, x: usize, y: usize) -> bool {
        self.words[y * self.stride + x / 64] >> (x % 64) & 1 == 1
    }

    pub(crate) fn set(&mut self, x: usize, y: usize, value: bool) {
        let word = &mut self.words[y * self.stride + x / 64];
        *word = *word & !(1 << (x % 64)) | u64::from(value) << (x % 64);
    }

    /// The first run of set bits of row `y` within `xs`.
    #[inline]
    pub(crate) fn first_run(&self, y: usize, xs: Range<usize>) -> Option<Range<usize>> {
        let row = self.row(y);
        let start = find(row, xs.clone(), 0)?;
        Some(start..find(row, start..xs.end, !0).unwrap_or(xs.end))
    }

    /// The runs of set bits of row `y` within `xs`.
    #[inline]
    pub(crate) fn runs(
        &self,
        y: usize,
        mut xs: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let run = self.first_run(y, xs.clone())?;
            xs.start = run.end;
            Some(run)
        })
    }

    #[inline]
    pub(crate) fn any(&self, y: usize, xs: Range<usize>) -> bool {
        find(self.row(y), xs, 0).is_some()
    }

    /// Becomes the transpose of `source`, in the blocks that `window` of `source` touches.
    pub(crate) fn transpose_from(&mut self, source: &Self, window: &CellRect) {
        for block_y in words_of(&window.ys) {
            for block_x in words_of(&window.xs) {
                let mut block: [u64; 64] = std::array::from_fn(|i| {
                    source.words[(block_y * 64 + i) * source.stride + block_x]
                });
                if block != [0; 64] && block != [!0; 64] {
                    transpose(&mut block);
                }
                for (i, word) in block.into_iter().enumerate() {
                    self.words[(block_x * 64 + i) * self.stride + block_y] = word;
                }
            }
        }
    }
}

/// The words that hold the columns `xs`.
pub(crate) fn words_of(xs: &Range<usize>) -> Range<usize> {
    xs.start / 64..xs.end.div_ceil(64)
}

/// The bits of word `word` that lie in the columns `xs`.
pub(crate) fn mask_of(word: usize, xs: &Range<usize>) -> u64 {
    let below = |x: usize| match x.saturating_sub(word * 64) {
        64.. => !0,
        count => (1u64 << count) - 1,
    };
    below(xs.end) & !below(xs.start)
}

/// The first column in `xs` whose bit differs from those of `skip`.
#[inline]
fn find(row: &[u64], xs: Range<usize>, skip: u64) -> Option<usize> {
    let mut x = xs.start;
    while x < xs.end {
        let ahead = (row[x / 64] ^ skip) >> (x % 64);
        if ahead != 0 {
            let found = x + ahead.trailing_zeros() as usize;
            return (found < xs.end).then_some(found);
        }
        x = (x | 63) + 1;
    }
    None
}

/// Swaps the off-diagonal quarters of ever smaller squares.
fn transpose(block: &mut [u64; 64]) {
    #[inline(always)]
    fn swap_quarters<const HALF: usize>(block: &mut [u64; 64]) {
        let low_halves = u64::MAX / ((1 << HALF) + 1);
        for square in block.chunks_exact_mut(2 * HALF) {
            let (upper, lower) = square.split_at_mut(HALF);
            for (a, b) in upper.iter_mut().zip(lower) {
                let differing = (*a >> HALF ^ *b) & low_halves;
                *a ^= differing << HALF;
                *b ^= differing;
            }
        }
    }
    swap_quarters::<32>(block);
    swap_quarters::<16>(block);
    swap_quarters::<8>(block);
    swap_quarters::<4>(block);
    swap_quarters::<2>(block);
    swap_quarters::<1>(block);
}
