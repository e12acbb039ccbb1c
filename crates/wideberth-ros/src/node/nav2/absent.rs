//! Stands where the Nav2 mode would, in a build without its interfaces. Neither type has a value.

use anyhow::{Result, anyhow};
use r2r::Node;
use r2r::std_msgs::msg::Header;
use wideberth_core::Geometry;
use wideberth_ros::settings::Settings;

use crate::driver::Driver;
use crate::listener::Listener;

fn refusal() -> anyhow::Error {
    anyhow!("this node cannot run with `nav2: true`: {}", env!("WIDEBERTH_NO_NAV2"))
}

pub(crate) enum Nav2 {}

impl Nav2 {
    pub(crate) fn new(_: &mut Listener, _: &Settings) -> Result<Self> {
        Err(refusal())
    }

    pub(crate) fn is_active(&self) -> bool {
        match *self {}
    }

    pub(crate) fn tick(_: &mut Driver) {}

    pub(crate) fn heartbeat(_: &mut Driver) {}

    pub(crate) fn leave(_: &mut Driver) {}
}

pub(crate) enum RawCostmap {}

impl RawCostmap {
    pub(crate) fn new(_: &mut Node) -> Result<Self> {
        Err(refusal())
    }

    pub(crate) fn send(&self, _: Header, _: &Geometry, _: Vec<u8>) {
        match *self {}
    }
}
