//! The crate's tests, in one program, since each program takes long to build.
#![allow(unreachable_pub)]

mod maps;
mod tables;
