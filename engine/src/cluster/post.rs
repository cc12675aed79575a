//! The thread that runs the timely worker. It carries letters, and listens for heartbeats.
//!
//! Each exchange is one epoch of a dataflow, and is over when timely's frontier has passed it.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::net::TcpStream;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::worker::{Config as WorkerConfig, Worker};

use super::{Bulk, Trouble};

pub const THREAD_NAME: &str = "timely:post";
const BEATS_PER_PATIENCE: u32 = 8;

/// The peer whose connection failed first. Only the name of timely's thread tells.
static FIRST_LOST: OnceLock<usize> = OnceLock::new();

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Letter {
    pub from: usize,
    pub to: usize,
    /// Its sender will write no more.
    pub is_farewell: bool,
    pub note: Vec<u8>,
    #[serde(with = "as_bytes")]
    pub bulk: Bulk,
}

/// Words are copied as they lie in memory, which is several times as fast as one by one.
mod as_bytes {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Bulk;

    struct Bytes<'a>(&'a [u8]);

    impl Serialize for Bytes<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_bytes(self.0)
        }
    }

    pub fn serialize<S: Serializer>(bulk: &Bulk, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(bulk.iter().map(|run| Bytes(bytemuck::cast_slice(run))))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bulk, D::Error> {
        let runs = Vec::<&[u8]>::deserialize(deserializer)?;
        Ok(runs.into_iter().map(bytemuck::pod_collect_to_vec).collect())
    }
}

pub struct Post {
    pub rank: usize,
    pub size: usize,
    pub patience: Duration,
    pub outgoing: Receiver<Vec<Letter>>,
    pub incoming: Sender<Result<Vec<Letter>, Trouble>>,
}

/// A dataflow that takes each letter to its process.
struct Line {
    input: InputHandleVec<u64, Letter>,
    probe: ProbeHandle<u64>,
    arrived: Rc<RefCell<Vec<(u64, Letter)>>>,
}

impl Line {
    fn new(worker: &mut Worker) -> Self {
        let (mut input, probe) = (InputHandleVec::new(), ProbeHandle::new());
        let arrived = Rc::new(RefCell::new(Vec::new()));
        let tray = arrived.clone();
        worker.dataflow(|scope| {
            let to_its_process = Exchange::new(|letter: &Letter| letter.to as u64);
            let letters = scope.input_from(&mut input);
            let nothing = letters.unary::<CapacityContainerBuilder<Vec<()>>, _, _, _>(
                to_its_process,
                "Deliver",
                |_, _| {
                    move |input, _| {
                        input.for_each(|epoch, letters| {
                            let epoch = epoch.least().copied().unwrap_or_default();
                            let stamped = letters.drain(..).map(|letter| (epoch, letter));
                            tray.borrow_mut().extend(stamped);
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

    fn send(&mut self, mut letters: Vec<Letter>) {
        self.input.send_batch(&mut letters);
        self.input.advance_to(self.input.time() + 1);
    }

    /// The letters of the epoch that was sent last, once all have come.
    fn collect(&mut self) -> Option<Vec<Letter>> {
        let next = self.input.time();
        (!self.probe.less_than(next)).then(|| {
            let mut arrived = self.arrived.borrow_mut();
            let due = arrived.extract_if(.., |(epoch, _)| *epoch < *next);
            due.map(|(_, letter)| letter).collect()
        })
    }
}

impl Post {
    /// Ends after the first exchange that has a farewell.
    pub fn run(&self, streams: Vec<Option<TcpStream>>) -> Result<(), Trouble> {
        silence_timely();
        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let network = initialize_networking_from_sockets(local, streams, self.rank, 1, hooks);
        let (mut builders, threads) = network.map_err(Trouble::system)?;
        let allocator = Allocator::Tcp(builders.remove(0).build());
        // A worker that polls holds spin locks, and timely's other threads may be on its core.
        let config = WorkerConfig::default().idle_spin(Duration::ZERO);
        // Without a clock it would never sleep.
        let clock = Some(Instant::now());
        // Timely panics when a connection fails, and would do so again while being dropped.
        let mut worker = ManuallyDrop::new(Worker::new(config, allocator, clock));
        let threads = ManuallyDrop::new(threads);
        let mut lines = ManuallyDrop::new([(); 2].map(|()| Line::new(&mut worker)));
        let served = panic::catch_unwind(AssertUnwindSafe(|| self.serve(&mut worker, &mut lines)));
        served.unwrap_or_else(|_| Err(Trouble::Lost(FIRST_LOST.get().copied())))?;
        // The peers still need what is on its way. If they have gone, nothing is lost.
        let _ = panic::catch_unwind(AssertUnwindSafe(|| {
            ManuallyDrop::into_inner(lines).into_iter().for_each(drop);
            while worker.step_or_park(None) {}
            drop(ManuallyDrop::into_inner(worker));
            drop(ManuallyDrop::into_inner(threads));
        }));
        Ok(())
    }

    fn serve(&self, worker: &mut Worker, [mail, beats]: &mut [Line; 2]) -> Result<(), Trouble> {
        let period = self.patience / BEATS_PER_PATIENCE;
        // Counted in this process's own beats, so that a suspended cluster can go on.
        let mut silences = vec![0; self.size];
        let (mut beaten, mut is_waiting, mut is_last) = (Instant::now(), false, false);
        loop {
            if let Ok(letters) = self.outgoing.try_recv() {
                is_last = letters.iter().any(|letter| letter.is_farewell);
                is_waiting = true;
                mail.send(letters);
            }
            if beaten.elapsed() >= period {
                beaten = Instant::now();
                silences.iter_mut().for_each(|silence| *silence += 1);
                beats.send(Vec::from_iter((0..self.size).map(|to| Letter {
                    from: self.rank,
                    to,
                    ..Letter::default()
                })));
            }
            worker.step_or_park(Some(period.saturating_sub(beaten.elapsed())));
            for (_, beat) in beats.arrived.borrow_mut().drain(..) {
                silences[beat.from] = 0;
            }
            if is_waiting && let Some(letters) = mail.collect() {
                is_last |= letters.iter().any(|letter| letter.is_farewell);
                is_waiting = false;
                if self.incoming.send(Ok(letters)).is_err() || is_last {
                    return Ok(());
                }
            }
            if let Some(rank) = silences.iter().position(|&it| it > BEATS_PER_PATIENCE) {
                return Err(Trouble::Silent(rank, self.patience));
            }
        }
    }
}

/// A lost peer is reported as [`Trouble`], and not by the panics that timely passes it on with.
fn silence_timely() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let thread = std::thread::current();
            let Some(role) = thread.name().and_then(|name| name.strip_prefix("timely:")) else {
                return usual(info);
            };
            if let Some(Ok(rank)) = role.split_once('-').map(|(_, rank)| rank.parse()) {
                let _ = FIRST_LOST.set(rank);
            }
        }));
    });
}
