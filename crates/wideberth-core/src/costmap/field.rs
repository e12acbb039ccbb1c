//! The exact, capped distance from each cell's centre to the nearest obstacle's square.
//!
//! In half cells the squared distance to a square `(dx, dy)` cells away is `gap(dx) + gap(dy)`.
//! That is separable, so one pass along columns and one along rows give it exactly.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::bits::{BitGrid, words_of};
use crate::map::{CellRect, GridPoint, OccupancyGrid, code};

/// The largest cap, in cells, whose squared distance fits a `u16`.
pub(crate) const MAX_CAP: usize = 127;

/// Cells that the row pass handles at once: one word of obstacle bits.
const BLOCK: usize = 64;

/// The squared distance along one axis, in half cells, to a square `cells` away.
#[inline(always)]
pub(crate) const fn gap(cells: u16) -> u16 {
    let half_cells = (2 * cells).saturating_sub(1);
    half_cells.wrapping_mul(half_cells)
}

/// Distances and obstacle bits on the padded grid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DistanceField {
    pub(crate) unknown_blocks: bool,
    /// Obstacles up to this many cells away count.
    pub(crate) cap: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Squared distances in half cells, at most `gap(cap + 1)`.
    pub(crate) squared: Vec<u16>,
    pub(crate) obstacles: BitGrid,
    /// Which squares of 64 × 64 cells hold an obstacle, for looks far past the cap.
    pub(crate) tiles: BitGrid,
}

impl DistanceField {
    pub(crate) fn new(grid: &OccupancyGrid, unknown_blocks: bool, cap: usize) -> Self {
        Self::with_level(grid, unknown_blocks, cap, Level::new())
    }

    pub(crate) fn with_level(
        grid: &OccupancyGrid,
        unknown_blocks: bool,
        cap: usize,
        level: Level,
    ) -> Self {
        let bounds = grid.geometry().padded_bounds();
        let width = bounds.xs.end;
        let height = bounds.ys.end;
        let mut field = Self {
            unknown_blocks,
            cap,
            width,
            height,
            squared: crate::pages::zeroed(width * height),
            obstacles: BitGrid::new(width, height),
            tiles: BitGrid::new(width.div_ceil(64), height.div_ceil(64)),
        };
        field.compute(grid, &bounds, level);
        field
    }

    /// Brings the field up to date after the padded cells `changed` changed.
    pub(crate) fn update(&mut self, grid: &OccupancyGrid, changed: &CellRect) {
        let window = changed.grown(self.cap, &grid.geometry().padded_bounds());
        self.compute(grid, &window, Level::new());
    }

    /// What `squared` holds where no obstacle is within the cap.
    pub(crate) fn ceiling(&self) -> u16 {
        gap(self.cap as u16 + 1)
    }

    #[inline]
    pub(crate) fn squared_at(&self, position: GridPoint) -> u16 {
        self.squared[position.y as u32 as usize * self.width + position.x as u32 as usize]
    }

    fn compute(&mut self, grid: &OccupancyGrid, window: &CellRect, level: Level) {
        let words = words_of(&window.xs);
        let pass = Pass {
            grid,
            last_blocking: if self.unknown_blocks { code::UNKNOWN } else { code::UNKNOWN - 1 },
            cap: self.cap,
            width: self.width,
            height: self.height,
            words: words.clone(),
        };
        // Each band reads `cap` rows past both ends, so it should be several times as high.
        let band = (8 * self.cap).max(64);
        let ys = &window.ys;
        let stride = self.obstacles.stride;
        let squared = &mut self.squared[ys.start * self.width..ys.end * self.width];
        let bits = &mut self.obstacles.words[ys.start * stride..ys.end * stride];
        let bands =
            squared.par_chunks_mut(band * self.width).zip(bits.par_chunks_mut(band * stride));
        bands.enumerate().for_each_init(Vec::new, |scratch, (index, (squared, bits))| {
            dispatch!(level, _ => pass.band(ys.start + index * band, squared, bits, scratch));
        });
        for tile_y in words_of(ys) {
            for word in words.clone() {
                let rows = tile_y * 64..(tile_y + 1) * 64;
                let occupied = rows.into_iter().any(|y| self.obstacles.row(y)[word] != 0);
                self.tiles.set(word, tile_y, occupied);
            }
        }
    }
}

/// The two passes, written as plain loops that the compiler vectorises for each SIMD level.
struct Pass<'a> {
    grid: &'a OccupancyGrid,
    last_blocking: u8,
    cap: usize,
    width: usize,
    height: usize,
    words: Range<usize>,
}

impl Pass<'_> {
    #[inline(always)]
    fn band(&self, first: usize, squared: &mut [u16], bits: &mut [u64], counts: &mut Vec<u8>) {
        let rows = squared.len() / self.width;
        let far = self.cap as u8 + 1;
        // Scratch column `i` is padded column `words.start * 64 + i - cap`.
        let span = self.words.len() * BLOCK + 2 * self.cap;
        let mut running = vec![far; span];
        counts.resize(rows * span, 0);
        for y in first.saturating_sub(self.cap)..first + rows {
            self.count_from_obstacles(y, &mut running);
            if y >= first {
                counts[(y - first) * span..][..span].copy_from_slice(&running);
            }
        }
        running.fill(far);
        let mut columns = vec![0u16; span];
        let stride = bits.len() / rows;
        for y in (first..(first + rows + self.cap).min(self.height)).rev() {
            self.count_from_obstacles(y, &mut running);
            let row = y - first;
            if row < rows {
                let below = &counts[row * span..][..span];
                for ((column, &above), &below) in columns.iter_mut().zip(&running).zip(below) {
                    *column = gap(above.min(below).into());
                }
                let out = &mut squared[row * self.width..][..self.width];
                self.row(&columns, &running, out, &mut bits[row * stride..][..stride]);
            }
        }
    }

    /// Advances each column's count of rows since its last obstacle to padded row `y`.
    #[inline(always)]
    fn count_from_obstacles(&self, y: usize, running: &mut [u8]) {
        let far = self.cap as u8 + 1;
        let left = self.words.start * BLOCK;
        let xs = left.saturating_sub(self.cap)..(left + running.len() - self.cap).min(self.width);
        let running = &mut running[xs.start + self.cap - left..][..xs.len()];
        // The border is an obstacle whatever unknown cells are, so the whole robot stays on the map.
        if y == 0 || y == self.height - 1 {
            return running.fill(0);
        }
        let inner = xs.start.max(1)..xs.end.min(self.width - 1);
        let (before, rest) = running.split_at_mut(inner.start - xs.start);
        let (inside, after) = rest.split_at_mut(inner.len());
        before.fill(0);
        after.fill(0);
        let blocking = self.last_blocking - code::OCCUPIED;
        for (count, &cell) in inside.iter_mut().zip(&self.grid.row(y - 1)[inner.start - 1..]) {
            let blocked = cell.wrapping_sub(code::OCCUPIED) <= blocking;
            *count = if blocked { 0 } else { count.wrapping_add(1).min(far) };
        }
    }

    #[inline(always)]
    fn row(&self, columns: &[u16], counts: &[u8], out: &mut [u16], bits: &mut [u64]) {
        for (index, word) in self.words.clone().enumerate() {
            let near = &columns[index * BLOCK..][..BLOCK + 2 * self.cap];
            let mut best = [0u16; BLOCK];
            best.copy_from_slice(&near[self.cap..][..BLOCK]);
            // Over `best` itself, the compiler unrolls this and no longer vectorises it.
            let own = &columns[index * BLOCK + self.cap..][..std::hint::black_box(BLOCK)];
            let largest = own.iter().fold(0, |a, &b| a.max(b));
            // Wholly open and wholly blocked stretches need no look at their neighbours.
            let least = near.iter().fold(u16::MAX, |a, &b| a.min(b));
            for k in 1..=self.cap {
                let across = gap(k as u16);
                if across.saturating_add(least) >= largest {
                    break;
                }
                let left = &near[self.cap - k..][..BLOCK];
                let right = &near[self.cap + k..][..BLOCK];
                for i in 0..BLOCK {
                    best[i] = best[i].min(left[i].min(right[i]).saturating_add(across));
                }
            }
            let out = &mut out[word * BLOCK..];
            match out.first_chunk_mut::<BLOCK>() {
                Some(whole) => *whole = best,
                None => out.copy_from_slice(&best[..out.len()]),
            }
            bits[word] =
                if least > 0 { 0 } else { zero_bytes(&counts[index * BLOCK + self.cap..]) };
        }
    }
}

/// Bit `i` says whether byte `i` of the first 64 is zero. No byte may be above 128.
#[inline(always)]
fn zero_bytes(bytes: &[u8]) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let gather = |eight: &[u8; 8]| {
        // Adding 127 leaves a byte's top bit clear only if it was zero. The product gathers those
        // eight bits in its top byte.
        let flags = !(u64::from_le_bytes(*eight) + 127 * ONES) >> 7 & ONES;
        flags.wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    let eights = bytes[..BLOCK].as_chunks::<8>().0.iter().enumerate();
    eights.fold(0, |word, (i, eight)| word | gather(eight) << (8 * i))
}
