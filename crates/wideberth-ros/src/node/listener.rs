//! A ROS node with a thread that spins it, and passes on what arrives.

use std::sync::mpsc as blocking;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::stream::{AbortHandle, BoxStream, SelectAll, abortable};
use futures::{FutureExt, StreamExt};
use r2r::{Node, QosProfile, ServiceRequest, WrappedServiceTypeSupport};
use tokio::sync::{mpsc, oneshot};

/// Something for the listener to do between spins, such as subscribing.
pub(crate) type Errand = Box<dyn FnOnce(&mut Listener) + Send>;

/// So many requests can arrive at once without DDS dropping the first.
const SERVICE_DEPTH: usize = 2048;
/// The longest that a quiet listener takes to notice an errand, or that it should stop.
const SPIN: Duration = Duration::from_millis(50);

pub(crate) struct Listener {
    pub(crate) node: Node,
    streams: SelectAll<BoxStream<'static, ()>>,
    errands: (blocking::Sender<Errand>, blocking::Receiver<Errand>),
}

impl Listener {
    pub(crate) fn new(node: Node) -> Self {
        Self { node, streams: SelectAll::new(), errands: blocking::channel() }
    }

    pub(crate) fn errands(&self) -> blocking::Sender<Errand> {
        self.errands.0.clone()
    }

    /// Calls `take` on the listener's thread with each serialised message, until it is aborted.
    pub(crate) fn subscribe(
        &mut self,
        name: &str,
        message_type: &str,
        qos: QosProfile,
        take: impl FnMut(Vec<u8>) + Send + 'static,
    ) -> Result<AbortHandle> {
        let messages = self.node.subscribe_raw(name, message_type, qos);
        let messages =
            messages.with_context(|| format!("cannot subscribe to {name:?} ({message_type})"))?;
        let (messages, handle) = abortable(messages);
        self.streams.push(messages.map(take).boxed());
        Ok(handle)
    }

    /// Sends what `wrap` makes of each request to `driver`. A full queue holds the listener back.
    pub(crate) fn serve<S: WrappedServiceTypeSupport + 'static, M: Send + 'static>(
        &mut self,
        name: &str,
        driver: &mpsc::Sender<M>,
        wrap: impl Fn(ServiceRequest<S>) -> M + Send + 'static,
    ) -> Result<()> {
        let qos = QosProfile::services_default().keep_last(SERVICE_DEPTH);
        let requests = self
            .node
            .create_service::<S>(name, qos)
            .with_context(|| format!("cannot serve {name:?}"))?;
        let driver = driver.clone();
        self.streams
            .push(requests.map(move |request| drop(driver.blocking_send(wrap(request)))).boxed());
        Ok(())
    }

    /// Spins until `driver` is closed. The receiver ends once the node has left the graph.
    ///
    /// r2r drops what overflows its short channels. A spin takes one message from each, so
    /// draining them all after every spin loses none.
    pub(crate) fn spawn<M: Send + 'static>(
        mut self,
        driver: mpsc::Sender<M>,
    ) -> Result<oneshot::Receiver<()>> {
        let (alive, ended) = oneshot::channel();
        std::thread::Builder::new().name("spin".into()).spawn(move || {
            while !driver.is_closed() {
                self.node.spin_once(SPIN);
                while let Some(Some(())) = self.streams.next().now_or_never() {}
                while let Ok(errand) = self.errands.1.try_recv() {
                    errand(&mut self);
                }
            }
            drop((self, alive));
        })?;
        Ok(ended)
    }
}

/// Answers a request. A client that has gone away is no fault of the node's.
pub(crate) fn respond<S: WrappedServiceTypeSupport + 'static>(
    request: ServiceRequest<S>,
    response: S::Response,
) {
    let _ = request.respond(response);
}
