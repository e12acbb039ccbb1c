//! The crate's tests, in one program, since each program takes long to build.
#![allow(unreachable_pub)]

mod approaches;
mod bodies;
mod classic;
mod common;
mod dispatch;
mod driving;
mod fast;
mod fleet;
mod guarantee;
mod lanes;
mod offers;
mod shortest;
mod steering;
mod sweep;
mod traffic;
mod user_reports;
mod verifier;
mod zone_rules;
mod zones;
