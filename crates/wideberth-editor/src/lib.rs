//! The page on which a site is drawn, and the server behind it. The page holds the draft, and sends
//! it with every question, so the server keeps nothing but the file and what it has worked out.
//! It is no public interface, and may change in any release.
#![doc(hidden)]

mod document;
mod draft;
mod editor;
mod error;
mod page;
mod patch;
mod preview;
mod problems;
mod server;
mod view;

pub use editor::{Answer, Editor};
pub use error::Error;
pub use server::Server;

#[cfg(test)]
mod tests;
