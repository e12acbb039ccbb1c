//! The ATmega328P's serial port and stack. This is the firmware's only `unsafe`.

use core::ptr::{read_volatile, write_volatile};

const STATUS: *mut u8 = 0xc0 as _;
const CONTROL: *mut u8 = 0xc1 as _;
const BAUD_RATE: *mut u8 = 0xc4 as _;
const DATA: *mut u8 = 0xc6 as _;
const READY: u8 = 1 << 5;
const TRANSMIT: u8 = 1 << 3;
const RAM_END: usize = 0x900;
const RAM_SIZE: u16 = 2048;
const PAINT: u8 = 0xc5;

unsafe extern "C" {
    /// The linker puts it just past the static data.
    static mut __heap_start: u8;
}

/// Opens the serial port at 9600 baud, and paints the unused RAM for [`ram_used`].
pub fn start() {
    let here = 0_u8;
    let unused = (&raw mut __heap_start).addr()..(&raw const here).addr().min(RAM_END) - 64;
    // SAFETY: these are USART0's registers, and RAM between the static data and the stack.
    // Interrupts are off, so nothing else uses either.
    unsafe {
        write_volatile(BAUD_RATE, 103);
        write_volatile(CONTROL, TRANSMIT);
        unused.for_each(|address| write_volatile(address as *mut u8, PAINT));
    }
}

/// The most bytes of RAM that were in use at once: all but the paint that is left.
pub fn ram_used() -> u16 {
    let above_statics = (&raw mut __heap_start).addr()..RAM_END;
    // SAFETY: every address is in RAM.
    let untouched = above_statics
        .take_while(|&address| unsafe { read_volatile(address as *const u8) } == PAINT);
    RAM_SIZE - untouched.count() as u16
}

pub fn print(text: &[u8]) {
    for &byte in text {
        // SAFETY: as in `start`.
        unsafe {
            while read_volatile(STATUS) & READY == 0 {}
            write_volatile(DATA, byte);
        }
    }
}

pub fn print_number(number: u16) {
    if number >= 10 {
        print_number(number / 10);
    }
    print(&[b'0' + (number % 10) as u8]);
}

/// Sleeps for good, which also ends a simulator.
pub fn halt() -> ! {
    loop {
        // SAFETY: neither instruction touches memory.
        unsafe { core::arch::asm!("cli", "sleep") };
    }
}
