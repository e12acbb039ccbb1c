//! `wideberth traffic`: routes for a fleet, with the holds that keep its robots apart.

pub(crate) mod mission;
mod run;

pub(crate) use run::{Arguments, run};
