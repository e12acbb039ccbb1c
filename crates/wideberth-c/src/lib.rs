//! Wideberth as a C library, with all that the Nav2 plugin does. `include/wideberth.h` is
//! generated from `api.rs`, `api_nav2.rs`, `status.rs` and `types.rs`.

// What C sees is `pub` for the header's generator, though Rust cannot reach it.
#![allow(unreachable_pub)]

#[allow(unsafe_code)]
mod api;
#[allow(unsafe_code)]
mod api_nav2;
#[allow(unsafe_code)]
mod boundary;
mod engine;
mod inflation;
mod inputs;
mod mirror;
mod options;
mod status;
mod types;
mod underlay;
mod zone_masks;

#[cfg(test)]
mod tests;
