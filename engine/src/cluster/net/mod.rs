//! Exchanges between the processes of a cluster.
//!
//! All run the same code in step. Each call here is collective: every process makes it, in the same
//! order, and every decision rests on what all of them have been told.

#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod connect;
mod message;
#[cfg(feature = "cluster")]
mod transport;

#[cfg(not(feature = "cluster"))]
mod transport {
    use super::{ClusterError, Endpoint, Thread};

    pub fn start<O, I, L>(_: &Endpoint, _: O, _: I, _: L) -> Result<Thread, ClusterError> {
        Err(ClusterError::system(
            "this build lacks the feature `cluster`",
        ))
    }
}

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::Thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::connect::Endpoint;
pub(crate) use self::message::Bulk;
use self::message::Message;
use crate::base::encoding::{from_bytes, to_bytes};
use crate::base::identity::Identity;
use crate::base::parallel::spin_until;
use crate::base::words::Word;
use crate::verdict::ClusterError;

/// A rank is stored in a byte.
pub const MAX_PROCESSES: usize = 256;
const CLOSING_TIME: Duration = Duration::from_secs(3);
/// A thread that sleeps through an exchange is often woken on a core that another is using.
const SPIN_TIME: Duration = Duration::from_millis(3);

/// A state or a node, by the process that has it and its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct GlobalId {
    pub owner: u8,
    pub index: u32,
}

pub struct Cluster {
    pub rank: usize,
    pub size: usize,
    transport: Thread,
    channels: Mutex<Channels>,
    sent_bytes: AtomicU64,
}

/// This side of the transport's channels.
struct Channels {
    outgoing: Sender<Vec<Message>>,
    incoming: Receiver<Result<Vec<Message>, ClusterError>>,
    /// Why there can be no more exchanges.
    closed: Option<ClusterError>,
    /// The leader's, once it has left.
    exit_code: Option<u8>,
}

impl Cluster {
    /// `on_loss` is called as soon as a peer is lost, even if no exchange is under way.
    pub fn join(
        endpoint: Endpoint,
        on_loss: impl FnOnce(ClusterError) + Send + 'static,
    ) -> Result<Self, ClusterError> {
        let ((outgoing, to_send), (received, incoming)) = (mpsc::channel(), mpsc::channel());
        Ok(Self {
            rank: endpoint.earlier.len(),
            size: endpoint.size,
            transport: transport::start(&endpoint, to_send, received, on_loss)?,
            channels: Mutex::new(Channels {
                outgoing,
                incoming,
                closed: None,
                exit_code: None,
            }),
            sent_bytes: AtomicU64::new(0),
        })
    }

    /// The leader speaks for the cluster.
    pub fn is_leader(&self) -> bool {
        self.rank == 0
    }

    /// What this process has sent to the others, without the transport's own overhead.
    pub fn sent_bytes(&self) -> u64 {
        self.sent_bytes.load(Ordering::Relaxed)
    }

    /// Confirms that all have the same model, configuration and version.
    pub fn agree_on(&self, identity: &Identity) -> Result<(), ClusterError> {
        let all = self.all_gather(identity)?;
        let differs = |(rank, other)| Some((rank, all[0].difference(other)?));
        let first = all.iter().enumerate().find_map(differs);
        first.map_or(Ok(()), |(rank, part)| {
            Err(ClusterError::Differs(rank, part.to_owned()))
        })
    }

    /// Fails everywhere if it has failed anywhere.
    pub fn all_succeed<T>(&self, own: Result<T, impl ToString>) -> Result<T, ClusterError> {
        let failures = self.all_gather(&own.as_ref().err().map(ToString::to_string))?;
        let mut failures = failures.into_iter().enumerate();
        match failures.find_map(|(rank, failure)| Some(ClusterError::Failed(rank, failure?))) {
            Some(error) => Err(error),
            None => own.map_err(|_| ClusterError::OutOfStep),
        }
    }

    /// Waits for the others, leaves the cluster, and gives the leader's exit code.
    pub fn leave(&self, exit_code: u8) -> Result<u8, ClusterError> {
        let messages = self.deliver(true, vec![exit_code], vec![Bulk::new(); self.size]);
        // The transport hangs up when all that it had to send is out.
        let channels = self.channels();
        let _ = channels.incoming.recv_timeout(CLOSING_TIME);
        channels
            .exit_code
            .ok_or_else(|| messages.err().unwrap_or(ClusterError::Left(self.rank)))
    }

    fn channels(&self) -> MutexGuard<'_, Channels> {
        self.channels.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives every process the value and its own bulk. Returns theirs, by rank.
    pub(crate) fn exchange<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
        bulks: Vec<Bulk>,
    ) -> Result<(Vec<T>, Vec<Bulk>), ClusterError> {
        let messages = self.deliver(false, to_bytes(value), bulks)?;
        let open = |message: Message| match message.is_final {
            true => Err(ClusterError::Left(message.from)),
            false => Ok((from_bytes::<T>(&message.value)?, message.bulk)),
        };
        messages.into_iter().map(open).collect()
    }

    /// An exchange with one run of words for each process.
    pub(crate) fn all_to_all<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
        runs: Vec<Vec<Word>>,
    ) -> Result<(Vec<T>, Vec<Vec<Word>>), ClusterError> {
        let (values, bulks) =
            self.exchange(value, runs.into_iter().map(|run| vec![run]).collect())?;
        Ok((values, bulks.into_iter().flatten().collect()))
    }

    /// Every process's value, by rank.
    pub(crate) fn all_gather<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
    ) -> Result<Vec<T>, ClusterError> {
        Ok(self.exchange(value, vec![Bulk::new(); self.size])?.0)
    }

    /// What the process of this rank says. It alone is asked.
    pub(crate) fn broadcast<T: Serialize + DeserializeOwned>(
        &self,
        rank: usize,
        value_of: impl FnOnce() -> T,
    ) -> Result<T, ClusterError> {
        let mut values = self.all_gather(&(rank == self.rank).then(value_of))?;
        values.swap_remove(rank).ok_or(ClusterError::OutOfStep)
    }

    /// Something about each item, from the process where its place is.
    pub(crate) fn collect<I, T: Serialize + DeserializeOwned>(
        &self,
        items: &[I],
        place: impl Fn(&I) -> GlobalId,
        value_of: impl Fn(&I) -> T,
    ) -> Result<Vec<T>, ClusterError> {
        let owner = |item: &I| usize::from(place(item).owner);
        let own = Vec::from_iter(
            items
                .iter()
                .filter(|item| owner(item) == self.rank)
                .map(value_of),
        );
        let mut all = Vec::from_iter(self.all_gather(&own)?.into_iter().map(Vec::into_iter));
        items
            .iter()
            .map(|item| all[owner(item)].next().ok_or(ClusterError::OutOfStep))
            .collect()
    }

    pub(crate) fn any(&self, own: bool) -> Result<bool, ClusterError> {
        Ok(self.all_gather(&own)?.contains(&true))
    }

    pub(crate) fn place(&self, index: u32) -> GlobalId {
        let owner = self.rank as u8;
        GlobalId { owner, index }
    }

    fn deliver(
        &self,
        is_final: bool,
        value: Vec<u8>,
        bulks: Vec<Bulk>,
    ) -> Result<Vec<Message>, ClusterError> {
        let mut channels = self.channels();
        if let Some(error) = &channels.closed {
            return Err(error.clone());
        }
        let mut messages =
            Vec::from_iter(bulks.into_iter().enumerate().map(|(to, bulk)| Message {
                from: self.rank,
                to,
                is_final,
                value: value.clone(),
                bulk,
            }));
        let own = messages.remove(self.rank);
        let words = messages
            .iter()
            .flat_map(|message| &message.bulk)
            .map(Vec::len)
            .sum::<usize>();
        let bytes = words * size_of::<Word>() + value.len() * messages.len();
        self.sent_bytes.fetch_add(bytes as u64, Ordering::Relaxed);
        // If the transport has ended, it has left its reason.
        let _ = channels.outgoing.send(messages);
        self.transport.unpark();
        let mut answer = None;
        spin_until(Instant::now() + SPIN_TIME, || {
            answer = channels.incoming.try_recv().ok();
            answer.is_some()
        });
        let answer = answer.or_else(|| channels.incoming.recv().ok());
        let answer = answer.unwrap_or(Err(ClusterError::Lost(None)));
        let mut messages = answer.inspect_err(|error| channels.closed = Some(error.clone()))?;
        messages.push(own);
        messages.sort_by_key(|message| message.from);
        let leaver = messages.iter().find(|message| message.is_final);
        channels.closed = leaver.map(|message| ClusterError::Left(message.from));
        let leaders = leaver.filter(|message| message.from == 0);
        channels.exit_code = leaders.and_then(|message| message.value.first().copied());
        // No verdict may rest on an exchange that somebody missed.
        (messages.len() == self.size)
            .then_some(messages)
            .ok_or(ClusterError::OutOfStep)
    }
}
