//! The nodes of the search graph: the safe cell centres, plus half-cell points in tight places.
//!
//! A step between neighbouring safe points along an axis is safe, because the distance to any
//! square changes one way only between them. A diagonal step is safe when its two side points
//! are, because the whole box between four safe points is.

use rayon::prelude::*;

use super::bits::{BitGrid, mask_of, words_of};
use super::field::DistanceField;
use crate::map::{CellRect, GridPoint};

/// A point of the half-cell node grid. Even coordinates are the centres of padded cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Node(pub(crate) u32);

impl Node {
    #[inline]
    pub(crate) fn new(half_x: usize, half_y: usize) -> Self {
        Self((half_y << 16 | half_x) as u32)
    }

    #[inline]
    pub(crate) fn centre(x: usize, y: usize) -> Self {
        Self::new(2 * x, 2 * y)
    }

    #[inline]
    pub(crate) fn halves(self) -> (usize, usize) {
        (self.0 as usize & 0xffff, self.0 as usize >> 16)
    }

    /// The padded cell at or just before it.
    #[inline]
    pub(crate) fn cell(self) -> (usize, usize) {
        let (half_x, half_y) = self.halves();
        (half_x / 2, half_y / 2)
    }

    #[inline]
    pub(crate) fn is_centre(self) -> bool {
        self.0 & 0x0001_0001 == 0
    }

    /// The point this many half cells away. Nodes lie inside the border, so it cannot wrap.
    #[inline]
    pub(crate) fn offset(self, dx: i32, dy: i32) -> Self {
        Self(self.0.wrapping_add_signed(dy * 0x1_0000 + dx))
    }

    /// The point a whole cell away in one of `DIRECTIONS`.
    #[inline]
    pub(crate) fn step(self, direction: usize) -> Self {
        self.offset(2 * DIRECTIONS[direction].0, 2 * DIRECTIONS[direction].1)
    }

    #[inline]
    pub(crate) fn grid_point(self) -> GridPoint {
        let (half_x, half_y) = self.halves();
        GridPoint::new(f64::from(half_x as u32 + 1), f64::from(half_y as u32 + 1)) * 0.5
    }
}

/// The signs of the way from one node to another.
#[inline]
pub(crate) fn direction(from: Node, to: Node) -> (i32, i32) {
    let (ax, ay) = from.halves();
    let (bx, by) = to.halves();
    ((bx as i32 - ax as i32).signum(), (by as i32 - ay as i32).signum())
}

/// The eight directions, the four straight ones first.
pub(crate) const DIRECTIONS: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The graph's nodes for one radius, as bits on the padded grid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NodeGrid {
    /// A point is safe when its squared distance in half cells is at least this.
    pub(crate) threshold: u32,
    /// The centres, then the points half a cell to their right, above, and both.
    pub(crate) planes: [BitGrid; 4],
    /// The centres that have a half-cell node beside them.
    pub(crate) portals: BitGrid,
}

/// Rows that one task handles.
const BAND: usize = 128;

impl NodeGrid {
    pub(crate) fn new(field: &DistanceField, threshold: u32) -> Self {
        let empty = || BitGrid::new(field.width, field.height);
        let mut node_grid =
            Self { threshold, planes: std::array::from_fn(|_| empty()), portals: empty() };
        node_grid.update(field, &CellRect { xs: 0..field.width, ys: 0..field.height });
        node_grid
    }

    #[inline]
    pub(crate) fn safe(&self) -> &BitGrid {
        &self.planes[0]
    }

    #[inline]
    pub(crate) fn has(&self, node: Node) -> bool {
        let (half_x, half_y) = node.halves();
        self.planes[half_x % 2 + 2 * (half_y % 2)].get(half_x / 2, half_y / 2)
    }

    /// The nodes that a step of half a cell leads to. A diagonal one needs both of its sides.
    pub(crate) fn half_steps(&self, node: Node) -> impl Iterator<Item = Node> {
        let has = move |dx, dy| self.has(node.offset(dx, dy));
        let open =
            DIRECTIONS.into_iter().filter(move |&(x, y)| has(x, y) && has(x, 0) && has(0, y));
        open.map(move |(dx, dy)| node.offset(dx, dy))
    }

    /// The nodes in the padded cells `window`, row by row.
    pub(crate) fn nodes(
        &self,
        window: CellRect,
        planes: std::ops::Range<usize>,
    ) -> impl Iterator<Item = Node> {
        window.ys.flat_map(move |y| {
            let xs = window.xs.clone();
            planes.clone().flat_map(move |plane| {
                let columns = self.planes[plane].runs(y, xs.clone()).flatten();
                columns.map(move |x| Node::new(2 * x + plane % 2, 2 * y + plane / 2))
            })
        })
    }

    /// Recomputes the whole words that `window` touches.
    pub(crate) fn update(&mut self, field: &DistanceField, window: &CellRect) {
        let stride = self.portals.stride;
        let threshold = self.threshold;
        let ys = &window.ys;
        let [centres, rights, aboves, corners] = &mut self.planes;
        let [a, b, c, d, e] = [centres, rights, aboves, corners, &mut self.portals].map(|plane| {
            plane.words[ys.start * stride..ys.end * stride].par_chunks_mut(BAND * stride)
        });
        (a, b, c, d, e).into_par_iter().enumerate().for_each(|(index, (a, b, c, d, e))| {
            let first = ys.start + index * BAND;
            let band = CellRect { xs: window.xs.clone(), ys: first..first + a.len() / stride };
            let level = fearless_simd::Level::new();
            fearless_simd::dispatch!(level, _ => fill_band(field, threshold, &band, [a, b, c, d, e]));
        });
    }
}

/// Whole rows of bits laid end to end, with a row of slack at each end, so that the
/// neighbours of every bit are a shift or a row away.
#[derive(Clone)]
struct Sheet {
    words: Vec<u64>,
    stride: usize,
}

impl Sheet {
    /// The sheet whose word `i` is `word(i)`, apart from the slack.
    #[inline(always)]
    fn map(&self, word: impl Fn(usize) -> u64) -> Self {
        let mut words = vec![0; self.words.len()];
        let inner = self.stride + 1..words.len() - self.stride - 1;
        for (i, out) in inner.clone().zip(&mut words[inner]) {
            *out = word(i);
        }
        Self { words, stride: self.stride }
    }

    /// Word `i` as seen from one cell to the left: bit `x` is the cell `x + 1`.
    #[inline(always)]
    fn right(&self, i: usize) -> u64 {
        self.words[i] >> 1 | self.words[i + 1] << 63
    }

    #[inline(always)]
    fn left(&self, i: usize) -> u64 {
        self.words[i] << 1 | self.words[i - 1] >> 63
    }
}

/// Rows and words around a band that its bits depend on, and that hold no result themselves.
const MARGIN_ROWS: usize = 4;
const MARGIN_WORDS: usize = 3;

#[inline(always)]
fn fill_band(field: &DistanceField, threshold: u32, band: &CellRect, out: [&mut [u64]; 5]) {
    let words = words_of(&band.xs);
    let stride = words.len() + 2 * MARGIN_WORDS;
    let rows = band.ys.len() + 2 * MARGIN_ROWS;
    let reach = threshold.isqrt() as usize / 2 + 2;
    let mut obstacles = vec![0; (rows + 2 * reach) * stride];
    let held = words.start.saturating_sub(MARGIN_WORDS)
        ..(words.end + MARGIN_WORDS).min(field.obstacles.stride);
    for (row, target) in obstacles.chunks_exact_mut(stride).enumerate() {
        let y = (band.ys.start + row).wrapping_sub(MARGIN_ROWS + reach);
        if y < field.height {
            target[held.start + MARGIN_WORDS - words.start..][..held.len()]
                .copy_from_slice(&field.obstacles.row(y)[held.clone()]);
        }
    }
    let mut safe = [0, 1, 2, 3].map(|_| Sheet { words: Vec::new(), stride });
    for (plane, sheet) in safe.iter_mut().enumerate() {
        let (right, above) = (plane % 2, plane / 2);
        sheet.words = dilate(&obstacles, stride, reach, threshold, right == 1, above == 1);
        // Points on the map's edge count, since a wall may end less than half a cell from it.
        let xs = 1 - right..field.width - 1;
        let on_map: Vec<u64> = (words.start..words.start + stride)
            .map(|word| word.checked_sub(MARGIN_WORDS).map_or(0, |word| mask_of(word, &xs)))
            .collect();
        for (row, target) in sheet.words.chunks_exact_mut(stride).enumerate() {
            let y = (band.ys.start + row).wrapping_sub(MARGIN_ROWS);
            let keep = if (1 - above..field.height - 1).contains(&y) { !0 } else { 0 };
            target
                .iter_mut()
                .zip(&on_map)
                .for_each(|(word, on_map)| *word = !*word & on_map & keep);
        }
    }
    for (sheet, out) in keep_tight(safe).iter().zip(out) {
        let sources = sheet.words.chunks_exact(stride).skip(MARGIN_ROWS);
        for (source, target) in sources.zip(out.chunks_exact_mut(field.obstacles.stride)) {
            target[words.clone()].copy_from_slice(&source[MARGIN_WORDS..][..words.len()]);
        }
    }
}

/// Drops the half-cell points outside tight boxes, and adds the sheet of portals.
///
/// A box of four centres is tight if a safe side midpoint has two unsafe ends, or if its middle
/// is safe while its safe centres are none or just a diagonal pair. Only there do half-cell
/// points connect what centres do not.
#[inline(always)]
fn keep_tight([centre, right, above, corner]: [Sheet; 4]) -> [Sheet; 5] {
    let up = centre.stride;
    let tight = centre.map(
        #[inline(always)]
        |i| {
            let a = centre.words[i];
            let b = centre.right(i);
            let c = centre.words[i + up];
            let d = centre.right(i + up);
            let lone_midpoint = right.words[i] & !(a | b)
                | right.words[i + up] & !(c | d)
                | above.words[i] & !(a | c)
                | above.right(i) & !(b | d);
            let lone_middle = corner.words[i] & (!(b | c) & !(a ^ d) | !(a | d) & b & c);
            lone_midpoint | lone_middle
        },
    );
    let right = right.map(|i| right.words[i] & (tight.words[i] | tight.words[i - up]));
    let above = above.map(|i| above.words[i] & (tight.words[i] | tight.left(i)));
    let corner = corner.map(|i| corner.words[i] & tight.words[i]);
    // A diagonal half step needs both side nodes, so a centre's straight neighbours decide.
    let portals = centre.map(|i| {
        centre.words[i] & (right.words[i] | right.left(i) | above.words[i] | above.words[i - up])
    });
    [centre, right, above, corner, portals]
}

/// The points nearer to an obstacle than the threshold, for the rows `reach` inside `obstacles`.
///
/// Rows are added from the nearest, whose obstacles reach the widest, and the sum is widened
/// in between. So each row is read once, and each bit of width costs one pass.
#[inline(always)]
fn dilate(
    obstacles: &[u64],
    stride: usize,
    reach: usize,
    threshold: u32,
    right: bool,
    above: bool,
) -> Vec<u64> {
    let length = obstacles.len() - 2 * reach * stride;
    let half_cells =
        |cells: usize, on_edge: bool| (2 * cells as u32).saturating_sub(u32::from(!on_edge));
    let extent = |rows: usize| {
        let room = threshold.checked_sub(half_cells(rows, above).pow(2) + 1)?.isqrt();
        Some((room + u32::from(!right)) / 2)
    };
    let (mut sum, mut spare) = (vec![0u64; length], vec![0u64; length]);
    let mut widen = |sum: &mut Vec<u64>, both_ways: bool| {
        let keep = if both_ways { !0 } else { 0 };
        let before = &sum[..length - 2];
        let here = &sum[1..length - 1];
        let after = &sum[2..];
        for (((out, before), here), after) in spare[1..].iter_mut().zip(before).zip(here).zip(after)
        {
            *out = here | here >> 1 | after << 63 | (here << 1 | before >> 63) & keep;
        }
        std::mem::swap(sum, &mut spare);
    };
    for rows in 0..reach {
        let Some(own) = extent(rows) else { break };
        let lower = &obstacles[(reach - rows) * stride..][..length];
        let upper = &obstacles[(reach + rows + usize::from(above)) * stride..][..length];
        for ((out, lower), upper) in sum.iter_mut().zip(lower).zip(upper) {
            *out |= lower | upper;
        }
        (extent(rows + 1).unwrap_or(0)..own).for_each(|_| widen(&mut sum, true));
    }
    if right {
        widen(&mut sum, false);
    }
    sum
}
