//! Paths for a robot whose yaw counts, for its shape or for its steering. Lengths are in cells.

mod arrival;
mod band;
mod body;
mod curves;
mod drawn;
mod motion;
mod overlap;
mod peel;
mod rejoin;
mod relax;
mod search;
mod shorten;
mod space;
mod sweep;
mod tree;
mod way_out;

pub(crate) use arrival::arrival;
pub(crate) use curves::Target;
pub(crate) use drawn::DrawnOutline;

pub(crate) use motion::{Motion, Segment, State, states_along};
pub(crate) use overlap::{first_new_obstacle, shrunk_to_fit};
pub(crate) use rejoin::{manoeuvre, rejoin};
pub(crate) use relax::{kept_to_a_side, relaxed};
pub(crate) use search::{End, Outcome, SearchMemory, search};
pub(crate) use shorten::{price_of, shorten};
pub(crate) use space::StateSpace;
pub(crate) use sweep::Sweep;
pub(crate) use way_out::{is_out, longest_way_out, way_out};
