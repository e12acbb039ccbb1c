//! Checks the fast inner parts against slow, obvious versions, on seeded random maps.

mod costmap;
mod random;
mod search;
