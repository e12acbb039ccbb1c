//! Stands where the Nav2 mode would, in a build without its interfaces. Each of its types does nothing.

use anyhow::{Result, bail, ensure};
use r2r::nav_msgs::msg::Path;
use wideberth_service::Now;
use wideberth_settings::Settings;

use crate::engine::{Calls, Engine};
use crate::listener::Listener;

pub(crate) enum Request {}

pub(crate) enum Nav2 {}

impl Nav2 {
    pub(crate) fn new(_: &mut Listener, _: &Calls, _: &mut Engine) -> Result<Self> {
        bail!("this node cannot run with `nav2: true`: {}", env!("WIDEBERTH_NO_NAV2"))
    }

    pub(crate) async fn next_request(&mut self) -> Option<Request> {
        match *self {}
    }

    pub(crate) fn handle(&mut self, _: Request, _: &mut Engine) {}

    pub(crate) fn tick(&mut self, _: &Engine) {}

    pub(crate) fn heartbeat(&self) {}

    pub(crate) fn leave(&mut self, _: &mut Engine) {}
}

#[derive(Default)]
pub(crate) struct Navigators {}

impl Navigators {
    pub(crate) fn new(_: &mut Listener, _: &Calls, settings: &Settings) -> Result<Self> {
        let why = env!("WIDEBERTH_NO_NAV2");
        ensure!(!settings.node.follow_path, "this node cannot run with `follow_path: true`: {why}");
        Ok(Self {})
    }

    pub(crate) fn release(&self, _: usize, _: Path) {}

    pub(crate) fn tick(_: &mut Engine) {}

    pub(crate) fn leave(&mut self, _: Now) {}
}
