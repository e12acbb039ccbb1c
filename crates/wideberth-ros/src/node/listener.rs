//! A ROS node with a thread that spins it, and passes on what arrives.

use std::sync::mpsc as blocking;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::stream::{BoxStream, SelectAll};
use futures::{FutureExt, StreamExt};
use r2r::{Node, QosProfile, ServiceRequest, WrappedServiceTypeSupport};
use tokio::sync::{mpsc, oneshot};

use crate::driver::Driver;

/// Something for the driver to do on its own thread.
pub(crate) type Call = Box<dyn FnOnce(&mut Driver) + Send>;
/// Something for the listener to do between spins, such as subscribing.
pub(crate) type Errand = Box<dyn FnOnce(&mut Listener) + Send>;

/// So many requests can arrive at once without DDS dropping the first.
const SERVICE_DEPTH: usize = 2048;

pub(crate) struct Listener {
    pub(crate) node: Node,
    streams: SelectAll<BoxStream<'static, Option<Call>>>,
    errands: (blocking::Sender<Errand>, blocking::Receiver<Errand>),
}

impl Listener {
    pub(crate) fn new(node: Node) -> Self {
        Self { node, streams: SelectAll::new(), errands: blocking::channel() }
    }

    pub(crate) fn errands(&self) -> blocking::Sender<Errand> {
        self.errands.0.clone()
    }

    /// Calls `decode` on the listener's thread with each serialised message.
    pub(crate) fn subscribe(
        &mut self,
        name: &str,
        message_type: &str,
        qos: QosProfile,
        decode: impl FnMut(Vec<u8>) -> Option<Call> + Send + 'static,
    ) -> Result<()> {
        let stream = self.node.subscribe_raw(name, message_type, qos);
        self.streams.push(
            stream
                .with_context(|| format!("cannot subscribe to {name:?} ({message_type})"))?
                .map(decode)
                .boxed(),
        );
        Ok(())
    }

    /// Calls `handle` on the driver's thread with each request.
    pub(crate) fn serve<S>(
        &mut self,
        name: &str,
        handle: fn(&mut Driver, ServiceRequest<S>),
    ) -> Result<()>
    where
        S: WrappedServiceTypeSupport + 'static,
    {
        let qos = QosProfile::services_default().keep_last(SERVICE_DEPTH);
        let requests = self
            .node
            .create_service::<S>(name, qos)
            .with_context(|| format!("cannot serve {name:?}"))?;
        self.streams.push(
            requests
                .map(move |request| {
                    Some(Box::new(move |driver: &mut Driver| handle(driver, request)) as Call)
                })
                .boxed(),
        );
        Ok(())
    }

    /// Spins until the driver hangs up. The receiver ends once the node has left the graph.
    ///
    /// r2r drops what overflows its short channels. A spin takes one message from each, so
    /// draining them all after every spin loses none.
    pub(crate) fn spawn(
        mut self,
        driver: mpsc::Sender<Call>,
        is_urgent: bool,
    ) -> Result<oneshot::Receiver<()>> {
        let (alive, ended) = oneshot::channel();
        std::thread::Builder::new().name("spin".into()).spawn(move || {
            if !is_urgent {
                crate::workers::yield_to_requests();
            }
            while !driver.is_closed() {
                self.node.spin_once(Duration::from_millis(50));
                while let Some(Some(call)) = self.streams.next().now_or_never() {
                    call.into_iter().for_each(|call| drop(driver.blocking_send(call)));
                }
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
