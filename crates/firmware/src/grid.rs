//! A map of up to 16 x 16 cells, in a bit a cell.

use wideberth_search::Graph;

pub const SIDE: u8 = 16;

/// A cell is one byte: its row times `SIDE`, plus its column.
#[derive(Clone, Copy)]
pub struct Grid {
    pub width: u8,
    pub height: u8,
    pub start: u8,
    pub goal: u8,
    /// Bit `x` of row `y`.
    walls: [u16; SIDE as usize],
}

impl Grid {
    /// Reads the command line's ASCII art, at compile time, so that it takes no RAM.
    pub const fn parse(art: &[u8]) -> Self {
        let mut grid = Self { width: 0, height: 0, start: 0, goal: 0, walls: [0; SIDE as usize] };
        let mut index = 0;
        let mut x = 0;
        let mut in_comment = false;
        while index < art.len() {
            match art[index] {
                b'\n' => {
                    if x > 0 {
                        grid.width = x;
                        grid.height += 1;
                    }
                    x = 0;
                    in_comment = false;
                }
                b';' => in_comment = true,
                b' ' | b'\r' => {}
                _ if in_comment => {}
                symbol => {
                    assert!(x < SIDE && grid.height < SIDE, "a map may have 16 x 16 cells");
                    match symbol {
                        b'#' => grid.walls[grid.height as usize] |= 1 << x,
                        b'S' => grid.start = grid.height * SIDE + x,
                        b'G' => grid.goal = grid.height * SIDE + x,
                        b'.' => {}
                        _ => panic!("a map's cells are . # S and G"),
                    }
                    x += 1;
                }
            }
            index += 1;
        }
        assert!(x == 0, "a map ends with a line break");
        grid
    }

    pub fn is_free(&self, x: u8, y: u8) -> bool {
        x < self.width && y < self.height && self.walls[usize::from(y)] >> x & 1 == 0
    }

    /// The Manhattan distance to the goal.
    pub fn estimate(&self, cell: u8) -> u8 {
        (cell % SIDE).abs_diff(self.goal % SIDE) + (cell / SIDE).abs_diff(self.goal / SIDE)
    }
}

impl Graph for Grid {
    type Node = u8;
    type Cost = u8;

    /// In the order in which the host takes four neighbours, so that both find the same path.
    fn successors(&self, cell: u8, _parent: Option<u8>, mut edge: impl FnMut(u8, u8)) {
        let (x, y) = (cell % SIDE, cell / SIDE);
        for (x, y) in [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))] {
            if self.is_free(x, y) {
                edge(y * SIDE + x, 1);
            }
        }
    }
}
