//! The numbers that Nav2 speaks in, which the node and the plugin share.

pub mod cost;
mod error_code;

pub use error_code::ErrorCode;
