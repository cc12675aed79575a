//! The thread that runs the timely worker. It carries messages, and listens for heartbeats.
//!
//! Each exchange is one epoch of a dataflow, and is over when timely's frontier has passed it.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::net::TcpStream;
use std::panic;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Once};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::logging::CommunicationSetup;
use timely::communication::{Allocator, Hooks};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::worker::{Config as WorkerConfig, Worker};

use super::connect::Endpoint;
use super::message::Message;
use crate::verdict::ClusterError;

const THREAD_NAME: &str = "transport";
const HEARTBEATS_PER_TIMEOUT: u32 = 8;

/// Connects to the peers, and starts the thread.
pub fn start(
    endpoint: &Endpoint,
    outgoing: Receiver<Vec<Message>>,
    incoming: Sender<Result<Vec<Message>, ClusterError>>,
    on_loss: impl FnOnce(ClusterError) + Send + 'static,
) -> Result<Thread, ClusterError> {
    let streams = endpoint.connect()?;
    let transport = Transport {
        rank: endpoint.earlier.len(),
        size: endpoint.size,
        timeout: endpoint.timeout,
        outgoing,
        incoming,
    };
    let serve = move || {
        if let Err(error) = transport.run(streams) {
            let _ = transport.incoming.send(Err(error.clone()));
            drop(transport);
            on_loss(error);
        }
    };
    let started = thread::Builder::new().name(THREAD_NAME.into()).spawn(serve);
    Ok(started.map_err(ClusterError::system)?.thread().clone())
}

struct Transport {
    rank: usize,
    size: usize,
    timeout: Duration,
    outgoing: Receiver<Vec<Message>>,
    incoming: Sender<Result<Vec<Message>, ClusterError>>,
}

/// A dataflow that takes each message to its process.
struct Dataflow {
    input: InputHandleVec<u64, Message>,
    probe: ProbeHandle<u64>,
    arrived: Rc<RefCell<Vec<(u64, Message)>>>,
}

impl Dataflow {
    fn new(worker: &mut Worker) -> Self {
        let (mut input, probe) = (InputHandleVec::new(), ProbeHandle::new());
        let arrived = Rc::new(RefCell::new(Vec::new()));
        let sink = arrived.clone();
        worker.dataflow(|scope| {
            let to_its_process = Exchange::new(|message: &Message| message.to as u64);
            let messages = scope.input_from(&mut input);
            let nothing = messages.unary::<CapacityContainerBuilder<Vec<()>>, _, _, _>(
                to_its_process,
                "Deliver",
                |_, _| {
                    move |input, _| {
                        input.for_each(|epoch, messages| {
                            let epoch = epoch.least().copied().unwrap_or_default();
                            let stamped = messages.drain(..).map(|message| (epoch, message));
                            sink.borrow_mut().extend(stamped);
                        });
                    }
                },
            );
            nothing.probe_with(&probe);
        });
        Self {
            input,
            probe,
            arrived,
        }
    }

    fn send(&mut self, mut messages: Vec<Message>) {
        self.input.send_batch(&mut messages);
        self.input.advance_to(self.input.time() + 1);
    }

    /// The messages of the epoch that was sent last, once all have come.
    fn collect(&mut self) -> Option<Vec<Message>> {
        let next = self.input.time();
        (!self.probe.less_than(next)).then(|| {
            let mut arrived = self.arrived.borrow_mut();
            let due = arrived.extract_if(.., |(epoch, _)| *epoch < *next);
            due.map(|(_, message)| message).collect()
        })
    }
}

impl Transport {
    /// Ends after the first exchange that has a final message.
    fn run(&self, streams: Vec<Option<TcpStream>>) -> Result<(), ClusterError> {
        let (hooks, lost) = watch_connections();
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let network = initialize_networking_from_sockets(local, streams, self.rank, 1, hooks);
        let (mut builders, threads) = network.map_err(ClusterError::system)?;
        let allocator = Allocator::Tcp(builders.remove(0).build());
        // A worker that polls holds spin locks, and timely's other threads may be on its core.
        let config = WorkerConfig::default().idle_spin(Duration::ZERO);
        // Without a clock it would never sleep.
        let clock = Some(Instant::now());
        // After a failure, dropping these would wait for threads that never end.
        let mut worker = ManuallyDrop::new(Worker::new(config, allocator, clock));
        std::mem::forget(threads);
        let mut dataflows = [(); 2].map(|()| Dataflow::new(&mut worker));
        self.serve(&mut worker, &mut dataflows, &lost)?;
        // The peers still need what is on its way. If they have gone, nothing is lost.
        drop(dataflows);
        while worker.step_or_park(None) {
            if lost.try_recv().is_ok() {
                return Ok(());
            }
        }
        drop(ManuallyDrop::into_inner(worker));
        // Returns when timely's threads have all ended, or one has failed.
        let _ = lost.recv();
        Ok(())
    }

    fn serve(
        &self,
        worker: &mut Worker,
        [data, heartbeats]: &mut [Dataflow; 2],
        lost: &Receiver<usize>,
    ) -> Result<(), ClusterError> {
        let period = self.timeout / HEARTBEATS_PER_TIMEOUT;
        // Counted in this process's own heartbeats, so that a suspended cluster can go on.
        let mut silences = vec![0; self.size];
        let (mut last_heartbeat, mut is_waiting, mut is_last) = (Instant::now(), false, false);
        loop {
            if let Ok(messages) = self.outgoing.try_recv() {
                is_last = messages.iter().any(|message| message.is_final);
                is_waiting = true;
                data.send(messages);
            }
            if last_heartbeat.elapsed() >= period {
                last_heartbeat = Instant::now();
                silences.iter_mut().for_each(|silence| *silence += 1);
                heartbeats.send(Vec::from_iter((0..self.size).map(|to| Message {
                    from: self.rank,
                    to,
                    ..Message::default()
                })));
            }
            worker.step_or_park(Some(period.saturating_sub(last_heartbeat.elapsed())));
            for (_, heartbeat) in heartbeats.arrived.borrow_mut().drain(..) {
                silences[heartbeat.from] = 0;
            }
            if is_waiting && let Some(messages) = data.collect() {
                is_last |= messages.iter().any(|message| message.is_final);
                is_waiting = false;
                if self.incoming.send(Ok(messages)).is_err() || is_last {
                    return Ok(());
                }
            }
            if let Ok(rank) = lost.try_recv() {
                return Err(ClusterError::Lost(Some(rank)));
            }
            if let Some(rank) = silences.iter().position(|&it| it > HEARTBEATS_PER_TIMEOUT) {
                return Err(ClusterError::Silent(rank, self.timeout));
            }
        }
    }
}

thread_local! {
    /// Set on each thread with which timely serves a connection.
    static REPORT_LOSS: RefCell<Option<Box<dyn FnOnce()>>> = const { RefCell::new(None) };
}

/// Has the rank of each peer whose connection fails sent to the receiver, and wakes this thread.
fn watch_connections() -> (Hooks, Receiver<usize>) {
    intercept_panics();
    let ((losses, lost), transport) = (mpsc::channel(), thread::current());
    // Timely calls this first on each of its threads.
    let log_fn = move |setup: CommunicationSetup| {
        let (losses, transport) = (losses.clone(), transport.clone());
        REPORT_LOSS.set(Some(Box::new(move || {
            let _ = losses.send(setup.remote.unwrap_or(setup.process));
            transport.unpark();
        })));
        None
    };
    let hooks = Hooks {
        log_fn: Arc::new(log_fn),
        ..Hooks::default()
    };
    (hooks, lost)
}

/// Timely's only word of a failed connection is a panic. That thread reports the loss and then
/// sleeps for good, since a panic that went on would abort the process.
fn intercept_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let Some(report_loss) = REPORT_LOSS.take() else {
                return usual(info);
            };
            report_loss();
            loop {
                thread::park();
            }
        }));
    });
}
