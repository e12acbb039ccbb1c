//! Plans across each sample map with `wideberth-search`'s A*, and prints the paths over serial.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod board;
mod grid;

use wideberth_search::queue::Entry;
use wideberth_search::visited::Record;
use wideberth_search::{Classic, Method, Progress, Strategy};

use crate::board::{print, print_number};
use crate::grid::{Grid, SIDE};

const CELLS: usize = SIDE as usize * SIDE as usize;
/// Each closed cell adds at most two to the open ones, so at most two thirds are ever open.
const MOST_OPEN: usize = (2 * CELLS).div_ceil(3);

static MAPS: [Grid; 4] = [
    Grid::parse(include_bytes!("../../../samples/searches/empty.txt")),
    Grid::parse(include_bytes!("../../../samples/searches/walls.txt")),
    Grid::parse(include_bytes!("../../../samples/searches/sealed.txt")),
    Grid::parse(include_bytes!("../../../samples/searches/maze.txt")),
];

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    board::start();
    MAPS.iter().for_each(plan);
    print(b"RAM used: ");
    print_number(board::ram_used());
    print(b"\n");
    board::halt()
}

/// Not inlined, so that its buffers lie in the RAM that `board::start` painted.
#[inline(never)]
fn plan(grid: &Grid) {
    // Built in a tuple, each would lie on the stack twice, which overflows it.
    let mut records = [Record::UNSEEN; CELLS];
    let mut open = [Entry::default(); MOST_OPEN];
    let strategy = Strategy::new(Method::AStar);
    let estimate = |cell| grid.estimate(cell);
    let mut search =
        Classic::within(strategy, grid, estimate, [grid.start, grid.goal], &mut records, &mut open);
    match search.run(&mut (), usize::MAX) {
        Ok(Progress::Found(_, steps)) => {
            for y in 0..grid.height {
                for x in 0..grid.width {
                    print(match y * SIDE + x {
                        cell if cell == grid.start => b"S",
                        cell if cell == grid.goal => b"G",
                        cell if search.way_back().any(|passed| passed == cell) => b"*",
                        _ if grid.is_free(x, y) => b".",
                        _ => b"#",
                    });
                }
                print(b"\n");
            }
            print(b"ok: cost ");
            print_number(steps.into());
            print(b"\n");
        }
        Ok(_) => print(b"no_path\n"),
        Err(_) => print(b"limit reached\n"),
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    print(b"panic\n");
    board::halt()
}
