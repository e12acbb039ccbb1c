//! The crate's tests, in one program, since each program takes long to build.
#![allow(unreachable_pub)]

mod against_nav2;
#[allow(dead_code, reason = "the core's own tests use the rest")]
#[path = "../../../wideberth-core/tests/all/bodies.rs"]
mod bodies;
#[allow(dead_code, reason = "the core's own tests use the rest")]
#[path = "../../../wideberth-core/tests/all/common.rs"]
mod common;
mod edge;
mod nav2_model;
mod rules;
