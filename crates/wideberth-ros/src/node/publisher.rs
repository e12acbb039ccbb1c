use anyhow::{Context, Result};
use r2r::{Node, QosProfile, WrappedTypesupport};
use wideberth_settings::Level;

use crate::log::log;

/// Reliable, and kept for subscribers that come later.
pub(crate) const LATCHED: QosProfile = QosProfile::default().keep_last(1).transient_local();

/// A publisher that logs its failures.
#[derive(Clone)]
pub(crate) struct Publisher<T: WrappedTypesupport> {
    inner: r2r::Publisher<T>,
    topic: String,
}

impl<T: WrappedTypesupport + 'static> Publisher<T> {
    pub(crate) fn new(node: &mut Node, topic: &str, qos: QosProfile) -> Result<Self> {
        let inner = node
            .create_publisher(topic, qos)
            .with_context(|| format!("cannot publish {topic:?}"))?;
        Ok(Self { inner, topic: topic.into() })
    }

    /// Takes it out of the graph, which dropping it does not.
    pub(crate) fn destroy(self, node: &mut Node) {
        node.destroy_publisher(self.inner);
    }

    pub(crate) fn send(&self, message: &T) {
        if let Err(error) = self.inner.publish(message) {
            log(Level::Error, &format!("cannot publish on {}: {error}", self.topic));
        }
    }
}
