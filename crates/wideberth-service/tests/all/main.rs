//! The crate's tests, in one program, since each program takes long to build.
#![allow(unreachable_pub)]

mod common;
mod follow_path;
mod goals;
mod grids;
mod inputs;
mod lyrical;
mod races;
mod sensors;
mod shapes;
mod site;
mod traffic;
mod zones;
